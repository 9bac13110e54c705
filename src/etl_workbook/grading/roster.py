"""Read the class list, as a platform exports it, and find whose a file is."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import dateutil.parser

from etl_workbook.errors import WorkbookError
from etl_workbook.grading.students import Owner
from etl_workbook.grading.tables import Row, read_table, spelling

# The columns by which each export is known. The first is what the platform calls a student.
EXPORTS = [
    ("Canvas", ["id", "student", "section"]),
    ("Canvas", ["id", "lastname", "firstname", "section"]),
    ("Moodle", ["identifier", "grade", "last modified (grade)"]),
    ("Blackboard", ["username", "last name", "first name"]),
    ("GitHub Classroom", ["github_username", "identifier"]),
    ("", ["student"]),
]
NAMES = [["student"], ["full name"], ["lastname", "firstname"], ["last name", "first name"], ["identifier"]]
OTHER_NAMES = ["sis user id", "sis login id", "student id", "id number", "email address", "email", "name"]


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    row: Row = field(compare=False)

    @property
    def spellings(self) -> set[str]:
        last, _, first = self.name.partition(", ")
        names = [self.id, self.name, f"{first} {last}", *(self.row.get(column, "") for column in OTHER_NAMES)]
        return {spelling(name) for name in names if name}

    @property
    def handed_in(self) -> datetime | None:
        return _moodle_time(self.row.get("last modified (submission)", ""))

    @property
    def extension(self) -> datetime | None:
        return _moodle_time(self.row.get("status", "").partition("Extension granted until:")[2].partition(" -")[0])


class Roster:
    def __init__(self, path: Path) -> None:
        self.header, self.rows = read_table(path, lambda names: any(names >= set(known) for _, known in EXPORTS))
        names = {name.lower() for name in self.header}
        self.platform, columns = next((export for export in EXPORTS if names >= set(export[1])), ("", [""]))
        people = [person for row in self.rows if (person := self._person(row, columns[0]))]
        if not people:
            raise WorkbookError(
                f"{path} is not a roster that we know, or lists nobody. Give Canvas's gradebook export, Moodle's "
                "grading worksheet, Blackboard's Grade Center download or GitHub Classroom's roster, in English, "
                "or a CSV file with a column `student`."
            )
        self.people = list(dict.fromkeys(people))
        if twice := [key for key, count in Counter(one.id for one in self.people if one.id).items() if count > 1]:
            raise WorkbookError(
                f"{path} gives the id {twice[0]!r} to two students. A spreadsheet may have rounded it. "
                "Download the file again, and use it without saving it."
            )
        self._by_id = {spelling(person.id): person for person in self.people if person.id}
        self._by_spelling: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            for name in person.spellings:
                self._by_spelling[name].append(person)

    def _person(self, row: Row, id_column: str) -> Person | None:
        columns = next(columns for columns in NAMES if row.keys() >= set(columns))
        name, own_id = ", ".join(filter(None, map(row.get, columns))), row[id_column]
        if self.platform == "Moodle":
            own_id = re.sub(r"\D", "", own_id)  # of "Participant 311"
        # Canvas has rows about the assignments, and a student for teachers to try things with.
        if self.platform == "Canvas" and (not own_id or name in ("Student, Test", "Test Student")):
            return None
        return Person(own_id, name or own_id, row) if name or own_id else None

    def knows(self, owner: Owner) -> bool:
        return bool(self._readings(owner))

    def people_of(self, owners: list[Owner]) -> dict[Owner, Person]:
        """Only the title that most names start with counts, or `week-1-mary-ann` could be taken for `ann`."""
        readings = {owner: self._readings(owner) for owner in owners}
        titles = Counter(title for found in readings.values() for title in found if title)
        usual = min(titles, key=lambda title: (-titles[title], len(title)), default="")
        return {owner: person for owner, found in readings.items() if (person := found.get("") or found.get(usual))}

    def _readings(self, owner: Owner) -> dict[str, Person]:
        """Who it could be, for each title of an assignment that its name could start with."""
        named = owner.platform
        if named and named.platform == self.platform != "Blackboard":
            person = self._by_id.get(named.id)
            is_theirs = person and (self.platform == "Moodle" or _shares_a_word(named.name, person.name))
            return {"": person} if person and is_theirs else {}
        name = spelling(named.id if named and named.platform == "Blackboard" else owner.name)
        if len(same := self._by_spelling.get(name, [])) == 1:
            return {"": same[0]}
        if self.platform not in ("Blackboard", "GitHub Classroom"):
            return {}
        ends = [mark.end() for mark in re.finditer("_" if self.platform == "Blackboard" else "-", name)]
        return {name[:end]: self._by_id[name[end:]] for end in ends if name[end:] in self._by_id}


def _shares_a_word(in_a_file_name: str, name: str) -> bool:
    """The 101 of `cs_101_2026_ann` could be somebody's number by chance."""
    squeezed, words = (re.sub(r"[^\w ]", "", unicodedata.normalize("NFKD", text)) for text in (in_a_file_name, name))
    return any(word in squeezed.lower() for word in words.lower().split() if len(word) > 1 or not word.isascii())


def _moodle_time(text: str) -> datetime | None:
    """Such as "Monday, 2 March 2026, 9:15 AM". Without the month's name, day and month could change places."""
    try:
        return dateutil.parser.parse(text) if re.search(r"[A-Z][a-z]{2}.* \d{4}", text) else None
    except (ValueError, OverflowError):
        return None
