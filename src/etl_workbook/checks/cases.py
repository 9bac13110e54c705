"""The shortest kind of check: a table of arguments and results."""

import copy
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from etl_workbook.checks.comparing import difference
from etl_workbook.checks.exercise import Exercise
from etl_workbook.checks.task import SECONDS
from etl_workbook.checks.trial import Trial


class Case:
    """One call. `mistakes` gives the result of each named mistake that shows here. An error's class means "raises"."""

    def __init__(self, *arguments: Any, gives: Any, mistakes: Mapping[str, Any] | None = None) -> None:
        self.arguments, self.gives, self.mistakes = arguments, gives, mistakes or {}


Table = Sequence[Case | tuple[Any, ...]]


def cases(
    table: Table | Callable[[Random], Table],
    *,
    hints: Sequence[str] = (),
    mistakes: Mapping[str, str] | None = None,
    ordered: bool = True,
    seconds: float = SECONDS,
) -> Exercise:
    """Check a function on each row: a `Case`, or a tuple of its arguments and then its result.

    `table` may be a function that makes the rows from a `Random`, so that grading can vary them.
    """
    told = mistakes or {}

    def read(random: Random) -> list[Case]:
        rows = table(random) if callable(table) else table
        if not rows or not all(isinstance(row, Case | tuple) for row in rows):
            raise TypeError("`cases` takes a list of rows, each a tuple such as (argument, result) or a Case")
        found = [row if isinstance(row, Case) else Case(*row[:-1], gives=row[-1]) for row in rows]
        if unknown := {name for case in found for name in case.mistakes} - told.keys():
            raise TypeError(f"a Case names the mistake {min(unknown)!r}, which `mistakes` does not have")
        return found

    read(Random(0))  # so that a faulty table is found when it is written, and not by a learner
    return Exercise(
        "", hints, told, seconds, check=lambda trial, answer: _try(trial, answer, read(trial.random), ordered)
    )


def _try(trial: Trial, answer: Any, table: list[Case], ordered: bool) -> None:
    def attempt(case: Case) -> Any:
        outcome = trial.attempt(answer, *copy.deepcopy(case.arguments))
        return outcome.error or outcome.value

    def agrees(got: Any, expected: Any) -> bool:
        return isinstance(got, expected) if _is_error(expected) else difference(got, expected, ordered) is None

    results = [(case, attempt(case)) for case in table]
    failed = [case for case, got in results if not agrees(got, case.gives)]
    if not failed:
        return
    # A mistake is named only if it explains every row, and no other does.
    fitting = [
        name
        for name in trial.exercise.mistakes
        if all(agrees(got, case.mistakes.get(name, case.gives)) for case, got in results)
    ]
    case = min(failed, key=lambda case: len(repr(case.arguments)))
    got = attempt(case)  # again, because feedback shows the latest call
    raised = isinstance(got, BaseException)
    if _is_error(case.gives):
        details = f"Expected: a {case.gives.__name__}"
    else:
        details = "" if raised else difference(got, case.gives, ordered) or ""
    if len(fitting) == 1:
        trial.mistake(fitting[0], details)
    if _is_error(case.gives):
        trial.fail(f"Your code should raise a `{case.gives.__name__}` here.", details)
    if raised:
        trial.fail("Your code raised an error.")
    trial.expect(got, case.gives, ordered=ordered)
    trial.fail("Your code gave two different results for the same arguments. Does it keep something between calls?")


def _is_error(expected: Any) -> bool:
    return isinstance(expected, type) and issubclass(expected, BaseException)
