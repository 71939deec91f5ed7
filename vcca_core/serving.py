"""Starting the server, and the secret that tells its host from its visitors."""

import ipaddress
import runpy
import secrets
import socket
import sys
from contextlib import suppress
from functools import cache

import psutil

from vcca_core.paths import app_folder

HOST_PARAMETER = "host"
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "bridge", "utun", "tun")


def launch(port: int, classroom: bool) -> None:
    """Run Streamlit in this process, so that stopping the command stops the server."""
    address = "0.0.0.0" if classroom else "127.0.0.1"
    if classroom:
        import segno

        url = visitor_url(port)
        print(f"Visitors open {url}")
        with suppress(UnicodeEncodeError):  # the app shows the code too
            segno.make(url).terminal(compact=True)
        host_secret(port)
    options = [f"--server.address={address}", f"--server.port={port}"]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")


@cache
def host_secret(port: int) -> str:
    """Made once for each server, and shown nowhere but in its terminal."""
    secret = secrets.token_urlsafe(18)
    link = f"http://localhost:{port}/?{HOST_PARAMETER}={secret}"
    print(f"To be the host, open this link and keep it to yourself: {link}", flush=True)
    return secret


@cache
def visitor_url(port: int) -> str:
    """This machine on the local network, found without sending anything."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    candidates = [
        (name.lower().startswith(_VIRTUAL), ipaddress.IPv4Address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    usable = [pair for pair in candidates if not (pair[1].is_loopback or pair[1].is_link_local)]
    best = min(usable, key=lambda pair: (pair[0], not pair[1].is_private), default=None)
    return f"http://{best[1] if best else 'localhost'}:{port}"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
