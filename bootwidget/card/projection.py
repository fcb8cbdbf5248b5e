"""What the Sample size slider shows past the data: the width of interval to expect.

The size that the slider stands at is known to the page alone. So no trait, result, line of code,
still or export can take a projection for a result.
"""

import numpy as np

from bootwidget.basics.wording import counted
from bootwidget.card import stops
from bootwidget.card.scene import Scene
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.plots.digits import Digits, percent
from bootwidget.plots.figure import SIZE, Axis, Figure, Json, dots, lines
from bootwidget.studies.obstacles import obstacle
from bootwidget.studies.sample_size import Projection

_LEAST_RESAMPLES = 100
_CAPTION = "No such data exist. It assumes more of the same, and is as uncertain as today's SE."


def projection(scene: Scene) -> Json | None:
    """For the selected term, once all the data have been resampled."""
    settings = scene.settings
    whole = settings.n == settings.all_rows
    if "n" not in settings.show or not whole or not scene.finished:
        return None
    key = scene.one, settings.level, settings.method, scene.together
    return scene.cached("projection", key, lambda: _projection(scene))


def _refused(reason: str) -> Json:
    return {"caption": f"No projection here: {reason}.", "points": [], "figure": None}


def _projection(scene: Scene) -> Json | None:
    one, level = scene.one, scene.settings.level
    # The slider counts the first metric's rows, which another may have more or fewer of.
    rows, sizes = stops.past_the_data(scene.job.source.terms[0].estimand)
    if not sizes:
        return None
    if scene.count < _LEAST_RESAMPLES:
        return _refused(f"it needs {_LEAST_RESAMPLES} resamples or more")
    if found := obstacle(scene.limits("auto") or ConfidenceLimits(one, "normal_t"), level):
        return _refused(found[1])
    future = Projection(one, level)
    grid = np.geomspace(rows, sizes[-1], 60)
    curve, widths = (
        np.array([future.width(future.units * size / rows) for size in own])
        for own in (grid, sizes)
    )
    notation, decades = scene.notation.difference, stops.counts(rows, sizes[-1], coarse=True)[1:-1]
    ticks = [(float(np.log(size)), f"{size:,}") for size in decades]
    x = Axis(np.log(rows) - 0.15, np.log(sizes[-1]) + 0.15, ticks, "Sample size, on a log scale")
    y = Axis.over(notation, 0, 1.08 * curve[0], most=5)

    def written(width: float) -> str:
        return Digits(notation, width, width)(width)

    def point(size: int, width: float) -> Json:
        units = counted(round(future.units * size / rows), one.estimand.unit_noun)
        return {
            "size": size,
            "at": [int(x.place(np.log(size))), SIZE - int(y.place(width))],
            "text": f"With {units}, expect a {percent(level)} interval about {written(width)} wide",
            "label": written(width),
        }

    present = f"Your {counted(future.units, one.estimand.unit_noun)}: about {written(curve[0])}"
    marks = [
        dots(np.log(rows), curve[0], "accent", 10, name=present),
        lines(np.log(grid), curve, "other", width=2, dashed=True, name="Projected"),
    ]
    warned = any(note.serious for note in scene.notes(scene.settings.method) or ())
    caption = _CAPTION + " It is for this term alone, not for all at once." * scene.together
    return {
        "caption": caption + " The warning on the result applies here too." * warned,
        "points": list(map(point, sizes, widths)),
        "figure": Figure(f"Width of the {percent(level)} interval", x, y, marks).to_json(),
    }
