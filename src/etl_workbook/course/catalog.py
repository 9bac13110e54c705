"""A course and its lessons, and which course a command means."""

import difflib
import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course import changes, markers
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.manifest import MANIFEST, Listing, Manifest, Part, read_manifest
from etl_workbook.course.source import SourceCell, read_cells
from etl_workbook.errors import WorkbookError


@dataclass(frozen=True)
class Entry:
    """One lesson of a course."""

    root: Path
    name: str  # its folder in lessons/, such as 07_joins or projects/2_weather
    course: "Course" = field(compare=False, repr=False)
    part: Part = field(compare=False, repr=False)
    listing: Listing = field(compare=False, repr=False)
    text: str | None = field(default=None, repr=False)  # of its lesson.py, where that is not yet on disk

    @property
    def folder(self) -> Path:
        return self.root / "lessons" / self.name

    @property
    def source(self) -> Path:
        return self.folder / "lesson.py"

    @property
    def slug(self) -> str:
        return self.listing.slug

    @property
    def number(self) -> str:
        return self.slug.partition("_")[2]

    @property
    def label(self) -> str:
        return self.slug.replace("_", " ").capitalize()

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def course_id(self) -> str:
        """Whose progress, tables and files this lesson's are."""
        return self.part.id or self.course.manifest.id

    @property
    def needs(self) -> list[str]:
        return self.listing.needs

    def with_source(self, content: bytes | None) -> "Entry":
        return replace(self, text=content.decode("utf-8-sig", "replace") if content else None)

    @cached_property
    def cells(self) -> list[SourceCell]:
        cells = read_cells(self.source, self.text)
        for cell in cells:
            markers.require_pairs(self.source, cell)
        return cells

    @property
    def title(self) -> str:
        prose = "\n".join(cell.text for cell in self.cells if cell.kind == "markdown")
        return next(iter(re.findall(r"^# (.+)", prose, re.MULTILINE)), self.name)

    @property
    def has_solutions(self) -> bool:
        """False in a hand-out."""
        return not self.exercises or any(map(markers.has_solution, self.cells))

    @property
    def exercises(self) -> list[str]:
        return [cell.exercise for cell in self.cells if cell.exercise]

    @property
    def parameters_cell(self) -> SourceCell:
        for cell in self.cells:
            if "parameters" in cell.tags:
                return cell
        cure = 'Start one with `# %% tags=["parameters"]`, and set `source`, `strict` and `database` in it.'
        raise MistakeInFile(self.source, 1, f"The lesson has no parameters cell. {cure}")


@dataclass(frozen=True)
class Course:
    root: Path

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.root)

    @cached_property
    def entries(self) -> list[Entry]:
        parts = self.manifest.parts
        return [Entry(self.root, one.folder, self, part, one) for part in parts for one in part.lessons]

    def find(self, wanted: str) -> Entry:
        """The lesson that a person means by 7, 07, lesson_07, joins, 07_joins, or a path to its notebook or folder."""
        spellings: dict[str, Entry] = {}
        for entry in reversed(self.entries):
            stem = entry.folder.name
            numbers = [] if "/" in entry.name else [entry.number, str(int(entry.number))]
            spellings |= dict.fromkeys([entry.slug, stem, stem.partition("_")[2], *numbers], entry)
        key = re.sub(r"[ -]", "_", Path(wanted.strip()).stem.lower())
        if key in spellings:
            return spellings[key]
        if (self.root / "lessons" / wanted / "lesson.py").exists():
            raise WorkbookError(f'{self.root / MANIFEST} does not list {wanted}. Add "{wanted}" to a part\'s lessons.')
        close = difflib.get_close_matches(key, [spelling for spelling in spellings if not spelling.isdigit()], n=1)
        guess = f" Did you mean {spellings[close[0]].folder.name}?" if close else ""
        known = ", ".join(entry.slug.removeprefix("lesson_") for entry in self.entries)
        raise WorkbookError(
            f"There is no lesson {wanted!r} in {self.manifest.title}.{guess} Choose from: {known}. "
            "For a lesson of another course, start from that course's folder."
        )

    def select(self, wanted: tuple[str, ...]) -> list[Entry]:
        """The named lessons, or all of them."""
        if not self.entries:
            raise WorkbookError(f"{self.manifest.title} has no lessons yet. Start one with `workbook add 01_name`.")
        return list(dict.fromkeys(map(self.find, wanted))) or self.entries


def current() -> Course:
    """The course at or above the current folder. Otherwise the one that started this process, or the bundled one."""
    for folder in _here_and_above():
        changes.complete(folder)  # an update that was killed
    found = next((folder for folder in _here_and_above() if (folder / MANIFEST).is_file()), None)
    return Course(found or Path(os.environ.get("WORKBOOK_COURSE") or paths.CONTENT))


def editable() -> Course:
    """The current course, for a command that writes to it."""
    course = current()
    if course.root.is_relative_to(paths.PACKAGE):
        raise WorkbookError(f"No {MANIFEST} is here. Go to a course's folder, or make one with `workbook new DIR`.")
    return course


def learners_folder(fall_back: bool = True) -> Path:
    """The folder that holds notebooks/. A copy made by version 0.1.0 has no manifest, and is known by those alone."""
    course = current()
    for folder in _here_and_above():
        if folder == course.root or any((folder / "notebooks" / one.notebook).exists() for one in course.entries):
            return folder
    # Every copy keeps its files in the one home, so from there we cannot tell which copy is meant.
    is_unclear = Path.cwd().is_relative_to(paths.home()) and "WORKBOOK_COURSE" not in os.environ
    if is_unclear or not fall_back or not (course.root / "notebooks").is_dir():
        raise WorkbookError("No workbook notebooks are here. Go to their folder, or make one with `workbook new DIR`.")
    return course.root


def _here_and_above() -> list[Path]:
    """As the shell spells them, so that a link such as my-files still leads back to its course."""
    here, spelt = Path.cwd(), Path(os.environ.get("PWD", ""))
    ways = [spelt, here] if spelt.is_absolute() and spelt.resolve() == here else [here]
    if "WORKBOOK_COURSE" in os.environ:  # a lesson works among its files, and what is above those says nothing
        home = paths.home()
        ways = [way for way in ways if not (way.is_relative_to(home) and "files" in way.relative_to(home).parts)]
    return [folder.resolve() for way in ways for folder in (way, *way.parents)]
