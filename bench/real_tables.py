"""The adaptive pools on raw tables beside default CatBoost, on one thread."""

import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import lightgbm
import lpdcs
import numpy as np
import pandas as pd
from harness import Table, geometric_mean, main, seconds, seconds_per_row, times
from joblib import Parallel, delayed
from sklearn.metrics import log_loss
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit, train_test_split
from threadpoolctl import threadpool_limits

# No setting was chosen by looking at these.
SET_ASIDE = (
    *("coil2000", "hmeq", "kr_vs_kp", "marketing_income", "noaa_rain", "orange_juice"),
    *("sdss_sky", "splice", "weight_lifting"),
)
OURS = {
    "classification": lpdcs.AdaptiveLocalPoolClassifier,
    "regression": lpdcs.AdaptiveLocalPoolRegressor,
}


def peers(data, task):
    table = pd.read_csv(data / "tables" / "peers.csv", index_col=0)
    return table[table["task"] == task]


def splits(data, task, name):
    """Up to three 75/25 splits of (X, y, queries, truth), with text as categories."""
    X = pd.read_csv(data / "tables" / task / f"{name}.csv.gz", low_memory=False)
    y = X.pop("target")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude=["number", "bool"]), "category"))
    X.columns = [f"c{at}" for at in range(X.shape[1])]
    is_number = task == "regression"
    y = y.to_numpy(float) if is_number else np.unique(y.astype(str), return_inverse=True)[1]
    count = 1 + (len(y) < 6000) + (len(y) < 2500)
    splitter = ShuffleSplit if is_number else StratifiedShuffleSplit
    for train, test in splitter(count, test_size=0.25, random_state=0).split(y, y):
        yield X.iloc[train], y[train], X.iloc[test], y[test]


def loss_ratio(ours, theirs):
    """The 0.01 keeps nearly solved tables from deciding a mean."""
    return (ours + 0.01) / (theirs + 0.01)


def summarize(ratios):
    return (
        f"loss ratio: geometric mean {geometric_mean(ratios):.3f}, median {ratios.median():.3f}, "
        f"worst {ratios.max():.3f} ({ratios.idxmax()}), "
        f"below 1 on {(ratios < 1).sum()} of {len(ratios)}"
    )


def scored(data, task, score):
    def one(name):
        return np.mean([score(*split) for split in splits(data, task, name)], axis=0)

    theirs = peers(data, task)
    return theirs, np.transpose(Parallel(n_jobs=-1)(map(delayed(one), theirs.index)))


def classification(data):
    def score(X, y, Q, truth):
        shares = OURS["classification"]().fit(X, y).predict_proba(Q)
        right = shares[np.arange(len(truth)), truth]
        return -np.log(right.clip(1e-6)).mean(), 100 * np.mean(shares.argmax(axis=1) == truth)

    found, (losses, accuracies) = scored(data, "classification", score)
    found = found.assign(loss=losses, accuracy=accuracies)
    found["ratio"] = loss_ratio(found["loss"], found["catboost_loss"])
    table = Table(
        "Classification", "Table", "Log loss", "CatBoost's", "Ratio", "Accuracy", "CatBoost's"
    )
    for name, row in found.iterrows():
        numbers = row["loss"], row["catboost_loss"], f"{row['ratio']:.3f}"
        accuracy = (f"{row[key]:.2f}" for key in ("accuracy", "catboost_accuracy"))
        table.row(name + " *" * (name in SET_ASIDE), *numbers, *accuracy)
    is_aside = found.index.isin(SET_ASIDE)
    for title, some in {
        "All": found,
        "Tuned on": found[~is_aside],
        "Set aside (*)": found[is_aside],
    }.items():
        gain = (some["accuracy"] - some["catboost_accuracy"]).mean()
        print(f"\n{title}: {summarize(some['ratio'])}; accuracy {gain:+.2f}.")


def catboost_for(task, X):
    """With the frames that it needs: it refuses gaps among categories."""
    import catboost

    text = list(X.select_dtypes("category"))
    kind = catboost.CatBoostRegressor if task == "regression" else catboost.CatBoostClassifier

    def filled(frame):
        return frame.assign(
            **{
                name: frame[name].astype(object).fillna("gap").astype(str).astype("category")
                for name in text
            }
        )

    return kind(cat_features=text, thread_count=1, verbose=0, allow_writing_files=False), filled


def regression(data):
    def score(X, y, Q, truth):
        model = OURS["regression"]().fit(X, y)
        low, high = model.predict_interval(Q).T
        # Split conformal prediction, calibrated on a fifth of the training rows.
        peer, filled = catboost_for("regression", X)
        taught, held, targets, held_targets = train_test_split(
            filled(X), y, test_size=0.2, random_state=0
        )
        errors = np.sort(np.abs(peer.fit(taught, targets).predict(held) - held_targets))
        margin = errors[int(np.ceil(0.9 * (len(errors) + 1))) - 1]
        return (
            np.sqrt(np.mean((model.predict(Q) - truth) ** 2)) / truth.std(),
            np.mean((low <= truth) & (truth <= high)),
            np.mean(np.abs(peer.predict(filled(Q)) - truth) <= margin),
            np.mean(high - low) / (2 * margin),
            len(y) + len(truth),
        )

    found, (losses, *intervals, widths, sizes) = scored(data, "regression", score)
    ratios = loss_ratio(losses, found["catboost_loss"])
    table = Table(
        "Regression, with 90% intervals",
        *("Table", "Rows", "RMSE ratio", "Coverage", "CatBoost's", "Width ratio"),
    )
    for name, size, ratio, *shares, width in zip(
        found.index, sizes, ratios, *intervals, widths, strict=True
    ):
        table.row(
            name, f"{size:,.0f}", f"{ratio:.3f}", *(f"{s:.1%}" for s in shares), f"{width:.2f}"
        )
    print(f"\nAll: {summarize(ratios)}; width ratio {geometric_mean(widths):.2f}.")


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(task, X, y, Q):
    """Our seconds and CatBoost's: for a fit, a row of a batch, and one row."""
    ours, (peer, filled) = OURS[task](), catboost_for(task, X)
    their_X, their_Q = filled(X), filled(Q)
    yield timed(lambda: ours.fit(X, y)), timed(lambda: peer.fit(their_X, y))
    name = "predict" if task == "regression" else "predict_proba"
    ask, ask_one, ask_peer = getattr(ours, name), getattr(ours, f"{name}_one"), getattr(peer, name)
    yield (
        seconds(lambda: ask(Q)) / len(Q),
        seconds(lambda: ask_peer(their_Q, thread_count=1)) / len(Q),
    )
    yield (
        seconds_per_row(ask_one, Q[:1000].to_dict("records")),
        seconds_per_row(
            lambda row: ask_peer(row, thread_count=1), their_Q[:1000].to_numpy(object).tolist()
        ),
    )


def speed(data):
    """MOST_SECONDS leaves out the tables on which CatBoost's recorded fit takes longer."""
    for task in OURS:
        table = Table(
            f"Speed beside CatBoost: {task}",
            *("Table", "Fit, s", "Ratio", "Batch, µs a row", "Ratio", "One row, µs", "Ratio"),
        )
        recorded, found = peers(data, task)["catboost_fit_seconds"], []
        for name in recorded.index[recorded <= float(os.environ.get("MOST_SECONDS", 60))]:
            ours, theirs = np.transpose([*race(task, *next(splits(data, task, name))[:3])])
            found.append(np.c_[ours * [1, 1e6, 1e6], theirs / ours].ravel())
            table.row(name, *(times(x) if at % 2 else x for at, x in enumerate(found[-1])))
        means = map(geometric_mean, np.transpose(found))
        table.row("Geometric mean", *(times(x) if at % 2 else x for at, x in enumerate(means)))


def curved_problem(rows, seed):
    """Ten numbers and a town of 200, whose labels follow steps, waves and a product."""
    towns, rng = np.random.default_rng(0).normal(size=200) / 2, np.random.default_rng(seed)
    X, town = rng.normal(size=(rows, 10)), rng.integers(200, size=rows)
    odds = (
        2 * np.sin(2 * (X[:, 0] + X[:, 1]))
        + X[:, 2] * X[:, 3]
        + 2 * (X[:, 4] > 0.5) * (X[:, 5] > 0)
    )
    odds += X[:, 6:9].sum(axis=1) / 3 + towns[town]
    table = pd.DataFrame(X, columns=[*"abcdefghij"]).assign(town=pd.Categorical(town, range(200)))
    return table, odds > rng.logistic(size=rows)


def point_of_a_curve(name, rows):
    """In a process of its own, so that the peak of memory is this fit's."""
    threadpool_limits(1)
    (X, y), (Q, truth) = curved_problem(rows, 1), curved_problem(20_000, 2)
    model = {
        "lpdcs": OURS["classification"](),
        "`pool=[]`": OURS["classification"](pool=[]),
        "LightGBM": lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
    }[name]
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    fit = timed(lambda: model.fit(X, y))
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    query = timed(lambda: model.predict_proba(Q)) / len(Q)
    return f"{log_loss(truth, model.predict_proba(Q)):.4f}", fit, megabytes, 1e6 * query


def curves(_):
    table = Table(
        "Learning curves", "Rows", "Model", "Log loss", "Fit, s", "Peak, MB", "Batch, µs a row"
    )
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for rows in (1000, 10_000, 100_000, 1_000_000):
            for name in ("lpdcs", "`pool=[]`", "LightGBM"):
                table.row(f"{rows:,}", name, *pool.apply(point_of_a_curve, (name, rows)))


def from_cpp(data):
    """It needs bench/serving.cpp built in build/bench."""
    program = Path(__file__).parents[1] / "build" / "bench" / "bench" / "serving"
    table = Table(
        "One row from C++, µs",
        *("Table", "Log loss", "p50", "p99", "LightGBM's log loss", "p50", "p99"),
    )
    for name in ("adult_census", "hotel_cancellations", "sdss_sky"):
        X, y, Q, truth = next(splits(data, "classification", name))
        models = OURS["classification"](), lightgbm.LGBMClassifier(n_jobs=1, verbose=-1)
        losses = [log_loss(truth, model.fit(X, y).predict_proba(Q)) for model in models]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, file) for file in ("ours", "cells", "theirs", "codes")]
            models[0].save(paths[0])
            Q.to_csv(paths[1], sep="\t", header=False, index=False)
            models[1].booster_.save_model(paths[2])
            codes = {c: Q[c].cat.codes.where(Q[c].notna()) for c in Q.select_dtypes("category")}
            Q.assign(**codes).to_numpy(float).tofile(paths[3])
            library = lightgbm.basic._LIB._name
            words = subprocess.check_output([program, *paths, library], text=True).split()
        table.row(name, losses[0], *words[:2], losses[1], *words[2:])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    main(__doc__, [classification, regression, speed, curves, from_cpp])
