"""Column types: from Python to Arrow, and the PostgreSQL type that a new column gets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import time
from decimal import Decimal
from enum import Enum
from itertools import chain
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.numeric import NUMERIC, as_numeric
from etl_workbook.etl.values import ALWAYS_PLAIN, WrittenFloat, plain_value, write_json

JSON = pa.json_()
INSTANT = pa.timestamp("us", "UTC")
CONVERSION_ERRORS = (pa.ArrowException, ValueError, TypeError, ArithmeticError)

# A time with no zone is taken for UTC, whatever zone the server or client is in.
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
NUMBERS = ("bigint", "double precision", "numeric")  # each can take the place of those before it


def as_json(values: Sequence[object]) -> pa.Array:
    texts = map(write_json, values)
    return pa.array([None if text == "null" else text for text in texts], pa.string()).cast(JSON)


def as_array(values: list, kind: pa.DataType | None = None) -> pa.Array:
    """Like `pa.array`, which would keep NaN, and drop the zone of a time of day and say nothing."""
    array = pa.array(values, kind, from_pandas=True)
    is_list = types.is_list(array.type)
    if types.is_time(array.type.value_type if is_list else array.type):
        times = [item for value in values for item in value or []] if is_list else values
        if any(isinstance(value, time) and value.tzinfo for value in times):
            raise ValueError("a time of day cannot keep its zone without a date")
    return array


def as_lists(lists: pa.ListArray, items: pa.Array) -> pa.ListArray:
    """Lists of the same lengths, that hold `items`."""
    ends = pc.cumulative_sum(lists.value_lengths().fill_null(0))
    return pa.ListArray.from_arrays(pa.concat_arrays([pa.array([0], pa.int32()), ends]), items, mask=lists.is_null())


def from_python(name: str, values: list) -> pa.Array:
    """One column of Python values. Lists of one plain type become arrays; anything else nested becomes JSON."""
    try:
        return _from_python(name, values)
    except CONVERSION_ERRORS as error:
        raise WorkbookError(f"Column {name!r} cannot be loaded: {error}. Convert its values first.") from None


def _from_python(name: str, values: list) -> pa.Array:
    kinds = _kinds(values)
    if dict in kinds:
        return as_json(values)
    if kinds == {list} and _kinds(chain.from_iterable(filter(None, values))) in ({str}, {float}):
        return as_array(values)  # the usual lists need no look at each item
    if kinds != {float} and not kinds <= ALWAYS_PLAIN:
        values = [plain_value(value.value if isinstance(value, Enum) else value) for value in values]
        kinds = _kinds(values)
    if kinds & {dict, list, tuple}:
        items = [item for value in values if isinstance(value, list | tuple) for item in value]
        item_kinds = {float if kind is WrittenFloat else kind for kind in _kinds(items)}
        if not kinds <= {list, tuple} or len(item_kinds) > 1 or item_kinds & {dict, list, tuple}:
            return as_json(values)
        shapes = pa.array([None if value is None else [None] * len(value) for value in values])
        return as_lists(shapes, _from_python(name, items))
    if UUID in kinds and kinds <= {UUID, str}:
        return pa.array([value and str(value) for value in values])
    if kinds <= {Decimal, int, float, WrittenFloat} and _needs_every_digit(values, kinds):
        return as_numeric(values)
    # Arrow would turn True into 1.0, or drop the time from a datetime that follows a date.
    examples = {type(value): value for value in values if value is not None} if len(kinds) > 1 else {}
    found = {postgres_type(name, pa.scalar(value).type) for value in examples.values()}
    if len(found) > 1 and not found <= set(NUMBERS):
        raise TypeError(f"it mixes {' and '.join(sorted(kind.__name__ for kind in kinds))}")
    return as_array(values)


def _kinds(values: Iterable) -> set[type]:
    return set(map(type, values)) - {type(None)}


def _needs_every_digit(numbers: list, kinds: set[type]) -> bool:
    if kinds == {int}:
        return any(number and not -(2**63) <= number < 2**63 for number in numbers)
    if WrittenFloat in kinds and any(type(number) is WrittenFloat and number.is_rounded() for number in numbers):
        return True
    return Decimal in kinds or (int in kinds and any(type(n) is int and abs(n) > 2**53 for n in numbers))


def plain(rows: pa.Table) -> pa.Table:
    """The rows with categories spelt out, NaN as NULL, and structs, maps and nested lists as JSON."""
    if repeated := [name for name, count in Counter(rows.column_names).items() if count > 1]:
        raise WorkbookError(f"Two columns are called {repeated[0]!r}. Rename one.")
    columns = [_plain_column(name, column) for name, column in zip(rows.column_names, rows.columns, strict=True)]
    return pa.table(columns, names=rows.column_names)


def _plain_column(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    kind = column.type
    if types.is_dictionary(kind):
        return _plain_column(name, column.cast(kind.value_type))
    if types.is_string_view(kind):
        return column.cast(pa.large_string())
    if _has_nan(column):
        return pc.if_else(pc.is_nan(column), None, column)
    is_array = types.is_list(kind) and not types.is_nested(kind.value_type)
    if _has_nan(pc.list_flatten(column)) if is_array else types.is_nested(kind):
        return from_python(name, column.to_pylist(maps_as_pydicts="strict"))
    return column


def _has_nan(column: pa.ChunkedArray) -> bool:
    return types.is_floating(column.type) and bool(pc.any(pc.is_nan(column)).as_py())


def has_values(column: pa.ChunkedArray) -> bool:
    """False if nothing in the column shows its type: it has only NULLs, or lists of them."""
    items = pc.list_flatten(column) if types.is_list(column.type) else column
    return items.null_count < len(items)


def postgres_type(name: str, kind: pa.DataType) -> str:
    if types.is_list(kind):
        return postgres_type(name, kind.value_type) + "[]"
    for matches, postgres in NEW_COLUMNS:
        if matches(kind):
            return postgres
    raise WorkbookError(f"Column {name!r} has the type {kind}, which the loader does not know. Convert it to text.")
