"""Every statistic, scheme, design and method gives a sane result, or a refusal with a reason."""

import re

import numpy as np
import pytest
from scipy import stats

import bootwidget as bw
from bootwidget.engine.run import Run
from bootwidget.engine.schemes import SCHEMES
from bootwidget.intervals.methods import METHODS
from bootwidget.statistics import STATISTICS

COLUMNS = {"proportion": "won", "auc": ["won", "x"]}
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
ADVICE = re.compile(r"\b(Use|Pass|Look|as in|use)\b")


@pytest.fixture(autouse=True)
def _short_nested_runs(monkeypatch):
    monkeypatch.setattr(Run, "_nest_size", lambda self, outer, inner: (12, 20))


def check_every_method(frame, name, **options):
    statistic, columns = EVERY_STATISTIC[name]
    try:
        result = bw.bootstrap(frame, statistic, columns=columns, B=100, seed=1, **options)
    except ValueError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert "scheme" in options, refusal
        assert ADVICE.search(refusal), refusal
        return
    result = result[result.terms[-1]]
    assert np.isfinite([result.estimate, result.se, result.bias]).all()
    assert result.replicates.shape == (100,)
    # The data are skewed, so a fitted normal is centred on their mean alone.
    misfit = options.get("scheme") is EVERY_SCHEME["parametric"] and name != "mean"
    shortened = ["calibrated"] + ["studentized", "guarded"] * (
        not result._analysis.run.plan.gives_se
    )
    for method in (each.name for each in METHODS):
        if refusal := result._limits(method).refusals[0]:
            assert method not in ("auto", "percentile"), refusal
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
    options = {} if scheme == "iid" else {"scheme": EVERY_SCHEME[scheme]}
    check_every_method(frame, statistic, **options)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("statistic", EVERY_STATISTIC)
def test_every_statistic_with_every_design(statistic, design, frame):
    check_every_method(frame, statistic, **DESIGNS[design])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("scheme", [name for name in EVERY_SCHEME if name != "iid"])
def test_every_scheme_with_every_design(scheme, design, frame):
    statistic = "ols" if scheme in ("residual", "wild") else "mean"
    check_every_method(frame, statistic, scheme=EVERY_SCHEME[scheme], **DESIGNS[design])
