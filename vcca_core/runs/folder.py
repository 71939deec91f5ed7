"""A run folder, as pages and commands read it. `docs/runs.md` describes the format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.numpy
from safetensors import SafetensorError

from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import VIEWS, Array, View
from vcca_core.datasets.base import DataSet
from vcca_core.datasets.registry import find_dataset, require_dataset
from vcca_core.datasets.scaling import Scaling
from vcca_core.datasets.tables import RESULTS as RESULTS
from vcca_core.datasets.tables import ROWS
from vcca_core.runs import migrations
from vcca_core.runs.config import RunConfig
from vcca_core.runs.migrations import FORMAT
from vcca_core.settings import checked

if TYPE_CHECKING:
    from vcca_core.models.base import TwoViewModel

CONFIG = "config.json"
HISTORY = "history.jsonl"
SCORES = "scores.json"
WEIGHTS = "weights.safetensors"
PREVIEW = "preview.safetensors"
STATE = "state.safetensors"
LATENTS = "latents.safetensors"
SEARCH = "search.json"
ASSESSMENT = "assessment.json"


class RunError(ValueError):
    """A run cannot be read or written. The message says why, in words for the user."""


@dataclass(frozen=True)
class Run:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def config(self) -> RunConfig:
        if not (self.path / CONFIG).is_file():
            raise RunError(f"{self.path} is not a run: it has no {CONFIG}.")
        with self.reading(CONFIG) as path:
            values = json.loads(path.read_bytes())
            if values["format"] > FORMAT:
                raise RunError(
                    f"The run {self.name} has format {values['format']}, and this version reads "
                    f"up to format {FORMAT}. Upgrade VCCA Explorer to open it."
                )
            config = checked(RunConfig, migrations.current_config(values))
            require_dataset(config.dataset)
            return config

    @cached_property
    def dataset(self) -> DataSet:
        return find_dataset(self.config.dataset).of(self)

    @property
    def identity(self) -> str:
        """A folder may be deleted and trained into again, so a run is known by its birth too."""
        return f"{self.path} {self.config.created} {self.finished}"

    @property
    def finished(self) -> bool:
        """The scores are written last."""
        return (self.path / SCORES).is_file()

    @property
    def has_weights(self) -> bool:
        return (self.path / WEIGHTS).is_file()

    def history(self) -> list[dict[str, float]]:
        if not (self.path / HISTORY).is_file():
            return []
        with self.reading(HISTORY) as path:
            rows = (json.loads(line) for line in path.read_bytes().splitlines())
            return [{name: float(value) for name, value in row.items()} for row in rows]

    def scores(self) -> dict[str, float]:
        with self.reading(SCORES):
            scores = {name: float(value) for name, value in self.json(SCORES).items()}
            return migrations.current_scores(scores)

    def search(self) -> list[dict[str, Any]]:
        """The settings that a grid search has tried, each with its score on the tuning split."""
        if not (self.path / SEARCH).is_file():
            return []
        with self.reading(SEARCH):
            trials = self.json(SEARCH)
            return [{"settings": dict(t["settings"]), "score": float(t["score"])} for t in trials]

    def arrays(self, name: str) -> dict[str, Array]:
        with self.reading(name) as path:
            arrays = safetensors.numpy.load(path.read_bytes())
            if name in (WEIGHTS, STATE):
                return migrations.current_weights(arrays, self.config.recipe.model.method)
            return migrations.current_results(arrays) if name == RESULTS else arrays

    def json(self, name: str) -> Any:
        with self.reading(name) as path:
            value = json.loads(path.read_bytes())
            return migrations.current_rows(value, self.config.data) if name == ROWS else value

    def results(self) -> dict[str, bytes]:
        """The files that scoring the run made, for a copy of it to keep."""
        paths = (
            self.path / name
            for name in (PREVIEW, RESULTS, ROWS, LATENTS, SEARCH, ASSESSMENT, SCORES)
        )
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    def scalings(self) -> dict[View, Scaling]:
        return {view: kind.scaling for view, kind in zip(VIEWS, self.dataset.views, strict=True)}

    def svm(self) -> LinearSVM:
        """The SVM on z that gave the run's test error."""
        with self.reading(RESULTS):
            results = self.arrays(RESULTS)
            return LinearSVM(*(results[f"svm_{p}"] for p in ("weights", "offsets", "classes")))

    def model(self) -> TwoViewModel:
        """The trained model, on the CPU."""
        import torch

        config = self.config
        if not self.has_weights:
            cause = "keeps its results only" if self.finished else "has not finished training"
            raise RunError(f"The run {self.name} has no weights: it {cause}.")
        weights = {name: torch.from_numpy(array) for name, array in self.arrays(WEIGHTS).items()}
        # The meta device allocates nothing, so a configuration cannot ask for more than its file.
        with torch.device("meta"):
            model = config.recipe.model.build(config.views)
        wanted = model.state_dict()
        if {n: t.shape for n, t in wanted.items()} != {n: t.shape for n, t in weights.items()}:
            raise RunError(f"The weights of the run {self.name} do not fit its {CONFIG}.")
        model.load_state_dict(
            {
                name: torch.empty_strided(like.shape, like.stride(), dtype=like.dtype).copy_(
                    weights[name]
                )
                for name, like in wanted.items()
            },
            assign=True,
        )
        return model.eval()

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Whatever goes wrong inside becomes a `RunError` that names the file."""
        faults: tuple[Any, ...] = (ValueError, TypeError, LookupError, AttributeError)
        try:
            yield self.path / name
        except RunError:
            raise
        except FileNotFoundError:
            raise RunError(f"The run {self.name} has no {name}.") from None
        except (OSError, SafetensorError, RecursionError, *faults) as error:
            raise RunError(f"{name} of the run {self.name} cannot be read: {error}") from None
