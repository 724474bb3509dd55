"""The adaptive local pool's answer to a query of plain numbers, from its model file's record."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from .neighbors import ranked


def tamed(value, low, high, below, above):
    return below if value < low else above if value > high else value


def up_to(rows, shares, mass):
    """The nearest rows that together have this mass."""
    return rows[np.r_[0, np.cumsum(shares[rows])[:-1]] < mass]


def predict_proba(model, query):
    state, fences = model["state"], [encoder["fence"] for encoder in model["space"]["encoding"]]
    query = [tamed(value, **fence) for value, fence in zip(query, fences, strict=True)]
    z = (query - model["space"]["means"]) / model["space"]["deviations"]
    tables = zip(z, state["space"]["knots"], state["space"]["ranks"], strict=True)
    ranks = np.array([np.interp(*table) for table in tables])
    blended = (z + (ranks - 0.5) * 12**0.5) / 2
    stored, blend = state["rows"], state["blend"]
    offsets, y = stored["points"] - blended * state["space"]["weights"], stored["labels"]
    counts = stored.get("counts", np.ones(len(y)))
    shares = counts / stored.get("totals", 1)
    order = ranked(offsets, 0)
    near = [order[y[order] == c][: np.clip(n - 1, 1, 16)] for c, n in enumerate(np.bincount(y))]

    def mean(values, rows, mass):
        rows = up_to(rows, shares, mass)
        return np.average(values[rows], 0, shares[rows])

    reach = min(np.sqrt(mean((offsets**2).sum(axis=1), rows, 8)) for rows in near)

    def centroid(expert):
        gaps = [np.linalg.norm(mean(offsets, rows, expert["rows"])) for rows in near]
        return -np.array(gaps) / (reach + blend["floor"])

    def ridge(expert):
        rows = order[np.isin(order, np.concatenate(near))][: expert["rows"]]
        gaps = np.abs(offsets[rows]).sum(axis=1)
        width = gaps.mean() + 1e-3
        gram = np.exp(-cdist(offsets[rows], offsets[rows], "cityblock") / width)
        gram += np.diag(expert["ridge"] / shares[rows])
        return np.bincount(y[rows], np.linalg.solve(gram, np.exp(-gaps / width)), len(near))

    def trend(_):
        used = state["trend"]["features"]
        ramps = np.clip(4 * ranks[used, None] - np.arange(4), 0, 1) * 1.5**0.5
        return np.r_[np.c_[blended[used], ramps].ravel(), 100] @ state["trend"]["coefficients"]

    kinds = {"centroid": centroid, "ridge": ridge, "trend": trend}
    experts = state["experts"]["list"]
    odds = softmax(
        sum(e["weight"] * e["gain"] * kinds[e["kind"]](e) for e in experts) + blend["offsets"]
    )
    if "counts" in stored:
        squares = (offsets**2).sum(axis=1)
        here = squares == squares.min()
        is_counted = squares.min() < 1e-24 or stored["totals"][here][0] > 1
        closeness = is_counted * max(1 - 4 * squares.min() / squares[~here].min(), 0)
        found = np.bincount(y[here], counts[here], len(near))
        odds = blend["experts_rows"] * odds + closeness**2 * found
    odds *= blend.get("class_factors", 1)
    return odds / odds.sum()
