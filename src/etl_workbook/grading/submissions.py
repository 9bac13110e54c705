"""Read a submitted file: its code, and which lesson it is. Saved outputs are never read."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.grading.cells import Cell
from etl_workbook.grading.downloads import File, files_in
from etl_workbook.grading.students import Owner, owners

MOST_CELLS = 2000
MOST_CODE = 1_000_000  # characters


class SavedCell(BaseModel):
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}


class SavedNotebook(BaseModel):
    """The little that we need. Editors save many notebooks that nbformat's schema would refuse."""

    cells: list[SavedCell]
    metadata: dict[str, Any] = {}


@dataclass
class Submission:
    student: str
    file: str  # as named within the submissions' folder
    entry: Entry | None = None
    cells: list[Cell] = field(default_factory=list)
    problem: str = ""  # why it has no entry
    owner: Owner = Owner("", PurePosixPath())
    labels: set[str] = field(default_factory=set)  # the exercises that its cells say they are for


def read_submissions(course: Course, place: Path) -> list[Submission]:
    return [_read(course, file) for file in files_in(place)]


def find_submissions(
    course: Course, place: Path, folders: str | None = None, is_enrolled: Callable[[Owner], bool] = lambda _: False
) -> list[Submission]:
    submissions = read_submissions(course, place)
    found = owners(course, {PurePosixPath(one.file): one.entry for one in submissions}, folders, is_enrolled)
    for submission in submissions:
        submission.owner = found[PurePosixPath(submission.file)]
        submission.student = submission.owner.name
    return submissions


def _read(course: Course, file: File) -> Submission:
    submission = Submission("", file.path.as_posix())
    try:
        notebook = SavedNotebook.model_validate(json.loads(file.content))
    except (ValueError, RecursionError):
        submission.problem = file.problem or "not a notebook"
        return submission
    for number, saved in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), start=1):
        source = "".join(saved.source).replace("\r\n", "\n").encode("utf-8", "replace").decode("utf-8")
        submission.labels.add(str(saved.metadata.get("exercise"))[:100])
        # Most cells are the lesson's own, and the class shares one copy of each.
        submission.cells.append(
            Cell(sys.intern(source.strip("\n")), number, "parameters" in str(saved.metadata.get("tags")))
        )
    if len(submission.cells) > MOST_CELLS or sum(len(cell.source) for cell in submission.cells) > MOST_CODE:
        submission.problem = f"more than {MOST_CELLS:,} cells or {MOST_CODE:,} characters of code"
        submission.cells, submission.labels = [], set()
        return submission
    submission.entry = _stamped(course, notebook) or _recognised(course, submission.cells)
    submission.problem = "" if submission.entry else "not one of the lessons"
    return submission


def _stamped(course: Course, notebook: SavedNotebook) -> Entry | None:
    stamp = notebook.metadata.get("workbook")
    slug = stamp.get("lesson") if isinstance(stamp, dict) else None
    return next((entry for entry in course.entries if entry.slug == slug), None)


def _recognised(course: Course, cells: list[Cell]) -> Entry | None:
    """The lesson that its set-up cell names, or else the one lesson of which it defines the most answers."""
    for cell in cells:
        for named in re.findall(r"""start_lesson\(["'](\w+)["']\)""", cell.source):
            for entry in course.entries:
                if named in (entry.slug, entry.slug.removeprefix("lesson_"), entry.folder.name):
                    return entry
    counts = {
        entry: sum(any(cell.answers(name) for cell in cells) for name in entry.exercises) for entry in course.entries
    }
    best = [entry for entry, count in counts.items() if count == max(counts.values()) > 0]
    return best[0] if len(best) == 1 else None
