"""Names and colours that mean the same on every page."""

import re

from vcca_core.analysis.pictures import colour_ramp
from vcca_core.models.settings.vcca import CrossSettings, VCCASettings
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


def method_name(run: Run) -> str:
    model, name = run.config.recipe.model, run.config.recipe.name
    if isinstance(model, VCCASettings):
        return f"{model.label}, width {max(model.hidden, default=0):,}"
    return model.label + " without jitter" * name.endswith("no-jitter")


def provenance(run: Run) -> str:
    """For Markdown."""
    model, tables = run.config.recipe.model, run.config.tables
    if tables:
        extra = ", with cross-prediction," * bool(getattr(model, "cross_prediction", 0))
        return f"{model.label}{extra} on " + " and ".join(map(as_text, tables.files))
    if isinstance(model, CrossSettings):
        return "our variant, in which z learns only by predicting view 2"
    if not isinstance(model, VCCASettings):
        return f"a baseline: {model.label}"
    text = f"the paper's {model.label}, at width {max(model.hidden, default=0)}"
    if model.view_weights != (1, 1):
        text += ", with the views weighted {:g} to {:g}".format(*model.view_weights)
    return text


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
