"""Every control, in JupyterLab, against Python's numbers."""

import re

import pytest
from card_page import CardPage
from playwright.sync_api import expect

from harness.cards import agrees, span_agrees

SETUP = """
import time, numpy as np, pandas as pd, plotly.data, bootwidget as bw
tips, w, call = plotly.data.tips(), None, "None"

def slow(x):
    time.sleep(0.002)
    return x.mean()
"""


@pytest.fixture(scope="module")
def nb(browser, lab):
    cells = [SETUP, "w = eval(call)\nw"]
    with lab.open(
        browser, cells, height=1400, permissions=["clipboard-read", "clipboard-write"]
    ) as notebook:
        yield notebook


@pytest.fixture
def explore(nb):
    def open_card(arguments):
        nb.execute(f"call = {f'bw.explore({arguments})'!r}")
        nb.run(1)
        return CardPage(nb.cards.first)

    yield open_card
    nb.execute("w.close()")
    expect(nb.cards).to_have_count(0)
    assert nb.errors == []
    assert nb.outside_requests == []


def python(nb, result="w.result"):
    return nb.evaluate(f"(r := {result}).estimate, tuple(r.interval())")


def test_sliders_methods_seed_and_statistic(nb, explore):
    card = explore("tips.tip, seed=1")
    card.done(10_000)
    assert card.shows(*python(nb, "bw.bootstrap(tips.tip, seed=1)"))
    expect(nb.page.locator(".bootwidget-still")).to_be_hidden()

    card.slide("Confidence", "93%")
    card.slide("Resamples", "5,000")
    card.slide("Sample size", "100")
    card.done(5_000)
    expect(card.root).to_contain_text("100 of 244 rows")
    for label in ("Percentile", "Basic", "Normal", "BCa", "Studentized", "Calibrated"):
        card.choose(label)
        expect(card.row(label)).to_have_text(re.compile(rf"^{label}\d"))
        card.done()
        script = f"bw.bootstrap(tips.tip, seed=1, B=5000, n=100, level=.93, method='{label}')"
        assert card.shows(*python(nb, script))
        expect(card.status).to_contain_text(f"93% {label}")

    card.choose("Auto")
    card.role("combobox", "Statistic").select_option("Median")
    expect(card.root).to_contain_text("Median of tip")
    card.click("New seed")
    expect(card.role("button", "New seed")).not_to_have_attribute("title", "Seed 1")
    card.done(5_000)
    script = "bw.bootstrap(tips.tip, 'median', seed=w.seed, B=5000, n=100, level=.93)"
    assert card.shows(*python(nb, script))

    nb.execute("w.B = 50")
    card.done(50)
    card.click("auto")
    card.done(nb.evaluate(f"{script.replace('5000', repr('auto'))}.B"))


def test_python_sets_the_controls(nb, explore):
    card = explore("tips.tip, seed=1")
    nb.execute("w.B, w.n, w.level, w.method, w.seed = 1234, 77, 0.937, 'expanded', 2**60")
    expect(card.status).to_contain_text("93.7% Expanded")
    card.done(1_234)
    for name, text in {"Confidence": "93.7%", "Resamples": "1,234", "Sample size": "77"}.items():
        expect(card.role("slider", name)).to_have_attribute("aria-valuetext", text)
    expect(card.role("radio", "Expanded")).to_be_checked()
    assert card.shows(*python(nb))


def test_streaming_pause_step_and_adding(nb, explore):
    card = explore("tips.tip[:20], slow, B=100_000, seed=1")
    expect(card.progress).not_to_have_attribute("aria-valuenow", "0")
    card.click("Pause")
    card.done()
    paused = int(card.progress.get_attribute("aria-valuenow"))
    card.click("Play")
    expect(card.progress).not_to_have_attribute("aria-valuenow", str(paused))
    card.click("Clear")
    card.done(0)
    for name, count in {"+1": 1, "+10": 11, "+100": 111, "Step": 112}.items():
        card.click(name)
        card.done(count)
    expect(card.root.locator(".bw-dots .bw-dot")).to_have_count(40)
    landed = nb.evaluate("bw.bootstrap(tips.tip[:20], slow, B=112, seed=1).replicates[-1]")
    assert agrees(card.root.locator(".bw-chip").inner_text(), landed)


def test_replay_grows_the_histogram_again(nb, explore):
    card = explore("tips.tip")
    card.done(10_000)
    card.click("+1,000")
    card.done(11_000)
    card.progress.evaluate(
        """bar => new MutationObserver(() => window.counts.add(bar.ariaValueNow))
            .observe(bar, { attributes: Boolean(window.counts = new Set()) })"""
    )
    card.click("Replay")
    nb.page.wait_for_function("window.counts.size > 1")
    card.done(11_000)


def test_forest_null_and_fan(nb, explore):
    card = explore("tips, 'tip ~ total_bill', seed=1")
    card.done(10_000)
    expect(card.role("img", "tip")).to_be_visible()
    intercept = card.root.get_by_role("button", name="Intercept")
    ends = nb.evaluate("tuple(w.result['Intercept'].interval())")
    assert span_agrees(intercept.locator(".bw-value").inner_text(), ends)
    intercept.click()
    expect(intercept).to_have_attribute("aria-pressed", "true")
    assert card.shows(*python(nb, "w.result['Intercept']"))
    card.role("textbox", "Null").fill("0.7")
    card.role("textbox", "Null").press("Enter")
    p = nb.evaluate("w.result['Intercept'].test(0.7).pvalue")
    expect(card.role("textbox", "Null")).to_be_focused()
    expect(card.root.locator(".bw-p")).to_have_text(f"p = {p:#.2g}")


def test_menus_and_the_line_of_code(nb, explore):
    card = explore("tips, name='tips', B=1000")
    for menu, option in {"Column": "tip", "Compare": "smoker", "Cluster": "size"}.items():
        card.role("combobox", menu).select_option(option)
        expect(card.root.locator("code")).to_contain_text(f'"{option}"')
    card.done(1_000)
    card.click("Copy code")
    expect(card.role("button", "Copied")).to_be_visible()
    line = nb.page.evaluate("navigator.clipboard.readText()")
    assert card.shows(*python(nb, line.replace("explore", "bootstrap")))
    assert card.serious_findings() == []


def test_population_tabs_and_accessibility(nb, explore):
    card = explore("bw.population('squared_exponential'), n=20, seed=1")
    card.done(10_000)
    expect(card.root).to_contain_text("True sampling distribution")
    assert card.serious_findings() == []
    height = card.root.bounding_box()["height"]
    views = {
        "Convergence": "Standard error",
        "Diagnostics": "Influence of each row",
        "Data": "The data",
        "Coverage": "Intervals on fresh samples",
    }
    for tab, figure in views.items():
        card.role("tab", tab).click()
        expect(card.role("img", figure)).to_be_visible()
        assert card.root.bounding_box()["height"] == height
    card.done()
    card.slide("Confidence", "94%")
    study = "bw.coverage('squared_exponential', n=20, seed=1, B=1000, level=.94).summary()"
    covered = nb.evaluate(f"{study}.coverage['percentile']")
    assert agrees(card.row("Percentile").locator(".bw-value").inner_text()[:-1], 100 * covered)
    assert card.serious_findings() == []

    card.role("tab", "Coverage").press("ArrowLeft")
    card.role("tab", "Test").press("ArrowLeft")
    card.click("t statistic")
    expect(card.role("img", "Bootstrap distribution")).to_contain_text("t statistic")
    card.role("combobox", "Population").select_option("Uniform")
    expect(card.root).to_contain_text("uniform population")
    card.click("New sample")
    expect(card.role("button", "New sample")).not_to_have_attribute("title", "Seed 1")
    card.done(10_000)
    assert card.shows(*python(nb))


def test_show_leaves_only_what_was_named(explore):
    card = explore("tips.tip, show=['B']")
    card.done(10_000)
    expect(card.root.get_by_role("slider")).to_have_count(1)
    for role in ("radio", "tab", "combobox", "textbox"):
        expect(card.root.get_by_role(role)).to_have_count(0)


def test_an_error_and_hostile_labels_are_text(nb, explore):
    hostile = "</script><img src=x onerror=alert(1)>$a$"
    nb.execute(
        f"hostile = pd.DataFrame({{{hostile!r}: tips.tip, 'g': tips.sex + {hostile!r}}})\n"
        f"def fussy(x):\n    assert len(x) > 20, {hostile!r}\n    return x.mean()"
    )
    card = explore(f"hostile, fussy, columns={hostile!r}, by='g', B=100")
    card.done(100)
    expect(card.root.get_by_role("button", name=f"Female{hostile}")).to_be_visible()
    card.role("slider", "Sample size").press("Home")
    expect(card.root.get_by_role("alert")).to_have_text(f"AssertionError: {hostile}")
    expect(card.root.locator("img, script")).to_have_count(0)
    card.role("slider", "Sample size").press("End")
    card.done(100)


def test_dark_and_narrow(nb, explore):
    card = explore("tips, 'tip ~ total_bill', n=8, seed=1")
    card.done(10_000)
    nb.set_theme("dark")
    nb.set_width(400)
    expect(card.root.locator(".bw-card")).to_have_css("background-color", "rgb(22, 25, 31)")
    assert card.root.evaluate("root => root.scrollWidth") <= 400
    assert card.serious_findings() == []


def test_names_are_unambiguous_in_every_view(explore):
    card = explore("tips.tip > 3, 'proportion', B=500")
    card.done(500)
    card.unfold("More methods")
    expect(card.root.get_by_role("radio", name="Wilson")).to_have_count(1)
    for tab in ("Coverage", "Convergence", "Diagnostics", "Data"):
        card.role("tab", tab).click()
        card.has_unambiguous_names()
    for button in ("Clear", "Step"):
        card.click(button)
        card.has_unambiguous_names()


def test_the_null_field_holds_still_when_a_p_value_appears(explore):
    card = explore("tips.tip, B=500")
    card.done(500)
    field = card.role("textbox", "Null")
    before = field.bounding_box()["x"]
    field.fill("0")
    expect(card.root.locator(".bw-p")).to_have_text("p < 0.002")
    assert field.bounding_box()["x"] == before


def test_past_the_data_the_card_shows_a_projection_and_no_result(nb, explore):
    card = explore('tips, columns="tip", compare="sex", n=200, B=1000, seed=1')
    card.done(1_000)
    slider, projection = card.role("slider", "Sample size"), card.role("region", "Projection")
    place = slider.bounding_box()
    slider.press("End")
    expect(projection).to_contain_text("With 12,000 rows, expect a 95% interval about 0.096 wide")
    expect(card.status).to_have_count(0)
    expect(card.root.locator(".bw-p")).to_be_hidden()
    assert slider.bounding_box() == place
    assert nb.evaluate("w.n, w.result.n") == [244, 244]
    assert card.serious_findings() == []
    card.click("Back to the data")
    expect(projection).to_be_hidden()
    assert card.shows(*python(nb))
