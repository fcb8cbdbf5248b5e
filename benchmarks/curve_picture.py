"""Make docs/curve.png: the card of a simulated daily A/B test.

python benchmarks/curve_picture.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bootwidget as bw

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from harness.browser import Tab, chromium  # noqa: E402


def visits(rows: int = 60_000) -> pd.DataFrame:
    """The new page starts to convert better after a week or so."""
    rng = np.random.default_rng(1)
    day, new = rng.integers(30, size=rows), rng.random(rows) < 0.5
    rate = 0.2 + 0.025 * np.sin(2 * np.pi * day / 7) + 0.11 * new / (1 + np.exp((13 - day) / 3))
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(day, "D"),
            "page": np.where(new, "new", "old"),
            "bought": rng.random(rows) < rate,
        }
    )


def main() -> None:
    design = {"columns": "bought", "by": "day", "compare": "page", "baseline": "old"}
    card = bw.explore(visits(), **design, adjust="simultaneous", seed=1)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = Tab(browser).page
        page.goto(card.save(Path(folder) / "card.html").as_uri())
        page.locator(".bootwidget[data-state=done]").screenshot(path=ROOT / "docs/curve.png")
    card.close()


if __name__ == "__main__":
    main()
