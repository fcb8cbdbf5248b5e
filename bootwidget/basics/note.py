"""A remark on a result, and the warning that a serious one raises."""

from dataclasses import dataclass


class BootstrapWarning(UserWarning):
    """The warning for a note that makes the interval untrustworthy.

    Example:
        >>> import warnings
        >>> warnings.simplefilter("ignore", bw.BootstrapWarning)
    """


@dataclass(frozen=True)
class Note:
    """A remark on a result: what is wrong or worth knowing, and what to do.

    Example:
        >>> note = bw.bootstrap(range(50), "max", seed=1).notes[0]
        >>> note.serious
        True
    """

    kind: str
    """A stable name, for programs."""
    text: str
    serious: bool = False
    """Whether the interval cannot be trusted. In a script such a note is also a warning."""
    terms: tuple[str, ...] = ()
    """The terms that it concerns, unless it concerns the whole result."""

    def __str__(self) -> str:
        return self.text
