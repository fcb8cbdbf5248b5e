"""The true value of each term: in the population, or in real data taken as the population."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.analysis.planning import make_plan
from bootwidget.analysis.request import Request
from bootwidget.basics.arrays import Floats
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.value_type import ValueType
from bootwidget.engine.plan import Plan
from bootwidget.populations import Population
from bootwidget.populations.tables import TableDraws
from bootwidget.statistics.regression.prediction import Prediction

LARGE_SAMPLE = 1_000_000
"""Where no formula gives the truth, it is the statistic on a sample this large."""


def truth_of(request: Request, plan: Plan) -> Floats:
    """In the floats and the order of `plan`'s terms."""
    if not request.populations:
        return plan.estimate_in_the_limit()
    unrelated = {
        role
        for role, given in request.roles.items()
        if pd.api.types.is_list_like(given) and len(given) == request.n
    }
    if unrelated and all(each.truth is None for each in request.populations):
        return _without_roles(request, plan, unrelated)
    if plan.statistic.samples == 2 and len(request.populations) == 2:
        # Neither population has such a value alone, so only a truth that was given will do.
        given = [each for each in request.populations if each.truth is not None]
        return _in_population(request, plan, given[0]) if given else plan.estimate * np.nan
    values = [_in_population(request, plan, population) for population in request.populations]
    return values[0] if len(values) == 1 else request.contrast.apply(*values)


def _without_roles(request: Request, plan: Plan, unrelated: set[str]) -> Floats:
    """Labels that were passed as values fall on rows at random, so all their parts are alike."""
    if plan.statistic.is_total or plan.statistic.samples == 2:
        return plan.estimate * np.nan
    plain = replace(request, roles=request.roles | dict.fromkeys(unrelated))
    whole = make_plan(plain, plain.sample())
    found = truth_of(plain, whole)
    if "compare" in unrelated:
        found = request.contrast.apply(found, found)
    else:
        found = found + (whole.value_type.origin - plan.value_type.origin)
    fields = ["group"] * ("by" in unrelated) + ["arm", "baseline"] * ("compare" in unrelated)
    by_keys = dict(zip(whole.keys, found, strict=True))
    alike = (keys._replace(**dict.fromkeys(fields)) for keys in plan.keys)
    return np.array([by_keys.get(keys, np.nan) for keys in alike])


def _stated(request: Request, population: Population) -> Any:
    """The truth as the user gave it, or as a named population knows it. Otherwise None."""
    statistic, truth = request.statistic, population.truth
    if isinstance(statistic, Prediction):
        return None  # what is stated is the regression's coefficients
    if request.metric and not isinstance(truth, Mapping | pd.Series):
        truth = None  # it does not say which metric it is for
    if truth is None and request.columns is None:
        return population.known.get(getattr(statistic, "formula", statistic.name).replace(" ", ""))
    return truth


def _by_term(truth: Any, terms: Sequence[str], value_type: ValueType) -> Floats:
    if isinstance(truth, Mapping | pd.Series):
        by_name = {str(term): value for term, value in truth.items()}
        return np.array(
            [value_type.measure("truth", by_name[t]) if t in by_name else np.nan for t in terms]
        )
    values = list(truth) if pd.api.types.is_list_like(truth) else [truth]
    if len(values) != len(terms):
        raise ValueError(
            f"truth has {len(values)} value(s) for the terms {', '.join(terms)}. Give one for "
            f"each, or a dict such as truth={{{terms[-1]!r}: 0.0}}."
        )
    return np.array([value_type.measure("truth", value) for value in values])


def _in_population(request: Request, plan: Plan, population: Population) -> Floats:
    statistic, versus = request.statistic, len(request.populations) > 1
    terms, value_type = (
        (plan.prepared.terms, plan.prepared.value_type) if versus else (plan.names, plan.value_type)
    )
    if (truth := _stated(request, population)) is not None:
        return _by_term(truth, terms, value_type)
    if population.distribution and statistic.truth:
        return np.array([float(statistic.truth(population.distribution()))])
    assert request.n is not None
    if population.distribution and statistic.family == "total":
        return np.array([request.n * float(population.distribution().mean())])
    alone = replace(request, populations=(population,))
    source = population.table or population.draw(stream(0, Purpose.TRUTH), LARGE_SAMPLE)
    whole = make_plan(alone, alone.gather([source]))
    limit = whole.estimate_in_the_limit() + (whole.value_type.origin - value_type.origin)
    # One sample may hold none of what a function counts, which hides that it is a total.
    if whole.statistic.is_total and not (plan.contrast and plan.contrast.relative and not versus):
        if population.table:
            share = TableDraws(population.table, request.roles).share(request.n)
        else:
            share = request.n / LARGE_SAMPLE
        limit *= [share if whole.statistic.is_total_in(keys.part) else 1 for keys in whole.keys]
    by_term = dict(zip(whole.names, limit, strict=True))
    return np.array([by_term.get(term, np.nan) for term in terms])
