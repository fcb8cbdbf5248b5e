"""A notebook converted to a document keeps each answer, picture, p-value and note."""

import subprocess
import zipfile

import nbformat
import pytest
from nbconvert import LatexExporter

import bootwidget as bw
from harness.headless import execute
from harness.jupyter import write_notebook
from lesson import DATA, assert_numbers, program

NAME = "cost_$ *a* <b>#1 [x] @y"
CELLS = [
    f"import bootwidget as bw, pandas as pd\nx = pd.Series({DATA}, name={NAME!r})",
    "bw.explore(x, seed=1, null=400, tab='convergence')",
    "bw.explore(x, 'max', seed=1).result",
]


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    path = write_notebook(tmp_path_factory.mktemp("documents") / "lesson.ipynb", CELLS)
    nbformat.write(execute(path), path)
    return path


def render(notebook, target, *options):
    command = [program("quarto"), "render", notebook.name, "--to", target, "-M", "echo:false"]
    subprocess.run([*command, *options], cwd=notebook.parent, check=True)


def assert_complete(text):
    text = " ".join(text.split())
    assert_numbers(text)
    assert f"p = {bw.bootstrap(DATA, seed=1).test(400).pvalue:.2g}" in text
    assert "Where the lines flatten" in text
    assert "The bootstrap fails for a maximum" in text
    assert "Card(" not in text


@pytest.mark.parametrize(("target", "picture"), [("docx", "<a:blip"), ("html", "image/svg+xml")])
def test_quarto(target, picture, notebook):
    render(notebook, target)
    path = notebook.with_suffix(f".{target}")
    command = [program("quarto"), "pandoc", path, "--to=plain", "--wrap=none"]
    text = subprocess.check_output(command, encoding="utf-8")
    assert_complete(text)
    assert f"Mean of {NAME}" in text
    source = zipfile.Path(path, "word/document.xml") if target == "docx" else path
    assert source.read_text(encoding="utf-8").count(picture) >= 2


def test_quarto_compiles_a_pdf_through_typst(notebook):
    render(notebook, "typst", "-M", "keep-typ:true")
    source = notebook.with_suffix(".typ").read_text(encoding="utf-8")
    assert_complete(source)
    assert source.count('.svg"') == 2
    assert notebook.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_nbconvert_to_latex(notebook):
    source, _ = LatexExporter(exclude_input=True).from_filename(str(notebook))
    assert_complete(source)
    assert source.count(r"\begin{picture}") == 2
    assert r"cost\_\$" in source
