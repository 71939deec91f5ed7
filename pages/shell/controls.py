"""Controls whose state lives in the URL, so that a bookmark brings back the same picture."""

from collections.abc import Sequence

import streamlit as st

from pages.shell.cache import test_digits
from vcca_core.arrays import Array
from vcca_core.datasets.noisy_mnist import one_of_each


def choice[T](
    label: str, options: Sequence[T], key: str, default: T | None = None, hide_label: bool = False
) -> T:
    return st.segmented_control(
        label,
        options,
        default=options[0] if default is None else default,
        required=True,
        key=key,
        bind="query-params",
        label_visibility="collapsed" if hide_label else "visible",
        wrap=True,
        size="large",
    )


def digit_choice(label: str, key: str, default: int) -> int:
    return choice(label, range(10), f"digit_{key}", default)


def number_in_url(key: str, limit: int, default: int = 0) -> int:
    text = st.query_params.get(key, "")
    return int(text) if text.isdecimal() and len(text) < 10 and int(text) < limit else default


def draw_again(label: str, key: str) -> int:
    """A button that moves a seed on. Returns the seed."""
    seed = number_in_url(key, limit=10**6)
    st.button(
        label, icon=":material/casino:", on_click=st.query_params.update, args=({key: seed + 1},)
    )
    return seed


def examples(seed: int) -> Array:
    """A test row for each digit."""
    return one_of_each(test_digits().labels, seed)


def row() -> st.delta_generator.DeltaGenerator:
    """Controls side by side, wrapping on a phone."""
    return st.container(horizontal=True, vertical_alignment="bottom")
