"""Each kind of model that the engine copies answers as the real library does."""

import pickle
import re

import lpdcs
import numpy as np
import pandas as pd
import pytest
from lpdcs._pools.training import seeded
from sklearn import __version__ as sklearn_version
from sklearn import naive_bayes, preprocessing
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.fixes import parse_version
from support import customers, overlapping, run_python

pytestmark = pytest.mark.filterwarnings("ignore")
both_class_counts = pytest.mark.parametrize("classes", [2, 4])
SKLEARN = parse_version(sklearn_version).release[:2]


def assert_copied(original, X, y, queries):
    """A pool of one answers as its member does."""
    model = lpdcs.StaticSelection([original]).fit(X, y)
    assert model.python_members_ == {}
    np.testing.assert_array_equal(model.predict(queries), np.ravel(original.predict(queries)))
    if hasattr(original, "predict_proba"):
        shares = model.set_params(voting="soft").fit(X, y).predict_proba(queries)
        np.testing.assert_allclose(shares, original.predict_proba(queries), rtol=0, atol=1e-6)
        np.testing.assert_array_equal(model.predict_proba(queries[:9]), shares[:9])


def with_gaps(X, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < 0.1, np.nan, X)


def around(thresholds, rows):
    """Rows with one cell at a threshold, or one step of either precision beside it."""
    columns, values = map(np.array, zip(*thresholds[:150], strict=True))
    singles = values.astype(np.float32)
    above, below = (np.nextafter(singles, np.float32(way)).astype(float) for way in (9e9, -9e9))
    centers = np.array(
        [values, singles, above, below, (singles + above) / 2, (singles + below) / 2]
    )
    cells = np.concatenate([centers, np.nextafter(centers, 9e9), np.nextafter(centers, -9e9)])
    queries = np.resize(rows, (cells.size, rows.shape[1]))
    queries[np.arange(cells.size), np.tile(columns, len(cells))] = cells.ravel()
    return queries


def tree_thresholds(model):
    trees = [own.tree_ for own in np.ravel(getattr(model, "estimators_", [model]))[:3]]
    return [
        pair for t in trees for pair in zip(t.feature, t.threshold, strict=True) if pair[0] >= 0
    ]


def histogram_thresholds(model):
    nodes = np.concatenate([own[0].nodes for own in model._predictors])
    return nodes[nodes["is_leaf"] == 0][["feature_idx", "num_threshold"]].tolist()


def lightgbm_thresholds(model):
    splits = model.booster_.trees_to_dataframe().dropna(subset="threshold")
    return [(int(s.split_feature[7:]), s.threshold) for s in splits.itertuples()]


def xgboost_thresholds(model):
    splits = model.get_booster().trees_to_dataframe().dropna(subset="Split")
    return [(int(s.Feature[1:]), s.Split) for s in splits.itertuples()]


def catboost_thresholds(model):
    return [(at, border) for at, own in model.get_borders().items() for border in own[::4]]


def lightgbm(**options):
    fixed = {"n_estimators": 40, "min_child_samples": 4, "verbose": -1, "n_jobs": 1}
    return pytest.importorskip("lightgbm").LGBMClassifier(**fixed | options)


def xgboost(**options):
    return pytest.importorskip("xgboost").XGBClassifier(
        **{"n_estimators": 40, "n_jobs": 1} | options
    )


def catboost(**options):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return pytest.importorskip("catboost").CatBoostClassifier(40, **quiet, **options)


# The model, how to list its thresholds, and whether it takes gaps.
TREES = {
    "lightgbm": (lightgbm, lightgbm_thresholds, True),
    "lightgbm forest": (
        lambda: lightgbm(boosting_type="rf", subsample=0.6, subsample_freq=1),
        lightgbm_thresholds,
        True,
    ),
    "lightgbm dart": (
        lambda: lightgbm(boosting_type="dart", sigmoid=0.7),
        lightgbm_thresholds,
        True,
    ),
    "xgboost": (xgboost, xgboost_thresholds, True),
    "xgboost pruned": (lambda: xgboost(tree_method="exact", gamma=3), xgboost_thresholds, True),
    "xgboost forest": (
        lambda: xgboost(n_estimators=4, num_parallel_tree=3, missing=0),
        xgboost_thresholds,
        True,
    ),
    "catboost": (catboost, catboost_thresholds, True),
    "catboost by leaves": (
        lambda: catboost(grow_policy="Lossguide", nan_mode="Max"),
        catboost_thresholds,
        True,
    ),
    "histogram": (lambda: HistGradientBoostingClassifier(max_iter=15), histogram_thresholds, True),
    "gradient": (lambda: GradientBoostingClassifier(n_estimators=20), tree_thresholds, False),
    "adaboost": (lambda: AdaBoostClassifier(n_estimators=20), tree_thresholds, False),
    "tree": (DecisionTreeClassifier, tree_thresholds, True),
    "forest": (lambda: RandomForestClassifier(10), tree_thresholds, True),
    "extra trees": (lambda: ExtraTreesClassifier(10), tree_thresholds, True),
}


@both_class_counts
@pytest.mark.parametrize("name", TREES)
def test_trees_split_as_their_library_does(name, classes):
    make, thresholds, takes_gaps = TREES[name]
    X, y, queries = overlapping(700, 5, classes)
    X[:, 3] = X[:, 3].round()
    if takes_gaps:
        # The first column has its first gap in a query.
        X[:, 1:], queries = with_gaps(X[:, 1:]), with_gaps(queries)
    model = make().set_params(random_state=0).fit(X, y)
    finite = [pair for pair in thresholds(model) if abs(pair[1]) < 1e30]
    assert_copied(model, X, y, np.vstack([queries, around(finite, queries)]))


@pytest.mark.parametrize("make", [lightgbm, xgboost, catboost])
def test_boosters_stop_at_their_best_iteration(make):
    X, y, queries = overlapping(400, 5, 3)
    model = make(learning_rate=0.9, early_stopping_rounds=5)
    model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])])
    assert getattr(model, "best_iteration_", None) or model.best_iteration < 30
    assert_copied(model, X, y, queries)


def table(classes, rows=900, levels=40):
    """(X, y, queries) with text, numbered categories and gaps. The queries hold unseen values."""
    rng = np.random.default_rng(classes)
    town, plan, size = (
        rng.integers(levels, size=rows),
        rng.integers(4, size=rows),
        rng.normal(size=rows),
    )
    y = (town * 7 % 5 + plan + (size > 0) + (rng.random(rows) < 0.1)) % classes
    town[-20:], plan[-30:-10] = levels, 7
    frame = pd.DataFrame(
        {
            "size": size,
            "town": [f"t{n}" for n in town],
            "plan": 10 * plan,
            "age": rng.normal(40, 9, rows),
        }
    )
    frame = frame.astype({"town": "category", "plan": "category"}).mask(
        rng.random(frame.shape) < 0.05
    )
    known = frame[:-200].apply(
        lambda c: c.cat.remove_unused_categories() if c.dtype == "category" else c
    )
    return known, y[:-200], frame[-200:]


def categorical_tree(cls, **options):
    if SKLEARN < (1, 10):
        pytest.skip("trees have categories since scikit-learn 1.10")
    return cls(categorical_features="from_dtype", random_state=0, **options)


def encoded(encoder, model, **options):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (encoder, ["town", "plan"]), (numbers, ["age", "size"]), **options
    )
    return make_pipeline(columns, model)


def one_hot(**options):
    return OneHotEncoder(**{"handle_unknown": "ignore"} | options)


ON_TABLES = {
    "lightgbm": lambda: lightgbm(min_data_per_group=3, cat_smooth=1),
    "histogram": lambda: HistGradientBoostingClassifier(max_iter=15, min_samples_leaf=4),
    "extra trees": lambda: categorical_tree(ExtraTreesClassifier, n_estimators=5),
    "one-hot": lambda: encoded(one_hot(), LogisticRegression()),
    "one-hot, dropped": lambda: encoded(
        one_hot(drop="first", sparse_output=False), LogisticRegression()
    ),
    "one-hot, infrequent": lambda: encoded(
        one_hot(handle_unknown="infrequent_if_exist", max_categories=9), SVC()
    ),
    "sparse into xgboost": lambda: encoded(one_hot(), xgboost()),
    "sparse into lightgbm": lambda: encoded(one_hot(), lightgbm()),
    "imputed text": lambda: encoded(
        make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot()), LogisticRegression()
    ),
    "ordinal": lambda: encoded(
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        RandomForestClassifier(5),
    ),
    "target": lambda: encoded(preprocessing.TargetEncoder(), LogisticRegression()),
    "passed through": lambda: make_pipeline(
        make_column_transformer(("drop", ["age"]), remainder="passthrough").set_output(
            transform="pandas"
        ),
        lightgbm(),
    ),
}


@both_class_counts
@pytest.mark.parametrize("name", ON_TABLES)
def test_categories_gaps_and_unseen_values(name, classes):
    X, y, queries = table(classes)
    assert_copied(ON_TABLES[name]().fit(X, y), X, y, queries)


@pytest.mark.parametrize("cls", [DecisionTreeClassifier, RandomForestClassifier])
def test_trees_with_category_sets(cls):
    X, y, queries = table(2)
    assert_copied(categorical_tree(cls).fit(X, y), X, y, queries)


@both_class_counts
def test_xgboost_with_categories(classes):
    X, y, _ = table(classes, 2000, levels=300)
    assert_copied(xgboost(enable_categorical=True).fit(X[:1500], y[:1500]), X, y, X[1500:])


@both_class_counts
@pytest.mark.parametrize(
    "model",
    [
        encoded(one_hot(), LogisticRegression()),
        encoded(one_hot(drop="first"), MLPClassifier(11, max_iter=5)),
        make_pipeline(
            make_column_transformer(("passthrough", ["town", "plan"])).set_output(
                transform="pandas"
            ),
            one_hot(),
            naive_bayes.MultinomialNB(),
        ),
    ],
    ids=["linear", "layers", "only categories"],
)
def test_one_hot_columns_that_are_never_written_out(model, classes):
    X, y, queries = table(classes, 2000, levels=300)
    assert_copied(clone(model).fit(X, y), X, y, queries)


def test_a_gap_beside_such_columns_is_still_refused():
    X, y, queries = table(2, 2000, levels=300)
    columns = make_column_transformer((one_hot(), ["town"]), ("passthrough", ["age"]))
    X = X.fillna({"age": 0})
    model = lpdcs.StaticSelection([linear_after(columns).fit(X, y)]).fit(X, y)
    with pytest.raises(ValueError, match=r"member 0 .* gap"):
        model.predict(queries.assign(age=np.nan))


def linear_after(*steps):
    return make_pipeline(*steps, LogisticRegression())


def mixed():
    return [
        ("a", naive_bayes.GaussianNB()),
        ("b", RandomForestClassifier(5)),
        ("c", linear_after(StandardScaler())),
    ]


ON_NUMBERS = [
    SVC(),
    SVC(break_ties=True),
    SVC(probability=True),
    SVC(kernel="linear", probability=True),
    SVC(kernel="poly", coef0=1),
    NuSVC(kernel="sigmoid", probability=True),
    *(MLPClassifier((9, 5), activation=own, max_iter=30) for own in ("relu", "tanh", "logistic")),
    naive_bayes.GaussianNB(),
    naive_bayes.BernoulliNB(binarize=0.3),
    make_pipeline(MinMaxScaler(clip=True), naive_bayes.MultinomialNB()),
    make_pipeline(MinMaxScaler(clip=True), naive_bayes.ComplementNB()),
    make_pipeline(MinMaxScaler((0, 3), clip=True), naive_bayes.CategoricalNB()),
    QuadraticDiscriminantAnalysis(),
    KNeighborsClassifier(4),
    KNeighborsClassifier(weights="distance", algorithm="kd_tree"),
    linear_after(preprocessing.RobustScaler(), PCA(3, whiten=True)),
    linear_after(
        preprocessing.MaxAbsScaler(), "passthrough", preprocessing.Normalizer(), SelectKBest(k=2)
    ),
    make_pipeline(StandardScaler(), SGDClassifier(loss="modified_huber")),
    make_pipeline(StandardScaler(), SGDClassifier(loss="log_loss")),
    CalibratedClassifierCV(SVC(), cv=2),
    CalibratedClassifierCV(LinearSVC(), method="isotonic", ensemble=False),
    CalibratedClassifierCV(naive_bayes.GaussianNB(), cv=2),
    CalibratedClassifierCV(AdaBoostClassifier(n_estimators=5), cv=2),
    CalibratedClassifierCV(QuadraticDiscriminantAnalysis(), cv=2),
    *(
        CalibratedClassifierCV(own, method="temperature", cv=2)
        for own in (LinearSVC(), naive_bayes.GaussianNB())
        if SKLEARN >= (1, 8)
    ),
    VotingClassifier(mixed(), voting="soft", weights=[1, 2, 4]),
    VotingClassifier([*mixed(), ("d", SVC())]),
    BaggingClassifier(SVC(), 4, max_features=0.7, bootstrap_features=True),
    BaggingClassifier(KNeighborsClassifier(), 4, max_samples=9),
    BaggingClassifier(n_estimators=4, max_features=0.7),
    AdaBoostClassifier(naive_bayes.GaussianNB(), n_estimators=4),
    GridSearchCV(linear_after(StandardScaler()), {"logisticregression__C": [0.1, 1]}, cv=2),
]


@both_class_counts
@pytest.mark.parametrize("model", ON_NUMBERS, ids=lambda model: type(model).__name__)
def test_models_of_numbers(model, classes):
    X, y, queries = overlapping(240, 5, classes, queries=300)
    names = np.array(["d", "b", "a", "c"])[y]
    model = seeded(model, 0).fit(X, names)
    assert_copied(model, X, names, np.vstack([queries, X[:20]]))


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
        FixedThresholdClassifier(SVC(), threshold=0.4, pos_label=0),
        FixedThresholdClassifier(KNeighborsClassifier(4), pos_label=0),
        FixedThresholdClassifier(KNeighborsClassifier(4)),
        TunedThresholdClassifierCV(naive_bayes.GaussianNB(), cv=2),
        GradientBoostingClassifier(loss="exponential", n_estimators=9),
    ],
    ids=lambda model: type(model).__name__,
)
def test_models_of_two_classes(model):
    X, y, queries = overlapping(queries=300)
    assert_copied(clone(model).fit(X, y), X, y, queries)


def test_trees_behind_a_scaler_split_at_the_same_values():
    X, y, queries = overlapping(400)
    model = make_pipeline(StandardScaler(), lightgbm()).fit(X, y)
    scaled = around(lightgbm_thresholds(model[-1]), queries)
    assert_copied(model, X, y, model[0].inverse_transform(scaled))


@pytest.mark.parametrize(
    "inner",
    [
        lpdcs.AdaptiveLocalPoolClassifier(),
        lpdcs.KNORAU([lpdcs.LocalPoolClassifier()], random_state=0),
    ],
    ids=repr,
)
def test_our_own_classifiers(inner):
    X, y = customers()
    assert_copied(clone(inner).fit(X[:300], y[:300]), X[300:330], y[300:330], X)


def test_members_know_categories_that_the_selection_set_lacks():
    X, y, queries = table(2)
    pool = [
        ON_TABLES[name]().fit(X[at::2], y[at::2]) for at, name in enumerate(["one-hot", "lightgbm"])
    ]
    pool.append(lpdcs.PerceptronPool(1, random_state=0).fit(X[:60], y[:60])[0])
    model = lpdcs.KNORAU(pool).fit(X[:12], y[:12])
    assert model.python_members_ == {}
    votes = np.array([why.votes for why in model.explain(queries)])
    np.testing.assert_array_equal(votes.T, [member.predict(queries) for member in pool])


@pytest.mark.parametrize(
    "last",
    [RandomForestClassifier(9), BaggingClassifier(LogisticRegression()), lpdcs.PerceptronPool(9)],
    ids=repr,
)
def test_the_steps_of_a_pool_are_copied_once(last, tmp_path):
    X, y, queries = table(4)
    pool = seeded(encoded(one_hot(sparse_output=False), last), 0).fit(X[:500], y[:500])
    lpdcs.KNORAU(pool).fit(X[500:], y[500:]).save(tmp_path / "model")
    votes = np.array([why.votes for why in lpdcs.load(tmp_path / "model").explain(queries)])
    seen = pool[0].transform(queries)
    np.testing.assert_array_equal(
        votes.T, [member.predict(seen) for member in pool[-1].estimators_]
    )


class Hidden:
    """A member that no reader knows."""

    def __init__(self, model):
        self.predict, self.predict_proba = model.predict, model.predict_proba
        self.classes_ = model.classes_


def test_selection_is_the_same_with_copies_and_with_originals(make_selector):
    X, y, queries = overlapping(400, 4, 3)
    pool = [seeded(model, 0).fit(X[:200], y[:200]) for _, model in mixed()]
    pool += [
        MLPClassifier(9, random_state=0).fit(X[:200], y[:200]),
        QuadraticDiscriminantAnalysis().fit(X[:50], y[:50]),
    ]
    ours, theirs = (
        make_selector(pool=own).fit(X[200:], y[200:]) for own in (pool, [*map(Hidden, pool)])
    )
    assert (len(ours.python_members_), len(theirs.python_members_)) == (0, 5)
    np.testing.assert_allclose(
        ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-9
    )


def test_a_loaded_model_needs_none_of_the_libraries(tmp_path):
    X, y, queries = overlapping()
    model = lpdcs.KNORAU([lightgbm(), xgboost(), catboost(), SVC()], random_state=0).fit(X, y)
    model.save(tmp_path / "model")
    said = run_python(f"""
        import sys
        sys.modules.update(lightgbm=None, xgboost=None, catboost=None)
        import lpdcs
        print(lpdcs.load({str(tmp_path / "model")!r}).predict_proba({queries.tolist()}).tolist())
    """)
    assert said == str(model.predict_proba(queries).tolist())


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (DummyClassifier, "no form for DummyClassifier"),
        (lambda: linear_after(preprocessing.SplineTransformer()), "no form for SplineTransformer"),
        (lambda: linear_after(preprocessing.FunctionTransformer(np.tanh)), "runs Python code"),
        (lambda: KNeighborsClassifier(p=1), "not Euclidean"),
        (lambda: lightgbm(linear_tree=True), "linear models"),
        (lambda: xgboost(booster="gblinear"), "gblinear"),
        (lambda: lpdcs.OLA(space=PCA(), random_state=0), "part of it runs in Python"),
    ],
)
def test_what_stays_in_python_says_why(make, reason, tmp_path):
    X, y, queries = overlapping()
    pool = [SVC().fit(X, y), make().fit(X, y)]
    model = pickle.loads(pickle.dumps(lpdcs.KNORAU(pool).fit(X, y)))
    assert list(model.python_members_) == [1]
    assert reason in model.python_members_[1]
    votes = np.array([why.votes for why in model.explain(queries)])
    np.testing.assert_array_equal(votes.T, [member.predict(queries) for member in pool])
    with pytest.raises(ValueError, match=f"member 1.*{reason}.*pickle"):
        model.save(tmp_path / "model")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda scores: scores[:, ::-1], "other labels|probabilities differed"),
        (lambda scores: scores * 1.01, "probabilities differed"),
    ],
)
def test_a_copy_that_differs_is_dropped(change, reason):
    X, y, queries = overlapping()
    member = naive_bayes.GaussianNB().fit(X, y)
    own = member._joint_log_likelihood
    member._joint_log_likelihood = lambda rows: change(own(rows))
    model = lpdcs.StaticSelection([member], voting="soft").fit(X, y)
    assert re.search(reason, model.python_members_[0])
    np.testing.assert_allclose(model.predict_proba(queries), member.predict_proba(queries))


def test_labels_are_checked_though_they_reuse_the_probabilities(monkeypatch):
    X, y, _ = overlapping()
    member, passes = make_pipeline(StandardScaler(), RandomForestClassifier(3)).fit(X, y), []
    stock = RandomForestClassifier.predict_proba
    monkeypatch.setattr(
        RandomForestClassifier, "predict_proba", lambda *given: passes.append(1) or stock(*given)
    )
    assert lpdcs.StaticSelection([member]).fit(X, 1 - y).python_members_ == {}
    assert len(passes) == 1
    monkeypatch.setattr(
        RandomForestClassifier, "predict", lambda self, rows: self.predict_proba(rows).argmin(1)
    )
    assert "other labels" in lpdcs.StaticSelection([member]).fit(X, y).python_members_[0]


def test_none_as_a_category():
    X, y, queries = table(2)
    X, queries = (
        own.astype({"town": object}).replace({"town": {np.nan: None}}) for own in (X, queries)
    )
    model = HistGradientBoostingClassifier(max_iter=9, categorical_features=["town", "plan"])
    assert_copied(model.fit(X, y), X, y, queries)


def test_a_pipeline_that_tells_none_from_nan_stays_in_python():
    X = np.array(["a", "b", np.nan, "a"] * 200, object)[:, None]
    X[1], y = None, np.arange(800) % 2
    member = linear_after(SimpleImputer(strategy="constant"), one_hot()).fit(X, y)
    assert "None" in lpdcs.KNORAU([member]).fit(X, y).python_members_[0]


def test_a_copy_refuses_the_rows_that_its_original_does():
    X, y, queries = overlapping()
    model = lpdcs.StaticSelection([MLPClassifier(max_iter=5).fit(X, y)]).fit(X, y)
    with pytest.raises(ValueError, match=r"member 0 .* gap"):
        model.predict(with_gaps(queries))
    X, y, queries = table(2)
    model = lpdcs.StaticSelection([encoded(OneHotEncoder(), SVC()).fit(X, y)]).fit(X, y)
    with pytest.raises(ValueError, match=r"member 0 .* unknown category"):
        model.predict(queries)


@pytest.mark.parametrize("size", [5, 600])
def test_a_forests_trees_vote_as_themselves(size, kernel):
    X, y, queries = overlapping(3000, 4, 3, queries=size)
    X, queries = with_gaps(X), with_gaps(queries)
    forest = RandomForestClassifier(7, random_state=0).fit(X[300:], y[300:])
    model = lpdcs.StaticSelection(forest, pct_classifiers=1, voting="soft").fit(X[:300], y[:300])
    np.testing.assert_allclose(model.predict_proba(queries), forest.predict_proba(queries))
