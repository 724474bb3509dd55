"""Tables as people hold them: text, categories, dates and gaps, in any container."""

import datetime as dt
import enum
import pickle
import uuid
from decimal import Decimal

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from support import CLASSIFIERS, customers, overlapping, run_python

KINDS = ["number", "text", "text", "code", "number", "number", "time", "instant", "duration"]
Adaptive = lpdcs.AdaptiveLocalPoolClassifier


@pytest.fixture(params=["AdaptiveLocalPoolClassifier", "LocalPoolClassifier", "KNORAU"])
def make(request):
    """One classifier of each kind."""
    return CLASSIFIERS[request.param]


def in_chunks(table):
    arrow = pa.table(table)
    return pa.concat_tables([arrow[:7], arrow[7:8], arrow[8:]])


def in_other_units(table):
    seen = table["seen"].dt.tz_convert("America/Lima").dt.as_unit("ns")
    return table.assign(
        born=table["born"].dt.date, seen=seen, waited=table["waited"].dt.as_unit("ms")
    )


CONTAINERS = {
    "Polars": pl.from_pandas,
    "Polars categories": lambda t: pl.from_pandas(t).cast(
        {"plan": pl.Categorical, "born": pl.Date}
    ),
    "Arrow": pa.table,
    "Arrow in chunks": in_chunks,
    "Arrow dictionaries": lambda t: pa.table(t.astype({"plan": "category", "zip": "category"})),
    "objects": lambda t: t.astype(object),
    "categories": lambda t: t.astype("category"),
    "nullable": lambda t: t.convert_dtypes(),
    "Arrow dtypes": lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
    "other units": in_other_units,
    "as read_csv guesses": lambda t: t.astype({"zip": float, "shop": float, "visits": float}),
    "all text": lambda t: t.astype(object).map(str, na_action="ignore"),
}


def test_every_classifier_takes_a_raw_table(make_classifier, tmp_path):
    table, y = customers()
    model = make_classifier().fit(table[:450], y[:450])
    assert model.column_kinds_ == KINDS
    assert model.score(table[450:], y[450:]) > 0.7
    copies = [pickle.loads(pickle.dumps(model))]
    if not isinstance(model, lpdcs.CustomSelection):
        model.save(tmp_path / "model")
        copies.append(lpdcs.load(tmp_path / "model"))
    expected = model.predict_proba(table[450:])
    for copy in copies:
        assert_array_equal(copy.predict_proba(table[450:]), expected)
        assert_array_equal(copy.predict_proba_one(table.iloc[450].to_dict()), expected[0])


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_value_means_the_same_in_any_container(container, make):
    table, y = customers()
    model, held = make().fit(table, y), CONTAINERS[container](table)
    expected = model.predict_proba(table)
    assert_array_equal(model.predict_proba(held), expected)
    assert_array_equal(model.predict_proba(held[3:40]), expected[3:40])


@pytest.mark.parametrize("container", ["Arrow in chunks", "Arrow dictionaries", "other units"])
def test_any_container_fits_the_same_model(container, make):
    table, y = customers()
    expected = make().fit(table, y).predict_proba(table)
    assert_array_equal(make().fit(CONTAINERS[container](table), y).predict_proba(table), expected)


def test_one_row_in_any_form(make):
    table, y = customers(300)
    model = make().fit(table, y)
    expected = model.predict_proba(table)
    forms = [
        [dict(reversed(row.items())) for row in table.to_dict("records")],
        pl.from_pandas(table).rows(named=True),
        pa.table(table).to_pylist(),
        list(table.itertuples(index=False)),
        list(table.to_numpy()),
        [row for _, row in table.iterrows()],
    ]
    for rows in forms:
        assert_array_equal([model.predict_proba_one(row) for row in rows], expected)
        assert model.predict_one(rows[0]) == model.classes_[expected[0].argmax()]


def test_a_dict_needs_exactly_the_columns(make):
    table, y = customers(100)
    model, row = make().fit(table, y), table.iloc[0].to_dict()
    with pytest.raises(ValueError, match=r"lacks \[\], and has the unknown \['Age'\]"):
        model.predict_one(row | {"Age": 3})
    row["Age"] = row.pop("age")
    with pytest.raises(ValueError, match=r"lacks \['age'\]"):
        model.predict_one(row)


DAYS = pd.Series(pd.date_range("1969-06-01", periods=400))
SPANS = DAYS - DAYS[200]
ORDERED = {
    "zoned": DAYS.dt.tz_localize("UTC"),
    "dates": DAYS.dt.date,
    "periods": DAYS.dt.to_period("D"),
    "date32": DAYS.dt.date.astype("date32[pyarrow]"),
    "timestamps": DAYS.astype("timestamp[us][pyarrow]"),
    "categories of dates": DAYS.astype("category"),
    "NumPy scalars": pd.Series([*DAYS.to_numpy("M8[D]")], dtype=object),
    "durations": SPANS,
    "timedeltas": pd.Series([span.to_pytimedelta() for span in SPANS], dtype=object),
    "nanoseconds": pd.Series(np.arange(400).astype("m8[ns]")),
    "times of day": pd.Series([dt.time(n // 60, n % 60) for n in range(400)]),
    "decimals": pd.Series([Decimal(n) / 10 for n in range(400)]),
    "sparse": pd.Series(pd.arrays.SparseArray(np.arange(400.0))),
}


@pytest.mark.parametrize("kind", ORDERED)
def test_every_kind_of_date_and_quantity_keeps_its_order(kind):
    table, y = ORDERED[kind].to_frame("it"), np.arange(400) >= 200
    model = lpdcs.LocalPoolClassifier().fit(table[::2], y[::2])
    steps = np.diff(model.encode(table)[:, 0])
    assert_allclose(steps, steps[0], rtol=1e-6)
    assert model.score(table[1::2], y[1::2]) > 0.99


class Plan(enum.Enum):
    BASIC = 1
    PRO = 2


@pytest.mark.parametrize(
    "levels",
    [
        ["1", "01", "1.0", "001"],
        ["é", "\ud800", "中", "a" * 100_000],
        [b"a", b"\xff"],
        [*Plan],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
        pd.Categorical([2**60, 2**60 + 1, None]),
        pd.Categorical([1, "a", 2.5]),
        pd.Categorical([True, False, None]),
        pd.cut([1, 2, 3], 3),
    ],
    ids=lambda levels: ascii(levels[0]),
)
def test_each_category_is_its_own(levels, tmp_path):
    y = np.arange(60) % len(levels)
    column = levels[y] if isinstance(levels, pd.Categorical) else np.array(levels, object)[y]
    table = pd.Series(column, dtype=column.dtype).to_frame("it")
    lpdcs.LocalPoolClassifier().fit(table, y).save(tmp_path / "model")
    assert_array_equal(lpdcs.load(tmp_path / "model").predict(table), y)


def test_arrays_and_lists_of_raw_values(make):
    rows = [[1.5, "a"], [2.5, "b"], [None, "a"], [4, None]] * 10
    expected = make().fit(pd.DataFrame(rows), [0, 1, 0, 1] * 10).predict_proba(pd.DataFrame(rows))
    for X in (rows, np.array(rows, object)):
        model = make().fit(X, [0, 1, 0, 1] * 10)
        assert model.column_kinds_ == ["number", "text"]
        assert_array_equal(model.predict_proba(X), expected)
    for X in (np.array([["1"], ["2"]]), np.array([["2020"], ["2021"]], "M8[Y]")):
        assert make().fit(X.repeat(10, 0), [0] * 10 + [1] * 10).predict(X).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("fitted", "arrives", "message"),
    [
        ([1.5, 2], "n/a", "held numbers at fit, but row 0 has the text 'n/a'. Convert"),
        ([1.5, 2], DAYS[0], "held numbers at fit, but row 0 has a date"),
        (["1", "01"], 1, "could mean several of its categories. Read it as text"),
        (["2020-01-01", "x"], DAYS[0], "held text at fit.*Write it as text"),
        (DAYS[:2], 1.7e9, "has the number.*Pass a date"),
        (DAYS[:2], "01/02/2024", "ISO 8601"),
        (DAYS[:2], ORDERED["zoned"][0], "Remove its time zone"),
        (ORDERED["zoned"][:2], DAYS[0], "Give it a time zone"),
        (SPANS[:2], 3, "Pass a duration"),
    ],
)
def test_what_is_ambiguous_names_the_column_and_the_remedy(fitted, arrives, message):
    model = Adaptive().fit(pd.DataFrame({"z": [0.0, 1], "it": fitted}), [0, 1])
    row = {"z": 0.5, "it": arrives}
    for call, value in [
        (model.predict_one, row),
        (model.predict, pd.DataFrame([row])),
        (model.predict, pl.DataFrame([row])),
    ]:
        with pytest.raises(ValueError, match=f"column 'it' .*{message}"):
            call(value)


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        ([1.5, "n/a"], ValueError, "mixes the number 1.5 in row 0 with the text 'n/a' in row 1"),
        ([DAYS[0], ORDERED["zoned"][0]], ValueError, "mixes a date with no time zone"),
        ([[1], [2]], TypeError, "holds a list"),
        ([1.0, np.inf], ValueError, "infinity in row 1"),
        ([1j, 2j], ValueError, "Complex"),
    ],
)
def test_a_column_that_cannot_be_read_is_named(values, error, message):
    with pytest.raises(error, match=message) as raised:
        Adaptive().fit(pd.DataFrame({"z": [0, 1], "it": values}), [0, 1])
    assert "column 'it'" in str(raised.value)


@pytest.mark.parametrize(
    "names", [[0, 1], [5, 3], ["a", 1], [("a", 1), ("a", 2)], DAYS[:2]], ids=str
)
@pytest.mark.filterwarnings("ignore:X has feature names")
def test_other_columns_are_refused_whatever_their_names(names, make, tmp_path):
    X, y, _ = overlapping(features=2)
    table = pd.DataFrame(X, columns=names)
    fitted = make().fit(table, y)
    fitted.save(tmp_path / "model")
    for model in (fitted, lpdcs.load(tmp_path / "model")):
        assert not hasattr(model, "feature_names_in_")
        assert_array_equal(model.predict(table), model.predict(X))
        assert model.predict_one(table.iloc[0, ::-1].to_dict()) == model.predict(X)[0]
        for wrong in (
            table.iloc[:, ::-1],
            table.set_axis(["p", "q"], axis=1),
            table.set_axis([7, 8], axis=1),
        ):
            with pytest.raises(ValueError, match="feature names should match"):
                model.predict(wrong)
        with pytest.raises(ValueError, match="feature names should match"):
            model.predict_one(table.iloc[0, ::-1])


def test_arrow_columns_are_checked_by_name(make):
    X, y, _ = overlapping(features=2)
    table = pa.table({"a": X[:, 0], "b": X[:, 1]})
    with pytest.raises(ValueError, match="feature names should match"):
        make().fit(table, y).predict(table.select(["b", "a"]))
    with pytest.raises(ValueError, match="feature names should match"):
        make().fit(X, y).predict(pd.DataFrame(X)[[1, 0]])


def test_a_first_gap_may_come_at_predict(make_classifier):
    X, y, _ = overlapping(600)
    X[:, 0] += 4 * y
    model, Q = make_classifier().fit(X[:400], y[:400]), X[400:].copy()
    Q[::2, 1] = np.nan
    assert model.score(Q, y[400:]) > model.score(X[400:], y[400:]) - 0.03
    assert_array_equal(model.predict_proba(np.ma.masked_invalid(Q)), model.predict_proba(Q))
    assert model.predict_one(Q[0]) == model.predict_one([Q[0, 0], None, *Q[0, 2:]])


def test_a_gap_can_be_the_signal(make):
    X, y, _ = overlapping(400)
    y = np.random.default_rng(0).permutation(y)
    X[y == 1, 2] = np.nan
    assert make().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


@pytest.mark.parametrize("levels", [2, 5, 40])
def test_an_unseen_category_is_neutral(levels):
    rng = np.random.default_rng(0)
    code, z = rng.integers(levels, size=4000), rng.normal(size=4000)
    y = rng.random(4000) < 1 / (1 + np.exp(-2 * z - 4 * (code / (levels - 1) - 0.5)))
    model = Adaptive().fit(pd.DataFrame({"code": code.astype(str), "z": z}), y)

    def risk(code):
        return model.predict_proba(pd.DataFrame({"code": code, "z": [-2, 0, 2]}))[:, 1]

    assert_array_equal(risk("new"), risk("0000"))
    assert_array_equal(risk("new"), risk(999))
    assert_allclose(risk("new"), [0, 0.5, 1], atol=0.15)


@pytest.mark.parametrize("hold", [lambda ids: [f"id{n}" for n in ids], pd.Categorical])
def test_an_id_column_changes_nothing(hold, make, tmp_path):
    table, y = customers()
    with_id = table.assign(id=hold(np.argsort(np.argsort(y))))
    model = make().fit(with_id[:450], y[:450])
    assert_array_equal(
        model.predict_proba(with_id), make().fit(table[:450], y[:450]).predict_proba(table)
    )
    model.save(tmp_path / "model")
    assert b"id17" not in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("copies", [1, 2])
def test_a_column_of_many_meaningless_categories_does_not_leak(copies, make):
    X, y, _ = overlapping(3000, 3)
    table = pd.DataFrame(X, columns=list("abc"))
    noisy = table.assign(it=np.random.default_rng(0).integers(1500, size=3000).astype(str))
    rows = np.tile(np.arange(2000), copies)
    model = make().fit(noisy.iloc[rows], y[rows])
    assert model.encoded_columns_.tolist() == [0, 1, 2]


@pytest.mark.parametrize("classes", [2, 9])
def test_tens_of_thousands_of_categories_take_a_few_dimensions(classes, make):
    rng = np.random.default_rng(0)
    code = rng.integers(20_000, size=102_000)
    table = pl.DataFrame({"it": code.astype(str), "z": rng.normal(size=len(code))})
    model = make().fit(table[2000:], code[2000:] % classes)
    assert len(model.encoded_columns_) <= 5
    assert model.score(table[:2000], code[:2000] % classes) > (0.95 if classes == 2 else 0.6)


def test_weak_categories_are_not_trusted_too_much():
    rng = np.random.default_rng(0)
    code, z = rng.integers(2000, size=12_000), rng.normal(size=12_000)
    y = rng.random(12_000) < 1 / (1 + np.exp(-2 * z - rng.normal(size=2000)[code]))
    table = pd.DataFrame({"z": z, "it": pd.Categorical(code)})
    losses = [
        log_loss(y[8000:], Adaptive().fit(X[:8000], y[:8000]).predict_proba(X[8000:]))
        for X in (table, table[["z"]])
    ]
    assert losses[0] < losses[1]


def test_a_category_may_matter_only_beside_another_column():
    rng = np.random.default_rng(0)
    code, z = rng.integers(10, size=3000), rng.normal(size=3000)
    table, y = pd.DataFrame({"it": code.astype(str), "z": z}), (code % 2 == 0) == (z > 0)
    assert Adaptive().fit(table[:2000], y[:2000]).score(table[2000:], y[2000:]) > 0.93


def test_hyperplanes_and_weights_follow_the_encoding():
    table, y = customers()
    model = lpdcs.LocalPoolClassifier().fit(table[:500], y[:500])
    for row, why in zip(model.encode(table[500:]), model.explain(table[500:]), strict=True):
        sides = [
            p.positive if p.weights @ row + p.bias > 0 else p.negative for p in why.hyperplanes
        ]
        assert sides == why.votes.tolist()
    weights = pd.Series(Adaptive().fit(table, y).feature_weights_, table.columns)
    assert weights["zip"] > weights["shop"]


def test_our_pools_take_raw_tables_by_themselves(tmp_path):
    table, y = customers(900)
    pool = lpdcs.PerceptronPool(9, random_state=0).fit(table[:300], y[:300])
    later = table[300:].assign(
        plan=table["plan"].replace("basic", "BASIC").where(table["age"] > 50, table["plan"])
    )
    lpdcs.KNORAU(pool).fit(later[:300], y[300:600]).save(tmp_path / "model")
    votes = [why.votes for why in lpdcs.load(tmp_path / "model").explain(later[300:])]
    assert_array_equal(np.transpose(votes), [member.predict(later[300:]) for member in pool])
    assert (
        lpdcs.oracle_score(
            lpdcs.SGHPool().fit(table[["age", "plan"]], y), table[["age", "plan"]], y
        )
        == 1
    )


@pytest.mark.filterwarnings("ignore:The pool is right on")
def test_gaps_reach_copied_trees_and_their_file(tmp_path):
    X, y, Q = overlapping(queries=300)
    X[::5, 0] = Q[::3, 0] = Q[::4, 1] = np.nan
    X, Q = (pd.DataFrame(part).convert_dtypes() for part in (X, Q))
    forest = RandomForestClassifier(7, random_state=0).fit(X, y)
    lpdcs.StaticSelection(forest, pct_classifiers=1, voting="soft").fit(X, y).save(
        tmp_path / "model"
    )
    assert_allclose(lpdcs.load(tmp_path / "model").predict_proba(Q), forest.predict_proba(Q))


def test_a_gap_that_a_member_cannot_read_is_named():
    X, y, Q = overlapping()
    X, Q = (pd.DataFrame(part, columns=list("abcd")) for part in (X, Q))
    bagged = BaggingClassifier(LogisticRegression(), 1, max_features=1, random_state=0).fit(X, y)
    used = X.columns[bagged.estimators_features_[0][0]]
    model = lpdcs.KNORAU(bagged).fit(X, y)
    assert_array_equal(model.predict(Q[[used]].reindex(columns=X.columns)), model.predict(Q))
    with pytest.raises(ValueError, match=f"column '{used}' has a gap.*imputer"):
        model.predict(Q.assign(**{used: np.nan}))
    imputing = make_pipeline(SimpleImputer(), LogisticRegression()).fit(X, y)
    Q["a"] = np.nan
    assert_array_equal(lpdcs.KNORAU([imputing]).fit(X, y).predict(Q), imputing.predict(Q))


@pytest.mark.parametrize("hold", [pa.table, pl.DataFrame])
def test_filters_return_the_container_they_were_given(hold):
    X, y, _ = overlapping(features=2)
    table, edit = hold({"a": X[:, 0], "b": X[:, 1]}), lpdcs.ENNFilter()
    kept, labels = edit.fit_resample(
        table, pa.chunked_array([y]) if hold is pa.table else pl.Series(y)
    )
    assert type(kept) is type(table)
    assert_array_equal(kept["b"], X[edit.sample_indices_, 1])
    assert_array_equal(labels, y[edit.sample_indices_])
    with pytest.raises(ValueError, match=r"column 'day' has a date.*only numbers"):
        lpdcs.kdn(hold({"a": X[:, 0], "day": DAYS.to_numpy()[:200]}), y)


def test_one_row_of_a_record_array():
    X, y, _ = overlapping()
    records = np.zeros(200, [("x", "f8", 4), ("y", "i4")])
    records["x"] = X
    model = lpdcs.LocalPoolClassifier().fit(records["x"], y)
    assert_array_equal(model.predict_proba(records["x"][:1]), model.predict_proba(X[:1]))


def test_frames_need_no_pyarrow():
    source = """
        import sys
        class NoArrow:
            def find_spec(self, name, *_):
                if name == "pyarrow":
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, NoArrow())
        import lpdcs, pandas as pd, polars as pl
        words = ["a", "b", None] * 100
        for X in (
            pd.DataFrame({"s": words, "c": pd.Categorical(words)}),
            pl.DataFrame({"s": words, "c": pl.Series(words, dtype=pl.Categorical)}),
        ):
            print(lpdcs.LocalPoolClassifier().fit(X, [0, 1, 2] * 100).score(X, [0, 1, 2] * 100))
    """
    assert run_python(source).split() == ["1.0", "1.0"]
