"""Every interface, and shapes far from the papers' data."""

import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import lpdcs
import numpy as np
import pandas as pd
from harness import Table, holdouts, one_row_batches, seconds, seconds_per_row, times
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import Perceptron
from sklearn.neighbors import KNeighborsClassifier
from speed_selection import peer_of

QUERIES = 1000


def interface_costs(model, X, y, Q, path):
    frame = partial(pd.DataFrame, columns=[f"x{f}" for f in range(X.shape[1])])
    yield seconds(lambda: model.fit(frame(X), y))
    yield seconds(partial(model.predict, frame(Q))) / len(Q)
    yield seconds_per_row(model.predict, [frame(row) for row in one_row_batches(Q)])
    yield seconds(lambda: model.fit(X, y))
    yield seconds(lambda: model.predict(Q)) / len(Q)
    yield seconds_per_row(model.predict, one_row_batches(Q))
    yield seconds_per_row(model.predict_one, list(Q))
    yield seconds(lambda: model.explain(Q)) / len(Q)
    yield seconds(lambda: model.save(path))
    yield seconds(lambda: lpdcs.load(path))
    yield seconds(lambda: pickle.loads(pickle.dumps(model)))


def interfaces(data):
    X, y, Q, _ = next(holdouts(data / "local-pool" / "phoneme.csv"))
    models = {
        "Local pool": lpdcs.LocalPoolClassifier(),
        "Adaptive": lpdcs.AdaptiveLocalPoolClassifier(),
        "FIRE-DES++": lpdcs.FireDESClassifier(random_state=0),
    }
    tasks = ["`fit`, frame", "`predict`, per row of a frame", "`predict`, one-row frame"]
    tasks += ["`fit`, array", "`predict`, per row of an array", "`predict`, one-row array"]
    tasks += ["`predict_one`", "`explain`, per row", "`save`", "`load`", "pickle and unpickle"]
    with tempfile.TemporaryDirectory() as folder:
        costs = [list(interface_costs(m, X, y, Q, Path(folder, "model"))) for m in models.values()]
    table = Table("Interfaces on phoneme, µs", "Task", *models)
    for task, *row in zip(tasks, *costs, strict=True):
        table.row(task, *(1e6 * cost for cost in row))
    ours, theirs = (
        seconds(partial(subprocess.run, [sys.executable, "-c", f"import {name}"], check=True), 3)
        for name in ("lpdcs", "deslib.des")
    )
    print(f"\n`import lpdcs` takes {ours:.2f} s, and `import deslib.des` {theirs:.2f} s.")


def problem(rows, features, classes=2):
    """Overlapping Gaussian classes."""
    rng = np.random.default_rng(1)
    y = rng.integers(classes, size=rows + QUERIES)
    centers = rng.normal(size=(classes, features)) * 2 / np.sqrt(min(features, 16))
    return centers[y] + rng.normal(size=(len(y), features)), y


def cases():
    yield "50 x 4", *problem(50, 4), {}
    yield "20,000 x 1", *problem(20_000, 1), {}
    yield "3,000 x 500", *problem(3000, 500), {}
    yield "20,000 x 40", *problem(20_000, 40), {}
    yield "10,000 x 12, 100 classes", *problem(10_000, 12, 100), {}
    X, y = problem(50_000, 6)
    rare = np.arange(len(y)) % 1000 == 0
    yield "50,000 x 6, 1:1000", X + 2 * rare[:, None], rare.astype(int), {}
    yield "50,000 x 6, heavy duplicates", (X > 0).astype(float), y, {}
    yield "50,000 x 6, float32, Fortran order", np.asfortranarray(X, np.float32), y, {}
    X, y = problem(10_000, 8)
    one_hot = np.clip(X.round(), -2, 2)[:, :, None] == np.arange(-2, 3)
    yield "10,000 x 40, one-hot", one_hot.reshape(len(y), -1).astype(float), y, {}
    yield "10,000 x 8, k = 100", X, y, {"k": 100}
    yield "10,000 x 8, pool of 2", X, y, {"members": 2}
    yield "10,000 x 8, pool of 1,000", X, y, {"members": 1000}
    yield "5,000,000 x 3", *problem(5_000_000, 3), {"members": 10}


def ratios(model, peer, X, y):
    train, Q = (X[QUERIES:], y[QUERIES:]), X[:QUERIES]
    fit, their_fit = (seconds(partial(m.fit, *train), 0.1) for m in (model, peer))
    if isinstance(peer, KNeighborsClassifier):
        like_for_like = their_fit + seconds(peer.kneighbors, 0.1)
        yield f"{times(their_fit / fit)} ({times(like_for_like / fit)})"
    else:
        yield times(their_fit / fit)
    for measure in (
        lambda m: seconds(partial(m.predict, Q), 0.1),
        lambda m: seconds_per_row(m.predict, one_row_batches(Q), 0.1),
    ):
        yield times(measure(peer) / measure(model))
    yield " to ".join(f"{100 * m.score(Q, y[:QUERIES]):.1f}" for m in (model, peer))


def shapes(_):
    table = Table(
        "Other shapes: ratios for fit / batch / one row, and the two accuracies",
        *("Data", "Local pool to k-NN", "Adaptive to Random Forest", "KNORA-E to DESlib's"),
    )
    for name, X, y, options in cases():
        k, members = options.get("k", 7), options.get("members", 100)
        sample = slice(QUERIES, QUERIES + 2000)
        pool = BaggingClassifier(Perceptron(), members, random_state=0).fit(X[sample], y[sample])
        pairs = [
            (lpdcs.LocalPoolClassifier(k), KNeighborsClassifier(k)),
            (lpdcs.AdaptiveLocalPoolClassifier(), RandomForestClassifier(random_state=0)),
            (lpdcs.KNORAE(pool, k=k), peer_of("KNORAE", pool, k=k)),
        ]
        # Some rows differ only in what one model reads, and a forest on millions takes an hour.
        wanted = ["pool of" not in name, not options, True]
        cells = [
            " / ".join(ratios(*pair, X, y)) if is_wanted else ""
            for pair, is_wanted in zip(pairs, wanted, strict=True)
        ]
        table.row(name, *cells)
