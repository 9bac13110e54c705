"""Turn a column of text into dates and times, by respelling it as ISO 8601 for Arrow to read."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.csv.values import cast_or_null, fill_unread, matching

DATE, LOCAL_TIME, INSTANT = pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH_NAME = "(?P<month>" + "|".join(f"{name}|{name[:3]}" for name in MONTHS) + r"|sept)\.?"
YEAR, MONTH, DAY = r"(?P<year>\d{4})", r"(?P<month>0?[1-9]|1[0-2])", r"(?P<day>0?[1-9]|[12]\d|3[01])"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
CLOCK = (
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,6})0*)?)?"
    r"\s?(?P<half>[ap]m)? ?(?P<utc>z|utc|gmt)?(?P<offset>[-+][01]\d(?::?[0-5]\d)?)?"
)
THEN_CLOCK = rf"(?:(?:t|_|,? +){CLOCK})?"
CLEAR_SPELLINGS = [
    rf"(?P<year>(?:1[5-9]|2[01])\d\d|9999)[-/.]{MONTH}[-/.]{DAY}{THEN_CLOCK}",  # 4711-2-10 is a code
    rf"{WEEKDAY}{DAY}[- ]{MONTH_NAME}[- ]{YEAR}{THEN_CLOCK}",
    rf"{WEEKDAY}{MONTH_NAME} {DAY},? {YEAR}{THEN_CLOCK}",
    rf"{WEEKDAY}{MONTH_NAME} +{DAY} {CLOCK} {YEAR}",  # time.ctime()
]
ORDERS = {
    "day-first": rf"{DAY}[-/.]{MONTH}[-/.]{YEAR}{THEN_CLOCK}",
    "month-first": rf"{MONTH}[-/.]{DAY}[-/.]{YEAR}{THEN_CLOCK}",
}
ISO_DATE = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])"
ISO_CLOCK = r"[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?"
ISO_ZONE = r"(?:Z|[-+][01]\d(?::?[0-5]\d)?)"
ISO = {DATE: ISO_DATE, LOCAL_TIME: f"{ISO_DATE}(?:{ISO_CLOCK})?", INSTANT: ISO_DATE + ISO_CLOCK + ISO_ZONE}


def times(values: pa.Array, to: pa.DataType, order: str | None = None) -> pa.Array:
    """Read a DATE, a LOCAL_TIME (no zone is written) or an INSTANT. Without an order, 03/04/2026 is left unread."""
    if len(values) <= 100 and pc.match_substring_regex(values, r"\d{4}").true_count == 0:
        return pa.nulls(len(values), to)  # no year anywhere, so spare the cost of compiling the long patterns
    try:
        return values.cast(to)
    except pa.ArrowInvalid:
        return cast_or_null(matching(iso_text(values, order), ISO[to]), to)


def iso_text(values: pa.Array, order: str | None) -> pa.Array:
    text = matching(pc.replace_substring(values, " UTC", "Z"), "|".join(ISO.values()))
    for spelling in [ORDERS[order], *CLEAR_SPELLINGS] if order else CLEAR_SPELLINGS:
        text = fill_unread(values, text, partial(_respell, spelling=spelling))
    return text


def _respell(values: pa.Array, spelling: str) -> pa.Array:
    found = pc.extract_regex(pc.utf8_lower(values), f"^{spelling}$")
    if found.null_count == len(found):
        return pa.nulls(len(values), pa.string())
    part = dict(zip(found.type.names, found.flatten(), strict=True))
    month = part["month"]
    if MONTH_NAME in spelling:
        position = pc.index_in(pc.utf8_slice_codeunits(month, 0, 3), pa.array([name[:3] for name in MONTHS]))
        month = pc.add(position, 1).cast(pa.string())
    date = _join("-", part["year"], _two_digits(month), _two_digits(part["day"]))
    clock = _join(":", _hour(part["hour"], part["half"]), part["minute"], _two_digits(part["second"]))
    zone = pc.if_else(pc.and_(pc.equal(part["offset"], ""), pc.not_equal(part["utc"], "")), "Z", part["offset"])
    whole = _join("", date, " ", clock, ".", pc.utf8_rpad(part["fraction"], 6, "0"), zone)
    return pc.if_else(pc.equal(part["hour"], ""), date, whole)


def _hour(hour: pa.Array, half: pa.Array) -> pa.Array:
    number = _two_digits(hour).cast(pa.int32())
    number = pc.if_else(pc.and_(pc.equal(half, "am"), pc.equal(number, 12)), 0, number)
    number = pc.if_else(pc.and_(pc.equal(half, "pm"), pc.less(number, 12)), pc.add(number, 12), number)
    return _two_digits(number.cast(pa.string()))


def _two_digits(values: pa.Array) -> pa.Array:
    return pc.utf8_lpad(values, 2, "0")


def _join(separator: str, *parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)
