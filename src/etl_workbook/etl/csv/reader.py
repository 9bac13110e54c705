"""A CSV file as a stream of typed batches.

A column's type is not known until its last value has been seen, so the batches wait in a temporary file. If a late
value changes a type, the CSV file is read again.
"""

import os
import pickle
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

import pyarrow as pa

from etl_workbook.etl.batch import Batch, reject
from etl_workbook.etl.csv import CsvError, CsvOptions
from etl_workbook.etl.csv.guards import Guards
from etl_workbook.etl.csv.layout import find_layout
from etl_workbook.etl.csv.names import column_names, find_column
from etl_workbook.etl.csv.rows import Block, as_null, read_blocks
from etl_workbook.etl.csv.types import ColumnSurvey, Spelling, spellings_for

LOOKS_LIKE_A_NUMBER = re.compile(r"\W*\d[\W\d]*")
CURES = {
    "dates": "may begin with the day or the month. Pass --dates day-first or --dates month-first",
    "decimal": "can be read in two ways. Name the decimal mark with --decimal . or --decimal ,",
}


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
                f"{', '.join(self._existing)[:200]}. Give the file a header with those names, or load into a new table."
            )
        self._key = {find_column(self.layout, names, name) for name in key}
        self._text = {find_column(self.layout, names, name) for name in text}
        self._surveys = {name: self._new_survey(name) for name in names}
        self._unnamed = {name for name, written in zip(names, self.layout.header, strict=True) if not written}
        self._repeated_headers = 0

    def batches(self) -> Iterator[Batch]:
        with tempfile.TemporaryFile() as spool:
            count = self._read_into(spool)
            while self._must_reread():
                count = self._read_into(spool)
            types = self._types()
            spool.seek(0)
            for _ in range(count):
                columns, ragged = pickle.load(spool)
                rows = pa.table({name: columns[name].cast(kind) for name, kind in types.items()})
                problem = f"the row does not have {len(columns)} values"
                yield Batch(rows, [reject(row, f"{problem} (got {len(row)} on line {line})") for line, row in ragged])

    def notes(self) -> list[str]:
        """What was decided on the user's behalf, once the batches have been read."""
        if not any(survey.first for survey in self._surveys.values()):
            return ["The file has no rows, so no table or column was made."]
        line = self.layout.header_line
        notes = [f"The header is on line {line}. The lines above it were left out."] if line > 1 else []
        if self._repeated_headers:
            notes.append(f"Repeats of the header, left out: {self._repeated_headers:,}.")
        new = {name: self._surveys[name] for name in self._types() if name not in self._existing}
        kinds = {name: survey.best.kind if survey.best else "text" for name, survey in new.items()}
        if kinds:
            notes.append("New columns: " + ", ".join(f"{name} ({kind})" for name, kind in kinds.items()) + ".")
        if set(kinds.values()) == {"text"} and line and not (self._existing or self.layout.options.header_line):
            notes.append(f"Those names are from line {line}. If that is data, drop the table and pass --no-header.")
        for name, survey in new.items():
            if kinds[name] == "time with no zone":
                notes.append(f"The times in {name} are taken as UTC.")
            misfit = survey.misfit if kinds[name] == "text" else None
            if misfit and (survey.nearly_typed or LOOKS_LIKE_A_NUMBER.fullmatch(misfit[1])):
                notes.append("Column {} is text, because line {} has {!r}.".format(name, *misfit))
        return notes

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

    def _read_into(self, spool: IO[bytes]) -> int:
        spool.seek(0)
        count, self._repeated_headers = 0, 0
        guards = Guards(self.layout, self._key, self._text)
        for survey in self._surveys.values():
            survey.must_reread = False
        for block in _one_ahead(read_blocks(self.layout)):
            columns = {
                name: survey.read(as_null(values, self._null) if self._null else values, block.lines)
                for (name, survey), values in zip(self._surveys.items(), block.columns, strict=True)
            }
            guards.check(block, columns)
            pickle.dump((columns, block.ragged), spool, protocol=5)
            count += 1
            self._repeated_headers += block.repeated_headers
        guards.check_totals()
        self._check_fit()
        return count

    def _must_reread(self) -> bool:
        if not any(survey.must_reread for survey in self._surveys.values()):
            self._settle_ambiguity()
        return any(survey.must_reread for survey in self._surveys.values())

    def _check_fit(self) -> None:
        for name, survey in self._surveys.items():
            if name in self._existing and survey.misfit and not survey.best:
                line, value = survey.misfit
                raise CsvError(
                    f"{self.layout.path}, line {line}: {value!r} does not fit the table's column {name}, which is "
                    f"{self._existing[name]}. Correct the value, pass --null if it means 'missing', "
                    "change the column with ALTER TABLE, or load into a new table."
                )

    def _settle_ambiguity(self) -> None:
        """A column that reads in two ways follows the other columns, if they all agree."""
        unclear, shown = {}, {option: set[str | None]() for option in CURES}
        for name, survey in self._surveys.items():
            best = survey.best
            if not (best and best.option and survey.disputed) or getattr(self.layout.options, best.option):
                continue
            if self._is_unclear(name, best):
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
            survey.settle(agreeing[0])

    def _is_unclear(self, name: str, best: Spelling) -> bool:
        survey = self._surveys[name]
        if best.grouped:
            return not survey.shows_groups
        if best.option == "decimal" and self.layout.separator == ",":
            if best.choice == "," and name not in self._existing:
                return True  # in such a file "1,10" may be a list
            # And 1.234 has a decimal point, unless another column has decimal commas.
            others = (other for other in self._surveys.values() if other.best and not other.rivals())
            if best.choice == "." and not any(other.spellings[0].choice == "," for other in others):
                return False
        return bool(survey.rivals())


def _one_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Split the next block on a second thread while this one is being typed."""
    with ThreadPoolExecutor(max_workers=1) as thread:
        coming = thread.submit(next, blocks, None)
        while block := coming.result():
            coming = thread.submit(next, blocks, None)
            yield block
