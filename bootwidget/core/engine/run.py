"""One analysis with one seed: its replicates so far, and whatever else the intervals ask for."""

import threading
from collections.abc import Callable, Generator, Iterable
from typing import Any

from bootwidget.core.checks import MAX_RESAMPLES
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.draws import Draws
from bootwidget.core.engine.jackknife import Influence, Shape, jackknife
from bootwidget.core.engine.nested import Nested
from bootwidget.core.engine.plan import Plan
from bootwidget.core.lazy import lazy

_WORKSPACE_BYTES = 200_000_000
"""For the temporary arrays of all threads together."""

Watcher = Callable[[Iterable[int], int], None]
"""Runs a computation to its end, given its growing counts and the last of them."""


def drain(counts: Iterable[int], total: int) -> None:
    for _ in counts:
        pass


def crew_for(plan: Plan, workers: int | None, executor: Any) -> Crew[Plan]:
    """The user's own function gets one thread, since it may not be safe on more."""
    affordable = _WORKSPACE_BYTES // max(cell.sampler.workspace for cell in plan.cells)
    most = 1 if plan.cells[0].model.opaque else max(1, int(affordable))
    return Crew(plan, workers, executor, most_threads=most)


class Run:
    def __init__(
        self, crew: Crew[Plan], seed: int, *, errors: bool, most: int = MAX_RESAMPLES
    ) -> None:
        """With `errors`, each resample's SE is computed along with it, if there is a formula."""
        self.crew = crew
        self.plan = crew.payload
        self.seed = seed
        self._most = most
        self.draws = Draws(crew, seed, errors=errors and self.plan.gives_errors, most=most)
        self.watch: Watcher = drain
        self._influences: list[Influence] | None = None
        self.shapes: dict[bytes, Shape] = {}
        """Summaries of the influences by choice of terms: they do not change as B grows."""

    @lazy
    def error_draws(self) -> Draws:
        """The same resamples with their SEs: drawn again, if they were not asked for at first."""
        if self.draws.with_errors:
            return self.draws
        return Draws(self.crew, self.seed, errors=True, most=self._most)

    @lazy
    def error_nest(self) -> Nested:
        """SEs for a statistic that has no formula for them."""
        return Nested(self.crew, self.seed, *self._nest_size(outer=2_000, inner=100))

    @lazy
    def rank_nest(self) -> Nested:
        return Nested(self.crew, self.seed, *self._nest_size(outer=2_000, inner=1_000))

    def _nest_size(self, outer: int, inner: int) -> tuple[int, int]:
        thrift = 2 if self.plan.cells[0].model.opaque else 1
        return min(outer // thrift, self._most), min(inner // thrift, self._most)

    def influences(self, stop: threading.Event | None = None) -> list[Influence]:
        if self._influences is None:
            self._influences = jackknife(self.crew, stop)
        return self._influences

    def extra(self, need: str | None, B: int) -> tuple[Draws | Nested, int] | None:
        """The further resampling that a method's `need` calls for, and the count it must reach."""
        if need == "errors" and self.plan.gives_errors:
            return self.error_draws, B
        nest = {"errors": lambda: self.error_nest, "ranks": lambda: self.rank_nest}.get(need or "")
        return (nest(), nest().outer) if nest else None

    def lacks(self, need: str | None, B: int) -> bool:
        extra = self.extra(need, B)
        return extra is not None and extra[0].count < extra[1]

    def supply(
        self, need: str | None, B: int, stop: threading.Event | None = None
    ) -> Generator[int, None, None]:
        """Compute what `need` still lacks, yielding the growing count."""
        if extra := self.extra(need, B):
            yield from extra[0].extend(extra[1], stop)

    def complete(self, B: int) -> None:
        self.watch(self.draws.extend(B), B)
