"""The ways to spell one column's name: Order ID, order_id, OrderId."""

import re
import unicodedata
from collections.abc import Sequence

from etl_workbook.etl.database import LONGEST_NAME

SYSTEM_COLUMNS = {"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}  # PostgreSQL keeps these for itself


def tidy(name: str) -> str:
    """Make price_eur of Price (EUR)."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in unicodedata.normalize("NFC", name))
    tidied = "_".join("".join(kept).lower().split()) or name
    return shorten(tidied + "_" if tidied in SYSTEM_COLUMNS else tidied)


def letters(name: str) -> str:
    """What all spellings of a name share: no case, accents or gaps between words. q1_1 is not q11, nor _id id."""
    bare = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", tidy(name).casefold()))
    return re.sub(r"(?<=[^\d_])_+|(?<=\d)_+(?![\d_])", "", bare)


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Where this name is: as it is written, or else in the closest spelling."""
    for spelling in (str, tidy, letters):
        if places := [place for place, name in enumerate(names) if spelling(name) == spelling(wanted)]:
            return places
    return []


def shorten(name: str, ending: str = "") -> str:
    return name.encode("utf-8")[: LONGEST_NAME - len(ending)].decode("utf-8", "ignore") + ending
