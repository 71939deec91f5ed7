"""Missing values, rows with one view, categories, groups, and the formats of single-cell data."""

import gzip
import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse
from test_cli import vcca
from test_table_quirks import (
    DIETS,
    IDS,
    N,
    X,
    Y,
    assert_clean,
    beside,
    case,
    file,
    read,
    shuffled,
    text,
)

import vcca_core as vc
from vcca_core.arrays import dense
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.missing import likely_codes
from vcca_core.readers.tables.new_rows import read_new_rows
from vcca_core.readers.tables.table import TableError


def edited(frame, cells):
    frame = frame.astype(object)
    for place, cell in cells.items():
        frame.loc[place] = cell
    return frame


def new_rows(content, data, **options):
    layout = Layout.model_validate_json(data.layout.model_dump_json())
    names = tuple(data.columns[0])
    return read_new_rows(file(content, "new.csv"), "x", names, len(names), layout, **options)


def test_the_cases():
    limit, sentinel, repeated = map(case, ("below-limit", "sentinel", "repeated-measures"))
    assert limit.X.isna().sum().sum() == 2
    assert "missing values (2), the first in row 4 of 'a3' ('<0.05')" in " ".join(limit.notes)
    assert sentinel.Y.isna().sum().sum() == 4
    assert sentinel.Y.max().max() < 100
    assert "9999 lies far from all other values" in " ".join(sentinel.notes)
    assert (repeated.groups.name, repeated.groups.nunique()) == ("subject", 20)


@pytest.mark.parametrize("cell", ["", "NA", "#DIV/0!", "<0,5", "< LOD", "n.d.", ">250", 9999, -999])
def test_a_missing_cell_is_nan_and_is_named_to_a_method_that_needs_it(cell):
    x = edited(X, {(0, "pH"): cell, (7, "fat"): cell})
    data = read(x, Y)
    assert np.argwhere(np.isnan(data.x)).tolist() == [[0, 2], [7, 0]]
    assert np.array_equal(data.x[8:], X[8:])
    with pytest.raises(TableError, match=r"x.csv, row 2, column 'pH': .*missing.*like 1 more"):
        data.complete()

    assert np.array_equal(new_rows(x[:1], data, keep_missing=True).inputs, data.x[:1], True)
    with pytest.raises(TableError, match=r"new.csv, row 2, column 'pH': .*missing"):
        new_rows(x[:1], data)


def test_a_column_that_is_mostly_below_its_limit_is_still_numbers():
    data = read(edited(X, {(row, "Zn"): "<LOQ" for row in range(30)}).assign(lead="<0.1"), Y)
    assert data.columns[0] == list(X)
    assert np.isnan(data.x).sum() == 30


def test_rows_that_one_view_has_are_kept_with_their_labels():
    x, y = beside(X, rat=IDS), beside(Y, rat=IDS)
    y = edited(y, {(9, column): "" for column in Y})
    data = read(x[3:], shuffled(y).drop(35), pd.DataFrame({"rat": IDS, "diet": DIETS}))
    order = np.argsort([IDS.index(name) for name in data.ids])
    assert data.annotations["diet"][order].tolist() == list(DIETS)
    assert np.flatnonzero(np.isnan(data.x[order]).all(1)).tolist() == [0, 1, 2]
    assert np.flatnonzero(np.isnan(data.y[order]).all(1)).tolist() == [9, 35]

    both = [row for row in range(3, 35) if row != 9]
    whole = data.complete()
    assert_clean(whole, X.loc[both], Y.loc[both])
    assert whole.annotations["diet"].tolist() == list(DIETS[both])
    assert whole.notes[-1] == "Rows that lack a view (5) are left out."


def test_too_few_rows_with_both_views_are_refused():
    y = edited(beside(Y, rat=IDS), {(row, column): "NA" for row in range(20) for column in Y})
    with pytest.raises(TableError, match="only 16 have values in both"):
        read(beside(X, rat=IDS), y)


def test_empty_rows_that_may_be_samples_do_not_shift_the_order():
    x, y = X.drop(3).reindex(X.index), Y.drop(20).reindex(Y.index)
    with pytest.raises(TableError, match="empty rows in different places"):
        read(x, y)
    both = X.index.drop([3, 20])
    assert_clean(
        read(text(x, na_rep="NA"), text(y, na_rep="NA")).complete(), X.loc[both], Y.loc[both]
    )


def codes_in(values):
    return likely_codes(np.asarray(values, float), list(range(np.shape(values)[1])))


def test_codes_are_found_among_answers_and_incomes():
    random = np.random.default_rng(0)
    values = np.c_[random.integers(1, 6, (80, 2)), random.lognormal(10, 1, 80).round()]
    values[[3, 9, 9, 20], [0, 0, 1, 2]] = 99, -9999, 99, -999
    assert {c: set(v) for c, v in codes_in(values).items()} == {0: {99, -9999}, 1: {99}, 2: {-999}}


def test_honest_numbers_are_never_taken_for_codes():
    random = np.random.default_rng(0)
    for _ in range(20):
        rows = random.integers(20, 300)
        counts = random.lognormal(1, 2, (rows, random.choice([5, 40, 2000]))).astype(int)
        ages = np.r_[random.integers(18, 80, rows - 2), 99, 99]
        grams = np.r_[random.normal(700, 100, rows - 1).round(), 999]
        prices = np.r_[random.choice([199, 249, 299], rows - 2), 999, 999]
        profits = np.r_[random.normal(0, 400, rows - 1).round(), -999]
        assert codes_in(counts * (random.random(counts.shape) < 0.3)) == {}
        assert codes_in(np.c_[ages, grams, prices, profits]) == {}


SHRUBS = ["None", "Few", "Many"] * 12


def test_categories_become_indicators_also_in_new_rows():
    x = edited(beside(X, shrub=SHRUBS), {(4, "shrub"): "NA"})
    data = read(x, Y)
    assert data.columns[0] == ["shrub=Few", "shrub=Many", "shrub=None", *X]
    assert np.array_equal(data.x[3:6, :3], [[0, 0, 1], [np.nan] * 3, [0, 1, 0]], True)
    with pytest.raises(TableError, match=r"row 6, column 'shrub': the value is missing\. "):
        data.complete()
    assert np.array_equal(new_rows(x[x.columns[::-1]][:2], data).inputs, data.x[:2])
    with pytest.raises(TableError, match="'Lots' is not a category that was learnt"):
        new_rows(x[:2].assign(shrub="Lots"), data)
    assert read(X, pd.DataFrame({"shrub": SHRUBS})).y.sum(0).tolist() == [12, 12, 12]


def test_labels_their_copies_remarks_dates_and_twins_are_not_categories():
    x = X.assign(
        diet=DIETS,
        food=np.char.upper(DIETS),
        notes=["fine", "late"] * 18,
        seen=["2024-05-01", "2024-05-02"] * 18,
        story=[f"the rat {n % 20}" for n in range(N)],
        shrub=SHRUBS,
    )
    assert_clean(read(x, Y.assign(shrub=SHRUBS), labels=("diet",)))


TWELVE = np.repeat(np.arange(12), 3)


@pytest.mark.parametrize(
    ("column", "cells", "is_group"),
    [
        ("Patient ID", TWELVE + 500, True),
        ("mouse", TWELVE, True),
        ("speaker", np.repeat(["Al", "Bo", "Cy", "Di", "Ed", "Flo"], 6), True),
        ("Tier", [f"K{n}" for n in TWELVE], True),
        ("digit", TWELVE, False),
        ("diet", [f"D{n}" for n in TWELVE], False),
        ("visit", [f"V{n}" for n in TWELVE], False),
        ("mouse", Y.oak // 2, False),
        ("patient", TWELVE % 2, False),
        ("animal", np.repeat(["cat", "dog", "cow", "hen", "pig", "ant"], 6), False),
    ],
)
def test_a_column_that_plainly_groups_the_rows_is_the_group(column, cells, is_group):
    data = read(X, Y.assign(**{column: cells}))
    assert data.layout.group == (column if is_group else None)
    if is_group:
        assert_clean(data)
        assert data.annotations[column].tolist() == list(map(str, cells))


def test_the_donor_of_a_key_is_the_group_unless_it_is_the_label():
    assert case("two-column-key").groups.name == "donor"
    assert case("two-column-key", label="donor").groups is None


def matrix_market(values, name):
    content = io.BytesIO()
    scipy.io.mmwrite(content, sparse.coo_array(values))
    packed = gzip.compress(content.getvalue()) if name.endswith(".gz") else content.getvalue()
    return TableFile(name, packed)


def test_matrix_market_files_stay_sparse_either_way_round():
    for x, y in (
        (matrix_market(X, "x.mtx"), Y),
        (matrix_market(X.T, "x.mtx.gz"), text(Y)),
        (matrix_market(X.T, "x.mtx"), matrix_market(Y.T, "y.mtx")),
    ):
        data = read(x, y)
        assert sparse.issparse(data.x)
        assert np.array_equal(dense(data.x), X)
        assert np.array_equal(dense(data.y), Y)
    huge = b"%%MatrixMarket matrix coordinate real general\n90000000 5 1\n1 1 1\n"
    with pytest.raises(TableError, match="90,000,000 rows, and the limit"):
        TableFile("x.mtx", huge).read()


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_anndata_gives_its_matrix_and_keeps_obs_out_of_it(tmp_path, store):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"diet": DIETS, "shrub": SHRUBS, "n_counts": X.fat.to_numpy()}, IDS)
    cells = anndata.AnnData(store(X.to_numpy()), obs, pd.DataFrame(index=list(X)))
    cells[1:].copy().write_h5ad(tmp_path / "x.h5ad")
    saved = TableFile.at(tmp_path / "x.h5ad")
    data = read(saved, shuffled(beside(Y, rat=IDS)), labels=("diet",))
    assert np.isnan(dense(data.x)[-1]).all()
    data = data.complete()
    assert (data.columns[0], data.ids.tolist()) == (list(X), IDS[1:])
    assert np.array_equal(np.c_[dense(data.x), data.y], np.c_[X, Y][1:])
    assert data.annotations["diet"].tolist() == list(DIETS[1:])
    assert np.array_equal(dense(new_rows(saved, data).inputs), X[1:])


def test_without_anndata_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(TableError, match="pip install anndata"):
        TableFile("x.h5ad", b"").read()


def test_the_codes_for_missing_can_be_named_or_switched_off():
    files = [Path(__file__).parent / f"cases/tables/sentinel.{view}.csv" for view in "xy"]
    as_written = vc.read_tables(*files, missing=[]).Y
    assert (as_written == 9999).sum().sum() == 4
    other = as_written.iloc[0, -1]
    named = vc.read_tables(*files, missing=[other])
    assert named.Y.isna().equals(as_written == other)
    assert "was named as a code" in " ".join(named.notes)
    assert "9999" not in vcca("fit", *files, "--dry-run", "--missing", "none").output
    assert "valid number" in vcca("fit", *files, "--dry-run", "--missing", "soon").output


@pytest.mark.parametrize("fault", ["", "NA", "<0.05", "inf", "oops"])
def test_a_large_file_is_read_as_a_small_one_is(tmp_path, monkeypatch, fault):
    def outcome(*files):
        try:
            found = vc.read_tables(*files)
        except ValueError as error:
            return str(error)
        return found.X.to_csv(), found.Y.to_csv(), found.annotations.to_csv()

    folder = Path(__file__).parent / "cases/tables"
    lines = (folder / "clean.x.csv").read_text().splitlines()
    lines[30] = f"{lines[30].rpartition(',')[0]},{fault}"
    (tmp_path / "x.csv").write_text("\n".join([*lines, "", "é a footnote"]), "utf-8")
    pairs = [(tmp_path / "x.csv", folder / "clean.y.csv")]
    if not fault:
        pairs += [(x, str(x).replace(".x.", ".y.")) for x in folder.glob("*.x.csv")]
    small = [outcome(*files) for files in pairs]
    monkeypatch.setattr("vcca_core.readers.tables.text.LARGE", 0)
    assert [outcome(*files) for files in pairs] == small


def test_slips_in_categories_are_named_and_dates_as_numbers_left_out(tmp_path):
    folder = Path(__file__).parent / "cases/tables"
    x = pd.read_csv(folder / "clean.x.csv")
    x = x.assign(soil=["Sand.", *["sand", "clay", "peat"] * 13], date=45_000 + x.index % 7 * 3)
    x.to_csv(tmp_path / "x.csv", index=False)
    found = vc.read_tables(tmp_path / "x.csv", folder / "clean.y.csv")
    assert "'Sand.' and 'sand' in 'soil' are taken as two" in " ".join(found.notes)
    assert "date" not in found.X
