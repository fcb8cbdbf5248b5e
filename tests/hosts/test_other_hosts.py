"""The live card outside JupyterLab, and on the older kernel."""

import secrets
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from harness.jupyter import jupyter, write_notebook
from harness.server import serve
from lesson import CELL, assert_shows, drive

MARIMO = """import marimo

app = marimo.App()


@app.cell
def _():
    import marimo as mo

    again = mo.ui.button(label="Run again")
    again
    return again, mo


@app.cell
def _(again):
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
    write_notebook(tmp_path / "lesson.ipynb", [CELL])
    arguments = ["lesson.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", "--port={port}"]
    with serve("voila", arguments, tmp_path) as url:
        drive(tab.visit(url).cards)
        expect(tab.page.locator(".bootwidget-still")).to_be_hidden()


@pytest.mark.parametrize("mode", ["run", "edit"])
def test_marimo(mode, tab, tmp_path):
    (tmp_path / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
    (tmp_path / "lesson_app.py").write_text(MARIMO.format(cell=CELL.replace("\n", "\n    ")))
    token = secrets.token_hex()
    arguments = [mode, "lesson_app.py", "--headless", "--host=127.0.0.1", "--port={port}"]
    arguments += ["--token", f"--token-password={token}"]
    with serve("marimo", arguments, tmp_path, {"MARIMO_SKIP_UPDATE_CHECK": "1"}) as url:
        drive(tab.visit(f"{url}?access_token={token}").cards)
        tab.page.get_by_role("button", name="Run again").click()
        drive(tab.cards)
