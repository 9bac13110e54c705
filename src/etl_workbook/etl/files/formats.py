"""Which reader a file gets, by the ending of its name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.reader import CsvFile
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.files.excel import sheets_of
from etl_workbook.etl.files.json_lines import JsonLinesFile
from etl_workbook.etl.files.parquet import ParquetFile

CSV = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
JSON_LINES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")
ENDINGS = (*CSV, *JSON_LINES, ".parquet", ".xlsx")


def can_read(path: Path) -> bool:
    return path.name.lower().endswith(ENDINGS)


def tables_in(path: Path, options: CsvOptions, **columns: Any) -> Iterator[TypedFile]:
    """A reader for each table in the file. `columns` are the settings of `TypedFile`."""
    name = path.name.lower()
    if name.endswith(".xlsx"):
        yield from sheets_of(path, options, **columns)
    else:
        reader = CsvFile if name.endswith(CSV) else JsonLinesFile if name.endswith(JSON_LINES) else ParquetFile
        yield reader(path, options, **columns)
