"""The list of lessons and incidents, read from their sources."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from etl_workbook import paths
from etl_workbook.errors import WorkbookError


@dataclass(frozen=True)
class Entry:
    source: Path

    @property
    def name(self) -> str:
        """Such as 01_extract_from_an_api, or incidents/3_namibia_is_missing."""
        return self.source.relative_to(paths.SOURCES).with_suffix("").as_posix()

    @property
    def number(self) -> str:
        return self.source.name.partition("_")[0]

    @property
    def is_incident(self) -> bool:
        return self.source.parent.name == "incidents"

    @property
    def slug(self) -> str:
        """Such as lesson_01 or incident_3: the name of its checks, its database and its folder."""
        return f"{'incident' if self.is_incident else 'lesson'}_{self.number}"

    @property
    def label(self) -> str:
        return self.slug.replace("_", " ").capitalize()

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def title(self) -> str:
        return re.findall(r"^# # (.+)", self.source.read_text(encoding="utf-8"), re.MULTILINE)[0]

    @property
    def has_solutions(self) -> bool:
        """False in a hand-out."""
        return "### BEGIN SOLUTION" in self.source.read_text(encoding="utf-8")

    @property
    def exercises(self) -> list[str]:
        return re.findall(r'^# %% .*exercise="(.+?)"', self.source.read_text(encoding="utf-8"), re.MULTILINE)


def entries() -> list[Entry]:
    """The lessons in order, then the incidents."""
    return [
        Entry(source) for pattern in ("[0-9]*.py", "incidents/*.py") for source in sorted(paths.SOURCES.glob(pattern))
    ]


def find(wanted: str) -> Entry:
    """The entry that a person means by 1, 01, lesson_01, incident_3, extract_from_an_api or a notebook's path."""
    spellings: dict[str, Entry] = {}
    for entry in entries():
        stem = entry.source.stem
        numbers = [] if entry.is_incident else [entry.number, str(int(entry.number))]
        spellings |= dict.fromkeys([entry.slug, stem, stem.partition("_")[2], *numbers], entry)
    key = re.sub(r"[ -]", "_", Path(wanted.strip()).stem.lower())
    if key in spellings:
        return spellings[key]
    close = difflib.get_close_matches(key, [spelling for spelling in spellings if not spelling.isdigit()], n=1)
    guess = f" Did you mean {spellings[close[0]].source.stem}?" if close else ""
    known = ", ".join(entry.slug if entry.is_incident else entry.number for entry in entries())
    raise WorkbookError(f"There is no lesson {wanted!r}.{guess} Choose from: {known}.")


def select(wanted: tuple[str, ...]) -> list[Entry]:
    """The named entries, or all of them."""
    return list(dict.fromkeys(map(find, wanted))) or entries()


def notebooks_folder() -> Path:
    """The learner's notebooks: at or above the current folder, or else in the checkout."""
    for folder in (Path.cwd(), *Path.cwd().parents, paths.CONTENT):
        if any((folder / "notebooks" / entry.notebook).exists() for entry in entries()):
            return folder / "notebooks"
    raise WorkbookError("No workbook notebooks are here. Go to their folder, or make one with `workbook new DIR`.")
