"""Jobs that let go of Python's lock, run on several cores."""

import os
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any


@dataclass
class SideBySide:
    on_progress: Callable[[float], None]  # may raise, to stop the jobs
    ended: bool = False

    def check(self, progress: float) -> None:
        """For a long job to call now and then, so that it ends when the others do."""
        if self.ended:
            raise CancelledError

    def run[Name](self, jobs: Mapping[Name, Callable[[], Any]]) -> dict[Name, Any]:
        pool = ThreadPoolExecutor(min(os.process_cpu_count() or 1, 4))
        try:
            with warnings.catch_warnings():  # an SVM that has not converged loses in the tuning
                warnings.filterwarnings("ignore", "Liblinear failed to converge")
                futures = {name: pool.submit(job) for name, job in jobs.items()}
                while waiting := wait(futures.values(), timeout=0.2).not_done:
                    self.on_progress(1 - len(waiting) / len(jobs))
                return {name: future.result() for name, future in futures.items()}
        finally:
            self.ended = True
            pool.shutdown(wait=False, cancel_futures=True)
