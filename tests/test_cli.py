import subprocess
import sys

import pytest
from photos import photo, saved
from PIL import Image
from typer.testing import CliRunner

from vcca_core.cli import app
from vcca_core.cli.shared import parse_changes
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.runs import training
from vcca_core.runs.catalog import find_run


def vcca(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.mark.usefixtures("little_mnist")
def test_train_interrupt_resume_and_evaluate(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training, "write_results", interrupt)
        stopped = vcca("train", "quick", "--set", "epochs=1", "--seed", 3)
    assert (stopped.exit_code, "--resume" in stopped.output) == (130, True)
    assert "quick-1                     stopped" in vcca("runs").output

    trained = vcca("train", "quick", "--resume")
    run = find_run("quick-1")
    assert (run.config.seed, run.history()[-1]["epoch"]) == (3, 1)
    assert f"{run.scores()['test_error']:.2%}" in trained.output
    evaluated = vcca("evaluate", "quick-1").output
    assert evaluated in trained.output
    assert "Rotation from h_x" in evaluated


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("torch", "torch"),
        ('"torch"', "torch"),
        ("none", "none"),
        ("[bernoulli, gaussian]", ["bernoulli", "gaussian"]),
        ("[null,1e-3,2.5E2]", [None, 0.001, 250]),
        ("false", False),
    ],
)
def test_a_setting_is_read_as_it_is_typed(typed, value):
    assert parse_changes([f"name={typed}"]) == {"name": value}


def test_evaluate_says_when_scores_are_stored_ones():
    output = vcca("evaluate", "vcca-private-orthogonal").output
    assert "keeps no weights" in output
    assert f"{find_run('vcca-private-orthogonal').scores()['test_error']:.2%}" in output


def test_variants_writes_a_grid_and_reads_the_digit(tmp_path):
    (tmp_path / "four.jpg").write_bytes(saved(photo(mnist("test")[0][4]), "JPEG"))
    result = vcca("variants", tmp_path / "four.jpg", "--out", tmp_path / "grid.png")
    assert "reads a 4" in result.output
    assert Image.open(tmp_path / "grid.png").convert("L").getextrema() == (0, 255)
    again = vcca("variants", tmp_path / "grid.png", "--out", tmp_path / "grid.png")
    assert "add --force" in again.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "slow"], "no recipe 'slow'"),
        (["train", "quick", "--set", "epochs=0"], "epochs: Input should be greater"),
        (["train", "quick", "--set", "epochs=many"], "epochs: Input should be a valid integer"),
        (["train", "quick", "--set", "learning_rate=NaN"], "learning_rate: Input should be"),
        (["train", "quick", "--set", "warp=bent"], "'pose'"),
        (["train", "quick", "--set", "hidden=[8,"], "Write NAME=VALUE"),
        (["train", "quick", "--set", "speed=11"], "no setting 'speed'"),
        (["train", "quick", "--resume"], "None of your runs"),
        (["evaluate", "nothing"], "no run 'nothing'"),
        (["variants", __file__], "not an image"),
    ],
)
def test_mistakes_get_one_plain_line(arguments, message):
    result = vcca(*arguments)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output


def test_help_loads_no_heavy_library():
    code = "import sys, vcca_core.cli; print({'torch', 'sklearn', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
