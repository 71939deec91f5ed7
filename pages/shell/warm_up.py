"""Getting ready for the next clicks, once the first picture is out."""

import atexit
import threading
from contextlib import suppress
from functools import cache as once
from itertools import product

from pages.panels import comparison, few_labels
from pages.shell import cache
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
    with suppress(RuntimeError):  # what importing raises once the server is shutting down
        for name in FEATURED:
            cache.latents(shipped[name])
        cache.digit_atlas()
        for choices in product(few_labels.FEATURES, few_labels.LABEL_COUNTS):
            data_url(few_labels.verdicts(shipped[DEFAULT_RUN], *choices)[1])
        for run in shipped.values():
            data_url(comparison.small_map(run))
