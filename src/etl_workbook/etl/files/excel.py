"""The sheets of an Excel file. Their cells become text, and then follow the rules for a CSV file. A row is a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from etl_workbook.etl.csv import CsvError, CsvOptions
from etl_workbook.etl.csv.cells import DATE, FIGURE, looks_like
from etl_workbook.etl.csv.layout import MAX_COLUMNS, first_rows, of_rows
from etl_workbook.etl.csv.lines import among
from etl_workbook.etl.csv.reader import Report
from etl_workbook.etl.csv.rows import Block, only_rows
from etl_workbook.etl.csv.shape import LONGEST_EDGE, PROSE
from etl_workbook.etl.csv.strays import NOTE, TOTAL, Stray
from etl_workbook.etl.csv.types import Stored
from etl_workbook.etl.files.excel_grid import Grid
from etl_workbook.etl.files.excel_marks import Marks, read_marks

ROWS_IN_A_BLOCK = 20_000


def sheets_of(path: Path, options: CsvOptions, **columns: Any) -> Iterator["Sheet"]:
    """The sheets that `options` names, or else the only one that is visible and has cells."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
            names = [entry.name for entry in entries]
            visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible]
            wanted = [name for name in names if name in options.sheets] if options.sheets else visible
            sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in wanted]
        sheets = [sheet for sheet in sheets if sheet.start]
        if not sheets or (len(sheets) > 1 and not options.sheets):
            problem = "several sheets" if sheets else f"no cells in {', '.join(wanted or options.sheets)}"
            raise CsvError(
                f"{path} has {problem}. Choose from {', '.join(map(repr, names))} with --sheet NAME, "
                "which can be repeated."
            )
        marks = [read_marks(path, sheet.name) for sheet in sheets]
    except (CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise CsvError(f"{path} cannot be read: {error}. Save it again as .xlsx, with no password.") from None
    unread = [name for name in names if name not in wanted]
    for sheet, its_marks in zip(sheets, marks, strict=True):
        name = path.with_name(f"{path.name}, sheet {sheet.name.replace('/', ' ')}") if len(names) > 1 else path
        if sheet.width > MAX_COLUMNS:
            raise CsvError(f"{name} has cells in over {MAX_COLUMNS:,} columns. Is there a stray one far to the right?")
        grid = Grid(sheet, its_marks, options.decimal or ".")
        reader = Sheet(name, grid, its_marks, options, unread if sheet is sheets[-1] else [], **columns)
        yield reader
        columns["existing"] = {**columns.get("existing", {}), **reader.new_columns()}  # the next sheet must fit these


class Sheet(Report):
    def __init__(
        self, path: Path, grid: Grid, marks: Marks, options: CsvOptions, unread: list[str], **columns: Any
    ) -> None:
        self._grid = grid
        grid.fill_down(merge for merge in grid.merges if merge.top + 1 < (options.header_line or 0) <= merge.bottom + 1)
        rows = ((row + 1, grid.row(row)) for row in np.flatnonzero(grid.is_filled).tolist())
        layout = of_rows(path, options, first_rows(rows, options))
        # With --decimal, a number is written with that mark, like the text beside it.
        stored: dict[int, Stored] = {place: "numbers" for place, kinds in enumerate(grid.kinds) if float in kinds}
        super().__init__(layout, stored={} if options.decimal else stored, **columns)
        if unread:
            self._remarks.append(f"Sheets that were not read: {', '.join(unread)}. --sheet NAME chooses one.")
        self._known: dict[int, Stray] = {}
        self._known |= self._totals_and_notes(marks)
        self._check_merged_header()
        self._check_cells(marks)
        self._spread_merged_cells()

    def _blocks(self) -> Iterator[Block]:
        for first in range(self.layout.header_line, self._grid.height, ROWS_IN_A_BLOCK):
            columns = [column[first : first + ROWS_IN_A_BLOCK] for column in self._grid.columns]
            lines = np.arange(first, first + len(columns[0])) + 1
            yield only_rows(Block(columns, lines, []), self.layout, self._left_out)

    def _strays(self) -> dict[int, Stray]:
        """What the formulas show is added last, so that the totals first help to find the headings over them."""
        found = super()._strays()
        return found | {line: stray for line, stray in self._known.items() if line not in self._left_out}

    def _is_in_question(self, row: int) -> bool:
        """Whether the row is under the header, and neither the user nor its formulas have said what it is."""
        options, line = self.layout.options, row + 1
        is_named = among([line], f"{options.skip_lines},{options.keep_lines}")[0]
        return line > self.layout.header_line and line not in self._known and not is_named

    def _totals_and_notes(self, marks: Marks) -> dict[int, Stray]:
        """Rows whose formulas add up their own columns, and lines of prose under an empty row at the end."""
        grid, notes, found = self._grid, [], dict.fromkeys(marks.totals, TOTAL)
        for row in np.flatnonzero(grid.is_filled)[::-1][:LONGEST_EDGE].tolist():
            first, *others = grid.row(row)
            if any(others) or not others or not looks_like(PROSE, first):
                break
            notes.append(row)
            if not grid.is_filled[row - 1]:
                found |= dict.fromkeys(notes, NOTE)
        return {
            row + 1: Stray(", ".join(filter(None, grid.row(row))), what, certain=True, at_an_end=True)
            for row, what in found.items()
            if self._is_in_question(row)
        }

    def _check_merged_header(self) -> None:
        grid, line = self._grid, self.layout.header_line
        if self.layout.options.header_line or line >= grid.height or not self._is_in_question(line):
            return
        for merge in grid.merges:
            spans_columns = any(grid.cell(line, place) for place in range(merge.left + 1, merge.right + 1))
            if merge.top + 1 == line and (spans_columns or grid.rows_under(merge)):
                raise CsvError(
                    f"{self.layout.path}: cell {grid.name(merge.top, merge.left)} is merged, so the header may take "
                    f"two rows. Pass --header-line {line + 1} if that row names the columns, and --columns A,B,C for "
                    f"names of your own. If it is data, pass --header-line {line}."
                )

    def _check_cells(self, marks: Marks) -> None:
        """Refuse a cell that has lost its value, or whose value is not clear."""
        grid = self._grid
        errors = [at for at in grid.errors if grid.cell(*at) not in self._null and self._names[at[1]] not in self._text]
        not_calculated = [(row, column - grid.left) for row, column in marks.not_calculated]
        of_numbers = [name for name in self._stored if self._surveys[name].spellings]
        typed = [(row, place) for place in map(self._names.index, of_numbers) for row in grid.typed_amounts(place)]
        for cells, problem in [
            (typed, "has the text {0} among numbers. Pass --decimal . or --decimal , to read it, or --text COLUMN"),
            (errors, "holds the error {0}. Pass --null '{0}' to load it as a missing value"),
            (not_calculated, "has a formula that was never calculated. Open the file in a spreadsheet and save it"),
            (grid.rounded, "holds {0}, which Excel may have rounded. Export the file again with that column as text"),
            (grid.lost_dates(), "has a date before 1900, or none. Export the file again with that column as text"),
        ]:
            for row, place in cells:
                if self._is_in_question(row):
                    raise CsvError(
                        f"{self.layout.path}: cell {grid.name(row, place)} {problem.format(grid.cell(row, place))}. "
                        f"--skip-lines {row + 1} leaves out the row, and --keep-lines {row + 1} loads it as it is."
                    )

    def _spread_merged_cells(self) -> None:
        """A label that covers several rows belongs to each. A number may be an amount, which must count only once."""
        grid, choice = self._grid, self.layout.options.merged
        merges = [merge for merge in grid.merges if merge.top >= self.layout.header_line and grid.rows_under(merge)]
        if not merges or choice == "first-row":
            return
        for merge in [] if choice else merges:
            value = grid.cell(merge.top, merge.left)
            if looks_like(FIGURE, value) and not looks_like(DATE, value):
                raise CsvError(
                    f"{self.layout.path}: the {value} in cell {grid.name(merge.top, merge.left)} is merged over "
                    "several rows. Pass --merged each-row to repeat such values, or --merged first-row to load "
                    "each one once."
                )
        grid.fill_down(merges)
        self._remarks.append(f"Merged cells, whose value went into each of their rows: {len(merges):,}.")
