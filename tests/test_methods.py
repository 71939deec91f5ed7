"""The baselines give right answers, and every method has the same shape."""

import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from scipy.linalg import subspace_angles
from sklearn import cross_decomposition
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import vcca_core as vc
from vcca_core.estimators.lesson import teach
from vcca_core.models.canonical import canonical
from vcca_core.models.dcca.model import total_correlation
from vcca_core.models.multi_view_lstm import TOPOLOGIES
from vcca_core.models.multi_view_lstm.model import MultiViewLSTMModel
from vcca_core.models.registry import METHODS

RANDOM = np.random.default_rng(0)
Z = RANDOM.normal(size=(401, 3))
X, Y = (Z @ RANDOM.normal(size=(3, d)) + RANDOM.normal(size=(401, d)) for d in (7, 5))
COUNTS, TAGS = (2 * abs(X)).round().astype(int), (Y > 0.5).astype(int)


@pytest.fixture
def random():
    return np.random.default_rng(1)


def brief(method):
    model = vc.estimator(method)
    wanted = {"n_components": 2, "hidden": (8,), "epochs": 2, "rounds": 5, "n_landmarks": 30}
    return model.set_params(**{k: v for k, v in wanted.items() if k in model.get_params()})


FOR_TABLES = [name for name in METHODS if name not in ("vcca-cross", "lab")]


@pytest.mark.parametrize("method", FOR_TABLES)
def test_each_method_takes_any_input_keeps_row_order_and_survives_saving(method, tmp_path):
    model = brief(method).fit(COUNTS, TAGS)
    z = model.transform(COUNTS)
    assert np.isfinite(z).all()
    assert model.transform(COUNTS[::-1])[::-1] == pytest.approx(z, abs=1e-3)
    for same in (COUNTS.astype(float), pd.DataFrame(COUNTS), sparse.csr_matrix(COUNTS)):
        assert model.transform(same) == pytest.approx(z, abs=1e-3)
    assert clone(model).fit(COUNTS, sparse.csr_matrix(TAGS)).transform(COUNTS) == pytest.approx(
        z, abs=1e-3
    )
    model.save(tmp_path / "run")
    assert np.array_equal(vc.load(tmp_path / "run").transform(COUNTS), z)
    search = GridSearchCV(make_pipeline(MinMaxScaler(clip=True), model), {}, cv=2).fit(X, TAGS)
    assert np.isfinite(search.best_score_)


# The factor model would rightly find no z in these views, and has its own test of narrow ones.
@pytest.mark.parametrize("method", sorted({*FOR_TABLES} - {"xrmb", "flickr", "factors"}))
@pytest.mark.parametrize("columns", [1, 2])
def test_each_methods_default_sizes_suit_a_narrow_view(method, columns):
    model, x = vc.estimator(method), abs(X[:60, :columns])
    if "epochs" in model.get_params():
        model.set_params(epochs=1)
    z = model.fit_transform(x, TAGS[:60, : 3 - columns])
    assert np.isfinite(z).all()
    assert len(np.unique(z, axis=0)) > 1


@pytest.mark.filterwarnings("ignore:There are too few rows")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("model", "rows"),
    [(vc.CCA(), 40), (vc.ProbabilisticCCA(), 40), (vc.CCA(ridge=3), 300), (vc.KernelCCA(), 80)],
)
def test_correlations_descend_and_belong_to_their_variates(model, rows, seed):
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 3))
    x, y = (z @ random.normal(size=(3, d)) + 2 * random.normal(size=(rows, d)) for d in (60, 20))
    correlations = model.fit(x, y).correlations_
    assert (np.diff(correlations) <= 0).all()
    if rows > 40:  # with fewer they are those of held-out rows
        measured = np.corrcoef(model.transform(x, y).T).diagonal(10)
        assert measured == pytest.approx(correlations, abs=1e-3)


def test_cca_agrees_with_scikit_learn_and_with_qr():
    ours = vc.CCA(3).fit(X, Y)
    u, v = cross_decomposition.CCA(3, tol=1e-12, max_iter=5000).fit_transform(X, Y)
    theirs = [np.corrcoef(a, b)[0, 1] for a, b in zip(u.T, v.T, strict=True)]
    assert ours.correlations_ == pytest.approx(theirs, abs=1e-6)
    angles = subspace_angles(X - X.mean(0), Y - Y.mean(0))
    assert ours.correlations_ == pytest.approx(np.cos(angles)[::-1][:3], abs=1e-6)
    assert abs(np.corrcoef(ours.transform(X).T, u.T)[:3, 3:]) == pytest.approx(np.eye(3), abs=1e-3)
    assert ours.ridge_ == 0


@pytest.mark.parametrize("nearness", [1, 1e-4])
def test_the_path_for_large_data_is_as_exact_even_for_nearly_equal_columns(
    random, monkeypatch, nearness
):
    monkeypatch.setattr("vcca_core.models.canonical._LARGE", 0)
    x, y = random.normal(size=(2, 500, 30))
    x[:, 0] = x[:, 1] + nearness * (y[:, 0] + x[:, 0])
    expected = np.cos(subspace_angles(x - x.mean(0), y - y.mean(0)))[::-1][:2]
    assert canonical(x, y, 2).correlations == pytest.approx(expected, abs=1e-6)


def test_with_more_columns_than_rows_cca_regularises_and_says_so(random):
    x, y = random.normal(size=(40, 120)), random.normal(size=(40, 21))
    with pytest.warns(UserWarning, match="regularised.*cross-validation"):
        model = vc.CCA(3).fit(x, y)
    assert model.ridge_ > 0
    assert model.correlations_.max() < 0.6
    with pytest.raises(ValueError, match="near 1 in any data"):
        vc.CCA(3, ridge=0).fit(x, y)


def test_probabilistic_ccas_posterior_means_span_ccas_subspace():
    plain, probabilistic = (kind(2).fit_transform(X, Y) for kind in (vc.CCA, vc.ProbabilisticCCA))
    assert subspace_angles(plain, probabilistic).max() < 1e-3


@pytest.mark.parametrize("kind", [vc.SemiNMF, vc.ConvexNMF, vc.DeepSemiNMF])
@pytest.mark.parametrize("values", [X, COUNTS], ids=["signed", "counts"])
def test_a_factorisations_objective_never_rises(kind, values):
    objectives = kind(3, rounds=40).fit(values).objectives_
    assert (np.diff(objectives) <= 1e-6 * objectives[0]).all()
    assert objectives[-1] < objectives[0]


def test_convex_nmf_keeps_all_its_parts(splits):
    assert vc.ConvexNMF(30, rounds=3).fit(splits["tune"].x[:200]).components_.any(1).all()


@pytest.mark.parametrize("kind", [vc.NMF, vc.KMeans])
def test_more_rounds_of_scikit_learns_factorisations_are_never_worse(kind):
    objectives = [kind(3, rounds=rounds).fit(COUNTS).objectives_[0] for rounds in (1, 2, 5, 50)]
    assert objectives == sorted(objectives, reverse=True)


def test_dccas_loss_is_the_sum_of_the_canonical_correlations():
    f, g = torch.tensor(X[:, :5]), torch.tensor(Y)
    expected = canonical(X[:, :5], Y, 5).correlations.sum()
    assert total_correlation(f, g, 1e-9).item() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("x", "y", "size"),
    [
        pytest.param(X, Y, 2, id="a last batch of one row, and different widths"),
        pytest.param(X, Y, 150, id="150 dimensions"),
        pytest.param(np.hstack([X, X, 0 * X]), np.hstack([Y, 1 + 0 * Y]), 4, id="repeats"),
        pytest.param(X, X, 4, id="identical views"),
        pytest.param(0 * X, Y, 2, id="a constant view"),
    ],
)
@pytest.mark.parametrize("kind", [vc.DCCA, vc.DCCAE])
def test_deep_cca_stays_finite(kind, x, y, size):
    model = kind(size, hidden=(16,), epochs=3, batch_size=200).fit(x, y)
    z = model.transform(x, y)
    assert z.shape == (401, 2 * size)
    assert np.isfinite(z).all()


def test_a_batch_too_small_for_the_dimensions_is_refused():
    with pytest.raises(ValueError, match="a batch needs 52 rows or more; this one has 20"):
        vc.DCCA(50, epochs=1, batch_size=20).fit(X, Y)


@pytest.mark.parametrize("method", ["kcca", "dcca", "dcca-pretrained", "dccae"])
def test_nonlinear_methods_find_a_bend_that_cca_misses(random, method):
    x = random.uniform(-1, 1, size=(1200, 2))
    y = np.stack([x[:, 0] ** 2, random.normal(size=1200)], 1)
    model = vc.estimator(method, n_components=2)
    if method != "kcca":
        model.set_params(hidden=(32,), dropout=0, epochs=60, batch_size=200, learning_rate=0.02)
    fitted = (m.fit(x[:1000], y[:1000]) for m in (model, vc.CCA(1)))
    scores = [
        np.corrcoef(m.transform(x[1000:]).T[0], m.transform(Y=y[1000:]).T[0])[0, 1] for m in fitted
    ]
    assert scores[0] > 0.9 > 0.25 > scores[1]


@pytest.mark.parametrize("method", ["cca", "contrastive", "corrnet", "mvae", "vcca-private"])
def test_either_view_retrieves_the_other(random, method):
    x, y = (Z @ random.normal(size=(3, 8)) + 0.1 * random.normal(size=(401, 8)) for _ in "xy")
    model = vc.estimator(method, n_components=3)
    if method != "cca":
        model.set_params(hidden=(32,), dropout=0, epochs=30, batch_size=50, learning_rate=0.01)
    matches = model.fit(x[:350], y[:350]).similarity(x[350:], y[350:])
    for direction in (matches, matches.T):
        assert np.mean(direction.argmax(1) == np.arange(51)) > 0.4


def test_the_lesson_shows_what_it_says():
    with warnings.catch_warnings(action="error"):
        quiet, noisy, bent = teach(1, 0.25, 0), teach(1, 2, 0), teach(1, 1.5, 1)
    assert quiet.correlation("PCA") > 0.9 > 0.2 > noisy.correlation("PCA")
    assert noisy.correlation("CCA") > 0.9
    assert bent.correlation("Kernel CCA") > 0.7 > 0.2 > bent.correlation("CCA")
    assert noisy.after[:2, :2] == pytest.approx(np.eye(2), abs=0.2)


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_views_memory_hears_only_what_its_topology_allows(topology):
    model = MultiViewLSTMModel((2, 1), 6, topology, 2)
    steps = torch.randn(1, 2, 3)
    changed = steps + torch.tensor([[0, 0, 1], [0, 0, 0]])  # view 2, in the first step
    for length, heard in ((1, topology == "early-fusion"), (2, topology != "view-specific")):
        a, b = (model.shared("x", s[:, :length].flatten(1)).mean[:, :6] for s in (steps, changed))
        assert torch.equal(a, b) != heard


def test_the_lstm_learns_what_only_both_views_together_tell(random):
    signs = random.choice([-1, 1], size=(200, 1, 2))
    sequences = signs + 0.3 * random.normal(size=(200, 6, 2))
    labels = np.where(signs.prod(2)[:, 0] > 0, "same", "opposite")
    model = vc.MultiViewLSTM((1, 1), units=9, epochs=15, learning_rate=0.03)
    assert model.fit(sequences[:150], labels[:150]).score(sequences[150:], labels[150:]) > 0.9


@pytest.mark.slow
def test_a_short_fit_of_digits_keeps_its_z_and_a_collapse_is_reported():
    pairs = vc.noisy_mnist("tune")[:6000]
    x, model = pairs.x, vc.VCCA(20, 0, hidden=(128,) * 3, dropout=0.2, epochs=5, batch_size=100)
    redrawn = model.set_params(cross_prediction=0).fit(x, pairs.y).decode(model.transform(x))
    assert np.square(redrawn - x).mean() < 0.9 * x.var(0).mean()
    noise = np.random.default_rng(0).normal(size=(2, 3000, 3))
    with pytest.warns(UserWarning, match="collapsed"):
        model.set_params(n_components=2, hidden=(8,), view_weights=(0, 0), epochs=10).fit(*noise)


def test_cca_is_exact_when_the_rows_it_glances_at_are_unlike_the_rest(random):
    x = random.normal(size=(2560, 3))
    x[::10] += 1000
    y = x[:, :2] + random.normal(size=(2560, 2))
    order = random.permutation(len(x))
    found, shuffled = (vc.CCA(2).fit(x[rows], y[rows]) for rows in (slice(None), order))
    assert found.correlations_ == pytest.approx(shuffled.correlations_, abs=1e-6)
    assert found.transform(x).mean(0) == pytest.approx(0, abs=1e-3)
