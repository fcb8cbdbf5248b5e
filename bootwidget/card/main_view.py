"""The card's Distribution tab: an axis that holds still, and the histogram on it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.lazy import lazy
from bootwidget.card.cache import Cache
from bootwidget.card.job import limits_if_ready
from bootwidget.card.overlays import TrueCurve, normal_curve
from bootwidget.card.scene import Scene
from bootwidget.card.tabs.panel import LEAST_RESAMPLES
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.limits import tails
from bootwidget.plots.digits import Digits, digits_of
from bootwidget.plots.figure import Axis, Figure, Label
from bootwidget.plots.histogram import Bars, Bins, histogram, natural_range
from bootwidget.studies.sampling import has_t, t_replicates
from bootwidget.studies.truth import truth_of


@dataclass(frozen=True, eq=False)
class Scaling:
    """The bins and the digits, which hold still while the run grows."""

    bins: Bins
    digits: Digits


def _still_fits(axis: Axis, low: float, high: float) -> bool:
    span = axis.high - axis.low
    inside = axis.low - 0.04 * span <= low and high <= axis.high + 0.04 * span
    return inside and high - low > 0.55 * span


class MainView:
    """The histogram of the selected term, or of its t statistic."""

    def __init__(self, scene: Scene, across_runs: Cache) -> None:
        """`across_runs` lets a new seed keep the true curve, and the axis if it still fits."""
        self._scene, self._across_runs = scene, across_runs
        self.t = scene.settings.pivot and has_t(scene.one)
        self._truth = self._find_truth()

    def _find_truth(self) -> float:
        scene, settings = self._scene, self._scene.settings
        overlaid = settings.analysis.populations and "overlays" in settings.show
        if not overlaid or not scene.one.terms[0].arms:
            return np.nan
        plan = scene.run.plan
        key = settings.analysis, plan.value_type, plan.names
        truths = self._across_runs(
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
        return self._across_runs(key, (settings.analysis, settings.n), make)

    def scaling(self, *, t: bool = False) -> Scaling:
        scene = self._scene
        return scene.cached(
            ("scaling", scene.name, t), scene.pilot_key, partial(self._new_scaling, t)
        )

    def _new_scaling(self, t: bool) -> Scaling:
        scene, truth = self._scene, self._truth
        pilot = scene.pilot(scene.place)
        ready = filter(None, (limits_if_ready(pilot, name) for name in scene.methods))
        p = tails(scene.level_for_axes(0.96))
        endpoints = np.ravel([limits.endpoints(p) for limits in ready])
        digits = digits_of(pilot, endpoints[None], [scene.notation])[0]
        if t:
            values, value_type = t_replicates(pilot), ValueType()
            low, high = natural_range(values, [-4, 4])
        else:
            values, value_type, estimate = pilot.replicates[0], scene.notation, pilot.estimate[0]
            margins = 2.5 * digits.se * (pilot.se[0] > 0) * np.array([-1, 1])
            wanted = np.clip([*(estimate + margins), *(truth + margins)], *pilot.terms[0].bounds)
            nearby = [np.nan if scene.null is None else scene.null]
            low, high = natural_range(
                values, [*wanted, *endpoints], nearby, needed=[estimate, truth, *endpoints[:2]]
            )
        # The previous axis is kept if it still fits, so that a change shows as movement.
        kept: list[Axis] = self._across_runs(
            ("axis", scene.name, t), (scene.settings.analysis, value_type), list
        )
        if not kept or not _still_fits(kept[0], low, high):
            kept[:] = [Axis.over(value_type, low, high)]
        return Scaling(Bins.of(kept[0], values), digits)

    @property
    def values(self) -> Floats:
        one = self._scene.one
        return (t_replicates(one) if self.t else one.replicates[0])[: self._scene.count]

    @lazy
    def bars(self) -> Bars:
        return self.scaling(t=self.t).bins.count(self.values)

    def figure(self) -> Figure:
        scene, t, scaling, truth = self._scene, self.t, self.scaling(t=self.t), self._truth
        estimate, source = float(scene.one.estimate[0]), self.true_curve
        rules = [
            Label(estimate, "estimate", "ink"),
            Label(truth, f"truth {scaling.digits(truth)}", "truth"),
        ]
        if scene.null is not None:
            typed = "" if scene.settings.null is None else f" {scaling.digits(scene.null)}"
            rules.append(Label(scene.null, f"null{typed}"))
        curves = source.curves(scene.one, truth, scaling.bins) if source else ()
        if t:
            rules = [Label(0, "t statistic", "ink")]
            curves += normal_curve(scaling.bins, 0, 1)
        elif source and scene.count >= LEAST_RESAMPLES:
            curves += normal_curve(scaling.bins, estimate, float(scene.one.se[0]))
        share = (
            scene.count / scene.job.goal(scene.settings) if scene.settings.paused_at is None else 1
        )
        height = 0.3 + 0.7 * share**0.5
        return histogram(self.bars, rules, curves=curves, height=height)
