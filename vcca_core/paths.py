"""Where the app's files and the user's runs are."""

import os
from pathlib import Path

from platformdirs import user_data_path


def app_folder() -> Path:
    """The folder of `app.py` and `checkpoints/`: inside the package, or the root of a checkout."""
    package = Path(__file__).resolve().parent
    return package / "app" if (package / "app").is_dir() else package.parent


def shipped_runs_folder() -> Path:
    return app_folder() / "checkpoints"


def user_runs_folder() -> Path:
    home = os.environ.get("VCCA_HOME") or user_data_path("vcca-explorer", appauthor=False)
    return Path(home).expanduser().resolve() / "runs"
