"""A serious note warns wherever it first arises: once, and at the user's line."""

import pickle
import warnings
from functools import partial

import numpy as np
import pytest

import bootwidget as bw

boot = partial(bw.bootstrap, B=2_000, seed=1)
NORMAL = np.random.default_rng(0).normal(size=100)
ROW = np.arange(100)

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def warnings_of(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    assert all((w.category, w.filename) == (bw.BootstrapWarning, __file__) for w in caught)
    return [str(each.message) for each in caught]


@pytest.mark.parametrize("call", ["interval", "summary", "plot"])
def test_a_level_too_high_for_the_resamples_warns_once(call):
    result = boot(NORMAL)
    (text,) = warnings_of(lambda: getattr(result, call)(level=0.9999))
    assert "too small for 99.99%" in text
    assert warnings_of(lambda: result.interval(level=0.9999)) == []


@pytest.mark.parametrize("call", ["interval", "test", "summary"])
def test_another_method_warns_of_its_own_trouble(call):
    result = boot(ROW < 30, B=50)
    assert result.notes == ()
    null = {"null": 0.5} if call == "test" else {}
    (text,) = warnings_of(lambda: getattr(result, call)(method="percentile", **null))
    assert "B=50 is too small" in text


def test_a_sound_level_or_method_is_silent():
    result = boot(NORMAL)
    assert warnings_of(lambda: result.interval("percentile", 0.9)) == []
    assert warnings_of(lambda: result.interval("t", 0.9999)) == []
    assert warnings_of(lambda: result.interval("normal", 0.9999)) == []


def test_each_derived_term_warns_of_what_is_new():
    result = boot(NORMAL - NORMAL.mean() + 0.13)
    for _ in range(2):
        (text,) = warnings_of(lambda: result.derive(np.log))
        assert "undefined in" in text


@pytest.mark.parametrize("restore", [lambda r: r, lambda r: pickle.loads(pickle.dumps(r))])
def test_a_warning_is_not_repeated_by_what_is_made_from_the_result(restore):
    result = restore(boot(NORMAL, by=np.select([ROW < 4, ROW < 9], ["a", "b"], "c")))
    assert any(note.serious and note.terms == ("a", "b") for note in result.notes)
    assert warnings_of(lambda: [result[term].interval(level=0.9) for term in result]) == []
    assert warnings_of(lambda: result.derive(lambda a, c: a - c)) == []
    assert warnings_of(lambda: result.summary("percentile")) == []


def test_a_term_warns_of_what_the_whole_result_did_not(monkeypatch):
    from bootwidget.intervals.notes import omitted

    def only_alone(case):
        if len(case.distribution.names) == 1:
            yield bw.Note("alone", "Seen only in one term.", serious=True)

    monkeypatch.setattr(omitted, "CHECKS", (only_alone,))
    result = boot(NORMAL, by=ROW % 2)
    assert warnings_of(lambda: result["0"]) == ["Seen only in one term."]
    assert warnings_of(lambda: result["0"]) == []


def test_a_warning_turned_into_an_error_is_raised_every_time():
    result = boot(NORMAL)
    with warnings.catch_warnings():
        warnings.simplefilter("error", bw.BootstrapWarning)
        for _ in range(2):
            with pytest.raises(bw.BootstrapWarning, match="too small"):
                result.interval(level=0.9999)
