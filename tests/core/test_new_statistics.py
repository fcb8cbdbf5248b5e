"""A new statistic needs only its own definition. Each is checked against a plain function."""

import numpy as np
import pytest

import bootwidget as bw
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.moments import Mean, Moments

DESIGNS = [{}, {"by": "region"}, {"compare": "arm"}, {"compare": "side", "cluster": "user"}]


class Brier(Moments):
    def powers(self, outcome, forecast):
        return [(outcome - forecast) ** 2]

    def formula(self, means, n):
        return means[0]


class TwoMoments(Moments):
    def powers(self, x):
        return x, x * x

    def formula(self, means, n):
        return means[0], means[1]


class WeightedDifference(Moments):
    def powers(self, x, y, weight):
        return weight * (y - x), weight

    def formula(self, means, n):
        return means[0] / means[1]


class MeanSquare(Mean):
    def features(self, rows):
        return np.atleast_2d(self.columns[0])[None, :, rows] ** 2

    def formula(self, means, n):
        return means[0]


def statistic(fit, **traits):
    return Statistic(name="new", label="new statistic", fit=fit, stacks=True, **traits)


CASES = {
    "uncentred": (statistic(Brier, reads=2), ["won", "x"], lambda won, x: np.mean((won - x) ** 2)),
    "two outputs": (
        statistic(TwoMoments, outputs=("first", "second")),
        ["x"],
        lambda x: {"first": np.mean(x), "second": np.mean(x * x)},
    ),
    "three columns": (
        statistic(WeightedDifference, reads=3),
        ["won", "y", "x"],
        lambda won, y, x: np.average(y - won, weights=x),
    ),
}


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize("case", CASES)
def test_it_agrees_with_a_plain_function(case, design, frame):
    new, columns, function = CASES[case]
    run = {"columns": columns, "seed": 1, **design}
    ours, plain = bw.bootstrap(frame, new, **run), bw.bootstrap(frame, function, B=300, **run)
    np.testing.assert_allclose(ours.estimate, plain.estimate)
    np.testing.assert_allclose(ours.se, plain.se, rtol=0.2)
    for method in ("auto", "bca", "studentized"):
        low, high = ours.interval(method)
        assert np.all((low < ours.estimate) & (ours.estimate < high))


def test_two_outputs_keep_their_names_under_a_scheme_that_makes_new_values(frame):
    result = bw.bootstrap(frame.x, CASES["two outputs"][0], scheme="smoothed", B=500, seed=1)
    assert result.terms == ("first", "second")
    np.testing.assert_allclose(result.replicates.mean(axis=0), result.estimate, rtol=0.03)


def test_outputs_without_names_are_refused(frame):
    with pytest.raises(TypeError, match="outputs="):
        bw.bootstrap(frame, statistic(TwoMoments), columns="x", by="region")


def test_the_error_counts_three_columns(frame):
    with pytest.raises(ValueError, match=r"reads 3 columns.*columns=\['x', 'y', 'won'\]"):
        bw.bootstrap(frame, CASES["three columns"][0])


@pytest.mark.parametrize("family", ["mean", "proportion"])
@pytest.mark.parametrize(("fit", "columns"), [(Brier, ["won", "x"]), (MeanSquare, ["x"])])
def test_the_means_formulas_serve_only_a_plain_mean(fit, columns, family, frame):
    claimed, plain = (
        bw.bootstrap(frame, statistic(fit, reads=len(columns), family=own), columns=columns, seed=1)
        for own in (family, "other")
    )
    assert claimed.interval() == plain.interval()
    for method in ("t", "wilson", "gamma"):
        with pytest.raises(ValueError, match="interval is for"):
            claimed.interval(method)
