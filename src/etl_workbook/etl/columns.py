"""Column types: from Python to Arrow, and from Arrow to PostgreSQL. A conversion keeps every value or is refused."""

import json
import re
from collections import Counter
from datetime import time
from decimal import Decimal
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types
from pydantic_core import to_jsonable_python

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.numeric import NUMERIC, as_numeric, to_binary

JSON = pa.json_()
INSTANT = pa.timestamp("us", "UTC")
CONVERSION_ERRORS = (pa.ArrowException, ValueError, TypeError, OverflowError)

# The type that a new column gets. A time with no zone is taken for UTC, whatever zone the server or client is in.
NEW_COLUMNS = [
    (types.is_boolean, "boolean"),
    (types.is_integer, "bigint"),
    (types.is_floating, "double precision"),
    (lambda kind: kind == NUMERIC or types.is_decimal(kind), "numeric"),
    (lambda kind: kind in (pa.string(), pa.large_string(), pa.null()), "text"),
    (lambda kind: kind in (pa.binary(), pa.large_binary()), "bytea"),
    (types.is_timestamp, "timestamp with time zone"),
    (types.is_date, "date"),
    (types.is_time, "time without time zone"),
    (types.is_duration, "interval"),
    (lambda kind: kind == JSON, "jsonb"),
]
NUMBERS = ("bigint", "double precision", "numeric")
# For each type that a table's column may have: the Arrow type it is sent as, and the kinds of data it takes.
EXISTING_COLUMNS = {
    "boolean": (pa.bool_(), ["boolean"]),
    "smallint": (pa.int16(), NUMBERS),
    "integer": (pa.int32(), NUMBERS),
    "bigint": (pa.int64(), NUMBERS),
    "real": (pa.float32(), NUMBERS),
    "double precision": (pa.float64(), NUMBERS),
    "numeric": (pa.decimal256(76, 38), NUMBERS),
    "text": (pa.large_string(), ["text"]),
    "character varying": (pa.large_string(), ["text"]),
    "character": (pa.large_string(), ["text"]),
    "bytea": (pa.large_binary(), ["bytea"]),
    "timestamp with time zone": (INSTANT, ["timestamp with time zone"]),
    "timestamp without time zone": (pa.timestamp("us"), ["timestamp with time zone"]),
    "date": (pa.date32(), ["date"]),
    "time without time zone": (pa.time64("us"), ["time without time zone"]),
    "interval": (pa.duration("us"), ["interval"]),
    "uuid": (pa.binary(), ["text"]),
    "jsonb": (pa.string(), ["jsonb"]),
}


# The driver drops the trailing zeros of a numeric, and takes ready bytes only for a type that it does not know.
RAW_NUMERIC = "pg_temp.raw_numeric"


def sent_as(kind: str) -> str:
    """The type that a column has while rows are copied into it."""
    return RAW_NUMERIC if kind == "numeric" else kind


def as_json(values: list[Any]) -> pa.Array:
    texts = [
        None if value is None else json.dumps(value, ensure_ascii=False, allow_nan=False, default=to_jsonable_python)
        for value in values
    ]
    return pa.array(texts, pa.string()).cast(JSON)


def as_array(values: list[Any], kind: pa.DataType | None = None) -> pa.Array:
    """Like `pa.array`, which would drop the zone of a time of day and say nothing."""
    array = pa.array(values, kind)
    is_list = types.is_list(array.type)
    if types.is_time(array.type.value_type if is_list else array.type):
        times = [item for value in values for item in value or []] if is_list else values
        if any(isinstance(value, time) and value.tzinfo for value in times):
            raise ValueError("a time of day cannot keep its zone without a date")
    return array


def from_python(name: str, values: list[Any]) -> pa.Array:
    """One column of Python values. Lists of one plain type become arrays; anything else nested becomes JSON."""
    kinds = _kinds(values)
    try:
        if kinds & {dict, list, tuple}:
            items = _kinds([item for value in values if isinstance(value, list | tuple) for item in value])
            is_array = kinds <= {list, tuple} and len(items) <= 1 and not items & {dict, list, tuple}
            return as_array(values) if is_array else as_json(values)
        if kinds == {UUID}:
            return pa.array([value and str(value) for value in values])
        if Decimal in kinds and kinds <= {Decimal, int, float}:
            return as_numeric(values)
        if kinds == {int} and any(value and not -(2**63) <= value < 2**63 for value in values):
            return as_numeric(values)
        # Arrow would turn True into 1.0, or drop the time from a datetime that follows a date.
        examples = {type(value): value for value in values if value is not None} if len(kinds) > 1 else {}
        found = {postgres_type(name, pa.scalar(value).type) for value in examples.values()}
        if len(found) > 1 and not found <= set(NUMBERS):
            raise TypeError(f"it mixes {' and '.join(sorted(kind.__name__ for kind in kinds))}")
        return as_array(values)
    except CONVERSION_ERRORS as error:
        raise WorkbookError(f"Column {name!r} cannot be loaded: {error}. Give its values one type.") from None


def _kinds(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def plain(rows: pa.Table) -> pa.Table:
    """The rows with categories spelt out, and structs, maps and nested lists as JSON."""
    if repeated := [name for name, count in Counter(rows.column_names).items() if count > 1]:
        raise WorkbookError(f"Two columns are called {repeated[0]!r}. Rename one.")
    for place, (name, kind) in enumerate(zip(rows.column_names, rows.schema.types, strict=True)):
        if types.is_dictionary(kind):
            rows = rows.set_column(place, name, rows[name].cast(kind.value_type))
        elif types.is_string_view(kind):
            rows = rows.set_column(place, name, rows[name].cast(pa.large_string()))
        elif types.is_nested(kind) and not (types.is_list(kind) and not types.is_nested(kind.value_type)):
            rows = rows.set_column(place, name, from_python(name, rows[name].to_pylist(maps_as_pydicts="strict")))
    return rows


def postgres_type(name: str, kind: pa.DataType) -> str:
    if types.is_list(kind):
        return postgres_type(name, kind.value_type) + "[]"
    for matches, postgres in NEW_COLUMNS:
        if matches(kind):
            return postgres
    raise WorkbookError(f"Column {name!r} has the type {kind}, which the loader does not know. Convert it to text.")


def for_copy(name: str, column: pa.ChunkedArray, existing: str) -> pa.ChunkedArray:
    """The column as binary COPY needs it for a table's column of the type `existing`."""
    incoming = postgres_type(name, column.type)
    try:
        return _convert(column, incoming, existing)
    except CONVERSION_ERRORS as error:
        raise WorkbookError(
            f"Column {name!r} is {existing} in the table and {incoming} in the data: {error}. "
            "Convert the data, change the column with ALTER TABLE, or load into a new table."
        ) from None


def _convert(column: pa.ChunkedArray, incoming: str, existing: str) -> pa.ChunkedArray:
    base, limits = re.sub(r"\(.*\)|\[\]", "", existing), [int(limit) for limit in re.findall(r"-?\d+", existing)]
    arrow_type, takes = EXISTING_COLUMNS.get(base, (pa.string(), []))
    to_array = existing.endswith("[]")
    if base == "numeric" and limits:  # PostgreSQL would round to these; Arrow refuses to
        arrow_type = pa.decimal256(*limits)
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), pa.list_(arrow_type) if to_array else arrow_type)])
    if existing == "jsonb" and (column.type == JSON or types.is_list(column.type)):
        text = column if column.type == JSON else pa.chunked_array([as_json(column.to_pylist())])
        return pc.binary_join_element_wise("\x01", text.cast(pa.string()), "")  # binary jsonb: a version, then text
    if existing == "numeric" and incoming in NUMBERS and column.type != NUMERIC:
        column = pa.chunked_array([as_numeric(column.to_pylist())])
    if column.type == NUMERIC and not to_array:
        column = column.cast(pa.string())
        if existing == "numeric":
            return pa.chunked_array([to_binary(chunk) for chunk in column.chunks])
        if takes == ["text"]:
            incoming = "text"
        elif types.is_integer(arrow_type):
            column = pc.replace_substring_regex(column, r"^\+|\.0*$", "")
    items = pc.list_flatten(column) if types.is_list(column.type) else column
    has_items = items.null_count < len(items)
    if types.is_list(column.type) != to_array or (has_items and incoming.removesuffix("[]") not in takes):
        raise TypeError("the types conflict")
    if limits and has_items and _would_be_cut(items, base, limits[0]):
        raise ValueError("a value would be cut short")
    if existing == "uuid":
        return pa.chunked_array([[None if text is None else UUID(text).bytes for text in column.to_pylist()]])
    if (column.type == pa.string() and incoming == "text") or (
        base == "numeric" and not limits and types.is_decimal(items.type)
    ):
        return column
    if base == "numeric" and not to_array:
        column = column.cast(pa.string())  # a float's shortest spelling, not its binary expansion
    return column.cast(pa.list_(arrow_type) if to_array else arrow_type)


def _would_be_cut(values: pa.ChunkedArray, base: str, limit: int) -> bool:
    """PostgreSQL drops trailing spaces and fractions of a second that do not fit, and says nothing."""
    if base.startswith("character"):
        return pc.max(pc.utf8_length(values)).as_py() > limit
    if base == "numeric":
        return False
    microseconds = values.cast(EXISTING_COLUMNS[base][0]).cast(pa.int64()).drop_null().to_numpy()
    return bool((microseconds % 10 ** (6 - limit)).any())
