"""A Parquet file. A column whose type is not the table's goes by way of text, as if it were in a CSV file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from etl_workbook.etl.columns import CONVERSION_ERRORS, JSON, as_json, plain, postgres_type
from etl_workbook.etl.csv import CsvError, CsvOptions
from etl_workbook.etl.csv.layout import of_records
from etl_workbook.etl.csv.rows import Block, drop_lines
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.csv.types import Stored
from etl_workbook.etl.numeric import to_plain_text

ROWS_IN_A_BLOCK = 30_000


class ParquetFile(TypedFile):
    def __init__(self, path: Path, options: CsvOptions, **columns: Any) -> None:
        with _opened(path) as file:
            fields = [field for field in file.schema_arrow if not _numbers_the_rows(field)]
        layout = of_records(path, options, [field.name for field in fields])
        stored = {place: _stored_as(field.type) for place, field in enumerate(fields)}
        super().__init__(layout, stored=stored, **columns)

    def _blocks(self) -> Iterator[Block]:
        line = 1
        with _opened(self.layout.path) as file:
            for rows in file.iter_batches(ROWS_IN_A_BLOCK, use_threads=False):
                given = [rows[place] for place, field in enumerate(rows.schema) if not _numbers_the_rows(field)]
                columns = [self._column(name, values) for name, values in zip(self._names, given, strict=True)]
                block = Block(columns, np.arange(line, line + len(rows)), [])
                yield drop_lines(block, (), self.layout.options.skip_lines)
                line += len(rows)

    def _column(self, name: str, values: pa.Array) -> pa.Array:
        wanted = "text" if name in self._text else self._existing.get(name, "")
        if types.is_nested(values.type) and not wanted.endswith("[]"):
            values = as_json(values.to_pylist(maps_as_pydicts="strict"))
        elif values.type == pa.uuid():
            values = pa.array([value and str(value) for value in values.to_pylist()], pa.string())
        column = plain(pa.table({name: values}))[name]
        kind = postgres_type(name, column.type)
        may_not_fit = kind == "bigint" and (self._null or column.type == pa.uint64())
        if kind in ("numeric", "double precision") and wanted not in ("real", "double precision"):
            is_infinite = kind != "numeric" and pc.any(pc.is_inf(column)).as_py()
            column = column.cast(pa.string()) if is_infinite else to_plain_text(column)
        elif kind == "text" or wanted.startswith(("text", "character")) or may_not_fit:
            column = column.cast(pa.string())
        return column.chunk(0)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet  # slow to import, and the other formats do without it

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (*CONVERSION_ERRORS, OSError, KeyError) as error:
        raise CsvError(f"{path} cannot be read as Parquet: {str(error).rstrip('.')}. Export it again.") from None


def _numbers_the_rows(field: pa.Field) -> bool:
    """As pandas saves an index with no name, after some rows were filtered out."""
    return field.name == "__index_level_0__" and types.is_integer(field.type)


def _stored_as(kind: pa.DataType) -> Stored:
    if types.is_floating(kind) or types.is_decimal(kind):
        return "fractions"
    return "numbers" if types.is_integer(kind) or kind == JSON else "strings"
