"""Finding the digit's ink in a picture.

Ink is whatever is narrow and darker (or lighter) than the paper on both sides of it, which a
shadow or the edge of a desk is not. A first look at the whole frame finds the likeliest mark. A
second, close look traces it, at the same size however small it was in the frame.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from vcca_core.arrays import Array
from vcca_core.readers.digit.ruling import without_ruling

OVERVIEW, CLOSE_UP = 800, 200  # the longer side, in pixels, of each look
MIN_CONTRAST = 0.04
MIN_SIZE = 7  # pixels of the original
MIN_SLENDERNESS = 1.4  # area over squared thickness: about 0.8 for a blot, 3 for a fat 1

NO_INK = "No ink was found in this image. Write one digit, clearly, on a plain background."
_EIGHT_WAYS = np.ones((3, 3), bool)

Box = tuple[slice, slice]


@dataclass(frozen=True)
class Mark:
    box: Box
    mask: Array  # within the box
    score: float


def find_ink(image: Image.Image) -> Array:
    """The digit's box, as ink from 0 to 1."""
    if min(image.size) < 3:
        raise ValueError(NO_INK)
    overview = _resized(image, int(np.clip(max(image.size), CLOSE_UP, OVERVIEW)))
    found = []
    for light in (False, True):
        tone = _tone(overview, light)
        ink = _ink(tone)
        found += [(mark, light) for mark in _marks(ink, tone, _noise_floor(ink))]
    if not found:
        raise ValueError(NO_INK)
    mark, light = max(found, key=lambda pair: pair[0].score)

    zoom = max(image.size) / max(overview.shape[:2])
    box = _with_neighbours(mark, [other for other, side in found if side == light])
    rows, columns = _widened(box, 0.4, overview.shape)
    corners = np.array([columns.start, rows.start, columns.stop, rows.stop]) * zoom
    left, top, right, bottom = np.minimum(corners, image.size * 2).tolist()
    close_up = _resized(image, CLOSE_UP, (left, top, right, bottom))
    digit = _trace(_tone(close_up, light))
    height, width = np.multiply(digit.shape, max(right - left, bottom - top) / CLOSE_UP)
    if max(height, width) < MIN_SIZE or width > 3 * height:  # a speck, or a line or an edge
        raise ValueError(NO_INK)
    return digit


def _with_neighbours(mark: Mark, others: list[Mark]) -> Box:
    """The box of a mark and of the loose strokes beside it, such as the bar of a 5."""
    reach = max(mark.mask.shape) / 3
    boxes = [
        other.box
        for other in others
        if other.score > mark.score / 8
        and max(other.mask.shape) < 2.5 * max(mark.mask.shape)
        and all(
            a.start - reach < b.stop and b.start - reach < a.stop
            for a, b in zip(mark.box, other.box, strict=True)
        )
    ]
    rows, columns = (
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*boxes, strict=True)
    )
    return rows, columns


def _resized(
    image: Image.Image, longer: int, box: tuple[float, float, float, float] | None = None
) -> Array:
    left, top, right, bottom = box = box or (0, 0, *image.size)
    scale = longer / max(right - left, bottom - top)
    size = max(3, round((right - left) * scale)), max(3, round((bottom - top) * scale))
    small = image.resize(size, Image.Resampling.BILINEAR, box, reducing_gap=1.5)
    return np.asarray(small)


def _tone(colours: Array, light_ink: bool) -> Array:
    """One grey in which ink is dark. The weakest channel counts most, so that yellow shows."""
    red, green, blue = (~colours if light_ink else colours).transpose(2, 0, 1).astype(np.float32)
    tone: Array = (np.minimum(np.minimum(red, green), blue) + (red + green + blue) / 3) / 510
    return tone


def _ink(tone: Array) -> Array:
    """How far each pixel falls short of the paper around it."""
    height, width = tone.shape
    block = max(height, width) // 100
    reach = 35  # blocks: a third of the frame, wider than any stroke
    coarse = np.pad(tone, ((0, -height % block), (0, -width % block)), "edge")
    coarse = np.maximum.reduce([coarse[i::block] for i in range(block)])
    coarse = np.maximum.reduce([coarse[:, i::block] for i in range(block)])
    # A morphological closing. Its wider second half keeps the paper inside a shadow's edge.
    coarse = ndimage.maximum_filter(np.pad(coarse, reach, "edge"), reach)
    coarse = ndimage.minimum_filter(coarse, reach + 2)[reach:-reach, reach:-reach]
    paper = coarse.repeat(block, 0).repeat(block, 1)[:height, :width]
    ink = ndimage.gaussian_filter(_contrast(paper, tone).clip(0), 0.7, radius=1)
    return without_ruling((ink - np.median(ink[::3, ::3])).clip(0))


def _contrast(paper: Array, tone: Array) -> Array:
    """Relative to the paper, because shade dims both."""
    contrast: Array = (paper - tone) / (paper + 0.2)
    return contrast


def _noise_floor(ink: Array) -> float:
    """Above the grain of the paper. Half of the ink map is zero, so this quantile is its spread."""
    return max(MIN_CONTRAST, 6 * float(np.quantile(ink[::3, ::3], 0.62)) / 0.3)


def _marks(ink: Array, tone: Array, floor: float) -> list[Mark]:
    """The largest groups of ink, traced at two depths in case something darker is in view."""
    peak = float(ink.max())
    if peak < min(floor, 0.5):
        return []
    marks = []
    for level in {0.45 * peak, min(0.45 * peak, max(0.2 * peak, floor / 2))}:
        mask = ink > level
        groups, _ = ndimage.label(ndimage.maximum_filter(mask, max(ink.shape) // 40))
        areas, boxes = np.bincount(groups[mask]), ndimage.find_objects(groups)
        for group in np.argsort(-areas)[: min(6, len(boxes))]:
            box = boxes[group - 1]
            inside = mask[box] & (groups[box] == group)
            marks.append(Mark(box, inside, _score(box, inside, tone)))
    return [mark for mark in marks if mark.score > 0]


def _score(box: Box, mask: Array, tone: Array) -> float:
    """High for a mark that is large, slender, clear of the edges and unlike its surroundings."""
    bare = tone.copy()
    bare[box][mask] = np.nan
    around = bare[_widened(box, 0.3, tone.shape)]
    skip = max(1, max(around.shape) // 60)
    around = around[::skip, ::skip]
    if np.isnan(around).all():
        return 0.0
    # Ink is darker than even the shaded part of its surroundings; the hole of a 0 is not.
    contrasts = _contrast(np.nanquantile(around, [0.25, 0.5]), tone[box][mask].mean())
    contrast = contrasts.clip(0) @ [0.85, 0.15]
    thickness = _thickness(mask)
    stroke_like = np.clip((max(mask.shape) / thickness - 2) / 3, 0.05, 1)
    if mask.mean() > 0.55 and min(mask.shape) > max(mask.shape) / 2:  # a sheet, not a stroke
        stroke_like /= 5
    rows, columns = box
    edges = (
        (rows.start == 0 and mask[0].any())
        + (columns.start == 0 and mask[:, 0].any())
        + (rows.stop == tone.shape[0] and mask[-1].any())
        + (columns.stop == tone.shape[1] and mask[:, -1].any())
    )
    return float(np.sqrt(mask.sum() / thickness) * contrast * stroke_like * (0.25 if edges else 1))


def _thickness(mask: Array) -> float:
    return 2.0 * int(ndimage.distance_transform_cdt(np.pad(mask, 1), "taxicab").max())


def _widened(box: Box, share: float, shape: tuple[int, ...]) -> Box:
    margin = 1 + round(share * max(side.stop - side.start for side in box))
    rows, columns = (
        slice(max(0, side.start - margin), min(limit, side.stop + margin))
        for side, limit in zip(box, shape, strict=False)
    )
    return rows, columns


def _trace(tone: Array) -> Array:
    """The best mark of a close-up, with the loose strokes near it and without the specks."""
    ink = _ink(tone)
    marks = _marks(ink, tone, min(_noise_floor(ink), float(ink.max())))
    if not marks:
        raise ValueError(NO_INK)
    mark = max(marks, key=lambda mark: mark.score)
    full = float(np.quantile(ink[mark.box][mark.mask], 0.8))
    # A stroke goes on where the pen lifts, as far as it stands out from the grain.
    faint = min(0.5 * full, max(0.28 * full, _noise_floor(ink) / 2))
    pieces, _ = ndimage.label(ink > faint, _EIGHT_WAYS)
    mass = np.bincount(pieces.ravel(), (ink * (ink > 0.45 * full)).ravel())
    own = np.unique(pieces[mark.box][mark.mask])
    worth = mass >= 0.025 * mass[own].sum()
    kept = np.zeros(len(mass), bool)
    kept[own[mass[own].argmax()]] = True
    while True:
        near = ndimage.maximum_filter(kept[pieces], 2 * CLOSE_UP // 9 + 1)
        joining = worth & ~kept & (np.bincount(pieces[near], minlength=len(mass)) > 0)
        if not joining.any():
            break
        kept |= joining

    mask = kept[pieces] & (pieces > 0)
    if mask.sum() < MIN_SLENDERNESS * _thickness(mask) ** 2:
        raise ValueError(NO_INK)
    (box,) = ndimage.find_objects(mask.astype(np.uint8))
    digit: Array = (mask * ((ink - faint) / (0.8 * full - faint) * 0.6 + 0.4).clip(0, 1))[box]
    return digit
