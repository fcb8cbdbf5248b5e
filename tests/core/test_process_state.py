"""A run leaves the process as it found it, and works in whatever state it finds it."""

import os
import subprocess
import sys
import textwrap
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import bootwidget as bw

PRELUDE = """
import os, threading, time
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import bootwidget as bw
from bootwidget.engine import compiled
from bootwidget.engine.workers import WorkerPool
from threadpoolctl import threadpool_info

x = np.random.default_rng(0).normal(size=5_000)

def blas_threads(*_):
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()

def mean_replicates():
    return bw.bootstrap(x, B=50, seed=1, method="percentile").replicates

def succeeds_in_a_fork(check):
    import multiprocessing
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not check()))
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode == 0

before = blas_threads()
"""
needs_cores = pytest.mark.skipif(os.cpu_count() < 2, reason="BLAS has one thread anyway")
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks")


def run(script, **environment):
    """In a process of its own, where BLAS has two threads."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"} | environment
    source = PRELUDE + textwrap.dedent(script)
    subprocess.run([sys.executable, "-c", source], env=environment, check=True, timeout=200)


@needs_cores
def test_blas_gets_its_threads_back_when_the_first_caller_is_not_the_last_to_finish():
    run("""
        from bootwidget.engine.blas import single_threaded_blas
        limit = single_threaded_blas()
        with ThreadPoolExecutor(1) as pool:
            with single_threaded_blas():
                assert set(blas_threads()) == {1} != set(before)
                pool.submit(limit.__enter__).result()
            pool.submit(limit.__exit__, None, None, None).result()
        assert blas_threads() == before
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda B: bw.bootstrap(x, B=B, workers=2), range(500, 5_000, 500)))
            assert blas_threads() == before
    """)


@needs_cores
def test_blas_is_limited_while_threads_work_and_not_while_their_run_is_suspended():
    run("""
        limited = lambda *_: eventually(lambda: set(blas_threads()) == {1})
        outcomes = WorkerPool(None, workers=2).map(limited, range(1_000), effort=0)
        assert next(outcomes)
        assert eventually(lambda: blas_threads() == before)
        with ThreadPoolExecutor(1) as another_thread:
            assert another_thread.submit(all, outcomes).result()
        assert blas_threads() == before
    """)


@needs_cores
def test_any_thread_can_limit_blas_after_a_call():
    run("""
        mean_replicates()
        limited = lambda *_: eventually(lambda: set(blas_threads()) == {1})
        assert all(WorkerPool(None, workers=2).map(limited, range(2), effort=0))
    """)


@needs_cores
@needs_fork
def test_a_process_forked_in_mid_run_has_all_its_blas_threads():
    run("""
        from bootwidget.engine.blas import single_threaded_blas
        with single_threaded_blas():
            assert succeeds_in_a_fork(lambda: blas_threads() == before)
    """)


def test_importing_allocates_no_large_block():
    script = """
import tracemalloc, numpy, pandas, scipy.special
tracemalloc.start()
import bootwidget
kept, peak = tracemalloc.get_traced_memory()
assert peak - kept < 10e6
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("setup", "compiles"),
    [
        ("os.environ['NUMBA_DISABLE_JIT'] = '1'", False),
        # What Numba finds when no folder can be written, which permissions cannot show to root.
        ("from numba.core.caching import CacheImpl; CacheImpl._locator_classes = []", True),
    ],
    ids=["switched off", "no cache"],
)
def test_a_hampered_numba_changes_nothing(setup, compiles):
    pytest.importorskip("numba")
    script = f"""
        {setup}
        expected = mean_replicates()
        os.environ["BOOTWIDGET_NUMBA"] = "1"
        np.testing.assert_allclose(mean_replicates(), expected, atol=1e-12)
        assert bool(compiled.loop_for(1)) == {compiles}
    """
    run(script, BOOTWIDGET_NUMBA="0")


@needs_fork
def test_a_process_forked_while_numba_loads_does_without_it():
    script = """
        expected = mean_replicates()
        os.environ["BOOTWIDGET_NUMBA"] = "1"
        loading, forked = threading.Event(), threading.Event()
        compiled._compiler = lambda: loading.set() or forked.wait() and None
        compiled.expect(1, 1, wait=False)
        loading.wait()
        works = succeeds_in_a_fork(lambda: np.array_equal(mean_replicates(), expected))
        forked.set()
        assert works
    """
    run(script, BOOTWIDGET_NUMBA="0")


def test_formulas_on_several_threads_never_swap_the_warning_filters_at_once(frame, monkeypatch):
    inside, overlaps, never = [], [], threading.Event()

    class Lingering(warnings.catch_warnings):
        def __enter__(self):
            overlaps.extend(set(inside) - {threading.get_ident()})
            inside.append(threading.get_ident())
            never.wait(0.005)
            return super().__enter__()

        def __exit__(self, *error):
            super().__exit__(*error)
            inside.remove(threading.get_ident())

    def fit(seed):
        return bw.bootstrap(frame, "y ~ x + region + C(won)", B=50, seed=seed)

    fit(0)
    filters = list(warnings.filters)
    monkeypatch.setattr(warnings, "catch_warnings", Lingering)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fit, range(8)))
    assert not overlaps
    assert warnings.filters == filters
