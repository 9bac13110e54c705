"""What a cell looks like at a glance. Each pattern is valid for both Python and Arrow."""

import re

from etl_workbook.etl.csv.values import CURRENCY_CODES

_UNIT = f"(?:[A-Z]{{0,2}}[$€£¥₹₩₽₺₪₫₱₦฿]|{CURRENCY_CODES}|%)"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MARKS = "[-+\u2212().,:/' \u00a0\u202f]"

# A number, an amount, a date or a time: anything but words.
FIGURE = (
    rf"{_MARKS}*{_UNIT}?{_MARKS}*\d(?:\d|{_MARKS}|T\d|[eE][-+]\d)*(?:{_UNIT}|Z|UTC|[AP]M)?\)?"
    rf"|(?:\d\d?[- ])?{_MONTH}[- ]\d[\d,: ]*(?:[AP]M)?"
)
DATE = rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d|\d{{4}}))(?:[ T].*)?|.*{_MONTH}[- ]\d.*"
YEAR = r"(?:19|20)\d\d"
MISSING = "(?i:n/?a|#n/a|nan|null|none|unknown|[-\u2013\u2014.:?]*)"


def looks_like(pattern: str, cell: str) -> bool:
    return re.fullmatch(pattern, cell.strip()) is not None


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
