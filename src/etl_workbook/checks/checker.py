"""Find a learner's answer, run its check, and give its verdict."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from etl_workbook import postgres
from etl_workbook.checks.blanks import is_blank
from etl_workbook.checks.boundary.asking import AnswerProcess, Stopped
from etl_workbook.checks.boundary.proxies import AnswersError, Proxy, unused_arguments
from etl_workbook.checks.boundary.starting import answer_process
from etl_workbook.checks.calling import describe_error, without_run_details
from etl_workbook.checks.exercise import Check
from etl_workbook.checks.trial import NotYet, Trial
from etl_workbook.errors import WorkbookError

Verdict = Literal["not tried", "not yet", "answered", "right"]


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    summary: str = ""
    details: str = ""
    mistake: str | None = None


class Interrupted(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        return ["The check was interrupted, and your code has stopped."]


def run_check(check: Check, trial: Trial, namespace: Mapping[str, Any], folder: Path) -> Result:
    """Check the answer that is in the notebook's namespace or, for a file, in the lesson's folder."""
    try:
        with contextlib.ExitStack() as afterwards, answer_process(namespace, trial.exercise.name) as process:
            try:
                return run_check_on(process, check, trial, folder)
            finally:
                if process.is_busy:
                    afterwards.callback(_end_queries, trial)
    except KeyboardInterrupt:
        raise Interrupted from None


def run_check_on(process: AnswerProcess, check: Check, trial: Trial, folder: Path) -> Result:
    trial.process = process
    process.seconds, process.megabytes = trial.exercise.seconds, trial.exercise.megabytes
    answer: Any = None
    try:
        with _failures_as_feedback(trial), contextlib.chdir(trial.folder):
            process.apply(_move_in, trial.folder)
            if (answer := _find_answer(trial, folder)) is ...:
                return Result("not tried", "Replace the `...` with your code, run that cell, then run this one again.")
            check(trial, answer)
    except NotYet as failure:
        trial.rearm()
        given = trial.given
        trial.can_repeat = trial.called is answer and given is not None and Proxy not in map(type, given)
        details = without_run_details(failure.details).replace(str(trial.folder), "...")
        summary = without_run_details(failure.summary)
        if not failure.mistake and (unused := unused_arguments(answer)):
            summary += f" Your function never uses its argument `{unused[0]}`."
        return Result("not yet", summary, details, failure.mistake)
    return Result("right")


def _move_in(folder: Path) -> None:
    """In the scratch folder, a file name typed into an answer cannot overwrite the learner's own file."""
    os.chdir(folder)
    os.environ["PGAPPNAME"] = folder.name  # marks its connections


def _end_queries(trial: Trial) -> None:
    """PostgreSQL would finish a query, and hold its locks, even when nobody is left to hear the result."""
    with contextlib.suppress(WorkbookError), postgres.connect(trial.server_url) as cursor:
        query = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
        cursor.execute(query, [trial.folder.name])


def _find_answer(trial: Trial, folder: Path) -> Any:
    """`...` if it was never started."""
    name = trial.exercise.name
    if trial.exercise.is_file:
        return ... if is_blank(folder / name) else folder / name
    found = trial.process.apply(_look_up, trial.process.namespace, name)
    return found[0] if found else ...


def _look_up(namespace: Mapping[str, Any], name: str) -> list[Any]:
    answer = namespace.get(name, ...)
    return [] if is_blank(answer) else [answer]


@contextlib.contextmanager
def _failures_as_feedback(trial: Trial) -> Iterator[None]:
    try:
        yield
    except Stopped as stop:
        trial.fail_stopped(stop)
    except AnswersError as error:
        trial.fail("Your code raised an error.", describe_error(error))
    except (NotYet, WorkbookError):
        raise
    except AssertionError as error:
        trial.fail_assertion(error)
    except Exception as error:  # an answer of a shape that the check did not foresee
        trial.crash = error
        trial.fail(
            "The check could not use what your code produced. Compare it with what the exercise asks for.",
            describe_error(error),
        )
