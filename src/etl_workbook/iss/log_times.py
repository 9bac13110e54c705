"""Read a position log's times, however they are spelt, as instants in UTC."""

import re
from dataclasses import dataclass
from datetime import UTC, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv import CsvError
from etl_workbook.etl.csv.ambiguity import settle
from etl_workbook.etl.csv.layout import Layout
from etl_workbook.etl.csv.times import INSTANT, LOCAL_TIME, ORDERS, iso_text, times
from etl_workbook.etl.csv.types import ColumnSurvey, Spelling
from etl_workbook.etl.csv.values import fill_unread, matching
from etl_workbook.iss.log_columns import time_columns, words
from etl_workbook.iss.zones import find_zone

CLOCK_ALONE = r"\d\d?:\d\d.{0,20}"
DATE_ALONE = r"[^:]*\d[-/. ]\w+[-/., ]+\d[^:]*"
OFFSET_IN_NAME = re.compile(
    r"(?:utc|gmt)[ _]*(\+|plus|[-\u2212\u2013]|minus)[ _]*(\d\d?)(?::?([0-5]\d)|([.,]\d+))?", re.I
)
ZONE_ABBREVIATION = r"^(?P<clock>.*\d:\d\d.*) (?P<zone>[A-Z]{1,4}T|MES?Z|MSK|WIB|WITA)$"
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
    found = [TimeColumn(layout.names[position], columns[position]) for position in time_columns(layout)]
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
        clocks, _ = _split_off_zone(sample)
        absolute = pc.coalesce(_unix(sample), *(times(sample, INSTANT, order) for order in ORDERS))
        read = pc.coalesce(absolute.cast(LOCAL_TIME), *(times(clocks, LOCAL_TIME, order) for order in ORDERS))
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
        left = pc.if_else(pc.and_(instants.is_null(), local.is_null()), column.text, None)
        clocks, abbreviations = _split_off_zone(left)
        text = _iso(layout, column.name, clocks, lines)
        instants, local = pc.coalesce(instants, times(text, INSTANT)), pc.coalesce(local, times(text, LOCAL_TIME))
        if abbreviations.null_count < len(lines):
            named = _in_named_zone(layout, local, abbreviations, lines, zone)
            instants, local = pc.coalesce(instants, named), pc.if_else(abbreviations.is_valid(), None, local)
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


def _iso(layout: Layout, name: str, text: pa.Array, lines: np.ndarray) -> pa.Array:
    def to_microseconds(values: pa.Array) -> pa.Array:
        return iso_text(pc.replace_substring_regex(values, r"(\.\d{6})\d+", r"\1"), None)

    clear = fill_unread(text, iso_text(text, layout.options.dates), to_microseconds)
    if layout.options.dates or clear.null_count == text.null_count:
        return clear
    readings = [iso_text(pc.if_else(clear.is_null(), text, None), order) for order in ORDERS]
    dated = pc.coalesce(*readings).is_valid()  # the rest are failed polls, which say nothing about the order
    survey = ColumnSurvey([Spelling("time", partial(iso_text, order=order), "dates", order) for order in ORDERS])
    survey.read(pc.if_else(dated, text, None), lines)
    settle(layout, {name: survey})
    if survey.misfit and not survey.best:
        raise CsvError(
            f"{layout.path}, line {survey.misfit[0]}: {survey.misfit[1]!r} has its day and month in another order "
            "than the dates above it. Pass --dates day-first or --dates month-first, and --skip-lines for the others."
        )
    return pc.coalesce(clear, readings[list(ORDERS).index(str(survey.spellings[0].choice))])


def _split_off_zone(text: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Take IST or CEST from the end of each time. GMT is no abbreviation to look up."""
    clocks, zones = pc.extract_regex(pc.replace_substring(text, " GMT", " UTC"), ZONE_ABBREVIATION).flatten()
    return pc.coalesce(clocks, text), zones


def _in_named_zone(
    layout: Layout, local: pa.Array, abbreviations: pa.Array, lines: np.ndarray, zone: ZoneInfo | None
) -> pa.Array:
    """IST is in India, Ireland or Israel, so --tz must say. The abbreviation then tells summer time from winter."""
    instants = []
    for line, clock, written in zip(lines, local.to_pylist(), abbreviations.to_pylist(), strict=True):
        readings = [clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1)] if clock and written else []
        # Some zones have no abbreviation to compare with, only an offset such as +08.
        fitting = [time for time in readings if zone and (time.tzname() == written or time.tzname()[0] in "+-")]
        if readings and not fitting:
            problem = f"is not what {zone.key} calls that time" if zone else "can mean more than one time zone"
            raise CsvError(
                f"{layout.path}, line {line}: {written} {problem}. Name the zone with --tz, such as Asia/Kolkata, "
                "or Etc/GMT-2 for two hours ahead of UTC."
            )
        instants.append(fitting[0].astimezone(UTC) if fitting else None)
    return pa.array(instants, INSTANT)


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
                "as the clocks changed. Check --tz, or leave out that hour with --skip-lines."
            ) from None
    return pa.array(instants.tz_convert("UTC"), INSTANT)
