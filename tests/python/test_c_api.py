"""C and Python agree, through ctypes and through examples/c.

LPDCS_LIBRARY names a shared lpdcs, and LPDCS_C_EXAMPLES the folder in which examples/c was built.
"""

import ctypes as c
import os
import shutil
import subprocess
import sys
from pathlib import Path

import lpdcs
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import customers, overlapping

DOUBLES, FLOATS, CELLS = range(3)
GAP, NUMBER, INTEGER, TEXT, TIME, INSTANT, DURATION = range(7)
OK, INVALID_INPUT, FILE_ERROR = range(3)
KINDS = ["number", "code", "text", "time", "instant", "duration"]


class Text(c.Structure):
    _fields_ = (("data", c.POINTER(c.c_char)), ("size", c.c_size_t))

    def __str__(self):
        return self.data[: self.size].decode()


class Column(c.Structure):
    _fields_ = (("name", Text), ("kind", c.c_int32), ("category_count", c.c_size_t))


class Class(c.Structure):
    _fields_ = (("name", Text), ("number", c.c_int64))


class Cell(c.Structure):
    _fields_ = (
        ("type", c.c_int32),
        ("nanoseconds", c.c_int32),
        ("integer", c.c_int64),
        ("number", c.c_double),
        ("text", Text),
    )


class Rows(c.Structure):
    _fields_ = (
        ("layout", c.c_int32),
        ("data", c.c_void_p),
        ("count", c.c_size_t),
        ("width", c.c_size_t),
    )


def cell_of(value):
    if pd.isna(value):
        return Cell(GAP)
    if isinstance(value, str | bytes):
        text = value.encode() if isinstance(value, str) else value
        return Cell(TEXT, text=Text(c.create_string_buffer(text), len(text)))
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        kind = DURATION if isinstance(value, pd.Timedelta) else INSTANT if value.tz else TIME
        seconds, nanoseconds = divmod(value.value, 10**9)
        return Cell(kind, nanoseconds, seconds)
    if isinstance(value, float):
        return Cell(NUMBER, number=value)
    return Cell(INTEGER, integer=int(value))


def rows_of(table):
    if isinstance(table, np.ndarray):
        layout = FLOATS if table.dtype == np.float32 else DOUBLES
        return Rows(layout, table.ctypes.data_as(c.c_void_p), *table.shape)
    cells = (Cell * table.size)(*map(cell_of, table.astype(object).to_numpy().ravel()))
    return Rows(CELLS, c.cast(cells, c.c_void_p), *table.shape)


class Served:
    """A model behind the C API."""

    def __init__(self, library, path):
        self.library = library
        self.handle = c.c_void_p()
        self.check(library.lpdcs_load(os.fsencode(path), c.byref(self.handle)))

    def __del__(self):
        self.library.lpdcs_release(self.handle)

    def check(self, status):
        if status != OK:
            error = {INVALID_INPUT: ValueError, FILE_ERROR: OSError}[status]
            raise error(self.library.lpdcs_last_error().decode(errors="replace"))

    def count(self, noun):
        return getattr(self.library, f"lpdcs_{noun}_count")(self.handle)

    def get(self, noun, out, *indices):
        function = getattr(self.library, f"lpdcs_get_{noun}")
        self.check(function(self.handle, *map(c.c_size_t, indices), c.byref(out)))
        return out

    def ask(self, name, table, per_row, *options, dtype=np.float64):
        out = np.empty((len(table), per_row), dtype)
        output = out.ctypes.data_as(c.c_void_p), c.c_size_t(out.size)
        function = getattr(self.library, f"lpdcs_{name}")
        self.check(function(self.handle, c.byref(rows_of(table)), *options, 2, *output))
        return out


def built(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


@pytest.fixture
def library():
    library = c.CDLL(built("LPDCS_LIBRARY"))
    library.lpdcs_version.restype = library.lpdcs_last_error.restype = c.c_char_p
    library.lpdcs_column_count.restype = library.lpdcs_class_count.restype = c.c_size_t
    library.lpdcs_release.restype = None
    return library


@pytest.fixture
def saved(tmp_path):
    def save(model):
        model.save(tmp_path / "modèle")
        return tmp_path / "modèle"

    return save


@pytest.fixture
def run_example():
    program = Path(built("LPDCS_C_EXAMPLES"), "predict")
    return lambda path, text: subprocess.run(
        [program, path], input=text, capture_output=True, encoding="utf-8", check=False
    )


def test_the_version(library):
    assert library.lpdcs_version().decode() == lpdcs.__version__


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_numbers(library, saved, dtype):
    X, y, Q = overlapping(300, 9, 3, queries=600)
    Q = np.ascontiguousarray(Q, dtype)
    model = lpdcs.LocalPoolClassifier().fit(X, 7 * y - 1)
    served = Served(library, saved(model))
    assert_array_equal(served.ask("predict_proba", Q, 3), model.predict_proba(Q))
    indices = served.ask("predict", Q, 1, dtype=np.int16).ravel()
    assert_array_equal([served.get("class", Class(), i).number for i in indices], model.predict(Q))


def test_every_kind_of_cell_and_column(library, saved):
    table, y = customers()
    model = lpdcs.AdaptiveLocalPoolClassifier().fit(table[:400], y[:400])
    served = Served(library, saved(model))
    expected = model.predict_proba(table[400:])
    classes = served.count("class")
    assert_array_equal(served.ask("predict_proba", table[400:], classes), expected)
    assert_array_equal(served.ask("predict_proba", table[400:401], classes), expected[:1])

    columns = [served.get("column", Column(), i) for i in range(served.count("column"))]
    assert [str(column.name) for column in columns] == list(table)
    assert [KINDS[column.kind] for column in columns] == model.column_kinds_
    plans = [str(served.get("category", Text(), 1, i)) for i in range(columns[1].category_count)]
    assert plans == sorted(table["plan"].dropna().unique())


def test_the_regressor(library, saved):
    X, y, Q = overlapping(queries=50)
    model = lpdcs.AdaptiveLocalPoolRegressor().fit(X, y + X[:, 0])
    served = Served(library, saved(model))
    assert_array_equal(served.ask("predict_values", Q, 1).ravel(), model.predict(Q))
    bounds = served.ask("predict_interval", Q, 2, c.c_double(0.8))
    assert_array_equal(bounds, model.predict_interval(Q, 0.8))


def test_text_is_any_bytes(library, saved):
    table = pd.DataFrame({"word": ["a", "a\0b", "é"] * 20})
    served = Served(library, saved(lpdcs.LocalPoolClassifier().fit(table, [0, 1, 2] * 20)))
    assert str(served.get("category", Text(), 0, 1)) == "a\0b"
    assert served.ask("predict", table[:3], 1, dtype=np.int16).ravel().tolist() == [0, 1, 2]
    unseen = served.ask("predict_proba", pd.DataFrame({"word": ["unseen", b"\xff\0\xc3"]}), 3)
    assert_array_equal(unseen[0], unseen[1])


def test_errors_have_a_code_and_a_cause(library, tmp_path):
    with pytest.raises(OSError, match="absent"):
        Served(library, tmp_path / "absent")
    with pytest.raises(ValueError, match="model file"):
        Served(library, __file__)


def test_two_copies_in_one_process_keep_apart(tmp_path):
    """As in two plugins. Each copy meets the kinds of model in another order."""
    copies = [shutil.copy(built("LPDCS_LIBRARY"), tmp_path / name) for name in ("a.so", "b.so")]
    script = """
import ctypes, sys, lpdcs, numpy as np
from test_c_api import Served
names, row = ["adaptive", "fire-des", "local-pool"], np.zeros((1, 3))
for copy, order in zip(sys.argv[1:], [names, names[1:] + names]):
    for path in (f"fixtures/version-1/{name}.lpdcs" for name in order):
        shares = Served(ctypes.CDLL(copy), path).ask("predict_proba", row, 3)
        assert (shares == lpdcs.load(path).predict_proba(row)).all()
"""
    subprocess.run(
        [sys.executable, "-W", "ignore", "-c", script, *copies],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parent)},
        timeout=300,
        check=True,
    )


def test_the_example_serves_raw_rows(run_example, saved):
    table, y = customers()
    text = table[400:].to_csv(sep="\t", header=False, index=False)
    model = lpdcs.AdaptiveLocalPoolClassifier().fit(table[:400], y[:400])
    done = run_example(saved(model), text)
    assert done.returncode == 0
    assert done.stdout.splitlines() == list(map(str, model.predict(table[400:])))

    model = lpdcs.AdaptiveLocalPoolRegressor().fit(table[:400], table["age"][:400].fillna(0))
    lines = run_example(saved(model), text).stdout.splitlines()
    assert_array_equal(list(map(float, lines)), model.predict(table[400:]))


@pytest.mark.parametrize(
    ("line", "cause"), [("1\tx", "the text 'x'"), ("1", "1 cells"), ("\t" * 9, "10 cells")]
)
def test_the_example_names_a_bad_line(run_example, saved, line, cause):
    X, y, _ = overlapping(features=2)
    model = lpdcs.LocalPoolClassifier().fit(X, y)
    done = run_example(saved(model), f"0\t\r\n{line}")
    assert (done.returncode, done.stdout) == (1, f"{model.predict_one([0, None])}\n")
    assert done.stderr.startswith("line 2: ")
    assert cause in done.stderr
