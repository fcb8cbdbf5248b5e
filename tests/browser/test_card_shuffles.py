"""The Test tab live and exported: its count is the library's, and the shuffle shown lands."""

import re

import numpy as np
import pytest
from card_page import CardPage
from playwright.sync_api import expect
from scipy import stats

from harness.browser import Tab
from harness.cards import agrees

SETUP = """
import numpy as np, pandas as pd, bootwidget as bw
rng = np.random.default_rng(3)
d = pd.DataFrame({"x": rng.integers(10, 60, 18), "arm": [*"ab"] * 9, "diet": [*"pqr"] * 6})
d["y"] = rng.integers(10, 60, 18) + d.x // 2
d["colour"] = rng.choice(["blue", "green", "red"], 18)
many = {"won": rng.random(20_000) < 0.3, "arm": [*"ab"] * 10_000}
w, call, runs = None, "None", 0
"""
DOTS = """tray => [...tray.querySelectorAll(".bw-dot")].map(
    dot => [Number(dot.dataset.lane), dot.title])"""


def numbers(dots):
    return np.array([[float(x) for x in text.split(", ")] for _, text in dots]).T


def by_lane(dots):
    lanes = sorted({lane for lane, _ in dots})
    return [[text for own, text in dots if own == lane] for lane in lanes]


def means(dots):
    return [np.array(texts, dtype=float).mean() for texts in by_lane(dots)]


def table(dots):
    return [[texts.count(c) for c in ("blue", "green", "red")] for texts in by_lane(dots)]


def counted_points(dots):
    shares = [int(yes.replace(",", "")) / 10_000 for _, yes in by_lane(dots)]
    return 100 * (shares[1] - shares[0])


KINDS = {
    "two groups": ('d, columns="y", compare="arm"', lambda dots: np.diff(means(dots))[0]),
    "pairs": ('d, columns="y", versus="x"', lambda dots: means(dots)[0]),
    "one mean": ("d.y, null=45", lambda dots: means(dots)[0]),
    "proportion": (
        "d.y > 45, null=0.4",
        lambda dots: 100 * np.mean([text == "yes" for _, text in dots]),
    ),
    "correlation": ('d[["x", "y"]], "correlation"', lambda dots: np.corrcoef(numbers(dots))[0, 1]),
    "slope": ('d, "y ~ x"', lambda dots: np.polyfit(*numbers(dots), 1)[0]),
    "many rows": ('many, columns="won", compare="arm"', counted_points),
    "overall F": (
        'd, columns="y", compare="diet"',
        lambda dots: stats.f_oneway(*np.array(by_lane(dots), dtype=float)).statistic,
    ),
    "overall table": (
        'd, columns="colour", compare="diet"',
        lambda dots: stats.chi2_contingency(table(dots)).statistic,
    ),
    "overall shares": ("d.colour", lambda dots: stats.chisquare(table(dots)[0]).statistic),
}


@pytest.fixture(scope="module")
def nb(browser, lab):
    cells = [SETUP, "runs += 1\nw = eval(call)\nw"]
    with lab.open(browser, cells, width=1366, height=768, reduced_motion="reduce") as notebook:
        yield notebook


@pytest.fixture
def explore(open_card):
    return lambda arguments: open_card(f"{arguments}, tab='test'")


@pytest.mark.parametrize("kind", KINDS)
def test_the_shuffle_shown_gives_the_value_that_lands(kind, explore, nb):
    arguments, statistic = KINDS[kind]
    card, overall = explore(arguments), "overall" in kind
    if overall:
        card.click("Overall")
        expect(card.role("button", "Overall")).to_have_attribute("aria-pressed", "true")
    card.click("Clear")
    expect(card.root.locator(".bw-extreme")).to_contain_text("yet")
    card.click("+10")
    card.done(10)
    card.click("Step")
    expect(card.root.locator(".bw-extreme")).to_contain_text("of 11 ")
    trays = card.root.locator(".bw-test-tab .bw-tray")
    observed, shuffled = (statistic(trays.nth(place).evaluate(DOTS)) for place in (0, 1))
    test = f"w.result.permutation_test(overall={overall})"
    ours = nb.evaluate(
        f"[float(np.ravel(t.observed)[-1]) for t in [{test}]]"
        f" + [float(np.ravel({test}.replicates[10])[-1])]"
    )
    scale = 100 if kind in ("proportion", "many rows") else 1
    assert [observed, shuffled] == pytest.approx(scale * np.array(ours))
    chip = card.root.locator(".bw-test-tab .bw-chip").inner_text()
    assert agrees(chip.removesuffix("%").removesuffix(" pp"), shuffled)


@pytest.mark.filterwarnings("ignore::bootwidget.BootstrapWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_an_exported_shuffle_gives_the_value_that_lands(kind, browser, tmp_path):
    (arguments, statistic), overall, names = KINDS[kind], "overall" in kind, {}
    exec(SETUP, names)
    lesson = "tab='test', show=['test', 'step'], playing=False"
    widget = eval(f"bw.explore({arguments}, {lesson}, B=1000, seed=1)", names)
    widget.overall = overall
    path, test = (
        widget.save(tmp_path / "test.html"),
        widget.result.permutation_test(overall=overall),
    )
    widget.close()
    scale = 100 if kind in ("proportion", "many rows") else 1
    observed = scale * np.ravel(test.observed)[-1]
    replicates = scale * np.reshape(test.replicates, (1_000, -1))[:, -1]
    with Tab(browser, offline=True, reduced_motion="reduce") as tab:
        card = CardPage(tab.visit(path).cards)
        own = card.root.locator(".bw-test-tab")
        if not overall:
            card.click("Right tail")
        for before, count in [("Clear", 1), ("+100", 101)]:
            for name in ("Clear", before, "Step"):
                card.click(name)
            extreme = np.count_nonzero(replicates[:count] >= observed - 1e-9)
            expect(own.locator(".bw-extreme")).to_have_text(re.compile(f"^{extreme} of {count} w"))
            shown = [statistic(own.locator(".bw-tray").nth(i).evaluate(DOTS)) for i in (0, 1)]
            assert shown == pytest.approx([observed, replicates[count - 1]])
            chip = own.locator(".bw-chip").inner_text()
            assert agrees(chip.removesuffix("%").removesuffix(" pp"), shown[1])
        assert tab.errors == []


def test_each_tail_shows_its_own_count(explore, nb):
    card = explore('d, columns="y", compare="arm"')
    height = card.root.bounding_box()["height"]
    for label, alternative in [("Left tail", "less"), ("Right tail", "greater")]:
        card.click(label)
        count = round(1001 * nb.evaluate(f"w.result.permutation_test({alternative!r}).pvalue")) - 1
        expect(card.root.locator(".bw-extreme")).to_have_text(f"{count} of 1,000 were as extreme")
    expect(card.root.locator(".bw-textbook")).to_contain_text("pooled t-test, p = ")
    assert card.serious_findings() == []
    card.role("tab", "Distribution").click()
    assert card.root.bounding_box()["height"] == height
