"""Read a log of the station's positions, whoever wrote it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvError, CsvOptions, Row
from etl_workbook.etl.csv.guards import read_in_parts
from etl_workbook.etl.csv.layout import Layout, find_layout
from etl_workbook.etl.csv.lines import among
from etl_workbook.etl.csv.rows import read_blocks
from etl_workbook.etl.csv.values import fill_unread, matching
from etl_workbook.iss.log_columns import NAMES, columns_named, coordinate_column, is_named, time_columns
from etl_workbook.iss.log_times import choose_time_column, read_times

DEGREES = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
HEMISPHERES = {"latitude": ("N", "S"), "longitude": ("E", "W")}


@dataclass(frozen=True)
class Log:
    positions: pd.DataFrame  # timestamp (UTC), latitude, longitude; in order of time, each time once
    assumed_zone: str | None  # taken for times that name none; None if every time was absolute
    skipped: int  # rows that hold no whole position
    first_skipped: str | None  # the line and the reason
    repeats: int  # rows left out because an earlier row has the same time
    conflicting_repeats: int  # those of them that give another position
    repeated_headers: int


def read_log(path: str | os.PathLike[str], tz: str | None = None, options: CsvOptions | None = None) -> Log:
    """Read a CSV log. Times with no zone are taken as UTC, unless `tz` names another, such as "Europe/Berlin"."""
    layout = find_layout(Path(path).expanduser(), options or CsvOptions())
    places = {what: coordinate_column(layout, what) for what in HEMISPHERES}
    blocks = list(read_blocks(layout))
    if not any(len(block.lines) for block in blocks):
        raise CsvError(f"{layout.path} has a header but no whole row under it, so it holds no positions yet.")
    lines = np.concatenate([block.lines for block in blocks])
    ragged = [row for block in blocks for row in block.ragged]
    columns = [
        pc.ascii_trim_whitespace(pa.concat_arrays(pieces))
        for pieces in zip(*(block.columns for block in blocks), strict=True)
    ]
    time = choose_time_column(layout, columns)
    instants, assumed_zone = read_times(layout, time, lines, tz)
    latitude, longitude = (_degrees(layout, columns[place], what) for what, place in places.items())
    _refuse_other_headers(layout, [columns[place] for place in places.values()], lines, np.isnan(latitude), ragged)
    _refuse_swapped(layout, latitude, longitude, lines)

    faults = [
        (np.asarray(instants.is_null()), time.text, "is not a time such as 2026-02-17 20:20:22"),
        (~(np.abs(latitude) <= 90), columns[places["latitude"]], "is not a latitude from -90 to 90"),
        (~((longitude >= -180) & (longitude <= 360)), columns[places["longitude"]], "is not a longitude"),
    ]
    last_column_is_read = len(columns) - 1 in (*places.values(), *time_columns(layout))
    if last_column_is_read and not (ragged and ragged[-1][0] > lines[-1]) and _ends_half_written(layout, columns[-1]):
        half_written = (lines == lines[-1]) & ~among(lines, layout.options.keep_lines)
        faults.append((half_written, columns[-1], "ends a line that looks half-written"))
    reasons = [(line, f"it has {len(cells)} of {len(columns)} values") for line, cells in ragged[:1]]
    for bad, text, reason in faults:
        if bad.any():
            reasons.append((lines[bad.argmax()], f"{(text[bad.argmax()].as_py() or '')[:60]!r} {reason}"))
    first_skipped = "line {}: {}".format(*min(reasons, key=lambda reason: reason[0])) if reasons else None
    good = ~np.any([bad for bad, _, _ in faults], axis=0)
    if not good.any():
        raise CsvError(f"{layout.path} holds no position that can be read; {first_skipped}.")

    positions, repeats, conflicting = _in_order(instants.filter(good), latitude[good], longitude[good])
    skipped = int((~good).sum()) + len(ragged)
    headers = sum(block.repeated_headers for block in blocks)
    return Log(positions, assumed_zone, skipped, first_skipped, repeats, conflicting, headers)


def _degrees(layout: Layout, text: pa.Array, what: str) -> np.ndarray:
    """Read 51.5, 51,5 and 51.5° N alike. No coordinate reaches 1,000, so a comma is never between thousands."""

    def respell(odd: pa.Array) -> pa.Array:
        if not columns_named(layout, what):  # the API's object, as {'latitude': '51.5', 'longitude': '-0.1'}
            odd = pc.extract_regex(odd, rf"""['"](?:{NAMES[what]})['"]: *['"]?(?P<value>[^'",}}]+)""").flatten()[-1]
        odd = pc.utf8_normalize(odd, "NFKC")
        plus, minus = HEMISPHERES[what]
        for pattern, replacement in [
            (",", "."),
            ("\u2212", "-"),
            (r"\s*(°|deg)", ""),
            (rf"^({DEGREES})\s*{plus}$|^{plus}\s*({DEGREES})$", r"\1\2"),
            (rf"^({DEGREES})\s*[{minus}-]$|^{minus}\s*({DEGREES})$|^\(({DEGREES})\)$", r"-\1\2\3"),
        ]:
            odd = pc.replace_substring_regex(odd, pattern, replacement)
        return matching(odd, f"[-+]?{DEGREES}")

    try:
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        numbers = fill_unread(text, matching(text, f"[-+]?{DEGREES}"), respell).cast(pa.float64())
    if not columns_named(layout, what) and numbers.null_count == len(numbers):
        raise CsvError(
            f"{layout.path} has no column named {what}, and {text[0].as_py()!r} does not say which number is which. "
            "Give latitude and longitude a named column each."
        )
    return numbers.to_numpy(zero_copy_only=False)


def _refuse_other_headers(
    layout: Layout, coordinates: list[pa.Array], lines: np.ndarray, unread: np.ndarray, ragged: list[Row]
) -> None:
    """Under a second header in another order, latitudes would be read as longitudes."""
    rows = zip(lines[unread], *(column.filter(unread).to_pylist() for column in coordinates), strict=True)
    headers = [line for line, cells in ragged if any(is_named(cell, "latitude") for cell in cells)]
    for line, latitude, longitude in rows:
        names = [any(is_named(cell or "", what) for what in HEMISPHERES) for cell in (latitude, longitude)]
        if any(names) and not (is_named(latitude or "", "latitude") and is_named(longitude or "", "longitude")):
            headers.append(line)
    if headers:
        line = min(headers)
        raise CsvError(f"{layout.path}, line {line} is a new header with other columns. {read_in_parts(line)}")


def _refuse_swapped(layout: Layout, latitude: np.ndarray, longitude: np.ndarray, lines: np.ndarray) -> None:
    """A latitude that only a longitude could be casts doubt on the rows that happen to be in range, too."""
    swapped = (np.abs(latitude) > 90) & (np.abs(latitude) <= 180) & (np.abs(longitude) <= 90)
    if swapped.sum() > 1:
        raise CsvError(
            f"{layout.path}, line {lines[swapped.argmax()]}: latitude {latitude[swapped.argmax()]} is off the globe, "
            f"as are {swapped.sum() - 1:,} more. If latitude and longitude are swapped, name the columns "
            "rightly with --columns. If only those rows are wrong, leave them out with --skip-lines."
        )


def _ends_half_written(layout: Layout, last_column: pa.Array) -> bool:
    """Whether the file stops without a line end, in a value that is shorter than those above it."""
    with layout.path.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        if file.read().rstrip(b"\0").endswith((b"\n", b"\r", b'"')):
            return False
    # Numbers are compared by their decimals, since the digits before the point come and go.
    *above, last = (len(re.sub(r"^-?\d*(?=[.,]|$)", "", cell or "")) for cell in last_column[-20:].to_pylist())
    return bool(above) and last < median_low(above)


def _in_order(instants: pa.Array, latitude: np.ndarray, longitude: np.ndarray) -> tuple[pd.DataFrame, int, int]:
    stamps = instants.to_numpy(zero_copy_only=False)
    order = np.argsort(stamps.view(np.int64), kind="stable")
    stamps, latitude = stamps[order], latitude[order]
    longitude = np.where(longitude > 180, longitude - 360, longitude)[order]
    first = np.r_[True, stamps[1:] != stamps[:-1]]
    repeats = np.flatnonzero(~first)
    kept = np.searchsorted(stamps, stamps[repeats])
    moved = (latitude[repeats] != latitude[kept]) | (longitude[repeats] != longitude[kept])
    timestamp = pd.DatetimeIndex(stamps[first], tz="UTC")
    columns = {"timestamp": timestamp, "latitude": latitude[first], "longitude": longitude[first]}
    return pd.DataFrame(columns, copy=False), len(repeats), int(moved.sum())
