"""How an arm is compared with the baseline."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.registry import Registry
from bootwidget.basics.scales import LINEAR, LOG, LOG_OF_ONE_PLUS, Scale


@dataclass(frozen=True)
class Contrast:
    """A way to compare an arm with the baseline: a difference, a ratio or a lift."""

    name: str
    heading: str
    term: str
    """The label of a term, given the arm and the baseline."""
    apply: Callable[[Floats, Floats], Floats]
    slopes: Callable[[Floats, Floats], tuple[Floats, Floats]]
    null: float
    """The value when the arms are equal."""
    relative: bool = False
    scale: Scale = LINEAR
    """For arms that cannot be negative."""

    def with_arms(self, by_arm: list[Floats]) -> Floats:
        """Each arm's contrast with the first, which is the baseline, and then each arm's own."""
        return np.concatenate([*(self.apply(arm, by_arm[0]) for arm in by_arm[1:]), *by_arm])


def _quotient(arm: Floats, baseline: Floats) -> Floats:
    return arm / np.where(baseline == 0, np.nan, baseline)


def _quotient_slopes(arm: Floats, baseline: Floats) -> tuple[Floats, Floats]:
    return 1 / baseline, -arm / baseline / baseline


def _lift(arm: Floats, baseline: Floats) -> Floats:
    """The change over the baseline's size, so that a rise is positive whatever its sign."""
    return np.asarray(np.sign(baseline) * (_quotient(arm, baseline) - 1))


def _lift_slopes(arm: Floats, baseline: Floats) -> tuple[Floats, Floats]:
    return 1 / np.abs(baseline), -arm / baseline / np.abs(baseline)


CONTRASTS = Registry[Contrast](
    "contrast",
    also='An effect size is a statistic, such as "cohens_d". A relative risk is a "ratio". For an '
    'odds ratio write bootstrap(df, bw.logistic("y ~ arm")).derive(np.exp).',
)
CONTRASTS.add(
    Contrast(
        "difference",
        "Difference in",
        "{} - {}",
        np.subtract,
        lambda arm, baseline: (np.ones_like(arm), -np.ones_like(baseline)),
        null=0.0,
    )
)
CONTRASTS.add(Contrast("ratio", "Ratio of", "{} / {}", _quotient, _quotient_slopes, 1.0, True, LOG))
CONTRASTS.add(
    Contrast(
        "lift",
        "Lift in",
        "{} / {} - 1",
        _lift,
        _lift_slopes,
        null=0.0,
        relative=True,
        scale=LOG_OF_ONE_PLUS,
    )
)
