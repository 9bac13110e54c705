"""Choose how a learner's answer gets a process."""

import contextlib
import os
import sys
from collections.abc import Mapping
from typing import Any

from etl_workbook.checks.boundary import forking, worker
from etl_workbook.checks.boundary.asking import AnswerProcess


def forks() -> bool:
    """Windows cannot fork, and macOS's own libraries may crash in a fork."""
    return sys.platform == "linux" and os.environ.get("WORKBOOK_ANSWERS") != "worker"


def warm_up() -> None:
    """So that the first check does not wait for a worker to start."""
    if not forks():
        worker.warm_up()


def answer_process(namespace: Mapping[str, Any], name: str) -> contextlib.AbstractContextManager[AnswerProcess]:
    return forking.forked(namespace) if forks() else worker.in_worker(namespace, name)
