"""What must hold of any sample."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bootwidget as bw

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
boot = partial(bw.bootstrap, B=300, seed=1)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)

# No value is 0 or 1, which would make the sample a proportion, with a method of its own.
samples = st.lists(st.integers(-50, 50), min_size=2, max_size=30).map(lambda x: np.add(x, 0.5))
statistics = st.sampled_from(["mean", "median", "sd", "iqr", bw.trimmed_mean(0.2)])
methods = st.sampled_from(["auto", "percentile", "basic", "normal", "bca"])
levels = st.floats(0.5, 0.999)


@quick
@given(samples, statistics, methods, st.integers(-(10**4), 10**4), st.sampled_from([0.1, 3, 1e-30]))
def test_an_interval_follows_a_shift_and_a_scale(x, statistic, method, shift, scale):
    moved = np.array(boot(scale * (x + shift), statistic).interval(method)) / scale
    moved -= 0 if statistic in ("sd", "iqr") else shift
    np.testing.assert_allclose(moved, list(boot(x, statistic).interval(method)), atol=1e-6)


@quick
@given(samples, statistics, methods, levels, levels)
def test_a_higher_level_holds_a_lower_one(x, statistic, method, one, other):
    result = boot(x, statistic)
    narrow, wide = (result.interval(method, level) for level in sorted([one, other]))
    assert wide.low - 1e-9 <= narrow.low <= narrow.high <= wide.high + 1e-9


@quick
@given(samples, methods)
def test_negated_data_give_the_mirror_image(x, method):
    low, high = boot(x).interval(method)
    np.testing.assert_allclose(list(boot(-x).interval(method)), [-high, -low], atol=1e-9)


@quick
@given(samples, samples)
def test_the_other_baseline_gives_the_mirror_image(a, b):
    data = {"y": np.r_[a, b], "arm": np.repeat(["a", "b"], [len(a), len(b)])}
    forth, back = (boot(data, compare="arm", baseline=arm) for arm in "ab")
    assert forth.estimate == pytest.approx(-back.estimate)
    low, high = back.interval("t")
    assert list(forth.interval("t")) == pytest.approx([-high, -low])


@quick
@given(samples, statistics, st.data())
def test_row_labels_change_nothing(x, statistic, data):
    labels = data.draw(
        st.lists(st.sampled_from([0, 1, "a", None]), min_size=len(x), max_size=len(x))
    )
    labelled = boot(pd.Series(x, index=labels), statistic)
    pd.testing.assert_frame_equal(labelled.summary(), boot(x, statistic).summary())
