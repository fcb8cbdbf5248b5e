"""The commands that the page may send to a card, and what each does."""

from typing import TYPE_CHECKING

from bootwidget.basics.seeds import new_seed
from bootwidget.plots.figure import Json

if TYPE_CHECKING:
    from bootwidget.card.widget import Card

RESUMED = {"halted": False, "stepping": False}
_ARGUMENT_TYPES: dict[str, tuple[type, ...]] = {
    "pull": (int,),
    "watch": (bool,),
    "unwatch": (),
    "pause": (),
    "add": (int,),
    "step": (),
    "clear": (),
    "replay": (),
    "reseed": (),
    "menu": (str, int),
}


class Commands:
    """One card's commands. A message with any other name or arguments is ignored."""

    def __init__(self, card: "Card") -> None:
        self._card = card
        self._misses_pushes = False

    def receive(self, _: object, message: object, buffers: object) -> None:
        match message:
            case {"do": str(name), "with": list(values)}:
                if tuple(map(type, values)) == _ARGUMENT_TYPES.get(name):
                    getattr(self, name)(*values)

    def pull(self, seen: int) -> None:
        """The page asks for a frame, since a host may lack threads or drop what they send."""
        card = self._card
        before = card._latest
        card._live.pull()
        idle, latest = card._live.idle, card._latest
        fresh = latest is not None and latest["serial"] != seen
        if fresh and latest is before:
            self._misses_pushes = True
            card._publish()
        if idle and self._misses_pushes:
            self._misses_pushes = False
            card._publish_still(again=True)
        card.send({"idle": idle, "fresh": fresh})

    def watch(self, animated: bool) -> None:
        card = self._card
        card._views += 1
        card._live.view_opened(animated=animated)
        card._live.start()
        card._send_still()

    def unwatch(self) -> None:
        card = self._card
        card._views = max(0, card._views - 1)
        if not card._views:
            card._live.suspend()
            card._sleep_if_unused()

    def pause(self) -> None:
        card = self._card
        card._change(paused_at=card._live.pacer.shown, halted=True, stepping=False)

    def add(self, more: int, *, stepping: bool = False) -> None:
        card = self._card
        paused_at = card._live.settings.paused_at
        count = (card._live.pacer.shown if paused_at is None else paused_at) + more
        if more > 0 and count <= card._ranges.max_B:
            goal = card.B if card.B != "auto" else (card._latest or {}).get("goal", 2)
            card._change(B=max(goal, count), paused_at=count, halted=False, stepping=stepping)

    def step(self) -> None:
        self.add(1, stepping=True)

    def clear(self) -> None:
        self._card._change(paused_at=0, stepping=False)

    def replay(self) -> None:
        card = self._card
        card._change(paused_at=None, replays=card._live.settings.replays + 1, **RESUMED)

    def reseed(self) -> None:
        self._card.seed = new_seed()

    def menu(self, name: str, index: int) -> None:
        card = self._card
        with card._lock:
            if card._menus.choose(name, index):
                count = card._live.settings.menu_changes + 1
                changes = {"call": card._menus.call(), "menu_changes": count}
                card._change(**changes, **self._chosen_analysis(), **RESUMED)
                card.send_state("_controls")

    def _chosen_analysis(self) -> Json:
        """The settings that follow from a choice in the menus."""
        card = self._card
        all_rows = card.n == card._ranges.rows
        try:
            analysis = card._menus.analysis()
            n = card.n if analysis.populations else None
            begun = card._fit_ranges(analysis.replace(B=2, n=n, seed=card.seed))
        except Exception as error:  # the card shows it, and the menus can still be changed
            return {"problem": error, "term": None, "null": None}
        rows = card._ranges.rows
        card._live.offer((analysis, n or rows, card.seed), begun)
        return {
            "analysis": analysis,
            "problem": None,
            "all_rows": rows,
            "n": rows if all_rows or not card._ranges.has_n else min(card.n, rows or card.n),
            "B": card.B if card.B == "auto" else min(card.B, card._ranges.max_B),
            "term": None,
            "null": None,
        }
