"""The live card outside JupyterLab, and on the older kernel."""

import re
import secrets
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from harness.jupyter import jupyter, write_notebook
from harness.server import private_environment, serve
from lesson import CELL, assert_shows, drive

MARIMO_ENVIRONMENT = {"MARIMO_SKIP_UPDATE_CHECK": "1"}
MARIMO = """import marimo

app = marimo.App()


@app.cell
def _():
    import marimo as mo

    again = mo.ui.button(label="Run again", value=0, on_click=lambda count: count + 1)
    again
    return again, mo


@app.cell
def _(again, mo):
    again
    {cell}
    return (card,)
"""


def test_notebook_7(browser):
    with jupyter("notebook") as server, server.open(browser, [CELL]) as notebook:
        settings = drive(notebook.cards)
        assert notebook.evaluate("card.n") == settings["n"]
        notebook.reload()
        assert_shows(notebook.cards, **settings)
        expect(notebook.page.locator(".bootwidget-still")).to_be_hidden()


def test_ipykernel_6(browser, tmp_path):
    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--target", tmp_path]
    subprocess.run([*install, "--no-deps", "ipykernel<7", "nest-asyncio"], check=True)
    with (
        jupyter(environment={"PYTHONPATH": str(tmp_path)}) as server,
        server.open(browser, [CELL]) as notebook,
    ):
        assert notebook.evaluate("__import__('ipykernel').version_info[0]") == 6
        settings = drive(notebook.cards)
        notebook.reload()
        assert_shows(notebook.cards, **settings)
        assert notebook.errors == []


def test_voila(tab, tmp_path):
    # The page would never load if the second cell waited for its run to end.
    endless = "endless = bw.explore([1, 2, 4], lambda x: time.sleep(0.1) or x.mean(), B=10**6)"
    write_notebook(tmp_path / "lesson.ipynb", [CELL, f"import time\n{endless}"])
    arguments = ["lesson.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", "--port={port}"]
    with serve("voila", arguments, tmp_path) as url:
        drive(tab.visit(url).cards)
        expect(tab.page.locator(".bootwidget-still")).to_be_hidden()


def write_marimo(cell, folder):
    (folder / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
    (folder / "lesson_app.py").write_text(MARIMO.format(cell=cell.replace("\n", "\n    ")))


@contextmanager
def marimo(mode, cell, folder):
    write_marimo(cell, folder)
    token = secrets.token_hex()
    arguments = [mode, "lesson_app.py", "--headless", "--host=127.0.0.1", "--port={port}"]
    arguments += ["--token", f"--token-password={token}"]
    with serve("marimo", arguments, folder, MARIMO_ENVIRONMENT) as url:
        yield f"{url}?access_token={token}"


@pytest.mark.parametrize("mode", ["run", "edit"])
def test_marimo(mode, tab, tmp_path):
    with marimo(mode, CELL, tmp_path) as url:
        drive(tab.visit(url).cards)
        tab.page.get_by_role("button", name="Run again").click()
        drive(tab.cards)


ENDLESS = """import pathlib, threading, time
import bootwidget as bw
if again.value:
    deadline = time.monotonic() + 20
    working = lambda: any(t.name.startswith("bootwidget") for t in threading.enumerate())
    while working() and time.monotonic() < deadline:
        time.sleep(0.05)
    card = mo.md(f"Still working: {working()}")
else:
    card = bw.explore([1, 2, 4], lambda x: time.sleep(0.01) or x.mean(), B=10**6)
card"""


def test_marimo_stops_a_card_whose_cell_runs_again(tab, tmp_path):
    with marimo("run", ENDLESS, tmp_path) as url:
        expect(tab.visit(url).cards).to_have_attribute("data-state", "busy")
        tab.page.get_by_role("button", name="Run again").click()
        expect(tab.page.get_by_text("Still working: False")).to_be_visible()


def test_marimo_exports_a_finished_card(tmp_path):
    slow = "lambda x: __import__('time').sleep(0.002) or x.mean(), B=777"
    write_marimo(CELL.replace("seed=1", slow), tmp_path)
    command = [sys.executable, "-m", "marimo", "export", "html", "lesson_app.py"]
    environment = private_environment(tmp_path) | MARIMO_ENVIRONMENT
    page = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert re.findall(r'"count\\*":(\d+)', page) == ["777"]
