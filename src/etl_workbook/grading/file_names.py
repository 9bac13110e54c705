"""What the name of a file or folder says about whose it is."""

import functools
import re
from dataclasses import dataclass
from datetime import datetime

from etl_workbook.course.catalog import Course

PLATFORMS = {
    "Moodle": re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?P<rest>.*)"),
    "Blackboard": re.compile(r"(?P<id>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})_(?P<rest>.+)"),
    "anonymous Canvas": re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})_\d+_(?P<rest>.+)"),
    "Canvas": re.compile(r"(?P<name>.+?)_(?P<late>LATE_|late_)?(?P<id>\d+)_\d{3,}_(?P<rest>.+)"),
}
# What a browser, a file manager or Jupyter adds to a second file of the same name.
COPY_MARK = re.compile(r"( ?\(\d{1,2}\)|-Copy\d+| - Copy| copy( \d+)?)+$")
VERSION = re.compile(r"(?<![^\W_])(v|version|attempt|try|draft|untitled|week|hw|lab)[ _-]?\d{1,2}(?!\d)")
NOBODYS_NAME = re.compile(
    r"old|new|final|draft|copy|backup|first|second|attempt|try|fixed|latest|untitled|my|mine|of|work|homework|hw"
    r"|assignment|submission|answers?|solutions?|notebooks?|lessons?|incidents?|ipynb|zip"
)


@dataclass(frozen=True)
class PlatformName:
    platform: str
    name: str
    id: str
    rest: str  # what the student called the file
    is_late: bool
    time: datetime | None

    @property
    def student(self) -> str:
        """With the platform's number, because two students can share a name."""
        return f"{self.name}_{self.id}" if self.name else self.id


@functools.cache
def platform_name(name: str) -> PlatformName | None:
    for platform, pattern in PLATFORMS.items():
        match = pattern.fullmatch(name)
        if match and ("." in name or platform == "Moodle"):  # only Moodle makes folders
            part = match.groupdict("")
            try:
                time = datetime.strptime(part["time"], "%Y-%m-%d-%H-%M-%S") if "time" in part else None
            except ValueError:
                return None
            return PlatformName(platform, part.get("name", ""), part["id"], part["rest"], bool(part.get("late")), time)
    return None


def plain_name(course: Course, stem: str) -> str:
    """`ann` for `ann_01_start (1)`. But `work (1)` stays: it may be the second student to send a `work`."""
    if not telling_words(course, stem):
        return stem
    return _lesson_names(course).sub("", COPY_MARK.sub("", stem)).strip(" _-")


def telling_words(course: Course, name: str) -> frozenset[str]:
    """Those that could name a person, and not a lesson or a version."""
    name = _lesson_names(course).sub(" ", COPY_MARK.sub("", re.sub(r"\.(ipynb|zip)$", "", name)))
    words = re.findall(r"[^\W_]+", VERSION.sub(" ", name.lower()))
    return frozenset(word for word in words if not NOBODYS_NAME.fullmatch(word))


@functools.cache
def _lesson_names(course: Course) -> re.Pattern[str]:
    return re.compile("|".join(re.escape(entry.folder.name) for entry in course.entries))
