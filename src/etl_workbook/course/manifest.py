"""Read course.toml: the course's title, its parts, the order of the lessons and what each needs."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NoReturn

from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.source import read_text

MANIFEST = "course.toml"
FOLDER = re.compile(r"(?:([a-z]{1,10})/)?(\d{1,3})_[a-z0-9_]+")
FOLDER_RULE = "Name it with a number and small letters, digits and underscores, such as 07_joins or projects/2_weather."
ID = re.compile(r"[a-z0-9][a-z0-9-]{0,59}")
KINDS = {str: "text in quotes", list: "a list in [ ]", dict: "a table", bool: "true or false"}


@dataclass(frozen=True)
class Listing:
    folder: str
    needs: list[str] = field(default_factory=list)  # packages, programs or server features, without which it is skipped
    files: list[str] = field(default_factory=list)  # outside its folder, which a hand-out must hold too

    @property
    def slug(self) -> str:
        """Such as lesson_07, or project_2 for projects/2_weather: the name of its database, files and progress."""
        group, _, name = self.folder.rpartition("/")
        return f"{group.removesuffix('s') or 'lesson'}_{name.partition('_')[0]}"

    @property
    def place(self) -> tuple[str, int]:
        """What no two lessons may share, and by which a new one is sorted in."""
        kind, _, number = self.slug.partition("_")
        return kind, int(number)


@dataclass(frozen=True)
class Part:
    title: str
    lessons: list[Listing]
    in_order: bool = True  # False where one of its lessons does not lead to the next
    id: str = ""  # for lessons added to somebody else's course, which keep their state apart from it


@dataclass(frozen=True)
class Manifest:
    id: str
    title: str
    parts: list[Part] = field(default_factory=list)
    cures: dict[str, str] = field(default_factory=dict)  # how to get each thing that a lesson needs


def read_manifest(root: Path) -> Manifest:
    return _Reader(root).manifest()


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = int(found[1]) if (found := re.search(r"line (\d+)", str(error))) else text.count("\n")
        cure = "Look for a missing quote, comma or bracket, here or just above."
        raise MistakeInFile(path, line, f"{str(error).partition(' (at ')[0]}. {cure}") from None


class _Reader:
    """By hand, since importing Pydantic would double the time of `workbook progress`."""

    def __init__(self, root: Path) -> None:
        self.root, self.path = root, root / MANIFEST
        self.text = read_text(self.path)
        self.folders: dict[tuple[str, int], str] = {}

    def manifest(self) -> Manifest:
        table = parse_toml(self.path, self.text)
        self.require(table, "", {"id": str, "title": str}, {"parts": list, "cures": dict})
        return Manifest(table["id"], table["title"], [*map(self.part, table.get("parts", []))], table.get("cures", {}))

    def part(self, table: Any) -> Part:
        self.require(table, "parts", {"title": str, "lessons": list}, {"in_order": bool, "id": str})
        return Part(**table | {"lessons": [self.listing(one) for one in table["lessons"]]})

    def listing(self, given: Any) -> Listing:
        table = {"folder": given} if isinstance(given, str) else given
        self.require(table, "lessons", {"folder": str}, {"needs": list, "files": list})
        listing, folder = Listing(**table), table["folder"]
        if not FOLDER.fullmatch(folder):
            self.refuse(folder, f"A lesson cannot be called {folder!r}. {FOLDER_RULE}")
        if not (self.root / "lessons" / folder).is_dir():
            self.refuse(folder, f"There is no folder lessons/{folder}. Correct its name here, or remove it.")
        if listing.place in self.folders:
            self.refuse(folder, f"{self.folders[listing.place]} has this number already. Give each lesson its own.")
        self.folders[listing.place] = folder
        if not all(isinstance(name, str) for name in listing.needs + listing.files):
            self.refuse(folder, "Write each of `needs` and `files` in quotes.")
        for name in listing.files:
            if PurePosixPath(name).is_absolute() or ".." in name or ":" in name:
                self.refuse(name, f"{name} is outside the course. Give a path from this folder, such as data/a.csv.")
        return listing

    def require(self, table: Any, where: str, required: dict[str, type], optional: dict[str, type]) -> None:
        known = required | optional
        if not isinstance(table, dict):
            self.refuse(where, f"Each of the `{where}` should be a table with: {', '.join(known)}.")
        for key, value in table.items():
            if key not in known:
                self.refuse(key, f"There is no setting `{key}` here. Choose from: {', '.join(known)}.")
            if not isinstance(value, known[key]):
                self.refuse(f"{key} = {value}" if f"{key} = {value}" in self.text else key, _should_be(key, known))
        for key in required.keys() - table.keys():
            self.refuse(where, f"`{key}` is missing. Add it: {_should_be(key, known)}")
        if "id" in table and not ID.fullmatch(table["id"]):
            self.refuse(table["id"], "An `id` is up to 60 small letters, digits and hyphens, such as chemistry-2027.")

    def refuse(self, words: str, problem: str) -> NoReturn:
        """TOML's parser keeps no line numbers, so the line is the last one that holds these words."""
        lines = enumerate(self.text.split("\n"), start=1)
        found = [number for number, line in lines if words and words in line and not line.lstrip().startswith("#")]
        raise MistakeInFile(self.path, found[-1] if found else 1, problem)


def _should_be(key: str, known: dict[str, type]) -> str:
    return f"`{key}` should be {KINDS[known[key]]}."
