"""bootwidget against its peers, side by side. Prints the tables of docs/performance.md.

python benchmarks/speed.py [section ...] [--sizes 1000,20000] [--only REGEX]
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
import polars as pl
from jobs import Job, jobs_at
from scipy import stats
from timing import best_times, duration, print_header, print_row, times

import bootwidget as bw

SIZES = [50, 1_000, 1_337, 20_000, 100_000, 1_000_000]
_EVERY_JOB_AT = (50, 1_000, 100_000)
_DEFAULT_B, _FEW = 10_000, 10


def _jobs(n: int, only: str) -> list[Job]:
    return [job for job in jobs_at(n) if re.search(only, job.name)]


def _race(job: Job, peers: dict[str, Any]) -> list[str]:
    B = _DEFAULT_B if job.one_pass else job.resamples
    for call in (job.ours, *peers.values()):
        call(_FEW)
    calls = [partial(job.ours, B), *(partial(call, job.resamples) for call in peers.values())]
    ours, *theirs = best_times(calls)
    peer, best = list(peers)[int(np.argmin(theirs))], min(theirs)
    if job.resamples < B:  # the peer's fixed cost is not scaled up
        (fixed,) = best_times([partial(peers[peer], _FEW)], 0.1)
        best = fixed + (best - fixed) * (B - _FEW) / (job.resamples - _FEW)
    scaled = " (scaled)" * (job.resamples < B)
    return [
        f"{B:,}",
        duration(ours),
        f"{peer.strip()} {duration(best)}{scaled}",
        times(best / ours),
    ]


_COLUMNS = ["Job", "n", "B", "bootwidget", "Fastest peer", "Speed-up"]


def peers(sizes: list[int], only: str) -> None:
    print_header("With Numba under 100,000 rows, and without it from there", _COLUMNS)
    for n in sizes:
        os.environ["BOOTWIDGET_NUMBA"] = "1" if n < 100_000 else "0"
        for job in _jobs(n, only):
            if job.one_pass or n in _EVERY_JOB_AT or only:
                print_row([job.name, f"{n:,}", *_race(job, job.peers)])


def plain(sizes: list[int], only: str) -> None:
    """The jobs that the kernel serves, done without it."""
    os.environ["BOOTWIDGET_NUMBA"] = "0"
    print_header("Without Numba", _COLUMNS)
    for n in (n for n in sizes if n in (50, 1_000)):
        for job in _jobs(n, only):
            if re.fullmatch("mean|sd|ratio|correlation|skewness|OLS.*|ratio, cl.*", job.name):
                print_row([job.name, f"{n:,}", *_race(job, job.in_scipy or job.peers)])


def _peak(call: Callable[[], object]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _summary(frame: pd.DataFrame, roles: dict[str, Any]) -> Any:
    return bw.bootstrap(frame, **roles).summary()


def _estimates(frame: pd.DataFrame, roles: dict[str, Any]) -> Any:
    metrics = frame.columns.difference(list(roles.values()))
    return frame.groupby(next(iter(roles.values())))[metrics].mean()


def readout() -> None:
    """Many metrics and many groups, against the groupby that gives only the estimates."""
    os.environ["BOOTWIDGET_NUMBA"] = "0"
    rng, rows = np.random.default_rng(0), 5_000_000
    user = rng.integers(1_000_000, size=rows)
    events = pd.DataFrame({f"metric {i}": rng.standard_exponential(rows) for i in range(20)})
    events["user"], events["arm"] = user, pd.array(["control", "new", "newer"])[user % 3]
    shops = pd.DataFrame({"x": rng.lognormal(size=100_000), "shop": np.arange(100_000) % 2_000})
    cases = {
        "20 metrics, 3 arms, 5,000,000 rows of 1,000,000 users": (
            events,
            {"compare": "arm", "cluster": "user"},
        ),
        "2,000 groups of 50 rows": (shops, {"by": "shop"}),
    }
    columns = [
        "Job",
        "bootwidget",
        "groupby",
        "Times as long",
        "Peak memory",
        "Size of the columns",
    ]
    print_header("A whole readout", columns)
    for name, (frame, roles) in cases.items():
        calls = [partial(_summary, frame, roles), partial(_estimates, frame, roles)]
        ours, theirs = best_times(calls, 12)
        sizes = (f"{size / 1e6:,.0f} MB" for size in (_peak(calls[0]), frame.memory_usage().sum()))
        print_row([name, duration(ours), duration(theirs), times(ours / theirs), *sizes])


def functions() -> None:
    """What we add to the calls of a user's function of a DataFrame."""
    rng = np.random.default_rng(0)
    large = pd.DataFrame(rng.normal(size=(100_000, 2)), columns=["x", "y"])
    large["group"] = rng.choice(["a", "b", "c"], len(large))
    small = large.head(1_000)
    cases: dict[str, tuple[Any, Callable[[Any], Any]]] = {
        "two column means": (small, lambda d: d.x.mean() / d.y.mean()),
        "a median over an SD": (small, lambda d: d.x.median() / d.y.std()),
        "a filter": (small, lambda d: d[d.x > 0].y.median()),
        "a groupby": (small, lambda d: d.groupby("group").x.mean().max()),
        "a nullable column": (small.convert_dtypes(), lambda d: d.x.mean() / d.x.std()),
        "a correlation, 100,000 rows": (large, lambda d: d.x.corr(d.y)),
        "a median, in Polars": (pl.from_pandas(small), lambda d: d["x"].median()),
    }
    print_header("A function of a DataFrame", ["Function", "One call", "bootwidget ÷ its calls"])
    for name, (frame, function) in cases.items():
        picks = rng.integers(len(frame), size=(100, len(frame)))
        samples = [frame.take(own) if hasattr(frame, "take") else frame[own] for own in picks]
        ours, own = best_times(
            [
                partial(bw.bootstrap, frame, function, method="percentile"),
                partial(lambda f, frames: [f(each) for each in frames], function, samples * 100),
            ],
            4,
        )
        print_row([name, duration(own / _DEFAULT_B), f"{ours / own:.2f}"])


def _fresh_process(code: str, cache: str) -> float:
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache}
    for name in ("BOOTWIDGET_NUMBA", "PYTHONDONTWRITEBYTECODE"):
        environment.pop(name, None)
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
    print_header("Memory at n=2,000,000, with BCa", ["Job", "Peak above the data"])
    for name, (statistic, options) in analyses.items():
        bw.bootstrap(frame.head(100), statistic, B=10, **options)  # imports are not the job's
        peak = _peak(partial(bw.bootstrap, frame, statistic, B=100, method="bca", **options))
        print_row([name, f"{peak / 1e6:.0f} MB"])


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
            n_workers=workers,
            threads_per_worker=1,
            dashboard_address="127.0.0.1:0",
            host="127.0.0.1",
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
    others = (readout, functions, cold, memory, simulation, cluster)
    sections: dict[str, Callable[[], None]] = {
        "peers": lambda: peers(arguments.sizes, arguments.only),
        "plain": lambda: plain(arguments.sizes, arguments.only),
        **{section.__name__: section for section in others},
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
