"""Where a lesson's progress, files, backups and database are kept. Two courses share none of them."""

import hashlib
import re
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import Entry

# The bundled course. Its state is at the top of the home, and its databases have plain names.
FIRST_COURSE = "etl-workbook"


def state_folder(course_id: str) -> Path:
    return paths.home() if course_id == FIRST_COURSE else paths.home() / "courses" / course_id


def files_folder(course_id: str) -> Path:
    return state_folder(course_id) / "files"


def backups_folder(course_id: str) -> Path:
    return state_folder(course_id) / "backups"


def progress_file(entry: Entry) -> Path:
    return state_folder(entry.course_id) / "progress" / f"{entry.slug}.json"


def database_name(entry: Entry, name: str, user: str) -> str:
    """The server's name for what the lesson calls `name`. On a server that a class shares, each user has their own."""
    course = "" if entry.course_id == FIRST_COURSE else f"c{_short_hash(entry.course_id)}_"
    if user in ("", "workbook") or not any(name.startswith(other.slug) for other in entry.course.entries):
        return course + name
    prefix = re.sub(r"[^a-z0-9]", "_", user.lower())[:20]
    if prefix != user:  # ana.lee must not get the databases of ana_lee
        prefix = f"{prefix[:13]}_{_short_hash(user)}"
    return f"{prefix}_{course}{name}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
