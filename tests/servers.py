"""The real server on this machine, and a real browser to visit it."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Server:
    url: str
    pid: int
    log: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(folder, *options, script=None):
    """`vcca app` with `folder` as its home or, to compare with, another Streamlit script."""
    port, log = free_port(), Path(folder) / "server.log"
    command = [sys.executable, "-m", "vcca_core", "app", f"--port={port}", *options]
    if script:
        command = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}"]
        command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    environment = os.environ | {"VCCA_HOME": str(folder), "STREAMLIT_SERVER_HEADLESS": "true"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=environment, cwd=folder
        )
    try:
        url = f"http://127.0.0.1:{port}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(1200):
            with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=5):
                break
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        yield Server(url, process.pid, log)
    finally:
        process.kill()
        process.wait()
