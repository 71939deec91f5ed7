import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import vcca_core as vc
from vcca_core.analysis.history import with_bound
from vcca_core.models.distributions import Bernoulli, Gaussian


def small(**changes):
    options = {"hidden": (32,), "epochs": 3, "batch_size": 50, "learning_rate": 5e-3}
    options["cross_prediction"] = 0
    return vc.VCCA(**{"n_components": 2, "n_private": 1, **options, **changes})


@pytest.fixture(scope="module")
def fitted(tables):
    return small(epochs=60, mu=0.5, dropout=0).fit(*tables)


def test_training_recovers_planted_shared_and_private_factors():
    random = np.random.default_rng(0)
    z, h_x, h_y = random.normal(size=(3, 3000))
    x, y = (
        np.stack([z, h], 1) @ random.normal(size=(2, 12)) + 0.1 * random.normal(size=(3000, 12))
        for h in (h_x, h_y)
    )
    model = small(n_components=1, hidden=(64,), dropout=0.05, epochs=30, stds=(0.3, 0.3))
    model.fit(x[:2500], y[:2500])
    found = model.transform(x), model.transform_private(x), model.transform_private(Y=y)
    r2 = np.corrcoef(np.hstack(found)[2500:].T, np.stack([z, h_x, h_y])[:, 2500:])[:3, 3:] ** 2
    assert r2 == pytest.approx(np.eye(3), abs=0.15)


def test_predictions_and_reconstructions_come_back_in_the_datas_units(fitted, tables):
    x, y = tables
    assert r2_score(y, fitted.predict(x)) > 0.8
    z, h = fitted.transform(x), fitted.transform_private(x)
    assert r2_score(x, fitted.decode(z, h)) > 0.8
    assert 0.5 < np.std((x - fitted.decode(z, h)) / fitted.decode_std(z, h)) < 1.5


def test_bi_vcca_encodes_either_view_and_concatenates_both(fitted, tables):
    x, y = tables
    from_x, from_y = fitted.transform(x), fitted.transform(Y=y)
    assert np.array_equal(fitted.transform(x, y), np.hstack([from_x, from_y]))
    assert r2_score(from_x, from_y) > 0.7


def test_a_batch_equals_one_by_one(fitted, tables):
    x = tables[0][:5]
    for method in (fitted.transform, fitted.transform_private, fitted.predict):
        assert np.vstack([method(row[None]) for row in x]) == pytest.approx(method(x), abs=1e-5)


def test_the_seed_fixes_the_result_and_leaves_torchs_own_state_alone(tables):
    state = torch.get_rng_state()
    first, again, other = (small(random_state=s).fit_transform(*tables) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())


def test_tuning_pairs_are_scored_each_epoch_without_changing_the_model(tables):
    x, y = tables
    watched = small().fit(x[:200], y[:200], tuning=(x[200:], y[200:]))
    assert [row["epoch"] for row in watched.history_] == [1, 2, 3]
    last = watched.history_[-1]
    assert -last["loss"] == pytest.approx(with_bound([last])[0]["bound"], rel=1e-4)
    assert 0 <= last["orthogonality_y"] <= 1
    assert np.array_equal(watched.transform(x), small().fit(x[:200], y[:200]).transform(x))


def test_save_and_load_give_the_same_latents(fitted, tables, tmp_path):
    fitted.save(tmp_path / "run")
    loaded = vc.load(tmp_path / "run")
    assert np.array_equal(loaded.transform(*tables), fitted.transform(*tables))
    assert np.array_equal(loaded.transform_private(*tables), fitted.transform_private(*tables))
    assert np.array_equal(loaded.predict(tables[0]), fitted.predict(tables[0]))
    assert loaded.history_ == fitted.history_
    assert clone(loaded).fit(*tables).config_.recipe == fitted.config_.recipe


def test_vcca_cross_saves_and_loads(splits, tmp_path):
    pairs = splits["tune"][:200]
    model = vc.VCCACross(hidden=(16,), convolutions=((4, 2),), epochs=2).fit(pairs.x, pairs.y)
    model.save(tmp_path / "run")
    loaded = vc.load(tmp_path / "run")
    assert np.array_equal(loaded.transform_private(pairs.x), model.transform_private(pairs.x))


def test_vcca_cross_takes_colour_images_of_any_shape(tmp_path):
    x = np.random.default_rng(0).random((40, 3 * 6 * 10))
    model = vc.VCCACross(image_shape=(3, 6, 10), hidden=(8,), convolutions=((4, 2),), epochs=1)
    model.fit(x, x).save(tmp_path / "run")
    loaded = vc.load(tmp_path / "run")
    assert loaded.config_.views[0].image == loaded.image_shape == (3, 6, 10)
    assert np.array_equal(loaded.decode(loaded.transform(x)), model.decode(model.transform(x)))
    assert model.model_.parts("x").z_encoder.features[0].in_channels == 3
    with pytest.raises(ValueError, match="does not have 180 values"):
        model.set_params(image_shape=(3, 6, 6)).fit(x, x)


def test_by_default_ink_is_bernoulli_and_noise_is_gaussian(splits):
    pairs = splits["tune"][:100]
    model, z = small(epochs=1).fit(pairs.x, pairs.y).model_, torch.zeros(1, 2)
    assert [type(model.decode(view, z, z[:, :1])) for view in "xy"] == [Bernoulli, Gaussian]


def test_saving_never_writes_over_anything(fitted, tmp_path):
    fitted.save(tmp_path / "run")
    with pytest.raises(ValueError, match="already holds a run"):
        fitted.save(tmp_path / "run")
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(ValueError, match="not an empty folder"):
        fitted.save(tmp_path)


def test_a_data_frames_columns_are_matched_by_name(tables, tmp_path):
    frame = pd.DataFrame(tables[0], columns=list("abcdef"))
    small().fit(frame, tables[1]).save(tmp_path / "run")
    model = vc.load(tmp_path / "run")
    assert np.array_equal(model.transform(frame[list("fedcba")]), model.transform(tables[0]))
    with pytest.raises(ValueError, match=r"lacks columns.*'f'"):
        model.transform(frame.rename(columns={"f": "g"}))


def test_scikit_learn_can_clone_pipe_and_search(tables):
    assert make_pipeline(StandardScaler(), clone(small())).fit_transform(*tables).shape == (300, 2)
    search = GridSearchCV(small(), {"epochs": np.array([1, 20])}, cv=2).fit(*tables)
    assert search.best_params_ == {"epochs": 20}


@pytest.mark.parametrize(
    "name",
    [
        *("vcca-private", "factors", "pcca", "kcca", "dcca", "mvae", "raw", "pca", "k-means"),
        *("nmf", "dbm", "stacked-autoencoder", "encoder-decoder", "tensor-fusion"),
        *("order-embeddings", "hashing", "deep-mf"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks_pass(name):
    """Not on the class named CCA, which they expect to return a tuple. Its subclass stands in."""
    model = vc.estimator(name)
    brief = {"hidden": (4,), "epochs": 1, "rounds": 3, "verbose": False}
    model.set_params(**{key: brief[key] for key in brief.keys() & model.get_params()})
    if name == "dcca":
        model.set_params(n_components=2)  # their ten rows are too few for more
    reason = "They want a flat prediction, but view 2 comes back as a matrix even with one column."
    excused = {f"check_estimator_sparse_{kind}": reason for kind in ("array", "matrix")}
    check_estimator(model, expected_failed_checks=excused if hasattr(model, "predict") else None)


def test_view_2_goes_by_either_name(fitted, tables):
    x, y = tables
    assert np.array_equal(small().fit(x, y=y).transform(x), small().fit(x, Y=y).transform(x))
    assert np.array_equal(fitted.transform(y=y), fitted.transform(Y=y))
    assert fitted.score(x, y=y) == fitted.score(x, Y=y)
    with pytest.raises(TypeError, match="only one"):
        small().fit(x, y, Y=y)


def test_only_a_model_that_can_predict_has_predict(tables):
    able = [vc.VCCA(), vc.CCA(), vc.DCCAE(), vc.MVAE()]
    unable = [vc.DCCA(), vc.KernelCCA(), vc.Contrastive(), vc.PCA(), small(mu=0).fit(*tables)]
    assert [hasattr(model, "predict") for model in able + unable] == 4 * [True] + 5 * [False]


def test_a_numpy_integer_is_a_seed(tables, tmp_path):
    small(random_state=np.int64(1)).fit(*tables).save(tmp_path / "run")
    expected = small(random_state=1).fit_transform(*tables)
    assert np.array_equal(vc.load(tmp_path / "run").transform(tables[0]), expected)
    lstm = vc.MultiViewLSTM((1, 1), epochs=1, random_state=np.uint8(1))
    assert lstm.fit(np.ones((4, 2, 2)), [0, 1, 0, 1]).predict(np.ones((1, 2, 2))) in (0, 1)


@pytest.fixture
def frames(tables):
    ids = [f"S{number}" for number in range(300)]
    return pd.DataFrame(tables[0], ids, list("abcdef")), pd.DataFrame(tables[1], ids, list("pqrs"))


def test_set_output_gives_frames_that_keep_the_index(frames):
    x, y = frames
    model = clone(small(mu=0.5).set_output(transform="pandas"))
    z = model.fit_transform(x, y)
    assert (list(z.index), list(z.columns)) == (list(x.index), ["z_1", "z_2"])
    assert list(model.feature_names_in_) == list("abcdef")
    assert list(model.transform(Y=y[::-1]).index) == list(y.index[::-1])
    assert list(model.transform(x, y).columns) == ["z_1", "z_2", "z_from_y_1", "z_from_y_2"]
    assert list(model.transform_private(x, y).columns) == ["h_x_1", "h_y_1"]
    assert np.array_equal(z, model.set_output(transform="default").transform(x))
    assert not hasattr(model.fit(x.to_numpy(), y), "feature_names_in_")


def test_rows_are_paired_by_the_index(frames):
    x, y = frames
    shuffled, right = y.sample(frac=1, random_state=0), vc.CCA().fit(x.to_numpy(), y.to_numpy())
    model = vc.CCA().fit(x, shuffled)
    assert model.correlations_ == pytest.approx(right.correlations_)
    assert model.transform(x, shuffled) == pytest.approx(right.transform(x, y), abs=1e-4)
    assert model.score(x, shuffled) == pytest.approx(right.score(x, y))
    alone = vc.CCA().fit(x, y["p"].to_numpy()).correlations_
    assert vc.CCA().fit(x, shuffled["p"]).correlations_ == pytest.approx(alone)
    assert vc.CCA().fit(x.reset_index(drop=True), y).correlations_[0] > 0.9
    histories = (small().fit(x, y, tuning=(x, second)).history_ for second in (y, shuffled))
    assert len({history[-1]["loss"] for history in histories}) == 1


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [("abcd", "abce", "'d', 'e'"), ("abcd", "efgh", "in only one"), ("aabb", "abab", "repeat")],
)
def test_indexes_that_contradict_each_other_are_refused(left, right, message):
    x, y = (pd.DataFrame({"value": [1, 2, 4, 8]}, list(index)) for index in (left, right))
    with pytest.raises(ValueError, match=message):
        vc.CCA().fit(x, y)


def test_masked_cells_are_never_used(fitted, tables):
    x, y = np.ma.array(tables[0], copy=True), tables[1]
    assert np.array_equal(fitted.transform(x), fitted.transform(tables[0]))
    x[3, 2] = np.ma.masked
    for attempt in (
        lambda: small().fit(x, y),
        lambda: small().fit(y, x),
        lambda: fitted.predict(x),
    ):
        with pytest.raises(ValueError, match="has masked cells"):
            attempt()


def test_only_what_depends_on_the_data_is_left_open():
    assert {name for name, value in vc.VCCA().get_params().items() if value is None} == {
        *("n_components", "n_private", "hidden", "dropout", "cross_prediction", "initialisation"),
        *("epochs", "batch_size", "learning_rate"),
    }
    shipped = vc.load("vcca-cross").get_params()
    assert vc.VCCACross().get_params() == shipped


def test_giving_hidden_changes_nothing_else(tables):
    default, deep = (
        vc.VCCA(hidden=h, epochs=1).fit(*tables).config_.recipe for h in (None, (8, 8))
    )
    assert default.model.cross_prediction > 0
    assert deep.model == default.changed(hidden=(8, 8)).model


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x, y: small().fit(x, y[:-1]), "X has 300 rows and Y has 299 rows"),
        (lambda x, y: small().fit(x, y * np.nan), "Y contains NaN"),
        (lambda x, y: small().fit(x, None), "Y is missing"),
        (lambda x, y: small(mu=2).fit(x, y), "mu: .* less than or equal to 1"),
        (lambda x, y: small(device="tpu").fit(x, y), "no device 'tpu'"),
        (lambda x, y: small(likelihoods=("bernoulli", "gaussian")).fit(x, y), "View 1 has values"),
        (lambda x, y: small().fit(x, y).transform(y), "X has 4 features.* expecting 6"),
        (lambda x, y: small().fit(x, y).transform(Y=y), "no encoder from Y"),
        (lambda x, y: small(n_private=0).fit(x, y).transform_private(x), "no private"),
        (lambda x, y: vc.VCCACross().fit(x, y), "square images"),
        (lambda x, y: vc.load("vcca").transform(np.full((1, 784), 255)), "Divide 8-bit pixels"),
    ],
)
def test_bad_input_names_its_cause(tables, attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt(*tables)


def test_a_loss_that_overflows_is_an_error_and_leaves_no_model(tables):
    model = small(learning_rate=1e6)
    with pytest.raises(FloatingPointError, match="lower learning rate"):
        model.fit(*tables)
    with pytest.raises(NotFittedError):
        model.transform(tables[0])
