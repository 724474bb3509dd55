"""Python and C++ agree. LPDCS_EXAMPLES names the folder in which examples/cpp was built."""

import os
import subprocess
from pathlib import Path

import lpdcs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from support import CLASSIFIERS, overlapping

BUILT = os.environ.get("LPDCS_EXAMPLES", "")
pytestmark = pytest.mark.skipif(not BUILT, reason="LPDCS_EXAMPLES is not set")
MODELS = {name: make() for name, make in CLASSIFIERS.items() if name != "CustomSelection"}
MODELS["forest"] = lpdcs.KNORAU(RandomForestClassifier(9), voting="soft", dfp=True)


def run(program, *arguments, text=""):
    command = [Path(BUILT, program), *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def compare(model, path, Q):
    text = "\n".join(" ".join(map(repr, row)) for row in Q.tolist())
    assert run("predict", path, text=text).stdout.splitlines() == model.predict(Q).tolist()
    lines = run("predict", path, "--probabilities", text=text).stdout.splitlines()
    shares = [[float(word) for word in line.split("\t")[1:]] for line in lines]
    assert_array_equal(shares, model.predict_proba(Q))


@pytest.mark.parametrize("name", MODELS)
def test_python_to_cpp(name, tmp_path):
    X, y, Q = overlapping(300, 9, 3, queries=200)
    model = MODELS[name].fit(X, np.array(["a b", "é", "-1"])[y])
    model.save(tmp_path / "model")
    compare(model, tmp_path / "model", Q)


def test_cpp_to_python(tmp_path):
    assert run("train", tmp_path / "model").stdout == "(0.1, 0.2) is inside\n"
    model = lpdcs.load(tmp_path / "model")
    assert isinstance(model, lpdcs.AdaptiveLocalPoolClassifier)
    compare(model, tmp_path / "model", overlapping(features=2)[0])


@pytest.mark.parametrize(
    ("line", "cause"), [("1 x", "not a number"), ("1", "1 features"), ("1 nan", "NaN")]
)
def test_a_bad_line_is_named(line, cause, tmp_path):
    run("train", tmp_path / "model")
    done = run("predict", tmp_path / "model", text=f"0 0\r\n\n{line}\n")
    assert (done.returncode, done.stdout) == (1, "inside\n")
    assert done.stderr.startswith("line 3: ")
    assert cause in done.stderr
