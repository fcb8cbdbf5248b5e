"""The course notebooks run, and what their prose says is true of what they compute."""

import os
from pathlib import Path

import nbformat
import pytest

from harness.headless import execute
from harness.jupyter import write_notebook

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))

# Run after each notebook's last cell, in the order of its prose and then its answers.
CLAIMS = {
    "1-quickstart": """
        assert len(tips) == 244 and round(card.result.estimate, 2) == 3
        assert tuple(card.result.interval()) == near((2.8, 3.2), 0.05)
        days = bw.bootstrap(tips, columns="tip", by="day", seed=1).summary()
        assert (days.high - days.low).idxmax() == "Fri" and days.n["Fri"] == 19
        dinner = bw.bootstrap(tips, columns="tip", compare="time", baseline="Lunch", seed=1)
        assert dinner.estimate == near(0.37, 0.005) and dinner.interval().low == near(0, 0.03)
        assert rate.estimate == near(0.15, 0.005)
        assert bw.bootstrap(tips.tip, n=60, seed=1).se / card.result.se == near(2, 0.4)
        smokers = bw.bootstrap(tips, columns="tip", compare="smoker", seed=1)
        assert smokers.estimate == near(0.02, 0.005) and min(map(abs, smokers.interval())) > 0.3
        assert tips.total_bill.median() == near(17.8, 0.0051)
    """,
    "2-how-it-works": """
        assert minutes.mean() == 26 and np.std(means) == near(5, 0.15)
        assert errors == near([0.1] * 8, 0.035)
        low, high = skewed.result.interval("studentized")
        assert high - skewed.result.estimate > 1.3 * (skewed.result.estimate - low)
    """,
    "3-a-proportion": """
        assert (wald := tuple(sweets.result.interval("wald"))) == near((0.06, 0.34), 0.005)
        for method in ["agresti_coull", "wilson"]:
            shift = np.subtract(tuple(sweets.result.interval(method)), wald)
            assert shift == near(0.03, 0.009)
        assert none_blue.interval("percentile") == none_blue.interval("wald") == (0, 0)
        assert none_blue.interval("agresti_coull").low < 0
        assert none_blue.interval().method == "wilson"
        assert none_blue.interval().high == near(0.11, 0.005)
        assert coverages.loc[0.02, ["wald", "percentile"]].max() < 0.5
        assert coverages[["agresti_coull", "wilson"]].min(axis=None) > 0.92
        each = colours.result.summary()
        assert each.estimate.idxmax() == "orange" and each.estimate.idxmin() == "brown"
        assert (each.low < 1 / 6).all() and (each.high > 1 / 6).all() and each.low.max() > 0.16
        assert 1 / 3 < equal_shares.pvalue < 0.4
        assert sweets.result.needed(width=0.04) == near(1_540, 5)
        assert bw.bootstrap(np.repeat(bag, 10), seed=1).permutation_test(overall=True).pvalue < 1e-3
        big = bw.bootstrap(np.arange(300) < 60, "proportion", seed=1)
        ends = np.array([tuple(big.interval(method)) for method in methods])
        assert np.ptp(ends, axis=0).max() < 0.01 and ends.mean(0) == near((0.16, 0.25), 0.005)
        assert coverage_at(0.1, n=100)["wald"] == near(0.93, 0.012)
    """,
    "4-regression": """
        slope = card.result["total_bill"]
        assert slope.estimate == near(0.105, 0.0005)
        assert tuple(slope.interval()) == near((0.08, 0.13), 0.005)
        width = lambda interval: interval.high - interval.low
        assert width(slope.interval("t")) / width(slope.interval()) == near(0.6, 0.05)
        assert slopes.se["wild"] == near(slopes.se["iid"], 0.001)
        assert width(slopes.loc["residual"]) == near(width(slope.interval("t")), 0.002)
        assert study.truth == 2 and study.summary().coverage["t"] == near(0.89, 0.015)
        assert study.summary().coverage["studentized"] == near(0.95, 0.02)
        assert not (several.result.test().pvalue[["size", "smoker[T.Yes]"]] < 0.05).any()
        low, high = bill_for_five.interval()
        assert bill_for_five.estimate == near(39, 0.5) and low + high > 2 * bill_for_five.estimate
        at = [fit.derive(lambda b, x=x: b["Intercept"] + x * b["total_bill"]) for x in (20, 50)]
        assert [each.estimate for each in at] == near([3.02, 6.17], 0.005)
        assert at[1].se > 3 * at[0].se
        without = [tips.drop(row).cov(numeric_only=True).total_bill for row in tips.index]
        moves = pd.Series([abs(c.tip / c.total_bill - slope.estimate) for c in without])
        assert moves.idxmax() == tips.total_bill.idxmax() == 170
        assert (tips.total_bill[170], tips.tip[170]) == (50.81, 10)
        residual = bw.coverage(fan, "y ~ x", n=100, methods=["studentized"], scheme="residual",
                               simulations=1_000, B=1_000, seed=1)
        assert residual.summary().coverage["studentized"] < 0.9
    """,
    "5-ab-tests": """
        assert 0 < card.result.interval().low < 0.15 < card.result.interval().high
        assert by_visit > 1 / 3 and by_user == near(0.05, 0.025)
        assert any_effect < 0.01 and shuffled < 0.01 and pays > 0.1
        assert result.test(0.1).pvalue == near(2 * pays, 1e-6)
        assert 0.035 < result.test(0.05).pvalue < 0.045 and 0.0005 < any_effect < 0.002
        for table in (each, together):
            assert list(table.metric[table.pvalue < 0.05]) == ["click rate", "load time"]
            assert (table.estimate[table.pvalue < 0.05] > 0).all()
        _, views, spend, _ = each.itertuples()
        assert abs(views.estimate) < 0.01 and spend.low < -0.05 and spend.high > 0.05
        same = visits.assign(page=rng.choice(["old", "new"], 4_000)[visits.user])
        no_change = bw.bootstrap(same, metrics, **arms, seed=1)
        assert no_change.summary(adjust="simultaneous").pvalue.min() > 0.05
        many = experiment(np.random.default_rng(2), users=64_000, lift=0.15)
        large = bw.bootstrap(many, "ratio", **design, cluster="user", B=2_000, seed=1)
        assert large.se / result.se == near(0.25, 0.04) and large.interval().low > 0.1
    """,
    "6-when-it-fails": """
        assert study.coverage["percentile"] == near(0.87, 0.01)
        assert study.miss_high["percentile"] > 9 * study.miss_low["percentile"]
        assert study.coverage["percentile"] < study.coverage["bca"] < study.coverage["studentized"]
        assert study.coverage["studentized"] == near(0.93, 0.008)
        assert study.width.idxmax() == "studentized"
        assert float(level) == near(0.97, 0.008)
        assert fresh.summary().coverage.iloc[0] == near(0.9, 0.012)
        assert one.interval("calibrated").high > one.interval("percentile").high
        maximum = bw.coverage("uniform", "max", n=30, methods=["percentile"], simulations=200)
        assert maximum.summary().coverage.iloc[0] == 0
        assert covered["single rows"] == near(2 / 3, 0.05) and covered["blocks"] > 0.9
        assert bw.coverage(skewed, n=500, methods=plain, seed=1).summary().coverage.min() > 0.92
        fraction = bw.calibrate(
            skewed, n=50, level=0.9, method="percentile", tune="fraction", seed=1
        )
        assert float(fraction) == near(0.6, 0.06)
    """,
    "7-randomization-tests": """
        left, right = (feeding.result.permutation_test(tail) for tail in ("less", "greater"))
        assert right.observed == 7 and len(right.replicates) == 252
        assert right.pvalue == near(7 / 252, 1e-9) and left.pvalue + right.pvalue > 1
        assert feeding.result.permutation_test().pvalue == near(0.056, 0.0005)
        assert gains.result.permutation_test("two-sided").pvalue == near(14 / 256, 1e-9)
        assert tea.result.permutation_test("greater").pvalue == near(0.02, 0.003)
        assert bills.result.permutation_test().pvalue < 0.002
        assert any_day.pvalue == near(0.17, 0.005) and smokers.pvalue == near(1 / 10_001, 1e-9)
        assert bw.bootstrap(quiz.after, versus=quiz.before, seed=1).permutation_test().pvalue > 0.5
        assert tea.result.permutation_test("greater", null=0.6).pvalue == near(0.13, 0.01)
        assert days.permutation_test().pvalue["Sun - Thur"] == near(0.02, 0.005)
    """,
    "8-curves-and-planning": """
        band = bills.result.summary()
        assert band.estimate[(band.high - band.low).idxmax()] == near(0.5, 0.1)
        assert shares["20"].estimate == near(0.6, 0.005)
        assert tuple(shares["20"].interval()) == near((0.54, 0.66), 0.005)
        together = shares.summary(adjust="simultaneous").loc["20"]
        assert (together.low, together.high) == near((0.52, 0.68), 0.005)
        band = line.summary()
        assert 10 < band.x[(band.high - band.low).idxmin()] < 20
        assert dinner.estimate == near(0.37, 0.005)
        assert tuple(dinner.interval()) == near((0, 0.7), 0.03)
        assert mean.needed(width=0.35) == near(244, 8) and mean.needed(width=0.17) == near(1e3, 50)
        assert mean.needed(width=0.1) / mean.needed(width=0.2) == near(4, 0.05)
        assert rows == near(1_000, 30) and dinner.needed(effect=0.5) == near(260, 5)
        assert dinner.needed(effect=0.25, power=0.9) == near(1_360, 5)
        assert fit.predict({"total_bill": [200]}).estimate == near(22, 0.5)
        assert round(tips.total_bill.max()) == 51
    """,
}
NEAR = "import pytest\nnear = lambda value, within: pytest.approx(value, abs=within)"

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_runs_quietly_and_its_claims_hold(path, tmp_path):
    cells = nbformat.read(path, 4).cells
    executed = execute(write_notebook(tmp_path / path.name, [*cells, NEAR, CLAIMS[path.stem]]))
    outputs = [output for cell in executed.cells[:-1] for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
    bundles = [output.get("data", {}) for output in outputs]
    # nbconvert leaves out a chart that has no HTML.
    assert all("text/html" in each for each in bundles if "application/vnd.plotly.v1+json" in each)


@pytest.mark.skipif(not os.environ.get("CI"), reason="Your own copy may hold outputs.")
@each_notebook
def test_is_stored_without_outputs(path):
    notebook = nbformat.read(path, 4)
    assert "widgets" not in notebook.metadata
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def test_each_opens_with_the_same_install_cell():
    notebooks = (nbformat.read(path, 4).cells for path in NOTEBOOKS)
    firsts = {next(c.source for c in cells if c.cell_type == "code") for cells in notebooks}
    assert len(firsts) == 1
    assert "%pip install" in firsts.pop()
