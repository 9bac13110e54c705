"""Tell which of a CSV file's first rows is its header. A wrong choice loses rows, so a doubtful one is refused."""

import re
from collections import Counter
from pathlib import Path
from statistics import median_low

from etl_workbook.etl.csv import CsvError, Row

NUMBER_OR_DATE = re.compile(r"[-+]?\d[-+\d.,:/ TZ]*(UTC)?")
YEAR = re.compile(r"(19|20)\d\d")
NEVER_A_NAME = re.compile(r"\S+@\S+\.\w+|https?://\S+|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}")
MISSING_MARKS = {"", "na", "n/a", "nan", "null", "none", "-"}
CURE = "Pass --no-header if no line names the columns, or --header-line N if one does."


def from_the_header_on(path: Path, rows: list[Row]) -> list[Row]:
    position = _header_position(rows)
    above, rows = rows[:position], rows[position:]
    (line, header), body = rows[0], rows[1:]
    data = _data_cell(header)
    if not any(_is_word_over_numbers(top, values) for top, values in _columns(rows)):
        _check_titles(path, above, rows)
        data = data or next((top for top, values in _columns(rows) if _is_one_of(top, values)), None)
    if data:
        raise CsvError(f"{path}, line {line}: {data!r} looks like data, not a column name. {CURE}")
    width = usual_width(rows)
    if len(header) != width and not only_trailing_separators(rows) and len(body) > 1:
        raise CsvError(f"{path}, line {line} has {len(header)} names, but most rows have {width} values. {CURE}")
    if len(body) > 1 and _is_second_header(header, body):
        raise CsvError(
            f"{path}, line {body[0][0]}: {', '.join(filter(None, body[0][1]))[:80]!r} looks like units or a second "
            f"header. Delete that line, or pass --header-line {body[0][0]} if it names the columns, "
            f"or --header-line {line} if it is data."
        )
    return rows


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def only_trailing_separators(rows: list[Row]) -> bool:
    named = len(rows[0][1])
    return not any(filled(cells[named:]) for _, cells in rows)


def _header_position(rows: list[Row]) -> int:
    """Pass over titles, # comments, and a block of notes that ends in an empty line."""
    width = usual_width(rows)
    if width == 1:
        return 0
    widest_note = 0
    first = None
    for position, (line, cells) in enumerate(rows[:30]):
        count = filled(cells)
        if first is None:
            if not cells[0] and count == width - 1:  # pandas leaves its index column unnamed
                return position
            if count == 1 or (cells[0].startswith("#") and count < width - 1):
                continue
            first = position
        elif count > widest_note:
            after_empty_line = line > rows[position - 1][0] + 1
            return position if after_empty_line and not _data_cell(cells) else first
        widest_note = max(widest_note, count)
    return first or 0


def _check_titles(path: Path, above: list[Row], rows: list[Row]) -> None:
    """With no numbers to show where the table begins, what was passed over as a title may be its top."""
    titles = [(line, cells) for line, cells in above if not cells[0].startswith(("#", "sep="))]
    if not titles:
        return
    (line, header), body = rows[0], rows[1:]
    like_the_rows = median_low([filled(cells) for _, cells in body] or [0]) <= max(filled(cells) for _, cells in titles)
    # One column of values such as "Lee, Bo" or "1,5" looks like two, under a title.
    one_column = len(titles[-1][1]) == 1 and titles[-1][0] == line - 1 and (len(header) == 2 or _data_cell(header))
    if like_the_rows or one_column:
        raise CsvError(
            f"{path}: the header may be line {titles[0][0]} or line {line}. Say which with --header-line N. "
            "If the file has only one column, pass --separator tab."
        )


def _columns(rows: list[Row]) -> list[tuple[str, list[str]]]:
    """Each cell of the first row, with the values under it."""
    first, *later = ([cell.strip().removeprefix("\ufeff") for cell in cells] for _, cells in rows)
    body = [cells for cells in later if cells != first]
    return [
        (top, [cells[place] for cells in body if place < len(cells) and cells[place].lower() not in MISSING_MARKS])
        for place, top in enumerate(first)
    ]


def _data_cell(cells: list[str]) -> str | None:
    stripped = (cell.strip() for cell in cells)
    return next((cell for cell in stripped if NUMBER_OR_DATE.fullmatch(cell) and not YEAR.fullmatch(cell)), None)


def _is_word_over_numbers(top: str, values: list[str]) -> bool:
    numbers = sum(bool(NUMBER_OR_DATE.fullmatch(value)) for value in values)
    return 2 * numbers > len(values) and top.lower() not in MISSING_MARKS and not NUMBER_OR_DATE.fullmatch(top)


def _is_one_of(top: str, values: list[str]) -> bool:
    """Whether a would-be name is like the values under it: France over France, or A-17 over A-18."""
    if YEAR.fullmatch(top):
        return bool(values) and all(map(YEAR.fullmatch, values))
    shape = re.sub(r"\d+", "0", top)
    return bool(NEVER_A_NAME.fullmatch(top)) or any(re.sub(r"\d+", "0", value) == shape for value in values)


def _is_second_header(header: list[str], body: list[Row]) -> bool:
    """Whether the first row of the body has words, and never a number, above the columns of numbers and dates."""
    row = body[0][1]
    columns = zip(*(cells for _, cells in body if len(cells) == len(row)), strict=True)
    tops = [top.strip() for top, *rest in columns if rest and all(NUMBER_OR_DATE.fullmatch(c.strip()) for c in rest)]
    words = [top for top in tops if top.lower() not in MISSING_MARKS]
    if row == header or not words or any(top[0].isdigit() or top[0] in "+-" for top in words):
        return False
    return len(words) > 1 or not row[0] or not all(header[1:])
