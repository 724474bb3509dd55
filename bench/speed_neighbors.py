"""Neighbor search beside the fastest of five libraries."""

from functools import partial

import faiss
import lpdcs
import napf
import numpy as np
from harness import Table, geometric_mean, holdouts, seconds, times
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.spatial import KDTree as SciPyTree
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import NearestNeighbors

QUERIES = 1000
GAUSSIAN = [(500, 2), (500, 64), (5000, 16), (5000, 64), (20_000, 10), (100_000, 32), (100_000, 64)]
GAUSSIAN += [(200_000, 4), (1_000_000, 2), (1_000_000, 8)]


def shapes(data):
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


def neighbors(data):
    table = Table(
        "Neighbor search",
        *("Data", "Shape", "Rows compared", "k=7, µs", "Fastest peer", "Ratio"),
        *("k=19, µs", "Fastest peer", "Ratio", "Build, ms", "Ratio to nanoflann"),
    )
    ratios, builds = [], []
    for name, X, Q in shapes(data):
        tree, searches = lpdcs.KDTree(X), peers(X)
        cells = [tree._tree.query(Q, 7, None)[2] / len(Q)]
        for k in (7, 19):
            ours = seconds(partial(tree.query, Q, k))
            theirs, peer = fastest(searches, Q, k)
            ratios.append(theirs / ours)
            cells += [1e6 * ours / len(Q), peer, times(ratios[-1])]
        build = seconds(partial(lpdcs.KDTree, X), 1)
        builds.append(seconds(partial(napf.KDT, X), 1) / build)
        table.row(name, f"{len(X):,} x {X.shape[1]}", *cells, 1e3 * build, times(builds[-1]))
    print(f"\nSearch: geometric mean {times(geometric_mean(ratios))}, least {times(min(ratios))}.")
    print(f"Build: geometric mean {times(geometric_mean(builds))}, least {times(min(builds))}.")
