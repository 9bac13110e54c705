"""A table's first and last rows, with the sums of those between: enough to see which rows are not data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.columns import NUMERIC
from etl_workbook.etl.csv import Row
from etl_workbook.etl.csv.cells import DATE, FIGURE, MISSING, looks_like
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.rows import Block
from etl_workbook.etl.csv.values import decimals

END_ROWS = 500
MOST_COLUMNS = 100
LARGEST_AMOUNT = 1e30  # beyond it, sums could overflow
CODE = r"0\d+|\+\d+|.*\d[-/:]\d.*"  # 06823, +1555, 555-0100: not worth adding up
DURATION = r"(?P<hours>\d{1,9}):(?P<minutes>\d\d):?(?P<seconds>\d?\d?)"


@dataclass(frozen=True)
class Grid:
    """The outline as arrays, most of them with one entry for each cell."""

    lines: np.ndarray
    cells: np.ndarray  # trimmed text
    amounts: np.ndarray  # NaN where there is no number
    missing: np.ndarray
    figures: np.ndarray  # numbers, amounts, dates and times
    dates: np.ndarray
    middle: np.ndarray  # for each column, the sum of the rows that were passed over after the first END_ROWS

    @property
    def words(self) -> np.ndarray:
        return ~self.missing & ~self.figures

    def matches(self, pattern: str) -> np.ndarray:
        return _matches(self.cells, pattern)


class Outline:
    """Show it each block with `add`. It keeps every row only if `whole` is true."""

    def __init__(self, layout: Layout, whole: bool) -> None:
        self.layout, self._whole = layout, whole
        self._width = min(len(layout.header), MOST_COLUMNS)
        self._rows: pa.Table | None = None  # the line, then each column's text, then each column's amounts
        self._middle = np.zeros(self._width)
        self.is_shortened = False
        self.ragged_end: list[Row] = []  # ragged rows under the last whole one

    def add(self, block: Block, typed: list[pa.Array]) -> None:
        last = block.lines[-1] if len(block.lines) else 0
        self.ragged_end = [row for row in self.ragged_end + block.ragged if row[0] > last][-END_ROWS:]
        written = block.columns[: self._width]
        columns = [pa.array(block.lines), *written, *map(self._amounts, written, typed)]
        rows = pa.table(columns, names=[str(place) for place in range(len(columns))])
        rows = rows if self._rows is None else pa.concat_tables([self._rows, rows])
        if len(rows) > 2 * END_ROWS and not self._whole:
            passed = rows[END_ROWS:-END_ROWS].columns[1 + self._width :]
            sums = np.nan_to_num([pc.sum(amounts, min_count=0).as_py() for amounts in passed])
            self._middle += sums.clip(-LARGEST_AMOUNT, LARGEST_AMOUNT)
            rows, self.is_shortened = pa.concat_tables([rows[:END_ROWS], rows[-END_ROWS:]]), True
        self._rows = rows

    def grid(self) -> Grid | None:
        if not self._rows:
            return None
        lines, *columns = self._rows.columns
        cells = np.column_stack([pc.utf8_trim_whitespace(text).fill_null("") for text in columns[: self._width]])
        figures = _matches(cells, FIGURE)
        amounts = np.column_stack(columns[self._width :])
        amounts[np.abs(amounts) > LARGEST_AMOUNT] = np.nan
        missing, dates = _matches(cells, MISSING), figures & _matches(cells, DATE)
        return Grid(lines.to_numpy(), cells, amounts, missing, figures | ~np.isnan(amounts), dates, self._middle)

    def _amounts(self, written: pa.Array, typed: pa.Array) -> pa.Array:
        """A row that is not data may have made a column text, so its numbers are read as far as they go."""
        if typed.type in (pa.int64(), pa.float64(), NUMERIC):
            return getattr(typed, "storage", typed).cast(pa.float64(), safe=False)
        sample = written.take(np.arange(0, len(written), len(written) // 20 + 1)) if typed.type == pa.string() else []
        if _often(sample, lambda cell: looks_like(DURATION, cell)):
            parts = pc.extract_regex(written, f"^{DURATION}$").flatten()
            hours, minutes, seconds = (np.asarray(pc.utf8_lpad(part, 1, "0").cast(pa.float64())) for part in parts)
            return pa.array(hours * 3600 + minutes * 60 + seconds, from_pandas=True)
        if _often(sample, lambda cell: looks_like(FIGURE, cell) and not looks_like(CODE, cell)):
            marks = self.layout.options.decimal or (",." if self.layout.separator == ";" else ".,")
            readings = [decimals(pc.utf8_rtrim(written, " %"), mark, formatted=True).storage for mark in marks]
            return min(readings, key=lambda reading: reading.null_count).cast(pa.float64())
        return pa.nulls(len(written), pa.float64())


def _often(sample: Iterable[pa.Scalar], test: Callable[[str], bool]) -> bool:
    results = [test(cell.as_py()) for cell in sample if cell.is_valid]
    return 3 * sum(results) >= len(results) > 0


def _matches(cells: np.ndarray, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(pa.array(cells.ravel(), pa.large_string()), f"^(?:{pattern})$")
    return np.asarray(found).reshape(cells.shape)
