"""Regression formulas, turned into a design matrix by formulaic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats
from bootwidget.core.checks import MAX_COEFFICIENTS
from bootwidget.core.data.table import Name, Table
from bootwidget.core.data.values import (
    Kind,
    check_finite,
    describe,
    is_binary,
    looks_numeric,
    plain,
    refuse_text,
)
from bootwidget.core.statistics.base import Reading, Statistic


@dataclass(frozen=True, kw_only=True, repr=False)
class Regression(Statistic):
    """Its columns are the design matrix, (coefficients, rows), and the response."""

    formula: str
    binary_response: bool = False

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return False

    def _parse(self, names: Sequence[Name]) -> Any:
        import formulaic

        try:
            context = {"__formulaic_variables_available__": [str(name) for name in names]}
            parsed = formulaic.Formula.from_spec(self.formula, context=context)
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise ValueError(f"Cannot read the formula {self.formula!r}: {error}") from None
        sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
        if not all(isinstance(side, formulaic.SimpleFormula) and len(side) for side in sides):
            raise ValueError(f'The formula {self.formula!r} must have the form "y ~ x + z".')
        return parsed

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        offered = columns or [name for name in table.names if name not in design]
        by_text = {str(name): name for name in table.names}
        wanted = {str(name) for name in self._parse(offered).required_variables}
        wanted |= set(re.findall(r"""\bQ\(["'](.*?)["']\)""", self.formula))
        # formulaic reports "x.clip" for x.clip(0), and leaves out columns that share a name
        # with one of its transforms, such as "scale" or "lag".
        wanted = {name if name in by_text else name.split(".")[0] for name in wanted}
        wanted |= set(re.findall(r"(?<![\w.])([^\W\d]\w*)(?![\w.(])", self.formula)) & set(by_text)
        for name in sorted(wanted - set(by_text)):
            try:
                table.find(f"In the formula {self.formula!r}", name)
            except ValueError as error:
                hint = "Put `backticks` around a name that has spaces or symbols."
                raise ValueError(f"{error} {hint}") from None
        return [name for text, name in by_text.items() if text in wanted]

    def read(self, table: Table) -> Reading:
        import formulaic

        frame = pd.DataFrame(
            {str(name): self._column(table, name) for name in table.names}, copy=False
        )
        try:
            with np.errstate(all="ignore"):
                response, predictors = formulaic.model_matrix(
                    self._parse(table.names), frame, context={}, na_action="ignore", output="numpy"
                )
        except formulaic.errors.FormulaicError as error:
            raise ValueError(f"Cannot evaluate the formula {self.formula!r}: {error}") from error
        terms = tuple(predictors.model_spec.column_names)
        y = self._response(table, response)
        if len(terms) > MAX_COEFFICIENTS or len(terms) >= len(table):
            raise ValueError(
                f"The formula {self.formula!r} has {len(terms):,} coefficients. It must have fewer "
                f"than the {len(table):,} rows, and at most {MAX_COEFFICIENTS}. Drop or merge terms."
            )
        design = np.asarray(predictors, dtype=np.float64).T
        for term, values in zip(terms, design, strict=True):
            check_finite(table, term, values)
        return Reading(self, [design, y], terms, f"{self.label} of {self.formula}")

    def _column(self, table: Table, name: Name) -> Any:
        values = table.columns[name]
        if not isinstance(values, pd.Categorical):
            values = plain(values)
            if values.dtype.kind in "mM":
                raise TypeError(
                    f"{describe(name)} holds times, whose unit a formula cannot guess. Convert it "
                    "to numbers, such as (col - col.min()) / pd.Timedelta(days=1)."
                )
            check_finite(table, name, values)
            if values.dtype.kind in "biuf":
                # Integer arithmetic, as in I(x**3), could overflow.
                return (
                    values if self._marked_categorical(name) else values.astype(float, copy=False)
                )
            if looks_numeric(values) and not self._marked_categorical(name):
                refuse_text(table, name, values)
        categories = pd.Categorical(values).remove_unused_categories()
        if len(categories.categories) > MAX_COEFFICIENTS:
            raise ValueError(
                f"{describe(name)} has {len(categories.categories):,} categories; a formula takes "
                f"at most {MAX_COEFFICIENTS}. If it is an identifier, pass it as cluster=."
            )
        return categories

    def _marked_categorical(self, name: Name) -> bool:
        return bool(re.search(rf"\bC\(\s*`?{re.escape(str(name))}`?\s*[,)]", self.formula))

    def _response(self, table: Table, response: Any) -> Floats:
        names = response.model_spec.column_names
        written = self.formula.split("~")[0].strip()
        if len(names) != 1:
            raise ValueError(
                f"The response {written!r} must be one numeric column, but it makes "
                f"{', '.join(names[:6])}. For a category write I({written} == 'value') ~ ..."
            )
        y = np.asarray(response, dtype=np.float64)[:, 0]
        check_finite(table, names[0], y)
        if self.binary_response and not is_binary(y):
            raise ValueError(
                f"A logistic regression needs a True/False or 0/1 response, but {written!r} holds "
                f"{y[(y != 0) & (y != 1)][0]:g}. Write I({written} > value) ~ ..."
            )
        return y
