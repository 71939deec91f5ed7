"""Files as people really save them give the clean file's result, or name the cause."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from vcca_core.arrays import dense
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.paired import read_paired
from vcca_core.readers.tables.table import TableError
from vcca_core.reports.export import to_csv

RANDOM = np.random.default_rng(0)
IDS = [f"{number:03}" for number in RANDOM.permutation(900)[:30]]
X = pd.DataFrame((2000 * RANDOM.normal(size=(30, 3))).round(2), columns=["größe", "b", "c"])
Y = pd.DataFrame(RANDOM.normal(size=(30, 2)).round(3), columns=["p", "q"])
X_ID, Y_ID = (frame.assign(id=IDS)[["id", *frame]] for frame in (X, Y))


def written(write, name):
    buffer = io.BytesIO()
    write(buffer)
    return TableFile(name, buffer.getvalue())


def as_csv(frame, name="x.csv", above="", encoding="utf-8", **options):
    return TableFile(name, (above + frame.to_csv(**{"index": False} | options)).encode(encoding))


def edited(old, new):
    return TableFile("x.csv", as_csv(X_ID).content.replace(old.encode(), new.encode()))


def read(x, y=None, **layout):
    return read_paired(x, y or as_csv(Y_ID, "y.csv"), Layout(**layout)).complete()


GROUPED = X_ID.map(lambda v: v if isinstance(v, str) else f"{v:,.2f}")
SAVED = {
    "clean": as_csv(X_ID),
    "tabs": as_csv(X_ID, "x.tsv", sep="\t"),
    "semicolons and decimal commas": as_csv(X_ID, sep=";", decimal=","),
    "quoted decimal commas": as_csv(X_ID, decimal=","),
    "thousands": as_csv(GROUPED),
    "german thousands": as_csv(GROUPED.map(lambda v: v.translate({44: 46, 46: 44})), sep=";"),
    "byte-order mark": as_csv(X_ID, encoding="utf-8-sig"),
    "windows": as_csv(X_ID, encoding="cp1252", lineterminator="\r\n"),
    "utf-16": as_csv(X_ID, "x.txt", encoding="utf-16", sep="\t"),
    "title": as_csv(X_ID, above="Weights, 2024\n\n"),
    "padded title": as_csv(X_ID, above="Weights,,,\nRows:,30,,\n,,,\n"),
    "empty rows": edited(f"\n{IDS[4]}", f"\n\n,,,\n  \n{IDS[4]}"),
    "total": TableFile("x.csv", as_csv(X_ID).content + b"Total,1,2,3"),
    "spaces": edited(",", " , "),
    "trailing delimiter": edited("\n", ",\n"),
    "all quoted": as_csv(X_ID, quoting=csv.QUOTE_ALL),
    "pandas index": as_csv(X_ID, index=True),
    "R row names": as_csv(X_ID, index=True, index_label=False),
    "excel": written(lambda f: X_ID.to_excel(f, index=False, startrow=2, startcol=1), "x.xlsx"),
    "parquet": written(X_ID.set_index("id").to_parquet, "x.parquet"),
}


@pytest.mark.parametrize("file", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("id_column", ["id", None])
def test_a_file_as_it_is_really_saved_gives_the_clean_result(file, id_column):
    data = read(file, as_csv(Y_ID[::-1], "y.csv"), id=id_column)
    assert (data.ids.tolist(), data.columns) == (IDS, (list(X), list(Y)))
    assert np.array_equal(data.x, X)
    assert np.array_equal(data.y, Y)


ARRAYS = {
    "npy": written(lambda f: np.save(f, X), "x.npy"),
    "npz": written(lambda f: np.savez_compressed(f, X), "x.npz"),
    "sparse": written(lambda f: sparse.save_npz(f, sparse.csc_array(X)), "x.npz"),
    "mat": written(lambda f: scipy.io.savemat(f, {"X": X.to_numpy()}), "x.mat"),
    "no header": as_csv(X, header=False),
    "numbered header": as_csv(pd.DataFrame(X.to_numpy())),
    "savetxt": written(lambda f: np.savetxt(f, X), "x.txt"),
    "index": as_csv(X, index=True),
    "a count under any name": as_csv(X.assign(n=range(1, 31))),
}


@pytest.mark.parametrize("file", ARRAYS.values(), ids=ARRAYS)
def test_without_an_id_rows_pair_by_order(file):
    data = read(file, as_csv(Y.set_axis(range(1, 31)), "y.csv", index=True))
    assert np.array_equal(dense(data.x), X)
    assert np.array_equal(data.y, Y)


def test_a_file_with_several_arrays_asks_which(tmp_path):
    np.savez(tmp_path / "both.npz", X=X, Y=Y)
    with pytest.raises(TableError, match=r"holds X, Y. Name one, as in both.npz:X"):
        TableFile.at(tmp_path / "both.npz").read()
    assert np.array_equal(TableFile.at(f"{tmp_path / 'both.npz'}:Y").read().values, Y)


def test_unpaired_rows_are_counted_and_named():
    data = read(as_csv(X_ID[2:]), as_csv(Y_ID[:-1], "y.csv"))
    assert data.ids.tolist() == IDS[2:-1]
    assert f"x.csv: rows without a partner (1): '{IDS[-1]}'." in data.notes
    assert f"y.csv: rows without a partner (2): '{IDS[0]}', '{IDS[1]}'." in data.notes


def test_labels_text_and_columns_in_both_tables_are_never_features():
    extra = {"dose": np.arange(30) % 3, "site": ["a", "b"] * 15}
    data = read(
        as_csv(X_ID.assign(**extra, kind=Y.p > 0)), as_csv(Y_ID.assign(**extra)), labels=["kind"]
    )
    assert data.columns == (list(X), list(Y))
    assert list(data.annotations) == ["dose", "site", "kind"]


def test_labels_may_come_in_a_file_of_their_own():
    diets = as_csv(pd.DataFrame({"diet": ["fish", "sun oil"] * 15}), "diet.csv")
    data = read_paired(as_csv(X), as_csv(Y), Layout(), diets)
    assert (data.layout.labels, data.annotations["diet"][1]) == (("diet",), "sun oil")


def test_whole_numbers_that_identify_rows_in_both_tables_pair_them():
    x, y = (frame.assign(mouse=list(map(int, IDS))) for frame in (X, Y))
    data = read(as_csv(x), as_csv(y[::-1]))
    assert (data.layout.id, data.columns[0]) == ("mouse", list(X))
    assert np.array_equal(data.y, Y)


CELL = f"{X.b[4]}"
FAULTY = {
    r"x.csv, row 6, column 'b': the value is missing": edited(CELL, ""),
    r"row 6, column 'b': 'twelve' is not a number": edited(CELL, "twelve"),
    r"row 6, column 'b': 'inf' is not a number": edited(CELL, "inf"),
    r"row 6, column 'id': the ID '\d+' is also in row 2": edited(f"\n{IDS[4]}", f"\n{IDS[0]}"),
    r"row 6: 5 cells, where the table has 4": edited(CELL, "1,5"),
    r"row 8, column 'b': the value is missing": as_csv(X_ID.replace(X.b[4], None), above="T\n\n"),
    r"row 2, column 'b': 1,234 may have a decimal comma": as_csv(X_ID[["id"]].assign(b="1,234")),
    r"x.csv has 29 and y.csv has 30: row 31 of y.csv": as_csv(X[1:]),
    r"Only 0 rows pair: x.csv has IDs like": as_csv(X_ID.assign(id=[f"s{i}" for i in IDS])),
    r"x.csv is empty": TableFile("x.csv", b"\n"),
    r"a header but no rows": as_csv(X_ID[:0]),
    r"x.pkl is not a table": TableFile("x.pkl", b"."),
    r"x.xlsx cannot be read as xlsx": TableFile("x.xlsx", b"a,b"),
    r"pickled Python objects": written(lambda f: np.save(f, np.array([{}])), "x.npy"),
    r"row 1, column 'column 2': the value is missing": written(
        lambda f: np.save(f, X.replace(X.b[0], np.nan)), "x.npy"
    ),
}


@pytest.mark.parametrize("message", FAULTY)
def test_a_fault_names_its_file_row_and_column(message):
    with pytest.raises(TableError, match=message):
        read(FAULTY[message])


def test_index_columns_that_disagree_are_not_guessed_at():
    with pytest.raises(TableError, match="unclear how their rows pair"):
        read(as_csv(X.set_axis(range(0, 60, 2)), index=True), as_csv(Y, index=True))


def test_sizes_past_the_limits_are_refused_before_they_are_read(tmp_path):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4)}
    with pytest.raises(TableError, match="10,000,000,000 values, and the limit"):
        written(lambda f: np.lib.format.write_array_header_1_0(f, header), "x.npy").read()
    with pytest.raises(TableError, match="rows, and the limit is 2,000,000"):
        TableFile("x.csv", b"a\n" + b"1\n" * 2_100_000).read()
    with (tmp_path / "x.csv").open("wb") as file:
        file.truncate(600_000_000)
    with pytest.raises(TableError, match="600 MB, and the limit is 500 MB"):
        TableFile.at(tmp_path / "x.csv")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from([*SAVED.values(), *ARRAYS.values()]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4)), max_size=3),
)
def test_a_damaged_file_gives_finite_pairs_or_a_clear_error(file, edits):
    content = file.content
    for place, length, new in edits:
        at = int(place * len(content))
        content = content[:at] + new + content[at + length :]
    try:
        data = read(TableFile(file.name, content))
    except TableError as error:
        message = str(error)
    else:
        message = file.name
        assert data.x.shape[0] == data.y.shape[0] == len(data.ids)
        assert np.isfinite(dense(data.x)).all()
    assert file.name in message or "paired rows" in message


def test_exported_text_stays_text():
    cells = np.array(["007", "=1+1", "@a", "-5", "-a", 'é,"\n'], object)
    content = to_csv({"=id": cells, "z": np.float32([[0.1, -2]] * 6)}).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(content))
    assert header == ["'=id", "z_1", "z_2"]
    assert [row[0] for row in rows] == ["007", "'=1+1", "'@a", "-5", "'-a", 'é,"\n']
    assert rows[0][1:] == ["0.1", "-2"]
