"""The Estimation tab: the arms' rows beside the effects."""

import numpy as np

from bootwidget.card.job import limits_if_ready
from bootwidget.card.scene import Scene
from bootwidget.card.tabs.panel import LEAST_RESAMPLES, panel, too_few_resamples
from bootwidget.intervals.limits import tails
from bootwidget.plots import estimation
from bootwidget.plots.digits import confidence_text, digits_of
from bootwidget.plots.figure import Json

_HEIGHT = 130
"""About the pixels that the card has for it."""


def estimation_tab(scene: Scene) -> Json:
    """The selected arm, with the others that share its baseline if they are few."""
    term, settings = scene.one.terms[0], scene.settings
    if reason := estimation.refusal(term.estimand, term):
        return panel(f"There is no estimation plot here: {reason}.")

    def draw() -> Json:
        places = [
            place
            for place, other in enumerate(scene.several.terms)
            if other.estimand is term.estimand and other.keys.group == term.keys.group
        ]
        few = 1 < len(places) <= estimation.MOST_BY_DEFAULT
        d = scene.several.select(np.array(places)) if few else scene.one
        limits = limits_if_ready(d, settings.method)
        if limits is None or scene.count - d.failed.max() < LEAST_RESAMPLES:
            return too_few_resamples()
        endpoints = limits.endpoints(tails(scene.own_level(settings.method)))
        key = confidence_text(settings.level, together=scene.together)
        digits = digits_of(d, endpoints, [scene.notation] * len(d))
        methods = " or ".join(dict.fromkeys(method.label for method in limits.methods))
        caption = f"Each arm's rows, and the effect's resamples with its {key} {methods} interval."
        return panel(caption, *estimation.estimation_figures(d, endpoints, digits, "", _HEIGHT))

    key = scene.several, scene.name, settings.method, settings.level, scene.together
    return scene.cached("estimation", key, draw)
