"""Statistics of the sorted sample: quantiles, the interquartile range, the trimmed mean."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, typical
from bootwidget.basics.checks import check_number, check_share
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.base import STATISTICS, Statistic
from bootwidget.statistics.models import Model
from bootwidget.statistics.several import Entry, several


class OrderModel(Model):
    """Needs only a few order statistics of a resample, which can be drawn without the rest."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self.sorted: Floats = np.sort(columns[0])

    @lazy
    def ranking(self) -> Ints:
        """The rows in order of their values."""
        return np.argsort(self.columns[0], kind="stable")

    def cumulative(self, weights: Floats) -> Floats:
        return np.cumsum(weights.take(self.ranking, axis=1), axis=1)

    @abstractmethod
    def ranks(self, draws: int) -> list[int]:
        """The places, from 0 and rising, of the order statistics needed."""

    def span(self, draws: int) -> int:
        """How many further values, those between the first two order statistics, are needed."""
        return 0

    @abstractmethod
    def from_order(self, values: dict[int, Floats], between: Floats, draws: int) -> Floats:
        """The statistic, given the values at `ranks` and the (resamples, span) between."""

    @lazy
    def estimate(self) -> Floats:
        ranks = self.ranks(self.rows)
        between = self.sorted[None, ranks[0] + 1 :][:, : self.span(self.rows)]
        return np.asarray(
            self.from_order({rank: self.sorted[[rank]] for rank in ranks}, between, self.rows)[0]
        )


def _place(q: float, count: Any) -> tuple[Any, Any]:
    """The rank below NumPy's default quantile, and how far it lies towards the next."""
    position = np.round(q * (count - 1), 9)
    return np.floor(position), position % 1


class Quantiles(OrderModel):
    """A weighted sum of quantiles."""

    def __init__(self, mix: dict[float, float], columns: Columns) -> None:
        super().__init__(columns)
        self.mix = mix

    def ranks(self, draws: int) -> list[int]:
        places = [_place(q, draws) for q in self.mix]
        return sorted({int(rank + step) for rank, rest in places for step in (0, rest > 0)})

    def _combine(self, value_at: Any, count: Any) -> Floats:
        total: Any = 0.0
        for q, weight in self.mix.items():
            rank, rest = _place(q, count)
            below = value_at(rank)
            total = total + weight * (below + rest * (value_at(rank + (rest > 0)) - below))
        return np.atleast_2d(total)

    def from_order(self, values: dict[int, Floats], between: Floats, draws: int) -> Floats:
        return self._combine(lambda rank: values[int(rank)], draws)

    def at_weights(self, weights: Floats) -> Floats:
        return self.at_cumulative(self.cumulative(weights))

    def at_cumulative(self, cumulative: Array) -> Floats:
        """For the running totals of the weights, in the order of the values."""
        count, resamples = cumulative[:, -1], np.arange(len(cumulative))
        # Raised above one another, all the resamples can be searched at once.
        floors = (count + 2).cumsum() - count - 2
        rising = (cumulative + floors[:, None]).ravel()

        def value_at(rank: Floats) -> Floats:
            places = rising.searchsorted((floors + rank + 0.5).astype(rising.dtype), "right")
            return np.asarray(self.sorted.take(places - resamples * self.rows, mode="clip"))

        return np.where(count > 0, self._combine(value_at, count), np.nan)

    def leave_one_out(self) -> Floats:
        def value_at(rank: float) -> Floats:
            here, above = self.sorted[int(rank) : int(rank) + 2]
            return np.asarray(np.where(self.columns[0] <= here, above, here))

        return self._combine(value_at, self.rows - 1)


class TrimmedMean(OrderModel):
    """Cuts `floor(share * n)` values from each end, as `scipy.stats.trim_mean` does."""

    def __init__(self, share: float, columns: Columns) -> None:
        super().__init__(columns)
        self._share = share
        self._centre = typical(self.sorted)

    def _cut(self, count: Any) -> Any:
        return np.floor(self._share * np.round(count, 6))

    def ranks(self, draws: int) -> list[int]:
        return sorted({int(self._cut(draws)), draws - 1 - int(self._cut(draws))})

    def span(self, draws: int) -> int:
        return max(0, draws - 2 * int(self._cut(draws)) - 2)

    def from_order(self, values: dict[int, Floats], between: Floats, draws: int) -> Floats:
        ends = sum(value - self._centre for value in values.values())
        total = ends + (between - self._centre).sum(axis=1)
        return np.atleast_2d(self._centre + total / (len(values) + between.shape[1]))

    def at_weights(self, weights: Floats) -> Floats:
        cumulative = self.cumulative(weights)
        count = cumulative[:, -1:]
        cut = self._cut(count)
        kept = np.diff(np.clip(cumulative, cut, count - cut), axis=1, prepend=cut)
        mean = kept @ (self.sorted - self._centre) / (count - 2 * cut)[:, 0]
        return np.atleast_2d(self._centre + mean)

    def leave_one_out(self) -> Floats:
        # Leaving out a row takes its value, clipped to the kept stretch, from that stretch.
        cut = int(self._cut(self.rows - 1))
        kept = self.sorted[cut : self.rows - cut] - self._centre
        left_out = np.clip(self.columns[0] - self._centre, kept[0], kept[-1])
        return np.atleast_2d(self._centre + (kept.sum() - left_out) / (len(kept) - 1))


def _quantile(q: float, name: str, label: str, spelling: str = "") -> Statistic:
    def truth(distribution: Any) -> Any:
        return distribution.support()[int(q)] if q in (0, 1) else distribution.ppf(q)

    return Statistic(
        q=q,
        name=name,
        label=label,
        spelling=spelling,
        fit=partial(Quantiles, {q: 1.0}),
        dimension="location",
        family="quantile",
        truth=truth,
    )


@explains_keywords()
def quantile(q: float | Iterable[float]) -> Statistic:
    """The quantile at `q`, from 0 to 1, by NumPy's default (linear) definition.

    With a list it gives one term for each, all from the same resamples.

    Returns:
        A statistic, to pass to `bootstrap` or `explore`.

    Example:
        >>> bw.bootstrap(range(101), bw.quantile(0.75), seed=1).estimate
        75.0
    """
    if isinstance(q, Iterable) and pd.api.types.is_list_like(q):
        each = list(dict.fromkeys(quantile(one) for one in q))
        spelling = f"bw.quantile({[one.q for one in each]})"
        return several([Entry(one, x=one.q) for one in each], spelling, "quantiles")
    q = check_share("q", q, "0.95", inclusive=(0, 1))
    percent = f"{100 * q:.10g}"
    suffix = {"1": "st", "2": "nd", "3": "rd"}.get(percent[-1], "th")
    if "." in percent or percent in ("11", "12", "13"):
        suffix = "th"
    return _quantile(q, f"quantile({q})", f"{percent}{suffix} percentile", f"bw.quantile({q})")


@explains_keywords()
def trimmed_mean(share: float) -> Statistic:
    """The mean after cutting `share` of the values, from 0 to under 0.5, from each end.

    Returns:
        A statistic, to pass to `bootstrap` or `explore`.

    Example:
        >>> bw.bootstrap([*range(19), 1000], bw.trimmed_mean(0.1), seed=1).estimate
        9.5
    """
    if not 0 <= (share := check_number("share", share, "0.1")) < 0.5:
        raise ValueError(
            f"share is cut from each end, so it must be from 0 to under 0.5; got share={share:g}. "
            "For 10% write 0.1."
        )

    def truth(distribution: Any) -> Any:
        middles = (np.arange(200_000) + 0.5) / 200_000
        return distribution.ppf(share + (1 - 2 * share) * middles).mean()

    return Statistic(
        name=f"trimmed_mean({share})",
        label=f"{100 * share:g}% trimmed mean",
        spelling=f"bw.trimmed_mean({share})",
        fit=partial(TrimmedMean, share),
        dimension="location",
        truth=truth,
    )


STATISTICS.add(_quantile(0.5, "median", "median"), 2)
STATISTICS.add(_quantile(0.0, "min", "minimum"), 11)
STATISTICS.add(_quantile(1.0, "max", "maximum"), 12)
STATISTICS.add(
    Statistic(
        name="iqr",
        label="interquartile range",
        fit=partial(Quantiles, {0.75: 1.0, 0.25: -1.0}),
        dimension="spread",
        bounds=(0, np.inf),
        truth=lambda distribution: distribution.ppf(0.75) - distribution.ppf(0.25),
    ),
    9,
)
