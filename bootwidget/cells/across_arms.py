"""Comparisons in one cell: clusters span the arms, or the statistic takes two samples."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints
from bootwidget.basics.contrasts import Contrast
from bootwidget.basics.lazy import lazy
from bootwidget.cells.paired import PairedArms
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.models import (
    COMPLEX_STEP,
    Model,
    SumsModel,
    TwoSampleModel,
    TwoSampleSums,
)


class SharedArms(Model):
    """Its last column is each row's arm. `arms` lists them, the baseline first.

    Its values are each arm's contrast with the baseline, and then each arm's own, in that order.
    """

    def __init__(self, inner: Model, contrast: Contrast, arms: list[int], columns: Columns) -> None:
        super().__init__(columns)
        self.inner = inner
        self.contrast = contrast
        self.members = [columns[-1] == arm for arm in arms]
        self.needs_rows, self.takes_weights = inner.needs_rows, inner.takes_weights
        self.batch, self.effort = inner.batch, inner.effort

    def compared(self, by_arm: list[Floats]) -> Floats:
        return self.contrast.with_arms(by_arm)

    def at_weights(self, weights: Floats) -> Floats:
        return self.compared([self.inner.at_weights(weights * member) for member in self.members])

    def _at(self, rows: Ints) -> Floats:
        if len(rows):
            return self.inner.at_rows(rows[None])
        return np.full((len(self.inner.estimate), 1), np.nan)

    def at_rows(self, rows: Ints) -> Floats:
        if not self.needs_rows:
            return super().at_rows(rows)
        by_arm = [
            np.hstack([self._at(one[member[one]]) for one in rows]) for member in self.members
        ]
        return self.compared(by_arm)

    @lazy
    def estimate(self) -> Floats:
        return self.at_rows(np.arange(self.rows)[None])[:, 0]


class BetweenArms(SharedArms):
    """A two-sample statistic of each arm and the baseline. The arms have no values alone."""

    inner: TwoSampleModel

    def at_weights(self, weights: Floats) -> Floats:
        baseline, *arms = self.members
        return np.concatenate([self.inner.between(weights * a, weights * baseline) for a in arms])

    def _between(self, rows: Ints) -> Floats:
        baseline, *arms = (rows[member[rows]] for member in self.members)
        return np.concatenate([self.inner.between_rows(arm, baseline) for arm in arms])

    def at_rows(self, rows: Ints) -> Floats:
        if not self.needs_rows:
            return super().at_rows(rows)
        return np.hstack([self._between(one) for one in rows])


class BetweenPairs(BetweenArms):
    """Each arm and the baseline have a model of their own rows, with a quick jackknife."""

    def __init__(
        self, inner: TwoSampleModel, contrast: Contrast, arms: list[int], columns: Columns
    ) -> None:
        super().__init__(inner, contrast, arms, columns)
        baseline, *others = self.members
        pairs = ((np.flatnonzero(arm | baseline), inner.of_pair(arm, baseline)) for arm in others)
        self.pairs = [(rows, model) for rows, model in pairs if model]
        self.trials = np.array([model.trials for _, model in self.pairs])

    def at_weights(self, weights: Floats) -> Floats:
        return np.concatenate(
            [
                model.at_weights(weights if len(rows) == self.rows else weights.take(rows, axis=1))
                for rows, model in self.pairs
            ]
        )

    def leave_one_out(self) -> Floats:
        values = np.repeat(self.estimate[:, None], self.rows, axis=1)
        for own, (rows, model) in zip(values, self.pairs, strict=True):
            own[rows] = model.leave_one_out()[0]
        return values


class BetweenSums(BetweenArms, SumsModel):
    """A two-sample function of sums. Each arm has its own copy of the features."""

    inner: TwoSampleSums
    at_weights = SumsModel.at_weights

    def features(self, rows: slice | Ints) -> Floats:
        features = self.inner.features(rows)
        return np.concatenate([features * member[rows] for member in self.members])

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        baseline, *arms = np.split(sums, len(self.members))
        return np.concatenate([self.inner.from_sums(arm, baseline) for arm in arms])

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        baseline, *arms = by_arm = sums.reshape(len(self.members), -1, *sums.shape[1:])
        gradient = np.zeros((*by_arm.shape[:2], len(arms), sums.shape[-1]))
        steps = np.eye(len(baseline))[..., None, None] * (COMPLEX_STEP * 1j)
        for feature, step in enumerate(steps):
            for term, arm in enumerate(arms):
                for own, nudged in (
                    (0, (arm, baseline + step)),
                    (1 + term, (arm + step, baseline)),
                ):
                    gradient[own, feature, term] = self.inner.from_sums(*nudged).imag[0]
        return gradient.reshape(len(sums), len(arms), -1) / COMPLEX_STEP


class SharedSums(SharedArms, SumsModel):
    """Each arm has its own copy of the features, and its own row count."""

    cheap = False
    _counts_rows = True

    def __init__(
        self, inner: SumsModel, contrast: Contrast, arms: list[int], columns: Columns
    ) -> None:
        super().__init__(inner, contrast, arms, columns)
        self._own = [inner.centred_on(member) for member in self.members]

    at_weights = SumsModel.at_weights

    def features(self, rows: slice | Ints) -> Floats:
        parts = []
        for model, member in zip(self._own, self.members, strict=True):
            features = model.features(rows)
            parts.append(features * member[rows])
            if self._counts_rows:
                parts.append(member[rows][None, None])
        return np.concatenate(parts)

    def _by_arm(self, sums: Floats, count: Floats) -> list[tuple[SumsModel, Floats, Floats]]:
        parts = np.split(sums, len(self._own))
        return [(model, x[:-1], x[-1, 0]) for model, x in zip(self._own, parts, strict=True)]

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return self.compared([model.from_sums(*arm) for model, *arm in self._by_arm(sums, count)])

    def count_slope(self, gradient: Floats, sums: Floats, count: Floats) -> Floats:
        return np.zeros(gradient.shape[1:])

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        values, gradients = [], []
        for model, *arm in self._by_arm(sums, count):
            gradient = model.gradient(*arm)
            if self._counts_rows:
                gradient = np.concatenate([gradient, [model.count_slope(gradient, *arm)]])
            gradients.append(gradient)
            values.append(model.from_sums(*arm))
        by_term = []
        for arm_number in range(1, len(values)):
            of_arm, of_baseline = self.contrast.slopes(values[arm_number], values[0])
            parts = [np.zeros_like(gradient) for gradient in gradients]
            parts[0] = of_baseline * gradients[0]
            parts[arm_number] = of_arm * gradients[arm_number]
            by_term.append(np.concatenate(parts))
        for arm_number, gradient in enumerate(gradients):
            parts = [np.zeros_like(gradient)] * len(gradients)
            parts[arm_number] = gradient
            by_term.append(np.concatenate(parts))
        return np.concatenate(by_term, axis=1)


class PairedSums(SharedSums):
    """The arms of complete pairs share the rows equally, so none needs a count of its own."""

    _counts_rows = False

    def _by_arm(self, sums: Floats, count: Floats) -> list[tuple[SumsModel, Floats, Floats]]:
        parts = zip(self._own, np.split(sums, len(self._own)), strict=True)
        return [(model, own, count / len(self._own)) for model, own in parts]

    def count_slope(self, gradient: Floats, sums: Floats, count: Floats) -> Floats:
        return self._own[0].count_slope(gradient, sums, count)


def _fit(
    fit: Callable[[Columns], Model],
    contrast: Contrast,
    arms: list[int],
    paired: bool,
    columns: Columns,
) -> Model:
    inner = fit(columns[:-1])
    if isinstance(inner, TwoSampleSums):
        return BetweenSums(inner, contrast, arms, columns)
    if isinstance(inner, TwoSampleModel):
        paired_off = type(inner).of_pair is not TwoSampleModel.of_pair
        return (BetweenPairs if paired_off else BetweenArms)(inner, contrast, arms, columns)
    if isinstance(inner, SumsModel):
        return (PairedSums if paired else SharedSums)(inner, contrast, arms, columns)
    if paired and not inner.needs_rows:
        return PairedArms(fit, contrast, arms, columns)
    return SharedArms(inner, contrast, arms, columns)


def across_arms(
    statistic: Statistic, contrast: Contrast, arms: list[int], *, paired: bool = False
) -> Statistic:
    return replace(
        statistic, fit=partial(_fit, statistic.fit, contrast, arms, paired), stacks=False
    )
