"""The Training page's Plotly chart of clusters."""

import html
from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from vcca_core.arrays import Array
from vcca_core.datasets.factors import Factor
from vcca_core.reports.colours import by_class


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
        "margin": {"l": 8, "r": 8, "t": 0, "b": 8},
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
