"""Turn a column of text into numbers or truth values. Whatever would not survive the trip becomes null."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from etl_workbook.etl.columns import NUMERIC

Parser = Callable[[pa.Array], pa.Array]

WHOLE = r"(?:0|[1-9]\d{0,37})"  # 007 is a code
EXACT_DIGITS = 15  # a double holds any number of this many digits
CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|IDR|Rp|kr|zł|Kč|Ft"
CURRENCY = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{CURRENCY_CODES})"
SPACES = " \u00a0\u202f"


def matching(values: pa.Array, pattern: str) -> pa.Array:
    matches = pc.match_substring_regex(values, f"^(?:{pattern})$")
    return values if matches.false_count == 0 else pc.if_else(matches, values, None)


def cast_or_null(values: pa.Array, to: pa.DataType) -> pa.Array:
    """Arrow's cast is all or nothing, so halve the column until the values that it refuses stand alone."""
    try:
        return values.cast(to)
    except pa.ArrowInvalid:
        if len(values) == 1:
            return pa.nulls(1, to)
        half = len(values) // 2
        return pa.concat_arrays([cast_or_null(values[:half], to), cast_or_null(values[half:], to)])


def unread(values: pa.Array, parsed: pa.Array) -> pa.Array:
    """Mark the cells that hold something, but came out as null."""
    return pc.and_(values.is_valid(), parsed.is_null())


def fill_unread(values: pa.Array, parsed: pa.Array, parse: Parser) -> pa.Array:
    """Give another parser the cells that are still unread."""
    left = unread(values, parsed)
    return pc.replace_with_mask(parsed, left, parse(values.filter(left))) if left.true_count else parsed


def booleans(values: pa.Array) -> pa.Array:
    return matching(values, "(?i)true|false").cast(pa.bool_())


def integers(values: pa.Array) -> pa.Array:
    only_digits = pc.ascii_is_decimal(values).false_count == 0  # the usual case, and far quicker than a pattern
    if only_digits and pc.starts_with(values, "0").true_count == pc.equal(values, "0").true_count:
        return cast_or_null(values, pa.int64())
    return cast_or_null(matching(values, r"0|-?[1-9]\d{0,18}"), pa.int64())


def decimals(values: pa.Array, mark: str, formatted: bool) -> pa.Array:
    """Read numbers that have this decimal mark, keeping their digits. A formatted one may be "($1,234.50)"."""
    text = _without_format(values, mark) if formatted else values
    numbers = fill_unread(text, matching(text, rf"-?{WHOLE}(?:[{mark}]\d{{1,38}})?"), partial(_in_full, mark=mark))
    return (numbers if mark == "." else pc.replace_substring(numbers, mark, ".")).cast(NUMERIC)


def plain_decimals(values: pa.Array) -> pa.Array:
    return matching(values, r"-?(?:0|[1-9]\d*)(?:\.\d+)?").cast(NUMERIC)


def whole_numbers(values: pa.Array, mark: str, formatted: bool) -> pa.Array:
    """An amount of money is left unread: the next file may have cents."""
    bare = pc.if_else(pc.match_substring_regex(values, CURRENCY), None, values)
    return integers(decimals(bare, mark, formatted).storage)


def doubles(values: pa.Array, mark: str, formatted: bool) -> pa.Array:
    """Read the numbers that a table's column of doubles gives back with the same value."""
    text = decimals(values, mark, formatted).storage
    numbers = text.cast(pa.float64())
    long = pc.greater(pc.binary_length(text), EXACT_DIGITS)
    written, shown = text.filter(long), numbers.filter(long).cast(pa.string())
    respelt = pc.not_equal(written, shown)
    pairs = zip(written.filter(respelt).to_pylist(), shown.filter(respelt).to_pylist(), strict=True)
    changed = [before for before, after in pairs if Decimal(before) != Decimal(after)]
    return pc.if_else(pc.is_in(text, pa.array(changed, pa.string())), None, numbers)


def currencies(values: pa.Array) -> set[str]:
    """The currency signs that these amounts have, and "" if one has none."""
    return set(pc.unique(pc.utf8_trim(values.drop_null(), f"0123456789.,'\u2019()+-\u2212{SPACES}")).to_pylist())


def _in_full(values: pa.Array, mark: str) -> pa.Array:
    """Write out .30 and 1e-05. 1e5 may be a code: programs write 1e+05 or 1.0e5."""
    exponent = r"[0-3]?\d?\d"
    short = matching(values, rf"-?{WHOLE}?[{mark}]\d{{1,38}}(?:[eE][-+]?{exponent})?|-?{WHOLE}[eE][-+]{exponent}")
    if short.null_count == len(short):
        return short
    return pa.array([text and format(Decimal(text.replace(mark, ".")), "f") for text in short.to_pylist()])


def _without_format(values: pa.Array, mark: str) -> pa.Array:
    """Take away currency signs and marks between thousands, and write every kind of minus as a leading one."""
    groups = ("," if mark == "." else ".") + SPACES + "'\u2019"
    fraction = rf"[{mark}]\d+"
    thousands, lakhs = rf"[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+", r"[1-9]\d?(?:,\d\d)+,\d{3}"
    digits = rf"(?:(?:{WHOLE}|{thousands})(?:{fraction})?|(?:{lakhs})?{fraction})"
    unit = rf"[{SPACES}]*{CURRENCY}[{SPACES}]*"
    amount, sign = rf"(?:{unit}{digits}|{digits}(?:{unit})?)", "[-+\u2212]"
    forms = rf"{sign}?{amount}|{unit}{sign}{digits}|{amount}-|{digits}-{unit}|\({amount}\)|{unit}\({digits}\)"
    text = matching(values, f" *(?:{forms}) *")
    bare = pc.replace_substring_regex(text, rf"[^\d{mark}]+", "")
    negative = pc.match_substring_regex(text, "[-(\u2212]")
    return pc.if_else(negative, pc.binary_join_element_wise("-", bare, ""), bare)
