"""The linked maps of a run, their controls and their downloads."""

from functools import partial

import streamlit as st

from pages.charts import show
from pages.components.linked_maps import linked_maps
from pages.panels.remap import PERPLEXITIES, maps_at, stored_maps
from pages.shell import cache, models, needs
from pages.shell.controls import choice, named_choice, row
from pages.shell.words import NO_Z, PRIVATE, SHARED
from vcca_core.analysis.maps import PERPLEXITY
from vcca_core.datasets.factors import Factor
from vcca_core.reports.colours import by_factor, by_mistake, colourable
from vcca_core.reports.export import to_csv
from vcca_core.reports.latents import stored_latents
from vcca_core.runs.folder import LATENTS, Run

_MISTAKES = "SVM mistakes"


def latent_maps(run: Run, chosen: int | None = None) -> Factor | None:
    """Returns the factor that colours them."""
    rows, results = cache.rows(run), cache.results(run)
    with st.container():
        _say_what_has_no_map(run)
    if not stored_maps(run):
        return None
    known = colourable(rows.dataset, rows.pairs)
    with row():
        options = [*known, _MISTAKES] if "predictions" in results else list(known)
        colour = named_choice("Colour by", options, "colour")
        has_images = needs.meets(run, needs.IMAGES)
        marks = choice("Show", ("Dots", "Images"), "marks") if has_images else "Dots"
        perplexity = choice("Perplexity", PERPLEXITIES, "perplexity", PERPLEXITY)
    with st.container():
        maps = maps_at(run, perplexity)

    also = None if colour == _MISTAKES else known[colour]()
    colours = by_factor(*also) if also else by_mistake(results["predictions"] != rows.labels)
    linked_maps(rows, maps, colours, images=marks == "Images", chosen=chosen, also=also)
    st.caption(
        "t-SNE keeps near neighbours near. The size of a cluster and the distance between two "
        "clusters mean nothing."
        + ("" if "h_x" in cache.maps(run) else f" This model has no {PRIVATE} to map.")
    )
    count = len(next(iter(maps.values())))
    coordinates = {name: values[:count] for name, values in rows.described.items()}
    coordinates |= {f"map_{name}": xy.astype("float32") for name, xy in maps.items()}
    with row():
        if run.has_weights:
            show.download_file("Download latents (CSV)", partial(_latents, run), "latents.csv")
        show.download_file(
            "Download map coordinates (CSV)", partial(to_csv, coordinates), "map-coordinates.csv"
        )
    return also[0] if also else None


def _say_what_has_no_map(run: Run) -> None:
    latents = cache.maps(run)
    for name, words in (("z", SHARED), ("h_x", PRIVATE)):
        if name in latents and name not in stored_maps(run):
            st.info(f"{words} is unused: it is all but the same for every row. It has no map.")
    if "z" not in latents:
        st.info(NO_Z)


def _latents(run: Run) -> bytes:
    if (run.path / LATENTS).is_file():
        return to_csv(stored_latents(run))
    explored = models.load(run)
    return to_csv(cache.rows(run).described | {"z": explored.z, "h_x": explored.h})
