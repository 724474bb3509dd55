"""Threads, progress and seeds for a call into the engine."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

from joblib import cpu_count
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.utils import check_random_state

from ._types import Array, Floats

# Callbacks by the names that `Host` has for them in `lpdcs/host.hpp`.
Host = dict[str, Callable[..., Any]]
# What a callback is told of some rows: each member's labels, and probabilities if all have them.
Answers = tuple[Array, Floats | None]

_MAX_THREADS = 256
# The engine never shares so few rows among threads, and counting processors is not free.
FEW_ROWS = 16


class Run(NamedTuple):
    """How the engine carries out a call. The bindings read the fields by position."""

    threads: int = 1
    progress: Callable[[str, int, int], None] | None = None
    host: Host | None = None

    def with_host(self, host: Host | None) -> "Run":
        """scikit-learn's configuration is per thread, so the callbacks carry the caller's along."""
        if host and self.threads > 1:
            host = {name: partial(_configured, get_config(), call) for name, call in host.items()}
        return Run(self.threads, self.progress, host)


def _configured(config: dict[str, Any], call: Callable[..., Any], *arguments: Any) -> Any:
    with config_context(**config):
        return call(*arguments)


def thread_count(n_jobs: Any) -> int:
    """Threads on this machine, where joblib would count a whole cluster's workers."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a non-zero integer, got {n_jobs!r}")
    if n_jobs is None:
        backend, configured = get_active_backend()
        is_chosen = configured not in (None, backend.default_n_jobs) and not backend.nesting_level
        n_jobs = configured if is_chosen else 1
    threads = int(n_jobs) if n_jobs > 0 else min(cpu_count() + 1 + int(n_jobs), _worker_share())
    return max(1, min(threads, _MAX_THREADS))


def _worker_share() -> int:
    """joblib and Dask tell a worker process its share of the processors by OMP_NUM_THREADS."""
    is_pooled = get_active_backend()[0].nesting_level or multiprocessing.current_process().daemon
    if not is_pooled and multiprocessing.parent_process() is None:
        return _MAX_THREADS
    share = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if share.isdigit():
        return int(share)
    return 1 if is_pooled else _MAX_THREADS


@contextmanager
def running(n_jobs: Any, verbose: Any) -> Iterator[Run]:
    threads = thread_count(n_jobs)
    if not verbose:
        yield Run(threads)
        return

    from tqdm.auto import tqdm

    with tqdm() as bar:

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.desc or total != bar.total or done < bar.n:
                bar.set_description_str(stage, refresh=False)
                bar.reset(total)
            bar.update(done - bar.n)

        yield Run(threads, show)


def draw_seed(random_state: Any) -> int:
    # Seeding NumPy's generator takes as long as a small fit, and the engine mixes the seed anyway.
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    try:
        return int(check_random_state(random_state).randint(2**31 - 1))
    except ValueError as error:
        raise ValueError(f"random_state is invalid: {error}") from error
