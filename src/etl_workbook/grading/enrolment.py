"""Gather the files into students, with the roster's word on who is who."""

import difflib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from etl_workbook.errors import WorkbookError
from etl_workbook.grading.assignment import Assignment, Override
from etl_workbook.grading.roster import Person, Roster
from etl_workbook.grading.submissions import Submission
from etl_workbook.grading.tables import spelling


@dataclass(eq=False)
class Student:
    name: str
    spellings: set[str] = field(default_factory=set)  # by which the teacher may name them
    person: Person | None = None  # in the roster
    submissions: list[Submission] = field(default_factory=list)
    overrides: list[Override] = field(default_factory=list)
    handed_in: datetime | None = None

    def is_called(self, name: str) -> bool:
        return spelling(name) == spelling(self.name) or spelling(name) in self.spellings


def gather(submissions: list[Submission], roster: Roster | None, assignment: Assignment) -> list[Student]:
    """Everyone in the roster, and everyone else who handed something in."""
    people = roster.people if roster else []
    namesakes = Counter(person.name for person in people)
    enrolled = {one: Student(one.name, one.spellings, one, handed_in=one.handed_in) for one in people}
    for person, student in enrolled.items():
        student.name += f" ({person.id})" * (namesakes[person.name] > 1)
    known = roster.people_of([submission.owner for submission in submissions]) if roster else {}
    others: dict[str, Student] = {}
    unused = set(assignment.names)
    for submission in submissions:
        name = submission.owner.name
        key = next((key for key in (submission.file, name) if key in assignment.names), "")
        unused.discard(key)
        if key and roster:
            student = _named_in(assignment, list(enrolled.values()), assignment.names[key], "names", key)
        elif submission.owner in known:
            student = enrolled[known[submission.owner]]
        else:
            name = assignment.names.get(key, name)
            student = others.setdefault(name, Student(name + " (unmatched)" * (name in namesakes)))
        student.spellings.add(spelling(name))
        student.submissions.append(submission)
        submission.student = student.name
    for key in unused:
        assignment.refuse(f"Nothing that was handed in is called {key!r}. Copy it from the class page.", "names", key)
    students = sorted([*enrolled.values(), *others.values()], key=lambda student: student.name)
    for number, override in enumerate(assignment.overrides):
        _named_in(assignment, students, override.student, "overrides", number, "student").overrides.append(override)
    return students


def find(students: list[Student], name: str) -> Student:
    found = [one for one in students if one.name == name] or [one for one in students if one.is_called(name)]
    if len(found) > 1:
        raise WorkbookError(f"{name!r} could be {' or '.join(repr(one.name) for one in found)}. Write one of those.")
    if not found:
        close = difflib.get_close_matches(name, [student.name for student in students], n=1, cutoff=0)
        raise WorkbookError(f"There is no student {name!r}. Write a name from grades.csv, such as {close[0]!r}.")
    return found[0]


def _named_in(assignment: Assignment, students: list[Student], name: str, *place: str | int) -> Student:
    try:
        return find(students, name)
    except WorkbookError as error:
        assignment.refuse(str(error), *place)
