"""The arguments of an analysis, checked once and held with a private copy of the data."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from bootwidget.analysis.designs import check_roles, gather_wide, needs_every_row
from bootwidget.analysis.gather import check_roles_are_named, gather
from bootwidget.basics import checks
from bootwidget.basics.contrasts import CONTRASTS, Contrast
from bootwidget.basics.keywords import check_keywords
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.amounts import HOW_TO_COUNT_TRIALS, read_amounts
from bootwidget.data.pairs import names_columns
from bootwidget.data.sample import ROLES, Sample, join
from bootwidget.data.snapshots import own_copy
from bootwidget.engine.remote import is_dask_client
from bootwidget.engine.schemes import Scheme, as_scheme
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.methods import check_method
from bootwidget.intervals.views import View
from bootwidget.populations import Population
from bootwidget.statistics import STATISTICS, Statistic, as_statistic
from bootwidget.statistics.several import Metric, metrics_of

DEFAULT_POPULATION_SAMPLE = 50


DEFAULTS: dict[str, Any] = {
    "columns": None,
    "versus": None,
    "compare": None,
    "baseline": None,
    "contrast": "difference",
    "by": None,
    "cluster": None,
    "strata": None,
    "pair": None,
    "weights": None,
    "counts": None,
    "scheme": "iid",
    "B": 10_000,
    "n": None,
    "level": 0.95,
    "method": "auto",
    "fraction": 1.0,
    "seed": None,
    "missing": "auto",
    "workers": None,
    "executor": None,
}
"""The keywords that `bootstrap`, `explore`, `coverage` and `calibrate` share."""

_OTHER_MODELS = (
    'For logistic regression pass bw.logistic("y ~ x"); for other models, a function that fits one '
    "and returns its coefficients."
)
_BLOCKS = "Pass scheme=bw.blocks(length)."
_NOT_ARGUMENTS = {
    "paired": 'For paired data write columns="after", versus="before", or compare= with pair="id".',
    "alternative": "Pass it to the result's interval() or test().",
    "vectorized": "A function with an `axis` parameter is given whole batches.",
    "axis": "Rows are resampled. To resample columns, transpose the data.",
    "q": "For quantiles pass the statistic bw.quantile(q).",
    "family": _OTHER_MODELS,
    "model": _OTHER_MODELS,
    "block_size": _BLOCKS,
    "block_length": _BLOCKS,
    "successes": HOW_TO_COUNT_TRIALS,
    "trials": HOW_TO_COUNT_TRIALS,
}


def what_to_pass(unknown: Mapping[str, Any]) -> str | None:
    """For another library's keyword that has no counterpart among those of the entry points."""
    return _NOT_ARGUMENTS.get(next(iter(unknown)))


@dataclass(frozen=True, eq=False)
class Request:
    """The checked arguments of one call."""

    statistic: Statistic
    contrast: Contrast
    scheme: Scheme
    B: int | Literal["auto"]
    n: int | None
    level: float
    method: str
    fraction: float
    seed: int
    missing: str
    workers: int | None
    executor: Any
    columns: Any
    baseline: Any
    roles: dict[str, Any]
    """Each of the `ROLES` as it was given."""
    beside: Any = None
    """The columns that `versus` names, for paired data."""
    data: Sample | None = None
    """Real data. Otherwise there are populations: one, or two with `versus`."""
    populations: tuple[Population, ...] = ()
    stored: Distribution | None = None
    """In place of either: replicates that were computed elsewhere."""
    views: tuple[View, ...] = ()
    """The selections and functions of the terms that the user has since applied, in order."""
    metric: Metric | None = None
    """Which of a call's several metrics this request has been narrowed to."""

    @classmethod
    def make(cls, data: object, statistic: object = "mean", **options: Any) -> "Request":
        check_keywords(options, DEFAULTS, what_to_pass)
        if isinstance(data, str) and "~" in data:
            raise TypeError(f"The data come first, then the formula: bootstrap(df, {data!r}).")
        unknown = isinstance(statistic, str) and statistic not in STATISTICS
        if unknown and statistic in list(getattr(data, "columns", ())):
            raise ValueError(
                f'{statistic!r} is a column, not a statistic. Write "mean", columns={statistic!r}.'
            )
        given = DEFAULTS | options
        roles = {role: given.pop(role) for role in ROLES}
        versus = given.pop("versus")
        # A card reads these again, by when the user may have changed their lists.
        given["columns"] = own_copy(given["columns"])
        beside = own_copy(versus) if names_columns(versus, data) else None
        sources = (data,) if versus is None or beside is not None else (data, versus)
        populations = tuple(source for source in sources if isinstance(source, Population))
        if 0 < len(populations) < len(sources):
            raise TypeError("data and versus must both be populations or both be data.")
        if populations:
            roles = {role: own_copy(value) for role, value in roles.items()}
        if populations and given["n"] is None:
            given["n"] = DEFAULT_POPULATION_SAMPLE
        checked = _checked(given | {"statistic": statistic}, bool(populations))
        if versus is not None or roles["compare"] is not None:
            checked["statistic"] = checked["statistic"].in_comparison()
        request = cls(**checked, roles=roles, beside=beside, populations=populations)
        check_roles(roles, versus=versus is not None)
        _check_comparison(request, versus is not None)
        return request if populations else replace(request, data=request.gather(sources))

    @classmethod
    def of_stored(cls, stored: Distribution, **options: Any) -> "Request":
        given = DEFAULTS | options | {"statistic": "mean", "B": stored.B, "seed": 0}
        roles = {role: given.pop(role) for role in ROLES}
        del given["versus"]
        return cls(**_checked(given, False), roles=roles, stored=stored)

    @property
    def has_design(self) -> bool:
        """Whether any of the `ROLES` was given, or columns to pair."""
        return any(role is not None for role in (*self.roles.values(), self.beside))

    def replace(self, **changes: Any) -> "Request":
        """With other settings, or another statistic of the same columns."""
        return replace(self, **_checked(changes, bool(self.populations)))

    def metrics(self, sample: Sample) -> list[Metric]:
        """Empty unless there are several, or the one was given a name."""
        if self.metric:
            return []
        return metrics_of(self.statistic, sample.table, self.columns, sample.design_names)

    def alone(self, metric: Metric | None, sample: Sample | None = None) -> "Request":
        """For one of its metrics, on its own data unless another `sample` is given."""
        if metric is None or self.metric:
            return self
        statistic, columns, data = metric.statistic, metric.columns, sample or self.data
        if data is not None:
            own = statistic.own_table(data.table, metric.reads, named=columns is not None)
            data = replace(data, table=own)
        return replace(self, statistic=statistic, columns=columns, data=data, metric=metric)

    def gather(self, sources: Sequence[object]) -> Sample:
        reading = self.statistic, self.columns, self.roles
        if self.beside is not None:
            return gather_wide(sources[0], self.beside, *reading, self.scheme)
        every_row = needs_every_row(self.statistic, self.scheme)
        sample = read_amounts(gather(sources[0], *reading), every_row)
        if len(sources) == 1:
            return sample
        if not self.populations:
            check_roles_are_named(sample)
        try:
            baseline = read_amounts(gather(sources[1], *reading), every_row)
        except (TypeError, ValueError) as error:
            raise type(error)(f"versus: {error}") from None
        indexes = [source.index for source in sources if isinstance(source, pd.Series)]
        same_index = len(indexes) == 2 and not self.populations and indexes[0].equals(indexes[1])
        return replace(join(sample, baseline), same_index=same_index)

    def draw(self, rng: np.random.Generator, n: int) -> Sample:
        """A new sample of `n` rows from each population."""
        pairs = zip(self.populations, rng.spawn(len(self.populations)), strict=True)
        return self.gather([each.rows(own, n, self.roles) for each, own in pairs])

    def sample(self) -> Sample:
        """The real data, or the seed's sample from the population."""
        if self.data is not None:
            return self.data
        assert self.n is not None
        return self.draw(stream(self.seed, Purpose.POPULATION), self.n)


def _check_executor(executor: object) -> object:
    if executor is None or isinstance(executor, Executor) or is_dask_client(executor):
        return executor
    raise TypeError(
        "executor must be a concurrent.futures.Executor or a Dask Client; got "
        f"{executor!r}. For threads pass workers=."
    )


_READERS: dict[str, Callable[[Any], Any]] = {
    "statistic": as_statistic,
    "scheme": as_scheme,
    "contrast": lambda name: CONTRASTS[str(name)],
    "B": lambda B: B if isinstance(B, str) and B == "auto" else checks.check_resamples(B),
    "level": checks.check_level,
    "method": check_method,
    "fraction": lambda share: checks.check_share("fraction", share, "0.5", inclusive=(1,)),
    "seed": checks.check_seed,
    "missing": lambda way: checks.check_choice("missing", way, ("auto", "drop", "keep", "raise")),
    "workers": lambda k: (
        k if k is None else checks.check_whole("workers", k, 1, checks.MAX_WORKERS)
    ),
    "executor": _check_executor,
}


def _checked(given: dict[str, Any], from_population: bool) -> dict[str, Any]:
    checked = {name: _READERS[name](x) if name in _READERS else x for name, x in given.items()}
    if given.get("n") is not None:
        most = checks.MAX_POPULATION_SAMPLE if from_population else None
        checked["n"] = checks.check_whole("n", given["n"], 2, most)
    return checked


def _check_comparison(request: Request, versus: bool) -> None:
    compare = request.roles["compare"] is not None
    if versus and compare:
        raise ValueError("Pass either versus= (a second sample) or compare= (a column), not both.")
    if request.baseline is not None and not compare:
        raise ValueError(
            f"baseline={request.baseline!r} names an arm of compare=, which was not given. "
            'Add compare="column".'
        )
    if request.contrast.relative and not (versus or compare):
        raise ValueError(
            f"contrast={request.contrast.name!r} needs something to compare with. "
            'Add versus=other_sample or compare="column".'
        )
