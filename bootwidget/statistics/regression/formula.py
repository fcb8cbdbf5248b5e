"""Regression formulas, turned into a design matrix by formulaic."""

import os
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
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
from bootwidget.statistics.regression.spelling import (
    applies_logic,
    calls_method,
    marks_categorical,
    mentions,
    plain_names,
    sides,
)

_BUILT_INS = frozenset(
    {"abs", "round", "pow", "min", "max", "sum", "len", "sorted", "range"}
    | {"bool", "int", "float", "str", "list", "tuple", "set", "dict"}
)
"""What a formula may use of Python's own names, beside formulaic's transforms and `np`."""
_turns: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
"""By process, since a fork would inherit a lock that nobody is left to release."""


def one_thread_at_a_time() -> threading.Lock:
    """pandas swaps the process's warning filters as it converts a column to text or categories.

    Two threads that did so at once could leave every UserWarning silenced for good.
    """
    return _turns[os.getpid()]


@dataclass(frozen=True, kw_only=True, repr=False)
class Regression(Statistic):
    """Its columns are the design matrix, (coefficients, rows), and the response."""

    formula: str
    binary_response: bool = False

    @property
    def response(self) -> str:
        return sides(self.formula)[0]

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return False

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        by_text = {str(name): name for name in table.names}
        if (named := set(plain_names(self.formula))) and named <= set(by_text):
            return [name for text, name in by_text.items() if text in named]
        if constant := re.search(r"`([01])`", self.formula):
            raise ValueError(
                f'{constant[0]} is a constant here. For the column write Q("{constant[1]}").'
            )
        offered = columns or [name for name in table.names if name not in design]
        wanted = mentions(self.formula) & set(by_text)
        roots = {name.split(".")[0] for name in wanted}
        parsed = _parse(self.formula, offered)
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
        """A sum of numeric columns needs no formulaic, which is slow to import and to run."""
        columns = self._columns(table)
        names = plain_names(self.formula)
        if not names or not all(_is_numbers(columns.get(name)) for name in names):
            return self._evaluated(table, columns)[0]
        response, *predictors = names
        design = np.stack([np.broadcast_to(1.0, len(table)), *(columns[x] for x in predictors)])
        return self._prepared(table, design, ("Intercept", *predictors), columns[response], {})

    def read_with_spec(self, table: Table) -> tuple[PreparedData, Any]:
        """With formulaic's record of how the predictors were made, to apply to other rows."""
        return self._evaluated(table, self._columns(table))

    def _columns(self, table: Table) -> dict[str, Any]:
        with one_thread_at_a_time():
            return {str(name): self.column(table, name) for name in table.names}

    def _evaluated(self, table: Table, columns: dict[str, Any]) -> tuple[PreparedData, Any]:
        import formulaic

        from bootwidget.statistics.regression.model_matrix import CheckedMaterializer

        try:
            with one_thread_at_a_time(), np.errstate(all="ignore"):
                frame = pd.DataFrame(columns, copy=False)
                materializer = CheckedMaterializer(frame, partial(self._check_width, len(table)))
                response, predictors = materializer.get_model_matrix(
                    _parse(self.formula, table.names), na_action="ignore", output="numpy"
                )
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise ValueError(
                f"Cannot evaluate the formula {self.formula!r}: {error} Inside a function, put "
                "`backticks` around a name with dots or spaces."
            ) from error
        spec, y = predictors.model_spec, self._response(table, response)
        design, terms = np.asarray(predictors, dtype=np.float64).T, tuple(spec.column_names)
        for term, values in zip(terms, design, strict=True):
            _check_defined(table, term, values)
        return self._prepared(table, design, terms, y, coefficient_labels(spec)), spec

    def _check_width(self, rows: int, width: int, most: int = MAX_COEFFICIENTS) -> None:
        if width > most:
            raise ValueError(
                f"The formula {self.formula!r} has {width:,} coefficients. It must have fewer "
                f"than the {rows:,} rows, and at most {MAX_COEFFICIENTS}. Drop some "
                "terms, or pass an identifier as cluster=."
            )

    def _prepared(
        self,
        table: Table,
        design: Floats,
        terms: tuple[str, ...],
        y: Floats,
        labels: dict[str, str],
    ) -> PreparedData:
        if self.binary_response and not is_binary(y):
            raise ValueError(
                f"A logistic regression needs a True/False or 0/1 response, but {self.response!r} "
                f"holds {y[(y != 0) & (y != 1)][0]:g}. Write I({self.response} > value) ~ ..."
            )
        self._check_width(len(table), len(terms), min(MAX_COEFFICIENTS, len(table) - 1))
        subject = f"{self.label} of {self.formula}"
        return PreparedData(self, [design, y], terms, subject, labels=labels)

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
                logical = values.dtype == bool and applies_logic(self.formula, name)
                if logical or marks_categorical(self.formula, name):
                    return values
                # Integer arithmetic, as in I(x**3), could overflow.
                return values.astype(float, copy=False)
            if looks_numeric(values) and not marks_categorical(self.formula, name):
                refuse_text(table, name, values, f" If these are codes, write C({name}).")
        categories = pd.Categorical(values).remove_unused_categories()
        if len(categories.categories) > MAX_COEFFICIENTS:
            raise ValueError(
                f"{describe(name)} has {len(categories.categories):,} categories; a formula takes "
                f"at most {MAX_COEFFICIENTS}. If it is an identifier, pass it as cluster=."
            )
        # A categorical's x.map(...) gives categories, even if they are numbers.
        is_text = not isinstance(values, pd.Categorical)
        return values if is_text and calls_method(self.formula, name) else categories

    def _response(self, table: Table, response: Any) -> Floats:
        names = response.model_spec.column_names
        written = self.response
        if len(names) != 1:
            raise ValueError(
                f"The response {written!r} must be one numeric column, but it makes "
                f"{', '.join(names[:6])}. For a category write I({written} == 'value') ~ ..."
            )
        y = np.asarray(response, dtype=np.float64)[:, 0]
        _check_defined(table, names[0], y)
        return y


def _check_defined(table: Table, term: str, values: Floats) -> None:
    if not (finite := np.isfinite(values)).all():
        row = int(finite.argmin())
        raise ValueError(
            f"The formula's {term!r} is {values[row]} in row {table.label(row)}. Filter out such "
            "rows, or add the term as a column in which they are missing."
        )


def _is_numbers(values: object) -> bool:
    return isinstance(values, np.ndarray) and values.ndim == 1


def _parse(formula: str, names: Sequence[Name]) -> Any:
    """`names` are the columns that a lone dot stands for."""
    has_dot = "." in re.sub(r"\w\.\w", "", formula)
    return _parsed(formula, tuple(map(str, names)) if has_dot else ())


@lru_cache(maxsize=32)
def _parsed(formula: str, names: tuple[str, ...]) -> Any:
    import formulaic

    try:
        context = {"__formulaic_variables_available__": list(names)}
        parsed = formulaic.Formula.from_spec(formula, context=context)
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        reason = str(error).partition("\n")[0]  # the rest repeats the formula, in colour
        if re.search(r"Unknown operator '[<>=!&%]", reason):
            reason += " Put a comparison or arithmetic inside I(), as in I(x > 0)."
        raise ValueError(f"Cannot read the formula {formula!r}: {reason}") from None
    sides = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
    if not all(isinstance(side, formulaic.SimpleFormula) and len(side) for side in sides):
        raise ValueError(f'The formula {formula!r} must have the form "y ~ x + z".')
    return parsed
