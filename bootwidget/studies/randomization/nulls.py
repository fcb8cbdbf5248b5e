"""The null hypotheses: each says what chance does, and the statistic that any outcome gives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, magnitude
from bootwidget.cells.cell import Cell
from bootwidget.data.layout import Layout
from bootwidget.engine.schemes.base import batch_size
from bootwidget.statistics.effect_sizes import CohensD, HedgesG
from bootwidget.statistics.models import TwoSampleModel
from bootwidget.statistics.ranks import Ranking
from bootwidget.studies.randomization.chance import Chance, Coins, Labelling
from bootwidget.studies.randomization.rows import Rows
from bootwidget.studies.randomization.textbook import Textbook

_ROUNDING = 1e-13
_LARGEST_BATCH = 1_000


class Null(ABC):
    """A null hypothesis for some rows."""

    chance: Chance
    hypothesis: str
    """To follow "The null is that". "{null}" stands for the null value."""
    action: str
    """What makes one outcome, to follow "Each shuffle"."""
    noun = "shuffle"
    centre = 0.0
    """The statistic's value under the null, or NaN."""
    statistic = ""
    """Its name, if it is not the term's own. Only large values of such a one are evidence."""
    rounding = 0.0
    """Values that differ by less are tied."""
    textbook: Textbook | None = None

    @abstractmethod
    def values(self, outcomes: Array) -> Floats:
        """(the statistic's values, outcomes)"""

    @property
    def batch(self) -> int:
        return min(batch_size(self.chance.cost), _LARGEST_BATCH)


class _OfRows(Null):
    """A null under which the plan's own statistic is computed again from some of the rows."""

    chance: Labelling

    def _fit(self, rows: Rows, columns: Columns) -> None:
        own = list(map(self.chance.of_rows, columns))
        self._cell = Cell(rows.plan.statistic, own, Layout(np.array([len(self.chance.copies)])))

    @property
    def batch(self) -> int:
        model = self._cell.model
        most = min(model.batch or _LARGEST_BATCH, _LARGEST_BATCH)
        return min(batch_size(self.chance.cost * model.effort), most)

    def of_label(self, outcomes: Array, label: int) -> Floats:
        return self._cell.at_counts(self.chance.members(outcomes, label))


def _standardized(values: Floats, copies: Floats) -> tuple[Floats, float]:
    """Deviations from the mean whose squares add up to 1, and the factor that undoes that."""
    deviations = values - values[0]
    deviations -= np.average(deviations, weights=copies)
    size = _length(deviations, copies)
    return deviations / size, size


def _length(values: Floats, copies: Floats) -> float:
    unit = magnitude(values)[0]
    return float(unit * np.sqrt(copies @ (values / unit) ** 2))


def midranks(values: Floats, copies: Floats) -> Floats:
    return np.asarray((Ranking(values).doubled(copies[None])[0] + 1) / 2)


def _flip_t_test(name: str, differences: Floats, copies: Floats, centre: float) -> Textbook:
    n = copies.sum()
    return Textbook(name, "t", (n - 1,), centre, _length(differences, copies) / np.sqrt(n))


def _whole_clusters(rows: Rows) -> str:
    design = rows.plan.design
    return ", a whole cluster at a time" * (design.cluster is not design.pair)


class SameArms(_OfRows):
    """An arm (label 1) and the baseline have one distribution, once `shift` is taken away."""

    def __init__(self, rows: Rows, in_arm: Ints, names: Sequence[str], shift: float) -> None:
        """The arm's rows come first and, if there are pairs, in the order of the baseline's."""
        plan, self.rows, self.names, self._shift = rows.plan, rows, names, shift
        self._contrast = plan.contrast
        self.centre = shift + (plan.contrast or plan.statistic).null
        columns = [rows.columns[0] - shift * in_arm, *rows.columns[1:]] if shift else rows.columns
        self.columns = columns
        both = f"{names[1]} and {names[0]}"
        if plan.design.pair:
            self.chance = rows.flipped(columns, of_mean=self.flips_signs)
            self.hypothesis = f"{both} are interchangeable within each pair"
            self.action = f"swaps each pair, or not, on a fair toss{_whole_clusters(rows)}"
        else:
            self.chance = self._shuffled(in_arm)
            self.hypothesis = f"{both} have the same distribution"
            self.action = f"deals the labels out again{rows.scope(in_arm)}"
        self.hypothesis += ", but for a shift of {null}" * bool(shift)
        self._fit(rows, columns)
        if self._contrast and not self._contrast.relative:
            sizes = np.abs(self.of_label(self.chance.actual, 1))
            self.rounding = 4 * float(np.spacing(np.nan_to_num(sizes, posinf=0).min()))
            if rows.independent and plan.statistic.reads == 1:
                self.textbook = self._textbook(in_arm)

    def _shuffled(self, in_arm: Ints) -> Labelling:
        statistic = self.rows.plan.statistic
        by_total = statistic.family in ("mean", "total") or statistic.fit in (CohensD, HedgesG)
        scores = self.columns[0] if by_total and len(self.columns) == 1 else None
        return self.rows.shuffled(in_arm, self.columns, scores)

    @property
    def flips_signs(self) -> bool:
        """Whether the statistic is the mean of the pairs' differences."""
        plan = self.rows.plan
        mean = plan.statistic.reads == 1 and plan.statistic.family in ("mean", "proportion")
        return bool(plan.design.pair and mean and self._contrast and not self._contrast.relative)

    def _textbook(self, in_arm: Ints) -> Textbook | None:
        family, x, copies = self.rows.plan.statistic.family, self.columns[0], self.rows.copies
        if family not in ("mean", "proportion"):
            return None
        if self.rows.plan.design.pair:
            differences, copies = np.subtract(*np.split(x, 2)), copies[: len(x) // 2]
            if family == "mean":
                return _flip_t_test("paired t-test", differences, copies, self.centre)
            se = _length(differences, copies) / copies.sum()
            return Textbook("McNemar's test", "normal", scale=se)
        n, arm = copies.sum(), copies @ in_arm
        scale = _standardized(x, copies)[1] * np.sqrt(1 / arm + 1 / (n - arm))
        if family == "mean":
            return Textbook("pooled t-test", "t", (n - 2,), self.centre, scale)
        return Textbook("two-proportion z-test", "normal", scale=scale / np.sqrt(n))

    def values(self, outcomes: Array) -> Floats:
        if isinstance(model := self._cell.model, TwoSampleModel):
            arm, baseline = (self.chance.members(outcomes, label) for label in (1, 0))
            return model.between_members(arm, baseline)
        assert self._contrast is not None
        arms = self.of_label(outcomes, 1), self.of_label(outcomes, 0)
        return self._contrast.apply(*arms) + self._shift


class SameRanks(SameArms):
    """Cliff's delta, which follows from the mean ranks of the arms, so nothing is ranked again."""

    def _shuffled(self, in_arm: Ints) -> Labelling:
        ranks = midranks(self.columns[0], self.rows.copies)
        chance = self.rows.shuffled(in_arm, self.columns, ranks)
        self._ranks = chance.of_rows(2 * ranks / self.rows.copies.sum() - 1)
        self.rounding = _ROUNDING
        return chance

    def values(self, outcomes: Array) -> Floats:
        arms = (self.chance.members(outcomes, label) for label in (1, 0))
        arm, baseline = (own @ self._ranks / own.sum(axis=1) for own in arms)
        return np.asarray(arm - baseline)[None]


class Symmetric(_OfRows):
    """The values are symmetric about the null, so each could as well be its mirror image."""

    def __init__(self, rows: Rows, name: str, centre: float) -> None:
        x, *weights = rows.columns
        self.rows, self.centre = rows, centre
        self.columns = [np.append(x, centre - (x - centre)), *(np.tile(w, 2) for w in weights)]
        self.chance = rows.flipped(self.columns, of_mean=rows.plan.statistic.family == "mean")
        self.hypothesis = f"{name} is symmetric about {{null}}"
        self.action = f"mirrors each value about it, or not, on a fair toss{_whole_clusters(rows)}"
        self._fit(rows, self.columns)
        if rows.independent and rows.plan.statistic.family == "mean":
            self.textbook = _flip_t_test("one-sample t-test", x - centre, rows.copies, centre)

    def values(self, outcomes: Array) -> Floats:
        return self.of_label(outcomes, 1)


class Unrelated(Null):
    """Two columns are independent. It gives their correlation or the slope of `y` on `x`."""

    chance: Labelling

    def __init__(
        self, rows: Rows, x: Floats, y: Floats, names: Sequence[str], slope: float | None
    ) -> None:
        """`slope` is the null value, if the statistic is a slope."""
        self.rows, self.names, self._is_slope = rows, names, slope is not None
        self.centre = slope or 0.0
        self.columns = [x, y - self.centre * x]
        cluster = rows.plan.design.cluster
        by_cluster = cluster and not rows.varies_within(cluster, x).any()
        self.moving = 0 if by_cluster else 1
        """The column that is shuffled. One that describes whole clusters must move with them."""
        moving, fixed = self.columns[self.moving], self.columns[1 - self.moving]
        self.levels, labels = np.unique(moving, return_inverse=True)
        self.chance = rows.shuffled(labels, [fixed])
        (scores, size), (others, other_size) = (
            _standardized(column, rows.copies) for column in (moving, fixed)
        )
        self._scores, self._fixed = np.zeros(len(self.levels)), self.chance.of_rows(others)
        self._scores[labels] = scores
        sizes = np.array([size, other_size] if self.moving else [other_size, size])
        self._scale = float(np.nan_to_num(sizes[0] / sizes[1])) if self._is_slope else 1.0
        self.rounding = _ROUNDING * self._scale
        rest = f"{names[1]}, less a slope of {{null}}," if slope else names[1]
        self.hypothesis = f"{rest} is unrelated to {names[0]}"
        self.action = f"deals the values of {names[self.moving]} out again{rows.scope(labels)}"
        if rows.independent:
            self.textbook = Textbook(
                "t-test", "t", (rows.copies.sum() - 2,), self.centre, self._scale
            )

    def values(self, outcomes: Array) -> Floats:
        if not self._scale:  # a constant response has a slope of 0 in any order
            return np.full((1, len(outcomes)), self.centre)
        scored = self.chance.scored(outcomes, self._scores)
        products = scored @ self._fixed
        if self.rows.plan.design.cluster and not (self._is_slope and self.moving):
            # Clusters of unequal size change the spread of the column that moves.
            squares = self.chance.scored(outcomes, self._scores**2).sum(axis=1)
            spread = squares - scored.sum(axis=1) ** 2 / self.rows.copies.sum()
            products /= spread if self._is_slope else np.sqrt(spread)
        return np.asarray(self.centre + self._scale * products)[None]


class AllAlike(Null):
    """All the arms have one distribution. It gives F for numbers, chi-square for categories."""

    chance: Labelling
    centre = np.nan

    def __init__(
        self, rows: Rows, arms: Ints, names: Sequence[str], values: Array, categories: Sequence[str]
    ) -> None:
        """`values` are numbers or, if there are `categories`, places among those."""
        self.rows, self.names, self.categories, self.columns = rows, names, categories, [values]
        self.chance = rows.shuffled(arms, [values], None if categories else values)
        every = "both" if len(names) == 2 else f"all {len(names)}"
        self.hypothesis = f"{every} arms have the same distribution"
        self.action = f"deals the labels out again{rows.scope(arms)}"
        own, copies = self.chance.of_rows(values), self.chance.copies
        self._n, between = copies.sum(), len(names) - 1
        if categories:
            counts = np.bincount(own, copies)
            present = np.flatnonzero(counts)
            scores = ((own[:, None] == present) - counts[present] / self._n) / np.sqrt(
                counts[present] / self._n
            )
            self.statistic = "chi-square"
            textbook = Textbook("chi-square test", "chi-square", (between * (len(present) - 1),))
        else:
            scores, self.statistic = _standardized(own, copies)[0][:, None], "F"
            textbook = Textbook("analysis of variance", "F", (between, self._n - len(names)))
        self._features = np.column_stack([np.ones(len(own)), scores])
        self.textbook = textbook if rows.independent and not rows.plan.design.pair else None
        self.rounding = _ROUNDING

    def values(self, outcomes: Array) -> Floats:
        arms, between = len(self.names), np.zeros(len(outcomes))
        left = self.chance.copies @ self._features
        for arm in range(arms):
            last = arm == arms - 1
            sums = left if last else self.chance.members(outcomes, arm) @ self._features
            between += (sums[:, 1:] ** 2).sum(axis=1) / sums[:, 0]
            left = left - sums
        if self.categories:
            return between[None]
        within = np.where(1 - between < _ROUNDING, 0, 1 - between)
        return np.asarray(between / within * (self._n - arms) / (arms - 1))[None]


class KnownShares(Null):
    """Each row falls in each category with a known chance. It gives chi-square."""

    chance: Coins
    noun, centre, statistic, rounding = "sample", np.nan, "chi-square", _ROUNDING

    def __init__(self, counts: Floats, chances: Floats, categories: Sequence[str]) -> None:
        self.chance, self.categories = Coins(counts, chances), categories
        which = "the given" if np.ptp(chances) else "equal"
        self.hypothesis = f"the {len(counts)} categories have {which} chances"
        self.action = f"draws {self.chance.tosses:,} rows with those chances"
        self.textbook = Textbook("chi-square test", "chi-square", (len(counts) - 1,))

    def values(self, outcomes: Array) -> Floats:
        expected = self.chance.tosses * self.chance.chances
        return np.asarray(((outcomes - expected) ** 2 / expected).sum(axis=1))[None]


class KnownChance(Null):
    """Each row is a success with a known chance. It gives their share."""

    chance: Coins
    noun, categories = "sample", ("no", "yes")

    def __init__(self, rows: Rows, chance: float) -> None:
        n, successes = rows.copies.sum(), rows.copies @ rows.columns[0]
        self.chance = Coins(np.array([n - successes, successes]), np.array([1 - chance, chance]))
        self.centre, self.hypothesis = chance, "each row is a yes with a chance of {null}"
        self.action = f"tosses {self.chance.tosses:,} such coins"
        se = float(np.sqrt(chance * (1 - chance) / n))
        self.textbook = Textbook("one-proportion z-test", "normal", (), chance, se)

    def values(self, outcomes: Array) -> Floats:
        return np.asarray(outcomes[:, 1] / self.chance.tosses)[None]
