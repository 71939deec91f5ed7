"""A zip or a folder of pictures gives a collection, or a refusal that names the cause."""

import io
import os
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from albums import blob, by_class, by_name, unpacked, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from vcca_core.readers.pictures import listing, thumbnails
from vcca_core.readers.pictures.collection import read_pictures
from vcca_core.readers.pictures.listing import Upload, holds_pictures

CLASSES = by_class()
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def read_zip(files, **options):
    return read_pictures(Upload("my.zip", zipped(files)), **options)


def test_a_folder_a_zip_and_an_uploaded_folder_give_the_same(tmp_path):
    inside = {f"album/{name}": data for name, data in CLASSES.items()}
    (tmp_path / "my.zip").write_bytes(zipped(inside))
    places = unpacked(CLASSES, tmp_path / "album"), tmp_path / "my.zip"
    first, *others = map(read_pictures, (*places, [Upload(*file) for file in inside.items()]))
    assert (first.classes, first.views[0].shape) == (("blue", "green", "red"), (18, 3, 30, 40))
    assert first.views[0].mean((2, 3)).argmax(1).tolist() == (2 - first.labels).tolist()
    assert all(np.array_equal(first.views[0], other.views[0]) for other in others)


def test_mixed_formats_are_read_and_what_is_skipped_is_named():
    mixed = {
        "red/A.JPG": blob("red", 1, (900, 700), "JPEG"),
        "red/b.WebP": blob("red", 2, (9, 300), "WEBP"),
        "red/c.TIFF": blob("red", 3, kind="TIFF", mode="CMYK"),
        "red\\d.gif": blob("red", 4, kind="GIF", mode="P"),
        "red/e.bmp": blob("red", 5, (1, 1), "BMP", "1"),
    }
    skipped = {
        "__MACOSX/red/._0.png": b"\0\5",
        "red/Thumbs.db": b"x",
        "read me.txt": b"x",
        "green/cut.png": CLASSES["green/0.png"][:90],
        "green/empty.jpg": b"",
        "loose.png": CLASSES["red/0.png"],
        "rare/one.png": CLASSES["red/0.png"],
    }
    found = read_zip(CLASSES | mixed | skipped)
    assert np.bincount(found.labels).tolist() == [6, 6, 11]
    assert [name for name in skipped if name not in " ".join(found.notes)] == []


def test_large_grey_pictures_stay_grey_and_are_brought_down():
    assert read_zip(by_class(4, size=(300, 200), mode="L")).views[0].shape == (12, 1, 43, 64)


def test_two_folders_are_paired_whatever_their_endings_and_capitals(tmp_path):
    files = {f"a/Cell {n}.png": blob("red", n) for n in range(14)}
    files |= {f"b/cell {n}.JPG": blob("blue", n, (80, 60), "JPEG") for n in range(1, 15)}
    unpacked(files, tmp_path)
    for found in (read_pictures(tmp_path / "a", tmp_path / "b"), read_pictures(tmp_path)):
        x, y = (view.max(1).reshape(13, -1) for view in found.views)
        assert np.corrcoef(x, y)[:13, 13:].argmax(1).tolist() == list(range(13))
        assert "(no partner of its name): " in found.notes[-1]
        assert all(name in found.notes[-1] for name in ("Cell 0.png", "cell 14.JPG"))


def test_two_classes_that_number_their_files_alike_are_not_taken_for_pairs():
    unrelated, related = by_name(related=False), by_name()
    assert read_zip(unrelated).classes == ("after", "before")
    assert "pair by name" in read_zip(unrelated).notes[-1]
    assert len(read_zip(related).views) == len(read_zip(unrelated, pair_by="name").views) == 2
    assert len(read_zip(related, pair_by="class").views) == 1


def claiming(size, count):
    """A small zip whose directory says that each of its pictures is huge."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for n in range(count):
            archive.writestr(f"a/{n}.png", b"x")
            archive.filelist[-1].file_size = size
    return content.getvalue()


def with_password():
    content = bytearray(zipped(CLASSES))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"not a zip", "not a zip"),
        (lambda: zipped(CLASSES)[:-40], "cut short"),
        (lambda: zipped({}), "no picture that can be read"),
        (lambda: zipped({"a/x.png": b"?"}), r"\(broken\): a/x.png"),
        (
            lambda: zipped({f"{n}.png": blob("red", n) for n in range(20)}),
            "a folder for each class",
        ),
        (lambda: zipped(by_class(3)), "12 pictures are needed"),
        (lambda: zipped({f"a/{n}.png": b"" for n in range(10_001)}, 0), "limit is 10,000 pictures"),
        (lambda: struct.pack("<4s4xHH10x", b"PK\5\6", 65535, 65535), "too many files"),
        (lambda: claiming(40 << 20, 60), "2.5 GB. The limit is 2 GB"),
        (lambda: zipped(CLASSES, zipfile.ZIP_BZIP2), "unusual compression"),
        (with_password, "password"),
    ],
)
def test_a_refusal_names_its_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read_pictures(Upload("my.zip", content()))


def test_too_many_pixels_are_refused_before_any_is_decoded(monkeypatch):
    Image.new("1", (7000, 7000)).save(content := io.BytesIO(), "PNG")
    monkeypatch.setattr(thumbnails, "open_image", lambda *_, **__: pytest.fail("decoded"))
    with pytest.raises(ValueError, match="over 2 gigapixels"):
        read_zip({f"a/{n}.png": content.getvalue() for n in range(41)})


def test_a_folder_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES", 10)
    with pytest.raises(ValueError, match="too many files"):
        read_pictures(unpacked(CLASSES, tmp_path))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes")
def test_a_pipe_a_loop_and_a_broken_link_are_skipped(tmp_path):
    os.mkfifo(unpacked(CLASSES, tmp_path) / "red/pipe.png")
    (tmp_path / "red/loop").symlink_to(tmp_path)
    (tmp_path / "red/gone.png").symlink_to(tmp_path / "nowhere")
    found = read_pictures(tmp_path)
    assert len(found.labels) == 18
    assert all(name in " ".join(found.notes) for name in ("pipe.png", "loop", "gone.png"))


def test_a_zip_of_a_table_is_left_to_the_table_reader(tmp_path):
    unpacked({"x.zip": zipped({"x.csv": b"1,2"}), "p.ZIP": zipped(CLASSES), "x.csv": b""}, tmp_path)
    names = "x.zip", "x.csv", "missing.zip", "p.ZIP", "."
    assert [holds_pictures(str(tmp_path / name)) for name in names] == [0, 0, 0, 1, 1]


def read_or_refused(content):
    tracemalloc.start()
    try:
        with suppress(ValueError):
            found = read_pictures(Upload("my.zip", content))
            assert {len(view) for view in found.views} == {len(found.labels)}
            assert max(found.views[0].shape[2:]) <= 64
            assert "".join(found.notes).isprintable()
            return found
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 120e6


def damaged(content, changes):
    content = bytearray(content)
    for place, byte in changes:
        content[place % len(content)] = byte
    return bytes(content)


CHANGES = st.lists(st.tuples(st.integers(-1500, 9000), st.integers(0, 255)), min_size=1, max_size=6)
PARTS = st.sampled_from(["..", ".", "", "C:", "red", "\\", "\x1b[2J", "<b>", "é", "e\u0301"])
NAMES = st.lists(PARTS | st.text(max_size=4), min_size=1, max_size=4).map("/".join)


@seeded
@given(CHANGES)
def test_any_damage_to_a_zip_loses_pictures_but_invents_none(changes):
    found = read_or_refused(damaged(zipped(CLASSES), changes))
    assert found is None or len(found.labels) <= len(CLASSES)


@seeded
@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"]), CHANGES)
def test_any_damage_to_one_picture_spares_the_others(kind, changes):
    found = read_or_refused(
        zipped(CLASSES | {"red/x.png": damaged(blob("red", 0, kind=kind), changes)})
    )
    assert len(found.labels) == 18 + ("x.png" not in " ".join(found.notes))


@seeded
@given(st.lists(NAMES, max_size=6), st.tuples(st.integers(1, 140), st.integers(1, 140)))
def test_any_names_and_sizes_are_read_and_nothing_is_written(tmp_path_factory, names, size):
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        (folder / "here").mkdir()
        patch.chdir(folder / "here")
        extra = {f"{name}.png": blob("red", 0, size) for name in names if "\0" not in name}
        assert len(read_or_refused(zipped(by_class(4, size=size) | extra)).labels) >= 12
    assert [path.name for path in folder.rglob("*")] == ["here"]
