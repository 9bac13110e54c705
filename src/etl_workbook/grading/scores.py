"""Turn verdicts into points: each exercise's worth, the teacher's overrides and the late policy."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from etl_workbook.course.catalog import Entry
from etl_workbook.grading.assignment import Assignment
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.marking import Grade, Settings
from etl_workbook.grading.submissions import Submission

MISSING = "missing"


@dataclass
class Mark:
    """For one student and lesson, or for one file that is no lesson."""

    grade: Grade
    settings: Settings
    points: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # the teacher's, by exercise
    score: float | None = None  # None, never 0, for work that was not looked at
    out_of: float | None = None

    @property
    def entry(self) -> Entry | None:
        return self.grade.submission.entry


@dataclass
class Standing:
    student: Student
    marks: list[Mark]
    total: float | None  # None while it is not fit for a gradebook
    out_of: float
    status: str

    @property
    def comments(self) -> list[str]:
        return [override.comment for override in self.student.overrides if not override.exercise]


def standing_of(student: Student, graded: list[tuple[Grade, Settings]], assignment: Assignment) -> Standing:
    marks = _best_of_each([_mark(student, grade, settings, assignment) for grade, settings in graded])
    lessons = [mark for mark in marks if mark.entry]
    out_of = assignment.worth_of(assignment.lessons or [mark.entry for mark in marks if mark.entry])
    total, status = tidy(sum(mark.score or 0 for mark in lessons)), "graded"
    if not any(mark.grade.submission.file for mark in marks) and not total:
        status = MISSING
    elif not any(mark.score is not None for mark in marks) or not all(map(_is_settled, lessons)):
        status = "look at it"
    for override in student.overrides:
        if override.points is not None and not override.exercise:
            total, status = tidy(override.points), "set by the teacher"
    return Standing(student, marks, None if status in (MISSING, "look at it") else total, tidy(out_of), status)


def missing_lessons(student: Student, assignment: Assignment) -> list[Grade]:
    absent = [entry for entry in assignment.lessons if all(one.entry != entry for one in student.submissions)]
    return [Grade(Submission(student.name, "", entry), status=MISSING) for entry in absent]


def tidy(points: float) -> float:
    """To two places, and a whole number without its .0."""
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def handed_in(student: Student, submission: Submission) -> datetime | None:
    named = submission.owner.platform
    return (named.time if named else None) or student.handed_in


def _is_settled(mark: Mark) -> bool:
    """A fault of the grader's must not reach a gradebook as a low mark."""
    has_every_exercise = mark.entry is not None and mark.points.keys() >= set(mark.entry.exercises)
    was_checked = mark.grade.status in ("graded", MISSING)
    return was_checked or (has_every_exercise and bool(mark.comments))


def _mark(student: Student, grade: Grade, settings: Settings, assignment: Assignment) -> Mark:
    mark = Mark(grade, settings)
    if not (entry := mark.entry):
        return mark
    for name, result in grade.results.items():
        mark.points[name] = assignment.worth(entry, name) * (result.verdict == "right")
    for override in student.overrides:
        lesson, name = assignment.exercise(override.exercise) if override.exercise else (None, "")
        if lesson == entry and override.points is not None:
            mark.points[name], mark.comments[name] = override.points, override.comment
    mark.out_of = tidy(assignment.worth_of([entry]))
    if mark.points:
        earned = sum(mark.points.values())
        mark.score = tidy(earned * (1 - _late_percent(student, grade, assignment) / 100))
    return mark


def _late_percent(student: Student, grade: Grade, assignment: Assignment) -> float:
    days, reason = _days_late(student, grade.submission, assignment)
    percent = min(days * assignment.late.percent_per_day, 100) if assignment.late else 0
    if days:
        grade.notes.append(reason + f" That takes {percent:g}% off the points." * bool(percent))
    return percent


def _days_late(student: Student, submission: Submission, assignment: Assignment) -> tuple[int, str]:
    """Each day that has begun counts."""
    if set_days := [override.days_late for override in student.overrides if override.days_late is not None]:
        return set_days[-1], f"Counted as {_days(set_days[-1])} late."
    extensions = [
        student.person.extension if student.person else None,
        *(override.due for override in student.overrides),
    ]
    due = next(filter(None, reversed([assignment.due, *extensions])), None)
    when = handed_in(student, submission)
    if due and when:
        if not (due.tzinfo and when.tzinfo):  # then both are by the class's own clock
            due, when = due.replace(tzinfo=None), when.replace(tzinfo=None)
        grace = timedelta(minutes=assignment.late.grace_minutes if assignment.late else 0)
        delay = when.replace(second=0, microsecond=0) - due
        days = math.ceil(delay / timedelta(days=1)) if delay > grace else 0
        return days, f"Handed in on {when:%Y-%m-%d at %H:%M}, which is {_days(days)} late."
    if due and not any(extensions) and submission.owner.platform and submission.owner.platform.is_late:
        return 1, "Canvas marks this as late and gives no time, so it counts as 1 day late."
    return 0, ""


def _days(count: int) -> str:
    return f"{count} day{'s' * (count != 1)}"


def _best_of_each(marks: list[Mark]) -> list[Mark]:
    """Of a student's files for one lesson the best counts. Dates would not do: unpacking an archive changes them."""
    groups: dict[str, list[Mark]] = {}
    for mark in marks:
        groups.setdefault(mark.entry.name if mark.entry else f"~{mark.grade.submission.file}", []).append(mark)
    counted = []
    for _, group in sorted(groups.items()):
        best = max(group, key=lambda mark: -1 if mark.score is None else mark.score)
        for other in group:
            if other is not best:
                outcome = f"scored {other.score}" if other.grade.status == "graded" else other.grade.status
                file, rival = best.grade.submission.file, other.grade.submission.file
                best.grade.notes.append(f"{file} counts, and {rival} ({outcome}) does not.")
        counted.append(best)
    return counted
