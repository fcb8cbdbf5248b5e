"""A formula's matrices, from formulaic. That is slow to import, so import this when needed."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning
from formulaic.materializers import PandasMaterializer
from formulaic.parser.types import Factor

from bootwidget.basics.arrays import Floats


def _width(factor: Any) -> int:
    """The columns that an evaluated factor makes, with none dropped for the intercept."""
    values = factor.values.__wrapped__
    if factor.metadata.kind is Factor.Kind.CATEGORICAL:
        return int(pd.Series(values).nunique())
    if isinstance(values, dict):
        return sum(not str(key).startswith("__") for key in values)
    return math.prod(np.shape(values)[1:])


class CheckedMaterializer(PandasMaterializer):
    """Passes each matrix's number of columns to `check_width` before it builds any of them."""

    INTERFACE_EXPLICIT_OVERRIDES = False

    def __init__(self, data: pd.DataFrame, check_width: Callable[[int], None]) -> None:
        super().__init__(data, context={})
        self._check_width = check_width

    def _is_categorical(self, values: Any) -> bool:
        """formulaic takes NumPy's text, as from np.where(x > 0, "a", "b"), for numbers."""
        is_text = isinstance(values, np.ndarray) and values.dtype.kind == "U"
        return is_text or bool(super()._is_categorical(values))

    def _get_scoped_terms(self, terms: Any, ensure_full_rank: bool = True) -> Any:
        scoped = list(super()._get_scoped_terms(terms, ensure_full_rank))
        products = [part.factors for _, parts in scoped for part in parts]
        self._check_width(
            sum(math.prod(_width(x.factor) - x.reduced for x in factors) for factors in products)
        )
        return scoped


def matrix_at(spec: Any, rows: pd.DataFrame) -> Floats:
    """The predictors of a fitted formula at other rows."""
    materializer = CheckedMaterializer(rows, lambda _: None)
    with warnings.catch_warnings():
        # formulaic would go on, and take a new category for the baseline.
        warnings.simplefilter("error", DataMismatchWarning)
        try:
            return np.asarray(materializer.get_model_matrix(spec), dtype=np.float64)
        except DataMismatchWarning:
            raise ValueError(
                "a row falls in a category that the data do not have. Drop that row."
            ) from None
