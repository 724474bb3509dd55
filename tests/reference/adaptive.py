"""The adaptive local pool's answer to a query, from the state in its model file."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from .neighbors import ranked

SCALES = (1, 2, 4, 8, 16)


def predict_proba(state, query):
    z = (query - state["mean"]) / state["deviation"]
    tables = zip(z, state["knots"], state["ranks"], strict=True)
    ranks = np.array([np.interp(*table) for table in tables])
    blended = (z + (ranks - 0.5) * 12**0.5) / 2
    offsets, y = state["points"] - blended * state["metric"], state["y"]
    order = ranked(offsets, 0)
    near = [order[y[order] == c][: np.clip(n - 1, 1, 16)] for c, n in enumerate(np.bincount(y))]

    centroid = [[np.linalg.norm(offsets[rows[:k]].mean(axis=0)) for k in SCALES] for rows in near]
    reach = min(np.sqrt((offsets[rows[:8]] ** 2).sum(axis=1).mean()) for rows in near)

    rows = order[np.isin(order, np.concatenate(near))][:31]
    gaps = np.abs(offsets[rows]).sum(axis=1)
    width = gaps.mean() + 1e-3
    gram = np.exp(-cdist(offsets[rows], offsets[rows], "cityblock") / width)
    shares = np.linalg.solve(gram + 0.1 * np.eye(len(rows)), np.exp(-gaps / width))

    used = state["trend_features"]
    ramps = np.clip(4 * ranks[used, None] - np.arange(4), 0, 1) * 1.5**0.5
    trend = np.r_[np.c_[blended[used], ramps].ravel(), 100] @ state["trend"]

    ridge = np.bincount(y[rows], shares, len(near))
    scores = np.c_[-np.array(centroid) / (reach + state["floor"]), 2 * ridge, 4 * trend]
    return softmax(scores @ state["weights"] + state["offsets"])
