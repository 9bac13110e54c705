"""A CSV file as a stream of typed batches, without the rows that are not data."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.guards import refuse_reordered_header, refuse_rounded_key
from etl_workbook.etl.csv.layout import Layout, find_layout
from etl_workbook.etl.csv.lines import as_ranges
from etl_workbook.etl.csv.outline import Outline
from etl_workbook.etl.csv.rows import Block, read_blocks
from etl_workbook.etl.csv.strays import Stray, find_strays, leave_out_or_refuse
from etl_workbook.etl.csv.typed import TypedFile


class Report(TypedFile):
    """A table made for people to read, which may have a title, totals and notes among its rows."""

    def __init__(self, layout: Layout, **columns: Any) -> None:
        super().__init__(layout, **columns)
        self._left_out: dict[int, Stray] = {}
        self._repeated_headers = 0
        self._outline = Outline(layout, whole=False)
        self._needs_whole_outline = False

    def _read(self, spool: IO[bytes]) -> None:
        """If a row turns out not to be data, the file is read again without it."""
        while True:
            super()._read(spool)
            strays = self._strays()
            if self._outline.is_shortened and not all(stray.at_an_end for stray in strays.values()):
                self._needs_whole_outline = True
                continue
            if not strays:
                return
            self._left_out |= leave_out_or_refuse(self.layout, strays)
            self._surveys, self._needs_whole_outline = self._new_surveys(), False

    def _strays(self) -> dict[int, Stray]:
        return find_strays(self._outline, self._left_out)

    def _begin(self) -> None:
        super()._begin()
        self._outline, self._repeated_headers = Outline(self.layout, self._needs_whole_outline), 0

    def _inspect(self, block: Block, columns: dict[str, pa.Array]) -> None:
        if all(values.type == pa.string() for values in columns.values()):  # a header among rows makes them so
            refuse_reordered_header(self.layout, block)
        for name, written in zip(columns, block.columns, strict=True):
            if name in self._key - self._text and columns[name].type != pa.int64():
                refuse_rounded_key(self.layout, block, name, written)
        self._outline.add(block, list(columns.values()))
        self._repeated_headers += block.repeated_headers

    def _notes_on_rows(self) -> list[str]:
        line = self.layout.header_line
        notes = [f"The header is on line {line}. The lines above it were left out."] if line > 1 else []
        if self._left_out:
            lines = textwrap.shorten(as_ranges(self._left_out).replace(",", ", "), 200)
            notes.append(f"Rows left out: {len(self._left_out):,} (line {lines}). --keep-lines loads them.")
            notes += [f"  line {line}: {stray}" for line, stray in sorted(self._left_out.items())[:5]]
        if self._repeated_headers:
            notes.append(f"Repeats of the header, left out: {self._repeated_headers:,}.")
        is_all_text = set(self.new_columns().values()) == {"text"}
        if is_all_text and line and not (self._existing or self.layout.options.header_line):
            notes.append(f"The names are from line {line}. If that is data, drop the table and pass --no-header.")
        return notes


class CsvFile(Report):
    """`columns` are the settings of `TypedFile`: `key`, `text`, `null` and `existing`."""

    def __init__(self, path: str | os.PathLike[str], options: CsvOptions | None = None, **columns: Any) -> None:
        super().__init__(find_layout(Path(path), options or CsvOptions()), **columns)

    def _blocks(self) -> Iterator[Block]:
        return read_blocks(self.layout, self._left_out)
