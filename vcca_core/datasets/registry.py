"""The data sets, by the names that runs store."""

from vcca_core.datasets.base import DataSet
from vcca_core.datasets.lab.dataset import Lab
from vcca_core.datasets.lab.own import OwnPictures
from vcca_core.datasets.noisy_mnist import NoisyMNIST
from vcca_core.datasets.python_arrays import PythonArrays
from vcca_core.datasets.spoken_digits import SpokenDigits
from vcca_core.datasets.tables import Tables

DEFAULT_DATASET = NoisyMNIST.name
DATASETS: dict[str, type[DataSet]] = {
    d.name: d for d in (NoisyMNIST, Tables, PythonArrays, Lab, OwnPictures, SpokenDigits)
}


def register_dataset[D: type[DataSet]](dataset: D) -> D:
    """Add one from outside the package. It also serves as a decorator."""
    DATASETS[dataset.name] = dataset
    return dataset


def find_dataset(name: str) -> type[DataSet]:
    if name not in DATASETS:
        raise ValueError(f"There is no data set {name!r}. There are: {', '.join(DATASETS)}.")
    return DATASETS[name]
