import sys

import numpy as np
import pytest
from browsing import browser, server, shared_server  # noqa: F401

import vcca_core as vc
from vcca_core.datasets.noisy_mnist import NoisyMNIST
from vcca_core.runs import scoring


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees or touches the user's own runs."""
    monkeypatch.setenv("VCCA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves its script as __main__, which each spawned process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def splits():
    return {name: vc.noisy_mnist(name) for name in ("train", "tune", "test")}


@pytest.fixture
def little_mnist(splits, monkeypatch, no_tsne):
    """Runs train and are tuned on only 1,000 rows."""
    little = splits | {name: splits[name][:1000] for name in ("train", "tune")}
    monkeypatch.setattr(NoisyMNIST, "split", lambda self, name: little[name])


@pytest.fixture
def no_tsne(monkeypatch):
    monkeypatch.setattr(scoring, "tsne_map", lambda latents, on_progress: latents[:, [0, -1]])


@pytest.fixture(scope="session")
def tables():
    """Two real-valued views, far from unit scale, that share two factors."""
    random = np.random.default_rng(0)
    z = random.normal(size=(300, 2))
    x = 1e6 + 40 * (z @ random.normal(size=(2, 6)) + 0.2 * random.normal(size=(300, 6)))
    y = 0.01 * (z @ random.normal(size=(2, 4)) + 0.2 * random.normal(size=(300, 4))) - 3
    return x, y
