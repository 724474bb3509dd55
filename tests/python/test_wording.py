"""The paragraph and the card."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import lpdcs
import numpy as np
import pandas as pd
import pytest
from support import customers, overlapping

MARKUP = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "$5 & $10 &amp; {0}"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.texts.append(data)


def numbers(sentence):
    return [float(number) for number in re.findall(r"([-+]?[\d.]+)(?:%| points)", sentence)]


@pytest.fixture
def record():
    X, y, Q = overlapping()
    return lpdcs.LocalPoolClassifier().fit(X, y).explain(Q[:1], contributions=True)[0]


def test_the_numbers_in_each_sentence_add_up(make_classifier):
    table, y = customers(206)
    for why in make_classifier().fit(table[6:], y[6:]).explain(table[:6], contributions=True):
        answer, columns, neighbors, parts = str(why).splitlines()
        percent = pytest.approx(100 * why.probabilities.max(), abs=2.5)
        assert answer.startswith(f"{why.label}: ")
        assert numbers(answer)[0] == percent
        assert sum(numbers(columns)) == percent
        assert f"{max(why.contributions, key=lambda c: abs(why.contributions[c]))} = " in columns
        assert f"rows {why.neighbors[0]}, " in neighbors
        assert why.route in ("neighbors", "unanimous") or sum(numbers(parts)) == percent


def test_neighbors_that_voted_are_all_counted():
    X, y, Q = overlapping()
    why = lpdcs.LocalPoolClassifier(k=31, hardness_threshold=1).fit(X, y).explain(Q)[0]
    votes = round(31 * why.probabilities.max())
    assert f"Of 31 similar training rows, {votes} are labelled {why.label}" in str(why)
    assert why.part_names == ("nearest 31 rows",)


@pytest.mark.parametrize(
    ("doubt", "said"),
    [
        (0, "100% likely."),
        (1e-6, "over 99.9% likely."),
        (0.004, "99.6% likely, against 0.4% for 1."),
        (0.5, "50% likely, against 50% for 1."),
    ],
)
def test_rounding_claims_no_certainty(record, doubt, said):
    why = replace(record, label=0, probabilities=np.array([1 - doubt, doubt]))
    assert str(why).startswith(f"0: {said}\n")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        *((gap, "missing") for gap in (None, np.nan, pd.NA, pd.NaT, "")),
        (1 / 3, "0.3333"),
        (250000.4, "250000"),
        (pd.Timestamp("2024-01-31"), "2024-01-31"),
        ("two\nlines \x1b[31m\ud800", r"two\nlines \x1b[31m\ud800"),
        ("long" * 99, "long" * 9 + "l..."),
    ],
    ids=repr,
)
def test_cells_read_well(record, cell, shown):
    why = replace(record, contributions={"x": 0.25}, cells={"x": cell})
    assert f"differs by x = {shown} (+25 points)." in str(why)


def test_the_card_shows_the_answer_the_columns_and_the_cases():
    table, y = customers(300)
    model = lpdcs.AdaptiveLocalPoolClassifier().fit(table, y)
    records = model.explain(table.dropna()[:12], contributions=True)
    why = records[0]
    strongest = max(why.contributions, key=lambda name: abs(why.contributions[name]))
    texts = Page(why._repr_html_()).texts
    assert texts[0] == why.label
    assert texts[texts.index("a typical row") + 2].startswith(f"{strongest} = ")
    cases = texts[texts.index("distance") + 1 : -1]
    assert cases[::3] == [*map(str, why.neighbors)]
    assert cases[1::3] == why.neighbor_labels.tolist()

    texts = Page(why.to_html(table)).texts
    assert texts[texts.index("distance") + 1] == strongest
    assert "a typical row" not in model.explain(table[:1])._repr_html_()
    assert Page(records._repr_html_()).texts[-1] == "and 2 more rows"


def test_the_users_text_stays_text():
    y = np.array(MARKUP)[np.arange(60) % 3]
    X = pd.DataFrame(dict.fromkeys(MARKUP, y))
    member = type(MARKUP[0], (), {"predict": lambda _, X: X.iloc[:, 0].to_numpy()})()
    wrong = type("Wrong", (), {"predict": lambda _, X: np.full(len(X), MARKUP[0])})()
    model = lpdcs.KNORAU([member, wrong]).fit(X, y)
    why = model.explain(X[1:2], contributions=True)[0]
    page = Page(why.to_html(X))
    assert page.tags == {"div", "table", "tr", "th", "td"}
    assert page.attributes == {"style", "class"}
    assert {*MARKUP, f"{MARKUP[0]} = {MARKUP[1]}"} <= {*page.texts}
    assert f"comes from {MARKUP[0]} (" in page.texts[-1]
