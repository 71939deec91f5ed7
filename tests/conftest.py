import numpy as np
import pytest
from browsing import browser, server  # noqa: F401

import vcca_core as vc
from vcca_core.runs import results, training
from vcca_core.runs.own import scoring


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees or touches the user's own runs."""
    monkeypatch.setenv("VCCA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def splits():
    return {name: vc.noisy_mnist(name) for name in ("train", "tune", "test")}


@pytest.fixture
def little_mnist(splits, monkeypatch):
    """Runs train and score on the first 1,000 rows of each split."""
    for module in (training, results):
        monkeypatch.setattr(module, "noisy_mnist", lambda name: splits[name][:1000])
    monkeypatch.setattr(results, "tsne_map", lambda latents, on_progress: latents[:, :2])


@pytest.fixture
def no_tsne(monkeypatch):
    monkeypatch.setattr(scoring, "tsne_map", lambda latents: latents[:, :2])


@pytest.fixture(scope="session")
def tables():
    """Two real-valued views, far from unit scale, that share two factors."""
    random = np.random.default_rng(0)
    z = random.normal(size=(300, 2))
    x = 1e6 + 40 * (z @ random.normal(size=(2, 6)) + 0.2 * random.normal(size=(300, 6)))
    y = 0.01 * (z @ random.normal(size=(2, 4)) + 0.2 * random.normal(size=(300, 4))) - 3
    return x, y
