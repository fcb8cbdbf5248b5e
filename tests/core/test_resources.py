"""What a call costs its process: imports, memory, threads; and how a script shows and stops it."""

import os
import signal
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import bootwidget as bw
from bootwidget.basics import progress
from harness.functions import own_mean

HEAVY = {
    "anywidget",
    "ipywidgets",
    "IPython",
    "plotly",
    "formulaic",
    "numba",
    "distributed",
    "tqdm",
}


def test_importing_and_small_jobs_load_nothing_heavy():
    script = """
import sys
import bootwidget as bw
x = [i * 7919 % 1009 for i in range(1000)]
for statistic in ("mean", "sd", "median"):
    bw.bootstrap(x, statistic).summary()
print(*sys.modules)
"""
    env = {name: value for name, value in os.environ.items() if name != "BOOTWIDGET_NUMBA"}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=env, text=True).split()
    assert "bootwidget" in loaded
    assert not HEAVY.intersection(loaded)


def peak_megabytes(*arguments, **options):
    tracemalloc.start()
    try:
        result = bw.bootstrap(*arguments, seed=1, method="bca", workers=2, **options)
        assert result.interval().low < result.interval().high
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("statistic", "columns"), [("mean", "x"), ("median", "x"), ("correlation", "xy")]
)
def test_two_million_rows_with_bca_fit_in_300_mb(statistic, columns, rng, monkeypatch):
    monkeypatch.setenv("BOOTWIDGET_NUMBA", "0")  # the compiler's own memory is not the job's
    data = {name: rng.random(2_000_000) for name in columns}
    assert peak_megabytes(data, statistic, B=20) < 300


@pytest.mark.parametrize("statistic", ["y ~ a + b + c + d", bw.logistic("y ~ a + b + c + d")])
def test_a_regression_needs_under_four_and_a_half_times_its_columns(statistic, rng, monkeypatch):
    monkeypatch.setenv("BOOTWIDGET_NUMBA", "0")
    data = {name: rng.random(500_000) for name in "abcd"} | {"y": rng.random(500_000).round()}
    tracemalloc.start()
    try:
        bw.bootstrap(data, statistic, B=10, workers=1)
        assert tracemalloc.get_traced_memory()[1] < 4.5 * sum(x.nbytes for x in data.values())
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("statistic", [bw.trimmed_mean(0.1), own_mean])
def test_resamples_are_never_all_held_at_once(statistic, rng):
    every_resample = 1_000 * 20_000 * 8 / 1e6
    assert peak_megabytes(rng.random(20_000), statistic, B=1_000) < every_resample / 4


def test_a_function_of_many_rows_is_not_called_once_for_each(rng):
    calls = []
    bw.bootstrap(rng.random(20_000), lambda x: calls.append(1) or x.mean(), B=50, method="bca")
    assert len(calls) < 500


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_the_run_and_its_threads(workers, frame):
    calls, pressed = [], threading.Lock()

    def interrupted(x):
        calls.append(1)
        if len(calls) >= 100 and pressed.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)
        return x.mean()

    before = set(threading.enumerate())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            bw.bootstrap(frame.x, interrupted, B=5_000_000, workers=workers)
    finally:
        signal.signal(signal.SIGINT, previous)
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
    assert len(calls) < 50_000


@pytest.mark.parametrize(("patience", "shown"), [(1e9, False), (-1, True)])
def test_only_slow_work_shows_a_progress_bar(patience, shown, frame, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", patience)
    result = bw.bootstrap(frame.x, lambda x: x.mean(), B=300, seed=1)
    bw.coverage("normal", simulations=200, B=50, seed=1)
    output = capsys.readouterr()
    assert not output.out
    assert ("/300" in output.err) == ("/200" in output.err) == shown
    assert np.isfinite(result.replicates).sum() == 300
