"""Line numbers as the options take them: "2,7-9,40-"."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from etl_workbook.etl.csv import CsvError


def among(lines: Sequence[int] | np.ndarray, ranges: str) -> np.ndarray:
    """Mark the lines that are in the ranges."""
    numbers, found = np.asarray(lines), np.zeros(len(lines), dtype=bool)
    for part in filter(None, ranges.replace(" ", "").split(",")):
        match = re.fullmatch(r"([1-9]\d{0,11})(-?)(\d{0,12})", part)
        if not match or (match[3] and int(match[3]) < int(match[1])):
            raise CsvError(f"{part!r} is not a line or a range of lines. Write them as 2,7-9 or, up to the end, 40-")
        first, dash, last = match.groups()
        found |= (numbers >= int(first)) & (numbers <= (int(last or first) if last or not dash else np.inf))
    return found


def as_ranges(lines: Iterable[int]) -> str:
    numbers = set(lines)
    firsts = sorted(line for line in numbers if line - 1 not in numbers)
    lasts = sorted(line for line in numbers if line + 1 not in numbers)
    return ",".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
