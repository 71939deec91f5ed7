"""The Plotly charts of the Training page."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor
from vcca_core.reports.colours import by_class

# The run in focus, the one it is compared with, and the two that Figure 7 sets side by side.
LINES: dict[str, dict[str, Any]] = {
    "chosen": {"color": "#1c9e8f", "width": 4},
    "compared": {"color": "#a45fd6", "width": 3},
    "dropout": {"color": "#8a8f98", "width": 2},
    "no dropout": {"color": "#8a8f98", "width": 2, "dash": "dot"},
}
_MARGIN = {"l": 8, "r": 8, "t": 44, "b": 8}


@dataclass(frozen=True)
class Curve:
    name: str
    role: str  # a key of LINES
    history: list[dict[str, float]]


def history_chart(curves: list[Curve], key: str, title: str, **y_axis: Any) -> go.Figure | None:
    traces = [
        go.Scatter(
            x=[row["epoch"] for row in curve.history],
            y=[row[key] for row in curve.history],
            name=html.escape(curve.name),
            line=LINES[curve.role],
            mode="lines" if len(curve.history) > 1 else "markers",
        )
        for curve in curves
        if curve.history and key in curve.history[0]
    ]
    layout = {
        "title": {"text": title},
        "height": 340,
        "margin": _MARGIN,
        "dragmode": False,  # a finger on a chart scrolls the page
        "font": {"size": 14},
        "showlegend": True,
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "xaxis": {
            "title": {"text": "epoch"},
            "type": "log",
            "tickvals": [0.1, 0.3, 1, 3, 10, 30, 100, 300],
        },
        "yaxis": y_axis,
    }
    return go.Figure(traces, layout) if traces else None


def cluster_chart(preview: Mapping[str, Array], factor: Factor | None) -> go.Figure:
    """Coloured by the classes of `factor`, or in one colour if there is none."""
    points = preview["points"].astype(np.float32)
    colours = by_class(preview["labels"].astype(int), factor.classes if factor else [""])
    shades, title = colours.shades, factor.title if factor else ""
    traces = [
        go.Scatter(
            x=points[shades == shade, 0],
            y=points[shades == shade, 1],
            name=html.escape(name[:24]),
            mode="markers",
            marker={"color": colours.palette[shade], "size": 5},
            hoverinfo="name" if factor else "skip",
        )
        for shade, name in enumerate(colours.legend)
    ]
    axis = {"visible": False, "range": [-3.2, 3.2]}
    layout = {
        "height": 330,
        "margin": _MARGIN | {"t": 0},
        "dragmode": False,
        "showlegend": bool(factor),
        "legend": {"itemsizing": "constant", "title": {"text": html.escape(title[:24])}, "y": 0.5},
        "xaxis": axis,
        "yaxis": axis,
    }
    return go.Figure(traces, layout)


def draw(figure: go.Figure, key: str) -> None:
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]]}
    st.plotly_chart(figure, key=key, config=config)
