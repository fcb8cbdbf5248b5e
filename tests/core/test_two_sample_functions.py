"""A function of two samples."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

import bootwidget as bw

boot = partial(bw.bootstrap, B=2_000, seed=1)


def gap(a, b):
    return np.mean(a) - np.mean(b)


def test_each_sample_is_resampled_on_its_own(rng):
    a, b = rng.normal(1, 3, 40), rng.normal(0, 1, 70)
    sizes = boot(a, lambda a, b: [len(a), len(b)], versus=b, B=20)
    assert (sizes.replicates == [40, 70]).all()
    result = boot(a, gap, versus=b)
    assert result.estimate == pytest.approx(gap(a, b))
    assert result.se == pytest.approx(np.hypot(stats.sem(a), stats.sem(b)), rel=0.07)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert list(result.interval()) == pytest.approx(welch.confidence_interval(), abs=0.15)
    assert result.test().pvalue == pytest.approx(welch.pvalue, abs=0.03)
    assert result.terms == ("data vs versus",)


def test_its_permutation_test_is_exact_in_small_samples(rng):
    a, b = rng.normal(1, 1, 5), rng.normal(0, 1, 6)
    exact = stats.permutation_test((a, b), gap).pvalue
    assert boot(a, gap, versus=b).permutation_test().pvalue == pytest.approx(exact)


@pytest.mark.parametrize(
    "design",
    [
        {"compare": "region"},
        {"compare": "arm", "cluster": "user"},
        {"compare": "side", "cluster": "user"},
        {"compare": "arm", "strata": "region"},
        {"compare": "side", "by": "region", "baseline": "right"},
    ],
)
def test_it_agrees_with_the_difference_of_means_in_every_design(design, frame):
    ours, named = (boot(frame, each, columns="y", **design) for each in (gap, "mean"))
    np.testing.assert_allclose(ours.estimate, named.estimate)
    np.testing.assert_allclose(ours.se, named.se, rtol=0.1)
    p_values = [each.permutation_test().pvalue for each in (ours, named)]
    np.testing.assert_allclose(*p_values, atol=0.06)


def test_no_effect_is_what_it_gives_for_equal_samples(frame):
    run = partial(boot, frame.x, versus=frame.y, B=50)
    assert run(gap).test().null == 0
    assert run(lambda a, b: a.mean() / b.mean()).test().null == 1
    with pytest.raises(ValueError, match="no natural null"):
        run(lambda a, b: a.mean() - 2 * b.mean()).test()


def test_two_columns_could_mean_either(frame):
    first, second = (frame.loc[frame.arm == arm, ["x", "y"]] for arm in ("new", "control"))
    run = partial(boot, first, versus=second, B=20)
    with pytest.raises(ValueError, match=r"lambda arm, baseline.*lambda d"):
        run(gap)
    expected = first.y.mean() - second.y.mean()
    assert run(lambda a, b: gap(a.y, b.y)).estimate == pytest.approx(expected)
    assert run(lambda x, y: y.mean()).estimate == pytest.approx(expected)
    both = run(lambda arm, baseline: arm.mean() - baseline.mean())
    assert both.estimate.iloc[1] == pytest.approx(expected)


def test_what_cannot_apply_is_refused(frame):
    with pytest.raises(ValueError, match="Drop contrast="):
        boot(frame.x, gap, versus=frame.y, contrast="ratio")
    with pytest.raises(ValueError, match="both samples"):
        boot(frame.x, gap, versus=frame.y, scheme=bw.blocks())
    with pytest.raises(TypeError, match="versus="):
        boot(frame.x, gap)


def test_it_has_a_heading_and_a_card(frame, tmp_path):
    result = boot(frame, gap, columns="y", compare="arm", B=200)
    assert "gap of y between values of arm: new vs control" in repr(result)
    assert result.save(tmp_path / "card.html").exists()


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize(
    "distance", [stats.wasserstein_distance, lambda a, b: abs(a.mean() - b.mean())]
)
def test_a_distance_is_not_tested_against_0_which_no_resample_reaches(distance):
    a, b = np.random.default_rng(0).normal(size=(2, 60))
    result = bw.bootstrap(a, distance, versus=b, B=200, seed=1)
    assert "pvalue" not in result.summary()
    assert "P-values" not in result.report()
    with pytest.raises(ValueError, match="permutation_test"):
        result.test()
    assert result.permutation_test("greater").pvalue > 0.05
