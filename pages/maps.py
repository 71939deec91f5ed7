"""Figure 6: t-SNE maps of z and h_x, linked point by point."""

import streamlit as st

from pages.charts import show
from pages.panels.latent_maps import latent_maps
from pages.panels.remap import stored_maps
from pages.shell import cache, claims, models, needs
from pages.shell.controls import number_in_url
from pages.shell.frame import frame
from pages.shell.warm_up import warm_up
from pages.shell.words import PRIVATE, SHARED, as_text
from vcca_core.analysis.maps import nearest
from vcca_core.datasets.views import Images

run = frame("Latent maps", *needs.RESULTS)
rows, results = cache.rows(run), cache.results(run)
maps = stored_maps(run)
count = max(map(len, maps.values()), default=0)
point = number_in_url("point", limit=count)
lead = st.container()
factor = latent_maps(run, point)
if not maps:
    st.stop()
measured = claims.reading(run, factor, tuple(maps)) if factor else ""
ideal = f"Ideally, what both views have in common shows in {SHARED}" + (
    f", and what only view 1 has in {PRIVATE}." if "h_x" in maps else "."
)
lead.markdown(
    f"Each dot is one of {count:,} {rows.noun}s. See whether a map sorts the colours. "
    f"{ideal} {measured}"
)

(heading, name), *facts = ((key, values[point]) for key, values in rows.described.items())
st.subheader(
    as_text(f"{heading} {name}") if isinstance(name, str) else f"{rows.noun.capitalize()} {name}",
    anchor=False,
)
told = [f"{key}: {cell}" if isinstance(cell, str) else f"{key}: {cell:.3g}" for key, cell in facts]
if "predictions" in results:
    told.append(f"the SVM reads: {rows.dataset.factors[0].classes[results['predictions'][point]]}")
st.markdown(f"{as_text('; '.join(told[:12]))}. Click or tap a dot to choose another.")

if needs.meets(run, needs.SOUNDS):
    show.sound(rows.dataset.recording(point), autoplay="point" in st.query_params)
if needs.meets(run, needs.IMAGES):
    images = rows.images()
    tiles = [
        (view, f"View {index + 1}", rows.pairs.views[index][point])
        for index, view in enumerate(rows.dataset.views)
        if isinstance(view, Images)
    ]
    if needs.meets(run, needs.WEIGHTS, needs.DECODER):
        explored = models.explore(run)
        redrawn = explored.model.decode(explored.z[[point]], explored.h[[point]])
        tiles.append((images, "Redrawn", redrawn))
    show.tiles(*tiles, tile=140)
    if run.has_weights:
        explored = models.explore(run)
        for space, latents in ((SHARED, explored.z), (PRIVATE, explored.h)):
            if latents.size:
                near = rows.pairs.x[nearest(latents, latents[point], 11)[1:]]
                show.strip(images, f"Its nearest neighbours in {space}", near)
warm_up()
