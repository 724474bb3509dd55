"""How time and memory grow with rows and shrink with threads."""

import ctypes
import gc
import os
from functools import partial
from pathlib import Path

import lpdcs
from harness import Table, seconds, times
from speed_shapes import problem

QUERIES = 100_000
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
