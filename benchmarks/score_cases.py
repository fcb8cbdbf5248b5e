"""Coverage cases for the scores of a model and the effect sizes, small and unbalanced ones too."""

from functools import partial
from typing import Any

import numpy as np
from coverage_cases import ARMS, Case, two_groups
from scipy import special, stats

Rng = np.random.Generator


def _table(shares: list[float], recalls: list[float]) -> Any:
    """The chance of each true and predicted class. A class's errors go evenly to the others."""
    right, count = np.array(recalls)[:, None], len(shares)
    return np.array(shares)[:, None] * np.where(np.eye(count), right, (1 - right) / (count - 1))


def _labels(table: Any, rng: Rng, n: int) -> Any:
    truth, prediction = np.divmod(rng.choice(table.size, n, p=table.ravel()), len(table))
    return {"truth": truth, "prediction": prediction}


def _true_score(name: str, table: Any) -> float:
    hits, actual, predicted = np.diag(table), table.sum(axis=1), table.sum(axis=0)
    if name in ("accuracy", "kappa"):
        chance = actual @ predicted if name == "kappa" else 0
        return (hits.sum() - chance) / (1 - chance)
    by_class = {
        "precision": hits / predicted,
        "recall": hits / actual,
        "specificity": 1 - (predicted - hits) / (1 - actual),
        "f1": 2 * hits / (actual + predicted),
    }[name]
    return by_class[1] if len(table) == 2 else by_class.mean()


def _classifier(name: str, about: str, table: Any, n: int) -> Case:
    return Case(f"{name}, {about}", partial(_labels, table), name, n, {}, _true_score(name, table))


def _patients(rng: Rng, n: int) -> Any:
    """`n` patients with several scans each. Some are harder than others; the recall is 0.8."""
    patient = np.repeat(np.arange(n), 2 + rng.poisson(4, n))
    truth = rng.random(len(patient)) < 0.4
    right = rng.random(len(patient)) < rng.beta(4, 1, n)[patient]
    return {"truth": truth, "prediction": truth == right, "id": patient}


def _forecasts(noise: Any, rng: Rng, n: int) -> Any:
    prediction = rng.normal(0, 2, n)
    return {"truth": prediction + noise.rvs(n, random_state=rng), "prediction": prediction}


def _chances(a: float, b: float, rng: Rng, n: int) -> Any:
    chance = rng.beta(a, b, n)
    return {"truth": rng.random(n) < chance, "chance": chance}


def _brier(a: float, b: float, n: int) -> Case:
    truth = a * b / ((a + b) * (a + b + 1))
    return Case(
        f"brier, {a / (a + b):.0%} positive", partial(_chances, a, b), "brier", n, {}, truth
    )


_TABLES = [
    ("balanced", _table([0.5, 0.5], [0.8, 0.75]), 30),
    ("balanced", _table([0.5, 0.5], [0.8, 0.75]), 200),
    ("nearly perfect", _table([0.6, 0.4], [0.98, 0.97]), 50),
    ("4% positive", _table([0.96, 0.04], [0.97, 0.6]), 150),
    ("3 unequal classes", _table([0.7, 0.2, 0.1], [0.9, 0.75, 0.6]), 60),
    ("3 unequal classes", _table([0.7, 0.2, 0.1], [0.9, 0.75, 0.6]), 600),
    ("8 classes, nearly perfect", _table([0.125] * 8, [0.97] * 8), 100),
]
_NORMAL, _LAPLACE = partial(_forecasts, stats.norm()), partial(_forecasts, stats.laplace())
_BY_PATIENT = {"columns": ["truth", "prediction"], "cluster": "id"}
_SHIFTED = two_groups(stats.norm(0.8), stats.norm(), 0.5)
_LOPSIDED = two_groups(stats.norm(0.8), stats.norm(), 0.15)
_FAR = two_groups(stats.norm(2.5), stats.norm(), 0.4)
_SKEWED = two_groups(stats.expon(scale=2), stats.expon(), 0.25)
_SKEWED_D = 1 / np.sqrt(0.25 * 4 + 0.75)


def _delta(shift: float) -> float:
    return 2 * special.ndtr(shift / np.sqrt(2)) - 1


SCORES = [
    *(
        _classifier(name, *table)
        for name in ("accuracy", "precision", "recall", "specificity", "f1", "kappa")
        for table in _TABLES
    ),
    Case("recall, clusters", _patients, "recall", 15, _BY_PATIENT, 0.8),
    Case("recall, clusters", _patients, "recall", 60, _BY_PATIENT, 0.8),
    Case("mae, normal", _NORMAL, "mae", 12, truth=np.sqrt(2 / np.pi)),
    Case("mae, Laplace", _LAPLACE, "mae", 40, truth=1.0),
    Case("rmse, normal", _NORMAL, "rmse", 15, truth=1.0),
    Case("rmse, Laplace", _LAPLACE, "rmse", 50, truth=np.sqrt(2)),
    Case("r2, normal", _NORMAL, "r2", 15, truth=0.8),
    Case("r2, Laplace", _LAPLACE, "r2", 60, truth=2 / 3),
    _brier(2, 2, 20),
    _brier(0.5, 9.5, 60),
    _brier(0.5, 9.5, 200),
    *(
        case
        for name in ("cohens_d", "hedges_g")
        for case in (
            Case(f"{name}, normal, 8 and 8", _SHIFTED, name, 16, ARMS, 0.8),
            Case(f"{name}, normal, 6 and 34", _LOPSIDED, name, 40, ARMS, 0.8),
            Case(f"{name}, skewed, 15 and 45", _SKEWED, name, 60, ARMS, _SKEWED_D),
        )
    ),
    Case("cliffs_delta, normal, 8 and 8", _SHIFTED, "cliffs_delta", 16, ARMS, _delta(0.8)),
    Case("cliffs_delta, normal, 6 and 34", _LOPSIDED, "cliffs_delta", 40, ARMS, _delta(0.8)),
    Case("cliffs_delta, far apart, 8 and 12", _FAR, "cliffs_delta", 20, ARMS, _delta(2.5)),
    Case("cliffs_delta, skewed, 15 and 45", _SKEWED, "cliffs_delta", 60, ARMS, 1 / 3),
]
