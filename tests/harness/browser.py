"""Headless Chromium, and a tab that remembers what went wrong in it."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
TIMEOUT_MS = 30_000
# Pages reach loopback alone, so whatever passes also works with no network.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


class NoChromiumError(RuntimeError):
    pass


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
        path = next(filter(None, map(shutil.which, (*NAMES, own))), None)
        if path is None:
            raise NoChromiumError(
                "Chromium was not found. Put it on PATH (Debian: `apt install chromium`), or "
                "run `playwright install chromium` in the project's .venv."
            )
        expect.set_options(timeout=TIMEOUT_MS)
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


class Tab:
    """One page with a profile of its own. Keywords go to Playwright's `new_context`."""

    def __init__(self, browser, width=1200, height=1000, **context):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **context)
        self.context.set_default_timeout(TIMEOUT_MS)
        self.page = self.context.new_page()
        self.errors = []
        self.outside_requests = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.on("console", self._on_console)
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.context.on("request", self._on_request)

    def _on_console(self, message):
        # Hosts probe for optional files, and the browser logs each miss as an error.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.errors.append(message.text)

    def _on_request(self, request):
        url = urlsplit(request.url)
        if url.scheme in ("http", "https") and url.hostname != "127.0.0.1":
            self.outside_requests.append(request.url)

    @property
    def cards(self):
        return self.page.locator(".bootwidget")

    def visit(self, target):
        self.page.goto(target.resolve().as_uri() if isinstance(target, Path) else target)
        return self

    def screenshot(self, path, locator=None):
        (locator or self.page).screenshot(path=path)

    def close(self):
        self.context.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
