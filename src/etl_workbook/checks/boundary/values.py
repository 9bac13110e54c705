"""Write an answer's values as JSON, and read them back without trusting them.

None, booleans, numbers and text stand for themselves. Anything else is a list: a tag, then its parts.
"""

import contextlib
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath
from typing import Any, cast
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import sqlalchemy

SEQUENCES = (list, tuple, set, frozenset)
# Only types of a small, fixed size: "U999999999" would ask for gigabytes.
NUMPY_TYPE = re.compile(r"(u?int|float|complex)\d+|bool|(datetime|timedelta)64\[\w+\]")
PANDAS_TYPE = re.compile(r"(U?Int|Float)\d+|boolean|str|string|(datetime64|period|interval)\[.*\]|.*\[pyarrow\]")
Readers = Mapping[str, Callable[..., Any]]


def encode(value: Any, live: Callable[[Any], list[Any]]) -> Any:
    """`live` gives the tag and parts of an object that is not data."""
    if value is None or type(value) in (bool, float, str) or (type(value) is int and value.bit_length() < 1000):
        return value
    tag, *parts = _take_apart(value) or live(value)
    return [tag, *(encode(part, live) for part in parts)]


def decode(data: Any, live: Readers) -> Any:
    if not isinstance(data, list):
        return data
    tag, *parts = data
    return (READERS.get(tag) or live[tag])(*(decode(part, live) for part in parts))


def _take_apart(value: Any) -> list[Any] | None:
    """A subclass comes back as its plain parent, so that none of its methods is needed."""
    match value:
        case np.generic() if NUMPY_TYPE.fullmatch(str(value.dtype)):
            return ["numpy", str(value.dtype), value.item()]
        case str():
            return ["same", str.__str__(value)]
        case int():
            return ["int", hex(value)]
        case float():
            return ["same", float(value)]
        case bytes() | bytearray() | memoryview():
            return ["bytes", value.hex()]
        case complex():
            return ["complex", value.real, value.imag]
        case Decimal():
            return ["decimal", str(value)]
        case Fraction():
            return ["fraction", value.numerator, value.denominator]
        case PurePath():
            return ["path", str(value)]
        case UUID():
            return ["uuid", str(value)]
        case sqlalchemy.URL():
            return ["url", *value[:6], dict(value.query)]
        case sqlalchemy.TextClause():
            return ["sql", value.text]
        case sqlalchemy.Row():
            return ["tuple", *value]
        case Mapping():
            return ["dict", *(part for pair in value.items() for part in pair)]
    for kind in SEQUENCES:
        if isinstance(value, kind):
            return [kind.__name__, *value]
    return _time_apart(value) or _table_apart(value)


def _time_apart(value: Any) -> list[Any] | None:
    match value:
        case _ if value is pd.NaT or value is pd.NA:
            return [str(value)]
        case pd.Timestamp():
            return ["timestamp", value.isoformat(), getattr(value.tzinfo, "key", None)]
        case datetime():
            return ["datetime", value.isoformat(), getattr(value.tzinfo, "key", None)]
        case date():
            return ["date", value.isoformat()]
        case time():
            return ["time", value.isoformat()]
        case pd.Timedelta():
            return ["pandas_timedelta", value.to_timedelta64()]
        case timedelta():
            return ["timedelta", value.days, value.seconds, value.microseconds]
        case pd.Period():
            return ["period", str(value), value.freqstr]
    return None


def _table_apart(value: Any) -> list[Any] | None:
    match value:
        case pd.DataFrame():
            return ["table", value.index, value.columns, *(column.array for _, column in value.items())]
        case pd.Series():
            return ["series", value.array, value.index, value.name]
        case pd.MultiIndex():
            return ["multi_index", list(value), list(value.names)]
        case pd.Index():
            return ["index", value.array, value.name]
        case pd.Categorical():
            return ["categories", value.codes.tolist(), value.categories, value.ordered]
        case pd.api.extensions.ExtensionArray():
            return ["column", value.tolist(), str(value.dtype)]
        case pd.Interval():
            return ["interval", value.left, value.right, value.closed]
        case np.ndarray():
            return ["array", value.ravel().tolist(), str(value.dtype), value.shape]
    return None


def _array(items: list[Any], dtype: str, shape: Any = -1) -> np.ndarray:
    if NUMPY_TYPE.fullmatch(dtype):
        return np.array(list(items), dtype).reshape(shape)
    return np.fromiter(items, object, len(items)).reshape(shape)


def _column(items: list[Any], dtype: str) -> Any:
    if PANDAS_TYPE.fullmatch(dtype) or NUMPY_TYPE.fullmatch(dtype):
        with contextlib.suppress(TypeError):  # a type that pandas can name but not look up, such as a rare time zone
            return pd.array(items, dtype=cast(Any, dtype))
    return pd.arrays.NumpyExtensionArray(_array(items, "object"))


def _series(column: Any, index: pd.Index, name: Any = None) -> pd.Series:
    return pd.Series(column, index, dtype=_dtype_of(column), name=name)


def _dtype_of(column: Any) -> Any:
    """Given outright, or pandas would guess a better one than the answer had."""
    return column.to_numpy().dtype if type(column) is pd.arrays.NumpyExtensionArray else column.dtype


def _table(index: pd.Index, names: pd.Index, *columns: Any) -> pd.DataFrame:
    rows = pd.RangeIndex(len(index))
    table = pd.DataFrame({place: _series(column, rows) for place, column in enumerate(columns)}, rows)
    return table.set_axis(index).set_axis(names, axis="columns")


def _in_zone(moment: Any, zone: str | None) -> datetime:
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


READERS: Readers = {
    "same": lambda value: value,
    "int": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "decimal": Decimal,
    "fraction": lambda top, bottom: Fraction(top, bottom),
    "path": Path,
    "uuid": UUID,
    "url": sqlalchemy.URL.create,
    "sql": sqlalchemy.text,
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "set": lambda *items: set(items),
    "frozenset": lambda *items: frozenset(items),
    "dict": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "NaT": lambda: pd.NaT,
    "<NA>": lambda: pd.NA,
    "timestamp": lambda text, zone: _in_zone(pd.Timestamp(text), zone),
    "datetime": lambda text, zone: _in_zone(datetime.fromisoformat(text), zone),
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": timedelta,
    "pandas_timedelta": pd.Timedelta,
    "period": pd.Period,
    "interval": pd.Interval,
    "numpy": lambda dtype, item: _array([item], dtype)[0],
    "array": _array,
    "column": _column,
    "categories": lambda codes, names, ordered: pd.Categorical.from_codes(codes, names, ordered),
    "index": lambda column, name: pd.Index(column, dtype=_dtype_of(column), name=name, tupleize_cols=False),
    "multi_index": lambda rows, names: pd.MultiIndex.from_tuples(rows, names=names),
    "series": _series,
    "table": _table,
}
