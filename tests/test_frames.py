import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vcca_core as vc

NAMES = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=40)


@settings(derandomize=True, deadline=None)
@given(NAMES, st.sampled_from([1, 3, 7]))
def test_a_window_holds_its_neighbours_and_never_crosses_an_utterance(utterances, window):
    frames = np.arange(len(utterances))[:, None]
    for row, found in enumerate(vc.context_windows(frames, utterances, window)):
        own = [other for other, name in enumerate(utterances) if name == utterances[row]]
        padded = np.pad(own, window // 2, mode="edge")
        assert found.tolist() == padded[own.index(row) :][:window].tolist()


def test_each_speaker_loses_their_own_mean_and_variance():
    speakers = np.array(["a", "b"] * 50)
    frames = np.random.default_rng(0).normal(size=(100, 3)) * [1, 5, 0] + 0.1
    frames[speakers == "b"] *= 30
    for speaker in "ab":
        own = vc.normalise_within(frames, speakers)[speakers == speaker]
        assert (own.mean(0), own.std(0)) == (
            pytest.approx(0, abs=1e-9),
            pytest.approx([1, 1, 0], abs=1e-9),
        )
    centred = vc.normalise_within(frames, speakers, variance=False)
    assert centred[::2] == pytest.approx(frames[::2] - frames[::2].mean(0))


@settings(derandomize=True, deadline=None)
@given(NAMES.filter(lambda names: len(set(names)) >= 3), st.integers(0, 9))
def test_folds_keep_speakers_apart_and_test_each_once(speakers, seed):
    speakers, tested = np.array(speakers), []
    for split in vc.folds(speakers, seed):
        assert sorted(np.concatenate(split)) == list(range(len(speakers)))
        assert sum(len(set(speakers[rows])) for rows in split) == len(set(speakers))
        assert all(map(len, split))
        tested += set(speakers[split.test])
    assert sorted(tested) == sorted(set(speakers))
