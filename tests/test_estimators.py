import inspect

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

import vcca_core as vc
from vcca_core.analysis.history import with_bound
from vcca_core.analysis.probes import linear_r2


def small(**changes):
    options = {"hidden": (32,), "epochs": 3, "batch_size": 50, "learning_rate": 5e-3}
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
    r2 = [[linear_r2(f[:2500], t[:2500], f[2500:], t[2500:]) for t in (z, h_x, h_y)] for f in found]
    assert np.array(r2) == pytest.approx(np.eye(3), abs=0.15)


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


def test_by_default_ink_is_bernoulli_and_noise_is_gaussian(splits):
    pairs = splits["tune"][:100]
    decoders = small(epochs=1).fit(pairs.x, pairs.y).model_.decoders
    assert (decoders["x"].bernoulli, decoders["y"].bernoulli) == (True, False)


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


@pytest.mark.parametrize("kind", [vc.VCCA, vc.VCCACross, vc.DCCA, vc.DCCAE, vc.CorrNet])
def test_an_estimators_defaults_are_its_settings_defaults(kind):
    defaults = {name: p.default for name, p in inspect.signature(kind).parameters.items()}
    expected = kind.settings_class().model_dump(exclude={"method"})
    assert all(defaults[name] in (None, value) for name, value in expected.items())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x, y: small().fit(x, y[:-1]), "X has 300 rows and Y has 299 rows"),
        (lambda x, y: small().fit(x, y * np.nan), "Y contains NaN"),
        (lambda x, y: small().fit(x, None), "Y is missing"),
        (lambda x, y: small(mu=2).fit(x, y), "mu: .* less than or equal to 1"),
        (lambda x, y: small(device="tpu").fit(x, y), "no device 'tpu'"),
        (lambda x, y: small(likelihoods=("bernoulli", "gaussian")).fit(x, y), "View 1 has values"),
        (lambda x, y: small().fit(x, y).transform(y), "X has 4 columns; the model needs 6"),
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
