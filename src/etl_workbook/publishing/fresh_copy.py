"""Lay out a course in a new folder: a copy of the bundled one, or one with no lessons yet."""

import re
import secrets
import shutil
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course import delivery
from etl_workbook.course.catalog import Course
from etl_workbook.course.editions import learner_edition, write
from etl_workbook.course.manifest import MANIFEST
from etl_workbook.files import require_empty, write_whole
from etl_workbook.templates import fill


def lay_out(folder: Path) -> None:
    require_empty(folder)
    for name, path in delivery.course_files(paths.CONTENT).items():
        if name.startswith(delivery.IN_A_COPY):
            copy(path, folder / name)
    finish(folder)


def lay_out_empty(folder: Path) -> None:
    require_empty(folder)
    title = folder.resolve().name
    write_whole(folder / MANIFEST, fill("course.toml", id=new_id(title), title=title))
    finish(folder)


def new_id(words: str) -> str:
    """Random, so that two teachers' courses of the same name stay apart on one student's computer."""
    return "-".join([*re.findall("[a-z0-9]+", words.lower()[:40]), secrets.token_hex(3)])


def copy(path: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, to)


def finish(folder: Path) -> None:
    """Add what every copy has beside the course's own files."""
    write_whole(folder / "conftest.py", fill("conftest.py.txt"))
    for entry in Course(folder.resolve()).entries:
        write(learner_edition(entry), folder / "notebooks" / entry.notebook)
    delivery.write_record(folder)
