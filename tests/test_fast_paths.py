"""Given the same noise, each fast path yields what the plain one does."""

import copy

import numpy as np
import pytest
import torch

from vcca_core.datasets.pairs import Pairs
from vcca_core.models.networks import mlp
from vcca_core.models.networks.dropout import dropout
from vcca_core.models.settings import ViewShape
from vcca_core.models.vcca.settings import VCCASettings
from vcca_core.models.vcca_cross.settings import CrossSettings
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model
from vcca_core.training.schedule import Schedule
from vcca_core.training.step import Step

SHAPES = (ViewShape(columns=64, unit_interval=True),) * 2
PAIRS = Pairs(tuple(np.random.default_rng(0).random((2, 96, 64), np.float32)))
MODELS = [
    VCCASettings(hidden=(32, 32), mu=0.7, n_samples=2, likelihoods=("bernoulli", "gaussian")),
    CrossSettings(hidden=(32,), convolutions=((4, 2),), convolutions_y=(), hidden_y=(32,)),
]


def loss_and_gradient(model, bfloat16=False):
    torch.manual_seed(0)
    model.zero_grad()
    with Hardware(torch.device("cpu"), bfloat16).autocast():
        loss = model(torch.tensor(PAIRS.x), torch.tensor(PAIRS.y)).terms["loss"]
    loss.backward()
    return loss.item(), torch.cat([p.grad.flatten() for p in model.parameters()])


@pytest.mark.parametrize("options", MODELS, ids=lambda options: options.method)
def test_bfloat16_gives_nearly_the_same_loss_and_gradient(options):
    model = new_model(options, SHAPES, PAIRS, 0)
    (loss, gradient), (exact_loss, exact) = (loss_and_gradient(model, b) for b in (True, False))
    assert loss == pytest.approx(exact_loss, rel=0.006)
    assert 0 < (gradient - exact).norm() < 0.06 * exact.norm()


@pytest.mark.parametrize("rate", [0.01, 0.2, 0.9])
def test_dropout_drops_at_its_rate_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = dropout(torch.ones(1001, 403), rate)
    assert (dropped == 0).float().mean().item() == pytest.approx(rate, abs=0.003)
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert np.abs(np.corrcoef(dropped.flatten()[:400_000].view(-1, 4).T) - np.eye(4)).max() < 0.02


def test_dropout_comes_before_every_layer_and_only_in_training(monkeypatch):
    calls = []

    def watched(units, rate):
        calls.append((units.shape[1], rate))
        return dropout(units, rate)

    monkeypatch.setattr(mlp, "dropout", watched)
    model = VCCASettings(n_components=3, n_private=2, hidden=(9, 8)).build(SHAPES)
    loss_and_gradient(model)
    assert sorted(calls) == sorted(3 * [(64, 0.2)] + 2 * [(5, 0.2)] + 5 * [(9, 0.2), (8, 0.2)])
    calls.clear()
    loss_and_gradient(model.eval())
    assert {rate for _, rate in calls} == {0}


def test_a_step_is_torchs_adamw():
    model = new_model(MODELS[0], SHAPES, PAIRS, 0)
    twin = copy.deepcopy(model)
    step = Step(model, PAIRS, Hardware(torch.device("cpu")), Schedule(weight_decay=0.1))
    optimiser = torch.optim.AdamW(twin.parameters(), 2e-3, weight_decay=0.1)
    for _ in range(3):
        torch.manual_seed(0)
        step(torch.arange(len(PAIRS)), 2e-3, 1.0)
        loss_and_gradient(twin)
        optimiser.step()
    torch.testing.assert_close(model.state_dict(), twin.state_dict(), rtol=1e-4, atol=1e-5)
