"""A record in plain words. The paragraph, the card and the plot all read an `Outline`."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._types import Array, Floats, is_gap

if TYPE_CHECKING:
    from .records import Explanation

_ROUTES = {
    "neighbors": "The region is easy, so the nearest rows voted",
    "local-pool": "The region is hard, so {selected} of {members} local hyperplanes voted",
    "unanimous": "All members agree",
    "selection": "The pool selected {selected} of its {members} members",
    "experts": "Weighted experts decided",
}
_LONGEST_CELL = 40
_NAMED_IN_A_SENTENCE = 3
_SIMILAR_ROWS = 7


def as_text(value: Any) -> str:
    """On one line, with escapes in place of what a terminal would act on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def cell_text(value: Any) -> str:
    if not isinstance(value, np.ndarray) and is_gap(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = as_text(str(value)[: _LONGEST_CELL + 1]) or "missing"
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 3] + "..."


def column_text(name: Any) -> str:
    return as_text(name) if isinstance(name, str) else f"column {as_text(name)}"


def _listed(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 1 else items)


class ClassWords:
    """All that is particular to a classifier's answer."""

    negligible = 0.0005

    def __init__(self, why: "Explanation") -> None:
        self._why = why
        # The entry of the probabilities, the prior and each part that is being explained.
        self.output = int(why.probabilities.argmax())
        self.answer = as_text(why.label)
        self.quantity = f"probability of {self.answer}"

    def confidence(self) -> str:
        shares = self._why.probabilities
        first, *others = np.argsort(-shares, kind="stable")
        text = f"{self.amount(shares[first])} likely"
        if others and shares[others[0]] >= self.negligible:
            rival = as_text(self._why.classes[others[0]])
            text += f", against {self.amount(shares[others[0]])} for {rival}"
        return text

    def amount(self, value: float) -> str:
        """Rounding never makes it look certain."""
        if 0 < value < self.negligible:
            return "under 0.1%"
        if 1 - self.negligible < value < 1 - 1e-12:
            return "over 99.9%"
        return f"{value:.1%}" if 0 < min(value, 1 - value - 1e-12) < 0.01 else f"{value:.0%}"

    def change(self, value: float) -> str:
        return f"{100 * value:+.{0 if abs(value) >= 0.0995 else 1}f} points"

    def outcome(self, label: Any) -> str:
        return as_text(label)

    def outcomes(self, labels: Array) -> str:
        counts = Counter(map(self.outcome, labels)).most_common()
        said = [f"{n} {'is' if n == 1 else 'are'} labelled {label}" for label, n in counts]
        if len(counts) > _NAMED_IN_A_SENTENCE:
            said[_NAMED_IN_A_SENTENCE:] = ["the rest otherwise"]
        return _listed(said)


class NumberWords:
    """The same for a regressor's."""

    output = 0
    quantity = "prediction"

    def __init__(self, why: "Explanation") -> None:
        self._why = why
        # Digits go by how much the answers vary, not by how large they are.
        size = max(np.abs(why.parts).sum(), np.ptp(why.neighbor_labels)) or abs(why.label) or 1
        self._decimals = 2 - int(np.floor(np.log10(size)))
        self.negligible = 0.5 * 10.0**-self._decimals
        self.answer = self.amount(why.label)

    def confidence(self) -> str:
        return f"the training rows average {self.amount(self._why.prior[0])}"

    def amount(self, value: float, sign: str = "") -> str:
        if -12 < self._decimals < 8:
            return f"{value:{sign}z,.{max(self._decimals, 0)}f}"
        return f"{value:{sign}.4g}"

    def change(self, value: float) -> str:
        return self.amount(value, "+")

    def outcome(self, label: Any) -> str:
        return self.amount(label)

    def outcomes(self, labels: Array) -> str:
        return (
            f"the targets lie between {self.amount(labels.min())} and {self.amount(labels.max())}"
        )


class Effect(NamedTuple):
    """A column, a part or the rest of them, and what it adds to the answer."""

    text: str
    share: float


class Outline:
    """What is worth saying of a record, largest first."""

    def __init__(self, why: "Explanation") -> None:
        self.why, self.words = why, ClassWords(why) if len(why.classes) else NumberWords(why)
        self.value = float(why.probabilities[self.words.output])
        self.neighbors = why.neighbors[:_SIMILAR_ROWS]

    def columns(self, most: int) -> list[Effect]:
        names, cells = list(self.why.contributions), self.why.cells

        def text(at: int) -> str:
            return f"{column_text(names[at])} = {cell_text(cells[names[at]])}"

        return self._largest(np.array([*self.why.contributions.values()]), text, most, "column")

    def parts(self, most: int) -> list[Effect]:
        names, shares = self.why.part_names, self.why.parts[:, self.words.output]
        kind = "part" if self.why.route == "experts" else "member"
        return self._largest(shares, lambda at: as_text(names[at]), most, kind)

    def _largest(
        self, shares: Floats, text: Callable[[int], str], most: int, kind: str
    ) -> list[Effect]:
        """The rest are summed in a last entry, so that what is shown still adds up."""
        order = np.argsort(-np.abs(shares), kind="stable")[: np.count_nonzero(shares)]
        named = [at for at in order[:most] if abs(shares[at]) >= self.words.negligible]
        effects = [Effect(text(at), float(shares[at])) for at in named]
        rest = order[len(named) :]
        if abs(total := float(shares[rest].sum())) >= self.words.negligible:
            others = f"{len(rest)} {'other ' if named else ''}{kind}s"
            effects.append(Effect(text(rest[0]) if len(rest) == 1 else others, total))
        return effects

    def _with_changes(self, effects: list[Effect]) -> list[str]:
        return [f"{text} ({self.words.change(share)})" for text, share in effects]

    def columns_sentence(self) -> str:
        if self.why.base is None:
            return ""
        start = f"A typical row gets {self.words.amount(self.why.base)}"
        if not (moved := self._with_changes(self.columns(_NAMED_IN_A_SENTENCE))):
            return f"{start}, and no column changes that."
        return f"{start}; this one differs by {_listed(moved)}."

    def neighbors_sentence(self) -> str:
        # Where the neighbors voted, a count of only some could disagree with the answer.
        labels = self.why.neighbor_labels
        labels = labels if self.why.route == "neighbors" else labels[:_SIMILAR_ROWS]
        if len(labels) == 1:
            outcome = self.words.outcome(labels[0])
            return f"The most similar training row is number {self.neighbors[0]}, with {outcome}."
        nearest = _listed([str(row) for row in self.neighbors[:_NAMED_IN_A_SENTENCE]])
        return (
            f"Of {len(labels)} similar training rows, {self.words.outcomes(labels)}; "
            f"the nearest are rows {nearest}."
        )

    def parts_sentence(self) -> str:
        why, words = self.why, self.words
        route = _ROUTES[why.route].format(selected=len(why.selected), members=len(why.votes))
        sources = self._with_changes(self.parts(_NAMED_IN_A_SENTENCE))
        if why.route in ("neighbors", "unanimous") or not sources:
            return f"{route}."
        if prior := why.prior[words.output]:
            sources.insert(0, f"a prior of {words.amount(prior)}")
        return f"{route}: the answer comes from {_listed(sources)}."

    def paragraph(self) -> str:
        headline = f"{self.words.answer}: {self.words.confidence()}."
        rest = self.columns_sentence(), self.neighbors_sentence(), self.parts_sentence()
        return "\n".join([headline, *filter(None, rest)])
