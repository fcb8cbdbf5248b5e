"""The exported file, with no kernel and no network."""

import math
import re
from pathlib import Path

import numpy as np
import plotly.data
import pytest
from card_page import CardPage
from playwright.sync_api import expect

import bootwidget as bw
from harness.browser import Tab
from harness.cards import agrees
from harness.server import serve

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


def bar_heights(card):
    path = card.root.locator(".bw-bars path.bw-tail").get_attribute("d")
    return np.array([10_000 - float(top) for top in re.findall(r"V([\d.]+)h", path)])


def test_step_and_the_buttons_work_with_no_kernel(browser, tmp_path):
    eggs = [0, 1, 1, 2, 2, 3, 3, 4]
    widget = bw.explore(eggs, B=1_000, playing=False, show=["step", "percentile"], seed=1)
    path = widget.save(tmp_path / "lesson.html")
    widget.close()
    replicates = bw.bootstrap(eggs, B=3_000, seed=1).replicates
    with Tab(browser, offline=True, reduced_motion="reduce") as tab:
        card = CardPage(tab.visit(path).cards)
        card.done(0)
        count = 0
        for name, more in [("Step", 1), ("+10", 10), ("Step", 1), ("+100", 100), ("Step", 1)]:
            card.click(name)
            card.done(count := count + more)
            if name == "Step":
                drawn = card.root.locator(".bw-tray").last.locator(".bw-dot")
                values = drawn.evaluate_all("dots => dots.map(dot => Number(dot.title))")
                assert np.mean(values) == replicates[count - 1]
                assert agrees(card.root.locator(".bw-chip").inner_text(), np.mean(values))
        card.click("+1")
        card.done(114)
        counts = np.unique(replicates[:114], return_counts=True)[1]
        heights = bar_heights(card)
        assert heights / heights.sum() == pytest.approx(counts / 114)
        expect(card.root).to_contain_text("From the first 100")
        first_hundred = bw.bootstrap(eggs, B=100, method="percentile", seed=1)
        assert card.shows(*shown(first_hundred))
        for _ in range(3):
            card.click("+1,000")
        card.done(3_000)
        expect(card.role("button", "Step")).to_be_disabled()
        card.click("Clear")
        card.done(0)
        assert len(bar_heights(card)) == 0
        expect(card.role("button", "Step")).to_be_enabled()
        assert tab.errors == []


def test_new_sample_shows_the_sample_of_the_next_seed(tab, tmp_path):
    population = bw.population("exponential")
    widget = bw.explore(population, n=20, B=500, seed=1, show=["n", "seed", "basic"])
    card = CardPage(tab.visit(widget.save(tmp_path / "lesson.html")).cards)
    widget.close()
    card.click("New sample")
    card.click("New sample")
    for n in (20, 100):
        card.slide("Sample size", str(n))
        card.done(500)
        assert card.shows(*shown(bw.bootstrap(population, n=n, B=500, seed=3, method="basic")))
    assert tab.errors == []


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'], ids=["same site", "another"])
def test_the_frame_takes_the_height_of_the_card(sandbox, tab, tmp_path):
    bw.bootstrap(TIPS.tip, B=200, seed=1).save(tmp_path / "card.html")
    manual = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")
    listener = re.search(r"<script>.*?</script>", manual, re.DOTALL)[0] if sandbox else ""
    frame = f'<iframe src="card.html" width="900" height="50" {sandbox}></iframe>'
    (tmp_path / "index.html").write_text(f"<!doctype html>{listener}{frame}")
    with serve("http.server", ["{port}", "--bind=127.0.0.1"], tmp_path) as url:
        page = tab.visit(url).page
        card = CardPage(page.frame_locator("iframe").locator(".bootwidget"))
        for _ in range(2):
            height = card.root.evaluate("document.documentElement.getBoundingClientRect().height")
            expect(page.locator("iframe")).to_have_css("height", f"{math.ceil(height)}px")
            card.unfold("More methods")
