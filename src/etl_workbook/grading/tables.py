"""Read a teacher's table as a platform or a spreadsheet saves it, and write one that is safe to open."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from etl_workbook.errors import WorkbookError

LARGEST_TABLE_MB = 20
Row = dict[str, str]  # by the column's name in small letters


def read_table(path: Path, is_header: Callable[[set[str]], bool]) -> tuple[list[str], list[Row]]:
    """The header, which may stand below a title, and the rows below it. Both are empty if there is no such header."""
    if path.stat().st_size > LARGEST_TABLE_MB * 1e6:
        raise WorkbookError(f"{path} is larger than {LARGEST_TABLE_MB} MB, so it is not a list of one class.")
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))  # Blackboard's export is UTF-16
        for separator in ",;\t":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            rows = ([value.strip() for value in row] for row in reader)
            for header in rows:
                names = [name.lower() for name in header]
                if is_header(set(names)):
                    below = [values + [""] * len(names) for values in rows if any(values) and values != header]
                    return header, [dict(zip(names, values, strict=False)) for values in below]
    except (UnicodeError, csv.Error):
        raise WorkbookError(f"{path} is not a table in UTF-8. Download it again, or save it as CSV UTF-8.") from None
    return [], []


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(value) if isinstance(value, str) else value for value in row] for row in rows)
    return text.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a value that starts like a formula. Some also start a new value at a semicolon."""
    return value if value == "-" else re.sub(r"(^|[;\t\r\n])(?=\s*[=+@-])", r"\1'", value)


def spelling(name: str) -> str:
    """What the spellings of one name share. A Mac writes accents its own way, and `as_csv` may have added a '."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().removeprefix("'").split())
