"""Each of the lecture's systems has the property that defines it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import label_ranking_average_precision_score, r2_score, roc_auc_score

import vcca_core as vc
from vcca_core.models.deep_mf.model import semantic_roughness, visual_roughness
from vcca_core.models.registry import METHODS
from vcca_core.models.settings import ViewShape
from vcca_core.models.tensor_fusion.model import fuse

QUICK = {"batch_size": 100, "learning_rate": 0.01, "verbose": False, "precision": "float32"}
LEARNT, NEW = slice(600), slice(600, None)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noisy_patterns(random, patterns, classes, flips=0.05):
    bits = patterns[classes]
    return (bits ^ (random.random(bits.shape) < flips)).astype(float)


def nearest(rows, patterns):
    return np.square(rows[:, None] - patterns).sum(2).argmin(1)


def test_every_method_says_where_it_belongs_and_what_it_is_for():
    settings = {name: method.settings() for name, method in METHODS.items()}
    assert [name for name, found in settings.items() if not found.purpose] == []
    assert [name for name, found in settings.items() if found.group == "other"] == ["raw"]


def test_the_boltzmann_machine_samples_each_missing_view_that_fits(random):
    """View 1 tells one of three classes, and view 2 is one of that class's two patterns."""
    fine = random.integers(6, size=800)
    of_x, of_y = random.integers(2, size=(3, 12)), np.repeat(np.eye(6, dtype=int), 3, 1)
    x, y = noisy_patterns(random, of_x, fine // 2), noisy_patterns(random, of_y, fine)
    model = vc.MultimodalDBM(12, hidden=(12,), epochs=80, **QUICK).set_params(learning_rate=0.02)
    model.fit(x[LEARNT], y[LEARNT])
    drawn = model.sample(x[NEW], random_state=0)
    found = nearest(drawn, of_y)
    assert np.mean(found // 2 == fine[NEW] // 2) > 0.8
    assert np.bincount(found, minlength=6).min() >= 5  # both of the answers that fit
    blur = np.repeat(np.eye(3), 6, 1) / 2  # of the two, which is what an average would give
    assert np.mean(nearest(drawn, np.vstack([of_y, blur])) < 6) > 0.8
    assert np.mean(nearest(model.sample(Y=y[NEW], random_state=0), of_x) == fine[NEW] // 2) > 0.8
    assert np.array_equal(drawn, model.sample(x[NEW], random_state=0))
    assert not np.array_equal(drawn, model.sample(x[NEW], random_state=1))


def test_the_boltzmann_machines_chains_follow_its_energy():
    """Against the exact distribution of a machine that is small enough to list."""
    torch.manual_seed(0)
    settings = METHODS["dbm"].settings(n_components=1, hidden=(1,), n_chains=16_000)
    model = settings.build(2 * (ViewShape(columns=1, unit_interval=True),))
    with torch.no_grad():
        for weights in model.parameters():
            weights.normal_(std=2)
    for _ in range(6):
        chains = model._advance_chains()
    links = torch.cat([link.detach()[0] for link in model.links])
    biases = torch.cat([layer.bias.detach() for layer in model.layers])
    states = torch.tensor(list(product((-0.5, 0.5), repeat=5)))
    exact = ((states[:, 1:] * states[:, :-1]) @ links + states @ biases).softmax(0)
    drawn = torch.cat(list(chains.values()), 1)
    assert (drawn[:, None] == states).all(2).float().mean(0) == pytest.approx(exact, abs=0.015)


def test_the_boltzmann_machine_also_links_measurements(tables):
    x, y = tables
    model = vc.MultimodalDBM(verbose=False, precision="float32")
    model.fit(x[:200], y[:200])
    assert r2_score(y[200:], model.predict(x[200:])) > 0.55


def test_the_stacked_autoencoder_redraws_both_views_from_either(random):
    z = random.normal(size=(800, 2))
    x, y = (np.tanh(z @ random.normal(size=(2, columns))) for columns in (8, 5))
    model = vc.StackedAutoencoder(4, hidden=(32,), corruption=0.02, epochs=60, **QUICK)
    model.fit(x[LEARNT], y[LEARNT])
    x, y = x[NEW], y[NEW]
    for code in (model.transform(x), model.transform(Y=y), model.transform_joint(x, y)):
        assert r2_score(x, model.decode(code, view=1)) > 0.9
        assert r2_score(y, model.decode(code, view=2)) > 0.9


@pytest.mark.parametrize("method", ["stacked-autoencoder", "dbm"])
def test_pretraining_moves_one_layer_at_a_time_and_then_all(method):
    settings = METHODS[method].settings(n_components=2, hidden=(5, 3), pretraining=0.6)
    model, rows = settings.build(2 * (ViewShape(columns=7),)), torch.randn(2, 10, 7)
    layers = [{7, 5}, {5, 3}, {3, 2}]
    for progress, expected in (
        (0, layers[:1]),
        (0.3, layers[1:2]),
        (0.5, layers[2:]),
        (0.7, layers),
    ):
        model.zero_grad()
        model(*rows, progress).terms["loss"].backward()
        moved = {
            frozenset(p.shape) for p in model.parameters() if p.ndim == 2 and p.grad is not None
        }
        assert moved == set(map(frozenset, expected))


def test_the_encoder_decoder_beats_the_linear_map_on_a_bent_relation(random):
    x = random.uniform(-1, 1, size=(800, 2))
    y = np.stack([x[:, 0] ** 2, x[:, 0] * x[:, 1], np.sin(3 * x[:, 1])], 1)
    model = vc.EncoderDecoder(3, hidden=(32,), dropout=0, epochs=40, **QUICK)
    ours, linear = (
        r2_score(y[NEW], m.fit(x[LEARNT], y[LEARNT]).predict(x[NEW]))
        for m in (model, LinearRegression())
    )
    assert ours > 0.9 > 0.3 > linear


def test_the_fused_tensor_holds_each_views_features_and_their_products():
    assert fuse(torch.tensor([2, 3]), torch.tensor([5])).tolist() == [10, 2, 15, 3, 5, 1]


def test_tensor_fusion_solves_a_product_that_joining_the_views_cannot(random, tmp_path):
    """With no hidden layer anywhere, the outer product is the one thing that is not linear."""
    x, y = random.normal(size=(2, 800, 3))
    labels = np.where(x[:, 0] * y[:, 1] > 0, "agree", "differ")
    model = vc.TensorFusion(2, hidden=(), head=(), dropout=0, epochs=30, **QUICK)
    model.fit(x[LEARNT], y[LEARNT], labels=labels[LEARNT]).save(tmp_path / "run")
    both = np.hstack([x, y])
    joined = LogisticRegression().fit(both[LEARNT], labels[LEARNT]).score(both[NEW], labels[NEW])
    assert model.score(x[NEW], y[NEW], labels=labels[NEW]) > 0.9 > 0.6 > joined
    loaded = vc.load(tmp_path / "run")
    assert np.array_equal(loaded.classify(x, y), model.classify(x, y))
    assert not hasattr(clone(loaded).set_params(epochs=1).fit(x, y), "classes_")


def test_without_labels_tensor_fusion_learns_which_rows_are_pairs(random):
    x = random.normal(size=(650, 3))
    model = vc.TensorFusion(4, hidden=(), head=(32,), dropout=0, epochs=40, **QUICK)
    matches = model.fit(x[LEARNT], -x[LEARNT]).similarity(x[NEW], -x[NEW])
    assert roc_auc_score(np.eye(50).ravel(), matches.ravel()) > 0.95


def test_order_embeddings_complete_a_hierarchy_and_know_which_way_is_up(random):
    """A tree of 40 items. A third of the links that skip a level are never shown."""
    items, above = np.eye(40), np.zeros((40, 40), bool)
    for item in range(1, 40):
        parent = (item - 1) // 3
        above[item] = above[parent] | (items[parent] > 0)
    low, high = above.nonzero()
    hidden = (high != (low - 1) // 3) & (random.random(len(low)) < 1 / 3)
    model = vc.OrderEmbeddings(20, hierarchy=True, hidden=(), dropout=0, epochs=200, **QUICK)
    broken = model.fit(items[low[~hidden]], items[high[~hidden]]).violation(items, items)
    ordered, unseen = broken < model.margin / 2, (low[hidden], high[hidden])
    assert ordered[unseen].mean() > 0.9
    assert ordered.T[unseen].mean() < 0.1
    assert ordered[~above & (items == 0)].mean() < 0.1


def test_order_embeddings_retrieve_a_pictures_caption(random):
    x = random.normal(size=(650, 4))
    model = vc.OrderEmbeddings(8, hidden=(32,), dropout=0, epochs=20, **QUICK)
    matches = model.fit(x[LEARNT], x[LEARNT, :3]).similarity(x[NEW], x[NEW, :3])
    assert np.mean(matches.argmax(1) == np.arange(50)) > 0.6
    assert model.transform(x, x[:, :3]).min() >= 0


def hashing_map(model, x, y, relevant):
    distances = model.hamming(x, y)
    both = (relevant, -distances), (relevant.T, -distances.T)
    return min(label_ranking_average_precision_score(*way) for way in both)


def test_hashing_retrieves_by_hamming_distance_and_better_with_more_bits(random):
    classes = random.integers(12, size=700)
    x, y = (random.normal(size=(12, 8))[classes] + 0.3 * random.normal(size=(700, 8)) for _ in "xy")
    scores = []
    for bits in (2, 4, 32):
        model = vc.CrossModalHashing(bits, hidden=(32,), dropout=0, epochs=30, **QUICK)
        model.fit(x[LEARNT], y[LEARNT], labels=classes[LEARNT])
        scores.append(hashing_map(model, x[NEW], y[NEW], classes[NEW, None] == classes[NEW]))
    assert scores == sorted(scores)
    assert scores[0] < 0.4 < 0.9 < scores[-1]
    f, g = model.transform(x[:5]), model.transform(Y=y)
    assert set(np.unique(g)) == {-1, 1}
    assert np.array_equal(model.hamming(x[:5], y), (f[:, None] != g).sum(2))


def test_labels_in_any_form_tell_hashing_the_same_similarities(random):
    x, y, classes = random.normal(size=(60, 4)), random.random((60, 5)) < 0.5, np.arange(60) % 3
    model = vc.CrossModalHashing(8, hidden=(), epochs=5, **QUICK)
    frame, named = pd.DataFrame(x), pd.Series(np.array(list("abc"))[classes])
    expected = model.fit_transform(x, y, labels=classes)
    for first, second, labels in (
        (x, y, np.eye(3)[classes]),
        (x, sparse.csr_array(y), sparse.csr_array(np.eye(3)[classes])),
        (frame, y, named.sample(frac=1, random_state=0)),
    ):
        assert np.array_equal(model.fit_transform(first, second, labels=labels), expected)
    assert not np.array_equal(model.fit_transform(x, y), expected)


def test_deep_factorisation_recovers_tags_that_were_hidden_from_it(random):
    topics = random.integers(8, size=600)
    x = random.normal(size=(8, 20))[topics] + random.normal(size=(600, 20))
    tags = (random.random((8, 40)) < 0.15)[topics]
    shown = tags & (random.random(tags.shape) < 0.5)
    scores = vc.DeepMF(8, hidden=(16,), epochs=30, **QUICK).fit(x, shown).predict(x)
    by_frequency = np.broadcast_to(shown.mean(0), tags.shape)
    ours, blind = (roc_auc_score(tags[~shown], s[~shown]) for s in (scores, by_frequency))
    assert ours > 0.97 > 0.85 > blind


def test_the_factorisations_penalties_are_those_of_their_graphs(random):
    y, v = (random.random((30, 6)) < 0.4) * 1.0, random.normal(size=(6, 2))
    y[:, 0] = 0  # a tag that the batch lacks
    unit = y[:, 1:] / np.linalg.norm(y[:, 1:], axis=0)
    scale = (unit.T @ unit).sum(1) ** -0.5
    laplacian = np.eye(5) - scale[:, None] * (unit.T @ unit) * scale
    found = semantic_roughness(torch.tensor(y), torch.tensor(v))
    assert found.item() == pytest.approx(np.trace(v[1:].T @ laplacian @ v[1:]))
    clusters = torch.arange(12.0)[:, None] // 4
    assert visual_roughness(clusters, clusters**2) == 0 < visual_roughness(clusters, torch.eye(12))


X, Y = np.random.default_rng(0).normal(size=(2, 20, 3))
CLASSES = np.arange(20) % 2


def brief(kind, **settings):
    return kind(2, hidden=(), epochs=1, verbose=False, **settings)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=CLASSES[1:]), "labels has 19 rows"),
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=X[:, 0]), "continuous"),
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=X > 0), "one class for each row"),
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=0 * CLASSES), "labels are the same"),
        (lambda: brief(vc.TensorFusion).fit(X, Y).classify(X, Y), "fitted with labels"),
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=CLASSES).score(X, Y), "needs labels"),
        (lambda: brief(vc.TensorFusion).fit(X, Y, labels=CLASSES).similarity(X, Y), "to match"),
        (lambda: brief(vc.CrossModalHashing).fit(X, Y, labels=X), "only 0 and 1"),
        (lambda: brief(vc.CrossModalHashing).fit(X, Y, labels=CLASSES * np.nan), "NaN"),
        (lambda: brief(vc.CrossModalHashing).fit(X, Y, labels=CLASSES, tuning=(X, Y)), "no labels"),
        (lambda: brief(vc.OrderEmbeddings, hierarchy=True).fit(X, Y[:, :2]), "have 3 and 2"),
        (lambda: brief(vc.MultimodalDBM).fit(X, Y).sample(X, Y=Y), "Give X or Y"),
        (lambda: brief(vc.MultimodalDBM).fit(X, Y).sample(X, steps=0), "1 or more"),
        (lambda: brief(vc.EncoderDecoder).fit(X, Y).decode(X[:, :2]), "no decoder from z to X"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
