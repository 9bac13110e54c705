"""Choose a column's type: the first spelling that reads every one of its values, or else text."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.times import DATE, INSTANT, LOCAL_TIME, ORDERS, times
from etl_workbook.etl.csv.values import (
    CURRENCY,
    Parser,
    booleans,
    currencies,
    decimals,
    doubles,
    integers,
    plain_decimals,
    unread,
    whole_numbers,
)


@dataclass(frozen=True)
class Spelling:
    kind: str
    parse: Parser
    option: str | None = None  # the field of CsvOptions that it depends on
    choice: str | None = None  # and that field's value
    formatted: bool = False  # allows marks between thousands, a currency sign, and a plus or other kinds of minus

    def is_rival_of(self, other: "Spelling") -> bool:
        return self.option == other.option and self.choice != other.choice


# In the order in which they are tried.
SPELLINGS = [
    Spelling("boolean", booleans),
    Spelling("bigint", integers),
    *(
        Spelling(kind, partial(parse, mark=mark, formatted=formatted), "decimal", mark, formatted)
        for kind, parse, formatted in [
            ("numeric", decimals, False),
            ("double", doubles, False),
            ("bigint", whole_numbers, True),
            ("numeric", decimals, True),
            ("double", doubles, True),
        ]
        for mark in ".,"
    ),
    *(
        Spelling(kind, partial(times, to=to, order=order), "dates" if order else None, order)
        for order in (None, *ORDERS)
        for kind, to in [("date", DATE), ("time with no zone", LOCAL_TIME), ("time", INSTANT)]
    ),
]
# pandas writes 12.0 for 12 as soon as a column has an empty cell.
POINT_ZERO = Spelling("bigint", lambda values: integers(pc.replace_substring_regex(values, r"\.00?$", "")))
# Some formats say what a value is. Their numbers have one reading, and their strings are not numbers.
Stored = Literal["strings", "numbers", "fractions"]
STORED_NUMBERS = [
    Spelling("boolean", booleans),
    Spelling("bigint", integers),
    Spelling("numeric", plain_decimals),
    Spelling("double", partial(doubles, mark=".", formatted=False)),
]
KINDS_FOR_EXISTING = {
    "boolean": ["boolean"],
    **dict.fromkeys(["smallint", "integer", "bigint"], ["bigint"]),
    "double precision": ["double"],
    **dict.fromkeys(["numeric", "real"], ["numeric"]),
    "date": ["date"],
    "timestamp without time zone": ["time with no zone"],
    "timestamp with time zone": ["time with no zone", "time"],
}
# What one value can show about a whole column of numbers that are formatted, or have decimal commas.
CLUES = {
    ".": r"\.",
    ",": ",",
    "code": r"^[ +(]|[- ]$|\d \d",  # +1555, (2), 123 456: numbers only if another value is surely an amount
    "amount": rf"^ *[-\x{{2212}}]|[.,]\d{{1,4}}\D*$|{CURRENCY}",
    "no list": r"[^\d.,]|^0,|,0|\d{3},\d\d?$|^\d\d?,\d{3}|,.*\.|\..*,",  # unlike 1,10 and 101,102,103
    "no cents": r"^\d*$|,\d$|\d{3}$",
}

Cell = tuple[int, str]  # a line and a value, for messages


def spellings_for(
    options: CsvOptions, existing_type: str | None, is_key: bool, stored: Stored | None = None
) -> list[Spelling]:
    allowed = [s for s in SPELLINGS if s.option is None or getattr(options, s.option) in (None, s.choice)]
    of_times = [s for s in allowed if s.kind.startswith(("date", "time"))]
    if stored in ("numbers", "fractions"):
        allowed = STORED_NUMBERS + of_times
    if existing_type:
        kinds = KINDS_FOR_EXISTING.get(re.sub(r"\(.*\)", "", existing_type), [])
        return [s for s in allowed if s.kind in kinds] + ([POINT_ZERO] if kinds == ["bigint"] else [])
    if stored == "strings":
        return of_times
    if is_key:  # as numbers, the keys 1.1 and 1.10 would be one key
        return [s for s in allowed if s.kind not in ("double", "numeric") and s.option != "decimal"]
    return [s for s in allowed if s.kind != "double" and (s.kind, stored) != ("bigint", "fractions")]


class ColumnSurvey:
    """Watches a column go by, and strikes out the spellings that fail on it.

    To save time only the first spelling left is tried, with its rivals (day-first against month-first).
    So when the first is struck out late, the next has not seen the start, and `must_reread` is set.
    """

    def __init__(self, spellings: list[Spelling]) -> None:
        self.spellings = spellings
        self.type = pa.string()
        self.must_reread = False
        self.first: Cell | None = None
        self.misfit: Cell | None = None  # the value that ended the spelling that came furthest
        self.nearly_typed = False
        self.disputed: Cell | None = None  # a value that the first spelling and a rival read differently
        self.clues: dict[str, Cell] = {}
        self.currencies: set[str] = set()

    @property
    def best(self) -> Spelling | None:
        return self.spellings[0] if self.spellings and self.first else None

    def rivals(self) -> list[Spelling]:
        return [spelling for spelling in self.spellings if spelling.is_rival_of(self.spellings[0])]

    def read(self, values: pa.Array, lines: np.ndarray) -> pa.Array:
        """The values in the first spelling that still fits, or as they are if none does."""
        if values.null_count == len(values):
            return pa.nulls(len(values))
        if values.type != pa.string():  # the format has typed it already
            self.first, self.spellings, self.type = self.first or (int(lines[0]), ""), [], values.type
            return values
        self.first = self.first or _cell(values, lines, values.is_valid())
        late = self.first is not None and self.first[0] < lines[0]
        while self.spellings:
            parsed = _parse(self.spellings[0], values)
            if parsed.null_count == values.null_count:
                self._weigh_rivals(values, parsed, lines)
                self._gather_clues(values, lines)
                self.type = parsed.type
                return parsed
            del self.spellings[0]
            self.must_reread |= late
            self.misfit = max(filter(None, [self.misfit, _cell(values, lines, unread(values, parsed))]))
            self.nearly_typed |= late or 2 * (len(parsed) - parsed.null_count) >= len(values) - values.null_count
        self.type = values.type
        return values

    def settle(self, spelling: Spelling | None) -> None:
        """Choose the spelling, or None for text."""
        self.must_reread |= spelling != self.best
        self.spellings = [spelling] if spelling else []

    def _weigh_rivals(self, values: pa.Array, parsed: pa.Array, lines: np.ndarray) -> None:
        for rival in self.rivals():
            other = _parse(rival, values)
            if other.null_count > values.null_count:
                self.spellings.remove(rival)
            elif not self.disputed and (other.type == parsed.type or rival.option == "decimal"):
                self.disputed = _cell(values, lines, pc.not_equal(other.cast(pa.string()), parsed.cast(pa.string())))

    def _gather_clues(self, values: pa.Array, lines: np.ndarray) -> None:
        best = self.spellings[0]
        if best.formatted:
            self.currencies |= currencies(values)
        if best.formatted or best.choice == ",":
            for clue in CLUES.keys() - self.clues.keys():
                if cell := _cell(values, lines, pc.match_substring_regex(values, CLUES[clue])):
                    self.clues[clue] = cell


def _parse(spelling: Spelling, values: pa.Array) -> pa.Array:
    """Give up at once on a spelling that reads none of the first values, as most do."""
    head = values[:20]
    if head.null_count < len(head) == spelling.parse(head).null_count:
        return pa.nulls(len(values))
    return spelling.parse(values)


def _cell(values: pa.Array, lines: np.ndarray, wanted: pa.Array) -> Cell | None:
    position = pc.index(wanted, True).as_py()
    return (int(lines[position]), values[position].as_py()[:60]) if position >= 0 else None
