"""Find where the table is in a CSV file: its separator, its header line and its column names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

from etl_workbook.etl.csv import CsvError, CsvOptions, Row

SEPARATORS = "\t;|,"  # in a tie the earlier wins: a comma is the likeliest to be part of a value
SAMPLE_CHARACTERS = 256_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_COLUMNS = 1600  # PostgreSQL's own limit
NUMBER_OR_DATE = re.compile(r"[-+]?\d[-+\d.,:/ TZ]*(UTC)?")
YEAR = re.compile(r"(19|20)\d\d")
MISSING_MARKS = {"", "na", "n/a", "nan", "null", "none", "-"}


@dataclass(frozen=True)
class Layout:
    path: Path
    options: CsvOptions
    separator: str
    spaced: bool  # a space follows every separator, and belongs to it
    header_line: int
    header: list[str]


def find_layout(path: Path, options: CsvOptions) -> Layout:
    with open_text(path, options.encoding) as file:
        sample = read_lines(file, SAMPLE_CHARACTERS).removeprefix("\ufeff")
    if "\0" in sample[:2]:
        raise CsvError(
            f"{path} is not {options.encoding} text. Save it as CSV, or pass --encoding utf-16 if it is that."
        )
    if not sample.strip():
        raise CsvError(f"{path} is empty.")
    tables = {mark: _sample_rows(sample, mark, options.header_line or 1) for mark in options.separator or SEPARATORS}
    separator = max(tables, key=lambda mark: _regularity(tables[mark]))
    if not options.separator and _usual_width(tables[separator]) <= 1:
        first_line = sample.strip().splitlines()[0]
        separator = max(reversed(SEPARATORS), key=first_line.count)
    rows = tables[separator]
    if not rows or options.header_line not in (None, rows[0][0]):
        raise CsvError(f"{path} has no column names on line {options.header_line or 1}.")
    if options.header_line is None:
        rows = rows[_header_position(rows) :]
        _check_header(path, rows)
    line, header = rows[0]
    if len(header) > MAX_COLUMNS:
        raise CsvError(f"{path} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    header_text = StringIO(sample, newline="").readlines()[line - 1]
    spaced = header_text.count(separator + " ") == header_text.count(separator) > 0
    return Layout(path, options, separator, spaced, line, _as_wide_as_the_rows(rows))


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():
        raise CsvError(f"{path} is a folder or a pipe. Name a saved CSV file.")
    try:
        file = path.open(encoding=encoding, newline="")
    except LookupError:
        raise CsvError(f"There is no encoding called {encoding!r}. Common ones: utf-8, cp1252, utf-16.") from None
    except OSError as error:
        raise CsvError(f"Cannot open {path}: {error.strerror}.") from None
    try:
        with file:
            yield file
    except UnicodeError:
        raise CsvError(
            f"{path}{_undecodable_line(path, encoding)} is not {encoding} text. Save the file as CSV UTF-8, or name "
            "its encoding: --encoding cp1252 for Excel in Western Europe and the Americas, utf-16 for 'Unicode text'."
        ) from None


def read_lines(file: TextIO, characters: int) -> str:
    """Read about this many characters, up to the end of a line."""
    text, rest = file.read(characters), file.readline(MAX_LINE_CHARACTERS)
    if len(rest) == MAX_LINE_CHARACTERS:
        raise CsvError(f"{file.name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Is it a CSV file?")
    return text + rest


def split_rows(lines: Iterable[str], separator: str, spaced: bool, strict: bool) -> Any:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    return csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=strict)


def _undecodable_line(path: Path, encoding: str) -> str:
    with path.open(encoding="latin-1") as file:  # one character a byte, so any file can be split into lines
        for number, line in enumerate(file, start=1):
            try:
                line.encode("latin-1").decode(encoding)
            except UnicodeDecodeError as error:
                return f", line {number}: {error.object[max(error.start - 20, 0) : error.end + 20]!r}"
    return ""


def _sample_rows(sample: str, separator: str, first_line: int) -> list[Row]:
    reader = split_rows(StringIO(sample, newline="").readlines()[first_line - 1 :], separator, True, strict=False)
    rows, line = [], first_line
    for cells in reader:
        if _filled(cells):
            rows.append((line, cells))
        line = first_line + reader.line_num
        if len(rows) == 200:
            break
    return rows


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _regularity(rows: list[Row]) -> tuple[int, int]:
    width = _usual_width(rows)
    return sum(len(cells) == width > 1 for _, cells in rows), width


def _only_trailing_separators(rows: list[Row]) -> bool:
    named = len(rows[0][1])
    return not any(_filled(cells[named:]) for _, cells in rows)


def _as_wide_as_the_rows(rows: list[Row]) -> list[str]:
    """Some programs end the header with a separator but not the rows, or the other way round."""
    header, width = [name.strip() for name in rows[0][1]], _usual_width(rows[1:] or rows)
    if any(header[width:]) or not _only_trailing_separators(rows):
        return header
    return (header + [""] * width)[:width]


def _header_position(rows: list[Row]) -> int:
    """Pass over titles, # comments, and a block of notes that ends in an empty line."""
    if _usual_width(rows) == 1:
        return 0
    widest_note = 0
    first = None
    for position, (line, cells) in enumerate(rows[:30]):
        filled = _filled(cells)
        is_comment = cells[0].startswith("#") and filled < _usual_width(rows) - 1
        # pandas leaves its index column unnamed, so ",name" is a header.
        is_title = filled == 1 and not (len(cells) == 2 and not cells[0])
        if first is None and not is_comment and not is_title:
            first = position
        elif first is not None and filled > widest_note:
            after_empty_line = line > rows[position - 1][0] + 1
            return position if after_empty_line and not _data_cell(cells) else first
        if first is not None:
            widest_note = max(widest_note, filled)
    return first or 0


def _data_cell(cells: list[str]) -> str | None:
    stripped = (cell.strip() for cell in cells)
    return next((cell for cell in stripped if NUMBER_OR_DATE.fullmatch(cell) and not YEAR.fullmatch(cell)), None)


def _check_header(path: Path, rows: list[Row]) -> None:
    (line, header), body = rows[0], rows[1:]
    cure = "Say which line names the columns with --header-line N"
    if cell := _data_cell(header):
        raise CsvError(f"{path}, line {line}: {cell!r} looks like data, not a column name. {cure}, or add a header.")
    width = _usual_width(rows)
    if len(header) != width and not _only_trailing_separators(rows) and len(body) > 1:
        raise CsvError(f"{path}, line {line} has {len(header)} names, but most rows have {width} values. {cure}.")
    if len(body) > 1 and _is_second_header(header, body[0][1], [cells for _, cells in body[1:]]):
        raise CsvError(
            f"{path}, line {body[0][0]}: {', '.join(filter(None, body[0][1]))[:80]!r} looks like units or a second "
            f"header. Delete that line, or pass --header-line {body[0][0]} if it names the columns, "
            f"or --header-line {line} if it is data."
        )


def _is_second_header(header: list[str], row: list[str], later: list[list[str]]) -> bool:
    """Whether the row has words, and never a number, above the columns of numbers and dates."""
    columns = zip(row, *(cells for cells in later if len(cells) == len(row)), strict=True)
    tops = [top.strip() for top, *rest in columns if rest and all(NUMBER_OR_DATE.fullmatch(c.strip()) for c in rest)]
    words = [top for top in tops if top.lower() not in MISSING_MARKS]
    if row == header or not words or any(top[0].isdigit() or top[0] in "+-" for top in words):
        return False
    return len(words) > 1 or not row[0] or not all(header[1:])
