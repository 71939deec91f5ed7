"""Bringing tables to the Your data page."""

import pandas as pd
from browsing import download, settle, visiting
from playwright.sync_api import expect

from vcca_core.datasets.example_tables import example


def test_two_uploaded_tables_are_understood_fitted_mapped_and_exported(browser, server):
    with visiting(browser, server, "your_data?source=Upload") as page:
        for place, name in enumerate(("mor", "zer")):
            header, *rows = example(name).content.splitlines()
            content = b"\n".join([header, *rows[::20]])
            file = {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": content}
            page.locator("input[type=file]").nth(place).set_input_files(file)
            expect(page.get_by_text(f"{name}.csv").first).to_be_visible()
            settle(page)
        expect(page.get_by_text("100 rows pair by the column 'id'")).to_be_visible()
        page.get_by_role("button", name="Fit").click()
        expect(page.get_by_text("What explains each column")).to_be_visible()
        expect(page.locator("[data-name=h_x] canvas").first).to_be_visible()
        latents = pd.read_csv(download(page, "Download latents"), dtype=str)
        assert latents.id[:2].tolist() == ["0001", "0021"]
