"""Draw a seed for each student that nobody can guess, and whose task is as hard as the others'."""

import secrets
from pathlib import Path

from etl_workbook.course import lesson_code
from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.files import write_whole
from etl_workbook.grading.roster import Roster
from etl_workbook.grading.tables import as_csv

SEEDS = range(10**10, 10**11)  # a spreadsheet would round a longer number
MOST_DRAWS = 10_000


def write_seeds(entry: Entry, roster: Path, out: Path) -> None:
    if out.exists():
        raise WorkbookError(f"{out} is already there, and students may be using its seeds. Name another with --out.")
    if "seed" not in lesson_code.defaults_of(entry):
        raise WorkbookError(f"{entry.label} has no `seed` parameter, so every student has the same task.")
    rows = [[person.id or person.name, person.name, draw(entry)] for person in Roster(roster).people]
    write_whole(out, as_csv([["student", "name", "seed"], *rows]), 0o600)


def draw(entry: Entry) -> int:
    is_fair = lesson_code.parameters_of(entry).is_fair
    for _ in range(MOST_DRAWS):
        if is_fair(seed := secrets.choice(SEEDS)):
            return seed
    raise WorkbookError(f"`is_fair` in {entry.folder / 'checks.py'} refused {MOST_DRAWS:,} seeds in a row. Loosen it.")
