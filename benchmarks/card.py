"""How soon the card answers in real JupyterLab, beside ipywidgets + SciPy + a FigureWidget.

The clock runs in the page, from the input event to the end of the animation frame that paints its
effect. Every job has B=10,000.

python run.py benchmark card [section ...] [--repeats 7]
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from timing import duration, print_header, print_row, times

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from harness.browser import chromium
from harness.jupyter import jupyter

SETUP = """
import ipywidgets, numpy as np, pandas as pd, plotly.graph_objects as go, scipy.stats
import bootwidget as bw

def data(n):
    return np.random.default_rng(1).lognormal(size=n)

def flights(planes=2_048):
    '''A week of skewed delays: about three flights a plane, and a fifth use several airports.'''
    rng = np.random.default_rng(1)
    plane = np.repeat(np.arange(planes), rng.geometric(1 / 3, planes))
    origin = (plane + (rng.random(len(plane)) < 0.08)) % 3
    late = rng.lognormal(2.2 + 0.15 * origin, 1.1) + rng.normal(0, 3, planes)[plane]
    airports = np.array(["LGA", "JFK", "EWR"])
    return pd.DataFrame({"delay": late.round() - 10, "origin": airports[origin], "plane": plane})

def by_hand(x):
    '''The usual recipe: any control computes again. Bins are counted in Python, which is faster.'''
    figure = go.FigureWidget([go.Bar()], {"height": 300})

    def update(n, level):
        result = scipy.stats.bootstrap(
            (x[:n],), np.mean, n_resamples=10_000, batch=max(1, 1_000_000 // n),
            confidence_level=level, method="percentile", rng=1,
        )
        counts, edges = np.histogram(result.bootstrap_distribution, 50)
        with figure.batch_update():
            figure.data[0].update(x=edges[1:], y=counts)
            figure.layout.shapes = [
                {"x0": end, "x1": end, "y0": 0, "y1": 1, "yref": "paper"}
                for end in result.confidence_interval
            ]

    n = ipywidgets.IntSlider(len(x), len(x) * 4 // 5, len(x), len(x) // 5)
    level = ipywidgets.FloatSlider(0.95, min=0.9, max=0.95, step=0.05)
    ipywidgets.interactive_output(update, {"n": n, "level": level})
    return ipywidgets.VBox([n, level, figure])
"""
# `until` resolves once its condition holds and that state has been painted.
CLOCK = """() => {
    const frame = () => new Promise(requestAnimationFrame);
    window.until = async (condition, start) => {
        let frames = 0;
        do { await frame(); frames++ } while (!condition());
        await new Promise(resolve => setTimeout(resolve));
        return { seconds: (performance.now() - start) / 1000, frames };
    };
    window.painted = card => ["busy", "done"].includes(card.dataset.state)
        && card.querySelector("[role=progressbar]").ariaValueNow > 0;
}"""
SLIDE_CARD = """async (input, step) => {
    const card = input.closest(".bootwidget");
    const start = performance.now();
    input.value = input.valueAsNumber + step;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    const first = await until(() => painted(card), start);
    return [first, await until(() => card.dataset.state === "done", start)];
}"""
CHANGE_ANSWER = """(input, step) => {
    const status = input.closest(".bootwidget").querySelector("[role=status]");
    const [before, start] = [status.textContent, performance.now()];
    if (input.type === "range") {
        input.value = input.valueAsNumber + step;
        input.dispatchEvent(new Event("input", { bubbles: true }));
    } else input.click();
    return until(() => status.textContent !== before, start);
}"""
MOVE_BAND = """(input, step) => {
    const band = () => input.closest(".bootwidget").querySelector(".bw-moving").innerHTML;
    const [before, start] = [band(), performance.now()];
    input.value = input.valueAsNumber + step;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    return until(() => band() !== before, start);
}"""
SLIDE_PEER = """(handle, key) => {
    const ends = () => document.querySelector(".js-plotly-plot").layout.shapes[0].x0;
    const [before, start] = [ends(), performance.now()];
    handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return until(() => ends() !== before, start);
}"""
RUN_CELL = """async ([selector, count]) => {
    const app = window.jupyterapp;
    app.shell.currentWidget.content.activeCellIndex = 1;
    const start = performance.now();
    app.commands.execute("notebook:run-cell");
    const drawn = el => el.matches(".bootwidget") ? painted(el) : el.querySelector(".point");
    const all = () => [...document.querySelectorAll(selector)].filter(drawn).length === count;
    window.cellStart = start;
    return (await until(all, start)).seconds;
}"""
# It is set going before the cell runs, so that no round trip to the page is timed.
WATCH_END = """() => {
    const done = () => document.querySelector(".bootwidget")?.dataset.state === "done";
    window.ended = until(done, 0).then(({ seconds }) => seconds - window.cellStart / 1000);
}"""
OPEN_COVERAGE = """async tab => {
    const card = tab.closest(".bootwidget");
    const start = performance.now();
    tab.click();
    const first = await until(() => card.querySelector(".bw-miss-bars:not([hidden])"), start);
    return [first, await until(() => card.dataset.state === "done", start)];
}"""
CARD, FIGURE = ".bootwidget", ".js-plotly-plot"


def show(server, browser, cell, selector, count=1, setup=""):
    """A notebook in which `cell` has been run, and the seconds until it was painted."""
    notebook = server.open(browser, [SETUP + setup, cell], run=False)
    notebook.run(0)
    notebook.page.evaluate(CLOCK)
    notebook.page.evaluate(WATCH_END)
    return notebook, notebook.page.evaluate(RUN_CELL, [selector, count])


def settle(notebook):
    notebook.page.wait_for_function(
        "[...document.querySelectorAll('.bootwidget')].every(c => c.dataset.state === 'done')",
        timeout=300_000,
    )
    notebook.page.wait_for_timeout(500)


def typical(trials):
    seconds = [trial["seconds"] for trial in trials]
    return f"{duration(median(seconds))} (worst {duration(max(seconds))})"


def with_frames(trials):
    return f"{typical(trials)}, {max(trial['frames'] for trial in trials)} frame"


def card_controls(server, browser, n, repeats):
    notebook, _ = show(server, browser, f"bw.explore(data({n}), seed=1)", CARD)
    with notebook:
        card, moves, levels, methods = notebook.cards, [], [], []
        size, level = (card.get_by_role("slider", name=s) for s in ("Sample size", "Confidence"))
        for step in (-1, 1) * repeats:
            settle(notebook)
            levels.append(level.evaluate(CHANGE_ANSWER, step))
            radio = card.get_by_role("radio", name="Basic" if step < 0 else "Percentile")
            methods.append(radio.evaluate(CHANGE_ANSWER))
            settle(notebook)
            moves.append(size.evaluate(SLIDE_CARD, step))
    # Every second move comes back to all n rows.
    first, last = zip(*moves[1::2], strict=True)
    return typical(first), typical(last), with_frames(levels), with_frames(methods)


def peer_controls(server, browser, n, repeats):
    notebook, _ = show(server, browser, f"by_hand(data({n}))", FIGURE)
    with notebook:
        size, level = notebook.page.get_by_role("slider").all()
        moves, levels = [], []
        for slider, trials in ((size, moves), (level, levels)):
            for key in ("ArrowLeft", "ArrowRight") * repeats:
                settle(notebook)
                trials.append(slider.evaluate(SLIDE_PEER, key))
    return typical(moves[1::2]), typical(moves[1::2]), typical(levels), ""


def controls(server, browser, repeats):
    columns = ["n slider to first repaint", "to last repaint", "Level change", "Method change"]
    print_header("Controls", ["Rows", "Tool", *columns])
    for n, peer_repeats in ((1_000, repeats), (100_000, 1)):
        print_row([f"{n:,}", "bootwidget", *card_controls(server, browser, n, repeats)])
        print_row([f"{n:,}", "FigureWidget", *peer_controls(server, browser, n, peer_repeats)])


def curve(server, browser, repeats):
    cell = "bw.explore(data(100_000), bw.ecdf(np.arange(1, 201) / 20), seed=1)"
    notebook, _ = show(server, browser, cell, CARD)
    print_header("An ECDF of 200 points on 100,000 rows", ["Slider", "To the first repaint"])
    with notebook:
        for name in ("Sample size", "Confidence"):
            slider, trials = notebook.cards.get_by_role("slider", name=name), []
            for step in (-1, 1) * repeats:
                settle(notebook)
                trials.append(slider.evaluate(MOVE_BAND, step))
            print_row([name, typical(trials)])


def ten(server, browser, _):
    print_header("Ten in one cell, n=1,000", ["Tool", "All painted", "Saved with widget state"])
    painted = []
    for tool, maker, selector in (
        ("bootwidget", "bw.explore", CARD),
        ("FigureWidget", "by_hand", FIGURE),
    ):
        cell = f"for _ in range(10):\n    display({maker}(data(1_000)))"
        notebook, seconds = show(server, browser, cell, selector, 10)
        with notebook:
            settle(notebook)
            size = notebook.save().stat().st_size
        painted.append(seconds)
        print_row([tool, duration(seconds), f"{size / 1e6:.1f} MB"])
    print(f"\nThe cards are painted {times(painted[1] / painted[0])} sooner.")


def large(server, browser, _):
    print_header("Ten million rows", ["Kernel", "First histogram", "End of the run"])
    rows = "x = data(10_000_000)\n"
    for state, setup in (("new", rows), ("has shown a card", rows + "bw.explore(x[:50]).close()")):
        notebook, seconds = show(server, browser, "bw.explore(x)", CARD, setup=setup)
        with notebook:
            print_row([state, duration(seconds), duration(notebook.page.evaluate("window.ended"))])


def coverage(server, browser, _):
    design = 'columns="delay", compare="origin", cluster="plane", contrast="lift"'
    notebook, _ = show(server, browser, f"bw.explore(flights(), {design}, seed=1)", CARD)
    title = "The Coverage tab on a lift: 6,000 rows, 2,048 clusters that span 3 arms"
    print_header(title, ["Samples", "First shares", "End"])
    with notebook:
        settle(notebook)
        trials = notebook.cards.get_by_role("tab", name="Coverage").evaluate(OPEN_COVERAGE)
        samples = notebook.cards.locator(".bw-panel .bw-caption").inner_text().split()[0]
        print_row([samples, *(duration(each["seconds"]) for each in trials)])


if __name__ == "__main__":
    sections = {each.__name__: each for each in (controls, curve, ten, large, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    with jupyter(save_widgets=True) as server, chromium() as browser:
        for name in arguments.sections or sections:
            sections[name](server, browser, arguments.repeats)
