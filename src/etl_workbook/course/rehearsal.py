"""Run cells for the sake of their variables, and leave the learner's tables and files as they were."""

import contextlib
from collections.abc import Iterator

from etl_workbook.checks.checker import Result
from etl_workbook.course import progress, workspace
from etl_workbook.course.lesson import Lesson
from etl_workbook.course.table_overview import table_names


@contextlib.contextmanager
def rehearsal(lesson: Lesson, problems: list[str]) -> Iterator[None]:
    """Where the learner has no tables yet, those that the cells make are kept."""
    theirs = table_names(lesson.database_url)
    vars(lesson)["check"] = lambda name: None  # the verdicts are known
    for name, verdict in progress.verdicts(lesson.entry).items():
        if verdict == "right":
            lesson.results[name] = Result("right")
    try:
        with workspace.set_aside(lesson.server_url, lesson.database_url, lesson.folder, with_tables=bool(theirs)):
            yield
            lacking = table_names(lesson.database_url) - theirs
    finally:
        del vars(lesson)["check"]
    if theirs and lacking:
        problems.append(f"The cells above make tables that you lack: {', '.join(sorted(lacking))}.")
        problems.append("If a later cell needs them, run the notebook from the top.")
