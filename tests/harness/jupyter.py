"""JupyterLab or Notebook 7, driven through the application's own commands."""

import json
import secrets
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import nbformat

from harness.browser import Tab, chromium
from harness.server import serve

PANEL = "window.jupyterapp.shell.currentWidget"
KERNEL = f"{PANEL}.sessionContext.session.kernel"
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Cells stay in the page when they are scrolled out of view.
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
# The module that serves each host, its application class, and where it shows a notebook.
HOSTS = {
    "lab": ("jupyterlab", "LabApp", "doc/workspaces/{stem}/tree/{stem}.ipynb"),
    "notebook": ("notebook", "JupyterNotebookApp", "notebooks/{stem}.ipynb"),
}


class KernelError(Exception):
    pass


def write_notebook(path, cells):
    """Cells are code as strings, or nbformat nodes."""
    nodes = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=nodes, metadata={"kernelspec": kernel}), path)
    return path


class Jupyter:
    def __init__(self, url, token, home, route):
        self.url, self.token, self.home, self.route = url, token, home, route
        self._numbers = count()

    def open(self, browser, cells, run=True, **options):
        """A new notebook with its own kernel. Keywords go to `Tab`."""
        path = write_notebook(self.home / f"notebook-{next(self._numbers)}.ipynb", cells)
        notebook = Notebook(browser, self, path, **options)
        if run:
            notebook.run()
        return notebook


@contextmanager
def jupyter(host="lab", environment=None, save_widgets=False):
    module, application, route = HOSTS[host]
    token = secrets.token_hex()
    arguments = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port={port}",
        "--ServerApp.port_retries=0",
        f"--IdentityProvider.token={token}",
        f"--{application}.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        home = Path(directory)
        widgets = {"@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": save_widgets}}
        for plugin, values in (SETTINGS | widgets).items():
            path = home / f"settings/{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        environment = {"JUPYTERLAB_SETTINGS_DIR": str(home / "settings"), **(environment or {})}
        with serve(module, arguments, home, environment) as url:
            yield Jupyter(url, token, home, route)


@contextmanager
def lab_notebook(cells, **options):
    """Server, browser and notebook in one step, for scripts."""
    with jupyter() as server, chromium() as browser, server.open(browser, cells, **options) as tab:
        yield tab


class Notebook(Tab):
    def __init__(self, browser, server, path, **options):
        super().__init__(browser, **options)
        self.server, self.path, self._dark = server, path, False
        self.visit(f"{server.url}/{server.route.format(stem=path.stem)}?token={server.token}")
        self._wait_until_ready()
        if self.page.locator("#filebrowser").is_visible():
            self.command("application:toggle-left-area")

    def _wait_until_ready(self):
        self.page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                ?.connectionStatus === "connected" """,
            timeout=90_000,
        )
        self.page.evaluate(f"Promise.all([window.jupyterapp.restored, {PANEL}.context.ready])")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def outputs(self, index):
        """The cell's outputs, as they would be saved."""
        return self.page.evaluate(f"{PANEL}.model.cells.get({index}).toJSON().outputs ?? []")

    def run(self, *indices, wait=True):
        """Run these cells, or all, as a user would. With `wait`, a cell's error is raised."""
        for index in indices or range(self.page.evaluate(f"{PANEL}.model.cells.length")):
            self.page.evaluate(
                f"""() => {{
                    {PANEL}.content.activeCellIndex = {index};
                    {PANEL}.content.deselectAll();
                    window.cellRun = {{ done: false }};
                    const run = window.cellRun;
                    window.jupyterapp.commands.execute("notebook:run-cell")
                        .finally(() => {{ run.done = true }});
                }}"""
            )
            if wait:
                self.page.wait_for_function("window.cellRun.done", timeout=120_000)
                for output in self.outputs(index):
                    _raise_if(output["output_type"] == "error", output)

    def execute(self, code, expressions=None):
        """Run statements in the kernel, outside any cell."""
        reply = self.page.evaluate(
            f"""async ([code, user_expressions]) => (await {KERNEL}.requestExecute(
                {{ code, user_expressions, silent: true, stop_on_error: false }}).done).content""",
            [code, expressions or {}],
        )
        _raise_if(reply["status"] != "ok", reply)
        return reply["user_expressions"]

    def evaluate(self, expression):
        """The value of a Python expression, by way of JSON. NumPy values and iterables convert."""
        plain = "lambda v: v.tolist() if hasattr(v, 'tolist') else list(v)"
        text = f"__import__('json').dumps(({expression}), default={plain})"
        answer = self.execute("", {"value": f"__import__('IPython').display.Pretty({text})"})
        _raise_if(answer["value"]["status"] != "ok", answer["value"])
        return json.loads(answer["value"]["data"]["text/plain"])

    def interrupt(self):
        self.page.evaluate(f"{KERNEL}.interrupt()")

    def restart(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        self._wait_until_ready()

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")
        return self.path

    def reload(self):
        """Save, and load the page again. The kernel lives on."""
        self.save()
        self.page.reload()
        self._wait_until_ready()

    def set_theme(self, theme):
        """Either "light" or "dark"."""
        self._dark = theme == "dark"
        name = f"JupyterLab {theme.title()}"
        self.command("apputils:change-theme", theme=name)
        self.page.locator(f'body[data-jp-theme-name="{name}"]').wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def set_width(self, pixels):
        """Make every output exactly this wide."""
        size = self.page.viewport_size
        self.page.set_viewport_size(size | {"width": max(size["width"], pixels + 200)})
        self.page.add_style_tag(
            content=f".jp-OutputArea-output {{ max-width: {pixels}px !important }}"
        )

    def close(self):
        # The server keeps the theme for the next notebook.
        if self._dark:
            self.set_theme("light")
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        super().close()


def _raise_if(failed, content):
    if failed:
        raise KernelError("\n".join(content.get("traceback", [str(content)])))
