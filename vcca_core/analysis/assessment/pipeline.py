"""A whole assessment, from two views and a way to fit a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vcca_core.analysis.assessment import relation
from vcca_core.analysis.assessment.columns import HeldOut
from vcca_core.analysis.assessment.labels import Labels
from vcca_core.analysis.assessment.layout import FOLDS
from vcca_core.analysis.assessment.result import MOSTLY_ALONE, SIGNIFICANCE, Assessment, Fractions
from vcca_core.analysis.assessment.sample import MIN_ROWS, Sample
from vcca_core.analysis.assessment.scores import CrossValidation, Model
from vcca_core.analysis.side_by_side import SideBySide
from vcca_core.arrays import Array, Matrix
from vcca_core.blas import one_blas_thread

Names = Sequence[str | int]


@one_blas_thread()
def assess_views(
    x: Matrix,
    y: Matrix,
    model: Model,
    *,
    method: str = "the model",
    same_as: str | None = None,
    groups: Array | None = None,
    labels: Labels | None = None,
    names: tuple[Names | None, Names | None] = (None, None),
    order: Array | None = None,
    folds: int = FOLDS,
    side_by_side: bool = False,
    standardise: bool = True,
    seed: int = 0,
    report: Callable[[str, float], None] = lambda message, done: None,
) -> Assessment:
    """Assesses two views, with NaN for a missing cell.

    Args:
        method: The model's name in the answer.
        same_as: "raw", "pca" or "cca" if the model is that baseline, which is then left out.
        order: The rows as the file has them, if they are held in another order.
        folds: How many of the five folds to fit the model on.
        side_by_side: Whether the model may be fitted on several folds at once, in threads.
        standardise: Whether each column counts the same. Pixels are better left as they are.
    """
    if not 1 <= folds <= FOLDS:
        raise ValueError(f"The number of folds to run must be from 1 to {FOLDS}, not {folds}.")
    report("Testing whether the views are related", 0)
    random = np.random.default_rng(seed)
    classes = 0 if labels is None or labels.classes is None else labels.classes.max() + 1
    sample = Sample.of(x, y, groups, classes, random, order)
    p_value = relation.p_value(sample.tamed_x, sample.tamed_y, sample.layout, random)

    labels = labels and replace(labels, values=labels.values[sample.rows])
    validation = CrossValidation(sample, labels, standardise, random)
    notes = list(_notes(sample, x.shape[0], labels))
    if labels and (labels.known.sum() < MIN_ROWS or not np.ptp(validation.folds[labels.known])):
        notes.append("Too few rows or groups have a label for it to be scored.")
        validation.labels = labels = None
    chosen = np.unique(validation.folds)[:folds]
    jobs = {fold: partial(validation.run_fold, fold, model=model) for fold in chosen}
    scoring = partial(report, "Scoring on held-out rows")
    scoring(0)
    if side_by_side:
        SideBySide(scoring).run(jobs)
    else:
        for done, job in enumerate(jobs.values(), 1):
            job()
            scoring(done / len(jobs))
    scores, comparisons = validation.results(same_as)

    report("Finding what each column shares", 0)
    held_out, fractions = HeldOut(validation.folds, validation.units, sample.layout.drifts), []
    for own, other, given in zip(
        (sample.x, sample.y), (validation.raw_y, validation.raw_x), names, strict=True
    ):
        shared, private = held_out.fractions(own, other, p_value <= SIGNIFICANCE)
        fractions.append(
            Fractions(
                names=list(range(own.shape[1]) if given is None else given),
                shared=shared.astype(float).round(4).tolist(),
                private=private.astype(float).round(4).tolist(),
            )
        )
    return Assessment(
        method=method,
        p_value=p_value,
        rows=len(sample.rows),
        scored_rows=int(validation.held.sum()),
        labelled_rows=int((validation.held & labels.known).sum()) if labels else 0,
        groups=sample.layout.groups.max() + 1,
        repeats=_found_repeats(sample),
        drift=sample.layout.drifts,
        folds=len(chosen),
        score_list=scores,
        comparison_list=comparisons,
        fractions=(fractions[0], fractions[1]),
        notes=notes,
    )


@one_blas_thread()
def relation_p_value(x: Matrix, y: Matrix, groups: Array | None = None, seed: int = 0) -> float:
    """The p-value of an assessment, without the rest of it."""
    random = np.random.default_rng(seed)
    sample = Sample.of(x, y, groups, 0, random)
    return relation.p_value(sample.tamed_x, sample.tamed_y, sample.layout, random)


def _found_repeats(sample: Sample) -> dict[int, int]:
    groups = sample.layout.groups
    if sample.layout.named or groups.max() + 1 == len(groups):
        return {}
    return dict(zip(sample.rows.tolist(), groups.tolist(), strict=True))


def _notes(sample: Sample, total: int, labels: Labels | None) -> Iterator[str]:
    rows, layout = len(sample.rows), sample.layout
    if sample.paired < total:
        unpaired = total - sample.paired
        yield f"Rows that lack a whole view were not assessed: {unpaired:,} of {total:,}."
    if rows < sample.paired:
        yield f"To save time, {rows:,} of the {sample.paired:,} rows were assessed."
    found = layout.groups.max() + 1 if layout.repeats is not None and not layout.named else rows
    if MOSTLY_ALONE * rows <= found < rows:
        yield f"Rows that copy another, or nearly ({rows - found:,}), were held out with it."
    elif found < rows:
        yield (
            f"Some rows are copies of one another or much alike, so the {rows:,} rows were taken "
            f"as {found:,} groups, such as repeated measures of one subject. If "
            "the groups are classes, give them as the label."
        )
    if layout.runs.any():
        yield (
            f"The rows come in {layout.runs[-1] + 1} blocks that differ in both views, as in a "
            "file that is sorted by class. If they are subjects or batches, name them as groups."
        )
    if layout.drifts:
        yield (
            "Neighbouring rows are alike in both views, as in a series over time. Any two series "
            "that drift can seem related, so the test compared their changes from row to row, "
            "rows were held out in stretches, and the chance level of R² is what the order of "
            "the rows predicts by itself."
        )
    if labels and not labels.known.all():
        missing = np.count_nonzero(~labels.known)
        yield f"Rows without a label were left out of its score: {missing:,} of {rows:,}."
