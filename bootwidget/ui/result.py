"""The Result that users hold: the numbers of `Inference`, with their displays."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from bootwidget.core.engine.run import Run
from bootwidget.core.methods.distribution import Distribution
from bootwidget.inference.result import Inference
from bootwidget.ui import report
from bootwidget.ui.account import Account
from bootwidget.ui.show import Show

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from bootwidget.ui.widget import Card


class Result(Inference):
    """What `bootstrap` returns. It is immutable and can be pickled."""

    def plot(self, method: str | None = None, level: float | None = None) -> "go.Figure":
        """A Plotly Figure: the histogram of the replicates, or a forest plot of several terms."""
        from bootwidget.ui.to_plotly import to_plotly

        request = self.request if level is None else self.request.replace(level=level)
        account = Account(self.choice(method), request)
        self._warn_of(self.choice(method), request.level)
        title, facts = account.headings(len(self.terms))
        return to_plotly(account.figures(len(self.terms)), title, f"{account.answer()} · {facts}")

    def _for_card(self) -> tuple[Distribution | None, Run | None]:
        """The terms, unless they are simply all; and the run, unless a new one would show more."""
        d = self.distribution
        like = d if d.derived or len(d.names) < len(d.plan.terms) else None
        reusable = d.run.draws.with_errors or not d.plan.cheap_errors
        return like, d.run if reusable else None

    def explore(self, show: Iterable[str] | None = None) -> "Card":
        """This analysis in the widget. `show` is as for `bootwidget.explore`."""
        from bootwidget.ui.menus import Menus
        from bootwidget.ui.widget import Card

        like, run = self._for_card()
        shown = Show.read(show)
        menus = Menus(self.request, "data", offered=like is None and "menus" in shown)
        return Card(menus, shown, like=like, run=run)

    def save(self, path: str | PathLike[str], show: Iterable[str] | None = None) -> Path:
        """Write the card as one HTML file that works with no kernel and no network."""
        from bootwidget.ui import export
        from bootwidget.ui.job import Job
        from bootwidget.ui.settings import Settings

        like, run = self._for_card()
        settings = Settings(
            analysis=self.request,
            show=Show.read(show),
            like=like,
            B=self.B,
            n=self.request.n or len(self.distribution.plan.sample.table),
            level=self.level,
            method=self.method,
            seed=self.seed,
        )
        return export.save(path, Job(settings, run), settings)

    def __repr__(self) -> str:
        account = Account(self.choice(), self.request)
        return report.as_text(account.headings(), account.table(), self.notes)

    def _repr_html_(self) -> str:
        account = Account(self.choice(), self.request)
        return report.as_html(account.headings(), account.table(), account.figures(), self.notes)
