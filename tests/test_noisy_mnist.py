import gzip
import hashlib
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from vcca_core.datasets.noisy_mnist import choose_partners, mnist, noisy_mnist


@pytest.mark.parametrize(
    ("name", "md5"),
    [
        ("train-images-idx3-ubyte", "6bbc9ace898e44ae57da46a324031adb"),
        ("train-labels-idx1-ubyte", "a25bea736e30d166cdddb491f175f624"),
        ("t10k-images-idx3-ubyte", "2646ac647ad5339dbf082846283269ea"),
        ("t10k-labels-idx1-ubyte", "27ae3e4e09519cfbb04c329615203637"),
    ],
)
def test_the_shipped_files_are_the_real_mnist(name, md5):
    packed = (files("vcca_core.datasets") / "mnist" / f"{name}.gz").read_bytes()
    assert hashlib.md5(gzip.decompress(packed)).hexdigest() == md5


def test_splits_have_the_papers_sizes_and_ranges(splits):
    assert [len(split) for split in splits.values()] == [50_000, 10_000, 10_000]
    for split in splits.values():
        assert split.x.shape == split.y.shape == (len(split), 784)
        assert (split.x.min(), split.x.max(), split.y.max()) == (0, 1, 1)
        assert np.quantile(split.angles, [0, 0.25, 0.5, 1]) == pytest.approx(
            [-45, -22.5, 0, 45], abs=1
        )


def test_view_1_is_the_image_turned_by_the_kept_angle(splits):
    images, test = mnist("test")[0], splits["test"]
    for row in range(20):
        turned = ndimage.rotate(images[row] / 255, test.angles[row], reshape=False).clip(0, 1)
        assert np.abs(turned.ravel() - test.x[row]).mean() < 0.01


@pytest.mark.parametrize("name", ["tune", "test"])
def test_view_2_is_another_image_of_the_digit_from_the_same_split(splits, name):
    images, labels = mnist(name)
    clean, split = images.reshape(-1, 784) / np.float32(255), splits[name]
    for row in range(15):
        # Noise only adds, so the partner is the inkiest image that lies wholly under view 2.
        under = (clean <= split.y[row] + 1e-6).all(1)
        partner = np.argmax(under * clean.sum(1))
        assert under.any()
        assert partner != row
        assert labels[partner] == labels[row]
        assert split.y[row][clean[partner] == 0].mean() == pytest.approx(0.5, abs=0.05)


def test_the_seed_fixes_the_pairs(splits):
    assert np.array_equal(noisy_mnist("test").y, splits["test"].y)
    assert not np.array_equal(noisy_mnist("test", seed=1).angles, splits["test"].angles)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.integers(0, 1000))
def test_partners_are_a_permutation_within_each_class(labels, seed):
    labels = np.array(labels)
    partners = choose_partners(labels, np.random.RandomState(seed))
    assert sorted(partners) == list(range(len(labels)))
    assert (labels[partners] == labels).all()
    alone = np.bincount(labels)[labels] == 1
    assert ((partners == np.arange(len(labels))) == alone).all()
