"""Tuning the nominal level, or the fraction drawn, until a method really covers."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import ndtr

from bootwidget.analysis.request import Request
from bootwidget.basics.checks import check_choice
from bootwidget.studies.simulation import Simulation

Tune: TypeAlias = Literal["level", "fraction"]

_LEVELS = 2 * ndtr(np.linspace(0.01, 4.4, 220)) - 1
_SMALLEST_FRACTION = 0.05
_BISECTIONS = 7


@dataclass(frozen=True)
class Calibration:
    """What `calibrate` returns. `float()` of it is the tuned value.

    Example:
        >>> tuned = bw.calibrate("normal", n=10, method="percentile", simulations=400, seed=1)
        >>> float(tuned) > 0.95
        True
    """

    tune: Tune
    value: float
    target: float
    coverage: float
    """At `value`, on the samples used for tuning."""
    untuned_coverage: float
    mc_error: float
    method: str

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return (
            f"With {self.tune}={self.value:.4g}, the {self.method} interval covers "
            f"{self.coverage:.1%} ± {self.mc_error:.1%} (target {100 * self.target:g}%; "
            f"{self.untuned_coverage:.1%} before tuning)."
        )


def calibration(request: Request, simulations: int, tune: Tune, term: object) -> Calibration:
    tunable: tuple[Tune, ...] = ("level", "fraction")
    tune = check_choice("tune", tune, tunable)
    search = _tune_level if tune == "level" else _tune_fraction
    value, coverage, untuned = search(request, simulations, term)
    mc_error = float(np.sqrt(request.level * (1 - request.level) / simulations))
    return Calibration(tune, value, request.level, coverage, untuned, mc_error, request.method)


def _unreachable(request: Request, why: str, advice: str) -> ValueError:
    return ValueError(
        f"A coverage of {100 * request.level:g}% cannot be reached with method={request.method!r}: "
        f"{why}. {advice}"
    )


def _tune_level(request: Request, simulations: int, term: object) -> tuple[float, float, float]:
    levels = np.append(_LEVELS, request.level)
    simulation = Simulation(request, levels, [request.method], term)
    *curve, untuned = simulation.run(simulations).coverage[0]
    if max(curve) < request.level:
        why = f"at any nominal level it covers at most {max(curve):.1%}"
        raise _unreachable(request, why, "Try another method, a larger n or B, or a lower level.")
    first = int(np.argmax(np.array(curve) >= request.level))
    if first == 0:
        why = f"even at a nominal {_LEVELS[0]:.0%} it covers {curve[0]:.1%}"
        raise _unreachable(request, why, "The statistic takes too few values to be tuned.")
    return float(_LEVELS[first]), float(curve[first]), float(untuned)


def _tune_fraction(request: Request, simulations: int, term: object) -> tuple[float, float, float]:
    def coverage_at(fraction: float) -> float:
        # The seed stays, so every fraction is tried on the same samples.
        drawn = request.replace(fraction=fraction)
        simulation = Simulation(drawn, np.array([request.level]), [request.method], term)
        return float(simulation.run(simulations).coverage[0, 0])

    if (untuned := coverage_at(1.0)) >= request.level:
        return 1.0, untuned, untuned
    enough, short = 1.0, 1.0
    best = covered = untuned
    while covered < request.level:
        if enough <= _SMALLEST_FRACTION:
            why = f"down to fraction={_SMALLEST_FRACTION} it covers at most {best:.1%}"
            raise _unreachable(request, why, 'Try another method, or tune="level".')
        short, enough = enough, max(enough / 2, _SMALLEST_FRACTION)
        best = max(best, covered := coverage_at(enough))
    for _ in range(_BISECTIONS):
        middle = (enough + short) / 2
        if (coverage := coverage_at(middle)) >= request.level:
            enough, covered = middle, coverage
        else:
            short = middle
    return enough, covered, untuned
