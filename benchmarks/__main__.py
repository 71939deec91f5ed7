"""Every benchmark of speed in turn: `python -m benchmarks`. It needs an idle machine."""

import subprocess
import sys

for line in (
    "features",
    "tables",
    "clicks",
    "classroom",
    "training",
    "baselines",
):
    print(f"\n## {line}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{line}".split()], check=True)
