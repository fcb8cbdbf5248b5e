import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower, TTestPower
from statsmodels.stats.proportion import (
    samplesize_confint_proportion,
    samplesize_proportions_2indep_onetail,
)

import bootwidget as bw

Z, Z_POWER = stats.norm.ppf([0.975, 0.8])


def normal(n, mean=0.0, sd=1.0, seed=0):
    x = np.random.default_rng(seed).normal(size=n)
    return mean + sd * (x - x.mean()) / x.std(ddof=1)


def pilot(data, *statistic, **options):
    return bw.bootstrap(data, *statistic, **{"B": 1_000, "seed": 1} | options)


def flips(hits, n):
    return np.random.default_rng(0).permutation(n) < hits


@pytest.mark.parametrize("effect", [0.2, -1.0, 3.0])
@pytest.mark.parametrize(("power", "level"), [(0.8, 0.95), (0.95, 0.99)])
def test_a_mean_needs_what_the_t_test_does(effect, power, level):
    textbook = TTestPower().solve_power(abs(effect) / 2, alpha=1 - level, power=power)
    found = pilot(normal(30, 5, 2)).needed(effect=effect, power=power, level=level)
    assert type(found) is int
    assert found == np.ceil(textbook)


@pytest.mark.parametrize("width", [0.1, 1, 4])
def test_the_size_for_a_width_is_the_first_at_which_the_t_interval_is_that_narrow(width):
    sizes = np.arange(2, 10_000)
    widths = 2 * stats.t.ppf(0.975, sizes - 1) * 2 / np.sqrt(sizes)
    assert pilot(normal(30, 5, 2)).needed(width=width) == sizes[widths <= width][0]


@pytest.mark.parametrize(("ratio", "effect"), [(1, 0.5), (1, 1.5), (3, 0.3)])
def test_two_means_need_what_the_two_sample_test_does(ratio, effect):
    result = pilot(normal(40, 1), versus=normal(40 * ratio, seed=1))
    textbook = (1 + ratio) * TTestIndPower().solve_power(effect, None, 0.05, 0.8, ratio)
    assert result.needed(effect=effect) == pytest.approx(textbook, rel=0.01, abs=1)


def test_pairs_are_counted_as_pairs():
    before = normal(30, 50, 10)
    wide = {"before": before, "after": before + normal(30, 1, 2, seed=1)}
    found = pilot(wide, columns="after", versus="before").needed(effect=1)
    assert found == np.ceil(TTestPower().solve_power(0.5, alpha=0.05, power=0.8))


def test_a_proportion_has_its_own_variance_under_the_alternative():
    result = pilot(flips(20, 200))
    assert result.needed(width=0.04) == np.ceil(samplesize_confint_proportion(0.1, 0.02))
    for truth in (0.05, 0.15):
        spread = Z * 0.3 + Z_POWER * np.sqrt(truth * (1 - truth))
        assert result.needed(effect=truth - 0.1) == np.ceil((spread / 0.05) ** 2)


@pytest.mark.parametrize("ratio", [1, 3])
@pytest.mark.parametrize(
    ("contrast", "effect"), [("difference", 0.05), ("lift", 0.5), ("ratio", 1.5)]
)
def test_two_proportions_start_from_the_baseline(ratio, contrast, effect):
    result = pilot(flips(37, 400), versus=flips(40 * ratio, 400 * ratio), contrast=contrast)
    textbook = (1 + ratio) * samplesize_proportions_2indep_onetail(0.05, 0.1, 0.8, ratio)
    assert result.needed(effect=effect) == pytest.approx(textbook, rel=0.03 * (effect > 0.1), abs=1)


def test_a_lift_in_means_is_planned_on_the_log_scale():
    result = pilot(normal(500, 12, 2.4), versus=normal(500, 10, 2, seed=1), contrast="lift")
    textbook = 2 * TTestIndPower().solve_power(np.log(1.02) / 0.2, None, 0.05, 0.8)
    assert result.needed(effect=0.02) == pytest.approx(textbook, rel=0.01)


def test_a_correlation_needs_what_fishers_formula_does():
    x, noise = normal(3_000), normal(3_000, seed=1)
    result = pilot({"x": x, "y": x + noise}, "correlation", B=4_000)
    textbook = ((Z + Z_POWER) / np.arctanh(0.2)) ** 2 + 3
    assert result.needed(effect=0.2) == pytest.approx(textbook, rel=0.1)


def test_durations_counts_and_a_subset_agree_with_plain_rows():
    x = np.random.default_rng(0).poisson(20, 300)
    plain = pilot(x).needed(width=0.5)
    assert pilot(pd.to_timedelta(x, "min")).needed(width="30 s") == plain
    table = pd.Series(x, name="x").value_counts().reset_index()
    assert pilot(table, columns="x", counts="count").needed(width=0.5) == plain
    assert pilot(x, n=200).needed(width=0.5) == pytest.approx(plain, rel=0.2)


def test_strata_save_rows_and_unequal_weights_cost_them():
    half, weights = np.repeat([0, 1], 1_000), np.random.default_rng(1).choice([1.0, 4.0], 2_000)
    x = normal(2_000)
    plain = pilot(x).needed(width=0.05)
    stratified = pilot({"x": x + 9 * half, "s": half}, strata="s").needed(width=0.05)
    assert stratified == pytest.approx(plain, rel=0.01)
    kish = np.mean(weights**2) / weights.mean() ** 2
    weighted = pilot({"x": x, "w": weights}, weights="w").needed(width=0.05)
    assert weighted == pytest.approx(plain * kish, rel=0.07)


def test_several_terms_need_the_size_that_serves_each():
    table = {"x": [*normal(60), *normal(20, sd=2)], "g": ["a"] * 60 + ["b"] * 20}
    result = pilot(table, by="g")
    alone = pilot(normal(20, sd=2)).needed(width=0.5)
    assert result.needed(width=0.5) == result["b"].needed(width=0.5)
    assert result.needed(width=0.5) == pytest.approx(4 * alone, abs=4)
    assert result.needed(width={"a": 0.5}) == result["a"].needed(width=0.5) < alone


def test_metrics_in_different_units_are_named():
    result = pilot({"x": normal(50), "y": normal(50, sd=9, seed=1)})
    with pytest.raises(ValueError, match="different units"):
        result.needed(width=1)
    assert result.needed(width={"x": 1, "y": 1}) == pilot(normal(50, sd=9)).needed(width=1)


def power_of(study, runs=300):
    rng = np.random.default_rng(5)
    intervals = (study(rng, seed).interval() for seed in range(runs))
    return np.mean([low > 0 for low, _ in intervals])


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_clustered_ratio_of_that_size_has_the_stated_power():
    def study(rng, seed, users, lift):
        user = np.repeat(np.arange(users), 1 + rng.poisson(2, users))
        views, arm = 1 + rng.poisson(9, len(user)), user % 2
        clicks = rng.binomial(views, rng.beta(4, 16, users)[user] * (1 + lift * arm))
        table = {"clicks": clicks, "views": views, "user": user, "arm": arm}
        design = {"compare": "arm", "cluster": "user", "contrast": "lift"}
        return pilot(table, "ratio", B=300, seed=seed, **design)

    users = study(np.random.default_rng(0), 0, 3_000, 0).needed(effect=0.25)
    assert power_of(lambda rng, seed: study(rng, seed, users, 0.25)) == pytest.approx(0.8, abs=0.06)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
def test_a_median_of_that_size_has_the_stated_power():
    arm = stats.lognorm(0.7).ppf((np.random.default_rng(0).permutation(400) + 0.5) / 400)
    rows = pilot(arm, "median", versus=arm[::-1], B=4_000).needed(effect=0.25)

    def study(rng, seed):
        a, b = rng.lognormal(0, 0.7, (2, rows // 2))
        return pilot(a + 0.25, "median", versus=b, B=100, seed=seed)

    assert power_of(study) == pytest.approx(0.8, abs=0.06)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: pilot(normal(50), "max"), "maximum or minimum"),
        (lambda: pilot(normal(50), lambda x: np.sort(x)[-1]), "maximum or minimum"),
        (lambda: pilot(normal(50), bw.quantile(0.99)), "most extreme rows"),
        (lambda: pilot([3.0] * 30), "do not vary"),
        (lambda: pilot(flips(0, 50)), "do not vary"),
        (lambda: pilot(normal(200).round() + 0.5 * flips(100, 200), "median"), "few values"),
        (lambda: pilot(normal(50), "sum"), "a sum grows"),
        (lambda: pilot(normal(50), fraction=0.5), "fraction="),
        (lambda: bw.from_replicates(normal(500), 0.0), "only replicates"),
    ],
)
def test_what_does_not_settle_at_the_usual_rate_is_refused(make, reason):
    with pytest.raises(ValueError, match=reason):
        make().needed(width=0.1)


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ({}, "Give one of"),
        ({"width": 1, "effect": 1}, "Give one of"),
        ({"width": 0}, "above 0"),
        ({"width": "wide"}, "width must be"),
        ({"width": 1e-12}, "Check its unit"),
        ({"effect": 0}, "no effect"),
        ({"effect": 2}, "0.02 for 2%"),
        ({"effect": 0.1, "power": 80}, "such as 0.8"),
    ],
)
def test_a_target_that_makes_no_sense_is_refused(target, reason):
    with pytest.raises((TypeError, ValueError), match=reason):
        pilot(flips(20, 200)).needed(**target)


def test_one_width_serves_every_point_of_a_fitted_line():
    fit = bw.bootstrap(bw.population("correlated"), "y ~ x", n=200, B=1_000, seed=1)
    line = fit.predict({"x": [-2, 0, 1]})
    assert line.needed(width=0.1) == max(line[term].needed(width=0.1) for term in line)
