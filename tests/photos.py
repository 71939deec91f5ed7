"""Digits as people bring them, made from MNIST's test images."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage


def stroke(digit, size, thickness=0):
    """A smooth ink mask of an MNIST image, thinner or fatter by `thickness` MNIST pixels."""
    fine = np.asarray(Image.fromarray(digit).resize((280, 280), Image.Resampling.BICUBIC)) > 110
    depth = ndimage.distance_transform_edt(fine)
    if thickness < 0:  # down to the ridge, so that no part of the stroke is lost
        fine = fine & (depth >= ndimage.maximum_filter(depth, 13) - 3)
    elif thickness:
        fine = ndimage.distance_transform_edt(~fine) <= 5 * thickness
    return Image.fromarray(np.uint8(255 * fine)).resize((size, size), Image.Resampling.BILINEAR)


def photo(
    digit,
    frame=(900, 700),
    size=420,
    at=(260, 130),
    ink=(25, 25, 35),
    paper=(236, 232, 222),
    thickness=0,
    grain=0,
    ruling=None,
    squared=False,
    tilt=0,
    shadow=None,
    specks=0,
    desk=False,
):
    random = np.random.default_rng(0)
    width, height = frame
    page = Image.new("RGB", frame, paper)
    pen = ImageDraw.Draw(page)
    for offset in range(-width, 2 * width, 85) if ruling else ():
        pen.line([(0, offset), (width, offset + tilt * width)], ruling, 3)
        if squared:
            pen.line([(offset, 0), (offset - tilt * height, height)], ruling, 3)
    for x, y in random.random((specks, 2)) * frame:
        pen.ellipse([x, y, x + 5, y + 5], ink)
    if desk:
        sheet = Image.new("L", frame)
        ImageDraw.Draw(sheet).polygon([(170, 60), (780, 110), (730, 650), (120, 590)], 255)
        page = Image.composite(page, Image.new("RGB", frame, (80, 55, 35)), sheet)
    page.paste(ink, at, stroke(digit, size, thickness))
    if not (grain or shadow):
        return page

    pixels = np.asarray(page, np.float32)
    if shadow:
        shade = Image.new("L", frame, 255)
        ImageDraw.Draw(shade).polygon(
            [(0, 0), (0.6 * width, 0), (0.4 * width, height), (0, height)], 115
        )
        light = np.asarray(shade.filter(ImageFilter.BoxBlur(shadow))) / 255
        pixels = pixels * (light * np.linspace(0.8, 1, height)[:, None])[..., None]
    texture = ndimage.gaussian_filter(random.normal(size=(height, width)), 1.2)
    pixels = pixels + grain * (texture / texture.std())[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def saved(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


SCENES = {
    "plain": {},
    "chalk": {"ink": (240, 240, 235), "paper": (30, 60, 45), "grain": 4},
    "yellow ink": {"ink": (250, 215, 30), "paper": (255, 255, 255)},
    "red on green": {"ink": (200, 30, 30), "paper": (90, 170, 100)},
    "pencil": {"ink": (175, 175, 175), "grain": 4, "thickness": -1},
    "hairline": {"thickness": -1},
    "fat": {"thickness": 1.5},
    "in a corner": {"size": 160, "at": (735, 5)},
    "textured": {"grain": 14, "paper": (200, 175, 130)},
    "ruled": {"ruling": (130, 160, 215), "tilt": 0.06, "grain": 2},
    "ruled in black": {"ruling": (30, 30, 30), "tilt": -0.03},
    "squared": {"ruling": (140, 150, 170), "squared": True, "tilt": 0.1, "thickness": -1},
    "soft shadow": {"shadow": 60, "grain": 3},
    "hard shadow": {"shadow": 2, "grain": 3},
    "specks": {"specks": 60},
    "on a desk": {"desk": True, "grain": 3},
    "all at once": {
        "ink": (30, 50, 150),
        "ruling": (150, 170, 210),
        "tilt": 0.05,
        "desk": True,
        "shadow": 25,
        "grain": 4,
        "specks": 10,
    },
}
