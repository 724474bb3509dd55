"""The two local pools beside k-NN and Random Forest, on the first paper's datasets."""

from collections import defaultdict
from functools import partial

import lpdcs
from deslib.util.instance_hardness import kdn_score
from harness import (
    Table,
    datasets,
    geometric_mean,
    holdouts,
    one_row_batches,
    seconds,
    seconds_per_row,
    times,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier


def compare(title, data, measure):
    """`measure` yields (task, our seconds, the peer's seconds) for one dataset."""
    found = defaultdict(list)
    for path in datasets(data, "local-pool"):
        for task, ours, theirs in measure(*next(holdouts(path))[:3]):
            found[task].append((theirs / ours, path.stem, ours, theirs))
    table = Table(title, "Task", "lpdcs, µs", "Peer, µs", "Ratio", "Least ratio")
    for task, results in found.items():
        ratios, _, ours, theirs = zip(*results, strict=True)
        least, where, *_ = min(results)
        table.row(
            task,
            1e6 * geometric_mean(ours),
            1e6 * geometric_mean(theirs),
            times(geometric_mean(ratios)),
            f"{times(least)} ({where})",
        )


def prediction_tasks(model, peer, Q):
    batch = [seconds(partial(m.predict, Q), 0.1) / len(Q) for m in (model, peer)]
    yield "`predict`, per row of a batch", *batch
    batch = [seconds(partial(m.predict_proba, Q), 0.1) / len(Q) for m in (model, peer)]
    yield "`predict_proba`, per row of a batch", *batch
    ours, theirs = (seconds_per_row(m.predict, one_row_batches(Q), 0.1) for m in (model, peer))
    yield "`predict`, one row", ours, theirs
    yield "`predict_one`", seconds_per_row(model.predict_one, list(Q), 0.1), theirs


def local_pool(data):
    def measure(X, y, Q):
        model, peer = lpdcs.LocalPoolClassifier().fit(X, y), KNeighborsClassifier(7).fit(X, y)
        yield from prediction_tasks(model, peer, Q)
        hardness = seconds(lambda: kdn_score(X, y, 7), 0.1)
        yield "`kdn`, beside DESlib's", seconds(lambda: lpdcs.kdn(X, y), 0.1), hardness
        ours, theirs = (seconds(partial(m.fit, X, y), 0.1) for m in (model, peer))
        yield "`fit`", ours, theirs
        yield "`fit`, beside k-NN's fit plus DESlib's kDN", ours, theirs + hardness

    compare("LocalPoolClassifier beside KNeighborsClassifier(7)", data, measure)


def adaptive(data):
    def measure(X, y, Q):
        models = lpdcs.AdaptiveLocalPoolClassifier(), RandomForestClassifier(random_state=0)
        yield "`fit` plus `predict`", *(seconds(lambda m=m: m.fit(X, y).predict(Q)) for m in models)
        yield from prediction_tasks(*models, Q)

    compare("AdaptiveLocalPoolClassifier beside RandomForestClassifier()", data, measure)
