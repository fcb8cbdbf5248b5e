"""What a card shows, gives and prints is true of its controls."""

import json
import pickle
import sys
import threading

import numpy as np
import pandas as pd
import plotly.data
import pytest
from IPython.core.interactiveshell import InteractiveShell

import bootwidget as bw
from harness.cards import ask, pick, row, settled, synced, wait_until

X = np.random.default_rng(0).lognormal(size=80)
TIPS = plotly.data.tips()


@pytest.fixture
def run():
    """Runs a cell in IPython, and returns its value."""
    shell = InteractiveShell.instance()
    shell.user_ns |= {"bw": bw, "np": np, "df": TIPS}
    shell.run_cell("%reload_ext bootwidget")

    def run_cell(code):
        outcome = shell.run_cell(code)
        outcome.raise_error()
        return outcome.result

    yield run_cell
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    "cell",
    [
        'bw.explore(df[df.sex == "Male"], B=200)',
        "é = 1; bw.explore(\n    df[df.tip > 2],\n    B=200,\n)",
        "df[df.tip > 2].boot.explore(B=200)",
        "few = df.head(50)\ndef show(df): return bw.explore(df, B=200)\nshow(few)",
        "few = df.head(50)\n%bootstrap few --B 200",
        '%bootstrap df[df.day == "Sun"] --B 200 --statistic median',
        'bw.explore(df.tip, lambda x: x.mean() ** 2, versus=df.size * df.tip, B=50, show=["code"])',
        'bw.explore(df.tip, np.std, by=df.day, B=200, show=["code"])',
        'bw.explore(df, columns="tip", versus="size", B=200, show=["code"])',
        'bw.explore(df, columns="tip", weights="size", B=200, show=["code"])',
        'bw.explore(df.tip, ["mean", "median"], B=200, show=["code"])',
        'bw.explore(df.tip, {"a": "mean", "b": lambda x: x.std()}, B=50, show=["code"])',
        'p = bw.population(df.tip)\nbw.explore(p, B=200, show=["code"])',
    ],
)
def test_the_line_of_code_gives_the_cards_numbers(cell, run):
    card = run(cell)
    card.n, card.level = 40, 0.9
    assert run(settled(card)["code"]).result == card.result


@pytest.mark.parametrize(
    "cell",
    [
        "bw.explore(df.sample(50), B=200)",
        "%bootstrap df.sample(50) --B 200",
        "def show(df): return bw.explore(df, B=200)\nshow(df.head(50))",
        "cards = []\nfor day in ['Sun', 'Sat']: cards += [bw.explore(df[df.day == day])]\ncards[0]",
    ],
)
def test_data_that_cannot_be_named_get_a_placeholder_that_does_not_run(cell, run):
    card = run(cell)
    card.B = 100
    assert settled(card)["code"].startswith("bw.explore(<data>, ")


@pytest.mark.parametrize(
    ("line", "name", "value"),
    [
        ("df.tip --tab data", "tab", "data"),
        ("df --columns tip --by day --term Sun", "term", "Sun"),
        ('df "tip ~ smoker" --term smoker[T.Yes]', "term", "smoker[T.Yes]"),
    ],
)
def test_the_magic_takes_names_with_no_quotes(line, name, value, run):
    assert getattr(run(f"%bootstrap {line} --B 100"), name) == value


def test_every_arm_is_offered_wherever_its_rows_lie():
    late = np.repeat([0, 1], 25_000)
    table = pd.DataFrame(
        {
            "infinite": np.r_[np.inf, np.ones(49_999)],
            "y": np.arange(50_000.0),
            "late": np.where(late, 2.5, None),
            "lists": [[1]] * 50_000,
            "arm": np.where(late, "new", "control"),
        }
    )
    card = bw.explore(table, B=20, playing=False)
    pick(card, "Compare", "arm")
    assert card.result.estimate == 25_000
    pick(card, "Column", "late")
    pick(card, "Compare", "None")
    assert card.result.estimate == 2.5


def test_an_error_after_a_menu_change_has_its_own_title_and_code():
    table = pd.DataFrame({"good": X, "bad": np.r_[np.inf, X[1:]]})
    card = bw.explore(table, B=100, name="table")
    settled(card)
    pick(card, "Column", "bad")
    frame = settled(card)
    assert frame["title"] == "Mean of bad"
    with pytest.raises(ValueError, match="finite") as raised:
        eval(frame["code"], {"bw": bw, "table": table})
    assert frame["error"] == str(raised.value)


def test_a_functions_error_shows_with_its_notes():
    def fussy(x):
        error = RuntimeError("No.")
        error.add_note("Try logarithms.")
        raise error

    assert settled(bw.explore(X, fussy))["error"] == "RuntimeError: No. Try logarithms."


@pytest.mark.parametrize("good_calls", [0, 100])
def test_a_function_that_exits_shows_as_an_error(good_calls):
    calls = iter(range(good_calls))
    card = bw.explore(X, lambda x: sys.exit(3) if next(calls, None) is None else x.mean())
    wait_until(lambda: card._live.idle)
    assert synced(card, "_frame")["error"] == "SystemExit: 3"


def test_frames_are_pulled_where_a_thread_may_not_send(monkeypatch):
    card, sent = bw.explore(X, B=100, playing=False), []

    def send(message, buffers=None):
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("no session")
        sent.append(message.get("state", {}))

    monkeypatch.setattr(card, "_send", send)
    card.playing = True
    wait_until(lambda: card._live.idle)
    ask(card, "pull", 0)
    assert [json.loads(state["_frame"])["count"] for state in sent if "_frame" in state] == [100]


def test_the_result_tests_the_cards_null():
    card = bw.explore(TIPS, columns="tip", by="day", seed=1, B=500)
    card.set_state({"null": "3.2"})
    expected = bw.bootstrap(TIPS, columns="tip", by="day", seed=1, B=500).test(3.2).pvalue
    for result in (card.result, pickle.loads(pickle.dumps(card.result))):
        pd.testing.assert_series_equal(result.test().pvalue, expected)
    assert card.result["Sun"].test().null == 3.2
    assert card.result.test(3).null == 3


def test_an_observer_reads_the_result_after_the_change():
    card, seen = bw.explore(X, B=100, playing=False), []
    card.observe(lambda change: seen.append((change.new, card.result.B)), "B")
    card.B = 200
    card.set_state({"B": 300})
    ask(card, "add", 1_000)
    assert [count for count, _ in seen][:2] == [200, 300]
    assert len(seen) == 3
    assert all(count == in_result for count, in_result in seen)


def test_a_selected_terms_nested_method_is_finished_in_the_result():
    result = bw.bootstrap({"x": X[:20], "g": [0, 1] * 10}, by="g", B=500, seed=1)
    script = bw.bootstrap(
        {"x": X[:20], "g": [0, 1] * 10}, by="g", B=500, seed=1, method="calibrated"
    )
    card = result["1"].explore()
    card.method = "calibrated"
    wait_until(lambda: "spans" in row(synced(card, "_frame") or settled(card), "calibrated"))
    assert tuple(card.result.interval()) == pytest.approx(tuple(script["1"].interval()))


def test_none_means_all_rows_or_a_new_seed_and_is_otherwise_refused():
    card = bw.explore(X, B=100, n=30, seed=1)
    card.n = card.seed = None
    assert card.n == card.result.n == 80
    assert card.seed == card.result.seed != 1
    for name in ("B", "level", "method", "tab", "pivot", "playing"):
        with pytest.raises(ValueError, match=name):
            setattr(card, name, None)
    assert settled(card)["count"] == 100
    lesson = bw.explore(n=20, playing=False)
    lesson.n = None
    assert lesson.n == 50


class Gated:
    """A mean that, once shut, makes each background call wait for a ticket."""

    def __init__(self):
        self.calls, self.shut, self.tickets = 0, False, threading.Semaphore(0)
        self.waiting = threading.Event()

    def __call__(self, x):
        self.calls += 1
        if self.shut:
            self.waiting.set()
            self.tickets.acquire()
        return x.mean()

    def open(self):
        self.shut = False
        self.tickets.release(10)


@pytest.mark.parametrize("change", [{"B": 400}, {"tab": "coverage"}, {"method": "calibrated"}])
@pytest.mark.parametrize("workers", [1, 2])
def test_pause_stops_any_work_within_one_call(change, workers):
    mean = Gated()
    card = bw.explore(X, mean, B=100, seed=1, method="percentile", workers=workers)
    settled(card)
    mean.shut = True
    card.set_state(change)
    assert mean.waiting.wait(30)
    before = mean.calls
    card.playing = False
    mean.open()
    card.null = 1.5
    wait_until(lambda: card._live.idle)
    assert mean.calls - before < workers
    frame = synced(card, "_frame")
    assert not frame["busy"]
    assert "p" in row(frame, "percentile")
    card.set_state({"tab": "distribution", "method": "percentile", "playing": True})
    script = bw.bootstrap(X, mean, B=card.B, seed=1, method="percentile")
    np.testing.assert_array_equal(card.result.replicates, script.replicates)


def test_a_long_step_reports_its_calls_and_gives_way_to_the_controls():
    mean = Gated()
    card = bw.explore(X, mean, B=100, method="percentile")
    settled(card)
    mean.shut, card.tab = True, "coverage"

    def after_a_call():
        mean.tickets.release()
        threading.Event().wait(0.02)
        return synced(card, "_frame")

    wait_until(lambda: after_a_call().get("activity", "").startswith("Coverage: call "))
    before, card.null = mean.calls, 1.5
    wait_until(lambda: after_a_call()["settings"]["null"] == 1.5)
    assert mean.calls - before < 20
    card.close()
    mean.open()


def test_work_waits_while_no_view_shows_the_card():
    card = bw.explore(X, lambda x: x.mean(), B=1_000_000)
    ask(card, "watch", False)
    ask(card, "unwatch")
    wait_until(lambda: card._live.idle)
    count = (synced(card, "_frame") or {"count": 0})["count"]
    ask(card, "watch", False)
    wait_until(lambda: (synced(card, "_frame") or {"count": 0})["count"] > count)


def test_a_closed_card_shows_its_still():
    card = bw.explore(X, B=100)
    estimate = settled(card)["estimate"]
    card.close()
    bundle, _ = card._repr_mimebundle_()
    assert estimate in bundle["text/html"]
