"""The numbers of a coverage study. Its picture is added in `bootwidget.results.coverage`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from bootwidget.analysis import wording
from bootwidget.analysis.request import Request
from bootwidget.basics.checks import MAX_SIMULATIONS, check_choice, check_whole
from bootwidget.basics.progress import with_progress
from bootwidget.data.value_type import ValueType
from bootwidget.studies.simulation import Simulation, Tally


def simulated(simulation: Simulation, count: int) -> Tally:
    count = check_whole("simulations", count, 1, MAX_SIMULATIONS)
    with_progress(simulation.extend(count))
    return simulation.tally(count)


@dataclass(frozen=True, eq=False, repr=False)
class CoverageStudy:
    """How often each method's interval held the truth."""

    tally: Tally
    value_type: ValueType
    term: str
    title: str
    sample_text: str
    B: int
    seed: int

    @classmethod
    def run(
        cls, request: Request, simulations: int, methods: Sequence[str] | str | None, term: object
    ) -> Self:
        if methods is None and request.method != "auto":
            methods = request.method
        listed = [methods] if isinstance(methods, str) else methods
        simulation = Simulation(request, np.array([request.level]), listed, term)
        plan, term = simulation.repeats.plan, simulation.repeats.term
        title = simulation.terms[0].estimand.title + (f": {term}" if len(plan.names) > 1 else "")
        sample_text = wording.sample_text(simulation.terms, request)
        tally = simulated(simulation, simulations)
        return cls(tally, plan.value_type, term, title, sample_text, simulation.B, request.seed)

    @property
    def truth(self) -> Any:
        return self.value_type.restore_one(self.tally.truth)

    @property
    def level(self) -> float:
        return float(self.tally.levels[0])

    @property
    def simulations(self) -> int:
        return self.tally.count

    def summary(self) -> pd.DataFrame:
        """One row for each method.

        `miss_low` is the share of samples in which the truth fell below the interval, and
        `miss_high` above it. `width` is the median. `mc_error` is the SE of `coverage`.
        `undefined` is the share with no interval, which does not count as covering.
        """
        tally = self.tally
        columns = {
            "coverage": tally.coverage[:, 0],
            "miss_low": tally.miss_low[:, 0],
            "miss_high": tally.miss_high[:, 0],
            "width": self.value_type.difference.restore(tally.widths),
            "mc_error": tally.mc_error[:, 0],
            "undefined": tally.undefined[:, 0],
        }
        return pd.DataFrame(columns, index=pd.Index(tally.methods, name="method"))

    def intervals(self, method: str = "auto") -> pd.DataFrame:
        """One method's interval on each sample: `low`, `high` and `covers`."""
        methods = self.tally.methods
        place = methods.index(
            check_choice("method", methods[0] if len(methods) == 1 else method, methods)
        )
        low, high = self.tally.low[place, :, 0], self.tally.high[place, :, 0]
        covers = self.tally.covers[place, :, 0]
        return pd.DataFrame(
            {
                "low": self.value_type.restore(low),
                "high": self.value_type.restore(high),
                "covers": covers,
            }
        )
