"""Change what an answer finds around it for one call: the clock's zone, the log's handlers, and `sleep`."""

import contextlib
import ctypes
import itertools
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from datetime import timedelta
from logging.handlers import BufferingHandler
from typing import Any
from unittest import mock

from etl_workbook.checks import Outcome, Trial

TOKYO, TOKYO_AHEAD = {"TZ": "JST-9"}, timedelta(hours=9)


def _reread_zone() -> None:
    if sys.platform == "win32":  # `time` has no tzset there, but the C library behind it does
        ctypes.cdll.ucrtbase._tzset()
    else:
        time.tzset()


@contextlib.contextmanager
def in_tokyo() -> Iterator[None]:
    """Move this process's clock, so that an answer in local time is wrong even on a computer set to UTC."""
    try:
        with mock.patch.dict(os.environ, TOKYO):
            _reread_zone()
            yield
    finally:
        _reread_zone()


@contextlib.contextmanager
def caught_messages() -> Iterator[list[logging.LogRecord]]:
    """Collect what is logged, in place of the notebook's own handlers."""
    root, catcher = logging.getLogger(), BufferingHandler(10_000)
    handlers, root.handlers = root.handlers, [catcher]
    try:
        yield catcher.buffer
    finally:
        root.handlers = handlers


def attempt_without_waiting(trial: Trial, answer: Any, *arguments: Any) -> tuple[Outcome, list[float]]:
    """Call the answer, noting its sleeps in place of taking them, so that no verdict depends on the machine's speed."""
    sleep, others, waits = time.sleep, set(threading.enumerate()), list[float]()

    def note(seconds: float) -> None:
        if threading.current_thread() in others:
            sleep(seconds)
        else:
            waits.append(seconds + 0.0)  # like the real one, this refuses text

    with mock.patch("time.sleep", note):
        outcome = trial.attempt(answer, *arguments)
    # After `from time import sleep` the waits are real, and a slow machine can only lengthen them.
    return outcome, waits or [after.at - before.at for before, after in itertools.pairwise(trial.requests)]
