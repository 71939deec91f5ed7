"""The linked maps of a run on the host's own tables."""

from functools import partial

import streamlit as st

from pages.charts import show
from pages.components.linked_maps import column_colouring, linked_maps
from pages.panels import own_report
from pages.panels.remap import PERPLEXITIES, maps_at
from pages.shell import cache
from pages.shell.controls import choice, row
from pages.shell.words import PRIVATE, SHARED
from vcca_core.analysis.maps import PERPLEXITY
from vcca_core.reports.export import to_csv
from vcca_core.runs.folder import Run
from vcca_core.runs.own.stored import Sample


def page(run: Run) -> None:
    sample = Sample(cache.own_rows(run), cache.results(run))
    id_column, *others = sample.described
    count, total = len(sample.results["sample"]), len(sample.rows.ids)
    which = (
        f"your {total:,} rows"
        if count == total
        else f"{count:,} rows, drawn at random from your {total:,}"
    )
    st.markdown(
        f"Each dot is one of {which}. Colour by a column, and look at whether it is sorted in "
        f"{SHARED} or in {PRIVATE}."
    )
    with row():
        options = list(dict.fromkeys([*run.config.own.layout.labels, *others, *sample.features]))
        column = st.selectbox("Colour by", options, key="column", bind="query-params", width=320)
        perplexity = choice("Perplexity", PERPLEXITIES, "perplexity", PERPLEXITY)
    with st.container():
        maps = maps_at(run, perplexity)
    cells = sample.column(column)
    names = [
        f"{id_column} {i}: {column} is {cell}"
        for i, cell in zip(sample.described[id_column], cells, strict=True)
    ]
    linked_maps(maps, column_colouring(cells), names=names)
    st.caption(
        "t-SNE keeps near neighbours near. Sizes of clusters and gaps between them mean nothing."
    )
    with row():
        show.download_file("Download latents (CSV)", sample.rows.latents_csv, "latents.csv")
        columns = sample.described | {
            f"map_{name}": xy.astype("float32") for name, xy in maps.items()
        }
        show.download_file(
            "Download map coordinates (CSV)", partial(to_csv, columns), "map-coordinates.csv"
        )
    own_report.columns(run)
