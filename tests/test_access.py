"""Who is the host, and who a visitor."""

import re

import psutil
from browsing import settle, visiting
from playwright.sync_api import expect
from servers import serving


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_in_a_classroom_the_secret_link_makes_a_host_and_leaves_the_address_bar(browser, tmp_path):
    with serving(tmp_path, "--classroom") as room:
        secret = re.search(r"host=(\S+)", room.log.read_text("utf-8"))[1]
        with visiting(browser, room, f"?host={secret}") as host:
            expect(host).not_to_have_url(re.compile("host="))
            settle(host)
            host.get_by_role("button", name="Invite").click()
            expect(host.get_by_alt_text("QR code")).to_be_visible()
            history = host.context.new_cdp_session(host).send("Page.getNavigationHistory")
            assert not any(secret in entry["url"] for entry in history["entries"])
            host.goto(f"{room.url}/training")
            expect(host.get_by_role("button", name="Start training")).to_be_visible()
        with visiting(browser, room, "training") as visitor:
            expect(visitor.get_by_text("You can watch")).to_be_visible()
            expect(visitor.get_by_role("button", name="Start training")).to_have_count(0)
            assert secret not in str(visitor.context.cookies())
