"""Settle what no single value can: day or month first, which mark is the decimal one, and amount or code."""

import re
from collections.abc import Collection, Mapping

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.types import Cell, ColumnSurvey, Spelling

CURES = {
    "dates": "may begin with the day or the month. Pass --dates day-first or --dates month-first",
    "decimal": "can be read in two ways. Name the decimal mark with --decimal . or --decimal , (or pass --text {})",
}


def settle(layout: Layout, surveys: Mapping[str, ColumnSurvey], existing: Collection[str] = ()) -> None:
    """A column that reads in two ways follows the other columns, if they all agree. Otherwise it is refused."""
    unclear, shown = [], {option: set[str | None]() for option in CURES}
    for name, survey in surveys.items():
        best, clues = survey.best, survey.clues
        if not (best and best.option):
            continue
        if len(survey.currencies) > 1 or ("code" in clues and "amount" not in clues):
            survey.misfit = survey.misfit or survey.first
            survey.settle(None)
        elif getattr(layout.options, best.option):
            continue
        elif doubt := survey.disputed if survey.rivals() else _list(layout, survey, best, name in existing):
            unclear.append((name, survey, best, doubt))
        elif not survey.rivals():
            shown[best.option].add(best.choice)
    for name, survey, best, (line, value) in unclear:
        option = str(best.option)
        choices = shown[option] or _by_custom(layout, option, value)
        agreeing = [s for s in [best, *survey.rivals()] if {s.choice} == choices and _is_safe(layout, survey, s, value)]
        if not agreeing:
            raise CsvError(f"{layout.path}, line {line}: {value!r} in column {name} {CURES[option].format(name)}.")
        survey.settle(agreeing[0])


def _list(layout: Layout, survey: ColumnSurvey, best: Spelling, exists: bool) -> Cell | None:
    """A value that may be a list or an address, as 1,10 and 192.168.100.200, if nothing in its column says no."""
    clues = survey.clues
    if exists:  # the table says that these are numbers; but that it wants whole ones does not make 1.500 whole
        return clues.get(",") or clues.get(".") if best.kind == "bigint" else None
    if "no list" in clues:
        return None
    if best.choice == "," and layout.separator == ",":
        return clues.get(",") or clues.get(".") if "no cents" in clues else None
    return None if best.choice in clues else clues.get(",") or clues.get(".")


def _by_custom(layout: Layout, option: str, value: str) -> set[str | None]:
    """A date with dots has its day first. Between commas, 1.234 and $1,234 have a point as their decimal mark."""
    if option == "dates":
        return {"day-first"} if re.match(r"\d+\.", value) else set()
    return {"."} if layout.separator == "," and re.fullmatch(r"[-+]?[\d.]+|\W*[$£].*", value) else set()


def _is_safe(layout: Layout, survey: ColumnSurvey, spelling: Spelling, value: str) -> bool:
    """Other columns alone do not make a number a thousand times larger, except in the common case of "1,234"."""
    if spelling.option == "dates" or str(spelling.choice) in value or any(survey.currencies):
        return True
    return spelling.choice == "." and layout.separator != ";" and "no list" in survey.clues
