"""The card as a widget: its traits, and how they reach the session and the page."""

import json
import threading
import uuid
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import traitlets

from bootwidget.analysis.analysis import Analysis
from bootwidget.analysis.request import Request
from bootwidget.card import export, host
from bootwidget.card.commands import RESUMED, Commands
from bootwidget.card.menus import Menus
from bootwidget.card.origins import Origins
from bootwidget.card.output import Output
from bootwidget.card.pacing import Pacer
from bootwidget.card.producer import Producer
from bootwidget.card.ranges import Ranges
from bootwidget.card.session import Session, in_background
from bootwidget.card.settings import CONTROLS, Settings, for_browser
from bootwidget.card.show import Show
from bootwidget.card.sleep import SleepingWidget
from bootwidget.card.stamp import raised_by_user
from bootwidget.card.still import still_of
from bootwidget.plots.figure import Json

if TYPE_CHECKING:
    from bootwidget.results.result import Result

_STYLE = (export.STATIC / "style.css").read_text("utf-8")
_TRAITS = (*CONTROLS, "playing")
_VIEW_DEFAULTS = {
    "term": None,
    "null": None,
    "tab": "distribution",
    "pivot": False,
    "sort": "original",
    "adjust": None,
    "alternative": "two-sided",
    "overall": False,
    "playing": True,
}


class SettingError(traitlets.TraitError, ValueError):
    """A trait was given a value that the analysis cannot take."""


class _Setting(traitlets.Any):
    """A trait that goes both ways."""

    allow_none = False
    """Otherwise traitlets would accept None without calling the validator."""

    def __init__(self) -> None:
        super().__init__()
        self.tag(sync=True, to_json=lambda value, _: for_browser(str(self.name), value))


def _same(a: object, b: object) -> bool:
    return type(a) is type(b) and a == b


def _from_python(read: Callable[["Card"], Any]) -> Any:
    """State that only Python writes. It bypasses traitlets, whose setters are not thread-safe."""
    return traitlets.Any().tag(sync=True, to_json=lambda _, card: read(card))


class Card(SleepingWidget):
    """What `explore` returns. Its traits go both ways, so they work with `link` and `observe`.

    They are `B`, `n`, `level`, `method`, `seed`, `term`, `null`, `tab`, `pivot`, `sort`, `adjust`,
    `alternative`, `overall` and `playing`.

    Example:
        >>> card = bw.explore([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], B=500, seed=1)
        >>> card.level = 0.9
        >>> card.result.level
        0.9
        >>> card.close()
    """

    _esm = (export.STATIC / "card.js").read_text("utf-8")

    B: Any = _Setting()
    n: Any = _Setting()
    level: Any = _Setting()
    method: Any = _Setting()
    seed: Any = _Setting()
    term: Any = _Setting()
    null: Any = _Setting()
    tab: Any = _Setting()
    pivot: Any = _Setting()
    sort: Any = _Setting()
    adjust: Any = _Setting()
    alternative: Any = _Setting()
    overall: Any = _Setting()
    playing: Any = _Setting()
    _frame = _from_python(lambda card: json.dumps(card._latest, separators=(",", ":")))
    """As text. Jupyter would walk through every number, and save each on a line of its own."""
    _controls = _from_python(lambda card: card._controls_json())
    _style = _from_python(lambda _: _STYLE)

    _menus: Menus
    _output: Output
    _ranges: Ranges

    def __init__(
        self,
        menus: Menus,
        show: Show,
        make_result: Callable[..., "Result"],
        analysis: Analysis | None = None,
        **view: Any,
    ) -> None:
        """Use `bootwidget.explore` to make one."""
        self._menus, self._show, self._make_result = menus, show, make_result
        self._lock, self._send_lock = threading.RLock(), threading.Lock()
        self._latest: Json | None = None
        self._output = Output()
        self._session: Session | None = None
        self._unattended = host.unattended()
        self._commands = Commands(self)
        request = menus.request
        analysis = self._fit_ranges(request, analysis)
        given = {name: getattr(request, name) for name in CONTROLS[:5]} | _VIEW_DEFAULTS | view
        values = {name: self._ranges.checked(name, value) for name, value in given.items()}
        playing = values.pop("playing")
        settings = Settings(
            analysis=request,
            show=show,
            call=menus.call(),
            all_rows=self._ranges.rows,
            paused_at=None if playing else 0,
            **values,
        )
        # The id is chosen here, so that the first state to be sent can hold it.
        super().__init__(model_id=uuid.uuid4().hex, playing=playing, **values)
        producer = Producer(settings, analysis, Pacer(), self._publish, self._publish_still)
        self._session = Session(settings, producer)
        self.on_msg(self._commands.receive)
        if host.has_kernel():
            self._session.pacer.await_view()
        self._start_work()

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        show: Iterable[str] | None,
        make_result: Callable[..., "Result"],
        **view: Any,
    ) -> "Card":
        """The card of a finished analysis."""
        shown = Show.read(show).suited_to(analysis.request)
        menus = Menus(analysis.request, Origins(), offered="menus" in shown)
        return cls(menus, shown, make_result, analysis, **view)

    def _fit_ranges(self, request: Request, analysis: Analysis | None = None) -> Analysis | None:
        """Fit the controls to an analysis. The user's own error is left for the card to show."""
        try:
            analysis = analysis or Analysis.start(request, every_method=True)
        except (Exception, SystemExit) as error:
            if not request.statistic.black_box or not raised_by_user(error):
                raise
        self._ranges = Ranges(request, analysis)
        return analysis

    def _controls_json(self) -> Json:
        show = self._show if self._ranges.has_n else self._show.without("n")
        return show.to_json(
            still=self._output.name,
            model=self._model_id,
            menus=self._menus.to_json(),
            menuChanges=self._session.settings.menu_changes if self._session else 0,
            **self._ranges.to_json(),
        )

    @traitlets.validate(*_TRAITS)
    def _validate(self, proposal: Any) -> Any:
        try:
            return self._ranges.checked(proposal.trait.name, proposal.value)
        except (TypeError, ValueError) as error:
            raise SettingError(str(error)) from None

    @traitlets.observe(*_TRAITS)
    def _follow_traits(self, _: object = None) -> None:
        """Bring the session up to date with whichever traits have been set."""
        if self._session is None:
            return
        with self._lock:
            settings = self._session.settings
            changed = {n for n in CONTROLS if not _same(getattr(self, n), getattr(settings, n))}
            toggled = self.playing != (settings.paused_at is None)
            if toggled and not self.playing:
                self._commands.pause()
            elif toggled or "B" in changed:
                self._change(paused_at=None, **RESUMED)
            elif changed & {"n", "seed"}:
                self._change(**RESUMED)
            elif changed:
                self._change()

    @property
    def _live(self) -> Session:
        assert self._session is not None
        return self._session

    def _change(self, **changes: Any) -> None:
        """Change the settings and only then the traits, so that observers see all of a change."""
        with self._lock:
            present = {name: getattr(self, name) for name in CONTROLS}
            settings = replace(self._live.settings, **present | changes)
            self._live.update(settings)
            with self.hold_trait_notifications():
                for name in changes.keys() & CONTROLS:
                    setattr(self, name, changes[name])
                self.playing = settings.paused_at is None
        self._start_work()

    def _start_work(self) -> None:
        if self._unattended and host.unattended():
            self._live.finish()
        else:
            self._live.start()

    def _publish(self, frame: Json | None = None) -> None:
        """Send a new frame, or the latest again."""
        # Some hosts, such as Shiny, refuse what a thread sends. The page then pulls the frame.
        with self._send_lock, suppress(Exception) if in_background() else nullcontext():
            if frame is not None:
                self._latest = frame | {"serial": self._latest["serial"] + 1 if self._latest else 1}
            self.send_state("_frame")
        # marimo closes the comm, and not the widget, when it runs the card's cell again.
        if getattr(self.comm, "_closed", False):
            self._live.suspend()

    def _publish_still(self, *, again: bool = False) -> None:
        with self._send_lock, suppress(Exception) if in_background() else nullcontext():
            if self._output.update(self._latest, again=again):
                self.send({"still": self._output.still})

    def _send_still(self) -> None:
        """For a page that has been reloaded, and so has missed the updates."""
        with self._send_lock:
            if self._output.still:
                self.send({"still": self._output.still})

    def set_state(self, sync_data: Json) -> None:
        """Take the browser's valid settings, and tell it the true value of whatever else it set."""
        accepted = {}
        for name in sync_data.keys() & _TRAITS:
            try:
                accepted[name] = self._ranges.checked(name, sync_data[name])
            except (TypeError, ValueError, OverflowError):
                continue
        super().set_state(accepted)
        # The null is typed as text, so the page is told how it was read.
        if corrected := (sync_data.keys() - (accepted.keys() - {"null"})) & set(self.keys):
            self.send_state(corrected)

    @property
    def result(self) -> "Result":
        """The finished Result for the present settings. It completes the run if need be.

        Example:
            >>> card = bw.explore([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], B=500, seed=1)
            >>> card.result.estimate
            7.0
            >>> card.close()
        """
        self._follow_traits()
        settings = self._live.settings
        with self._live.borrow() as producer:
            analysis, distribution = producer.result(settings)
            null = producer.null(settings)
        return self._make_result(analysis, distribution, null=null, adjust=settings.adjust)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the card as one HTML file that works with no kernel and no network.

        Returns:
            The path of the file.

        Example:
            >>> card = bw.explore([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], B=500, seed=1)
            >>> card.save("mean.html").name
            'mean.html'
            >>> card.close()
        """
        with self._live.borrow() as producer:
            return producer.save(self._live.settings, path)

    def close(self) -> None:
        """Stop the work and remove every view.

        Example:
            >>> card = bw.explore([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], B=500, seed=1)
            >>> card.close()
        """
        self._live.close()
        self._close_comms()

    def _before_sleep(self) -> None:
        # A function's resamples may have taken hours. Others are soon drawn again.
        self._live.suspend() if self._live.settings.slow else self._live.release()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if self._is_closed:
            return still_of(self._latest).bundle(), {}
        return super()._repr_mimebundle_(**options)

    def _ipython_display_(self) -> None:
        if not host.has_kernel():
            print(repr(self))
            return
        widget = None if self._is_closed else self._repr_mimebundle_()
        with self._send_lock:
            self._output.display(widget, self._latest)
        self._is_replaced = False
        host.record_showing(self)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in CONTROLS[:5])
        return f"Card({settings})"
