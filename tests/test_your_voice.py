"""The shipped model of spoken digits, the Your voice page, and sound on Latent maps."""

import re
from dataclasses import replace

import numpy as np
import pytest
from browsing import PHONE, settle, upload, visiting
from microphones import CONDITIONS, RATE, as_file, surrounded
from playwright.sync_api import expect
from scripts import html, pictures, visit
from servers import find_chromium

import vcca_core as vc
from benchmarks.speech import read_written, right_from_files
from pages.shell.navigation import PAGES
from vcca_core.analysis.maps import nearest
from vcca_core.datasets.spoken_digits import SpokenDigits, words
from vcca_core.runs.catalog import find_run
from vcca_core.runs.loaded import LoadedModel

RUN = "spoken-digits"
PLAIN_HOST = "classroom.test"
PLAYED = "() => [...document.querySelectorAll('audio')].some(audio => audio.played.length)"


def said(digit):
    """By Lucas, with a pause on each side."""
    spoken = words("test")
    word = spoken.samples[np.flatnonzero((spoken.digits == digit) & (spoken.speakers == 2))[0]]
    return surrounded(word, np.random.default_rng(0), 35)


@pytest.fixture(scope="module")
def pairs():
    return SpokenDigits().split("test")


def test_a_recording_comes_out_as_a_clear_written_digit(pairs):
    def grey(pixels):
        return np.mean(pixels[pixels > 0.2] < 0.8)

    model = vc.load(RUN)
    written = model.predict(pairs.x)
    assert np.mean(read_written(written) == pairs.factors["digit"]) >= 0.98
    halfway = model.predict((pairs.x[1:] + pairs.x[:-1]) / 2)  # two words at once
    assert max(grey(written), grey(halfway)) < grey(pairs.y) + 0.2


def test_other_rooms_and_microphones_change_little():
    spoken, random = words("test"), np.random.default_rng(0)
    conditions = list(CONDITIONS.values())
    files = [conditions[n % 10](word, random) for n, word in enumerate(spoken.samples[::3])]
    assert right_from_files(vc.load(RUN).predict, files, spoken.digits[::3]).mean() >= 0.93


def test_z_groups_by_digit_and_h_x_by_speaker(pairs):
    run = find_run(RUN)
    for latents, name, least in zip(
        LoadedModel(run).latents(pairs.x), ("digit", "speaker"), (0.97, 0.8), strict=True
    ):
        known = pairs.factors[name]
        assert np.mean(known[[nearest(latents, row, 2)[1] for row in latents]] == known) > least
    assert run.scores()["digit_from_h_x"] <= 0.25


def test_with_a_style_held_the_voice_picks_the_digit(pairs):
    model = LoadedModel(find_run(RUN))
    z, styles = model.shared(pairs.x), model.private(np.roll(pairs.y, 1, 0), "y")
    written = model.decode(z, styles, "y")
    assert np.mean(read_written(written) == pairs.factors["digit"]) > 0.9
    assert np.corrcoef(written.sum(1), np.roll(pairs.y, 1, 0).sum(1))[0, 1] > 0.3


@pytest.mark.parametrize(
    "name",
    [
        *("Latent maps", "Reconstructions", "Traversals", "Training", "Compare"),
        pytest.param("Live SVM", marks=pytest.mark.slow),
    ],
)
def test_the_run_opens_on_the_other_pages(name):
    page = visit(PAGES[name], run=RUN)
    assert pictures(page) or "<table>" in html(page)
    assert not [note for note in page.info if "cannot be shown" in note.value]


def test_each_sample_is_played_and_written():
    pages = [visit(PAGES["Your voice"], source="Sample", digit_said=digit) for digit in "05"]
    assert [page.metric[0].value for page in pages] == ["0", "5"]
    assert len({page.get("audio")[0].proto.url for page in pages}) == 2
    assert pictures(pages[0])[1] != pictures(pages[1])[1]


@pytest.fixture(scope="module")
def speaking(browser, tmp_path_factory):
    """A browser whose microphone says "four", and which has another name for this machine."""
    path = tmp_path_factory.mktemp("microphone") / "four.wav"
    path.write_bytes(as_file(np.pad(said(4), (0, RATE)), 48_000))
    options = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    options += [f"--use-file-for-fake-audio-capture={path}", "--no-proxy-server"]
    options += [f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"]
    with browser.browser_type.launch(executable_path=find_chromium(), args=options) as launched:
        yield launched


def test_a_word_at_the_microphone_is_written_and_takes_a_drawn_style(speaking, server):
    with visiting(speaking, server, "your_voice") as page:
        expect(page.get_by_text("It heard a sample")).to_be_visible()
        page.get_by_role("button", name="Record", exact=True).click()
        clock = page.get_by_test_id("stAudioInputWaveformTimeCode")
        expect(clock).to_have_text(re.compile("00:(0[4-9]|[12])"))  # the file is shorter, and loops
        page.get_by_role("button", name="Stop recording").click()
        expect(page.get_by_text("It heard you")).to_be_visible()
        expect(page.get_by_test_id("stMetricValue")).to_have_text("4")
        settle(page)

        styled = page.locator(".st-key-styled img").last
        before, pad = styled.get_attribute("src"), page.get_by_label("Draw a digit here")
        pad.drag_to(pad, source_position={"x": 170, "y": 40}, target_position={"x": 80, "y": 200})
        expect(page.get_by_text("Your style")).to_be_visible()
        expect(styled).not_to_have_attribute("src", before)


@pytest.mark.slow
def test_on_plain_http_the_page_says_so_and_reads_uploads(speaking, server):
    plain = replace(server, url=server.url.replace("127.0.0.1", PLAIN_HOST))
    with visiting(speaking, plain, "your_voice", **PHONE) as page:
        assert page.evaluate("navigator.mediaDevices") is None
        expect(page.get_by_text("withholds the microphone")).to_be_visible()
        upload(page, as_file(said(9), 22_050, "MP3"))
        expect(page.get_by_test_id("stMetricValue")).to_have_text("9")
        upload(page, as_file(np.zeros(RATE)))
        expect(page.get_by_text("The recording is silent")).to_be_visible()
        expect(page.get_by_test_id("stMetricValue")).to_have_count(0)


@pytest.mark.slow
def test_a_dot_on_the_map_plays_its_sound(speaking, server):
    with visiting(speaking, server, f"maps?run={RUN}") as page:
        assert not page.evaluate(PLAYED)
        plot = page.locator("[data-name=h_x] .plot")
        spot = "root => root.closest('.linked').view.panels[1].position(5)"
        plot.click(position=dict(zip("xy", plot.evaluate(spot), strict=True)))
        page.wait_for_function(PLAYED)
