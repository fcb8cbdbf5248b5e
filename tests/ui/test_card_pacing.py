"""The card's timing, on a clock that moves only when the test moves it."""

import threading
from dataclasses import replace

import numpy as np
import pytest

import bootwidget as bw
from bootwidget.card.pacing import Pacer
from bootwidget.card.producer import Producer


class Clock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def climb(pacer, clock, times, drawn=10_000):
    counts = []
    for clock.now in times:
        counts.append(pacer.begin_frame(10_000, drawn, at_once=False))
    return counts


def test_the_count_climbs_for_under_a_second(clock):
    counts = climb(Pacer(clock), clock, [0, 0.2, 0.4, 0.6, 0.9])
    assert counts == sorted(set(counts))
    assert counts[0] < 500
    assert counts[-1] == 10_000


def test_no_more_is_shown_than_has_been_drawn(clock):
    assert climb(Pacer(clock), clock, [0, 5], drawn=40) == [40, 40]


def test_the_climb_waits_for_the_page_but_not_for_ever(clock):
    pacer = Pacer(clock)
    pacer.await_view()
    first, later, last = climb(pacer, clock, [0, 1.9, 3])
    assert first == later < last == 10_000


def test_reduced_motion_skips_the_climb(clock):
    pacer = Pacer(clock)
    pacer.await_view()
    pacer.view_opened(animated=False)
    assert climb(pacer, clock, [0]) == [10_000]


@pytest.mark.parametrize(("cost", "rest"), [(0.001, 0.05), (0.5, 1.0)])
def test_a_costly_frame_delays_progress_but_not_the_answer_to_a_control(clock, cost, rest):
    pacer = Pacer(clock)
    pacer.begin_frame(10, 10, at_once=True)
    clock.now += cost
    pacer.end_frame()
    assert pacer.seconds_to_frame(changed=False) == pytest.approx(rest)
    assert pacer.seconds_to_frame(changed=True) == pytest.approx(0.025)


def test_frames_are_spaced_and_the_still_follows_the_last(clock):
    card = bw.explore(np.arange(30.0), B=2_000, seed=1, playing=False)
    settings = replace(card._live.settings, paused_at=None)
    frames, stills = [], []
    producer = Producer(
        settings,
        None,
        Pacer(clock),
        lambda frame: frames.append((clock.now, frame["count"])),
        lambda: stills.append(clock.now),
    )
    stop = threading.Event()
    while (wait := producer.advance(settings, stop, hurry=False)) is not None:
        clock.now += wait
    times, counts = zip(*frames, strict=True)
    assert np.diff(times) == pytest.approx(0.05)
    assert 10 < len(counts) < 25
    assert counts[-1] == 2_000
    assert stills[-1] == pytest.approx(times[-1] + 0.3)


@pytest.mark.parametrize(("drawn", "rest"), [(10_000, 0.15), (9_000, 0.05)])
def test_a_long_simulation_gets_fewer_frames_than_a_histogram_that_grows(clock, drawn, rest):
    pacer = Pacer(clock)
    climb(pacer, clock, [0, 5], drawn)
    pacer.end_frame()
    assert pacer.seconds_to_frame(changed=False) == pytest.approx(rest)
