"""Every statistic, scheme, design and method gives a sane result, or an expected refusal."""

import re

import numpy as np
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.run import Run
from bootwidget.engine.schemes import SCHEMES
from bootwidget.intervals.methods import METHODS
from bootwidget.statistics import STATISTICS

RATES = ("precision", "recall", "specificity", "f1")
CLASSIFIERS, ERRORS = ("accuracy", "kappa", *RATES), ("mae", "rmse", "r2", "brier")
PROPORTIONS = ("proportion", "accuracy")
COLUMNS = {
    "proportion": "won",
    "auc": ["won", "x"],
    "brier": ["won", "chance"],
    **{name: ["won", "guess"] for name in CLASSIFIERS},
}
EVERY_STATISTIC = {
    **{each.name: (each, COLUMNS.get(each.name, ["x", "y"][: each.reads])) for each in STATISTICS},
    "quantile": (bw.quantile(0.8), "x"),
    "trimmed": (bw.trimmed_mean(0.1), "x"),
    "ols": ("y ~ x", None),
    "logistic": (bw.logistic("won ~ x"), None),
    "function": (lambda x: x.sum() / len(x), "x"),
    "batched function": (np.average, "x"),
}
EVERY_SCHEME = {each.name: each for each in [*SCHEMES, bw.parametric(stats.norm)]}
DESIGNS = {
    "groups": {"by": "region"},
    "arms": {"compare": "arm"},
    "clusters in strata": {"cluster": "user", "strata": "region"},
    "ratio of clustered arms": {"compare": "arm", "cluster": "user", "contrast": "ratio"},
    "lift within clusters": {"compare": "side", "cluster": "user", "contrast": "lift"},
    "fraction of a subset": {"fraction": 0.6, "n": 90},
}
ORDINARY = ("iid", "plain")
MEANS, EXTREMES, REGRESSIONS = ("mean", "batched function"), ("min", "max"), ("ols", "logistic")
MOMENTS = (*MEANS, "proportion", "sd", "variance", "skewness", "correlation", "ratio", *ERRORS)
HAVE_AN_SE = {
    "residual": ["ols"],
    "wild": ["ols"],
    "smoothed": MOMENTS,
    "parametric": [*MOMENTS, "accuracy"],
    "blocks": [*MOMENTS, "sum", *CLASSIFIERS, "ols"],
}
REFUSED_STATISTICS = {
    "residual": set(EVERY_STATISTIC) - {"ols"},
    "wild": set(EVERY_STATISTIC) - {"ols"},
    "smoothed": {"proportion", "auc", "brier", *CLASSIFIERS, *REGRESSIONS},
    "bayesian": {"function"},
    "parametric": {
        "correlation",
        "ratio",
        "spearman",
        "auc",
        "kappa",
        *RATES,
        *ERRORS,
        *REGRESSIONS,
    },
}
CLUSTERED = {name for name, options in DESIGNS.items() if "cluster" in options}
REFUSED_DESIGNS = {
    **dict.fromkeys(["residual", "smoothed", "parametric"], CLUSTERED | {"fraction of a subset"}),
    "wild": {"lift within clusters", "fraction of a subset"},
    "bayesian": {"fraction of a subset"},
    "blocks": CLUSTERED,
}
ADVICE = re.compile(r"\b(Use|Pass|Drop|Look|as in|use)\b")


@pytest.fixture(autouse=True)
def _short_nested_runs(monkeypatch):
    monkeypatch.setattr(Run, "_nest_size", lambda self, outer, inner: (12, 20))


def is_refused(name, scheme, design):
    """Whether the whole call is expected to be refused."""
    if getattr(EVERY_STATISTIC[name][0], "samples", 1) == 2:
        return design != "arms"
    if name == "sum" and design == "fraction of a subset":
        return True
    return name in REFUSED_STATISTICS.get(scheme, ()) or design in REFUSED_DESIGNS.get(scheme, ())


def refused_methods(name, scheme, design):
    """The methods that are expected to be refused. Every other one must give an interval."""
    options = DESIGNS.get(design, {})
    independent = "cluster" not in options and scheme != "blocks"
    own_cells = design != "lift within clusters"
    ratio = name == "ratio" and "compare" not in options and scheme in ORDINARY
    has_se = scheme in ORDINARY or name in HAVE_AN_SE.get(scheme, ())
    domains = name == "sum" and design in ("groups", "arms", "ratio of clustered arms")
    applies = {
        "bca": scheme in ORDINARY,
        "calibrated": scheme in ORDINARY and "fraction" not in options and not domains,
        "studentized": has_se and not domains,
        "guarded": has_se and not domains,
        "t": independent and name in (*MEANS, *PROPORTIONS, *REGRESSIONS),
        **dict.fromkeys(
            ["wilson", "agresti_coull", "wald"], independent and name in (*PROPORTIONS, *RATES)
        ),
        "effective_wilson": own_cells and name in ("kappa", *RATES),
        "mid_p": own_cells and name in PROPORTIONS,
        "fisher": independent and name in ("correlation", "spearman"),
        "order": (name in EXTREMES and own_cells)
        or (name in ("median", "quantile") and independent),
        "cr2": name in REGRESSIONS and own_cells and scheme != "blocks",
        "fieller": ratio or "contrast" in options,
        "tango": False,  # these data are not paired,
        "gamma": False,  # are not sparse
        "boundary": False,  # and have no perfect score
    }
    return {method for method, served in applies.items() if not served}


def check_every_method(frame, name, scheme="iid", design=None):
    statistic, columns = EVERY_STATISTIC[name]
    frame = frame.assign(guess=frame.x > 1, chance=frame.x / (1 + frame.x))
    options = {"columns": columns, "scheme": EVERY_SCHEME[scheme], **DESIGNS.get(design, {})}
    if is_refused(name, scheme, design):
        with pytest.raises(ValueError, match=ADVICE):
            bw.bootstrap(frame, statistic, B=100, seed=1, **options)
        return
    result = bw.bootstrap(frame, statistic, B=100, seed=1, **options)
    result = result[result.terms[-1]]
    assert np.isfinite([result.estimate, result.se, result.bias]).all()
    assert result.replicates.shape == (100,)
    # The data are skewed, so a fitted normal is centred on their mean alone.
    misfit = scheme == "parametric" and name != "mean"
    shortened = ["calibrated"] + ["studentized", "guarded"] * (
        not result._analysis.source.plan.gives_se
    )
    refusals = {each.name: result._readings.limits(each.name).refusals[0] for each in METHODS}
    # Whether an extreme varies enough within its resamples to be studentized depends on the data.
    either_way = {"studentized", "guarded"} if name in EXTREMES and scheme in ORDINARY else set()
    refused = {method for method, refusal in refusals.items() if refusal}
    assert refused - either_way == refused_methods(name, scheme, design)
    for method, refusal in refusals.items():
        if refusal:
            assert ADVICE.search(refusal), refusal
            continue
        wide, narrow = result.interval(method), result.interval(method, 0.5)
        assert wide.low <= narrow.low <= narrow.high <= wide.high, method
        assert min(wide.mc_error) >= 0, method
        assert method in ("auto", wide.method)
        regular = name not in ("min", "max") and "contrast" not in options and not misfit
        if regular and method not in shortened:
            assert wide.low < result.estimate < wide.high, method
            assert 1 < (wide.high - wide.low) / result.se < 12, method


@pytest.mark.parametrize("scheme", EVERY_SCHEME)
@pytest.mark.parametrize("statistic", EVERY_STATISTIC)
def test_every_statistic_with_every_scheme(statistic, scheme, frame):
    check_every_method(frame, statistic, scheme)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("statistic", EVERY_STATISTIC)
def test_every_statistic_with_every_design(statistic, design, frame):
    check_every_method(frame, statistic, design=design)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("scheme", [name for name in EVERY_SCHEME if name not in ORDINARY])
def test_every_scheme_with_every_design(scheme, design, frame):
    statistic = "ols" if scheme in ("residual", "wild") else "mean"
    check_every_method(frame, statistic, scheme, design)
