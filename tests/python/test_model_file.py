import os
import pickle
import threading
import warnings
from pathlib import Path

import lpdcs
import narwhals as nw
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import model_file
from reference.model_file import resealed
from sklearn.decomposition import PCA, KernelPCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from support import CLASSIFIERS, in_form, overlapping, run_python

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version-1"
PICKLES = FIXTURES.with_name("version-1-pickles")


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


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.lpdcs")), ids=lambda file: file.stem)
def test_version_1_files_still_open(file, path):
    model, queries = lpdcs.load(file), np.loadtxt(FIXTURES / "queries.txt")
    if file.stem not in ("integer-labels", "from-cpp"):
        queries = pd.DataFrame(queries, columns=["a", "b", "c"])
        assert model.classes_.tolist() == ["ant", "bee", "cow"]
    assert_allclose(model.predict_proba(queries), np.loadtxt(file.with_suffix(".txt")), atol=1e-12)
    model.save(path)
    assert str(lpdcs.load(path).explain(queries)) == str(model.explain(queries))


@pytest.mark.parametrize(
    "file", sorted(FIXTURES.with_name("version-2").glob("*.lpdcs")), ids=lambda file: file.stem
)
def test_version_2_files_still_open(file):
    queries = pd.read_csv(file.with_name("queries.tsv"), sep="\t", dtype=str)
    expected = np.loadtxt(file.with_suffix(".txt"))
    assert_allclose(lpdcs.load(file).predict_proba(queries), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["boosted", "blended", "regressor"])
def test_adaptive_files_still_open(name):
    file, queries = FIXTURES.with_name("forms") / name, np.loadtxt(FIXTURES / "queries.txt")
    model = lpdcs.load(file.with_suffix(".lpdcs"))
    answer = model.predict_interval if name == "regressor" else model.predict_proba
    assert_allclose(answer(queries), np.loadtxt(file.with_suffix(".txt")), atol=1e-12)


def test_a_version_1_file_keeps_its_labels_and_parameters():
    model = lpdcs.load(FIXTURES / "integer-labels.lpdcs")
    assert_array_equal(model.classes_, np.array([-1, 3, 7]), strict=True)
    assert model.class_weight == {-1: 2, 3: 1, 7: 1}
    oracle = lpdcs.load(FIXTURES / "meta-des-oracle.lpdcs")
    assert (type(oracle), oracle.k, oracle.mode) == (lpdcs.METADESOracle, 3, "hybrid")


@pytest.mark.parametrize("file", sorted(PICKLES.glob("*.pickle")), ids=lambda file: file.stem)
def test_released_pickles_still_open(file):
    if np.lib.NumpyVersion(np.__version__) < "2.0.0":
        pytest.skip("NumPy 2 wrote them")
    with file.open("rb") as contents, warnings.catch_warnings():
        # Neither do scikit-learn's own estimators open in another version.
        warnings.simplefilter(
            "error" if b"sklearn." in file.read_bytes() else "ignore", InconsistentVersionWarning
        )
        form, expected = pickle.load(contents)
        try:
            model = pickle.load(contents)
        except InconsistentVersionWarning:
            pytest.skip("it holds estimators of another scikit-learn")
    queries = in_form(form, np.loadtxt(FIXTURES / "queries.txt"))
    for opened in (model, pickle.loads(pickle.dumps(model))):
        assert_allclose(opened.predict_proba(queries), expected, atol=1e-12)
        if isinstance(opened, lpdcs.Classifier):
            row = queries[1] if form == "array" else nw.from_native(queries).rows(named=True)[1]
            assert_allclose(opened.predict_proba_one(row), expected[1], atol=1e-12)
            assert opened.explain(queries)[1].label == opened.predict_one(row)


def test_fields_go_by_name(path):
    X, y, Q = overlapping()
    model = lpdcs.KNORAU(random_state=0).fit(X, y)
    model.save(path)
    record = model_file.read(path.read_bytes())
    assert record["parameters"].pop("dfp") is False
    path.write_bytes(model_file.write(dict(reversed(record.items())) | {"_remark": [1, "a"]}))
    assert_array_equal(lpdcs.load(path).predict_proba(Q), model.predict_proba(Q))

    record["state"]["rule"]["temperature"] = 2.0
    path.write_bytes(model_file.write(record))
    with pytest.raises(ValueError, match=r"'temperature' is unknown.*newer lpdcs"):
        lpdcs.load(path)


def test_a_file_records_the_parameters_that_the_model_uses(path):
    model = lpdcs.KNORAU(hardness_threshold=0.0, random_state=3).fit(*overlapping()[:2])
    fitted_with = model.get_params()
    model.set_params(
        hardness_threshold=0.5, dsel_size=0.2, random_state=None, scale=False, n_jobs=2
    )
    model.save(path)
    assert lpdcs.load(path).get_params() == fitted_with | {"n_jobs": 2}


@pytest.mark.parametrize(
    ("model", "culprit"),
    [
        (lpdcs.OLA([LogisticRegression(), DummyClassifier()]), r"member 1 \(DummyClassifier\)"),
        (lpdcs.OLA(make_pipeline(KernelPCA(2), RandomForestClassifier(2))), "step.*KernelPCA"),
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
        (lambda good: good[:8] + b"\x03" + good[9:], "version 3.*upgrade"),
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
    assert isinstance(lpdcs.load(path), lpdcs.AdaptiveLocalPoolClassifier)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_saving_follows_a_dangling_link(path):
    link = path.with_name("current")
    link.symlink_to(path.name)
    lpdcs.load(FIXTURES / "adaptive.lpdcs").save(link)
    assert link.is_symlink()
    assert isinstance(lpdcs.load(path), lpdcs.AdaptiveLocalPoolClassifier)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
def test_saving_keeps_the_owner_and_group(path):
    path.touch()
    os.chown(path, 1234, 4321)
    lpdcs.load(FIXTURES / "adaptive.lpdcs").save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


def test_a_read_only_file_is_not_replaced(path):
    path.write_bytes(b"kept")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        lpdcs.load(FIXTURES / "adaptive.lpdcs").save(path)
    assert path.read_bytes() == b"kept"


def test_a_load_during_saves_gets_a_whole_model(path):
    X, y, _ = overlapping()
    models = [lpdcs.LocalPoolClassifier().fit(X[:rows], y[:rows]) for rows in (20, 30)]
    models[0].save(path)
    saver = threading.Thread(target=lambda: [model.save(path) for model in models * 300])
    saver.start()
    sizes = {len(lpdcs.load(path).hardness_)}
    while saver.is_alive():
        sizes.add(len(lpdcs.load(path).hardness_))
    assert sizes <= {20, 30}
