"""The real server on this machine, and a real browser to visit it."""

import os
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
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


@contextmanager
def proxy(server, headers):
    """A proxy on loopback that sets `headers` on each GET, or removes those given as None."""
    replaced = {name.lower().encode() for name in headers}
    added = [f"{name}: {value}".encode() for name, value in headers.items() if value is not None]

    def rewritten(request):
        first, *lines = request.split(b"\r\n")
        kept = [line for line in lines if line.split(b":")[0].lower() not in replaced]
        return b"\r\n".join([first, *added, *kept])

    def relay(client, *_):
        port = int(server.url.rsplit(":", 1)[1])
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as behind:
            other = {client: behind, behind: client}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[source].sendall(rewritten(data) if data.startswith(b"GET ") else data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as front:
        front.daemon_threads = True
        threading.Thread(target=front.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield replace(server, url=f"http://127.0.0.1:{front.server_address[1]}")
        finally:
            front.shutdown()
