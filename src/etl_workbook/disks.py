"""Say that a disk is full, and which one."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from etl_workbook import paths
from etl_workbook.errors import WorkbookError

NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
SERVER_DISK_FULL = "53100"  # PostgreSQL's code for it
NEARLY_FULL = 2**20  # bytes free; a failed write may give back what it had taken


def full_disk_message(error: BaseException, folder: str | None = None) -> str | None:
    """What to tell the user if a full disk caused this error, or one that led to it. Otherwise None.

    It knows the system's errors and those of PostgreSQL's drivers. `folder` says what was being written, if known.
    """
    cause: BaseException | None = error
    while cause and not isinstance(cause, WorkbookError):  # ours have their message already
        if isinstance(cause, OSError) and cause.errno in NO_SPACE:
            return f"{_which_disk(folder or cause.filename)} is full. Free some space there, and run again."
        if _is_from_a_full_server(cause):
            return (
                "The disk of the PostgreSQL server is full. Free some space there, and run again. "
                f"The workbook's own server keeps its data under {paths.home()}."
            )
        cause = cause.__cause__ or cause.__context__
    return None


@contextmanager
def writing_to(folder: str) -> Iterator[None]:
    """Name `folder`, such as "the raw folder /data/raw", if its disk fills: a failed write names no file."""
    try:
        yield
    except OSError as error:
        if message := full_disk_message(error, folder):
            raise WorkbookError(message) from None
        raise


def _is_from_a_full_server(error: BaseException) -> bool:
    codes = [getattr(error, name) for name in ("sqlstate", "pgcode") if hasattr(error, name)]
    # A server that cannot write its log shuts down, and its last words may come with no code.
    return SERVER_DISK_FULL in codes or (bool(codes) and not any(codes) and os.strerror(errno.ENOSPC) in str(error))


def _which_disk(place: str | None) -> str:
    if place:
        return f"The disk that holds {place}"
    usual = {"the workbook's folder": paths.home, "the temporary folder": tempfile.gettempdir, "this folder": Path.cwd}
    for name, find in usual.items():
        with suppress(OSError):
            if shutil.disk_usage(str(find())).free < NEARLY_FULL:
                return f"The disk that holds {name} {find()}"
    return "The disk that the output was written to"
