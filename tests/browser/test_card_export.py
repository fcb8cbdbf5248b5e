"""The exported file, with no kernel and no network."""

import plotly.data
import pytest
from card_page import CardPage
from playwright.sync_api import expect

import bootwidget as bw
from harness.browser import Tab

TIPS = plotly.data.tips()
HOSTILE = "</script><b>x"

pytestmark = pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")


def shown(result):
    return result.estimate, result.interval()


def test_level_method_b_term_and_replay(tab, tmp_path):
    data, options = (
        TIPS.rename(columns={"tip": HOSTILE}),
        {"columns": HOSTILE, "by": "day", "seed": 1},
    )
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url))
    path = bw.bootstrap(data, **options).save(tmp_path / "card.html")
    card = CardPage(tab.visit(path).cards)
    card.done(10_000)
    expect(card.root).to_contain_text(f"Mean of {HOSTILE}")
    card.has_unambiguous_names(sliders=("Confidence", "Resamples"))
    card.slide("Confidence", "93%")
    card.slide("Resamples", "2,000")
    card.choose("BCa")
    card.root.get_by_role("button", name="Sun").click()
    card.click("Replay")
    card.done(2_000)
    assert card.shows(
        *shown(bw.bootstrap(data, B=2_000, level=0.93, method="bca", **options)["Sun"])
    )
    for role, name in [("slider", "Sample size"), ("button", "Step"), ("radio", "Calibrated")]:
        expect(card.role(role, name)).to_have_count(0)
    assert card.serious_findings() == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert tab.errors == []


def test_a_lesson_keeps_n_and_its_tabs(tab, tmp_path):
    population = bw.population("exponential")
    widget = bw.explore(
        population, B=1_000, seed=1, show=["n", "level", "basic", "data", "coverage"]
    )
    path = widget.save(tmp_path / "lesson.html")
    widget.close()
    card = CardPage(tab.visit(path).cards)
    card.role("tab", "Coverage").click()
    expect(card.role("img", "Intervals on fresh samples")).to_be_visible()
    card.role("tab", "Data").click()
    card.slide("Sample size", "200")
    expect(card.role("img", "The data")).to_be_visible()
    assert card.shows(*shown(bw.bootstrap(population, n=200, B=1_000, seed=1, method="basic")))
    assert tab.errors == []


def test_with_no_javascript_the_picture_and_numbers_show(browser, tmp_path):
    result = bw.bootstrap(TIPS.tip, seed=1)
    with Tab(browser, java_script_enabled=False) as tab:
        page = tab.visit(result.save(tmp_path / "card.html")).page
        expect(page.get_by_role("img", name="Bootstrap distribution")).to_be_visible()
        expect(page.locator("body")).to_contain_text("{:.3f} to {:.3f}".format(*result.interval()))
