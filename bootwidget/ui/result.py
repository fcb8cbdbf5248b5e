"""The Result that users hold: the numbers of `Inference`, with their displays."""

from bootwidget.inference.result import Inference


class Result(Inference):
    """What `bootstrap` returns. It is immutable and can be pickled."""

    def __repr__(self) -> str:
        return str(self.summary())
