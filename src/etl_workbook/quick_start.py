"""Large libraries make millions of objects as they load, and keep them. Python searches these again and again."""

import atexit
import gc
import os
import sys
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


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def only_for_loading_files() -> None:
    """For a command's own process. Arrow imports pandas if it can, which takes longer than loading a small file."""
    if "numpy" in sys.modules:
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would take a core from the load
    sys.meta_path.insert(0, hider := _NoPandas())
    try:
        import pyarrow

        pyarrow.scalar(0)  # Arrow looks for pandas once, at its first Python value
    finally:
        sys.meta_path.remove(hider)
