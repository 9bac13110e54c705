"""What `reset` and `update` set aside: one folder each time, which is never changed until it is restored."""

import contextlib
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import filelock

from etl_workbook.course import clones
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.changes import Change
from etl_workbook.course.delivery import OURS
from etl_workbook.course.state import backups_folder
from etl_workbook.errors import WorkbookError
from etl_workbook.files import write_whole

STAMP = "%Y%m%d_%H%M%S"
NAME = re.compile(r"(\w+)_(\d{8}_\d{6})")
ABOUT = "about.json"


@dataclass(frozen=True)
class Backup:
    folder: Path
    made: datetime
    entry: Entry | None  # None for the files that an update changed

    @property
    def description(self) -> str:
        if self.entry:
            return f"{self.entry.label}: notebook, tables, files and progress"
        return f"The folder as it was before {'an update' if self.folder.name.startswith('update') else 'a restore'}"


def listed(course: Course, root: Path) -> list[Backup]:
    """Those of this course that fit this folder, oldest first."""
    found = []
    for course_id in {course.manifest.id, *(entry.course_id for entry in course.entries)}:
        entries = {entry.slug: entry for entry in course.entries if entry.course_id == course_id}
        for folder in backups_folder(course_id).glob("*"):
            if (name := NAME.fullmatch(folder.name)) and (name[1] in entries or _is_of(folder, root)):
                found.append(Backup(folder, datetime.strptime(name[2], STAMP), entries.get(name[1])))
    return sorted(found, key=lambda backup: (backup.made, backup.folder.stat().st_mtime_ns))


def _is_of(folder: Path, root: Path) -> bool:
    """A folder that is no longer there has probably been moved here."""
    try:
        made_in = Path(json.loads((folder / ABOUT).read_bytes())["folder"])
    except (OSError, ValueError):
        return False
    return made_in == root or not made_in.exists()


def new_folder(course_id: str, subject: str) -> Path:
    while (folder := backups_folder(course_id) / f"{subject}_{time.strftime(STAMP)}").exists():
        time.sleep(0.2)
    folder.mkdir(parents=True)
    return folder


def back_up(change: Change, course_id: str, subject: str) -> Path:
    """Keep each file that the change will replace or remove."""
    folder = new_folder(course_id, subject)
    existing = [name for name in change.files if (change.root / name).is_file()]
    for name in existing:
        write_whole(folder / "files" / name, (change.root / name).read_bytes())
    commits = [clones.head(change.root), change.commit] if change.commit else []
    about = {"folder": str(change.root), "changed": list(change.files), "commits": commits}
    write_whole(folder / ABOUT, json.dumps(about, indent=1))  # last: without it, the backup is not listed
    return folder


def undoing(backup: Backup, root: Path) -> Change:
    about, change = json.loads((backup.folder / ABOUT).read_bytes()), Change(root)
    for name in about["changed"]:
        kept = backup.folder / "files" / name
        change.put(name, kept.read_bytes() if kept.is_file() else None)
    if about["commits"] and clones.is_clone(root) and clones.head(root) == about["commits"][1]:
        change.commit = about["commits"][0]
    return change


@contextlib.contextmanager
def alone_in(root: Path) -> Iterator[None]:
    write_whole(root / OURS / ".gitignore", "*\n")
    try:
        with filelock.FileLock(root / OURS / "lock", timeout=0):
            yield
    except filelock.Timeout:
        raise WorkbookError("Another `workbook` command is changing this folder. Wait for it to end.") from None
