"""Designs on which plain resampling gives a wrong answer, against theory and other libraries."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import linalg, stats

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=4_000, seed=1)


def serious(result):
    return {note.kind for note in result.notes if note.serious}


def coverage(draw, truth, statistic="mean", simulations=400, **options):
    study = bw.coverage(
        bw.population(draw, truth),
        statistic,
        methods=["auto"],
        simulations=simulations,
        **{"B": 200, "seed": 1, **options},
    )
    return study.summary().coverage["auto"]


@pytest.fixture
def panel():
    rng = np.random.default_rng(0)
    firm, year = np.divmod(np.arange(600), 20)
    y = rng.normal(size=30)[firm] + rng.normal(size=20)[year] + rng.normal(size=600)
    return pd.DataFrame({"firm": firm, "year": year, "y": y, "x": rng.normal(size=600)})


def test_sparse_revenue_in_unequal_arms_is_seldom_rejected():
    def draw(rng, n):
        return {"x": (rng.random(n) < 0.005) * rng.lognormal(size=n), "arm": np.arange(n) < 200}

    assert coverage(draw, 0.0, n=5_200, columns="x", compare="arm", B=10) >= 0.93


@pytest.mark.parametrize("options", [{}, {"scheme": "bayesian"}, {"contrast": "lift"}])
def test_an_arm_with_no_events_is_still_uncertain(options):
    baseline = np.r_[np.linspace(5, 50, 25), np.zeros(4_975)]
    result = boot(np.zeros(200), versus=baseline, **options)
    assert result.interval().method == "gamma"
    assert result.test().pvalue > 0.3


def test_events_of_one_size_get_the_exact_poisson_limits():
    clicks = np.r_[np.ones(4), np.zeros(19_996)]
    low, high = boot({"clicks": clicks, "views": np.full(20_000, 5)}, "ratio", B=10).interval()
    garwood = stats.chi2.ppf([0.025, 0.975], [8, 10]) / 2 / 100_000
    assert [low, high] == pytest.approx(garwood, rel=1e-3)


def test_rare_wins_and_losses_agree_with_the_sign_test():
    p = boot([1] * 9 + [-1] * 2 + [0] * 189).test().pvalue
    assert p == pytest.approx(stats.binomtest(9, 11).pvalue, rel=0.5)


def test_a_function_of_few_events_says_that_it_cannot_be_trusted():
    baseline = np.r_[np.linspace(5, 50, 25), np.zeros(975)]
    for arm in (np.zeros(200), np.r_[3, 4.5, np.zeros(198)]):
        assert serious(boot(arm, lambda x: x.mean(), versus=baseline, B=1_000))


def test_a_regression_on_an_arm_with_no_events_says_so():
    data = {
        "y": np.r_[np.zeros(200), np.arange(1, 26), np.zeros(4_975)],
        "t": np.arange(5_200) < 200,
    }
    assert "few_events" in serious(boot(data, "y ~ t", B=200))


@pytest.mark.parametrize(("low", "high"), [(0, 100), (1, 2), (-3.5, 0.25)])
def test_any_two_values_get_the_interval_of_a_proportion(low, high):
    wilson = np.array(stats.binomtest(3, 200).proportion_ci(method="wilson"))
    result = boot([high] * 3 + [low] * 197)
    assert list(result.interval()) == pytest.approx(low + (high - low) * wilson)
    groups = boot([high] * 3 + [low] * 397, by=np.arange(400) // 200).interval()
    assert groups.high["1"] == pytest.approx(low + (high - low) * 0.018845, rel=1e-4)


def test_only_zeros_that_may_be_amounts_get_a_serious_note():
    assert serious(boot(np.zeros(200))) == {"no_variation"}
    assert not serious(boot(np.zeros(200, dtype=bool)))
    assert not serious(boot(np.zeros(200), "proportion"))


@pytest.mark.parametrize("statistic", ["mean", lambda y: y.sum() / len(y)])
@pytest.mark.parametrize("scheme", ["iid", "bayesian"])
def test_crossed_clusters_agree_with_the_two_way_sandwich(statistic, scheme, panel):
    if scheme == "bayesian" and callable(statistic):
        statistic = lambda y, weights: np.average(y, weights=weights)  # noqa: E731
    groups = panel[["firm", "year"]].to_numpy()
    fit = smf.ols("y ~ 1", panel).fit(cov_type="cluster", cov_kwds={"groups": groups})
    result = boot(panel, statistic, columns="y", cluster=["firm", "year"], scheme=scheme, B=1_000)
    assert result.se == pytest.approx(fit.bse.iloc[0], rel=0.1)


def test_of_nested_clusters_the_outer_are_drawn(panel):
    panel["plant"] = panel.index // 5
    outer = boot(panel, columns="y", cluster="firm")
    for cluster in (["firm", "plant"], ["plant", "firm"], [panel.plant, panel.firm]):
        assert boot(panel, columns="y", cluster=cluster) == outer


def test_a_design_column_only_tells_repeated_cluster_labels_apart(panel):
    panel["region"], panel["local"] = np.divmod(panel.firm, 10)
    listed = boot(panel, columns="y", cluster=["region", "local"], strata="region")
    assert listed == boot(panel, columns="y", cluster="firm", strata="region")


def test_data_with_crossed_clusters_can_stand_in_for_their_population(panel):
    study = bw.coverage(panel, columns="y", cluster=["firm", "year"], simulations=60, B=200, seed=1)
    assert study.summary().coverage["auto"] > 0.85


@pytest.mark.parametrize("options", [{"strata": "half"}, {"scheme": "wild"}, {"fraction": 0.5}])
def test_crossed_clusters_are_refused_where_they_cannot_be_respected(options, panel):
    with pytest.raises(ValueError, match="crossed"):
        boot(panel.assign(half=panel.firm < 15), "y ~ x", cluster=["firm", "year"], **options)


def bell_mccaffrey(design, y, cluster, term):
    """By the definitions, with n-by-n matrices and Imbens and Kolesár's working model."""
    pull = np.linalg.pinv(design)
    residual_maker = np.eye(len(y)) - design @ pull
    residuals, same = residual_maker @ y, cluster[:, None] == cluster
    columns = []
    for label in np.unique(cluster):
        rows = cluster == label
        root = linalg.sqrtm(np.linalg.inv(residual_maker[np.ix_(rows, rows)])).real
        columns.append(residual_maker[:, rows] @ root @ pull[term, rows])
    columns = np.array(columns)
    pairs = same & ~np.eye(len(y), dtype=bool)
    rho = np.outer(residuals, residuals)[pairs].mean() / residuals.var() if pairs.any() else 0
    spectrum = np.linalg.eigvalsh(columns @ ((1 - rho) * np.eye(len(y)) + rho * same) @ columns.T)
    reach = stats.t.ppf(0.975, spectrum.sum() ** 2 / (spectrum @ spectrum))
    return pull[term] @ y + np.array([-1, 1]) * reach * np.linalg.norm(columns @ y)


@pytest.mark.parametrize("scheme", ["iid", "wild", "bayesian"])
def test_few_treated_clusters_get_bell_and_mccaffrey_s_interval(scheme, panel):
    panel = panel.assign(t=1.0 * (panel.firm < 3)).iloc[7:]
    interval = boot(panel, "y ~ t + x", cluster="firm", scheme=scheme, B=500)["t"].interval()
    design = np.column_stack([np.ones(len(panel)), panel.t, panel.x])
    assert interval.method == "cr2"
    assert list(interval) == pytest.approx(
        bell_mccaffrey(design, panel.y.to_numpy(), panel.firm.to_numpy(), 1)
    )


def test_a_category_of_three_rows_gets_it_too(panel):
    panel = panel.assign(t=1.0 * (panel.index < 3)).iloc[:80]
    design = np.column_stack([np.ones(80), panel.t])
    expected = bell_mccaffrey(design, panel.y.to_numpy(), np.arange(80), 1)
    assert list(boot(panel, "y ~ t", B=500)["t"].interval()) == pytest.approx(expected)


@pytest.mark.parametrize("scheme", ["iid", "wild", "bayesian"])
@pytest.mark.parametrize("formula", ["y ~ t", "y ~ after + C(firm)"])
def test_one_treated_cluster_has_no_interval(scheme, formula, panel):
    panel = panel.assign(t=panel.firm == 3, after=(panel.firm == 3) & (panel.year > 9))
    result = boot(panel, formula, cluster="firm", scheme=scheme, B=50)
    with pytest.raises(ValueError, match="single cluster"):
        result[result.terms[1]].interval()


def test_a_slope_beside_fixed_effects_keeps_its_interval(panel):
    result = boot(panel, "y ~ x + C(firm)", cluster="firm", scheme="wild", B=200)
    assert np.isfinite(list(result["x"].interval())).all()


@pytest.mark.parametrize("sizes", [[2] * 15, [2, 3, 5, 20], [2, 2, 26]], ids=str)
@pytest.mark.parametrize(
    ("statistic", "scheme"), [("mean", "iid"), ("mean", "bayesian"), (lambda y: y.mean(), "iid")]
)
def test_small_strata_agree_with_linearization(sizes, statistic, scheme, panel):
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    means = panel.groupby("firm").y.mean().groupby(stratum)
    linearized = np.sqrt((means.var() * means.size()).sum()) / 30
    design = {"cluster": "firm", "strata": stratum[panel.firm], "scheme": scheme}
    assert boot(panel, statistic, columns="y", **design).se == pytest.approx(linearized, rel=0.03)


@pytest.mark.parametrize("method", ["auto", "percentile", "t"])
def test_a_rise_from_a_negative_baseline_is_a_positive_lift(method):
    noise = stats.norm.ppf(np.linspace(0.01, 0.99, 50))
    result = boot(noise - 4, versus=noise - 8, contrast="lift")
    mirrored = boot(4 - noise, versus=8 - noise, contrast="lift").interval(method)
    assert result.estimate == pytest.approx(0.5)
    assert list(result.interval(method)) == pytest.approx([-mirrored.high, -mirrored.low], abs=3e-3)


@pytest.fixture
def weak():
    """An arm, and a baseline one standard error from zero."""
    noise = np.random.default_rng(0).permuted(
        [stats.norm.ppf(np.linspace(0.01, 0.99, 100))] * 2, axis=1
    )
    return noise[0] + 0.6, noise[1] + 0.1


@pytest.mark.parametrize("contrast", ["lift", "ratio"])
@pytest.mark.parametrize("statistic", ["mean", lambda x: x.sum() / len(x)])
def test_no_lift_is_tested_as_no_difference(contrast, statistic, weak):
    result = boot(weak[0], statistic, versus=weak[1], contrast=contrast)
    assert result.interval().high == np.inf
    assert "weak_denominator" in serious(result)
    assert result.test().pvalue == pytest.approx(stats.ttest_ind(*weak).pvalue, abs=3e-4)


def test_fieller_s_ends_are_where_the_paired_t_test_turns(weak):
    a, b = weak[0], weak[1] + 0.2
    interval = boot({"a": a, "b": b}, "ratio").interval()
    assert interval.method == "fieller"
    assert [stats.ttest_1samp(a - end * b, 0).pvalue for end in interval] == pytest.approx(
        [0.05] * 2
    )
    assert list(boot({"a": a, "b": weak[1]}, "ratio").interval()) == [-np.inf, np.inf]


def test_a_function_that_divides_by_nearly_zero_says_so(weak):
    result = boot({"a": weak[0], "b": weak[1]}, lambda a, b: a.mean() / b.mean())
    assert "weak_denominator" in serious(result)


@pytest.mark.parametrize("statistic", ["mean", "sd", "variance"])
def test_one_outlier_gives_usable_ends_with_no_cliff_in_n(statistic):
    values = np.r_[999, np.random.default_rng(0).integers(20, 70, 500)]
    widths = {}
    for n in (100, 500, 501):
        result = boot(values[:n], statistic)
        widths[n] = np.ptp(list(result.interval()))
        assert widths[n] < 3 * np.ptp(list(result.interval("bca")))
    assert 2 / 3 < widths[500] / widths[501] < 3 / 2


def test_a_perfect_auc_has_room_below_it():
    result = boot({"label": np.arange(17) >= 12, "score": np.arange(17)}, "auc")
    assert list(result.interval()) == pytest.approx([0.025**0.1, 1])
    assert result.test(0.95).pvalue > 0.5
    exact = stats.mannwhitneyu(np.arange(12), np.arange(12, 17)).pvalue
    assert exact <= result.test().pvalue < 0.01


def test_a_perfect_arm_is_still_uncertain():
    label = np.arange(16) % 2
    perfect, good = label + 0.0, label + np.linspace(0, 1.6, 16)
    arms = [{"label": label, "score": score} for score in (perfect, good)]
    assert boot(arms[0], "auc", versus=arms[1]).test().pvalue > 0.2


def test_a_function_with_no_spread_has_no_p_value():
    result = boot(np.ones(30), lambda hits: hits.sum() / len(hits))
    assert "no_variation" in serious(result)
    with pytest.raises(ValueError, match="no p-value"):
        result.test(0.9)


@pytest.mark.parametrize("n", [300, 30_000])
def test_how_a_stratum_divides_among_groups_varies_unless_the_design_fixed_it(n, rng):
    stratum, group = np.arange(n) % 2, rng.random(n) < 0.3
    data = {"y": 5 * stratum + rng.normal(size=n), "s": stratum, "g": group}
    y, size = data["y"], group.sum()
    influence = group * (y - y[group].mean()) / size
    as_domain = sum(n / 2 * influence[stratum == each].var() for each in (0, 1))
    cells = [y[group & (stratum == each)] for each in (0, 1)]
    as_fixed = sum(len(own) * own.var() for own in cells) / size**2
    for strata, variance in [("s", as_domain), (["s", "g"], as_fixed)]:
        result = bw.bootstrap(data, columns="y", by="g", strata=strata, seed=1)["True"]
        assert result.se == pytest.approx(np.sqrt(variance), rel=0.04)


def test_groups_are_advised_as_strata_only_where_that_gives_them_pivots(rng):
    rows = np.arange(120)
    data = {"y": rng.normal(size=120), "s": rows // 60, "g": rows % 2}

    def studentized(statistic="mean", **design):
        result = bw.bootstrap(data, statistic, columns="y", by="g", B=1_000, seed=1, **design)
        return result.interval("studentized")

    with pytest.raises(ValueError, match="add by= to strata="):
        studentized(strata="s")
    studentized(strata=["s", "g"])
    for design in [{"statistic": "sum"}, {"weights": 1 + rows % 3}, {"cluster": rows // 4}]:
        with pytest.raises(ValueError, match=r'"bca"\.$'):
            studentized(strata="s", **design)
