"""The card as a widget: its traits, and the messages that the browser may send."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import anywidget
import traitlets

from bootwidget.analysis.analysis import Analysis
from bootwidget.analysis.request import Request
from bootwidget.basics.seeds import new_seed
from bootwidget.card import export, host
from bootwidget.card.frames import raised_by_user
from bootwidget.card.menus import Menus
from bootwidget.card.pacing import Pacer
from bootwidget.card.producer import Producer
from bootwidget.card.ranges import Ranges
from bootwidget.card.session import Session
from bootwidget.card.settings import Settings
from bootwidget.card.show import Show
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.figure import Json

if TYPE_CHECKING:
    from bootwidget.results.result import Result

_SETTINGS = ("B", "n", "level", "method", "seed", "term", "null", "tab", "pivot")
_VIEW_DEFAULTS = {
    "term": None,
    "null": None,
    "tab": "distribution",
    "pivot": False,
    "playing": True,
}


class SettingError(traitlets.TraitError, ValueError):
    """A trait was given a value that the analysis cannot take."""


def _setting(to_json: Callable[[Any], Any] = lambda value: value) -> Any:
    return traitlets.Any().tag(sync=True, to_json=lambda value, _: to_json(value))


def _from_python(read: Callable[["Card"], Any]) -> Any:
    """State that only Python writes. It bypasses traitlets, whose setters are not thread-safe."""
    return traitlets.Any().tag(sync=True, to_json=lambda _, card: read(card))


class Card(anywidget.AnyWidget):
    """What `explore` returns. Its traits go both ways, so they work with `link` and `observe`."""

    _esm = (export.STATIC / "card.js").read_text("utf-8")
    _css = (export.STATIC / "style.css").read_text("utf-8")

    B = _setting()
    n = _setting()
    level = _setting()
    method = _setting()
    seed = _setting(lambda seed: seed if seed < 2**53 else str(seed))
    term = _setting()
    null = _setting(lambda null: null if null is None or isinstance(null, float) else str(null))
    tab = _setting()
    pivot = _setting()
    playing = _setting()
    _frame = _from_python(lambda card: card._latest)
    _controls = _from_python(lambda card: card._controls_json())

    _menus: Menus
    _ranges: Ranges

    _COMMANDS: ClassVar[dict[str, tuple[type, ...]]] = {
        "pull": (int,),
        "watch": (bool,),
        "add": (int,),
        "step": (),
        "clear": (),
        "replay": (),
        "reseed": (),
        "menu": (str, int),
    }

    def __init__(
        self,
        menus: Menus,
        show: Show,
        make_result: Callable[[Analysis, Distribution], "Result"],
        analysis: Analysis | None = None,
        **view: Any,
    ) -> None:
        """Use `bootwidget.explore` to make one."""
        self._menus, self._show, self._make_result = menus, show, make_result
        self._lock, self._send_lock = threading.RLock(), threading.Lock()
        self._latest: Json | None = None
        self._still = host.Still("<p>Resampling…</p>")
        self._session: Session | None = None
        self._batching = False
        request = menus.request
        analysis = self._fit_ranges(request, analysis)
        given = {name: getattr(request, name) for name in _SETTINGS[:5]} | _VIEW_DEFAULTS | view
        values = {name: self._ranges.checked(name, value) for name, value in given.items()}
        playing = values.pop("playing")
        settings = Settings(analysis=request, show=show, paused_at=None if playing else 0, **values)
        super().__init__(playing=playing, **values)
        producer = Producer(settings, analysis, Pacer(), self._publish, self._still.update)
        self._session = Session(settings, producer)
        self.on_msg(self._receive)
        if host.request():
            self._session.pacer.await_view()
        self._start_work()

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        show: Iterable[str] | None,
        make_result: Callable[[Analysis, Distribution], "Result"],
    ) -> "Card":
        """The card of a finished analysis."""
        shown = Show.read(show).suited_to(analysis.request)
        menus = Menus(analysis.request, "data", offered="menus" in shown)
        return cls(menus, shown, make_result, analysis)

    def _fit_ranges(self, request: Request, analysis: Analysis | None = None) -> Analysis | None:
        """Fit the controls to an analysis. The user's own error is left for the card to show."""
        try:
            analysis = analysis or Analysis.start(request, every_method=True)
        except Exception as error:
            if not request.statistic.black_box or not raised_by_user(error):
                raise
        self._ranges = Ranges(request, analysis)
        return analysis

    def _controls_json(self) -> Json:
        menus = self._menus.to_json()
        return self._show.to_json(still=self._still.name, menus=menus, **self._ranges.to_json())

    @traitlets.validate(*_SETTINGS, "playing")
    def _validate(self, proposal: Any) -> Any:
        try:
            return self._ranges.checked(proposal.trait.name, proposal.value)
        except (TypeError, ValueError) as error:
            raise SettingError(str(error)) from None

    @traitlets.observe(*_SETTINGS, "playing")
    def _follow(self, change: Any) -> None:
        with self._lock:
            if self._session is None or self._batching:
                return
        if change.name == "playing":
            self._change(
                paused_at=None if change.new else self._session.pacer.shown, stepping=False
            )
        elif change.name == "B":
            self._change({"playing": True}, paused_at=None, stepping=False)
        elif change.name in ("n", "seed"):
            self._change(stepping=False)
        else:
            self._change()

    @property
    def _live(self) -> Session:
        assert self._session is not None
        return self._session

    def _change(self, traits: Json | None = None, **others: Any) -> None:
        """Set some traits, then hand all the settings to the session at once."""
        with self._lock:
            self._batching = True
            try:
                for name, value in (traits or {}).items():
                    setattr(self, name, value)
            finally:
                self._batching = False
            present = {name: getattr(self, name) for name in _SETTINGS}
            self._live.update(replace(self._live.settings, **present, **others))
        self._start_work()

    def _start_work(self) -> None:
        if host.unattended():
            self._live.finish()
        else:
            self._live.start()

    def _publish(self, frame: Json | None = None) -> None:
        """Send a new frame, or the latest again."""
        with self._send_lock:
            if frame is not None:
                serial = self._latest["serial"] + 1 if self._latest else 1
                code = (
                    self._menus.code(self._live.settings, self._ranges.rows)
                    if "code" in self._show
                    else ""
                )
                self._latest = frame | {"serial": serial, "code": code}
            self.send_state("_frame")

    def set_state(self, sync_data: Json) -> None:
        """Take the browser's valid settings, and tell it the true value of whatever else it set."""
        accepted = {}
        for name in sync_data.keys() & {*_SETTINGS, "playing"}:
            try:
                accepted[name] = self._ranges.checked(name, sync_data[name])
            except (TypeError, ValueError, OverflowError):
                continue
        super().set_state(accepted)
        if refused := (sync_data.keys() - accepted.keys()) & set(self.keys):
            self.send_state(refused)

    def _receive(self, _: object, message: object, buffers: object) -> None:
        match message:
            case {"do": str(name), "with": list(values)}:
                if tuple(map(type, values)) == self._COMMANDS.get(name):
                    getattr(self, f"_do_{name}")(*values)

    def _do_pull(self, seen: int) -> None:
        """The page asks for a frame, since a host may lack threads or drop what they send."""
        before = self._latest
        self._live.pull()
        idle, latest = self._live.idle, self._latest
        fresh = latest is not None and latest["serial"] != seen
        if fresh and latest is before:
            self._publish()
        self.send({"idle": idle, "fresh": fresh})

    def _do_watch(self, animated: bool) -> None:
        self._live.view_opened(animated=animated)

    def _do_add(self, more: int, *, stepping: bool = False) -> None:
        paused_at = self._live.settings.paused_at
        count = (self._live.pacer.shown if paused_at is None else paused_at) + more
        if more > 0 and count <= self._ranges.max_B:
            goal = self.B if self.B != "auto" else (self._latest or {}).get("goal", 2)
            self._change(
                {"playing": False, "B": max(goal, count)}, paused_at=count, stepping=stepping
            )

    def _do_step(self) -> None:
        self._do_add(1, stepping=True)

    def _do_clear(self) -> None:
        self._change({"playing": False}, paused_at=0, stepping=False)

    def _do_replay(self) -> None:
        replays = self._live.settings.replays + 1
        self._change({"playing": True}, paused_at=None, stepping=False, replays=replays)

    def _do_reseed(self) -> None:
        self.seed = new_seed()

    def _do_menu(self, name: str, index: int) -> None:
        with self._lock:
            if not self._menus.choose(name, index):
                return
            all_rows = self.n == self._ranges.rows
            try:
                analysis = self._menus.analysis()
                n = self.n if analysis.populations else None
                self._fit_ranges(analysis.replace(B=2, n=n, seed=self.seed))
            except Exception as error:  # the user's own function may raise anything
                self._change(problem=error)
                return
            finally:
                self.send_state("_controls")
            n = min(self.n, self._ranges.rows or self.n)
            B = self.B if self.B == "auto" else min(self.B, self._ranges.max_B)
            traits = {"n": self._ranges.rows if all_rows else n, "B": B, "term": None, "null": None}
            self._change(traits, analysis=analysis, stepping=False, problem=None)

    @property
    def result(self) -> "Result":
        """The finished Result for the present settings. It completes the run if need be."""
        with self._live.turn() as producer:
            found = producer.result(self._live.settings)
        return self._make_result(*found)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the card as one HTML file that works with no kernel and no network."""
        with self._live.turn() as producer:
            return producer.save(self._live.settings, path)

    def close(self) -> None:
        """Stop the work and remove every view."""
        # The garbage collector closes a card again, at moments when it is not safe to do any work:
        # on Python 3.11, setting NumPy's error state there can corrupt the interrupted thread's.
        if getattr(self, "_session", None) and self.comm is not None:
            self._live.close()
            self.layout.close()
        super().close()

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_() or ({}, {})
        host.show(data, metadata=metadata)
        self._still.display()
        host.displace(self)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={getattr(self, name)!r}" for name in _SETTINGS[:5])
        return f"Card({settings})"
