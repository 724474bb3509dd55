"""The adaptive local pool's answer to a query of plain numbers, from its model file's record."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from .neighbors import ranked


def tamed(value, low, high, below, above):
    return below if value < low else above if value > high else value


def up_to(rows, masses, mass):
    """The nearest rows that together have this mass."""
    return rows[np.r_[0, np.cumsum(masses[rows])[:-1]] < mass]


class Query:
    """One row, and what each kind of expert says of it."""

    def __init__(self, model, row):
        self.state = state = model["state"]
        fences = [encoder["fence"] for encoder in model["space"]["encoding"]]
        row = [tamed(value, **fence) for value, fence in zip(row, fences, strict=True)]
        self.z = (row - model["space"]["means"]) / model["space"]["deviations"]
        tables = zip(self.z, state["space"]["knots"], state["space"]["ranks"], strict=True)
        self.ranks = np.array([np.interp(*table) for table in tables])
        self.blended = (self.z + (self.ranks - 0.5) * 12**0.5) / 2
        self.offsets = state["rows"]["points"] - self.blended * state["space"]["weights"]
        self.squares = (self.offsets**2).sum(axis=1)
        self.labels = y = state["rows"]["labels"]
        self.masses = state["rows"].get("masses", np.ones(len(y)))
        self.order, most = ranked(self.offsets, 0), state["experts"]["class_rows"]
        self.near = [
            self.order[y[self.order] == label][: np.clip(size - 1, 1, most)]
            for label, size in enumerate(np.bincount(y))
        ]

    def blend(self, weight, offsets):
        experts = self.state["experts"]["list"]
        said = (e.get(weight, 0) * e["gain"] * getattr(self, e["kind"])(e) for e in experts)
        return sum(said) + self.state["blend"][offsets]

    def mean(self, values, rows, mass=np.inf):
        rows = up_to(rows, self.masses, mass)
        return np.average(values[rows], 0, self.masses[rows])

    def centroid(self, expert):
        reach = min(np.sqrt(self.mean(self.squares, rows, 8)) for rows in self.near)
        gaps = [np.linalg.norm(self.mean(self.offsets, rows, expert["rows"])) for rows in self.near]
        return -np.array(gaps) / (reach + self.state["blend"]["floor"])

    def ridge(self, expert, metric="cityblock", width=lambda mean: mean + 1e-3):
        rows = self.order[np.isin(self.order, np.concatenate(self.near))][: expert["rows"]]
        points = np.r_[self.offsets[rows], 0 * self.offsets[:1]]
        distances = cdist(points, points, metric)
        kernel = np.exp(-distances / width(distances[-1, :-1].mean()))
        gram = kernel[:-1, :-1] + np.diag(expert["ridge"] / self.masses[rows])
        shares = np.linalg.solve(gram, kernel[-1, :-1])
        if "quantity" not in self.state:
            return np.bincount(self.labels[rows], shares, len(self.near))
        values = self.state["quantity"]["residuals" if expert.get("corrects") else "values"]
        return shares @ (values[rows] - self.mean(values, rows)) + self.mean(values, rows)

    def smooth(self, expert):
        return self.ridge(expert, "sqeuclidean", lambda mean: 4 * mean + 1e-6)

    def trend(self, _):
        trend = self.state["trend"]
        bent, plain = (list(trend.get(name, [])) for name in ("features", "plain_features"))
        ramps = np.clip(4 * self.ranks[bent, None] - np.arange(4), 0, 1) * 1.5**0.5
        terms = np.r_[np.c_[self.blended[bent], ramps].ravel(), self.blended[plain], 100]
        limit = trend["limit"] or np.inf
        return np.clip(terms @ trend["coefficients"], -limit, limit)

    def boosted(self, _):
        (forest,) = self.state["boosted"]
        sums = forest["biases"].copy()
        for tree in forest["trees"]:
            at = 0 if "features" in tree else ~0
            while at >= 0:
                is_above = self.z[tree["features"][at]] > tree["thresholds"][at]
                at = tree["right" if is_above else "left"][at]
            sums[tree.get("output", 0)] += tree["leaves"][~at]
        return sums


def predict_proba(model, row):
    query = Query(model, row)
    stored, blend, squares = query.state["rows"], query.state["blend"], query.squares
    odds = softmax(query.blend("quick_weight", "quick_offsets")) if blend["easy_doubt"] else None
    if odds is None or 1 - odds.max() >= blend["easy_doubt"]:
        odds = softmax(query.blend("weight", "offsets"))
        if "counts" in stored:
            here = squares == squares.min()
            is_counted = squares.min() < 1e-24 or here.sum() > 1
            closeness = is_counted * max(1 - 4 * squares.min() / squares[~here].min(), 0)
            found = np.bincount(query.labels[here], stored["counts"][here], len(odds))
            odds = blend["experts_rows"] * odds + closeness**2 * found
    odds *= blend.get("class_factors", 1)
    return odds / odds.sum()


def predict_interval(model, row, coverage):
    """For a regressor with no repeated rows."""
    query = Query(model, row)
    quantity, (near,) = query.state["quantity"], query.near
    values, errors = quantity["values"], quantity["errors"]
    scatter = [np.abs(values[near] - values[near].mean()), np.abs(quantity["residuals"][near])]
    expected = quantity["spread_weights"] @ [1, *np.mean(scatter, axis=1)]
    margin = expected * errors[int(np.ceil(coverage * (len(errors) + 1))) - 1]
    middle = query.blend("weight", "offsets")
    return quantity["center"] + np.sort(quantity["unit"] * (middle + np.array([-margin, margin])))
