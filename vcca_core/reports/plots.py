"""The app's pictures as matplotlib figures: arrays and pictures in, a figure out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from PIL import Image

from vcca_core.arrays import Array
from vcca_core.reports.colours import GREY, PRIVATE_COLOUR, SHARED_COLOUR, Colouring
from vcca_core.reports.figures import as_svg
from vcca_core.reports.lab import LATENTS, Finding

TITLES = {"z": "shared (z)", "h_x": "private (h_x)"}
COLOURS = {"z": SHARED_COLOUR, "h_x": PRIVATE_COLOUR}


def pictures(labelled: Mapping[str, Image.Image], width: float = 8.0) -> Figure:
    """One above the other, each under its title."""
    heights = [picture.height / picture.width for picture in labelled.values()]
    figure = Figure((width, width * sum(heights) + 0.4 * len(heights)))
    grid = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, picture) in zip(grid, labelled.items(), strict=True):
        axes.imshow(picture.convert("RGBA"), interpolation="nearest")
        axes.set_title(title, loc="left")
        axes.set_axis_off()
    return figure


def maps(points: Mapping[str, Array | None], colours: Colouring, name: str) -> Figure:
    """A latent with no `points` is said to be empty."""
    figure = Figure((4.2 * len(points) + 1.2, 4.2))
    grid = figure.subplots(1, len(points), squeeze=False)[0]
    for axes, (latent, spots) in zip(grid, points.items(), strict=True):
        if spots is None:
            axes.text(0.5, 0.5, "empty", ha="center", color=GREY, size=16)
        else:
            shades = np.array(colours.palette)[colours.shades[: len(spots)]]
            size = float(np.clip(12_000 / len(spots), 2, 30))
            axes.scatter(*spots.astype(float).T, size, shades, linewidths=0)
        axes.set_title(TITLES[latent], color=COLOURS[latent])
        axes.set_axis_off()
    if name:
        marks = [Patch(color=colour) for colour in colours.key.values()]
        figure.legend(marks, list(colours.key), loc="outside right upper", title=name)
    return figure


def factor_grid(findings: Sequence[Finding]) -> Figure:
    figure = Figure((7, 1.1 + 0.4 * len(findings)))
    names, places = [one.factor.title for one in findings], range(len(findings))
    for axes, latent in zip(figure.subplots(1, 2, sharey=True), LATENTS, strict=True):
        scores = [one.scores[latent] for one in findings]
        bars = axes.barh(names, np.clip(scores, 0, 1), color=COLOURS[latent])
        axes.bar_label(bars, [one.text(one.scores[latent]) for one in findings], padding=5)
        axes.plot([one.chance for one in findings], places, "k|", markersize=22, clip_on=False)
        axes.set(title=TITLES[latent], xlim=(0, 1.2), xticks=(0, 0.5, 1))
        axes.set(xlabel="accuracy or R² (the tick is chance)", ylim=(len(names) - 0.4, -0.6))
    return figure


@as_svg
def label_curves(curves: Mapping[str, Mapping[int, float]], chance: float) -> Figure:
    """For each kind of features, the accuracy by the number of labels."""
    figure = Figure((5.6, 3.1))
    axes = figure.subplots()
    for (name, curve), marker in zip(curves.items(), "osD", strict=False):
        style: dict[str, Any] = {
            "color": COLOURS.get(name, "#444"),
            "label": TITLES.get(name, name),
        }
        axes.plot(list(curve), list(curve.values()), marker=marker, linewidth=2.5, **style)
    axes.axhline(chance, color=GREY, linestyle=":", label="chance")
    counts = sorted({count for curve in curves.values() for count in curve})
    axes.set(xscale="log", xlabel="labels", ylabel="accuracy", ylim=(0, 1.04))
    axes.set_xticks(counts, [f"{count:,}" for count in counts])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.legend(loc="outside upper center", ncols=4, columnspacing=1, handlelength=1.5)
    return figure
