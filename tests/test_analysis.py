import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import confusion_matrix
from sklearn.svm import LinearSVC

from vcca_core.analysis import maps, traversals
from vcca_core.analysis.probes import probe
from vcca_core.analysis.svm import LinearSVM, balanced_rows
from vcca_core.analysis.tasks import Splits
from vcca_core.datasets.factors import Factor
from vcca_core.datasets.views import Images
from vcca_core.reports import pictures
from vcca_core.reports.confusion import confusion_counts, worst_confusion
from vcca_core.reports.posters import poster

random = np.random.default_rng(0)
LABELS = np.arange(300) % 10
CLUSTERS = 8 * np.eye(10)[LABELS] + random.normal(size=(300, 10))


@pytest.mark.parametrize("classes", [2, 10])
def test_the_stored_svm_predicts_as_scikit_learns(classes):
    labels, new = LABELS % classes + 5, 4 * random.normal(size=(200, 10))
    expected = LinearSVC(dual=False, tol=1e-9).fit(CLUSTERS, labels).predict(new)
    assert np.array_equal(LinearSVM.fit(CLUSTERS, labels).predict(new), expected)


def test_few_labels_are_balanced_and_nested():
    assert np.bincount(LABELS[balanced_rows(LABELS, 30)]).tolist() == [3] * 10
    assert set(balanced_rows(LABELS, 30)) < set(balanced_rows(LABELS, 100))


def test_confusion_counts_have_true_digits_as_rows():
    predictions = np.where(LABELS == 4, 9, LABELS)
    counts = confusion_counts(LABELS, predictions, 10)
    assert np.array_equal(counts, confusion_matrix(LABELS, predictions))
    assert worst_confusion(counts) == (4, 9)


def test_a_map_keeps_clusters_and_a_new_point_lands_in_its_own():
    progress = []
    spots = maps.tsne_map(CLUSTERS, 10, progress.append)
    assert progress == sorted(progress)
    assert progress[-1] == 1
    for digit in range(10):
        spot = maps.place(8 * np.eye(10)[digit], CLUSTERS, spots)
        assert (LABELS[maps.nearest(spots, spot, 5)] == digit).all()


def test_the_live_projection_holds_still_when_the_latents_turn():
    turn = np.linalg.qr(random.normal(size=(10, 10)))[0]
    still = maps.principal_plane(CLUSTERS, LABELS)
    assert maps.principal_plane(3 * CLUSTERS @ turn, LABELS) == pytest.approx(still, abs=1e-6)


def test_rows_of_the_grid_share_z_and_columns_share_h():
    drawn = traversals.grid(lambda z, h: np.hstack([z, h]), np.c_[1:4], np.c_[10:12])
    assert drawn.tolist() == [[[z, h] for h in (10, 11)] for z in (1, 2, 3)]


def test_sweeps_are_ranked_by_effect_and_mark_unused_dimensions():
    population = random.normal(size=(500, 3)) * [1, 0.01, 1]
    found = traversals.sweeps(lambda rows: rows * [1, 0, 5], np.zeros(3), population)
    assert [(s.dimension, s.unused) for s in found] == [(2, False), (0, False), (1, True)]


def test_the_rotation_axis_changes_the_angle_and_nothing_else():
    angles, other = random.uniform(-45, 45, 4000), random.normal(size=4000)
    mixing = np.array([[0.02, 0.01], [1.0, -1.0]])
    h = np.stack([angles, other], 1) @ mixing + 3
    turned = traversals.RotationAxis.fit(h, angles).turned(h[:5], 30)
    found = (turned - 3) @ np.linalg.inv(mixing)
    assert found == pytest.approx(np.stack([np.full(5, 30), other[:5]], 1), abs=0.1)


def test_a_sheet_shows_each_digit_in_its_place():
    digits = random.random((2, 3, 784))
    pixels = np.asarray(pictures.sheet(Images(28, 28), digits).convert("RGBA"))
    assert pixels[30:58, 60:88, 0].ravel() / 255 == pytest.approx(digits[1, 2], abs=0.005)
    assert (pixels[28:30, :, 3] == 0).all()


@pytest.mark.parametrize("constant_columns", [0, 2])
def test_a_latent_of_one_dimension_gets_a_map_in_its_order(constant_columns):
    values = np.repeat([0.0, 5.0], 20) + random.normal(0, 0.1, 40)
    spots = maps.tsne_map(np.pad(values[:, None], ((0, 0), (0, constant_columns))))
    assert all((maps.nearest(spots, spots[row], 2)[1] < 20) == (row < 20) for row in range(40))


def test_a_full_circle_of_angles_is_probed_by_cosine_and_sine():
    angles = Splits(*random.uniform(0, 360, (3, 200)))
    circle = Splits(*(np.stack([np.cos(a), np.sin(a)], 1) for a in map(np.radians, angles)))
    noise = Splits(*random.normal(size=(3, 200, 2)))
    hue = Factor("hue", "angle")
    assert probe(circle, hue, angles).test > 0.99 > 0.05 > probe(noise, hue, angles).test


def test_a_poster_is_opaque_and_has_room_for_its_labels_and_legend():
    dots = Image.new("RGBA", (300, 40))
    bare, full = (
        np.asarray(poster([(label, dots)], legend=legend))
        for label, legend in (("", None), ("A label", {"one": "#ff0000"}))
    )
    assert (bare == 255).all()
    assert {(255, 0, 0), (0, 0, 0)} <= set(map(tuple, full.reshape(-1, 3).tolist()))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_on_few_wide_rows_is_liblinears(classes):
    from sklearn.svm import LinearSVC

    random = np.random.default_rng(0)
    labels = random.integers(classes, size=90)
    features = (random.normal(size=(90, 5)) + labels[:, None]) @ random.normal(0, 0.05, (5, 600))
    ours = LinearSVM.fit(features, labels, dual=True)
    theirs = LinearSVC(dual=False, tol=1e-9).fit(features, labels)
    assert np.allclose(ours.weights, theirs.coef_, atol=1e-4)
    assert np.allclose(ours.offsets, theirs.intercept_, atol=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_the_svm_of_few_columns_is_liblinears(seed):
    """From classes that overlap to ones far apart, with a constant column and a repeated one."""
    random = np.random.default_rng(seed)
    classes, c = random.integers(2, 6), random.choice([0.1, 1, 10])
    labels = np.arange(random.integers(20, 400)) % classes
    centres = random.choice([0, 1, 8]) * random.normal(size=(classes, 6))
    features = centres[labels] + random.normal(size=(len(labels), 6))
    features[:, 0], features[:, 1] = 3, features[:, 2]
    ours = LinearSVM.fit(features.astype(np.float32), labels, c)
    theirs = LinearSVC(C=c, dual=False, tol=1e-10, max_iter=10_000).fit(features, labels)
    assert np.allclose(ours.weights, theirs.coef_, atol=2e-3)
    assert np.allclose(ours.offsets, theirs.intercept_, atol=2e-3)
