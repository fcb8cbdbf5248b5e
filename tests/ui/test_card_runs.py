import gc
import subprocess
import sys
import threading
import weakref

import ipywidgets
import numpy as np
import pytest

import bootwidget as bw
from bootwidget.card.widget import Card
from harness.cards import ask, row, settled, span_agrees, synced, wait_until

X = np.random.default_rng(0).lognormal(size=80)


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("bootwidget")]


@pytest.fixture
def frames(monkeypatch):
    sent, publish = [], Card._publish

    def record(card, frame=None):
        publish(card, frame)
        sent.append(frame)

    monkeypatch.setattr(Card, "_publish", record)
    return sent


def test_import_loads_no_display_library():
    heavy = {"anywidget", "ipywidgets", "IPython", "plotly", "formulaic", "numba"}
    code = f"import sys, bootwidget; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "changes",
    [{}, {"B": 777}, {"n": 30}, {"seed": 9, "level": 0.937}, {"method": "bca"}, {"B": "auto"}],
)
def test_card_and_result_equal_the_script(changes):
    card = bw.explore(X, "sd", seed=1)
    for name, value in changes.items():
        setattr(card, name, value)
    script = bw.bootstrap(X, "sd", **{"seed": 1} | changes)
    frame = settled(card)
    np.testing.assert_allclose(card.result.replicates, script.replicates, rtol=1e-12)
    assert tuple(card.result.interval()) == pytest.approx(tuple(script.interval()))
    assert frame["count"] == script.B
    for own in filter(lambda own: "spans" in own, frame["rows"]):
        for level in (0.5, script.level, 0.999):
            text = own["spans"]["text"][frame["levels"].index(level)]
            assert span_agrees(text, script.interval(own["name"], level))


def test_the_run_streams_and_its_thread_then_ends(frames):
    card = bw.explore(X, seed=1)
    wait_until(lambda: card._live.idle and not workers())
    counts = [frame["count"] for frame in frames]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1] == 10_000
    assert not frames[-1]["busy"]


def test_explore_returns_before_the_run_and_closing_stops_it():
    gate, calls = threading.Event(), []

    def slow(x):
        calls.append(1)
        if threading.current_thread() is not threading.main_thread():
            gate.wait()
        return x.mean()

    card = bw.explore(X, slow, B=1_000_000)
    wait_until(lambda: len(calls) > 1)
    card.close()
    gate.set()
    wait_until(lambda: not workers())
    assert len(calls) < 5_000


def test_a_closed_card_is_freed_with_no_work_in_the_collector():
    before = len(ipywidgets.widgets.widget._instances)
    card = bw.explore(X)
    card.close()
    wait_until(lambda: not workers())
    gone, turns = weakref.ref(card), []
    card._live._take_turn = lambda: turns.append(1)
    del card
    gc.collect()
    assert gone() is None
    assert turns == []
    assert len(ipywidgets.widgets.widget._instances) == before


def test_raising_b_extends_the_run_and_lowering_it_draws_nothing():
    calls = []
    card = bw.explore(X, lambda x: calls.append(1) or x.mean(), B=400, seed=1)
    settled(card)
    first, before = card.result.replicates, len(calls)
    card.B = 100
    assert settled(card)["count"] == 100
    assert len(calls) == before
    card.B = 800
    assert settled(card)["count"] == 800
    assert len(calls) - before < 800
    np.testing.assert_array_equal(card.result.replicates[:400], first)


def test_changes_from_many_threads_end_in_the_last_state():
    card = bw.explore(X, seed=1)

    def drag(name, values):
        for value in values:
            setattr(card, name, value)

    drags = {"n": [*range(10, 80), 44], "B": [*range(100, 9_000, 97), 300], "seed": range(50)}
    threads = [threading.Thread(target=drag, args=pair) for pair in drags.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    wait_until(lambda: card._live.idle)
    frame = synced(card, "_frame")
    assert (frame["n"], frame["count"], frame["seed"]) == (44, 300, "49")
    text = row(frame, "auto")["spans"]["text"][frame["levels"].index(0.95)]
    assert span_agrees(text, bw.bootstrap(X, n=44, B=300, seed=49).interval())


def test_with_no_threads_the_browser_pulls_the_run_along(monkeypatch, frames):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    card = bw.explore(X, seed=1)
    assert not frames
    wait_until(lambda: ask(card, "pull", 0) or card._live.idle)
    assert frames[0]["count"] < synced(card, "_frame")["count"] == 10_000


def test_an_error_shows_in_the_card_which_recovers():
    broken = True

    def fussy(x):
        if broken:
            raise RuntimeError("not now")
        return x.mean()

    card = bw.explore(X, fussy, B=100)
    assert settled(card)["error"] == "RuntimeError: not now"
    with pytest.raises(RuntimeError, match="not now"):
        _ = card.result
    broken = False
    card.n = 40
    assert settled(card)["count"] == 100


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "empty"),
        ([1], {}, "at least 2"),
        ([1, np.inf], {}, "finite"),
        (X, {"n": 81}, "80 usable"),
        (X, {"level": 95}, "0.95"),
        (X, {"term": "nope"}, "no term"),
        (X, {"show": ["covrage"]}, "coverage"),
        (X, {"tab": "nope"}, "diagnostics"),
    ],
)
def test_bad_arguments_raise_at_once(data, options, message):
    with pytest.raises(ValueError, match=message):
        bw.explore(data, **options)


BAD = {"B": -1, "n": 10**9, "level": 95, "method": "__import__('os')", "seed": "x", "term": "?"}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_trait_is_refused_from_python(name):
    card = bw.explore(X, B=100)
    before = getattr(card, name)
    with pytest.raises(ValueError, match=name):
        setattr(card, name, BAD[name])
    assert getattr(card, name) == before


def test_malformed_state_and_messages_change_nothing():
    card = bw.explore(X, B=100, seed=1)
    frame, state = settled(card), card.get_state()
    junk = [[], {}, [1], {"a": 1}, "y ~ x" * 40, float("nan"), -1e400, -(10**400)]
    for name in state:
        for value in junk:
            card.set_state({name: value})
    for message in [*junk, None, {"do": "close", "with": []}, {"do": "add"}, {"do": 1, "with": 2}]:
        card._handle_custom_msg(message, [])
    for command in [("add", -5), ("add", 10**12), ("add", "1"), ("menu", "statistic", 999)]:
        ask(card, *command)
    ask(card, "menu", "statistic", "y ~ x")
    ask(card, "menu", "__class__", 0)
    assert settled(card) == frame
    assert card.get_state() == state


def test_pause_add_clear_and_replay():
    card = bw.explore(X, B=500, playing=False)
    assert settled(card)["count"] == 0
    for more, count in [(1, 1), (10, 11), (1_000, 1_011)]:
        ask(card, "add", more)
        assert settled(card)["count"] == count
    assert (card.B, card.playing) == (1_011, False)
    ask(card, "clear")
    assert settled(card)["count"] == 0
    assert card.result.B == 1_011
    ask(card, "replay")
    assert settled(card)["count"] == 1_011


def test_a_nested_method_is_computed_only_on_request():
    card = bw.explore(X, B=1_000, seed=1)
    assert row(settled(card), "calibrated")["done"] == 0
    card.method = "calibrated"
    frame = settled(card)
    text = row(frame, "calibrated")["spans"]["text"][frame["levels"].index(0.95)]
    assert span_agrees(text, bw.bootstrap(X, B=1_000, seed=1).interval("calibrated"))


def test_traits_link_to_other_widgets():
    card, slider = bw.explore(X, B=100), ipywidgets.IntSlider(20, 2, 80)
    ipywidgets.link((slider, "value"), (card, "n"))
    assert card.result.n == 20
    card.set_state({"n": 33})
    assert slider.value == settled(card)["n"] == 33


def test_a_result_opens_as_its_own_terms():
    data = {"x": X, "y": 2 * X + X[::-1]}
    result = bw.bootstrap(data, "y ~ x", B=500, seed=1)
    for narrowed in (result["x"], result.derive(lambda t: t["x"] / t["Intercept"])):
        card = narrowed.explore()
        assert "forest" not in settled(card)
        np.testing.assert_allclose(card.result.replicates, narrowed.replicates)
        card.seed = 2
        assert card.result.terms == narrowed.terms


def test_the_result_does_not_wait_for_the_coverage_tab():
    card = bw.explore(X, lambda x: x.mean(), B=100, tab="coverage")
    wait_until(lambda: "coverage" in (synced(card, "_frame") or {}).get("panel", {}))
    assert card.result.B == 100
    assert synced(card, "_frame")["busy"]


def test_data_that_can_be_read_only_once():
    assert bw.explore(iter([1, 2, 3, 4, 10]), B=100).result.estimate == 4
