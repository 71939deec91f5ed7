"""VCCAFactors on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import RidgeCV

import vcca_core as vc
from tests.simulations import r2, recovered, simulate, with_holes
from vcca_core.datasets.scaling import Scaling

TRAIN, TEST = slice(1500), slice(1500, None)
SMALL = simulate(700, 2, (2, 1), (12, 8))


def fit(x, y, rows=slice(None), **options):
    return vc.VCCAFactors(**options).fit(x[rows], y[rows])


def ridge_r2(x, y, train=TRAIN, test=TEST):
    return r2(y[test], RidgeCV(np.logspace(-2, 6, 17)).fit(x[train], y[train]).predict(x[test]))


def coverage(model, x, y, level=0.9):
    low, high = model.predict_interval(x, level)
    return np.mean((low <= y) & (y <= high))


@pytest.fixture(scope="module")
def small():
    return fit(SMALL.x, SMALL.y, slice(400))


@pytest.mark.parametrize("shared", [1, 4, 8])
@pytest.mark.parametrize(("holes", "least"), [(0, 0.93), (0.2, 0.88)])
def test_it_finds_the_factors_and_keeps_private_ones_out_of_z(shared, holes, least):
    true = simulate(2500, shared, seed=shared)
    x, y = with_holes(true.x, holes, 1), with_holes(true.y, holes, 2)
    model = fit(x, y, TRAIN)
    z = model.transform(x[TEST])
    assert (model.n_components_, model.n_private_) == (shared, (3, 2))
    assert recovered(true.z[TEST], z).mean() > least
    assert recovered(np.hstack([true.h_x, true.h_y])[TEST], z).max() < 0.05
    assert recovered(true.h_x[TEST], model.transform_private(x[TEST])).mean() > 0.85
    assert recovered(true.h_y[TEST], model.transform_private(Y=y[TEST])).mean() > 0.85
    assert r2(z, model.transform(Y=y[TEST])) > 0.75
    assert r2(true.y[TEST], model.predict(x[TEST])) > ridge_r2(true.x, true.y) - 0.005 - holes / 10
    assert coverage(model, x[TEST], true.y[TEST]) == pytest.approx(0.9, abs=0.015)


def test_on_bent_data_it_beats_ridge_with_the_same_factors():
    true = simulate(2500, 4, bent=True)
    model = fit(true.x, true.y, TRAIN)
    z, linear = model.transform(true.x[TEST]), ridge_r2(true.x, true.y)
    assert model.n_components_ == 4
    assert recovered(true.z[TEST], z).mean() > 0.93
    assert model.score(true.x[TEST], true.y[TEST]) > linear + 0.03
    assert r2(true.y[TEST], model.decode(z, view=2)) > linear + 0.03


def test_a_relation_with_no_linear_part_is_a_factor():
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 6))
    y = x[:, :1] ** 2 + 0.3 * random.normal(size=(900, 3))
    model = fit(x, y, slice(600))
    assert model.n_components_ == 1
    assert model.score(x[600:], y[600:]) > 0.85
    assert r2(model.transform(x[600:]), model.transform(Y=y[600:])) > 0.85


@pytest.mark.parametrize("seed", range(6))
def test_unrelated_views_share_no_factor(seed):
    true = simulate(260, 0, columns=(30, 300) if seed % 2 else (10, 8), seed=seed)
    model = fit(true.x, true.y, slice(100))
    z = model.transform(true.x)
    assert z.shape == (260, 0)
    assert model.loadings_.shape[1] == 0
    assert model.decode(z, model.transform_private(true.x)).shape == true.x.shape
    assert -0.08 < model.score(true.x[100:], true.y[100:]) < 0.01


def test_noise_of_unequal_sizes_is_no_private_factor():
    true = simulate(3000, 2, (0, 0), (12, 8), noise=0)
    random = np.random.default_rng(0)
    x, y = (v + random.normal(size=v.shape) * np.geomspace(0.3, 3, v.shape[1]) for v in true[:2])
    model = fit(x, y)
    assert (model.n_components_, model.n_private_) == (2, (0, 0))
    assert model.transform_private(x).shape == (3000, 0)


def test_groups_keep_repeated_measures_from_passing_for_a_relation():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    x, y = random.normal(size=(2, 20, 12))[:, subjects] + 0.2 * random.normal(size=(2, 200, 12))
    assert fit(x, y).n_components_ > 0
    assert vc.VCCAFactors().fit(x, y, groups=[f"s{s}" for s in subjects]).n_components_ == 0
    with pytest.raises(ValueError, match="groups has 3 rows"):
        vc.VCCAFactors().fit(x, y, groups=[1, 2, 3])
    with pytest.raises(ValueError, match="one group"):
        vc.VCCAFactors().fit(x, y, groups=np.ones(200))


def test_loadings_and_variance_explained_are_true_ordered_and_labelled():
    random = np.random.default_rng(0)
    a, b, own = random.normal(size=(3, 4000, 1))
    x = np.hstack([a] * 6 + [b] * 3 + [0 * a]) + 0.3 * random.normal(size=(4000, 10))
    y = np.hstack([a] * 5 + [b] * 3 + [own] * 3) + 0.3 * random.normal(size=(4000, 11))
    X, Y = pd.DataFrame(x).add_prefix("x"), pd.DataFrame(y).add_prefix("y")
    model = vc.VCCAFactors().fit(X, Y)
    loadings, explained, signal = model.loadings_, model.variance_explained_, 1 / 1.09
    assert loadings.loc[(1, "x0")].tolist() == pytest.approx([signal**0.5, 0], abs=0.06)
    assert loadings.loc[(2, "y5")].tolist() == pytest.approx([0, signal**0.5], abs=0.06)
    assert abs(loadings.loc[[(1, "x9"), (2, "y8")]]).max(axis=None) < 0.05
    assert model.private_loadings_.loc[(2, "y8"), "h_y_1"] > 0.9
    assert list(explained.index) == ["z_1", "z_2", "h_y_1"]
    expected = signal * np.array([[6 / 10, 5 / 11], [3 / 10, 3 / 11], [0, 3 / 11]])
    assert explained[[1, 2]].to_numpy() == pytest.approx(expected, abs=0.02)


def test_factors_keep_their_order_and_signs_across_seeds_units_and_row_orders(small):
    x, y = SMALL.x[399::-1] * 1e-4 + 1e3, SMALL.y[399::-1] * 1e12
    again = fit(x, y, random_state=5)
    assert again.loadings_.to_numpy() == pytest.approx(small.loadings_.to_numpy(), abs=0.06)
    assert r2(small.transform(SMALL.x[399::-1]), again.transform(x)) > 0.99


def test_z_and_h_redraw_their_view_down_to_the_noise(small):
    for view, values in ((1, SMALL.x[400:]), (2, SMALL.y[400:])):
        given = {"XY"[view - 1]: values}
        z, h = small.transform(**given), small.transform_private(**given)
        error = np.std(values - small.decode(z, h, view))
        assert error < 0.55
        assert small.decode_std(z, h, view).mean() == pytest.approx(error, rel=0.15)


def test_rows_that_lack_a_view_are_fitted_transformed_and_filled():
    x, y = SMALL.x.copy(), SMALL.y.copy()
    x[:200], y[200:400] = np.nan, np.nan
    model = fit(x, y)
    assert not model.transform(x[:200]).any()
    assert recovered(SMALL.z[:200], model.transform(Y=y[:200])).mean() > 0.7
    assert coverage(model, x[:200], y[:200]) == pytest.approx(0.9, abs=0.04)
    full_x, full_y = model.fill(x, y)
    assert full_y[200:400] == pytest.approx(model.predict(x[200:400]), abs=1e-4)
    assert r2(SMALL.x[:200], full_x[:200]) > 0.2
    with pytest.raises(ValueError, match="Only 0 samples have both views"):
        fit(x, y, slice(400))


def test_filling_keeps_known_cells_and_labels_and_uses_both_views():
    X, Y = (pd.DataFrame(with_holes(v, 0.2)).add_prefix("c") for v in (SMALL.x, SMALL.y))
    model = vc.VCCAFactors().fit(X, Y)
    for holed, full, true in zip((X, Y), model.fill(X, Y), SMALL[:2], strict=True):
        pd.testing.assert_frame_equal(full.where(holed.notna()), holed, check_exact=True)
        assert r2(np.where(holed.isna(), true, np.nan), full.to_numpy()) > 0.5
    both, alone = (model.fill(inputs, Y)[1].to_numpy() for inputs in (X, X * np.nan))
    assert r2(SMALL.y, both) > max(r2(SMALL.y, alone), model.score(X, Y))


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_intervals_widen_to_keep_their_level_when_inputs_go_missing(level):
    true = simulate(2500, 3, (1, 0), (8, 6), noise=0.3)
    model = fit(true.x, true.y, TRAIN)
    for holes in (0, 0.5):
        found = coverage(model, with_holes(true.x[TEST], holes), true.y[TEST], level)
        assert found == pytest.approx(level, abs=0.04 if level < 0.95 else 0.008)
    with pytest.raises(ValueError, match="level must lie between 0 and 1"):
        model.predict_interval(true.x, 90)


def test_counts_and_indicators_stay_in_range_and_constants_stay_constant():
    random, mix = np.random.default_rng(0), SMALL.y
    y = np.column_stack(
        [random.poisson(np.exp(mix[:, :3])), mix[:, 3:6] > 1, np.full(700, 7.5), mix[:, 6]]
    )
    x = np.column_stack([SMALL.x, np.ones(700)])
    model = fit(x, y)
    for values in (model.predict(3 * x), *model.predict_interval(3 * x)):
        assert values[:, :6].min() >= 0
        assert values[:, 3:6].max() <= 1
        assert (values[:, 6] == 7.5).all()
        assert values[:, 7].min() < -1
    assert not model.loadings_.loc[[(1, 12), (2, 6)]].any(axis=None)


def test_a_column_with_no_values_is_not_made_up(small):
    x, y = (np.column_stack([view[:400], np.full(400, np.nan)]) for view in SMALL[:2])
    predicted = fit(x, y).predict(x)
    assert np.isnan(predicted[:, -1]).all()
    assert r2(small.predict(SMALL.x[:400]), predicted[:, :-1]) > 0.99


def test_codes_for_missing_are_named_and_do_not_spoil_the_fit(small):
    x, y = SMALL.x[:400].copy(), SMALL.y[:400].copy()
    x[:4, 2], x[9, 5], y[20:23, 1] = 9999, 1e12, -999
    with pytest.warns(UserWarning, match="taken as missing") as warned:
        model = fit(x, y)
    assert "(5) were taken as missing: 9999 in column 2 of row 0" in str(warned[0].message)
    new = SMALL.x[400:], SMALL.y[400:]
    assert model.score(*new) == pytest.approx(small.score(*new), abs=0.01)
    assert abs(model.predict(x[:10])).max() < 5


@pytest.mark.filterwarnings("error")
def test_long_tails_are_not_taken_for_faults():
    random = np.random.default_rng(0)
    x = random.lognormal(size=(600, 5))
    y = x @ random.normal(size=(5, 3)) + random.normal(size=(600, 3))
    train, test = slice(300), slice(300, None)
    assert fit(x, y, train).score(x[test], y[test]) > ridge_r2(x, y, train, test) - 0.005


@pytest.mark.parametrize("columns", [(1, 1), (1, 4), (4, 1), (500, 3)])
def test_twenty_rows_of_any_width(columns):
    random = np.random.default_rng(1)
    z = random.normal(size=(220, 1))
    x, y = (z + 0.3 * random.normal(size=(220, count)) for count in columns)
    model = fit(x, y, slice(20))
    assert model.n_components_ == 1
    assert model.score(x[20:], y[20:]) > 0.7


def test_sparse_input_gives_the_dense_result():
    x, y = SMALL.x.clip(0), SMALL.y.clip(0)
    model = fit(sparse.csr_array(x), sparse.csr_array(y))
    assert model.predict(sparse.csr_array(x)) == pytest.approx(fit(x, y).predict(x), abs=1e-3)


def test_a_long_table_is_learnt_from_all_its_rows(monkeypatch):
    monkeypatch.setattr("vcca_core.models.factors.sample._FEWEST_ROWS", 150)
    monkeypatch.setattr("vcca_core.models.factors.sample._MOST_ROWS", 150)
    true = simulate(2500, 4)
    found = fit(true.x, true.y, TRAIN).score(true.x[TEST], true.y[TEST])
    assert found > max(ridge_r2(true.x, true.y) - 0.02, ridge_r2(true.x, true.y, slice(150)) + 0.02)


def test_given_sizes_are_kept_or_refused():
    model = fit(SMALL.x, SMALL.y, n_components=5, n_private=1, n_private_y=3)
    assert model.transform(SMALL.x).std(0) == pytest.approx(np.ones(5), abs=1e-3)
    assert model.transform_private(SMALL.x, SMALL.y).shape == (700, 4)
    with pytest.raises(ValueError, match="allow at most 8"):
        fit(SMALL.x, SMALL.y, n_components=9)
    with pytest.raises(ValueError, match="View 2 has 8 columns"):
        fit(SMALL.x, SMALL.y, n_private=9)


def test_a_saved_model_has_its_chosen_sizes_and_gives_the_same(tmp_path):
    true = simulate(600, 2, bent=True)
    x = with_holes(true.x, 0.1)
    model = fit(x, true.y)
    model.save(tmp_path / "run")
    loaded = vc.load(tmp_path / "run")
    assert loaded.config_.recipe.model.n_components == loaded.n_components_ == 2
    assert loaded.n_private_ == model.n_private_
    assert np.array_equal(loaded.predict_interval(x), model.predict_interval(x))
    assert np.array_equal(clone(loaded).fit(x, true.y).transform(x), model.transform(x))
    pd.testing.assert_frame_equal(loaded.variance_explained_, model.variance_explained_)


def test_ccas_loadings_are_its_columns_correlations_with_its_variates():
    model = vc.CCA(2).fit(SMALL.x, pd.DataFrame(SMALL.y).add_prefix("y"))
    expected = np.corrcoef(SMALL.y.T, model.transform(Y=SMALL.y).T)[:8, 8:]
    assert model.loadings_.loc[2].to_numpy() == pytest.approx(expected, abs=1e-4)
    assert model.loadings_.index[[0, -1]].tolist() == [(1, 0), (2, "y7")]


def test_scaling_ignores_missing_cells():
    values = with_holes(SMALL.x + 1e9, 0.3)
    scaling = Scaling.standard(values)
    assert scaling.centre == pytest.approx(np.nanmean(values, 0), abs=1e-5)
    assert scaling.spread == pytest.approx(np.nanstd(values, 0), rel=1e-5)


def test_counts_are_put_on_a_log_scale_only_where_that_predicts_better():
    true, random = simulate(700, 2, (0, 0), (20, 6)), np.random.default_rng(0)
    counts = random.poisson(np.exp(1 + 1.5 * true.x)).astype(float)
    model = fit(counts[:200], true.y[:200])
    assert "log scale" in model.notes_[0]
    assert model.n_components_ == 2
    assert recovered(true.z[200:], model.transform(counts[200:])).min() > 0.85
    holed = with_holes(counts[200:], 0.1)
    filled = model.fill(holed, true.y[200:])[0][np.isnan(holed)]
    assert filled.min() >= 0
    assert np.median(abs(np.log1p(filled) - np.log1p(counts[200:][np.isnan(holed)]))) < 0.8

    sums = counts @ random.normal(size=(20, 6))
    assert not fit(counts[:200], sums[:200]).notes_
