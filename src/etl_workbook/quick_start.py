"""Large libraries make millions of objects as they load, and keep them. Python searches these again and again."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

SELDOM = 100_000  # new objects between two searches


def collect_seldom() -> None:
    """For a command's own process, where it saves up to a quarter of the time."""
    gc.set_threshold(SELDOM)
    atexit.register(gc.freeze)  # or there is one more search on the way out


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For work that makes and drops many objects, in a process that is someone else's."""
    usual = gc.get_threshold()[0]
    if not 0 < usual < SELDOM:  # it is off, or seldom already
        yield
        return
    gc.set_threshold(SELDOM)
    try:
        yield
    finally:
        gc.set_threshold(usual)
