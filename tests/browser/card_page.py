"""One card on a page, driven through its roles and names."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.cards import agrees, span_agrees


class CardPage:
    def __init__(self, root):
        self.root = root
        self.status = root.get_by_role("status")
        self.progress = root.get_by_role("progressbar")

    def role(self, role, name):
        return self.root.get_by_role(role, name=name, exact=True)

    def click(self, name):
        """Press a button, opening the drawer for it if need be."""
        if not self.role("button", name).count():
            self.unfold("More controls")
        self.role("button", name).click()

    def unfold(self, name):
        self.role("button", name).evaluate("b => b.ariaExpanded === 'true' || b.click()")

    def choose(self, method):
        if not self.role("radio", method).count():
            self.unfold("More methods")
        self.role("radio", method).check()

    def slide(self, name, text):
        """Move a slider by keyboard until it reads `text`."""
        slider = self.role("slider", name)

        def value(reading):
            return float(re.sub("[,%]| projected", "", reading))

        for _ in range(80):
            gap = value(text) - value(slider.get_attribute("aria-valuetext"))
            if not gap:
                return
            slider.press("ArrowRight" if gap > 0 else "ArrowLeft")
        raise AssertionError(f"{name} has no stop at {text}")

    def done(self, count=None):
        if count is not None:
            expect(self.progress).to_have_attribute("aria-valuenow", str(count))
        expect(self.root).to_have_attribute("data-state", "done")

    def row(self, label):
        return self.root.locator(".bw-row").filter(
            has=self.root.page.get_by_role("radio", name=label, exact=True)
        )

    def shows(self, estimate, ends):
        texts = [
            self.status.locator(part).inner_text() for part in (".bw-estimate", ".bw-interval")
        ]
        return agrees(texts[0], estimate) and span_agrees(texts[1], ends)

    def has_unambiguous_names(self, sliders=("Confidence", "Resamples", "Sample size")):
        """Each is found just once, even by a part of its name in any case."""
        self.unfold("More methods")
        radios = ("Percentile", "Basic", "Normal", "BCa", "Studentized")
        found = [self.root.get_by_role("radio", name=name) for name in radios]
        found += [self.root.get_by_label(name) for name in sliders]
        for locator in (self.status, self.progress, *found):
            expect(locator).to_have_count(1)

    def serious_findings(self):
        found = Axe().run(self.root.page, context=".bootwidget").response["violations"]
        return [
            (finding["id"], [node["html"] for node in finding["nodes"]][:3])
            for finding in found
            if finding["impact"] in ("serious", "critical")
        ]
