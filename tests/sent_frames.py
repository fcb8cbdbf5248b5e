"""Write what real cards send as TypeScript, so that `tsc` can check it against js/frame.ts.

`python run.py lint` runs this. The values are literals, so a key that the types lack is an error.
"""

import json
import sys
import warnings
from pathlib import Path

from harness.analyses import ANALYSES, SETUP
from harness.cards import ask, settled, synced

UNUSUAL = {
    "error": "minutes, lambda x: 1 / 0",
    "no spread": "[7] * 5, null='seven'",
    "t statistic": "bw.population('normal'), pivot=True, show=['pivot', 'overlays', 'calibrated']",
    "no rows drawn": "tips, 'tip ~ total_bill', scheme='wild'",
}


def frames_of(card, tabs):
    yield settled(card)
    for tab in tabs:
        card.tab = tab
        yield settled(card)
    card.tab = "distribution"
    for command in ("clear", "step"):
        ask(card, command)
        yield settled(card)
    card.tab = "test"
    yield settled(card)


def declarations():
    names = {}
    exec(SETUP, names)
    for name, arguments in (ANALYSES | UNUSUAL).items():
        card = eval(f"bw.explore({arguments}, B=50, seed=1)", names)
        tabs = synced(card, "_controls")["tabs"][1:]
        tabs = [tab for tab in tabs if tab != "coverage" or name in ("folded method", "no spread")]
        yield f"// {name}"
        yield f"({json.dumps(synced(card, '_controls'))}) satisfies Controls;"
        for frame in frames_of(card, tabs):
            assert ("error" in frame) == (name == "error"), (name, frame.get("error"))
            yield f"({json.dumps(frame)}) satisfies Frame;"
        card.close()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    lines = ['import type { Controls, Frame } from "./frame";', *declarations()]
    Path(sys.argv[1]).write_text("\n".join(lines), encoding="utf-8")
