"""The adaptive pools on raw tables beside default CatBoost, on one thread."""

import multiprocessing
import resource
import subprocess
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import lightgbm
import lpdcs
import numpy as np
import pandas as pd
from harness import Table, geometric_mean, main, seconds, seconds_per_row, times
from joblib import Parallel, delayed
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit, train_test_split
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parents[1]
# Left out of tuning.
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


def loss(answers, truth):
    """Log loss, or the RMSE over the deviation of the truth."""
    if answers.ndim == 1:
        return np.sqrt(np.mean((answers - truth) ** 2)) / truth.std()
    return -np.log(answers[np.arange(len(truth)), truth].clip(1e-6)).mean()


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
        return loss(shares, truth), 100 * np.mean(shares.argmax(axis=1) == truth)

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
            loss(model.predict(Q), truth),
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


def race(task, X, y, Q, truth):
    """Each model's loss, and its seconds for a fit, for a row of a batch and for one row."""
    ours, (peer, filled) = OURS[task](), catboost_for(task, X)
    name = "predict" if task == "regression" else "predict_proba"
    booster = lightgbm.LGBMRegressor if task == "regression" else lightgbm.LGBMClassifier

    def measure(model, X, Q, rows=(), ask_one=None, **options):
        fit, ask = timed(lambda: model.fit(X, y)), partial(getattr(model, name), **options)
        one = seconds_per_row(ask_one or ask, rows) if rows else np.nan
        return loss(ask(Q), truth), fit, seconds(lambda: ask(Q)) / len(Q), one

    records, lists = Q[:1000].to_dict("records"), filled(Q)[:1000].to_numpy(object).tolist()
    return {
        "lpdcs": measure(ours, X, Q, records, getattr(ours, f"{name}_one")),
        "CatBoost": measure(peer, filled(X), filled(Q), lists, thread_count=1),
        "LightGBM": measure(booster(n_jobs=1, verbose=-1), X, Q),
    }


def draw(races, path):
    """Small marks are tables, and large ones their geometric means."""
    from matplotlib.figure import Figure

    figure = Figure((7, 3.6), layout="constrained")
    ax = figure.subplots()
    theirs = np.array([found["CatBoost"][0] for found in races])
    for name, color in {"lpdcs": "#1f6fb5", "CatBoost": "#d9822b", "LightGBM": "#777777"}.items():
        losses, fits = np.transpose([found[name][:2] for found in races])
        ratios = loss_ratio(losses, theirs)
        ax.scatter(fits, ratios.clip(max=1.6), 14, color, alpha=0.45, linewidths=0)
        ax.scatter(
            geometric_mean(fits), geometric_mean(ratios), 130, color, label=name, edgecolors="white"
        )
    ax.set(
        xscale="log",
        xlabel="Seconds to fit, on one thread",
        ylabel="Log loss over CatBoost's (cut at 1.6)",
    )
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(title=f"Defaults, on {len(races)} tables", frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def speed(data):
    """It leaves out the tables on which CatBoost's recorded fit takes over a minute."""
    for task in OURS:
        table = Table(
            f"Beside CatBoost: {task}",
            *(
                "Table",
                "Loss ratio",
                "Fit, s",
                "Ratio",
                "Batch, µs a row",
                "Ratio",
                "One row, µs",
                "Ratio",
            ),
        )
        recorded, races, rows = peers(data, task)["catboost_fit_seconds"], [], {}
        for name in recorded.index[recorded <= 60]:
            races.append(race(task, *next(splits(data, task, name))))
            ours, theirs = np.array(races[-1]["lpdcs"]), np.array(races[-1]["CatBoost"])
            timings = np.c_[ours[1:] * [1, 1e6, 1e6], theirs[1:] / ours[1:]]
            rows[name] = [loss_ratio(ours[0], theirs[0]), *timings.ravel()]
        rows["Geometric mean"] = [*map(geometric_mean, np.transpose([*rows.values()]))]
        for name, (ratio, *rest) in rows.items():
            table.row(
                name, f"{ratio:.3f}", *(times(x) if at % 2 else x for at, x in enumerate(rest))
            )
        if task == "classification":
            draw(races, ROOT / "docs" / "images" / "loss-and-time.png")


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
    return table, (odds > rng.logistic(size=rows)).astype(int)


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
    return f"{loss(model.predict_proba(Q), truth):.4f}", fit, megabytes, 1e6 * query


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
    program = ROOT / "build" / "bench" / "bench" / "serving"
    table = Table(
        "One row from C++, µs",
        *("Table", "Log loss", "p50", "p99", "LightGBM's log loss", "p50", "p99"),
    )
    for name in ("adult_census", "hotel_cancellations", "sdss_sky"):
        X, y, Q, truth = next(splits(data, "classification", name))
        models = OURS["classification"](), lightgbm.LGBMClassifier(n_jobs=1, verbose=-1)
        losses = [loss(model.fit(X, y).predict_proba(Q), truth) for model in models]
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
