"""What the pages show, as matplotlib figures for a notebook.

Each takes the name or path of a run, or else a fitted estimator and some held-out pairs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from inspect import unwrap
from os import PathLike

import numpy as np
from matplotlib.figure import Figure

from vcca_core.analysis import traversals
from vcca_core.analysis.maps import tsne_map
from vcca_core.arrays import VIEWS, Array, View, dense, in_unit_interval
from vcca_core.datasets.factors import MAX_CLASSES, Factor, one_of_each
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.views import Images
from vcca_core.estimators.base import TwoViewEstimator
from vcca_core.estimators.loading import load
from vcca_core.models import inference
from vcca_core.models.base import TwoViewModel
from vcca_core.models.settings import ImageShape
from vcca_core.reports import figures, plots
from vcca_core.reports.colours import HEAT, by_class, by_factor, colourable
from vcca_core.reports.figures import as_figure
from vcca_core.reports.lab import findings
from vcca_core.reports.pictures import inputs_and_grid, sheet, swap_picture
from vcca_core.reports.sections import Report
from vcca_core.runs.catalog import DEFAULT_RUN, find_run
from vcca_core.runs.folder import RESULTS

type Source = str | PathLike[str] | TwoViewEstimator
MAP_POINTS, MAX_STD, PANELS = 1000, 0.5, 6
_NO_FACTORS = "This model found no factors, so it has no loadings."


@dataclass(frozen=True)
class _Drawing:
    """A model with a decoder, and about ten pairs of pictures."""

    model: TwoViewModel
    pairs: Pairs
    view: View
    shapes: Mapping[View, Images]

    @classmethod
    def of(cls, source: Source, pairs: Pairs | None, view: int, seed: int) -> _Drawing:
        if view not in (1, 2):
            raise ValueError(f"view must be 1 or 2, not {view!r}.")
        fitted = source if isinstance(source, TwoViewEstimator) else load(source)
        pairs = _rows(source, pairs)
        if (name := VIEWS[view - 1]) not in fitted.model_.decoded_views:
            raise ValueError(f"This model has no decoder for view {view}.")
        known = dict(zip(VIEWS, (shape.image for shape in fitted.config_.views), strict=True))
        shapes = {v: _images(known[v] or known["x"], getattr(pairs, v)) for v in {"x", name}}
        classes = next((v for v in pairs.factors.values() if v.dtype.kind in "iu"), None)
        chosen = one_of_each(np.arange(len(pairs)) % 10 if classes is None else classes, seed)
        few = fitted._new_rows.pairs(pairs.x[chosen], pairs.y[chosen])
        return cls(fitted.model_, few, name, shapes)

    @property
    def inputs(self) -> Array:
        return dense(getattr(self.pairs, self.view))

    def latents(self) -> tuple[Array, Array]:
        z = inference.shared_means(self.model, "x", self.pairs.x)
        return z, inference.private_means(self.model, self.view, self.inputs)

    def decode(self, z: Array, h: Array) -> Array:
        return inference.decoded_means(self.model, self.view, z, h)


def plot_pairs(pairs: Pairs, count: int = 10) -> Figure:
    """The first pairs of square pictures, such as those of `make_views` or `noisy_mnist`."""
    rows = {f"View {n}": sheet(_images(None, v), v[:count]) for n, v in enumerate(pairs.views, 1)}
    return as_figure(plots.pictures, rows)


def plot_maps(
    source: Source = DEFAULT_RUN, pairs: Pairs | None = None, *, colour: str | None = None
) -> Figure:
    """t-SNE maps of z and h_x, coloured by a factor: by default the first."""
    points: dict[str, Array | None]
    if pairs is None and not isinstance(source, TwoViewEstimator):
        run = find_run(source)
        results = run.arrays(RESULTS)
        names = ("z", "h_x") if run.config.recipe.model.has_private else ("z",)
        points = {name: results.get(f"map_{name}") for name in names}
        known = colourable(run.dataset, run.dataset.shown())
    else:
        fitted = source if isinstance(source, TwoViewEstimator) else load(source)
        pairs = _rows(source, pairs)[:MAP_POINTS]
        latents = {"z": np.asarray(fitted.transform(pairs.x))}
        if fitted.model_.sizes["h_x"]:
            latents["h_x"] = np.asarray(fitted.transform_private(pairs.x))
        points = {name: tsne_map(found) if found.size else None for name, found in latents.items()}
        known = {name: partial(_factor, name, values) for name, values in pairs.factors.items()}
    by_name = {name.casefold(): name for name in known}
    if colour is not None and colour.casefold() not in by_name:
        raise ValueError(
            f"There is no {colour!r} to colour by. There are: {', '.join([*known][:20])}."
        )
    name = by_name[colour.casefold()] if colour else next(iter(known), "")
    colours = by_factor(*known[name]()) if name else by_class(np.zeros(MAP_POINTS, int), [""])
    return as_figure(plots.maps, points, colours, name)


def plot_reconstructions(
    source: Source = DEFAULT_RUN, pairs: Pairs | None = None, *, view: int = 1, seed: int = 0
) -> Figure:
    """Pictures of a view above the mean and the standard deviation that the model gives them."""
    drawing = _Drawing.of(source, pairs, view, seed)
    images, latents = drawing.shapes[drawing.view], drawing.latents()
    stds = inference.decoded_stds(drawing.model, drawing.view, *latents) / MAX_STD
    unsure = images.show(stds).mean(-1).reshape(len(stds), -1)
    rows = {
        f"View {view}": sheet(images, drawing.inputs),
        "Mean": sheet(images, drawing.decode(*latents)),
        f"Standard deviation, from 0 (dark) to {MAX_STD}": sheet(images.in_grey, unsure, HEAT),
    }
    return as_figure(plots.pictures, rows)


def plot_traversals(
    source: Source = DEFAULT_RUN,
    pairs: Pairs | None = None,
    *,
    walk: str = "grid",
    view: int = 1,
    seed: int = 0,
) -> Figure:
    """One of four walks through the latent spaces.

    "grid" redraws each z with ten random h, and "swap" with the other pictures' h. "z" and "h"
    move each of the strongest dimensions of that latent alone, from -2 to 2.
    """
    if walk not in ("grid", "swap", "z", "h"):
        raise ValueError(f"walk must be grid, swap, z or h, not {walk!r}.")
    drawing = _Drawing.of(source, pairs, view, seed)
    (z, h), images, private = drawing.latents(), drawing.shapes[drawing.view], f"h_{drawing.view}"
    if not (z if walk == "z" else h).size:
        raise ValueError(f"This model's {'z' if walk == 'z' else private} has no dimensions.")
    draw = partial(traversals.grid, drawing.decode)
    if walk == "grid":
        drawn = sheet(images, draw(z, traversals.prior_samples(10, h.shape[1], seed)))
        picture = inputs_and_grid(drawing.shapes["x"], drawing.pairs.x, drawn)
        rows = {f"Each row keeps one z. Each column is one random {private}.": picture}
    elif walk == "swap":
        picture = swap_picture(images, drawing.inputs, draw(z, h))
        rows = {f"Each tile has the z of its row and the {private} of its column.": picture}
    else:
        moved = (lambda zs: draw(zs, h[:1])) if walk == "z" else partial(draw, z[:1])
        name, latents = ("z", z) if walk == "z" else (private, h)
        rows = {
            f"{name} {one.dimension + 1}: effect {one.effect:.2f}": sheet(images, one.images)
            for one in traversals.sweeps(moved, latents[0], latents)[:8]
        }
    return as_figure(plots.pictures, rows, 5.5)


def plot_factors(run: str | PathLike[str]) -> Figure:
    """The Lab's grid: what a probe reads of each factor from z and from h_x."""
    found = find_run(run)
    if not (isinstance(found.dataset, Lab) and found.dataset.factors):
        raise ValueError(f"{found.name} is not a run of the Lab with known factors.")
    return as_figure(plots.factor_grid, findings(found.dataset, found.scores()))


def plot_loadings(source: Source) -> Figure:
    """The top columns of each factor, of a run on tables or of a fitted `VCCAFactors`."""
    if not isinstance(source, TwoViewEstimator):
        for section in Report(find_run(source)).sections():
            if isinstance(draw := section.figure, partial) and draw.func is figures.top_columns:
                return as_figure(unwrap(draw.func), *draw.args, **draw.keywords)
        raise ValueError(_NO_FACTORS)
    if not hasattr(type(source), "loadings_"):
        raise ValueError(f"{type(source).__name__} has no loadings. VCCAFactors has.")
    table = source.loadings_.join(source.private_loadings_)
    if table.empty:
        raise ValueError(_NO_FACTORS)
    views = [table.loc[view].loc[:, lambda cells: cells.any()] for view in (1, 2)]
    loadings = [{name: cells.to_numpy() for name, cells in view.items()} for view in views]
    names = [list(map(str, view.index)) for view in views]
    return as_figure(unwrap(figures.top_columns), list(table.columns[:PANELS]), loadings, names)


def _rows(source: Source, pairs: Pairs | None) -> Pairs:
    if pairs is not None:
        return pairs
    if isinstance(source, TwoViewEstimator):
        raise ValueError("An estimator keeps no rows. Give it pairs to draw.")
    return find_run(source).dataset.shown()


def _images(known: ImageShape | None, rows: Array) -> Images:
    """Pictures whose shape is not `known` must be square."""
    columns = rows.shape[1]
    if known and math.prod(known) == columns:
        return Images(*known[1:], known[0])
    for channels in (1, 3) if in_unit_interval(rows) else ():
        if channels * (side := math.isqrt(columns // channels)) ** 2 == columns:
            return Images(side, side, channels)
    raise ValueError(f"A view of {columns:,} columns is not known to be a picture.")


def _factor(name: str, values: Array) -> tuple[Factor, Array]:
    distinct, places = np.unique(values, return_inverse=True)
    if values.dtype.kind != "f" and len(distinct) <= MAX_CLASSES:
        return Factor(name, "class", tuple(map(str, distinct))), places
    return Factor(name, "number"), values
