"""The user's runs, which the host can open, rename and delete, and those that ship with the app."""

import streamlit as st
from rich.filesize import decimal

from pages.charts import show
from pages.shell import access, needs
from pages.shell.frame import choose_run, frame, visible_runs
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import as_text, method_name
from vcca_core.runs.catalog import is_shipped
from vcca_core.runs.folder import Run, RunError
from vcca_core.runs.housekeeping import Entry, delete_run, rename_run, user_entries

frame("Runs", chooses=False)
visible = visible_runs()
url_names = {run.path: name for name, run in visible.items()}


def is_chosen(run: Run) -> bool:
    return run.path in url_names and st.query_params.get("run") == url_names[run.path]


@st.dialog("Rename this run")
def rename(run: Run) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", run.name)
        if not st.form_submit_button("Save", type="primary"):
            return
    try:
        renamed = rename_run(run, name)
    except (RunError, OSError) as error:
        st.error(as_text(str(error)))
        return
    if is_chosen(run):
        choose_run(renamed.name)
    st.rerun()


@st.dialog("Delete this run?")
def delete(run: Run) -> None:
    st.markdown(f"**{as_text(run.name)}** will be deleted from the disk. This cannot be undone.")
    with st.container(horizontal=True):
        if st.button("Keep it"):
            st.rerun()
        if not st.button("Delete it", type="primary"):
            return
    try:
        kept = delete_run(run)
    except (RunError, OSError) as error:
        st.error(as_text(str(error)))
        return
    st.session_state.deleted = f"Deleted {run.name}."
    if kept:
        st.session_state.deleted += f" Other files stay in {run.path}: {', '.join(kept)}."
    if is_chosen(run):
        del st.query_params["run"]
    st.rerun()


def card(entry: Entry) -> None:
    run = entry.run
    facts = [entry.fault] if entry.fault else [method_name(run), run.dataset.title]
    facts += [f"{entry.created.astimezone():%Y-%m-%d %H:%M}", decimal(entry.size)]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        heading = f"**{as_text(run.name)}** ({entry.state})"
        st.markdown(f"{heading}  \n{as_text(' · '.join(facts))}", width="stretch")
        with st.container(horizontal=True, width="content", vertical_alignment="center"):
            if run.path in url_names:
                mapped = needs.meets(run, *needs.RESULTS)
                link("Latent maps" if mapped else "Training", "Open", url_names[run.path])
            if access.is_host():
                busy = entry.state == "running"
                for label, dialog in (("Rename", rename), ("Delete", delete)):
                    why = "Stop it first, on the Training page." if busy else None
                    if st.button(label, f"{label} {run.name}", why, disabled=busy):
                        dialog(run)


entries = [entry for entry in user_entries() if access.is_host() or entry.run.path in url_names]
st.markdown(
    "A run is one trained model with its results. "
    + (
        "These are yours."
        if access.is_host()
        else "These are the host's, who alone can change them."
    )
)
if deleted := st.session_state.pop("deleted", None):
    st.success(as_text(deleted))
for entry in entries:
    card(entry)
if not entries:
    st.caption("There are none yet. The Training and Your data pages make them.")

st.subheader("Shipped with the app", anchor=False)
st.markdown("These cannot be changed. One without weights keeps its scores, curves and maps.")
show.table(
    ("Name", "Method", "Weights"),
    (
        (run.name, method_name(run), "yes" if run.has_weights else "no")
        for run in visible.values()
        if is_shipped(run)
    ),
)
warm_up()
