import os
from pathlib import Path

import lpdcs
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference.model_file import resealed
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from support import CLASSIFIERS, overlapping, run_python

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version-1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "modèle.lpdcs"


@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - {"CustomSelection"}))
def test_round_trip(name, path):
    X, y, Q = overlapping(classes=3)
    X, Q = (pd.DataFrame(part, columns=["a", "b c", "$d", "é"]) for part in (X, Q))
    model = CLASSIFIERS[name](n_jobs=2).fit(X, np.array(["x", "y\n", "z"])[y])
    model.save(path)
    loaded = lpdcs.load(str(path))
    assert type(loaded) is type(model)
    assert loaded.get_params(False) | {"pool": None} == model.get_params(False) | {"pool": None}
    assert_array_equal(loaded.feature_names_in_, model.feature_names_in_, strict=True)
    assert_array_equal(loaded.predict_proba(Q), model.predict_proba(Q))
    assert str(loaded.explain(Q)) == str(model.explain(Q))
    for learned in ("hardness_", "feature_weights_"):
        assert_array_equal(getattr(loaded, learned, 0), getattr(model, learned, 0))


def test_parameters_that_are_objects(path):
    X, y, _ = overlapping()
    lpdcs.OLA(dsel_filter=lpdcs.ENNFilter(5, "majority")).fit(X, y).save(path)
    assert lpdcs.load(path).dsel_filter.get_params() == lpdcs.ENNFilter(5, "majority").get_params()
    lpdcs.AdaptiveLocalPoolClassifier({1: 3}).fit(X, y).save(path)
    assert lpdcs.load(path).class_weight == {0: 1, 1: 3}


@pytest.mark.parametrize(
    "name", ["local-pool", "adaptive", "fire-des", "forest", "meta-des", "clusters"]
)
def test_version_1_files_still_open(name):
    queries = pd.DataFrame(np.loadtxt(FIXTURES / "queries.txt"), columns=["a", "b", "c"])
    model = lpdcs.load(FIXTURES / f"{name}.lpdcs")
    assert model.classes_.tolist() == ["ant", "bee", "cow"]
    assert_allclose(model.predict_proba(queries), np.loadtxt(FIXTURES / f"{name}.txt"), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "culprit"),
    [
        (lpdcs.OLA([LogisticRegression(), GaussianNB()]), r"member 1 \(GaussianNB\)"),
        (lpdcs.OLA(make_pipeline(PCA(), RandomForestClassifier(2))), "step PCA"),
        (lpdcs.OLA(space=PCA()), "its space"),
        (lpdcs.METADES(meta_classifier=GaussianNB()), "competence rule"),
        (CLASSIFIERS["CustomSelection"](), "competence rule"),
    ],
)
def test_python_parts_are_refused(model, culprit, path):
    with pytest.raises(ValueError, match=f"{culprit}.*pickle"):
        model.fit(*overlapping()[:2]).save(path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: b"", "empty"),
        (lambda good: good[:10], "truncated"),
        (lambda good: good[:-1], "truncated"),
        (lambda good: good + b"\0", "longer"),
        (lambda good: good[:900] + bytes([good[900] ^ 1]) + good[901:], "checksum"),
        (lambda good: b"\x80\x04 a pickle, perhaps" * 9, "not an lpdcs model"),
        (lambda good: good[:8] + b"\x02" + good[9:], "version 2.*upgrade"),
        (lambda good: resealed(good[:20] + b"\xff" * 8 + good[28:]), "longer than the file"),
        (lambda good: resealed(good.replace(b'"parameters"', b"?" * 12)), "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(spoil, cause, path):
    path.write_bytes(spoil((FIXTURES / "local-pool.lpdcs").read_bytes()))
    with pytest.raises(ValueError, match=cause):
        lpdcs.load(path)


def test_file_errors_are_os_errors(path):
    model = lpdcs.load(FIXTURES / "local-pool.lpdcs")
    with pytest.raises(FileNotFoundError):
        lpdcs.load(path)
    with pytest.raises(FileNotFoundError):
        model.save(path / "inside")
    with pytest.raises(IsADirectoryError):
        model.save(path.parent)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("on_overflow", ["SIG_IGN", "SIG_DFL"], ids=["failed", "killed"])
def test_a_failed_save_leaves_the_earlier_file(on_overflow, path):
    path.write_bytes(b"the earlier file")
    status = run_python(f"""
        import os, resource, signal, lpdcs
        model = lpdcs.load({str(FIXTURES / "forest.lpdcs")!r})
        if os.fork() == 0:
            signal.signal(signal.SIGXFSZ, signal.{on_overflow})
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
            try:
                model.save({str(path)!r})
            except OSError:
                os._exit(1)
            os._exit(0)
        print(os.wait()[1])
    """)
    assert status != "0"
    assert path.read_bytes() == b"the earlier file"
    assert on_overflow == "SIG_DFL" or list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_links_and_permissions(path):
    path.touch(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    lpdcs.load(FIXTURES / "adaptive.lpdcs").save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert path.read_bytes() == (FIXTURES / "adaptive.lpdcs").read_bytes()
