import lpdcs
import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours
from lpdcs import _core
from lpdcs._labels import as_target
from lpdcs._runtime import Run
from numpy.testing import assert_allclose, assert_array_equal
from reference import editing, neighbors
from sklearn.neighbors import KNeighborsClassifier
from support import overlapping

UNTIED = [(2, 2, None), (8, 3, None), (30, 2, None)]


def imbalanced(features, classes, decimals=None, rows=500):
    """One class is a third of each of the others."""
    X, y, _ = overlapping(rows // classes * classes, features, classes, seed=features)
    kept = (y != 0) | (np.arange(len(y)) < len(y) / 3)
    return (X if decimals is None else X.round(decimals))[kept], y[kept]


@pytest.fixture(params=[*UNTIED, (2, 3, 0), (5, 4, 0), (3, 2, 1)], ids=str)
def data(request):
    return imbalanced(*request.param)


@pytest.mark.parametrize("k", [1, 7, 10**9])
def test_kdn(data, k):
    X, y = data
    least, most = np.array([neighbors.opposition(X, y, k, row) for row in range(len(y))]).T
    votes = lpdcs.kdn(X, y, k) * min(k, len(y) - 1)
    assert_allclose(votes, np.clip(votes, least, most), atol=1e-12)


WIDE = {
    "gaussian": lambda X: X,
    "binary": lambda X: (X > 1).astype(float),
    "knots": lambda X: X[np.arange(len(X)) // 2] + X * 3e-4,
    "copies": lambda X: np.r_[X[:-200], X[:50], X[:1].repeat(150, 0)],
}


@pytest.mark.parametrize("kind", WIDE)
@pytest.mark.parametrize(("rows", "k", "threads"), [(1230, 2, 1), (3100, 7, 3), (4200, 30, 2)])
def test_kdn_from_pairs_of_rows(kind, rows, k, threads, kernel):
    rng, stages = np.random.default_rng(rows), set()
    X, y = WIDE[kind](rng.normal(size=(rows, 41))), rng.integers(2, size=rows)
    run = Run(threads, lambda stage, *_: stages.add(stage))
    votes = k * _core.kdn(X, as_target(y).for_engine(), k, run)
    assert "pairing rows" in stages
    some = np.r_[rng.choice(rows, 60), :3, rows - 3 : rows]
    least, most = np.array([neighbors.opposition(X, y, k, row) for row in some]).T
    assert_allclose(votes[some], np.clip(votes[some], least, most), atol=1e-12)


def test_a_row_is_left_out_by_index():
    assert lpdcs.kdn([[0], [0], [5], [5]], list("abab"), k=1).tolist() == [1, 1, 1, 1]


def test_kdn_of_one_row():
    assert lpdcs.kdn([[1.0]], ["a"]).tolist() == [0]


@pytest.mark.parametrize("rule", ["unanimous", "majority"])
@pytest.mark.parametrize("k", [3, 4, 10**9])
@pytest.mark.parametrize("shape", UNTIED, ids=str)
def test_enn(shape, rule, k):
    X, y = imbalanced(*shape)
    expected = editing.kept_by_the_paper(y, editing.enn(X, y, k, rule))
    assert_array_equal(lpdcs.ENNFilter(k, rule).fit(X, y).sample_indices_, expected)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_rng(data, n_jobs, kernel):
    expected = editing.kept_by_the_paper(data[1], editing.rng(*data))
    assert_array_equal(lpdcs.RNGFilter(n_jobs).fit(*data).sample_indices_, expected)


def test_classes_of_like_size_lose_their_noisiest_rows_up_to_half():
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) % 2
    noise, kept = editing.enn(X, y, 3, "unanimous"), lpdcs.ENNFilter().fit(X, y).sample_indices_
    assert np.bincount(y[kept]).tolist() == [50, 50]
    for label in (0, 1):
        gone = np.setdiff1d(np.flatnonzero(y == label), kept)
        assert noise[gone].min() >= noise[kept][y[kept] == label].max()


@pytest.mark.parametrize("edit", [lpdcs.ENNFilter(), lpdcs.RNGFilter()])
@pytest.mark.parametrize("others", [[100], [100, 2000]])
def test_one_more_row_changes_little(edit, others):
    y = np.repeat(np.arange(len(others) + 1), [*others, 170])
    X = np.random.default_rng(0).normal(size=(len(y), 4)) + np.eye(4)[y] / 2
    kept = [np.bincount(edit.fit_resample(X[:-n], y[:-n])[1]) for n in range(1, 111)]
    assert np.abs(np.diff(kept, axis=0)).max() <= 8
    like = kept[68]  # Of 100 rows and 101.
    assert abs(like[0] - like[-1]) <= 10
    assert min(like) >= 48


def test_rng_links_distant_clusters():
    X, y = imbalanced(3, 2, rows=600)
    X = X / 100 + 50 * np.random.default_rng(0).normal(size=(8, 3))[np.arange(400) // 50]
    expected = editing.kept_by_the_paper(y, editing.rng(X, y))
    assert_array_equal(lpdcs.RNGFilter().fit(X, y).sample_indices_, expected)


def test_enn_keeps_what_imbalanced_learn_keeps():
    X, y = imbalanced(4, 2)
    theirs = EditedNearestNeighbours().fit_resample(X, y)[0]
    assert sorted(map(tuple, lpdcs.ENNFilter().fit_resample(X, y)[0])) == sorted(map(tuple, theirs))


@pytest.mark.parametrize("edit", [lpdcs.ENNFilter(), lpdcs.RNGFilter()])
class TestBothFilters:
    def test_no_class_is_emptied(self, edit):
        assert len(edit.fit_resample(np.arange(9)[:, None], [0, 1] * 4 + [0])[1]) == 9

    def test_frames_stay_frames(self, edit):
        X, y, _ = overlapping()
        frame, labels = (
            pd.DataFrame(X, index=np.arange(200) + 7),
            pd.Series(y).map({0: "a", 1: "b"}),
        )
        kept, kept_labels = edit.fit_resample(frame, labels)
        assert kept.equals(frame.iloc[edit.sample_indices_])
        assert kept_labels.equals(labels.iloc[edit.sample_indices_])

    def test_in_a_pipeline(self, edit):
        X, y, _ = overlapping()
        pipeline = make_pipeline(edit, KNeighborsClassifier()).fit(X, y)
        assert pipeline[-1].n_samples_fit_ == len(edit.fit(X, y).sample_indices_) < len(X)

    def test_many_copies(self, edit):
        y = (np.arange(300_000) % 10 == 9).astype(int)
        assert len(edit.fit(np.zeros((300_000, 2)), y).sample_indices_) == 300_000

    def test_nan(self, edit):
        with pytest.raises(ValueError, match="NaN"):
            edit.fit([[0], [np.nan]], [0, 1])
