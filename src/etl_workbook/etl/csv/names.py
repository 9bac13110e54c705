"""Turn a CSV file's header into plain column names."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import count

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.database import LONGEST_NAME

SYSTEM_COLUMNS = {"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}  # PostgreSQL keeps these for itself


def tidy(name: str) -> str:
    """Make price_eur of Price (EUR)."""
    letters = (
        c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in unicodedata.normalize("NFC", name)
    )
    tidied = "_".join("".join(letters).lower().split()) or name
    return _shorten(tidied + "_" if tidied in SYSTEM_COLUMNS else tidied)


def column_names(layout: Layout, existing: Collection[str]) -> list[str]:
    """A table's own spelling wins. Names that tidying would merge, as "a (%)" and "a ($)", stay as written."""
    written = [name or f"column_{position}" for position, name in enumerate(layout.names, start=1)]
    uses = Counter(map(tidy, set(written)))
    known = {tidy(name): name for name in existing}
    names = [
        _shorten(name) if name in existing or uses[tidy(name)] > 1 else known.get(tidy(name), tidy(name))
        for name in written
    ]
    for place, name in enumerate(names):
        if name in names[:place]:  # the second "Amount" is amount_2
            numbered = (_shorten(tidy(name), f"_{number}") for number in count(2))
            names[place] = next(free for free in numbered if free not in names)
    return names


def find_column(layout: Layout, names: list[str], wanted: str) -> str:
    """The column that a user means, whether they spell it as the file does or as the table does."""
    found = [name for name in names if name == wanted] or [name for name in names if tidy(name) == tidy(wanted)]
    if len(found) != 1:
        raise CsvError(f"{layout.path} has no column {wanted!r}. Choose from: {', '.join(names)}.")
    return found[0]


def _shorten(name: str, ending: str = "") -> str:
    return name.encode("utf-8")[: LONGEST_NAME - len(ending)].decode("utf-8", "ignore") + ending
