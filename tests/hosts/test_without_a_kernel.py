"""What a reader sees with no kernel: the final picture and numbers, or the live export."""

import re
from pathlib import Path

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import bootwidget as bw
from harness.browser import Tab
from harness.headless import execute
from harness.jupyter import write_notebook
from harness.server import serve
from lesson import CELL, DATA, assert_numbers, assert_shows, drive, slide

TEACHING = Path(__file__).parents[2] / "docs/teaching.md"


def assert_still(page, **settings):
    still = page.locator(".bootwidget-still")
    expect(still.locator("svg, img").first).to_be_visible()
    assert_numbers(still.inner_text(), **settings)


def as_html(notebook, path):
    path.write_text(HTMLExporter().from_notebook_node(notebook)[0], encoding="utf-8")
    return path


@pytest.mark.parametrize("javascript", [True, False], ids=["offline", "no JavaScript"])
def test_nbconvert(javascript, browser, tmp_path):
    notebook = execute(write_notebook(tmp_path / "lesson.ipynb", [CELL]))
    with Tab(browser, java_script_enabled=javascript) as tab:
        assert_still(tab.visit(as_html(notebook, tmp_path / "lesson.html")).page)


def test_a_saved_notebook_shows_the_last_settings(open_notebook, browser, tmp_path):
    first = open_notebook([CELL])
    settings = drive(first.cards)
    # The picture follows once the controls have come to rest.
    expect(first.page.locator(".bootwidget-still")).to_contain_text(f"{settings['n']} of 40")
    saved = nbformat.read(first.save(), 4)
    assert "widgets" not in saved.metadata

    # A copy is not trusted, as on a colleague's machine, so JupyterLab sanitizes its outputs.
    assert_still(open_notebook(saved.cells, run=False).page, **settings)
    first.restart()
    first.reload()
    assert_still(first.page, **settings)
    with Tab(browser, java_script_enabled=False) as tab:
        assert_still(tab.visit(as_html(saved, tmp_path / "saved.html")).page, **settings)


def test_the_manuals_iframe_puts_the_live_card_on_a_static_site(tab, tmp_path):
    iframe = re.search(r"<iframe.*?</iframe>", TEACHING.read_text(encoding="utf-8"), re.DOTALL)[0]
    (tmp_path / "index.html").write_text(f"<!doctype html><h1>Week 5</h1>{iframe}")
    bw.explore(DATA, seed=1).save(tmp_path / re.search(r'src="(.*?)"', iframe)[1])
    with serve("http.server", ["{port}", "--bind=127.0.0.1"], tmp_path) as url:
        card = tab.visit(url).page.frame_locator("iframe").locator(".bootwidget")
        assert_shows(card)
        card.get_by_role("button", name="More methods").click()
        card.get_by_role("radio", name="BCa").check()
        assert_shows(card, method="bca", level=slide(card, "Confidence", -1) / 100)
        assert card.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert tab.errors == []
    assert tab.outside_requests == []
