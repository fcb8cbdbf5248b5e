"""The card on the old libraries that Colab pins, in the classic Notebook."""

import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from harness.jupyter import write_notebook
from harness.server import private_environment, serve
from lesson import CELL, drive

ROOT = Path(__file__).parents[2]
PINS = (
    "notebook==6.5.7 ipywidgets==7.7.1 plotly==5.24.1 ipykernel==6.17.1 ipython==7.34.0 "
    "anywidget==0.9.21 numpy==2.1.* pandas==2.2.* jupyter-client<8 setuptools<80"
)
# Colab names the cell in its own way, which the classic Notebook is made to imitate.
RERUN = """code => new Promise(resolve => {
    const kernel = Jupyter.notebook.kernel;
    const content = { code, silent: false, store_history: true, allow_stdin: true };
    const callbacks = { shell: { reply: message => resolve(message.content) } };
    kernel.send_shell_message("execute_request", content, callbacks, { colab: { cell_id: "a" } });
})"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The install fails if the package asks for another version of anything pinned."""
    home, uv = tmp_path_factory.mktemp("colab"), find_uv_bin()
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, home], check=True)
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--python", home, ROOT, *PINS.split()], check=True
    )
    return home / ("Scripts" if sys.platform == "win32" else "bin") / "python"


def test_notebook_6(python, tab, tmp_path):
    plot = "print(len(card.result.plot().to_json()) > 0, card.n)\ncard.result"
    write_notebook(tmp_path / "lesson.ipynb", [CELL, plot, "card.close()\ncard"])
    token, page = secrets.token_hex(), tab.page
    arguments = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port={port}"]
    arguments += ["--NotebookApp.port_retries=0", f"--NotebookApp.token={token}"]
    with serve("notebook", arguments, tmp_path, python=python) as url:
        # The page first looks for widgets to restore, and loses any that are made meanwhile.
        with page.expect_console_message(lambda line: "individual model state" in line.text):
            tab.visit(f"{url}/notebooks/lesson.ipynb?token={token}")
        page.evaluate(RERUN, "pass")
        page.evaluate("Jupyter.notebook.execute_cells([0])")
        settings = drive(tab.cards)
        expect(page.locator(".bootwidget-still")).to_be_hidden()
        page.evaluate("Jupyter.notebook.execute_cells([1, 2])")
        outputs = page.locator(".cell .output")
        expect(outputs.nth(1)).to_contain_text(f"True {settings['n']}")
        expect(outputs.nth(1).locator("img")).to_be_visible()
        expect(outputs.nth(2)).to_contain_text(f"{settings['n']} of 40 rows")

        comms = "len(get_ipython().kernel.comm_manager.comms)"
        page.evaluate(RERUN, f"before = {comms}")
        for _ in range(3):
            page.evaluate(RERUN, "bw.explore([1, 2, 4], B=10)")
        assert page.evaluate(RERUN, f"assert {comms} == before + 2")["status"] == "ok"


def test_a_course_notebook_installs_the_wheel_beside_it(tmp_path):
    home, uv = tmp_path / "venv", find_uv_bin()
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, home], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", home, "pip", *PINS.split()], check=True)
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    notebook = shutil.copy(ROOT / "notebooks/1-quickstart.ipynb", tmp_path)
    environment = private_environment(tmp_path) | {"PYTHONPATH": ""}

    def run(*arguments):
        command = [python, "-m", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    def execute():
        return run("nbconvert", "--execute", "--to=notebook", "--stdout", notebook)

    before = set(run("pip", "freeze").stdout.split())
    assert "Upload the course's bootwidget .whl file" in execute().stderr.strip().splitlines()[-1]
    subprocess.run([uv, "build", "-q", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    assert "The median is 2.90" in (finished := execute()).stdout, finished.stderr
    assert before < set(run("pip", "freeze").stdout.split())
