import numpy as np

from .neighbors import nearest_others, squared_distances


def outvoted(y, row, voters):
    votes = np.bincount(y[voters], minlength=y.max() + 1)
    return votes.max() > votes[y[row]]


def kept(y, noisy):
    noisy = np.array(noisy)
    for label in np.unique(y):
        if label == np.bincount(y).argmin() or noisy[y == label].all():
            noisy[y == label] = False
    return np.flatnonzero(~noisy)


def enn(X, y, k, rule):
    near = [nearest_others(X, row, k) for row in range(len(X))]
    if rule == "unanimous":
        return kept(y, [(y[rows] != y[row]).any() for row, rows in enumerate(near)])
    return kept(y, [outvoted(y, row, rows) for row, rows in enumerate(near)])


def rng(X, y):
    gaps = np.array([squared_distances(X, row) for row in X])
    noisy = []
    for row in range(len(X)):
        linked = ~(np.maximum(gaps[row], gaps) < gaps[row][:, None]).any(axis=1)
        linked[row] = False
        noisy.append(outvoted(y, row, linked))
    return kept(y, noisy)
