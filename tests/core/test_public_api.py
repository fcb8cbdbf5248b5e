"""What completion and help show, and that every example in the help runs."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import bootwidget as bw
from bootwidget.analysis.request import DEFAULTS
from bootwidget.intervals.methods import METHODS
from bootwidget.statistics import STATISTICS

OWN_DEFAULTS = {
    bw.bootstrap: {},
    bw.explore: {"method": None},
    bw.coverage: {"B": 2_000},
    bw.calibrate: {"B": 2_000},
}
MEMBERS = {
    "Result": "B bias block_length derive dropped estimate explore failed interval level method n "
    "needed notes permutation_test plot predict replicates report save se seed summary terms test",
    "Coverage": "B intervals level plot seed simulations summary term truth",
    "Population": "sample",
    "Interval": "high level low mc_error method",
    "Test": "alternative method null pvalue",
    "Calibration": "coverage mc_error method target tune untuned_coverage value",
}
HELP = {name: getattr(bw, name) for name in bw.__all__} | {
    f"{owner}.{name}": getattr(getattr(bw, owner), name)
    for owner, names in MEMBERS.items()
    for name in names.split()
    if hasattr(getattr(bw, owner), name)  # a dataclass's fields have no help of their own
}
HELP["Result.__getitem__"] = bw.Result.__getitem__
HELP |= {f"Card.{name}": getattr(bw.Card, name) for name in ("result", "save", "close")}


@pytest.mark.parametrize("function", OWN_DEFAULTS)
def test_the_entry_points_list_the_same_keywords(function):
    parameters = inspect.signature(function).parameters
    assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values())
    shared = {name: each.default for name, each in parameters.items() if name in DEFAULTS}
    assert list(shared.items()) == list((DEFAULTS | OWN_DEFAULTS[function]).items())


def test_the_help_of_bootstrap_explains_every_keyword():
    explained = re.findall(r"^ {4}(\w[\w, ]*):", inspect.getdoc(bw.bootstrap), re.MULTILINE)
    assert set(", ".join(explained).split(", ")) == set(inspect.signature(bw.bootstrap).parameters)


@pytest.mark.parametrize("registry", [STATISTICS, METHODS])
def test_the_help_of_bootstrap_names_every_choice(registry):
    assert [each.name for each in registry if f'"{each.name}"' not in bw.bootstrap.__doc__] == []


@pytest.mark.parametrize("function", OWN_DEFAULTS)
def test_another_librarys_keyword_is_translated(function):
    with pytest.raises(TypeError, match="Did you mean 'B'"):
        function([1, 2, 3], n_resamples=100)


def test_a_typo_in_a_functions_own_keyword_is_corrected():
    with pytest.raises(TypeError, match="Did you mean 'simulations'"):
        bw.coverage("normal", simulation=100)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.needed(margin=1), "width=, which is twice the margin"),
        (lambda r: r.needed(mde=1), "Did you mean 'effect'"),
        (lambda r: r.interval(alpha=0.1), "1 - alpha, as level="),
        (lambda r: r.summary(confidence_level=0.9), "Did you mean 'level'"),
        (lambda r: r.test(popmean=1), "Did you mean 'null'"),
        (lambda r: r.test(alpha=0.1), "Choose from 'null', 'alternative'"),
        (lambda r: r.permutation_test(n_resamples=99), "Did you mean 'B'"),
        (lambda r: bw.population("normal").sample(5, random_state=1), "Did you mean 'seed'"),
        (lambda r: bw.blocks(block_size=5), "Did you mean 'length'"),
        (lambda r: bw.trimmed_mean(proportiontocut=0.1), "Did you mean 'share'"),
    ],
)
def test_a_wrong_keyword_names_the_right_one(call, message):
    with pytest.raises(TypeError, match=message):
        call(bw.bootstrap(range(30), B=2_000, seed=1))


def test_every_public_call_with_arguments_explains_an_unknown_one():
    for name, function in HELP.items():
        if inspect.isfunction(function) and not name.startswith(("Card", "Result._")):
            parameters = inspect.signature(function).parameters
            if set(parameters) - {"self"} and name != "parametric":  # its keywords are SciPy's
                with pytest.raises(TypeError, match="Unknown argument 'zzz'"):
                    function(zzz=1)


def test_another_librarys_attribute_is_translated():
    result = bw.bootstrap(range(30), B=2_000, seed=1)
    with pytest.raises(AttributeError, match=r"Use \.interval\(\)"):
        _ = result.confidence_interval
    assert not hasattr(result, "anything_else")


def test_only_documented_members_show():
    result = bw.bootstrap(range(30), B=200, seed=1)
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    for value in (
        result,
        result.interval(),
        result.test(1),
        bw.population("normal"),
        bw.coverage("normal", methods=["t"], simulations=5),
        bw.calibrate("normal", method="t", simulations=100, seed=1),
    ):
        shown = [name for name in dir(value) if not name.startswith("_")]
        assert shown == MEMBERS[type(value).__name__].split()
        assert [name for name in shown if not re.search(rf"`\.?{name}[`(]", manual)] == []


@pytest.mark.parametrize("name", HELP)
def test_the_example_in_the_help_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(HELP[name])
    example = doctest.DocTestParser().get_doctest(text, {"bw": bw, "np": np}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed
