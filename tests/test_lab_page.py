"""The Lab page, for a person alone and for a class."""

import pytest
import streamlit
from albums import by_class, zipped
from scripts import html, labels, pictures, sound, visit

from pages.shell import access
from pages.shell.board import board
from pages.shell.navigation import GROUPS
from pages.shell.words import NO_Z
from vcca_core.runs import jobs
from vcca_core.runs.catalog import new_run_path
from vcca_core.serving import host_secret

LAB = "pages/lab.py"


@pytest.fixture(autouse=True)
def empty_board():
    board().question = None


@pytest.fixture
def started(monkeypatch):
    """Runs are written, and not trained."""
    plans = []

    def start(plan):
        plans.append(plan)
        return plan.write(new_run_path("lab"))

    monkeypatch.setattr(jobs, "start_planned", start)
    return plans


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(access, "on_network", lambda: True)
    return visit(LAB, host=host_secret(streamlit.get_option("server.port")))


def press(page, label):
    return sound(page.button[labels(page).index(label)].click().run())


def pick(page, key, value):
    return sound(page.segmented_control(key).set_value(value).run())


def text(page):
    return " ".join(element.value for element in (*page.markdown, *page.subheader, *page.caption))


def test_each_control_redraws_the_pairs():
    changes = [{}, {"class": "Private"}, {"pictures": "Fashion"}, {"noise_1": "0.5"}]
    changes += [{"noise_2": "0.5"}, {"mismatch": "75"}]
    changes += [{name: "Shared"} for name in ("tilt", "size", "weight", "hue")]
    assert len({tuple(pictures(visit(LAB, **change))) for change in changes}) == len(changes)


def test_a_prediction_of_a_preset_is_marked_without_training():
    page = press(visit(LAB), "Tilt shared")
    page = press(pick(pick(page, "guess_class", "z"), "guess_tilt", "z"), "Show the result")
    assert page.query_params["run"] in ("lab-tilt", ["lab-tilt"])
    assert "you had 1 of 2 right" in text(page)
    assert "You said z: wrong] Each view has its own class" in text(page)
    assert len(pictures(page)) == 4  # the pairs, two maps and the swap
    assert press(page, "Change the experiment").segmented_control("tilt").value == "Shared"


def test_with_nothing_shared_z_is_shown_to_be_empty():
    page = visit(LAB, run="lab-nothing")
    assert "z is empty" in text(page)
    assert len(pictures(page)) == 3
    assert NO_Z in [note.value for note in visit("pages/maps.py", run="lab-nothing").info]


@pytest.mark.slow
def test_even_a_run_with_an_empty_z_opens_on_the_pages_that_explore():
    run = "lab-nothing"
    for script in GROUPS["Explore"].values():
        page = visit(script, run=run)
        assert pictures(page)
    for walk in visit("pages/traversals.py").segmented_control("walk").options:
        page = visit("pages/traversals.py", run=run, walk=walk, space="z")
        assert pictures(page) or page.info
    assert "Fit" in labels(visit("pages/your_data.py", run=run))


def test_live_svm_draws_every_kind_of_features_against_the_labels():
    page = visit("pages/svm.py", run="lab-several", labels="30")
    (curves,) = (i.alt for e in page.get("image") for i in e.proto.imgs if "by number" in i.alt)
    assert all(f"{kind}: " in curves for kind in ("z", "h_x", "pixels"))
    assert f"{float(page.metric[0].value[:-1]):.0f}% from 30," in curves.partition(";")[0]


def test_train_starts_the_chosen_model_on_the_chosen_experiment(started):
    page = visit(LAB, hue="Shared", mismatch="25", method="The paper's VCCA-private")
    assert "Show the result" not in labels(page)
    page = press(page, "Train")
    (plan,) = started
    assert plan.config.recipe.model.label == "VCCA-private"
    assert (plan.dataset.shared_factors, plan.dataset.experiment.mismatch) == (
        ("class", "hue"),
        0.25,
    )
    assert "Resume" in labels(page)


def test_visitors_vote_see_the_tally_and_follow_the_host(host):
    press(host, "Several shared")
    visitors = [visit(LAB) for _ in range(3)]
    for visitor, guess in zip(visitors, ("z", "z", "h_x"), strict=True):
        assert pictures(visitor) == pictures(host)[1:]  # after the host's QR code
        pick(visitor, "vote_hue", guess)
    reloaded = visit(LAB, **visitors[0].query_params)
    assert reloaded.segmented_control("vote_hue").value == "z"
    pick(reloaded, "vote_size", "z")
    assert "3 have voted" in text(sound(host.run()))
    assert all(f"<span>{count}</span>" in html(sound(visitors[1].run())) for count in (2, 1))

    press(host, "Show the result")
    board().vote(board().question.subject, "late", "hue", "z")
    assert "You said h_x: wrong] :gray-badge[Votes: 2 for z, 1 for h_x]" in text(visitors[2].run())
    assert "0 have voted" in text(press(host, "Change the experiment"))


def test_a_visitor_can_neither_train_nor_change_the_question(host):
    asked = board().question
    page = visit(LAB, follow="On my own", hue="Shared", pictures="Your own")
    assert not {"Train", "Train it anew"} & {*labels(page)}
    assert page.segmented_control("pictures").options == ["Digits", "Fashion"]
    visit(LAB, follow="On my own", run="lab-tilt")
    assert board().question is asked


def test_the_hosts_own_pictures_are_trained_on_and_never_shown_to_visitors(host, started):
    uploader = pick(host, "pictures", "Your own").file_uploader("zip")
    assert "not a zip" in sound(uploader.upload("my.zip", b"?").run()).error[0].value
    content = zipped(by_class() | {"red/notes.txt": b"x"})
    sound(host.file_uploader("zip").set_value(("my.zip", content, "application/zip")).run())
    assert r"red\/notes\.txt" in text(host)
    assert pictures(pick(host, "tilt", "Private"))
    for _ in range(2):
        visitor = visit(LAB)
        assert (pictures(visitor), "my" in text(visitor)) == ([], False)
        if not started:
            press(host, "Train")
    assert [factor.name for factor in started[0].dataset.factors] == ["class", "tilt"]
