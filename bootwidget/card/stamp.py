"""What every frame says of itself, and the frame that shows an error."""

import traceback
from pathlib import Path

from bootwidget.card.settings import Settings
from bootwidget.plots.figure import Json

_PACKAGE = str(Path(__file__).parents[1])
_LONGEST_ERROR = 1_000


def header(settings: Settings, *, busy: bool) -> Json:
    """The page drops a frame of another n or seed: its run has been replaced."""
    return {"n": settings.n, "seed": str(settings.seed), "busy": busy}


def stamp(settings: Settings) -> Json:
    """By its `settings`, the page knows whether a frame is true of the controls as they stand."""
    code = settings.code() if "code" in settings.show else ""
    return {"settings": settings.to_json(), "code": code}


def raised_by_user(error: BaseException) -> bool:
    return not traceback.extract_tb(error.__traceback__)[-1].filename.startswith(_PACKAGE)


def message_frame(settings: Settings, text: str) -> Json:
    """In place of a picture."""
    title = settings.call.title if settings.call else "Bootstrap"
    return header(settings, busy=False) | {"title": title, "error": text}


def error_frame(settings: Settings, error: BaseException) -> Json:
    text = f"{type(error).__name__}: {error}" if raised_by_user(error) else str(error)
    hints = [str(hint)[:_LONGEST_ERROR] for hint in getattr(error, "__notes__", ())]
    return message_frame(settings, " ".join([text[:_LONGEST_ERROR], *hints]))
