"""Make `vcca_core/datasets/fsdd` from the Free Spoken Digit Dataset's own recordings.

python -m benchmarks.pack_fsdd recordings.zip
"""

import io
import zipfile
from pathlib import Path

import numpy as np
import soundfile
import typer

from vcca_core.datasets import spoken_digits
from vcca_core.datasets.spoken_digits import GAP, SPEAKERS, TAKES
from vcca_core.readers.speech.spectrogram import RATE


def pack(recordings: Path) -> None:
    folder, archive = Path(spoken_digits.__file__).with_name("fsdd"), zipfile.ZipFile(recordings)
    members = {Path(name).name: name for name in archive.namelist()}
    for split, takes in TAKES.items():
        lines = ["digit,speaker,take,samples"]
        path = folder / f"{split}.ogg"
        with soundfile.SoundFile(path, "w", RATE, 1, "VORBIS", compression_level=0.9) as file:
            for name in (f"{d}_{s}_{t}" for s in SPEAKERS for d in range(10) for t in takes):
                samples, _ = soundfile.read(io.BytesIO(archive.read(members[f"{name}.wav"])))
                samples -= samples.mean()
                file.write(np.pad(0.7 * samples / np.abs(samples).max(), (0, GAP)))
                lines.append(f"{name.replace('_', ',')},{len(samples)}")
        (folder / f"{split}.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    typer.run(pack)
