"""The figures of a report on two tables: arrays and names in, SVG out. Names stay text."""

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from vcca_core.analysis.assessment.result import Score
from vcca_core.arrays import Array
from vcca_core.reports.colours import PRIVATE_COLOUR, SHADES, SHARED_COLOUR, Colouring

VIEW_COLOURS = "#0b7a6e", "#832db6"
TOP_COLUMNS = 4  # of each view
_NAMED = 8  # columns of each view, around the circle
_GREY = "#5b5f66"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "vcca",
    "text.parse_math": False,
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.constrained_layout.h_pad": 0.08,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}
_drawing = threading.Lock()  # matplotlib's style belongs to the whole process


def as_figure[**P](draw: Callable[P, Figure], *arguments: P.args, **options: P.kwargs) -> Figure:
    """In the same style, as a figure that a notebook shows by itself."""
    with _drawing, mpl.rc_context(_STYLE):
        figure = draw(*arguments, **options)
    vars(figure)["_repr_png_"] = partial(_png, figure)
    return figure


def _png(figure: Figure) -> bytes:
    figure.savefig(content := io.BytesIO(), format="png")
    return content.getvalue()


def as_svg[**P](draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def drawn(*arguments: P.args, **options: P.kwargs) -> str:
        with _drawing, mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the reader's own fonts draw the text
            draw(*arguments, **options).savefig(
                text := io.StringIO(), format="svg", metadata={"Date": None}
            )
        return text.getvalue()[text.getvalue().index("<svg") :]

    return drawn


@as_svg
def shares(panels: Mapping[str, Mapping[str, float]], axis: str) -> Figure:
    """In each panel a bar for each factor, in the colour of what is shared or private."""
    count = max(map(len, panels.values()))
    figure = Figure((3.2 * len(panels) + 0.6, 1.4 + 0.27 * count))
    grid = figure.subplots(1, len(panels), sharex=True, squeeze=False)[0]
    for axes, (title, values) in zip(grid, panels.items(), strict=True):
        colours = [SHARED_COLOUR if name.startswith("z") else PRIVATE_COLOUR for name in values]
        bars = _bars(axes, list(values), list(values.values()), colours)
        axes.bar_label(bars, fmt="{:.0%}", padding=3)
        axes.set(title=_short(title, 26), xlabel=axis, ylim=(count - 0.4, -0.6))
        axes.margins(x=0.2)
        _in_percent(axes)
    _legend(figure, {"shared (z)": SHARED_COLOUR, "private (h)": PRIVATE_COLOUR})
    return figure


@as_svg
def top_columns(
    factors: Sequence[str], loadings: Sequence[Mapping[str, Array]], names: Sequence[Sequence[str]]
) -> Figure:
    across = min(len(factors), 2)
    down = -(-len(factors) // across)
    figure = Figure((3.6 * across, 0.6 + 2.1 * down))
    for place, factor in enumerate(factors, 1):
        views = [index for index, view in enumerate(loadings) if factor in view]
        top = [
            (names[index][column], loadings[index][factor][column], VIEW_COLOURS[index])
            for index in views
            for column in np.argsort(-abs(loadings[index][factor]))[: 2 * TOP_COLUMNS // len(views)]
        ]
        axes = figure.add_subplot(down, across, place)
        _bars(axes, *map(list, zip(*top, strict=True)))
        axes.axvline(0, color=_GREY, linewidth=0.8)
        axes.set(title=factor, xlim=(-1, 1), xticks=(-1, 0, 1), ylim=(2 * TOP_COLUMNS - 0.4, -0.6))
    _legend(figure, dict(zip(("view 1", "view 2"), VIEW_COLOURS, strict=True)))
    return figure


@as_svg
def rows_on_factors(values: Sequence[tuple[str, Array]], colours: Colouring, name: str) -> Figure:
    figure = Figure((6.6, 4.8))
    axes, ((across, x), (up, y)) = figure.subplots(), values
    size = float(np.clip(9000 / len(x), 8, 40))
    axes.scatter(x, y, size, np.array(colours.palette)[colours.shades], alpha=0.85, linewidths=0)
    axes.set(xlabel=across, ylabel=up)
    if len(colours.legend) == len(colours.palette):
        _legend(figure, colours.key, "outside right upper", _short(name))
    else:
        bar = figure.colorbar(
            ScalarMappable(cmap=ListedColormap(SHADES)), ax=axes, label=_short(name)
        )
        bar.set_ticks([0, 1], labels=colours.legend)
    return figure


@as_svg
def correlation_circle(
    factors: Sequence[str], loadings: Sequence[Mapping[str, Array]], names: Sequence[Sequence[str]]
) -> Figure:
    """The columns of each view that lie furthest out are named, on either side of the circle."""
    figure = Figure((7.2, 4.9))
    axes, named = figure.subplots(), []
    for view, columns, colour in zip(loadings, names, VIEW_COLOURS, strict=True):
        x, y = (view.get(factor, np.zeros(len(columns))) for factor in factors)
        outermost = np.argsort(-np.hypot(x, y))[:500]
        axes.scatter(x[outermost], y[outermost], 14, colour, alpha=0.7, linewidths=0)
        named += [(y[c], x[c], columns[c], colour) for c in outermost[:_NAMED] if x[c] or y[c]]
    for side, alignment in ((-1, "right"), (1, "left")):
        mine = sorted(spot for spot in named if (spot[1] < 0) == (side < 0))
        heights = np.linspace(-1, 1, len(mine) + 2)[1:-1] * min(len(mine) / 6, 1.15)
        for (up, across, name, colour), height in zip(mine, heights, strict=True):
            axes.plot([across, 1.05 * side], [up, height], color=colour, alpha=0.4, linewidth=0.6)
            axes.text(
                1.07 * side, height, _short(name), color=colour, size=9, ha=alignment, va="center"
            )
    for radius in (0.5, 1):
        axes.add_patch(Circle((0, 0), radius, fill=False, color=_GREY, linewidth=0.8))
    ticks = (-1, -0.5, 0, 0.5, 1)
    axes.set(xlim=(-1.9, 1.9), ylim=(-1.1, 1.1), xticks=ticks, yticks=ticks, aspect="equal")
    axes.set(xlabel=f"correlation with {factors[0]}", ylabel=f"correlation with {factors[1]}")
    _legend(figure, dict(zip(("view 1", "view 2"), VIEW_COLOURS, strict=True)))
    return figure


@as_svg
def scores(tasks: Mapping[str, Mapping[str, Score]]) -> Figure:
    """For each task, each kind of features with its interval, beside the chance level."""
    heights = [len(found) + 1 for found in tasks.values()]
    figure = Figure((6.6, 0.5 + 0.3 * sum(heights) + 0.4 * len(tasks)))
    grid = figure.subplots(len(tasks), height_ratios=heights, squeeze=False)[:, 0]
    for axes, (title, found) in zip(grid, tasks.items(), strict=True):
        for place, score in enumerate(found.values()):
            colour = {"z": SHARED_COLOUR, "h": PRIVATE_COLOUR}.get(score.features[0], _GREY)
            axes.plot([score.low, score.high], [place] * 2, color=colour)
            axes.plot(score.score, place, "o", color=colour)
        if np.isfinite(chance := next(iter(found.values())).chance):
            axes.axvline(chance, color=_GREY, linestyle=":")
        axes.set_yticks(range(len(found)), list(found))
        axes.set(title=title, ylim=(len(found) - 0.4, -0.6))
    has_h = any("h_x" in found for found in tasks.values())
    private = {"private (h_x)": PRIVATE_COLOUR} if has_h else {}
    _legend(figure, {"shared (z)": SHARED_COLOUR, **private, "baseline": _GREY})
    return figure


@as_svg
def column_fractions(views: Mapping[str, Sequence[tuple[str, float, float]]]) -> Figure:
    count = max(map(len, views.values()))
    figure = Figure((7.2, 1.4 + 0.24 * count))
    for axes, (title, columns) in zip(
        figure.subplots(1, len(views), squeeze=False)[0], views.items(), strict=True
    ):
        names, shared, private = map(list, zip(*columns, strict=True))
        _bars(axes, names, shared, SHARED_COLOUR)
        axes.barh(range(len(names)), private, left=shared, color=PRIVATE_COLOUR)
        axes.set(title=_short(title, 22), xlim=(0, 1), ylim=(count - 0.4, -0.6))
        _in_percent(axes)
    _legend(figure, {"shared": SHARED_COLOUR, "private": PRIVATE_COLOUR})
    return figure


def _bars(
    axes: Axes, names: list[str], lengths: list[float], colours: str | list[str]
) -> mpl.container.BarContainer:
    axes.set_yticks(range(len(names)), map(_short, names))
    return axes.barh(range(len(names)), lengths, color=colours)


def _in_percent(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def _legend(
    figure: Figure, key: Mapping[str, str], place: Any = "outside lower center", title: str = ""
) -> None:
    marks = [mpl.patches.Patch(color=colour) for colour in key.values()]
    across = len(key) if "lower" in place else 1
    figure.legend(
        marks, [_short(name) for name in key], loc=place, ncols=across, title=title or None
    )


def _short(name: str, length: int = 20) -> str:
    """Without its middle, as long names often differ only at the end."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= length else f"{name[: length - 8]}…{name[-7:]}"
