"""A method defined outside the package needs one call to join it."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.base import clone

import vcca_core as vc
from vcca_core.datasets.registry import DATASETS, find_dataset
from vcca_core.estimators.base import CLASSES
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Gaussian, Posterior
from vcca_core.models.registry import METHODS, register
from vcca_core.models.settings import MethodSettings
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipe import Recipe
from vcca_core.training.schedule import Schedule


class ToyModel(TwoViewModel):
    def __init__(self, settings, shapes):
        super().__init__(settings.width)
        self.encoder = torch.nn.Linear(shapes[0].columns, settings.width)
        self.decoders = torch.nn.ModuleList(
            torch.nn.Linear(settings.width, s.columns) for s in shapes
        )

    def forward(self, x, y, progress=1.0):
        z = self.shared("x", x).mean
        return Pass({"loss": (self.decode("y", z, None).mean - y).square().mean()}, {"z": z})

    def shared(self, view, values):
        return Posterior.point(self.encoder(values.nan_to_num()).float())

    def decode(self, view, z, h):
        return Gaussian.point(self.decoders["xy".index(view)](z).float())


class ToySettings(MethodSettings):
    model_class = ToyModel
    takes_missing = True

    method: str = "toy"
    width: int = 3


@pytest.fixture
def toy():
    register("toy", ToySettings)
    yield
    del METHODS["toy"]
    CLASSES.pop("toy", None)


def test_it_gets_an_estimator_that_fits_saves_and_loads(toy, tables, tmp_path):
    x, y = tables
    model = clone(vc.estimator("toy", width=2, epochs=40, learning_rate=0.05)).fit(x, y)
    assert np.square(model.predict(x) - y).mean() < 0.2 * y.var(0).mean()
    model.save(tmp_path / "run")
    loaded = vc.load(tmp_path / "run")
    assert loaded.config_.recipe.model == ToySettings(width=2)
    assert np.array_equal(loaded.transform(x), model.transform(x))


def test_it_trains_as_a_run(toy, little_mnist, splits, tmp_path):
    recipe = Recipe(
        name="toy", title="Toy", model=ToySettings(width=4), schedule=Schedule(epochs=1)
    )
    run = train_run(tmp_path / "run", recipe, 0, Hardware.choose())
    assert run.finished
    assert vc.load(run.path).transform(splits["test"].x[:5]).shape == (5, 4)


def test_a_method_that_takes_missing_values_gets_masked_cells_as_missing(toy, tables):
    x, y = tables
    masked = np.ma.masked_where(np.eye(*x.shape), x + 1e9 * np.eye(*x.shape))
    model = vc.estimator("toy", epochs=1).fit(masked, y)
    assert model.scalings_["x"].spread == pytest.approx(x.std(0), rel=0.02)
    assert np.array_equal(model.transform(masked), model.transform(masked.filled(np.nan)))
    assert np.isfinite(model.transform(masked)).all()


def test_a_run_of_an_unknown_method_says_what_to_do(toy, tables, tmp_path):
    vc.estimator("toy", epochs=1).fit(*tables).save(tmp_path / "run")
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(METHODS, "toy")
        with pytest.raises(ValueError, match=r"no method 'toy'.* registered first"):
            vc.load(tmp_path / "run")


def test_a_name_cannot_be_taken_twice():
    for name, given in (("cca", {}), ("mine", {"method": "cca"})):
        with pytest.raises(ValueError, match="already a method 'cca'"):
            register(name, ToySettings, **given)


def test_each_data_set_is_listed_under_its_own_name():
    assert [find_dataset(name).name for name in DATASETS] == list(DATASETS)


def test_listing_the_runs_loads_no_picture_library():
    code = (
        "import sys, vcca_core.cli.runs as command; command.runs(); sys.exit('PIL' in sys.modules)"
    )
    assert "vcca-cross" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_the_registry_loads_neither_torch_nor_scikit_learn():
    code = "import sys, vcca_core.training.recipes; print({'torch', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
