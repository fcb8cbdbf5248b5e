"""A curve in an exported card, where nothing can come from Python."""

import plotly.data
from card_page import CardPage
from playwright.sync_api import expect

import bootwidget as bw
from harness.browser import Tab


def test_the_band_follows_the_level_and_a_click_or_a_key_picks_a_point(browser, tmp_path):
    result = bw.bootstrap(plotly.data.tips().tip, bw.ecdf([1.5, 2, 3, 4, 6]), B=300, seed=1)
    tab = Tab(browser)
    tab.page.goto(result.save(tmp_path / "curve.html").as_uri())
    card = CardPage(tab.page.locator(".bootwidget"))
    card.done()
    band, point = card.root.locator(".bw-moving path"), card.role("slider", "Point")
    height = band.bounding_box()["height"]
    card.slide("Confidence", "90%")
    expect(card.root).to_contain_text("90% pointwise band")
    assert band.bounding_box()["height"] < height

    point.click(position={"x": point.bounding_box()["width"] - 5, "y": 20})
    expect(point).to_have_attribute("aria-valuetext", "6")
    point.press("ArrowLeft")
    assert card.shows(result["4"].estimate, tuple(result["4"].interval(level=0.9)))
    assert card.serious_findings() == []
    assert tab.errors == []
    tab.context.close()
