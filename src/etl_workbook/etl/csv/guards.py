"""Refuse what would load without complaint and give wrong answers: a reordered header, and rounded keys."""

import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.rows import Block

ROUNDED_BY_EXCEL = r"^\d([.,]\d{1,5})?E\+\d\d$"


def refuse_reordered_header(layout: Layout, block: Block) -> None:
    """Where files were joined end to end, the values under a reordered header would land in the wrong columns."""
    header = layout.header
    if len(header) == 1 or not all(header):
        return
    places = pc.indices_nonzero(pc.is_in(block.columns[-1], pa.array(header)))
    rows = zip(*(column.take(places).to_pylist() for column in block.columns), strict=True)
    for place, row in zip(places.to_pylist(), rows, strict=True):
        if {(cell or "").strip(" \ufeff") for cell in row} == set(header):
            line = block.lines[place]
            raise CsvError(f"{layout.path}, line {line} is the header again, in another order. {read_in_parts(line)}")


def read_in_parts(line: int) -> str:
    return f"Read the part above it with --skip-lines {line}- and the part from it on with --header-line {line}."


def refuse_rounded_key(layout: Layout, block: Block, name: str, values: pa.Array) -> None:
    if b"E+" not in bytes(values.buffers()[2] or b""):  # far quicker than a search of each value
        return
    place = pc.index(pc.match_substring_regex(values, ROUNDED_BY_EXCEL), True).as_py()
    if place >= 0:
        raise CsvError(
            f"{layout.path}, line {block.lines[place]}: the key {values[place].as_py()!r} was rounded by a "
            "spreadsheet, so different rows may share it. Export again with that column formatted as text, "
            f"or pass --text {name} if it is right."
        )
