import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photos import SCENES, photo, saved, stroke
from PIL import Image, ImageDraw

from vcca_core import read_digit
from vcca_core.datasets.noisy_mnist import mnist

IMAGES = mnist("test")[0]
TWO = IMAGES[1]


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
    for image in IMAGES[[1, 3, 9]]:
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
        (lambda: blank(**SCENES["on a desk"]), "No ink"),
    ],
)
def test_what_holds_no_digit_gets_a_plain_message(source, message):
    with pytest.raises(ValueError, match=message):
        read_digit(source())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 90),
    st.integers(1, 90),
    st.integers(0, 10**6),
    st.sampled_from(["PNG", "JPEG", "TIFF", "BMP"]),
    st.booleans(),
)
def test_any_file_gives_a_digit_or_a_plain_message(width, height, seed, kind, damaged):
    random = np.random.default_rng(seed)
    pixels = np.uint8(255 * (random.random((height, width)) < random.random() ** 3))
    content = bytearray(saved(Image.fromarray(pixels), kind))
    for place in random.integers(len(content), size=3 * damaged):
        content[place] = random.integers(256)
    try:
        digit = read_digit(bytes(content))
    except ValueError as error:
        digit = str(error)
    if isinstance(digit, str):
        assert digit.startswith(("No ink", "The image is", "This is not an image"))
    else:
        assert (digit.shape, digit.min(), digit.max()) == ((28, 28), 0, 1)


def drawn(*points):
    image = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(image).line(points, 0, 12, "curve")
    return read_digit(saved(image))


def test_a_continental_1_loses_its_upstroke_and_a_7_keeps_its_bar():
    stem = (180, 40), (170, 260)
    assert likeness(drawn((70, 170), *stem), drawn(*stem)) > 0.9
    assert likeness(drawn((60, 55), *stem), drawn(*stem)) < 0.6
