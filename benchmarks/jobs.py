"""The jobs of the speed benchmark: our call, and each peer's best way to do the same."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from arch.bootstrap import IIDBootstrap, StationaryBootstrap, optimal_block_length
from foostrap import foostrap
from scipy import signal, stats
from sklearn import metrics

import bootwidget as bw

Call = Callable[..., Any]
"""Takes the number of resamples."""


@dataclass(frozen=True)
class Job:
    name: str
    ours: Call
    """With the default method."""
    peers: dict[str, Call]
    resamples: int
    """The peer's B: 10,000, or fewer where that would take it many seconds."""
    one_pass: bool = False
    """Whether our B stays 10,000, and the peer's time is scaled up to that."""
    in_scipy: dict[str, Call] = field(default_factory=dict)
    """The comparison for an installation without Numba, if `peers` does not hold SciPy."""


def _resamples(n: int, rows_in_all: float) -> int:
    return next(
        (B for B in (10_000, 5_000, 2_000, 1_000, 500, 200, 100) if B * n <= rows_in_all), 50
    )


def _ours(*arguments: Any, **options: Any) -> Call:
    return lambda B: bw.bootstrap(*arguments, B=B, **options).interval()


def _scipy(samples: tuple[Any, ...], statistic: Call, *, paired: bool = False) -> dict[str, Call]:
    """At two batch sizes, since either can be the quicker."""

    def call(values_in_batch: int, B: int) -> Any:
        batch = max(1, values_in_batch // len(samples[0]))
        options: Any = {"n_resamples": B, "batch": batch, "paired": paired, "vectorized": True}
        return stats.bootstrap(samples, statistic, method="percentile", **options)

    return {"SciPy": partial(call, 60_000), "SciPy ": partial(call, 1_000_000)}


def _foostrap(*samples: Any, **options: Any) -> dict[str, Call]:
    return {
        "foostrap": lambda B: foostrap(*samples, boot_samples=B, ci_method="percentile", **options)
    }


def _ratio(a: Any, b: Any, axis: int) -> Any:
    return a.sum(axis) / b.sum(axis)


def _correlation(a: Any, b: Any, axis: int) -> Any:
    a, b = a - a.mean(axis, keepdims=True), b - b.mean(axis, keepdims=True)
    return np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))


def _spearman(a: Any, b: Any, axis: int) -> Any:
    return _correlation(stats.rankdata(a, axis=axis), stats.rankdata(b, axis=axis), axis)


def _auc(label: Any, score: Any, axis: int) -> Any:
    positives = label.sum(axis)
    beaten = np.vecdot(label, stats.rankdata(score, axis=axis)) - positives * (positives + 1) / 2
    return beaten / (positives * (label.shape[axis] - positives))


def _coefficient_of_variation(x: Any, axis: int) -> Any:
    return x.std(axis=axis) / x.mean(axis=axis)


def _own_mean(x: Any, axis: int) -> Any:
    return x.mean(axis=axis)


def moments(n: int, rng: np.random.Generator) -> list[Job]:
    x, other = rng.lognormal(size=(2, n))
    pairs, other_pairs = rng.lognormal(size=(2, n, 2))
    B = _resamples(n, 2e8)
    kinds: list[tuple[str, str, Any, Any, Call]] = [
        ("mean", "mean", x, other, np.mean),
        ("sd", "std", x, other, np.std),
        ("ratio", "ratio", pairs, other_pairs, _ratio),
        ("correlation", "pearson", pairs, other_pairs, _correlation),
    ]
    jobs = []
    for name, theirs, data, baseline, function in kinds:
        columns = tuple(np.ascontiguousarray(np.atleast_2d(data.T)))
        in_scipy = _scipy(columns, function, paired=len(columns) > 1)
        jobs.append(
            Job(name, _ours(data, name), _foostrap(data, statistic=theirs), B, True, in_scipy)
        )
        peer = _foostrap(data, baseline, statistic=theirs)
        jobs.append(Job(f"{name}, two samples", _ours(data, name, versus=baseline), peer, B, True))
    sparse, won = x * (rng.random(n) < 0.03), x > 1
    jobs.append(Job("mean, 97% zeros", _ours(sparse), _foostrap(sparse), 10_000, True))
    return [*jobs, Job("proportion", _ours(won), _foostrap(won.astype(float)), 10_000, True)]


def scores(n: int, rng: np.random.Generator) -> list[Job]:
    if n >= 500_000:
        return []
    truth = rng.normal(size=n)
    guess = truth + rng.normal(size=n)
    labels, x = (truth > 0, guess > 0), rng.lognormal(size=n)

    def by_scipy(samples: tuple[Any, Any], score: Call, B: int) -> Any:
        options: Any = {"n_resamples": B, "paired": True, "vectorized": False, "batch": 10}
        return stats.bootstrap(samples, score, method="percentile", **options)

    def both(x: Any, axis: int) -> Any:
        return np.array([x.mean(axis), np.quantile(x, 0.95, axis=axis)])

    jobs = [
        Job(
            name,
            _ours(dict(enumerate(samples)), name.lower()),
            {"SciPy, scikit-learn": partial(by_scipy, samples, score)},
            _resamples(n, 5e5),
            True,
        )
        for name, samples, score in [
            ("F1", labels, metrics.f1_score),
            ("precision", labels, metrics.precision_score),
            ("RMSE", (truth, guess), metrics.root_mean_squared_error),
        ]
    ]
    jointly = _ours(x, ["mean", bw.quantile(0.95)])
    B = _resamples(n, 2e7)
    return [*jobs, Job("mean with 95th percentile", jointly, _scipy((x,), both), B, True)]


def quantiles(n: int, rng: np.random.Generator) -> list[Job]:
    x = rng.lognormal(size=n)
    return [
        Job(
            name,
            _ours(x, bw.quantile(q)),
            _foostrap(x, statistic="quantile", q=q),
            _resamples(n, 1e8),
            True,
        )
        for name, q in (("median", 0.5), ("95th percentile", 0.95))
    ]


def regressions(n: int, rng: np.random.Generator) -> list[Job]:
    frame = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("abcd"))
    design = sm.add_constant(frame.to_numpy())
    signal_ = design @ [0.3, 1, -0.5, 0.2, 0]
    frame["y"] = y = signal_ + rng.normal(size=n)
    frame["won"] = won = (signal_ + rng.logistic(size=n) > 0).astype(float)
    start = sm.Logit(won, design).fit(disp=0).params

    def by_arch(response: Any, fit: Call, B: int) -> Any:
        return IIDBootstrap(design, response).conf_int(fit, B, method="percentile")

    def logit(design: Any, won: Any) -> Any:
        return sm.Logit(won, design, check_rank=False).fit(start, disp=0, skip_hessian=True).params

    ols = {"arch": partial(by_arch, y, lambda x, y: np.linalg.lstsq(x, y)[0])}
    ours = _ours(frame, "y ~ a + b + c + d")
    jobs = [Job("OLS, 5 coefficients", ours, ols, _resamples(n, 2e7), True)]
    if n < 500_000:
        ours = _ours(frame, bw.logistic("won ~ a + b + c + d"))
        peer = {"arch, statsmodels": partial(by_arch, won, logit)}
        jobs.append(Job("logistic, 5 coefficients", ours, peer, max(500, _resamples(n, 5e6))))
    return jobs


def series(n: int, rng: np.random.Generator) -> list[Job]:
    x = signal.lfilter([1], [1, -0.7], rng.normal(size=n))

    def by_arch(B: int) -> Any:
        return StationaryBootstrap(20, x).conf_int(np.mean, B, method="percentile")

    ours = _ours(x, scheme=bw.blocks(20))
    return [Job("mean, stationary blocks of 20", ours, {"arch": by_arch}, _resamples(n, 2e8))]


def others(n: int, rng: np.random.Generator) -> list[Job]:
    if n >= 500_000:
        return []
    x, y = rng.lognormal(size=(2, n))
    label = (rng.random(n) < x / (1 + x)).astype(float)
    frame = pd.DataFrame({"x": x, "y": y, "label": label, "user": rng.integers(n // 10, size=n)})
    frame["group"] = rng.permutation(n) % 100

    def clustered(key: str, B: int) -> Any:
        totals = frame.groupby("user")[["x", "y"]].sum()
        return _scipy((totals.x.to_numpy(), totals.y.to_numpy()), _ratio, paired=True)[key](B)

    def grouped(key: str, B: int) -> Any:
        return [_scipy((rows.to_numpy(),), np.mean)[key](B) for _, rows in frame.groupby("group").x]

    def both(peer: Call) -> dict[str, Call]:
        return {key: partial(peer, key) for key in ("SciPy", "SciPy ")}

    usual, slow = _resamples(n, 1e8), max(500, _resamples(n, 2e7))
    trimmed = _scipy((x,), partial(stats.trim_mean, proportiontocut=0.1))
    by_user = _ours(frame, "ratio", columns=["x", "y"], cluster="user")
    variation = _coefficient_of_variation
    return [
        Job("ratio, clusters of 10", by_user, both(clustered), _resamples(n, 5e8), True),
        Job(
            "AUC",
            _ours(frame[["label", "x"]], "auc"),
            _scipy((label, x), _auc, paired=True),
            slow,
            True,
        ),
        Job(
            "Spearman",
            _ours(frame[["x", "y"]], "spearman"),
            _scipy((x, y), _spearman, paired=True),
            slow,
        ),
        Job("trimmed mean", _ours(x, bw.trimmed_mean(0.1)), trimmed, usual),
        Job("skewness", _ours(x, "skewness"), _scipy((x,), stats.skew), slow, True),
        Job(
            "mean, 100 groups",
            _ours(frame, columns="x", by="group"),
            both(grouped),
            _resamples(n, 2e8),
        ),
        Job("own function: mean", _ours(x, _own_mean), _scipy((x,), _own_mean), usual),
        Job("own function: sd / mean", _ours(x, variation), _scipy((x,), variation), usual),
    ]


def extras(n: int, rng: np.random.Generator) -> list[Job]:
    if n >= 500_000:
        return []
    x = rng.lognormal(size=n)
    halves, B = np.split(x, [n // 2]), _resamples(n, 5e7)
    comparison = bw.bootstrap(halves[0], versus=halves[1], B=100)
    wavy = signal.lfilter([1], [1, -0.5], rng.normal(size=n))

    def difference(a: Any, b: Any, axis: int) -> Any:
        return a.mean(axis) - b.mean(axis)

    def permuted(B: int) -> Any:
        return stats.permutation_test(halves, difference, n_resamples=B, batch=1 + 200_000 // n)

    def by_arch(B: int) -> Any:
        length = optimal_block_length(wavy).stationary.iloc[0]
        return StationaryBootstrap(length, wavy).conf_int(np.mean, B, method="percentile")

    def looped(B: int) -> Any:
        options: Any = {"n_resamples": B, "vectorized": False, "batch": 1 + 60_000 // n}
        return stats.bootstrap((x,), lambda v: v.mean(), method="percentile", **options)

    stratified = _ours({"x": x, "half": np.arange(n) < n // 2}, strata="half")
    in_strata = _scipy(tuple(halves), lambda a, b, axis: (a.sum(axis) + b.sum(axis)) / n)
    return [
        Job(
            "own function, one resample a call", _ours(x, lambda v: v.mean()), {"SciPy": looped}, B
        ),
        Job("mean, two strata", stratified, in_strata, B, True),
        Job("mean, automatic blocks", _ours(wavy, scheme=bw.blocks()), {"arch": by_arch}, B),
        Job(
            "permutation test",
            lambda B: comparison.permutation_test(B=B),
            {"SciPy": permuted},
            B,
            True,
        ),
    ]


def small(n: int, rng: np.random.Generator) -> list[Job]:
    x = rng.lognormal(size=n)
    functions: dict[str, Call] = {"mean": np.mean, "sd": np.std, "median": np.median}
    return [Job(name, _ours(x, name), _scipy((x,), f), 10_000) for name, f in functions.items()]


def jobs_at(n: int) -> list[Job]:
    large = (moments, scores, quantiles, regressions, series, others, extras)
    families = (small,) if n < 200 else large
    return [job for family in families for job in family(n, np.random.default_rng(n))]
