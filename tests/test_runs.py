import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import vcca_core as vc
from vcca_core.runs import files
from vcca_core.runs.catalog import new_run_path, user_runs
from vcca_core.runs.folder import HISTORY, STATE, WEIGHTS, Run, RunError
from vcca_core.runs.status import Stopped, holding, request_stop, status
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware
from vcca_core.training.recipes import RECIPES

CPU = Hardware(torch.device("cpu"))
TINY = RECIPES["vcca-private"].changed(
    hidden=[16], epochs=3, epochs_per_evaluation=1, evaluation_rows=200
)
TINY_CROSS = RECIPES["quick"].changed(
    hidden=[16], convolutions=[[4, 2]], epochs=2, evaluation_rows=200
)


def interrupt_at(fraction):
    def report(message, progress):
        if message == "Training" and progress >= fraction:
            raise KeyboardInterrupt

    return report


def without_times(history):
    return [{key: v for key, v in row.items() if "seconds" not in key} for row in history]


@pytest.mark.usefixtures("little_mnist")
@pytest.mark.parametrize("recipe", [TINY, TINY_CROSS], ids=lambda recipe: recipe.name)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, recipe):
    whole = train_run(tmp_path / "whole", recipe, 5, CPU)
    path = tmp_path / "broken"
    for fraction in (0.05, 0.45, 0.8):
        with pytest.raises(KeyboardInterrupt):
            train_run(path, recipe, 5, CPU, resume=path.exists(), report=interrupt_at(fraction))
        assert status(Run(path)).state == "stopped"
    history = Run(path).history()
    files.write_json_lines(path / HISTORY, [*history, history[-1]])  # killed between two writes
    resumed = train_run(path, recipe, 5, CPU, resume=True)

    assert (path / WEIGHTS).read_bytes() == (whole.path / WEIGHTS).read_bytes()
    assert without_times(resumed.history()) == without_times(whole.history())
    assert resumed.scores() == whole.scores()
    assert not (path / STATE).exists()
    assert {file.suffix for file in path.iterdir()} == {".json", ".jsonl", ".safetensors"}
    assert {"loss", "kl_h_x", "orthogonality_x", "orthogonality_y", "svm_accuracy"} <= set(
        history[0]
    )


@pytest.mark.usefixtures("little_mnist")
def test_a_run_stops_when_asked_and_refuses_other_settings(tmp_path):
    def report(message, progress):
        assert status(Run(tmp_path)).state == "running"
        request_stop(Run(tmp_path))

    with pytest.raises(Stopped):
        train_run(tmp_path, TINY, 0, CPU, report=report)
    assert status(Run(tmp_path)).state == "stopped"
    with pytest.raises(RunError, match="other settings"):
        train_run(tmp_path, TINY, 1, CPU, resume=True)
    with pytest.raises(RunError, match="already holds a run"):
        train_run(tmp_path, TINY, 0, CPU)
    with holding(tmp_path), pytest.raises(RunError, match="Another process"):
        train_run(tmp_path, TINY, 0, CPU, resume=True)


@pytest.mark.usefixtures("little_mnist")
def test_a_failure_is_left_for_the_page_to_show(tmp_path):
    with pytest.raises(FloatingPointError):
        train_run(tmp_path, TINY.changed(learning_rate=1e6), 0, CPU)
    assert status(Run(tmp_path)).state == "failed"
    assert "lower learning rate" in status(Run(tmp_path)).message


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    files.write_bytes(tmp_path / "file", b"old")

    def full(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        files.write_bytes(tmp_path / "file", b"new")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("file", b"old")]


@pytest.fixture
def saved(tables):
    path = new_run_path("mine")
    vc.VCCA(2, 1, hidden=(4,), epochs=1).fit(*tables).save(path)
    return path


def test_a_newer_format_is_refused_and_hides_no_other_run(saved):
    vc.load(saved).save(new_run_path("mine"))
    config = json.loads((saved / "config.json").read_text())
    assert config["format"] == 2
    (saved / "config.json").write_text(json.dumps(config | {"format": 3}))
    with pytest.raises(RunError, match=r"format 3.*Upgrade"):
        vc.load(saved)
    assert [run.name for run in user_runs()] == ["mine-2"]


def test_an_absurd_network_is_refused_before_it_is_built(saved):
    config = json.loads((saved / "config.json").read_text())
    config["recipe"]["model"]["hidden"] = [16_384] * 16
    (saved / "config.json").write_text(json.dumps(config))
    with pytest.raises(RunError, match="do not fit"):
        vc.load(saved)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.sampled_from(["config.json", WEIGHTS, "scaling.safetensors"]), st.floats(0, 0.99))
def test_a_truncated_file_is_named(saved, name, kept):
    whole = (saved / name).read_bytes()
    (saved / name).write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(RunError, match=name):
        vc.load(saved)
    (saved / name).write_bytes(whole)


@pytest.mark.slow
def test_torchrun_trains_one_model_in_two_processes(tmp_path):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    command += ["-m", "vcca_core", "train", "quick", "--out", tmp_path / "run", "--device=cpu"]
    small = ["epochs=1", "hidden=[16]", "hidden_y=[16]", "convolutions=[[8,2],[16,2]]"]
    small += ["batch_size=500", "evaluations_per_epoch=1", "map_points=100", "consistency=1"]
    subprocess.run(command + [f"--set={change}" for change in small], check=True, timeout=300)
    run = Run(tmp_path / "run")
    assert run.config.hardware.endswith("2 processes")
    assert run.scores()["test_error"] < 0.2


def test_two_processes_take_the_step_that_one_would(tmp_path):
    torch.multiprocessing.spawn(train_as, (2, tmp_path), nprocs=2)
    train_as(0, 1, tmp_path)
    alone, first, second = (np.load(tmp_path / f"{name}.npy") for name in ("0of1", "0of2", "1of2"))
    assert np.array_equal(first, second)
    assert first == pytest.approx(alone, abs=1e-5)


def train_as(rank, world, folder):
    """With the noise taken out, since each process draws its own."""
    if world > 1:
        torch.distributed.init_process_group(
            "gloo", (folder / "meet").as_uri(), rank=rank, world_size=world
        )
    x, y = np.random.default_rng(0).normal(size=(2, 64, 5))
    model = vc.VCCA(
        2,
        1,
        hidden=(8,),
        dropout=0,
        cross_prediction=0,
        epochs=3,
        batch_size=16,
        learning_rate=0.01,
        device="cpu",
        precision="float32",
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "randn_like", torch.zeros_like)
        np.save(folder / f"{rank}of{world}.npy", model.fit_transform(x, y))
