"""Digits as the path of a pen: traced from MNIST's training split, or made up."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.interpolate import make_interp_spline
from skimage.morphology import skeletonize

from vcca_core.arrays import Array

# Ways to write each digit. A stroke is a run of points "xy" on a grid of 0 to 9, with y downwards.
# Commas part the strokes, and a stroke after "+" is a flourish.
FORMS = {
    0: ["50 22 15 28 59 77 84 71 40", "40 13 17 49 77 83 60 31", "60 31 15 38 69 86 82 50 22"],
    1: ["50 55 59", "60 55 49", "50 54 49", "50 55 69"],
    2: [
        "22 40 71 73 46 19, 19 59 89",
        "12 40 72 56 29 18 27 58 89",
        "21 50 72 55 28 39 88",
        "10 40 70, 70 45 19, 19 59 89",
        "33 21 50 72 46 19, 19 48 69 88",
    ],
    3: [
        "21 50 72 44, 44 75 77 49 18",
        "20 50 80, 80 62 44, 44 75 77 49 18",
        "11 40 61 53 34, 34 65 77 59 29",
    ],
    4: [
        "30 23 15, 15 55 85, 61 65 69",
        "60 33 16, 16 56 96, 60 65 69",
        "50 33 16, 16 56 86, 64 66 59",
        "20 23 35 64 73, 70 75 69",
        "40 23 16 46 85, 63 56 59",
    ],
    5: [
        "30 32 24, 24 54 76 68 39 18, 30 60 80",
        "20 22 24, 24 53 75 78 49 18, 41 60 90",
        "80 50 31 33 65 67 49 18",
        "31 33 34, 34 65 67 49 28, 50 70 90",
    ],
    6: ["60 32 16 39 68 76 55 26", "71 50 22 16 39 78 75 44 16", "50 33 27 49 77 65 46 38"],
    7: [
        "10 40 80, 80 64 49",
        "11 40 70, 70 65 59",
        "12 11 10, 10 40 80, 80 55 39",
        "10 31 51 70, 70 64 49",
        "20 50 70, 70 74 69",
    ],
    8: ["71 40 22 44 77 49 17 44 71", "50 22 44 72 50, 44 17 49 77 44", "60 31 33 66 59 28 45 71"],
    9: [
        "71 40 12 34 63 71, 71 75 69",
        "71 40 12 34 63 71, 71 75 68, +68 49 28",
        "70 31 13 44 72, 70 75 68, +68 39 18",
        "73 44 22 50 72 75 58, +58 39 19",
        "61 40 22 34 62, 61 65 68, +68 49 27",
        "71 50 21 23 54 72, 71 76 68, +68 59 29",
        "72 50 22 35 64 72, 72 76 68, +68 49 18 17",
    ],
}


@dataclass(frozen=True)
class Glyph:
    """Points along the middle of the strokes. The longer side is 1, and the centre is at 0."""

    points: Array  # (n, 2): x and y
    radii: Array  # half of the stroke's width at each point
    flourish: Array  # true of the points that an MNIST digit would not have

    def fitted(self) -> Glyph:
        low, high = self.points.min(0), self.points.max(0)
        size = max((high - low).max(), 1e-6)
        return replace(self, points=(self.points - (low + high) / 2) / size)

    def with_flourish(self, *corners: Array) -> Glyph:
        points = _path(np.array(corners))
        return Glyph(
            np.concatenate([self.points, points]),
            np.append(self.radii, np.full(len(points), np.median(self.radii))),
            np.append(self.flourish, np.ones(len(points), bool)),
        )


def any_glyph(digit: int, images: Array, random: Generator) -> Glyph:
    """`images` are MNIST's examples of this digit."""
    source = random.random()
    if source < 0.03 and digit not in (1, 9):  # in print, those two have flourishes of their own
        glyph = _printed(digit)
    elif source < (0.5 if digit == 9 else 0.3):
        glyph = _written(random.choice(FORMS[digit]), random)
    else:
        while _has_flourish(glyph := _traced(random.choice(images)), digit):
            pass
    if random.random() < {1: 0.65, 7: 0.5, 9: 0.3}.get(digit, 0) and not glyph.flourish.any():
        glyph = {1: _with_upstroke, 7: _with_crossbar, 9: _with_hook}[digit](glyph, random)
    return glyph.fitted()


def scribble(random: Generator) -> Glyph:
    """A tangle, or a lone dash."""
    tangle = random.random((random.integers(14, 24), 2))
    dash = np.column_stack([[0, 0.5, 1], random.normal(0, 0.06, 3)])
    points = _path(tangle if random.random() < 0.6 else dash)
    return Glyph(points, np.full(len(points), 0.02), np.zeros(len(points), bool)).fitted()


def distorted(glyph: Glyph, random: Generator) -> Glyph:
    """Slanted, stretched and bent, and now and then with a gap where the pen lifted."""
    turn, slant, stretch = random.normal(0, [0.09, 0.1, 0.16])
    points = glyph.points @ np.array([[np.exp(stretch), turn], [slant - turn, 1]])
    for frequency, depth in ((4, 0.022), (22, random.choice([0, 0.003, 0.008]))):
        waves = points @ random.normal(0, frequency, (2, 2)) + random.uniform(0, 7, 2)
        points = points + depth * np.sin(waves)
    gap = random.uniform(0.03, 0.09) if random.random() < 0.12 else 0
    kept = np.hypot(*(points - random.choice(points)).T) >= gap
    return Glyph(points[kept], glyph.radii[kept], glyph.flourish[kept]).fitted()


def _traced(image: Array) -> Glyph:
    mask = np.asarray(Image.fromarray(image).resize((84, 84), Image.Resampling.BICUBIC)) > 100
    rows, columns = np.nonzero(skeletonize(mask))  # type: ignore[no-untyped-call]
    size = max(np.ptp(rows), np.ptp(columns), 1)
    radii = (ndimage.distance_transform_edt(mask)[rows, columns] - 0.5) / size
    return Glyph(np.column_stack([columns, rows]), radii, np.zeros(len(rows), bool)).fitted()


def _printed(digit: int) -> Glyph:
    image = Image.new("L", (84, 84))
    ImageDraw.Draw(image).text((42, 42), str(digit), 255, ImageFont.load_default(80), "mm")
    return _traced(np.asarray(image))


def _written(form: str, random: Generator) -> Glyph:
    grid = np.indices((10, 10)).transpose(1, 2, 0) + random.normal(0, 0.3, (10, 10, 2))
    degree = 1 if random.random() < 0.15 else 2  # a mouse draws in straight runs
    paths, flourish = [], []
    for stroke in form.split(", "):
        corners = np.array([grid[int(xy[0]), int(xy[1])] for xy in stroke.lstrip("+").split()])
        paths.append(_path(corners / 9, degree))
        flourish += [stroke.startswith("+")] * len(paths[-1])
    radii = np.full(len(flourish), random.uniform(0.03, 0.08))
    return Glyph(np.concatenate(paths), radii, np.array(flourish)).fitted()


def _path(corners: Array, degree: int = 2) -> Array:
    along = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T) + 1e-6))
    curve = make_interp_spline(along, corners, min(degree, len(corners) - 1))
    points: Array = curve(np.linspace(0, along[-1], 2 + int(along[-1] * 55)))
    return points


def _has_flourish(glyph: Glyph, digit: int) -> bool:
    """True of MNIST's few 1s and 7s with more than a stem, whose extra strokes have no label."""
    if digit not in (1, 7):
        return False
    x, y = glyph.points[glyph.points[:, 1] > (-1 if digit == 1 else -0.05)].T
    return len(y) < 10 or bool(np.abs(np.polyval(np.polyfit(y, x, 2), y) - x).max() > 0.06)


def _with_upstroke(glyph: Glyph, random: Generator) -> Glyph:
    top, foot = glyph.points[[glyph.points[:, 1].argmin(), glyph.points[:, 1].argmax()]]
    lean = np.arctan2(top[0] - foot[0], foot[1] - top[1])
    length = random.uniform(0.2, 0.9)
    angle = min(max(lean, 0) + random.uniform(0.3, 0.95), 1.2 - 0.3 * length)  # flatter is a 7
    start = top + length * np.array([-np.sin(angle), np.cos(angle)])
    glyph = glyph.with_flourish(start, (start + top) / 2 + length * random.normal(0.03, 0.03), top)
    if random.random() < 0.17:
        half = np.array([random.uniform(0.15, 0.35), random.normal(0, 0.03)])
        glyph = glyph.with_flourish(foot - half, foot + half * random.uniform(0.7, 1.3))
    return glyph


def _with_crossbar(glyph: Glyph, random: Generator) -> Glyph:
    middle = glyph.points[np.abs(glyph.points[:, 1] - random.uniform(-0.03, 0.18)).argmin()]
    direction = np.array([1, random.normal(-0.08, 0.12)])
    left, right = random.uniform(0.12, 0.4, 2)
    return glyph.with_flourish(middle - left * direction, middle + right * direction)


def _with_hook(glyph: Glyph, random: Generator) -> Glyph:
    foot = glyph.points[glyph.points[:, 1].argmax()]
    reach = min(random.uniform(0.25, 0.6), foot[0] - glyph.points[:, 0].min() + 0.15)
    low = foot + np.array([-reach / 2, random.uniform(0.04, 0.12)])
    return glyph.with_flourish(foot, low, foot + np.array([-reach, random.uniform(-0.1, 0.1)]))
