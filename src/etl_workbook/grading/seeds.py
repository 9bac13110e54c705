"""Read the teacher's list of the `seed` parameter that each student was set."""

from pathlib import Path

from etl_workbook.errors import WorkbookError
from etl_workbook.grading.enrolment import Student
from etl_workbook.grading.tables import read_table


def read_seeds(path: Path, students: list[Student]) -> dict[str, str]:
    _, rows = read_table(path, lambda names: {"student", "seed"} <= names)
    given = [(row["student"], row["seed"]) for row in rows if row["student"] and row["seed"]]
    for name, seed in given:
        if not seed.isdecimal():
            raise WorkbookError(f"{path} gives {name!r} the seed {seed!r}. Write a whole number.")
    seeds = {student.name: {seed for name, seed in given if student.is_called(name)} for student in students}
    if twice := [name for name, own in seeds.items() if len(own) > 1]:
        raise WorkbookError(f"{path} gives {twice[0]!r} two different seeds. Keep one.")
    if missing := ", ".join(repr(name) for name, own in seeds.items() if not own):
        raise WorkbookError(
            f"{path} gives no seed for {missing}. It needs the columns student and seed, and a row for each."
        )
    return {name: own.pop() for name, own in seeds.items()}
