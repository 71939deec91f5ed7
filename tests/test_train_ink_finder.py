import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from tools.ink_finder import train
from vcca_core.readers.digit.network import NOTHING, WEIGHTS, InkFinder


def test_made_up_pictures_have_ink_exactly_when_they_hold_digits():
    windows, maps, classes = train.made_up(200, np.random.default_rng(0))
    has_ink = maps[:, 0].flatten(1).any(1)
    assert torch.equal(has_ink, classes != NOTHING)
    assert (maps[:, 1] <= maps[:, 0]).all()
    assert (maps[:, 1] < maps[:, 0]).any()
    assert not maps[:, 0][windows[..., 3] == 0].any()


@pytest.mark.slow
def test_a_resumed_training_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    def run(name):
        train.main(2, 8, checkpoint=tmp_path / f"{name}.checkpoint", out=tmp_path / name)
        return load_file(tmp_path / name)

    def save_and_stop(state, path, save=train.save):
        save(state, path)
        raise InterruptedError

    with monkeypatch.context() as patch:
        patch.setattr(train, "save", save_and_stop)
        with pytest.raises(InterruptedError):
            run("resumed")
    torch.testing.assert_close(run("resumed"), run("unbroken"), rtol=0, atol=0)


def test_the_shipped_weights_fit_the_network_and_took_the_steps_of_the_script():
    weights = load_file(WEIGHTS)
    assert weights.keys() == InkFinder().state_dict().keys()
    steps = train.ROUNDS * train.PASSES * train.PICTURES // train.BATCH
    assert {int(count) for name, count in weights.items() if "batches_tracked" in name} == {steps}
