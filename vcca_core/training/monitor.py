"""What is recorded on the tuning split while a model trains."""

from collections import defaultdict

import torch
from torch import Tensor

from vcca_core.analysis.svm import LinearSVM
from vcca_core.arrays import dense
from vcca_core.datasets.pairs import Pairs
from vcca_core.models.base import TwoViewModel
from vcca_core.models.inference import CHUNK, shared_means
from vcca_core.models.orthogonality import orthogonality_score
from vcca_core.training.loop import Row


class Monitor:
    """The terms of the loss, equation 15 for both views and, given the
    name of a factor of `classes`, SVM accuracy.

    To stay cheap the SVM learns from only `labelled` training rows, by default half of `rows`,
    with C = 1. It scores a little below the final one, which learns from all of them.
    """

    def __init__(
        self,
        training: Pairs,
        tuning: Pairs,
        rows: int,
        classes: str | None = None,
        labelled: int | None = None,
    ) -> None:
        self.tuning, self.classes = tuning[:rows], classes
        self.labelled = training[: rows // 2 if labelled is None else labelled]

    def __call__(self, model: TwoViewModel) -> Row:
        row: Row = defaultdict(float)
        parts: dict[str, list[Tensor]] = defaultdict(list)
        for start in range(0, len(self.tuning), CHUNK):
            chunk = self.tuning[start : start + CHUNK]
            terms, means = model(
                *(torch.tensor(dense(v), device=model.device) for v in (chunk.x, chunk.y))
            )
            for name, value in terms.items():
                row[name] += value.item() * len(chunk) / len(self.tuning)
            for name, value in means.items():
                parts[name].append(value)

        means = {name: torch.cat(values).cpu().double() for name, values in parts.items()}
        for view in "xy":
            if f"h_{view}" in means:
                score = orthogonality_score(means["z"], means[f"h_{view}"])
                row[f"orthogonality_{view}"] = score.item()
        if self.classes:
            source = model.shared_views[0]
            z = shared_means(model, source, getattr(self.labelled, source))
            labels, truth = (part.factors[self.classes] for part in (self.labelled, self.tuning))
            if (labels >= 0).any() and (truth >= 0).any():  # -1 is an unknown class
                svm = LinearSVM.fit(z[labels >= 0], labels[labels >= 0])
                row["svm_accuracy"] = svm.accuracy(
                    means["z"].numpy()[truth >= 0], truth[truth >= 0]
                )
        return dict(row)
