"""The automatic block length of Politis and White (2004), as corrected by Patton et al. (2009)."""

import numpy as np

from bootwidget.basics.arrays import Floats, magnitude


def optimal_length(series: Floats, *, stationary: bool) -> float:
    n = len(series)
    centred = series - series.mean()
    centred = centred / magnitude(centred)
    run = max(5, int(np.log10(n)))
    most_lags = min(int(np.ceil(np.sqrt(n))) + run, n - 1)
    threshold = 2 * np.sqrt(np.log10(n) / n)
    total = centred @ centred
    products = [total]

    def product(lag: int) -> float:
        while len(products) <= lag:
            products.append(centred[len(products) :] @ centred[: -len(products)])
        return float(products[lag])

    def negligible(lag: int) -> bool:
        head, tail = centred[: lag + 1], centred[-lag - 1 :]
        overlap = np.sqrt(abs((total - head @ head) * (total - tail @ tail)))
        return bool(abs(product(lag)) < threshold * overlap)

    # The window is twice the lag from which `run` autocorrelations in a row are negligible.
    quiet = (m for m in range(most_lags - run + 1) if all(map(negligible, range(m, m + run))))
    window = min(2 * max(next(quiet, most_lags), 1), most_lags)
    lags = np.arange(1, window + 1)
    tapered = np.minimum(1, 2 * (1 - lags / window)) * np.array([product(int(k)) for k in lags])
    long_run_variance = total + 2 * tapered.sum()
    if long_run_variance == 0:
        return 1.0
    ratio = 2 * lags @ tapered / long_run_variance
    length = (ratio**2 * n * (1 if stationary else 1.5)) ** (1 / 3)
    return float(min(length, np.ceil(min(3 * np.sqrt(n), n / 3))))
