"""From a download to a folder of marks."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from etl_workbook.course.catalog import Course
from etl_workbook.errors import WorkbookError
from etl_workbook.grading import gradescope
from etl_workbook.grading.assignment import Assignment, read_assignment
from etl_workbook.grading.batch import Batch, parameters_for
from etl_workbook.grading.enrolment import Student, find, gather
from etl_workbook.grading.file_names import platform_name
from etl_workbook.grading.gradebooks import canvas_column, gradebook
from etl_workbook.grading.marking import Settings
from etl_workbook.grading.record import Record
from etl_workbook.grading.reports import Outcome, reports
from etl_workbook.grading.roster import Roster
from etl_workbook.grading.scores import MISSING, handed_in, missing_lessons, standing_of
from etl_workbook.grading.set_work import keep_set_work
from etl_workbook.grading.submissions import find_submissions, read_submissions


class Options(BaseModel):
    """What a regrade takes from the run before it, unless it is given again."""

    seed: int | None = None
    parameters: dict[str, str] = {}
    assignment: Path | None = None
    roster: Path | None = None
    student_seeds: Path | None = None
    folders: str | None = None
    gradescope: Path | None = None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.assignment, self.roster, self.student_seeds) if path]


def grade_class(
    course: Course,
    download: Path,
    out: Path,
    given: Options,
    limits: Settings,
    only: tuple[str, ...] = (),
    say: Callable[[str], None] = print,
) -> Outcome:
    """`only` names the students to mark. The others keep what they have in `out`."""
    record = Record(out)
    options = Options(**record.options | given.model_dump(exclude_defaults=True))
    if gone := [path for path in options.files if not path.exists()]:
        raise WorkbookError(f"The marks in {out} were made with {gone[0]}, which is gone. Give its new place.")
    if options.seed is None:
        options.seed = secrets.randbelow(10**9) + 1  # never 0, which the notebooks' own checks use
    settings = replace(limits, seed=options.seed)
    assignment = read_assignment(course, options.assignment) if options.assignment else Assignment()
    roster = Roster(options.roster) if options.roster else None
    if roster and roster.platform == "Canvas":
        canvas_column(roster, assignment)  # so that a mistake is found before the work

    students = _students(course, download, options, roster, assignment)
    keep_set_work(students, assignment.lessons)
    chosen = [find(students, name) for name in only]
    parameters = parameters_for(students, options.parameters, options.student_seeds)
    record.begin(options.model_dump(mode="json"), [one for student in students for one in student.submissions])
    graded = Batch(course, settings, record, say, [download, out, *options.files]).grade(parameters, chosen)

    standings = [
        standing_of(one, graded[one] + [(grade, settings) for grade in missing_lessons(one, assignment)], assignment)
        for one in students
    ]
    missing = [standing.student.name for standing in standings if standing.status == MISSING]
    unmatched = [one.file for student in students if roster and not student.person for one in student.submissions]
    files, notes = gradebook(roster, assignment, standings) if roster else ({}, [])
    outcome = Outcome(
        assignment, options.seed, standings, missing, unmatched, notes + _notes(students, assignment), files
    )
    record.publish(reports(course, outcome))
    return outcome


def _students(
    course: Course, download: Path, options: Options, roster: Roster | None, assignment: Assignment
) -> list[Student]:
    if options.gradescope:
        return [gradescope.student(options.gradescope, read_submissions(course, download), assignment)]
    submissions = find_submissions(course, download, options.folders, roster.knows if roster else lambda _: False)
    submissions = [one for one in submissions if (download / one.file).resolve() not in options.files]
    if not submissions:
        raise WorkbookError(f"{download} holds no files. Give the folder or zip of the submissions.")
    return gather(submissions, roster, assignment)


def _notes(students: list[Student], assignment: Assignment) -> list[str]:
    work = [(student, one) for student in students for one in student.submissions if one.entry]
    notes = []
    if apart := [one.file for _, one in work if not one.owner.platform and platform_name(one.owner.place.name)]:
        names = ", ".join(apart)
        notes.append(f"Graded as separate students, though their names start alike: {names}. A --roster settles it.")
    untimed = {
        student
        for student, one in work
        if not handed_in(student, one) and not (one.owner.platform and one.owner.platform.platform.endswith("Canvas"))
    }
    if assignment.due and untimed:
        notes.append(
            f"Nothing says when {len(untimed)} of the students handed in, so they count as on time. "
            "Moodle's grading worksheet, given as --roster, has the times. Otherwise use `days_late` in an override."
        )
    return notes
