"""A record as a small piece of HTML, with no script and no style sheet."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, tostring

from .cells import training_cells
from .wording import Effect, Outline, cell_text, column_text

RAISES, LOWERS = "#1b9e9e", "#c2528b"

_COLUMNS = 6
_COLUMNS_OF_NEIGHBORS = 4
# The text keeps the page's own color, so the card suits light and dark themes.
_CARD = (
    "max-width:44em;margin:0.5em 0;padding:0.8em 1em;border:1px solid #8886;border-radius:8px;"
    "font:14px/1.45 system-ui,sans-serif;overflow-x:auto;overflow-wrap:break-word"
)
_TABLE = "width:100%;margin:0;border-collapse:collapse;table-layout:auto;font:inherit;color:inherit"
_CELL = "padding:0.15em 0.8em 0.15em 0;border:0;text-align:left;"
_QUIET = "opacity:0.7;font-weight:normal;"


def _tag(name: str, style: str, content: str | Iterable[Element]) -> Element:
    """Text enters the card only here, and ElementTree escapes it."""
    element = Element(name, style=style)
    if isinstance(content, str):
        element.text = content
    else:
        element.extend(content)
    return element


def _heading(text: str) -> Element:
    return _tag("div", "margin:0.8em 0 0.2em;font-weight:600", text)


def _row(cells: Iterable[str | list[Element]], name: str = "td", style: str = "") -> Element:
    return _tag("tr", "background:none", [_tag(name, _CELL + style, cell) for cell in cells])


def _table(rows: list[Element]) -> Element:
    table = _tag("table", _TABLE, rows)
    table.set("class", "lpdcs-table")  # Themes restyle the tables that have no class.
    return table


def _bar(share: float, low: float, high: float) -> Element:
    left, width = (min(share, 0) - low) / (high - low), abs(share) / (high - low)
    color = RAISES if share > 0 else LOWERS
    style = f"margin-left:{left:.1%};width:{width:.1%};height:0.9em;background:{color}"
    return _tag("div", "width:12em;max-width:25vw", [_tag("div", style, "")])


def _columns(outline: Outline, effects: Sequence[Effect], base: float) -> list[Element]:
    words, shares = outline.words, [0, *(effect.share for effect in effects)]
    rows = [
        _row(
            [
                text,
                [_bar(share, min(shares), max(shares))],
                [_tag("div", "white-space:nowrap", words.change(share))],
            ]
        )
        for text, share in effects
    ]
    start = _row(["a typical row", "", words.amount(base)], style=_QUIET)
    end = _row(["this row", "", words.amount(outline.value)], style=_QUIET)
    return [_heading(f"What moved the {words.quantity}"), _table([start, *rows, end])]


def _neighbors(outline: Outline, X: Any) -> list[Element]:
    why, numbers = outline.why, outline.neighbors
    cells = [{}] * len(numbers) if X is None else training_cells(X, numbers)
    # As text, since a column's name comes back from a file as text.
    weights = {str(name): abs(share) for name, share in why.contributions.items()}
    names = sorted(cells[0], key=lambda name: -weights.get(str(name), 0))[:_COLUMNS_OF_NEIGHBORS]
    rows = [_row(["row", "label", "distance", *map(column_text, names)], "th", _QUIET)]
    for at, number in enumerate(numbers):
        about = str(number), outline.words.outcome(why.neighbor_labels[at])
        values = (cell_text(cells[at][name]) for name in names)
        rows.append(_row([*about, f"{why.distances[at]:.3g}", *values]))
    return [_heading("Similar training rows"), _table(rows)]


def card(outline: Outline, X: Any = None) -> str:
    """With X, the training table, the similar rows show their cells."""
    words, base = outline.words, outline.why.base
    content = [
        _tag("div", "font-size:1.4em;font-weight:600", words.answer),
        _tag("div", "", words.confidence()),
        *([] if base is None else _columns(outline, outline.columns(_COLUMNS), base)),
        *_neighbors(outline, X),
        _tag("div", _QUIET + "margin-top:0.8em", outline.parts_sentence()),
    ]
    whole = _tag("div", _CARD, content)
    # Otherwise a notebook would typeset whatever lies between two dollar signs.
    whole.set("class", "lpdcs-explanation tex2jax_ignore mathjax_ignore")
    return tostring(whole, encoding="unicode", method="html")
