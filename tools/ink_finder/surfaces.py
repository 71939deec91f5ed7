"""What a made-up picture holds besides its digits: paper, print, clutter, light and the camera.

Pictures are (64, 64, 3) floats in [0, 1], and coverages are (64, 64).
"""

import io
import string
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

from vcca_core.arrays import Array
from vcca_core.readers.digit.network import WINDOW

Y, X = np.indices((WINDOW, WINDOW), np.float32)
_SHEET = 512  # the side of the textures and pages from which windows are cut


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def painted(picture: Array, colour: Array, coverage: Array) -> Array:
    result: Array = picture + coverage[..., None] * (colour.astype(np.float32) - picture)
    return result


def paper_and_ink(random: Generator) -> tuple[Array, Array]:
    kind = random.random()
    if kind < 0.2:  # any two colours, which may be equally bright
        while np.abs(np.subtract(*(colours := random.random((2, 3))))).max() < 0.3:
            pass
        return colours[0], colours[1]
    paper = (random.uniform(0.6, 1.1) + random.normal(0, 0.03, 3)).clip(0, 1)
    tint = random.random(3) * random.choice([0, 0.2, 0.6, 1])
    ink = paper * (tint + (1 - tint) * random.choice([0, 0.15, 0.4, 0.7]))
    ink = ink if (paper - ink).max() > 0.15 else 0.6 * paper
    return (1 - paper, 1 - ink) if kind < 0.38 else (paper, ink)


def noise(random: Generator, low: float, high: float) -> Array:
    """A field of unit variance, whose blobs are between `low` and `high` pixels across."""
    scale = log_uniform(random, low, high)
    stretch = log_uniform(random, 1, 8) if random.random() < 0.2 else 1
    return _cut(_noise_sheet(), random.uniform(0, 7), 3 / scale, 3 / scale / stretch, random)


def across(random: Generator, angle: float) -> Array:
    """The signed distance from a slightly bent line through the middle of the window."""
    x, y, cos, sin = X - WINDOW / 2, Y - WINDOW / 2, float(np.cos(angle)), float(np.sin(angle))
    return x * cos + y * sin + random.normal(0, 3e-4) * (y * cos - x * sin) ** 2


def ruling(random: Generator, widest: float) -> Array:
    """Lined, squared or dotted paper."""
    period, angle = log_uniform(random, 4, 110), random.normal(0, random.choice([0.01, 0.2]))
    width = min(random.uniform(0.7, max(1, widest)), period / 5)
    lines = []
    for turn in (np.pi / 2, 0):
        offset = (across(random, angle + turn) + random.uniform(0, period)) % period - period / 2
        lines.append((width / 2 + 0.5 - np.abs(offset)).clip(0, 1))
    kinds = [lines[0], lines[1], np.maximum(*lines), lines[0] * lines[1]]
    chosen: Array = kinds[random.choice(4, p=[0.42, 0.06, 0.46, 0.06])]
    return chosen


def specks(random: Generator) -> Array:
    coverage = np.zeros_like(X)
    for x, y in random.uniform(0, WINDOW, (random.choice([1, 1, 2, 4, 9]), 2)).tolist():
        radius = log_uniform(random, 0.3, 2.2)
        coverage = np.maximum(coverage, (radius + 0.5 - np.hypot(X - x, Y - y)).clip(0, 1))
    return coverage


def blots(random: Generator) -> Array:
    """A few specks seen from close by."""
    radius = log_uniform(random, 2, 14)
    centres = random.uniform(8 + radius, WINDOW - 8 - radius, (random.integers(1, 5), 2))
    distance = np.min([np.hypot(X - x, Y - y) for x, y in centres.tolist()], axis=0)
    coverage: Array = ((radius - distance) / random.uniform(1, 4) + 0.5).clip(0, 1)
    return coverage


def text(random: Generator, largest: float) -> Array:
    """Lines of print whose letters are up to `largest` pixels high."""
    step, angle = 14 / log_uniform(random, 2.5, largest), random.normal(0, 0.08)
    page = _page(int(random.integers(4)))
    shrink = max(1, int(step))
    page = page.reduce(shrink) if shrink > 1 else page
    return _cut(page, angle, step / shrink * random.uniform(0.8, 1.2), step / shrink, random) / 255


def clutter(random: Generator, busy: bool = False) -> Array:
    """Overlapping shapes, streaks and textures of all sizes: a stand-in for any other photo."""
    side = 2 * WINDOW
    base, variety = random.random(3) * 0.5 + random.random() * 0.5, log_uniform(random, 0.06, 0.5)
    count = int(log_uniform(random, 20 if busy else 2, 90))
    variety = max(variety, 0.13 * busy)
    shades = random.normal(0, variety, (count, 1)) + random.normal(0, variety / 3, (count, 3))
    colours = [tuple(colour) for colour in ((base + shades).clip(0, 1) * 255).astype(int).tolist()]
    image = Image.new("RGB", (side, side), colours[0])
    pen = ImageDraw.Draw(image)
    for colour in colours[1:]:
        size, kind = log_uniform(random, 4, 90), random.random()
        corners = random.uniform(0, side, 2) + random.normal(0, size / 2, (4, 2))
        box = np.append(corners.min(0), corners.max(0)).tolist()
        if kind < 0.1 and count > 12:
            start, end = random.uniform(0, 360, 2)
            pen.arc(box, start, end, colour, 3)
        elif kind < 0.4:
            pen.ellipse(box, colour)
        elif kind < 0.75 or count < 12:  # a lone streak would be a 1
            pen.polygon(corners[: random.integers(3, 5)].ravel().tolist(), colour)
        else:
            pen.line(corners[: random.integers(2, 4)].ravel().tolist(), colour, 1 + int(size) % 7)
    pixels = np.asarray(image.reduce(2), np.float32) / 255
    if random.random() < 0.5:
        bend = random.uniform(0.5, 4)
        rows, columns = (
            (axis + bend * noise(random, 6, 30)).clip(0, WINDOW - 1).astype(int) for axis in (Y, X)
        )
        pixels = pixels[rows, columns]
    for low, high in ((1, 4), (4, 30)):
        field = noise(random, low, high)
        field = np.abs(field) if random.random() < 0.3 else field  # creases and veins
        pixels = pixels + log_uniform(random, 0.005, 0.15) * field[..., None]
    return pixels


def lookalike(random: Generator) -> Array:
    """Clutter round a streak, a rim or a crease: what the reader closes in on in such a photo."""
    side = 2 * WINDOW
    image = Image.new("L", (side, side))
    pen, width = ImageDraw.Draw(image), int(log_uniform(random, 2, 18))
    corners = side / 2 + random.uniform(-42, 42, (random.integers(2, 5), 2))
    corners[[0, -1], 1] = side / 2 - 42, side / 2 + 42
    if random.random() < 0.35:
        x, y = random.uniform(22, 44, 2)
        start = random.uniform(0, 360)
        box = side / 2 + np.array([-x, -y, x, y])
        pen.arc(box.tolist(), start, start + random.uniform(120, 480), 255, width)
    else:
        pen.line(corners.ravel().tolist(), 255, width, "curve")
    image = image.reduce(2).filter(ImageFilter.GaussianBlur(log_uniform(random, 0.3, 2)))
    shape = np.asarray(image, np.float32) / 255
    shape = shape * (0.8 + random.uniform(0.05, 0.4) * noise(random, 5, 30)).clip(0, 1)
    picture = clutter(random, busy=True)
    if random.random() < 0.4:  # lit from one side
        relief = shape - np.roll(shape, random.integers(-3, 4, 2).tolist(), (0, 1))
        picture = picture + random.uniform(0.1, 0.4) * relief[..., None]
    shade = random.choice([-1, 1]) * random.uniform(1.5, 4) * picture.std((0, 1)).mean()
    colour = picture.mean((0, 1)) + shade * random.normal(1, 0.25, 3)
    return painted(picture, colour.clip(0, 1), shape)


def light(random: Generator) -> Array:
    """Uneven light, and often the edge of a shadow."""
    brightness = 1 + log_uniform(random, 0.003, 0.08) * noise(random, 25, 90)
    if random.random() < 0.4:
        edge = across(random, random.uniform(0, 7)) + random.uniform(-25, 25)
        edge = edge + random.uniform(0, 6) * noise(random, 20, 60)
        shade = 0.5 + 0.5 * np.tanh(edge / log_uniform(random, 0.4, 14))
        brightness = brightness * (1 - random.uniform(0.1, 0.65) * shade)
    return brightness[..., None]


def saved(picture: Array, random: Generator, coarsest: float) -> Array:
    """As bytes, after any blur, JPEG compression, or enlargement by up to `coarsest` times."""
    image = Image.fromarray((picture.clip(0, 1) * 255 + 0.5).astype(np.uint8))
    if random.random() < 0.3:
        image = image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.45 * coarsest + 0.3)))
    if random.random() < 0.2:
        side = int(WINDOW / random.uniform(1, coarsest))
        image = image.resize((side, side), Image.Resampling.BOX)
    if random.random() < 0.25:
        file = io.BytesIO()
        quality, subsampling = int(random.integers(40, 96)), int(random.integers(3))
        image.save(file, "JPEG", quality=quality, subsampling=subsampling)
        image = Image.open(file)
    return np.asarray(image.resize((WINDOW, WINDOW), Image.Resampling.BILINEAR))


def _cut(
    sheet: Image.Image, angle: float, step_x: float, step_y: float, random: Generator
) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    axes = np.array([[cos * step_x, sin * step_x], [-sin * step_y, cos * step_y]])
    origin = sheet.width * random.uniform(0.27, 0.73, 2) - axes.sum(1) * WINDOW / 2
    matrix = np.column_stack([axes, origin]).ravel().tolist()
    window = sheet.transform(X.shape, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return np.asarray(window, np.float32)


@cache
def _noise_sheet() -> Image.Image:
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(_SHEET, _SHEET)), 1.2)
    return Image.fromarray((field / field.std()).astype(np.float32))


@cache
def _page(style: int) -> Image.Image:
    random, page = np.random.default_rng(style), Image.new("L", (_SHEET, _SHEET))
    letters = list(3 * string.ascii_lowercase + string.ascii_uppercase + 14 * " " + ".,")
    lines = "\n".join("".join(random.choice(letters, 60)) for _ in range(30))
    font = ImageFont.load_default(22)
    ImageDraw.Draw(page).text((0, 0), lines, 255, font, spacing=4 * style, stroke_width=style % 2)
    return page
