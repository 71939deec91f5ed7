"""Each kind of quirk gives the clean result in either file, and innocent files are left alone."""

import gzip
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import vcca_core as vc
from vcca_core.cli import app
from vcca_core.readers.tables import files
from vcca_core.readers.tables.files import TableFile
from vcca_core.readers.tables.layout import Layout
from vcca_core.readers.tables.new_rows import read_new_rows
from vcca_core.readers.tables.paired import read_paired
from vcca_core.readers.tables.table import TableError

CASES = Path(__file__).parent / "cases" / "tables"
N = 36
RANDOM = np.random.default_rng(1)
IDS = [f"Rat-{number}b" for number in range(1, N + 1)]
TAGS = RANDOM.choice(np.arange(200, 5000), N, replace=False)
SHUFFLE = RANDOM.permutation(N)
X = pd.DataFrame(RANDOM.normal(20, 9, (N, 4)).round(2), columns=["fat", "mean", "pH", "Zn"])
Y = pd.DataFrame(RANDOM.poisson(30, (N, 3)), columns=["oak", "elm", "max"])


def case(name, **options):
    return vc.read_tables(next(CASES.glob(f"{name}.x.*")), CASES / f"{name}.y.csv", **options)


def text(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def file(content, name):
    if isinstance(content, TableFile):
        return content
    return TableFile(name, (content if isinstance(content, str) else text(content)).encode())


def read(x, y, labels_file=None, **layout):
    third = None if labels_file is None else file(labels_file, "labels.csv")
    return read_paired(file(x, "x.csv"), file(y, "y.csv"), Layout(**layout), third)


def beside(frame, **columns):
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


def shuffled(frame):
    return frame.iloc[SHUFFLE]


def assert_clean(data, x=X, y=Y):
    """The same pairs under the same names, in any order of the rows."""
    assert data.columns == ([*map(str, x)], [*map(str, y)])
    found, expected = np.hstack([data.x, data.y]).tolist(), np.hstack([x, y]).tolist()
    assert sorted(found) == sorted(expected)


def workbook(frame, **cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    for place, cell in cells.items():
        book.active[place] = cell
    book.save(content)
    return TableFile("x.xlsx", content.getvalue())


@pytest.mark.parametrize(
    ("name", "note"),
    {
        "row-counter": "pair by the column 'sample'",
        "numeric-id": "'animal' (in the other file 'ear_tag')",
        "two-column-key": "the columns 'donor' and 'visit'",
        "dash-and-dot": "'PT-2-A' is taken for 'PT.2.A'",
        "letter-case": "'S02' is taken for 's02'",
        "float-id": "pair by the column 'id'",
        "samples-in-columns": "samples are in columns",
        "long-form": "a row for each value",
        "units-row": "row 2 is skipped",
        "hash-header": "pair by order",
        "comment-lines": "comments are skipped, in rows 22",
        "aligned-spaces": "pair by the column 'sample'",
        "summary-rows": "'Mean', 'SD'",
        "numeric-header": "pair by order",
        "missing-labels": "without a label (2)",
    }.items(),
)
def test_a_case_reads_as_the_clean_one(name, note):
    clean, found = case("clean"), case(name)
    assert np.array_equal(found.X, clean.X)
    assert np.array_equal(found.Y, clean.Y)
    assert name == "numeric-header" or [*found.X, *found.Y] == [*clean.X, *clean.Y]
    assert note in " ".join(found.notes)


@pytest.mark.parametrize(
    ("name", "message"),
    {
        "repeated-id": "'S06' is also in row 8",
        "few-in-common": "Only 10 rows pair",
        "labels-disagree": "order of the rows cannot be right: 'diet'",
        "stray-cell": "far outside its table, at GJH19000",
    }.items(),
)
def test_a_case_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        case(name)


def test_the_cases_of_spelling_and_labels():
    assert case("german-thousands").X["count"].iloc[0] == 8654
    assert case("units-in-cells").X.loc["S00", ["price", "mass"]].tolist() == [14.88, 70.16]
    assert case("utf-8").X.columns[0] == "a\u2212b"
    assert list(case("cyrillic", encoding="windows-1251").X)[:2] == ["масса", "длина"]
    assert case("missing-labels").labels.count() == 38
    copy = case("label-copy")
    assert (copy.labels.name, copy.X.shape[1], copy.Y.shape[1]) == ("Class", 5, 4)
    assert list(copy.annotations) == ["Class"]


def inserted(content, line, row):
    lines = content.splitlines()
    return "\n".join([*lines[:row], line, *lines[row:]]) + "\n"


def closed(frame, *names):
    """With closing rows, each given as its name and pandas' name for its statistic."""
    values = frame.iloc[:, 1:]
    rows = [[name, *values.agg(kind).round(2)] for name, kind in names]
    return text(frame) + text(pd.DataFrame(rows), header=False)


def long(frame, order=("animal", "analyte", "reading"), **extra):
    found = frame.melt("animal", var_name="analyte", value_name="reading").assign(**extra)
    return found[[*order, *extra]]


def with_units(frame, *patterns):
    return frame.assign(**{c: frame[c].map(p.format) for c, p in zip(frame.columns[1:], patterns)})  # noqa: B905


def turned(frame, corner="gene"):
    return frame.set_index("animal").T.to_csv(index_label=corner)


SAVED = {
    "counter": lambda f: text(
        f.reset_index(drop=True).rename(lambda n: n + 1), index=True, index_label="#"
    ),
    "counter named id": lambda f: f.assign(id=range(1, N + 1)),
    "other heading": lambda f: f.rename(columns={"animal": "Tier"}),
    "ID last": lambda f: f[[*f.columns[1:], "animal"]],
    "upper case": lambda f: f.assign(animal=f.animal.str.upper()),
    "underscores": lambda f: f.assign(animal=f.animal.str.replace("-", "_").str.lower()),
    "zeros": lambda f: f.assign(animal=f.animal.str.replace(r"-(\d)b", r"-0\1b", regex=True)),
    "turned": turned,
    "turned, no corner": lambda f: turned(f, ""),
    "turned by R": lambda f: turned(f, False),
    "turned, dots": lambda f: turned(f.assign(animal=f.animal.str.replace("-", "."))),
    "turned, German": lambda f: turned(f).replace(",", ";").replace(".", ","),
    "turned, packed": lambda f: TableFile(
        "x.tsv.gz", gzip.compress(turned(f).replace(",", "\t").encode())
    ),
    "turned, with means": lambda f: (
        turned(f)
        + text(f.iloc[:, 1:].mean(axis=1).to_frame("Mean").T.round(3), index=True, header=False)
    ),
    "long": long,
    "long, reordered": lambda f: long(f, ("analyte", "reading", "animal")),
    "long, with units": lambda f: long(f, unit="mg"),
    "long, with an index": lambda f: text(long(f), index=True),
    "long, other names": lambda f: long(f).set_axis(["who", "what", "amount"], axis=1),
    "units": lambda f: inserted(text(f), ",".join(["", *["[µg/L]"] * (f.shape[1] - 1)]), 1),
    "no units": lambda f: inserted(text(f), ",-" * (f.shape[1] - 1), 1),
    "units, named": lambda f: inserted(
        text(f), ",".join(["unit", "%", "-", "10^3/uL", "s"][: f.shape[1]]), 1
    ),
    "two headers": lambda f: inserted(text(f), ",".join(["who", *["blood"] * (f.shape[1] - 1)]), 0),
    "hash header": lambda f: "# made by hand, on Monday\n#" + text(f, sep="\t"),
    "comments": lambda f: "# a, b\n" * 70 + inserted(text(f), '# 5" plate, 2, 3', 9) + "# end\n",
    "a row commented out": lambda f: inserted(text(f), "#" + text(f).splitlines()[3], 9),
    "aligned": lambda f: f.to_string(index=False),
    "aligned, with an index": lambda f: f.reset_index(drop=True).to_string(),
    "aligned left": lambda f: "".join(
        "".join(f"{c:9}" for c in r.split(",")) + "\r\n" for r in text(f).split()
    ),
    "total": lambda f: closed(f, ("TOTAL:", "sum")),
    "statistics": lambda f: closed(
        f, ("n", "count"), ("Min", "min"), ("Std. Dev.", "std"), ("Max", "max")
    ),
    "unnamed mean": lambda f: closed(f, ("", "mean")),
    "foreign mean": lambda f: closed(f, ("Keskiarvo", "mean"), ("Hajonta", "std")),
    "footnote": lambda f: text(f) + "\nSource: our own laboratory\n",
    "header again": lambda f: inserted(text(f), ",".join(f), 20),
    "units in cells": lambda f: with_units(f, "€{}", "{}%", "{} mg/dL", "{}kg"),
    "German units": lambda f: text(with_units(f, "{} €", "{} °C"), sep=";").replace(".", ","),
    "remark below": lambda f: workbook(f, B45="checked"),
    "remark": lambda f: workbook(f, K3="checked", M60="again"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("where", ["x", "y", "xy"])
def test_a_quirk_in_either_file_or_both_gives_the_clean_result(save, where):
    x, y = beside(X, animal=IDS), shuffled(beside(Y, animal=IDS))
    assert_clean(read(save(x) if "x" in where else x, save(y) if "y" in where else y))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_new_rows_are_read_with_the_same_quirks(save):
    saved = file(save(beside(X, animal=IDS)), "new.csv")
    found = read_new_rows(saved, "x", tuple(X), 4, Layout(id="animal"))
    assert np.array_equal(found.inputs, X)
    (ids,) = found.described.values()
    assert ids[-1].lower().endswith("36b")


@pytest.mark.parametrize("kind", ["turned", "turned, with means", "long, reordered", "statistics"])
@pytest.mark.parametrize("ids", [TAGS, range(1, N + 1)], ids=["tags", "count"])
def test_a_quirk_is_seen_when_the_ids_are_numbers(kind, ids):
    assert_clean(read(beside(X, animal=ids), SAVED[kind](shuffled(beside(Y, animal=ids)))))


def test_a_mean_without_a_name_is_left_out_below_an_empty_row():
    ends = ["\n" + text(frame.agg(["mean", "std"]).round(2), header=False) for frame in (X, Y)]
    assert_clean(read(text(X) + ends[0], text(Y) + ends[1]))


DONORS, VISITS = np.repeat(np.arange(101, 113), 3), np.tile([1, 2, 3], 12)
PLATES = {"plate": np.repeat(["p", "q"], 18), "line": np.tile(np.repeat([*"ABC"], 6), 2)}
KEYS = {
    "tags": ({"animal": TAGS}, {"chip": TAGS}),
    "tags as floats": ({"animal": TAGS}, {"chip": TAGS * 1.0}),
    "tags with zeros": ({"animal": TAGS}, {"chip": [f"{tag:06}" for tag in TAGS]}),
    "tags from R": ({"animal": TAGS}, {"chip": [f"X{tag}" for tag in TAGS]}),
    "a run of numbers": ({"animal": range(101, 137)}, {"chip": range(101, 137)}),
    "a counter that was shuffled along": ({"No": range(N)}, {"No": range(N)}),
    "times": ({"time": np.arange(N) / 8}, {"time": np.arange(N) / 8}),
    "two numbers": ({"donor": DONORS, "visit": VISITS}, {"Visit": VISITS, "Donor": DONORS}),
    "two renamed": (
        {"donor": [f"D{n}" for n in DONORS], "visit": [f"week{n}" for n in VISITS]},
        {"who": [f"d{n}" for n in DONORS], "when": [f"week{n}" for n in VISITS]},
    ),
    "three": (PLATES | {"well": np.arange(N) % 6},) * 2,
}


@pytest.mark.parametrize(("ours", "theirs"), KEYS.values(), ids=KEYS)
def test_a_key_is_found_or_named_and_is_no_feature(ours, theirs):
    x, y = beside(X, **ours), shuffled(beside(Y, **theirs))
    for key in ((), tuple(ours)):
        data = read(x, y, key=key)
        assert_clean(data)
        assert data.layout.key == tuple(ours)
        assert len(set(data.ids)) == N
    assert read_new_rows(file(x, "x"), "x", tuple(X), 4, data.layout).described.keys() == {
        data.layout.id
    }


def test_sorted_runs_of_tags_pair_by_tag_and_not_by_order():
    x, y = beside(X, animal=range(101, 137)), beside(Y, chip=range(101, 137))
    assert_clean(read(x[:-2], y[2:]).complete(), X[2:-2], Y[2:-2])
    with pytest.raises(TableError, match="unclear how their rows pair"):
        read(beside(X, id=range(N)), beside(Y, id=range(1, N + 1)))


def test_counters_do_not_outrank_a_key_of_numbers_or_of_several_columns():
    for ours, theirs in (KEYS["tags"], KEYS["two numbers"]):
        x, y = beside(X, **ours), shuffled(beside(Y, **theirs))
        assert_clean(read(*(frame.assign(id=range(1, N + 1)) for frame in (x, y))))


DIETS = RANDOM.choice(["fish", "sun oil", "lard"], N)
CONTRADICTED = {
    "order of the rows cannot be right: 'diet'": ({"diet": DIETS}, {"Food": DIETS}),
    "cannot be right: 'class'": ({"class": VISITS}, {"Class": VISITS}),
    "cannot be right: 'dose'": ({"dose": VISITS / 2}, {"dose": VISITS / 2}),
    "cannot be right: 'subject'": ({"subject": DONORS}, {"subject": DONORS}),
    "cannot be right: 'sex'": ({"sex": ["male", "female"] * 18}, {"sex": ["M", "F"] * 18}),
    "Only 0 rows pair": ({"rat": IDS}, {"tube": [f"T{tag}" for tag in TAGS]}),
    "Only 12 rows pair": ({"rat": TAGS}, {"chip": [*TAGS[:12], *TAGS[12:] + 9000]}),
    "Only 1 rows pair": ({"rat": IDS}, {"tube": [IDS[0], *(f"T{tag}" for tag in TAGS[1:])]}),
    f"the ID '{TAGS[0]}' is also": ({"rat": TAGS}, {"chip": [TAGS[0], *TAGS[:-1]]}),
    f"the ID '{IDS[0]}' is also|cannot be right: 'rat'": (
        {"rat": IDS},
        {"rat": np.repeat(IDS[:12], 3)[np.argsort(SHUFFLE)]},
    ),
}


@pytest.mark.parametrize("message", CONTRADICTED)
def test_an_order_that_the_files_contradict_is_refused_unless_it_is_asked_for(message):
    ours, theirs = CONTRADICTED[message]
    x, y = beside(X, **ours), shuffled(beside(Y, **theirs))
    for frames in ((x, y), (frame.assign(id=range(N)) for frame in (x, y))):
        with pytest.raises(TableError, match=message):
            read(*frames)
    assert len(read(x, y, by_order=True).ids) == N


def innocent(kind, random):
    rows, width = random.integers(20, 60), random.integers(1, 9)
    draw = {
        "counts": lambda: random.poisson(random.choice([2, 30, 500]), (rows, width)),
        "skewed counts": lambda: random.lognormal(4, 1.5, (rows, width)).astype(int),
        "round numbers": lambda: 50 * random.integers(1, 90, (rows, width)),
        "answers": lambda: random.integers(1, 6, (rows, width)),
        "binary": lambda: random.integers(0, 2, (rows, width)),
        "sorted rows": lambda: np.sort(random.normal(size=(rows, width)).round(2), 1),
        "sorted columns": lambda: np.sort(random.lognormal(size=(rows, width)).round(3), 0),
    }[kind]
    return pd.DataFrame(draw()), pd.DataFrame(draw())


@pytest.mark.parametrize(
    "kind",
    [
        "counts",
        "skewed counts",
        "round numbers",
        "answers",
        "binary",
        "sorted rows",
        "sorted columns",
    ],
)
def test_innocent_numbers_keep_every_row_and_column_and_their_order(kind):
    random = np.random.default_rng(0)
    for _ in range(8):
        x, y = innocent(kind, random)
        for saved in (
            (x.add_prefix("a"), y.add_prefix("b")),
            (text(x, header=False), text(y, header=False)),
        ):
            data = read(*saved)
            assert np.array_equal(data.x, x)
            assert np.array_equal(data.y, y)


def test_innocent_words_are_not_taken_for_summaries_comments_units_or_evidence():
    names = [f"{a}{b}" for a in ("Jo", "Al", "Bea", "Cy") for b in "bdklmnrst"]
    names[-1] = "Max"
    hashes = [f"#{number}" for number in TAGS]
    for ids in (names, hashes, [f"{tag}B" for tag in TAGS]):
        assert_clean(read(beside(X, who=ids), shuffled(beside(Y, who=ids))))
    grades = ["good", "poor"] * 16 + ["average", "good", "poor", "good"]
    assert_clean(read(beside(X, grade=grades), beside(Y, grade=grades)))
    answers = np.array(["yes", "no"] * 18)
    assert_clean(
        read(
            beside(X, smokes=answers),
            beside(Y, drinks=answers[SHUFFLE]),
            ignore=("smokes", "drinks"),
        )
    )
    again = pd.DataFrame(X.to_numpy()[SHUFFLE], columns=X.columns)
    assert_clean(read(X, again), X, again)
    distances = pd.DataFrame(RANDOM.random((N, N)).round(2), columns=IDS)
    assert_clean(read(beside(distances, rat=IDS), beside(Y, rat=IDS)), distances)


@pytest.mark.parametrize(
    "names",
    [[2019, 2020, 2021, 2022], [900.5, 610, 580, 401], [7157, 672, 5290, 1956], [0, 1, 2, 3]],
)
def test_numbers_may_be_the_names_of_columns(names):
    x = X.set_axis([f"{name:g}" for name in names], axis=1)
    assert_clean(read(x, Y), x)
    assert_clean(read(beside(x, rat=IDS), shuffled(beside(Y, rat=IDS))), x)


def test_an_array_with_its_samples_in_columns_is_turned():
    content = io.BytesIO()
    np.save(content, X.T)
    assert np.array_equal(read(TableFile("x.npy", content.getvalue()), Y).x, X)


@pytest.mark.parametrize("labels", [DIETS, [f"stage {n}" for n in VISITS], VISITS])
@pytest.mark.parametrize("header", [False, ["kind"]])
def test_a_file_of_labels_needs_no_header(labels, header):
    expected = [str(label) for label in labels]
    data = read(text(X, header=False), Y, text(pd.Series(labels), header=header))
    assert data.annotations[data.layout.labels[0]].tolist() == expected
    assert np.array_equal(data.x, X)

    with_ids = text(shuffled(pd.DataFrame({"rat": IDS, "kind": labels})), header=bool(header))
    data = read(X, beside(Y, rat=IDS), with_ids)
    assert data.annotations[data.layout.labels[0]].tolist() == expected


def test_rows_without_a_label_are_kept():
    labels = pd.DataFrame({"rat": IDS, "shrub": ["None", "NA", "", "Few"] * 9})[:-1]
    data = read(beside(X, rat=IDS), beside(Y, rat=IDS), labels)
    assert data.annotations["shrub"].tolist() == ["None", "", "", "Few"] * 8 + ["None", "", "", ""]
    lines = ["kind", *DIETS[:5], "", *DIETS[6:]]
    assert read(X, Y, "\n".join(lines)).annotations["kind"].tolist() == lines[1:]


def test_a_copy_of_the_label_is_no_feature_under_any_name_or_code():
    code = pd.Series(DIETS).factorize()[0] * 10
    assert_clean(read(X.assign(diet=DIETS), Y.assign(food=code), labels=("diet",)))
    assert_clean(read(X.assign(Label=code), Y.assign(target=code)))


def test_a_sheet_of_notes_and_a_decomposed_accent_change_nothing():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        pd.DataFrame({"Read me": ["Weighed on Monday"]}).to_excel(writer, sheet_name="Notes")
        X.rename(columns={"fat": "mai\u0308s"}).to_excel(writer, sheet_name="Data", index=False)
    assert_clean(
        read(TableFile("x.xlsx", content.getvalue()), Y), X.rename(columns={"fat": "maïs"})
    )


def test_the_decimal_mark_is_asked_for_when_it_is_unclear():
    x = "a;b\n" + "".join(f"1.{200 + 3 * n};{n % 7}\n" for n in range(N))
    with pytest.raises(TableError, match=r"row 2, column 'a': 1\.200 may have a decimal point"):
        read(x, Y)
    assert [read(x, Y, decimal=mark).x[0, 0] for mark in ".,"] == [1.2, 1200]


def test_a_cell_in_another_unit_is_refused():
    x = text(X.assign(fat=[f"{value} kg" for value in X.fat[:-1]] + ["900 g"]))
    with pytest.raises(TableError, match="row 37, column 'fat': '900 g' is not a number"):
        read(x, Y)


def test_an_encoding_is_never_guessed():
    x = X.rename(columns={"fat": "脂肪、"})
    saved = TableFile("x.csv", text(x).encode("shift-jis"))
    with pytest.raises(TableError, match="Name its encoding"):
        read(saved, Y)
    assert_clean(
        read(saved, x[:0].reindex(Y.index).assign(é=Y.oak)[["é"]], encoding="shift-jis"),
        x,
        Y[["oak"]].set_axis(["é"], axis=1),
    )
    assert_clean(read(TableFile("x.csv", text(x).encode("utf-16")), Y, encoding="cp1251"), x)
    with pytest.raises(ValueError, match="no such encoding"):
        case("clean", encoding="klingon")


def test_a_packed_file_is_refused_once_it_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1_000_000)
    with pytest.raises(TableError, match="unpacks to more than the limit of 1 MB"):
        TableFile("x.csv.gz", gzip.compress(b"1,2\n" * 300_000)).read()


def test_python_gets_data_frames_by_id():
    tables = vc.read_tables(
        str(CASES / "two-column-key.x.csv"),
        CASES / "two-column-key.y.csv",
        id=["donor", "visit"],
        label="visit",
        group="donor",
    )
    assert tables.Y.loc["P1 / before"].tolist() == [0.25, 0.85, -0.44, -0.21]
    assert (tables.labels["P0 / after"], tables.groups["P0 / after"]) == ("after", "P0")
    assert tables.X.index.equals(tables.Y.index)
    assert case("clean").labels is None


def test_the_command_takes_a_key_an_encoding_and_a_decimal_mark():
    def understood(name, *options):
        paths = (str(CASES / f"{name}.{view}.csv") for view in "xy")
        return CliRunner().invoke(app, ["fit", *paths, "--dry-run", *options]).output

    assert "'donor' and 'visit', as asked" in understood(
        "two-column-key", "--id", "donor", "--id", "visit"
    )
    assert "масса" in understood("cyrillic", "--encoding", "cp1251")
    assert "'-0.12' is not a number" in understood("clean", "--decimal", ",")
