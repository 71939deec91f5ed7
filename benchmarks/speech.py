"""How often a spoken digit is written right, for voices that the model has not heard.

    python -m benchmarks.speech strangers FOLDER [--run RUN]
    python -m benchmarks.speech leave-out [SPEAKER ...] [--set NAME=VALUE]

No model of ours reads the written digit: its five nearest neighbours among MNIST's pixels do.
A recording that `read_speech` refuses counts as wrong.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sklearn.neighbors import KNeighborsClassifier

import vcca_core as vc
from tests import microphones
from vcca_core.arrays import Array
from vcca_core.cli.shared import Changes, Device, parse_changes
from vcca_core.datasets.base import SPLITS
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.datasets.spoken_digits import SPEAKERS, SpokenDigits, words
from vcca_core.models.inference import expected_other
from vcca_core.readers.speech.sound_file import open_sound
from vcca_core.runs.training import view_shape
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.recipes import find_recipe

RUN = "spoken-digits"
Predict = Callable[[Array], Array]
CONDITIONS: dict[str, Callable[..., bytes]] = microphones.CONDITIONS

app = typer.Typer()


@app.command()
def strangers(folder: Path, run: str = RUN) -> None:
    """On files named DIGIT_VOICE_ANYTHING, as they are and through made-up microphones."""
    paths = sorted(folder.glob("[0-9]_*"))
    digits = np.array([int(path.name[0]) for path in paths])
    voices = np.array([path.stem.split("_")[1] for path in paths])
    predict, random = vc.load(run).predict, np.random.default_rng(0)
    right = right_from_files(predict, [path.read_bytes() for path in paths], digits)
    print(f"as recorded: {right.mean():.1%} of {len(paths)}")
    print(*(f"  {v}: {right[voices == v].mean():.0%}" for v in np.unique(voices)), sep="\n")
    samples = list(map(open_sound, paths))
    for name, condition in CONDITIONS.items():
        files = [condition(word, random) for word in samples]
        print(f"{name}: {right_from_files(predict, files, digits).mean():.1%}")


@app.command()
def leave_out(
    speakers: Annotated[list[str] | None, typer.Argument(help="Default: all six.")] = None,
    changes: Changes = None,
    device: Device = "auto",
) -> None:
    """Train the recipe without a speaker, and test it on all 500 recordings of that speaker."""
    recipe, dataset = find_recipe(RUN).changed(**parse_changes(changes)), SpokenDigits()
    training, shapes = dataset.split("train"), tuple(map(view_shape, dataset.views))
    parts = [words(split) for split in SPLITS]
    heard = np.concatenate([part.spectrograms for part in parts])
    digits = np.concatenate([part.digits for part in parts])
    whose = np.concatenate([part.speakers for part in parts])
    scores = []
    for name in speakers or SPEAKERS:
        others = training[training.factors["speaker"] != SPEAKERS.index(name)]
        model = new_model(recipe.model, (shapes[0], shapes[1]), others, 0)
        train(model, others, recipe.schedule, Hardware.choose(device), 0)
        own = whose == SPEAKERS.index(name)
        written = expected_other(model, "x", heard[own])
        scores.append(np.mean(read_written(written) == digits[own]))
        print(f"without {name}: {scores[-1]:.1%}", flush=True)
    if len(scores) > 1:
        print(f"mean: {np.mean(scores):.1%}")


def right_from_files(predict: Predict, files: Sequence[bytes], digits: Array) -> Array:
    heard = {}
    for place, file in enumerate(files):
        with suppress(ValueError):
            heard[place] = vc.read_speech(file).ravel()
    read = np.full(len(files), -1)
    read[list(heard)] = read_written(predict(np.stack(list(heard.values()))))
    right: Array = read == digits
    return right


def read_written(pixels: Array) -> Array:
    digits: Array = _judge().predict(pixels.astype(np.float32))
    return digits


@cache
def _judge() -> Any:
    images, labels = mnist("tune")  # the model has drawn none of these
    return KNeighborsClassifier().fit(images.reshape(len(images), -1) / np.float32(255), labels)


if __name__ == "__main__":
    app()
