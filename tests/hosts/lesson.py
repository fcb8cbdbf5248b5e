"""One card that every host shows, and the checks that it must pass there."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect

import bootwidget as bw

DATA = [value**2 for value in range(1, 41)]
CELL = f"import bootwidget as bw\ncard = bw.explore({DATA}, seed=1)\ncard"
# Keeps every count that a progress bar has shown.
WATCH = """card => {
    window.counts = [];
    new MutationObserver(changes => {
        for (const { target } of changes)
            if (target.role === "progressbar") window.counts.push(Number(target.ariaValueNow));
    }).observe(card, { subtree: true, attributeFilter: ["aria-valuenow"] });
}"""


def program(*names):
    """The path of one of these programs. Without any, the test is skipped, or in CI fails."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"No {names[0]}.")


def assert_numbers(text, **settings):
    """The estimate and both ends that Python computes are among the numbers in `text`."""
    numbers = [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*\.?\d*", text)]
    result = bw.bootstrap(DATA, **{"seed": 1} | settings)
    for value in (result.estimate, *result.interval()):
        assert pytest.approx(value, abs=0.5) in numbers, text


def assert_shows(card, **settings):
    count = str(settings.get("B", 10_000))
    expect(card.get_by_role("progressbar")).to_have_attribute("aria-valuenow", count)
    expect(card).to_have_attribute("data-state", "done")
    assert_numbers(card.get_by_role("status").inner_text(), **settings)


def slide(card, name, stops):
    """Move a slider, and return the number that it then reads."""
    slider = card.get_by_role("slider", name=name)
    before = slider.get_attribute("aria-valuetext")
    slider.fill(str(int(slider.input_value()) + stops))
    expect(slider).not_to_have_attribute("aria-valuetext", before)
    return float(re.match(r"[\d.]+", slider.get_attribute("aria-valuetext").replace(",", ""))[0])


def drive(card):
    """Each kind of control works, agrees with Python, and the histogram grows in steps."""
    assert_shows(card)
    expect(card.locator(".bw-card")).to_have_css("border-radius", "12px")
    card.get_by_role("radio", name="Percentile").check()
    settings = {"method": "percentile", "level": slide(card, "Confidence", -1) / 100}
    assert_shows(card, **settings)
    settings["B"] = int(slide(card, "Resamples", 1))
    assert_shows(card, **settings)

    card.evaluate(WATCH)
    # A busy machine may paint few of one run's frames, so the steps add up over several runs.
    for _ in range(6):
        settings["n"] = int(slide(card, "Sample size", -1))
        expect(card).to_contain_text(f"{settings['n']} of {len(DATA)} rows")
        assert_shows(card, **settings)
        if len(steps := set(card.evaluate("window.counts")) - {0, settings["B"]}) >= 3:
            break
    assert len(steps) >= 3
    return settings
