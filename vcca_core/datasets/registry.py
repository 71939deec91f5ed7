"""The data sets, by the names that runs store. Each is imported when it is first used."""

from pkgutil import resolve_name
from typing import cast

from vcca_core.datasets.base import DataSet

DEFAULT_DATASET = "noisy-mnist"
DATASETS: dict[str, type[DataSet] | str] = {
    DEFAULT_DATASET: "noisy_mnist:NoisyMNIST",
    "tables": "tables:Tables",
    "arrays": "python_arrays:PythonArrays",
    "lab": "lab.dataset:Lab",
    "pictures": "lab.own:OwnPictures",
    "spoken-digits": "spoken_digits:SpokenDigits",
}


def register_dataset[D: type[DataSet]](dataset: D) -> D:
    """Add one from outside the package. It also serves as a decorator."""
    DATASETS[dataset.name] = dataset
    return dataset


def require_dataset(name: str) -> None:
    if name not in DATASETS:
        raise ValueError(f"There is no data set {name!r}. There are: {', '.join(DATASETS)}.")


def find_dataset(name: str) -> type[DataSet]:
    require_dataset(name)
    if isinstance(found := DATASETS[name], str):
        return cast(type[DataSet], resolve_name(f"vcca_core.datasets.{found}"))
    return found
