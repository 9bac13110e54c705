"""What a table's columns usually hold, and the rows whose types are unlike that: second headers, notes and footers."""

import re
from collections.abc import Iterator

import numpy as np

from etl_workbook.etl.csv.cells import YEAR, looks_like
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.outline import Grid

LONGEST_EDGE = 30  # rows of notes at one end of a table
PROSE = r"(?s)[#*©(\[=_-].*|.*(?:: |:$|\.$).*|(?:\S+ ){3}.*"


class Shape:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.count = grid, len(grid.lines)
        cells_filled = (~grid.missing).sum(axis=1)
        self.of_figures = _columns_of_figures(grid, cells_filled)
        of_dates = self.of_figures & (2 * grid.dates.sum(axis=0) > grid.figures.sum(axis=0))
        self.misfits = (grid.words & self.of_figures) | (of_dates & grid.figures & ~grid.dates)
        shares = grid.matches(".*%")
        self.misfits |= shares & self.of_figures & (2 * shares.sum(axis=0) < grid.figures.sum(axis=0))
        usual = np.median(cells_filled[cells_filled >= min(cells_filled.max(), 2)])
        full = np.flatnonzero(cells_filled >= usual)
        self._body = body = slice(full[0], full[-1] + 1)
        always_filled = (~grid.missing[body][cells_filled[body] >= min(usual, 2)]).mean(axis=0) >= 0.9

        # For each row:
        self.gaps = (grid.missing & always_filled).sum(axis=1)
        self.lone = ((grid.cells != "").sum(axis=1) == 1) & (self.gaps > 0)
        self.dated = (grid.dates & of_dates).any(axis=1)
        self.fits = (grid.figures & self.of_figures & ~self.misfits).any(axis=1)
        self.only_words = self.misfits.any(axis=1) & ~self.fits

    def headings(self) -> Iterator[int]:
        """Rows, anywhere, with words in place of all figures. One such word, as "absent", is only an odd value."""
        for row in np.flatnonzero(self.only_words).tolist():
            words = set(self.grid.cells[row][self.misfits[row]])
            if (self.lone[row] or len(words) > 1) and self._has_strange_words(row):
                yield row

    def odd_rows_at_the_top(self, layout: Layout) -> list[int]:
        # Under names that span several columns, a row of years names the columns.
        first = self.grid.cells[0][self.grid.figures[0]]
        spanning = layout.header_line and len(set(layout.header) - {""}) < len(layout.header)
        below = self.grid.cells[-1][self.grid.figures[0]]
        if spanning and len(first) > 1 and _all_years(first) and not _all_years(below):
            return [0]
        for row, cells in enumerate(self.grid.cells[: min(3, self.count - 1)]):
            if _is_markup(cells) and not _is_markup(self.grid.cells[-1]):
                return list(range(row + 1))
        return [row for row in self._edge(range(self.count)) if self._is_odd(row)]

    def odd_rows_at_the_bottom(self) -> list[int]:
        return self._edge(range(self.count)[::-1])

    def _edge(self, inwards: range) -> list[int]:
        """The rows up to the last odd one, before the first that is plainly data."""
        length = 0
        for number, row in enumerate(inwards[: min(LONGEST_EDGE, self.count - 1)], start=1):
            if self._is_odd(row):
                length = number
            elif not self.gaps[row]:
                break
        return list(inwards[:length])

    def _is_odd(self, row: int) -> bool:
        cells, gaps = self.grid.cells[row], self.gaps[row]
        first = cells[np.argmax(~self.grid.missing[row])]
        if len(cells) == 1:
            return bool(self.misfits[row, 0] and " " in first)
        if self._has_strange_words(row):
            has_label = self.misfits[row, 0] and not re.match(r"[^ :]*\d", first)  # A17 among numbers is a code
            if gaps or has_label or (self.only_words[row] and not re.search(r"\d", "".join(cells[self.misfits[row]]))):
                return True
        is_unusual = gaps > 1 and not self.lone[self._body].any()
        if self.lone[row] and not self.fits[row] and (is_unusual or looks_like(PROSE, first)):
            return True
        return bool(gaps) and (first.endswith(":") or self._is_under_an_empty_line(row))

    def _has_strange_words(self, row: int) -> bool:
        """Whether the row has a misfit that no row of plain data has too."""
        plain = self.fits & (self.gaps == 0)
        plain[2:-2] |= (self.misfits[2:-2].sum(axis=1) == 1) & ~self.lone[2:-2]
        plain[row] = False
        cells = self.grid.cells
        return any(cells[row, place] not in cells[plain, place] for place in np.flatnonzero(self.misfits[row]))

    def _is_under_an_empty_line(self, row: int) -> bool:
        """And the rows above it are not."""
        steps = np.diff(self.grid.lines[max(row - 5, 0) : row + 1])
        return bool(1 in steps and steps[-1] > 1 and "\n" not in "".join(self.grid.cells[row - 1]))


def _columns_of_figures(grid: Grid, cells_filled: np.ndarray) -> np.ndarray:
    """Only rows that have a figure vote, so that headers cannot outvote the rows of a short table."""
    voters = grid.figures.any(axis=1)
    figures = grid.figures.sum(axis=0)
    votes = (~grid.missing[voters]).sum(axis=0)
    columns = (2 * figures + (figures > 1) > votes) & (3 * figures >= voters.sum())
    columns |= (3 * grid.dates.sum(axis=0) >= votes) & grid.dates.any(axis=0)
    if columns.sum() == 1:  # one film called 1984 does not make a column of figures
        columns &= 2 * figures >= (~grid.missing[cells_filled >= min(cells_filled.max(), 2)]).sum(axis=0)
    return columns


def _is_markup(cells: np.ndarray) -> bool:
    """Such as [m],[s] or ---,---. It shows a second header even over nothing but text."""
    return len(cells) > 1 and all(looks_like(r"[{#\[(]\D.*|--+|==+", cell) for cell in cells)


def _all_years(cells: np.ndarray) -> bool:
    return all(looks_like(YEAR, cell) for cell in cells)
