"""The manual's examples run, and its links lead somewhere.

The `python` blocks of a page run in order in one IPython session, so magics work. To leave a
block out, put the line `<!-- not run -->` just above it.
"""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

from harness.headless import execute
from harness.jupyter import write_notebook

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\s*)?^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
LINK = re.compile(r"""(?:\]\(|(?:src|href)=")(?![a-z]+:)([^)"#\s]*)(?:#([^)"\s]+))?""")


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [code for skipped, language, code in blocks if language == "python" and not skipped]


def prose(page):
    if page.suffix == ".ipynb":
        cells = nbformat.read(page, 4).cells
        return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_the_examples_run(page, tmp_path):
    notebook = execute(write_notebook(tmp_path / "page.ipynb", examples(page)))
    assert all(cell.execution_count for cell in notebook.cells)


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=name)
def test_relative_links_lead_somewhere(page):
    for path, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        target = page.parent / unquote(path) if path else page
        assert target.exists(), path
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), f"{path}#{anchor}"
