"""The Coverage tab: the analysis repeated on fresh samples, at every level of the slider."""

import base64
import threading

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.progress import Steps
from bootwidget.card.job import Task
from bootwidget.card.settings import Settings
from bootwidget.card.tabs.panel import panel
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.coverage import STACKED, empty_stack
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Json, lines
from bootwidget.plots.notation import Notation
from bootwidget.studies.simulation import Simulation, Tally, usual_methods

_B = 1_000
_MOST_SAMPLES = 2_000
_MOST_ONE_BY_ONE = 1_000
"""Samples that cannot be analysed many at once take some milliseconds each, however small."""
_DRAWS_IN_ALL = 10**10
_LAST_CODE, _NO_INTERVAL = 254, 255
"""An endpoint is sent as one byte: its place along the axis."""


def _codes(tally: Tally, axis: Axis, samples: int) -> tuple[int, Floats]:
    """The truth's code, and (methods, levels, samples, 2) codes of the endpoints.

    They are rounded inward, so that a drawn interval misses the truth just when the real one does.
    """
    truth = int(np.clip(round(float(axis.share(tally.truth)) * _LAST_CODE), 1, _LAST_CODE - 1))
    low, high = (
        (endpoints[:, :samples] - tally.truth) / (axis.high - axis.low) * _LAST_CODE
        for endpoints in (tally.low, tally.high)
    )
    codes = np.clip(truth + np.stack([np.ceil(low), np.floor(high)], axis=-1), 0, _LAST_CODE)
    return truth, np.nan_to_num(codes, nan=_NO_INTERVAL).transpose(0, 2, 1, 3)


def still_stack(coverage: Json, method: str, level: int) -> list[Json]:
    """A panel's intervals, as js/coverage.ts draws them. `level` is a place among its levels."""
    packed = base64.b64decode(coverage["methods"].get(method, {}).get("endpoints", ""))
    codes = np.split(np.frombuffer(packed, np.uint8), len(coverage["levels"]))[level].reshape(-1, 2)
    rows, lacking = 0.5 + np.arange(len(codes))[:, None], (codes > _LAST_CODE).any(axis=1)
    covers = (codes[:, 0] <= coverage["truth"]) & (coverage["truth"] <= codes[:, 1]) & ~lacking
    misses = ~covers & ~lacking
    marks = (
        lines([0, _LAST_CODE], rows[lacking], "muted", width=1, opacity=0.2),
        lines(codes[covers], rows[covers], width=1.4),
        lines(codes[misses], rows[misses], "miss", width=1.4),
    )
    return [mark.to_json(Axis(0, _LAST_CODE), Axis(STACKED, 0)) for mark in marks]


class CoverageTab:
    """One term's simulation, and the panel that shows it as it grows."""

    def __init__(
        self, settings: Settings, one: Distribution, levels: Floats, notation: Notation
    ) -> None:
        self._request, self._levels = settings.request.replace(B=_B, views=()), levels
        self._term, self._notation = one.names[0], notation
        estimand = one.estimand
        rows = settings.show.methods(estimand, "auto")
        self._methods = [name for name in usual_methods(estimand) if name in rows]
        cost = _B * sum(cell.rows for cell in one.terms[0].cells)
        cost *= 100 if estimand.quantity.black_box else 1
        self._goal = int(np.clip(_DRAWS_IN_ALL // cost // 100 * 100, STACKED, _MOST_SAMPLES))
        self._simulation: Simulation | None = None
        self._problem = "" if one.terms[0].arms else "A derived term has no simulation."

    @property
    def _count(self) -> int:
        return min(self._goal, self._simulation.count) if self._simulation else 0

    def next_task(self) -> Task | None:
        finished = self._problem or self._count == self._goal
        return None if finished else Task(("coverage", self), self._simulate)

    def _simulate(self, stop: threading.Event) -> Steps:
        try:
            if self._simulation is None:
                self._simulation = Simulation(
                    self._request, self._levels, self._methods, self._term
                )
                if self._simulation.repeats.at_once == 1:
                    self._goal = min(self._goal, _MOST_ONE_BY_ONE)
            yield from self._simulation.extend(self._goal, stop)
        except ValueError as error:
            self._problem = str(error)

    def panel(self) -> Json:
        if self._problem or not self._simulation or not self._count:
            return panel(self._problem or "Simulating…")
        tally = self._simulation.tally(self._count)
        usual = int(np.abs(tally.levels - 0.95).argmin())
        digits = Digits(self._notation, tally.truth, 0)
        figure = empty_stack(tally, self._notation, usual, digits)
        # The stack fills over the first half of the simulation, so that it is seen to grow.
        stacked = min(STACKED, 2 * STACKED * tally.count // self._goal)
        truth, codes = _codes(tally, figure.x, stacked)
        shares = np.stack(
            [tally.coverage, tally.miss_low, tally.miss_high, tally.undefined], axis=-1
        )
        counted = f"{tally.count:,}" + (f" of {self._goal:,}" if tally.count < self._goal else "")
        source = f"fresh samples from the population; the first {STACKED} are drawn."
        if not self._request.populations:
            source = "resamples stand in for fresh samples, which is optimistic."
        methods = {
            name: {
                "endpoints": base64.b64encode(own.astype(np.uint8).tobytes()).decode(),
                "shares": rates.round(4).tolist(),
            }
            for name, own, rates in zip(tally.methods, codes, shares, strict=True)
        }
        stack = {"levels": tally.levels.tolist(), "truth": truth, "methods": methods}
        return panel(f"{counted} {source}", figure) | {"coverage": stack}
