"""The attributes of a Result: its numbers and its settings."""

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.arrays import Array
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.notes import Note
from bootwidget.results import tables
from bootwidget.results.readings import Readings

_OTHER_NAMES = {
    "interval()": "ci conf_int confint confidence_interval low high",
    "test().pvalue": "pvalue pvalues p_value p",
    "se": "standard_error bse stderr",
    "estimate": "statistic params",
    "replicates": "bootstrap_distribution",
    "summary()": "to_frame to_pandas to_csv",
}
"""For each of ours, what SciPy, statsmodels and pandas would lead one to try."""


class Estimates:
    """The read-only attributes of a `Result`."""

    _readings: Readings

    if not TYPE_CHECKING:  # type checkers would take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            for ours, others in _OTHER_NAMES.items():
                if name in others.split():
                    raise AttributeError(f"A Result has no {name!r}. Use .{ours} for that.")
            return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A Result is immutable: call bootstrap again to change {name}.")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    @property
    def _analysis(self) -> Analysis:
        return self._readings.analysis

    @property
    def _distribution(self) -> Distribution:
        return self._readings.distribution

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the numbers that were estimated.

        Example:
            >>> r = bw.bootstrap({"x": range(40), "g": ["a", "b"] * 20}, by="g", seed=1)
            >>> r.terms
            ('a', 'b')
        """
        return self._distribution.names

    @property
    def estimate(self) -> Any:
        """The statistic on the data.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.estimate
            7.0
        """
        return tables.typed(self._distribution, self._distribution.estimate)

    @property
    def se(self) -> Any:
        """The standard deviation of the replicates.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> round(r.se)
            1
        """
        return tables.typed(self._distribution, self._distribution.se, differences=True)

    @property
    def bias(self) -> Any:
        """The mean of the replicates less the estimate.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> abs(r.bias) < 0.1
            True
        """
        return tables.typed(self._distribution, self._distribution.bias, differences=True)

    @property
    def replicates(self) -> Array:
        """Read-only, in the order drawn, NaN where failed: (B,), or (B, terms) with several.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.replicates.shape
            (10000,)
        """
        return tables.replicates(self._distribution.terms, self._distribution.replicates)

    @property
    def n(self) -> int | None:
        """The rows in use, by the metric that has most. None after `from_replicates`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.n
            10
        """
        parts = self._distribution.parts()
        return max(part.estimand.rows_in(part.cells) for _, part in parts) or None

    @property
    def B(self) -> int:  # noqa: N802
        """The number of resamples.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.B
            10000
        """
        return self._distribution.B

    @property
    def seed(self) -> int | None:
        """The seed that gives this result again. None after `from_replicates`.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.seed
            1
        """
        request = self._analysis.request
        return None if request.stored else request.seed

    @property
    def level(self) -> float:
        """The confidence level that is reported unless another is asked for.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.level
            0.95
        """
        return self._analysis.request.level

    @property
    def method(self) -> str:
        """The name of the method asked for. `interval().method` names what `"auto"` picked.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.method
            'auto'
        """
        return self._analysis.request.method

    @property
    def dropped(self) -> int:
        """The rows dropped for a missing value, by the metric that lost most.

        Example:
            >>> bw.bootstrap([*range(30), None], seed=1).dropped
            1
        """
        samples = (part.estimand.sample for _, part in self._distribution.parts())
        return max(sample.given_dropped if sample else 0 for sample in samples)

    @property
    def failed(self) -> Any:
        """The number of resamples on which the statistic was undefined.

        Example:
            >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
            >>> r.failed
            0
        """
        return tables.by_term(self.terms, self._distribution.failed)

    @property
    def block_length(self) -> Any:
        """The mean length of a block under `bw.blocks()`, and otherwise 1.

        Example:
            >>> bw.bootstrap(np.sin(np.arange(200)), scheme=bw.blocks(5), seed=1).block_length
            5.0
        """
        lengths = [term.block_length for term in self._distribution.terms]
        return tables.by_term(self.terms, np.array(lengths, dtype=np.float64))

    @property
    def notes(self) -> tuple[Note, ...]:
        """A tuple of `Note`s: what to know before relying on the interval, serious ones first.

        Example:
            >>> r = bw.bootstrap(range(50), "max", seed=1)
            >>> r.notes[0].serious
            True
        """
        return self._readings.own.notes
