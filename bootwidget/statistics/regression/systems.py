"""Many small systems of normal equations, solved side by side.

LAPACK takes them one at a time, and spends most of that time on the call.
"""

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Floats, Mask, stretches

_LEAST_DETERMINANT = 1e-5
"""Of a matrix whose eigenvalues average 1. The least of them is over a third of its determinant."""


def solve_together(triangles: Floats, right: Floats) -> tuple[Floats, Mask]:
    """The (rank, systems) solutions, and which are sound, as their matrix is far from singular.

    `triangles` is (pairs, systems): the upper triangles of Gram matrices, row after row.
    """
    solutions, sound = np.empty(right.shape), np.empty(right.shape[1], dtype=bool)
    with np.errstate(all="ignore"):
        for some in stretches(len(sound), WORKSPACE // len(triangles)):
            solutions[:, some], sound[some] = _eliminate(triangles[:, some], right[:, some])
    return solutions, sound


def _eliminate(triangles: Floats, right: Floats) -> tuple[Floats, Mask]:
    """Gauss's method. A positive definite matrix needs no exchange of rows."""
    rank, right = len(right), right.copy()
    rows = np.split(triangles.copy(), np.cumsum(np.arange(rank, 1, -1)))
    mean = np.mean([row[0] for row in rows], axis=0)
    determinant = np.ones(len(mean))
    for i, row in enumerate(rows):
        determinant *= np.maximum(row[0], 0) / mean
        factors = row[1:] / row[0]
        for j, factor in enumerate(factors, 1):
            rows[i + j] -= factor * row[j:]
        right[i + 1 :] -= factors * right[i]
    for i, row in reversed(list(enumerate(rows))):
        right[i] = (right[i] - np.einsum("ib,ib->b", row[1:], right[i + 1 :])) / row[0]
    return right, (determinant > _LEAST_DETERMINANT) & (mean > 1e-9)
