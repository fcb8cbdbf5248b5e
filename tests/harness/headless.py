"""A notebook run with no browser, as `nbconvert --execute` runs it."""

import nbformat
from nbclient import NotebookClient

from harness.server import private_environment


def execute(path):
    """Run it in its own folder, and return it with its outputs. A cell's error is raised."""
    client = NotebookClient(nbformat.read(path, 4), timeout=300, kernel_name="python3")
    return client.execute(cwd=path.parent, env=private_environment(path.parent))
