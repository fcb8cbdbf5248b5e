"""What a larger study of the same design would give: the interval's width, and the power."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import nctdtr, ndtr, stdtrit

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.arms import default_null, two_values
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.methods.order import rows_needed
from bootwidget.intervals.term import Arm, Estimand
from bootwidget.studies.obstacles import SMOOTH

_MOST_UNITS = 10**15
_NORMAL_DF = 1e7


def units_in(estimand: Estimand) -> int:
    """The rows, pairs or clusters of all its groups and arms."""
    return sum(urn.independent_units for urn in {c.urn or c.layout for c in estimand.cells})


def _size(arm: Arm) -> float:
    copies, members = arm.cell.layout.copies, arm.members()
    return len(members) if copies is None else float(copies[members].sum())


def _jackknife_is_as_good(one: Distribution) -> bool:
    """It sees only a cell's own rows: not how many of them a sample holds, nor its strata."""
    quantity, parts = one.estimand.quantity, one.influences or ()
    for cell in one.cells:
        lacks_strata = cell.urn and cell.urn.stratified and not cell.layout.stratified
        if cell.places is not None and (quantity.is_total or lacks_strata):
            return False
    return quantity.family in SMOOTH and bool(parts) and all(part.by_unit for part in parts)


def _unbiased_se(one: Distribution) -> float:
    """From the jackknife where that is as good, since it has no Monte Carlo error."""
    parts, se = one.influences or (), one.se
    if not _jackknife_is_as_good(one):
        return float(se[0] * one.corrections.se_inflation[0])
    variance = sum(
        part.scaled_power_sums(se)[0][0]
        @ (part.layout.sizes / np.maximum(part.layout.sizes - 1, 1))
        for part in parts
    )
    return float(se[0] * np.sqrt(variance))


@dataclass(frozen=True)
class _Shares:
    """The arms of a term whose variance follows from its value, as a proportion's does."""

    shares: Floats
    sizes: Floats
    span: float
    """The distance between the two values that the rows take."""
    zero: float
    """The share at which the arm's value would be 0."""

    @classmethod
    def of(cls, one: Distribution) -> "_Shares | None":
        term = one.terms[0]
        low, high = two_values(one)[0] if term.arms else (np.nan, np.nan)
        if term.estimand.quantity.bounds == (0, 1) and term.arms:
            low, high = 0.0, 1.0
        shares = (np.array([arm.estimate for arm in term.arms]) - low) / (high - low)
        if not len(shares) or not ((shares > 0) & (shares < 1)).all():
            return None
        return cls(shares, np.array(list(map(_size, term.arms))), high - low, -low / (high - low))

    def se(self, shares: Floats | float, spent: int = 0) -> float:
        """Of the share or the difference, were the rows independent."""
        return float(np.sqrt(np.sum(shares * (1 - shares) / (self.sizes - spent))))


class Projection:
    """One term in a study of another size, whose groups, arms and strata keep their shares."""

    def __init__(self, one: Distribution, level: float) -> None:
        """`one` has one term. Its jackknife is used if it has one."""
        self._one = one = one if one.has("jackknife") else replace(one, influences=())
        self._term, self._tail = one.terms[0], (1 - level) / 2
        self.units = units_in(one.estimand)
        self._se, self._shares = _unbiased_se(one), _Shares.of(one)
        cells = one.cells if one.influences else one.cells[:1]
        fitted = one.estimand.parts if one.estimand.quantity.family == "coefficient" else 1
        self._spent = sum(len(cell.layout.strata) + fitted - 1 for cell in cells)
        """The degrees of freedom that are lost at any size."""
        self._present_df = float(one.corrections.df[0])
        # Independent yes-or-no rows have no variance to estimate apart from their share.
        self._binomial = bool(
            self._shares
            and np.isfinite(two_values(one)).all()
            and (not one.estimand.design.cluster or one.estimand.design.draws_pairs)
        )

    def _df(self, units: float) -> float:
        df = (self._present_df + self._spent) * units / self.units - self._spent
        return _NORMAL_DF if self._binomial else float(np.clip(df, 1, _NORMAL_DF))

    def _critical(self, units: float) -> float:
        return float(stdtrit(self._df(units), 1 - self._tail))

    def width(self, units: float) -> float:
        se, shares = self._se, self._shares
        if shares and self._binomial:
            se *= shares.se(shares.shares) / shares.se(shares.shares, 1)
        return float(2 * self._critical(units) * se * np.sqrt(self.units / units))

    def _test_of_shares(self, arms: _Shares, effect: float) -> tuple[float, float]:
        contrast, null = self._term.estimand.contrast, default_null(self._one)[0]
        start, change = arms.shares[-1], effect / arms.span
        se = self._se / arms.span
        if contrast and contrast.relative:
            change = (effect - contrast.null) * abs(start - arms.zero)
            # The lift's SE tells how much the design adds to that of independent rows.
            slopes = contrast.slopes(*(arms.shares - arms.zero))
            each = np.abs(slopes) * np.sqrt(arms.shares * (1 - arms.shares) / (arms.sizes - 1))
            se = arms.se(arms.shares, 1) * self._se / np.hypot(*each)
        elif not contrast and 0 < self._term.null < 1:
            start = null
        if not 0 < start + change < 1:
            raise ValueError(
                f"effect={effect:g} would take {self._term.name!r} from {start:.1%} to "
                f"{start + change:.1%} of its range. Give a share: 0.02 for 2%."
            )
        truth = np.array([start + change, start][: len(arms.sizes)])
        pooled = np.average(truth, weights=arms.sizes) if contrast else start
        spread = arms.se(truth) * se / arms.se(arms.shares, 1)
        return abs(change) / spread, arms.se(pooled) / arms.se(truth)

    def _test(self, effect: float) -> tuple[float, float]:
        """The effect in SEs at the present size, and the SE under the null over that one."""
        term, estimate = self._term, float(self._one.estimate[0])
        contrast = term.estimand.contrast
        if effect == (contrast.null if contrast else 0):
            raise ValueError(f"effect={effect:g} is no effect. Give the least that would matter.")
        if self._shares:
            return self._test_of_shares(self._shares, effect)
        start = float(np.nan_to_num(default_null(self._one)[0], nan=estimate))
        truth = effect if contrast else start + effect
        if not term.bounds[0] < truth < term.bounds[1]:
            raise ValueError(
                f"effect={effect:g} would take {term.name!r} to {truth:g}, which it cannot reach."
            )
        first, last = term.scale.forward(np.array([start, truth]))
        return float(abs(last - first) / (self._se * term.scale.slope(self._one.estimate)[0])), 1.0

    def _least(self, enough: Callable[[int], bool]) -> int:
        q = self._term.estimand.quantity.q
        in_smallest_arm = 2 / self._term.units
        if q is not None:
            rows = min(map(_size, self._term.arms), default=self._term.rows)
            in_smallest_arm = max(in_smallest_arm, rows_needed(q, self._tail) / rows)
        with_one_df = (1 + self._spent) / (self._present_df + self._spent)
        least = int(np.ceil(self.units * max(in_smallest_arm, with_one_df) - 1e-9))
        if not enough(_MOST_UNITS):
            raise ValueError(f"That would take over {_MOST_UNITS:,} rows. Check its unit.")
        most = _MOST_UNITS  # too large for `bisect` on a 32-bit Python
        while least < most:
            middle = (least + most) // 2
            least, most = (least, middle) if enough(middle) else (middle + 1, most)
        return least

    def units_for_width(self, width: float) -> int:
        if width <= 0:
            raise ValueError(f"width must be above 0; got {width:g}.")
        return self._least(lambda units: self.width(units) <= width)

    def units_for_power(self, effect: float, power: float) -> int:
        """For the two-sided test. Rejecting in the wrong direction does not count."""
        distance, null_se = self._test(effect)

        def enough(units: int) -> bool:
            shift, df = distance * np.sqrt(units / self.units), self._df(units)
            critical = self._critical(units) * null_se
            missed = ndtr(critical - shift) if df == _NORMAL_DF else nctdtr(df, shift, critical)
            return not missed > 1 - power  # far in its tail, nctdtr gives NaN

        return self._least(enough)
