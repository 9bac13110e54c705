"""Tell which of a CSV file's first rows is its header. A wrong choice loses rows, so a doubtful one is refused."""

import re
from collections import Counter
from pathlib import Path
from statistics import median_low

from etl_workbook.etl.csv import CsvError, Row
from etl_workbook.etl.csv.cells import FIGURE, MISSING, YEAR, filled, looks_like

NEVER_A_NAME = re.compile(r"\S+@\S+\.\w+|https?://\S+|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}")
NAME_OF_A_PERIOD = rf"{YEAR}|[A-Za-z]+[- ]\d+"  # 2026, Jan 2026
LONGEST_PREAMBLE = 100  # rows
CURE = "If no line names the columns, pass --no-header, and name them with --columns A,B,C. Else, --header-line N."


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
    return rows


def past_the_preamble(rows: list[Row]) -> list[Row]:
    """Begin at the first row that has words over figures and names every column, unless the table began earlier."""
    for position, (line, cells) in enumerate(rows[:LONGEST_PREAMBLE]):
        is_as_wide = abs(len(cells) - usual_width(rows[position + 1 :])) <= 1
        if filled(cells) < 2 or cells[0].startswith("# ") or _data_cell(cells) or not is_as_wide:
            continue
        columns = _columns(rows[position : position + 8])
        names_all = all(top or not values for top, values in columns[1:])
        if names_all and any(_is_word_over_numbers(top, values) for top, values in columns):
            began = any(_is_part_of_table(row, (line, cells)) for row in rows[:position])
            return rows if began else rows[position:]
    return rows


def _is_part_of_table(row: Row, header: Row) -> bool:
    """Whether a row above the header is as full as it, or stands right over it and names groups of its columns."""
    (line, cells), (header_line, names) = row, header
    if len(cells) != len(names) or cells[0].startswith("#"):
        return False
    names_groups = line == header_line - 1 and filled(cells[2:]) > 0 and not _data_cell(cells)
    return names_groups or filled(cells) >= filled(names)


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
    for position, (line, cells) in enumerate(rows[:LONGEST_PREAMBLE]):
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
        (top, [cells[place] for cells in body if place < len(cells) and not looks_like(MISSING, cells[place])])
        for place, top in enumerate(first)
    ]


def _data_cell(cells: list[str]) -> str | None:
    figures = (cell.strip() for cell in cells if looks_like(FIGURE, cell))
    return next((cell for cell in figures if not looks_like(NAME_OF_A_PERIOD, cell)), None)


def _is_word_over_numbers(top: str, values: list[str]) -> bool:
    numbers = sum(looks_like(FIGURE, value) for value in values)
    return 2 * numbers > len(values) and not looks_like(f"{MISSING}|{FIGURE}", top)


def _is_one_of(top: str, values: list[str]) -> bool:
    """Whether a would-be name is like the values under it: France over France, or A-17 over A-18."""
    if looks_like(YEAR, top):
        return bool(values) and all(looks_like(YEAR, value) for value in values)
    shape = re.sub(r"\d+", "0", top)
    return bool(NEVER_A_NAME.fullmatch(top)) or any(re.sub(r"\d+", "0", value) == shape for value in values)
