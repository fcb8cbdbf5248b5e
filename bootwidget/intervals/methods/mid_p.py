"""The mid-p binomial interval, for each point of an ECDF, a ROC curve or a trend of shares.

These curves run to 0 and 1, where every resample agrees and so says nothing. A simultaneous band
also asks for levels like 99.9%, at which Wilson's interval misses far too often near those ends.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaln, expit, logit, ndtr, ndtri, stdtrit

from bootwidget.basics.arrays import Floats, Ints, Mask
from bootwidget.basics.quantiles import moments
from bootwidget.intervals.arms import two_values
from bootwidget.intervals.distribution import Distribution, Side, remembered
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import dependence_refusal, from_arms, is_contrast
from bootwidget.intervals.methods.proportions import wilson
from bootwidget.intervals.term import Arm, Estimand
from bootwidget.statistics.roc import Roc, TruePositiveRates, read_curve

_RESOLUTION = 4
"""In standard errors of the false positive rate: the width of its own interval."""
_NOT_A_SHARE = 'The mid-p interval is for a proportion, bw.ecdf() or bw.roc(). Use method="auto".'
_MOST_STEPS = 30
_THINNINGS = 4
_SETTLED = 2e-3
"""A step of this many standard errors leaves an error of about its square."""


def _lower_limit(k: Floats, n: Floats, tail: Floats) -> Floats:
    """By Newton's method on the logit of the share and the probit of the tail: a near line."""
    limit = np.where(k > 0, (2 * tail) ** (1 / n), np.where(k == 0, 0, np.nan))
    live = np.flatnonzero((k > 0) & (k < n) & (tail > 0))
    z = ndtri(tail)
    odds = logit(wilson(k / n, n, z))
    for _ in range(_MOST_STEPS):
        a, size, share = k[live], n[live], expit(odds[live])
        log_mass = a * np.log(share) + (size - a) * np.log1p(-share)
        mass = np.exp(log_mass - betaln(a + 1, size - a + 1)) / (size + 1)
        reached = ndtri(betainc(a + 1, size - a, share) + mass / 2)
        slope = mass * (a * (1 - share) + (size - a) * share) / 2
        slope *= np.sqrt(2 * np.pi) * np.exp(reached**2 / 2)
        odds[live] -= np.clip(np.nan_to_num((reached - z[live]) / slope), -8, 8)
        limit[live] = expit(odds[live])
        if not len(live := live[np.abs(reached - z[live]) > _SETTLED]):
            break
    return limit


def mid_p(share: Floats, n: Floats, p: Floats) -> Floats:
    """The true share at which more successes, and half of as many, have the probability p."""
    share, n, p = np.broadcast_arrays(share, n, p)
    k = n * np.where(p > 0.5, 1 - share, share)
    lower = _lower_limit(k.ravel(), n.ravel(), np.minimum(p, 1 - p).ravel()).reshape(p.shape)
    return np.where(p > 0.5, np.maximum(1 - lower, share), np.minimum(lower, share))


def _count_quantile(n: Floats | float, rate: Floats, z: Floats) -> Floats:
    """Of a binomial count, by Cornish and Fisher's expansion. Infinite past where that turns."""
    spread, skew = np.sqrt(n * rate * (1 - rate)), (1 - 2 * rate) / 6
    count = n * rate + z * spread + (z * z - 1) * skew * (spread > 0)
    return np.where(spread + 2 * z * skew > 0, count, np.copysign(np.inf, z))


class _Points(NamedTuple):
    """Some points of one sample's curve. The arrays of points are columns."""

    terms: Ints
    estimate: Floats
    trials: float
    """The rows, or for a ROC curve the positives."""
    negatives: float = 0.0
    rates: Floats | None = None
    corners: tuple[Floats, Floats] | None = None

    def limit(self, p: Floats, design_effect: Floats | float = 1.0) -> Floats:
        own = mid_p(self.estimate, np.maximum(np.divide(self.trials, design_effect), 1), p)
        if self.rates is None or self.corners is None:
            return own
        # The threshold is uncertain too: a binomial number of negatives lie past the true one.
        n = np.maximum(np.divide(self.negatives, design_effect), 1)
        passed = np.clip(_count_quantile(n, self.rates, np.clip(ndtri(p), -40, 40)) - 0.5, -1, n)
        passed = np.where(self.rates == 0, np.minimum(passed, 0), passed)
        whole, part = np.divmod(passed, 1)
        below, above = (read_curve(count / n, *self.corners) for count in (whole, whole + 1))
        moved = (1 - part) * below * (whole >= 0) + part * above
        side = np.where(p < 0.5, -1, 1)
        reach = np.hypot(own - self.estimate, np.maximum(side * (moved - self.estimate), 0))
        return np.where(self.rates == 1, 1, np.clip(self.estimate + side * reach, 0, 1))

    def design_effect(self, se: Floats) -> Floats:
        """By how much the rows must be thinned for these points to have this SE: 1 or more."""
        if self.rates is None:
            return np.fmax(se**2 * self.trials / (self.estimate * (1 - self.estimate)), 1)
        # The curve is jagged, and fewer rows read its slope over a longer stretch. So try again.
        effect = np.ones_like(se)
        for _ in range(_THINNINGS):
            own = np.diff(self.limit(ndtr(np.array([[-1.5, 1.5]])), effect)) / 3
            effect = np.fmax(effect * (se / own) ** 2, 1)
        return effect


def _rows_behind(arm: Arm, *, roc: bool) -> tuple[float, float, tuple[Floats, Floats] | None]:
    """Its trials and, for a ROC curve, its negatives and its corners."""
    cell, rows = arm.cell, arm.members()
    copies = np.ones(len(rows)) if cell.layout.copies is None else cell.layout.copies[rows]
    if not roc:
        return copies.sum(), 0.0, None
    label, score = (column[rows] for column in cell.columns[:2])
    weights = copies if cell.weights is None else copies * cell.weights[rows]
    false, true = TruePositiveRates(np.zeros(1), [label, score]).corners(weights[None])
    positives = float(copies @ label)
    return positives, copies.sum() - positives, (false[0], true[0])


def _points_of(d: Distribution, arm: Arm, terms: Ints, side: Side) -> _Points:
    rates = None
    if isinstance(roc := d.estimand.quantity, Roc):
        rates = np.take(roc.at, np.take(side.places, terms), mode="wrap")[:, None]
    find = partial(_rows_behind, arm, roc=rates is not None)
    trials, negatives, corners = arm.cell.remember(("rows of a curve", arm.code), find)
    return _Points(terms, side.estimate[terms, None], trials, negatives, rates, corners)


def _is_binomial(estimand: Estimand) -> bool:
    return estimand.resampling.ordinary and not dependence_refusal("", estimand)


@remembered
def _samples(d: Distribution) -> list[list[tuple[_Points, Floats | None]]]:
    """For the arms and the baselines: each sample's points, and any design effects of theirs."""
    binomial, found = _is_binomial(d.estimand), []
    for side in d.sides:
        by_sample: dict[object, list[int]] = {}
        for place, term in enumerate(d.terms):
            arm = term.arms[side.number]
            by_sample.setdefault((arm.cell, arm.code), []).append(place)
        se = None if binomial else moments(d.replicates_of(side))[2][:, None]
        samples: list[tuple[_Points, Floats | None]] = []
        for terms in by_sample.values():
            arm = d.terms[terms[0]].arms[side.number]
            points, effect = _points_of(d, arm, np.array(terms), side), None
            if se is not None:
                # Where every resample agrees, each cluster or block counts as one trial.
                units = np.minimum(d.df[terms, None] + 1, arm.cell.effective_size)
                cautious = (points.trials + points.negatives) / units
                effect = np.where(
                    se[terms] > 0, points.design_effect(se[terms]), np.fmax(cautious, 1)
                )
            samples.append((points, effect))
        found.append(samples)
    return found


def _correlation(d: Distribution) -> Floats:
    """Between each arm and its baseline, as a column."""
    arm, baseline = (np.nan_to_num(d.replicates_of(s) - s.estimate[:, None]) for s in d.sides)
    product = np.vecdot(arm, arm) * np.vecdot(baseline, baseline)
    return np.asarray(np.nan_to_num(np.vecdot(arm, baseline) / np.sqrt(product))[:, None])


def _endpoints(d: Distribution, p: Floats) -> Floats:
    def limit(side: Side, p: Floats) -> Floats:
        p = np.broadcast_to(p, (len(d), p.shape[1]))
        limits = np.empty(p.shape)
        for points, effect in _samples(d)[side.number]:
            own = p[points.terms]
            if effect is None:
                limits[points.terms] = points.limit(own)
            else:
                widened = ndtr(stdtrit(d.df[points.terms, None], own))
                limits[points.terms] = points.limit(widened, effect)
        return limits

    if not d.estimand.design.shared_clusters:
        return from_arms(limit, d, p)
    arm, baseline = d.sides
    a, b = (
        limit(arm, p) - arm.estimate[:, None],
        baseline.estimate[:, None] - limit(baseline, 1 - p),
    )
    # Newcombe's (1998) interval for pairs. Arms that agree on every row could yet differ on one.
    correlation = np.minimum(_correlation(d), 1 - np.abs(ndtri(p)) / (d.units[:, None] + 4))
    reach = np.sqrt(a * a + b * b - 2 * correlation * a * b)
    return np.asarray(np.clip(d.estimate[:, None] + np.where(p < 0.5, -reach, reach), -1, 1))


def _distinct(d: Distribution) -> Mask:
    """A ROC curve's limits are read from it some way along, as far as the threshold is uncertain.

    So points nearer than that miss together, however jagged the resampled curves are between them.
    """
    kept = np.ones(len(d), dtype=bool)
    for points, _ in _samples(d)[0]:
        if points.rates is not None:
            standard_errors = 2 * np.sqrt(points.negatives) * np.arcsin(np.sqrt(points.rates[:, 0]))
            last = -np.inf
            for term, place in zip(points.terms, standard_errors.tolist(), strict=True):
                kept[term] = place - last >= _RESOLUTION
                last = place if kept[term] else last
    return kept


def is_a_share(d: Distribution) -> Mask:
    curve = d.estimand.quantity.family in ("ecdf", "roc")
    return np.asarray(curve | (two_values(d) == [0, 1]).all(axis=1))


def _refusal(estimand: Estimand) -> str | None:
    if estimand.quantity.family not in ("ecdf", "roc", "proportion", "mean"):
        return _NOT_A_SHARE
    if estimand.design.shared_clusters and estimand.contrast and estimand.contrast.relative:
        return 'The mid-p interval of a quotient needs independent arms. Use method="auto".'
    return None


def _citation(estimand: Estimand) -> str:
    words = "the mid-p binomial interval (Lancaster 1961)"
    if not _is_binomial(estimand):
        words += ", at the effective sample size that the bootstrap implies"
    if estimand.quantity.family == "roc":
        words += ", combined with the uncertainty of the threshold (after Zou and Donner 2008)"
    return words


METHODS.add(
    Method(
        name="mid_p",
        label="Mid-p",
        summary="The binomial interval at each point. It holds where the curve touches 0 or 1.",
        citation=_citation,
        combines_arms=is_contrast,
        endpoints=_endpoints,
        breakdown=lambda d: (~is_a_share(d), _NOT_A_SHARE),
        distinct=_distinct,
        objection=_refusal,
        families=("ecdf", "roc"),
    ),
    37,
)
