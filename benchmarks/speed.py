"""bootwidget against its peers, side by side. Prints the tables of docs/performance.md.

python benchmarks/speed.py [section ...] [--sizes 1000,3571] [--only REGEX]
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from jobs import Job, jobs_at
from scipy import stats
from timing import best_times, duration, print_header, print_row, times

import bootwidget as bw

SIZES = [50, 1_000, 3_571, 100_000, 1_000_000]


def _jobs(n: int, only: str) -> list[Job]:
    return [job for job in jobs_at(n) if re.search(only, job.name)]


def _race(job: Job, peers: dict[str, Any], B: int) -> list[str]:
    calls = [job.ours, partial(job.ours, method="auto"), *peers.values()]
    for call in calls:
        call(10)
    ours, auto, *theirs = best_times([partial(call, B) for call in calls])
    peer = list(peers)[int(np.argmin(theirs))].strip()
    best = min(theirs)
    return [
        f"{B:,}",
        duration(ours),
        f"{peer} {duration(best)}",
        times(best / ours),
        f"{auto / ours:.2f}",
    ]


_COLUMNS = ["Job", "n", "B", "bootwidget", "Fastest peer", "Speed-up", "auto ÷ percentile"]


def compiled(sizes: list[int], only: str) -> None:
    os.environ["BOOTWIDGET_NUMBA"] = "1"
    print_header("With Numba", _COLUMNS)
    for n in sizes:
        for job in _jobs(n, only):
            print_row([job.name, f"{n:,}", *_race(job, job.peers, job.resamples)])


def plain(sizes: list[int], only: str) -> None:
    """The jobs that the kernel serves, done without it."""
    os.environ["BOOTWIDGET_NUMBA"] = "0"
    print_header("Without Numba", _COLUMNS)
    for n in (n for n in sizes if n in (50, 1_000, 100_000)):
        for job in _jobs(n, only):
            if re.fullmatch("mean|sd|ratio|correlation|skewness|OLS.*|ratio, cl.*", job.name):
                B = min(job.resamples, 50_000_000 // n)
                print_row([job.name, f"{n:,}", *_race(job, job.in_scipy or job.peers, B)])


def _fresh_process(code: str, cache: str) -> float:
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    environment.pop("BOOTWIDGET_NUMBA", None)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True, env=environment)
    return time.perf_counter() - started


def cold() -> None:
    """A new process: imports, any compiling, and one interval for a mean."""
    calls = {
        "bootwidget": "import bootwidget as bw; bw.bootstrap(x, method='percentile').interval()",
        "SciPy": "from scipy.stats import bootstrap; "
        "bootstrap((x,), np.mean, method='percentile', batch=max(1, 60_000 // len(x)))",
        "foostrap": "from foostrap import foostrap; foostrap(x, ci_method='percentile')",
    }
    print_header("Cold start", ["n", "Tool", "First run after installing", "Later runs"])
    for n in (1_000, 100_000):
        data = f"import numpy as np; x = np.random.default_rng(0).lognormal(size={n}); "
        for tool, call in calls.items():
            with tempfile.TemporaryDirectory() as cache:
                first, *later = (_fresh_process(data + call, cache) for _ in range(3))
            print_row([f"{n:,}", tool, duration(first), duration(min(later))])


def memory() -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2_000_000, 5)), columns=list("abcdy"))
    frame["won"], frame["user"] = frame.y > 0, rng.integers(200_000, size=len(frame))
    pair = {"columns": ["a", "b"]}
    analyses: dict[str, tuple[Any, dict[str, Any]]] = {
        "mean": ("mean", {"columns": "a"}),
        "median": ("median", {"columns": "a"}),
        "correlation": ("correlation", pair),
        "ratio, clusters of 10": ("ratio", {**pair, "cluster": "user"}),
        "own function": (lambda x: x.mean(), {"columns": "a"}),
        "AUC": ("auc", {"columns": ["won", "a"]}),
        "Spearman": ("spearman", pair),
        "OLS, 5 coefficients": ("y ~ a + b + c + d", {}),
        "logistic, 5 coefficients": (bw.logistic("won ~ a + b + c + d"), {}),
    }
    print_header("Cache at n=2,000,000, with BCa", ["Job", "Peak above the data"])
    for name, (statistic, options) in analyses.items():
        bw.bootstrap(frame.head(100), statistic, B=10, **options)  # imports are not the job's
        tracemalloc.start()
        bw.bootstrap(frame, statistic, B=100, method="bca", **options).interval()
        print_row([name, f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"])
        tracemalloc.stop()


def simulation() -> None:
    os.environ["BOOTWIDGET_NUMBA"] = "0"
    five = ["percentile", "basic", "normal", "bca", "studentized"]

    def scipy_loop() -> None:
        rng = np.random.default_rng(0)
        for _ in range(2_000):
            sample = (rng.exponential(size=50) ** 2,)
            drawn = stats.bootstrap(sample, np.mean, n_resamples=1_000, method="percentile")
            for method in ("basic", "BCa"):
                stats.bootstrap(
                    sample, np.mean, n_resamples=0, method=method, bootstrap_result=drawn
                )

    ours = partial(bw.coverage, "squared_exponential", n=50, B=1_000, methods=five)
    taken = best_times([ours, scipy_loop])
    columns = ["bootwidget, five methods", "SciPy loop, three methods", "Speed-up"]
    print_header("Coverage: 2,000 samples, n=50, B=1,000", columns)
    print_row([*map(duration, taken), times(taken[1] / taken[0])])


def _slow_fit(x: Any) -> float:
    return float(stats.weibull_min.fit(x, floc=0)[0])


def cluster() -> None:
    from distributed import Client, LocalCluster

    x = np.random.default_rng(0).weibull(1.5, 500)
    workers = os.cpu_count() or 1

    def fit(executor: Any, B: int = 1_000) -> None:
        bw.bootstrap(x, _slow_fit, B=B, seed=1, executor=executor).interval()

    with (
        ProcessPoolExecutor(workers) as pool,
        LocalCluster(
            n_workers=workers, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as local,
        Client(local) as client,
    ):
        executors = {"one thread": None, "ProcessPoolExecutor": pool, "Dask LocalCluster": client}
        for executor in (pool, client):
            fit(executor, 50)
        taken = best_times([partial(fit, executor) for executor in executors.values()], 8)
    print_header(f"A Weibull fit, B=1,000, on {workers} workers", ["Run on", "Time", "Speed-up"])
    for name, seconds in zip(executors, taken, strict=True):
        print_row([name, duration(seconds), times(taken[0] / seconds)])


def main() -> None:
    sections: dict[str, Callable[[], None]] = {
        "compiled": lambda: compiled(arguments.sizes, arguments.only),
        "plain": lambda: plain(arguments.sizes, arguments.only),
        **{section.__name__: section for section in (cold, memory, simulation, cluster)},
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}")
    parser.add_argument("--sizes", type=lambda text: list(map(int, text.split(","))), default=SIZES)
    parser.add_argument("--only", default="", help="the jobs whose names match")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    packages = ("numpy", "numba", "scipy", "foostrap", "arch", "statsmodels")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {versions}")
    for name in arguments.sections or sections:
        sections[name]()


if __name__ == "__main__":
    main()
