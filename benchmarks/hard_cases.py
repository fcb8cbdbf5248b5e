"""Designs on which the plain bootstrap fails: sparse data, few clusters, outliers and the like."""

from functools import partial
from typing import Any

import numpy as np
from coverage_cases import ARMS, BY_CLUSTER, LIFT, Case, own_mean
from scipy import special

Rng = np.random.Generator


def _spend(rng: Rng, n: int, rate: float) -> Any:
    """Mostly zero, and `rate` on average."""
    return (rng.random(n) < rate) * rng.lognormal(-0.5, 1, n)


def sparse_arms(rate: float, share: float, rng: Rng, n: int, effect: float = 1) -> Any:
    small = round(share * n)
    x = np.concatenate([_spend(rng, small, effect * rate), _spend(rng, n - small, rate)])
    return {"x": x, "arm": np.repeat([1, 0], [small, n - small])}


def _sparse_sample(rate: float, rng: Rng, n: int) -> Any:
    return _spend(rng, n, rate)


def _rare_clicks(rng: Rng, n: int) -> Any:
    """`n` users, a tenth of them in the new arm, who click on 0.2% of their views."""
    user = np.repeat(np.arange(n), rng.geometric(0.5, n))
    views = 1 + rng.poisson(4, len(user))
    clicks = rng.binomial(views, rng.gamma(0.5, 0.004, n)[user])
    return {"clicks": clicks, "views": views, "id": user, "arm": user < n // 10}


def treated_clusters(treated: int, rng: Rng, n: int, effect: float = 0) -> Any:
    cluster = np.repeat(np.arange(n), 4 + rng.poisson(6, n))
    noise = rng.normal(size=n)[cluster] + rng.normal(size=len(cluster))
    return {"x": noise + effect * (cluster < treated), "arm": cluster < treated, "id": cluster}


def _crossed(rng: Rng, n: int) -> Any:
    """`n` firms in each of 20 years."""
    firm, year = np.divmod(np.arange(20 * n), 20)
    x = rng.normal(size=n)[firm] + rng.normal(size=20)[year] + rng.normal(size=20 * n)
    return {"x": x, "firm": firm, "year": year}


def _survey(per_stratum: int, rng: Rng, n: int) -> Any:
    """`n` strata with unlike means, 0 on average."""
    cluster = np.repeat(np.arange(n * per_stratum), 6)
    stratum = cluster // per_stratum
    noise = rng.normal(size=n * per_stratum)[cluster] + rng.normal(size=len(cluster))
    return {"x": stratum - (n - 1) / 2 + noise, "id": cluster, "stratum": stratum}


def _unequal_clusters(rng: Rng, n: int) -> Any:
    """The kth largest of `n` clusters has 300 / k rows."""
    cluster = np.repeat(np.arange(n), 300 // np.arange(1, n + 1))
    z = rng.normal(size=n)[cluster]
    x = rng.normal(size=n)[cluster] + rng.normal(size=len(cluster))
    return {"x": x, "z": z, "id": cluster}


def _weak_ratio(rng: Rng, n: int) -> Any:
    """The denominator's mean is one standard error from zero. The ratio is 5."""
    return {"a": rng.normal(5 / n**0.5, 1, n), "b": rng.normal(1 / n**0.5, 1, n)}


def _weak_baseline(rng: Rng, n: int) -> Any:
    return {"x": np.concatenate([*_weak_ratio(rng, n // 2).values()]), "arm": np.arange(n) < n // 2}


def _with_outliers(rng: Rng, n: int) -> Any:
    """Ages from 20 to 70, with 3 in 100 coded as 999."""
    return np.where(rng.random(n) < 0.03, 999, rng.uniform(20, 70, n))


_OUTLIER_MEAN = 0.97 * 45 + 0.03 * 999
_OUTLIER_SD = np.sqrt(0.97 * 50**2 / 12 + 0.97 * 0.03 * (999 - 45) ** 2)


def _one_outlier(rng: Rng, n: int) -> Any:
    """A clean population, and one slip of the pen in each sample."""
    return np.append(rng.uniform(20, 70, n - 1), 999)


def _good_scores(rng: Rng, n: int) -> Any:
    label = np.arange(n) < 0.3 * n
    return {"label": label, "score": rng.normal(size=n) + 2.5 * label}


def _mostly_right(rng: Rng, n: int) -> Any:
    return rng.random(n) < 0.97


def _close_ranks(rng: Rng, n: int) -> Any:
    x, noise = rng.normal(size=(2, n))
    return {"x": x, "y": 0.97 * x + np.sqrt(1 - 0.97**2) * noise}


def _own_click_rate(clicks: Any, views: Any, axis: int) -> Any:
    return _own_ratio(clicks, views, axis)


def _own_ratio(a: Any, b: Any, axis: int) -> Any:
    return a.sum(axis) / b.sum(axis)


def _own_sd(x: Any, axis: int) -> Any:
    return x.std(axis, ddof=1)


def _own_auc(label: Any, score: Any) -> Any:
    return (score[label][:, None] > score[~label]).mean()


def _own_effect(x: Any, arm: Any) -> Any:
    return x[arm].mean() - x[~arm].mean()


_UNEQUAL_ARMS = partial(sparse_arms, 0.005, 200 / 5_200)
_EQUAL_ARMS = partial(sparse_arms, 0.01, 0.5)
_CLICKS = {"columns": ["clicks", "views"], "cluster": "id", "compare": "arm"}
_CROSSED = {"columns": "x", "cluster": ["firm", "year"]}
_SURVEY = BY_CLUSTER | {"strata": "stratum"}
_ID, _NO_EFFECT = {"cluster": "id"}, {"arm": 0.0}
_AUC = special.ndtr(2.5 * 0.5**0.5)

HARD = [
    Case("sparse revenue, arms of 200 and 5,000", _UNEQUAL_ARMS, "mean", 5_200, ARMS, 0.0),
    Case("sparse revenue, arms of 1,000", _EQUAL_ARMS, "mean", 2_000, ARMS, 0.0),
    Case("sparse revenue, lift", partial(sparse_arms, 0.02, 0.3), "mean", 3_000, ARMS | LIFT, 0.0),
    Case("sparse revenue, 3 buyers", partial(_sparse_sample, 0.003), "mean", 1_000, truth=0.003),
    Case("sparse revenue, 20 buyers", partial(_sparse_sample, 0.02), "mean", 1_000, truth=0.02),
    Case("rare clicks, 100 and 900 users", _rare_clicks, "ratio", 1_000, _CLICKS, 0.0),
    *(
        Case(f"{k} treated clusters", partial(treated_clusters, k), "x ~ arm", 30, _ID, _NO_EFFECT)
        for k in (2, 3, 5, 10)
    ),
    *(
        Case(f"2 treated clusters, {scheme}", partial(treated_clusters, 2), "x ~ arm", 30,
             _ID | {"scheme": scheme}, _NO_EFFECT)
        for scheme in ("wild", "bayesian")
    ),
    Case("3 treated clusters, compare", partial(treated_clusters, 3), "mean", 30, ARMS | _ID, 0.0),
    Case("crossed clusters", _crossed, "mean", 30, _CROSSED, 0.0),
    Case("2 clusters a stratum", partial(_survey, 2), "mean", 15, _SURVEY, 0.0),
    Case("2 clusters a stratum, bayesian", partial(_survey, 2), "mean", 15,
         _SURVEY | {"scheme": "bayesian"}, 0.0),
    Case("3 clusters a stratum", partial(_survey, 3), "mean", 6, _SURVEY, 0.0),
    Case("very unequal clusters", _unequal_clusters, "mean", 40, BY_CLUSTER, 0.0),
    Case("very unequal clusters, slope", _unequal_clusters, "x ~ z", 40, _ID, {"z": 0.0}),
    Case("denominator near zero", _weak_ratio, "ratio", 1_000, truth=5.0),
    Case("baseline near zero, lift", _weak_baseline, "mean", 400, ARMS | LIFT, 4.0),
    Case("mean, 3% gross outliers", _with_outliers, "mean", 100, truth=_OUTLIER_MEAN),
    Case("sd, 3% gross outliers", _with_outliers, "sd", 100, truth=_OUTLIER_SD),
    Case("mean, one gross outlier", _one_outlier, "mean", 100, truth=45.0),
    Case("AUC 0.96", _good_scores, "auc", 17, truth=_AUC),
    Case("proportion 0.97", _mostly_right, "mean", 30, truth=0.97),
    Case("Spearman 0.97", _close_ranks, "spearman", 8, truth=6 / np.pi * np.arcsin(0.97 / 2)),
    Case("function: mean, normal", "normal", own_mean, 8, truth=0.0),
    Case("function: sparse revenue, 200 and 5,000", _UNEQUAL_ARMS, own_mean, 5_200, ARMS, 0.0),
    Case("function: sparse revenue, arms of 1,000", _EQUAL_ARMS, own_mean, 2_000, ARMS, 0.0),
    Case("function: rare clicks", _rare_clicks, _own_click_rate, 1_000, _CLICKS, 0.0),
    Case("function: 3 treated clusters", partial(treated_clusters, 3), _own_effect, 30, _ID, 0.0),
    Case("function: crossed clusters", _crossed, own_mean, 30, _CROSSED, 0.0),
    Case("function: 2 clusters a stratum", partial(_survey, 2), own_mean, 15, _SURVEY, 0.0),
    Case("function: very unequal clusters", _unequal_clusters, own_mean, 40, BY_CLUSTER, 0.0),
    Case("function: denominator near zero", _weak_ratio, _own_ratio, 1_000, truth=5.0),
    Case("function: sd, 3% gross outliers", _with_outliers, _own_sd, 100, truth=_OUTLIER_SD),
    Case("function: AUC 0.96", _good_scores, _own_auc, 17, truth=_AUC),
    Case("function: proportion 0.97", _mostly_right, own_mean, 30, truth=0.97),
]  # fmt: skip
