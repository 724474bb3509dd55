import numpy as np
import pytest
from lpdcs import AdaptiveLocalPoolClassifier
from numpy.testing import assert_allclose, assert_array_equal
from reference import adaptive
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import overlapping, saved_state, steps_and_curves


@pytest.mark.parametrize("shape", [(200, 3, 2), (150, 20, 6), (11, 2, 3), (40, 110, 2)])
def test_equals_the_reference(shape, kernel, tmp_path):
    X, y, Q = overlapping(*shape, queries=15)
    model = AdaptiveLocalPoolClassifier().fit(np.exp(X), y)
    state = saved_state(model, tmp_path)
    expected = [adaptive.predict_proba(state, query) for query in np.exp(Q)]
    assert_allclose(model.predict_proba(np.exp(Q)), expected, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
def test_boosted_trees_and_quick_answers_equal_the_reference(classes, kernel, tmp_path):
    X, y, Q, _ = steps_and_curves(3000, classes, queries=60)
    model = AdaptiveLocalPoolClassifier().fit(X, y)
    state = saved_state(model, tmp_path)
    shares = model.predict_proba(Q)
    assert_allclose(shares, [adaptive.predict_proba(state, query) for query in Q], atol=1e-10)
    assert_array_equal([model.predict_proba_one(query) for query in Q], shares)
    is_easy = 1 - shares.max(axis=1) < state["state"]["blend"]["easy_doubt"]
    assert classes == 3 or 0 < is_easy.sum() < len(Q)
    assert "boosted" in state["state"]


def test_repeated_rows_equal_the_reference(kernel, tmp_path):
    X, y, Q = overlapping(500, 2, 3, queries=40)
    X, Q = (2 * X).round() ** 3, np.r_[(2 * Q).round() ** 3, Q]
    model = AdaptiveLocalPoolClassifier("balanced").fit(X, y)
    state = saved_state(model, tmp_path)
    assert len(state["state"]["rows"]["labels"]) == len(np.unique(np.c_[X, y], axis=0))
    assert_allclose(
        model.predict_proba(Q), [adaptive.predict_proba(state, q) for q in Q], atol=1e-9
    )


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_digits])
def test_beats_its_neighbors(load):
    X, y = load(return_X_y=True)
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier(7))
    assert (
        cross_val_score(AdaptiveLocalPoolClassifier(), X, y).mean()
        > cross_val_score(knn, X, y).mean()
    )


def test_feature_weights_find_the_signal():
    X = np.random.default_rng(0).normal(size=(500, 8))
    X[:, 7] = 4
    weights = AdaptiveLocalPoolClassifier().fit(X, X[:, 0] * X[:, 1] > 0).feature_weights_
    assert weights[:2].min() > 3 * weights[2:].max()
    assert weights[7] == 0


@pytest.mark.parametrize("rows", [1000, 20_000])
def test_probabilities_are_calibrated(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows + 5000, 3))
    chance = 1 / (1 + np.exp(2.5 - 2 * X[:, 0]))
    y = rng.random(len(X)) < chance
    shares = AdaptiveLocalPoolClassifier().fit(X[:rows], y[:rows]).predict_proba(X[rows:])[:, 1]
    assert abs(shares.mean() - chance.mean()) < 0.02
    assert log_loss(y[rows:], shares) < log_loss(y[rows:], chance[rows:]) + 0.02


def test_random_labels_give_no_confidence():
    X, _, Q = overlapping(600)
    model = AdaptiveLocalPoolClassifier().fit(X, np.random.default_rng(0).integers(2, size=600))
    assert np.abs(model.predict_proba(Q) - 0.5).mean() < 0.1


def test_class_weight_multiplies_the_odds():
    X, y, Q = overlapping(400)
    labels = np.where((y == 1) & (np.arange(400) < 80), "rare", "common")

    def odds(class_weight):
        shares = AdaptiveLocalPoolClassifier(class_weight).fit(X, labels).predict_proba(Q)
        return shares[:, 1] / shares[:, 0]

    assert_allclose(odds("balanced"), 9 * odds(None))
    assert_allclose(odds({"rare": 3}), 3 * odds(None))


def test_without_scaling_a_large_column_dominates():
    X, y, _ = overlapping()
    weights = AdaptiveLocalPoolClassifier(scale=False).fit(X * [1, 1, 1e4, 1], y).feature_weights_
    assert weights[2] > 100 * np.delete(weights, 2).max()


@pytest.mark.parametrize("class_weight", ["auto", {0: -1}, {0: np.nan}, [1, 2]])
def test_bad_class_weight(class_weight):
    with pytest.raises(ValueError, match="class_weight"):
        AdaptiveLocalPoolClassifier(class_weight).fit(*overlapping()[:2])
