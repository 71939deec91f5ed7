"""Figures for notebooks, and the example notebook."""

import ast
import json
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scripts import pictures, visit
from typer.testing import CliRunner

import vcca_core as vc
from vcca_core.cli import app
from vcca_core.runs.catalog import find_run
from vcca_core.runs.folder import RESULTS


def test_the_example_notebook_runs_and_shows_what_it_says():
    notebook = json.loads((Path(__file__).parents[1] / "examples/lab.ipynb").read_bytes())
    names, shown = {}, []
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), names)
        shown.append(eval(compile(ast.Expression(last.value), "cell", "eval"), names))
    figures = [value for value in shown if isinstance(value, Figure)]
    assert [figure._repr_png_()[:4] for figure in figures] == [b"\x89PNG"] * 6
    assert names["scores"]["z"] > 0.7
    assert names["scores"]["h_x"] < 0.3


def test_a_map_has_the_points_of_the_page_or_says_that_it_is_empty():
    z, h = vc.plot_maps("lab-nothing", colour="tilt").axes
    assert [text.get_text() for text in z.texts] == ["empty"]
    stored = find_run("lab-nothing").arrays(RESULTS)["map_h_x"]
    assert np.array_equal(h.collections[0].get_offsets(), stored)


@pytest.mark.parametrize(
    ("plot", "script", "query"),
    [
        (vc.plot_reconstructions, "pages/reconstructions.py", {"view": "View 1"}),
        (vc.plot_traversals, "pages/traversals.py", {}),
    ],
)
def test_a_figure_shows_the_pictures_of_its_page(plot, script, query):
    def pixels(url):
        with urlopen(url) as file:
            return np.asarray(Image.open(file).convert("RGBA"), int)

    on_page = [pixels(url) for url in pictures(visit(script, run="lab-several", **query))]
    for axes in plot("lab-several").axes:
        drawn = axes.images[0].get_array()
        assert any(one.shape == drawn.shape and abs(one - drawn).max() <= 4 for one in on_page)


@pytest.mark.parametrize(("walk", "count"), [("swap", 1), ("z", 8), ("h", 8)])
def test_each_walk_of_view_2(walk, count):
    assert len(vc.plot_traversals("lab-several", walk=walk, view=2).axes) == count


@pytest.mark.usefixtures("no_tsne")
def test_a_run_on_tables_has_loadings_and_no_pictures(tables, tmp_path):
    for name, values in zip("xy", tables, strict=True):
        np.save(tmp_path / f"{name}.npy", values[:80])
    files = [str(tmp_path / f"{name}.npy") for name in "xy"]
    assert CliRunner().invoke(app, ["fit", *files, f"--out={tmp_path / 'run'}"]).exit_code == 0
    assert [axes.get_title("left") for axes in vc.plot_loadings(tmp_path / "run").axes][:2] == [
        "z_1",
        "z_2",
    ]
    with pytest.raises(ValueError, match="not known to be a picture"):
        vc.plot_reconstructions(tmp_path / "run")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: vc.plot_maps(vc.load("lab-tilt")), "keeps no rows"),
        (lambda: vc.plot_maps("lab-tilt", colour="age"), "There are: Class, Tilt"),
        (lambda: vc.plot_traversals("lab-nothing", walk="z"), "z has no dimensions"),
        (lambda: vc.plot_factors("cca"), "not a run of the Lab"),
        (lambda: vc.plot_loadings(vc.load("lab-tilt")), "has no loadings"),
    ],
)
def test_what_cannot_be_drawn_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
