"""Getting ready for the next clicks, once the first picture is out."""

import atexit
import threading
from contextlib import suppress
from functools import cache as once
from itertools import product

from pages.panels import comparison, few_labels
from pages.shell import cache, models
from pages.shell.words import FEATURED
from vcca_core.reports.pictures import data_url
from vcca_core.runs.catalog import DEFAULT_RUN


@once
def warm_up() -> None:
    thread = threading.Thread(target=_prepare, daemon=True)
    thread.start()
    atexit.register(thread.join)  # a thread that is cut off inside torch aborts the process


def _prepare() -> None:
    shipped = cache.shipped()
    default = shipped[DEFAULT_RUN]
    with suppress(RuntimeError):  # what importing raises once the server is shutting down
        for name in FEATURED:
            models.load(shipped[name])
        _ = cache.rows(default).atlas
        for choices in product(few_labels.features(default), few_labels.LABEL_COUNTS):
            if matrix := few_labels.classify(default, 0, *choices).picture:
                data_url(matrix)
        for name in FEATURED:
            few_labels.curves(shipped[name], 0)
        for run in shipped.values():
            if run.dataset.identity == default.dataset.identity:
                data_url(comparison.small_map(run))
