"""The same labels as DESlib where it is right, and hand-computed cases where it is not."""

import lpdcs
import numpy as np
import pytest
from deslib import dcs, des, static
from harness import shim_deslib
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from support import Scripted, ScriptedShares, diverse_pool, line, overlapping

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::RuntimeWarning")
BEST = {"selection_method": "best"}
SAME = [
    *((name, {}) for name in ("OLA", "MLA", "Rank", "KNORAE", "KNORAU", "KNOP", "DESP", "RRC")),
    *((name, {}) for name in ("Exponential", "MinimumDifference")),
    ("MCB", BEST),
    ("APriori", BEST),
    ("OLA", {"selection_method": "all"}),
    ("KNORAE", {"voting": "soft"}),
    ("KNORAU", {"voting": "soft"}),
    ("RRC", {"mode": "hybrid", "k": 20}),
]


@pytest.fixture(autouse=True, scope="module")
def _shimmed():
    shim_deslib()


@pytest.fixture(scope="module", params=[2, 3])
def problem(request):
    X, y, Q = overlapping(400, 5, request.param, queries=300)
    return diverse_pool(X[:200], y[:200], 21), X[200:], y[200:], Q


def theirs(name):
    return next(getattr(module, name) for module in (dcs, des, static) if hasattr(module, name))


@pytest.mark.parametrize(("name", "options"), SAME, ids=str)
def test_same_labels(name, options, problem):
    pool, X, y, Q = problem
    ours = getattr(lpdcs, name)(pool, scale=False, **options).fit(X, y).predict(Q)
    assert_array_equal(ours, theirs(name)(pool, **options).fit(X, y).predict(Q))


@pytest.mark.parametrize("name", ["OLA", "KNORAE", "KNORAU"])
@pytest.mark.parametrize(
    ("options", "their_options"),
    [
        ({"hardness_threshold": 0.3}, {"with_IH": True}),
        ({"hardness_threshold": 0.3, "hardness_k": 5}, {"with_IH": True, "safe_k": 5}),
        ({"region": "knne", "k": 6}, {"knne": True, "k": 6}),
    ],
    ids=str,
)
def test_same_labels_over_a_forest(name, options, their_options, problem):
    _, X, y, Q = problem
    forest = RandomForestClassifier(9, max_depth=3, random_state=0).fit(X[:100], y[:100])
    ours = getattr(lpdcs, name)(forest, scale=False, **options).fit(X, y).predict(Q)
    assert_array_equal(ours, theirs(name)(forest, **their_options).fit(X, y).predict(Q))


def test_same_meta_des_when_every_row_trains():
    X, y, Q = overlapping(300, 5, queries=300)
    constants = [DummyClassifier(strategy="constant", constant=c).fit(X, y) for c in (0, 1)]
    pool = [*lpdcs.PerceptronPool(9, random_state=0).fit(X, y), *constants]
    ours = lpdcs.METADES(pool, meta_classifier="multinomial", scale=False).fit(X, y).predict(Q)
    assert_array_equal(ours, des.METADES(pool).fit(X, y).predict(Q))


def test_same_static_and_clustered_choices():
    X, y, Q = overlapping(6000, 5, queries=300)
    pool = diverse_pool(X, y, 10)
    ours = lpdcs.StaticSelection(pool).fit(X, y)
    assert_array_equal(ours.predict(Q), static.StaticSelection(pool).fit(X, y).predict(Q))
    options = {"clustering": KMeans(3, random_state=0), "pct_diversity": 0.3}
    ours = lpdcs.DESClustering(pool, scale=False, **options).fit(X, y)
    assert_array_equal(ours.predict(Q), des.DESClustering(pool, **options).fit(X, y).predict(Q))


def explained(model, y, at=0.0):
    """Rows 0, 1, ... on a line, and a query near its start."""
    return model.set_params(scale=False).fit(line(len(y)), y).explain([[at]])[0]


def test_k_beyond_the_data_uses_every_row():
    assert len(explained(lpdcs.OLA([Scripted([0] * 4)], k=9), [0, 1, 0, 1]).neighbors) == 4


def test_knne_is_sorted_and_takes_what_a_class_has():
    model = lpdcs.OLA([Scripted([0])], k=5, region="knne")
    assert explained(model, [0, 0, 0, 0, 1, 1, 1]).neighbors.tolist() == [0, 1, 2, 4, 5]
    assert explained(model, [0, 0, 0, 0, 1]).neighbors.tolist() == [0, 1, 2, 4]


def test_easy_regions_give_the_shares_that_were_tested():
    model = lpdcs.OLA([Scripted([0]), Scripted([1])], k=7, hardness_k=4, hardness_threshold=0.3)
    record = explained(model, [0, 0, 1, 0, 1, 1, 1])
    assert (record.route, record.probabilities.tolist()) == ("neighbors", [0.75, 0.25])


@pytest.mark.parametrize("name", ["KNORAE", "DESP", "DESKNN", "DESMI", "Rank", "StaticSelection"])
def test_a_pruned_member_never_returns(name):
    pool = [Scripted([1])] * 5 + [Scripted([0, 0, 1, 0, 1])]
    record = explained(getattr(lpdcs, name)(pool, dfp=True), [1, 1, 1, 0, 2, 2, 2])
    assert (record.pruned.tolist(), record.selected.tolist()) == ([0, 1, 2, 3, 4], [5])


def test_lca_and_a_posteriori_are_precisions():
    pool, y = [ScriptedShares([0.9] * 4), ScriptedShares([0.2, 0.6, 0.4, 0.8])], [0, 1, 0, 0]
    assert_allclose(explained(lpdcs.LCA(pool), y).competences, [1 / 4, 1])
    near = 1 / np.array([1, 2, 3, 4])
    second = near @ [0.8, 0, 0.6, 0.2] / (near @ [0.8, 0.4, 0.6, 0.2])
    assert_allclose(
        explained(lpdcs.APosteriori(pool), y, -1).competences, [near[1] / near.sum(), second]
    )


def test_negative_competences_carry_no_weight():
    pool = [ScriptedShares([share] * 3) for share in (0.1, 0.2, 0.7)]
    record = explained(lpdcs.MinimumDifference(pool, mode="weighting", voting="soft"), [1, 1, 1])
    assert_allclose(record.competences, [-0.8, -0.6, 0.4])
    assert_allclose(record.probabilities, [0.3, 0.7])


def test_soft_weighting_divides_by_the_total():
    pool = [ScriptedShares([0.9, 0.9, 0.9]), ScriptedShares([0.2, 0.2, 0.6])]
    record = explained(lpdcs.KNORAU(pool, voting="soft"), [1, 1, 1])
    assert_allclose(record.probabilities[1], (3 * 0.9 + 0.2) / 4)


@pytest.mark.parametrize("metric", ["DF", "Q", "ratio"])
def test_diversity_prefers_the_odd_member(metric):
    pool = [Scripted([0, 0, 1, 1])] * 3 + [Scripted([1, 1, 0, 0]), Scripted([0, 0, 0, 1])]
    model = lpdcs.DESKNN(pool, metric=metric, pct_accuracy=1, pct_diversity=0.2)
    assert explained(model, [0, 0, 0, 0]).selected.tolist() == [3]


def test_des_mi_counts_classes_within_the_region():
    record = explained(lpdcs.DESMI([Scripted([0]), Scripted([1])], k=3), [0, 0, 1] + [0, 1] * 2000)
    common, rare = 2 / (1 + np.exp(1.8)), 1 / (1 + np.exp(0.9))
    assert_allclose(record.competences, np.array([common, rare]) / (common + rare))


@pytest.mark.parametrize(
    "name", ["RRC", "DESKL", "Exponential", "Logarithmic", "MinimumDifference"]
)
@pytest.mark.parametrize("options", [{}, {"k": 3}, {"hardness_threshold": 0.1}], ids=str)
def test_the_nearest_row_rules_a_far_query(name, options):
    pool = [ScriptedShares([0.1, 0.1, 0.9]), ScriptedShares([0.9, 0.9, 0.1])]
    assert explained(getattr(lpdcs, name)(pool, **options), [0, 1, 0], 1e4).selected.tolist() == [1]


def test_des_kl_rewards_confident_hits():
    pool = [ScriptedShares([share] * 2) for share in (0.5, 0.9, 0.1)]
    certainty = 1 + 0.9 * np.log2(0.9) + 0.1 * np.log2(0.1)
    assert_allclose(
        explained(lpdcs.DESKL(pool), [1, 1]).competences, [0, certainty, -certainty], atol=1e-12
    )


def test_logarithmic_selects_what_beats_a_guess():
    pool = [ScriptedShares([share] * 2) for share in (0.4, 0.6, 0.9)]
    record = explained(lpdcs.Logarithmic(pool), [1, 1])
    assert_allclose(record.competences, [-0.2, 0.2, 0.8])
    assert record.selected.tolist() == [1, 2]


class Recorder(DummyClassifier):
    def fit(self, X, y):
        self.features_, self.hits_ = X, y
        return super().fit(X, y)


def test_meta_des_trains_on_rows_without_consensus():
    pool = [ScriptedShares([0.9, 0.9, 0.9, 0.9])] * 2 + [ScriptedShares([0.9, 0.1, 0.9, 0.1])]
    model = lpdcs.METADES(pool, meta_classifier=Recorder()).fit(line(4), [1, 1, 0, 0])
    assert model.meta_classifier_.hits_.tolist() == [1, 1, 0, 0, 0, 1]


def test_meta_des_leaves_a_duplicate_row_out_by_index():
    pool = [ScriptedShares([0.9]), ScriptedShares([0.1])]
    model = lpdcs.METADES(pool, k=1, Kp=1, meta_classifier=Recorder()).fit([[0], [0]], [0, 1])
    seen = model.meta_classifier_
    assert_array_equal(seen.features_[:, 0], 1 - seen.hits_)
    assert_array_equal(seen.features_[:, 3], 1 - seen.hits_)
