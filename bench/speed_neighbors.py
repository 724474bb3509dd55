"""Neighbor search beside the fastest of five libraries."""

from functools import partial

import faiss
import lpdcs
import napf
import numpy as np
import pandas as pd
from harness import Table, geometric_mean, holdouts, seconds, times
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.spatial import KDTree as SciPyTree
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

QUERIES = 1000
COUNTS = (1, 7, 19)
GAUSSIAN = [(500, 2), (500, 64), (5000, 16), (5000, 64), (20_000, 10), (100_000, 32), (100_000, 64)]
GAUSSIAN += [(200_000, 4), (1_000_000, 2), (1_000_000, 8)]


def tuned_shapes(data):
    for name in ("pima", "german", "faults", "ctg", "phoneme"):
        X, _, Q, _ = next(holdouts(data / "local-pool" / f"{name}.csv"))
        yield name, X, Q
    rng = np.random.default_rng(0)
    digits = rng.permutation(load_digits().data)
    yield "digits", digits[450:], digits[:450]
    for rows, features in GAUSSIAN:
        X = rng.normal(size=(rows + QUERIES, features))
        yield "Gaussian", X[QUERIES:], X[:QUERIES]
    for rows, features in [(50_000, 24), (1_000_000, 16)]:
        X = make_blobs(rows + QUERIES, features, centers=50, random_state=0)[0]
        yield "clusters", X[QUERIES:], X[:QUERIES]


def other_shapes(data):
    """None of these was timed while the search was tuned."""
    rng = np.random.default_rng(1)
    for name in (
        "regression/california_housing",
        "classification/letter",
        "classification/shuttle",
    ):
        table = pd.read_csv(data / "tables" / f"{name}.csv.gz").drop(columns="target")
        X = rng.permutation(scale(table.select_dtypes("number").dropna()))
        yield name.partition("/")[2], X[QUERIES:], X[:QUERIES]
    draws = {
        "uniform": lambda *shape: rng.random(shape),
        "Laplace": lambda *shape: rng.laplace(size=shape),
        "bits": lambda *shape: 1.0 * (rng.random(shape) < 0.3),
        "rank 10": lambda rows, width: rng.normal(size=(rows, 10)) @ rng.normal(size=(10, width)),
    }
    for name, rows, features in [
        *[("uniform", 50_000, 2), ("uniform", 8000, 3), ("uniform", 30_000, 48)],
        *[("Laplace", 1500, 2), ("Laplace", 60_000, 7), ("Laplace", 2000, 40)],
        *[("bits", 20_000, 30), ("rank 10", 30_000, 120)],
    ]:
        X = draws[name](rows + QUERIES, features)
        yield name, X[QUERIES:], X[:QUERIES]


def peers(X):
    """Each peer's search, in float64 except for faiss, which has only float32."""
    flat = faiss.IndexFlatL2(X.shape[1])
    flat.add(X.astype(np.float32))
    return {
        "faiss": lambda Q, k: flat.search(Q.astype(np.float32), k),
        "scikit-learn": NearestNeighbors(algorithm="brute").fit(X).kneighbors,
        "nanoflann": partial(napf.KDT(X).knn_search, nthread=1),
        "pykdtree": PyKDTree(X).query,
        "SciPy": SciPyTree(X).query,
    }


def fastest(searches, Q, k):
    # A few queries show which peers are too far behind to be worth timing in full.
    trial = {name: seconds(partial(search, Q[:200], k), 0.01) for name, search in searches.items()}
    close = [name for name, took in trial.items() if took < 4 * min(trial.values())]
    return min((seconds(partial(searches[name], Q, k)), name) for name in close)


def on_kernel(name, call):
    lpdcs.use_kernel(name)
    took = seconds(call)
    lpdcs.use_kernel(lpdcs.available_kernels()[0])
    return took


def race(title, shapes):
    kernels = lpdcs.available_kernels()[:-1] or ["portable"]
    table = Table(
        f"{title}: ratios for k = {' / '.join(map(str, COUNTS))}",
        *("Data", "Shape", "k = 7, µs", "Fastest peer", *kernels, "Build, to nanoflann's"),
    )
    ratios, builds = [], []
    for name, X, Q in shapes:
        tree, searches = lpdcs.KDTree(X), peers(X)
        theirs, ours = [], []
        for k in COUNTS:
            theirs.append(fastest(searches, Q, k))
            ours.append([on_kernel(kernel, partial(tree.query, Q, k)) for kernel in kernels])
        ratios.append([took for took, _ in theirs] / np.transpose(ours))
        builds.append(seconds(partial(napf.KDT, X), 1) / seconds(partial(lpdcs.KDTree, X), 1))
        table.row(
            *(name, f"{len(X):,} x {X.shape[1]}", 1e6 * ours[1][0] / len(Q), theirs[1][1]),
            *(" / ".join(map(times, of_kernel)) for of_kernel in ratios[-1]),
            times(builds[-1]),
        )
    for kernel, found in zip(kernels, np.transpose(ratios, (1, 0, 2)), strict=True):
        print(f"\n{kernel}, k = 7 and 19: {summary(found[:, 1:])}. k = 1: {summary(found[:, 0])}.")
    print(f"\nBuild: {summary(builds)}.")


def summary(ratios):
    return f"geometric mean {times(geometric_mean(ratios))}, least {times(np.min(ratios))}"


def neighbors(data):
    race("Search, on the shapes that it was tuned on", tuned_shapes(data))
    race("Search, on other shapes", other_shapes(data))
