"""The card's Distribution tab: an axis that holds still, and the histogram on it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.card.cache import Cache
from bootwidget.card.job import limits_if_ready
from bootwidget.card.overlays import TrueCurve, normal_curve
from bootwidget.card.scene import Scene
from bootwidget.card.tabs.checks import LEAST_RESAMPLES
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.limits import tails
from bootwidget.plots.digits import Digits, digits_of
from bootwidget.plots.figure import Axis, Figure, Label
from bootwidget.plots.histogram import Bins, histogram, natural_range
from bootwidget.studies.sampling import has_t, t_replicates
from bootwidget.studies.truth import truth_of


@dataclass(frozen=True, eq=False)
class Scaling:
    """What must hold still while the run grows."""

    bins: Bins
    spell: Digits


def _will_do(axis: Axis, low: float, high: float) -> bool:
    span = axis.high - axis.low
    inside = axis.low - 0.04 * span <= low and high <= axis.high + 0.04 * span
    return inside and high - low > 0.55 * span


class MainView:
    def __init__(self, scene: Scene, lasting: Cache) -> None:
        """`lasting` outlives the run: a new seed keeps the true curve, and the axis if it can."""
        self._scene, self._lasting = scene, lasting
        self.t = scene.settings.pivot and has_t(scene.one)
        self._truth = self._find_truth()

    def _find_truth(self) -> float:
        scene, settings = self._scene, self._scene.settings
        overlaid = settings.analysis.populations and "overlays" in settings.show
        if not overlaid or not scene.one.terms[0].arms:
            return np.nan
        plan = scene.run.plan
        key = settings.analysis, plan.value_type, plan.names
        truths = self._lasting(
            "truth", key, partial(truth_of, settings.request.alone(plan.metric), plan)
        )
        return float(truths[plan.names.index(scene.name)])

    @property
    def true_curve(self) -> TrueCurve | None:
        settings = self._scene.settings
        if np.isnan(self._truth):
            return None
        metric = self._scene.run.plan.metric
        make = partial(TrueCurve, settings.request.alone(metric), t=self.t)
        key = ("curve", self.t, metric and metric.name)
        return self._lasting(key, (settings.analysis, settings.n), make)

    def scaling(self, *, t: bool = False) -> Scaling:
        scene = self._scene
        return scene.cached(
            ("scaling", scene.name, t), scene.pilot_key, partial(self._new_scaling, t)
        )

    def _new_scaling(self, t: bool) -> Scaling:
        scene, truth = self._scene, self._truth
        pilot = scene.pilot(scene.place)
        choices = filter(None, (limits_if_ready(pilot, name) for name in scene.methods))
        ends = np.ravel([limits.endpoints(tails(0.96)) for limits in choices])
        spell = digits_of(pilot, ends[None])[0]
        if t:
            values, value_type = t_replicates(pilot), ValueType()
            low, high = natural_range(values, [-4, 4])
        else:
            values, value_type, estimate = pilot.replicates[0], pilot.value_type, pilot.estimate[0]
            reach = 2.5 * spell.error * (pilot.se[0] > 0) * np.array([-1, 1])
            wanted = np.clip([*(estimate + reach), *(truth + reach)], *pilot.terms[0].bounds)
            nearby = [truth, np.nan if scene.null is None else scene.null]
            low, high = natural_range(values, [*wanted, *ends], nearby, sure=[estimate, *ends[:2]])
        # The axis of a moment ago is kept if it will do, so that a change shows as movement.
        kept: list[Axis] = self._lasting(
            ("axis", scene.name, t), (scene.settings.analysis, value_type), list
        )
        if not kept or not _will_do(kept[0], low, high):
            kept[:] = [Axis.over(value_type, low, high)]
        return Scaling(Bins.of(kept[0], values), spell)

    @property
    def values(self) -> Floats:
        one = self._scene.one
        return (t_replicates(one) if self.t else one.replicates[0])[: self._scene.count]

    def figure(self, interval: tuple[float, float] | None = None) -> Figure:
        scene, t, scaling, truth = self._scene, self.t, self.scaling(t=self.t), self._truth
        estimate, source = float(scene.one.estimate[0]), self.true_curve
        rules = [
            Label(estimate, "estimate", "ink"),
            Label(truth, f"truth {scaling.spell(truth)}", "truth"),
            Label(np.nan if scene.null is None else scene.null, "null"),
        ]
        curves = source.curves(scene.one, truth, scaling.bins) if source else ()
        if t:
            rules = [Label(0, "t statistic", "ink")]
            curves += normal_curve(scaling.bins, 0, 1)
        elif source and scene.count >= LEAST_RESAMPLES:
            curves += normal_curve(scaling.bins, estimate, float(scene.one.se[0]))
        share = (
            scene.count / scene.job.goal(scene.settings) if scene.settings.paused_at is None else 1
        )
        grown = 0.3 + 0.7 * share**0.5
        return histogram(
            scaling.bins, self.values, rules, interval=interval, curves=curves, grown=grown
        )
