import io
import struct
import subprocess
import sys
import textwrap
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from photos import DRAWINGS, SCENES, drawing, photo, saved, stroke
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_sample_image

from vcca_core import read_digit
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.readers.digit import image_file
from vcca_core.readers.digit.image_file import open_image
from vcca_core.runs.catalog import DEFAULT_RUN, find_run
from vcca_core.runs.loaded import LoadedModel

IMAGES = mnist("test")[0]
TWO = IMAGES[1]
CASES = sorted((Path(__file__).parent / "cases" / "digits").iterdir())


def likeness(digit, original):
    """The correlation of two digits, give or take a pixel of position."""
    shifts = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    return max(
        np.corrcoef(np.roll(digit, s, (0, 1)).ravel(), original.ravel())[0, 1] for s in shifts
    )


def test_mnist_comes_through_unchanged_in_either_polarity():
    for image in IMAGES[:300]:
        for pixels in (image, 255 - image):
            assert read_digit(saved(Image.fromarray(pixels))) == pytest.approx(
                image / 255, abs=1e-6
            )


def test_an_enlarged_mnist_image_comes_back_nearly_unchanged():
    for image in IMAGES[:12]:
        large = Image.fromarray(image).resize((224, 224), Image.Resampling.BICUBIC)
        assert likeness(read_digit(saved(large)), image) > 0.85


@pytest.mark.parametrize("scene", SCENES)
def test_the_digit_is_found_in_each_kind_of_photo(scene):
    for image in IMAGES[[1, 9, 10]]:
        digit = read_digit(saved(photo(image, **SCENES[scene]), "JPEG", quality=85))
        assert (digit.shape, digit.min(), digit.max()) == ((28, 28), 0, 1)
        clean = read_digit(saved(stroke(image, 280, SCENES[scene].get("thickness", 0))))
        assert likeness(digit, clean) > 0.8
        assert likeness(digit, image) > 0.5


def transparent(colour):
    image = Image.new("RGBA", (300, 300), colour)
    image.putalpha(stroke(TWO, 300))
    return saved(image)


def sideways(kind):
    exif = Image.Exif()
    exif[274] = 6
    return saved(photo(TWO).transpose(Image.Transpose.ROTATE_90), kind, exif=exif.tobytes())


def sixteen_bit(kind):
    return saved(Image.fromarray(np.asarray(photo(TWO).convert("L"), np.uint16) * 257), kind)


FILES = {
    "black on clear": lambda: transparent("black"),
    "white on clear": lambda: transparent("white"),
    "sideways JPEG": lambda: sideways("JPEG"),
    "sideways HEIC": lambda: sideways("HEIF"),
    "16-bit PNG": lambda: sixteen_bit("PNG"),
    "16-bit TIFF": lambda: sixteen_bit("TIFF"),
    "palette": lambda: saved(photo(TWO).quantize(16)),
    "one bit": lambda: saved(photo(TWO).convert("1", dither=Image.Dither.NONE)),
    "CMYK": lambda: saved(photo(TWO).convert("CMYK"), "JPEG"),
    "WebP": lambda: saved(photo(TWO), "WEBP"),
    "BMP": lambda: saved(photo(TWO), "BMP"),
    "cropped to the ink": lambda: saved(stroke(TWO, 300).crop(stroke(TWO, 300).getbbox())),
    "tiny in 48 megapixels": lambda: saved(photo(TWO, (8000, 6000), 140, (6100, 900)), "JPEG"),
}


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_of_file_gives_the_same_digit(kind):
    assert likeness(read_digit(FILES[kind]()), TWO) > 0.85


def test_a_path_a_file_and_bytes_agree(tmp_path):
    content = saved(photo(TWO))
    (tmp_path / "two.png").write_bytes(content)
    for source in (tmp_path / "two.png", str(tmp_path / "two.png"), io.BytesIO(content)):
        assert np.array_equal(read_digit(source), read_digit(content))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "1", "I;16", "F"])
def test_a_large_picture_is_shrunk_in_strips_that_leave_no_seam(mode):
    grey = Image.fromarray(TWO).resize((1501, 2999), Image.Resampling.BILINEAR)
    content = saved(grey.convert(mode), "TIFF")
    small = np.asarray(open_image(content, enough=100).convert("L"), float)
    assert small.shape == (200, 101)
    assert np.abs(small - grey.reduce(15)).mean() < 2


@pytest.mark.parametrize(
    ("kind", "options"),
    [("PNG", {}), ("WEBP", {}), ("TIFF", {}), ("HEIF", {}), ("JPEG", {"progressive": True})],
)
def test_a_server_refuses_what_is_heavy_to_decode(kind, options, monkeypatch):
    for name in image_file.LEAN_MEGAPIXELS:
        monkeypatch.setitem(image_file.LEAN_MEGAPIXELS, name, 0.01)
    small, large = (Image.new("RGB", (side, side)) for side in (100, 102))
    for content in (saved(small, kind, **options), saved(large, "JPEG"), saved(large, "BMP")):
        image_file.require_lean(content)
    with pytest.raises(ValueError, match=r"file is 0\.01 megapixels"):
        image_file.require_lean(saved(large, kind, **options))


def claiming(width, height):
    """A small PNG whose header claims another size."""
    content = saved(Image.new("L", (8, 8)))
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def blank(**scene):
    return saved(photo(0 * TWO, **scene), "JPEG")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"name,score\n", "not an image"),
        (lambda: "no/such/file.png", "cannot be opened"),
        (lambda: saved(photo(TWO), "JPEG")[:5000], "cut short"),
        (lambda: bytes(51 << 20), "limit is 50 MB"),
        (lambda: claiming(9000, 9000), "limit is 64 megapixels"),
        (lambda: claiming(60_000, 60_000), "limit is 64 megapixels"),
        (lambda: saved(Image.new("L", (28, 28))), "No ink"),
        (lambda: saved(Image.new("RGBA", (300, 200))), "No ink"),
        (lambda: saved(Image.new("L", (1, 900), 9)), "No ink"),
        (blank, "No ink"),
        (lambda: blank(grain=10), "No ink"),
        (lambda: blank(specks=30), "No ink"),
        (lambda: blank(shadow=30, grain=3), "No ink"),
        (lambda: blank(**SCENES["ruled"]), "No ink"),
        (lambda: blank(**SCENES["squared"]), "No ink"),
        (lambda: blank(**SCENES["on a desk"]), "No ink"),
    ],
)
def test_what_holds_no_digit_gets_a_plain_message(source, message):
    with pytest.raises(ValueError, match=message):
        read_digit(source())


@pytest.fixture(scope="module")
def verdict():
    model = LoadedModel(find_run(DEFAULT_RUN))
    return lambda source: str(model.verdict(read_digit(source)))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_hard_case_is_read_as_its_digit(verdict, path):
    assert verdict(path) == path.name[0]


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_drawing_is_read_from_a_one_pixel_line_to_a_marker(verdict, name):
    for side, width in ((1000, 1), (300, 1), (200, 14)):
        assert verdict(saved(ImageOps.invert(drawing(name, side, width)))) == name[0]


def drawn(*strokes):
    image = Image.new("L", (300, 300), 255)
    for points in strokes:
        ImageDraw.Draw(image).line(points, 0, 12, "curve")
    return read_digit(saved(image))


def test_a_continental_1_loses_its_upstroke_and_a_7_keeps_its_bar():
    stem = (180, 40), (170, 260)
    assert likeness(drawn([(70, 170), *stem]), drawn(stem)) > 0.9
    assert likeness(drawn([(60, 55), *stem]), drawn(stem)) < 0.6


def test_a_continental_7_loses_its_crossbar_and_a_4_keeps_it():
    seven, four = [(80, 50), (210, 45), (140, 260)], [(120, 40), (80, 160), (180, 160)]
    assert likeness(drawn(seven, [(110, 160), (235, 155)]), drawn(seven)) > 0.93
    assert drawn(four, [(180, 160), (240, 160)], [(185, 60), (180, 260)])[11:18].sum(1).max() > 12


@pytest.mark.parametrize("speck", [(345, 300), (600, 210), (470, 520), (100, 100)])
def test_a_speck_beside_a_digit_is_left_out(speck):
    page = photo(TWO)
    ImageDraw.Draw(page).circle(speck, 8, (25, 25, 35))
    assert likeness(read_digit(saved(page)), read_digit(saved(photo(TWO)))) > 0.95


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(("size", "step"), [(280, (190, 0)), (140, (330, 30)), (70, (0, 80))])
def test_several_digits_get_a_plain_message(count, size, step):
    ink = Image.new("L", (900, 700))
    for place, image in enumerate(IMAGES[count : 2 * count]):
        ink.paste(255, (40 + place * step[0], 150 + place * step[1]), stroke(image, size))
    with pytest.raises(ValueError, match="several digits"):
        read_digit(saved(photo(ink, at=(0, 0), grain=3), "JPEG"))


def page_of_text(size):
    ink = Image.new("L", (900, 700))
    words = textwrap.fill(
        20 * "Two views of one thing share a part, and keep a part. ", 1600 // size
    )
    ImageDraw.Draw(ink).text((30, 30), words, 255, font_size=size)
    return photo(ink, at=(0, 0))


NOT_DIGITS = {
    "small print": lambda: page_of_text(14),
    "large print": lambda: page_of_text(60),
    "a temple": lambda: Image.fromarray(load_sample_image("china.jpg")),
    "a flower": lambda: Image.fromarray(load_sample_image("flower.jpg")),
    "a cat": lambda: Image.fromarray(skimage.data.chelsea()),
    "a person": lambda: Image.fromarray(skimage.data.astronaut()),
    "gravel": lambda: Image.fromarray(skimage.data.gravel()),
    "grass": lambda: Image.fromarray(skimage.data.grass()),
}


@pytest.mark.parametrize("subject", NOT_DIGITS)
def test_a_photo_of_something_else_gets_a_plain_message(subject):
    with pytest.raises(ValueError, match="one digit"):
        read_digit(saved(NOT_DIGITS[subject](), "JPEG"))


def test_threads_read_what_one_thread_reads():
    files = 2 * CASES[:6]
    with ThreadPoolExecutor(4) as pool:
        for path, digit in zip(files, pool.map(read_digit, files), strict=True):
            assert digit == pytest.approx(read_digit(path), abs=1e-4)


def test_importing_the_reader_does_not_load_torch():
    check = "import sys, vcca_core.readers.digit; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
