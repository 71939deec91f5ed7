"""A lesson in four steps: from variance to correlation, past straight lines, to parts."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from pages.charts import show
from pages.shell import cache, models
from pages.shell.controls import formula, row, slider, steps
from pages.shell.frame import frame
from pages.shell.navigation import link
from pages.shell.warm_up import warm_up
from pages.shell.words import SHARED
from vcca_core.reports.colours import PRIVATE_COLOUR, SHADES, SHARED_COLOUR
from vcca_core.reports.pictures import wrapped
from vcca_core.reports.posters import Labelled
from vcca_core.reports.scatter import scatter

if TYPE_CHECKING:
    from vcca_core.estimators.lesson import Lesson

type Settings = tuple[float, float, float]  # the signal, the noise and the bend

PARTS = {
    "pca": "Parts that cancel each other: hard to name, but the fewest for a given error.",
    "k-means": "One part for each image, so each part is a whole digit.",
    "nmf": "Parts can only add ink, so they become small dabs of it.",
    "semi-nmf": "Amounts are never negative, but a part may also take ink away.",
    "convex-nmf": "Each part is a blend of real images, so it looks like a digit again.",
    "deep-semi-nmf": "Semi-NMF of the amounts of another Semi-NMF.",
}

frame("From CCA to VCCA", chooses=False)


@st.cache_resource(show_spinner=False, max_entries=256)
def taught(signal: float, noise: float, bend: float) -> Lesson:
    models.load_libraries()
    from vcca_core.estimators.lesson import teach

    return teach(signal, noise, bend)


def clouds(step: str, bend: float) -> Settings:
    quarters = [count / 4 for count in range(9)]
    with row():
        return (
            slider("Shared signal", quarters, f"signal_{step}", 1.0, width=260),
            slider("Private noise", quarters[1:], f"noise_{step}", 1.5, width=260),
            slider("Bend", quarters[:5], f"bend_{step}", bend, width=260),
        )


@st.cache_resource(show_spinner=False, max_entries=64)
def scatters(settings: Settings, methods: tuple[str, ...]) -> list[Labelled]:
    lesson = taught(*settings)
    shades = ((lesson.shared + 1) / 2 * (len(SHADES) - 1)).round().astype(int)
    pictures = {}
    for index, view in enumerate(lesson.views):
        lines = {
            PRIVATE_COLOUR: lesson.directions["PCA"][index],
            SHARED_COLOUR: lesson.directions["CCA"][index],
        }
        pictures[f"**View {index + 1}**"] = scatter(view, shades, SHADES, reach=5, directions=lines)
    for method in methods:
        label = f"**{method}**: correlation {lesson.correlation(method):.2f}"
        pictures[label] = scatter(lesson.readings[method], shades, SHADES)
    return list(pictures.items())


def compare(settings: Settings, methods: tuple[str, ...]) -> None:
    with st.spinner("Fitting"):
        pictures = scatters(settings, methods)
    show.gallery(pictures, 4)
    with row():
        show.colour_scale(SHADES, "low", "the shared number", "high")
        show.legend((PRIVATE_COLOUR, SHARED_COLOUR), ("PCA's line", "CCA's line"))
    st.caption(
        "No method is told the shared number. Each boils a view down to one number, and the last "
        "two plots set view 1's against view 2's. A thin diagonal means that they agree."
    )


def variance() -> None:
    st.markdown(
        "PCA follows whatever varies most; CCA follows what the two views agree on. Lower the "
        "private noise under the shared signal, and watch PCA's line swing round."
    )
    compare(clouds("1", bend=0.0), ("PCA", "CCA"))


def covariance() -> None:
    st.markdown(
        "CCA turns and stretches each view into new axes: u for view 1 and v for view 2. Each has "
        "a variance of 1, and is correlated only with its partner in the other view."
    )
    lesson = taught(*clouds("1", bend=0.0))
    with st.grid(2, min_column_width=300):
        show.matrix("**Before**: the views' covariance", lesson.before, ["x1", "x2", "y1", "y2"])
        show.matrix("**After**: that of CCA's axes", lesson.after, ["u1", "u2", "v1", "v2"])
    st.caption(
        f"Between u1 and v1 stands {lesson.after[0, 2]:.2f}, the correlation that CCA found in "
        "step 1. Green is positive, purple is negative, and a stronger colour is a larger number."
    )
    formula(
        "The formula",
        r"\Sigma_{xx}^{-1/2} \Sigma_{xy} \Sigma_{yy}^{-1/2} = A\,\mathrm{diag}(\rho)\,B^\top",
        r"u = A^\top \Sigma_{xx}^{-1/2} x, \quad v = B^\top \Sigma_{yy}^{-1/2} y",
    )


def a_bend() -> None:
    st.markdown(
        "Now view 2 follows the square of the shared number, and no straight line can match the "
        "views. Kernel CCA can. Deep CCA learns the curves with networks, and VCCA adds the way "
        f"back, from {SHARED} to each view."
    )
    compare(clouds("3", bend=1.0), ("CCA", "Kernel CCA"))


def parts() -> None:
    st.markdown(
        "With one view, a method can only write each digit as a sum of parts. Look at how the "
        "rules shape them. None can tell the digit from its tilt: that takes a second view."
    )
    with st.grid(3, min_column_width=300):
        for name, remark in PARTS.items():
            run = cache.shipped()[name]
            found = cache.results(run)["parts"][:16].astype(np.float32)
            found = found / np.abs(found).max(1, keepdims=True)
            shown = found / 2 + 0.5 if found.min() < -0.1 else found
            with st.container(gap="xxsmall"):
                show.picture(wrapped(cache.rows(run).images(), shown, 8), "Sixteen parts")
                st.markdown(f"**{run.config.recipe.model.label}**. {remark}")
    st.caption("White adds ink. Where the background is grey, black takes ink away.")


def where_next() -> None:
    st.markdown("**That is the lesson.** Go on to", width="content")
    link("Start", "What VCCA does with two views")
    link("Compare", "All these methods on noisy MNIST")


steps(
    {"PCA or CCA": variance, "Covariance": covariance, "A bend": a_bend, "Parts": parts}, where_next
)
warm_up()
