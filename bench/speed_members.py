"""Copied members beside their own libraries, tl2cgen and ONNX Runtime, and mixed pools."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import lpdcs
import numpy as np
import onnx
import onnxmltools
import onnxruntime
import skl2onnx
import tl2cgen
import treelite
from catboost import CatBoostClassifier
from harness import Table, holdouts, one_row_batches, seconds, seconds_per_row, times
from lightgbm import LGBMClassifier
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from speed_selection import COLUMNS, peer_of, race
from xgboost import XGBClassifier


def tree_models():
    return {
        "LightGBM, 300 rounds of 31 leaves": LGBMClassifier(n_estimators=300, n_jobs=1, verbose=-1),
        "XGBoost, 100 rounds of depth 6": XGBClassifier(n_jobs=1),
        "CatBoost, 1,000 trees of depth 6": CatBoostClassifier(
            thread_count=1, verbose=0, allow_writing_files=False
        ),
        "Histogram boosting, 100 rounds": HistGradientBoostingClassifier(
            early_stopping=False, random_state=0
        ),
        "Random Forest, 100 trees": RandomForestClassifier(max_samples=2000, random_state=0),
    }


def by_own_library(model):
    """Its fastest call for probabilities."""
    if isinstance(model, LGBMClassifier):
        return partial(model.booster_.predict, num_threads=1)
    if isinstance(model, XGBClassifier):
        return model.get_booster().inplace_predict
    if isinstance(model, CatBoostClassifier):
        return partial(model.predict_proba, thread_count=1)
    return model.predict_proba


def run_tl2cgen(predictor, rows):
    return predictor.predict(tl2cgen.DMatrix(rows))


def by_tl2cgen(model, Q, stem):
    """The faster of its builds with plain and with quantized thresholds."""
    # Treelite does not read CatBoost, and the larger models take many minutes to compile.
    if isinstance(model, CatBoostClassifier) or len(model.classes_) > 2:
        return None
    if isinstance(model, LGBMClassifier):
        trees = treelite.frontend.from_lightgbm(model.booster_)
    elif isinstance(model, XGBClassifier):
        trees = treelite.frontend.from_xgboost(model.get_booster())
    else:
        trees = treelite.sklearn.import_model(model)
    builds = []
    for quantize in (0, 1):
        library = f"{stem}-{quantize}.so"
        tl2cgen.export_lib(trees, "gcc", library, {"quantize": quantize}, nthread=1)
        predictor = tl2cgen.Predictor(library, nthread=1)
        builds.append((partial(run_tl2cgen, predictor), Q.astype(predictor.threshold_type)))
    return min(builds, key=lambda build: seconds(partial(*build)))


def by_onnx_runtime(model, Q, path):
    inputs = [("features", FloatTensorType([None, Q.shape[1]]))]
    if isinstance(model, CatBoostClassifier):
        model.save_model(str(path), format="onnx")
        graph = onnxmltools.load_model(str(path))
    elif isinstance(model, LGBMClassifier):
        graph = onnxmltools.convert_lightgbm(model, initial_types=inputs, zipmap=False)
    elif isinstance(model, XGBClassifier):
        graph = onnxmltools.convert_xgboost(model, initial_types=inputs)
    else:
        graph = skl2onnx.to_onnx(model, Q[:1], options={"zipmap": False})
    if graph.graph.node[-1].op_type == "ZipMap":
        # A dict for every row would cost more than the trees.
        graph.graph.output[1].CopyFrom(onnx.ValueInfoProto(name=graph.graph.node.pop().input[0]))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    name, wanted = session.get_inputs()[0].name, [session.get_outputs()[1].name]
    return lambda rows: session.run(wanted, {name: rows})[0], Q


def tree_contenders(model, X, y, Q, stem):
    """Each is a call and the rows in the dtype that it wants. Ours is first."""
    # A pool of one, under soft voting, gives that member's probabilities.
    ours = lpdcs.StaticSelection([model], voting="soft").fit(X, y)
    peers = by_tl2cgen(model, Q, stem), by_onnx_runtime(model, Q, f"{stem}.onnx")
    contenders = [(ours.predict_proba, Q), (by_own_library(model), Q), *peers]
    for call, rows in filter(None, contenders):
        gaps = np.abs(call(rows).reshape(len(Q), -1)[:, -1] - model.predict_proba(Q)[:, -1])
        assert np.median(gaps) < 1e-6, "a contender computes something else"
    return contenders


def race_trees(contenders):
    batch = [own and seconds(partial(*own)) / len(own[1]) for own in contenders]
    one = [own and seconds_per_row(own[0], one_row_batches(own[1])) for own in contenders]
    for name, (ours, *theirs) in (("Batch", batch), ("One row", one)):
        cells = [1e6 * own if own else "" for own in (ours, *theirs)]
        yield name, *cells, times(min(filter(None, theirs)) / ours)


def tree_data(classes):
    X, y = make_classification(
        24_000, 20, n_informative=12, n_classes=classes, flip_y=0.05, random_state=0
    )
    X = X.astype(np.float32)  # ONNX Runtime's trees read nothing else.
    return X[:20_000], y[:20_000], X[20_000:]


def trees(data):
    for classes in (2, 5):
        X, y, Q = tree_data(classes)
        table = Table(
            f"Copied trees, µs a row: 20 synthetic columns, {classes} classes",
            *(
                "Model",
                "Call",
                "lpdcs",
                "Its library",
                "tl2cgen",
                "ONNX Runtime",
                "Ratio to the best",
            ),
        )
        with TemporaryDirectory() as folder:
            for at, (name, model) in enumerate(tree_models().items()):
                entered = tree_contenders(
                    model.fit(X, y), X[:500], y[:500], Q, Path(folder, str(at))
                )
                for cells in race_trees(entered):
                    table.row(name, *cells)


def mixed_pool():
    return [
        LGBMClassifier(n_jobs=1, verbose=-1),
        XGBClassifier(n_jobs=1),
        RandomForestClassifier(random_state=0),
        make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False)),
        make_pipeline(StandardScaler(), MLPClassifier(random_state=0)),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GaussianNB(),
    ]


def mixed(data):
    table = Table("KNORA-U beside DESlib: eight members of different kinds", "Data", *COLUMNS)
    for name in ("phoneme", "faults"):
        X, y, Q, _ = next(holdouts(data / "local-pool" / f"{name}.csv"))
        y = np.unique(y, return_inverse=True)[1]
        X, X_dsel, y, y_dsel = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)
        pool = [member.fit(X, y) for member in mixed_pool()]
        table.row(name, *race(lpdcs.KNORAU(pool), peer_of("KNORAU", pool), (X_dsel, y_dsel), Q))
