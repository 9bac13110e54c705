"""Turn a file's header into plain column names."""

from collections import Counter
from collections.abc import Collection
from itertools import count

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.spelling import letters, places_of, shorten, tidy


def column_names(layout: Layout, existing: Collection[str]) -> list[str]:
    """A table's own spelling wins. Names that tidying would merge, as "a (%)" and "a ($)", stay as written."""
    written = [name or f"column_{position}" for position, name in enumerate(layout.names, start=1)]
    uses = Counter(map(tidy, set(written)))
    known = {tidy(name): name for name in existing}
    names = [
        shorten(name) if name in existing or uses[tidy(name)] > 1 else known.get(tidy(name), tidy(name))
        for name in written
    ]
    lacking = {letters(name): name for name in existing if name not in names}
    alike = Counter(letters(name) for name in set(names) if name not in existing)
    names = [
        name if name in existing or alike[letters(name)] > 1 else lacking.get(letters(name), name) for name in names
    ]
    for place, name in enumerate(names):
        if name in names[:place]:  # the second "Amount" is amount_2
            numbered = (shorten(tidy(name), f"_{number}") for number in count(2))
            names[place] = next(free for free in numbered if free not in names)
    return names


def find_column(layout: Layout, names: list[str], wanted: str) -> str:
    """The column that a user means, whether they spell it as the file does or as the table does."""
    places = places_of(wanted, names)
    if len(places) != 1:
        raise CsvError(f"{layout.path} has no column {wanted!r}. Choose from: {', '.join(names)}.")
    return names[places[0]]
