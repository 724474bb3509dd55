"""Very many levels, very long text, and very many or very deep trees."""

import sys
from textwrap import dedent

import lpdcs
import numpy as np
import pandas as pd
import pytest
from lpdcs._pools.readers import trees
from numpy.testing import assert_array_equal
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from support import overlapping
from test_process import run

X, y, Q = overlapping()
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def capped(set_up, call, megabytes=100):
    """What the call prints, or the ValueError that it raises, with this much memory to spare."""
    return run(
        f"import pandas as pd\n{dedent(set_up)}\n"
        f"limit = memory('VmSize') + {megabytes} * 2**20\n"
        "resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))\n"
        f"try:\n    {call}\nexcept ValueError as error:\n    print(error)"
    )


@pytest.mark.parametrize(
    ("rows", "labels", "error"),
    [
        ([[1, "a"], [2, "b" * 10_000_001]], [0, 1], "column 1 .* 10000001 bytes in row 1"),
        (X[:2], ["a", "b" * 10_001], "a label of y has 10001 bytes; the limit is 10000"),
        (pd.DataFrame({"a": [0, 1], "b" * 10_001: 0}), [0, 1], "the name of column 1 has 10001"),
    ],
    ids=["cell", "label", "name"],
)
def test_long_text_is_refused(make_classifier, rows, labels, error):
    with pytest.raises(ValueError, match=error):
        make_classifier().fit(rows, labels)


@on_linux
def test_it_is_refused_before_it_is_copied():
    set_up = (
        "X = pd.DataFrame({'essay': np.array(['a', 'b' * 10**8], object)[y * 1]}, dtype=object)"
    )
    said = capped(set_up, "lpdcs.LocalPoolClassifier().fit(X, y)", 50)
    assert "column 'essay' has a text of 100000000 bytes" in said


@on_linux
def test_one_long_text_does_not_pad_the_others():
    set_up = """
        rows = [[i, 'a'] for i in range(20_000)] + [[-9, 'b' * 10**7]] * 9
        labels = ['c'] * 20_000 + ['d' * 10_000] * 9
    """
    call = "print(len(lpdcs.LocalPoolClassifier().fit(rows, labels).predict(rows)[-1]))"
    assert capped(set_up, call) == "10000"


def test_long_categories_are_told_apart_in_a_file_too(tmp_path):
    # More than the engine remembers by address, and alike but for the middle.
    texts = [f"{'x' * 500}{level:03}{'x' * 500}" for level in range(400)]
    codes = np.arange(4000) % 400
    long, short = (
        pd.DataFrame({"n" * 10_000: pd.Categorical.from_codes(codes, own)})
        for own in (texts, [text.strip("x") for text in texts])
    )
    labels = np.where(codes % 3 == 0, "a" * 10_000, "b").astype(object)
    lpdcs.LocalPoolClassifier().fit(long, labels).save(tmp_path / "model")
    expected = lpdcs.LocalPoolClassifier().fit(short, labels).predict_proba(short[:500])
    assert_array_equal(lpdcs.load(tmp_path / "model").predict_proba(long[:500]), expected)


def test_a_few_rows_of_a_categorical_with_many_levels():
    levels = pd.Series(np.arange(20_000)).astype(str)
    table = pd.DataFrame({"x": X[:, 0], "c": pd.Categorical.from_codes(y - 1, levels)})
    model = lpdcs.LocalPoolClassifier().fit(table, y)
    assert_array_equal(model.encode(table[:3]), model.encode(table[:3].astype({"c": object})))


def test_at_predict_any_text_is_just_unseen():
    table = pd.DataFrame({"x": X[:, 0], "c": np.where(y, "a", "b")})
    model = lpdcs.LocalPoolClassifier().fit(table, y)
    assert_array_equal(*(model.predict_proba_one([0, text]) for text in ("z", "z" * 20_000_000)))


@on_linux
@pytest.mark.parametrize(
    "column", ["pa.array(codes).cast(pa.string())", "pa.DictionaryArray.from_arrays(codes, codes)"]
)
def test_too_many_levels_are_refused(column):
    pytest.importorskip("pyarrow")
    set_up = f"""
        import pyarrow as pa
        codes = np.arange(10_000_002).clip(1)
        table, labels = pa.table({{'user': {column}}}), codes % 2 == 0
    """
    said = capped(set_up, "lpdcs.LocalPoolClassifier().fit(table, labels)", 2500)
    assert "column 'user' has more than 10000000 categories" in said


@on_linux
def test_too_large_a_forest_stays_in_python_without_being_read():
    set_up = """
        from sklearn.ensemble import RandomForestClassifier
        noise = rng.normal(size=(50_000, 5)), rng.random(50_000) < 0.5
        forest = RandomForestClassifier(1, max_features=1).fit(*noise)
        forest.n_estimators = 50_000_000 // forest[0].tree_.node_count + 1
        forest.estimators_ *= forest.n_estimators
        model = lpdcs.KNORAU([forest])
    """
    call = "print(model.fit(X[:9], y[:9]).python_members_[0])"
    assert capped(set_up, call) == "it has more than 50,000,000 nodes, the limit for a copy"


@on_linux
def test_sparse_rows_are_not_written_out_past_the_limit():
    set_up = """
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder
        codes = np.arange(40_000)[:, None] // 2
        member = make_pipeline(OneHotEncoder(), KNeighborsClassifier()).fit(codes, codes[:, 0] % 2)
    """
    call = "print(lpdcs.KNORAU([member]).fit(codes[:20], np.arange(20) % 2).python_members_[0])"
    assert "800,000,000 numbers once written out" in capped(set_up, call, 300)


@on_linux
def test_many_members_of_many_classes_are_checked_in_little_memory():
    set_up = """
        from copy import copy
        from sklearn.tree import DecisionTreeClassifier
        y = np.arange(2000) % 500
        pool = [DecisionTreeClassifier(max_depth=1).fit(X, y)] * 400
        pool[7] = copy(pool[7])
        pool[7]._validate_X_predict = lambda X, check_input: -X.astype(np.float32)
    """
    call = "print(*lpdcs.KNORAU(pool).fit(X, y).python_members_)"
    assert capped(set_up, call) == "7"


def foreign(package, name, **parameters):
    return lambda: getattr(pytest.importorskip(package), name)(n_estimators=6, **parameters)


@pytest.mark.parametrize("limit", ["TREES", "NODES"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: RandomForestClassifier(6),
        lambda: GradientBoostingClassifier(n_estimators=6),
        lambda: HistGradientBoostingClassifier(max_iter=6),
        foreign("lightgbm", "LGBMClassifier", n_jobs=1, verbose=-1),
        foreign("xgboost", "XGBClassifier", n_jobs=1),
        foreign("catboost", "CatBoostClassifier", verbose=0, allow_writing_files=False),
    ],
)
def test_every_library_meets_the_limits_on_trees(make, limit, monkeypatch):
    member = make().fit(X, y)
    model = lpdcs.KNORAU([member])
    monkeypatch.setattr(trees, "_MOST_TREES", 6)
    assert model.fit(Q, y[: len(Q)]).python_members_ == {}
    monkeypatch.setattr(trees, f"_MOST_{limit}", 5)
    assert f"more than 5 {limit.lower()}" in model.fit(Q, y[: len(Q)]).python_members_[0]
    assert_array_equal(model.predict(Q), np.ravel(member.predict(Q)))


def ladder(depth):
    """A tree that says whether a whole number is odd, by ruling out one number at each level."""
    model = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    (cls, arguments, state), splits = model.tree_.__reduce__(), 2 * np.arange(depth)
    model.tree_ = cls(*arguments)
    nodes = np.repeat(state["nodes"][1:2], 2 * depth + 1)
    nodes[splits] = state["nodes"][0]
    nodes["left_child"][splits], nodes["right_child"][splits] = splits + 1, splits + 2
    nodes["feature"][splits], nodes["threshold"][splits] = 0, np.arange(depth) + 0.5
    values = np.eye(2)[np.arange(len(nodes)) // 2 % 2, None]
    model.tree_.__setstate__(
        {"max_depth": depth, "node_count": len(nodes), "nodes": nodes, "values": values}
    )
    return model


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_tree_may_be_of_any_depth(is_wrapped, tmp_path):
    numbers = np.r_[0:40, 299_960:300_000]
    rows, member = numbers[:, None].astype(float), ladder(300_000)
    if is_wrapped:
        member = VotingClassifier([("tree", FrozenEstimator(member))]).fit(rows, numbers % 2)
    lpdcs.StaticSelection([member]).fit(rows, numbers // 2 % 2).save(tmp_path / "model")
    model = lpdcs.load(tmp_path / "model")
    assert_array_equal(model.predict(rows), numbers % 2)
    assert model.predict_one(rows[-1]) == 1


def test_wrappers_past_the_limit_stay_in_python():
    member = GaussianNB().fit(X, y)
    for _ in range(8):
        member = VotingClassifier([("inner", FrozenEstimator(member))]).fit(X, y)
    model = lpdcs.KNORAU([member]).fit(X, y)
    assert "nested at most 8 deep" in model.python_members_[0]
    assert_array_equal(model.predict(Q), member.predict(Q))
