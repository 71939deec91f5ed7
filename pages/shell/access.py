"""Who the host is. Everyone else may look and draw, but starts nothing long."""

import hmac
from functools import cache
from urllib.parse import urlsplit

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util

from pages.components.mount import mount
from vcca_core.serving import HOST_PARAMETER, host_secret, is_loopback

HOST_ONLY = "Only the host can do this, by the secret link in the server's terminal."


@cache
def harden_server() -> None:
    """Two things that Streamlit has no setting for."""
    # An upload over 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 1) << 20
    # A request from a foreign origin would make the server ask the internet for its address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def on_network() -> bool:
    return not is_loopback(st.get_option("server.address"))


def admit() -> None:
    """Recognise the host. The browser then trades the secret in its address for a cookie."""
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
    """On loopback, and not reached through a proxy, a tunnel or a rebound name."""
    headers = st.context.headers
    forwarded = "X-Forwarded-For" in headers or "Forwarded" in headers
    name = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    return not on_network() and not forwarded and is_loopback(name)
