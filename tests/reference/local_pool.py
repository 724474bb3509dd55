from itertools import combinations

import numpy as np

from .neighbors import kdn, ranked, standardize
from .selection import behavior_accuracy, class_accuracy


def sgh(X, y, pair):
    """The members, as functions from rows to labels."""
    classes, left, centroids, members = np.unique(y), np.ones(len(y), bool), {}, []
    while left.any():
        unfinished = set(y[left])
        centroids |= {label: X[left & (y == label)].mean(axis=0) for label in unfinished}
        needed = min(len(unfinished), 2)
        pairs = [p for p in combinations(classes, 2) if len(unfinished & set(p)) >= needed]
        member = None
        if pairs:
            gaps = [np.linalg.norm(centroids[a] - centroids[b]) for a, b in pairs]
            a, b = pairs[np.argmin(gaps) if pair == "nearest" else np.argmax(gaps)]
            member = (
                bisector(a, b, centroids[a], centroids[b])
                if np.any(centroids[a] != centroids[b])
                else None
            )
        if member is None or not (left & (member(X) == y)).any():
            member = constant(np.bincount(y[left]).argmax())
        left &= member(X) != y
        members.append(member)
    return members


def bisector(a, b, center_a, center_b):
    return lambda X: np.where(((X - center_b) ** 2).sum(1) < ((X - center_a) ** 2).sum(1), b, a)


def constant(label):
    return lambda X: np.full(len(X), label)


def best_vote(X, y, query, method, pair):
    members = sgh(X, y, pair)
    said = np.array([member(X) for member in members]).T
    votes = np.array([member(query[None])[0] for member in members])
    hits = said == y[:, None]
    if method == "ola":
        return votes[hits.mean(axis=0).argmax()]
    rule = class_accuracy if method == "lca" else behavior_accuracy
    return votes[rule(hits, said == votes).argmax()]


def predict_proba(
    X,
    y,
    Q,
    k=7,
    pool_size=7,
    method="lca",
    region="auto",
    pair="nearest",
    hardness_k=None,
    hardness_threshold=0.0,
    scale=True,
):
    X, Q = standardize(X, Q) if scale else (X, Q)
    classes = y.max() + 1
    hardness = kdn(X, y, hardness_k or k)
    by_class = region == "knne" or (region == "auto" and classes == 2)
    shares = []
    for query in Q:
        order = ranked(X, query)
        votes = y[order[:k]]
        if (hardness[order[:k]] > hardness_threshold).any():
            lists = [order[y[order] == c] for c in np.unique(votes)] if by_class else [order]
            sizes = k + 2 * np.arange(pool_size)
            neighborhoods = (np.concatenate([rows[:size] for rows in lists]) for size in sizes)
            votes = [best_vote(X[rows], y[rows], query, method, pair) for rows in neighborhoods]
        shares.append(np.bincount(votes, minlength=classes) / len(votes))
    return np.array(shares)
