"""Permutation tests in which some clusters lie in one arm and others span both."""

import itertools
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw
from bootwidget.studies.randomization.shuffles import Shuffles

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, columns="y", compare="arm", cluster="id", B=20, seed=1)
ARMS_BY_CLUSTER = [[1], [1, 1], [0], [0, 0, 0], [1], [0, 0], [1, 1, 1], [0, 1], [1, 0, 1]]


def clustered(arms_by_cluster, rng):
    ids = np.repeat(np.arange(len(arms_by_cluster)), list(map(len, arms_by_cluster)))
    y = rng.normal(size=len(arms_by_cluster))[ids] + rng.normal(size=len(ids))
    return pd.DataFrame({"y": y, "id": ids, "arm": np.concatenate(arms_by_cluster)})


def enumerated(data, statistic):
    """The share of all assignments that the design allows with a difference at least as large."""
    choices = []
    spans = data.groupby("id").arm.transform("nunique") > 1
    for _, rows in data[spans].groupby("id"):
        choices.append(list(itertools.combinations(rows.index, rows.arm.sum())))
    for _, rows in data[~spans].groupby("site"):
        treated = itertools.combinations(rows.id.unique(), rows.id[rows.arm == 1].nunique())
        choices.append([tuple(rows.index[rows.id.isin(ids)]) for ids in treated])
    y = data.y.to_numpy()

    def difference(rows):
        return statistic(y[rows]) - statistic(np.delete(y, rows))

    values = [difference(list(itertools.chain(*parts))) for parts in itertools.product(*choices)]
    return np.mean(values >= difference(np.flatnonzero(data.arm)) - 1e-12)


@pytest.mark.parametrize("sites", [1, 2])
@pytest.mark.parametrize(
    ("statistic", "plain"),
    [("mean", np.mean), ("median", np.median), (lambda y: np.mean(y**3),) * 2],
)
def test_the_p_value_equals_an_enumeration(statistic, plain, sites, rng):
    data = clustered(ARMS_BY_CLUSTER, rng).sample(frac=1, random_state=1, ignore_index=True)
    data["site"] = data.id % sites
    result = boot(data, statistic, strata="site" if sites > 1 else None)
    assert result.permutation_test("greater", B=1_000).pvalue == pytest.approx(
        enumerated(data, plain)
    )


def test_random_permutations_are_all_equally_likely(rng):
    strata = np.array([0, 1, 2, 0, 1, 2, 2, 3, 3, 2])
    shuffles = Shuffles(np.array([1, 0, 1, 0, 1, 1, 0, 1, 1, 1], dtype=bool), strata)
    drawn, counts = np.unique(shuffles.random(rng, 32_000), axis=0, return_counts=True)
    assert shuffles.ways(100) == 2 * 2 * 4
    np.testing.assert_array_equal(drawn, np.unique(shuffles.listed(np.arange(0, 16)), axis=0))
    np.testing.assert_allclose(counts, 2_000, rtol=0.08)


def test_one_cluster_in_both_arms_does_not_freeze_the_rest(rng):
    data = clustered([[0], [1]] * 1_000 + [[0, 1]], rng)
    data["y"] += 0.7 * data.arm
    assert boot(data).permutation_test("greater", B=999).pvalue == pytest.approx(0.001)


def test_p_values_are_uniform_under_the_null(rng):
    design = [[0] * 5, [1] * 5, [0], [1]] * 4 + [[0, 1], [0, 0, 1]]
    runs = [clustered(design, rng).assign(run=run) for run in range(600)]
    p = boot(pd.concat(runs, ignore_index=True), by="run").permutation_test(B=199).pvalue
    assert 0.025 < np.mean(p <= 0.05) < 0.075
    assert 0.44 < np.mean(p <= 0.5) < 0.56


def test_listing_permutations_takes_no_step_for_each_fixed_stratum():
    def calls(fixed):
        strata = np.r_[np.arange(24) // 2, 12 + np.arange(fixed)]
        shuffles, count = Shuffles(np.arange(len(strata)) % 2 == 0, strata), itertools.count()
        shuffles.listed(np.arange(0, 1))
        sys.setprofile(lambda *_: next(count))
        try:
            shuffles.listed(np.arange(4_000, 4_025))
        finally:
            sys.setprofile(None)
        return next(count)

    assert calls(10_000) <= 2 * calls(10)
