"""Tell whose file this is, from its folder or from the name that a learning platform gave it."""

import os
import re
from pathlib import Path

from etl_workbook.course.catalog import Course

# Both keep the platform's number, because two students can share a name.
CANVAS = re.compile(r"(.+?)_(?:LATE_|late_)?(\d{3,})_\d{3,}_.+")
MOODLE = re.compile(r"(.+)_(\d+)_assignsubmission_.*")
BLACKBOARD = re.compile(r"(.+_.+?)_attempt_\d{4}(?:-\d\d){5}(_.+|\.txt)")
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


def owners(course: Course, place: Path) -> dict[Path, str]:
    """Each submitted file, with its student. `place` is a folder, or one file."""
    root = place if place.is_dir() else place.parent
    files = sorted(path for path in place.rglob("*") if not path.is_dir()) if place.is_dir() else [place]
    parts = {path: path.relative_to(root).parts for path in files}
    tops = {path: own[0] for path, own in parts.items() if not any(map(_is_clutter, own))}
    assignment = _blackboard_assignment(list(tops.values()))
    return {path: _student(course, top, len(parts[path]) > 1, assignment) for path, top in tops.items()}


def _is_clutter(name: str) -> bool:
    is_receipt = (match := BLACKBOARD.fullmatch(name)) and match[2] == ".txt"
    return name.startswith(".") or name in CLUTTER or bool(is_receipt)


def _blackboard_assignment(names: list[str]) -> str:
    """The start that all the names share. The assignment's title and a user name may both hold underscores."""
    shared = os.path.commonprefix([match[1] for name in names if (match := BLACKBOARD.fullmatch(name))])
    return shared[: shared.rfind("_") + 1]


def _student(course: Course, name: str, is_folder: bool, assignment: str) -> str:
    if match := BLACKBOARD.fullmatch(name):
        return match[1].removeprefix(assignment)
    if match := MOODLE.fullmatch(name) or (None if is_folder else CANVAS.fullmatch(name)):
        return f"{match[1]}_{match[2]}"
    if is_folder:
        return name
    stem = Path(name).stem
    lessons = "|".join(re.escape(entry.folder.name) for entry in course.entries)
    return re.sub(lessons, "", stem).strip(" _-") or stem
