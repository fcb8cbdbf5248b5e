"""Regression formulas, turned into a design matrix by formulaic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import MAX_COEFFICIENTS
from bootwidget.basics.registry import suggest
from bootwidget.data.table import Name, Table
from bootwidget.data.values import (
    Kind,
    check_finite,
    describe,
    is_binary,
    looks_numeric,
    plain,
    refuse_text,
)
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.regression.labels import coefficient_labels

_BUILT_INS = frozenset(
    {"abs", "round", "pow", "min", "max", "sum", "len", "sorted", "range"}
    | {"bool", "int", "float", "str", "list", "tuple", "set", "dict"}
)
"""What a formula may use of Python's own names, beside formulaic's transforms and `np`."""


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
            reason = str(error).partition("\n")[0]  # the rest repeats the formula, in colour
            raise ValueError(f"Cannot read the formula {self.formula!r}: {reason}") from None
        sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
        if not all(isinstance(side, formulaic.SimpleFormula) and len(side) for side in sides):
            raise ValueError(f'The formula {self.formula!r} must have the form "y ~ x + z".')
        return parsed

    def mentions(self) -> set[str]:
        """Whatever in the formula could be the name of a column.

        formulaic's own list cuts "Sepal.Length" at the dot, and leaves out a column that shares
        its name with one of its transforms, such as "scale" or "lag".
        """
        quoted = re.findall(r"""`(.*?)`|\bQ\(["'](.*?)["']\)""", self.formula)
        bare = re.sub(r"""`.*?`|".*?"|'.*?'""", " ", self.formula)
        words = re.findall(r"(?<![\w.])[^\W\d][\w.]*(?![\w.(])", bare)
        return {*words, *("".join(groups) for groups in quoted)}

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        if constant := re.search(r"`([01])`", self.formula):
            raise ValueError(
                f'{constant[0]} is a constant here. For the column write Q("{constant[1]}").'
            )
        offered = columns or [name for name in table.names if name not in design]
        by_text = {str(name): name for name in table.names}
        wanted = self.mentions() & set(by_text)
        roots = {name.split(".")[0] for name in wanted}
        parsed = self._parse(offered)
        bare = {factor.expr for term in (*parsed.lhs, *parsed.rhs) for factor in term.factors}
        for variable in sorted(map(str, parsed.required_variables)):
            name = variable if variable in by_text else variable.split(".")[0]
            if name in roots or name in _BUILT_INS - bare:
                continue
            if name not in by_text and re.search(rf"(?<![\w.]){re.escape(name)}\(", self.formula):
                raise ValueError(
                    f"The formula {self.formula!r} calls {name!r}, which it does not know. Use one "
                    "of NumPy's functions, as in np.sqrt(x), or add the values as a column."
                )
            if name not in by_text:
                raise ValueError(
                    f"The formula {self.formula!r} uses {name!r}, which is not a column. "
                    f"{suggest(name, by_text)} Put `backticks` around a name with spaces."
                )
            wanted.add(name)
        return [name for text, name in by_text.items() if text in wanted]

    def read(self, table: Table) -> PreparedData:
        return self.read_with_spec(table)[0]

    def read_with_spec(self, table: Table) -> tuple[PreparedData, Any]:
        """With formulaic's record of how the predictors were made, to apply to other rows."""
        import formulaic

        from bootwidget.statistics.regression.model_matrix import (
            CheckedMaterializer,
            one_thread_at_a_time,
        )

        def check_width(width: int, most: int = MAX_COEFFICIENTS) -> None:
            if width > most:
                raise ValueError(
                    f"The formula {self.formula!r} has {width:,} coefficients. It must have fewer "
                    f"than the {len(table):,} rows, and at most {MAX_COEFFICIENTS}. Drop some "
                    "terms, or pass an identifier as cluster=."
                )

        try:
            with one_thread_at_a_time(), np.errstate(all="ignore"):
                columns = {str(name): self.column(table, name) for name in table.names}
                materializer = CheckedMaterializer(pd.DataFrame(columns, copy=False), check_width)
                response, predictors = materializer.get_model_matrix(
                    self._parse(table.names), na_action="ignore", output="numpy"
                )
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise ValueError(
                f"Cannot evaluate the formula {self.formula!r}: {error} Inside a function, put "
                "`backticks` around a name with dots or spaces."
            ) from error
        terms = tuple(predictors.model_spec.column_names)
        y = self._response(table, response)
        check_width(len(terms), min(MAX_COEFFICIENTS, len(table) - 1))
        design = np.asarray(predictors, dtype=np.float64).T
        for term, values in zip(terms, design, strict=True):
            check_finite(table, term, values)
        subject, labels = (
            f"{self.label} of {self.formula}",
            coefficient_labels(predictors.model_spec),
        )
        return PreparedData(self, [design, y], terms, subject, labels=labels), predictors.model_spec

    def column(self, table: Table, name: Name) -> Any:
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
                return values if self.marks_categorical(name) else values.astype(float, copy=False)
            if looks_numeric(values) and not self.marks_categorical(name):
                refuse_text(table, name, values, f" If these are codes, write C({name}).")
        categories = pd.Categorical(values).remove_unused_categories()
        if len(categories.categories) > MAX_COEFFICIENTS:
            raise ValueError(
                f"{describe(name)} has {len(categories.categories):,} categories; a formula takes "
                f"at most {MAX_COEFFICIENTS}. If it is an identifier, pass it as cluster=."
            )
        return categories

    def marks_categorical(self, name: Name) -> bool:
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
