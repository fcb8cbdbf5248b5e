"""The card's last frame, for readers with no kernel."""

import numpy as np
import pandas as pd

from bootwidget.card.frames import Composer
from bootwidget.card.job import limits_if_ready
from bootwidget.card.main_view import MainView
from bootwidget.card.rows import method_rows
from bootwidget.plots import report
from bootwidget.plots.digits import percent
from bootwidget.plots.presentation import Presentation, heading


def still_of(composer: Composer) -> str:
    scene = composer._last
    assert scene is not None
    settings, alone = scene.settings, scene.several is scene.one
    method = settings.method
    limits = scene.limits(method) if alone else limits_if_ready(scene.several, method)
    if limits is None or scene.count < 2:
        return report.as_html([heading(scene.one), "No resamples yet."], pd.DataFrame(), [])
    shown, notes = Presentation(limits, settings.request), scene.notes(method) or ()
    if not alone:
        return report.as_html(shown.headings(), shown.table(), shown.figures(), notes)
    view, at = MainView(scene, composer._lasting), scene.levels.tolist().index(settings.level)
    rows = [row for row in method_rows(scene, view.scaling()) if "spans" in row]
    texts = {row["label"]: row["spans"]["text"][at] for row in rows}
    table = pd.DataFrame({f"{percent(settings.level)} interval": texts})
    figure = view.figure((-np.inf, np.inf) if view.t else tuple(shown.ends[0]))
    title, facts = shown.headings()
    return report.as_html([f"{title}: {shown.answer()}", facts], table, [figure], notes)
