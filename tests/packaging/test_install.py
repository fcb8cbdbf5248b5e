"""The package as others get it: built, and installed away from the checkout with no Node."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
USE = """
import sys
import bootwidget as bw

assert bw.__file__.startswith(sys.prefix), bw.__file__
data = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [2, 1, 4, 3, 7, 5, 8, 9]}
assert bw.bootstrap(data, "y ~ x", seed=1).plot().data
bw.explore([1, 2, 3, 4, 10], B=2000, seed=1).save("card.html")
"""


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--python", sys.executable, "--out-dir", folder, ROOT)
    return {path.suffix: path for path in folder.glob("bootwidget-*")}


def test_the_wheel_holds_the_whole_package_and_nothing_else(dist):
    with zipfile.ZipFile(dist[".whl"]) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = [path for path in (ROOT / "bootwidget").rglob("*") if path.is_file()]
    source = {path.relative_to(ROOT) for path in files if "__pycache__" not in path.parts}
    assert shipped == {path.as_posix() for path in source}
    assert "bootwidget/py.typed" in shipped


def test_the_sdist_holds_the_sources_and_no_installed_code(dist):
    with tarfile.open(dist[".gz"]) as sdist:
        top_level = {name.split("/")[1] for name in sdist.getnames()}
    assert top_level >= {"LICENSE", "README.md", "bootwidget", "js", "notebooks", "run.py", "tests"}
    assert not top_level & {".venv", "node_modules", "package-lock.json"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installs_and_runs_with_no_node_and_no_network_in_the_page(source, dist, tmp_path, tab):
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    # A Node that fails comes first on PATH.
    for name in ("node", "npm", "npx"):
        (scripts / name).write_text("#!/bin/sh\nexit 1\n")
        (scripts / name).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(scripts), prepend=os.pathsep)
        requirement = dist[".whl"] if source == "wheel" else f"git+{ROOT.as_uri()}"
        uv("pip", "install", "--python", python, requirement)
        subprocess.run([python, "-I", "-c", USE], cwd=tmp_path, check=True)

    tab.visit(tmp_path / "card.html")
    expect(tab.cards.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "2000")
    assert tab.errors == []
    assert tab.outside_requests == []
