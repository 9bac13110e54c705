"""Find where the table is in a CSV file: its separator, its header line and its column names."""

import csv
import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from etl_workbook.etl.csv import CsvError, CsvOptions, Row
from etl_workbook.etl.csv.cells import FIGURE, filled, looks_like
from etl_workbook.etl.csv.header import from_the_header_on, only_trailing_separators, past_the_preamble, usual_width
from etl_workbook.etl.csv.lines import among
from etl_workbook.etl.csv.spelling import places_of

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;|,"  # in a tie the earlier wins: a comma is the likeliest to be part of a value
SAMPLE_CHARACTERS = 256_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_COLUMNS = 1600  # PostgreSQL's own limit


@dataclass(frozen=True)
class Layout:
    path: Path
    options: CsvOptions
    separator: str
    spaced: bool  # a space follows every separator, and belongs to it
    header_line: int  # 0 if there is none
    header: list[str]  # as the file has it; a column with no name has ""

    @property
    def names(self) -> list[str]:
        """The header, with the names that the user gave in place of its own."""
        given = [name.strip() for name in self.options.columns.split(",")] if self.options.columns else []
        names = given + self.header[len(given) :]
        for theirs, ours in self.options.rename:
            if len(places := places_of(theirs, names)) == 1:
                names[places[0]] = ours
        return names


def find_layout(path: Path, options: CsvOptions) -> Layout:
    with open_text(path, options.encoding) as file:
        sample = read_lines(file, SAMPLE_CHARACTERS)
    if "\0" in sample[:2]:
        raise CsvError(f"{path} is not {options.encoding} text. Save it as CSV, or try --encoding utf-16-le.")
    if not sample.strip():
        raise CsvError(f"{path} is empty.")
    tables = {mark: _sample_rows(sample, mark, options) for mark in options.separator or SEPARATORS}
    separator = max(tables, key=lambda mark: _merit(mark, tables[mark]))
    if not options.separator and usual_width(tables[separator]) <= 1:
        first_line = sample.strip().splitlines()[0]
        separator = max(reversed(SEPARATORS), key=first_line.count)
    layout = of_rows(path, options, tables[separator], separator)
    top = StringIO(sample, newline="").readlines()[(layout.header_line or tables[separator][0][0]) - 1]
    return replace(layout, spaced=top.count(separator + " ") == top.count(separator) > 0)


def of_rows(path: Path, options: CsvOptions, rows: list[Row], separator: str = "\t") -> Layout:
    """Find the header among a table's `first_rows`."""
    if options.no_header and options.header_line:
        raise CsvError("--no-header and --header-line say different things. Give only one.")
    if not rows or options.header_line not in (None, rows[0][0]):
        raise CsvError(f"{path} has no column names on line {options.header_line or 1}.")
    if not (options.header_line or options.no_header):
        rows = from_the_header_on(path, rows)
    header = [""] * usual_width(rows) if options.no_header else _as_wide_as_the_rows(rows)
    return _checked(Layout(path, options, separator, False, 0 if options.no_header else rows[0][0], header))


def of_records(path: Path, options: CsvOptions, names: list[str]) -> Layout:
    """For a format in which each value has its name, so that there is no header to find and no use for --columns."""
    return _checked(Layout(path, replace(options, columns=""), "\t", False, 0, names))


def _checked(layout: Layout) -> Layout:
    path, options, header = layout.path, layout.options, layout.header
    if len(header) > MAX_COLUMNS:
        raise CsvError(f"{path} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    if options.columns and options.columns.count(",") >= len(header):
        raise CsvError(f"--columns gives more names than the {len(header)} columns of {path}.")
    return layout


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    if path.exists() and not path.is_file():
        raise CsvError(f"{path} is a folder or a pipe. Name a saved CSV file.")
    try:
        opener: Callable[..., TextIO] = gzip.open if path.suffix.lower() == ".gz" else open
        file = opener(path, "rt", encoding=encoding, newline="")
    except LookupError:
        raise CsvError(f"There is no encoding called {encoding!r}. Common ones: utf-8, cp1252, utf-16.") from None
    except OSError as error:
        raise CsvError(f"Cannot open {path}: {error.strerror}.") from None
    try:
        with file:
            if file.read(1) != "\ufeff":  # a byte-order mark is not part of the first value
                file.seek(0)
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CsvError(f"{path} is not a whole gzip file: {error}. Copy or export it again.") from None
    except UnicodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20] if isinstance(error, UnicodeDecodeError) else b""
        raise CsvError(
            f"{path} is not {encoding} text{f' near {near!r}' if near else ''}. Save the file as CSV UTF-8, or name "
            "its encoding: --encoding cp1252 for Excel in Western Europe and the Americas, utf-16 for 'Unicode text'."
        ) from None


def read_lines(file: TextIO, characters: int) -> str:
    """Read about this many characters, up to the end of a line."""
    text, rest = file.read(characters), file.readline(MAX_LINE_CHARACTERS)
    if len(rest) == MAX_LINE_CHARACTERS:
        raise CsvError(f"{file.name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Is it a CSV file?")
    return text + rest


def split_rows(
    lines: Iterable[str], separator: str, quotes: str, spaced: bool = True, strict: bool = False
) -> "Reader":
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quotes == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if quotes == "backslash" else None,
        skipinitialspace=spaced,
        strict=strict,
    )


def _sample_rows(sample: str, separator: str, options: CsvOptions) -> list[Row]:
    def numbered() -> Iterator[Row]:
        line = first_line = options.header_line or 1
        reader = split_rows(StringIO(sample, newline="").readlines()[first_line - 1 :], separator, options.quotes)
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num

    return first_rows(numbered(), options)


def first_rows(rows: Iterable[Row], options: CsvOptions) -> list[Row]:
    """Enough rows to find the header in, without the empty ones and what is surely above it."""
    kept = ((line, cells) for line, cells in rows if filled(cells) and not among([line], options.skip_lines)[0])
    first = list(islice((row for row in kept if row[0] >= (options.header_line or 1)), 200))
    return first if options.header_line or options.no_header else past_the_preamble(first)


def _merit(separator: str, rows: list[Row]) -> tuple[int, bool, int, int]:
    """Most rows of one width. In a tie: a tab, which values seldom hold; then most whole figures; then most columns."""
    width = usual_width(rows)
    regular = [cells for _, cells in rows if len(cells) == width > 1]
    figures = sum(looks_like(FIGURE, cell) for cells in regular[:20] for cell in cells)
    return len(regular), separator == "\t", figures, width


def _as_wide_as_the_rows(rows: list[Row]) -> list[str]:
    """Some programs end the header with a separator but not the rows, or the other way round."""
    header, width = [name.strip() for name in rows[0][1]], usual_width(rows[1:] or rows)
    if any(header[width:]) or not only_trailing_separators(rows):
        return header
    return (header + [""] * width)[:width]
