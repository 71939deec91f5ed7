"""A data set and a method from outside the package work everywhere, with no edit to it."""

import base64
import io

import numpy as np
import pytest
import torch
from PIL import Image
from scripts import described, html, pictures, visit

import vcca_core as vc
from vcca_core.datasets.base import SPLITS, DataSet
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.pairs import Pairs
from vcca_core.datasets.registry import DATASETS, register_dataset
from vcca_core.datasets.views import Images
from vcca_core.estimators.base import CLASSES
from vcca_core.models.base import Pass, TwoViewModel
from vcca_core.models.distributions import Gaussian, Posterior
from vcca_core.models.registry import METHODS, register
from vcca_core.models.settings import MethodSettings
from vcca_core.runs.catalog import new_run_path, user_runs
from vcca_core.runs.scoring import evaluate_run
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipe import Recipe
from vcca_core.training.schedule import Schedule


class Bars(DataSet):
    """The views share the colour of a bar, and each has a length of its own."""

    name, title, noun = "bars", "coloured bars", "bar"
    views = Images(16, 16, channels=3), Images(16, 16, channels=3)
    factors = Factor("colour", "class", ("red", "green", "blue")), Factor("length", "number")

    def split(self, name):
        random = np.random.default_rng(SPLITS.index(name))
        colours, lengths = random.integers(3, size=240), random.integers(6, 17, size=(2, 240))
        images = np.zeros((2, 240, 3, 16, 16), np.float32)
        images[:, np.arange(240), colours, 5:11] = (np.arange(16) < lengths[..., None])[:, :, None]
        return Pairs(tuple(images.reshape(2, 240, -1)), {"colour": colours, "length": lengths[0]})


class LinearModel(TwoViewModel):
    def __init__(self, settings, shapes):
        super().__init__(settings.size)
        self.encoder = torch.nn.Linear(shapes[0].columns, settings.size)
        self.decoder = torch.nn.Linear(settings.size, shapes[0].columns)

    def forward(self, x, y, progress=1.0):
        z = self.shared("x", x).mean
        return Pass({"loss": (self.decoder(z) - x).square().mean()}, {"z": z})

    def shared(self, view, values):
        return Posterior.point(self.encoder(values))

    def decode(self, view, z, h):
        return Gaussian.point(self.decoder(z))


class LinearSettings(MethodSettings):
    model_class = LinearModel

    method: str = "linear"
    size: int = 8


@pytest.fixture
def run(no_tsne):
    register_dataset(Bars)
    register("linear", LinearSettings)
    schedule = Schedule(epochs=20, batch_size=40, learning_rate=0.01, epochs_per_evaluation=10)
    recipe = Recipe(name="linear", title="A toy", model=LinearSettings(), schedule=schedule)
    hardware = Hardware.choose("cpu", "float32")
    yield train_run(new_run_path("bars"), recipe, 0, hardware, dataset="bars")
    DATASETS.pop("bars", None)
    METHODS.pop("linear")
    CLASSES.pop("linear", None)


def test_it_is_trained_scored_saved_and_loaded(run, tmp_path):
    assert run.scores()["colour_from_z"] == 1
    assert run.scores()["length_from_z"] > 0.8
    of_view_1 = {name: score for name, score in run.scores().items() if "h_y" not in name}
    assert evaluate_run(run) == pytest.approx(of_view_1, abs=1e-3)
    x = Bars().split("test").x
    vc.load(run.path).save(tmp_path / "copy")
    assert np.array_equal(vc.load(tmp_path / "copy").transform(x), vc.load(run.path).transform(x))

    del DATASETS["bars"]
    assert user_runs() == []
    with pytest.raises(ValueError, match="no data set 'bars'"):
        vc.load(run.path)


def test_it_opens_on_the_pages(run):
    maps = visit("pages/maps.py", run=run.name, colour="Length")
    assert maps.subheader[0].value == "Test bar 0"
    assert maps.segmented_control("colour").value == "Length"
    assert visit("pages/svm.py", run=run.name).metric[0].value == "100.0%"
    assert "Error on colour" in html(visit("pages/compare.py", run=run.name))
    assert pictures(visit("pages/traversals.py", run=run.name, walk="Interpolation"))
    assert "A cloud of points" in described(visit("pages/training.py", run=run.name))
    assert "no digits" in visit("pages/your_digit.py", run=run.name).info[0].value

    for url in pictures(visit("pages/reconstructions.py", run=run.name, view="View 1"))[:2]:
        strip = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
        assert strip[8, [2, 20, 38], :3].argmax(1).tolist() == [0, 1, 2]  # red, green and blue


def test_an_image_view_reads_a_picture_of_any_size(tmp_path):
    Image.new("RGB", (300, 200), (255, 0, 51)).save(tmp_path / "new.png")
    view = Images(8, 12, channels=3)
    shown = view.show(view.read(tmp_path / "new.png"))
    assert shown == pytest.approx(np.broadcast_to([1, 0, 0.2], (1, 8, 12, 3)))
