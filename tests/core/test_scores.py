"""Model scores and effect sizes agree with scikit-learn, statsmodels, SciPy and plain loops."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import bootwidget as bw
from bootwidget.cells.across_arms import across_arms
from bootwidget.data.intake import read_table
from bootwidget.statistics import STATISTICS, as_statistic

pytestmark = pytest.mark.filterwarnings("ignore")
run = partial(bw.bootstrap, B=200, seed=1)


def labels(classes, n=90):
    rng = np.random.default_rng(classes)
    truth = rng.integers(classes, size=n)
    return {"y": truth, "p": np.where(rng.random(n) < 0.6, truth, rng.integers(classes, size=n))}


def forecasts(n=60):
    rng = np.random.default_rng(0)
    chance = rng.random(n)
    return {"y": (rng.random(n) < chance).astype(int), "p": chance}


def specificity(y, p):
    by_class = metrics.multilabel_confusion_matrix(y, p)[:, 0]
    rates = by_class[:, 0] / by_class.sum(axis=1)
    return rates[1] if len(rates) == 2 else rates.mean()


RATES = {name: getattr(metrics, f"{name}_score") for name in ("precision", "recall", "f1")}
OF_ANY_CLASSES = {
    "accuracy": metrics.accuracy_score,
    "kappa": metrics.cohen_kappa_score,
    "specificity": specificity,
}
OF_NUMBERS = {
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": metrics.r2_score,
    "brier": metrics.brier_score_loss,
}
NAMED = [
    *((name, f, labels(2)) for name, f in (RATES | OF_ANY_CLASSES).items()),
    *((name, f, labels(4)) for name, f in OF_ANY_CLASSES.items()),
    *((name, partial(f, average="macro"), labels(4)) for name, f in RATES.items()),
    *((name, f, forecasts()) for name, f in OF_NUMBERS.items()),
]


def model_of(statistic, data):
    prepared = as_statistic(statistic).read(read_table(data))
    return prepared.statistic.fit(prepared.columns)


def check_slopes(model):
    """Each row's influence is what a little more weight on it does."""
    count, features = np.array([float(model.rows)]), model.features(np.arange(model.rows))
    slopes = np.einsum("ft,fr->tr", model.gradient(model.total, count)[..., 0], features[:, 0])
    nudged = model.at_weights(1 + 1e-6 * (np.eye(model.rows) - 1 / model.rows))
    expected = (nudged - model.estimate[:, None]) / 1e-6
    assert slopes - slopes.mean(axis=1, keepdims=True) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("name", "reference", "data"), NAMED)
def test_a_named_score_is_scikit_learns(name, reference, data):
    assert run(data, name).estimate == pytest.approx(reference(data["y"], data["p"]))
    check_slopes(model_of(name, data))


def text(data):
    return {name: np.array(["no", "yes", "maybe", "never"])[x] for name, x in data.items()}


RECOGNIZED = [
    *((f, data) for _, f, data in NAMED if f is not specificity),
    (metrics.mean_squared_error, forecasts()),
    (metrics.f1_score, {name: x + 1 for name, x in labels(2).items()}),
    (partial(metrics.f1_score, pos_label="no"), text(labels(2))),
    (partial(metrics.recall_score, average="macro"), text(labels(2))),
    (partial(metrics.f1_score, average="micro"), labels(4)),
    (partial(metrics.precision_score, average="macro", zero_division=np.nan), labels(4)),
    (partial(metrics.precision_score, zero_division=1), labels(2)),
    (partial(metrics.brier_score_loss, pos_label=0), forecasts()),
]


@pytest.mark.parametrize(("function", "data"), RECOGNIZED)
def test_a_recognized_function_keeps_its_definition_in_tiny_resamples(function, data):
    assert not as_statistic(function).black_box
    picks = np.random.default_rng(1).integers(len(data["y"]), size=(25, 3))
    with np.errstate(all="ignore"):
        found = model_of(function, data).at_rows(picks)[0]
    expected = [function(data["y"][rows], data["p"][rows]) for rows in picks]
    assert found == pytest.approx(expected, nan_ok=True)


def test_roc_auc_score_takes_any_two_labels_and_columns_by_name():
    data = forecasts()
    truth = np.array(["bad", "good"])[data["y"]]
    result = run({"y_score": data["p"], "y_true": truth}, metrics.roc_auc_score)
    assert result.estimate == pytest.approx(metrics.roc_auc_score(truth, data["p"]))
    assert result.interval() == run(data, "auc").interval()


def test_options_that_we_lack_leave_a_function():
    weighted, data = partial(metrics.f1_score, average="weighted"), labels(4)
    assert as_statistic(weighted).black_box
    assert as_statistic(partial(metrics.cohen_kappa_score, weights="linear")).black_box
    assert run(data, weighted, B=5, method="percentile").estimate == weighted(*data.values())


def test_several_outputs_in_a_row_go_to_the_function_itself():
    truth, prediction = np.random.default_rng(2).normal(size=(2, 30, 3))
    result = run({"y": truth, "p": prediction}, metrics.r2_score, B=20, method="percentile")
    assert result.estimate == metrics.r2_score(truth, prediction)


def test_scikit_learn_is_never_imported():
    code = "import sys, bootwidget as bw; bw.bootstrap(range(30), lambda x: x[0], B=5); "
    subprocess.run([sys.executable, "-c", code + "assert 'sklearn' not in sys.modules"], check=True)


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pl.DataFrame, partial(pd.DataFrame, dtype="category")]
)
def test_text_and_categories_are_classes(form):
    assert run(form(text(labels(4))), "f1").estimate == pytest.approx(run(labels(4), "f1").estimate)


def test_true_is_the_same_class_as_one():
    data = labels(2)
    result = run({"y": data["y"] == 1, "p": data["p"] * 1.0}, "precision")
    assert result == run(data, "precision") == pickle.loads(pickle.dumps(result))


@pytest.mark.parametrize(
    ("truth", "prediction", "statistic", "message"),
    [
        (["yes", "no"], [1, 0], "accuracy", "'y' has 'no', 'yes' where 'p' has 0, 1"),
        (["yes", "no"], ["Yes", "no"], "kappa", "'y' has 'yes' where 'p' has 'Yes'"),
        (["1", "0"], [1, 0], "accuracy", "do not share"),
        ([1, 2], [0, 1], "f1", "'y' has 2 where 'p' has 0"),
        ([1, 0], [0.9, 0.2], "f1", "'p': row 0 is 0.9, which is not a class"),
        (["yes", "no"], ["yes", "no"], "recall", r"df\[\['y', 'p'\]\] == 'yes'"),
        ([1, 2], [1, 2], "recall", "which of 1, 2 is the positive"),
        (["a", "b"], ["a", "b"], metrics.f1_score, "pos_label='b'"),
        ([0, 1, 2], [0, 1, 2], metrics.f1_score, 'average="macro"'),
        ([0, 1], [20, 80], "brier", "row 0 is 20"),
    ],
)
def test_doubtful_labels_are_refused_with_the_fix(truth, prediction, statistic, message):
    with pytest.raises(ValueError, match=message):
        run({"y": truth * 10, "p": prediction * 10}, statistic)


def confusion(tp, fp, fn, tn):
    counts = [tp, fp, fn, tn]
    return pd.DataFrame(
        {"y": np.repeat([1, 0, 1, 0], counts), "p": np.repeat([1, 1, 0, 0], counts)}
    )


@pytest.mark.parametrize("cells", [(30, 8, 5, 60), (4, 0, 0, 200), (0, 2, 3, 50)])
def test_a_proportion_of_some_rows_gets_wilsons_interval(cells):
    tp, fp, fn, tn = cells
    counts = {"precision": (tp, fp), "recall": (tp, fn), "specificity": (tn, fp)}
    for name, (right, wrong) in (counts | {"accuracy": (tp + tn, fp + fn)}).items():
        expected = proportion_confint(right, right + wrong, method="wilson")
        assert tuple(run(confusion(*cells), name).interval()) == pytest.approx(expected)
    jaccard = np.array(proportion_confint(tp, tp + fp + fn, method="wilson"))
    assert list(run(confusion(*cells), "f1").interval()) == pytest.approx(
        2 * jaccard / (1 + jaccard)
    )


def test_a_difference_in_recall_gets_newcombes_interval():
    result = run(confusion(9, 3, 1, 40), "recall", versus=confusion(5, 2, 7, 30))
    expected = confint_proportions_2indep(9, 10, 5, 12, method="newcomb")
    assert tuple(result.interval()) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["f1", "kappa"])
def test_a_perfect_score_of_many_classes_is_uncertain(name):
    low, high = run({"y": [0, 1, 2] * 10, "p": [0, 1, 2] * 10}, name).interval()
    assert 0.75 < low < 0.92
    assert high == 1


def test_the_error_of_dates_is_a_duration():
    due = pd.Series(pd.date_range("2024-01-01", periods=30))
    data = {"due": due, "came": due + pd.to_timedelta([3, -1, 2] * 10, "D")}
    assert run(data, "mae").estimate == pd.Timedelta(days=2)


def effect_sizes(x, y):
    n, m = len(x), len(y)
    d = stats.ttest_ind(x, y).statistic * np.sqrt(1 / n + 1 / m)
    delta = 2 * stats.mannwhitneyu(x, y).statistic / (n * m) - 1
    return {"cohens_d": d, "hedges_g": d * (1 - 3 / (4 * (n + m) - 9)), "cliffs_delta": delta}


ARM = np.repeat([0, 1, 2], [25, 15, 20])
VALUES = np.round(np.random.default_rng(3).normal(ARM / 2, 1 + ARM), 1)


@pytest.mark.parametrize("name", ["cohens_d", "hedges_g", "cliffs_delta"])
def test_an_effect_size_follows_from_scipys_tests(name):
    base, *arms = (VALUES[arm == ARM] for arm in range(3))
    result = run({"x": VALUES + 1e6, "arm": ARM}, name, compare="arm", B=4000)
    assert result.estimate.tolist() == pytest.approx([effect_sizes(x, base)[name] for x in arms])
    one = run(arms[0], name, versus=base, B=4000)
    plain = run(arms[0], lambda a, b: effect_sizes(a, b)[name], versus=base, B=300)
    assert one.se == pytest.approx(plain.se, rel=0.15)
    assert one.permutation_test().pvalue == pytest.approx(plain.permutation_test().pvalue, abs=0.15)
    assert one.interval().method == ("expanded" if name == "cliffs_delta" else "guarded")
    with pytest.raises(ValueError, match=f'bootstrap\\(x, "{name}", versus=y\\)'):
        run(base, name)


def test_the_influences_on_effect_sizes_are_exact():
    fit = {
        name: across_arms(STATISTICS[name], None, [0, 1, 2]).fit
        for name in ("hedges_g", "cliffs_delta")
    }
    check_slopes(fit["hedges_g"]([VALUES, ARM]))
    model = fit["cliffs_delta"]([VALUES, ARM])
    assert model.leave_one_out() == pytest.approx(model.at_weights(1 - np.eye(len(ARM))))


def test_samples_that_do_not_overlap_get_the_aucs_boundary_interval():
    delta = run(range(20, 30), "cliffs_delta", versus=range(12)).interval()
    auc = run({"y": [0] * 12 + [1] * 10, "x": range(22)}, "auc").interval()
    assert (delta.method, delta.high) == ("boundary", 1)
    assert delta.low == pytest.approx(2 * auc.low - 1, abs=0.15)


@pytest.mark.parametrize("statistic", ["auc", "brier", bw.roc()])
def test_a_label_of_text_is_refused_with_the_comparison_to_pass(statistic):
    with pytest.raises(TypeError, match="positive class, such as col == 'spam'"):
        bw.bootstrap({"y": ["spam", "ham"] * 5, "p": np.linspace(0, 1, 10)}, statistic)
