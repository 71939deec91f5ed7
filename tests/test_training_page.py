"""The Training page."""

from browsing import visiting
from playwright.sync_api import expect

from vcca_core.runs.folder import Run
from vcca_core.runs.status import request_stop, status


def test_training_survives_a_refresh_stops_resumes_and_can_be_explored(browser, server):
    run = Run(server.log.parent / "runs" / "quick-1")
    with visiting(browser, server, "training") as page:
        try:
            page.get_by_label("Epochs").fill("1")
            page.get_by_label("Epochs").press("Enter")
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_text("Training: epoch")).to_be_visible()
            page.reload()
            expect(page.get_by_alt_text("Ten digits")).to_be_visible()
            page.get_by_role("button", name="Stop").click()
            expect(page.get_by_text("Stopped. The run is saved")).to_be_visible()
            assert status(run).state == "stopped"
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_text("misreads")).to_be_visible(timeout=240_000)
        finally:
            request_stop(run)
        expect(page.locator(".legendtext", has_text="no-dropout").first).to_be_visible()
        page.get_by_role("link", name="Latent maps").click()
        expect(page.get_by_text("one of 2,000 test digits")).to_be_visible()
        page.get_by_role("radio", name="10", exact=True).click()
        expect(page.get_by_text("Mapping at perplexity 10")).to_be_visible()
        before = page.locator("[data-name=z] canvas").first.evaluate("c => c.toDataURL()")
        expect(page.get_by_text("Mapping at perplexity 10")).to_have_count(0)
        page.wait_for_function(
            "([canvas, old]) => canvas.toDataURL() !== old",
            arg=[page.locator("[data-name=z] canvas").first.element_handle(), before],
        )
