"""Exports as a spreadsheet program opens them."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from vcca_core.cli import app
from vcca_core.reports.export import to_csv

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice on PATH"),
]
FORMULAS = ["=1+1", "=SUM(B2:B3)", "+2+3", "-4+5", "@SUM(1)", " =6*7", "\t=8*9"]


def opened(path):
    """The cells, with the options that the import dialog offers: commas, quotes and UTF-8."""
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    options = ["--headless", "--infilter=CSV:44,34,76", "--convert-to", "xlsx"]
    command = ["soffice", profile, *options, "--outdir", path.parent, path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return list(openpyxl.load_workbook(path.with_suffix(".xlsx")).active.rows)


def test_values_are_the_same_and_what_looks_like_a_formula_is_text(tmp_path):
    (tmp_path / "bare.csv").write_text("=1+1\n")
    assert opened(tmp_path / "bare.csv")[0][0].data_type == "f"  # so the check below can fail

    names = [*FORMULAS, 'Zoë, "列"', "two\nlines"]
    z = np.random.default_rng(0).normal(size=(len(names), 2)) * [1e-7, 1e9]
    gaps = np.where(np.arange(len(names)) % 2, np.nan, -2.5)
    path = tmp_path / "export.csv"
    path.write_bytes(to_csv({"=id": np.array(names, object), "z": z, "größe": gaps}))
    header, *rows = opened(path)
    assert [cell.value for cell in header] == ["'=id", "z_1", "z_2", "größe"]
    assert {cell.data_type for cell in (*header, *(row[0] for row in rows))} == {"s"}
    assert [row[0].value.removeprefix("'").strip() for row in rows] == [n.strip() for n in names]
    numbers = np.array([[cell.value for cell in row[1:]] for row in rows], float)
    np.testing.assert_allclose(numbers, np.column_stack([z, gaps]), rtol=1e-12)


@pytest.mark.usefixtures("no_tsne")
def test_the_commands_export_of_a_users_table_opens_the_same(tables, tmp_path):
    ids = pd.Index([f"=A{row}+é" for row in range(len(tables[0]))], name="id")
    x, y, run, out = (tmp_path / name for name in ("x.csv", "y.csv", "run", "latents.csv"))
    for path, values in zip((x, y), tables, strict=True):
        pd.DataFrame(values, ids).add_prefix(path.stem).to_csv(path)
    for words in (["fit", x, y, "--method=cca", "--out", run], ["encode", run, x, "--out", out]):
        assert CliRunner().invoke(app, list(map(str, words))).exit_code == 0
    _, *rows = opened(out)
    assert [(row[0].data_type, row[0].value) for row in rows] == [("s", f"'{name}") for name in ids]
    numbers = [[cell.value for cell in row[1:]] for row in rows]
    np.testing.assert_allclose(numbers, pd.read_csv(out, index_col=0), rtol=1e-12)
