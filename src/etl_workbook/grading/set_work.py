"""Choose which files to grade. Many students hand in their whole folder, with every lesson in it."""

import functools
from collections import Counter
from pathlib import PurePosixPath

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.submissions import Submission


def keep_set_work(students: list[Student], lessons: list[Entry]) -> None:
    """If no lessons are named, the set ones are those in which at least half of their senders have worked."""
    sent = Counter(entry for student in students for entry in _lessons(student.submissions))
    worked = Counter(entry for student in students for entry in _lessons([*filter(_has_work, student.submissions)]))
    wanted = set(lessons) or {entry for entry in sent if 2 * worked[entry] >= sent[entry]}
    for student in students:
        own = _lessons(student.submissions)
        if lessons:
            kept = [one for one in student.submissions if one.entry in wanted]
            # A student who lacks a lesson may have sent the wrong one, and should hear of it.
            for wrong in student.submissions if not wanted <= own else ():
                if wrong.entry and wrong.entry not in wanted and (_has_work(wrong) or len(own) == 1):
                    wrong.entry, wrong.problem = None, "not part of this assignment"
        else:
            kept = [one for one in student.submissions if one.entry in wanted or _has_work(one)]
            kept = kept or [one for one in student.submissions if one.entry]
        could_be_work = [one for one in student.submissions if not own or _suffix(one) in (".ipynb", ".zip")]
        student.submissions = kept + [one for one in could_be_work if not one.entry]


def absent_exercises(submission: Submission) -> list[str]:
    """Those that it has no cell for, as in an edition from before they were added."""
    names = submission.entry.exercises if submission.entry else []
    unlabelled = [name for name in names if name not in submission.labels]
    return [name for name in unlabelled if not any(cell.answers(name) for cell in submission.cells)]


def _lessons(submissions: list[Submission]) -> set[Entry]:
    return {submission.entry for submission in submissions if submission.entry}


def _suffix(submission: Submission) -> str:
    return PurePosixPath(submission.file).suffix.lower()


def _has_work(submission: Submission) -> bool:
    if not submission.entry:
        return False
    given = _given_code(submission.entry)
    return any(
        cell.source.strip() and cell.source not in given and not cell.sets_parameters for cell in submission.cells
    )


@functools.cache
def _given_code(entry: Entry) -> set[str]:
    return {cell.source for cell in learner_edition(entry).cells}
