"""Stage an incident: set up its tables, and keep the job's log in the story's time."""

import contextlib
import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Engine, text

from etl_workbook.practice_api.clock import Clock

JOB_LOGGER = logging.getLogger("job")


def moment(unix: int) -> datetime:
    return datetime.fromtimestamp(unix, UTC)


class _StoryLog(logging.Handler):
    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.clock = clock
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"{moment(self.clock.now):%a %d %b %H:%M:%S} {record.levelname:7} {record.getMessage()}")


@contextlib.contextmanager
def job_log(clock: Clock) -> Iterator[list[str]]:
    """The lines that the notebook's job logs, stamped with the practice API's time."""
    handler = _StoryLog(clock)
    JOB_LOGGER.setLevel(logging.INFO)
    JOB_LOGGER.addHandler(handler)
    try:
        yield handler.lines
    finally:
        JOB_LOGGER.removeHandler(handler)


def execute(engine: Engine, statement: str, values: Any = None) -> None:
    with engine.begin() as connection:
        connection.execute(text(statement), values)
