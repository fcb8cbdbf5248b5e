"""Making the objects that hold many resamples' rows, at the least cost for each.

No two of them share memory, so a function may change the one that it gets.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Ints

_PANDAS_2 = pd.__version__.startswith("2.")


def cut(whole: Any, size: int) -> list[Any]:
    """A frame or a series of any library, in pieces of `size` rows.

    Picking rows has a far greater fixed cost than slicing, so resamples are picked together.
    """
    if len(whole) == size:
        return [whole]
    starts = range(0, len(whole), size)
    if not hasattr(whole, "iloc"):  # Polars or Arrow
        return [whole.slice(start, size) for start in starts]
    pieces = [whole.iloc[start : start + size] for start in starts]
    # pandas 2 warns if a slice is assigned to.
    return [piece.copy(deep=False) for piece in pieces] if _PANDAS_2 else pieces


def picked(source: Any, rows: Ints) -> list[Any]:
    """Each resample's rows of a narwhals object, as the kind that the user passed."""
    return cut(source[rows.ravel()].to_native(), rows.shape[1])


def indexed(pieces: list[Any], indexes: "Iterable[pd.Index[Any]]") -> list[Any]:
    for piece, index in zip(pieces, indexes, strict=True):
        piece.index = index
    return pieces


class PandasRows:
    """A DataFrame as pandas stores it: a block for each NumPy type, and for each other column.

    pandas 2 has no public way to make a frame of blocks, so there a batch is picked and cut.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self._columns = frame.columns
        self._frame = frame if _PANDAS_2 else None
        self._blocks: list[tuple[Any, Ints]] = []
        alike: dict[object, dict[int, Array]] = {}
        for place, (_, column) in enumerate(() if _PANDAS_2 else frame.items()):
            if isinstance(column.dtype, np.dtype):
                alike.setdefault(column.dtype, {})[place] = column.to_numpy()
            else:
                self._blocks.append((column.array, np.array([place])))
        self._blocks += [(np.stack([*x.values()]), np.array([*x])) for x in alike.values()]

    def frames(self, rows: Ints, indexes: "Iterable[pd.Index[Any]]") -> list[Any]:
        """For (resamples, rows)."""
        if self._frame is not None:
            return indexed(cut(self._frame.take(rows.ravel()), rows.shape[1]), indexes)
        from pandas.api.internals import (  # type: ignore[import-not-found]
            create_dataframe_from_blocks,
        )

        by_resample = zip(*(_taken(*block, rows) for block in self._blocks), strict=True)
        return [
            create_dataframe_from_blocks(list(blocks), index, self._columns.view())
            for blocks, index in zip(by_resample, indexes, strict=True)
        ]


def _taken(block: Any, places: Ints, rows: Ints) -> Iterator[tuple[Any, Ints]]:
    if isinstance(block, np.ndarray):
        return ((block.take(own, axis=1), places) for own in rows)
    whole, size = block.take(rows.ravel()), rows.shape[1]
    return ((whole[start : start + size], places) for start in range(0, rows.size, size))


class BareColumns:
    """Stands for a frame of which a function only reads columns, as in `d.x` or `d["x"]`."""

    def __init__(self, columns: dict[Any, Array]) -> None:
        self.__dict__ = columns

    def __getitem__(self, name: Any) -> Array:
        column: Array = self.__dict__[name]
        return column

    def __len__(self) -> int:
        return len(next(iter(self.__dict__.values())))
