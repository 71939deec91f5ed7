"""Made-up windows onto photos and drawings, each with the truth about its ink."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tools.ink_finder import surfaces
from tools.ink_finder.glyphs import Glyph, distorted, scribble
from tools.ink_finder.surfaces import X, Y, log_uniform, noise, painted
from vcca_core.arrays import Array
from vcca_core.readers.digit.network import NOTHING, SEVERAL, WINDOW

UNSURE = -100  # the class of a digit too small or too cut off to judge, which the loss skips
SHARES = {
    "close": 0.46,  # one digit, as the reader frames it in the end
    "far": 0.12,  # digits of any size in any place, as the reader first meets them
    "several": 0.08,
    "blank": 0.08,
    "clutter": 0.08,
    "lookalike": 0.12,
    "text": 0.04,
    "scribble": 0.02,
}

Glyphs = list[list[Glyph]]  # a list for each digit


@dataclass(frozen=True)
class Mark:
    """A glyph at its place in the window, in pixels."""

    points: Array
    radii: Array
    flourish: Array

    def coverage(self, thinnest: float, plain: bool = False) -> Array:
        kept = ~self.flourish if plain else slice(None)
        points, radii = self.points[kept].astype(np.float32), self.radii[kept].clip(thinnest)
        coverage = np.zeros_like(X)
        low, high = (np.clip(corner, 0, WINDOW).astype(int) for corner in bounds([self], 3))
        if len(points) and (high > low).all():
            rows, columns = slice(low[1], high[1]), slice(low[0], high[0])
            dx, dy = X[0, columns, None] - points[:, 0], Y[rows, 0, None] - points[:, 1]
            distances = np.sqrt(dy[:, None] ** 2 + dx**2)  # (rows, columns, points)
            distances -= radii.astype(np.float32)
            coverage[rows, columns] = (0.5 - distances.min(-1)).clip(0, 1)
        return coverage


def bounds(marks: list[Mark], margin: float = 0) -> tuple[Array, Array]:
    points = np.concatenate([mark.points for mark in marks])
    reach = margin + max(mark.radii.mean() for mark in marks)
    return points.min(0) - reach, points.max(0) + reach


def scene(glyphs: Glyphs, random: Generator) -> tuple[Array, Array, int]:
    """A window as (64, 64, 4) bytes, its two maps as (2, 64, 64) bytes, and its class."""
    kind = random.choice(list(SHARES), p=list(SHARES.values()))
    marks, size, label = _writing(kind, glyphs, random)
    is_photo = random.random() < 0.68 or kind in ("clutter", "lookalike")
    picture, inside = _page(marks, size, glyphs, is_photo, random)
    if kind == "clutter":
        picture = surfaces.clutter(random)
    elif kind == "lookalike":
        picture = surfaces.lookalike(random)
    elif kind == "text":
        paper, ink = surfaces.paper_and_ink(random)
        picture = painted(np.tile(paper, (*X.shape, 1)), ink, surfaces.text(random, 36))
    if is_photo:
        picture = picture * surfaces.light(random)
    colours = surfaces.saved(picture, random, coarsest=np.clip(size / 14, 1, 3))

    maps: Array = np.zeros((2, *X.shape), np.float32)
    for mark in marks if label != NOTHING else []:
        whole = mark.coverage(1.2)
        plain = mark.coverage(1.2, plain=True) if mark.flourish.any() else whole
        maps = np.maximum(maps, [whole, plain])
    window = np.dstack([colours, np.full(X.shape, 255, np.uint8)]) * inside[..., None]
    return window, (255 * maps * inside).astype(np.uint8), label


def _writing(kind: str, glyphs: Glyphs, random: Generator) -> tuple[list[Mark], float, int]:
    """The marks of a scene, their size and its class."""
    digit = int(random.choice([*range(10), 1, 7, 9]))
    middle, size = WINDOW / 2 + random.normal(0, 2, 2), random.uniform(34, 49)
    if kind in ("blank", "clutter", "lookalike", "text"):
        return [], size, NOTHING
    if kind == "scribble":
        return [_placed(scribble(random), middle, size, random.uniform(0.01, 0.03))], size, NOTHING

    weight = None if random.random() < 0.25 else log_uniform(random, 0.006, 0.09)
    if kind == "close" and random.random() < 0.08:
        weight = random.uniform(0.07, 0.13)
    if kind == "close":
        return [_placed(_pick(glyphs[digit], random), middle, size, weight)], size, digit
    count = random.choice([2, 2, 2, 3, 4] if kind == "several" else [1, 1, 1, 1, 2, 3])
    row, end = [], 0.0
    axis = 0 if random.random() < 0.85 else 1
    for _ in range(count):
        glyph = _pick(glyphs[random.integers(10)], random)
        scale, centre = random.uniform(0.8, 1.1), random.normal(0, 0.08, 2)
        extent = scale * np.ptp(glyph.points[:, axis])
        centre[axis] = end + extent / 2
        end += extent + 2 * (weight or 0.06) + log_uniform(random, 0.03, 0.6)
        row.append((glyph, centre, scale))
    if kind == "several":
        size /= max(1, 0.9 * end)
    else:
        size = log_uniform(random, 5.5, 66)
        middle = WINDOW / 2 + random.uniform(-1, 1, 2) * max(6, 32 - size / 2)
    middle[axis] -= size * (row[-1][1][axis] + extent / 2) / 2
    marks = [_placed(g, middle + size * centre, size * scale, weight) for g, centre, scale in row]
    return marks, size, SEVERAL if kind == "several" else UNSURE


def _pick(glyphs: list[Glyph], random: Generator) -> Glyph:
    return distorted(glyphs[random.integers(len(glyphs))], random)


def _placed(glyph: Glyph, centre: Array, size: float, weight: float | None) -> Mark:
    """`weight` is the pen's radius as a share of the size. None keeps the glyph's own."""
    radii = glyph.radii if weight is None else np.full(len(glyph.radii), weight)
    size /= 1 + 2 * radii.mean()
    every = slice(None, None, max(1, int(30 / size), int(radii.mean() * 35)))
    return Mark(centre + size * glyph.points[every], size * radii[every], glyph.flourish[every])


def _page(
    marks: list[Mark], size: float, glyphs: Glyphs, is_photo: bool, random: Generator
) -> tuple[Array, Array]:
    """The marks on paper among all that is not a digit, and which pixels are within the frame."""
    paper, ink = surfaces.paper_and_ink(random)
    picture = np.tile(paper.astype(np.float32), (*X.shape, 1))
    low, high = bounds(marks) if marks else (random.uniform(5, 22, 2), random.uniform(42, 59, 2))
    width = 2 * float(marks[0].radii.mean()) if marks else log_uniform(random, 1.5, 9)
    # A line thinner than a pixel reaches the network as a faint line one pixel wide.
    opacity = min(1, width) * (log_uniform(random, 0.04, 1) if width < 1.3 and not is_photo else 1)
    full = float(np.abs(ink - paper).max())
    contrast = max(opacity * full, 0.08 if is_photo else 0.015)
    faded = paper + contrast / full * (ink - paper)
    clear = np.maximum.reduce([low[0] - X, X - high[0], low[1] - Y, Y - high[1]])

    if random.random() < (0.35 if is_photo else 0.06) + (0 if marks else 0.25):
        colour = (faded + random.normal(0, 0.3 * contrast, 3)).clip(0, 1)
        widest = min(width, 2.2) if marks else width
        strength = min(1, log_uniform(random, 0.15, 1.3))
        picture = painted(picture, colour, strength * surfaces.ruling(random, widest))
    if random.random() < 0.25:
        picture = painted(picture, faded, surfaces.specks(random))
    if not marks and random.random() < 0.25:
        picture = painted(picture, faded, surfaces.blots(random))
    if is_photo and random.random() < 0.06:  # writing on the back shows through
        picture = painted(
            picture, faded, 0.2 * random.random() * surfaces.text(random, 36)[:, ::-1]
        )
    if marks and size > 25 and random.random() < 0.03:  # a caption
        picture = painted(picture, faded, surfaces.text(random, 5) * (clear > 4))

    pressure = np.ones_like(X)
    if is_photo and random.random() < 0.6:
        depth = random.uniform(0.05, 0.35)
        pressure = (1 - depth + depth * noise(random, 1.5, 16)).clip(0.08, 1)
    for mark in marks:
        picture = painted(picture, faded, pressure * mark.coverage(0.55))

    margins = np.array([log_uniform(random, 1, 40) - 2 for _ in range(4)])
    if marks and size > 30 and random.random() < (0.55 if width > 5 else 0.15):
        margins = random.uniform(-1, 1.5, 4) * random.random()
    elif random.random() < 0.6:
        margins[:] = WINDOW
    (left, top), (right, bottom) = low - margins[:2], high + margins[2:]
    depths = [X - left, Y - top, right - X, bottom - Y]
    inside = np.minimum.reduce(depths) > -0.5
    for side in np.flatnonzero((margins > 3) & (margins < 20)):
        if random.random() < 0.13:  # the side of a form's box, or a scanner's dark edge
            line = depths[side] - random.uniform(0, margins[side] - 3) * random.integers(2)
            picture = painted(picture, faded, (random.uniform(0.8, 2) - np.abs(line)).clip(0, 1))
        elif marks and random.random() < 0.06:  # a sliver of the next digit
            glyph, axis = _pick(glyphs[random.integers(10)], random), side % 2
            centre = (low + high) / 2 + random.normal(0, 6, 2)
            beyond = size * np.ptp(glyph.points[:, axis]) / 2 - min(4, margins[side] - 3)
            centre[axis] = (left, top, right, bottom)[side] + (beyond if side > 1 else -beyond)
            sliver = _placed(glyph, centre, size, width / 2 / size)
            picture = painted(picture, faded, sliver.coverage(0.55))

    if is_photo and random.random() < 0.25:
        picture = painted(picture, surfaces.clutter(random), _desk(low, high, random))
    if is_photo:
        grain = min(0.1, contrast * log_uniform(random, 0.005, 0.22))
        picture = picture + grain * noise(random, 0.8, 3.5)[..., None]
        picture += grain * random.random() ** 2 * random.standard_normal(picture.shape, np.float32)
    return picture, inside


def _desk(low: Array, high: Array, random: Generator) -> Array:
    """What lies beyond a sheet that holds the box from `low` to `high`."""
    angle, coverage = random.normal(0, 0.25), np.zeros_like(X)
    for side in range(4):
        distance = surfaces.across(random, angle + side * np.pi / 2)
        corners = np.clip([low, high], 0, WINDOW - 1).astype(int)
        edge = distance[np.ix_(corners[:, 1], corners[:, 0])].max() + log_uniform(random, 1.5, 40)
        coverage = np.maximum(coverage, (distance - edge).clip(0, 1))
    return coverage
