"""A file's columns, named and typed to fit a table. Each format says how to read its blocks of text.

A column's type is not known until its last value has been seen, so the batches wait in a temporary file. If a late
value changes a type, the blocks are read again.
"""

import pickle
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.batch import Batch, Rejected, reject
from etl_workbook.etl.columns import NUMERIC, postgres_type
from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.ambiguity import settle
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.names import column_names, find_column
from etl_workbook.etl.csv.rows import Block, as_null
from etl_workbook.etl.csv.times import LOCAL_TIME
from etl_workbook.etl.csv.twins import check_against_table
from etl_workbook.etl.csv.types import ColumnSurvey, Stored, spellings_for
from etl_workbook.etl.csv.values import cast_or_null

BATCH_BYTES = 8_000_000  # each batch is one COPY, which takes time to start and to end
LOOKS_LIKE_A_NUMBER = re.compile(r"\W*\d[\W\d]*")


class TypedFile(ABC):
    """Give `batches()` to `load`, and then show `notes()` to the user.

    `text` names columns to keep as text, and `null` the values that mean "missing" besides an empty cell.
    `existing` has the types of the table that the rows must fit, by column name.
    `stored` says, by a column's place, what the format knows of its values.
    """

    def __init__(
        self,
        layout: Layout,
        *,
        key: Sequence[str] = (),
        text: Sequence[str] = (),
        null: Sequence[str] = (),
        existing: Mapping[str, str] | None = None,
        stored: Mapping[int, Stored] | None = None,
    ) -> None:
        self.layout, self._null, self._existing = layout, list(null), dict(existing or {})
        self._names = names = column_names(layout, self._existing)
        self._remarks = check_against_table(layout, names, self._existing)
        self._key = {find_column(layout, names, name) for name in key}
        self._text = {find_column(layout, names, name) for name in text}
        self._stored = {names[place]: how for place, how in (stored or {}).items()}
        self._unnamed = {name for name, written in zip(names, layout.names, strict=True) if not written}
        self._surveys = self._new_surveys()

    @abstractmethod
    def _blocks(self) -> Iterator[Block]:
        """The rows, from the start. A column that is not text is taken as it is."""

    def batches(self) -> Iterator[Batch]:
        with tempfile.TemporaryFile() as spool:
            self._read(spool)
            self._check_fit()
            end = spool.tell()
            types = self._types()
            spool.seek(0)
            while spool.tell() < end:
                parts, full = [], min(spool.tell() + BATCH_BYTES, end)
                while spool.tell() < full:
                    columns, ragged, absent = pickle.load(spool)
                    rows = pa.table({name: columns[name].cast(kind) for name, kind in types.items()})
                    gaps = {self._names[place]: flags for place, flags in absent.items() if self._names[place] in types}
                    parts.append(Batch(rows, [self._reject(*row) for row in ragged], absent=gaps))
                yield _joined(parts)

    def new_columns(self) -> dict[str, str]:
        """The columns that the table lacks and their types, once the batches have been read."""
        return {name: postgres_type(name, kind) for name, kind in self._types().items() if name not in self._existing}

    def notes(self) -> list[str]:
        """What was decided on the user's behalf, once the batches have been read."""
        if not any(survey.first for survey in self._surveys.values()):
            return ["The file has no rows, so no table or column was made."]
        new = {name: (self._surveys[name], kind) for name, kind in self.new_columns().items()}
        kinds = {name: survey.best.kind if survey.best else kind for name, (survey, kind) in new.items()}
        notes = self._notes_on_rows()
        if kinds:
            notes.append("New columns: " + ", ".join(f"{name} ({kind})" for name, kind in kinds.items()) + ".")
        notes += self._remarks
        for name, survey in self._surveys.items():
            if survey.best and any(survey.currencies):
                notes.append(f"The amounts in {name} are in {max(survey.currencies)}. The sign is not stored.")
        for name, (survey, kind) in new.items():
            if survey.type == LOCAL_TIME:
                notes.append(f"The times in {name} are taken as UTC.")
            misfit = survey.misfit if kind == "text" else None
            is_quoted = self._stored.get(name) == "strings"
            if misfit and (survey.nearly_typed or (LOOKS_LIKE_A_NUMBER.fullmatch(misfit[1]) and not is_quoted)):
                notes.append("Column {} is text, because line {} has {!r}.".format(name, *misfit))
        return notes

    def lines_with(self, key: Mapping[str, str]) -> list[int]:
        """Where the rows with this key are, once the batches have been read. The values are given as text."""
        found: list[int] = []
        for block in self._blocks():
            columns = self._typed(block)
            found += block.lines[np.all([_equal(columns[name], key[name]) for name in key], axis=0)].tolist()
        return found

    def _notes_on_rows(self) -> list[str]:
        return []

    def _reject(self, line: int, cells: list[str]) -> Rejected:
        problem = f"the row does not have {len(self._names)} values; --skip-lines leaves out a row that is not data"
        return reject(cells, f"{problem} (got {len(cells)} on line {line})")

    def _new_surveys(self) -> dict[str, ColumnSurvey]:
        def survey(name: str) -> ColumnSurvey:
            facts = self._existing.get(name), name in self._key, self._stored.get(name)
            return ColumnSurvey([] if name in self._text else spellings_for(self.layout.options, *facts))

        return {name: survey(name) for name in self._names}

    def _types(self) -> dict[str, pa.DataType]:
        """An empty column fits any type that the table has for it. One with no name either is a stray separator."""
        return {
            name: pa.null() if name in self._existing and not survey.first else survey.type
            for name, survey in self._surveys.items()
            if survey.first or name not in self._unnamed
        }

    def _read(self, spool: IO[bytes]) -> None:
        """Fill the spool, again and again until each column has been read in one spelling throughout."""
        while True:
            spool.seek(0)
            self._begin()
            for block in _one_ahead(self._blocks()):
                columns = self._typed(block)
                self._inspect(block, columns)
                pickle.dump((columns, block.ragged, block.absent), spool, protocol=5)
            if not any(survey.must_reread for survey in self._surveys.values()):
                settle(self.layout, self._surveys, self._existing)
            if not any(survey.must_reread for survey in self._surveys.values()):
                return

    def _begin(self) -> None:
        for survey in self._surveys.values():
            survey.must_reread = False

    def _inspect(self, block: Block, columns: dict[str, pa.Array]) -> None:  # noqa: B027
        """For a format that has its own checks of each block."""

    def _typed(self, block: Block) -> dict[str, pa.Array]:
        columns = {}
        for (name, survey), values in zip(self._surveys.items(), block.columns, strict=True):
            # A format that has an empty string means by it what CSV means by an empty cell, unless the column is text.
            marks = self._null + [""] * (name in self._stored and name in self._existing and bool(survey.spellings))
            marked = marks and name not in self._text and values.type == pa.string()
            columns[name] = survey.read(as_null(values, marks) if marked else values, block.lines)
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


def _joined(parts: list[Batch]) -> Batch:
    absent = {
        name: np.concatenate([part.absent.get(name, np.zeros(len(part.rows), bool)) for part in parts])
        for name in {name for part in parts for name in part.absent}
    }
    rejected = [row for part in parts for row in part.rejected]
    return Batch(pa.concat_tables(part.rows for part in parts), rejected, absent=absent)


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
