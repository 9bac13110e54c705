"""Turn a column of text into numbers or truth values. Whatever would not survive the trip becomes null."""

from collections.abc import Callable
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

Parser = Callable[[pa.Array], pa.Array]

WHOLE = r"(?:0|[1-9]\d*)"  # 007 and +1555 are codes
EXACT_DIGITS = 15  # a double holds any number of this many digits
NO_BREAK_SPACES = "\u00a0\u202f"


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
    return cast_or_null(matching(values, r"0|-?[1-9]\d{0,18}"), pa.int64())


def number_text(values: pa.Array, mark: str, grouped: bool) -> pa.Array:
    """Respell numbers that have this decimal mark, and perhaps marks between thousands, as Python spells them."""
    groups = ("," if mark == "." else ".") + NO_BREAK_SPACES
    whole = rf"(?:{WHOLE}|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+)" if grouped else WHOLE
    # 1e5 may be a code. Programs write 1e+05 or 1.0e5.
    text = matching(values, rf"-?{whole}(?:[{mark}]\d+(?:[eE][-+]?\d{{1,3}})?|[eE][-+]\d{{1,3}})?")
    for group in groups if grouped else "":
        text = pc.replace_substring(text, group, "")
    return text if mark == "." else pc.replace_substring(text, mark, ".")


def whole_numbers(values: pa.Array, mark: str, grouped: bool) -> pa.Array:
    return integers(number_text(values, mark, grouped))


def doubles(values: pa.Array, mark: str, grouped: bool) -> pa.Array:
    """Read the numbers that a double gives back with the same value."""
    text = number_text(values, mark, grouped)
    numbers = text.cast(pa.float64())
    size = pc.abs(numbers)
    extreme = pc.or_(pc.greater(size, 1e300), pc.and_(pc.less(size, 1e-300), pc.greater(pc.binary_length(text), 5)))
    doubtful = pc.or_(pc.greater(pc.binary_length(text), EXACT_DIGITS), extreme).fill_null(False)
    if doubtful.true_count == 0:
        return numbers
    written, shown = text.filter(doubtful), numbers.filter(doubtful).cast(pa.string())
    respelt = pc.not_equal(written, shown)
    pairs = zip(written.filter(respelt).to_pylist(), shown.filter(respelt).to_pylist(), strict=True)
    changed = [before for before, after in pairs if Decimal(before) != Decimal(after)]
    return pc.if_else(pc.is_in(text, pa.array(changed, pa.string())), None, numbers)


def decimals(values: pa.Array, mark: str, grouped: bool) -> pa.Array:
    """Read numbers of up to 38 digits on each side of the mark, exactly."""
    text = matching(number_text(values, mark, grouped), r"-?\d{1,38}(?:\.\d{1,38})?|-?\d(?:\.\d{1,18})?[eE].?[01]?\d")
    return cast_or_null(text, pa.decimal256(76, 38))
