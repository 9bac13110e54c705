"""Write an autograder for Gradescope, and read what Gradescope tells it about a submission."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from etl_workbook.course.catalog import Course
from etl_workbook.course.delivery import files_under
from etl_workbook.course.judging import graded_exercises
from etl_workbook.course.manifest import MANIFEST
from etl_workbook.errors import WorkbookError
from etl_workbook.files import require_empty, write_whole
from etl_workbook.grading.assignment import Assignment, read_assignment
from etl_workbook.grading.batch import require_settable
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.seeds import read_seeds
from etl_workbook.grading.submissions import Submission
from etl_workbook.grading.tables import spelling
from etl_workbook.publishing.fresh_copy import copy
from etl_workbook.publishing.handout import extras_for, hand_out
from etl_workbook.templates import fill


class User(BaseModel):
    name: str | None = None
    email: str | None = None
    sid: str | int | None = None


class Metadata(BaseModel):
    created_at: datetime | None = None
    users: list[User] = []  # several for a group, and none in a teacher's test


def student(metadata_file: Path, submissions: list[Submission], assignment: Assignment) -> Student:
    """Every file is this one's, whatever it is called."""
    try:
        metadata = Metadata.model_validate_json(metadata_file.read_bytes())
    except ValidationError:
        raise WorkbookError(f"{metadata_file} is not Gradescope's submission_metadata.json.") from None
    name = ", ".join(user.name or user.email or "" for user in metadata.users) or "student"
    # Not by name, which a namesake shares.
    spellings = {spelling(str(key)) for user in metadata.users for key in (user.email, user.sid) if key}
    overrides = [override for override in assignment.overrides if spelling(override.student) in spellings]
    for submission in submissions:
        submission.student = name
    return Student(name, spellings, None, submissions, overrides, metadata.created_at)


def write_autograder(
    course: Course, target: Path, assignment_file: Path, parameters: Mapping[str, str], seeds_file: Path | None
) -> None:
    """The installed part is a hand-out, so that only course/ holds what students must not read."""
    require_empty(target)
    assignment = read_assignment(course, assignment_file)
    for number, override in enumerate(assignment.overrides):
        if not re.search(r"[@\d]", override.student):
            problem = "On Gradescope, name a student by their email address or student number."
            assignment.refuse(problem, "overrides", number, "student")
    entries = assignment.lessons
    require_settable(entries, parameters)
    for entry in entries:
        graded_exercises(entry)  # refuses a lesson whose checks are not here
    options = [word for name, value in parameters.items() for word in ("-p", name, value)]
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        hand_out(source / "engine", entries)
        listed = [course.root / name for entry in entries for name in entry.listing.files]
        for place in [course.root / MANIFEST, course.root / "lessons", *listed]:
            for path in files_under(place) if place.is_dir() else [place]:
                copy(path, source / "course" / path.relative_to(course.root))
        copy(assignment_file, source / "course" / "assignment.toml")
        if seeds_file:
            read_seeds(seeds_file, [])
            copy(seeds_file, source / "course" / "seeds.csv")
            options += ["--student-seeds", "seeds.csv"]
        extras = ["postgres", *extras_for(entries)]
        for script in ("setup.sh", "run_autograder"):
            write_whole(
                source / script, fill(f"gradescope/{script}", options=shlex.join(options), extras=extras), 0o755
            )
        copy(Path(shutil.make_archive(str(source), "zip", source)), target)
