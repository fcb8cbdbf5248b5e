"""Pyodide's NumPy has 32-bit indices. So has Debian's for i386, on which these run other tests."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from lesson import program

ROOT = Path(__file__).parents[2]
COMPILED = (
    "python3 python3-numpy python3-scipy python3-pandas python3-statsmodels python3-wrapt "
    "libblas3 liblapack3"
)
PURE = (
    "cloudpickle formulaic interface-meta narwhals threadpoolctl tqdm typing-extensions "
    "pytest iniconfig packaging pluggy pygments"
)


@pytest.fixture(scope="module")
def python32(tmp_path_factory):
    """Runs Python from an unpacked Debian, through its own loader: nothing is installed."""
    if platform.machine() != "x86_64":
        pytest.skip("A 32-bit Python needs an x86-64 machine.")
    program("mmdebstrap")
    debian, pure = tmp_path_factory.mktemp("debian"), tmp_path_factory.mktemp("pure")
    unpack = ["mmdebstrap", "--variant=extract", "--arch=i386", f"--include={COMPILED}"]
    subprocess.run([*unpack, "trixie", debian], check=True)
    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-deps"]
    subprocess.run([*install, "--target", pure, *PURE.split()], check=True)
    usr = debian / "usr"
    lib = usr / "lib/i386-linux-gnu"
    loader = [lib / "ld-linux.so.2", "--library-path", f"{lib}:{lib}/blas:{lib}/lapack"]
    packages = f"{ROOT}:{usr}/lib/python3/dist-packages:{pure}"

    def run(*arguments):
        environment = {"PYTHONHOME": str(usr), "PYTHONPATH": packages}
        command = [*loader, usr / "bin/python3", *arguments]
        return subprocess.run(command, env=environment, cwd=ROOT, check=False).returncode

    yield run
    shutil.rmtree(debian)


def test_its_indices_have_32_bits(python32):
    assert python32("-c", "import numpy; assert numpy.intp(0).itemsize == 4") == 0


@pytest.mark.parametrize("name", ["contract", "resampled_rows"])
def test_every_statistic_scheme_and_design_works(name, python32):
    options = ["--quiet", "--tb=short", "-p", "no:cacheprovider", "--confcutdir=tests/core"]
    assert python32("-m", "pytest", *options, f"tests/core/test_{name}.py") == 0
