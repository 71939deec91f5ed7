"""`read_speech`: any file gives a spectrogram or a clear refusal."""

import io
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from microphones import RATE, as_file, clicking, noise, surrounded

import vcca_core as vc
from vcca_core.datasets.spoken_digits import words
from vcca_core.datasets.views import Sounds
from vcca_core.readers.speech import read_word

FORMS = [("WAV", "PCM_16"), ("WAV", "FLOAT"), ("FLAC", "PCM_24"), ("OGG", "VORBIS"), ("MP3", None)]
REFUSALS = "silent|No word|too short|too long|too many|damaged|no sound|not a sound|a second|empty"
REFUSALS += "|goes on|cannot be read"


@pytest.fixture(scope="module")
def word():
    """Jackson's "seven"."""
    spoken = words("test")
    return spoken.samples[np.flatnonzero((spoken.digits == 7) & (spoken.speakers == 1))[0]]


@pytest.fixture(scope="module")
def clip(word):
    return surrounded(word, np.random.default_rng(0))


def difference(file, clip):
    return np.abs(vc.read_speech(file) - vc.read_speech(as_file(clip))).mean()


def test_a_path_an_open_file_and_bytes_give_one_picture(clip, tmp_path):
    (path := tmp_path / "seven.wav").write_bytes(as_file(clip))
    picture = vc.read_speech(path)
    assert (picture.shape, picture.dtype) == ((Sounds.height, Sounds.width), np.float32)
    assert 0 <= picture.min() < 0.3 < 0.9 < picture.max() <= 1
    for source in (str(path), path.read_bytes(), io.BytesIO(path.read_bytes())):
        assert np.array_equal(vc.read_speech(source), picture)


def test_a_rising_tone_rises_in_the_picture():
    time = np.arange(RATE // 2) / RATE
    rising = np.pad(np.sin(2 * np.pi * (300 * time + 3000 * time**2)), RATE // 2) / 2
    loudest = vc.read_speech(as_file(rising, 44_100)).argmax(0)[2:-2]
    assert (np.diff(loudest) <= 0).all()
    assert loudest[0] > 24 > 4 > loudest[-1]


@pytest.mark.parametrize(
    ("rate", "form", "subtype"),
    [(44_100, *form) for form in FORMS]
    + [(48_000, "OGG", "OPUS"), (RATE, "WAV", "ULAW")]
    + [(rate, "WAV", "PCM_16") for rate in (11_025, 16_001, 192_000)],
)
def test_the_format_and_the_rate_make_little_difference(clip, rate, form, subtype):
    assert difference(as_file(clip, rate, form, subtype), clip) < 0.03


@pytest.mark.parametrize("gains", [(1, 1), (0, 1), (1, -1), (0, 0, 0, 1, 0, 0)])
def test_channels_are_mixed_without_cancelling(clip, gains):
    assert difference(as_file(clip[:, None] * gains), clip) < 0.005


@pytest.mark.parametrize(("gain", "offset"), [(1e-6, 0), (3e38, 0), (0.01, 0.5)])
def test_level_and_offset_make_no_difference(clip, gain, offset):
    assert difference(as_file(gain * clip + offset, subtype="FLOAT"), clip) < 0.005


@pytest.mark.parametrize("seed", range(5))
def test_the_word_is_cut_from_noise_clicks_hum_and_a_microphone_that_starts_late(word, seed):
    random = np.random.default_rng(seed)
    noisy = surrounded(word, random, 20)
    for samples in (noisy, np.pad(noisy, (RATE, 0)), clicking(word, random)):
        found = read_word(as_file(samples, 16_000))
        assert 0.7 < len(found) / len(word) < 1.25
        assert np.correlate(found, word, "full").max() > 0.85 * np.prod(
            [np.linalg.norm(found), np.linalg.norm(word)]
        )


def test_of_two_words_the_louder_is_read(word):
    other = 0.2 * words("test").samples[0]
    both = np.concatenate([other, np.zeros(RATE // 2), word])
    assert difference(as_file(both), np.pad(word, (RATE // 2, 0))) < 0.02


def test_thirty_seconds_are_read_and_more_are_refused(clip):
    assert difference(as_file(np.pad(clip, (30 * RATE - len(clip), 0))), clip) < 0.03
    with pytest.raises(ValueError, match="too long: the limit is 30 seconds"):
        vc.read_speech(as_file(np.pad(clip, (31 * RATE - len(clip), 0))))


def test_a_file_that_was_streamed_and_states_no_length_is_read(clip):
    flac, wav = bytearray(as_file(clip, form="FLAC")), bytearray(as_file(clip))
    flac[22:26] = bytes(4)
    wav[4:8] = wav[40:44] = b"\xff" * 4
    assert max(difference(bytes(flac), clip), difference(bytes(wav), clip)) < 0.005


def refused():
    random, second = np.random.default_rng(0), np.arange(RATE) / RATE
    click = np.zeros(RATE)
    click[4000:4010] = 0.9
    wail = np.sin(2 * np.pi * np.cumsum(2000 + 1500 * np.sin(np.arange(5 * RATE) / 900)) / RATE)
    return {
        "zeros": (as_file(np.zeros(RATE)), "silent"),
        "an offset": (as_file(np.full(RATE, 0.3)), "silent"),
        "dither": (as_file(random.integers(-1, 2, RATE) / 2**15), "No word"),
        "hiss": (as_file(0.1 * noise(random, 3 * RATE, 0)), "No word"),
        "rumble": (as_file(0.1 * noise(random, 3 * RATE, 2)), "No word"),
        "hiss that starts late": (as_file(np.pad(0.1 * noise(random, RATE), (RATE, 0))), "No word"),
        "a steady tone": (as_file(0.5 * np.sin(2 * np.pi * 440 * second)), "No word"),
        "a click": (as_file(click), "No word"),
        "a siren": (as_file(0.5 * wail), "goes on for 5 seconds"),
        "an instant": (as_file(random.uniform(-1, 1, 80)), "too short"),
        "no samples": (as_file(np.zeros(0)), "holds no sound"),
        "NaN": (as_file(np.full(RATE, np.nan), subtype="FLOAT"), "not numbers"),
        "a slow rate": (as_file(click, 100), "100 samples a second"),
        "text": (b"seven" * 100, "not a sound file"),
        "a voice memo": (b"\0\0\0\x1cftypM4A " + bytes(100), "M4A, MP4 and WebM"),
        "nothing": (b"", "empty"),
        "no file": ("nowhere.wav", "cannot be opened"),
    }


@pytest.mark.parametrize(("file", "message"), refused().values(), ids=refused())
def test_what_holds_no_word_gets_a_plain_message(file, message):
    with pytest.raises(ValueError, match=message):
        vc.read_speech(file)


def outcome(content, megabytes):
    """The refusal, or None for a sound picture."""
    tracemalloc.start()
    try:
        picture = vc.read_speech(content)
    except ValueError as error:
        return str(error)
    else:
        assert picture.shape == (32, 32)
        assert 0 <= picture.min() <= picture.max() <= 1
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < megabytes << 20


def test_a_small_file_that_unpacks_to_a_huge_sound_is_refused_early():
    buffer = io.BytesIO()
    with soundfile.SoundFile(buffer, "w", 384_000, 8, format="FLAC") as file:
        for _ in range(9):
            file.write(np.zeros((384_000, 8), np.int16))
    assert "too many samples" in outcome(buffer.getvalue(), 110)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150, derandomize=True, deadline=5000, database=None)
@given(
    form=st.sampled_from(FORMS),
    edits=st.lists(st.tuples(st.integers(0, 120) | st.integers(0, 10**5), st.integers(0, 255))),
    kept=st.just(1) | st.floats(0, 1),
)
def test_a_damaged_file_gives_a_picture_or_a_clear_refusal(clip, form, edits, kept):
    content = bytearray(as_file(clip, RATE, *form))
    for place, value in edits:
        content[place % len(content)] = value
    refusal = outcome(bytes(content[: int(kept * len(content))]), 60)
    assert refusal is None or any(part in refusal for part in REFUSALS.split("|"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=100, derandomize=True, deadline=5000, database=None)
@given(
    parts=st.lists(
        st.tuples(st.integers(1, 6000), st.floats(0, 1) | st.floats(0, 1e30)), max_size=5
    ),
    rate=st.sampled_from([8000, 44_100]) | st.integers(1, 100_000),
    channels=st.integers(1, 3),
)
def test_any_samples_give_a_picture_or_a_clear_refusal(parts, rate, channels):
    random, buffer = np.random.default_rng(0), io.BytesIO()
    bursts = [level * random.normal(size=(length, channels)) for length, level in parts]
    samples = np.concatenate([np.zeros((0, channels)), *bursts])
    soundfile.write(buffer, samples, rate, "FLOAT", format="WAV")
    refusal = outcome(buffer.getvalue(), 60)
    assert refusal is None or any(part in refusal for part in REFUSALS.split("|"))
