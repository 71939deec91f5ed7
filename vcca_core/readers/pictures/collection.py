"""What the folders mean: a folder a class, or two folders paired by file name."""

import unicodedata
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, get_args

import numpy as np
from PIL import Image

from vcca_core.arrays import Array
from vcca_core.readers.pictures.listing import Place, list_files, name_of, require_within_limits
from vcca_core.readers.pictures.thumbnails import stacked, thumbnails

PairBy = Literal["auto", "class", "name"]
MIN_PICTURES, MIN_IN_CLASS, MAX_CLASSES = 12, 3, 200
_NAMED = 20  # files at most, for each reason to skip one
_EXPECTED = "Give a folder for each class, or two folders of pictures with the same file names."


@dataclass(frozen=True)
class Collection:
    title: str
    views: tuple[Array, ...]  # one or, if paired by name, two: (n, channels, height, width) bytes
    classes: tuple[str, ...]  # none, if paired pictures lie in no folders of their own
    labels: Array  # places among the classes, or all 0
    notes: tuple[str, ...]


class _Picture(NamedTuple):
    path: PurePosixPath  # as the person knows it
    below: PurePosixPath  # within its view
    image: Image.Image

    @property
    def key(self) -> str:
        return unicodedata.normalize("NFC", str(self.below.with_suffix(""))).casefold()


class _Skipped(defaultdict[str, list[PurePosixPath]]):
    def notes(self) -> list[str]:
        return [
            f"Skipped {len(paths):,} ({reason}): {', '.join(map(str, paths[:_NAMED]))}"
            + (f" and {len(paths) - _NAMED:,} more." if len(paths) > _NAMED else ".")
            for reason, paths in self.items()
        ]

    def refusal(self, cause: str) -> ValueError:
        return ValueError(" ".join([cause, *self.notes()]))


def read_pictures(first: Place, second: Place | None = None, pair_by: str = "auto") -> Collection:
    """Two places are two views. A ValueError names what is wrong."""
    if pair_by not in get_args(PairBy):
        raise ValueError(f"Pictures are paired by auto, class or name, not by {pair_by!r}.")
    if second is not None and pair_by == "class":
        raise ValueError("Two folders are paired by name. For classes, give the one around them.")
    places, skipped = [first] if second is None else [first, second], _Skipped(list)
    title, views = " and ".join(map(name_of, places)), _read(places, skipped)
    if second is not None:
        return _paired(title, views[0], views[1], skipped)

    folders = defaultdict(list)
    for picture in views[0]:
        if len(parts := picture.below.parts) > 1:
            folders[parts[0]].append(picture._replace(below=PurePosixPath(*parts[1:])))
    doubt = []
    if len(folders) == 2 and pair_by != "class":
        x, y = folders.values()
        matched = _matched(x, y, _Skipped(list))
        alike = len(matched) >= max(MIN_PICTURES, 0.5 * min(len(x), len(y)))
        if pair_by == "name" or (alike and _related(matched)):
            if loose := [picture.path for picture in views[0] if len(picture.below.parts) == 1]:
                skipped["in neither folder"] = loose
            doubt += ["If the two folders are classes, pair by class."] * (pair_by == "auto")
            return _paired(f"{' and '.join(folders)} of {title}", x, y, skipped, *doubt)
        if alike:  # each class may simply number its files from 1
            doubt.append(
                "The two folders have the same file names, but pictures of one name look "
                "unrelated. If they are pairs all the same, pair by name."
            )
    elif pair_by == "name":
        raise skipped.refusal(f"Pairing by name needs two folders, and {title} has {len(folders)}.")
    return _by_class(title, views[0], skipped, *doubt)


def _read(places: list[Place], skipped: _Skipped) -> list[list[_Picture]]:
    with ExitStack() as stack:
        listed = [list_files(place, stack) for place in places]
        wanted = [file for files in listed for file in files if file.is_picture]
        require_within_limits(wanted)
        images = iter(thumbnails(wanted))
    views = []
    for place, files in zip(places, listed, strict=True):
        found = []
        for file in files:
            image = next(images) if file.is_picture else "not a picture"
            if isinstance(image, str):
                skipped[image].append(file.path if len(places) == 1 else name_of(place) / file.path)
            else:
                found.append((file.path, image))
        if not found:
            raise skipped.refusal(f"{name_of(place)} has no picture that can be read.")
        levels = zip(*(path.parent.parts for path, _ in found), strict=False)
        around = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))  # all of them
        views.append([_Picture(p, PurePosixPath(*p.parts[around:]), image) for p, image in found])
    return views


def _by_class(title: str, pictures: list[_Picture], skipped: _Skipped, *notes: str) -> Collection:
    sizes = Counter(picture.below.parent.name for picture in pictures)
    kept = []
    for picture in pictures:
        if not (folder := picture.below.parent.name):
            skipped["in no class folder"].append(picture.path)
        elif sizes[folder] < MIN_IN_CLASS:
            skipped[f"in a class of under {MIN_IN_CLASS} pictures"].append(picture.path)
        else:
            kept.append(picture)
    classes, labels = _classes(kept)
    if not 2 <= len(classes) <= MAX_CLASSES:
        needed = f"{title} needs 2 to {MAX_CLASSES} classes, and has {len(classes)}."
        raise skipped.refusal(f"{needed} {_EXPECTED}")
    if len(kept) < MIN_PICTURES:
        raise skipped.refusal(f"{MIN_PICTURES} pictures are needed, and {title} has {len(kept)}.")
    pixels = stacked([picture.image for picture in kept])
    counts = ", ".join(f"{name} ({sizes[name]:,})" for name in classes[:10])
    more = ", ..." if len(classes) > 10 else "."
    read = f"{len(kept):,} pictures in {len(classes)} classes: {counts}{more}"
    told = (read, _shape(pixels), *notes, *skipped.notes())
    return Collection(title, (pixels,), classes, labels, told)


def _paired(
    title: str, x: list[_Picture], y: list[_Picture], skipped: _Skipped, *notes: str
) -> Collection:
    if len(pairs := _matched(x, y, skipped)) < MIN_PICTURES:
        needed = f"{MIN_PICTURES} pairs of pictures with the same file name are needed"
        raise skipped.refusal(f"{needed}, and {title} have {len(pairs)}.")
    pixels = stacked([picture.image for view in zip(*pairs, strict=True) for picture in view])
    classes, labels = _classes([ours for ours, _ in pairs])
    read = [f"{len(pairs):,} pairs of {title}, paired by file name.", _shape(pixels)]
    is_too_fine = len(classes) > MAX_CLASSES or np.bincount(labels).min() < MIN_IN_CLASS
    if "" in classes or len(classes) < 2 or is_too_fine:
        classes, labels = (), 0 * labels
    else:
        read.append(f"Their {len(classes)} folders are classes, which only score the result.")
    told = (*read, *notes, *skipped.notes())
    return Collection(title, tuple(np.split(pixels, 2)), classes, labels, told)


def _matched(
    x: list[_Picture], y: list[_Picture], skipped: _Skipped
) -> list[tuple[_Picture, _Picture]]:
    """Endings and capitals make no difference."""
    ours, theirs = ({picture.key: picture for picture in reversed(view)} for view in (x, y))
    for view, own, other in ((x, ours, theirs), (y, theirs, ours)):
        for picture in view:
            if picture.key not in other:
                skipped["no partner of its name"].append(picture.path)
            elif own[picture.key] is not picture:
                skipped["another has its name"].append(picture.path)
    return [(ours[key], theirs[key]) for key in sorted(ours.keys() & theirs.keys())]


def _related(pairs: list[tuple[_Picture, _Picture]]) -> bool:
    """Whether pictures that are alike have partners that are alike, more than in 499 shuffles."""
    random = np.random.RandomState(0)
    sample = [pairs[row] for row in random.permutation(len(pairs))[:300]]
    likeness = []
    for view in zip(*sample, strict=True):
        pixels = np.stack([np.ravel(p.image.resize((8, 8))) for p in view]).astype(np.float32)
        pixels -= pixels.mean(0)
        likeness.append(pixels @ pixels.T)
    x, y = likeness
    shuffles = (random.permutation(len(x)) for _ in range(499))
    return all(np.vdot(x, y) > np.vdot(x, y[order][:, order]) for order in shuffles)


def _classes(pictures: list[_Picture]) -> tuple[tuple[str, ...], Array]:
    folders = [picture.below.parent.name for picture in pictures]
    places = {name: place for place, name in enumerate(sorted(set(folders)))}
    return tuple(places), np.array([places[name] for name in folders], np.int64)


def _shape(pixels: Array) -> str:
    _, channels, height, width = pixels.shape
    how = "in colour" if channels > 1 else "as grey"
    return f"They are read {how}, at {width} by {height} pixels."
