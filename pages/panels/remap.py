"""Maps at another perplexity: made in the background, one at a time, then shown to everyone."""

import threading
from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from pages.shell import access, cache, models
from vcca_core.analysis.maps import PERPLEXITY, tsne_map
from vcca_core.analysis.traversals import UNUSED_VARIANCE
from vcca_core.arrays import Array
from vcca_core.runs.folder import Run

PERPLEXITIES = (5, 10, PERPLEXITY, 50, 100)
# Variances. The prior of h_x has 1, but some methods give z a much smaller scale of their own.
_UNUSED = {"z": 0.001, "h_x": UNUSED_VARIANCE}

_one_at_a_time = threading.Lock()


@dataclass
class Job:
    started: bool = False
    progress: float = 0.0
    maps: dict[str, Array] = field(default_factory=dict)
    error: str = ""

    def run(self, latents: dict[str, Array], perplexity: int) -> None:
        maps: dict[str, Array] = {}

        def advance(part: float) -> None:
            self.progress = (len(maps) + part) / len(latents)

        try:
            with _one_at_a_time:
                for name, values in latents.items():
                    maps[name] = tsne_map(values, perplexity, advance)
            self.maps = maps
        except Exception as error:  # or the bar would wait for ever
            self.error = str(error) or type(error).__name__


def stored_maps(run: Run) -> dict[str, Array]:
    """Of the latents that the model uses. t-SNE would blow the others' noise up into clusters."""
    return {name: points for name, points in cache.maps(run).items() if not _is_unused(run, name)}


def _is_unused(run: Run, name: str) -> bool:
    """The methods that need no gradient keep the data's units, however small."""
    variances = cache.results(run).get(f"variance_{name}", np.ones(1))
    return run.config.recipe.model.by_gradient and bool(variances.max() < _UNUSED[name])


def maps_at(run: Run, perplexity: int) -> dict[str, Array]:
    """The maps that were asked for or, until they are ready, the stored ones."""
    stored = stored_maps(run)
    if perplexity == PERPLEXITY or not stored:
        return stored
    job = _job(run, perplexity)
    if not job.started:
        if not (access.is_host() and run.has_weights):
            cause = access.HOST_ONLY if run.has_weights else "This run keeps no weights."
            st.info(f"New maps are a long job. {cause} These are at perplexity {PERPLEXITY}.")
            return stored
        explored = models.explore(run)
        found = {"z": explored.z, "h_x": explored.h}
        latents = {name: found[name][: len(points)] for name, points in stored.items()}
        job.started = True
        threading.Thread(target=job.run, args=(latents, perplexity), daemon=True).start()
    if job.error:
        st.warning(f"The new maps could not be made: {job.error}")
    elif not job.maps:
        _progress(job, perplexity)
    return job.maps or stored


@st.cache_resource(show_spinner=False, hash_funcs=cache.BY_RUN)
def _job(run: Run, perplexity: int) -> Job:
    return Job()


@st.fragment(run_every=1)
def _progress(job: Job, perplexity: int) -> None:
    if job.maps or job.error:
        st.rerun()
    st.progress(job.progress, f"Mapping at perplexity {perplexity}. Until then: {PERPLEXITY}.")
