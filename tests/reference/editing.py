"""Each row's noise: the share of its neighbors that oppose it, or zero if the rule spares it."""

import numpy as np

from .neighbors import nearest_others, squared_distances


def if_outvoted(y, row, voters):
    votes = np.bincount(y[voters], minlength=y.max() + 1)
    return np.mean(y[voters] != y[row]) * (votes.max() > votes[y[row]])


def enn(X, y, k, rule):
    near = [nearest_others(X, row, k) for row in range(len(X))]
    if rule == "unanimous":
        return np.array([np.mean(y[rows] != y[row]) for row, rows in enumerate(near)])
    return np.array([if_outvoted(y, row, rows) for row, rows in enumerate(near)])


def rng(X, y):
    gaps = np.array([squared_distances(X, row) for row in X])
    noise = []
    for row in range(len(X)):
        linked = ~(np.maximum(gaps[row], gaps) < gaps[row][:, None]).any(axis=1)
        linked[row] = False
        noise.append(if_outvoted(y, row, linked))
    return np.array(noise)


def kept_by_the_paper(y, noise):
    noisy = noise > 0
    for label in np.unique(y):
        if label == np.bincount(y).argmin() or noisy[y == label].all():
            noisy[y == label] = False
    return np.flatnonzero(~noisy)
