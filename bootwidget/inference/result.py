"""The numbers of a Result. Its pictures are added in `bootwidget.ui.result`."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NoReturn, Self

import cloudpickle
import numpy as np
import pandas as pd

from bootwidget.core import checks
from bootwidget.core.arrays import Array, Floats
from bootwidget.core.checks import Alternative
from bootwidget.core.data.units import Unit
from bootwidget.core.data.values import spelled
from bootwidget.core.lazy import lazy
from bootwidget.core.methods import check_method
from bootwidget.core.methods.choice import Choice
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.registry import suggest
from bootwidget.core.request import Request
from bootwidget.inference.derive import Derived
from bootwidget.inference.interval import Interval, Test, ends, p_values, untestable
from bootwidget.inference.notes import Note, Warned, notes_on
from bootwidget.inference.permutation import permutation_p_values


class Inference:
    """With one term the numbers are scalars. With several they are Series indexed by term."""

    distribution: Distribution
    request: Request
    _choices: dict[str, Choice]

    def __init__(self, distribution: Distribution, request: Request) -> None:
        self.__dict__.update(distribution=distribution, request=request, _choices={})

    @classmethod
    def announced(cls, distribution: Distribution, request: Request, warned: Warned) -> Self:
        """A new result, with a warning for each serious note that the user has not had."""
        result = cls(distribution, request)
        result.__dict__["_warned"] = warned
        warned.warn(result.notes)
        return result

    @lazy
    def _warned(self) -> Warned:
        # A result from a card or a pickle has shown its own notes already.
        warned = Warned()
        warned.record(self.notes)
        return warned

    def _warn_of(self, choice: Choice, level: float) -> None:
        """Warn of what another method or level adds to the result's own notes."""
        if (choice.name, level) != (self.method, self.level):
            self._warned.warn(notes_on(choice, level))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A Result is immutable: call bootstrap again to change {name}.")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def _settings(self) -> tuple[object, ...]:
        return self.terms, self.B, self.seed, self.level, self.method

    def __eq__(self, other: object) -> bool:
        """The same settings and, to rounding, the same replicates."""
        if not isinstance(other, Inference):
            return NotImplemented
        ours, theirs = self.distribution, other.distribution
        return (self._settings(), ours.unit) == (other._settings(), theirs.unit) and np.allclose(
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
        parts = (type(self), self.distribution, replace(self.request, executor=None))
        return _unpickled, (cloudpickle.dumps(parts),)

    def choice(self, method: str | None = None) -> Choice:
        """The method applied to each term, in floats, for displays."""
        name = self.method if method is None else check_method(method)
        if name not in self._choices:
            self._choices[name] = Choice(self.distribution, name)
        return self._choices[name]

    def _by_term(self, values: Any, unit: Unit | None = None) -> Any:
        values = values if unit is None else unit.restore(values)
        if len(self.terms) > 1:
            return pd.Series(values, index=pd.Index(self.terms, name="term"), copy=True)
        return values[0].item() if isinstance(values[0], np.generic) else values[0]

    @property
    def terms(self) -> tuple[str, ...]:
        return self.distribution.names

    @property
    def estimate(self) -> Any:
        """The statistic on the data."""
        return self._by_term(self.distribution.estimate, self.distribution.unit)

    @property
    def se(self) -> Any:
        """The standard deviation of the replicates."""
        return self._by_term(self.distribution.se, self.distribution.unit.difference)

    @property
    def bias(self) -> Any:
        """The mean of the replicates less the estimate."""
        return self._by_term(self.distribution.bias, self.distribution.unit.difference)

    @property
    def replicates(self) -> Array:
        """Read-only, in the order drawn, NaN where failed: (B,), or (B, terms) with several."""
        values = self.distribution.replicates
        restored = self.distribution.unit.restore(values.ravel())
        if getattr(restored, "tz", None):
            restored = restored.tz_convert(None)
        array = np.asarray(restored).reshape(values.shape)
        view: Array = array[0] if len(array) == 1 else array.T
        view.flags.writeable = False
        return view

    @property
    def n(self) -> int:
        """The rows in use."""
        cells = self.distribution.plan.cells
        return sum(cells[number].rows for number in self.distribution.cells)

    @property
    def B(self) -> int:  # noqa: N802
        return self.distribution.B

    @property
    def seed(self) -> int:
        return self.request.seed

    @property
    def level(self) -> float:
        return self.request.level

    @property
    def method(self) -> str:
        """As it was asked for. `interval().method` names what `"auto"` picked."""
        return self.request.method

    @property
    def dropped(self) -> int:
        """The rows dropped for a gap."""
        return self.distribution.plan.sample.dropped

    @property
    def failed(self) -> Any:
        """The resamples on which the statistic was undefined."""
        return self._by_term(self.distribution.failed)

    @property
    def block_length(self) -> Any:
        """The mean length of a block under `bw.blocks()`, and otherwise 1."""
        plan = self.distribution.plan
        lengths = np.array([cell.sampler.length for cell in plan.cells], dtype=np.float64)
        by_term = lengths[plan.cells_of_terms[0, self.distribution.terms]]
        return self._by_term(np.resize(by_term, len(self.terms)))

    @property
    def notes(self) -> tuple[Note, ...]:
        """What to know before relying on the interval, the serious ones first."""
        return notes_on(self.choice(), self.level)

    def _serving(self, method: str | None) -> tuple[Choice, Any]:
        """The choice and its name, unless it has no interval for any term."""
        choice = self.choice(method)
        if all(choice.refusals):
            raise ValueError(choice.refusals[0])
        names = [each.name for each in choice.methods]
        served = {name for name, reason in zip(names, choice.refusals, strict=True) if not reason}
        return choice, served.pop() if len(served) == 1 else self._by_term(names)

    def interval(
        self,
        method: str | None = None,
        level: float | None = None,
        alternative: Alternative = "two-sided",
    ) -> Interval:
        """A confidence interval; `"less"` gives an upper bound and `"greater"` a lower one.

        Raises ValueError, with the reason, if the method does not apply. If it fails for only some
        terms, their ends are NaN, and `result[term].interval()` gives the reason.
        """
        level = self.level if level is None else checks.check_level(level)
        alternative = checks.check_alternative(alternative)
        choice, name = self._serving(method)
        self._warn_of(choice, level)
        values, noise = ends(choice, level, alternative)
        unit = self.distribution.unit
        low, high = (self._by_term(end, unit) for end in values.T)
        low_error, high_error = (self._by_term(end, unit.difference) for end in noise.T)
        return Interval(low, high, name, level, (low_error, high_error))

    def _default_null(self) -> Floats:
        null = self.distribution.null
        if np.isnan(null).all() or self.distribution.unit.kind == "date":
            raise ValueError(
                "There is no natural null here: 0 is at the edge of what these data could give, or "
                "has no meaning. Pass the value to test, as in test(0.5). To test paired wins and "
                "losses, bootstrap their difference, with -1 for a loss and 1 for a win, or use "
                'compare= with cluster="id".'
            )
        return null

    def _reported_null(self, null: Floats) -> Any:
        unit = self.distribution.unit
        return unit.restore_one(null[0]) if (null == null[0]).all() else self._by_term(null, unit)

    def test(
        self, null: Any = None, alternative: Alternative = "two-sided", method: str | None = None
    ) -> Test:
        """Test that the true value is `null`, by inverting the interval, so the two agree.

        `null` defaults to no effect: 0, or 1 for `contrast="ratio"`, 0.5 for the AUC, and what
        `derive` makes of those. `"greater"` is the alternative that the truth exceeds it. A
        p-value from resampling is never below 1 / (B + 1).
        """
        alternative = checks.check_alternative(alternative)
        choice, name = self._serving(method)
        self._warn_of(choice, self.level)
        if null is None:
            values = self._default_null()
            null = self._reported_null(values)
        else:
            values = np.array([self.distribution.unit.measure("null", null)])
        if all(reasons := untestable(choice)):
            raise ValueError(reasons[0])
        p = np.where(np.isnan(values), np.nan, p_values(choice, values, alternative))
        return Test(self._by_term(p), null, alternative, name)

    def permutation_test(
        self, alternative: Alternative = "two-sided", B: int | None = None
    ) -> Test:
        """Test that the arms have the same distribution, by dealing out their labels afresh.

        It tries every dealing if there are at most `B`, and otherwise `B` random ones.
        """
        alternative = checks.check_alternative(alternative)
        count = self.B if B is None else checks.check_resamples(B)
        p = permutation_p_values(self.distribution, count, alternative)
        return Test(
            self._by_term(p),
            self._reported_null(self.distribution.null),
            alternative,
            "permutation",
        )

    def __getitem__(self, term: object) -> Self:
        """One term as a Result of its own."""
        name = spelled(term)
        if name not in self.terms:
            raise UnknownTermError(f"There is no term {term!r}. {suggest(name, self.terms)}")
        one = type(self)(self.distribution.select(np.array([self.terms.index(name)])), self.request)
        warned = one.__dict__["_warned"] = self._warned
        # A note on several terms quotes the worst one's figures, so its text can differ here.
        notes, kinds = one.notes, warned.kinds
        warned.record(note for note in notes if note.kind in kinds)
        warned.warn(notes)
        return one

    def __iter__(self) -> Iterator[str]:
        return iter(self.terms)

    def derive(self, function: Callable[..., Any]) -> Self:
        """A Result for a function of the terms, from the same resamples.

        Write `lambda t: t["x"] / t["Intercept"]`, or name the terms as parameters:
        `lambda x, Intercept: x / Intercept`.
        """
        return self.announced(
            Derived(self.distribution, function), self.request, self._warned.copy()
        )

    def summary(self, method: str | None = None, level: float | None = None) -> pd.DataFrame:
        """One row for each term. An end is NaN where there is no interval; `notes` says why."""
        d, choice = self.distribution, self.choice(method)
        level = self.level if level is None else checks.check_level(level)
        self._warn_of(choice, level)
        bounds: Floats = ends(choice, level, "two-sided")[0]
        columns = {
            "estimate": d.unit.restore(d.estimate),
            "se": d.unit.difference.restore(d.se),
            "bias": d.unit.difference.restore(d.bias),
            "low": d.unit.restore(bounds[:, 0]),
            "high": d.unit.restore(bounds[:, 1]),
            "method": [each.name for each in choice.methods],
            "level": level,
            "n": d.rows,
        }
        return pd.DataFrame(columns, index=pd.Index(self.terms, name="term"))


class UnknownTermError(KeyError, ValueError):
    __str__ = ValueError.__str__


def _unpickled(packed: bytes) -> Inference:
    kind, distribution, request = pickle.loads(packed)
    result: Inference = kind(distribution, request)
    return result
