"""What pages say that a model's latents hold. Each sentence follows from the run's test scores."""

import numpy as np

from pages.shell import cache
from pages.shell.words import as_text
from vcca_core.datasets.factors import Factor
from vcca_core.runs.folder import Run

LATENTS = ("z", "h_x", "h_y")
LITTLE, MOST = 0.1, 0.85  # of the way from chance to a perfect score


def score(run: Run, factor: Factor, latent: str) -> float | None:
    """Accuracy for a class, and R2 for a number or an angle. None if it was not measured."""
    found = cache.scores(run).get(f"{factor.name}_from_{latent}")
    return None if found is None or factor.kind == "tags" else max(found, 0)


def chance(run: Run, factor: Factor) -> float:
    if factor.kind != "class":
        return 0
    values = cache.rows(run).pairs.factors[factor.name]
    return float(np.bincount(values[values >= 0]).max() / np.count_nonzero(values >= 0))


def holds(run: Run, factor: Factor, latent: str, at_least: float = LITTLE) -> bool | None:
    if (found := score(run, factor, latent)) is None:
        return None
    floor = chance(run, factor)
    return found - floor > at_least * (1 - floor)


def reading(run: Run, factor: Factor, latents: tuple[str, ...] = LATENTS) -> str:
    """A sentence in Markdown, or nothing where nothing was measured."""
    scores = {latent: score(run, factor, latent) for latent in latents}
    parts = [f"{found:.0%} from {latent}" for latent, found in scores.items() if found is not None]
    if not parts:
        return ""
    title, listed = as_text(factor.title), parts[-1]
    if len(parts) > 1:
        listed = f"{', '.join(parts[:-1])} and {listed}"
    if factor.kind == "class":
        guess = f"a guess gets {chance(run, factor):.0%}"
        return f"The {title} is read with an accuracy of {listed}; {guess}."
    return f"Of the variance in {title}, a regression explains {listed}."


def readings(run: Run, latents: tuple[str, ...] = LATENTS) -> str:
    return " ".join(filter(None, (reading(run, f, latents) for f in run.dataset.factors)))


def shortfalls(run: Run, shared: Factor, private: Factor) -> str:
    """Where a model fails to keep a shared class in z and a private quantity in h_x, if it does."""

    def told(factor: Factor, latent: str, only: str = "") -> str:
        share, title = f"{only}{score(run, factor, latent):.0%}", as_text(factor.title)
        if factor.kind == "class":
            return f"{latent} gives the {title} in {share} of cases"
        return f"{latent} explains {share} of the {title}"

    found = []
    for factor, own, other, enough in ((shared, "z", "h_x", MOST), (private, "h_x", "z", 0.4)):
        if holds(run, factor, own, enough) is False:
            found.append(told(factor, own, "only "))
        if holds(run, factor, other):
            found.append(told(factor, other))
    return "; ".join(found)
