"""Who is the host, and who a visitor."""

import io
import re
from dataclasses import replace
from urllib.parse import urlsplit

import psutil
import pytest
import zxingcpp
from browsing import PHONE, settle, upload, visiting
from photos import photo, saved
from PIL import Image
from playwright.sync_api import expect
from protocol import session
from servers import proxy, serving

from pages.shell.access import HOST_ONLY
from vcca_core.datasets.noisy_mnist import mnist


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With Streamlit's own checks of the origin off, as guides to proxies advise."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_SERVER_ENABLE_CORS", "false")
        patch.setenv("STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION", "false")
        with serving(tmp_path_factory.mktemp("home")) as running:
            yield running


def is_host(url):
    with session(url) as visitor:
        notes = visitor.open("your_data").shown("alert")
        return not any(HOST_ONLY in note.body for note in notes)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_a_browser_on_this_machine_needs_no_secret(browser, server, name):
    here = replace(server, url=server.url.replace("127.0.0.1", name))
    with visiting(browser, here, "your_data") as page:
        expect(page.get_by_role("radio", name="Upload")).to_be_visible()


def test_a_tunnel_from_the_hosts_own_loopback_needs_no_secret(server):
    with proxy(server, {}) as tunnel:
        assert is_host(tunnel.url)


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("X-Forwarded-For", "127.0.0.1"),
        ("X-Forwarded-Host", "class.example"),
        ("X-Forwarded-Proto", "https"),
        ("x-real-ip", "192.0.2.7"),
        ("Forwarded", "for=192.0.2.7"),
        ("Via", "1.1 proxy"),
        ("CF-Connecting-IP", "192.0.2.7"),
        ("True-Client-IP", "192.0.2.7"),
        ("Tailscale-User-Login", "student"),
        ("Host", "class.example"),
        ("Origin", "https://class.example"),
        ("Origin", "http://localhost.class.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Origin", None),
    ],
)
def test_any_sign_of_a_proxy_makes_a_visitor(server, header, value):
    with proxy(server, {header: value}) as front:
        assert not is_host(front.url)


def test_behind_a_proxy_that_hides_itself_only_the_secret_makes_a_host(browser, server):
    with proxy(server, {"Host": server.url.removeprefix("http://"), "Origin": server.url}) as front:
        front.url = front.url.replace("127.0.0.1", "class.localhost")  # Chromium's own loopback
        with visiting(browser, front, "your_data") as page:
            expect(page.get_by_text(HOST_ONLY)).to_be_visible()
            secret = re.search(r"host=(\S+)", server.log.read_text("utf-8"))[1]
            page.goto(f"{front.url}/your_data?host={secret}")
            expect(page).not_to_have_url(re.compile("host="))
            expect(page.get_by_role("radio", name="Upload")).to_be_visible()


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("room"), "--classroom") as running:
        yield running


@pytest.fixture(scope="module")
def secret(room):
    return re.search(r"host=(\S+)", room.log.read_text("utf-8"))[1]


@pytest.mark.slow
def test_in_a_classroom_the_secret_link_makes_a_host_and_leaves_the_address_bar(
    browser, room, secret
):
    with visiting(browser, room, f"runs?host={secret}") as host:
        expect(host).not_to_have_url(re.compile("host="))
        settle(host)
        history = host.context.new_cdp_session(host).send("Page.getNavigationHistory")
        assert not any(secret in entry["url"] for entry in history["entries"])
        host.goto(f"{room.url}/training")
        expect(host.get_by_role("button", name="Start training")).to_be_visible()
    with visiting(browser, room, "training") as visitor:
        expect(visitor.get_by_text("The host starts and stops")).to_be_visible()
        expect(visitor.get_by_role("button", name="Start training")).to_have_count(0)
        assert secret not in str(visitor.context.cookies())


@pytest.mark.slow
def test_the_qr_code_lets_a_phone_in_and_over_plain_http_it_can_send_a_photo(browser, room, secret):
    with visiting(browser, room, f"runs?host={secret}", color_scheme="dark") as host:
        expect(host).not_to_have_url(re.compile("host="))
        host.get_by_role("button", name="Invite").click()
        seen = host.get_by_alt_text("QR code").screenshot()
    url = zxingcpp.read_barcode(Image.open(io.BytesIO(seen))).text
    address = urlsplit(url)
    own = {entry.address for entries in psutil.net_if_addrs().values() for entry in entries}
    assert address.hostname in {*own, "localhost"}
    assert (address.port, address.query) == (urlsplit(room.url).port, "")
    if address.hostname == "localhost":
        pytest.skip("this machine is on no network")

    with visiting(browser, replace(room, url=url), "your_digit?source=Camera", **PHONE) as phone:
        assert not phone.evaluate("isSecureContext")
        expect(phone.get_by_text("live camera only over HTTPS")).to_be_visible()
        expect(phone.get_by_role("button", name="Invite")).to_have_count(0)
        upload(phone, saved(photo(mnist("test")[0][4]), "JPEG"))
        expect(phone.get_by_test_id("stMetricValue")).to_have_text("4")
        expect(phone.locator("[data-name=z] canvas").first).to_be_visible()
