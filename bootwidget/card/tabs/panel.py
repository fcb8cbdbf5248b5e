"""What every tab sends: a caption and some figures."""

from bootwidget.plots.figure import Figure, Json

LEAST_RESAMPLES = 20
"""For any picture of the replicates other than their histogram."""


def panel(caption: str, *figures: Figure) -> Json:
    return {"caption": caption, "figures": [figure.to_json() for figure in figures]}


def too_few_resamples() -> Json:
    return panel(f"This view needs {LEAST_RESAMPLES} resamples or more.")
