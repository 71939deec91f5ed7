"""CCA by Cholesky factors gives the answers of CCA by principal axes, on awkward columns too."""

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles

import vcca_core as vc
from vcca_core.models import canonical as module
from vcca_core.models.canonical import canonical
from vcca_core.models.inference import shared_means


def awkward_view(random, z, columns):
    """Columns of unlike sizes and offsets, with repeats, sums and constants among them."""
    view = z @ random.normal(size=(z.shape[1], columns)) + random.normal(size=(len(z), columns))
    view *= 10 ** random.uniform(-1.5, 1.5, columns)
    extras = np.c_[view[:, :1], view[:, :1] - 2 * view[:, -1:], np.full(len(z), 0.1)]
    view = np.c_[view, extras[:, random.random(3) < 0.5]]
    return random.permutation(view + 100 * random.normal(size=view.shape[1]), axis=1)


@pytest.mark.parametrize("seed", range(30))
def test_both_whitenings_give_the_same_solution(seed):
    random = np.random.default_rng(seed)
    z, size = random.normal(size=(300, 3)), int(random.integers(1, 5))
    x, y = (awkward_view(random, z, random.integers(1, 50)) for _ in "xy")
    fast, plain = canonical(x, y, size), module._Covariances(x, y).solve(size, 0)
    assert fast.correlations == pytest.approx(plain.correlations, abs=1e-7)
    signs = np.sign((fast.x.loadings * plain.x.loadings).sum(0))
    for ours, theirs in ((fast.x, plain.x), (fast.y, plain.y)):
        for name in ("weights", "loadings"):
            expected = getattr(theirs, name)
            tolerance = 1e-5 * abs(expected).max()
            assert getattr(ours, name) * signs == pytest.approx(expected, abs=tolerance)
        assert ours.variance == pytest.approx(theirs.variance, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("columns", [12, 50], ids=["all eigenvectors", "some"])
@pytest.mark.parametrize("related", [0, 2, 12])
def test_correlations_that_are_equal_or_zero_still_get_uncorrelated_variates(columns, related):
    noise = np.random.default_rng(0).normal(size=(400, 2 * columns))
    x, y = np.hsplit(np.linalg.qr(noise - noise.mean(0))[0], 2)
    y[:, :related] = x[:, :related]
    found, expected = canonical(x, y, 4), np.diag(np.arange(4) < related)
    joint = np.cov(np.c_[found.x.variates(x), found.y.variates(y)].T)
    assert joint == pytest.approx(
        np.block([[np.eye(4), expected], [expected, np.eye(4)]]), abs=1e-8
    )
    assert found.correlations == pytest.approx(expected.diagonal() * 1.0, abs=1e-8)


@pytest.mark.parametrize("constant", ["x", "y", "xy"])
def test_a_constant_view_correlates_with_nothing(constant):
    x, y = np.random.default_rng(0).normal(size=(2, 100, 3))
    model = vc.CCA(2).fit(x * ("x" not in constant), y * ("y" not in constant))
    assert model.correlations_.tolist() == [0, 0]
    assert not model.transform(x, y).any()


def test_powers_of_one_column_are_told_apart():
    """Their covariance has a condition number of about a billion."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(500, 1)) ** np.arange(1, 8)
    y = np.sin(x[:, :1] * [5, 9, 13]) + 0.1 * random.normal(size=(500, 3))
    expected = np.cos(subspace_angles(x - x.mean(0), y - y.mean(0)))[::-1]
    assert canonical(x, y, 3).correlations == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", [vc.CCA, vc.ProbabilisticCCA])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_estimator_and_a_run_give_the_same_z(kind, form):
    random = np.random.default_rng(0)
    x = form(random.random((1100, 5)) < 0.3)
    y = form(random.random((1100, 4)) < 0.3)
    model = kind(2).fit(x, y)
    expected = [shared_means(model.model_, "x", x), shared_means(model.model_, "y", y)]
    assert model.transform(x, y) == pytest.approx(np.hstack(expected), abs=1e-5)
