"""Set up .venv and run one of the project's tasks. It needs only Python 3.11 or later.

python run.py lab                open JupyterLab on the quickstart notebook
python run.py test               the tests; further arguments go to pytest
python run.py hosts              the slow tests: other notebook hosts, and the built package
python run.py lint               linters, type checkers and the bundle's freshness (needs Node)
python run.py benchmark NAME     benchmarks/NAME.py
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
SEARCH_PATH = os.pathsep.join([str(SCRIPTS), os.environ["PATH"]])
PYTEST = ("python", "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")


def call(program: str, *arguments: str, folder: Path = ROOT) -> None:
    """Run a program, from .venv if it is there, and stop if it fails."""
    print("+", program, *arguments, flush=True)
    path = shutil.which(program, path=SEARCH_PATH) or sys.exit(f"{program} is not installed.")
    environment = os.environ | {"PATH": SEARCH_PATH, "VIRTUAL_ENV": str(VENV)}
    if status := subprocess.call([path, *arguments], cwd=folder, env=environment):
        sys.exit(status)


def install(group: str, extras: str = "fast,dask") -> None:
    if not shutil.which("uv", path=SCRIPTS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        call("python", "-m", "pip", "install", "--quiet", "uv>=0.9")
    call("uv", "pip", "install", "--quiet", "--editable", f".[{extras}]", "--group", group)


def lab(*arguments: str) -> None:
    install("lab", "fast")
    # Jupyter refuses root unless told, and containers often have no other user.
    root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    # Ctrl-C reaches Jupyter too, which asks before it shuts down: wait for its answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    quickstart = "--LabApp.default_url=/lab/tree/notebooks/1-quickstart.ipynb"
    call("python", "-m", "jupyterlab", quickstart, *root, *arguments)


def test(*arguments: str) -> None:
    install("test")
    call(*PYTEST, *arguments)


def hosts(*arguments: str) -> None:
    install("hosts")
    call(*PYTEST, "tests/hosts", "tests/packaging", *arguments)


def lint() -> None:
    install("lint")
    call("ruff", "check")
    call("ruff", "format", "--check")
    call("mypy")
    call("lint-imports")
    _npm("install", "--no-audit", "--no-fund")
    _npm("run", "lint")
    sent = ROOT / "js/sent-by-python.ts"
    try:
        call("python", "tests/sent_frames.py", str(sent))
        _npm("run", "typecheck")
    finally:
        sent.unlink(missing_ok=True)
    committed = _bundle()
    _npm("run", "build")
    if _bundle() != committed:
        sys.exit("The bundle was stale. It has been rebuilt: commit bootwidget/card/static.")


def _npm(*arguments: str) -> None:
    call("npm", *arguments, folder=ROOT / "js")


def _bundle() -> dict[Path, str]:
    files = (ROOT / "bootwidget/card/static").iterdir()
    return {path: path.read_text(encoding="utf-8") for path in files}


def benchmark(name: str = "", *arguments: str) -> None:
    script = ROOT / "benchmarks" / f"{name}.py"
    if not script.exists():
        sys.exit(f"There is no benchmarks/{script.name}. Name one of the scripts in that folder.")
    install("benchmark")
    call("python", str(script), *arguments)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (lab, test, hosts, lint, benchmark)}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"bootwidget needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
