"""Block bootstraps, for rows whose order matters."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from bootwidget.basics.arrays import Ints, spans
from bootwidget.basics.checks import check_choice, check_number, check_whole
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.running_sums import RunningSums
from bootwidget.engine.schemes.base import SCHEMES, Sampler, Scheme, batch_size
from bootwidget.engine.schemes.block_length import optimal_length

BlockKind = Literal["stationary", "circular", "moving"]
_KINDS: tuple[BlockKind, ...] = ("stationary", "circular", "moving")
_MOST_PREFIX_VALUES = 1 << 25


class Blocks(Sampler):
    """Draws runs of neighbouring rows from a series."""

    has_estimate_se = False

    def __init__(self, kind: BlockKind, length: float | None, cell: Cell) -> None:
        super().__init__(cell)
        self._kind = kind
        self.length = self._automatic_length() if length is None else length
        if self.length >= cell.rows:
            raise ValueError(
                f"The block length {self.length:g} must be below the {cell.rows:,} rows of the "
                "series. Pass a smaller length, or bw.blocks() to choose one from the data."
            )
        sums = cell.sums
        self._by_sums = bool(sums and sums.width() * cell.rows <= _MOST_PREFIX_VALUES)
        if sums and self._by_sums:
            self.gives_se = True
            self.cost = cell.rows / self.length * (8 + sums.features)
            self.se_cost = cell.rows / self.length * sums.features * len(cell.model.estimate)
            self.batch = batch_size(self.cost, 1 << 19)

    def _automatic_length(self) -> float:
        series = self.cell.model.series(slice(None))
        if not series:
            raise ValueError(
                "bw.blocks() chooses its length from numeric columns, and found none. "
                "Pass one, as in bw.blocks(length=20)."
            )
        stationary = self._kind == "stationary"
        length = max(1.0, *(optimal_length(x.astype(float), stationary=stationary) for x in series))
        return length if stationary else float(np.ceil(length))

    def _lengths(self, rng: np.random.Generator, count: int) -> Ints:
        """(resamples, blocks): each row adds up to the length of a resample."""
        draws = self.cell.layout.draws
        blocks = int(np.ceil(draws / self.length))
        if self._kind != "stationary" or self.length == 1:
            whole = int(self.length)
            return np.tile(np.minimum(whole, draws - whole * np.arange(blocks)), (count, 1))
        ends = np.zeros((count, 1), dtype=np.intp)
        while (short := draws - ends[:, -1].min()) > 0:
            expected = short / self.length
            # A geometric variable is an exponential one, rounded up.
            waits = rng.standard_exponential((count, int(expected + 4 * np.sqrt(expected)) + 2))
            waits *= -1 / np.log1p(-1 / self.length)
            more = np.ceil(waits, out=waits).astype(np.intp)
            more[:, 0] += ends[:, -1]
            ends = np.hstack([ends, np.cumsum(more, axis=1, out=more)])
        return np.diff(np.minimum(ends, draws, out=ends), axis=1)

    def _blocks(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        lengths = self._lengths(rng, count)
        places = self.cell.rows - (int(self.length) - 1 if self._kind == "moving" else 0)
        return rng.integers(places, size=lengths.shape, dtype=np.intp), lengths

    def _rows(self, starts: Ints, lengths: Ints) -> Ints:
        rows = spans(starts.ravel(), lengths.ravel())
        rows[rows >= self.cell.rows] -= self.cell.rows
        return rows.reshape(len(starts), -1)

    @lazy
    def _running(self) -> RunningSums:
        assert self.cell.sums is not None
        return RunningSums(self.cell.sums.totals(slice(0, self.cell.rows))[:, 0])

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        starts, lengths = self._blocks(rng, count)
        sums, draws = self.cell.sums, self.cell.layout.draws
        if sums is None or not self._by_sums:
            return self.cell.at_units(self._rows(starts, lengths))
        by_block, level = self._running.excess(starts, lengths), self._running.level
        excess = by_block.sum(axis=-1)
        totals = excess + draws * level
        # Running sums leave rounding error where a resample's total should be exactly zero.
        totals[np.abs(totals) < 1e-12 * draws * np.abs(level)] = 0
        values = sums.value(totals[:, None], draws)
        if not with_se:
            return Replicates(values)
        # Within a resample the blocks are independent (Götze and Künsch 1996).
        gradient, size = sums.gradient(totals[:, None], draws)
        by_block -= excess[..., None] / draws * lengths
        influence = gradient.transpose(2, 1, 0) @ by_block.transpose(1, 0, 2)
        return Replicates(values, size * np.sqrt(np.vecdot(influence, influence)).T)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        starts, lengths = self._blocks(rng, count)
        return np.asarray(self._rows(starts[[which]], lengths[[which]])[0])

    def resampled_cell(self, rng: np.random.Generator) -> Cell:
        layout = self.cell.layout
        whole = replace(self.cell, layout=replace(layout, fraction=1.0))
        sampler = self if layout.fraction == 1 else Blocks(self._kind, self.length, whole)
        return self.cell.of_units(sampler.picks(rng, 1, 0), layout)

    def df(self) -> float:
        return max(1.0, self.cell.rows / self.length - 1)


@explains_keywords()
def blocks(length: float | None = None, kind: BlockKind = "stationary") -> Scheme:
    """Resample runs of neighbouring rows, for a time series or other ordered data.

    `length` is chosen from the data unless given. Stationary blocks have random lengths with that
    mean; circular blocks have exactly that length and wrap around the end; moving blocks do not
    wrap, and so draw the first and last rows less often.

    Returns:
        A scheme, to pass as `scheme=`.

    Example:
        >>> bw.bootstrap(np.sin(np.arange(200)), scheme=bw.blocks(5), seed=1).block_length
        5.0
    """
    kind = check_choice("kind", kind, _KINDS)
    if length is not None and kind != "stationary":
        length = check_whole("length", length, 1)
    elif length is not None and not 1 <= check_number("length", length, "20") < np.inf:
        raise ValueError(f"length must be at least 1; got length={length!r}.")
    arguments = [f"length={length!r}"] * (length is not None)
    arguments += [f'kind="{kind}"'] * (kind != "stationary")
    return Scheme(
        name="blocks",
        label=f"{kind} blocks",
        spelling=f"bw.blocks({', '.join(arguments)})",
        sampler=partial(Blocks, kind, length),
        allows=frozenset({"fraction"}),
        serial=True,
    )


SCHEMES.add(blocks(), 6)
