"""The card's size, keyboard and theme, in JupyterLab on a laptop's screen."""

import json
import re

import pytest
from playwright.sync_api import expect

from harness.analyses import ANALYSES, SETUP

MOST_HEIGHT = 520
SLIDERS = ("Confidence", "Resamples", "Sample size")
# Text that is cut off, or that stands outside the card or over its neighbour.
MISPLACED = """root => {
    const all = selector => [...root.querySelectorAll(selector)]
        .filter(each => each.checkVisibility() && each.clientWidth);
    const box = each => each.getBoundingClientRect();
    const cut = all(".bw-label, .bw-figure, .bw-value, .bw-tick, .bw-name, .bw-tabs, .bw-chosen")
        .filter(each => {
            const limit = box(each.closest(".bw-terms, .bw-card"));
            const outside = box(each).left < limit.left - 1 || box(each).right > limit.right + 1;
            return outside || each.scrollWidth > each.clientWidth + 1;
        });
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const covered = all(".bw-term > *, .bw-row > *, .bw-headline > *, .bw-ticks > *, .bw-tag")
        .filter(each => [...(each.matches(".bw-tag") ? all(".bw-tag") : each.parentNode.children)]
            .some(other => other !== each && overlap(box(each), box(other))));
    return [...cut, ...covered].map(each => `${each.className}: ${each.textContent}`);
}"""


@pytest.fixture(scope="module")
def nb(browser, lab):
    cells = [f"{SETUP}w, call, runs = None, 'None', 0", "runs += 1\nw = eval(call)\nw", "pass"]
    with lab.open(browser, cells, width=1366, height=768, reduced_motion="reduce") as notebook:
        yield notebook


@pytest.fixture
def explore(nb, open_card):
    def at_width(arguments, width=850):
        nb.set_width(width)
        return open_card(arguments)

    return at_width


def height(card):
    return card.root.bounding_box()["height"]


def terms(card):
    return card.role("group", "Terms").get_by_role("button")


def selected_term(card):
    return card.role("group", "Terms").get_by_role("button", pressed=True)


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_fits_a_laptop_and_a_phone(nb, explore, name):
    card = explore(ANALYSES[name])
    assert card.root.bounding_box()["width"] == pytest.approx(850, abs=1)
    assert height(card) <= MOST_HEIGHT
    card.root.evaluate("root => root.scrollIntoView({ block: 'center' })")
    histogram = card.role("img", "Bootstrap distribution")
    for part in (card.status, histogram, *(card.role("slider", each) for each in SLIDERS)):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert histogram.bounding_box()["height"] >= 100
    assert card.root.evaluate(MISPLACED) == []
    nb.set_width(1100)
    assert height(card) <= MOST_HEIGHT
    nb.set_width(400)
    assert card.root.evaluate("root => root.scrollWidth") <= 400
    assert card.root.evaluate(MISPLACED) == []


def test_nothing_moves_when_a_note_a_tab_or_a_step_arrives(nb, explore):
    card = explore("tips.tip")

    def places():
        top = card.root.bounding_box()["y"]
        parts = (card.role("tab", "Data"), card.role("radio", "Auto"), card.role("button", "Step"))
        return [height(card), *(part.bounding_box()["y"] - top for part in parts)]

    before = places()
    card.role("slider", "Sample size").press("Home")
    expect(card.root.locator(".bw-notes p").first).to_contain_text("5 rows")
    assert places() == before
    for tab in ("Convergence", "Diagnostics", "Data"):
        card.role("tab", tab).click()
        card.done()
        assert places() == before
    card.click("Step")
    expect(card.root.locator(".bw-dots .bw-dot")).to_have_count(10)
    assert places() == before


def test_four_methods_show_at_first_and_the_chosen_one_always(nb, explore):
    card = explore("tips.tip")
    radios = card.root.get_by_role("radio")
    names = "radios => radios.map(radio => radio.ariaLabel)"
    assert radios.evaluate_all(names) == ["Auto", "Percentile", "Basic", "Normal"]
    card.click("More methods")
    card.role("radio", "BCa").check()
    card.click("More methods")
    assert radios.evaluate_all(names) == ["Auto", "Percentile", "Basic", "Normal", "BCa"]


def test_what_show_names_is_not_folded_away(explore):
    card = explore("tips.tip, show=['methods', 'bca', 'step', 'seed', 'code']")
    for role, name in [("radio", "BCa"), ("button", "+10"), ("button", "New seed")]:
        expect(card.role(role, name)).to_be_visible()
    expect(card.root.locator("code")).to_be_visible()


def test_the_menus_read_as_a_sentence(explore):
    card = explore("tips, name='tips'")
    card.role("combobox", "Group by").focus()
    card.role("combobox", "Group by").select_option("day")
    words = card.root.locator(".bw-clause:not(.bw-unset) :is(.bw-phrase, .bw-chosen)")
    expect(words).to_have_text(["", "Mean", "of", "every usable column", "for each", "day"])
    expect(card.role("combobox", "Group by")).to_be_focused()


def test_further_menus_wait_behind_a_button_until_they_are_used(explore):
    card = explore("tips, name='tips'")
    weights = card.role("combobox", "Weights")
    expect(weights).to_be_hidden()
    assert height(card) <= MOST_HEIGHT
    card.unfold("More menus")
    weights.focus()
    weights.select_option("size")
    expect(card.root.locator(".bw-sentence")).to_contain_text("weighted by")
    expect(weights).to_be_focused()
    card.role("button", "More menus").click()
    expect(card.role("combobox", "Strata")).to_be_hidden()
    expect(weights).to_be_visible()


def test_all_at_once_widens_the_intervals_of_the_card_and_its_result(nb, explore):
    card = explore("tips, name='tips'")
    card.role("switch", "All at once").check()
    expect(card.status).to_contain_text("95% simultaneous")
    card.done()
    card.slide("Confidence", "94%")
    card.done()
    assert card.shows(*nb.evaluate("(r := w.result.summary().iloc[0]).estimate, (r.low, r.high)"))
    assert card.serious_findings() == []


def test_the_forest_sorts_all_terms_and_keeps_the_selected_one_in_view(nb, explore):
    card = explore(ANALYSES["many groups"])
    card.root.scroll_into_view_if_needed()
    forest, histogram = card.role("group", "Terms"), card.role("img", "Bootstrap distribution")
    assert (
        forest.bounding_box()["x"] + forest.bounding_box()["width"] < histogram.bounding_box()["x"]
    )
    expect(selected_term(card)).to_be_in_viewport(ratio=0.9)
    order = nb.evaluate("list(w.result.estimate.sort_values(ascending=False).index)")
    card.role("combobox", "Sort").select_option("estimate")
    first = order.index("99") // 60 * 60
    expect(terms(card).locator(".bw-label")).to_have_text(order[first : first + 60])
    expect(selected_term(card)).to_be_in_viewport(ratio=0.9)
    nb.execute(f"w.term = {order[50]!r}")
    expect(selected_term(card).locator(".bw-label")).to_have_text(order[50])
    expect(selected_term(card)).to_be_in_viewport(ratio=0.9)


def test_every_control_can_be_reached_and_worked_by_keyboard(nb, explore):
    card = explore(ANALYSES["groups"])
    keyboard, reached = nb.page.keyboard, []
    card.role("combobox", "Statistic").focus()
    while card.root.locator(":focus").count():
        name = "own => own.ariaLabel || own.textContent"
        reached.append(card.root.locator(":focus").evaluate(name).split(":")[0])
        keyboard.press("Tab")
    expected = ["Statistic", "Null", "Sort", "Africa", "Distribution", "More methods", "Auto"]
    assert {*expected, "Replay", *SLIDERS, "Step", "More controls"} <= set(reached)
    assert "Asia" not in reached  # the forest is one stop

    selected_term(card).press("ArrowDown")
    expect(selected_term(card)).to_contain_text("Americas")
    expect(selected_term(card)).to_be_focused()
    card.role("radio", "Auto").press("ArrowDown")
    expect(card.status).to_contain_text("Percentile")
    card.role("button", "More controls").press("Enter")
    card.role("button", "+10").press("Space")
    card.done(1_010)
    # In command mode, these letters would add a cell and delete this one.
    for key in "bdd":
        keyboard.press(key)
    expect(nb.page.locator(".jp-Notebook .jp-Cell")).to_have_count(3)
    expect(card.root).to_be_visible()


@pytest.mark.parametrize(
    ("role", "name"), [("slider", "Confidence"), ("button", "Step"), ("textbox", "Null")]
)
def test_jupyters_shortcuts_work_from_inside_the_card(nb, explore, role, name):
    card = explore("tips.tip")
    control, keyboard = card.role(role, name), nb.page.keyboard
    panel = "jupyterapp.shell.currentWidget"
    control.click()
    card.done()
    nb.page.evaluate(f"{panel}.model.setMetadata('saved_from', '{name}')")
    # A still that arrives after the save leaves the notebook dirty, so wait for the save itself.
    nb.page.evaluate(
        f"""() => {{
            window.saveState = undefined;
            {panel}.context.saveState.connect((_, state) => {{ window.saveState = state }});
        }}"""
    )
    keyboard.press("ControlOrMeta+s")
    nb.page.wait_for_function("window.saveState === 'completed'")
    assert json.loads(nb.path.read_text("utf-8"))["metadata"]["saved_from"] == name

    keyboard.press("Escape")
    expect(nb.cell(1)).to_be_focused()

    control.focus()
    nb.execute("before, first = runs, w\nfirst_B = w.B")
    keyboard.press("Shift+Enter")
    expect(nb.cell(2)).to_have_class(re.compile("jp-mod-active"))
    assert nb.evaluate("runs - before, first.B - first_B") == [1, 0]
    nb.execute("first.close()")


def test_the_null_takes_what_the_card_prints(nb, explore):
    card = explore(ANALYSES["lift"])
    expect(card.status).to_contain_text(re.compile(r"^\+\d+% -?\d+% to \+\d+%"))
    field = card.role("textbox", "Null")
    field.fill("+5%")
    p = nb.evaluate("w.result.test(0.05).pvalue")
    expect(card.root.locator(".bw-p")).to_have_text(f"p = {p:#.2g}")
    field.blur()
    card.slide("Confidence", "94%")
    expect(field).to_have_value("5%")


def test_a_date_fits_the_null_field(explore):
    card = explore(ANALYSES["dates"])
    field = card.role("textbox", "Null")
    field.fill(card.status.locator(".bw-estimate").inner_text())
    expect(card.root.locator(".bw-p")).to_contain_text("p = ")
    assert field.evaluate("field => field.scrollWidth <= field.clientWidth")


@pytest.mark.parametrize("width", [850, 400])
def test_a_student_can_check_steps_mean_by_hand(explore, width):
    card = explore("minutes, playing=False", width)
    card.click("Step")
    card.done(1)
    sample, resample = card.root.locator(".bw-tray").all()
    expect(sample.locator(".bw-dot")).to_have_text(["9", "14", "17", "21", "24", "30", "38", "55"])
    drawn = list(map(float, resample.locator(".bw-dot").all_inner_texts()))
    mean = float(resample.locator(".bw-tray-value").inner_text())
    assert (len(drawn), sum(drawn) / 8) == (8, pytest.approx(mean, abs=0.051))
    assert card.root.evaluate(MISPLACED) == []


def test_step_lists_the_two_values_of_a_pair_in_one_column(explore):
    after, before = [12, 13, 22, 25, 24, 37, 41, 60], [9, 14, 17, 21, 24, 30, 38, 55]
    data = {"after": after, "before": before}
    card = explore(f"{data}, columns='after', versus='before', playing=False")
    card.click("Step")
    card.done(1)
    expect(card.root.locator(".bw-listed > *")).to_have_count(4)
    for listed in card.root.locator(".bw-listed").all():
        lines = (map(int, line.split()) for line in listed.locator("> *").all_inner_texts())
        pairs = list(zip(*lines, strict=True))
        assert len(pairs) == 8
        assert set(pairs) <= set(zip(after, before, strict=True))


def test_steps_dots_do_not_pile_up_on_few_distinct_values(explore):
    card = explore("[1] * 10 + [0] * 30, playing=False")
    card.click("Step")
    dots = card.root.locator(".bw-tray").first.locator(".bw-dot")
    expect(dots).to_have_count(40)
    assert len(set(dots.evaluate_all("dots => dots.map(dot => dot.style.cssText)"))) == 40


def test_coverage_accounts_for_every_sample_and_draws_misses_on_their_side(nb, explore):
    options = "n=6, seed=1, B=1000, methods=['percentile', 'studentized']"
    table = f"bw.coverage(bw.population([0] * 9 + [1]), {options}).summary()"
    card = explore(
        "bw.population([0] * 9 + [1]), n=6, tab='coverage', show=['percentile', 'studentized']"
    )
    for heading in ("Too low", "Too high", "No interval", "Covers"):
        expect(card.root.locator(".bw-headings")).to_contain_text(heading)
    lengths = []
    for label in ("Percentile", "Studentized"):
        row = card.row(label)
        shares = nb.evaluate(f"{table}.loc['{label.lower()}'].to_dict()")
        expected = [shares[name] for name in ("miss_high", "miss_low", "undefined", "coverage")]
        texts = row.locator(".bw-rate, .bw-lacking, .bw-value").all_inner_texts()
        assert [float(text[:-1]) / 100 for text in texts] == pytest.approx(expected, abs=0.0006)
        expect(row.locator(".bw-remark")).to_be_empty()
        assert sum(expected) == pytest.approx(1)
        widths = row.locator(".bw-misses").evaluate_all("bars => bars.map(b => b.offsetWidth)")
        lengths += zip(widths, expected[:2], strict=True)
    assert shares["undefined"] > 0.3
    longest, most = max(lengths)
    assert most > 0.5
    assert [length for length, _ in lengths] == pytest.approx(
        [longest * share / most for _, share in lengths], abs=1
    )


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_both_themes_are_legible(nb, explore, theme):
    card = explore(ANALYSES["whole sentence"])
    nb.set_theme(theme)
    paper = {"light": "rgb(255, 255, 255)", "dark": "rgb(22, 25, 31)"}[theme]
    expect(card.root.locator(".bw-card")).to_have_css("background-color", paper)
    for fold in ("More methods", "More controls"):
        card.unfold(fold)
    assert card.serious_findings() == []


def test_on_a_phone_the_tabs_take_one_line_and_each_picture_has_room(explore):
    card = explore("tips, columns='tip', compare='day'", 400)
    assert len({tab.bounding_box()["y"] for tab in card.root.get_by_role("tab").all()}) == 1
    before = height(card)
    card.role("tab", "Test").click()
    card.done()
    assert card.root.locator(".bw-test-tab .bw-area").bounding_box()["height"] >= 150
    assert height(card) == before
    card.role("tab", "Estimation").click()
    card.done()
    rows, effects = (area.bounding_box() for area in card.root.locator(".bw-panel .bw-area").all())
    assert (rows["y"], rows["height"]) == (effects["y"], effects["height"])
