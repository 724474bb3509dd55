"""The selection methods beside their plain references."""

import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import neighbors, selection
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import SELECTORS, accuracy_rule, diverse_pool, overlapping

METHODS = ["OLA", "LCA", "MCB", "MLA", "Rank", "APriori", "APosteriori", "KNORAE", "KNORAU", "DESP"]
METHODS += ["DESMI", "DESKNN", "RRC", "DESKL", "Exponential", "Logarithmic", "MinimumDifference"]
SCENARIOS = [
    {"k": 7},
    {"k": 7, "dfp": True, "voting": "soft"},
    {"k": 8, "dfp": True, "region": "knne", "dsel_filter": "enn"},
    {"k": 2, "region": "knne"},
    {"k": 70, "dfp": True},
    {"k": None},
]


def answers(pool, X):
    pairs = zip(pool.estimators_, pool.estimators_features_, strict=True)
    shares = np.stack([member.predict_proba(X[:, columns]) for member, columns in pairs], axis=1)
    return shares.argmax(axis=2), shares


@pytest.fixture(scope="module", params=[2, 3])
def problem(request):
    X, y, Q = overlapping(130, 5, request.param, queries=12)
    return diverse_pool(X, y, 11), X, y, Q


def regions(pool, X, y, Q, k=7, region="knn", dsel_filter=None, **_):
    Z, queries = neighbors.standardize(X, Q)
    kept = lpdcs.ENNFilter().fit(Z, y).sample_indices_ if dsel_filter else np.arange(len(y))
    said, shares = answers(pool, X)
    for query, votes in zip(queries, answers(pool, Q)[0], strict=True):
        if region == "knne":
            rows = kept[neighbors.equal_region(Z[kept], y[kept], query, k)]
        else:
            rows = kept[neighbors.ranked(Z[kept], query)[:k]]
        distances = np.linalg.norm(Z[rows] - query, axis=1)
        yield rows, selection.Region(y[rows], distances, said[rows], shares[rows], votes)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("options", SCENARIOS, ids=str)
def test_equals_the_reference(method, options, problem):
    pool, X, y, Q = problem
    model = getattr(lpdcs, method)(pool, **options)
    if "selection_method" in model.get_params():
        model.set_params(selection_method="best")
    records = model.fit(X, y).explain(Q)
    cases = zip(records, regions(*problem, **options), answers(pool, Q)[1], strict=True)
    for record, (rows, region), shares in cases:
        assert_array_equal(record.neighbors, rows[: len(record.neighbors)])
        assert_allclose(record.competences, region.competences(method), atol=1e-9)
        alive = selection.survivors(region.hits, region.truth) | (not options.get("dfp"))
        weights = np.ones(len(alive))
        if len(set(region.votes)) > 1:
            assert_array_equal(record.pruned, np.flatnonzero(~alive))
            chosen = selection.selected(method, region, record.competences, alive)
            weights = np.isin(np.arange(len(alive)), chosen).astype(float)
            if method == "KNORAU" and record.competences[chosen].any():
                weights *= record.competences
        ballots = shares if options.get("voting") else np.eye(region.classes)[region.votes]
        assert_allclose(record.probabilities, weights @ ballots / weights.sum())


@pytest.mark.skipif(len(lpdcs.available_kernels()) < 2, reason="there is one kernel")
def test_kernels_and_threads_change_nothing(make_classifier):
    X, y, Q = overlapping(300, 9, 3, queries=700)
    results = []
    for n_jobs, kernel in enumerate(lpdcs.available_kernels()[::-1], start=1):
        lpdcs.use_kernel(kernel)
        results.append(make_classifier(n_jobs=n_jobs).fit(X, y).predict_proba(Q))
        assert_array_equal(results[-1], results[0])


@pytest.mark.parametrize("classes", [2, 7])
def test_a_large_fit_and_batch_equal_small_ones(classes):
    """Large enough for threads to build whole classes, and for a batch to be reordered."""
    X, y, Q = overlapping(180_000, 3, classes, queries=3000)
    for model in (lpdcs.LocalPoolClassifier(region="knne"), SELECTORS["FireDESClassifier"]()):
        model.fit(X, y)
        expected = [model.predict_proba(part) for part in np.split(Q, 20)]
        assert_array_equal(
            model.set_params(n_jobs=2).fit(X, y).predict_proba(Q), np.vstack(expected)
        )


@pytest.mark.parametrize("metric", ["Q", "ratio"])
@pytest.mark.parametrize("sign", [1, -1])
def test_des_knn_diversity(metric, sign, problem):
    pool, X, y, Q = problem
    model = lpdcs.DESKNN(pool, metric=metric, pct_accuracy=1, more_diverse=sign > 0).fit(X, y)
    for record, (_, region) in zip(model.explain(Q), regions(*problem), strict=True):
        diversity = sign * np.array([region.diversity(member, metric) for member in range(11)])
        if record.route == "selection":
            assert_allclose(np.sort(diversity[record.selected]), np.sort(diversity)[-4:])


def test_diff_draws_among_the_nearly_best(problem):
    pool, X, y, Q = problem
    picks = set()
    for seed in range(8):
        model = lpdcs.APriori(pool, random_state=seed).fit(X, y)
        for row, record in enumerate(model.explain(Q)):
            if record.route == "selection":
                (member,) = record.selected
                assert record.competences.max() - record.competences[member] < 0.1
                picks.add((row, member))
    assert len(picks) > len({row for row, _ in picks})


def test_clusters_use_the_des_knn_rule(problem):
    pool, X, y, Q = problem
    clustered = lpdcs.DESClustering(pool, n_clusters=1, pct_diversity=0.3).fit(X, y)
    whole = lpdcs.DESKNN(pool, k=None).fit(X, y)
    assert_array_equal(clustered.predict_proba(Q), whole.predict_proba(Q))


@pytest.mark.parametrize("scoring", [None, "neg_log_loss"])
def test_single_best(scoring, problem):
    pool, X, y, Q = problem
    said, shares = answers(pool, X)
    scores = np.log(shares[np.arange(len(y)), :, y]) if scoring else said == y[:, None]
    model = lpdcs.StaticSelection(pool, pct_classifiers=0, scoring=scoring).fit(X, y)
    assert_array_equal(model.predict(Q), answers(pool, Q)[0][:, scores.mean(axis=0).argmax()])


def test_built_in_meta_classifier_is_naive_bayes(problem):
    pool, X, y, Q = problem
    binned = FunctionTransformer(lambda F: np.digitize(F, np.linspace(0.1, 1, 10)))
    theirs = lpdcs.METADES(pool, meta_classifier=make_pipeline(binned, MultinomialNB()))
    ours = lpdcs.METADES(pool, meta_classifier="multinomial")
    for a, b in zip(*(m.fit(X, y).explain(Q) for m in (ours, theirs)), strict=True):
        assert_allclose(a.competences, b.competences)


def test_meta_classifier_is_cloned_unless_fitted(problem):
    pool, X, y, _ = problem
    given = LogisticRegression()
    fitted = lpdcs.METADES(pool, meta_classifier=given).fit(X, y).meta_classifier_
    assert not hasattr(given, "coef_")
    before = fitted.coef_.copy()
    lpdcs.METADES(pool, meta_classifier=fitted).fit(X[:50], y[:50])
    assert_array_equal(fitted.coef_, before)


def test_oracle_competence_predicts_hits():
    X, y, Q = overlapping(400, 5, queries=200)
    records = lpdcs.METADESOracle(diverse_pool(X, y), random_state=0).fit(X, y).explain(Q)
    right = np.array([record.votes for record in records]) == (np.arange(200) % 2)[:, None]
    competences = np.array([record.competences for record in records])
    assert competences[right].mean() > competences[~right].mean() + 0.05


@pytest.mark.parametrize("options", SCENARIOS[:3], ids=str)
def test_a_custom_rule_shares_the_flow(options, problem):
    pool, X, y, Q = problem
    for built_in, extra in ((lpdcs.OLA, {}), (lpdcs.DESP, {"selection_threshold": 0.6})):
        custom = lpdcs.CustomSelection(pool, competence=accuracy_rule, **options, **extra)
        expected = built_in(pool, **options, **extra).fit(X, y).predict_proba(Q)
        assert_array_equal(custom.fit(X, y).predict_proba(Q), expected)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [(lambda r: r.distances, "must have shape"), (lambda r: accuracy_rule(r) * np.nan, "NaN")],
)
def test_a_bad_custom_rule_is_named(rule, cause, problem):
    pool, X, y, Q = problem
    with pytest.raises(ValueError, match=cause):
        lpdcs.CustomSelection(pool, competence=rule).fit(X, y).predict(Q)


def test_fire_des_is_the_three_switches():
    X, y, Q = overlapping()
    spelled = lpdcs.KNORAU(dfp=True, region="knne", dsel_filter=lpdcs.ENNFilter(), random_state=3)
    short = lpdcs.FireDESClassifier(method="knora-u", random_state=3)
    assert_array_equal(short.fit(X, y).predict_proba(Q), spelled.fit(X, y).predict_proba(Q))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            ("OLA", {name: value})
            for name, value in {
                "k": 0,
                "region": "auto",
                "dfp": "no",
                "dsel_filter": "smote",
                "hardness_threshold": 2,
                "voting": "loud",
                "dsel_size": 1.5,
                "space": 3,
                "random_state": "seed",
                "selection_method": "worst",
            }.items()
        ),
        ("FireDESClassifier", {"method": "custom"}),
        ("DESKNN", {"metric": "df"}),
        ("DESClustering", {"n_clusters": 0}),
        ("StaticSelection", {"pct_classifiers": 2}),
        ("StaticSelection", {"scoring": "nope"}),
        ("METADES", {"Kp": 0}),
        ("CustomSelection", {"competence": None}),
    ],
    ids=str,
)
def test_bad_parameters_are_named(name, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        SELECTORS[name](**options).fit(*overlapping()[:2])
