"""Find the rows that may not be data: totals, second headers and footers. None is loaded on a guess."""

from dataclasses import dataclass

import numpy as np

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.cells import filled, looks_like
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.lines import among, as_ranges
from etl_workbook.etl.csv.outline import Outline
from etl_workbook.etl.csv.shape import LONGEST_EDGE, PROSE, Shape
from etl_workbook.etl.csv.sums import find_sums
from etl_workbook.etl.csv.totals import like_totals

TOTAL, HEADER, NOTE = "a row of totals", "a second header or a row of units", "a heading or a note"


@dataclass(frozen=True)
class Stray:
    text: str
    what: str
    certain: bool
    at_an_end: bool  # of the table; if not, there may be more like it all through

    def __str__(self) -> str:
        return f"{self.text[:80]!r} {'is' if self.certain else 'looks like'} {self.what}"


def find_strays(outline: Outline, left_out: dict[int, Stray]) -> dict[int, Stray]:
    """By line, apart from those that the user called data."""
    if not (grid := outline.grid()):
        return {}
    shape, sums = Shape(grid), find_sums(grid, any(stray.what == TOTAL for stray in left_out.values()))
    rows = dict.fromkeys(shape.odd_rows_at_the_bottom(), NOTE)
    for row in [*shape.odd_rows_at_the_top(outline.layout), *shape.headings()]:
        rows[row] = NOTE if shape.fits[row] or (shape.lone[row] and grid.cells[row, 0]) else HEADER
    if len(sums) > 1:  # in a report with subtotals, a row of one cell names a group
        rows |= dict.fromkeys(np.flatnonzero(shape.lone & ~shape.fits).tolist(), NOTE)
    rows |= dict.fromkeys([*like_totals(shape, sums), *sums], TOTAL)
    found = {}
    for row, what in rows.items():
        at_an_end = min(row, shape.count - row) < LONGEST_EDGE and (what != TOTAL or (row in sums and len(sums) < 4))
        text = ", ".join(filter(None, grid.cells[row]))
        found[int(grid.lines[row])] = Stray(text, what, sums.get(row, False), at_an_end)
    for line, cells in outline.ragged_end:
        # Right under the table, one word may be a row that was cut short, which belongs in the quarantine.
        is_apart = line > grid.lines[-1] + 1 or shape.of_figures[0] or looks_like(PROSE, cells[0])
        if is_apart and filled(cells) == 1 and cells[0] and not cells[0][0].isdigit():
            found[line] = Stray(cells[0], NOTE, certain=True, at_an_end=True)
    lines = sorted(found)
    kept = among(lines, outline.layout.options.keep_lines)
    return {line: found[line] for line, is_kept in zip(lines, kept, strict=True) if not is_kept}


def leave_out_or_refuse(layout: Layout, strays: dict[int, Stray]) -> dict[int, Stray]:
    doubtful = [line for line, stray in strays.items() if not stray.certain]
    if not doubtful or layout.options.skip_doubtful:
        return strays
    lines = as_ranges(doubtful)
    shown = "".join(f"\n  line {line}: {strays[line]}" for line in doubtful[:10])
    cure = f"Pass --skip-lines {as_ranges(strays)} to leave such rows out, or --keep-lines {lines} if they are data."
    if len(cure) > 300:
        cure = "Pass --skip-doubtful to leave them out, or --keep-lines 1- if every row is data."
    if headers := [line for line in doubtful if strays[line].what == HEADER]:
        cure += f" If line {headers[0]} names the columns of the table that you want, pass --header-line {headers[0]}."
    raise CsvError(f"{layout.path} has rows that may not be data ({len(doubtful):,}):{shown}\n{cure}")
