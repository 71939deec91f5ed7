"""Whatever is in a file, its reader gives a result or a plain refusal, at a bounded cost."""

import gzip
import io
import time
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from photos import drawing, saved
from PIL import Image

from vcca_core import read_digit
from vcca_core.arrays import dense
from vcca_core.datasets.views import Images
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired

MODES = {
    "PNG": ["1", "L", "LA", "P", "RGBA", "I;16"],
    "JPEG": ["L", "RGB", "CMYK"],
    "TIFF": ["1", "RGBA", "CMYK", "I", "F"],
    "BMP": ["1", "P", "RGB"],
    "GIF": ["P"],
    "WEBP": ["RGB", "RGBA"],
    "HEIF": ["RGB"],
}
REFUSALS = ("No ink", "This image seems", "The image is", "This is not an image", "The file is")
ODD_CELLS = [
    *("", " ", "NA", "nan", "inf", "-inf", "1e999", "1e-999", "1e39", "1,5", "1.000,5", "5%"),
    *("<0.1", "=1+1", '"', "a\nb", "\0", "é", "٣", "2020-01-01", "TRUE", "9" * 400, "0x1F", "-"),
]


@contextmanager
def capped(seconds=10, megabytes=200):
    """Far above what these small files need, so only a runaway fails. Time is the processor's."""
    started = time.thread_time()
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()
    assert time.thread_time() - started < seconds


def damaged(content, random):
    """Whole, cut short, or with some bytes changed, most often near the header."""
    content, kind = bytearray(content), random.integers(4)
    if kind == 1:
        del content[random.integers(len(content)) :]
    for place in random.random(3 * (kind > 1)) ** 3 * len(content):
        content[int(place)] = random.integers(256)
    return bytes(content)


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("kind", MODES)
def test_any_picture_gives_pixels_or_a_plain_message(kind):
    read_digit(saved(drawing("2", 90, 6)))  # loading the network is no part of the cost
    random, results = np.random.default_rng(list(kind.encode())), 0
    for _ in range(16):
        size = random.integers(1, 120, 2).tolist()
        specks = np.uint8(255 * (random.random(size[::-1]) < random.random() ** 3))
        image = drawing("2", 90, 6) if random.random() < 0.6 else Image.fromarray(specks)
        content = damaged(saved(image.convert(random.choice(MODES[kind])), kind), random)
        for read, count in ((read_digit, 784), (Images(8, 12, 3).read, 288)):
            with capped():
                found = outcome(read, content)
            if isinstance(found, str):
                assert found.startswith(REFUSALS)
            else:
                assert (found.size, found.min() >= 0, found.max() <= 1) == (count, True, True)
                results += 1
    assert 0 < results < 32


def written(frame, suffix, random):
    if suffix.startswith("csv"):
        text = frame.to_csv(sep=random.choice([",", ";", "\t"]), index=False)
        content = text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), "replace")
        return gzip.compress(content, mtime=0) if suffix == "csv.gz" else content
    file = io.BytesIO()
    if suffix == "xlsx":
        frame.replace("\0", "").to_excel(file, index=False)
    else:
        frame.astype(str).to_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "xlsx", "parquet"])
def test_any_table_gives_true_pairs_or_a_message_that_names_the_file(suffix):
    """Both files hold each row's number, so a wrong pairing would show."""
    random, results = np.random.default_rng(list(suffix.encode())), 0
    frame = pd.DataFrame(random.normal(size=(40, 4)).round(3), columns=list("abcd"), dtype=object)
    frame.insert(0, "sample", [f"s{row}" for row in range(40)])
    frame["mass"] = np.arange(40) * 1.5
    other = frame[["sample", "a", "mass"]].set_axis(["sample", "u", "weight"], axis=1)
    second = TableFile("y.csv", other.to_csv(index=False).encode())
    for trial in range(30):
        odd = frame.sample(random.choice([0, 1, 3, 35, *[40] * 8]), random_state=trial)
        for _ in range(random.choice([0, 0, 1, 1, 2, 6]) * bool(len(odd))):
            odd.iat[random.integers(len(odd)), random.integers(1, 5)] = random.choice(ODD_CELLS)
        whole = written(odd, suffix, random)
        content = damaged(whole, random) if trial % 2 else whole
        with capped(seconds=20):
            found = outcome(read_paired, TableFile(f"x.{suffix}", content), second, Layout())
        if isinstance(found, str):
            assert f"x.{suffix}" in found or "paired rows" in found
            continue
        x, y = dense(found.x), dense(found.y)
        assert len(x) == len(y) == len(found.ids)
        assert not np.isinf(x).any()
        if content == whole:
            both = ~np.isnan(x[:, -1] + y[:, -1])
            assert np.array_equal(x[both, -1], y[both, -1])
            results += 1
    assert results
