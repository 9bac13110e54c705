"""An Excel cell's value as the text that a CSV file would have for it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache

from python_calamine import CellError

# One part of a number format: quoted text, an escaped character, a colour or currency, padding, or one character.
TOKEN = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].|.')


def as_text(value: object, number_format: str = "", mark: str = ".") -> str | None:
    if isinstance(value, float):
        return _number(value, number_format, mark)
    if value is None or isinstance(value, str):
        return value or None
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, rest = divmod(abs(value), timedelta(minutes=1))
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}{str(rest)[4:]}"
    return value.value if isinstance(value, CellError) else str(value).lower()


def may_be_rounded(value: object) -> bool:
    """Excel keeps 15 digits of a long code, such as a card's number, and fills the rest with zeros."""
    return isinstance(value, float) and 1e15 <= abs(value) < 1e25 and (value % 10 == 0 or abs(value) >= 2**53)


def adds_digits(number_format: str) -> bool:
    return bool(_decimal_places(number_format) or _code_pattern(number_format))


def _number(value: float, number_format: str, mark: str) -> str:
    if value.is_integer() and abs(value) < 2**53:
        text = str(int(value))
    else:
        text = repr(value)
        if len(text) > 16 and float(short := f"{value:.11g}") == float(f"{value:.15g}"):
            text = short  # the sum of 0.1 and 0.2 is stored as 0.30000000000000004
        if "e" in text or text.endswith(".0"):
            text = format(Decimal(text).normalize(), "f")
    if not number_format:
        return text.replace(".", mark)
    if text.isdigit() and (pattern := _code_pattern(number_format)):
        return _as_code(text, pattern)
    whole, _, fraction = text.partition(".")
    fraction = fraction.ljust(_decimal_places(number_format), "0")  # digits that the format hides are kept
    return f"{whole}{mark}{fraction}" if fraction else whole


def _as_code(digits: str, pattern: tuple[str, ...]) -> str:
    """Fill the pattern's places from the right. The first takes all the digits that are left."""
    first = min(place for place, token in enumerate(pattern) if token in "0#")
    parts = []
    for place, token in reversed(list(enumerate(pattern))):
        if token in "0#":
            digits, taken = ("", digits) if place == first else (digits[:-1], digits[-1:])
            parts.append(taken or token.strip("#"))
        else:
            parts.append(token[1:-1] if token[0] == '"' else token[-1])
    return "".join(reversed(parts))


@cache
def _tokens(number_format: str) -> tuple[str, ...]:
    """Those of the format for positive numbers, without colours and padding."""
    tokens = [*TOKEN.findall(number_format), ";"]
    return tuple(token for token in tokens[: tokens.index(";")] if token[0] not in "[_*")


@cache
def _decimal_places(number_format: str) -> int:
    bare = "".join(token for token in _tokens(number_format) if len(token) == 1)
    match = re.fullmatch(r"[^A-Za-z.]*\.(0+)[^A-Za-z]*", bare)
    return len(match[1]) if match else 0


@cache
def _code_pattern(number_format: str) -> tuple[str, ...]:
    """The tokens of a format that shows leading zeros, as 00000 and 000-00-0000 do. Otherwise none."""
    tokens = _tokens(number_format)
    bare = "".join(token for token in tokens if len(token) == 1)
    has_zeros = re.search("0.*[0#]", bare) or re.match(r'["\\]0', number_format)
    return tokens if has_zeros and re.fullmatch(r"[-+() ]*[0#][-0#() ]*", bare) else ()
