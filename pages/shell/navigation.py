"""The pages, and links between them that keep the chosen run."""

from contextlib import suppress

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from vcca_core.runs.catalog import DEFAULT_RUN

PAGES = {
    "Start": "app.py",
    "Latent maps": "pages/maps.py",
    "Reconstructions": "pages/reconstructions.py",
    "Traversals": "pages/traversals.py",
    "Live SVM": "pages/svm.py",
    "Your digit": "pages/your_digit.py",
    "Training": "pages/training.py",
    "Compare": "pages/compare.py",
    "From CCA to VCCA": "pages/from_cca.py",
    "Your data": "pages/your_data.py",
    "Runs": "pages/runs.py",
}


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
