"""Bringing tables to the Your data page."""

import io
from pathlib import Path

import pandas as pd
import pytest
from browsing import download, settle, visiting
from playwright.sync_api import expect

from vcca_core.datasets.example_tables import example

CASES = Path(__file__).parent / "cases" / "tables"


@pytest.mark.slow
def test_two_uploaded_tables_are_understood_fitted_mapped_and_exported(browser, server):
    with visiting(browser, server, "your_data?source=Upload") as page:
        for place, name in enumerate(("mor", "zer")):
            header, *rows = example(name).content.splitlines()
            give(page, place, f"{name}.csv", b"\n".join([header, *rows[::20]]))
        expect(page.get_by_text("100 rows pair by the column 'id'")).to_be_visible()
        page.get_by_role("button", name="Fit").click()
        expect(page.get_by_text("The two views are related")).to_be_visible()
        settle(page)
        assert download(page, "Download the report").read_text("utf-8").count("<svg") == 7
        page.get_by_role("radio", name="Maps").click()
        expect(page.locator("[data-name=z] canvas").first).to_be_visible()
        latents = pd.read_csv(download(page, "Download latents"), dtype=str)
        assert latents.id[:2].tolist() == ["0001", "0021"]


def give(page, place, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    # By its label, as the uploaders appear in any order.
    slot = page.get_by_test_id("stFileUploader").filter(has_text=f"View {place + 1}")
    slot.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text(name).first).to_be_visible()
    settle(page)


def choose(page, label, option):
    """By keyboard, as the list closes when an opening expander scrolls."""
    box = page.get_by_role("combobox", name=label)
    box.fill(option)
    box.press("Enter")


@pytest.mark.slow
def test_uploads_and_their_encoding_outlast_a_visit_to_another_page(browser, server):
    with visiting(browser, server, "your_data?source=Upload") as page:
        for place, name in enumerate(("cyrillic.x.csv", "cyrillic.y.csv")):
            give(page, place, name, (CASES / name).read_bytes())
        page.get_by_text("If words or numbers are misread").click()
        choose(page, "Encoding", "windows-1251")
        expect(page.get_by_text("масса, длина")).to_be_visible()

        for name in ("Compare", "Your data"):
            page.get_by_role("link", name=name).first.click()
            expect(page.locator("h1")).to_have_text(name)
            settle(page)
        expect(page.get_by_text("масса, длина")).to_be_visible()

        page.get_by_role("button", name="Remove").last.click()
        expect(page.get_by_text("cyrillic.y.csv")).to_have_count(0)
        expect(page.get_by_text("What was understood")).to_have_count(0)
        expect(page.get_by_text("cyrillic.x.csv")).to_be_visible()


@pytest.mark.slow
def test_one_workbook_for_both_views_gives_view_2_the_next_sheet(browser, server):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for sheet, view in (("Genes", "x"), ("Lipids", "y")):
            pd.read_csv(CASES / f"clean.{view}.csv").to_excel(writer, sheet_name=sheet, index=False)
    with visiting(browser, server, "your_data?source=Upload") as page:
        give(page, 1, "book.xlsx", book.getvalue())
        give(page, 0, "book.xlsx", book.getvalue())
        expect(page.get_by_text("View 1 is book.xlsx:Genes: 5 columns")).to_be_visible()
        expect(page.get_by_text("View 2 is book.xlsx:Lipids: 4 columns")).to_be_visible()
