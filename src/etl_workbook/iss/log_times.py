"""Read a position log's times, however they are spelt, as instants in UTC."""

import re
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.times import INSTANT, LOCAL_TIME, ORDERS, iso_text, times
from etl_workbook.etl.csv.values import fill_unread, matching, unread
from etl_workbook.iss.log_columns import time_columns, words
from etl_workbook.iss.zones import find_zone

CLOCK_ALONE = r"\d\d?:\d\d.{0,20}"
DATE_ALONE = r"[^:]*\d[-/. ]\w+[-/., ]+\d[^:]*"
OFFSET_IN_NAME = re.compile(
    r"(?:utc|gmt)[ _]*(\+|plus|[-\u2212\u2013]|minus)[ _]*(\d\d?)(?::?([0-5]\d)|([.,]\d+))?", re.I
)
UNIX_YEARS = (9e8, 4.2e9)  # seconds: from the station's launch in 1998 to 2103


@dataclass(frozen=True)
class TimeColumn:
    name: str
    text: pa.Array

    @property
    def named_offset(self) -> timedelta | None:
        """How far ahead of UTC the name says that the times are, as in "time_utc" or "Time (GMT-05:00)"."""
        if match := OFFSET_IN_NAME.search(self.name):
            sign, hours, minutes, fraction = match.groups("")
            offset = timedelta(hours=float(hours + fraction.replace(",", ".")), minutes=int(minutes or 0))
            return offset if sign.lower() in ("+", "plus") else -offset
        return timedelta(0) if {"utc", "gmt"} & set(words(self.name)) else None


def choose_time_column(layout: Layout, columns: list[pa.Array]) -> TimeColumn:
    """Of several, take the one that needs no assumption about its zone. A date and a clock time are joined."""
    found = [TimeColumn(layout.header[position], columns[position]) for position in time_columns(layout)]
    dates = [column for column in found if _mostly(matching(_sample(column), DATE_ALONE))]
    clocks = [column for column in found if _mostly(matching(_sample(column), CLOCK_ALONE))]
    whole = [column for column in found if column not in dates + clocks]
    if dates and clocks:
        text = pc.binary_join_element_wise(dates[0].text, clocks[0].text, " ")
        whole.append(TimeColumn(f"{dates[0].name} and {clocks[0].name}", text))
    if not whole:
        raise CsvError(f"{layout.path}: column {found[0].name!r} needs both a date and a time of day.")

    def merit(column: TimeColumn) -> tuple[bool, bool, int]:
        sample = _sample(column)
        absolute = pc.coalesce(_unix(sample), *(times(sample, INSTANT, order) for order in ORDERS))
        read = pc.coalesce(absolute.cast(LOCAL_TIME), *(times(sample, LOCAL_TIME, order) for order in ORDERS))
        zone_known = _mostly(absolute) or column.named_offset is not None
        return _mostly(column.text) and _mostly(read), zone_known, -read.null_count

    return max(whole, key=merit)


def read_times(layout: Layout, column: TimeColumn, lines: np.ndarray, tz: str | None) -> tuple[pa.Array, str | None]:
    """Give the instants, and the zone that was assumed for times without one (None if nothing was assumed)."""
    zone = find_zone(tz) if tz else None
    # Arrow is slow to refuse a whole column, so try only what the first rows suggest, and then whatever is left.
    instants, local = (
        times(column.text, to) if _mostly(times(_sample(column), to)) else pa.nulls(len(lines), to)
        for to in (INSTANT, LOCAL_TIME)
    )
    if instants.null_count and local.null_count:
        instants = fill_unread(pc.if_else(local.is_null(), column.text, None), instants, _unix)
        text = _iso(layout, pc.if_else(pc.and_(instants.is_null(), local.is_null()), column.text, None), lines)
        instants, local = pc.coalesce(instants, times(text, INSTANT)), pc.coalesce(local, times(text, LOCAL_TIME))
    if local.null_count == len(local):
        return instants, None
    if column.named_offset is not None:
        return pc.coalesce(instants, pc.subtract(local, column.named_offset).cast(INSTANT)), None
    if zone is None:
        return pc.coalesce(instants, local.cast(INSTANT)), "UTC"
    return pc.coalesce(instants, _localise(layout, local, lines, zone)), zone.key


def _sample(column: TimeColumn) -> pa.Array:
    return column.text[:1000].drop_null()[:50]


def _mostly(parsed: pa.Array) -> bool:
    return parsed.null_count < len(parsed) / 2


def _unix(text: pa.Array) -> pa.Array:
    """Seconds, or thousandths, millionths or billionths of them: only one unit gives a year of the station's life."""
    digits = matching(text, r"\d{9,19}(?:[.,]\d+)?|\d[.,]\d{9,}[eE]\+?\d\d?")
    number = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    micros = np.full(len(number), np.nan)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (number >= UNIX_YEARS[0] * per_second) & (number < UNIX_YEARS[1] * per_second)
        micros[fits] = np.round(number[fits] * (1e6 / per_second))
    return pa.array(micros, from_pandas=True).cast(pa.int64(), safe=False).cast(INSTANT)


def _iso(layout: Layout, text: pa.Array, lines: np.ndarray) -> pa.Array:
    def to_microseconds(values: pa.Array) -> pa.Array:
        return iso_text(pc.replace_substring_regex(values, r"(\.\d{6})\d+", r"\1"), None)

    clear = fill_unread(text, iso_text(text, layout.options.dates), to_microseconds)
    if layout.options.dates or clear.null_count == text.null_count:
        return clear
    left = unread(text, clear)
    day_first, month_first = (iso_text(text.filter(left), order) for order in ORDERS)
    # A day above 12 settles the order, unless days above 12 stand in both places.
    if unread(day_first, month_first).true_count and not unread(month_first, day_first).true_count:
        return pc.replace_with_mask(clear, left, day_first)
    settled = unread(month_first, day_first).true_count and not unread(day_first, month_first).true_count
    if settled or day_first.equals(month_first):
        return pc.replace_with_mask(clear, left, month_first)
    first = pc.indices_nonzero(left).filter(pc.coalesce(day_first, month_first).is_valid())[0].as_py()
    raise CsvError(
        f"{layout.path}, line {lines[first]}: the file does not settle whether dates like {text[first].as_py()!r} "
        "begin with the day or the month. Pass --dates day-first or --dates month-first."
    )


def _localise(layout: Layout, local: pa.Array, lines: np.ndarray, zone: ZoneInfo) -> pa.Array:
    clock = pd.DatetimeIndex(local.to_numpy(zero_copy_only=False))
    instants = clock.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    unclear = np.flatnonzero(np.asarray(instants.isna()) & np.asarray(clock.notna()))
    if len(unclear):
        try:  # when clocks go back an hour comes twice, and the order of the rows shows which is which
            instants = clock.tz_localize(zone, ambiguous="infer")
        except ValueError:
            raise CsvError(
                f"{layout.path}, line {lines[unclear[0]]}: {clock[unclear[0]]} came twice or not at all in {zone.key}, "
                "as the clocks changed. Check --tz, or write that hour's offset after its times, as in 02:30:00+01:00."
            ) from None
    return pa.array(instants.tz_convert("UTC"), INSTANT)
