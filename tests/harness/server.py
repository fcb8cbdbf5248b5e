"""A host's server process: on loopback, and blind to the developer's own settings."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

PRIVATE_DIRECTORIES = (
    "IPYTHONDIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
)


def private_environment(home):
    return os.environ | {name: str(home / name.lower()) for name in PRIVATE_DIRECTORIES}


@contextmanager
def serve(module, arguments, home, environment=None, python=sys.executable):
    """Run `python -m module` in `home` and yield its URL. `{port}` is filled in `arguments`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = home / f"{module}.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [python, "-m", module, *(part.format(port=port) for part in arguments)],
            cwd=home,
            env=private_environment(home) | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        _wait_for(port, process, log)
        yield f"http://127.0.0.1:{port}"
    finally:
        _stop(process)


def _wait_for(port, process, log):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


def _stop(process):
    if process.poll() is not None:
        return
    family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
