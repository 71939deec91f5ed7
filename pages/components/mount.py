"""Mounting the parts that run in the browser. Each is a script in `browser/`."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def mount(name: str, key: str, data: dict[str, Any], **callbacks: Any) -> Any:
    sources = _sources(name)
    component = st.components.v2.component(
        name, html=sources.get(".html"), css=sources.get(".css"), js=sources[".js"]
    )
    return component(key=key, data=data, **callbacks)


@cache
def _sources(name: str) -> dict[str, str]:
    paths = (Path(__file__).parent / "browser").glob(f"{name}.*")
    return {path.suffix: path.read_text("utf-8") for path in paths}
