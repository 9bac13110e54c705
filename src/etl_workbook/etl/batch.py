"""What the loader is fed: rows as Arrow, and the records that were set aside on the way."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, Union

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.columns import CONVERSION_ERRORS, JSON, from_python, plain
from etl_workbook.etl.values import imported_pandas, write_json

if TYPE_CHECKING:
    import pandas as pd

REPAIR = "repair"  # the column in which a model says what it fixed
LONGEST_KEY = 2600  # bytes; an entry of a PostgreSQL index holds about 2,700
RECORDS_IN_A_BATCH = 20_000  # when they come one at a time
# In JSON text a NUL is \u0000, unless that backslash is itself escaped.
ESCAPED_NUL = r"(^|[^\\])(\\\\)*\\u0000"


class Rejected(NamedTuple):
    """A record on its way to the quarantine. Make one with `reject`."""

    original: str
    reason: str
    key: str


@dataclass
class Batch:
    rows: pa.Table
    rejected: list[Rejected] = field(default_factory=list)
    repaired: int = 0
    origin: str | None = None
    expected: int | None = None  # records in the whole stream, for the progress bar
    absent: dict[str, np.ndarray] = field(default_factory=dict)  # for a column, which rows' records left it out


Rows: TypeAlias = Union[Iterable[Mapping], "pd.DataFrame", pa.Table, pa.RecordBatch, Batch]
Data: TypeAlias = Rows | Iterable[Rows]


def reject(record: object, reason: str, key: Mapping[str, object] | None = None) -> Rejected:
    """Set a record aside. `key` is as much of its key as can be read, so that a snapshot can keep its old row."""
    readable = {
        name: part for name, part in (key or {}).items() if part is not None and storable(str(part)) == str(part)
    }
    return Rejected(storable(_as_json(record)), storable(reason), storable(_as_json(readable)))


def _as_json(record: object) -> str:
    try:
        return write_json(record)
    except CONVERSION_ERRORS:
        if isinstance(record, Mapping):  # keep all that can be kept
            return "{" + ", ".join(f"{write_json(str(name))}: {_or_outline(v)}" for name, v in record.items()) + "}"
        return _or_outline(record)


def _or_outline(value: object) -> str:
    try:
        return write_json(value)
    except CONVERSION_ERRORS:
        return write_json(reprlib.repr(value))


def storable(text: str) -> str:
    """The text with what PostgreSQL cannot hold (NUL, half a surrogate pair) written as escapes."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8").replace("\0", "\\u0000")


def as_batches(data: object) -> Iterator[Batch]:
    """Dicts, a DataFrame, an Arrow table or a Batch, or a stream of any of those, as batches."""
    if isinstance(data, Batch):
        yield replace(data, rows=plain(data.rows))
    elif isinstance(data, pa.Table | pa.RecordBatch):
        yield Batch(plain(pa.table(data)))
    elif (pandas := imported_pandas()) and isinstance(data, pandas.DataFrame):
        yield Batch(plain(_from_frame(data)))
    elif isinstance(data, Sequence) and all(isinstance(record, Mapping) for record in data):
        names = list(dict.fromkeys(name for record in data for name in record))
        columns = [from_python(name, [record.get(name) for record in data]) for name in names]
        if data and not names:
            raise WorkbookError("These records have no fields, so there is nothing to load.")
        rows = plain(pa.table(columns, names=[str(name) for name in names]))
        is_even = set(map(len, data)) == {len(names)}
        absent = {} if is_even else {str(name): [name not in record for record in data] for name in names}
        yield Batch(rows, absent={name: np.array(flags) for name, flags in absent.items() if any(flags)})
    elif isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping):
        for part in in_lists(data):
            yield from as_batches(part)
    else:
        raise WorkbookError(
            f"Cannot load a {type(data).__name__}. "
            "Give a list of dicts, a DataFrame or an Arrow table, or a stream of those."
        )


def in_lists(stream: Iterable) -> Iterator:
    """The stream's parts, with lone records gathered into lists."""
    for are_records, parts in groupby(stream, lambda part: isinstance(part, Mapping)):
        if not are_records:
            yield from parts
        else:  # copies, since a generator may fill one dict again and again
            while records := list(map(dict, islice(parts, RECORDS_IN_A_BATCH))):
                yield records


def _from_frame(frame: "pd.DataFrame") -> pa.Table:
    # An index is data, as after a groupby, unless it only numbers the rows.
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        from_python(str(name), values.where(values.notna(), None).tolist())
        if values.dtype == object
        else pa.array(values)
        for name, values in frame.items()
    ]
    return pa.table(columns, names=[str(name) for name in frame.columns])


def screen(batch: Batch, key: Sequence[str], originals: Sequence[object] | None = None) -> Batch:
    """Set aside the rows that no table could take: those with an empty or huge key, or with a NUL character."""
    rows = batch.rows
    reasons: dict[int, str] = {}
    if not rows.num_rows:
        return batch
    if missing := [name for name in key if name not in rows.column_names]:
        raise WorkbookError(f"The key {missing[0]!r} is not a column. Choose from: {', '.join(rows.column_names)}.")
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        values = column.combine_chunks() if pa.types.is_list(column.type) else column
        reasons |= dict.fromkeys(_with_nul(values), f"{name}: holds a NUL character, which PostgreSQL cannot store")
        if name in key:
            reasons |= dict.fromkeys(_empty(column), f"{name}: the key is empty")
            reasons |= dict.fromkeys(_longer(column, LONGEST_KEY // len(key)), f"{name}: the key is too long to index")
    if not reasons:
        return batch
    places = sorted(reasons)
    rejected = [
        reject(originals[place] if originals else row, reasons[place], {name: row[name] for name in key})
        for place, row in zip(places, rows.take(places).to_pylist(), strict=True)
    ]
    keep = np.ones(rows.num_rows, dtype=bool)
    keep[places] = False
    absent = {name: flags[keep] for name, flags in batch.absent.items()}
    return replace(batch, rows=rows.filter(keep), rejected=batch.rejected + rejected, absent=absent)


def _empty(column: pa.ChunkedArray) -> list[int]:
    empty = pc.is_null(column, nan_is_null=True)
    if _is_text(column.type):
        empty = pc.or_kleene(empty, pc.equal(pc.utf8_trim_whitespace(column), ""))
    return _places(empty)


def _longer(column: pa.ChunkedArray, limit: int) -> list[int]:
    return _places(pc.greater(pc.binary_length(column), limit)) if _is_text(column.type) else []


def _with_nul(column: pa.Array | pa.ChunkedArray) -> list[int]:
    if pa.types.is_list(column.type):
        inner = _with_nul(pa.chunked_array([column.flatten()]))
        return np.repeat(np.arange(len(column)), column.value_lengths().fill_null(0))[inner].tolist()
    if column.type == JSON:
        return _places(pc.match_substring_regex(column.cast(pa.string()), ESCAPED_NUL))
    if _is_text(column.type) and any(_has_zero_byte(chunk) for chunk in column.chunks if len(chunk)):
        return _places(pc.match_substring(column, "\0"))
    return []


def _has_zero_byte(text: pa.Array) -> bool:
    # One look at all the bytes is many times quicker than a search of each value.
    _, offsets, characters = text.buffers()
    starts = np.frombuffer(offsets, np.int32 if text.type == pa.string() else np.int64, text.offset + len(text) + 1)
    return np.frombuffer(characters or b"", np.uint8)[starts[text.offset] : starts[-1]].min(initial=1) == 0


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _places(mask: pa.ChunkedArray) -> list[int]:
    return pc.indices_nonzero(mask.combine_chunks()).to_pylist()
