"""Figures from the literature, which carry Monte Carlo error of their own.

The law, mouse and spatial data are from Efron and Tibshirani (1993), An Introduction to the
Bootstrap, as in R's package bootstrap. The repair times are from Hesterberg's R package resample.
"""

from functools import partial

import numpy as np
import pytest

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=100_000, seed=1)

# fmt: off
LAW = {
    "lsat": [576, 635, 558, 578, 666, 580, 555, 661, 651, 605, 653, 575, 545, 572, 594],
    "gpa": [3.39, 3.3, 2.81, 3.03, 3.44, 3.07, 3, 3.43, 3.36, 3.13, 3.12, 2.74, 2.76, 2.88, 2.96],
}
TREATED_MICE = [94, 197, 16, 38, 99, 141, 23]
CONTROL_MICE = [52, 104, 146, 10, 50, 31, 40, 27, 46]
SPATIAL_A = [
    48, 36, 20, 29, 42, 42, 20, 42, 22, 41, 45, 14, 6, 0, 33, 28, 34, 4, 32, 24, 47, 41, 24, 26,
    30, 41,
]
CLEC_HOURS = [
    26.62, 8.6, 0, 21.15, 8.33, 20.28, 96.32, 17.97, 3.42, 0.07, 24.38, 19.88, 14.33, 5.45, 5.4,
    2.68, 0, 24.2, 22.13, 18.57, 20, 14.13, 5.8,
]
# fmt: on


def acceleration(result):
    return result._readings.limits("bca").distribution.corrections.acceleration[0]


def test_the_correlation_of_the_law_schools():
    result = boot(LAW, "correlation")
    assert result.estimate == pytest.approx(0.776, abs=0.0005)
    assert result.se == pytest.approx(0.132, abs=0.004)
    assert list(result.interval("bca", 0.9)) == pytest.approx([0.41, 0.92], abs=0.025)


def test_the_survival_of_the_mice():
    result = boot(TREATED_MICE, versus=CONTROL_MICE)
    assert result.estimate == pytest.approx(30.63, abs=0.005)
    assert result.se == pytest.approx(26.85, abs=0.4)
    assert acceleration(result) == pytest.approx(0.0110082, abs=1e-7)


def test_the_plug_in_variance_of_the_spatial_test():
    result = boot(SPATIAL_A, np.var, level=0.9)
    assert result.estimate == pytest.approx(171.53, abs=0.005)
    assert acceleration(result) == pytest.approx(0.061, abs=0.0005)
    assert list(result.interval("percentile")) == pytest.approx([100.8, 233.9], abs=4)
    assert list(result.interval("bca")) == pytest.approx([115.8, 259.6], abs=6)


def test_the_mean_repair_time():
    result = boot(CLEC_HOURS)
    assert result.estimate == pytest.approx(16.509, abs=0.0005)
    assert result.se == pytest.approx(3.96, abs=0.06)
    assert list(result.interval("percentile")) == pytest.approx([10.09, 25.40], abs=0.25)
