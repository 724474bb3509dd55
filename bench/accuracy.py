"""Accuracy on the two papers' datasets, beside peers and the published figures."""

from collections import defaultdict

import lpdcs
import numpy as np
from deslib import des
from harness import Table, datasets, folds, holdouts, main, shim_deslib
from imblearn.ensemble import BalancedRandomForestClassifier
from joblib import Parallel, delayed
from lpdcs import _core
from lpdcs._labels import as_target
from lpdcs._tables import read_table
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

RULES = {"OLA": lpdcs.OLA, "LCA": lpdcs.LCA, "MCB": lpdcs.MCB}
FIRE_METHODS = ["OLA", "LCA", "APriori", "APosteriori", "MCB", "DESKNN", "KNORAU", "KNORAE"]
SCENARIOS = {
    "I: none": (False, "knn", None),
    "II: K-NNE": (False, "knne", None),
    "III: ENN": (False, "knn", "enn"),
    "IV: DFP (FIRE-DES)": (True, "knn", None),
    "V: K-NNE + ENN": (False, "knne", "enn"),
    "VI: DFP + K-NNE": (True, "knne", None),
    "VII: DFP + ENN": (True, "knn", "enn"),
    "VIII: all (FIRE-DES++)": (True, "knne", "enn"),
    "All, with RNG for ENN": (True, "knne", "rng"),
}


def evaluate(paths, splits, score):
    """Each dataset's mean of what `score` yields, and under "mean" the mean of those."""

    def one_dataset(path):
        found = defaultdict(list)
        for seed, split in enumerate(splits(path)):
            for key, value in score(seed, *split):
                found[key].append(value)
        return {key: np.mean(values) for key, values in found.items()}

    results = Parallel(n_jobs=-1)(delayed(one_dataset)(path) for path in paths)
    means = {key: np.mean([result[key] for result in results]) for key in results[0]}
    return {
        **{path.stem: result for path, result in zip(paths, results, strict=True)},
        "mean": means,
    }


def percent(value):
    return f"{100 * value:.2f}"


def beside(value, published):
    return f"{percent(value)} ({published:.2f})"


def balanced_accuracy(truth, predicted):
    return np.mean([np.mean(predicted[truth == label] == label) for label in np.unique(truth)])


def held_back(X, y, seed):
    """The first paper's Bagging set-up: a third of the training rows are the selection set."""
    X, X_dsel, y, y_dsel = train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=seed)
    return lpdcs.PerceptronPool(random_state=seed).fit(X, y), X_dsel, y_dsel


def local_pool(data):
    def score(seed, X, y, Q, truth):
        pool, X_dsel, y_dsel = held_back(X, y, seed)
        for rule, method in RULES.items():
            best = {"selection_method": "best"}
            for column, dfp in (("Bagging", False), ("FIRE-DES", True)):
                model = method(pool, dfp=dfp, **best).fit(X_dsel, y_dsel)
                yield (rule, column), model.score(Q, truth)
            models = {
                "GP": method(lpdcs.SGHPool(), **best),
                "LP": lpdcs.LocalPoolClassifier(method=rule.lower(), region="knn"),
                "LPe": lpdcs.LocalPoolClassifier(method=rule.lower(), region="knne"),
                "LPmc": lpdcs.LocalPoolClassifier(method=rule.lower()),
            }
            for column, model in models.items():
                yield (rule, column), model.fit(X, y).score(Q, truth)
                if seed < 3 and column != "LPmc":
                    yield (rule, column, "hit"), lpdcs.hit_rate(model, X, y)

    mean = evaluate(datasets(data, "local-pool"), holdouts, score)["mean"]
    columns = ["Bagging", "FIRE-DES", "GP", "LP", "LPe", "LPmc"]
    table = Table("The local pool paper: mean accuracy (published)", "Rule", *columns)
    for rule, published in {
        "OLA": [77.31, 75.59, 77.85, 78.69, 78.64, 80.02],
        "LCA": [76.67, 75.64, 78.22, 79.70, 78.99, 80.08],
        "MCB": [77.08, 75.59, 78.03, 79.31, 78.80, 80.00],
    }.items():
        table.row(rule, *map(beside, [mean[rule, column] for column in columns], published))
    table = Table("Hit rate on the first three splits (published)", "Rule", *columns[2:5])
    for rule, published in {
        "OLA": [80.51, 83.11, 86.00],
        "LCA": [81.88, 85.63, 86.21],
        "MCB": [80.60, 83.62, 86.15],
    }.items():
        table.row(rule, *map(beside, [mean[rule, c, "hit"] for c in columns[2:5]], published))


def rivals(data):
    published = {"RRC": 79.33, "META-DES": 80.45, "META-DES.Oracle": 79.59, "FIRE-KNORA-U": 75.50}

    def score(seed, X, y, Q, truth):
        pool, X_dsel, y_dsel = held_back(X, y, seed)
        models = [
            lpdcs.RRC(pool),
            lpdcs.METADES(pool),
            lpdcs.METADESOracle(pool, random_state=seed),
            lpdcs.KNORAU(pool, dfp=True),
        ]
        for name, model in zip(published, models, strict=True):
            yield name, model.fit(X_dsel, y_dsel).score(Q, truth)
        model = lpdcs.METADES(pool, meta_classifier="multinomial")
        yield "binned", model.fit(X_dsel, y_dsel).score(Q, truth)
        shim_deslib()
        yield "DESlib", des.METADES(list(pool)).fit(X_dsel, y_dsel).score(Q, truth)

    mean = evaluate(datasets(data, "local-pool"), holdouts, score)["mean"]
    table = Table("The first paper's rivals", "Method", "Mean accuracy", "Published")
    for name, value in published.items():
        table.row(name, percent(mean[name]), f"{value:.2f}")
    table.row('META-DES with `meta_classifier="multinomial"`', percent(mean["binned"]), "")
    table.row("DESlib's META-DES on the same pools", percent(mean["DESlib"]), "")


def fire_des(data):
    variants = {
        "`FireDESClassifier()`": {},
        'with `ENNFilter(rule="majority")`': {"dsel_filter": lpdcs.ENNFilter(rule="majority")},
        "with a random-balance pool": {"pool": lpdcs.PerceptronPool(sampling="random-balance")},
        "the same with KNORA-U": {
            "pool": lpdcs.PerceptronPool(sampling="random-balance"),
            "method": "knora-u",
        },
    }

    def score(seed, X, y, Q, truth):
        pool = lpdcs.PerceptronPool(random_state=seed).fit(X, y)
        for name, (dfp, region, edit) in SCENARIOS.items():
            for method in FIRE_METHODS:
                model = getattr(lpdcs, method)(
                    pool, dfp=dfp, region=region, dsel_filter=edit, random_state=seed
                )
                yield (name, method), balanced_accuracy(truth, model.fit(X, y).predict(Q))
        for name, options in variants.items():
            model = lpdcs.FireDESClassifier(random_state=seed, **options).fit(X, y)
            yield name, balanced_accuracy(truth, model.predict(Q))
            for voting in ("hard", "soft"):
                shares = model.set_params(voting=voting).fit(X, y).predict_proba(Q)[:, 1]
                yield (name, voting), roc_auc_score(truth, shares)

    mean = evaluate(datasets(data, "keel64"), folds, score)["mean"]
    table = Table(
        "FIRE-DES++ on keel64 (published: 85.17)",
        *("Model", "Balanced accuracy", "AUC of vote shares", "AUC with soft voting"),
    )
    for name in variants:
        table.row(name, *(percent(mean[key]) for key in (name, (name, "hard"), (name, "soft"))))
    table = Table(
        "Balanced accuracy by scenario", "Scenario", *FIRE_METHODS, "Gain", "Published gain"
    )
    plain = np.mean([mean["I: none", method] for method in FIRE_METHODS])
    published = {"IV": "0.57", "VI": "0.96", "VII": "2.09", "VIII": "2.34"}
    for name in SCENARIOS:
        row = [mean[name, method] for method in FIRE_METHODS]
        gain = percent(np.mean(row) - plain)
        table.row(name, *map(percent, row), gain, published.get(name.split(":")[0], ""))


def adaptive(data):
    def scorer(models, measure):
        def score(seed, X, y, Q, truth):
            for name, model in models.items():
                shares = model.fit(X, y).predict_proba(Q)
                yield name, measure(truth, model.classes_[shares.argmax(axis=1)])
                yield (name, "loss"), log_loss(truth, shares, labels=model.classes_)

        return score

    models = {
        "Adaptive": lpdcs.AdaptiveLocalPoolClassifier(),
        "Random Forest": RandomForestClassifier(random_state=0),
        "Local pool": lpdcs.LocalPoolClassifier(),
        "7-NN": KNeighborsClassifier(7),
    }
    score = scorer(models, lambda truth, predicted: np.mean(truth == predicted))
    results = evaluate(datasets(data, "local-pool"), holdouts, score)
    compared = ["Adaptive", "Random Forest"]
    table = Table("Accuracy by dataset", "Dataset", *models, *(f"Log loss, {n}" for n in compared))
    for dataset, result in results.items():
        losses = (f"{result[name, 'loss']:.3f}" for name in compared)
        table.row(dataset, *(percent(result[name]) for name in models), *losses)

    models = {
        'Adaptive, `class_weight="balanced"`': lpdcs.AdaptiveLocalPoolClassifier("balanced"),
        "Balanced Random Forest": BalancedRandomForestClassifier(random_state=0),
    }
    mean = evaluate(datasets(data, "keel64"), folds, scorer(models, balanced_accuracy))["mean"]
    table = Table("Imbalanced data: keel64", "Model", "Balanced accuracy", "Log loss")
    for name in models:
        table.row(name, percent(mean[name]), f"{mean[name, 'loss']:.3f}")


def ingredients(data):
    parts = {
        "Nothing": {},
        "The additive trend": {"experts": ["centroid", "ridge"]},
        "The learned feature weights": {"learn_metric": False},
        "Ranks (clipped z-scores in their place)": {"ranks": False},
        "The local kernel ridge": {"experts": ["centroid", "trend"]},
        "The centroid experts": {"experts": ["ridge", "trend"]},
    }

    def score(_, X, y, Q, truth):
        for part, options in parts.items():
            model = _core.fit_adaptive(read_table(X), as_target(y).for_engine(), options, {}, None)
            shares = model.predict_proba(Q, None)
            yield part, np.mean(shares.argmax(axis=1) == truth)
            yield (part, "loss"), log_loss(truth, shares, labels=np.unique(y))

    mean = evaluate(datasets(data, "local-pool"), holdouts, score)["mean"]
    table = Table(
        "The local experts, refitted without one part", "Left out", "Accuracy", "Log loss"
    )
    for part in parts:
        table.row(part, percent(mean[part]), f"{mean[part, 'loss']:.3f}")


if __name__ == "__main__":
    main(__doc__, [local_pool, rivals, fire_des, adaptive, ingredients])
