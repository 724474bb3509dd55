"""Competences are computed from tables of shape (region rows, members)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, xlogy


def ratio(part, whole):
    return part / np.where(whole > 0, whole, 1)


def class_accuracy(hits, agrees):
    return ratio((hits & agrees).sum(axis=0), agrees.sum(axis=0))


def behavior_accuracy(hits, agrees):
    similar = agrees.mean(axis=1) > 0.7
    return (hits[similar] if similar.any() else hits).mean(axis=0)


def survivors(hits, truth):
    crosses = np.array([len(set(truth[column])) > 1 for column in hits.T])
    return crosses if crosses.any() else ~crosses


def randomized_reference(shares, truth):
    classes = len(shares)
    a, b = np.maximum(classes * shares, 1e-20), np.maximum(classes * (1 - shares), 1e-20)
    cdf = betainc(a[:, None], b[:, None], np.linspace(0, 1, 20))
    rivals = np.delete((cdf[:, 1:] + cdf[:, :-1]) / 2, truth, axis=0).prod(axis=0)
    return np.diff(cdf[truth]) @ rivals


@dataclass
class Region:
    truth: np.ndarray
    distances: np.ndarray
    said: np.ndarray
    shares: np.ndarray
    votes: np.ndarray

    @property
    def hits(self):
        return self.said == self.truth[:, None]

    @property
    def classes(self):
        return self.shares.shape[2]

    @property
    def true_shares(self):
        return self.shares[np.arange(len(self.truth)), :, self.truth]

    def competences(self, method):
        hits, agrees, near = self.hits, self.said == self.votes, 1 / self.distances
        of_vote = self.truth[:, None] == self.votes
        vote_shares = self.shares[:, np.arange(len(self.votes)), self.votes]
        rarity = 1 / (1 + np.exp(0.9 * np.bincount(self.truth)[self.truth]))
        rules = {
            ("OLA", "DESP", "DESKNN"): hits.mean(axis=0),
            ("LCA",): class_accuracy(hits, agrees),
            ("MCB",): behavior_accuracy(hits, agrees),
            ("MLA",): ratio(near @ (hits & of_vote), near @ of_vote),
            ("Rank", "KNORAE"): hits.cumprod(axis=0).sum(axis=0),
            ("KNORAU",): hits.sum(axis=0),
            ("APriori",): near @ self.true_shares / near.sum(),
            ("APosteriori",): ratio(near @ (vote_shares * of_vote), near @ vote_shares),
            ("DESMI",): rarity @ hits / rarity.sum(),
        }
        for names, values in rules.items():
            if method in names:
                return values
        potential = np.exp(self.distances[0] ** 2 - self.distances**2)
        return potential @ self.sources(method) / potential.sum()

    def sources(self, method):
        t, classes = self.true_shares, self.classes
        if method == "RRC":
            rows = zip(self.shares, self.truth, strict=True)
            return np.array([[randomized_reference(s, label) for s in row] for row, label in rows])
        if method == "DESKL":
            entropy = -xlogy(self.shares, self.shares).sum(axis=2)
            return (2 * self.hits - 1) * (1 - entropy / np.log(classes))
        if method == "Exponential":
            return 1 - 2 ** (1 - (classes - 1) * t / np.maximum(1 - t, 1e-300))
        if method == "Logarithmic":
            return 2 * t ** (np.log(2) / np.log(classes)) - 1
        is_rival = np.arange(classes) != self.truth[:, None, None]
        return t - (self.shares * is_rival).max(axis=2)

    def diversity(self, member, metric):
        first, total = self.hits[:, member], 0
        for second in np.delete(self.hits, member, axis=1).T:
            a, b, c, d = (np.sum((first == i) & (second == j)) for i in (1, 0) for j in (1, 0))
            if metric == "DF":
                total -= d
            elif metric == "Q":
                total -= ratio(a * d - b * c, a * d + b * c)
            else:
                total += (b + c) / d if d else self.hits.size
        return total


def best_of(members, scores, count):
    return members[np.argsort(-scores, kind="stable")[:count]]


def selected(method, region, competences, alive):
    """The members that vote, for a method with its defaults and `selection_method="best"`."""
    members, size = np.flatnonzero(alive), len(alive)
    scores = competences[members]
    if not scores.any() and not region.hits[:, members].any():
        return members
    if method in ("OLA", "LCA", "MCB", "MLA", "Rank", "APriori", "APosteriori"):
        return best_of(members, scores, 1)
    if method == "KNORAE":
        return members[scores == scores.max()]
    if method == "DESMI":
        return best_of(members, scores, int(0.4 * size))
    if method == "DESKNN":
        accurate = np.sort(best_of(members, scores, size // 2))
        diversity = np.array([region.diversity(member, "DF") for member in accurate])
        return best_of(accurate, diversity, int(np.ceil(0.3 * size)))
    above = scores > (1 / region.classes if method in ("DESP", "RRC") else 0)
    return members[above] if above.any() else members
