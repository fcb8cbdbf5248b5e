"""The entry points. They check their arguments and delegate."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.analysis.request import DEFAULTS, Request, what_to_pass
from bootwidget.basics.keywords import explains_keywords
from bootwidget.card.show import Show
from bootwidget.data.intake import read_table
from bootwidget.engine.blas import single_threaded_blas
from bootwidget.engine.schemes import Scheme
from bootwidget.intervals.notes import Warned
from bootwidget.intervals.simultaneous import Adjust
from bootwidget.intervals.stored import stored_distribution
from bootwidget.populations import POPULATIONS, Population
from bootwidget.results.coverage import Coverage, coverage_study
from bootwidget.results.result import Result
from bootwidget.statistics import StatisticLike, as_statistic
from bootwidget.studies.calibration import Calibration, Tune, calibration
from bootwidget.studies.simulation import SIMULATED_B

if TYPE_CHECKING:
    from bootwidget.card.widget import Card


def _shared(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From an entry point's `locals()`, the keywords that all four share."""
    return {name: arguments[name] for name in DEFAULTS if arguments[name] is not DEFAULTS[name]}


@explains_keywords(what_to_pass)
def bootstrap(
    data: Any,
    statistic: StatisticLike = "mean",
    *,
    columns: Hashable | Sequence[Hashable] | None = None,
    versus: Any = None,
    compare: Any = None,
    baseline: Any = None,
    contrast: str = "difference",
    by: Any = None,
    cluster: Any = None,
    strata: Any = None,
    pair: Any = None,
    weights: Any = None,
    counts: Any = None,
    scheme: str | Scheme = "iid",
    B: int | Literal["auto"] = 10_000,
    n: int | None = None,
    level: float = 0.95,
    method: str = "auto",
    fraction: float = 1.0,
    seed: int | np.random.Generator | None = None,
    missing: Literal["auto", "drop", "keep", "raise"] = "auto",
    workers: int | None = None,
    executor: Any = None,
) -> Result:
    """Bootstrap a statistic, and return its estimate, standard error and interval.

    Args:
        data: One sample whose rows stay together: a list, array, Series, DataFrame (pandas,
            Polars or Arrow) or dict of columns. Or a `population`.
        statistic: "mean", "sum", "median", "sd", "variance", "proportion", "ratio", "correlation",
            "spearman", "skewness", "iqr", "min" or "max"; `quantile(q)` or `trimmed_mean(share)`.
            Of a truth and a prediction: "auc", "accuracy", "precision", "recall", "specificity",
            "f1", "kappa", "mae", "rmse", "r2" or "brier". Of two arms: "cohens_d", "hedges_g" or
            "cliffs_delta". A curve, `ecdf()` or `roc()`. A formula, "y ~ x" or `logistic("y ~ x")`.
            Or a function, which gets the rows as you passed them: a Series stays a Series.
            Parameters named for columns get those, and in a comparison `f(a, b)` gets the arm and
            the baseline. For several at once, a list, or a dict of name: (columns, statistic).
        columns: The column or columns that the statistic reads. All, by default.
        versus: The baseline: a second, independent sample or, for paired data, the name of a
            column (or a list of names) to read in place of `columns`.
        compare, baseline: A column of arms, and the arm that the others are compared with
            (by default the first in sorted or category order).
        contrast: "difference", "ratio", or "lift" (the change over the baseline's size).
        by: A column of groups, each bootstrapped on its own.
        cluster, strata: Columns. Draw whole clusters; draw within strata.
        pair: With `compare`, a column of ids that have one row in each arm.
        weights: A column of sampling weights, which each row carries into a resample.
        counts: A column that says how many rows each stands for.
        scheme: "iid", "plain" (the same, never approximated), "residual", "wild", "smoothed",
            "bayesian", `blocks()` or `parametric(f)`.
        B: The number of resamples, or "auto" to stop once the endpoints are steady.
        n: The size of a sample from a population (50), or of a seeded subset of real data.
        level: The confidence level, 0.95 by default.
        method: "auto" picks the interval that covers best. Or "percentile", "basic", "normal",
            "bca", "studentized", "guarded", "expanded", "normal_t", "calibrated", "t", "wilson",
            "agresti_coull", "wald", "fisher", "order", "gamma", "cr2", "tango", "fieller", "mid_p",
            "effective_wilson" or "boundary".
        fraction: Draw only this share of the rows or clusters, which widens the interval.
        seed: An int or a Generator. The seed in use is in `result.seed`.
        missing: "auto" drops the rows with a missing value in a column in use, unless a function
            makes use of them, as `fillna` does. "drop", "keep" and "raise" force it.
        workers: Threads. By default all cores for built-in statistics, and one for a function.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, for slow statistics.

    Returns:
        A `Result`.

    Example:
        >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
        >>> r.estimate
        7.0
        >>> low, high = r.interval()
    """
    request = Request.make(data, statistic, **_shared(locals()))
    # The user's own function may well want BLAS's threads.
    with nullcontext() if request.statistic.black_box else single_threaded_blas():
        analysis = Analysis.start(request)
        return Result(analysis, analysis.finish(), Warned())


@explains_keywords(what_to_pass)
def from_replicates(
    replicates: Any, estimate: Any, *, level: float = 0.95, method: str = "auto"
) -> Result:
    """Make a Result from replicates that were computed elsewhere.

    Args:
        replicates: One row for each resample: an array of the shape (B,) or (B, terms), or a
            DataFrame. Transpose SciPy's (terms, B). NaN marks a resample that failed.
        estimate: The statistic on the data: a number, or one for each term. A dict or a Series
            is matched to a DataFrame's columns by name.
        level: The confidence level.
        method: "percentile", "basic" or "normal"; "auto" is the first. The others need the data.

    Returns:
        A `Result`, with its intervals, tests, plots, card and `derive`.

    Example:
        >>> r = bw.from_replicates(np.linspace(1, 3, 2001), 2.0)
        >>> r.interval()
        Interval(low=1.05, high=2.95, method='percentile', level=0.95)
    """
    stored = stored_distribution(replicates, estimate)
    analysis = Analysis.start(Request.of_stored(stored, level=level, method=method))
    return Result(analysis, analysis.finish(), Warned())


@explains_keywords(what_to_pass)
def explore(
    data: Any = None,
    statistic: StatisticLike = "mean",
    *,
    show: Iterable[str] | None = None,
    term: str | None = None,
    null: Any = None,
    tab: str = "distribution",
    pivot: bool = False,
    adjust: Adjust = None,
    playing: bool = True,
    name: str | None = None,
    columns: Hashable | Sequence[Hashable] | None = None,
    versus: Any = None,
    compare: Any = None,
    baseline: Any = None,
    contrast: str = "difference",
    by: Any = None,
    cluster: Any = None,
    strata: Any = None,
    pair: Any = None,
    weights: Any = None,
    counts: Any = None,
    scheme: str | Scheme = "iid",
    B: int | Literal["auto"] = 10_000,
    n: int | None = None,
    level: float = 0.95,
    method: str | None = None,
    fraction: float = 1.0,
    seed: int | np.random.Generator | None = None,
    missing: Literal["auto", "drop", "keep", "raise"] = "auto",
    workers: int | None = None,
    executor: Any = None,
) -> "Card":
    """Show the bootstrap as a live card. It returns at once, and the resamples stream in.

    With no data it opens a demo. Given a table and no `columns`, it opens on every usable column,
    with menus for the columns, the statistics and the design.

    Args:
        data, statistic, and the keywords from `columns` on: As for `bootstrap`.
        show: All that is to appear beside the answer and the histogram. Controls: "level", "B",
            "n", "play", "step", "seed", "menus", "null", "pivot", "code". Parts: "notes", "forest",
            "fits", "overlays". Tabs: "test", "coverage", "convergence", "diagnostics", "data".
            And "methods" for the usual rows, or the names of methods, of which the first is the
            default `method`.
        term: The term whose histogram is shown, if there are several.
        null: A value to test, which is marked on the histogram.
        tab: The tab that is open at first.
        pivot: Show the t statistic in place of the estimate.
        adjust: "simultaneous" makes the intervals hold for all terms at once.
        playing: False starts with no resamples, ready for Step.
        name: What to call the data in the line of code. By default, the caller's name for it.

    Returns:
        A `Card`. Its `result` is the `Result` for the current settings.

    Example:
        >>> card = bw.explore([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], "median", B=500)
        >>> card.result.estimate
        7.5
        >>> card.close()
    """
    from bootwidget.card.menus import Menus
    from bootwidget.card.origins import Origins
    from bootwidget.card.table_menus import TableMenus
    from bootwidget.card.widget import Card

    options = _shared(locals())
    if data is None:
        data = POPULATIONS["exponential"]
    given = {"data": data, "statistic": statistic, **options}
    # The magic has read its own line, and passes what it found as the name.
    origins = name if isinstance(name, Origins) else Origins.of_call(sys._getframe(2), given, name)
    # `versus` is read in the light of the data as they were passed.
    if versus is None and not isinstance(data, Population):
        data = read_table(data)
    table = TableMenus.wanted(data, chosen := as_statistic(statistic), dict(options))
    shown = Show.read(show, code=table is not None)
    options["method"] = shown.first_method if method is None else method
    if table is None:
        menus = Menus(Request.make(data, chosen, **options), origins, offered="menus" in shown)
    else:
        menus = TableMenus(table, chosen, dict(options), origins, offered="menus" in shown)
    view = {"term": term, "null": null, "tab": tab, "pivot": pivot, "adjust": adjust}
    return Card(menus, shown, Result, None, playing=playing, **view)


def _simulation_request(
    population: Any, statistic: StatisticLike, options: dict[str, Any]
) -> Request:
    source = POPULATIONS[population] if isinstance(population, str) else population
    if callable(source) or hasattr(source, "ppf"):
        raise TypeError("Wrap the distribution or function first: bw.population(source).")
    return Request.make(source, statistic, **options)


@explains_keywords(what_to_pass)
def coverage(
    population: Any,
    statistic: StatisticLike = "mean",
    *,
    simulations: int = 2_000,
    methods: Sequence[str] | None = None,
    term: str | None = None,
    columns: Hashable | Sequence[Hashable] | None = None,
    versus: Any = None,
    compare: Any = None,
    baseline: Any = None,
    contrast: str = "difference",
    by: Any = None,
    cluster: Any = None,
    strata: Any = None,
    pair: Any = None,
    weights: Any = None,
    counts: Any = None,
    scheme: str | Scheme = "iid",
    B: int | Literal["auto"] = SIMULATED_B,
    n: int | None = None,
    level: float = 0.95,
    method: str = "auto",
    fraction: float = 1.0,
    seed: int | np.random.Generator | None = None,
    missing: Literal["auto", "drop", "keep", "raise"] = "auto",
    workers: int | None = None,
    executor: Any = None,
) -> Coverage:
    """Measure how often each method's interval holds the truth, over many fresh samples.

    Args:
        population: A `population` or the name of one. Real data stand in for their own
            population, which is optimistic: they lack whatever the sample missed. `n` then
            keeps only a subset; to draw small samples from all rows, pass `population(data)`.
        simulations: The number of samples.
        methods: By default "auto" and every quick method that applies.
        term: Which one to follow, if there are several. By default the first but an intercept.
        The keywords from `columns` on: As for `bootstrap`, but `B` defaults to 2,000.

    Returns:
        A `Coverage`.

    Example:
        >>> study = bw.coverage("normal", methods=["t"], simulations=200, seed=1)
        >>> study.truth
        0.0
    """
    request = _simulation_request(population, statistic, _shared(locals()))
    return coverage_study(request, simulations, methods, term)


@explains_keywords(what_to_pass)
def calibrate(
    population: Any,
    statistic: StatisticLike = "mean",
    *,
    tune: Tune = "level",
    simulations: int = 4_000,
    term: str | None = None,
    columns: Hashable | Sequence[Hashable] | None = None,
    versus: Any = None,
    compare: Any = None,
    baseline: Any = None,
    contrast: str = "difference",
    by: Any = None,
    cluster: Any = None,
    strata: Any = None,
    pair: Any = None,
    weights: Any = None,
    counts: Any = None,
    scheme: str | Scheme = "iid",
    B: int | Literal["auto"] = SIMULATED_B,
    n: int | None = None,
    level: float = 0.95,
    method: str = "auto",
    fraction: float = 1.0,
    seed: int | np.random.Generator | None = None,
    missing: Literal["auto", "drop", "keep", "raise"] = "auto",
    workers: int | None = None,
    executor: Any = None,
) -> Calibration:
    """Find the nominal level at which `method` really covers `level` in this population.

    With `tune="fraction"`, find instead the share of rows or clusters to draw; that is 1 if the
    method covers already. `float()` of the result is the value. Raises ValueError if no value
    reaches the target. The other arguments are those of `coverage`.

    Returns:
        A `Calibration`.

    Example:
        >>> tuned = bw.calibrate("normal", n=10, method="percentile", simulations=400, seed=1)
        >>> float(tuned) > 0.95
        True
    """
    request = _simulation_request(population, statistic, _shared(locals()))
    return calibration(request, simulations, tune, term)
