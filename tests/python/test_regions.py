"""Regions and competences as arrays, and META-DES's Gaussian meta-classifier."""

import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from support import diverse_pool, overlapping


def test_arrays_say_what_explanations_do(make_selector):
    X, y, queries = overlapping(classes=3)
    model = make_selector().fit(X, y)
    records = model.explain(queries)
    assert_array_equal(model.regions(queries)[0], [why.distances for why in records])
    assert_array_equal(model.regions(queries)[1], [why.neighbors for why in records])
    assert_array_equal(model.competences(queries), [why.competences for why in records])


def test_a_long_batch_gives_the_nearest_rows_and_their_accuracy():
    X, y, queries = overlapping(queries=5000)
    pool = [member.fit(X, y) for member in (GaussianNB(), GaussianNB(priors=[0.9, 0.1]))]
    model = lpdcs.OLA(pool, scale=False).fit(X, y)
    distances, neighbors = NearestNeighbors(n_neighbors=7).fit(X).kneighbors(queries)
    assert_allclose(model.regions(queries), (distances, neighbors))
    hits = np.array([member.predict(X) == y for member in pool]).T
    assert_allclose(model.competences(queries), hits[neighbors].mean(axis=1))


def test_an_easy_row_has_no_competences():
    X, y, queries = overlapping()
    model = lpdcs.KNORAU(lpdcs.PerceptronPool(5), hardness_threshold=0.3, random_state=0).fit(X, y)
    is_easy = np.array([why.route == "neighbors" for why in model.explain(queries)])
    assert 0 < is_easy.sum() < len(queries)
    assert_array_equal(np.isnan(model.competences(queries)).all(axis=1), is_easy)
    assert model.competences(queries[is_easy]).shape == (is_easy.sum(), 5)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_engines_gaussian_bayes_is_scikit_learns(classes, tmp_path):
    X, y, queries = overlapping(classes=classes)
    pool = diverse_pool(X, y)
    lpdcs.METADES(pool, meta_classifier="gaussian").fit(X, y).save(tmp_path / "model")
    ours = lpdcs.load(tmp_path / "model")
    assert ours.meta_classifier == "gaussian"
    theirs = lpdcs.METADES(pool, meta_classifier=GaussianNB()).fit(X, y)
    assert_allclose(ours.competences(queries), theirs.competences(queries), atol=1e-9)
