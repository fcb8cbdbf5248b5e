"""The Result that `bootstrap` returns: what a user can ask of it, and the help for each."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import cloudpickle
import numpy as np
import pandas as pd

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics import checks
from bootwidget.basics.checks import Alternative
from bootwidget.basics.keywords import explains_keywords
from bootwidget.intervals.derive import Derivation
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.interval import Interval, Test
from bootwidget.intervals.notes import Warned
from bootwidget.intervals.simultaneous import (
    Adjust,
)
from bootwidget.intervals.term import place_of
from bootwidget.intervals.views import Selection
from bootwidget.plots.presentation import Kind, Presentation
from bootwidget.plots.report import Report, Reported
from bootwidget.results.estimates import Estimates
from bootwidget.results.inference import interval, inverted_test
from bootwidget.results.needed import needed
from bootwidget.results.randomization import RandomizationTest, randomization_test
from bootwidget.results.readings import Reading, Readings
from bootwidget.results.summary import summary
from bootwidget.results.write_up import formatted, write_up
from bootwidget.statistics.regression.formula import Regression
from bootwidget.statistics.regression.prediction import how_to_pass_rows, prediction

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from bootwidget.card.widget import Card


class Result(Estimates, Reported):
    """What `bootstrap` returns. It is immutable and can be pickled.

    With one term the numbers are scalars. With several they are Series indexed by term.

    Example:
        >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
        >>> r.estimate, r.n, r.B
        (7.0, 10, 10000)
    """

    _null: Any
    """What `test` tests by default, if a card had a null value."""
    _adjust: Adjust
    """The default of `adjust`, which a card's "All at once" sets."""

    def __init__(
        self,
        analysis: Analysis,
        distribution: Distribution,
        warned: Warned | None = None,
        null: Any = None,
        adjust: Adjust = None,
    ) -> None:
        """Use `bootwidget.bootstrap` to make one. With `warned`, new serious notes are warnings."""
        readings = Readings(analysis, distribution, warned)
        vars(self).update(_readings=readings, _null=null, _adjust=adjust)
        if warned is not None:
            warned.warn(self.notes)

    def _settings(self) -> tuple[object, ...]:
        types = tuple(term.value_type for term in self._distribution.terms)
        return self.terms, types, self.B, self.seed, self.level, self.method, self._adjust

    def __eq__(self, other: object) -> bool:
        """The same settings and, to rounding, the same replicates."""
        if not isinstance(other, Result):
            return NotImplemented
        ours, theirs = self._distribution, other._distribution
        return self._settings() == other._settings() and np.allclose(
            ours.replicates,
            theirs.replicates,
            rtol=1e-12,
            atol=np.nan_to_num(ours.tolerance),
            equal_nan=True,
        )

    def __hash__(self) -> int:
        return hash(self._settings())

    def __reduce__(self) -> tuple[Any, ...]:
        # cloudpickle, since the statistic may be a lambda.
        analysis = self._analysis.under(self._analysis.request.replace(executor=None))
        return _unpickled, (cloudpickle.dumps((analysis, self.B, self._null, self._adjust)),)

    def _read(
        self,
        method: str | None = None,
        level: float | None = None,
        adjust: Adjust = None,
        alternative: Alternative = "two-sided",
    ) -> Reading:
        adjust = self._adjust if adjust is None else adjust
        return self._readings.read(method, level, adjust, alternative)

    @explains_keywords()
    def interval(
        self,
        method: str | None = None,
        level: float | None = None,
        alternative: Alternative = "two-sided",
        adjust: Adjust = None,
    ) -> Interval:
        """A confidence interval; `"less"` gives an upper bound and `"greater"` a lower one.

        Raises ValueError, with the reason, if the method does not apply. If it fails for only some
        terms, their endpoints are NaN, and `result[term].interval()` gives the reason.

        With `adjust="simultaneous"`, the level is the chance that all terms are covered at once.
        That is the default for the result of a card set to "All at once"; `"pointwise"` undoes it.

        Returns:
            An `Interval`, which unpacks as `low, high`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.interval("t", level=0.9)
            Interval(low=5.187, high=8.813, method='t', level=0.9)
        """
        reading = self._read(method, level, adjust, checks.check_alternative(alternative))
        return interval(self._readings.served(reading))

    @explains_keywords()
    def test(
        self,
        null: Any = None,
        alternative: Alternative = "two-sided",
        method: str | None = None,
        adjust: Adjust = None,
    ) -> Test:
        """Test that the true value is `null`, by inverting the interval, so the two agree.

        `null` defaults to no effect: 0, or 1 for `contrast="ratio"`, 0.5 for the AUC, and what
        `derive` makes of those. `"greater"` is the alternative that the truth exceeds it. A
        p-value from resampling is never below 1 / (B + 1), and one from a formula stops at about
        1e-15. With `adjust="simultaneous"` the p-values allow for the number of terms, and agree
        with the simultaneous intervals. For a card's result, the default is the card's null value.

        Returns:
            A `Test`, with its `pvalue`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> round(r.test(5, method="t").pvalue, 2)
            0.07
        """
        reading = self._read(method, None, adjust, checks.check_alternative(alternative))
        return inverted_test(self._readings.served(reading), self._null if null is None else null)

    @explains_keywords()
    def permutation_test(
        self,
        alternative: Alternative = "two-sided",
        B: int | None = None,
        *,
        null: Any = None,
        overall: bool = False,
    ) -> RandomizationTest:
        """A randomization test: how often the null hypothesis gives a value as extreme.

        A comparison shuffles the arms' labels, or swaps within pairs. A correlation or the slope
        of "y ~ x" shuffles one column. A proportion tosses coins with the chance `null`, and a mean
        or a median flips signs about `null`. It tries every outcome if there are at most `B`, and
        otherwise `B` random ones. Two tails get twice the smaller tail's p-value.

        `overall=True` is one test of all the arms: F for numbers, chi-square for categories. With
        no arms it tests the categories' shares against `null`, a dict, or else against equal ones.

        Returns:
            A `Test`, with its `pvalue`, and also `observed`, `replicates` and `plot()`.

        Example:
            >>> r = bw.bootstrap([6, 7, 8, 9, 10], versus=[1, 2, 3, 4, 5], seed=1)
            >>> round(r.permutation_test().pvalue * 252)
            2
            >>> bw.bootstrap([1] * 7 + [0] * 3).permutation_test("greater", null=0.5).pvalue * 1024
            176.0
        """
        count = self.B if B is None else checks.check_resamples(B)
        if null is None and not overall:
            null = self._null
        tail = checks.check_alternative(alternative)
        return randomization_test(
            self._analysis, self._distribution.terms, count, tail, null, overall=overall
        )

    @explains_keywords()
    def needed(
        self,
        *,
        width: Any = None,
        effect: Any = None,
        power: float = 0.8,
        level: float | None = None,
    ) -> int:
        """The size of a study like this one: its rows in all, or its clusters or pairs.

        Groups, arms and strata keep their shares. With several terms it is the size at which each
        reaches its target; a dict gives targets to some terms alone.

        Args:
            width: The distance between the interval's endpoints, in the terms' own unit.
            effect: The true difference, lift or ratio that a two-sided test should find. With no
                comparison, it is the distance from the null.
            power: The chance of finding that effect.
            level: That of the interval, and so of the test.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.needed(width=1), r.needed(effect=1, power=0.9)
            (153, 105)
        """
        return needed(self._readings, width, effect, power, level)

    def __getitem__(self, term: object) -> "Result":
        """One term as a Result of its own.

        Example:
            >>> r = bw.bootstrap({"x": range(40), "g": ["a", "b"] * 20}, by="g", seed=1)
            >>> r["b"].estimate
            20.0
        """
        place = place_of(term, self.terms)
        analysis = self._analysis.viewed(Selection((self.terms[place],)))
        one = Result(analysis, self._distribution.select(np.array([place])), null=self._null)
        warned = one._readings.warned = self._readings.warned
        # A note on several terms quotes the worst one's figures, so its text can differ here.
        notes, kinds = one.notes, warned.kinds
        warned.record(note for note in notes if note.kind in kinds)
        warned.warn(notes)
        return one

    def __iter__(self) -> Iterator[str]:
        return iter(self.terms)

    @explains_keywords()
    def derive(self, function: Callable[..., Any]) -> "Result":
        """A Result for a function of the terms, from the same resamples.

        Write `lambda t: t["x"] / t["Intercept"]`, or name the terms as parameters:
        `lambda x, Intercept: x / Intercept`.

        Example:
            >>> r = bw.bootstrap({"x": range(40), "g": ["a", "b"] * 20}, by="g", seed=1)
            >>> r.derive(lambda a, b: b - a).estimate
            1.0
        """
        analysis = self._analysis.viewed(Derivation(function, self._distribution))
        return Result(analysis, analysis.distribution(self.B), self._readings.warned.copy())

    @explains_keywords(how_to_pass_rows)
    def predict(self, newdata: Any = None) -> "Result":
        """For a formula: a Result for the fitted mean at each row, or the probability if logistic.

        `newdata` is a table of the predictors. By default it is a grid of the one numeric
        predictor, for each combination of any categories. The intervals are for the mean, and not
        for a new observation.

        Example:
            >>> data = {"x": range(40), "y": [2 * x + x % 3 for x in range(40)]}
            >>> r = bw.bootstrap(data, "y ~ x", seed=1)
            >>> r.predict({"x": [10, 20]}).estimate.round().tolist()
            [21.0, 41.0]
        """
        request, sample = self._analysis.request, self._distribution.estimand.sample
        if type(request.statistic) is not Regression or request.views or sample is None:
            raise ValueError(
                'predict() needs all the coefficients of one formula, as in bootstrap(df, "y ~ x")'
                ".predict(). For a function of other terms use derive()."
            )
        statistic = prediction(request.statistic, sample, newdata)
        analysis = Analysis.start(request.replace(statistic=statistic, B=self.B))
        return Result(analysis, analysis.finish(), self._readings.warned.copy())

    @explains_keywords()
    def summary(
        self, method: str | None = None, level: float | None = None, adjust: Adjust = None
    ) -> pd.DataFrame:
        """A DataFrame with a row for each term. Where an endpoint is NaN, `notes` says why.

        After `n` come the columns that apply: `metric`, those of `by` and `compare`, `x`,
        `arm_value`, `baseline_value`, `pvalue` and `notes`. `adjust` is as for `interval`.

        Example:
            >>> r = bw.bootstrap({"x": range(40), "g": ["a", "b"] * 20}, by="g", seed=1)
            >>> r.summary()["estimate"].tolist()
            [19.0, 20.0]
        """
        return summary(self._readings.warn_of(self._read(method, level, adjust)))

    @explains_keywords()
    def report(
        self, method: str | None = None, level: float | None = None, adjust: Adjust = None
    ) -> str:
        """Text for a paper: the result, and methods that a reader can look up and repeat.

        For the numbers alone, `f"{result:.2f}"` gives the likes of `3.00 [2.83, 3.19]`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.report("t").splitlines()[0]
            'Mean: 7.00 (95% CI 4.76 to 9.24).'
        """
        return write_up(self._read(method, level, adjust), self._analysis.request)

    def __format__(self, spec: str) -> str:
        return formatted(self._readings.warn_of(self._read()), spec) if spec else str(self)

    def _presentation(
        self, method: str | None = None, level: float | None = None, adjust: Adjust = None
    ) -> Presentation:
        reading = self._readings.warn_of(self._read(method, level, adjust))
        request = self._analysis.request.replace(level=reading.level)
        return Presentation(reading.limits, request, together=reading.together)

    @explains_keywords()
    def plot(
        self,
        method: str | None = None,
        level: float | None = None,
        *,
        kind: Kind | None = None,
        adjust: Adjust = None,
    ) -> "go.Figure":
        """A Plotly Figure, in Plotly's default template if you have set one.

        Args:
            method: That of the intervals.
            level: Their confidence level.
            kind: `"histogram"` for the replicates, `"forest"` for the terms' intervals, `"band"`
                for a curve, or `"estimation"` for the arms' rows beside the effect. By default, the
                one that suits.
            adjust: `"simultaneous"` for a band, or intervals, that hold for all terms at once.

        Example:
            >>> r = bw.bootstrap([6, 7, 8, 9, 10, 12], versus=[1, 2, 3, 4, 5, 8], seed=1)
            >>> figure = r.plot(kind="estimation").update_layout(template="simple_white")
        """
        from bootwidget.plots.to_plotly import to_plotly

        if method in get_args(Kind):
            raise ValueError(f"{method!r} is a kind of plot, not a method. Pass kind={method!r}.")
        shown = self._presentation(method, level, adjust)
        kind = checks.check_choice("kind", kind or shown.suitable_kind(), get_args(Kind))
        title, facts = shown.headings(len(self.terms))
        return to_plotly(shown.figures(len(self.terms), kind), title, f"{shown.answer()} · {facts}")

    @explains_keywords()
    def explore(self, show: Iterable[str] | None = None) -> "Card":
        """A `Card` of this analysis. `show` is as for `bootwidget.explore`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> card = r.explore(show=["level"])
            >>> card.close()
        """
        from bootwidget.card.widget import Card

        return Card.of(self._analysis, show, Result, adjust=self._adjust)

    @explains_keywords()
    def save(self, path: str | PathLike[str], show: Iterable[str] | None = None) -> Path:
        """Write the card as one HTML file that works with no kernel and no network.

        `show` lists what the card has, as in `explore`. Rows of the data go into the file only
        if it names a view of them: "step", "fits", "estimation", "data" or "diagnostics".

        Returns:
            The path of the file.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.save("mean.html").name
            'mean.html'
        """
        from bootwidget.card import export

        return export.save_analysis(path, self._analysis, self.B, show, self._adjust)

    def __repr__(self) -> str:
        shown = self._presentation()
        return Report.of(shown.headings(), shown.table(), notes=self.notes).text()

    def _report(self) -> Report:
        shown = self._presentation()
        return Report.of(shown.headings(), shown.table(), shown.figures(), self.notes)


def _unpickled(packed: bytes) -> Result:
    analysis, B, null, adjust = pickle.loads(packed)
    return Result(analysis, analysis.distribution(B), null=null, adjust=adjust)
