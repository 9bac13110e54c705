"""What the incidents share: their parameters, a log kept in the story's time, and a way to name damage."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import field_validator
from sqlalchemy import Engine, text

from etl_workbook.exercises.comparing import difference
from etl_workbook.exercises.parameters import LessonParameters
from etl_workbook.exercises.trial import Trial
from etl_workbook.practice_api.clock import Clock

JOB_LOGGER = logging.getLogger("job")


class IncidentParameters(LessonParameters):
    @field_validator("source")
    @classmethod
    def _only_practice(cls, value: str) -> str:
        if value != "practice":
            raise ValueError('an incident is staged on its own practice API, so it should be "practice"')
        return value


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


def examine(trial: Trial, got: Any, expected: Any, summary: str, symptoms: Mapping[str, Any]) -> None:
    """Fail unless the two agree, in any order, and name the first mistake whose symptom is there."""
    details = difference(got, expected, ordered=False)
    if details is None:
        return
    for mistake, is_there in symptoms.items():
        if is_there:
            trial.mistake(mistake, details)
    trial.fail(summary, details)
