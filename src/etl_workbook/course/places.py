"""Where the learner stopped: the lesson, and the cell in it."""

from dataclasses import dataclass
from pathlib import Path

from etl_workbook.course import progress
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.state import files_folder, progress_file
from etl_workbook.files import read_json, write_json


@dataclass(frozen=True)
class Place:
    entry: Entry
    cell: str = ""  # its id
    exercise: str = ""  # for when no cell is known, or it has gone


def remember(entry: Entry, cell: str, is_end: bool) -> None:
    write_json(_file(entry), {"cell": cell, "is_end": is_end})


def place_in(entry: Entry) -> Place:
    verdicts = progress.verdicts(entry)
    is_started = any(verdict != "not tried" for verdict in verdicts.values())
    first_open = next((name for name, verdict in verdicts.items() if verdict not in progress.DONE), "")
    return Place(entry, read_json(_file(entry)).get("cell", ""), first_open if is_started else "")


def latest(course: Course) -> Place:
    """In the lesson that was last worked on. If that is finished, in the next."""
    entries = course.select(())
    entry = max(entries, key=_worked_on)
    saved = read_json(_file(entry))
    if set(progress.verdicts(entry).values()) <= set(progress.DONE) and saved.get("is_end", _worked_on(entry) > 0):
        entry, _ = progress.next_up(course) or (entry, "")
    return place_in(entry)


def _file(entry: Entry) -> Path:
    """Among the lesson's files, so that it is reset and restored with them."""
    return files_folder(entry.course_id) / entry.slug / ".place.json"


def _worked_on(entry: Entry) -> int:
    return max((path.stat().st_mtime_ns for path in (_file(entry), progress_file(entry)) if path.exists()), default=0)
