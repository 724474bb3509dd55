import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference.neighbors import ranked, standardize
from sklearn.ensemble import RandomForestClassifier
from support import overlapping

NAMES = np.array(["ant", "bee", "cow", "doe"])


def random_options(model, rng):
    choices = {
        "k": [1, 4, 7, 70],
        "dfp": [False, True],
        "region": ["knn", "knne"],
        "voting": ["hard", "soft"],
        "hardness_threshold": [0.0, 0.3, 0.6],
        "dsel_filter": [None, "enn", "rng"],
        "pool": [lpdcs.PerceptronPool(3), RandomForestClassifier(5)],
        "scale": [False, True],
    }
    known = model.get_params()
    return {k: values[rng.integers(len(values))] for k, values in choices.items() if k in known}


@pytest.mark.parametrize("seed", range(6))
def test_explanations_agree_with_predict(seed, make_classifier):
    X, y, Q = overlapping(120, 3, 2 + seed % 3, seed, queries=100)
    X, Q = (X.round(), Q.round()) if seed == 5 else (X, Q)
    model = make_classifier()
    model.set_params(**random_options(model, np.random.default_rng(seed))).fit(X, NAMES[y])
    records = model.explain(Q)
    assert_array_equal([record.label for record in records], model.predict(Q))
    assert_array_equal([record.probabilities for record in records], model.predict_proba(Q))
    for record in records:
        assert (np.diff(record.distances) >= 0).all()
        assert not set(record.selected) & set(record.pruned)
        if record.route not in ("neighbors", "experts") and getattr(model, "voting", "") != "soft":
            tally = [record.weights[record.votes == label].sum() for label in model.classes_]
            assert_allclose(tally, record.probabilities, atol=1e-12)


def test_neighbors_are_rows_of_the_callers_data():
    X, y, Q = overlapping()
    model = lpdcs.KNORAE(RandomForestClassifier(3), dsel_filter="enn", scale=False, random_state=0)
    for query, record in zip(Q, model.fit(X, y).explain(Q), strict=True):
        assert_allclose(np.linalg.norm(X[record.neighbors] - query, axis=1), record.distances)
    for row, record in enumerate(lpdcs.AdaptiveLocalPoolClassifier().fit(X, y).explain(X)):
        assert (record.neighbors[0], record.distances[0]) == (row, 0)
        assert [set(y[rows]) for rows in record.neighborhoods] == [{0}, {1}]


def test_hyperplanes_are_in_the_callers_units():
    X, y, Q = overlapping(classes=3)
    X, Q = (part * [1, 50, 0.01, 7] + 300 for part in (X, Q))
    model = lpdcs.LocalPoolClassifier().fit(X, NAMES[y])
    Z, queries = standardize(X, Q)
    for query, scaled, record in zip(Q, queries, model.explain(Q), strict=True):
        assert_array_equal(record.neighbors, ranked(Z, scaled)[:7])
        assert record.hardness == model.hardness_[record.neighbors].max()
        sides = [
            p.positive if p.weights @ query + p.bias > 0 else p.negative for p in record.hyperplanes
        ]
        assert sides == record.votes.tolist()
        assert [len(rows) for rows in record.neighborhoods] in ([], [7, 9, 11, 13, 15, 17, 19])


def test_text_and_tables(make_classifier):
    X, y, Q = overlapping()
    records = make_classifier().fit(X, NAMES[y]).explain(Q)
    assert str(records[0]).startswith(f"{records[0].label}: ")
    assert str(records).endswith("and 50 more rows")
    assert records.to_frame()["label"].tolist() == [record.label for record in records]
    members = records[0].to_frame()
    assert members.index[members["selected"]].tolist() == records[0].selected.tolist()
