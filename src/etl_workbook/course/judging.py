"""Try an answer as grading does: on the check that learners have, and then on any that is kept from them."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from etl_workbook.checks.checker import Result, run_check
from etl_workbook.checks.exercise import Exercise
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.course.lesson import Lesson
from etl_workbook.course.lesson_code import exercises_of
from etl_workbook.errors import WorkbookError

CHECK_MODULES = ("checks", "hidden_checks")


def checks_for(entry: Entry, name: str) -> list[Exercise]:
    found = [exercises[name] for module in CHECK_MODULES if name in (exercises := exercises_of(entry, module))]
    if not found:
        raise WorkbookError(f"{entry.label} has no check for {name} here. Use the teacher's course, not a hand-out.")
    return found


def graded_exercises(entry: Entry) -> dict[str, Exercise]:
    """Each exercise, with the named mistakes of all its checks."""
    exercises = {}
    for name in entry.exercises:
        checks = checks_for(entry, name)
        mistakes = {mistake: text for check in checks for mistake, text in check.mistakes.items()}
        exercises[name] = replace(checks[0], mistakes=mistakes, megabytes=max(check.megabytes for check in checks))
    return exercises


def judge(lesson: Lesson, namespace: Mapping[str, Any], name: str, seed: int) -> tuple[Result, str]:
    """The result, and where the check's own code raised an error, if it did."""
    for exercise in checks_for(lesson.entry, name):
        trial = lesson.new_trial(exercise, seed)
        try:
            result = run_check(exercise.check, trial, namespace, lesson.folder)
        finally:
            with contextlib.suppress(Exception):  # a verdict does not depend on clearing up
                trial.close()
        if result.verdict != "right":
            break
    lessons, checks = lesson.entry.root / "lessons", lesson.entry.folder / "checks.py"
    return result, str(MistakeInFile.behind(trial.crash, lessons, checks)) if trial.crash else ""
