"""What the benchmarks share: data, timing, tables and the peers' set-up."""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data


def shim_deslib():
    """DESlib 0.3.7 calls a private method that scikit-learn has since removed."""
    BaseEstimator._validate_data = validate_data


def read_table(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(int)


def datasets(data, collection):
    paths = sorted((data / collection).glob("*.csv"))
    if not paths:
        raise SystemExit(f"{data / collection} holds no CSV files")
    return paths


def standardized(X, y, train, test):
    Z = StandardScaler().fit(X[train]).transform(X)
    return Z[train], y[train], Z[test], y[test]


def holdouts(path, count=20):
    """The first paper's protocol: stratified 75/25 splits."""
    X, y = read_table(path)
    for train, test in StratifiedShuffleSplit(count, test_size=0.25, random_state=0).split(X, y):
        yield standardized(X, y, train, test)


def folds(path):
    """The second paper's protocol: KEEL's folds, given in the last column before the label."""
    X, y = read_table(path)
    for fold in np.unique(X[:, -1]):
        yield standardized(X[:, :-1], y, X[:, -1] != fold, X[:, -1] == fold)


def seconds(call, budget=0.25):
    """The fastest of as many calls as fit the budget. Short calls are timed in groups."""
    best, spent, repeats = np.inf, 0.0, 1
    while spent < budget:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        took = time.perf_counter() - start
        best, spent = min(best, took / repeats), spent + took
        repeats = max(1, int(2e-3 / best))
    return best


def seconds_per_row(call, rows, budget=0.25):
    """For one-row calls: the mean over different rows, so that no branch is learned by heart."""
    count = int(np.clip(budget / 3 / seconds(lambda: call(rows[0]), 1e-3), 3, len(rows)))
    some = rows[:count]
    return seconds(lambda: [call(row) for row in some], budget) / len(some)


def one_row_batches(Q):
    return [Q[row : row + 1] for row in range(min(len(Q), 1000))]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def figure(value):
    """Three significant digits."""
    return f"{float(f'{value:.3g}'):,.10g}"


def times(ratio):
    return f"{figure(ratio)}x"


class Table:
    """A Markdown table that prints each row as it is measured."""

    def __init__(self, title, *columns):
        print(f"\n### {title}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, *cells):
        texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells)
        print("| " + " | ".join(texts) + " |", flush=True)


def main(description, sections):
    names = {section.__name__.replace("_", "-"): section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of local-pool/, keel64/ and tables/")
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(names)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(names):
        parser.error(f"unknown sections: {', '.join(sorted(unknown))}")
    for name in arguments.sections or names:
        names[name](arguments.data)
