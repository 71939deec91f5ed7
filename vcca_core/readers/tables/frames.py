"""Speech frames, prepared as in section 4.2 of the paper. A row is a frame."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from vcca_core.arrays import VIEWS, Array, Matrix, View, codes, dense
from vcca_core.readers.tables.layout import Layout


def context_windows(frames: ArrayLike, utterances: ArrayLike, window: int = 7) -> Array:
    """Each frame between its neighbours. At the ends of an utterance its edge frame repeats."""
    frames, groups = _checked(frames, utterances)
    if window < 1 or window % 2 == 0:
        raise ValueError(f"A window is centred on its frame, so it must be odd, not {window}.")
    order = np.argsort(groups, kind="stable")
    first, end = (np.searchsorted(groups[order], groups, side) for side in ("left", "right"))
    places = np.argsort(order)[:, None] + np.arange(window) - window // 2
    windows: Array = frames[order[places.clip(first[:, None], end[:, None] - 1)]]
    return windows.reshape(len(frames), -1)


def normalise_within(frames: ArrayLike, groups: ArrayLike, variance: bool = True) -> Array:
    """Without each speaker's or utterance's own mean and, if asked, variance."""
    frames, numbers = _checked(frames, groups)

    def mean(values: Array) -> Array:
        sums = np.stack([np.bincount(numbers, column) for column in values.T], 1)
        means: Array = (sums / np.bincount(numbers)[:, None])[numbers]
        return means

    centred = frames - mean(frames)
    spread = np.sqrt(mean(centred**2)) if variance else 1
    normalised: Array = centred / np.where(
        spread > 1e-12 * np.abs(frames).max(0) * variance, spread, 1
    )
    return normalised


def arrange(values: Matrix, view: View, layout: Layout, annotations: Mapping[str, Array]) -> Matrix:
    """A view as a model sees it. As in the paper, an utterance loses only its mean."""
    by = layout.normalise[VIEWS.index(view)]
    if by == "speaker":
        values = normalise_within(dense(values), annotations[str(layout.group)])
    if layout.utterance:
        utterances = codes(annotations[layout.utterance])
        if layout.group:  # each speaker may number their utterances from 1
            utterances = utterances + len(utterances) * codes(annotations[layout.group])
        if by == "utterance":
            values = normalise_within(dense(values), utterances, variance=False)
        if layout.window > 1:
            values = context_windows(dense(values), utterances, layout.window)
    return values


def windowed_names(columns: Sequence[str], window: int) -> list[str]:
    offsets = range(-(window // 2), window // 2 + 1)
    return [f"{name}[{offset:+}]" if offset else name for offset in offsets for name in columns]


def _checked(frames: ArrayLike, groups: ArrayLike) -> tuple[Array, Array]:
    values, numbers = np.asarray(frames), codes(np.asarray(groups))
    if values.ndim != 2 or len(values) != len(numbers):
        raise ValueError(
            f"{len(numbers)} frames are named, but their array has shape {values.shape}."
        )
    return values, numbers
