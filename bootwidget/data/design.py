"""Which group, arm, cluster and stratum each row belongs to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import MAX_GROUPS, TooFewRowsError
from bootwidget.basics.registry import suggest
from bootwidget.data.amounts import amounts_of
from bootwidget.data.factor import Factor, factor_of
from bootwidget.data.sample import Sample
from bootwidget.data.table import Table
from bootwidget.data.values import label_of


@dataclass(frozen=True, eq=False)
class Design:
    """The groups, arms, clusters and strata of a sample."""

    by: Factor | None = None
    compare: Factor | None = None
    cluster: Factor | None = None
    strata: Factor | None = None
    baseline: int = 0
    baseline_given: bool = False
    shared_clusters: bool = False
    """Whether some cluster has rows in more than one arm."""
    crossed: tuple[Factor, ...] = ()
    """The factors of clusters, if none is nested in another. `cluster` is then the coarsest."""
    pair: Factor | None = None
    """Each pair has one row in each arm. Unless there are clusters, `cluster` is this too."""
    weights: Floats | None = None
    counts: Floats | None = None
    """How many rows each stands for."""

    @property
    def draws_pairs(self) -> bool:
        return self.pair is not None and self.cluster is self.pair

    @property
    def unit_noun(self) -> str:
        return "pair" if self.draws_pairs else "cluster" if self.cluster else "row"


def _determines(inner: Factor, outer: Factor) -> bool:
    """Whether each level of `inner` lies within one level of `outer`."""
    return _straddler(inner, outer, None) is None


def spans(cluster: Factor, other: Factor) -> bool:
    """Whether some cluster has rows at two levels of `other`."""
    return not _determines(cluster, other)


def cluster_factors(roles: Mapping[str, Table]) -> list[Factor]:
    """The ways in which rows depend on each other, coarsest first, without the nested ones.

    A column that is also `by`, `compare` or `strata` only tells repeated labels apart.
    """
    table = roles["cluster"]
    if len(table.columns) == 1:
        return [factor_of(table)]
    own = {name: factor_of(table.select([name])) for name in table.names}
    others = [
        factor_of(other.select([name]))
        for role, other in roles.items()
        if role in ("by", "compare", "strata")
        for name in other.names
    ]
    qualifiers = [
        name
        for name, factor in own.items()
        if any(_determines(factor, other) and _determines(other, factor) for other in others)
    ]
    factors = [
        factor_of(table.select([n for n in table.names if n == name or n in qualifiers]))
        for name in table.names
        if name not in qualifiers
    ]
    outermost: list[Factor] = []
    for factor in sorted(factors, key=lambda factor: len(factor.levels)):
        if not any(_determines(factor, outer) for outer in outermost):
            outermost.append(factor)
    return outermost or [factor_of(table)]


def read_design(sample: Sample, baseline: object) -> Design:
    amounts = {role: amounts_of(sample, role) for role in ("weights", "counts")}
    factors: dict[str, Any] = {
        role: factor_of(table)
        for role, table in sample.roles.items()
        if role not in ("cluster", *amounts)
    }
    factors |= amounts
    clusters = cluster_factors(sample.roles) if "cluster" in sample.roles else []
    if "pair" in factors:
        for other in filter(None, (*clusters, factors.get("strata"))):
            _check_pairs_lie_within(factors["pair"], other, factors.get("by"))
        clusters = clusters or [factors["pair"]]
    if clusters:
        factors |= {"cluster": clusters[0], "crossed": tuple(clusters) * (len(clusters) > 1)}
    design = Design(**factors)
    for role in {"by", "compare"} & factors.keys():
        if (count := len(factors[role].levels)) > MAX_GROUPS:
            raise ValueError(
                f"{role}={factors[role].name!r} has {count:,} distinct values; the limit is "
                f"{MAX_GROUPS:,}. Bin it with pd.cut or, if it is an identifier, use cluster=."
            )
    if design.crossed and design.strata:
        names = " and ".join(repr(factor.name) for factor in design.crossed)
        raise ValueError(
            f"The clusters {names} are crossed, so they cannot be drawn within strata. "
            "Drop strata=, or name one cluster column."
        )
    if design.cluster and design.strata:
        _check_nesting(design.cluster, design.strata, design.by)
    if not design.compare:
        return design
    if sample.emptied and not design.by:
        raise ValueError(
            f"Every row of the arm {sample.emptied[0]!r} has a missing value, so it cannot be "
            "compared. Fill the missing values, or filter that arm out."
        )
    if len(design.compare.levels) < 2:
        raise TooFewRowsError(
            f"A comparison needs two arms, but {design.compare.name!r} has only "
            f"{design.compare.label(0)!r} in the complete rows."
        )
    shared = any(_straddler(factor, design.compare, design.by) is not None for factor in clusters)
    code = 1 if sample.versus else _baseline_code(design.compare, baseline)
    return replace(
        design, baseline=code, baseline_given=baseline is not None, shared_clusters=shared
    )


def _baseline_code(arms: Factor, baseline: object) -> int:
    if baseline is None:
        return 0
    levels = arms.levels.tolist()
    comparable = pd.api.types.is_hashable(baseline) and baseline is not pd.NA
    for code, level in enumerate(levels):
        alike = comparable and isinstance(baseline, tuple) == isinstance(level, tuple)
        if label_of(baseline) == arms.label(code) or (alike and baseline == level):
            return code
    raise TooFewRowsError(
        f"baseline={baseline!r} is not in {arms.name!r}. {suggest(baseline, levels)}"
    )


def _straddler(cluster: Factor, other: Factor, by: Factor | None) -> int | None:
    """A cluster that, within one group, has rows at two levels of `other`."""
    keys = cluster.codes
    if by:
        keys = pd.factorize(by.codes * np.int64(len(cluster.levels)) + keys)[0]
    some_level = np.empty(keys.max() + 1, dtype=np.intp)
    some_level[keys] = other.codes
    differs = some_level[keys] != other.codes
    return int(cluster.codes[differs.argmax()]) if differs.any() else None


def _check_pairs_lie_within(pair: Factor, other: Factor, by: Factor | None) -> None:
    if (code := _straddler(pair, other, by)) is not None:
        raise ValueError(
            f"A pair must lie in one cluster and one stratum, but {pair.name} "
            f"{pair.label(code)!r} is in several of {other.name!r}. Give its rows the same value."
        )


def _check_nesting(cluster: Factor, strata: Factor, by: Factor | None) -> None:
    if (code := _straddler(cluster, strata, by)) is not None:
        raise ValueError(
            f"Each cluster must lie in one stratum, but {cluster.name} {cluster.label(code)!r} is "
            f"in several of {strata.name!r}. Drop strata=; or, if cluster labels start again in "
            f"each stratum, pass cluster=[{strata.name!r}, {cluster.name!r}]."
        )
