"""Which of a plan's terms lie along a curve, and where."""

from collections.abc import Hashable

import pandas as pd

from bootwidget.data.grid import Grid, grid_of
from bootwidget.data.table import UNNAMED
from bootwidget.data.values import label_of
from bootwidget.engine.plan import Plan
from bootwidget.intervals.term import Along
from bootwidget.statistics.several import joined


def _grid_of_groups(plan: Plan) -> Grid | None:
    if (by := plan.design.by) is None:
        return None
    columns = plan.sample.roles["by"].columns
    names = (name[-1] if isinstance(name, tuple) else name for name in columns)
    titles = [None if name == UNNAMED else name for name in names]
    if len(columns) == 1:
        return grid_of(by.levels, titles)
    pairs = zip(zip(*by.levels, strict=True), columns.values(), strict=True)
    typed = [pd.Index(list(values), dtype=source.dtype) for values, source in pairs]
    return grid_of(pd.MultiIndex.from_arrays(typed), titles)


def places_along(plan: Plan) -> list[tuple[Hashable, Along | None]]:
    """For each term. The statistic's own curve comes before one along the groups."""
    metric, own, groups = plan.metric, plan.prepared.grid, _grid_of_groups(plan)
    trend = groups is not None and not groups.like_codes
    # A few quantiles for each day are trends; many of them for a few days are quantile functions.
    by_metric = metric is not None and metric.x is not None
    if by_metric and metric and groups and trend:
        by_metric = len(set(groups.x)) < metric.points
    if own and own.like_codes and trend:
        own = None
    if not (own or groups or by_metric):
        return [(None, None)] * len(plan.keys)
    parts = {name: place for place, name in enumerate(plan.prepared.terms)}
    codes = {key: code for code, key in enumerate(plan.design.by.levels)} if plan.design.by else {}
    found: list[tuple[Hashable, Along | None]] = []
    for keys in plan.keys:
        group, name = "" if keys.group is None else label_of(keys.group), keys.metric or ""
        if own:
            place = parts.get(keys.part or "", 0)
            found.append((own.x[place], Along(own, name, joined(group, own.line(place)))))
        elif by_metric and metric:
            found.append((metric.x, Along(Grid("Quantile", ()), metric.curve, group)))
        elif groups:
            code, part = codes[keys.group], keys.part or ""
            part = plan.prepared.labels.get(part, part)
            if metric and metric.x is not None:
                along = Along(
                    groups, metric.curve, joined(groups.line(code), metric.statistic.label)
                )
            else:
                along = Along(groups, joined(name, part), groups.line(code))
            found.append((groups.x[code], along))
    return found
