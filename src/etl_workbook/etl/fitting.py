"""Fit a column of data to the type that it has in the table, as binary COPY needs it. What would change is refused."""

import re
from datetime import datetime, time
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.columns import (
    CONVERSION_ERRORS,
    INSTANT,
    JSON,
    NUMBERS,
    as_array,
    as_json,
    as_lists,
    postgres_type,
)
from etl_workbook.etl.numeric import NUMERIC, to_binary, to_plain_text

TIMES = ("timestamp with time zone", "date", "text")
# For each type that a table's column may have: the Arrow type it is sent as, and the kinds of data it takes.
# Any other type, such as an enum or inet, is sent as text for the server to read.
KNOWN_TYPES = {
    "boolean": (pa.bool_(), ["boolean"]),
    "smallint": (pa.int16(), NUMBERS),
    "integer": (pa.int32(), NUMBERS),
    "bigint": (pa.int64(), NUMBERS),
    "real": (pa.float32(), NUMBERS),
    "double precision": (pa.float64(), NUMBERS),
    "text": (pa.large_string(), ["text", "numeric"]),
    "character varying": (pa.large_string(), ["text", "numeric"]),
    "character": (pa.large_string(), ["text", "numeric"]),
    "bytea": (pa.large_binary(), ["bytea"]),
    "timestamp with time zone": (INSTANT, TIMES),
    "timestamp without time zone": (pa.timestamp("us"), TIMES),
    "date": (pa.date32(), TIMES),
    "time without time zone": (pa.time64("us"), ["time without time zone", "text"]),
    "interval": (pa.duration("us"), ["interval"]),
    "uuid": (pa.binary(), ["text"]),
    "jsonb": (pa.string(), []),
}
# The driver drops the trailing zeros of a numeric, and takes ready bytes only for a type that it does not know.
RAW_NUMERIC = "raw_numeric"


def sent_as(kind: str) -> str:
    """The type that a column has while rows are copied into it."""
    base, is_array = _base(kind), kind.endswith("[]")
    if base == "numeric" and not is_array:
        return RAW_NUMERIC
    if base in KNOWN_TYPES and not (is_array and base in ("uuid", "jsonb")):
        return kind
    return "text[]" if is_array else "text"


def for_copy(name: str, column: pa.ChunkedArray, existing: str) -> pa.ChunkedArray:
    """The column as it is sent for a table's column of the type `existing`."""
    incoming = postgres_type(name, column.type)
    try:
        if existing.endswith("[]"):
            return _fit_lists(column, incoming, existing)
        fitted = _fit(column, incoming, existing)
        if existing == "jsonb":
            return pc.binary_join_element_wise("\x01", fitted, "")  # binary jsonb: a version, then text
        if existing == "uuid":
            return pa.chunked_array([[text and UUID(text).bytes for text in fitted.to_pylist()]], pa.binary())
        if sent_as(existing) == RAW_NUMERIC:
            return pa.chunked_array([to_binary(chunk) for chunk in fitted.chunks], pa.binary())
        return fitted
    except CONVERSION_ERRORS as error:
        raise WorkbookError(
            f"Column {name!r} is {existing} in the table and {incoming} in the data: {error}. "
            "Convert the data, change the column with ALTER TABLE, or load into a new table."
        ) from None


def _base(kind: str) -> str:
    return re.sub(r"\(.*\)|\[\]", "", kind)


def _fit_lists(column: pa.ChunkedArray, incoming: str, existing: str) -> pa.ChunkedArray:
    if column.null_count == len(column):
        lists = pa.nulls(len(column), pa.list_(pa.null()))
    elif types.is_list(column.type):
        lists = column.combine_chunks()
    elif column.type == JSON and _base(existing) in (*NUMBERS, "real"):  # as [1, 2.5] arrives
        lists = pa.array(map(_read_numbers, column.to_pylist()), pa.list_(pa.string())).cast(pa.list_(NUMERIC))
        incoming = "numeric"
    else:
        raise TypeError("the types conflict")
    items = _fit(pa.chunked_array([lists.flatten()]), incoming.removesuffix("[]"), existing.removesuffix("[]"))
    return pa.chunked_array([as_lists(lists, items.combine_chunks())])


def _read_numbers(text: str | None) -> list[str | None] | None:
    if text and not re.fullmatch(r"\[[-+\d.eE, nul]*\]", text):
        raise TypeError("the types conflict")
    return (
        None
        if text is None
        else [None if n == "null" else format(Decimal(n), "f") for n in re.findall(r"[^][, ]+", text)]
    )


def _fit(column: pa.ChunkedArray, incoming: str, existing: str) -> pa.ChunkedArray:
    base, limits = _base(existing), [int(limit) for limit in re.findall(r"-?\d+", existing)]
    arrow_type, takes = KNOWN_TYPES.get(base, (pa.string(), NUMBERS if base in ("numeric", "money") else ["text"]))
    if base in ("uuid", "json"):
        arrow_type = pa.string()
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), arrow_type)])
    if base in ("json", "jsonb"):
        return _json_text(column)
    if incoming not in takes and not (base == "money" and incoming == "text"):
        raise TypeError("the types conflict")
    if base in ("numeric", "money") and incoming in NUMBERS:
        return _exact_text(column, [19, 2] if base == "money" else limits)
    if types.is_floating(arrow_type):
        return _nearest_floats(column, arrow_type)
    if incoming == "numeric":
        column = to_plain_text(column)
        if types.is_integer(arrow_type):
            column = pc.replace_substring_regex(column, r"^\+|\.0*$", "")
    if types.is_temporal(arrow_type):
        return _times(column, arrow_type, limits)
    # PostgreSQL would drop the trailing spaces that do not fit, and say nothing.
    if limits and base.startswith(("character", "bit")) and pc.max(pc.utf8_length(column)).as_py() > limits[0]:
        raise ValueError("a value would be cut short")
    return column if column.type == pa.string() and arrow_type == pa.large_string() else column.cast(arrow_type)


def _json_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    is_text = column.type in (pa.string(), pa.large_string())
    is_written_out = is_text and pc.all(pc.match_substring_regex(column, r"^\s*[{[]")).as_py()
    if column.type == JSON or is_written_out:
        return column.cast(pa.string())
    return pa.chunked_array([as_json(column.to_pylist()).storage])


def _exact_text(column: pa.ChunkedArray, limits: list[int]) -> pa.ChunkedArray:
    text = to_plain_text(column)
    if limits:  # PostgreSQL would round to these; Arrow refuses to
        text.cast(pa.decimal256(76, min(limits[1], 38)))
    return text


def _nearest_floats(column: pa.ChunkedArray, arrow_type: pa.DataType) -> pa.ChunkedArray:
    """A float column rounds fractions, as its owner chose. It may not change a whole number, or lose a value's size."""
    if column.type == arrow_type:
        return column
    is_float = types.is_floating(column.type)
    exact = column if is_float else to_plain_text(column)
    wide = exact.cast(pa.float64())
    floats = wide.cast(arrow_type)
    vanished = pc.and_(pc.equal(floats, 0), pc.not_equal(wide, 0))
    if pc.any(pc.or_(vanished, pc.and_(pc.is_inf(floats), pc.is_finite(wide) if is_float else True))).as_py():
        raise ValueError("a value is out of range")
    if not is_float:
        large = pc.greater_equal(pc.abs(wide), 2.0**24 if arrow_type == pa.float32() else 2.0**53)
        for given, stored in zip(*(part.filter(large).to_pylist() for part in (exact, floats)), strict=True):
            if int(Decimal(given)) not in (int(stored), int(Decimal(repr(stored)))):
                raise ValueError(f"{given} would become {stored:.0f}")
    return floats


def _times(column: pa.ChunkedArray, arrow_type: pa.DataType, limits: list[int]) -> pa.ChunkedArray:
    if column.type in (pa.string(), pa.large_string()):  # only ISO 8601, which has one reading
        read, kind = (time, arrow_type) if types.is_time(arrow_type) else (datetime, INSTANT)
        texts = column.to_pylist()
        column = pa.chunked_array([as_array([None if t is None else read.fromisoformat(t) for t in texts], kind)])
    fitted = column.cast(arrow_type)
    if types.is_date(arrow_type) and types.is_timestamp(column.type):
        on_the_clock = pc.local_timestamp(column)
        if not fitted.cast(on_the_clock.type).equals(on_the_clock):
            raise ValueError("a time of day would be lost")
    # PostgreSQL would round the fractions of a second that do not fit, and say nothing.
    if limits and (fitted.cast(pa.int64()).drop_null().to_numpy() % 10 ** (6 - limits[0])).any():
        raise ValueError("a value would be cut short")
    return fitted
