"""Notice a column that may have been renamed, before its values are split between the old column and a twin."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.spelling import letters, tidy


def check_against_table(layout: Layout, names: list[str], existing: Collection[str]) -> list[str]:
    """Refuse a new column that is named much like one that the file lacks. Of other such pairs, return a note."""
    written = dict(zip(names, layout.names, strict=True))
    wanted = {letters(name) for name in layout.options.new_columns}
    new = [name for name in names if name not in existing and written[name] and letters(name) not in wanted]
    lacking = [name for name in existing if name not in names]
    if existing and len(lacking) == len(existing):
        raise CsvError(
            f"{layout.path} has none of the table's columns: it has {', '.join(names)[:200]}, and the table has "
            f"{', '.join(existing)[:200]}. Name its columns with --rename THEIRS=OURS or --columns A,B,C, "
            "or load into a new table."
        )
    for name in new:
        if old := next((old for old in lacking if _are_alike(name, old)), None):
            raise CsvError(
                f"{layout.path} has a column {written[name]!r} and lacks the table's column {old}. If they are the "
                f"same, pass --rename {name}={old}. If they are not, pass --new-column {name}."
            )
    if new and lacking:
        return [
            f"The file lacks {', '.join(lacking)[:200]}, and adds {', '.join(new)[:200]}. If that is one column "
            "under two names, drop the new column and load the file again with --rename NEW=OLD."
        ]
    return []


def _are_alike(one: str, other: str) -> bool:
    """As colour and color, qty and quantity, amount and amount_eur, or order_date and date_of_order."""
    numbers = [[number.lstrip("0") for number in re.findall(r"\d+", name)] for name in (one, other)]
    if all(numbers) and numbers[0] != numbers[1]:  # sales_2025 and sales_2026
        return False
    fewer, more = sorted((set(tidy(name).split("_")) for name in (one, other)), key=len)
    short, long = sorted((letters(one), letters(other)), key=len)
    is_shortened = len(short) > 1 and re.match(".*?".join(map(re.escape, short)), long) is not None
    return fewer <= more or is_shortened or SequenceMatcher(None, short, long).ratio() >= 0.8
