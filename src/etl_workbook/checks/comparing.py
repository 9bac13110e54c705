"""Say how what came back differs from what was expected."""

import datetime
import math
import numbers
import reprlib
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

ROWS_SHOWN = 5
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 160
_short.maxlist = _short.maxtuple = _short.maxset = 8
_short.maxdict = 16


def show(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        if value.empty:
            return f"an empty table with the columns {list(value.columns)}"
        table = value.to_string(index=False, max_rows=10, max_cols=10, max_colwidth=40)
        return f"a table of {len(value)} row{'s' * (len(value) != 1)}\n{table}"
    if isinstance(value, pd.Series):
        return f"a Series\n{value.to_string(max_rows=10)}"
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        more = [f"and {len(value) - ROWS_SHOWN} more"] if len(value) > ROWS_SHOWN else []
        return "\n    ".join([f"a list of {len(value)}", *map(_short.repr, value[:ROWS_SHOWN]), *more])
    if isinstance(value, list | tuple) and len(value) > _short.maxlist:
        return f"{_short.repr(value)} ({len(value)} items)"
    return _short.repr(value.item() if isinstance(value, np.generic) else value)


def plain(value: Any) -> Any:
    """The value in a form that compares by meaning: any missing value is None, any sequence a tuple."""
    if isinstance(value, Mapping):
        return frozenset((key, plain(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return frozenset(map(plain, value))
    if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index):
        return tuple(map(plain, value))
    if isinstance(value, pd.DataFrame):
        return ("table", plain(value.to_dict("list")))
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, float | np.floating | Decimal) and math.isfinite(value) and value != int(value):
        return float(f"{value:.10g}")  # the last digits depend on the order of the arithmetic
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, str | numbers.Number | datetime.date) or value.__hash__ else repr(value)


def difference(got: Any, expected: Any, ordered: bool = True) -> str | None:
    """None when they agree. A table's index and the order of its columns never matter."""
    if isinstance(expected, pd.DataFrame) and isinstance(got, pd.DataFrame):
        return _table_difference(got, expected, ordered)
    left, right = plain(got), plain(expected)
    if left == right:
        return None
    if not ordered and isinstance(left, tuple) and isinstance(right, tuple) and Counter(left) == Counter(right):
        return None
    text = f"Expected:  {show(expected)}\nCame back: {show(got)}"
    if isinstance(got, list) and isinstance(expected, list) and len(expected) > _short.maxlist:
        for place, (one, other) in enumerate(zip(got, expected, strict=False)):
            if ordered and plain(one) != plain(other):
                return f"{text}\nItem {place} is the first to differ: expected {show(other)}, came back {show(one)}"
    return text


def _table_difference(got: pd.DataFrame, expected: pd.DataFrame, ordered: bool) -> str | None:
    if Counter(got.columns) != Counter(expected.columns):
        return f"Expected the columns:  {list(expected.columns)}\nCame back with:        {list(got.columns)}"
    got = got[list(expected.columns)]
    got_rows, expected_rows = ([plain(row) for row in table.itertuples(index=False)] for table in (got, expected))
    if Counter(got_rows) == Counter(expected_rows):
        if got_rows == expected_rows or not ordered:
            return None
        return f"The right rows, in another order.\nExpected {show(expected)}\nCame back: {show(got)}"
    lines = [
        f"Rows expected: {len(expected)}. Rows that came back: {len(got)}. Columns: {', '.join(map(str, got.columns))}"
    ]
    for title, table, rows, others in (
        ("Expected, but not there", expected, expected_rows, got_rows),
        ("There, but not expected", got, got_rows, expected_rows),
    ):
        surplus = Counter(rows) - Counter(others)
        if surplus:
            lines.append(f"{title} ({surplus.total()}):")
            shown = [table.iloc[[rows.index(row)]] for row in list(surplus)[:ROWS_SHOWN]]
            # Each value as Python spells it, so that '5' and 5 look as different as they are.
            lines += ["    " + ", ".join(map(show, next(row.itertuples(index=False)))) for row in shown]
    return "\n".join(lines)
