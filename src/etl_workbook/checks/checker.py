"""Find a learner's answer, run its check, and give its verdict."""

import contextlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from etl_workbook.checks.blanks import is_blank
from etl_workbook.checks.calling import describe_error, unused_arguments, without_run_details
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


def run_check(check: Check, trial: Trial, namespace: Mapping[str, Any], folder: Path) -> Result:
    """Check the answer that is in the notebook's namespace or, for a file, in the lesson's folder."""
    name = trial.exercise.name
    answer = folder / name if trial.exercise.is_file else namespace.get(name, ...)
    if is_blank(answer):
        return Result("not tried", "Replace the `...` with your code, run that cell, then run this one again.")
    try:
        # In the scratch folder, a file name typed into an answer cannot overwrite the learner's own file.
        with contextlib.chdir(trial.folder), _no_new_figures():
            _check(check, trial, answer)
    except NotYet as failure:
        trial.rearm()
        details = without_run_details(failure.details).replace(str(trial.folder), "...")
        summary = without_run_details(failure.summary)
        if not failure.mistake and (unused := unused_arguments(answer)):
            summary += f" Your function never uses its argument `{unused[0]}`."
        return Result("not yet", summary, details, failure.mistake)
    return Result("right")


def _check(check: Check, trial: Trial, answer: Any) -> None:
    try:
        check(trial, answer)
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


@contextlib.contextmanager
def _no_new_figures() -> Iterator[None]:
    """Close figures that an answer draws on the check's data, which Jupyter would otherwise show."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    before = set(pyplot.get_fignums()) if pyplot else set()
    try:
        yield
    finally:
        if pyplot:
            for number in set(pyplot.get_fignums()) - before:
                pyplot.close(number)
