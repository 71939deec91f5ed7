"""From a choice in the Lab to a run that is ready to train."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.experiment import Experiment
from vcca_core.datasets.lab.own import OwnPictures
from vcca_core.datasets.tables import DATA
from vcca_core.models.lab.settings import BATCH, LabSettings, epochs_for
from vcca_core.models.settings import MethodSettings, ViewShape
from vcca_core.models.vcca.settings import VCCASettings
from vcca_core.readers.pictures.collection import Collection
from vcca_core.runs import files
from vcca_core.runs.config import RunConfig
from vcca_core.runs.folder import Run
from vcca_core.settings import checked
from vcca_core.training.recipe import Recipe
from vcca_core.training.schedule import Schedule

LAB_METHODS = ("lab", "vcca-private")
EVALUATIONS = 20  # about
_PAPER_VALUES = 250_000_000  # of a view, that the paper's model gets through in the Lab's time


@dataclass(frozen=True)
class LabPlan:
    dataset: Lab
    config: RunConfig

    def understood(self) -> list[str]:
        pairs = (self.dataset.count(name) for name in ("train", "tune", "test"))
        sizes = "It learns from {:,} pairs, is watched on {:,} and scored on {:,}.".format(*pairs)
        what = f"{self.config.recipe.model.label} on {self.dataset.title}."
        return [*self.dataset.notes, f"{what} {sizes} No picture is in two of these."]

    def write(self, path: Path) -> Run:
        from vcca_core.runs import writing
        from vcca_core.training.loop import require_buildable

        require_buildable(self.config.recipe.model, self.config.views)
        with writing.new_run(path), writing.all_or_nothing(path):
            if isinstance(self.dataset, OwnPictures):
                files.write_arrays(path / DATA, self.dataset.arrays)
            writing.write_config(path, self.config)
        return Run(path)


def lab_dataset(experiment: Experiment, pictures: Collection | None = None) -> Lab:
    return OwnPictures.from_collection(pictures, experiment) if pictures else Lab(experiment)


def plan_experiment(
    dataset: Lab, method: str = "lab", changes: Mapping[str, Any] | None = None
) -> LabPlan:
    view, data = dataset.views[0], {"experiment": dataset.experiment.model_dump(mode="json")}
    if isinstance(dataset, OwnPictures):
        data["origin"] = dataset.origin.model_dump(mode="json")
    image = view.channels, view.height, view.width
    shape = ViewShape(columns=len(view.scaling.centre), unit_interval=True, image=image)
    described = {
        "recipe": _recipe(dataset, method, shape).changed(**changes or {}),
        "seed": dataset.experiment.seed,
        "dataset": dataset.name,
        "data": data,
        "views": (shape, shape),
        "hardware": "",
    }
    return LabPlan(dataset, checked(RunConfig, described))


def _recipe(dataset: Lab, method: str, shape: ViewShape) -> Recipe:
    """The same for every choice of what is shared."""
    rows, model = dataset.count("train"), MethodSettings(method=method)
    if method == "lab":
        model = LabSettings(image_shape=shape.image, inks="hue" in dataset.experiment.factors)
        epochs, schedule = epochs_for(rows), LabSettings.schedule_defaults
    elif method == "vcca-private":
        model = VCCASettings(hidden=(192, 192), likelihoods=("bernoulli", "bernoulli"))
        epochs = min(-(-_PAPER_VALUES // (rows * shape.columns)), epochs_for(rows))
        schedule = {"batch_size": BATCH, "learning_rate": 3e-3}
    else:
        raise ValueError(f"Pictures are learnt by {' or '.join(LAB_METHODS)}, not by {method!r}.")
    watched = Schedule(
        **schedule,
        epochs=epochs,
        evaluations_per_epoch=max(EVALUATIONS // epochs, 1),
        epochs_per_evaluation=max(epochs // EVALUATIONS, 1),
        first_evaluation=10,
        evaluation_rows=100,
    )
    name = "lab" if method == "lab" else f"lab-{method}"
    return Recipe(name=name, title=model.label, model=model, schedule=watched, map_points=1000)
