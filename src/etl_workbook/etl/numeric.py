"""Exact numbers that keep their own digits: 1.10 stays 1.10, and 1.4 beside it stays 1.4.

Arrow's decimals have one scale for a whole column, so these travel as text until they are sent to PostgreSQL.
"""

from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MOST_DIGITS = 16_000  # on each side of the point; PostgreSQL keeps 16,383 after it
HEADER = 4  # in PostgreSQL's binary numeric: count of groups, place of the first, sign, digits after the point
NEGATIVE = 0x4000
FLOAT_DIGITS = 15  # a float holds any number of this many digits


class _NumericScalar(pa.ExtensionScalar):
    def as_py(self, **_options: object) -> Decimal | None:
        return None if self.value is None else Decimal(self.value.as_py())


class _NumericType(pa.ExtensionType):
    def __init__(self) -> None:
        super().__init__(pa.string(), "etl_workbook.numeric")

    def __hash__(self) -> int:
        return hash(self.extension_name)

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, _storage: pa.DataType, _serialized: bytes) -> "_NumericType":
        return cls()

    def __arrow_ext_scalar_class__(self) -> type[pa.ExtensionScalar]:
        return _NumericScalar


NUMERIC = _NumericType()  # make a column with `texts.cast(NUMERIC)`, from plain decimal text such as "-0.30"
pa.register_extension_type(NUMERIC)


def as_numeric(values: Iterable[Decimal | int | float | None]) -> pa.Array:
    return pa.array([None if value is None else _plain_text(value) for value in values], pa.string()).cast(NUMERIC)


def _plain_text(value: Decimal | int | float) -> str | None:
    number = value if isinstance(value, Decimal) else Decimal(str(value))  # a float's shortest spelling
    if number.is_nan():
        return None
    if number.is_infinite() or abs(number.adjusted()) > MOST_DIGITS:
        raise ValueError(f"{number:.3} is beyond the {MOST_DIGITS:,} digits of an exact number")
    return format(number, "f")


def to_plain_text(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any kind of number as plain decimal text. A float gets its shortest spelling, not its binary expansion."""
    texts = numbers.cast(pa.string())
    if numbers.type != NUMERIC and pc.any(pc.match_substring_regex(texts, "[a-zA-Z]")).as_py():  # as in 1e-7
        return pa.chunked_array([as_numeric(text and Decimal(text) for text in texts.to_pylist()).storage])
    return texts


def to_binary(texts: pa.Array) -> pa.Array:
    """Plain decimal text as PostgreSQL's binary numeric: a header, then the digits in groups of four."""
    if not len(texts):
        return pa.array([], pa.binary())
    signed = texts.fill_null("0") if texts.null_count else texts
    bounds, words = _short_numbers(signed) or _any_numbers(signed)
    buffers = [texts.is_valid().buffers()[1], pa.py_buffer(2 * bounds), pa.py_buffer(words.astype(">i2"))]
    return pa.Array.from_buffers(pa.binary(), len(texts), buffers)


def _short_numbers(signed: pa.Array) -> tuple[np.ndarray, np.ndarray] | None:
    """The quick way, for numbers that a float holds exactly. All get the same groups: PostgreSQL drops spare zeros."""
    length = pc.binary_length(signed).to_numpy()
    point = pc.find_substring(signed, ".").to_numpy()
    after = np.where(point < 0, 0, length - point - 1)
    most_before, most_after = int(np.where(point < 0, length, point).max()), int(after.max())
    has_letters = np.frombuffer(signed.buffers()[2] or b"", np.uint8).max(initial=0) > ord("9")
    if most_before + most_after > FLOAT_DIGITS or has_letters:
        return None
    numbers = signed.cast(pa.float64()).to_numpy()
    rest = np.rint(np.abs(numbers) * 10.0**most_after).astype(np.int64) * 10 ** (-most_after % 4)
    groups_before, groups_after = (most_before + 3) // 4, (most_after + 3) // 4
    words = np.empty((len(signed), HEADER + groups_before + groups_after), np.int16)
    words[:, 0], words[:, 1] = groups_before + groups_after, groups_before - 1
    words[:, 2], words[:, 3] = (numbers < 0) * NEGATIVE, after
    for place in reversed(range(HEADER, words.shape[1])):
        higher = rest // 10_000
        words[:, place], rest = rest - higher * 10_000, higher
    return np.arange(len(signed) + 1, dtype=np.int32) * words.shape[1], words.ravel()


def _any_numbers(signed: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each number starts, and the two-byte words of all."""
    unsigned = pc.ascii_ltrim(signed, "+-")
    length = pc.binary_length(unsigned).to_numpy()
    point = pc.find_substring(unsigned, ".").to_numpy()
    before = np.where(point < 0, length, point)
    after = np.where(point < 0, 0, length - point - 1)
    if max(before.max(), after.max()) > MOST_DIGITS:
        raise ValueError(f"a number has over {MOST_DIGITS:,} digits")

    # Zeros fill the outer groups and make room for the header, so that all values convert as one block.
    zeros = pa.array(["0" * count for count in range(4 * HEADER + 4)])
    digits = pc.replace_substring(unsigned, ".", "", max_replacements=1)
    if not pc.all(pc.ascii_is_decimal(digits)).as_py():
        raise ValueError("a value is not a plain decimal number")
    padded = pc.binary_join_element_wise(zeros.take(4 * HEADER + -before % 4), digits, zeros.take(-after % 4), "")
    bounds = np.frombuffer(padded.buffers()[1], np.int32, len(padded) + 1) // 4
    fours = np.frombuffer(padded.buffers()[2], np.uint8, 4 * bounds[-1]).reshape(-1, 4) - np.uint8(ord("0"))
    words = (fours[:, 0] * 10 + fours[:, 1]).astype(np.int16) * 100 + (fours[:, 2] * 10 + fours[:, 3])

    starts = bounds[:-1]
    words[starts] = np.diff(bounds) - HEADER
    words[starts + 1] = (before + 3) // 4 - 1
    words[starts + 2] = pc.starts_with(signed, "-").to_numpy(zero_copy_only=False) * NEGATIVE
    words[starts + 3] = after
    return bounds, words
