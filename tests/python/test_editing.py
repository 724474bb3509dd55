import lpdcs
import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import EditedNearestNeighbours
from numpy.testing import assert_array_equal
from reference import editing, neighbors
from sklearn.neighbors import KNeighborsClassifier
from support import overlapping


@pytest.fixture(params=[(2, 2, None), (8, 3, None), (30, 2, None), (2, 3, 0), (5, 4, 0), (3, 2, 1)])
def data(request):
    features, classes, decimals = request.param
    X, y, _ = overlapping(301, features, classes, seed=features)
    return X if decimals is None else X.round(decimals), y


@pytest.mark.parametrize("k", [1, 7, 10**9])
def test_kdn(data, k):
    assert_array_equal(lpdcs.kdn(*data, k), neighbors.kdn(*data, k))


def test_a_row_is_left_out_by_index():
    assert lpdcs.kdn([[0], [0], [5], [5]], list("abab"), k=1).tolist() == [1, 1, 1, 1]


def test_kdn_of_one_row():
    assert lpdcs.kdn([[1.0]], ["a"]).tolist() == [0]


@pytest.mark.parametrize("rule", ["unanimous", "majority"])
@pytest.mark.parametrize("k", [3, 4, 10**9])
def test_enn(data, rule, k):
    assert_array_equal(
        lpdcs.ENNFilter(k, rule).fit(*data).sample_indices_, editing.enn(*data, k, rule)
    )


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_rng(data, n_jobs, kernel):
    assert_array_equal(lpdcs.RNGFilter(n_jobs).fit(*data).sample_indices_, editing.rng(*data))


def test_rng_links_distant_clusters():
    X, y, _ = overlapping(400, 3)
    X = X / 100 + 50 * np.random.default_rng(0).normal(size=(8, 3))[np.arange(400) // 50]
    assert_array_equal(lpdcs.RNGFilter().fit(X, y).sample_indices_, editing.rng(X, y))


def test_enn_keeps_what_imbalanced_learn_keeps():
    X, y, _ = overlapping(301)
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
