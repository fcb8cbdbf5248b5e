"""First analyses of real data, and the slips that come with them."""

import pytest
import statsmodels.api as sm
from arch.bootstrap import optimal_block_length

import bootwidget as bw

NILE = sm.datasets.nile.load_pandas().data


def test_a_regression_with_few_rows_to_spare_gets_the_classical_interval():
    longley = sm.datasets.longley.load_pandas()
    table = bw.bootstrap(longley.data, "TOTEMP ~ .", B=2_000, seed=1).summary()
    classical = sm.OLS(longley.endog, sm.add_constant(longley.exog)).fit().conf_int()
    assert table[["low", "high"]].to_numpy() == pytest.approx(classical.to_numpy(), rel=1e-6)


def test_the_block_length_is_reported():
    result = bw.bootstrap(NILE.volume, scheme=bw.blocks(), B=500, seed=1)
    assert result.block_length == pytest.approx(optimal_block_length(NILE.volume).iloc[0, 0])
    assert f"blocks of {result.block_length:.3g}" in repr(result)


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda: bw.bootstrap(NILE, "volume"), "columns='volume'"),
        (lambda: bw.bootstrap(NILE.volume, bw.quantile), "call it"),
        (lambda: bw.bootstrap("normal"), "bw.population"),
        (lambda: bw.bootstrap(range(30), B=500).interval(0.9), "level=0.9"),
    ],
)
def test_a_slip_gets_its_fix(slip, fix):
    with pytest.raises((TypeError, ValueError), match=fix):
        slip()


def test_results_are_equal_when_their_settings_and_replicates_are():
    def result(data=range(30), **changes):
        return bw.bootstrap(data, **{"seed": 1, "B": 500} | changes)

    assert result() == result(workers=2) == bw.explore(range(30), seed=1, B=500).result
    assert len({result(), result(), result(seed=2), result(level=0.9), result(range(1, 31))}) == 4
