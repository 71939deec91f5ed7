"""From pictures and an experiment to pairs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vcca_core.arrays import Array
from vcca_core.datasets.base import SPLITS, SplitName
from vcca_core.datasets.lab.drawing import RANGES, draw
from vcca_core.datasets.lab.experiment import Experiment
from vcca_core.datasets.lab.sources import Source
from vcca_core.datasets.pairs import Pairs

_CHUNK_PIXELS = 100_000  # whose intermediate arrays stay in the processor's cache


def make_pairs(source: Source, experiment: Experiment, split: SplitName, count: int) -> Pairs:
    """The factors are those of view 1, with the hue in degrees.

    Every choice draws the same random numbers, so changing one factor changes nothing else.
    """
    # NumPy freezes RandomState's stream, so stored maps match the data under any version.
    random = np.random.RandomState([experiment.seed, SPLITS.index(split)])
    rows = np.resize(random.permutation(len(source.labels)), count)
    related = random.uniform(size=count) >= experiment.mismatch
    alike, strangers = _classmates(source.labels, rows, random), _others(source, rows, random)
    if source.partners is not None:
        partners = np.where(related, rows, strangers)
    else:
        partners = np.where(related & ("class" in experiment.shared), alike, strangers)

    first, second = {}, {}
    for name, ends in RANGES.items():
        ours, theirs = random.uniform(*ends, (2, count)).astype(np.float32)
        if name in experiment.factors:
            first[name] = ours
            second[name] = np.where(related & (name in experiment.shared), ours, theirs)

    def view(pictures: Array, values: dict[str, Array], noise: float, seed: int) -> Array:
        channels, pixels = 3 if "hue" in values else pictures.shape[1], pictures[0, 0].size
        drawn, grain = np.empty((count, channels * pixels), np.float32), np.random.RandomState(seed)
        for start in range(0, count, step := _CHUNK_PIXELS // pixels):
            part = slice(start, start + step)
            chunk = draw(
                pictures[part],
                {n: v[part] for n, v in values.items()},
                source.handwriting,
                source.scale,
            )
            if noise:
                chunk += grain.randint(256, size=chunk.shape, dtype=np.uint8) * np.float32(
                    noise / 255
                )
                chunk.clip(0, 1, out=chunk)
            drawn[part] = chunk.reshape(len(chunk), -1)
        return drawn

    others = source.pictures if source.partners is None else source.partners
    chosen, seeds = (source.pictures[rows], others[partners]), random.randint(2**31, size=2)
    with ThreadPoolExecutor(2) as pool:
        views = tuple(pool.map(view, chosen, (first, second), experiment.noise, seeds))
    known = {"class": source.labels[rows]} if "class" in experiment.factors else {}
    return Pairs(views, known | first)


def _others(source: Source, rows: Array, random: np.random.RandomState) -> Array:
    """For each row any other picture."""
    total = len(source.labels)
    others: Array = (rows + 1 + random.randint(max(total - 1, 1), size=len(rows))) % total
    return others


def _classmates(labels: Array, rows: Array, random: np.random.RandomState) -> Array:
    """For each row another picture of its class, unless it is the only one."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    start, size = (np.cumsum(sizes) - sizes)[labels[rows]], sizes[labels[rows]]
    steps = 1 + (random.uniform(size=len(rows)) * (size - 1)).astype(int)
    classmates: Array = order[start + (np.argsort(order)[rows] - start + steps) % size]
    return classmates
