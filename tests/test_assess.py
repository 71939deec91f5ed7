import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from simulations import simulate
from sklearn.linear_model import LinearRegression
from sklearn.metrics import average_precision_score

import vcca_core as vc
from benchmarks import verdicts
from vcca_core.analysis.assessment import metrics
from vcca_core.analysis.assessment.features import tamed
from vcca_core.analysis.assessment.labels import Labels
from vcca_core.analysis.assessment.pipeline import assess_views, relation_p_value
from vcca_core.analysis.assessment.repeats import repeated_rows
from vcca_core.analysis.assessment.result import SIGNIFICANCE, Assessment
from vcca_core.analysis.assessment.scores import Fitted

CASES = Path(__file__).parent / "cases" / "tables"


def case(name):
    return [pd.read_csv(CASES / f"{name}.{view}.csv") for view in "xy"]


def views(rows=150, seed=0, columns=(6, 4), noise=0.5):
    """Two views of two shared factors, and the factors."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 2))
    x, y = (verdicts.mixed(random, z, n) + noise * random.normal(size=(rows, n)) for n in columns)
    return x, y, z


def plain(x, y, groups):
    """The simplest model: z is view 1 itself."""
    return Fitted(z=np.nan_to_num)


def r2(result, features="z"):
    return result.scores.loc[("view 2", features), "score"]


def folds_seen(x, y, **options):
    """The training rows of each fold, by their first value."""
    seen = []

    def model(x, y, groups):
        seen.append(x[:, 0])
        return plain(x, y, groups)

    assess_views(x, y, model, **options)
    return [np.isin(x[:, 0], values) for values in seen]


def test_false_alarms_are_rare():
    rates = {
        name: verdicts.share_related(kind, range(6)) for name, kind in verdicts.UNRELATED.items()
    }
    assert max(rates.values()) < 0.35, rates
    assert np.mean(list(rates.values())) <= 0.05, rates


@pytest.mark.parametrize("kind", verdicts.RELATED)
def test_relations_are_found(kind):
    assert verdicts.share_related(verdicts.RELATED[kind], range(1, 3)) == 1


def test_a_counter_in_both_views_relates_nothing():
    random, counter = np.random.default_rng(0), np.arange(200)
    x, y = (np.column_stack([counter, random.normal(size=(200, 3))]) for _ in "xy")
    assert relation_p_value(x, y) > SIGNIFICANCE


def test_the_rows_of_a_category_are_not_taken_for_repeats():
    random = np.random.default_rng(0)
    sites = random.integers(16, size=160)
    x = pd.DataFrame(
        {"depth": random.normal(size=160), "place": np.array(list("abcdefghijklmnop"))[sites]}
    )
    y = random.normal(size=(16, 5))[sites] + random.normal(size=(160, 5))
    result = vc.assess(pd.get_dummies(x), y)
    assert (result.related, result.groups) == (True, 160)


@pytest.mark.parametrize("rows", [100, 500])
def test_rows_that_follow_their_factors_closely_are_not_taken_for_repeats(rows):
    for seed in range(4):
        x, y = simulate(rows, 4, noise=0.1, seed=seed)[:2]
        assert repeated_rows(tamed(x), tamed(y)) is None


def test_equal_rows_of_categories_are_not_taken_for_copies():
    x, y, _ = views(500, columns=(3, 2))
    result = assess_views(1.0 * (x > 0), 1.0 * (y > 0), plain)
    assert result.related
    assert result.groups == 500


@pytest.mark.parametrize("name", ["one-binary-column", "near-one", "sentinel"])
def test_units_do_not_matter(name):
    result = vc.assess(*case(name))
    assert result.related
    assert r2(result) == pytest.approx(0.89, abs=0.02)


def test_codes_for_missing_are_named():
    x, y = case("sentinel")
    assert "(4) were taken as missing: 9999 in column 'b1' of row" in vc.assess(x, y).notes[-1]


def test_twenty_two_rows_are_related():
    assert vc.assess(*case("twenty-two-rows")).related


def test_a_subject_column_groups_the_rows():
    result = vc.assess(*case("repeated-measures"))
    assert (result.related, result.groups) == (False, 20)
    assert "'subject' groups the rows" in result.notes[0]
    assert "left out: 'sample'" in result.notes[1]
    assert r2(result) < 0.05
    assert result.answer[0].startswith("No relation")


def test_two_random_walks_share_nothing():
    result = vc.assess(*case("two-random-walks"))
    assert (result.related, result.drift) == (False, True)
    assert result.columns.max(axis=None) < 0.05
    scores = result.scores.loc["view 2"]
    assert (scores.low < scores.chance).all()


def test_noise_is_neither_shared_nor_private():
    columns = vc.assess(*case("noise-and-private")).columns
    assert columns.loc[(1, "noise")].max() < 0.05
    own = columns.loc[2].loc[["own1", "own2", "own3"]]
    assert (own.private > 0.8).all()
    assert (own.shared < 0.05).all()


def test_a_category_is_not_explained_by_its_fellows():
    x, y, _ = views(200)
    soil = np.random.default_rng(1).choice(list("abc"), 200)
    x = pd.DataFrame(x).assign(soil=soil, depth=3 * (soil == "a") + x[::-1, 0] / 10)
    private = vc.assess(x.assign(sex=list("fm") * 100), y).columns.private[1]
    assert private["soil=a"] > 0.9 > 0.4 > private["soil=b"]
    assert private["sex=f"] < 0.05


def test_fractions_are_the_true_ones():
    random = np.random.default_rng(0)
    z, h = random.normal(size=(2, 2000, 1))
    x = z + 0.1 * random.normal(size=(2000, 4))
    shared, private = np.array([[0.8, 0.5, 0.2, 0, 0, 0], [0, 0.3, 0.6, 0.97, 0.97, 0]])
    rest = np.sqrt(1 - shared - private) * random.normal(size=(2000, 6))
    y = np.hstack([z * np.sqrt(shared) + h * np.sqrt(private) + rest, z**2])
    found = assess_views(x, y, plain).columns.loc[2]
    np.testing.assert_allclose(found.shared, [*shared, 1], atol=0.05)
    np.testing.assert_allclose(found.private, [*private, 0], atol=0.05)


def test_no_column_of_a_wide_view_explains_itself():
    x, y, _ = views(80)
    x = np.hstack([x, np.random.default_rng(1).normal(size=(80, 300))])
    noise = assess_views(x, y, plain).columns.loc[1].iloc[6:]
    assert (noise < 0.05).mean().min() > 0.97


def test_folds_keep_groups_copies_and_neighbours_together():
    x, y, _ = views(100)
    groups = np.arange(100) % 20
    for trained in folds_seen(x, y, groups=groups):
        assert not set(groups[trained]) & set(groups[~trained])
    twice = np.random.default_rng(0).permutation(200) % 100
    assert [trained.sum() for trained in folds_seen(x[twice], y[twice])] == [160] * 5
    for trained in folds_seen(x.cumsum(0), y.cumsum(0)):
        assert np.ptp(np.flatnonzero(~trained)) == 19


def test_intervals_cover_the_truth():
    def least_squares(x, y, groups):
        return Fitted(z=np.asarray, predict=LinearRegression().fit(x, y).predict)

    covered = []
    for seed in range(20):
        x, y, _ = views(20_200, seed)
        truth = LinearRegression().fit(x[:160], y[:160]).score(x[200:], y[200:])
        score = assess_views(x[:200], y[:200], least_squares).scores.loc[("view 2", "z")]
        covered.append(score.low < truth < score.high)
    assert np.mean(covered) >= 0.85


def test_better_is_said_only_where_it_shows():
    x, y, _ = views(300)
    same = assess_views(x, y, plain)
    assert same.comparisons.loc[("view 2", "raw"), "verdict"] == "unclear"
    assert "better" not in " ".join(same.answer)
    weak = assess_views(x, y, lambda *rows: Fitted(z=lambda x: x[:, :1]))
    assert weak.comparisons.loc[("view 2", "raw"), "verdict"] == "worse"
    squares = assess_views(x, y + x[:, :4] ** 2, lambda *rows: Fitted(z=lambda x: np.c_[x, x**2]))
    assert "better than the best baseline" in squares.answer[2]


def test_a_method_is_not_compared_with_itself():
    result = assess_views(*views()[:2], plain, method="CCA", same_as="cca")
    assert "cca" not in result.comparisons.loc["view 2"].index
    assert "cca" not in result.scores.loc["view 2"].index


def test_sorted_classes_are_scored_and_missing_labels_counted():
    x, y, z = views(200, noise=0.2)
    order = np.argsort(z[:, 0])
    labels = np.array(["a", "b", "c", "d"], object).repeat(50)
    labels[[3, 70]] = None
    result = vc.assess(x[order], y[order], labels=labels)
    scores = result.scores.loc["label"]
    assert set(scores.index) == {"z", "h_x", "raw", "pca", "cca", "z_both", "raw_both"}
    assert scores.score["z"] > 0.75
    assert scores.chance["z"] == pytest.approx(50 / 198)
    assert (result.related, result.labelled_rows) == (True, 198)
    assert "2 of 200" in result.notes[-1]


@pytest.mark.parametrize("metric", ["R2", "mAP", "accuracy"])
def test_labels_of_each_kind_beat_chance_only_if_they_can(metric):
    x, y, z = views(300)
    for source, possible in (z, True), (np.random.default_rng(1).normal(size=z.shape), False):
        values = {"R2": source[:, :1], "mAP": 1 * (source > 0), "accuracy": source[:, :1] > 0}
        result = assess_views(x, y, plain, labels=Labels.of(pd.DataFrame(values[metric])))
        score = result.scores.loc[("label", "z")]
        assert (score.metric, score.low > score.chance) == (metric, possible)
        assert ("not clearly predict" in result.answer[2]) != possible


def test_mean_average_precision_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, scores = 1.0 * (random.random((60, 3)) < 0.3), random.integers(9, size=(60, 3))
    found = metrics.mean_average_precision(truth, scores, np.arange(60))
    assert found.value == pytest.approx(average_precision_score(truth, scores))


def test_retrieval_beats_chance():
    score = assess_views(*views(noise=0.1)[:2], plain).scores.loc[("retrieval", "z")]
    assert (score.metric, score.chance) == ("top 1 of 30", pytest.approx(1 / 30))
    assert score.low > 0.2


def test_a_result_survives_json():
    result = assess_views(*views()[:2], plain, names=(list("abcdef"), None), folds=2)
    back = Assessment.model_validate(json.loads(json.dumps(result.model_dump(), allow_nan=False)))
    assert back == result
    assert (back.folds, back.scored_rows) == (2, 60)
    assert list(back.columns.index[[0, -1]]) == [(1, "a"), (2, 3)]


def test_data_frames_pair_by_their_indexes():
    x, y, z = (pd.DataFrame(values, [f"s{i}" for i in range(150)]) for values in views())
    labels = z[0] > 0
    in_order = vc.assess(x, y, labels=labels)
    assert vc.assess(x, y[::-1], labels=labels.sample(frac=1, random_state=0)) == in_order
    assert vc.assess(x, y[:100]).rows == 100


def test_a_named_column_is_no_feature():
    x, y, z = views()
    x = pd.DataFrame(x).assign(kind=1 * (z[:, 0] > 0), cage=np.arange(150) % 30)
    result = vc.assess(x, y, groups="cage", labels=x["kind"])
    assert (result.groups, list(result.columns.loc[1].index)) == (30, list(range(6)))


def test_only_a_column_of_subjects_is_taken_for_the_group():
    x, y, _ = views(60)
    x = pd.DataFrame(x).assign(soil=list("aaaaaabbbbbbccccdefg") * 3, patient_sex=list("fm") * 30)
    assert vc.assess(x, y).groups == 60
    assert vc.assess(x.assign(patient_id=np.arange(60) % 4), y).groups == 4
    assert vc.assess(x, y, groups=np.arange(60) % 2).folds == 2


def test_many_large_and_loose_classes_are_not_subjects():
    random = np.random.default_rng(0)
    z = random.normal(size=(16, 30))[random.integers(16, size=1000)]
    x, y = (part + 1.3 * random.normal(size=part.shape) for part in np.hsplit(z, 2))
    result = assess_views(x, y, plain, folds=1)
    assert (result.related, result.groups) == (True, 1000)


def test_ages_are_a_measurement_and_numbered_classes_are_not():
    numbers = np.arange(600) % 40
    assert Labels.of({"age": 18 + numbers}).metric == "R2"
    assert Labels.of({"class": numbers.astype(str)}).metric == "accuracy"


def test_gaps_constant_columns_and_rows_that_lack_a_view():
    x, y, _ = views(200)
    x[np.random.default_rng(0).random(x.shape) < 0.1], y[:40] = np.nan, np.nan
    result = vc.assess(np.column_stack([x, np.full(200, 0.1), np.full(200, np.nan)]), y)
    assert (result.related, result.rows) == (True, 160)
    assert "40 of 200" in result.notes[0]
    assert r2(result) > 0.5
    assert not result.columns.loc[1].iloc[-2:].any(axis=None)


def test_twenty_rows_of_one_column():
    random = np.random.default_rng(0)
    x = random.normal(size=20)
    assert vc.assess(x, x + 0.2 * random.normal(size=20)).related
    assert not vc.assess(x, np.ones(20)).related


def test_sparse_views_equal_dense_ones():
    x, y = (view.clip(0) for view in views()[:2])
    assert vc.assess(sparse.csr_matrix(x), sparse.coo_array(y)) == vc.assess(x, y)


def test_a_large_table_is_sampled_and_its_drift_still_seen():
    x, y = np.random.default_rng(0).normal(size=(2, 400_000, 20)).cumsum(1)
    steps = []
    tracemalloc.start()
    result = assess_views(x, y, plain, report=lambda message, done: steps.append(done))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.related, result.drift) == (False, True)
    assert result.rows <= 10_000
    assert peak < x.nbytes + y.nbytes
    assert 0.8 in steps


def test_sampling_takes_whole_groups():
    x, y, _ = views(40_000)
    result = assess_views(x, y, plain, groups=np.arange(40_000) % 4000, folds=1)
    assert result.rows == 10 * result.groups <= 10_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: (x, y.to_numpy()[:-1]), "X has 150 rows and Y has 149"),
        (lambda x, y: (x[:5], y[:5]), "needs 10 rows with both views"),
        (lambda x, y: (x, y.rename(index=str)), "matches only 0 rows"),
        (lambda x, y: (x, y.rename(index={1: 0})), "0 is repeated"),
        (lambda x, y: (x, y.astype(str)), "Y has no column of numbers"),
        (lambda x, y: (x.abs() / 0, y), "infinity"),
        (lambda x, y: (x, y, [0] * 148 + [1, 2]), "Nearly all rows are in one group"),
        (lambda x, y: (x, y, "cage"), "has a column 'cage'"),
        (lambda x, y: (x, y, None, [1] * 150), "needs 2 to 200 classes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        vc.assess(*change(*map(pd.DataFrame, views()[:2])))
