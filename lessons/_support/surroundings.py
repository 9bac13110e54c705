"""Change what an answer finds around it for one call: the clock's zone, and `sleep`."""

import contextlib
import itertools
from datetime import timedelta
from typing import Any

from etl_workbook.checks import Outcome, Trial, with_variables

TOKYO, TOKYO_AHEAD = {"TZ": "JST-9"}, timedelta(hours=9)


def in_tokyo() -> contextlib.AbstractContextManager[Any]:
    """Move the answer's clock, so that an answer in local time is wrong even on a computer set to UTC."""
    return with_variables(TOKYO)


def attempt_without_waiting(trial: Trial, answer: Any, *arguments: Any) -> tuple[Outcome, list[float]]:
    """Call the answer, noting its sleeps in place of taking them, so that no verdict depends on the machine's speed."""
    outcome = trial.attempt(answer, *arguments, skip_sleeps=True)
    # After `from time import sleep` the waits are real, and a slow machine can only lengthen them.
    return outcome, outcome.slept or [after.at - before.at for before, after in itertools.pairwise(trial.requests)]
