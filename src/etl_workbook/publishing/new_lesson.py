"""Start a lesson in a course, with one working exercise to copy from."""

import re
from dataclasses import replace

from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.manifest import FOLDER, FOLDER_RULE, MANIFEST, Listing, Part
from etl_workbook.course.manifest_editing import with_lessons
from etl_workbook.course.source import read_text
from etl_workbook.course.state import FIRST_COURSE
from etl_workbook.errors import WorkbookError
from etl_workbook.files import require_empty, write_whole
from etl_workbook.publishing.fresh_copy import new_id
from etl_workbook.templates import fill


def add_lesson(course: Course, wanted: str) -> Entry:
    name = re.sub(r"[ -]+", "_", wanted.strip().strip("/").lower()).removeprefix("lessons/")
    if not FOLDER.fullmatch(name):
        raise WorkbookError(f"A lesson cannot be called {wanted!r}. {FOLDER_RULE}")
    listing, folder = Listing(name), course.root / "lessons" / name
    if taken := [entry.name for entry in course.entries if entry.listing.place == listing.place]:
        raise WorkbookError(f"{taken[0]} has that number already. Choose another.")
    require_empty(folder)
    number, _, words = folder.name.partition("_")
    values = {"name": folder.name, "number": number, "title": words.replace("_", " ").capitalize()}
    for file in ("lesson.py", "checks.py", "answers.py"):
        write_whole(folder / file, fill(f"new_lesson/{file}.txt", **values))
    part = replace(_part_for_new_lessons(course, words), lessons=[listing])
    write_whole(course.root / MANIFEST, with_lessons(read_text(course.root / MANIFEST), [part]))
    return Course(course.root).find(listing.slug)


def _part_for_new_lessons(course: Course, words: str) -> Part:
    """Many teachers add a lesson 60 to the bundled course, so each one's additions get an id of their own."""
    if course.manifest.id == FIRST_COURSE:
        own = [part for part in course.manifest.parts if part.id]
        return own[-1] if own else Part("Our own lessons", [], id=new_id(words))
    return course.manifest.parts[-1] if course.manifest.parts else Part("Lessons", [])
