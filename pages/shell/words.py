"""Names and colours that mean the same on every page."""

import re

from vcca_core.reports.pictures import colour_ramp
from vcca_core.runs.folder import Run

SHARED = ":blue[**shared (z)**]"
PRIVATE = ":orange[**private (h_x)**]"
PRIVATE_Y = ":orange[**private (h_y)**]"

# Petroff's ten colours (2021), which stay apart under the common kinds of colour blindness.
DIGIT_COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
# Viridis without its ends, which vanish on a dark or a light page.
RAMP = ("#46479a", "#2e6f8e", "#21918c", "#35b779", "#90d743", "#e8c920")
SHADES = [f"#{bytes(rgb).hex()}" for rgb in colour_ramp(RAMP, 32)]
HEAT = ("#000004", "#51127c", "#b73779", "#fc8961", "#fcfdbf")

FEATURED = {"vcca-cross": "VCCA-cross", "vcca-private": "VCCA-private", "vcca": "VCCA"}


def as_text(text: str) -> str:
    """For Markdown: whatever a user wrote comes out as written."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def run_name(run: Run) -> str:
    return FEATURED.get(run.name, run.name)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def method_name(run: Run) -> str:
    model = run.config.recipe.model
    return ", ".join(filter(None, (model.label, model.variant)))


def provenance(run: Run) -> str:
    """For Markdown."""
    text, tables = run.config.recipe.model.description, run.config.tables
    return f"{text}, on {' and '.join(map(as_text, tables.files))}" if tables else text
