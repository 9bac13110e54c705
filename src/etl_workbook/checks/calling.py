"""Call a learner's code with a time limit, and describe its errors without our own lines."""

import contextlib
import ctypes
import dis
import inspect
import io
import linecache
import re
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

LONGEST_ERROR = 1500
# The file names that kernels give to cells.
CELL = re.compile(r"ipykernel_\d+|<ipython-input|<cell")


class Stopped(BaseException):
    """Raised inside code that ran too long. `except Exception` does not catch it."""


@dataclass
class Outcome:
    value: Any = None
    error: BaseException | None = None
    printed: str = ""
    timed_out: bool = False


def call_within(seconds: float, function: Callable[[], Any]) -> Outcome:
    outcome = Outcome()

    def work() -> None:
        try:
            outcome.value = function()
        except BaseException as error:  # sys.exit() in an answer must not end the kernel
            outcome.error = error

    # A thread, not an alarm signal: it works on Windows, and when the code is stuck waiting for a server.
    thread = threading.Thread(target=work, name="answer", daemon=True)
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        thread.start()
        try:
            thread.join(seconds)
            outcome.timed_out = thread.is_alive()
        finally:
            _stop(thread)
    outcome.printed = printed.getvalue()
    return outcome


def _stop(thread: threading.Thread) -> None:
    # More than once, because a bare `except:` inside a loop swallows even this.
    for _ in range(200):
        if not thread.is_alive():
            return
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Stopped))
        thread.join(0.002)


def argument_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount] if inspect.isfunction(function) else ()


def unused_arguments(function: Any) -> list[str]:
    """A function that ignores an argument is usually reading one of the notebook's variables instead."""
    names = argument_names(function)
    if not names:
        return []
    operands = [step.argval for step in dis.get_instructions(function) if step.opcode in dis.haslocal + dis.hasfree]
    used = {name for operand in operands for name in (operand if isinstance(operand, tuple) else [operand])}
    return [name for name in names if name not in used]


def describe_error(error: BaseException) -> str:
    """The lines of the learner's cells that led to the error, then the error itself."""
    lines = []
    for frame in traceback.extract_tb(error.__traceback__):
        if CELL.search(frame.filename):
            place = "the cell" if frame.name == "<module>" else f"{frame.name}()"
            lines += [
                f"In {place}, line {frame.lineno}:",
                f"    {linecache.getline(frame.filename, frame.lineno or 0).strip()}",
            ]
    message = str(error).strip()
    if len(message) > LONGEST_ERROR:
        message = message[:LONGEST_ERROR] + " ..."
    return without_run_details("\n".join([*lines[-8:], f"{type(error).__name__}: {message}".removesuffix(": ")]))


def without_run_details(text: str) -> str:
    """The text without what changes from run to run, and without passwords."""
    text = re.sub(r"(://[^\s:/@]+):[^\s@]+@", r"\1:***@", text)
    text = re.sub(r"(127\.0\.0\.1(:|', port=|\", port ))\d+", r"\1PORT", text)
    text = re.sub(r"\[(Errno|WinError) \d+\] ", "", text)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)
