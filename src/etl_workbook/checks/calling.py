"""What came of calling a learner's code, and its errors described without our own lines."""

import linecache
import logging
import re
from dataclasses import dataclass, field
from typing import Any

from etl_workbook.checks.boundary.describing import CELL
from etl_workbook.checks.boundary.proxies import frames_of

LONGEST_ERROR = 1500


@dataclass
class Outcome:
    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    logged: list[logging.LogRecord] = field(default_factory=list)
    slept: list[float] = field(default_factory=list)  # the waits that `skip_sleeps` skipped


def describe_error(error: BaseException) -> str:
    """The lines of the learner's cells that led to the error, then the error itself."""
    lines = []
    for file, number, function, line in frames_of(error):
        place = "the cell" if function == "<module>" else f"{function}()"
        lines += [f"In {place}, line {number}:", f"    {line or _line_of_cell(file, number)}"]
    message = str(error).strip()
    if len(message) > LONGEST_ERROR:
        message = message[:LONGEST_ERROR] + " ..."
    return without_run_details("\n".join([*lines, f"{type(error).__name__}: {message}".removesuffix(": ")]))


def _line_of_cell(file: str, number: int) -> str:
    """A worker has a cell's code but not its text. No file is opened on an answer's word."""
    is_cell = CELL.search(file) and linecache.cache.get(file, ())[1:2] == (None,)
    return linecache.getline(file, number).strip() if is_cell else ""


def without_run_details(text: str) -> str:
    """The text without what changes from run to run, and without passwords."""
    text = re.sub(r"(://[^\s:/@]+):[^\s@]+@", r"\1:***@", text)
    text = re.sub(r"(127\.0\.0\.1(:|', port=|\", port ))\d+", r"\1PORT", text)
    text = re.sub(r"\[(Errno|WinError) \d+\] ", "", text)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)
