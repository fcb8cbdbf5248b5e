import os

import pytest

from harness.browser import NoChromiumError, Tab, chromium
from harness.jupyter import jupyter


# Playwright holds an event loop while it lives, which would break Dask and nbclient in the
# modules that follow.
@pytest.fixture(scope="module")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except NoChromiumError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture
def tab(browser):
    with Tab(browser) as opened:
        yield opened


@pytest.fixture(scope="session")
def lab():
    with jupyter() as server:
        yield server


@pytest.fixture
def open_notebook(browser, lab):
    """`open_notebook(cells)` runs the cells in JupyterLab. It closes with the test."""
    notebooks = []

    def open_one(cells, **options):
        notebooks.append(lab.open(browser, cells, **options))
        return notebooks[-1]

    yield open_one
    for notebook in notebooks:
        notebook.close()
