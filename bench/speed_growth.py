"""How time and memory grow with rows and shrink with threads."""

import copy
import ctypes
import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import lpdcs
import numpy as np
from harness import Table, seconds, times
from speed_shapes import problem

QUERIES = 100_000
BATCH = 50_000
MODELS = {
    "Local pool": lpdcs.LocalPoolClassifier,
    "FIRE-DES++": partial(lpdcs.FireDESClassifier, random_state=0),
}


def resident_bytes():
    """Linux with glibc only."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def measure(make, rows, features, threads):
    X, y = problem(2_000_000 + QUERIES, features)  # Every size is part of one problem.
    X, y, Q = X[:rows], y[:rows], X[-QUERIES:]
    before = resident_bytes()
    model = make(n_jobs=threads)
    fit = seconds(partial(model.fit, X, y), 6)
    held = resident_bytes() - before
    return fit, seconds(partial(model.predict, Q), 3) / QUERIES, held


def growth(_):
    table = Table(
        "2,000,000 x 5: the figure, its growth from 200,000 rows, and the gain from two threads",
        *("Model", "Fit, s", "Growth", "Gain", "Query, µs", "Growth", "Gain"),
        *("Model, bytes a row", "Growth"),
    )
    for name, make in MODELS.items():
        small = measure(make, 200_000, 5, 1)
        fit, query, held = measure(make, 2_000_000, 5, 1)
        shared = measure(make, 2_000_000, 5, 2)
        table.row(
            *(name, fit, times(fit / small[0]), times(fit / shared[0])),
            *(1e6 * query, times(query / small[1]), times(query / shared[1])),
            *(held / 2_000_000, times(held / small[2])),
        )
    table = Table("1,000,000 x 10", "Model", "Fit, s", "Query, µs", "Model, bytes a row")
    for name, make in MODELS.items():
        fit, query, held = measure(make, 1_000_000, 10, 1)
        table.row(name, fit, 1e6 * query, held / 1_000_000)


def gain_from_a_thread(ask):
    """Beside it, the gain when two threads each have a batch, which is what the machine allows."""

    def side_by_side():
        list(executor.map(ask, (1, 1)))

    # Taking turns spreads the machine's noise evenly.
    with ThreadPoolExecutor(2) as executor:
        calls = partial(ask, 1), partial(ask, 2), side_by_side
        alone, shared, both = np.min([[seconds(call) for call in calls] for _ in range(4)], axis=0)
    return f"{times(alone / shared)} ({times(2 * alone / both)})"


def threads(_):
    models = MODELS | {"Adaptive": lpdcs.AdaptiveLocalPoolClassifier}
    table = Table("A batch of 50,000 on two threads", "Training rows", "`KDTree`", *models)
    for rows, features in [(4000, 5), (20_000, 40), (200_000, 5)]:
        X, y = problem(rows + BATCH, features)
        X, y, Q = X[:rows], y[:rows], X[-BATCH:]
        gains = [gain_from_a_thread(partial(lpdcs.KDTree(X).query, Q, 7))]
        for make in models.values():
            alone = make().fit(X, y)
            fitted = {1: alone, 2: copy.copy(alone).set_params(n_jobs=2)}
            gains.append(gain_from_a_thread(lambda n_jobs, m=fitted, Q=Q: m[n_jobs].predict(Q)))
        table.row(f"{rows:,} x {features}", *gains)
