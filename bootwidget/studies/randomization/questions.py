"""Which null hypothesis suits each term, or why there is none."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.checks import check_share
from bootwidget.data.table import UNNAMED
from bootwidget.data.values import label_of
from bootwidget.engine.plan import Plan
from bootwidget.intervals.term import Term
from bootwidget.statistics.effect_sizes import CliffsDelta
from bootwidget.statistics.several import joined
from bootwidget.statistics.shares import CategoryShare
from bootwidget.studies.randomization import nulls
from bootwidget.studies.randomization.rows import Rows

_INSTEAD = "Use .test() instead."


class NoTestError(ValueError):
    """No randomization test suits this term."""


class NullNeededError(NoTestError):
    """The test needs a null value, and there is no natural one."""


@dataclass(frozen=True, eq=False)
class Question:
    """One p-value to find."""

    name: str
    term: Term
    """The term that is tested, or the first of those that are tested at once."""
    null: nulls.Null
    place: int = 0
    """Among the null's values."""


def _plan_of(analysis: Analysis, term: Term) -> Plan:
    if analysis.request.stored:
        raise NoTestError("A permutation test needs the data, and only replicates were given.")
    if not term.arms:
        raise NoTestError(f"No shuffle tests a function of other terms. {_INSTEAD}")
    if term.estimand.resampling.serial:
        raise NoTestError(f"Shuffling rows would destroy the order of a series. {_INSTEAD}")
    if term.estimand.design.crossed:
        raise NoTestError(f"No shuffle keeps crossed clusters whole. {_INSTEAD}")
    return analysis.run_of(term).plan


def _check_unweighted(plan: Plan) -> None:
    if plan.design.weights is not None:
        raise NoTestError(
            "Rows with unequal sampling weights are not interchangeable, so this test would be "
            f"wrong. {_INSTEAD}"
        )


def _check_movable(rows: Rows, *columns: Floats | Ints) -> None:
    """Shuffles stay within strata, so with one value in each they would all give p = 1."""
    strata = rows.plan.design.strata
    if strata and not all(rows.varies_within(strata, x).any() for x in columns):
        raise NoTestError(
            f"Shuffles stay within each stratum of {strata.name!r}, where what is tested does "
            "not vary. Drop strata=, or use .test()."
        )


def _rows_by_arm(terms: Sequence[Term]) -> dict[str, Ints]:
    """In the order of the terms, and then the baseline."""
    arms = {label_of(term.keys.arm): term.arms[0] for term in terms}
    if len(terms[0].arms) == 2:
        arms[label_of(terms[0].keys.baseline)] = terms[0].arms[1]
    return {name: arm.cell.source_rows(arm.members()) for name, arm in arms.items()}


def _column_names(plan: Plan) -> list[str]:
    table = plan.sample.table
    if table.names == [UNNAMED]:
        return ["the distribution"]
    return [f"column {name}" if table.form == "matrix" else str(name) for name in table.names]


def _two_arms(plan: Plan, term: Term, null: float | None) -> nulls.Null:
    statistic, contrast = plan.statistic, plan.contrast
    shift = 0.0 if null is None else null - term.null
    shifts = statistic.dimension == "location" and statistic.reads == 1
    if shift and not (shifts and contrast and not contrast.relative):
        raise NoTestError(f"Shuffling these arms can test only no effect. Drop null=. {_INSTEAD}")
    if shift and statistic.family == "proportion":
        raise NoTestError(f"Shuffling can test only that two proportions are equal. {_INSTEAD}")
    by_arm = _rows_by_arm([term])
    places = list(by_arm.values())
    if pair := plan.design.pair:
        places = [own[np.argsort(pair.codes[own], kind="stable")] for own in places]
    else:
        _check_unweighted(plan)
    in_arm = np.repeat([1, 0], list(map(len, places)))
    rows = Rows(plan, np.concatenate(places))
    _check_movable(rows, in_arm)
    kind = nulls.SameRanks if statistic.fit is CliffsDelta and not pair else nulls.SameArms
    return kind(rows, in_arm, list(by_arm)[::-1], shift)


def _correlation(rows: Rows, null: float | None) -> nulls.Null:
    if null:
        raise NoTestError(f"Shuffling can test only a correlation of 0. {_INSTEAD}")
    (x, y), names = rows.columns, _column_names(rows.plan)
    _check_movable(rows, x, y)
    if rows.plan.statistic.name == "spearman":
        x, y = (nulls.midranks(values, rows.copies) for values in (x, y))
        names = [f"rank of {name}" for name in names]
    return nulls.Unrelated(rows, x, y, names, None)


def _slope(rows: Rows, term: Term, null: float | None) -> nulls.Null:
    statistic, parts = rows.plan.statistic, rows.plan.prepared.terms
    if statistic.name != "ols" or len(parts) != 2 or parts[0] != "Intercept":
        raise NoTestError(
            f'Shuffling tests the slope of a least-squares line, "y ~ x", and no other '
            f"coefficient. {_INSTEAD}"
        )
    if term.keys.part == "Intercept":
        raise NoTestError(f"Shuffling tests the slope, not the intercept. {_INSTEAD}")
    (_, x), y = rows.columns
    _check_movable(rows, x)
    response = getattr(statistic, "response", "y")
    return nulls.Unrelated(rows, x, y, [parts[1], response], null or 0.0)


def _one_value(rows: Rows, null: float | None) -> nulls.Null:
    plan = rows.plan
    share = plan.statistic.family == "proportion"
    if null is None:
        raise NullNeededError(
            f"Pass the {plan.statistic.label} to test, as in permutation_test(null="
            f'{0.5 if share else 0}), or compare with versus=other_sample or compare="column".'
        )
    if share:
        check_share("null", null, "0.5")
        _check_unweighted(plan)
        if not plan.design.cluster:
            return nulls.KnownChance(rows, null)
        if null != 0.5:
            raise NoTestError(
                f"Rows of one cluster are not independent coins, so only null=0.5 can be tested, "
                f"by flipping whole clusters. {_INSTEAD}"
            )
    return nulls.Symmetric(rows, _column_names(plan)[0], null)


def _null_for(plan: Plan, term: Term, null: float | None) -> nulls.Null:
    if len(term.arms) == 2:
        return _two_arms(plan, term, null)
    statistic, (places,) = plan.statistic, _rows_by_arm([term]).values()
    rows = Rows(plan, places)
    if statistic.family in ("correlation", "coefficient"):
        _check_unweighted(plan)
        is_slope = statistic.family == "coefficient"
        return _slope(rows, term, null) if is_slope else _correlation(rows, null)
    if statistic.reads == 1 and (statistic.family in ("mean", "proportion") or statistic.q == 0.5):
        return _one_value(rows, null)
    raise NoTestError(
        f"To shuffle, the {statistic.label} needs a comparison: pass versus=other_sample or "
        'compare="column". To test a single value, use .test(null).'
    )


def _given_for(null: Any, names: Sequence[Hashable]) -> list[Any]:
    """One null value for each name, from one for all, a mapping, or a sequence in their order."""
    labels = list(map(label_of, names))
    if isinstance(null, Mapping | pd.Series):
        given = {label_of(name): value for name, value in null.items()}
        if set(given) == set(labels):
            return [given[label] for label in labels]
    elif not np.ndim(null):
        return [null] * len(names)
    elif len(null) == len(names):
        return list(null)
    raise ValueError(f"null must have one value for each of {labels[:12]}, and no others.")


def about_each(analysis: Analysis, terms: Sequence[Term], null: Any) -> list[Question | None]:
    """None for a term that has no test, as an intercept has not. Raises if no term has one."""
    found: dict[Hashable, nulls.Null] = {}
    questions: list[Question | None] = []
    refusals = []
    for term, given in zip(terms, _given_for(null, [t.name for t in terms]), strict=True):
        value = None if given is None else term.value_type.measure("null", given)
        # The values of one statistic share their shuffles, if it compares arms.
        key = term.keys._replace(part=None) if len(term.arms) == 2 else term.name, value
        try:
            plan = _plan_of(analysis, term)
            if key not in found:
                with np.errstate(all="ignore"):
                    found[key] = _null_for(plan, term, value)
        except NoTestError as refusal:
            if term.keys.part != "Intercept":
                if len(terms) > 1:
                    refusal.add_note(f"This concerns {term.name!r}. Pick others by result[term].")
                raise
            refusals.append(refusal)
            questions.append(None)
            continue
        several = len(term.arms) == 2 and term.keys.part
        place = plan.prepared.terms.index(term.keys.part) if several and term.keys.part else 0
        questions.append(Question(term.name, term, found[key], place))
    if len(refusals) == len(terms):
        raise refusals[0]
    return questions


def _share_in(plan: Plan) -> CategoryShare | None:
    statistic = plan.metric and plan.metric.statistic
    return statistic if isinstance(statistic, CategoryShare) else None


def _categories(plans: Sequence[Plan], rows: Rows) -> tuple[Ints, list[str]]:
    """Each row's category, from the metrics that are their shares."""
    shares = [share for plan in plans if (share := _share_in(plan))]
    if not shares:
        return rows.columns[0].astype(np.intp), ["no", "yes"]
    codes = np.full(len(rows.places), len(plans))
    for code, plan in enumerate(plans):
        codes[plan.prepared.columns[0][rows.places] == 1] = code
    return codes, [share.name for share in shares] + ["other"] * int(codes.max() == len(plans))


def _fit_of_shares(plans: Sequence[Plan], rows: Rows, null: Any) -> nulls.Null:
    if rows.plan.design.cluster:
        raise NoTestError(f"Rows of one cluster are not independent draws. {_INSTEAD}")
    codes, names = _categories(plans, rows)
    given = _given_for(1 / len(names) if null is None else null, names)
    chances = np.array([check_share("null", chance, "0.25") for chance in given])
    if not np.isclose(chances.sum(), 1):
        raise ValueError(f"The shares in null must add up to 1, not {chances.sum():g}.")
    counts = np.bincount(codes, rows.copies, len(names)).astype(np.float64)
    return nulls.KnownShares(counts, chances / chances.sum(), names)


def _overall(plans: Sequence[Plan], terms: Sequence[Term], null: Any) -> nulls.Null:
    plan, by_arm = plans[0], _rows_by_arm(terms)
    design, statistic = plan.design, plan.statistic
    _check_unweighted(plan)
    by_arm = {name: by_arm[name] for name in np.roll(list(by_arm), 1).tolist()}  # baseline first
    rows = Rows(plan, np.concatenate(list(by_arm.values())))
    if not design.compare and len(plans) > 1:
        return _fit_of_shares(plans, rows, null)
    if not design.compare:
        raise NoTestError(
            'overall=True tests all arms at once, so it needs compare="column" (not by=), or a '
            "column of categories."
        )
    if statistic.reads != 1 or statistic.family not in ("mean", "proportion"):
        raise NoTestError(
            f"overall=True compares means (F) or shares (chi-square), not the {statistic.label}. "
            'Bootstrap the "mean", or drop overall= to test each arm against the baseline.'
        )
    if null is not None:
        raise NoTestError("overall=True tests that all the arms are alike. Drop null=.")
    if design.pair and not design.draws_pairs:
        raise NoTestError("overall=True cannot shuffle pairs within clusters. Drop overall=.")
    arms = np.repeat(np.arange(len(by_arm)), list(map(len, by_arm.values())))
    _check_movable(rows, arms)
    if statistic.family == "mean":
        return nulls.AllAlike(rows, arms, list(by_arm), rows.columns[0], ())
    return nulls.AllAlike(rows, arms, list(by_arm), *_categories(plans, rows))


def has_overall(analysis: Analysis, term: Term) -> bool:
    """Whether the term is one of several arms or categories that could be tested at once."""
    if not term.arms:
        return False
    plan = analysis.run_of(term).plan
    several = plan.design.compare is not None and len(plan.design.compare.levels) > 2
    means = plan.statistic.reads == 1 and plan.statistic.family in ("mean", "proportion")
    return means and (several or _share_in(plan) is not None)


def _subject(plan: Plan) -> str:
    """The metric's name, or for a share that of all the categories together."""
    if not plan.metric:
        return ""
    share = _share_in(plan)
    return plan.metric.name.removesuffix(share.name if share else "").removesuffix(": ")


def about_all(
    analysis: Analysis, terms: Sequence[Term], null: Any, only: Term | None = None
) -> list[Question]:
    """One for each metric and group, or `only` a term's. A column's categories are one metric."""
    together: dict[tuple[str, str], dict[Plan, list[Term]]] = {}
    for term in terms:
        plan = _plan_of(analysis, term)
        key = _subject(plan), label_of(term.keys.group) if plan.design.by else ""
        together.setdefault(key, {}).setdefault(plan, []).append(term)
    questions = []
    for key, by_plan in together.items():
        if only is None or any(only in own for own in by_plan.values()):
            first = next(iter(by_plan.values()))
            with np.errstate(all="ignore"):
                found = _overall(list(by_plan), first, null)
            questions.append(Question(joined(*key) or "overall", first[0], found))
    return questions
