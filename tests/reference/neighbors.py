import numpy as np


def squared_distances(X, query):
    # cumsum adds in feature order, where sum would add pairwise.
    return np.cumsum((X - query) ** 2, axis=1)[:, -1]


def ranked(X, query):
    return np.argsort(squared_distances(X, query), kind="stable")


def nearest_others(X, row, k):
    order = ranked(X, X[row])
    return order[order != row][:k]


def kdn(X, y, k):
    return np.array([np.mean(y[nearest_others(X, row, k)] != y[row]) for row in range(len(X))])


def opposition(X, y, k, row):
    """The least and the most votes of other classes among a row's k nearest, as ties may fall."""
    gaps, differs = np.delete(squared_distances(X, X[row]), row), np.delete(y != y[row], row)
    k = min(k, len(gaps))
    last = np.sort(gaps)[k - 1]
    places, tied = k - (gaps < last).sum(), gaps == last
    sure = differs[gaps < last].sum()
    if len(np.unique(np.delete(X, row, 0)[tied], axis=0)) == 1:  # Copies share the places.
        return np.full(2, sure + places * differs[tied].mean())
    return sure + np.array(
        [max(0, places - (~differs[tied]).sum()), min(places, differs[tied].sum())]
    )


def equal_region(X, y, query, k):
    order = ranked(X, query)
    by_class = [order[y[order] == label] for label in np.unique(y)]
    share = max(k // len(by_class), 1)
    extra = k % len(by_class) if k > len(by_class) else 0
    next_rows = [rows[share] for rows in by_class if len(rows) > share]
    chosen = [*np.concatenate([rows[:share] for rows in by_class])]
    chosen += [*order[np.isin(order, next_rows)][:extra]]
    return order[np.isin(order, chosen)]


def standardize(X, Q):
    deviation = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    return (X - X.mean(axis=0)) / deviation, (Q - X.mean(axis=0)) / deviation
