"""PCA and CCA of view 1, as features to set beside z."""

import numpy as np

from vcca_core.analysis.assessment import linear
from vcca_core.analysis.assessment.features import components, filled, standardised
from vcca_core.analysis.assessment.layout import FOLDS
from vcca_core.analysis.assessment.scores import MAX_AXES, baselines
from vcca_core.arrays import Array


def baseline_features(x: Array, y: Array, learnt: Array, size: int) -> dict[str, Array]:
    """Of every row, with `size` dimensions that are found in the `learnt` rows."""
    x, y = (components(filled(standardised(view)), MAX_AXES) for view in (x, y))
    ridge = linear.best_ridge(linear.regress, x[learnt], y[learnt], np.arange(learnt.sum()) % FOLDS)
    found = baselines(x, y, learnt, max(size, 1), ridge)
    return {name: values.astype(np.float32) for name, values in found.items() if values.size}
