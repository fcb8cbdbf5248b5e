"""The card's Distribution tab: an axis that holds still, and the histogram on it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.data.units import Unit
from bootwidget.core.methods.choice import tails
from bootwidget.inference.sampling import has_t, t_replicates
from bootwidget.inference.truth import truth_of
from bootwidget.ui.checkups import LEAST_RESAMPLES
from bootwidget.ui.digits import Digits, digits_of
from bootwidget.ui.figure import Axis, Figure, Label
from bootwidget.ui.histogram import Bins, histogram, natural_range
from bootwidget.ui.memory import Memory
from bootwidget.ui.overlays import TrueCurve, normal_curve
from bootwidget.ui.scene import Scene


@dataclass(frozen=True, eq=False)
class Look:
    """What must hold still while the run grows."""

    bins: Bins
    spell: Digits


def _will_do(axis: Axis, low: float, high: float) -> bool:
    span = axis.high - axis.low
    inside = axis.low - 0.04 * span <= low and high <= axis.high + 0.04 * span
    return inside and high - low > 0.55 * span


class MainView:
    def __init__(self, scene: Scene, lasting: Memory) -> None:
        """`lasting` outlives the run: a new seed keeps the true curve, and the axis if it can."""
        self._scene, self._lasting = scene, lasting
        self.t = scene.settings.pivot and has_t(scene.one)
        self._truth = self._find_truth()

    def _find_truth(self) -> float:
        scene, settings, plan = self._scene, self._scene.settings, self._scene.job.plan
        if (
            not settings.analysis.populations
            or "overlays" not in settings.show
            or scene.one.derived
        ):
            return np.nan
        key = settings.analysis, plan.unit, plan.terms
        truths = self._lasting("truth", key, partial(truth_of, settings.request, plan))
        return float(truths[scene.one.terms[0]])

    @property
    def true_curve(self) -> TrueCurve | None:
        settings = self._scene.settings
        if np.isnan(self._truth):
            return None
        make = partial(TrueCurve, settings, t=self.t)
        return self._lasting(("curve", self.t), (settings.analysis, settings.n), make)

    def look(self, *, t: bool = False) -> Look:
        scene = self._scene
        return scene.recall(("look", scene.name, t), scene.pilot_key, partial(self._new_look, t))

    def _new_look(self, t: bool) -> Look:
        scene, truth = self._scene, self._truth
        pilot = scene.pilot(scene.place)
        choices = filter(None, (scene.job.choice(pilot, name) for name in scene.methods))
        ends = np.ravel([choice.bound(tails(0.96)) for choice in choices])
        spell = digits_of(pilot, ends[None])[0]
        if t:
            values, unit = t_replicates(pilot), Unit()
            low, high = natural_range(values, [-4, 4])
        else:
            values, unit, estimate = pilot.replicates[0], pilot.unit, pilot.estimate[0]
            reach = 2.5 * spell.error * (pilot.se[0] > 0) * np.array([-1, 1])
            wanted = np.clip([*(estimate + reach), *(truth + reach)], *pilot.bounds)
            nearby = [truth, np.nan if scene.null is None else scene.null]
            low, high = natural_range(values, [*wanted, *ends], nearby, sure=[estimate, *ends[:2]])
        # The axis of a moment ago is kept if it will do, so that a change shows as movement.
        kept: list[Axis] = self._lasting(
            ("axis", scene.name, t), (scene.settings.analysis, unit), list
        )
        if not kept or not _will_do(kept[0], low, high):
            kept[:] = [Axis.over(unit, low, high)]
        return Look(Bins.of(kept[0], values), spell)

    @property
    def values(self) -> Floats:
        one = self._scene.one
        return (t_replicates(one) if self.t else one.replicates[0])[: self._scene.count]

    def figure(self, interval: tuple[float, float] | None = None) -> Figure:
        scene, t, look, truth = self._scene, self.t, self.look(t=self.t), self._truth
        estimate, source = float(scene.one.estimate[0]), self.true_curve
        rules = [
            Label(estimate, "estimate", "ink"),
            Label(truth, f"truth {look.spell(truth)}", "truth"),
            Label(np.nan if scene.null is None else scene.null, "null"),
        ]
        curves = source.curves(scene.one, truth, look.bins) if source else ()
        if t:
            rules = [Label(0, "t statistic", "ink")]
            curves += normal_curve(look.bins, 0, 1)
        elif source and scene.count >= LEAST_RESAMPLES:
            curves += normal_curve(look.bins, estimate, float(scene.one.se[0]))
        share = scene.count / scene.job.goal(scene.settings) if scene.settings.held is None else 1
        grown = 0.3 + 0.7 * share**0.5
        return histogram(
            look.bins, self.values, rules, interval=interval, curves=curves, grown=grown
        )
