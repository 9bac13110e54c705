"""Refuse rows that would load without complaint and give wrong answers: totals, other headers, rounded keys."""

import math
import re
from collections import Counter
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.rows import Block

TOTAL_WORDS = "totals?|subtotal|totale|totaal|totalt|sum|summe|suma|somme|gesamt(summe|ergebnis)?|ergebnis|jumlah"
TOTAL = re.compile(rf"(?i)\s*({TOTAL_WORDS}|(\S+ ){{1,3}}totals?|total g[eé]n[eé]ral|total geral)\W*")
PERHAPS_TOTAL = re.compile(rf"(?i)\s*({TOTAL_WORDS})\b.*")  # "Total 2026", but also "Total Recall"
FOOTNOTES = 10  # lines that may follow a row of totals
ROUNDED_BY_EXCEL = r"^\d([.,]\d{1,5})?E\+\d\d$"


class Guards:
    """Show it each block with `check`, then call `check_totals`. A column kept as `text` is taken at its word."""

    def __init__(self, layout: Layout, key: Collection[str], text: Collection[str]) -> None:
        self._layout, self._key, self._text = layout, key, text
        self._sums: Counter[str] = Counter()
        self._last: tuple[int, dict, dict] | None = None  # a line, its cells as written, and its numbers
        self._rows = 0

    def check(self, block: Block, typed: dict[str, pa.Array]) -> None:
        written = dict(zip(typed, block.columns, strict=True))
        if all(values.type == pa.string() for values in typed.values()):  # a header among the rows makes them so
            self._check_headers(block)
        self._rows += len(block.lines)
        numbers = {name: values for name, values in typed.items() if values.type in (pa.int64(), pa.float64())}
        self._sums.update({name: pc.sum(values, min_count=0).as_py() for name, values in numbers.items()})
        for place in range(len(block.lines))[::-1][: FOOTNOTES + 1]:
            if any(values[place].is_valid for values in block.columns[1:]):  # a footnote has only its first cell
                self._last = block.lines[place], _row(written, place), _row(numbers, place)
                break
        else:
            self._last = self._last if len(block.lines) <= FOOTNOTES else None
        for name in self._key:
            if typed[name].type != pa.int64() and name not in self._text:
                self._check_key(block, name, written[name])

    def check_totals(self) -> None:
        if not self._last:
            return
        line, row, numbers = self._last
        first = next(iter(row))
        name, label = next((name, cell) for name, cell in row.items() if cell)
        adds_up = self._rows > 2 and any(n and math.isclose(2 * n, self._sums[column]) for column, n in numbers.items())
        if name not in self._text and (TOTAL.fullmatch(label) or (adds_up and PERHAPS_TOTAL.fullmatch(label))):
            what, cure = repr(label), f"pass --text {name}"
        elif adds_up and name != first and name in numbers:
            what, cure = "this", f"fill in its {first}"
        else:
            return
        raise CsvError(
            f"{self._layout.path}, line {line}: {what} looks like a row of totals, which would count everything "
            f"twice. Delete that line, or {cure} if it is data."
        )

    def _check_headers(self, block: Block) -> None:
        """Where files were joined end to end, the values under a reordered header would land in the wrong columns."""
        header = self._layout.header
        if len(header) == 1 or not all(header):
            return
        places = pc.indices_nonzero(pc.is_in(block.columns[-1], pa.array(header)))
        rows = zip(*(column.take(places).to_pylist() for column in block.columns), strict=True)
        for place, row in zip(places.to_pylist(), rows, strict=True):
            if {(cell or "").strip(" \ufeff") for cell in row} == set(header):
                raise CsvError(
                    f"{self._layout.path}, line {block.lines[place]} is the header again, in another order. "
                    "Split the file there, and load each part."
                )

    def _check_key(self, block: Block, name: str, values: pa.Array) -> None:
        if b"E+" not in bytes(values.buffers()[2] or b""):  # far quicker than a search of each value
            return
        place = pc.index(pc.match_substring_regex(values, ROUNDED_BY_EXCEL), True).as_py()
        if place >= 0:
            raise CsvError(
                f"{self._layout.path}, line {block.lines[place]}: the key {values[place].as_py()!r} was rounded by a "
                "spreadsheet, so different rows may share it. Export again with that column formatted as text, "
                f"or pass --text {name} if it is right."
            )


def _row(columns: dict[str, pa.Array], place: int) -> dict:
    return {name: values[place].as_py() for name, values in columns.items()}
