"""Every design with every other, against a plain reference, through every interface."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bootwidget as bw
from harness.cards import settled

ROWS, REFERENCE_B = 240, 500
AMOUNTS = {"unweighted": {}, "weights": {"weights": "w"}, "counts": {"counts": "k"}}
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
    "arms in groups": {"compare": "arm", "by": "sex"},
    "long pairs": {"compare": "visit", "pair": "id"},
}
TABLES = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
    "dict": lambda frame: frame.to_dict("list"),
}
METRICS = {
    "mean": ("holes", "mean"),
    "sum": ("x", "sum"),
    "share": ("won", "proportion"),
    "ratio": (["x", "y"], "ratio"),
    "median": ("x", "median"),
}
COMBINATIONS = list(itertools.product(AMOUNTS, DRAWS, SHAPES))


@pytest.fixture(scope="module")
def frame():
    rng, pupil = np.random.default_rng(0), np.arange(ROWS) // 2
    school = pupil // 2
    x = 5 + school % 3 + 0.6 * rng.normal(size=60)[school] + rng.normal(size=ROWS)
    return pd.DataFrame(
        {
            "x": x,
            "y": x + rng.gamma(4, size=ROWS),
            "holes": np.where(rng.random(ROWS) < 0.1, np.nan, x),
            "won": rng.random(ROWS) < x / 12,
            "w": rng.uniform(1, 3, ROWS // 2)[pupil],
            "k": rng.integers(1, 4, ROWS),
            "id": pupil,
            "visit": np.tile(["first", "second"], ROWS // 2),
            "sex": np.where(pupil % 2, "f", "m"),
            "arm": np.where(school % 2, "new", "control"),
            "school": school,
            "region": school % 3,
        }
    )


def value_of(metric, d, w):
    """For (resamples, rows) weights."""
    if metric == "median":
        order = np.argsort(d.x.to_numpy())
        below = np.cumsum(w[:, order], axis=1)
        return d.x.to_numpy()[order][np.argmax(below >= below[:, -1:] / 2, axis=1)]
    above, below = {
        "mean": (d.holes.fillna(0), d.holes.notna()),
        "sum": (d.x, None),
        "share": (d.won, d.x * 0 + 1),
        "ratio": (d.x, d.y),
    }[metric]
    total = w @ above.to_numpy(float)
    return total if below is None else total / (w @ below.to_numpy(float))


def copies_of(d, options):
    """(resamples, rows): how often each row is drawn. The call has a total, so sizes vary."""
    rng = np.random.default_rng(1)
    units = d[options.get("cluster", options.get("pair", "row"))].to_numpy()
    strata = d.region.to_numpy() * ("strata" in options)
    times = np.zeros((REFERENCE_B, units.max() + 1))
    for stratum in np.unique(strata):
        own = np.unique(units[strata == stratum])
        times[:, own] = rng.multinomial(len(own), np.ones(len(own)) / len(own), REFERENCE_B)
    return times[:, units]


def reference(frame, options):
    """Each term's estimate and SE, in the order of the result."""
    d = frame.loc[frame.index.repeat(frame.k)] if "counts" in options else frame
    d = d.assign(row=np.arange(len(d)))
    weights = np.vstack([np.ones(len(d)), copies_of(d, options)])
    weights *= d.w.to_numpy() if "weights" in options else 1
    groups = [d.sex == sex for sex in "fm"] if "by" in options else [d.row >= 0]
    found = []
    for metric, group in itertools.product(METRICS, groups):
        if metric == "mean" and "pair" in options:
            group = group & d.holes.notna().groupby(d.id).transform("all")
        arms = d[options["compare"]] if "compare" in options else d.row * 0
        base, *other = (
            value_of(metric, d, weights * (group & (arms == arm)).to_numpy())
            for arm in np.unique(arms)
        )
        values = other[0] - base if other else base
        found.append((metric, values[0], values[1:].std()))
    return found


@pytest.mark.parametrize(("amounts", "draws", "shape"), COMBINATIONS)
def test_several_metrics_under_every_design(frame, amounts, draws, shape, tmp_path):
    options = AMOUNTS[amounts] | DRAWS[draws] | SHAPES[shape] | {"B": 500, "seed": 1}
    number = COMBINATIONS.index((amounts, draws, shape))
    data = list(TABLES.values())[(number + number // 5) % len(TABLES)](frame)
    if amounts == "counts" and shape == "long pairs":
        with pytest.raises(ValueError, match="cannot have a count"):
            bw.bootstrap(data, METRICS, **options)
        return
    result = bw.bootstrap(data, METRICS, **options)
    summary = result.summary()
    for row, (metric, estimate, se) in zip(
        summary.itertuples(), reference(frame, options), strict=True
    ):
        # Definitions of a median differ between two neighbouring values.
        loose = metric == "median"
        assert row.metric == metric
        assert row.estimate == pytest.approx(estimate, abs=se if loose else 1e-9), row.Index
        assert row.se == pytest.approx(se, rel=0.3 if loose else 0.18), row.Index
        assert 1.4 * se < (row.high - row.low) / 2 < 3.2 * se, row.Index
    wider = result.summary(adjust="simultaneous")
    assert ((wider.low <= summary.low) & (wider.high >= summary.high)).all()
    assert "500" in result.report()
    if number % 3 == 0:
        assert result.plot().data
        card = bw.explore(data, METRICS, term=result.terms[-1], **options)
        assert "error" not in settled(card)
        assert card.result == result
        card.save(tmp_path / "card.html")
        assert "median" in (tmp_path / "card.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("amounts", "draws"), list(itertools.product(AMOUNTS, DRAWS)))
def test_wide_pairs_are_the_difference_of_two_metrics(frame, amounts, draws):
    options = AMOUNTS[amounts] | DRAWS[draws] | {"B": 2_000, "seed": 1}
    for statistic in ("mean", "sd", "median"):
        paired = bw.bootstrap(frame, statistic, columns="y", versus="x", **options)
        both = bw.bootstrap(frame, statistic, columns=["y", "x"], **options)
        derived = both.derive(lambda y, x: y - x)
        assert paired.estimate == pytest.approx(derived.estimate)
        assert paired.se == pytest.approx(derived.se, rel=0.1)
