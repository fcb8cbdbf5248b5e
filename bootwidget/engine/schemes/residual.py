"""Schemes for least squares that keep the predictors and redraw the errors."""

from abc import abstractmethod

import numpy as np

from bootwidget.basics.arrays import Floats, magnitude
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.schemes.base import SCHEMES, Sampler, Scheme, batch_size
from bootwidget.statistics.regression.linear import LeastSquares


class NewErrors(Sampler):
    """A sampler for least squares that keeps the predictors and redraws the errors."""

    gives_se = True

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if not isinstance(cell.model, LeastSquares):
            raise ValueError(
                f"This scheme redraws the residuals of a least-squares formula such as "
                f'"y ~ x", and the {cell.statistic.label} cannot be drawn so. Use scheme="iid".'
            )
        self.model = cell.model
        self.coordinates = cell.model.basis.all_coordinates()
        self.cost = cell.rows
        self.batch = batch_size(cell.rows)

    @lazy
    def restored(self) -> Floats:
        """Residuals, enlarged to undo the shrinking by their own leverage."""
        room = 1 - np.einsum("ij,ij->j", self.coordinates, self.coordinates)
        residuals = self.model.residuals
        # A row that is fitted exactly, such as the only one in its category, gets a typical size.
        typical = np.sqrt(residuals @ residuals / max(room.sum(), 1))
        return np.where(room > 1e-8, residuals / np.sqrt(room), typical)

    @abstractmethod
    def draw_errors(self, rng: np.random.Generator, count: int) -> Floats:
        """(resamples, rows) new errors."""

    @abstractmethod
    def spread(self, residuals: Floats) -> Floats:
        """(coefficients, resamples) standard errors, in units of the residuals."""

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        errors = self.draw_errors(rng, count)
        shifts = errors @ self.coordinates.T
        scale = self.model.residual_scale
        values = self.model.estimate[:, None] + scale * self.model.basis.to_terms @ shifts.T
        if not with_se:
            return Replicates(values)
        return Replicates(values, scale * self.spread(errors - shifts @ self.coordinates))

    def estimate_se(self) -> Floats:
        return self.model.residual_scale * self.spread(self.model.residuals[None])[:, 0]

    def df(self) -> float:
        return max(1, min(super().df(), self.cell.rows - self.model.basis.rank))


class ShuffledResiduals(NewErrors):
    """The residual bootstrap: the errors are drawn from the residuals, with replacement."""

    def draw_errors(self, rng: np.random.Generator, count: int) -> Floats:
        centred = self.restored - self.restored.mean()
        return np.asarray(centred.take(self.cell.layout.pick(rng, count)))

    def spread(self, residuals: Floats) -> Floats:
        basis = self.model.basis
        deviation = np.sqrt(np.vecdot(residuals, residuals) / self.df())
        return np.outer(basis.standard_errors(np.eye(basis.rank)), deviation)


class WildSigns(NewErrors):
    """Each row's residual, or each cluster's residuals together, keeps or flips its sign."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self.se_cost = cell.rows * len(self.model.estimate) / (8 if cell.layout.plain else 1)

    def draw_errors(self, rng: np.random.Generator, count: int) -> Floats:
        layout = self.cell.layout
        random_bytes = np.frombuffer(rng.bytes(-(-count * layout.units // 8)), dtype=np.uint8)
        bits = np.unpackbits(random_bytes, count=count * layout.units).view(np.int8)
        signs = (2 * bits - 1).reshape(count, layout.units)
        return layout.to_rows(signs) * self.restored

    @lazy
    def _pull(self) -> tuple[Floats, Floats]:
        """How each row's error moves each coefficient, scaled, and that scale."""
        pull = self.model.basis.to_terms @ self.coordinates
        scale = magnitude(pull)
        return pull / scale, scale

    def spread(self, residuals: Floats) -> Floats:
        pull, scale = self._pull
        if self.cell.layout.clusters is None:
            return scale * np.sqrt(pull**2 @ (residuals**2).T)
        by_cluster = (self.cell.layout.to_units(residuals * term) for term in pull)
        return np.asarray(
            scale * np.array([np.linalg.norm(totals, axis=1) for totals in by_cluster])
        )


SCHEMES.add(
    Scheme(
        name="residual",
        label="resampled residuals",
        sampler=ShuffledResiduals,
        pools_residuals=True,
    ),
    2,
)
SCHEMES.add(
    Scheme(
        name="wild",
        label="wild weights",
        sampler=WildSigns,
        allows=frozenset({"cluster", "strata"}),
    ),
    3,
)
