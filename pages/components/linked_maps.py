"""The maps of z and h_x, linked in the browser: Plotly under Streamlit has no hover event."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st

from pages.components.mount import mount
from pages.shell import cache
from pages.shell.words import DIGIT_COLOURS, SHADES
from vcca_core.analysis.tasks import as_numbers
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import MAX_ANGLE, SIDE

COLOURINGS = ("Digit", "Rotation", "Ink", "SVM mistakes")
_GREY = "#94a4a2"
_TITLES = {"z": "shared (z)", "h_x": "private (h_x)"}


@dataclass(frozen=True)
class Colouring:
    shades: Array  # for each point, an index into the palette
    palette: Sequence[str]
    legend: Sequence[str]  # a name for each colour or, for a ramp, for its two ends
    on_top: int | None = None  # a rare shade that the others must not bury


def colouring(name: str, predictions: Array) -> Colouring:
    digits = cache.test_digits()
    if name == "Digit":
        return Colouring(digits.labels, DIGIT_COLOURS, list("0123456789"))
    if name == "Rotation":
        return _ramp(digits.angles, -MAX_ANGLE, MAX_ANGLE, ["45° clockwise", "45° anticlockwise"])
    if name == "Ink":
        ink = digits.x.sum(1)
        low, high = np.percentile(ink, [2, 98])
        return _ramp(ink, low, high, ["little ink", "much ink"])
    wrong = predictions != digits.labels
    return Colouring(wrong, (_GREY, "#e42536"), ["read right", "misread"], on_top=1)


def linked_maps(
    maps: Mapping[str, Array],
    colours: Colouring,
    *,
    images: bool = False,
    chosen: int | None = None,
    yours: Mapping[str, Array] | None = None,
    names: Sequence[str] | None = None,
) -> None:
    """With `chosen`, a click puts another point into the URL. `yours` marks a new digit.

    The points are the test digits, unless they have `names`.
    """
    count = len(maps["z"])
    data: dict[str, object] = {
        "maps": [
            {
                "name": name,
                "title": _TITLES[name],
                "xy": _packed(_scaled(coordinates, coordinates), "<u2"),
                "yours": _scaled(yours[name], coordinates).tolist() if yours else None,
            }
            for name, coordinates in maps.items()
        ],
        "shades": _packed(colours.shades[:count], "u1"),
        "names": names,
        "palette": list(colours.palette),
        "legend": list(colours.legend),
        "onTop": colours.on_top,
        "images": images,
        "chosen": chosen,
        "noun": "row",
        "atlas": None,
        "facts": [],
    }
    if not names:
        digits = cache.test_digits()[:count]
        data["noun"] = "test digit"
        data["atlas"] = {"perRow": cache.ATLAS_ROW, "width": SIDE, "height": SIDE, "tinted": True}
        data["facts"] = [
            {"name": "digit", "codes": _packed(digits.labels, "<u2"), "names": list("0123456789")},
            {"name": "rotation", "values": _packed(digits.angles.round(), "<f4"), "unit": "°"},
        ]
    mount("linked_maps", "maps", data, on_point_change=_choose_point)
    if not names:
        with st.container(key="unseen_atlas"):  # fetched once over HTTP, not with every click
            st.image(cache.digit_atlas(), output_format="PNG")


def column_colouring(cells: Array) -> Colouring:
    """A ramp for measurements. Of many classes, the commonest get a colour of their own."""
    numbers = as_numbers(cells) if cells.dtype == object else cells
    text = cells if cells.dtype == object else np.char.mod("%g", cells)
    names, shades, counts = np.unique(text.astype(str), return_inverse=True, return_counts=True)
    if len(names) <= len(DIGIT_COLOURS):
        return Colouring(shades, DIGIT_COLOURS[: len(names)], names.tolist())
    if numbers is not None:
        low, high = np.percentile(numbers, [2, 98])
        return _ramp(numbers, low, high, [f"{low:.4g}", f"{high:.4g}"])
    palette = [colour for colour in DIGIT_COLOURS if colour != _GREY]
    ranked = np.argsort(-counts, kind="stable")
    legend = [*names[ranked[: len(palette)]].tolist(), "others"]
    return Colouring(np.argsort(ranked)[shades].clip(max=len(palette)), [*palette, _GREY], legend)


def _choose_point() -> None:
    st.query_params["point"] = st.session_state.maps["point"]


def _ramp(values: Array, low: float, high: float, ends: list[str]) -> Colouring:
    return Colouring(np.interp(values, [low, high], [0, len(SHADES) - 1]).round(), SHADES, ends)


def _scaled(points: Array, coordinates: Array) -> Array:
    low, high = coordinates.min(0).astype(np.float32), coordinates.max(0).astype(np.float32)
    scaled: Array = 65535 * ((points - low) / np.maximum(high - low, 1e-6))
    return scaled


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
