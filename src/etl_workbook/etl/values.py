"""Single values: read from JSON with every digit, made plain, and written as JSON."""

import json
import math
import sys
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring
from typing import Any

import numpy as np

DEEPEST = 200  # levels of dicts and lists
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"
NESTED = (dict, list, tuple)
ALWAYS_PLAIN = {str, int, bool, bytes, date, datetime, time, timedelta, type(None)}


class WrittenFloat(float):
    """A JSON number that a float would spell otherwise, such as 1.10. A `Decimal` made from its `str` is exact."""

    text: str

    def __str__(self) -> str:
        return self.text

    def is_rounded(self) -> bool:
        return Decimal(self.text) != Decimal(repr(self))


def read_json(body: bytes) -> Any:
    return json.loads(body, parse_float=read_float, parse_constant=lambda word: None if word == "NaN" else float(word))


def read_float(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    written = WrittenFloat(number)
    written.text = text
    return written


def imported_pandas() -> Any:
    """pandas is slow to import. Until something else has imported it, no value can be one of its own."""
    return sys.modules.get("pandas")


def plain_value(value: Any, depth: int = 0) -> Any:
    """The value in Python's own types, at every depth, with None for each way of writing "missing"."""
    if type(value) in ALWAYS_PLAIN:
        return value
    if type(value) is float:
        return None if math.isnan(value) else value
    if isinstance(value, (*NESTED, Mapping, np.ndarray)):
        if depth >= DEEPEST:
            raise ValueError(TOO_DEEP)
        if isinstance(value, Mapping):
            return {name: plain_value(part, depth + 1) for name, part in value.items()}
        if isinstance(value, np.ndarray) and not value.ndim:
            return plain_value(value[()], depth)
        parts = [plain_value(part, depth + 1) for part in value]
        return tuple(parts) if isinstance(value, tuple) else parts
    if isinstance(value, np.datetime64 | np.timedelta64) and isinstance(value.item(), int):  # nanoseconds
        import pandas as pd

        return pd.Timestamp(value) if isinstance(value, np.datetime64) else pd.Timedelta(value)
    if isinstance(value, np.generic):
        value = value.item()
    is_nan = math.isnan(value) if isinstance(value, float) else isinstance(value, Decimal) and value.is_nan()
    pandas = imported_pandas()
    return None if is_nan or (pandas and (value is pandas.NA or value is pandas.NaT)) else value


def write_json(value: Any, depth: int = 0) -> str:
    """Like `json.dumps`, which would round a `WrittenFloat`, and knows neither NumPy nor "missing"."""
    if isinstance(value, str):
        return encode_basestring(value)
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return str(value)
    if isinstance(value, NESTED):
        if depth >= DEEPEST:
            raise ValueError(TOO_DEEP)
        if isinstance(value, dict):
            pairs = [f"{_json_name(name)}: {write_json(part, depth + 1)}" for name, part in value.items()]
            return "{" + ", ".join(pairs) + "}"
        return "[" + ", ".join([write_json(part, depth + 1) for part in value]) + "]"
    value = plain_value(value.value if isinstance(value, Enum) else value, depth)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, float):
        if math.isinf(value):
            raise ValueError("JSON cannot hold an infinite number")
        return str(value)
    from pydantic_core import to_jsonable_python  # slow to import, and seldom needed

    return write_json(value if isinstance(value, dict | list) else to_jsonable_python(value, fallback=_known), depth)


def _json_name(name: Any) -> str:
    text = encode_basestring(name) if type(name) is str else write_json(name)
    return text if text.startswith('"') else encode_basestring(text)


def _known(value: Any) -> Any:
    if (plain := plain_value(value)) is value:
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return plain
