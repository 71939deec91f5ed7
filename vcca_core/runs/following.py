"""Following each factor into z or h_x while a model trains, on rows that it does not learn from."""

from functools import partial

import numpy as np

from vcca_core.analysis.maps import principal_plane, telling_plane
from vcca_core.analysis.probes import chance, quick_probe
from vcca_core.analysis.traversals import grid
from vcca_core.arrays import Array
from vcca_core.datasets.base import DataSet
from vcca_core.datasets.factors import one_of_each
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import decoded_means, latent_means

ROWS, POINTS, SWAPPED = 1600, 400, 5


def follow(
    dataset: DataSet, model: TwoViewModel, tuning: Pairs
) -> tuple[dict[str, Array], dict[str, float]]:
    """The arrays of a preview, and each factor's scores.

    Probes and planes are fitted to some of the rows, and are scored and drawn on the others.
    """
    pairs = tuning[:ROWS]
    z, h = latent_means(model, pairs.x)
    shown = slice(max(min(POINTS, len(pairs) // 2), 1))
    fitted = slice(shown.stop % len(pairs), None)
    scores, arrays = yardsticks(dataset, model, pairs[shown]), {}
    classes = pairs.factors[f.name] if (f := dataset.first_factor("class")) else None
    for name, latents in (("z", z), ("h_x", h)):
        varies = np.ptp(latents, axis=0).any()
        if varies:
            turning = np.arange(len(pairs)) if classes is None else classes + 1
            arrays[f"plane_{name}"] = principal_plane(latents, turning)[shown]
        for factor in dataset.factors:
            values = pairs.factors[factor.name]
            known = latents[fitted], factor, values[fitted]
            scores[f"{factor.name}_from_{name}"] = quick_probe(
                *known, latents[shown], values[shown]
            )
            arrays[f"values_{factor.name}"] = values[shown]
            if varies:
                arrays[f"plane_{name}_{factor.name}"] = telling_plane(*known, latents[shown])
    arrays["points"] = arrays.get("plane_z", np.zeros((shown.stop, 2)))
    arrays["labels"] = np.zeros(shown.stop, int) if classes is None else classes[shown]
    arrays = {
        n: a.astype(np.float16 if a.dtype.kind == "f" else np.int16) for n, a in arrays.items()
    }

    rows = np.arange(len(pairs)) if classes is None else one_of_each(classes, 7)[::-1]
    rows = np.array(list(dict.fromkeys([*rows[::2], *rows, *range(len(pairs))]))[:SWAPPED])
    swapped = grid(partial(decoded_means, model, "x"), z[rows], h[rows])
    for name, pixels in (("inputs", pairs.x[rows]), ("grid", swapped)):
        arrays[name] = (255 * pixels.clip(0, 1)).astype(np.uint8)
    return arrays, scores


def yardsticks(dataset: DataSet, model: TwoViewModel, scored: Pairs) -> dict[str, float]:
    """What is needed to judge the scores: the size of z, and each factor's chance level."""
    levels = {f"{f.name}_by_chance": chance(f, scored.factors[f.name]) for f in dataset.factors}
    return levels | {"size_of_z": model.sizes["z"]}
