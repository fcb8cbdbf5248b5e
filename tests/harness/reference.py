"""A plain, slow bootstrap of any design, written from the manual. It imports nothing of ours.

A metric is the columns that it reads, and a function from a table and (resamples, rows) weights
to (resamples, values).
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

CONTRASTS = {
    "difference": np.subtract,
    "ratio": np.divide,
    "lift": lambda arm, base: (arm - base) / np.abs(base),
}


class Metric(NamedTuple):
    columns: list[str]
    values: Callable
    is_total: bool = False


def _average(w, *columns):
    return w @ np.column_stack(columns).astype(float) / w.sum(axis=1, keepdims=True)


def mean(column):
    return Metric([column], lambda w, x: _average(w, x))


def total(column):
    return Metric([column], lambda w, x: w @ x[:, None], is_total=True)


def ratio(above, below):
    return Metric([above, below], lambda w, x, y: _average(w, x) / _average(w, y))


def ecdf(column, at):
    return Metric([column], lambda w, x: _average(w, *(x <= point for point in at)))


def quantile(column, share):
    """The least value with that share at or below it. Other definitions give a neighbour."""

    def values(w, x):
        order = np.argsort(x)
        below = np.cumsum(w[:, order], axis=1) / w.sum(axis=1, keepdims=True)
        return x[order][np.argmax(below >= share, axis=1), None]

    return Metric([column], values)


def smoother(predictor, response, at):
    def values(w, x, y):
        near = np.exp(-((x[:, None] - at) ** 2))
        return w @ (near * y[:, None]) / (w @ near)

    return Metric([predictor, response], values)


def roc(label, score, at):
    """For scores with no ties."""

    def values(w, positive, x):
        order = np.argsort(-x)
        true, false = (np.cumsum((w * own)[:, order], axis=1) for own in (positive, 1 - positive))
        true, false = true / true[:, -1:], false / false[:, -1:]
        return np.column_stack([(true * (false <= rate + 1e-12)).max(axis=1) for rate in at])

    return Metric([label, score], values)


def _solved(w, x, z):
    """The weighted least-squares line of z on x, for each resample."""
    centre = (w * x).sum(axis=1, keepdims=True) / w.sum(axis=1, keepdims=True)
    height = (w * z).sum(axis=1, keepdims=True) / w.sum(axis=1, keepdims=True)
    slope = (w * (x - centre) * z).sum(axis=1) / (w * (x - centre) ** 2).sum(axis=1)
    return lambda points: height + slope[:, None] * (np.asarray(points) - centre)


def line(response, predictor, at):
    return Metric([response, predictor], lambda w, y, x: _solved(w, x, y)(at))


def logistic(response, predictor, at):
    def values(w, y, x):
        odds = np.zeros(w.shape)
        for _ in range(6):
            p = expit(odds)
            fitted = _solved(w * p * (1 - p), x, odds + (y - p) / (p * (1 - p)))
            odds = fitted(x)
        return expit(fitted(at))

    return Metric([response, predictor], values)


def _listed(names):
    return [names] if isinstance(names, str) else list(names or [])


def _copies(d, design, B, *, sizes_vary):
    """(1 + B, rows): how often each row is in the data, and then in each resample."""
    rng, unit = np.random.default_rng(1), design.get("cluster", design.get("pair"))
    counts = d[design["counts"]].to_numpy() if "counts" in design else np.ones(len(d), int)
    units = pd.factorize(d[unit])[0] if unit else np.arange(len(d))
    parts = [] if sizes_vary else _listed(design.get("by")) + _listed(design.get("compare"))
    if "strata" in design:  # a group's share of a stratum varies
        parts = [name for name in parts if name != design.get("by")]
    apart = [name for name in parts if d.groupby(units)[name].nunique().max() == 1]
    times = np.zeros((B, units.max() + 1))
    for rows in d.groupby(_listed(design.get("strata")) + apart or units * 0).indices.values():
        own = np.unique(units[rows])
        sizes = np.ones(len(own), int) if unit else counts[own]
        times[:, own] = rng.multinomial(sizes.sum(), sizes / sizes.sum(), B) / sizes
    return counts * np.vstack([np.ones(len(d)), times[:, units]])


def _rows_in_use(d, columns, design):
    complete = d[columns].notna().all(axis=1)
    return complete.groupby(d[design["pair"]]).transform("all") if "pair" in design else complete


def _sides(d, metric, design):
    """The rows and the columns of the baseline, and then of the arm if there is one."""
    if "versus" in design:
        return [(True, [design["versus"][name] for name in metric.columns]), (True, metric.columns)]
    arms = d[design["compare"]] if "compare" in design else np.zeros(len(d))
    return [(arms == arm, metric.columns) for arm in np.unique(arms)]


def bootstrap(table, metrics, design, B):
    """(1 + B, terms): the estimates and then the replicates, by metric, group and value.

    `design` has the keywords of `bw.bootstrap`, and a comparison has two arms. `versus` maps each
    column to its counterpart.
    """
    by = _listed(design.get("by"))
    d = table.dropna(subset=by + _listed(design.get("compare")))
    d = (d[d[design["counts"]] > 0] if "counts" in design else d).reset_index(drop=True)
    sizes_vary = "weights" in design or any(metric.is_total for metric in metrics)
    w = _copies(d, design, B, sizes_vary=sizes_vary)
    w = w * d[design["weights"]].to_numpy() if "weights" in design else w
    groups = d.groupby(by).ngroup() if by else np.zeros(len(d))
    found = []
    for metric, group in itertools.product(metrics, np.unique(groups)):
        sides, values = _sides(d, metric, design), []
        used = _rows_in_use(d, [name for _, columns in sides for name in columns], design)
        for arm, columns in sides:
            rows = (used & (groups == group) & arm).to_numpy()
            values.append(metric.values(w[:, rows], *d.loc[rows, columns].to_numpy(float).T))
        base, *arm = values
        contrast = CONTRASTS[design.get("contrast", "difference")]
        found.append(contrast(arm[0], base) if arm else base)
    return np.hstack(found)
