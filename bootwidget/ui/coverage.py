"""The Coverage that users hold: the numbers of `CoverageStudy`, with their displays."""

from bootwidget.inference.coverage import CoverageStudy


class Coverage(CoverageStudy):
    """What `coverage` returns."""

    def __repr__(self) -> str:
        return str(self.summary())
