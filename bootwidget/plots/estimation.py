"""The estimation plot: the arms' rows, beside each effect's distribution and interval."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.data.table import UNNAMED
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import is_missing, kind_of, label_of, measure, plain
from bootwidget.intervals.arms import two_values
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Arm, Estimand, Term
from bootwidget.plots import arm_rows
from bootwidget.plots.arm_rows import MOST_DOTS, ArmRows
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Mark, dots, lines
from bootwidget.plots.histogram import natural_range
from bootwidget.plots.labels import short_labels
from bootwidget.plots.notation import Notation, time_unit_for

MOST_BY_DEFAULT = 4
"""With more effects than this, a forest is easier to read."""
_MOST_EFFECTS = 12
_HEIGHT = 300
_LEAST_ALIGNED_PIXELS = 33
"""An effect whose distribution would fill less of the rows' axis gets an axis of its own."""
_TICK_CHARACTERS = 56


def refusal(estimand: Estimand, term: Term) -> str | None:
    """Why there are no arms' rows to draw."""
    if estimand.sample is None:
        return "it needs the data, and only replicates were given"
    if not estimand.design.compare or len(term.arms) != 2:
        return "it shows a comparison of arms, made with compare= or versus="
    columns = list(estimand.sample.table.columns.values())
    shares = estimand.quantity.family == "proportion"
    if estimand.parts > 1 or len(columns) > 1 or columns[0].ndim > 1:
        return "it shows one value of one column, and this statistic reads or gives several"
    if not shares and kind_of(columns[0][:1_000]) == "category":
        return "it shows numbers, and this column holds categories"
    return None


def suits(d: Distribution) -> bool:
    """Whether it is the picture to draw unless another is asked for."""
    one_metric = all(term.estimand is d.estimand for term in d.terms)
    return one_metric and len(d) <= MOST_BY_DEFAULT and not refusal(d.estimand, d.terms[0])


def _ticks(places: Sequence[float], labels: Sequence[str], room: float) -> list[tuple[float, str]]:
    """Each line of each label is cut to its share of the `room`, in characters."""
    most = max(9, int(room / len(labels)))

    def cut(line: str) -> str:
        return line if len(line) <= most else f"{line[: most - 4]}…{line[-3:]}"

    return [
        (x, "\n".join(map(cut, label.split("\n")))) for x, label in zip(places, labels, strict=True)
    ]


class _Estimation:
    """The two figures of one metric."""

    def __init__(self, d: Distribution, endpoints: Floats, digits: Sequence[Digits]) -> None:
        self._d, self._endpoints, self._digits = d, endpoints, digits
        estimand, quantity = d.estimand, d.estimand.quantity
        assert estimand.sample is not None
        self._sample, self._paired = estimand.sample, estimand.design.pair is not None
        self._shares = quantity.family == "proportion" or (two_values(d) == (0, 1)).all()
        self._column, value_type = self._read_column()
        self._locates = self._shares or (
            quantity.dimension == "location" and value_type == estimand.arm_value_type
        )
        """Whether an arm's value is a place on the axis of its rows."""
        self._notation = Notation.of(value_type)
        if self._locates:
            self._notation = digits[0].notation.of_arms(d.terms[0])
        if self._shares:
            self._notation = replace(self._notation, percent="%")
        self._ranges = [natural_range(values) for values in d.replicates]
        self._groups = self._arms_by_group()
        self._arms = [arm for group in self._groups for arm in group]
        self._large = max(arm.size for arm in self._arms) > MOST_DOTS

    def _read_column(self) -> tuple[Floats | None, ValueType]:
        if self._shares:
            return None, ValueType()
        (column,) = self._sample.table.columns.values()
        known, values = ~is_missing(column), np.full(len(column), np.nan)
        values[known], value_type = measure(plain(column[known]))
        return np.where(np.isfinite(values), values, np.nan), value_type

    def _rows(self, arm: Arm, names: tuple[str, str], x: float, *, baseline: bool) -> ArmRows:
        cell, members, pair = arm.cell, arm.members(), self._d.estimand.design.pair
        if pair:
            members = members[np.argsort(pair.codes[cell.source_rows(members)], kind="stable")]
        copies = (
            np.ones(len(members)) if cell.layout.copies is None else cell.layout.copies[members]
        )
        if (size := round(copies.sum())) <= MOST_DOTS:
            members, copies = np.repeat(members, copies.astype(np.intp)), np.ones(size)
        if self._column is None:
            values = cell.columns[0][members]
        else:
            values = self._column[cell.source_rows(members)]
        mass = copies if cell.weights is None else copies * cell.weights[members]
        return ArmRows(
            *names, x, "other" if baseline else "accent", values, mass, size, arm.estimate
        )

    def _arms_by_group(self) -> list[list[ArmRows]]:
        """Each group's baseline, and then its other arms."""
        by_group: dict[object, list[Term]] = {}
        for term in self._d.terms:
            by_group.setdefault(term.keys.group, []).append(term)
        groups, x = [], 0.0
        for group, terms in by_group.items():
            prefix = label_of(group) if len(by_group) > 1 else ""
            named = [(terms[0].arms[1], terms[0].keys.baseline)]
            named += [(term.arms[0], term.keys.arm) for term in terms]
            groups.append(
                [
                    self._rows(arm, (prefix, label_of(level)), x + place, baseline=not place)
                    for place, (arm, level) in enumerate(named)
                ]
            )
            x += len(named) + 0.3
        return groups

    def _extent_of_rows(self) -> list[float]:
        if self._shares:
            return [0, 1 if self._paired else min(1, 1.3 * max(a.estimate for a in self._arms))]
        shares = [0.005, 0.995] if self._large else [0, 1]
        extent = [value for arm in self._arms for value in arm.quantiles(shares)]
        return extent + [arm.estimate for arm in self._arms] * bool(self._locates)

    def _alignment(self) -> tuple[float, float] | None:
        """The slope and intercept that take an effect to the height of its arm, if any do."""
        contrast, baseline = self._d.estimand.contrast, self._arms[0].estimate
        if not (contrast and self._locates) or len(self._groups) > 1:
            return None
        if not contrast.relative:
            return 1.0, baseline
        return (baseline, baseline * (1 - contrast.null)) if baseline > 0 else None

    def _axes(self, height: int) -> tuple[Axis, Axis, bool]:
        """Those of the rows and of the effects, and whether equal heights mean the same."""
        d, rows = self._d, self._extent_of_rows()
        effects = np.array([*np.ravel(self._ranges), *d.estimate, *self._endpoints.ravel()])
        effects = np.append(effects[np.isfinite(effects)], d.terms[0].null)
        name, notation = self._sample.table.names[0], self._digits[0].notation
        unnamed = "Share of rows" if self._shares else "Value"
        title = unnamed if name == UNNAMED or self._sample.wide else str(name)
        if self._shares and (category := d.terms[0].keys.metric) not in (None, title):
            title = f"{title}: {category}"
        if self._notation.kind == "duration" and not self._notation.time_unit:
            self._notation = replace(self._notation, time_unit=time_unit_for(max(map(abs, rows))))
        title = self._notation.with_unit(title)
        quantity, contrast = d.estimand.quantity, d.estimand.contrast
        effect = f"{contrast.heading} {quantity.label}" if contrast else quantity.label
        effect = notation.with_unit(effect[0].upper() + effect[1:])
        if alignment := self._alignment():
            slope, intercept = alignment
            if height * slope * np.ptp(effects) > _LEAST_ALIGNED_PIXELS * np.ptp(rows):
                left = self._axis_of_rows([*rows, *(slope * effects + intercept)], title)
                low, high = ((end - intercept) / slope for end in (left.low, left.high))
                return left, Axis.over(notation, low, high, effect, 6), True
        return self._axis_of_rows(rows, title), Axis.around(notation, effects, effect, 6), False

    def _axis_of_rows(self, values: list[float], title: str) -> Axis:
        axis = Axis.around(self._notation, values, title, 6)
        if self._shares and min(values) >= 0:  # bars stand on the axis
            return Axis.over(self._notation, 0, axis.high, title, 6)
        return axis

    def _marks_of_rows(self, axis: Axis) -> Iterator[Mark]:
        arms, size = self._arms, max(abs(axis.low), abs(axis.high))
        digits = Digits(self._notation, size, (axis.high - axis.low) / 50)
        if self._shares:
            for arm in arms:
                yield from arm_rows.share_bar(arm, digits, whole=self._paired)
            for group in self._groups if self._paired else ():
                yield from arm_rows.flows(group, digits)
            return
        if self._large:
            yield from (arm_rows.violin(arm, axis) for arm in arms)
        elif self._paired:
            yield from (mark for group in self._groups for mark in arm_rows.joined(group, digits))
        else:
            yield from (arm_rows.swarm(arm, axis, digits, len(arms)) for arm in arms)
        of_mean = self._d.estimand.quantity.name in ("mean", "cohens_d", "hedges_g")
        mirrored = self._paired and not self._large
        yield from arm_rows.summaries(arms, digits, of_mean=of_mean, mirrored=mirrored)

    def _marks_of_effects(self, axis: Axis, labels: list[str], key: str) -> Iterator[Mark]:
        d, places = self._d, np.arange(len(self._d), dtype=np.float64)
        for x, values, extent in zip(places, d.replicates, self._ranges, strict=True):
            y, density = arm_rows.silhouette(values[np.isfinite(values)], None, *extent)
            outline = x + 0.42 * np.pad(density, 1), np.pad(y, 1, "edge")
            yield arm_rows.outline(*outline, "accent", opacity=0.5, name=key and "Resamples")
        spans = np.clip(self._endpoints, axis.low, axis.high)
        yield lines(places[:, None], spans, "ink", width=3, name=key)
        rows = zip(labels, self._digits, d.estimate, self._endpoints, strict=True)
        texts = tuple(f"{name}: {own.with_span(value, pair)}" for name, own, value, pair in rows)
        yield dots(places, d.estimate, "ink", 10, texts=texts)

    def figures(self, key: str, height: int) -> list[Figure]:
        d, arms, (left, right, aligned) = self._d, self._arms, self._axes(height)
        share = min(0.42, 0.3 + 0.04 * len(d))
        names = [f"{arm.group}\n{arm.name}\nn = {arm.size:,}".lstrip("\n") for arm in arms]
        ticks = _ticks([arm.x for arm in arms], names, _TICK_CHARACTERS)
        across = Axis(-0.5, arms[-1].x + 0.6, ticks)
        labels = short_labels(d.terms)
        names = [label.replace(" vs ", "\nvs ") for label in labels]
        beside = Axis(-0.45, len(d) - 0.3, _ticks(range(len(d)), names, _TICK_CHARACTERS * 0.6))
        guide = {"width": 1, "dashed": True}
        of_rows, of_effects = (
            [],
            [lines([beside.low, beside.high], [d.terms[0].null] * 2, "muted", **guide)],
        )
        if aligned:
            shown = arms[: 2 if len(d) == 1 else 1]
            heights = [[arm.estimate] for arm in shown]
            of_rows.append(lines([[a.x, across.high] for a in shown], heights, "muted", **guide))
            if len(d) == 1:
                of_effects.append(lines([beside.low, 0], d.estimate[:, None], "muted", **guide))
        of_rows += self._marks_of_rows(left)
        of_effects += self._marks_of_effects(right, labels, key)
        return [
            Figure(left.title, across, left, of_rows, height=height),
            Figure(right.title, beside, right, of_effects, height=height, beside=share),
        ]


def estimation_figures(
    d: Distribution, endpoints: Floats, digits: Sequence[Digits], key: str, height: int = _HEIGHT
) -> list[Figure]:
    """Two figures side by side for each metric. `key` names the intervals in a legend."""
    figures = []
    for places, part in d.parts():
        reason = refusal(part.estimand, part.terms[0])
        if len(part) > _MOST_EFFECTS:
            reason = reason or f"{len(part):,} effects are too many for it"
        if reason:
            raise ValueError(
                f'There is no estimation plot of {part.names[0]!r}: {reason}. Use kind="forest".'
            )
        figures += _Estimation(part, endpoints[places], [digits[i] for i in places]).figures(
            key, height
        )
    return figures
