"""Digits as people bring them, made from MNIST's test images and from drawn strokes."""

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
    """`digit` is an MNIST image, or an ink mask at its final size."""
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
    mask = digit if isinstance(digit, Image.Image) else stroke(digit, size, thickness)
    page.paste(ink, at, mask)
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


# Corners of strokes on a square of 100, unrelated to the forms that the ink finder learnt from.
DRAWINGS = {
    "0": [[(48, 2), (24, 16), (17, 55), (30, 93), (58, 97), (78, 66), (76, 22), (55, 3)]],
    "1": [[(52, 0), (47, 100)]],
    "1 with an upstroke": [[(20, 55), (45, 28), (62, 0)], [(62, 0), (58, 100)]],
    "1 like a tent": [[(18, 84), (54, 0)], [(54, 0), (68, 100)]],
    "1 with a foot": [[(30, 24), (52, 0)], [(52, 0), (51, 98)], [(26, 100), (76, 98)]],
    "2": [[(22, 22), (44, 0), (72, 12), (66, 46), (18, 98)], [(18, 98), (86, 94)]],
    "3": [[(22, 8), (58, 0), (72, 24), (42, 46)], [(42, 46), (78, 62), (64, 96), (18, 92)]],
    "4": [[(38, 0), (14, 62)], [(14, 62), (86, 60)], [(64, 14), (60, 100)]],
    "4 in two pieces": [[(26, 0), (16, 54)], [(16, 54), (58, 54)], [(72, 2), (68, 100)]],
    "5 with a loose bar": [
        [(30, 10), (25, 46)],
        [(25, 46), (60, 42), (76, 72), (52, 100), (18, 90)],
        [(44, 4), (88, 0)],
    ],
    "6": [[(66, 0), (34, 24), (20, 72), (44, 100), (76, 80), (60, 52), (24, 66)]],
    "7": [[(14, 4), (82, 2)], [(82, 2), (42, 100)]],
    "7 with a crossbar": [[(16, 5), (76, 0)], [(76, 0), (48, 100)], [(32, 54), (90, 49)]],
    "8": [[(72, 14), (46, 0), (26, 22), (72, 70), (50, 100), (22, 78), (66, 30), (72, 14)]],
    "9": [[(72, 12), (44, 0), (22, 26), (42, 48), (72, 20)], [(73, 8), (64, 100)]],
    "9 with a hook": [
        [(74, 14), (48, 0), (22, 22), (42, 47), (74, 26)],
        [(74, 10), (76, 58), (66, 90), (42, 100), (20, 88)],
    ],
}


def drawing(name, side=300, width=1, seed=0):
    """An ink mask as a mouse leaves it: unsteady, and with no smoothing of its pixels."""
    random = np.random.default_rng(seed)
    image = Image.new("L", (side, side))
    lean, breadth = random.uniform(-0.2, 0.1), random.uniform(0.8, 1.15)
    for corners in DRAWINGS[name]:
        x, y = ndimage.zoom(np.array(corners, float), (6, 1), order=2, mode="nearest").T - 50
        points = np.column_stack([breadth * x + lean * y, y])
        points += random.normal(0, 0.35, points.shape).cumsum(0)
        points = side * (0.5 + 0.007 * points)
        ImageDraw.Draw(image).line(points.ravel().tolist(), 255, width, "curve")
    return image
