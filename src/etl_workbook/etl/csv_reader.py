"""A CSV file as a stream of typed batches. One pass settles the types from every value; the next yields the rows."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from etl_workbook.etl.batch import Batch, reject
from etl_workbook.etl.csv_layout import CsvError, CsvOptions, find_layout
from etl_workbook.etl.csv_names import column_names, find_column
from etl_workbook.etl.csv_rows import Block, as_null, read_blocks
from etl_workbook.etl.csv_types import ColumnSurvey, spellings_for

TOTAL = re.compile(r"(?i)\s*((grand |sub)?totals?|sum|summe|gesamt)\W*")
CURES = {
    "dates": "may begin with the day or the month. Pass --dates day-first or --dates month-first",
    "decimal": "can be read in two ways. Name the decimal mark with --decimal . or --decimal ,",
}


class CsvFile:
    """Give `batches()` to `load`, and show `notes` to the user.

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
        self._version = self._current_version()
        self._null, self._existing = list(null), dict(existing or {})
        self.names = column_names(self.layout, self._existing)
        self._key = [find_column(self.layout, self.names, name) for name in key]
        self._text = {find_column(self.layout, self.names, name) for name in text}
        self._surveys = {name: self._new_survey(name) for name in self.names}
        self.notes = [f"The header is on line {self.layout.header_line}."] if self.layout.header_line > 1 else []
        self._survey()
        self._check_fit()
        self._check_ambiguity()
        self._note_types()

    def batches(self) -> Iterator[Batch]:
        for block in read_blocks(self.layout):
            self._check_unchanged()
            columns = {}
            for name, written, values in zip(self.names, self.layout.header, self._values(block), strict=True):
                survey = self._surveys[name]
                if survey.best:
                    columns[name] = survey.best.parse(values)
                elif not survey.first and name in self._existing:
                    columns[name] = pa.nulls(len(values))  # which fits any type
                elif survey.first or written:  # with no name and no values, it is only a stray separator
                    columns[name] = values
            problem = f"the row does not have {len(self.names)} values"
            rejected = [reject(cells, f"{problem} (got {len(cells)} on line {line})") for line, cells in block.ragged]
            yield Batch(pa.table(columns), rejected)
        self._check_unchanged()

    def _new_survey(self, name: str) -> ColumnSurvey:
        spellings = spellings_for(self.layout.options, self._existing.get(name), name in self._key)
        return ColumnSurvey([] if name in self._text else spellings)

    def _values(self, block: Block) -> list[pa.Array]:
        return [as_null(values, self._null) for values in block.columns] if self._null else block.columns

    def _survey(self) -> None:
        unsettled = set(self.names)
        while unsettled:
            last, repeated_headers = None, 0
            for block in read_blocks(self.layout):
                for name, values in zip(self.names, self._values(block), strict=True):
                    if name in unsettled:
                        self._surveys[name].see(values, block.lines)
                last = block if len(block.lines) else last
                repeated_headers += block.repeated_headers
            unsettled = {name for name in unsettled if self._surveys[name].must_reread}
            for name in unsettled:
                self._surveys[name].must_reread = False
        if repeated_headers:
            self.notes.append(f"Repeats of the header, left out: {repeated_headers:,}.")
        if last:
            self._check_total(int(last.lines[-1]), [values[-1].as_py() for values in last.columns])

    def _check_total(self, line: int, row: list[str | None]) -> None:
        name, label = next((name, cell) for name, cell in zip(self.names, row, strict=True) if cell)
        if TOTAL.fullmatch(label) and name not in self._text and len(row) > 1:
            raise CsvError(
                f"{self.layout.path}, line {line}: {label!r} looks like a row of totals, which would count everything "
                f"twice. Delete that line, or pass --text {name} if it is data."
            )

    def _check_fit(self) -> None:
        for name, survey in self._surveys.items():
            if name in self._existing and survey.misfit and not survey.best:
                line, value = survey.misfit
                raise CsvError(
                    f"{self.layout.path}, line {line}: {value!r} does not fit the table's column {name}, which is "
                    f"{self._existing[name]}. Correct the value, pass --null if it means 'missing', "
                    "change the column with ALTER TABLE, or load into a new table."
                )

    def _check_ambiguity(self) -> None:
        """A column that reads in two ways follows the other columns, if they all agree."""
        unclear, shown = {}, {option: set[str | None]() for option in CURES}
        for name, survey in self._surveys.items():
            best = survey.best
            if not (best and best.option and survey.disputed) or getattr(self.layout.options, best.option):
                continue
            # Where commas separate the values, 1.234 has a decimal point.
            point = best.choice == "." and not best.grouped and self.layout.separator == ","
            if (survey.rivals() and not point) or (best.grouped and not survey.shows_groups):
                unclear[name] = best, survey.disputed
            else:
                shown[best.option].add(best.choice)
        for name, (best, (line, value)) in unclear.items():
            survey, option = self._surveys[name], str(best.option)
            agreeing = [s for s in [best, *survey.rivals()] if {s.choice} == shown[option] and not s.grouped]
            if not agreeing:
                raise CsvError(
                    f"{self.layout.path}, line {line}: {value!r} in column {name} {CURES[option]} "
                    f"(or keep it as written with --text {name})."
                )
            survey.spellings = agreeing

    def _note_types(self) -> None:
        kinds = [
            f"{name} ({survey.best.kind if survey.best else 'text'})"
            for (name, survey), written in zip(self._surveys.items(), self.layout.header, strict=True)
            if name not in self._existing and (written or survey.first)
        ]
        if kinds:
            self.notes.append(f"New columns: {', '.join(kinds)}.")
        for name, survey in self._surveys.items():
            if survey.best and survey.best.kind == "time with no zone" and name not in self._existing:
                self.notes.append(f"Column {name} names no time zone, so its times are taken as UTC.")
            if not survey.best and survey.misfit and survey.nearly_typed:
                self.notes.append("Column {} is text, because line {} has {!r}.".format(name, *survey.misfit))

    def _current_version(self) -> tuple[int, int]:
        status = self.layout.path.stat()
        return status.st_size, status.st_mtime_ns

    def _check_unchanged(self) -> None:
        if self._current_version() != self._version:
            raise CsvError(f"{self.layout.path} changed while it was being read. Load it when it is complete.")
