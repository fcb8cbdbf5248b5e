"""Record docs/card.gif from the real card in JupyterLab. It needs ffmpeg on PATH.

Run `python run.py benchmark animation`.
"""

import base64
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from harness.jupyter import lab_notebook  # noqa: E402

CELLS = [
    "import plotly.data\nimport bootwidget as bw\n\ntips = plotly.data.tips()",
    "bw.explore(tips.tip, seed=1)",
]
STYLE = """
.jp-cell-toolbar { display: none !important }
.jp-Cell { outline: none !important; box-shadow: none !important }
#pointer { position: fixed; z-index: 9999; width: 22px; height: 22px; margin: -11px;
  border-radius: 50%; background: #f59e0b66; border: 2px solid #d97706; pointer-events: none }
"""
# A headless browser draws no pointer.
POINTER = """() => {
    const dot = Object.assign(document.createElement("div"), { id: "pointer" });
    document.body.append(dot);
    const follow = ({ x, y }) => Object.assign(dot.style, { left: `${x}px`, top: `${y}px` });
    addEventListener("pointermove", follow, true);
}"""
FPS = 20
THUMB = 16


class Hand:
    """Works the card with the mouse, at a pace that the eye can follow."""

    def __init__(self, card):
        self.card, self.page = card, card.page
        box = card.bounding_box()
        self.at = box["x"] + box["width"] / 2, box["y"] + box["height"] - 20
        self.page.mouse.move(*self.at)

    def glide(self, x, y, seconds=0.4):
        (x0, y0), began, share = self.at, time.monotonic(), 0
        while share < 1:
            self.page.wait_for_timeout(15)
            share = min(1, (time.monotonic() - began) / seconds)
            eased = share**2 * (3 - 2 * share)
            self.page.mouse.move(x0 + (x - x0) * eased, y0 + (y - y0) * eased)
        self.at = x, y

    def rest(self, seconds):
        self.page.wait_for_timeout(200)
        expect(self.card).to_have_attribute("data-state", "done")
        self.page.wait_for_timeout(1000 * seconds)

    def click(self, role, name):
        box = self.card.get_by_role(role, name=name, exact=True).bounding_box()
        self.glide(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.mouse.click(*self.at)

    def drag(self, name, *stops):
        """Each of `stops` is counted from where the slider stands now."""
        slider = self.card.get_by_role("slider", name=name)
        box, start = slider.bounding_box(), int(slider.input_value())
        pitch = (box["width"] - THUMB) / int(slider.get_attribute("max"))
        left, y = box["x"] + THUMB / 2, box["y"] + box["height"] / 2
        self.glide(left + start * pitch, y)
        self.page.mouse.down()
        for stop in stops:
            self.glide(left + (start + stop) * pitch, y, 0.9)
        self.page.mouse.up()


def perform(hand):
    hand.rest(0.6)
    hand.click("button", "Replay")
    hand.rest(0.5)
    hand.drag("Confidence", -32, 0)
    hand.drag("Sample size", -9)
    hand.rest(0.6)
    hand.click("radio", "Percentile")
    hand.rest(0.5)
    hand.click("tab", "Coverage")
    hand.rest(2)


def record(page, action):
    """Every frame that the browser paints during `action`, as (seconds, PNG)."""
    frames, browser = [], page.context.new_cdp_session(page)

    def keep(frame):
        frames.append((frame["metadata"]["timestamp"], base64.b64decode(frame["data"])))
        browser.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    browser.on("Page.screencastFrame", keep)
    browser.send("Page.startScreencast", {"format": "png"})
    action()
    browser.send("Page.stopScreencast")
    return [*frames, (time.time(), frames[-1][1])]


def encode(frames, box, target):
    crop = ":".join(str(round(box[side])) for side in ("width", "height", "x", "y"))
    filters = (
        f"fps={FPS},crop={crop},split[a][b];[a]palettegen=max_colors=128:stats_mode=full[p];"
        "[b][p]paletteuse=dither=none:diff_mode=rectangle"
    )
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, ((began, image), (ended, _)) in enumerate(pairwise(frames)):
            Path(folder, f"{number}.png").write_bytes(image)
            lines += [f"file {number}.png", f"duration {max(ended - began, 0.001):.3f}"]
        # ffmpeg ignores the duration of the last file, so that one is named again.
        Path(folder, "frames.txt").write_text("\n".join([*lines, lines[-2]]))
        command = ["ffmpeg", "-v", "error", "-y", "-f", "concat", "-i", "frames.txt"]
        subprocess.run([*command, "-vf", filters, target], cwd=folder, check=True)


if __name__ == "__main__":
    with lab_notebook(CELLS, width=980, height=1100) as notebook:
        notebook.page.add_style_tag(content=STYLE)
        notebook.page.evaluate(POINTER)
        expect(notebook.cards).to_have_attribute("data-state", "done")
        hand, card = Hand(notebook.cards), notebook.cards.bounding_box()
        # The cell's code and its card, without the prompt beside them.
        box = notebook.cell(1).bounding_box() | {"x": card["x"] - 6, "width": card["width"] + 12}
        frames = record(notebook.page, lambda: perform(hand))
    encode(frames, box, gif := ROOT / "docs/card.gif")
    print(f"{gif.name}: {gif.stat().st_size / 1e6:.2f} MB, {frames[-1][0] - frames[0][0]:.0f} s")
