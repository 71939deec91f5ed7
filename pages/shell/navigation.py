"""The pages, and links between them that keep the chosen run."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from pages.components.mount import sources
from vcca_core.runs.catalog import DEFAULT_RUN

GROUPS = {  # by what people come for
    "Learn": {
        "Start": "app.py",
        "Lab": "pages/lab.py",
        "From CCA to VCCA": "pages/from_cca.py",
    },
    "Explore": {
        "Latent maps": "pages/maps.py",
        "Reconstructions": "pages/reconstructions.py",
        "Traversals": "pages/traversals.py",
        "Live SVM": "pages/svm.py",
    },
    "Try your own": {
        "Your digit": "pages/your_digit.py",
        "Your voice": "pages/your_voice.py",
        "Your data": "pages/your_data.py",
    },
    "Train and compare": {
        "Training": "pages/training.py",
        "Compare": "pages/compare.py",
        "Runs": "pages/runs.py",
    },
}
PAGES = {name: script for group in GROUPS.values() for name, script in group.items()}


def top_bar(here: str, run: str) -> None:
    """One element: thirty of Streamlit's own would be a third of the cost of every click."""
    query = f"?{urlencode(kept)}" if (kept := _keeping(run)) else ""

    def anchor(page: str) -> str:
        current = ' aria-current="page"' if page == here else ""
        return f'<a href="./{url_path(page)}{query}"{current}>{page}</a>'

    groups = "".join(
        f"<div><p>{group}</p>{''.join(map(anchor, pages))}</div>" for group, pages in GROUPS.items()
    )
    script = sources("navigation")[".js"]
    st.html(
        f'<nav class="pages">{groups}</nav><script>{script}</script>', unsafe_allow_javascript=True
    )


def url_path(page: str) -> str:
    return "" if page == "Start" else Path(PAGES[page]).stem


def link(page: str, label: str, run: str | None = None) -> None:
    kept = _keeping(run or st.query_params.get("run", DEFAULT_RUN))
    with suppress(StreamlitPageNotFoundError):  # a page that is run alone has no siblings
        st.page_link(PAGES[page], label=label, icon=":material/arrow_forward:", query_params=kept)


def _keeping(run: str) -> dict[str, str]:
    return {} if run == DEFAULT_RUN else {"run": run}
