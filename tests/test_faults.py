"""Whatever goes wrong gets a clear message and loses nothing."""

import errno
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import vcca_core as vc
from vcca_core.datasets.example_tables import example
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired
from vcca_core.runs import files, jobs, scoring
from vcca_core.runs.catalog import new_run_path, user_runs
from vcca_core.runs.folder import ASSESSMENT, WEIGHTS, Run, RunError
from vcca_core.runs.plan import plan_fit
from vcca_core.runs.status import holding, request_stop, status
from vcca_core.runs.training import train_run
from vcca_core.training.hardware import Hardware
from vcca_core.training.step import Step

FORMAT_1 = Path(__file__).parent / "format-1" / "tables"
pytestmark = pytest.mark.usefixtures("no_tsne")


def planned(path, epochs=6):
    """With its assessment in place, so that a fault strikes the run's own training."""
    run = unassessed(path, epochs)
    (run.path / ASSESSMENT).write_bytes(assessment())
    return run


@cache
def assessment():
    with TemporaryDirectory() as folder:
        return (go_on(unassessed(Path(folder, "run"), 1).path).path / ASSESSMENT).read_bytes()


def unassessed(path, epochs):
    data = read_paired(example("mor"), example("zer"), Layout(ignore=("digit",)))
    small = {"n_components": 2, "hidden": (4,), "epochs": epochs, "batch_size": 700}
    return plan_fit(data, settings=small).write(path)


def go_on(path, **options):
    run, cpu = Run(path), Hardware(torch.device("cpu"))
    return train_run(path, run.config.recipe, run.config.seed, cpu, resume=True, **options)


def train_alone(path, started):
    torch.set_num_threads(1)
    scoring.tsne_map = lambda latents, on_progress: latents[:, :2]
    go_on(path, report=lambda message, _: message == "Training" and started.send(None))


@pytest.mark.slow
def test_killed_at_twenty_random_moments_a_run_opens_and_ends_as_an_unbroken_one(tmp_path):
    """An epoch is two steps, so most of the time goes to evaluating and saving."""
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload([__name__, "vcca_core.runs.assessing", "sklearn.svm"])
    delays, epochs = random.Random(0), []
    for name, kills in (("whole", 0), ("killed", 20)):
        path = planned(tmp_path / name, epochs=150).path
        for attempt in range(kills + 1):
            inbox, outbox = context.Pipe(duplex=False)
            process = context.Process(target=train_alone, args=(path, outbox))
            process.start()
            if attempt < kills:
                for _ in range(delays.randint(2, 5)):
                    assert inbox.poll(120)
                    inbox.recv()
                time.sleep(delays.uniform(0, 0.02))
                process.kill()
            while process.is_alive():
                inbox.poll(0.01) and inbox.recv()
            epochs.append(len(Run(path).history()))
            assert status(Run(path)).state == ("stopped" if attempt < kills else "finished")
    assert len(set(epochs)) > 5
    whole, killed = ({p.name: p for p in (tmp_path / n).iterdir()} for n in ("whole", "killed"))
    assert whole.keys() == killed.keys()
    assert whole[WEIGHTS].read_bytes() == killed[WEIGHTS].read_bytes()


def failing_after(count, real, error):
    calls = iter(range(count))

    def function(*arguments):
        if next(calls, None) is None:
            raise error
        return real(*arguments)

    return function


@pytest.mark.parametrize(
    ("owner", "name", "count", "error", "message"),
    [
        (os, "fsync", 14, OSError(errno.ENOSPC, "No space left"), "could not be written: No space"),
        (Step, "run", 7, torch.OutOfMemoryError("CUDA out of memory."), "ran out of memory"),
        (Step, "run", 7, RuntimeError("can't allocate memory: you tried"), "ran out of memory"),
    ],
)
def test_after_a_full_disk_or_device_a_run_resumes(
    tmp_path, monkeypatch, owner, name, count, error, message
):
    whole, run = go_on(planned(tmp_path / "whole").path), planned(tmp_path / "run")
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, failing_after(count, getattr(owner, name), error))
        with pytest.raises((OSError, MemoryError), match=message):
            go_on(run.path)
    assert run.history()
    assert go_on(run.path).scores() == whole.scores()


def test_a_save_that_fails_can_be_tried_again_in_the_same_folder(tmp_path, monkeypatch):
    model = vc.load(FORMAT_1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", failing_after(2, os.fsync, OSError("No space left")))
        with pytest.raises(OSError, match="No space"):
            model.save(tmp_path / "copy")
    model.save(tmp_path / "copy")
    assert Run(tmp_path / "copy").finished


def test_a_write_waits_for_a_reader_as_windows_demands(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def busy(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", busy)
    files.write_bytes(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


def test_training_outlives_the_server_and_a_second_one_is_refused():
    run = planned(new_run_path("long"), epochs=100_000)
    server = "from vcca_core.runs import catalog, jobs; jobs.resume(catalog.user_runs()[0])"
    subprocess.run([sys.executable, "-c", server], check=True)
    try:
        assert status(run).state == "running"
        with pytest.raises(RunError, match="long-1 is still training"):
            jobs.start("quick", {})
        with pytest.raises(RunError, match="Another process"):
            go_on(run.path)
    finally:
        while status(run).state == "running":
            request_stop(run)
            time.sleep(0.1)
    assert [(found.name, status(found).state) for found in user_runs()] == [("long-1", "stopped")]


def leaves(value, path=()):
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    return [
        found for key, child in children for found in [(*path, key), *leaves(child, (*path, key))]
    ]


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
@given(
    st.data(), st.sampled_from([None, 0, -1, 3, 10**12, 1e308, "", "../x", [], [10**9], {}, True])
)
def test_a_tampered_configuration_loads_or_gets_a_clear_error_and_hides_no_run(home, data, value):
    for name in ("good", "bad"):
        shutil.copytree(FORMAT_1, home / "runs" / name, dirs_exist_ok=True)
    part = config = json.loads((FORMAT_1 / "config.json").read_text("utf-8"))
    *parents, key = data.draw(st.sampled_from(leaves(config)))
    for parent in parents:
        part = part[parent]
    part[key] = value
    (home / "runs" / "bad" / "config.json").write_text(json.dumps(config))
    assert "good" in [run.name for run in user_runs()]
    try:
        model = vc.load("bad")
    except RunError as error:
        message = str(error)
    else:
        message = "bad"
        assert np.isfinite(model.transform(np.ones((1, model.n_features_in_)))).all()
    assert "bad" in message


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.slow
def test_inputs_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    Image.new("1", (20_000, 20_000)).save(tmp_path / "huge.png")
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4)}
        np.lib.format.write_array_header_1_0(file, header)
    (tmp_path / "wide.csv").write_text("a," * 50_000 + "\n" + "1," * 50_000)
    capped = "import resource as r; r.setrlimit(r.RLIMIT_DATA, (400 << 20,) * 2)"
    capped += "; import vcca_core.__main__"
    for arguments in (["variants", "huge.png"], *(["fit", f, f] for f in ("huge.npy", "wide.csv"))):
        command, one_thread = [sys.executable, "-c", capped, *arguments], {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | one_thread, capture_output=True, text=True
        )
        assert done.stderr.startswith("Error: ")
        assert "limit" in done.stderr


def test_a_save_cannot_touch_a_folder_that_another_is_filling(tmp_path):
    with holding(tmp_path), pytest.raises(RunError, match="Another process"):
        vc.load(FORMAT_1).save(tmp_path)
    assert not list(tmp_path.glob("[!.]*"))
