"""Every method trains on any device, and a device is chosen only if it works."""

import numpy as np
import pytest
import torch
from torch import Tensor, nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import Pass
from vcca_core.models.registry import METHODS
from vcca_core.training import devices
from vcca_core.training.defaults import with_defaults
from vcca_core.training.hardware import Hardware
from vcca_core.training.loop import new_model, train
from vcca_core.training.schedule import Schedule
from vcca_core.training.step import Step

BY_GRADIENT = [name for name, method in METHODS.items() if method.kind.by_gradient]
CAPTURABLE = [name for name in BY_GRADIENT if METHODS[name].kind.capturable]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def untrained(name):
    method = METHODS[name]
    small = {"n_components": 3, "hidden": (16,)}
    given = method.given | {k: v for k, v in small.items() if k in method.kind.model_fields}
    shape = getattr(method.settings(), "image_shape", None) or (8, 8)
    pairs = Pairs(
        tuple(np.random.default_rng(0).random((2, 96, np.prod(shape)), np.float32).round())
    )
    recipe, shapes, _ = with_defaults(name, method.kind, given, *pairs.views)
    return new_model(recipe.model, shapes, pairs, 0), pairs


class OneDevice(TorchDispatchMode):
    """The meta device lets some mixed operations pass, such as a product with a CPU matrix."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        if len({tensor.device for tensor in tensors if tensor.ndim}) > 1:
            raise RuntimeError(f"{operation} mixes devices")
        return operation(*args, **kwargs or {})


def step_on_meta(model, progress=0.5):
    """A meta tensor has no values, so reading one back to the host fails, as in a CUDA graph."""
    x = torch.empty(32, model.columns, device="meta")
    if model.capturable:
        progress = torch.empty((), device="meta")
    with OneDevice():
        model.to("meta")(x, x, progress).terms["loss"].backward()
    return {p.grad.device.type for p in model.parameters() if p.grad is not None}


@pytest.fixture(autouse=True)
def meta_has_autocast(monkeypatch):
    """Some methods turn it off for their device, which torch refuses for this one."""
    autocast = torch.autocast
    monkeypatch.setattr(
        torch, "autocast", lambda kind, *a, **k: autocast(kind.replace("meta", "cpu"), *a, **k)
    )


def on_meta(name):
    model, pairs = untrained(name)
    model.columns = pairs.x.shape[1]
    return model


@pytest.mark.parametrize("progress", [0.0, 0.9])
@pytest.mark.parametrize("name", BY_GRADIENT)
def test_a_step_of_each_method_stays_on_its_device(name, progress):
    assert step_on_meta(on_meta(name), progress) == {"meta"}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda loss, x: loss + (x @ torch.ones(x.shape[1], 2)).sum(), "mixes devices"),
        (lambda loss, x: loss + x[torch.arange(3)].sum(), "mixes devices"),
        (lambda loss, x: loss * loss.item(), "meta tensors"),
    ],
)
def test_a_planted_cpu_tensor_or_a_read_back_is_caught(fault, message):
    model = on_meta("vcca")
    forward = model.forward
    model.forward = lambda x, y, p: Pass({"loss": fault(forward(x, y, p).terms["loss"], x)}, {})
    with pytest.raises(RuntimeError, match=message):
        step_on_meta(model)


def test_batch_norm_never_meets_channels_last_on_an_apple_gpu(monkeypatch):
    model, pairs = untrained("vcca-cross")
    move = nn.Module.to
    monkeypatch.setattr(
        nn.Module, "to", lambda m, device=None, **options: move(m, "cpu", **options)
    )
    seen = []

    def watch(layer, inputs, outputs):
        seen.append(inputs[0].is_contiguous())
        outputs.register_hook(lambda gradient: seen.append(gradient.is_contiguous()))

    for layer in Hardware(torch.device("mps")).place(model).modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.register_forward_hook(watch)
    model(*map(torch.tensor, pairs.views)).terms["loss"].backward()
    assert len(seen) > 16
    assert all(seen)


@pytest.fixture
def machine(monkeypatch):
    def fit_out(present, broken=(), features=None):
        def try_out(device):
            if device.type in broken:
                raise RuntimeError("CUDA error: no kernel image is available\nSee the manual.")

        monkeypatch.setattr(devices, "_try_out", try_out)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in present)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
        monkeypatch.setattr(torch.mps, "is_available", lambda: "mps" in present)
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features or {})

    devices._fault.cache_clear()
    yield fit_out
    devices._fault.cache_clear()


@pytest.mark.parametrize(
    ("present", "features", "expected"),
    [
        ({"cuda", "mps"}, {}, ("cuda", True, True)),
        ({"mps"}, {"amx_bf16": True}, ("mps", False, False)),
        (set(), {"avx512_bf16": True}, ("cpu", True, False)),
        (set(), {"avx2": True, "avx512_bf16": False}, ("cpu", False, False)),
    ],
)
def test_the_best_device_and_precision_are_chosen(machine, present, features, expected):
    machine(present, features=features)
    assert not Hardware.choose().cuda_graph
    chosen = Hardware.choose(cuda_graph=True)
    assert (chosen.device.type, chosen.bfloat16, chosen.cuda_graph) == expected


def test_a_card_that_is_too_old_gives_way_to_the_cpu_with_one_line(machine, caplog):
    machine({"cuda"}, broken={"cuda"})
    assert [Hardware.choose().device.type for _ in range(2)] == ["cpu", "cpu"]
    (line,) = caplog.messages
    assert line.endswith("the CPU is used: CUDA error: no kernel image is available")
    with pytest.raises(ValueError, match="cuda cannot train: CUDA error: no kernel image"):
        Hardware.choose("cuda")


def test_the_trial_of_a_device_runs():
    with torch.no_grad():
        assert devices._try_out(torch.device("cpu")) is None


@needs_cuda
@pytest.mark.parametrize("name", BY_GRADIENT)
def test_with_the_graph_option_each_method_trains_as_without(name):
    losses = []
    for graph in (False, True):
        model, pairs = untrained(name)
        hardware = Hardware.choose("cuda", "float32", graph)
        history = train(model, pairs, Schedule(epochs=4, batch_size=32), hardware, 0)
        losses.append([row["training_loss"] for row in history])
    assert losses[1] == pytest.approx(losses[0], rel=2e-3)


@needs_cuda
@pytest.mark.parametrize("name", CAPTURABLE)
def test_a_step_on_cuda_never_waits_for_the_device(name):
    model, pairs = untrained(name)
    step = Step(model.cuda(), pairs, Hardware.choose("cuda"), Schedule())
    rows = torch.arange(32, device="cuda")
    step(rows, 1e-3, 0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        step(rows, 1e-3, 0.5)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert step.loss_sum.isfinite()
