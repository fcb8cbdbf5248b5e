"""Wilson's interval for a score that rests on few rows but is no plain binomial share."""

import numpy as np
from scipy.special import stdtrit

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.quantiles import moments
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import from_arms, is_contrast
from bootwidget.intervals.methods.proportions import shares_of, wilson
from bootwidget.intervals.term import Estimand

_FEW = 10
"""With fewer successes or failures than this in a class, resampling alone covers too seldom."""


def has_few_events(d: Distribution) -> Mask | bool:
    if _refusal(d.estimand):
        return False
    return np.asarray(np.min([shares_of(side.cells).fewest for side in d.sides], 0)[:, 0] < _FEW)


def _endpoints(d: Distribution, p: Floats) -> Floats:
    def limit(arm: Side, p: Floats) -> Floats:
        rows, df = shares_of(arm.cells), d.df[:, None]
        share, se = rows.from_score(arm.estimate[:, None]), moments(d.replicates_of(arm))[2]
        # The independent trials that would give the same SE, but no more than there are.
        trials = share * (1 - share) * (rows.slope(share) / se[:, None]) ** 2
        trials = np.fmin(rows.trials, np.where((share > 0) & (share < 1), trials, df + 1))
        score = rows.to_score(wilson(share, trials, stdtrit(df, p)))
        return np.asarray(np.clip(score, *d.estimand.quantity.bounds))

    return from_arms(limit, d, p)


def _refusal(estimand: Estimand) -> str | None:
    if estimand.cells and estimand.cells[0].share:
        return None
    return (
        "The effective Wilson interval is for precision, recall, specificity, F1 or kappa, of one "
        'sample or of independent arms. Use method="auto".'
    )


METHODS.add(
    Method(
        name="effective_wilson",
        label="Effective Wilson",
        summary="Wilson's interval, for as many rows as would give the bootstrap's SE.",
        citation=(
            "Wilson's (1927) score interval at the effective sample size that the bootstrap "
            "standard error implies (after Korn and Graubard 1998)"
        ),
        combines_arms=is_contrast,
        endpoints=_endpoints,
        objection=_refusal,
        families=(),
    ),
    39,
)
