"""A sheet's cells as columns of text. Rows count from 0, and places from the first column that has a cell."""

from collections.abc import Iterable
from datetime import date, datetime, time
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CellError

from etl_workbook.etl.csv.values import decimals, matching
from etl_workbook.etl.files.excel_cells import as_text, may_be_rounded
from etl_workbook.etl.files.excel_marks import Marks, cell_name

ROWS_AT_ONCE = 10_000


class Merge(NamedTuple):
    """Its value is in its top left cell."""

    top: int
    bottom: int
    left: int
    right: int


class Grid:
    def __init__(self, sheet: CalamineSheet, marks: Marks, decimal_mark: str) -> None:
        self.left = sheet.start[1] if sheet.start else 0
        self.kinds: list[set[type]] = [set() for _ in range(sheet.width)]  # of each column's values
        self.errors: list[tuple[int, int]] = []  # each of these lists has cells, as a row and a place
        self.rounded: list[tuple[int, int]] = []
        self._are_text: list[list[np.ndarray]] = [[] for _ in range(sheet.width)]
        self._midnights: list[tuple[int, int]] = []
        parts: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
        self.height, rows = 0, sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        while some := list(islice(rows, ROWS_AT_ONCE)):
            for place, values in enumerate(zip(*some, strict=True)):
                formats = marks.formats.get(self.left + place, {})
                texts = [as_text(v, formats.get(row, ""), decimal_mark) for row, v in enumerate(values, self.height)]
                parts[place].append(pa.array(texts, pa.string()))
                self._look_at(values, place)
            self.height += len(some)
        self.columns = [pa.concat_arrays(column) for column in parts]
        self.is_filled = np.any([column.is_valid() for column in self.columns], axis=0)  # for each row
        self.merges = [
            Merge(top, min(bottom, self.height - 1), left - self.left, right - self.left)
            for (top, left), (bottom, right) in sheet.merged_cell_ranges
            if self.cell(top, left - self.left)
        ]

    def cell(self, row: int, place: int) -> str:
        is_inside = row < self.height and 0 <= place < len(self.columns)
        return (self.columns[place][row].as_py() or "") if is_inside else ""

    def row(self, row: int) -> list[str]:
        return [self.cell(row, place) for place in range(len(self.columns))]

    def name(self, row: int, place: int) -> str:
        return cell_name(row, self.left + place)

    def lost_dates(self) -> list[tuple[int, int]]:
        """Excel has no dates before 1900. In a column of dates, calamine gives such a number as the time 00:00."""
        return [(row, place) for row, place in self._midnights if self.kinds[place] & {date, datetime}]

    def typed_amounts(self, place: int) -> list[int]:
        """The rows in which this column has text such as 1.500 or (7,25), whose value depends on the decimal mark."""
        rows = np.flatnonzero(np.concatenate(self._are_text[place]))
        texts = self.columns[place].take(rows)
        is_amount = np.any([decimals(texts, mark, formatted=True).is_valid() for mark in ".,"], axis=0)
        is_clear = matching(texts, r"-?\d+(?:\.(?:\d\d?|\d{4,}))?").is_valid()
        return rows[is_amount & ~np.asarray(is_clear)].tolist()

    def rows_under(self, merge: Merge) -> list[int]:
        """The further rows that a merged cell covers, if they have cells of their own."""
        rows = range(merge.top + 1, merge.bottom + 1)
        return [row for row in rows if self.is_filled[row] and not self.cell(row, merge.left)]

    def fill_down(self, merges: Iterable[Merge]) -> None:
        sources: dict[int, np.ndarray] = {}
        for merge in merges:
            if merge.left not in sources:
                sources[merge.left] = np.arange(self.height)
            sources[merge.left][self.rows_under(merge)] = merge.top
        for place, rows in sources.items():
            self.columns[place] = self.columns[place].take(rows)

    def _look_at(self, values: tuple, place: int) -> None:
        kinds = set(map(type, values))
        self.kinds[place] |= kinds
        is_mixed = str in kinds and len(kinds) > 1
        are_text = [type(value) is str for value in values] if is_mixed else np.full(len(values), str in kinds)
        self._are_text[place].append(np.asarray(are_text))
        for kind, found, test in [
            (CellError, self.errors, lambda value: isinstance(value, CellError)),
            (float, self.rounded, may_be_rounded),
            (time, self._midnights, lambda value: value == time()),
        ]:
            if kind in kinds:
                found += [(row, place) for row, value in enumerate(values, self.height) if test(value)]
