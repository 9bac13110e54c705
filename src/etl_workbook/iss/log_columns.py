"""Tell from its name what a column of a position log holds. Values are never used to tell latitude from longitude."""

import re
import unicodedata

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout

NAMES = {
    "latitude": r"lat|lats|lat+it+ud(?:e|es|ine)?|breite|breitengrad",
    "longitude": r"lon|lons|long|longs|lng|long[ti]*tud(?:e|es|ine)?|lange|langengrad|laenge|laengengrad",
    "position": r"position|pos|location|coordinates|coords",
}
# Words that do not change what a column means. Any other word may: solar_lat, my_latitude, latitude_rad.
FILLER = {
    "iss",
    "station",
    "sat",
    "satellite",
    "position",
    "pos",
    "current",
    "deg",
    "degree",
    "degrees",
    "dd",
    "n",
    "e",
}
TIME_WORDS = re.compile(r"\w*(time|stamp|date|datum|zeit)\w*|ts|t|dt|epoch|unix|utc|gmt|when|at|fecha|hora|heure")
SIDE_TIME_WORDS = {"fetched", "loaded", "retrieved", "inserted", "created", "updated", "logged", "ingested", "request"}
NOT_TIME_WORDS = {"zone", "timezone", "elapsed", "delta", "diff", "offset", "rise", "risetime"}


def words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode("ascii")
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())


def is_named(name: str, what: str) -> bool:
    meant = [word for word in words(name) if word not in FILLER or re.fullmatch(NAMES[what], word)]
    return len(meant) == 1 and re.fullmatch(f"(iss)?({NAMES[what]})", meant[0]) is not None


def columns_named(layout: Layout, what: str) -> list[int]:
    return [position for position, name in enumerate(layout.names) if is_named(name, what)]


def coordinate_column(layout: Layout, what: str) -> int:
    """The column of latitudes or longitudes, or else the one that holds the API's whole `iss_position` object."""
    found = columns_named(layout, what) or columns_named(layout, "position")
    if len(found) != 1:
        problem = "more than one column" if found else "no column"
        raise CsvError(
            f"{layout.path} has {problem} named {what}, and values cannot tell latitude from longitude. {cure(layout)}"
        )
    return found[0]


def time_columns(layout: Layout) -> list[int]:
    """The columns whose names speak of a time. Those that tell when the row was saved count only if alone."""
    named = {position: set(words(name)) for position, name in enumerate(layout.names)}
    found = [p for p, name in named.items() if any(map(TIME_WORDS.fullmatch, name)) and not name & NOT_TIME_WORDS]
    if not found:
        raise CsvError(f"{layout.path} has no column of times. {cure(layout)}")
    return [position for position in found if not named[position] & SIDE_TIME_WORDS] or found


def cure(layout: Layout) -> str:
    has = f"Its columns are {', '.join(map(repr, layout.names))[:200]}. " if any(layout.names) else ""
    return f"{has}Name them in the file's own order, as in --columns timestamp,latitude,longitude"
