"""What the scores of a model have in common: they read the truth, and then the prediction."""

from dataclasses import dataclass

from bootwidget.data.table import Name, Table
from bootwidget.statistics.base import Statistic

_TRUTH = "y_true"
_PREDICTIONS = ("y_pred", "y_score", "y_proba", "y_prob")
"""scikit-learn's parameters. Columns of these names are read by name, as a function's are."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Score(Statistic):
    """A measure of how well the second column predicts the first."""

    reads: int = 2

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        """The truth is read even if it is also the strata, as it often is."""
        offered = columns or table.names
        predictions: list[Name] = [name for name in _PREDICTIONS if name in offered]
        if _TRUTH in offered and len(predictions) == 1 and len(columns or "") <= 2:
            return [_TRUTH, *predictions]
        return super().inputs(table, offered if len(offered) == 2 else columns, design)

    def subject(self, table: Table) -> str:
        if table.form == "matrix":
            return self.label
        truth, prediction = table.names
        return f"{self.label} of {prediction} for {truth}"
