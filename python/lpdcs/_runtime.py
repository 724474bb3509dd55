"""Threads, progress and seeds for a call into the engine."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, NamedTuple

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils import check_random_state

Host = dict[str, Callable[..., Any]]

_MAX_THREADS = 256
# The engine never shares so few rows among threads, and counting processors is not free.
FEW_ROWS = 16


class Run(NamedTuple):
    """How the engine carries out a call. The bindings read the fields by position."""

    threads: int = 1
    progress: Callable[[str, int, int], None] | None = None
    host: Host | None = None


def thread_count(n_jobs: Any) -> int:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a non-zero integer, got {n_jobs!r}")
    threads = int(effective_n_jobs(n_jobs))
    if n_jobs is not None and n_jobs < 0 and get_active_backend()[0].nesting_level:
        # joblib tells each worker process its share of the processors this way.
        threads = min(threads, int(os.environ.get("OMP_NUM_THREADS", "1").split(",")[0]))
    return max(1, min(threads, _MAX_THREADS))


@contextmanager
def running(n_jobs: Any, verbose: Any, host: Host | None = None) -> Iterator[Run]:
    threads = thread_count(n_jobs)
    if not verbose:
        yield Run(threads, None, host)
        return

    from tqdm.auto import tqdm

    with tqdm() as bar:

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.desc or total != bar.total or done < bar.n:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield Run(threads, show, host)


def draw_seed(random_state: Any) -> int:
    # Seeding NumPy's generator takes as long as a small fit, and the engine mixes the seed anyway.
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    try:
        return int(check_random_state(random_state).randint(2**31 - 1))
    except ValueError as error:
        raise ValueError(f"random_state is invalid: {error}") from error
