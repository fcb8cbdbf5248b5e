"""Fresh samples for a simulation: from the population, or resamples of the real data."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bootwidget.analysis.planning import make_plan, make_plans
from bootwidget.analysis.request import Request
from bootwidget.basics.arrays import Ints
from bootwidget.basics.checks import TooFewRowsError
from bootwidget.basics.lazy import lazy
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.value_type import ValueType
from bootwidget.engine.describe import terms_of
from bootwidget.engine.nested import samples_at_once
from bootwidget.engine.plan import Plan
from bootwidget.intervals.term import Estimand, Term, main_term, place_of
from bootwidget.studies.truth import truth_of


def _first_usable_plans(request: Request) -> list[Plan]:
    """One unlucky sample from a population, with an arm too small, must not end the study."""
    for attempt in range(20 if request.populations else 0):
        with suppress(TooFewRowsError):
            return make_plans(request.replace(seed=request.seed + attempt))
    return make_plans(request)


def _part_behind(plan: Plan, term: str) -> Plan:
    """With only the cells that a term is made from, and the terms that need no others."""
    cells = np.unique(plan.cell_of_output[plan.arm_outputs[:, plan.names.index(term)]])
    if len(cells) == len(plan.cells):
        return plan
    kept = np.isin(plan.cell_of_output, cells)
    places, renumbered = np.flatnonzero(kept[plan.arm_outputs].all(axis=0)), kept.cumsum() - 1
    return replace(
        plan,
        cells=[plan.cells[cell] for cell in cells],
        names=tuple(plan.names[place] for place in places),
        keys=tuple(plan.keys[place] for place in places),
        term_outputs=renumbered[plan.term_outputs[:, places]],
        arm_outputs=renumbered[plan.arm_outputs[:, places]],
        arm_codes=None if plan.arm_codes is None else plan.arm_codes[:, places],
    )


@dataclass(frozen=True, eq=False)
class Repeats:
    """The samples on which one term is followed."""

    request: Request
    plan: Plan
    """The analysis of the seed's own sample."""
    part: Plan
    """What is repeated of it. Of real data, that is only the term's own group and arms."""
    term: str
    at_once: int

    @classmethod
    def of(cls, request: Request, term: object = None, *, stack: bool = True) -> "Repeats":
        """`term` defaults to the first one that is not an intercept."""
        plans = {name: plan for plan in _first_usable_plans(request) for name in plan.names}
        names = list(plans)
        name = main_term(names) if term is None else names[place_of(term, names)]
        plan = plans[name]
        request = request.alone(plan.metric)
        # Only independent rows with no design can be drawn as one long sample and cut up.
        divisible = not request.has_design and all(
            each.independent_rows and not (each.table and each.table.has_missing)
            for each in request.populations
        )
        stack = stack and (divisible or not request.populations)
        part = plan if request.populations else _part_behind(plan, name)
        at_once = samples_at_once(part) if stack else 1
        return cls(replace(request, executor=None), plan, part, name, at_once)

    @lazy
    def terms(self) -> tuple[Term, ...]:
        return terms_of(self.plan, self.plan.samplers)

    def in_context(self, own: Estimand) -> Estimand:
        """A sample's estimand, with the groups that were left out, which sway the methods too."""
        if self.part is self.plan:
            return own
        whole = self.terms[0].estimand
        others = (cell for cell in self.plan.cells if cell not in self.part.cells)
        return replace(
            own,
            cells=(*own.cells, *others),
            pivots_are_quick=whole.pivots_are_quick,
            studentizes=whole.studentizes,
        )

    @property
    def truth(self) -> float:
        value = float(truth_of(self.request, self.plan)[self.plan.names.index(self.term)])
        if np.isnan(value):
            name = self.plan.statistic.label if self.plan.statistic.samples == 2 else self.term
            raise ValueError(
                f"The population's true {name} is not known. Choose another statistic, or give "
                "the value as bw.population(..., truth=)."
                + " For an ECDF, fix its points with at=."
                * (self.plan.statistic.family == "ecdf")
            )
        return value

    def batch(self, number: int) -> tuple[Plan, Ints, np.random.Generator]:
        """The analysis of `at_once` samples, which of its terms they are, and a stream to go on."""
        rng = stream(self.request.seed, Purpose.SIMULATION, number)
        if not self.request.populations:
            plan = self.part.resampled(rng, self.at_once)
        else:
            assert self.request.n is not None
            plan = make_plan(self.request, self.request.draw(rng, self.at_once * self.request.n))
            if self.at_once > 1:
                plan = plan.stacked(
                    [[x.reshape(self.at_once, -1) for x in c.columns] for c in plan.cells]
                )
        return plan, np.flatnonzero([term == self.term for term in plan.names]), rng

    def offset(self, own: ValueType) -> int:
        """What to add to a sample's values, whose dates count from an origin of their own."""
        return own.origin - self.plan.value_type.origin
