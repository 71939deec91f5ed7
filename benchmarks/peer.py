"""cca-zoo, in an environment of its own under build/, on top of this one's torch."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path
from typing import Any

# It imports a private name that scikit-learn 1.10 has dropped.
PEER = ("cca-zoo[deep]==4.0.1", "scikit-learn<1.10")
ROOT = Path(__file__).resolve().parent.parent


def in_new_process(module: str, *options: str) -> Any:
    """What a benchmark prints last, as JSON, when it is run where the peer is installed."""
    command, environment = [str(_python()), "-m", module, *options], {"PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryDirectory() as scratch:  # for Lightning's logs
        done = subprocess.run(
            command, cwd=scratch, env=os.environ | environment, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def _python() -> Path:
    folder = ROOT / "build" / "peers"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        packages = next(folder.rglob("site-packages"))
        (packages / "product.pth").write_text(
            f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
        )
        subprocess.run([python, "-m", "pip", "install", "-q", *PEER], check=True)
        (folder / "ready").touch()
    return python
