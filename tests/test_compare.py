"""Compare groups and sorts the runs, and says only what is true of them."""

import json
import re
import shutil

from bs4 import BeautifulSoup
from scripts import html, visit

from vcca_core.reports.scores import own_tasks, training_in_words
from vcca_core.runs.catalog import find_run
from vcca_core.runs.folder import CONFIG, Run

LECTURE = {"dbm", "stacked-autoencoder", "encoder-decoder", "tensor-fusion"}
LECTURE |= {"order-embeddings", "hashing", "deep-mf"}


def table_rows(**query):
    page = BeautifulSoup(html(visit("pages/compare.py", **query)), "html.parser")
    return page.select(".table tr")[1:]


def test_methods_are_grouped_and_sorted_with_their_variants_and_purposes():
    groups = {}
    for row in table_rows():
        if row.th:
            methods = groups[row.th.contents[0]] = []
            continue
        first, *others = row.select("td")
        if "style" not in first.attrs:  # which indents a variant
            methods.append((first.contents[0], first.small.text, []))
        if others:
            methods[-1][2].append(find_run(others[-1].text))
            assert others[0].text.startswith(f"{methods[-1][2][-1].scores()['test_error']:.2%}")
    assert list(groups) == ["Joint", "Coordinated", "Factorised", "Other"]
    for group, methods in groups.items():
        errors = [[run.scores()["test_error"] for run in runs] for _, _, runs in methods]
        assert errors == sorted(map(sorted, errors))
        for name, note, runs in methods:
            models = [run.config.recipe.model for run in runs]
            assert {(m.group, m.label.split(",")[0]) for m in models} == {
                (group.lower(), name.split(",")[0])
            }
            assert note.startswith(models[0].purpose)
    listed = {name: runs for methods in groups.values() for name, _, runs in methods}
    assert {run.name for run in listed["DCCA"]} == {"dcca", "dcca-pretrained"}
    assert {run.name for runs in listed.values() for run in runs} >= LECTURE


def test_no_two_variants_of_a_method_have_the_same_name():
    names = []
    for row in table_rows():
        if row.td and "style" in row.td.attrs:
            assert row.td.contents[0] not in names
            names.append(row.td.contents[0])
        else:
            names = []


def test_each_of_the_lectures_systems_is_shown_on_its_own_task():
    rows = table_rows(show="Own tasks")
    assert {task.method for task in own_tasks()} == LECTURE
    assert [row.select("td")[1].text for row in rows if row.td] == [
        f"{task.score:.3f}" for task in own_tasks()
    ]
    assert all(re.search("on (mfeat|Corel5k)", row.text) for row in rows if row.th)


def test_a_sweeps_caption_comes_from_its_runs(tmp_path):
    run = find_run("vcca-dropout-0.2")
    model, epochs = run.config.recipe.model, run.config.recipe.schedule.epochs
    words = " ".join(text.value for text in visit("pages/compare.py", show="Dropout").markdown)
    assert f"train for {epochs} epochs ({model.variant})" in words

    other = shutil.copytree(run.path, tmp_path / "other")
    config = json.loads((other / CONFIG).read_text())
    config["recipe"]["model"] |= {"hidden": [7], "view_weights": [1, 9]}
    config["recipe"]["schedule"]["epochs"] = 3
    (other / CONFIG).write_text(json.dumps(config))
    both = training_in_words([run, Run(other)])
    assert f"for 3 to {epochs} epochs" in both
    assert "width 7, views weighted 1 to 9" in both
