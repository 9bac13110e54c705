"""What the home page in JupyterLab shows: the course's map, the learner's place, their files and their backups."""

import itertools
from pathlib import Path

from etl_workbook.course import backups, places, progress
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.lab import link_name
from etl_workbook.course.state import files_folder
from etl_workbook.templates import fill

FILES_LISTED = 12  # for each lesson


def page(course: Course, root: Path) -> str:
    verdicts = {entry.slug: progress.verdicts(entry) for entry in course.entries}
    everything = [verdict for lesson in verdicts.values() for verdict in lesson.values()]
    return fill(
        "home.html",
        course=course,
        parts=[(title, list(entries)) for title, entries in itertools.groupby(course.entries, _part_title)],
        verdicts=verdicts,
        done_verdicts=progress.DONE,
        done=sum(verdict in progress.DONE for verdict in everything),
        total=len(everything),
        place=places.latest(course),
        files={entry: names for entry in course.entries if (names := _file_names(entry))},
        files_listed=FILES_LISTED,
        backups=backups.listed(course, root)[::-1],
        zips=sorted(path.name for path in root.glob("*.zip")),
        link=lambda entry, name: link_name(course, entry.course_id if entry else course.manifest.id, name),
    )


def _part_title(entry: Entry) -> str:
    return entry.part.title


def _file_names(entry: Entry) -> list[str]:
    """From the folder of all the lessons' files."""
    folder = files_folder(entry.course_id)
    found = [path for name in (entry.slug, f"{entry.slug}_live") for path in (folder / name).glob("[!._]*")]
    return sorted(path.relative_to(folder).as_posix() for path in found)
