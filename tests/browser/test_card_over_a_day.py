"""In JupyterLab, through busy kernels, crashes, reloads and saves, the card never misleads."""

import nbformat
import pytest
from card_page import CardPage
from playwright.sync_api import expect

from harness.jupyter import PANEL

SETUP = """
import os, pathlib, threading, time, ipywidgets, numpy as np, plotly.data, bootwidget as bw
%load_ext bootwidget
df = plotly.data.tips()
calls = []

def slow(x):
    calls.append(1)
    time.sleep(0.02)
    return x.mean()
"""
CARD = "w = bw.explore(df, by='day', B=2_000, null=3, seed=1)\nw"
CELLS = [
    SETUP,
    CARD,
    "print('busy', flush=True)\nwhile not flag.exists():\n    time.sleep(0.02)",
    "",
]


@pytest.fixture(scope="module")
def nb(browser, lab):
    with lab.open(browser, CELLS, run=False, height=2000, reduced_motion="reduce") as notebook:
        notebook.run(0)
        yield notebook


def card_in(nb, index):
    return CardPage(nb.cell(index).locator(".bootwidget"))


def run_code(nb, code):
    """In the last cell."""
    nb.page.evaluate(f"code => {PANEL}.model.cells.get(3).sharedModel.setSource(code)", code)
    nb.run(3)
    return card_in(nb, 3)


def is_in_state(card, state, words):
    expect(card.root).to_have_attribute("data-state", state)
    expect(card.root.get_by_text(words)).to_be_visible()


def keep_busy(nb, flag):
    nb.execute(f"flag = pathlib.Path({str(flag)!r})")
    nb.run(2, wait=False)
    expect(nb.cell(2).locator(".jp-OutputArea")).to_contain_text("busy")


def from_drawer(name):
    return lambda card: (card.click("More controls"), card.click(name))


MOVES = {
    "null": lambda card: card.role("textbox", "Null").fill("250%"),
    "B": lambda card: card.role("slider", "Resamples").press("ArrowLeft"),
    "auto": lambda card: card.click("auto"),
    "n": lambda card: card.role("slider", "Sample size").press("ArrowLeft"),
    "menu": lambda card: card.role("combobox", "Column").select_option("tip"),
    "term": lambda card: card.root.get_by_role("button", name="tip: Sun: ").click(),
    "tab": lambda card: card.role("tab", "Data").click(),
    "step": lambda card: card.click("Step"),
    "replay": lambda card: card.click("Replay"),
    **{name: from_drawer(name) for name in ("+10", "Clear", "New seed")},
}


@pytest.mark.parametrize("name", MOVES)
def test_a_control_that_a_busy_kernel_cannot_answer_marks_the_numbers(name, nb, tmp_path):
    nb.run(1)
    card = card_in(nb, 1)
    card.done(2_000)
    keep_busy(nb, flag := tmp_path / "flag")
    try:
        MOVES[name](card)
        is_in_state(card, "waiting", "Waiting for Python")
        for part in (card.status, card.root.locator(".bw-p")):
            expect(part).to_have_css("opacity", "0.3")
    finally:
        flag.touch()
    card.done()


def test_the_level_answers_a_busy_kernel_at_once_but_marks_the_notes(nb, tmp_path):
    nb.run(1)
    card = card_in(nb, 1)
    card.done(2_000)
    keep_busy(nb, flag := tmp_path / "flag")
    try:
        card.slide("Confidence", "90%")
        is_in_state(card, "busy", "Waiting for Python")
        expect(card.root.locator(".bw-notes")).to_have_css("opacity", "0.3")
        expect(card.status).to_have_css("opacity", "1")
    finally:
        flag.touch()
    card.done()
    assert card.shows(
        *nb.evaluate("(r := w.result['total_bill: Fri']).estimate, tuple(r.interval())")
    )


@pytest.mark.parametrize(
    ("options", "activity"),
    [
        ("", "Percentile, provisional"),
        ("B=20, method='percentile'", "Jackknife: "),
        ("B=20, n=10, method='percentile', tab='coverage'", "Coverage: call "),
        ("B=20, n=10, method='calibrated'", "Calibrating: call "),
    ],
)
def test_a_slow_function_shows_progress_and_is_not_called_after_pause(options, activity, nb):
    card = run_code(nb, f"v = bw.explore(df.tip, slow, {options})\nv")
    expect(card.root).to_contain_text(activity)
    nb.execute("v.observe(lambda _: globals().update(at_pause=len(calls)), 'playing')")
    card.click("Pause")
    card.done()
    card.role("textbox", "Null").fill("3")
    card.done()
    assert nb.evaluate("len(calls) - at_pause") <= 1
    card.click("Play")
    expect(card.root).to_have_attribute("data-state", "busy")
    assert nb.evaluate("time.sleep(0.5) or len(calls) - at_pause") > 1
    nb.execute("v.close()")


@pytest.mark.parametrize(
    "code", ['bw.explore(df[df.sex == "Male"], B=500)', '%bootstrap df[df.day == "Sun"] --B 500']
)
def test_the_line_of_code_reproduces_the_card(code, nb):
    card = run_code(nb, code)
    card.done(500)
    card.role("combobox", "Column").select_option("tip")
    card.slide("Sample size", "50")
    card.done(500)
    line, answer = card.root.locator("code").text_content(), card.status.inner_text()
    assert "df[df." in line
    card = run_code(nb, line)
    card.done(500)
    assert card.status.inner_text() == answer


def test_a_card_that_is_held_can_be_shown_again_and_a_closed_one_shows_its_still(nb):
    nb.execute("cards = {name: bw.explore(df[name], B=500) for name in ('tip', 'size')}")
    for code in (
        "cards['tip']",
        "cards['size']",
        "cards['tip']",
        "ipywidgets.HBox([cards['size']])",
    ):
        card = run_code(nb, code)
        card.done(500)
        expect(card.root).to_contain_text("Mean of " + code.split("'")[1])
    card.slide("Resamples", "1,000")
    card.done(1_000)
    run_code(nb, "cards['tip'].close()\ncards['tip']")
    expect(nb.cell(3).locator(".bootwidget-still")).to_contain_text("Mean of tip: 2.998")


def test_under_interact_only_the_latest_card_works(nb):
    show = "lambda n: display(bw.explore(df.tip, slow, n=n))"
    run_code(nb, f"ipywidgets.interact({show}, n=(10, 30));")
    for n in (21, 22, 23):
        nb.cell(3).locator(".widget-slider [role=slider]").press("ArrowRight")
        expect(card_in(nb, 3).root).to_contain_text(f"{n} of 244")
    working = "sum(t.name == 'bootwidget-card' for t in threading.enumerate())"
    assert nb.evaluate(working) == 1
    run_code(nb, "")
    assert nb.evaluate(f"time.sleep(0.5) or {working}") == 0


def test_a_later_capture_does_not_swallow_the_still(nb):
    run_code(nb, "v = bw.explore(df.tip, B=500, playing=False)\nv").done(0)
    nb.execute("%%capture\nv.playing = True\nv._live.finish()")
    expect(nb.cell(3).locator(".bootwidget-still")).to_contain_text("· 500 resamples")


def test_a_progress_bar_leaves_nothing_behind(nb):
    run_code(nb, "r = bw.bootstrap(df.tip[:5], slow, B=150, method='percentile')")
    shown = [output["data"] for output in nb.outputs(3) if "data" in output]
    assert shown == [{"text/plain": ""}]


def assert_reads_as_saved(nb, *texts):
    still = nb.cell(1).locator(".bootwidget-still")
    expect(still.locator("img")).to_be_visible()
    for text in ("Saved result. Run the cell", *texts):
        expect(still).to_contain_text(text)
    shown = nb.cell(1).locator(".jp-OutputArea").inner_text()
    assert not any(text in shown for text in ("model not found", "Loading widget", "Card("))


def test_reload_change_save_and_reopen(open_notebook):
    nb = open_notebook(CELLS[:2])
    card, still = card_in(nb, 1), nb.page.locator(".bootwidget-still")
    card.done(2_000)
    card.role("slider", "Sample size").press("ArrowLeft")
    expect(still).to_contain_text(" of 244")
    nb.reload()
    nb.execute("w.n = 100")
    card.role("tab", "Convergence").click()
    card.done(2_000)
    left = [card.root.locator(part).inner_text() for part in (".bw-interval", ".bw-p")]
    left += ["100 of 244", "Where the lines flatten"]
    expect(still).to_contain_text(left[-1])
    saved = nbformat.read(nb.save(), 4)
    nb.restart()
    nb.reload()
    assert_reads_as_saved(nb, *left)
    # A copy is not trusted, so JupyterLab strips its styles.
    assert_reads_as_saved(open_notebook(saved.cells, run=False), *left)


def test_a_notebook_saved_in_mid_run_says_so(open_notebook):
    nb = open_notebook([SETUP, "bw.explore(df.tip, slow)"])
    expect(nb.page.locator(".bootwidget-still")).to_contain_text("provisional")
    nb.restart()
    nb.reload()
    assert_reads_as_saved(nb, " of 10,000 resamples", "had not finished")


@pytest.mark.parametrize("ending", ["crash", "restart", "shutdown"])
def test_the_card_says_when_python_has_gone(ending, open_notebook, tmp_path):
    nb = open_notebook([SETUP, CARD, f"{CELLS[2]}\nos._exit(1)"], run=False)
    nb.run(0, 1)
    card = card_in(nb, 1)
    card.done(2_000)
    field, p = card.role("textbox", "Null"), card.root.locator(".bw-p")
    before = p.inner_text()
    if ending == "crash":
        keep_busy(nb, flag := tmp_path / "flag")
        field.fill("19")
        flag.touch()
        nb.page.locator(".jp-Dialog button").last.click()
    else:
        nb.restart() if ending == "restart" else nb.page.evaluate(
            f"{PANEL}.sessionContext.shutdown()"
        )
    is_in_state(card, "disconnected", "Python is not connected")
    expect(field).to_have_value("3")
    expect(p).to_have_text(before)
    for control in (field, card.role("slider", "Resamples"), card.role("combobox", "Column")):
        expect(control).to_be_disabled()
    card.choose("Basic")
    expect(card.status).to_contain_text("95% Basic")
