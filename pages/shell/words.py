"""Names and colours that mean the same on every page."""

import re

from vcca_core.runs.folder import Run

SHARED = ":blue[**shared (z)**]"
PRIVATE = ":orange[**private (h_x)**]"
PRIVATE_Y = ":orange[**private (h_y)**]"
NO_Z = f"This model found nothing that the views share, so its {SHARED} has no dimensions."

FEATURED = {"vcca-cross": "VCCA-cross", "vcca-private": "VCCA-private", "vcca": "VCCA"}


def as_text(text: str) -> str:
    """For Markdown: whatever a user wrote comes out as written."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def run_name(run: Run) -> str:
    return FEATURED.get(run.name, run.name)


def method_name(run: Run) -> str:
    model = run.config.recipe.model
    return ", ".join(filter(None, (model.label, model.variant)))


def provenance(run: Run) -> str:
    """For Markdown."""
    return f"{run.config.recipe.model.description}, on {as_text(run.dataset.title)}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
