"""What reading a raw table costs, beside the same model on numbers that are ready."""

from functools import partial

import lpdcs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from harness import Table, seconds, seconds_per_row

ROWS = 20_000


def with_columns(text, dates):
    """15 columns: some of text with 3 to 5,000 categories, some of dates, and the rest numbers."""
    rng, table = np.random.default_rng(0), {}
    for at in range(15):
        if at < text:
            levels = (3, 5, 12, 40, 5000)[at % 5]
            table[f"c{at}"] = [f"category {code}" for code in rng.integers(levels, size=ROWS)]
        elif at < text + dates:
            table[f"c{at}"] = pd.to_datetime(rng.integers(10**9, size=ROWS), unit="s", utc=True)
        else:
            table[f"c{at}"] = rng.normal(size=ROWS)
    table = pd.DataFrame(table)
    y = sum(pd.factorize(table[name])[0] % 2 for name in table) + rng.normal(size=ROWS) > 7.5
    return table.mask(rng.random(table.shape) < 0.02), y


def tables(_):
    """A static selection searches nothing, so that its time does not drown the difference."""
    containers = {
        "pandas": lambda table: table,
        "pandas, objects": lambda table: table.astype(dict.fromkeys(texts(table), object)),
        "pandas, categories": lambda table: table.astype(dict.fromkeys(texts(table), "category")),
        "Polars": pl.from_pandas,
        "Arrow": pa.table,
    }
    report = Table(
        "15 raw columns: µs a row more than on a ready array", "Columns", "One dict", *containers
    )
    for text, dates in [(0, 0), (8, 2), (15, 0)]:
        table, y = with_columns(text, dates)
        raw = lpdcs.StaticSelection(lpdcs.PerceptronPool(1)).fit(table, y)
        numbers = raw.encode(table)
        ready = lpdcs.StaticSelection(lpdcs.PerceptronPool(1)).fit(numbers, y)
        one = seconds_per_row(raw.predict_one, table[:1000].to_dict("records"))
        cells = [1e6 * (one - seconds_per_row(ready.predict_one, list(numbers[:1000])))]
        base = seconds(partial(ready.predict, numbers))
        for hold in containers.values():
            cells.append(1e6 * (seconds(partial(raw.predict, hold(table))) - base) / ROWS)
        report.row(f"{text} text, {dates} dates", *(f"{cell:.2f}" for cell in cells))


def texts(table):
    return table.select_dtypes(exclude=["number", "datetimetz"]).columns
