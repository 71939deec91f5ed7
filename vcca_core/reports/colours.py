"""Colours that mean the same everywhere, and which of them each point of a map has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import ImageColor

from vcca_core.arrays import Array
from vcca_core.datasets.base import DataSet
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.pairs import Pairs


def colour_ramp(colours: Sequence[str], steps: int) -> Array:  # (steps, 3) bytes
    stops = np.array([ImageColor.getrgb(colour) for colour in colours])
    places = np.linspace(0, len(stops) - 1, steps)
    channels = [np.interp(places, range(len(stops)), channel) for channel in stops.T]
    return np.stack(channels, 1).round().astype(np.uint8)


SHARED_COLOUR = "#2f7de1"
PRIVATE_COLOUR = "#d9700a"
GREY = "#94a4a2"
# Petroff's ten colours (2021), which stay apart under the common kinds of colour blindness.
CLASS_COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
# Viridis without its ends, which vanish on a dark or a light page.
RAMP = ("#46479a", "#2e6f8e", "#21918c", "#35b779", "#90d743", "#e8c920")
SHADES = [f"#{bytes(rgb).hex()}" for rgb in colour_ramp(RAMP, 32)]
WHEEL = ("#e5484d", "#d9c014", "#30b84a", "#17bccb", "#4c5df0", "#d44be0")  # hues, from red
HEAT = ("#000004", "#51127c", "#b73779", "#fc8961", "#fcfdbf")


@dataclass(frozen=True)
class Colouring:
    shades: Array  # for each point, an index into the palette
    palette: Sequence[str]
    legend: Sequence[str]  # a name for each colour or, for a ramp, for its two ends
    on_top: int | None = None  # a rare shade that the others must not bury

    @property
    def key(self) -> dict[str, str]:
        """The colour of each name in the legend."""
        named = len(self.legend) == len(self.palette)
        colours = self.palette if named else (SHADES[0], SHADES[-1])
        return dict(zip(self.legend, colours, strict=True))


def by_factor(factor: Factor, values: Array) -> Colouring:
    if factor.kind == "class":
        return by_class(values, factor.classes)
    if factor.kind == "tags":
        return by_number(values.sum(1))
    if factor.goes_round(values):
        shades = (values * len(WHEEL) / 360).round().astype(int) % len(WHEEL)
        return Colouring(shades, WHEEL, [f"{360 * n // len(WHEEL)}°" for n in range(len(WHEEL))])
    return by_number(values, "°" if factor.kind == "angle" else "")


def by_class(places: Array, names: Sequence[str]) -> Colouring:
    """Of many classes, the commonest get a colour of their own. -1 is an unknown one."""
    if (places < 0).any():
        places, names = places % (len(names) + 1), [*names, "unknown"]
    if len(names) <= len(CLASS_COLOURS):
        return Colouring(places, CLASS_COLOURS[: len(names)], names)
    palette = [colour for colour in CLASS_COLOURS if colour != GREY]
    ranked = np.argsort(-np.bincount(places, minlength=len(names)), kind="stable")
    legend = [*(names[place] for place in ranked[: len(palette)].tolist()), "others"]
    return Colouring(np.argsort(ranked)[places].clip(max=len(palette)), [*palette, GREY], legend)


def by_number(values: Array, unit: str = "") -> Colouring:
    """A ramp, unless there are few different ones. An unknown one is grey."""
    known = np.isfinite(values)
    distinct = np.unique(values[known])
    if len(distinct) < len(CLASS_COLOURS):
        places = np.where(known, np.searchsorted(distinct, values), -1)
        return by_class(places, [f"{value:g}{unit}" for value in distinct])
    ends = np.percentile(values[known], [2, 98])
    shades = np.where(known, np.interp(values, ends, [0, len(SHADES) - 1]).round(), len(SHADES))
    palette = SHADES if known.all() else [*SHADES, GREY]
    low, high = (f"{end:.3g}{unit}" if abs(end) < 999 else f"{end:,.0f}{unit}" for end in ends)
    return Colouring(
        shades.astype(int), palette, [low, high if known.all() else f"{high}; unknown"]
    )


def by_mistake(wrong: Array) -> Colouring:
    return Colouring(wrong, (GREY, "#e42536"), ["read right", "misread"], on_top=1)


def colourable(dataset: DataSet, rows: Pairs) -> dict[str, Callable[[], tuple[Factor, Array]]]:
    """What a map can be coloured by: the factors, and what each view can tell of a row."""

    def factor(known: Factor) -> tuple[Factor, Array]:
        return known, rows.factors[known.name]

    def measure(name: str, index: int, place: int) -> tuple[Factor, Array]:
        values = dataset.views[index].measure(place, rows.views[index])
        return Factor(name, "number"), values

    found = {f.heading or f.name.capitalize(): partial(factor, f) for f in dataset.factors}
    for index, view in enumerate(dataset.views):
        for place, name in enumerate(view.measures()):
            label = f"{name} (view {index + 1})"
            found[label] = partial(measure, label, index, place)
    return dict(found)
