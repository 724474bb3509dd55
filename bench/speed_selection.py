"""Dynamic selection, pools and filters beside DESlib, scikit-learn and imbalanced-learn."""

from functools import partial

import lpdcs
import numpy as np
from deslib import dcs, des, static
from harness import Table, holdouts, one_row_batches, seconds, seconds_per_row, times
from imblearn.under_sampling import EditedNearestNeighbours
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

METHODS = ["OLA", "LCA", "MLA", "Rank", "MCB", "APriori", "APosteriori", "KNORAE", "KNORAU"]
METHODS += ["KNOP", "DESP", "DESMI", "DESKNN", "DESClustering", "RRC", "DESKL", "Exponential"]
METHODS += ["Logarithmic", "MinimumDifference", "METADES", "METADESOracle", "StaticSelection"]
COLUMNS = ["Fit, ms", "Ratio", "Batch, µs a row", "Ratio", "One row, µs", "Ratio"]


class UncopiedBayes(GaussianNB):
    """An override keeps a member out of the engine."""

    def predict(self, X):
        return super().predict(X)


def peer_of(name, pool, **options):
    """DESlib has no META-DES.Oracle, so that stands beside its META-DES."""
    name = name.removesuffix("Oracle")
    cls = next(getattr(module, name) for module in (dcs, des, static) if hasattr(module, name))
    peer = cls(pool, **options)
    peer.n_jobs = 1
    return peer


def phoneme(data):
    X, y, Q, _ = next(holdouts(data / "local-pool" / "phoneme.csv"))
    X, X_dsel, y, y_dsel = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)
    return (X, y), (X_dsel, y_dsel), Q[:1000]


def race(model, peer, dsel, Q):
    fit = [seconds(partial(m.fit, *dsel)) for m in (model, peer)]
    # DESlib's DES-KNN needs 20 s for a thousand rows, at the same cost for each.
    batches = Q, Q[:100] if isinstance(peer, des.DESKNN) else Q
    batch = [
        seconds(partial(m.predict, rows)) / len(rows)
        for m, rows in zip((model, peer), batches, strict=True)
    ]
    one = [seconds_per_row(m.predict, one_row_batches(Q), 0.6) for m in (model, peer)]
    for unit, (ours, theirs) in zip((1e3, 1e6, 1e6), (fit, batch, one), strict=True):
        yield from (unit * ours, times(theirs / ours))


def selection(data):
    train, dsel, Q = phoneme(data)
    bagged = partial(BaggingClassifier, n_estimators=100, random_state=0)
    linear = bagged(Perceptron()).fit(*train)
    forest = RandomForestClassifier(random_state=0).fit(*train)
    bayes, in_python = (bagged(cls()).fit(*train) for cls in (GaussianNB, UncopiedBayes))
    table = Table("Selection beside DESlib: phoneme, 100 members", "Method", "Members", *COLUMNS)
    for name, kind, pool in [
        *((name, "Perceptrons", linear) for name in ("KNORAE", "DESKNN")),
        *((name, "Random Forest", forest) for name in ("KNORAE", "KNORAU", "OLA", "LCA")),
        ("KNORAE", "naive Bayes", bayes),
        *((name, "naive Bayes, called in Python", in_python) for name in ("KNORAE", "OLA")),
    ]:
        table.row(name, kind, *race(getattr(lpdcs, name)(pool), peer_of(name, pool), dsel, Q))
    model = lpdcs.KNORAE(linear, dfp=True, region="knne")
    peer = peer_of("KNORAE", linear, DFP=True, knne=True)
    table.row("KNORAE, DFP and K-NNE", "Perceptrons", *race(model, peer, dsel, Q))


def methods(data):
    train, dsel, Q = phoneme(data)
    pool = BaggingClassifier(LogisticRegression(), 100, random_state=0).fit(*train)
    table = Table("Every method beside DESlib: phoneme, 100 logistic members", "Method", *COLUMNS)
    for name in METHODS:
        model = getattr(lpdcs, name)(pool, random_state=0)
        table.row(name, *race(model, peer_of(name, pool), dsel, Q))


def calibrated_perceptrons(X, y):
    """The cheapest form: each member is calibrated once, with no cross-validation."""
    bagging = BaggingClassifier(Perceptron(max_iter=100), 100, random_state=0).fit(X, y)
    every_row = [(np.arange(len(y)), np.arange(len(y)))]
    return [
        CalibratedClassifierCV(FrozenEstimator(member), cv=every_row).fit(X, y)
        for member in bagging.estimators_
    ]


def pools(data):
    cases = {
        name: next(holdouts(data / "local-pool" / f"{name}.csv"))[:2]
        for name in ("glass", "pima", "faults", "phoneme")
    }
    cases["synthetic"] = make_classification(
        100_000, 8, n_informative=8, n_redundant=0, random_state=0
    )
    table = Table(
        "Pools and filters, ms",
        *("Data", "Shape", "PerceptronPool", "Ratio to scikit-learn", "ENNFilter"),
        *("Ratio to imbalanced-learn", "RNGFilter", "SGHPool"),
    )
    for name, (X, y) in cases.items():
        pool = seconds(partial(lpdcs.PerceptronPool(random_state=0).fit, X, y))
        enn = seconds(partial(lpdcs.ENNFilter().fit_resample, X, y))
        table.row(
            *(name, f"{len(X):,} x {X.shape[1]}", 1e3 * pool),
            times(seconds(partial(calibrated_perceptrons, X, y)) / pool),
            1e3 * enn,
            times(seconds(partial(EditedNearestNeighbours().fit_resample, X, y)) / enn),
            1e3 * seconds(partial(lpdcs.RNGFilter().fit_resample, X, y)),
            1e3 * seconds(partial(lpdcs.SGHPool().fit, X, y)),
        )
