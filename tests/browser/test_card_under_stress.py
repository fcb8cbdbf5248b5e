"""Reloads, a busy kernel, many cards, wild sliders, and what is left behind."""

import json

import pytest
from card_page import CardPage
from playwright.sync_api import expect

SETUP = """
import gc, pathlib, threading, time, ipywidgets, numpy as np, bootwidget as bw
x = np.random.default_rng(0).lognormal(size=2000)

def leftovers():
    deadline = time.monotonic() + 20
    working = lambda: [t.name for t in threading.enumerate() if t.name.startswith("bootwidget")]
    while working() and time.monotonic() < deadline:
        time.sleep(0.02)
    return working(), len(get_ipython().kernel.comm_manager.comms)
"""
CELLS = [
    SETUP,
    "w = bw.explore(x, seed=1)\nw",
    "w",
    "while not flag.exists():\n    time.sleep(0.02)",
    "cards = [bw.explore(x[: 50 + i]) for i in range(10)]\ndisplay(*cards)",
    "ipywidgets.HBox([bw.explore(x), bw.explore(x, 'sd')])",
]

DRAG = """async root => {
    const sliders = [...root.querySelectorAll("[type=range]")];
    let state = 1;
    const below = limit => (state = (state * 48271) % 2147483647) % limit;
    for (let move = 0; move < 300; move++) {
        const slider = sliders[below(3)];
        slider.value = below(Number(slider.max) + 1);
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
}"""


@pytest.fixture(scope="module")
def nb(browser, lab):
    with lab.open(browser, CELLS, run=False, height=2000, reduced_motion="reduce") as notebook:
        notebook.run(0)
        yield notebook


@pytest.fixture
def card(nb):
    nb.run(1)
    card = CardPage(nb.cell(1).locator(".bootwidget"))
    card.done(10_000)
    yield card
    assert nb.errors == []


def script(nb, settings):
    return nb.evaluate(f"(r := bw.bootstrap(x, {settings})).estimate, tuple(r.interval())")


def test_wild_dragging_ends_in_the_right_state(nb, card):
    card.root.evaluate(DRAG)
    # The drag ends past the data, where the card shows a projection and no result.
    expect(card.role("region", "Projection")).to_be_visible()
    card.slide("Sample size", "1,000")
    card.slide("Resamples", "2,000")
    level, n = (
        card.role("slider", name).get_attribute("aria-valuetext").replace(",", "").rstrip("%")
        for name in ("Confidence", "Sample size")
    )
    card.done(2_000)
    assert card.shows(*script(nb, f"seed=1, B=2000, n={n}, level={level}/100"))
    assert nb.evaluate("w.B, w.n, w.level") == [2_000, int(n), pytest.approx(float(level) / 100)]


def test_level_and_method_answer_while_the_kernel_is_busy(nb, card, tmp_path):
    expected = script(nb, "seed=1, level=0.999, method='basic'")
    flag = tmp_path / "flag"
    nb.execute(f"flag = pathlib.Path({str(flag)!r})")
    nb.run(3, wait=False)
    # Both are read in the same task as the events, so no message can have come back.
    text = card.root.evaluate(
        """root => {
            const slider = root.querySelector("[aria-label=Confidence]");
            slider.value = slider.max;
            slider.dispatchEvent(new Event("input"));
            root.querySelector("[aria-label=Basic]").click();
            return root.querySelector("[role=status]").textContent;
        }"""
    )
    assert "99.9% Basic" in text
    assert card.shows(*expected)
    flag.touch()


def test_malformed_values_from_the_page_break_nothing(nb, card):
    model = nb.evaluate("w.model_id")
    nb.page.evaluate(
        """id => {
            const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
            const comm = kernel._comms.get(id);
            const state = { B: "1e9", n: -4, level: [], method: "os.system", _frame: 1, _esm: "" };
            comm.send({ method: "update", state, buffer_paths: [] });
            comm.send({ method: "custom", content: { do: "menu", with: ["statistic", "y ~ x"] } });
        }""",
        model,
    )
    card.slide("Resamples", "8,000")
    card.done(8_000)
    assert card.shows(*script(nb, "seed=1, B=8000"))


def test_reruns_leave_no_thread_or_comm_behind(nb, card):
    before = nb.evaluate("leftovers()")
    for _ in range(10):
        nb.run(1)
    card.done(10_000)
    assert nb.evaluate("leftovers()") == before == [[], before[1]]
    nb.execute("w.close()")
    expect(nb.cards).to_have_count(0)
    assert nb.evaluate("leftovers()") == [[], before[1] - 2]


def test_two_views_agree_and_survive_a_reload(nb, card):
    nb.run(2)
    second = CardPage(nb.cell(2).locator(".bootwidget"))
    second.choose("BCa")
    second.slide("Sample size", "1,000")
    expect(card.role("radio", "BCa")).to_be_checked()
    expect(second.role("radio", "BCa")).to_be_checked()
    expected = script(nb, "seed=1, n=1000, method='bca'")
    card.done(10_000)
    nb.reload()
    for view in (card, second):
        view.done(10_000)
        assert view.shows(*expected)
    card.slide("Resamples", "8,000")
    second.done(8_000)


def test_ten_cards_finish_and_their_state_is_small(nb):
    nb.run(4)
    expect(nb.cell(4).locator(".bootwidget[data-state=done]")).to_have_count(10)
    state = nb.evaluate("[card.get_state() for card in cards]")
    assert len(json.dumps(state)) + len(json.dumps(nb.outputs(4))) < 1.5e6


def test_cards_in_a_box_share_its_width(nb):
    nb.run(5)
    cards = nb.cell(5).locator(".bootwidget[data-state=done]")
    expect(cards).to_have_count(2)
    half = nb.cell(5).locator(".widget-hbox").bounding_box()["width"] / 2
    assert [card.bounding_box()["width"] for card in cards.all()] == pytest.approx(
        [half] * 2, abs=5
    )
