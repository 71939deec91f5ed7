"""The pages, and links between them that keep the chosen run."""

from contextlib import suppress

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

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


def link(page: str, label: str | None = None, run: str | None = None) -> None:
    script = PAGES[page]
    run = run or st.query_params.get("run", DEFAULT_RUN)
    kept = None if run == DEFAULT_RUN else {"run": run}
    with suppress(StreamlitPageNotFoundError):  # a page that is run alone has no siblings
        st.page_link(
            script,
            label=label or page,
            icon=":material/arrow_forward:" if label else None,
            query_params=kept,
        )
