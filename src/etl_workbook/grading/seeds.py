"""Read the teacher's list of the `seed` parameter that each student was set."""

import csv
import unicodedata
from pathlib import Path

from etl_workbook.errors import WorkbookError


def read_seeds(path: Path, students: set[str]) -> dict[str, str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    advice = " The file is not in UTF-8: save it as CSV UTF-8." * ("\N{REPLACEMENT CHARACTER}" in text)
    seeds: dict[str, str] = {}
    for row in _rows(text):
        student, seed = row.get("student", ""), row.get("seed", "")
        if not (student and seed):
            continue
        if not seed.isdecimal():
            raise WorkbookError(f"{path} gives {student!r} the seed {seed!r}. Write a whole number.")
        if seeds.setdefault(_key(student), seed) != seed:
            raise WorkbookError(f"{path} gives {student!r} two different seeds. Keep one.")
    if missing := sorted(student for student in students if _key(student) not in seeds):
        names = ", ".join(map(repr, missing))
        raise WorkbookError(
            f"{path} gives no seed for {names}. It needs the columns student and seed, and a row for each.{advice}"
        )
    return {student: seeds[_key(student)] for student in students}


def _rows(text: str) -> list[dict[str, str]]:
    """Those below the header, which may itself stand below a title."""
    for delimiter in ",;\t":
        rows = ([value.strip() for value in row] for row in csv.reader(text.splitlines(), delimiter=delimiter))
        for row in rows:
            header = [name.lower() for name in row]
            if {"student", "seed"} <= set(header):
                return [dict(zip(header, values, strict=False)) for values in rows]
    return []


def _key(student: str) -> str:
    """A Mac spells accents in file names its own way, and grades.csv puts ' before a name like a formula."""
    return unicodedata.normalize("NFC", student).casefold().removeprefix("'")
