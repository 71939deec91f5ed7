"""Controls whose state is the URL, so that a bookmark, a reload and Back show what it says."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st


def in_url[T](key: str, values: Sequence[T], default: T | None = None) -> dict[str, Any]:
    """Arguments for any widget that takes one of `values`, by default the first.

    Streamlit's own `bind` adds nothing to the browser's history, and parts from the URL when a
    widget's options change. Here the URL sets the widget on every run.
    """
    usual = values[0] if default is None else default
    by_text = {_as_text(value): value for value in values}
    st.session_state[key] = by_text.get(st.query_params.get(key, ""), usual)

    def record() -> None:
        if st.session_state[key] == usual:
            st.query_params.pop(key, None)
        else:
            st.query_params[key] = _as_text(st.session_state[key])

    return {"key": key, "on_change": record}


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def choice[T](
    label: str, options: Sequence[T], key: str, default: T | None = None, hide_label: bool = False
) -> T:
    st.segmented_control(
        label,
        options,
        required=True,
        label_visibility="collapsed" if hide_label else "visible",
        wrap=True,
        size="large",
        **in_url(key, options, default),
    )
    chosen: T = st.session_state[key]
    return chosen


def named_choice(label: str, names: Sequence[str], key: str, default: str | None = None) -> str:
    """Among names from a data set. Buttons would read them as Markdown, and hold only a few."""
    if len("  ".join(names)) < 64 and all(re.fullmatch(r"[A-Za-z\d ()]+", name) for name in names):
        return choice(label, names, key, default)
    chosen: str = st.selectbox(label, names, width=320, **in_url(key, names, default))
    return chosen


def slider[T](
    label: str, values: Sequence[T], key: str, default: T, unit: str = "", width: int = 420
) -> T:
    st.select_slider(
        label,
        values,
        format_func=lambda value: _as_text(value) + unit,
        width=width,
        **in_url(key, values, default),
    )
    chosen: T = st.session_state[key]
    return chosen


def steps(parts: Mapping[str, Callable[[], None]], ending: Callable[[], None]) -> None:
    """A lesson, one part at a time. Next follows each part, and `ending` the last."""
    names = [f"{number} {name}" for number, name in enumerate(parts, 1)]
    index = names.index(choice("Step", names, "step", hide_label=True))
    # The way on is drawn first, since a part may stop the page to say what the run lacks.
    body = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="center", key="onward"):
        if index + 1 < len(names):
            st.button(
                f"Next: {list(parts)[index + 1].lower()}",
                type="primary",
                on_click=st.query_params.update,
                args=({"step": names[index + 1]},),
            )
        else:
            ending()
    with body:
        list(parts.values())[index]()


def formula(label: str, *lines: str, note: str = "") -> None:
    """Lines of LaTeX, folded away. Hidden ones too would make the browser load its typesetter."""
    fold = st.expander(label, key="formula", on_change="rerun")
    if fold.open:
        for line in lines:
            fold.latex(line)
        if note:
            fold.caption(note)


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


def row() -> st.delta_generator.DeltaGenerator:
    """Controls side by side, wrapping on a phone."""
    return st.container(horizontal=True, vertical_alignment="bottom")
