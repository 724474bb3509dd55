import pickle

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference.neighbors import ranked, standardize
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import Scripted, customers, line, overlapping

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
    if isinstance(model, lpdcs.AdaptiveLocalPoolClassifier):
        choices |= {"pool": ["auto", [], [GaussianNB()]], "class_weight": [None, "balanced"]}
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
        assert len(record.neighbors) > 0
        assert_array_equal(record.neighbor_labels, NAMES[y][record.neighbors])
        assert_allclose(record.prior + record.parts.sum(axis=0), record.probabilities, atol=1e-12)
        assert len(record.part_names) == len(record.parts) >= len(record.votes)
        assert all(record.part_names)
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


def test_members_have_names(tmp_path):
    X, y, Q = overlapping()
    pool = [
        LogisticRegression(),
        make_pipeline(StandardScaler(), GaussianNB()),
        LogisticRegression(),
    ]
    model = lpdcs.KNORAU(pool).fit(X, y)
    model.save(tmp_path / "model")
    names = ("LogisticRegression 0", "GaussianNB", "LogisticRegression 2")
    for same in (model, lpdcs.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        why = same.explain(Q)[0]
        assert why.part_names == tuple(why.to_frame()["name"]) == names
    ours = lpdcs.KNORAU(lpdcs.PerceptronPool(2)).fit(X, y)
    assert ours.explain(Q)[0].part_names == ("linear model 0", "linear model 1")
    hosted = lpdcs.KNORAU([Scripted([0]), GaussianNB()]).fit(X, y)
    assert hosted.explain(Q)[0].part_names == ("Scripted", "GaussianNB")


def test_soft_votes_add_up_whatever_the_members_say():
    class Unsure(Scripted):
        classes_ = np.array([0, 1])

        def predict_proba(self, X):
            return np.asarray(X)[:, :1] * [0.02, 0.05]

    X, y = line(10), np.arange(10) % 2
    for why in lpdcs.KNORAU([Unsure([0]), Unsure([1])], voting="soft").fit(X, y).explain(X):
        assert_allclose(why.prior + why.parts.sum(axis=0), why.probabilities)


@pytest.mark.parametrize("container", ["pandas", "polars", "array", "list"])
def test_neighbors_join_the_training_table(container):
    table, y = customers(200)
    table = table[["age", "plan", "zip"]].set_axis([f"id {row}" for row in range(200)])
    cells = table.to_numpy(object, na_value=None)
    X = {"pandas": table, "polars": pl.from_pandas(table), "array": cells, "list": cells.tolist()}
    X = X[container]
    records = lpdcs.KNORAU([DummyClassifier()], random_state=0).fit(X, y).explain(X[:3])
    why, joined = records[2], records[2].to_frame(X)
    index = table.index[why.neighbors] if container == "pandas" else why.neighbors
    assert joined.index.tolist() == index.tolist()
    assert joined["neighbor_label"].tolist() == y[why.neighbors].tolist()
    assert_array_equal(joined["neighbor_distance"], why.distances)
    assert_array_equal(joined.iloc[:, 2].astype(float), table["age"].iloc[why.neighbors])
    pd.testing.assert_frame_equal(records.to_frame(X).loc[2], joined, check_dtype=False)
    with pytest.raises(ValueError, match="the table that was passed to fit"):
        why.to_frame(X[:3])
