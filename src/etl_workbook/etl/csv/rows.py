"""Stream the rows under a CSV file's header as Arrow batches of text, each row with its line number.

Arrow parses a block of lines quickly, but it forgives stray quotes, and so can change a value. A block that is not
perfectly regular therefore goes to Python's slower and stricter `csv` module.
"""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from io import StringIO
from itertools import chain
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from etl_workbook.etl.csv import CsvError, Row
from etl_workbook.etl.csv.layout import Layout, open_text, read_lines, split_rows
from etl_workbook.etl.csv.lines import among

BLOCK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Block:
    columns: list[pa.Array]  # text exactly as written; an empty cell is null
    lines: np.ndarray  # the line that each row starts on
    ragged: list[Row]  # rows with too many or too few cells, which the caller must account for
    repeated_headers: int = 0
    absent: dict[int, np.ndarray] = field(default_factory=dict)  # by a column's place, the records that left it out

    def without(self, unwanted: np.ndarray, repeated_headers: int = 0) -> "Block":
        columns = [column.filter(~unwanted) for column in self.columns]
        absent = {place: flags[~unwanted] for place, flags in self.absent.items()}
        return Block(columns, self.lines[~unwanted], self.ragged, self.repeated_headers + repeated_headers, absent)


def read_blocks(layout: Layout, left_out: Collection[int] = ()) -> Iterator[Block]:
    """Yield every row but those left out or empty and repeats of the header, a few megabytes at a time."""
    with open_text(layout.path, layout.options.encoding) as file:
        for _ in range(layout.header_line - 1):
            file.readline()
        line = 1
        if layout.header_line:
            header = split_rows(file, layout.separator, layout.options.quotes)
            next(header, None)
            line = layout.header_line + header.line_num
        # Each column of a block has a fixed cost, so a wide file gets larger blocks.
        while text := read_lines(file, BLOCK_CHARACTERS * (1 + len(layout.header) // 100)):
            block, line = _parse_regular(text, line, layout) or _parse_carefully(text, file, line, layout)
            yield only_rows(block, layout, left_out)


def only_rows(block: Block, layout: Layout, left_out: Collection[int]) -> Block:
    block = drop_lines(block, left_out, layout.options.skip_lines)
    return _drop_repeated_headers(_drop_empty_rows(block), layout.header)


def _parse_regular(text: str, line: int, layout: Layout) -> tuple[Block, int] | None:
    quotes = layout.options.quotes
    if quotes == "backslash" and "\\" in text:
        return None
    names = [str(position) for position in range(len(layout.header))]
    data = text.encode("utf-8-sig")  # Arrow drops a leading byte-order mark: let it be ours, not part of a value
    if quotes != "none" and '"' in text and (layout.spaced or not _well_quoted(data, layout.separator)):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, quote_char=quotes != "none" and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = [column.combine_chunks() for column in table.columns]
    if layout.spaced:
        columns = [as_null(pc.ascii_ltrim(column, " "), [""]) for column in columns]
    return Block(columns, np.arange(line, line + len(table)), []), line + len(table)


def _well_quoted(data: bytes, separator: str) -> bool:
    """Whether every quote opens a cell, closes it on the same line, or is doubled inside it."""
    characters = np.frombuffer(data, np.uint8, offset=len(BOM_UTF8))
    marks = np.flatnonzero(characters <= ord('"'))  # one quick pass finds both the quotes and the line ends
    kinds = characters[marks]
    is_quote = kinds == ord('"')
    quotes, is_inside = marks[is_quote], np.logical_xor.accumulate(is_quote)
    if is_inside[-1] or (is_inside & ((kinds == ord("\n")) | (kinds == ord("\r")))).any():
        return False
    may_touch = np.zeros(256, dtype=bool)
    may_touch[list(f'{separator}\r\n"'.encode())] = True
    before, after = (characters.take(places, mode="clip") for places in (quotes[::2] - 1, quotes[1::2] + 1))
    return bool(may_touch.take(before).all() and may_touch.take(after).all())


def _parse_carefully(text: str, file: TextIO, first_line: int, layout: Layout) -> tuple[Block, int]:
    lines = StringIO(text, newline="").readlines()
    # A quoted value may run on past the end of the block, so the reader can take more lines from the file.
    reader = split_rows(chain(lines, file), layout.separator, layout.options.quotes, layout.spaced, strict=True)
    width = len(layout.header)
    rows, starts, ragged = [], [], []
    while reader.line_num < len(lines):
        line = first_line + reader.line_num
        try:
            cells = next(reader)
        except csv.Error as error:
            start = lines[line - first_line]
            if "end of data" in str(error) and not start.endswith(("\n", "\r")):
                ragged.append((line, [start]))  # the file was cut off inside its last line
                break
            raise CsvError(
                f"{layout.path}, line {line}: a quote in {start.strip()[:80]!r} is not closed where its value ends. "
                'Pass --quotes none if quotes are just characters in this file, or --quotes backslash if it has \\".'
            ) from None
        if first_line + reader.line_num > line + 1:
            _refuse_swallowed_rows(cells, line, layout)
        if len(cells) == width:
            rows.append(cells)
            starts.append(line)
        elif "".join(cells).strip():
            ragged.append((line, cells))
    columns = [pa.array([row[position] or None for row in rows], pa.string()) for position in range(width)]
    return Block(columns, np.array(starts, dtype=np.int64), ragged), first_line + reader.line_num


def _refuse_swallowed_rows(cells: list[str], line: int, layout: Layout) -> None:
    """Two stray quotes make one value of all the rows between them. Each of its lines then looks like a row."""
    lines = [text for text in re.split("[\r\n]", layout.separator.join(cells)) if text.strip()]
    # In prose a space follows a comma.
    separator = re.escape(layout.separator) + ("(?! )" if layout.separator in ",;" and not layout.spaced else "")
    whole = all(len(re.findall(separator, text)) >= max(len(layout.header) - 1, 1) for text in lines)
    alike = len(lines) > 1 and lines[0][0].isdigit() == lines[-1][0].isdigit()
    if whole and alike and not among([line], f"{layout.options.keep_lines},{layout.options.skip_lines}")[0]:
        raise CsvError(
            f"{layout.path}, line {line}: a quote here makes one value of {len(lines)} lines that each look like a "
            f"row. Pass --quotes none if quotes are just characters in this file, or --keep-lines {line} if it is one."
        )


def drop_lines(block: Block, lines: Collection[int], ranges: str) -> Block:
    if not (lines or ranges):
        return block
    ragged = [row for row in block.ragged if row[0] not in lines and not among([row[0]], ranges)[0]]
    return replace(block, ragged=ragged).without(np.isin(block.lines, list(lines)) | among(block.lines, ranges))


def as_null(values: pa.Array, marks: list[str]) -> pa.Array:
    return pc.if_else(pc.is_in(values, pa.array(marks, pa.string())), None, values)


def _drop_empty_rows(block: Block) -> Block:
    empty = np.ones(len(block.lines), dtype=bool)
    for column in block.columns:
        empty &= np.asarray(pc.utf8_is_space(column).fill_null(True))
        if not empty.any():
            return block
    return block.without(empty)


def _drop_repeated_headers(block: Block, header: list[str]) -> Block:
    """Files that were joined end to end, or appended to with `to_csv`, have their header more than once."""
    if len(header) == 1:
        return block
    repeated = np.ones(len(block.lines), dtype=bool)
    for column, name in zip(block.columns, header, strict=True):
        repeated &= np.asarray(pc.equal(pc.utf8_trim(column, " \ufeff"), name).fill_null(not name))
        if not repeated.any():
            return block
    return block.without(repeated, repeated_headers=int(repeated.sum()))
