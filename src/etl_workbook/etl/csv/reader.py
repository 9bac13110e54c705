"""A CSV file as a stream of typed batches.

A column's type is not known until its last value has been seen, so the batches wait in a temporary file. If a late
value changes a type, or a row turns out not to be data, the CSV file is read again.
"""

import os
import pickle
import re
import tempfile
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.batch import Batch, reject
from etl_workbook.etl.columns import NUMERIC
from etl_workbook.etl.csv import CsvError, CsvOptions
from etl_workbook.etl.csv.ambiguity import settle
from etl_workbook.etl.csv.guards import refuse_reordered_header, refuse_rounded_key
from etl_workbook.etl.csv.layout import find_layout
from etl_workbook.etl.csv.lines import as_ranges
from etl_workbook.etl.csv.names import column_names, find_column
from etl_workbook.etl.csv.outline import Outline
from etl_workbook.etl.csv.rows import Block, as_null, read_blocks
from etl_workbook.etl.csv.strays import Stray, find_strays, leave_out_or_refuse
from etl_workbook.etl.csv.times import LOCAL_TIME
from etl_workbook.etl.csv.types import ColumnSurvey, spellings_for
from etl_workbook.etl.csv.values import cast_or_null

LOOKS_LIKE_A_NUMBER = re.compile(r"\W*\d[\W\d]*")


class CsvFile:
    """Give `batches()` to `load`, and then show `notes()` to the user.

    `text` names columns to keep as text, and `null` the values that mean "missing" besides an empty cell.
    `existing` has the types of the table that the rows must fit, by column name.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: CsvOptions | None = None,
        *,
        key: Sequence[str] = (),
        text: Sequence[str] = (),
        null: Sequence[str] = (),
        existing: Mapping[str, str] | None = None,
    ) -> None:
        self.layout = find_layout(Path(path), options or CsvOptions())
        self._null, self._existing = list(null), dict(existing or {})
        names = column_names(self.layout, self._existing)
        if self._existing and self._existing.keys().isdisjoint(names):
            raise CsvError(
                f"{path} has none of the table's columns: it has {', '.join(names)[:200]}, and the table has "
                f"{', '.join(self._existing)[:200]}. Name its columns with --columns A,B,C, or load into a new table."
            )
        self._key = {find_column(self.layout, names, name) for name in key}
        self._text = {find_column(self.layout, names, name) for name in text}
        self._surveys = {name: self._new_survey(name) for name in names}
        self._unnamed = {name for name, written in zip(names, self.layout.names, strict=True) if not written}
        self._left_out: dict[int, Stray] = {}
        self._repeated_headers = 0

    def batches(self) -> Iterator[Batch]:
        with tempfile.TemporaryFile() as spool:
            self._read_until_settled(spool)
            end = spool.tell()
            types = self._types()
            spool.seek(0)
            while spool.tell() < end:
                columns, ragged = pickle.load(spool)
                rows = pa.table({name: columns[name].cast(kind) for name, kind in types.items()})
                problem = f"the row does not have {len(columns)} values; --skip-lines leaves out a row that is not data"
                yield Batch(rows, [reject(row, f"{problem} (got {len(row)} on line {line})") for line, row in ragged])

    def notes(self) -> list[str]:
        """What was decided on the user's behalf, once the batches have been read."""
        if not any(survey.first for survey in self._surveys.values()):
            return ["The file has no rows, so no table or column was made."]
        line = self.layout.header_line
        notes = [f"The header is on line {line}. The lines above it were left out."] if line > 1 else []
        if self._left_out:
            lines = textwrap.shorten(as_ranges(self._left_out).replace(",", ", "), 200)
            notes.append(f"Rows left out: {len(self._left_out):,} (line {lines}). --keep-lines loads them.")
            notes += [f"  line {line}: {stray}" for line, stray in sorted(self._left_out.items())[:5]]
        if self._repeated_headers:
            notes.append(f"Repeats of the header, left out: {self._repeated_headers:,}.")
        new = {name: self._surveys[name] for name in self._types() if name not in self._existing}
        kinds = {name: survey.best.kind if survey.best else "text" for name, survey in new.items()}
        if kinds:
            notes.append("New columns: " + ", ".join(f"{name} ({kind})" for name, kind in kinds.items()) + ".")
        if set(kinds.values()) == {"text"} and line and not (self._existing or self.layout.options.header_line):
            notes.append(f"Those names are from line {line}. If that is data, drop the table and pass --no-header.")
        for name, survey in self._surveys.items():
            if survey.best and any(survey.currencies):
                notes.append(f"The amounts in {name} are in {max(survey.currencies)}. The sign is not stored.")
        for name, survey in new.items():
            if kinds[name] == "time with no zone":
                notes.append(f"The times in {name} are taken as UTC.")
            misfit = survey.misfit if kinds[name] == "text" else None
            if misfit and (survey.nearly_typed or LOOKS_LIKE_A_NUMBER.fullmatch(misfit[1])):
                notes.append("Column {} is text, because line {} has {!r}.".format(name, *misfit))
        return notes

    def lines_with(self, key: Mapping[str, str]) -> list[int]:
        """Where the rows with this key are, once the batches have been read. The values are given as text."""
        found: list[int] = []
        for block in read_blocks(self.layout, self._left_out):
            columns = self._typed(block)
            found += block.lines[np.all([_equal(columns[name], key[name]) for name in key], axis=0)].tolist()
        return found

    def _new_survey(self, name: str) -> ColumnSurvey:
        spellings = spellings_for(self.layout.options, self._existing.get(name), name in self._key)
        return ColumnSurvey([] if name in self._text else spellings)

    def _types(self) -> dict[str, pa.DataType]:
        """An empty column fits any type that the table has for it. One with no name either is a stray separator."""
        return {
            name: pa.null() if name in self._existing and not survey.first else survey.type
            for name, survey in self._surveys.items()
            if survey.first or name not in self._unnamed
        }

    def _read_until_settled(self, spool: IO[bytes]) -> None:
        while True:
            outline = self._read_into(spool)
            if not any(survey.must_reread for survey in self._surveys.values()):
                settle(self.layout, self._surveys, self._existing)
            if any(survey.must_reread for survey in self._surveys.values()):
                continue
            strays = find_strays(outline, self._left_out)
            if outline.is_shortened and not all(stray.at_an_end for stray in strays.values()):
                strays = find_strays(self._read_into(spool, whole_outline=True), self._left_out)
            if not strays:
                return self._check_fit()
            self._left_out |= leave_out_or_refuse(self.layout, strays)
            self._surveys = {name: self._new_survey(name) for name in self._surveys}

    def _read_into(self, spool: IO[bytes], whole_outline: bool = False) -> Outline:
        spool.seek(0)
        self._repeated_headers = 0
        outline = Outline(self.layout, whole_outline)
        for survey in self._surveys.values():
            survey.must_reread = False
        for block in _one_ahead(read_blocks(self.layout, self._left_out)):
            columns = self._typed(block)
            if all(values.type == pa.string() for values in columns.values()):  # a header among rows makes them so
                refuse_reordered_header(self.layout, block)
            for name, written in zip(columns, block.columns, strict=True):
                if name in self._key - self._text and columns[name].type != pa.int64():
                    refuse_rounded_key(self.layout, block, name, written)
            outline.add(block, list(columns.values()))
            pickle.dump((columns, block.ragged), spool, protocol=5)
            self._repeated_headers += block.repeated_headers
        return outline

    def _typed(self, block: Block) -> dict[str, pa.Array]:
        columns = {}
        for (name, survey), values in zip(self._surveys.items(), block.columns, strict=True):
            marked = self._null and name not in self._text
            columns[name] = survey.read(as_null(values, self._null) if marked else values, block.lines)
        return columns

    def _check_fit(self) -> None:
        for name, survey in self._surveys.items():
            if name in self._existing and survey.misfit and not survey.best:
                line, value = survey.misfit
                raise CsvError(
                    f"{self.layout.path}, line {line}: {value!r} does not fit the table's column {name}, which is "
                    f"{self._existing[name]}. Pass --null if it means 'missing', or --skip-lines {line} if it is not "
                    "data. Or change the column with ALTER TABLE, or load into a new table."
                )


def _equal(values: pa.Array, text: str) -> pa.Array:
    if values.type == LOCAL_TIME:
        text = datetime.fromisoformat(text).replace(tzinfo=None).isoformat()
    values = values.cast(pa.string()) if values.type in (NUMERIC, pa.null()) else values
    return pc.is_in(values, cast_or_null(pa.array([text]), values.type), skip_nulls=True)


def _one_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Split the next block on a second thread while this one is being typed."""
    with ThreadPoolExecutor(max_workers=1) as thread:
        coming = thread.submit(next, blocks, None)
        while block := coming.result():
            coming = thread.submit(next, blocks, None)
            yield block
