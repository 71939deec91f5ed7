"""The maps of z and h_x, linked in the browser: Plotly under Streamlit has no hover event."""

import base64
from collections.abc import Mapping

import numpy as np
import streamlit as st

from pages.components.mount import mount
from pages.shell.rows import Rows
from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.views import Images
from vcca_core.reports.colours import Colouring

_TITLES = {"z": "shared (z)", "h_x": "private (h_x)"}
_FACTS = 3  # factors that are told of the point under the pointer


def linked_maps(
    rows: Rows,
    maps: Mapping[str, Array],
    colours: Colouring,
    *,
    images: bool = False,
    chosen: int | None = None,
    yours: Mapping[str, Array] | None = None,
    also: tuple[Factor, Array] | None = None,
) -> None:
    """With `chosen`, a click puts another point into the URL. `yours` marks a new row.

    Pointing at a row tells its first factors, and one more if `also` is given.
    """
    count, view = len(next(iter(maps.values()))), rows.dataset.views[0]
    facts = {factor: rows.pairs.factors[factor.name] for factor in rows.dataset.factors[:_FACTS]}
    facts.update([also] if also else [])
    heading, ids = next(iter(rows.described.items()))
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
        "names": [f"{heading} {name}" for name in ids[:count]] if ids.dtype == object else None,
        "palette": list(colours.palette),
        "legend": list(colours.legend),
        "colouredBy": also[0].title if also else None,
        "onTop": colours.on_top,
        "images": images,
        "chosen": chosen,
        "noun": rows.noun,
        "atlas": None,
        "facts": [_fact(f, values[:count]) for f, values in facts.items() if f.kind != "tags"],
    }
    if isinstance(view, Images):
        size = {"width": view.width, "height": view.height, "perRow": rows.atlas[1]}
        data["atlas"] = size | {"tinted": view.channels == 1}
    mount("linked_maps", "maps", data, on_point_change=_choose_point)
    if isinstance(view, Images):
        with st.container(key="unseen_atlas"):  # fetched once over HTTP, not with every click
            st.image(rows.atlas[0], output_format="PNG")


def _fact(factor: Factor, values: Array) -> dict[str, object]:
    if factor.kind == "class":
        names = [*factor.classes, "unknown"]
        return {"name": factor.title, "codes": _packed(values % len(names), "<u2"), "names": names}
    if factor.kind == "angle":
        return {"name": factor.title, "values": _packed(values.round(), "<f4"), "unit": "°"}
    return {"name": factor.title, "values": _packed(values, "<f4"), "unit": ""}


def _choose_point() -> None:
    st.query_params["point"] = st.session_state.maps["point"]


def _scaled(points: Array, coordinates: Array) -> Array:
    low, high = coordinates.min(0).astype(np.float32), coordinates.max(0).astype(np.float32)
    scaled: Array = 65535 * ((points - low) / np.maximum(high - low, 1e-6))
    return scaled


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
