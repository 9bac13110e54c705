"""Read a CSV file as people save it. Start at `reader.py`; see docs/csv-files.md."""

from dataclasses import dataclass

from etl_workbook.errors import WorkbookError

Row = tuple[int, list[str]]  # the line it starts on, and its cells


class CsvError(WorkbookError):
    """The file cannot be read without losing or guessing something."""


@dataclass(frozen=True)
class CsvOptions:
    """What a file may be unable to say about itself. Each field is also a command-line option."""

    encoding: str = "utf-8"
    separator: str | None = None
    header_line: int | None = None
    no_header: bool = False
    decimal: str | None = None  # "." or ","
    dates: str | None = None  # "day-first" or "month-first"
    columns: str = ""  # names in place of the header's, as "time,lat,lon"
    quotes: str = "doubled"  # how a quote is written inside a quoted value; or "backslash", or "none"
    skip_lines: str = ""  # rows that are not data, by the line they start on: "2,7-9,40-"
    keep_lines: str = ""  # rows that are data, whatever they look like
    skip_doubtful: bool = False  # leave out every row that would be refused as perhaps not data
    rename: tuple[tuple[str, str], ...] = ()  # pairs of a name in the file and the name to use
    new_columns: tuple[str, ...] = ()  # columns that are new, however much they look like a column of the table
    sheets: tuple[str, ...] = ()  # of an Excel file
    merged: str | None = None  # a value merged over several rows of a sheet is in "each-row" or the "first-row"
