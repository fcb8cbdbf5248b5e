"""`executor=`: pools of threads and processes, and a Dask cluster on loopback."""

import multiprocessing
import os
import pickle
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bootwidget as bw

boot = partial(bw.bootstrap, B=300, seed=1)
WORKERS = 2


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(WORKERS) as pool:
        yield pool


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=WORKERS, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    return request.getfixturevalue(request.param)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize(
    ("statistic", "options"),
    [
        (lambda d: d.x.sum() / d.y.sum(), {"cluster": "user", "method": "bca", "B": 60}),
        ("ratio", {"columns": ["x", "y"], "by": "region", "compare": "arm"}),
        ("median", {"columns": "x", "B": 12_000}),
        ("y ~ x", {"scheme": "wild"}),
    ],
    ids=["lambda", "design", "median", "formula"],
)
def test_the_result_equals_the_local_one(executor, statistic, options, frame):
    remote, local = (boot(frame, statistic, executor=each, **options) for each in (executor, None))
    np.testing.assert_allclose(remote.replicates, local.replicates, atol=1e-12)
    pd.testing.assert_frame_equal(remote.summary(), local.summary())


def test_a_permutation_test_and_a_coverage_study_equal_the_local_ones(executor, frame):
    def both(executor):
        result = boot(frame, columns="x", compare="arm", executor=executor)
        study = bw.coverage("exponential", n=20, simulations=120, B=100, seed=1, executor=executor)
        return [result.permutation_test().pvalue, *study.summary().width]

    assert both(executor) == pytest.approx(both(None))


def test_a_result_pickles_without_its_executor(executor, frame):
    result = boot(frame.x, lambda x: x.mean(), executor=executor, method="percentile")
    assert pickle.loads(pickle.dumps(result)).interval("bca") == result.interval("bca")


def test_the_user_s_own_error_comes_back(executor, frame):
    def fragile(x):
        if len(set(x)) < len(x):
            raise TimeoutError("my own")
        return 0.0

    with pytest.raises(TimeoutError, match="my own"):
        boot(frame.x, fragile, executor=executor)


@pytest.mark.parametrize("kind", ["processes", "dask"])
def test_the_data_arrive_once_at_each_worker(kind, request, frame, tmp_path):
    def arrive():
        (tmp_path / f"{os.getpid()} {uuid.uuid4()}").touch()
        return Tracked()

    class Tracked:
        """A function travels with the data, and this one signs in whenever it is unpacked."""

        def __call__(self, x):
            time.sleep(0.001)
            return os.getpid()

        def __reduce__(self):
            return arrive, ()

    result = boot(frame.x, Tracked(), executor=request.getfixturevalue(kind), method="percentile")
    arrivals = [int(path.name.split()[0]) for path in tmp_path.iterdir()]
    assert os.getpid() not in result.replicates
    assert set(result.replicates) <= set(arrivals)
    assert len(arrivals) == len(set(arrivals)) <= WORKERS


def interrupt_at_first_batch(monkeypatch):
    def watch(counts):
        next(iter(counts))
        counts.close()
        raise KeyboardInterrupt

    monkeypatch.setattr("bootwidget.analysis.analysis.with_progress", watch)


def test_stopping_cancels_a_pool_s_futures(frame, monkeypatch):
    futures = []

    class Recording(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            return futures[-1]

    interrupt_at_first_batch(monkeypatch)
    with Recording(1) as pool, pytest.raises(KeyboardInterrupt):
        boot(frame.x, lambda x: time.sleep(0.02) or 0, B=100_000, executor=pool)
    assert len(futures) < 20
    assert futures[-1].cancelled()


def test_stopping_cancels_dask_s_futures(dask, frame, monkeypatch):
    interrupt_at_first_batch(monkeypatch)
    submitted, submit = [], dask.submit
    monkeypatch.setattr(
        dask, "submit", lambda *a, **k: submitted.append(submit(*a, **k)) or submitted[-1]
    )
    with pytest.raises(KeyboardInterrupt):
        boot(frame.x, lambda x: time.sleep(0.005) or 0, B=100_000, executor=dask)
    assert len(submitted) < 20
    assert submitted[-1].cancelled()
    assert eventually(lambda: not any(dask.processing().values()))


def test_a_worker_that_dies_in_mid_run_changes_nothing(dask, frame, tmp_path):
    here, death, calls = os.getpid(), tmp_path / "died", []

    def mortal(x):
        calls.append(os.getpid())
        if os.getpid() != here and calls.count(os.getpid()) == 45:
            try:
                death.touch(exist_ok=False)
            except FileExistsError:
                return x.mean()
            os._exit(1)
        return x.mean()

    remote = boot(frame.x, mortal, executor=dask)
    assert death.exists()
    np.testing.assert_array_equal(remote.replicates, boot(frame.x, mortal).replicates)


@pytest.fixture(params=["threads", "processes", "dask"])
def short_lived(request):
    """An executor, and what closes it."""
    if request.param == "dask":
        dask = request.getfixturevalue("dask")
        client = type(dask)(dask.scheduler.address, set_as_default=False)
        return client, client.close
    spawning = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    pool = (ThreadPoolExecutor if request.param == "threads" else spawning)(1)
    return pool, partial(pool.shutdown, cancel_futures=True)


def test_a_result_computes_here_once_its_executor_has_closed(short_lived, frame):
    executor, close = short_lived
    remote, local = (
        boot(frame[:30], columns="x", compare="arm", executor=each) for each in (executor, None)
    )
    close()
    assert remote.permutation_test().pvalue == local.permutation_test().pvalue
    assert list(remote.interval("calibrated")) == pytest.approx(list(local.interval("calibrated")))


def test_an_executor_that_closes_in_mid_run_changes_nothing(short_lived, frame, monkeypatch):
    executor, close = short_lived
    expected = boot(frame.x, "sd", B=200_000).replicates

    closed_at = []

    def watch(counts):
        for count in counts:
            if not closed_at:
                closed_at.append(count)
                close()

    monkeypatch.setattr("bootwidget.analysis.analysis.with_progress", watch)
    found = boot(frame.x, "sd", B=200_000, executor=executor).replicates
    assert closed_at[0].done < 50_000
    np.testing.assert_allclose(found, expected)


def test_large_data_reach_dask_with_no_warning_to_silence(dask, rng, monkeypatch):
    x, warned = rng.normal(size=1_500_000), []
    monkeypatch.setattr("warnings.warn", lambda message, *_, **__: warned.append(str(message)))
    remote, local = (boot(x, B=4, method="percentile", executor=each) for each in (dask, None))
    np.testing.assert_allclose(remote.replicates, local.replicates)
    assert not [message for message in warned if "large graph" in message]
