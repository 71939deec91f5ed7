"""The Lab's pairs share what was chosen and nothing else, as measured on their pixels."""

import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv

import vcca_core as vc
from vcca_core.datasets.base import SPLITS
from vcca_core.datasets.lab.drawing import draw
from vcca_core.datasets.lab.experiment import FACTORS
from vcca_core.datasets.lab.sources import shipped_source


def hue(rows):
    return rgb_to_hsv(rows.reshape(len(rows), 3, -1).max(2))[:, 0]


def measured(rows):
    ink = rows.reshape(len(rows), 3, 28, 28).max(1)
    down, across = np.indices((28, 28)) - 13.5
    mass = ink.sum((1, 2))
    spread = (ink * (down**2 + across**2)).sum((1, 2)) / mass
    outline = sum(np.abs(np.diff(ink, axis=axis)).sum((1, 2)) for axis in (1, 2))
    return {
        "tilt": (ink * down * across).sum((1, 2)) / mass / spread,
        "size": np.sqrt(spread),
        "weight": mass / outline / np.sqrt(spread),
        "hue": np.cos(2 * np.pi * hue(rows)),
    }


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


@pytest.mark.parametrize("name", FACTORS[1:])
def test_a_factor_shows_in_the_pixels_and_in_view_2_only_if_shared(name):
    together = vc.make_views("digits", name, split="test")
    apart = vc.make_views("digits", set(FACTORS) - {name, "class"}, split="test")
    assert np.array_equal(together.x, apart.x)
    told = together.factors[name]
    told = np.cos(2 * np.pi * told) if name == "hue" else told
    assert correlation(told, measured(together.x)[name]) > 0.7
    assert correlation(told, measured(together.y)[name]) > 0.7
    assert abs(correlation(told, measured(apart.y)[name])) < 0.08


@pytest.mark.parametrize("pictures", ["digits", "fashion"])
def test_a_shared_class_is_another_picture_of_that_class(pictures):
    def classes_of_view_2(pairs):
        x, y = (view.reshape(-1, 3, 784).max(1) for view in pairs.views)
        assert (np.abs(x - y).max(1) > 0.1).all()
        nearest = (np.square(x).sum(1) / 2 - y @ x.T + 1e3 * np.eye(len(x))).argmin(1)
        return np.mean(pairs.factors["class"][nearest] == pairs.factors["class"])

    assert classes_of_view_2(vc.make_views(pictures, FACTORS, split="test")) > 0.5
    assert classes_of_view_2(vc.make_views(pictures, FACTORS[1:], split="test")) < 0.15


def test_the_form_of_the_pairs_and_their_seed():
    pairs = vc.make_views(shared=("hue", "class"), split="test", random_state=3)
    assert pairs.x.shape == pairs.y.shape == (2000, 3 * 28 * 28)
    assert (pairs.x.dtype, pairs.x.min(), pairs.x.max()) == (np.float32, 0, 1)
    assert tuple(pairs.factors) == FACTORS
    assert np.cos(2 * np.pi * (hue(pairs.x) - pairs.factors["hue"])).min() > 0.999
    again, other = (
        vc.make_views("digits", ["class", "hue"], split="test", random_state=n) for n in (3, 4)
    )
    assert np.array_equal(pairs.y, again.y)
    assert not np.array_equal(pairs.x, other.x)


def test_noise_and_mismatch_touch_only_view_2():
    clean, noisy, mixed = (
        vc.make_views(shared="hue", split="test", **extra)
        for extra in ({}, {"noise": 0.5}, {"mismatch": 0.3})
    )
    assert np.array_equal(clean.x, noisy.x)
    assert np.array_equal(clean.x, mixed.x)
    assert noisy.y[clean.y == 0].mean() == pytest.approx(0.25, abs=0.01)
    assert np.mean(np.abs(hue(mixed.x) - hue(mixed.y)) > 1e-3) == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("pictures", ["digits", "fashion"])
def test_no_picture_is_in_two_splits(pictures):
    seen = [{p.tobytes() for p in shipped_source(pictures, name).pictures} for name in SPLITS]
    assert len(set.union(*seen)) == sum(map(len, seen))


def test_a_picture_of_any_shape_keeps_its_ground_and_turns_anticlockwise():
    paper = np.full((1, 3, 21, 31), 255, np.uint8)
    paper[..., 10, 20] = 0
    turned = draw(paper, {"tilt": np.array([90.0])})
    assert np.argwhere(turned[0, 0] < 0.99).tolist() == [[5, 15]]
    assert np.array_equal(draw(paper, {}), paper / 255)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pictures": "cats"}, "one of digits, fashion"),
        ({"shared": ("colour",)}, "no factor 'colour'"),
        ({"split": "all"}, "one of train, tune, test"),
        ({"mismatch": 30}, "mismatch"),
        ({"noise": -1}, "noise"),
    ],
)
def test_a_wrong_choice_is_named(given, message):
    with pytest.raises(ValueError, match=message):
        vc.make_views(**given)
