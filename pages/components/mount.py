"""Mounting the parts that run in the browser. Each is a script in `browser/`."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str, key: str, data: dict[str, Any], **callbacks: Any) -> Any:
    source = sources(name)
    component = st.components.v2.component(
        name, html=source.get(".html"), css=source.get(".css"), js=source[".js"]
    )
    return component(key=key, data=data, **callbacks)


@cache
def sources(name: str) -> dict[str, str]:
    """By suffix."""
    paths = (Path(__file__).parent / "browser").glob(f"{name}.*")
    return {path.suffix: path.read_text("utf-8") for path in paths}
