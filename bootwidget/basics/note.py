"""A remark on a result, and the warning that a serious one raises."""

from dataclasses import dataclass


class BootstrapWarning(UserWarning):
    """A note that makes the interval untrustworthy."""


@dataclass(frozen=True)
class Note:
    kind: str
    """A stable name, for programs."""
    text: str
    serious: bool = False
    """Whether the interval cannot be trusted. In a script such a note is also a warning."""
    terms: tuple[str, ...] = ()
    """The terms that it concerns, unless it concerns the whole result."""

    def __str__(self) -> str:
        return self.text
