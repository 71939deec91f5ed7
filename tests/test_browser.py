"""The real server in real Chromium."""

import re

import pytest
from browsing import PATHS, PHONE, visiting
from playwright.sync_api import expect
from servers import serving


@pytest.mark.parametrize("name", PATHS)
def test_each_page_is_a_good_first_link_on_a_fresh_server_and_a_phone(browser, tmp_path, name):
    with serving(tmp_path) as fresh, visiting(browser, fresh, PATHS[name], **PHONE) as page:
        expect(page).to_have_title(f"{name} · VCCA Explorer")
        expect(page.locator("[data-testid=stImage] img:visible, table, li").first).to_be_visible()
        expect(page.get_by_text("Deploy")).to_have_count(0)
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_the_chosen_model_follows_from_page_to_page(browser, server):
    with visiting(browser, server) as page:
        page.get_by_role("radio", name="VCCA-private").click()
        expect(page.get_by_text("is the paper's VCCA-private")).to_be_visible()
        page.get_by_role("link", name="Traversals").click()
        expect(page).to_have_url(re.compile(r"/traversals\?run=vcca-private"))
        page.get_by_role("button", name="More").click()
        page.get_by_text("vcca-private-no-dropout").click()
        expect(page.get_by_text("has no weights")).to_be_visible()
