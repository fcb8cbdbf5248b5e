"""Every design with every other, against a plain reference, through every interface."""

import itertools
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bootwidget as bw
from harness import reference
from harness.cards import agrees, exported, row, settled

ROWS, B = 960, 600
SE_TOLERANCE = 0.2
"""Two SEs from B resamples each differ by about 4%, and there are some thousand of them."""
POINTS, RATES, SHARES = [8.5, 9.5, 10.5], [0.15, 0.3, 0.5], [0.25, 0.5, 0.75]

AMOUNTS = {
    "unweighted": {},
    "weights": {"weights": "w"},
    "counts": {"counts": "few"},
    "counts too large to repeat": {"counts": "many"},
    "weights and counts": {"weights": "w", "counts": "few"},
}
DRAWS = {
    "rows": {},
    "clusters": {"cluster": "school"},
    "strata": {"strata": "region"},
    "clusters in strata": {"cluster": "school", "strata": "region"},
}
SHAPES = {
    "one sample": {},
    "groups": {"by": "sex"},
    "arms": {"compare": "arm"},
    "arms that share clusters": {"compare": "dose", "contrast": "lift"},
    "arms in groups": {"compare": "arm", "by": "sex"},
    "long pairs": {"compare": "visit", "pair": "id"},
    "long pairs in groups": {"compare": "visit", "pair": "id", "by": "sex", "contrast": "ratio"},
    "wide pairs": {"versus": ...},
    "wide pairs in groups": {"versus": ..., "by": "sex"},
}
TABLES = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
    "dict": lambda frame: frame.to_dict("list"),
}


def smooth(x, y, weights=None):
    near = np.exp(-((np.asarray(x)[:, None] - POINTS) ** 2)).T
    near = near if weights is None else near * np.asarray(weights)
    return pd.Series(near @ np.asarray(y) / near.sum(axis=1), index=POINTS)


class Subject(NamedTuple):
    """What is estimated: as a user writes it, and for the reference."""

    statistic: Any
    columns: list[str] | None
    metrics: list[reference.Metric]
    x: list[Any] | None = None
    """The points of a curve."""
    predictor: str | None = None
    jumps: bool = False
    """Whether its replicates take few values, which makes their spread a rough guide."""


DAYS = list(pd.date_range("2024-03-01", periods=3))
SUBJECTS = {
    "mean": Subject("mean", ["y"], [reference.mean("y")]),
    "median": Subject("median", ["y"], [reference.quantile("y", 0.5)], jumps=True),
    "several": Subject(
        {"mean": ("y", "mean"), "share": ("won", "proportion"), "ratio": (["y", "x"], "ratio")},
        None,
        [reference.mean("y"), reference.mean("won"), reference.ratio("y", "x")],
    ),
    "several with a total": Subject(
        ["mean", "sum", "median"],
        ["y"],
        [reference.mean("y"), reference.total("y"), reference.quantile("y", 0.5)],
        jumps=True,
    ),
    "ecdf": Subject(bw.ecdf(POINTS), ["y"], [reference.ecdf("y", POINTS)], POINTS),
    "roc": Subject(
        bw.roc(RATES), ["won", "y"], [reference.roc("won", "y", RATES)], RATES, jumps=True
    ),
    "quantiles": Subject(
        bw.quantile(SHARES), ["y"], [reference.quantile("y", q) for q in SHARES], SHARES, jumps=True
    ),
    "line": Subject("y ~ x", ["y", "x"], [reference.line("y", "x", POINTS)], POINTS, "x"),
    "logistic": Subject(
        bw.logistic("won ~ y"), ["won", "y"], [reference.logistic("won", "y", POINTS)], POINTS, "y"
    ),
    "smoother": Subject(smooth, ["x", "y"], [reference.smoother("x", "y", POINTS)], POINTS),
    "trend": Subject("mean", ["y"], [reference.mean("y")], DAYS),
    "trends": Subject(["mean", "sum"], ["y"], [reference.mean("y"), reference.total("y")], DAYS),
    "several curves": Subject(
        {"after": ("y", bw.ecdf(POINTS)), "at first": ("x", bw.ecdf(POINTS))},
        None,
        [reference.ecdf("y", POINTS), reference.ecdf("x", POINTS)],
        POINTS,
    ),
}
BEFORE = {"y": "y before", "x": "x before", "won": "won before"}


def table():
    """Pupils in schools in regions, with two visits each. Every part of the design matters."""
    rng, pupil = np.random.default_rng(0), np.arange(ROWS) // 2
    school = pupil // 4

    def noise():
        return [0.9, 0.6, 0.5] @ np.array(
            [rng.normal(size=ROWS)[each] for each in (school, pupil, np.arange(ROWS))]
        )

    def with_gaps(values, share=0.08, units=slice(None)):
        return pd.Series(values).mask((rng.random(ROWS) < share)[units])

    x = 8 + 1.5 * (school % 3) + noise()
    luck = 2 * noise()
    return pd.DataFrame(
        {
            "x": x,
            "y": with_gaps(x + 0.6 * noise()),
            "won": x + luck > 9.5,
            "x before": x + 0.5 * noise(),
            "y before": with_gaps(x + noise()),
            "won before": x + luck + noise() > 10,
            "w": rng.lognormal(0, 0.6, ROWS)[pupil] * (1 + school % 3),
            "few": rng.integers(0, 5, ROWS),
            "many": rng.integers(0, 60, ROWS),
            "id": pupil,
            "visit": np.tile(["first", "second"], ROWS // 2),
            "sex": with_gaps(np.where(pupil % 2, "f", "m"), 0.03, pupil),
            "arm": with_gaps(np.where(school % 2, "new", "control"), 0.03, school),
            "dose": rng.choice(["high", "low"], ROWS),
            "day": with_gaps(
                np.take(DAYS, rng.integers(3, size=ROWS)[pupil]).tolist(), 0.03, pupil
            ),
            "school": school,
            "region": school % 3,
        }
    )


FRAME = table()


class Case(NamedTuple):
    subject: str
    shape: str
    amounts: str
    draws: str
    table: str

    def __str__(self):
        return ", ".join(self)

    @property
    def is_refused(self):
        return "counts" in AMOUNTS[self.amounts] and "pair" in SHAPES[self.shape]

    @property
    def is_slow(self):
        """Functions and wide pairs repeat the rows, however many, just as for small counts."""
        repeats = self.subject == "smoother" or "wide" in self.shape
        return repeats and "too large" in self.amounts


def every_pair(cases):
    """A few of the cases, in which every two features still meet."""
    unmet = {case: set(itertools.combinations(enumerate(case), 2)) for case in cases}
    chosen, met = [], set()
    for least in range(10, 0, -1):
        for case, pairs in unmet.items():
            if len(pairs - met) >= least:
                chosen.append(case)
                met |= pairs
    return chosen


ALL = list(itertools.starmap(Case, itertools.product(SUBJECTS, SHAPES, AMOUNTS, DRAWS, TABLES)))
SHUFFLED = [ALL[place] for place in np.random.default_rng(0).permutation(len(ALL))]
CASES = every_pair(case for case in SHUFFLED if not (case.is_refused or case.is_slow))


def design_of(case):
    subject, design = SUBJECTS[case.subject], AMOUNTS[case.amounts] | DRAWS[case.draws]
    design |= SHAPES[case.shape]
    if subject.x is DAYS:
        design["by"] = [design["by"], "day"] if "by" in design else "day"
    if "versus" in design:
        read = dict.fromkeys(name for metric in subject.metrics for name in metric.columns)
        design["versus"] = {name: BEFORE[name] for name in read}
    return design


def call(function, case):
    subject, options = SUBJECTS[case.subject], design_of(case)
    if "versus" in options:
        pairs = options["versus"]
        options |= {"columns": list(pairs), "versus": list(pairs.values())}
    elif not subject.predictor:
        options["columns"] = subject.columns
    return function(TABLES[case.table](FRAME), subject.statistic, B=B, seed=1, **options)


def result_of(case):
    result, predictor = call(bw.bootstrap, case), SUBJECTS[case.subject].predictor
    return result.predict({predictor: POINTS}) if predictor else result


def check_numbers(result, summary, case):
    subject = SUBJECTS[case.subject]
    estimate, *replicates = reference.bootstrap(FRAME, subject.metrics, design_of(case), B)
    se, rough = np.std(replicates, axis=0), 1 + subject.jumps
    # Definitions of a quantile differ between two neighbouring values.
    slack = 0.8 if re.search("median|quantile", str(subject.statistic)) else 1e-5
    assert (summary.estimate - estimate).to_numpy() / se == pytest.approx(0, abs=slack)
    assert summary.se.to_numpy() == pytest.approx(se, rel=SE_TOLERANCE * rough)
    widths = (summary.high - summary.low).to_numpy() / (3.92 * se)
    # A binomial interval gains nothing from strata, and so is wider.
    assert ((0.8 / rough < widths) & (widths < 1.55 * rough)).all(), widths
    ours, theirs = (np.corrcoef(each, rowvar=False) for each in (result.replicates, replicates))
    assert ours == pytest.approx(theirs, abs=0.25), "derive and adjust need the terms' dependence"
    if "arm_value" in summary:
        contrast = reference.CONTRASTS[design_of(case).get("contrast", "difference")]
        assert contrast(summary.arm_value, summary.baseline_value).tolist() == pytest.approx(
            summary.estimate.tolist()
        )
    if subject.x:
        assert summary.x.drop_duplicates().tolist() == subject.x
    wider = result.summary(adjust="simultaneous")
    assert ((wider.low <= summary.low) & (wider.high >= summary.high)).all()


def shows(text, values):
    """Whether the text starts with these numbers, to its own digits."""
    scale = 100 if re.search("%|points|pp", text := text.replace("95% CI", "")) else 1
    numbers = re.findall(r"-?\d[\d,]*\.?\d*", text)[: len(values)]
    return all(agrees(*pair) for pair in zip(numbers, scale * np.array(values), strict=True))


def check_report(result, summary, case):
    answers, methods, *_ = result.report().split("\n\n")
    lines = answers.splitlines()[-len(summary) :]
    for line, own in zip(lines, summary.itertuples(), strict=True):
        name, _, numbers = line.rpartition(": ")
        assert name == own.Index or len(summary) == 1
        assert shows(numbers, [own.estimate, own.low, own.high]), line
    design = design_of(case)
    assert ("each school together" in methods) == ("cluster" in design)
    assert ("strata of region" in methods) == ("strata" in design)
    assert ("sampling weight" in methods) == ("weights" in design)
    assert ("pair" in methods.partition("We drew")[2]) == ("pairs" in case.shape)


def check_plot(result, summary, case):
    is_curve = SUBJECTS[case.subject].x
    traces = result.plot(kind=None if is_curve else "forest").data
    drawn = [each.y if is_curve else each.x for each in traces if each.fill or not is_curve]
    drawn = np.concatenate([np.array(each, dtype=float) for each in drawn])
    for own in summary.itertuples():
        assert all(np.isclose(drawn, end, rtol=1e-9).any() for end in (own.low, own.high))


def check_frame(frame, summary):
    own = summary.loc[frame["term"]]
    span = row(frame, "auto")["spans"]["text"][frame["levels"].index(0.95)]
    assert shows(f"{frame['estimate']} {span}", [own.estimate, own.low, own.high])


@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_two_features_agree_with_the_reference(case):
    result = result_of(case)
    summary = result.summary()
    check_numbers(result, summary, case)
    check_report(result, summary, case)
    check_plot(result, summary, case)


def each_feature(cases):
    """A few of the cases, which have every feature between them."""
    met = set()
    while case := max(cases, key=lambda case: len(set(case) - met)):
        if met.issuperset(case):
            return
        met.update(case)
        yield case


@pytest.mark.parametrize("case", list(each_feature(CASES)), ids=str)
def test_the_card_and_its_file_show_the_same_numbers(case, tmp_path):
    result = result_of(case)
    summary = result.summary()
    card = result.explore() if SUBJECTS[case.subject].predictor else call(bw.explore, case)
    card.term = result.terms[-1]
    frame = settled(card)
    assert card.result == result
    assert ("curves" in frame) == ("x" in summary)
    check_frame(frame, summary)
    (banks,) = exported(result.save(tmp_path / "card.html"))["banks"].values()
    for frames in banks[0]["frames"].values():
        check_frame(frames[-1], summary)


@pytest.mark.parametrize("left_out", ["weights", "counts", "cluster", "strata", "pair"])
def test_these_data_would_show_a_part_of_the_design_that_was_ignored(left_out):
    design = AMOUNTS["weights and counts"] | DRAWS["clusters in strata"] | SHAPES["long pairs"]
    own = {name: design[name] for name in [left_out] + ["compare"] * (left_out == "pair")}
    without = {name: own[name] for name in own if name != left_out}
    right, wrong = (
        reference.bootstrap(FRAME, [reference.mean("y")], each, B)[:, 0] for each in (own, without)
    )
    moved = abs(wrong[0] - right[0]) > right.std()
    assert moved or wrong.std() != pytest.approx(right.std(), rel=SE_TOLERANCE)


@pytest.mark.parametrize("case", list(each_feature([c for c in SHUFFLED if c.is_refused])), ids=str)
def test_long_pairs_refuse_counts(case):
    with pytest.raises(ValueError, match="each row is one subject, so it cannot have a count"):
        result_of(case)


def test_several_formulas_refuse_to_predict():
    fits = bw.bootstrap(FRAME, {"after": "y ~ x", "before": "`y before` ~ x"}, B=100)
    with pytest.raises(ValueError, match="all the coefficients of one formula"):
        fits.predict()
