"""Cross-validated scores on public data sets, through the same steps as `vcca fit`.

    python -m benchmarks.public_data FOLDER [NAME ...]

Only mfeat ships. `docs/results.md` says what FOLDER must hold for the others.
"""

import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from scipy import signal
from scipy.fft import dct
from scipy.io import wavfile

import vcca_core as vc
from vcca_core.arrays import Array
from vcca_core.datasets.example_tables import example
from vcca_core.models.multi_view_lstm import TOPOLOGIES
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import PairedTables, read_paired
from vcca_core.reports.export import to_csv
from vcca_core.runs.plan import plan_fit
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware

SEEDS = [{"seed": seed} for seed in range(3)]


def fit(name: str, data: PairedTables, repeats: Iterable[dict[str, Any]], **options: Any) -> None:
    """Prints the mean of each score over the repeats."""
    found = []
    for repeat in repeats:
        with tempfile.TemporaryDirectory() as scratch:
            run = plan_fit(data, **options, **repeat).write(Path(scratch))
            recipe, seed = run.config.recipe, run.config.seed
            found.append(train_run(run.path, recipe, seed, Hardware.choose(), resume=True).scores())
    for task in ("view_2_", "retrieval_", "label_from_"):
        keys = [key for key in found[0] if key.startswith(task)]
        means = (f"{k.removeprefix(task)} {np.mean([s[k] for s in found]):.3f}" for k in keys)
        print(f"{name}, {task.replace('_', ' ').strip()}: {', '.join(means)}", flush=True)


def paired(x: dict[str, Array], y: dict[str, Array], **layout: Any) -> PairedTables:
    files = TableFile("x.csv", to_csv(x)), TableFile("y.csv", to_csv(y))
    return read_paired(*files, Layout(**layout))


def mfeat(folder: Path) -> None:
    for view in ("mor", "zer"):
        fit(
            f"mfeat {view}",
            read_paired(example(view), example("pix"), Layout(labels=("digit",))),
            SEEDS,
        )


def corel5k(folder: Path) -> None:
    stored = np.load(folder / "corel5k.npz")
    counts = stored["image_features"]
    x = {"hue": np.sqrt(counts / counts.sum(1, keepdims=True).clip(1)), "label": stored["labels"]}
    fit("corel5k", paired(x, {"tag": stored["tags"]}), SEEDS)


def mirflickr(folder: Path) -> None:
    stored = np.load(folder / "mirflickr_1000.npz")
    x = {"image": stored["image_features"], "topic": stored["labels"]}
    data = paired(x, {"tag": stored["tags"]}, labels=("topic_*",))
    fit("mirflickr", data, SEEDS, method="bi-vcca-private")


def fsdd(folder: Path) -> None:
    """View 1 is 13 cepstra of the band under 1 kHz, and view 2 is 8 of the band above it."""
    low, high, names = [], [], []
    with zipfile.ZipFile(folder / "recordings.zip") as archive:
        for file in sorted(name for name in archive.namelist() if name.endswith(".wav")):
            digit, speaker, take = Path(file).stem.split("_")
            if int(take) < 10:
                rate, sound = wavfile.read(archive.open(file))
                hertz, _, power = signal.spectrogram(sound, rate, "hamming", 200, 120, 256)
                low.append(dct(np.log(power[hertz < 1000].T + 1e-3), norm="ortho")[:, :13])
                high.append(dct(np.log(power[hertz >= 1000].T + 1e-3), norm="ortho")[:, :8])
                names += [(digit, speaker, Path(file).stem)] * power.shape[1]
    x = dict(zip(("label", "speaker", "utterance"), np.array(names).T, strict=True))
    data = paired(
        x | {"low": np.vstack(low)},
        {"high": np.vstack(high)},
        group="speaker",
        utterance="utterance",
        window=7,
        normalise=("utterance", "speaker"),
    )
    fit(
        f"fsdd, {len(names):,} frames",
        data,
        ({"fold": fold} for fold in (1, 3, 5)),
        method="vcca-private",
        settings={"stds": (1.0, 0.1), "epochs": 15},
    )


def basicmotions(folder: Path) -> None:
    stored = np.load(folder / "basicmotions.npz")
    for topology in TOPOLOGIES:
        models = (vc.MultiViewLSTM((3, 3), topology, random_state=seed) for seed in range(3))
        fitted = (model.fit(stored["X_train"], stored["y_train"]) for model in models)
        accuracy = np.mean([model.score(stored["X_test"], stored["y_test"]) for model in fitted])
        print(f"basicmotions, {topology}: {accuracy:.3f}", flush=True)


def mmreg(folder: Path) -> None:
    values = TableFile.at(folder / "mmreg.csv").read().values
    print("mmreg:", vc.CCA().fit(values[:, :3], values[:, 3:]).correlations_.round(7))


def nutrimouse(folder: Path) -> None:
    genes, lipids = (TableFile.at(folder / name) for name in ("gene.csv", "lipid.csv"))
    model = vc.CCA(3).fit(genes.read().values, lipids.read().values)
    print(f"nutrimouse: ridge {model.ridge_:.3g}, {model.correlations_.round(2)}")
    fit(
        "nutrimouse",
        read_paired(genes, lipids, Layout(), TableFile.at(folder / "genotype.csv")),
        SEEDS,
    )


DATA_SETS: dict[str, Callable[[Path], None]] = {
    measure.__name__: measure
    for measure in (mmreg, nutrimouse, mfeat, corel5k, mirflickr, fsdd, basicmotions)
}


def main(folder: Path, names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    for name in names or DATA_SETS:
        DATA_SETS[name](folder / name)


if __name__ == "__main__":
    typer.run(main)
