"""The Test that `permutation_test` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.arrays import Array
from bootwidget.basics.checks import Alternative, check_replicates
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.progress import with_progress
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.interval import Test
from bootwidget.intervals.term import Term, place_of
from bootwidget.plots.null_distribution import NullPicture, Wording
from bootwidget.results import tables
from bootwidget.studies.randomization.nulls import Null
from bootwidget.studies.randomization.questions import Question, about_all, about_each
from bootwidget.studies.randomization.run import NullDistribution, NullRun

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_PLOTTED = 6
_UNTESTED = NullDistribution(np.nan, np.empty(0), exact=False)


@dataclass(frozen=True, repr=False)
class RandomizationTest(Test):
    """A `Test` with its null distribution.

    Example:
        >>> t = bw.bootstrap([6, 7, 8, 9, 10], versus=[1, 2, 3, 4, 5]).permutation_test()
        >>> t.observed, len(t.replicates)
        (5.0, 252)
    """

    observed: Any
    """The statistic in the data: the estimate, or F or chi-square."""
    replicates: Array = field(compare=False)
    """The statistic under the null: (B,), or (B, terms). NaN pads a term with fewer outcomes."""
    _pictures: tuple[NullPicture, ...] = field(compare=False)

    def __repr__(self) -> str:
        if np.ndim(self.pvalue):
            return super().__repr__()
        (picture,) = self._pictures
        count = f"{picture.count_text()}, so p = {picture.arithmetic()}."
        return f"{super().__repr__()}\n{picture.wording.sentence}\n{count}"

    @explains_keywords()
    def plot(self, term: object = None) -> "go.Figure":
        """A Plotly Figure of the null distribution and its tail, for one term or the first six.

        Example:
            >>> t = bw.bootstrap([6, 7, 8, 9, 10], versus=[1, 2, 3, 4, 5]).permutation_test()
            >>> figure = t.plot()
        """
        from bootwidget.plots.to_plotly import to_plotly

        pictures = self._pictures
        if term is not None:
            pictures = (pictures[place_of(term, [each.wording.name for each in pictures])],)
        answers = [f"{each.count_text()}, {each.p_text()}" for each in pictures[:_MOST_PLOTTED]]
        if len(pictures) == 1:
            return to_plotly([pictures[0].figure()], answers[0], pictures[0].wording.sentence)
        figures = [
            replace(each.figure(), title=f"{each.wording.name}: {answer}", height=120)
            for each, answer in zip(pictures, answers, strict=False)
        ]
        shown = f"{len(figures)} of {len(pictures):,} terms"
        return to_plotly(figures, "Null distributions", shown, titled=True)


def _as_tested(question: Question) -> Term:
    """F and chi-square are plain numbers, whatever the data are."""
    if question.null.statistic:
        return replace(question.term, name=question.name, value_type=ValueType())
    return question.term


def randomization_test(
    analysis: Analysis,
    terms: Sequence[Term],
    B: int,
    alternative: Alternative,
    null: Any,
    *,
    overall: bool,
) -> RandomizationTest:
    questions: Sequence[Question | None]
    if overall:
        if alternative == "less":
            raise ValueError("Only a large F or chi-square is evidence. Drop alternative=.")
        questions, alternative = about_all(analysis, terms, null), "greater"
        terms = [_as_tested(question) for question in questions if question]
    else:
        questions = about_each(analysis, terms, null)
    check_replicates(B, len(terms))
    runs: dict[Null, NullRun] = {}
    found, pictures = [_UNTESTED] * len(terms), []
    for place, question in enumerate(questions):
        if question:
            if question.null not in runs:
                runs[question.null] = NullRun(question.null, analysis.run_of(question.term), B)
                with_progress(runs[question.null].draw(B))
            found[place] = own = runs[question.null].distribution(B, question.place)
            pictures.append(NullPicture(Wording.of(question), own, alternative, own.replicates))
    table = np.full((len(terms), max(len(each.replicates) for each in found)), np.nan)
    for row, each in zip(table, found, strict=True):
        row[: len(each.replicates)] = each.replicates
    if null is None and not overall:
        tested = [question for question in questions if question]
        centres = np.array([question.null.centre for question in tested])
        null = tables.one_or_each([question.term for question in tested], centres)
    names = [term.name for term in terms]
    return RandomizationTest(
        tables.by_term(names, np.array([each.p(alternative) for each in found])),
        null,
        alternative,
        "permutation",
        tables.by_term(names, tables.restored(terms, np.array([each.observed for each in found]))),
        tables.replicates(terms, table),
        tuple(pictures),
    )
