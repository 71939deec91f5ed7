"""The spoken digits: their pairs, their variation in training, and training on them."""

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

import vcca_core as vc
from vcca_core.cli import app
from vcca_core.datasets.noisy_mnist import mnist
from vcca_core.datasets.spoken_digits import TAKES, SpokenDigits, words
from vcca_core.models.networks.voices import other_voices
from vcca_core.models.vcca_cross.landmarks import settled
from vcca_core.readers.speech import to_spectrogram
from vcca_core.runs.folder import Run


@pytest.fixture(scope="module")
def test_pairs():
    return SpokenDigits().split("test")


def test_each_recording_is_paired_with_its_own_image_of_its_digit(test_pairs):
    images, labels = mnist("test")
    label_of = {image.tobytes(): label for image, label in zip(images, labels, strict=True)}
    written = [row.tobytes() for row in (255 * test_pairs.y).round().astype(np.uint8)]
    assert [label_of[image] for image in written] == test_pairs.factors["digit"].tolist()
    assert len(set(written)) == len(np.unique(test_pairs.x, axis=0)) == 300
    both = 10 * test_pairs.factors["speaker"] + test_pairs.factors["digit"]
    assert np.bincount(both).tolist() == [5] * 60
    assert sorted(take for takes in TAKES.values() for take in takes) == list(range(50))


def test_the_recording_of_a_row_is_the_one_that_it_pictures():
    shown = SpokenDigits().shown()
    for row in (0, 299, 300, 599):
        pictured = to_spectrogram(SpokenDigits().recording(row))
        assert np.array_equal(pictured.ravel(), shown.x[row])


@pytest.mark.parametrize("strength", [0.1, 1, 3])
def test_other_voices_stay_in_range_whatever_they_are_given(test_pairs, strength):
    torch.manual_seed(0)
    rows = torch.cat([torch.tensor(test_pairs.x), torch.zeros(9, 1024), torch.ones(9, 1024)])
    varied = other_voices(rows.view(-1, 1, 32, 32), strength)
    assert varied.shape == (318, 1, 32, 32)
    assert 0 <= varied.min() <= varied.max() <= 1


def test_other_voices_differ_widely_and_still_look_most_like_their_own_digit(test_pairs):
    torch.manual_seed(0)
    x, digits = torch.tensor(test_pairs.x), test_pairs.factors["digit"]
    varied = other_voices(x.view(-1, 1, 32, 32)).flatten(1)
    assert (varied - x).abs().mean() > 0.1

    def outline(rows):
        bands = rows.view(-1, 32, 32)
        return torch.nn.functional.normalize((bands - bands.mean(2, keepdim=True)).flatten(1))

    assert np.mean(digits[(outline(varied) @ outline(x).T).argmax(1)] == digits) > 0.3


def test_a_z_between_two_clusters_settles_in_the_nearer():
    torch.manual_seed(0)
    landmarks = torch.eye(4).repeat(50, 1) + 0.03 * torch.randn(200, 4)
    between = torch.tensor([[0.55, 0.45, 0, 0], [0, 0.3, 0.3, 0.4]])
    assert torch.allclose(settled(between, landmarks), 2 * torch.eye(4)[[0, 3]], atol=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"jitter_kind": "voice"}, "spectrograms"), ({"landmarks": 5, "z_from": "x"}, "Landmarks")],
)
def test_settings_that_do_not_suit_the_views_are_refused(settings, message):
    images = np.random.default_rng(0).random((20, 64))
    with pytest.raises(ValueError, match=message):
        vc.VCCACross(epochs=1, **settings).fit(images, images)


@pytest.mark.usefixtures("no_tsne")
def test_the_recipe_trains_on_its_own_data_set(tmp_path, monkeypatch, test_pairs):
    monkeypatch.setattr(SpokenDigits, "split", lambda self, name: test_pairs)
    small = ["epochs=1", "convolutions=[[4,2]]", "batch_size=100"]
    arguments = ["train", "spoken-digits", f"--out={tmp_path / 'run'}"]
    result = CliRunner().invoke(app, arguments + [f"--set={change}" for change in small])
    assert result.exit_code == 0, result.output
    assert "speaker_from_h_x" in Run(tmp_path / "run").scores()
    written = vc.load(tmp_path / "run").predict(words("test").spectrograms[:2])
    assert written.shape == (2, 784)
    assert np.isfinite(written).all()
