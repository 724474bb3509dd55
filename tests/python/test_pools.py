import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference.local_pool import sgh
from sklearn.metrics import log_loss
from support import Scripted, line, overlapping


@pytest.mark.parametrize("pair", ["nearest", "farthest"])
@pytest.mark.parametrize("classes", [2, 5])
def test_sgh_equals_the_reference(pair, classes, kernel):
    X, y, Q = overlapping(300, 6, classes)
    pool = lpdcs.SGHPool(pair).fit(X, y)
    assert_array_equal([m.predict(Q) for m in pool], [m(Q) for m in sgh(X, y, pair)])
    assert lpdcs.oracle_score(pool, X, y) == 1


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[-1], [1], [-2], [2]], [0, 0, 1, 1]),
        ([[0, 0]] * 6, [0, 1, 2, 0, 1, 2]),
        ([[0], [1]], ["only", "only"]),
        (4e6 + np.arange(40)[:, None] / 100, np.arange(40) % 3),
    ],
    ids=["same centroid", "contradictory", "one class", "offset"],
)
def test_sgh_covers_every_row(X, y):
    assert lpdcs.oracle_score(lpdcs.SGHPool().fit(X, y), X, y) == 1


@pytest.mark.parametrize("sampling", ["bootstrap", "balanced", "random-balance"])
@pytest.mark.parametrize("classes", [2, 4])
def test_perceptrons_learn_and_are_calibrated(sampling, classes):
    X, y, _ = overlapping(400, 12, classes)
    X = X * np.logspace(-3, 3, 12) + 1000
    pool = lpdcs.PerceptronPool(20, sampling, random_state=0).fit(X, y)
    assert len({member.coef_.tobytes() for member in pool}) == 20
    assert np.mean([member.score(X, y) for member in pool]) > 0.7
    for member in pool:
        assert_array_equal(member.predict(X), member.predict_proba(X).argmax(axis=1))
    assert np.median([log_loss(y, member.predict_proba(X)) for member in pool]) < np.log(classes)


def test_balanced_sampling_finds_the_minority():
    X, y, _ = overlapping(600)
    y[(y == 1) & (np.arange(600) > 30)] = 0

    def recall(sampling):
        pool = lpdcs.PerceptronPool(sampling=sampling, random_state=0).fit(X, y)
        return np.mean([member.predict(X[y == 1]) for member in pool])

    assert recall("balanced") > recall("bootstrap") + 0.2


def test_every_sample_has_every_class():
    X, y = np.r_[np.random.default_rng(0).normal(size=(50, 2)), [[30, 30]]], [0] * 50 + [1]
    assert all(m.predict(X[-1:]) == 1 for m in lpdcs.PerceptronPool(random_state=0).fit(X, y))


def test_perceptrons_depend_on_the_seed_alone():
    X, y, _ = overlapping()

    def weights(**options):
        return [member.coef_ for member in lpdcs.PerceptronPool(**options).fit(X, y)]

    assert_array_equal(weights(random_state=1), weights(random_state=1, n_jobs=3))
    assert not np.allclose(weights(random_state=1), weights(random_state=2))


@pytest.mark.parametrize(
    "options", [{"n_estimators": 0}, {"n_estimators": 10**9}, {"sampling": "x"}]
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        lpdcs.PerceptronPool(**options).fit(*overlapping()[:2])


def test_oracle_score_compares_labels_as_given():
    pool = [Scripted([3, 3, 3, 7]), Scripted([3, 7, 3, 7])]
    assert lpdcs.oracle_score(pool, line(4), [3, 7, 7, 7]) == 0.75


def test_hit_rate_of_the_global_pool():
    X, y, _ = overlapping()
    model = lpdcs.OLA(lpdcs.SGHPool(), scale=False)
    right = np.array([member(X) == y for member in sgh(X, y, "nearest")]).T
    regions = lpdcs.KDTree(X).query(X, 7)[1]
    picked = right[regions].sum(axis=1).argmax(axis=1)
    expected = np.mean((picked == right.argmax(axis=1)) | right.all(axis=1))
    assert_allclose(lpdcs.hit_rate(model, X, y), expected)


def test_diversity_measures():
    y, first, second = [0] * 10, [0] * 7 + [1] * 3, [0] * 4 + [1] * 3 + [0] + [1] * 2
    assert lpdcs.diversity.double_fault(y, first, second) == 0.2
    assert lpdcs.diversity.disagreement(y, first, second) == 0.4
    assert lpdcs.diversity.q_statistic(y, first, second) == 5 / 11
    assert lpdcs.diversity.error_ratio(y, first, second) == 2
    assert_allclose(lpdcs.diversity.correlation(y, first, second), np.corrcoef(first, second)[0, 1])
    assert lpdcs.diversity.q_statistic(y, y, y) == 0
    assert lpdcs.diversity.error_ratio(y, y, first) == np.inf


def test_p2_needs_more_than_a_line():
    X, y = lpdcs.datasets.make_p2(2000, random_state=0)
    assert 0.45 < y.mean() < 0.55
    assert lpdcs.SGHPool().fit(X, y)[0].score(X, y) < 0.65
    assert lpdcs.LocalPoolClassifier().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.9
