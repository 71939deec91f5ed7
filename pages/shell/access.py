"""Who the host is. Everyone else may look and draw, but starts nothing long."""

import hmac
import re
from functools import cache
from urllib.parse import urlsplit

import streamlit as st
from streamlit import net_util

from pages.components.mount import mount
from pages.shell import uploads
from vcca_core.serving import HOST_PARAMETER, host_secret, is_loopback

HOST_ONLY = "Only the host can do this, by the secret link in the server's terminal."

# Each proxy has its own names for what it adds, so this lists what a browser sends by itself.
_FROM_A_BROWSER = re.compile(
    "host|origin|referer|connection|upgrade|user-agent|cookie|pragma|cache-control|dnt|priority"
    "|save-data|accept(-.+)?|sec-.+",
    re.IGNORECASE,
)


@cache
def harden_server() -> None:
    """What Streamlit has no setting for."""
    uploads.intercept()
    # A request from a foreign origin would make the server ask the internet for its address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def on_network() -> bool:
    return not is_loopback(st.get_option("server.address"))


def is_secure() -> bool:
    """Browsers give the microphone and the live camera only to HTTPS and to this machine."""
    address = urlsplit(st.context.url or "http://localhost")  # a script may run with no browser
    return address.scheme == "https" or is_loopback(address.hostname)


def admit() -> None:
    """Recognise the host. The browser then trades the secret in its address for a cookie."""
    uploads.close_on_leaving()
    port = st.get_option("server.port")
    if _is_private():
        st.session_state.is_host = True
        return
    secret, cookie = host_secret(port), f"vcca-host-{port}"
    proofs = (st.query_params.get(HOST_PARAMETER, ""), st.context.cookies.get(cookie, ""))
    if any(hmac.compare_digest(str(proof).encode(), secret.encode()) for proof in proofs):
        st.session_state.is_host = True
    if is_host():
        mount(
            "cookie", "host_cookie", {"name": cookie, "value": secret, "parameter": HOST_PARAMETER}
        )


def is_host() -> bool:
    return bool(st.session_state.get("is_host"))


def _is_private() -> bool:
    """The browser's own page is on loopback, and nothing stands between it and the server."""
    if on_network():
        return False
    if not (headers := st.context.headers):  # a script that is run without a server
        return True
    host = headers.get("Host", "")
    # A proxy may rewrite Host and Origin, but the page also reports its own address.
    pages = (headers.get("Origin", ""), st.context.url or "")
    return (
        is_loopback(urlsplit(f"//{host}").hostname)
        and all(urlsplit(page).netloc == host for page in pages)
        and all(_FROM_A_BROWSER.fullmatch(name) for name in headers)
    )
