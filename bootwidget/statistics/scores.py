"""What the scores of a model have in common: they read the truth, and then the prediction."""

from dataclasses import dataclass, field

from bootwidget.data.design import Design
from bootwidget.data.sample import Sample
from bootwidget.data.table import Name, Table
from bootwidget.statistics.base import PreparedData, Statistic

TRUTH = "y_true"
PREDICTIONS = ("y_pred", "y_score", "y_proba", "y_prob")
"""scikit-learn's parameters. Columns of these names are read by name, as a function's are."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Score(Statistic):
    """A measure of how well the second column predicts the first."""

    reads: int = 2
    stands_for: Statistic | None = field(default=None, compare=False)
    """The user's function that was recognized as this. It alone can read several outputs a row."""

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        """The truth is read even if it is also the strata, as it often is."""
        offered = columns or table.names
        predictions: list[Name] = [name for name in PREDICTIONS if name in offered]
        if TRUTH in offered and len(predictions) == 1 and len(columns or "") <= 2:
            return [TRUTH, *predictions]
        return super().inputs(table, offered if len(offered) == 2 else columns, design)

    def read_sample(self, sample: Sample, design: Design) -> PreparedData:
        if self.stands_for and any(x.ndim > 1 for x in sample.table.columns.values()):
            return self.stands_for.read_sample(sample, design)
        return super().read_sample(sample, design)

    def subject(self, table: Table) -> str:
        if table.form == "matrix":
            return self.label
        truth, prediction = table.names
        return f"{self.label} of {prediction} for {truth}"
