"""Each feature through each way in: `bootstrap`, the accessor, the card, `plot` and `save`.

python benchmarks/interfaces.py [--only REGEX] [--sizes 20,3000] [--wide 3000] [--ways REGEX]

Every job has the default B. The card runs with no browser, and its end includes the ramp of 0.8 s.
`plot` and `save` start from a finished Result. A way that takes over 10 s ends its row.
"""

import argparse
import gc
import re
import signal
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from timing import duration, print_header, print_row

import bootwidget as bw
from bootwidget.basics.progress import Cancelled

SIZES = [20, 3_000, 300_000]
_WIDER = 10
_PATIENCE_SECONDS = 10
_SCORES = ["accuracy", "precision", "recall", "f1", "kappa"]


@dataclass
class Job:
    """What is passed to `bootstrap`, and what is then asked of its Result."""

    statistic: Any
    options: dict[str, Any]
    view: dict[str, Any] = field(default_factory=dict)
    """The card's own arguments."""
    read: Callable[[bw.Result], object] = bw.Result.summary
    derive: Callable[[bw.Result], bw.Result] | None = None


def job(statistic: Any = "mean", columns: Any = "x", **options: Any) -> Job:
    return Job(statistic, {"columns": columns, "seed": 1, **options})


def _simultaneous(_: int) -> Job:
    adjust = {"adjust": "simultaneous"}
    return Job("mean", job(by="group").options, adjust, partial(bw.Result.summary, **adjust))


def _predict(points: int) -> Job:
    grid = {"x": np.linspace(0.1, 5, points)}
    return Job("y ~ x + I(x**2)", {"seed": 1}, derive=lambda fit: fit.predict(grid))


def _randomization(_: int) -> Job:
    return Job("mean", job(compare="group").options, {"tab": "test"}, bw.Result.permutation_test)


FEATURES: dict[str, tuple[int, str, Callable[[int], Job]]] = {
    "a plain mean": (0, "", lambda _: job()),
    "weights": (3, "groups", lambda _: job(weights="weight", by="group")),
    "counts": (3, "groups", lambda _: job(counts="count", by="group")),
    "wide pairs": (0, "", lambda _: job(versus="y")),
    "long pairs": (0, "", lambda _: job(compare="arm", pair="id")),
    "several metrics": (5, "metrics", lambda k: job(columns=[f"m{i}" for i in range(k)])),
    "quantiles": (3, "points", lambda k: job(bw.quantile(np.arange(1, k + 1) / (k + 1)))),
    "simultaneous": (5, "groups", _simultaneous),
    "scores": (2, "classes", lambda _: job(_SCORES, ["truth", "guess"])),
    "Hedges' g": (2, "arms", lambda _: job("hedges_g", compare="group")),
    "Cliff's delta": (2, "arms", lambda _: job("cliffs_delta", compare="group")),
    "ecdf": (100, "points", lambda k: job(bw.ecdf(np.linspace(0.1, 5, k)))),
    "roc": (100, "points", lambda k: job(bw.roc(np.arange(k) / k), ["won", "y"])),
    "predict": (50, "points", _predict),
    "trend": (30, "days", lambda _: job(by="day")),
    "many groups": (50, "groups", lambda _: job(by="group")),
    "clusters": (2, "arms", lambda _: job(compare="group", cluster="user", contrast="lift")),
    "strata": (5, "strata", lambda _: job(strata="group")),
    "randomization test": (2, "arms", _randomization),
}
"""Each has its usual number of something, or 0, and makes a job for any such number."""


def table(n: int, k: int, unit: str) -> pd.DataFrame:
    """Columns for every feature. There are `k` groups and, if that is the `unit`, metrics."""
    rng, row = np.random.default_rng(0), np.arange(n)
    x, group = rng.lognormal(size=n), row % max(2, k)
    columns = {
        "x": x,
        "y": np.log1p(x) + rng.normal(size=n),
        "weight": rng.uniform(1, 5, n),
        "count": rng.integers(1, 20, n),
        "group": pd.Categorical(group).rename_categories("g{:03}".format),
        "day": np.datetime64("2024-01-01", "s") + group.astype("timedelta64[D]"),
        "arm": pd.Categorical.from_codes(row % 2, ["old", "new"]),
        "id": row // 2,
        "user": rng.integers(max(10, n // 5), size=n),
        "truth": group,
        "guess": np.where(rng.random(n) < 0.7, group, rng.permutation(group)),
        "won": rng.random(n) < x / (1 + x),
    }
    metrics = {f"m{i}": rng.lognormal(size=n) for i in range(k * (unit == "metrics"))}
    return pd.DataFrame(columns | metrics)


class Ways:
    """Each public method yields at the moments that are timed, one for each of its columns."""

    def __init__(self, data: pd.DataFrame, job: Job, folder: Path) -> None:
        self._data, self._job, self._folder = data, job, folder
        self._result: Any = None

    def _finish(self, bootstrap: Callable[..., bw.Result]) -> None:
        result = bootstrap(self._job.statistic, **self._job.options)
        self._result = self._job.derive(result) if self._job.derive else result

    def bootstrap(self) -> Iterator[object]:
        self._finish(partial(bw.bootstrap, self._data))
        yield self._job.read(self._result)

    def accessor(self) -> Iterator[object]:
        self._finish(self._data.boot.bootstrap)
        yield self._job.read(self._result)

    def card(self) -> Iterator[object]:
        job = self._job
        if job.derive:
            card = self._result.explore()
        else:
            card = bw.explore(self._data, job.statistic, **job.options, **job.view)
        with closing(card):
            for reached in (lambda frame: "histogram" in frame, lambda frame: not frame["busy"]):
                while not reached(frame := card._latest or {"busy": True}):
                    if not frame["busy"]:
                        raise RuntimeError(frame)
                    time.sleep(0.005)
                yield frame

    def plot(self) -> Iterator[object]:
        yield self._result.plot()

    def save(self) -> Iterator[object]:
        yield self._result.save(self._folder / "card.html")


_COLUMNS = {
    "bootstrap": ["`bootstrap`"],
    "accessor": ["Accessor"],
    "card": ["Card: first frame", "Card: end"],
    "plot": ["`plot`"],
    "save": ["`save`"],
}


def _give_up(*_: object) -> None:
    raise Cancelled


def measure(name: str, n: int, k: int, ways: list[str], cpu: bool) -> list[str]:
    _, unit, make = FEATURES[name]
    k = k if unit in ("metrics", "points") else min(k, n // 4)  # a group needs a few rows
    data, job = table(n, k, unit), make(k)
    clock, timer = (
        (time.process_time, signal.ITIMER_PROF) if cpu else (time.perf_counter, signal.ITIMER_REAL)
    )
    # Imports and compiling are not the job's.
    bw.bootstrap(data.head(3_000), job.statistic, **job.options).summary()
    cells = [f"{name}, {k:,} {unit}" if k else name]
    with tempfile.TemporaryDirectory() as folder:
        each = Ways(data, job, Path(folder))
        try:
            for way in ways:
                gc.collect()
                signal.setitimer(timer, _PATIENCE_SECONDS)
                started = clock()
                for _ in getattr(each, way)():
                    cells.append(duration(clock() - started))
        except Cancelled:
            cells.append(f"over {_PATIENCE_SECONDS} s")
        signal.setitimer(timer, 0)
    return cells


def main() -> None:
    def numbers(text: str) -> list[int]:
        return [int(each) for each in text.split(",") if each]

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the features whose names match")
    parser.add_argument("--sizes", type=numbers, default=SIZES, help="rows, at the usual width")
    parser.add_argument("--wide", type=numbers, default=[3_000], help="rows, at ten times that")
    parser.add_argument("--ways", default="", help="beside bootstrap, the ways whose names match")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    bw.load_ipython_extension(InteractiveShell())
    names = [name for name in FEATURES if re.search(arguments.only, name)]
    ways = [way for way in _COLUMNS if way == "bootstrap" or re.search(arguments.ways, way)]
    timed = partial(measure, ways=ways, cpu=arguments.cpu)
    for alarm in (signal.SIGALRM, signal.SIGPROF):
        signal.signal(alarm, _give_up)
    columns = ["Feature", *(column for way in ways for column in _COLUMNS[way])]
    timed("a plain mean", 1_000, 0)  # loads the card and Plotly
    gc.freeze()  # so that collecting before each timing is quick
    for scale, sizes in ((1, arguments.sizes), (_WIDER, arguments.wide)):
        for n in sizes:
            print_header(f"{n:,} rows" + ", ten times as wide" * (scale > 1), columns)
            for name in names:
                if (k := FEATURES[name][0] * scale) or scale == 1:
                    print_row(timed(name, n, k))


if __name__ == "__main__":
    main()
