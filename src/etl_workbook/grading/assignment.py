"""Read the teacher's file about one assignment: its lessons, points, due date, late policy and overrides."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, NoReturn

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.manifest import parse_toml
from etl_workbook.course.source import read_text
from etl_workbook.errors import WorkbookError

EXAMPLES = {
    "title": 'title = "Week 1"',
    "lessons": 'lessons = ["01", "02"]',
    "due": 'due = "2027-03-01 23:59"',
    "points": "a number from 0 up, such as 2.5",
    "late": "[late], and percent_per_day = 10 below it",
    "percent_per_day": "percent_per_day = 10, from 0 to 100",
    "grace_minutes": "grace_minutes = 15",
    "names": '"name of the file" = "name in the roster"',
    "overrides": "[[overrides]], with two pairs of brackets",
    "student": 'student = "Lee, Ann"',
    "exercise": 'exercise = "survey"',
    "days_late": "days_late = 2",
    "comment": 'comment = "The reason, which the student will read."',
}
ExerciseKey = tuple[Entry, str]
Points = Annotated[float, Field(ge=0, le=100_000, strict=True)]
# A date alone means the end of that day.
Due = Annotated[datetime, BeforeValidator(lambda due: re.sub(r"^([\d-]+)$", r"\1 23:59", str(due)))]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class LatePolicy(Table):
    percent_per_day: float = Field(ge=0, le=100)
    grace_minutes: int = Field(0, ge=0, le=1_000_000)


class Override(Table):
    student: str
    comment: str = Field(min_length=1)
    exercise: str = ""
    points: Points | None = None  # for the exercise, or else for the whole assignment
    due: Due | None = None
    days_late: int | None = Field(None, ge=0)


class Written(Table):
    title: str = Field(min_length=1)
    lessons: list[str] = Field(min_length=1)
    due: Due | None = None
    late: LatePolicy | None = None
    points: dict[str, Points] = {}
    names: dict[str, str] = {}
    overrides: list[Override] = []


@dataclass
class Assignment:
    """With no file: whatever was handed in, for a point an exercise."""

    title: str = ""
    lessons: list[Entry] = field(default_factory=list)
    due: datetime | None = None
    late: LatePolicy | None = None
    points: dict[ExerciseKey, float] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    overrides: list[Override] = field(default_factory=list)
    path: Path = Path()

    def worth(self, entry: Entry, exercise: str) -> float:
        return self.points.get((entry, exercise), 1)

    def worth_of(self, entries: list[Entry]) -> float:
        return sum(self.worth(entry, name) for entry in entries for name in entry.exercises)

    def exercise(self, name: str, *place: str | int) -> ExerciseKey:
        """The one that `survey` or `01.survey` means."""
        everything = {f"{_short(entry)}.{one}": (entry, one) for entry in self.lessons for one in entry.exercises}
        found = [full for full, (_, one) in everything.items() if name in (full, one)]
        if len(found) != 1:
            problem = f"Several lessons have {name!r}." if found else f"These lessons have no exercise {name!r}."
            self.refuse(f"{problem} Choose from: {', '.join(found or everything)}.", *place)
        return everything[found[0]]

    def refuse(self, problem: str, *place: str | int) -> NoReturn:
        raise MistakeInFile(self.path, _line(read_text(self.path), place), problem)


def read_assignment(course: Course, path: Path) -> Assignment:
    assignment = Assignment(path=path)
    written = _written(assignment)
    for name in written.lessons:
        try:
            assignment.lessons += [entry for entry in [course.find(name)] if entry not in assignment.lessons]
        except WorkbookError as error:
            assignment.refuse(str(error), "lessons")
    if written.late and not written.due:
        assignment.refuse(f"A late policy needs a due date. Above the first [table], add {EXAMPLES['due']}.", "late")
    assignment.title, assignment.due, assignment.late = written.title, written.due, written.late
    assignment.names, assignment.overrides = written.names, written.overrides
    assignment.points = {assignment.exercise(name, "points", name): worth for name, worth in written.points.items()}
    for number, override in enumerate(written.overrides):
        _check(assignment, override, number)
    return assignment


def _written(assignment: Assignment) -> Written:
    table = parse_toml(assignment.path, read_text(assignment.path))
    for name in ("points", "names"):
        if isinstance(table.get(name), dict):
            table[name] = dict(_undotted(table[name]))
    try:
        return Written.model_validate(table)
    except ValidationError as error:
        first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")  # a misspelling explains more
        place = first["loc"]
        key = str(place[0] if place[0] in ("points", "names", "lessons") else place[-1])
        example = EXAMPLES.get(key, EXAMPLES.get(str(place[0])))
        if first["type"] == "extra_forbidden":
            models: dict[str | int, type[Table]] = {"late": LatePolicy, "overrides": Override}
            model = models.get(place[0], Written)
            cure = f"It belongs above the first [table]: {example}" if key in Written.model_fields else ""
            cure = cure or f"Choose from: {', '.join(model.model_fields)}"
            assignment.refuse(f"There is no setting `{key}` here. {cure}.", *place)
        problem = "is missing" if first["type"] == "missing" else f"cannot be {first['input']!r}"
        assignment.refuse(f"`{place[-1] if isinstance(place[-1], str) else key}` {problem}. Write {example}.", *place)


def _check(assignment: Assignment, override: Override, number: int) -> None:
    most = assignment.worth_of(assignment.lessons)
    if override.exercise:
        most = assignment.worth(*assignment.exercise(override.exercise, "overrides", number, "exercise"))
    if override.points is None and (override.exercise or (override.due, override.days_late) == (None, None)):
        assignment.refuse("This override changes nothing. Give it `points`, `due` or `days_late`.", "overrides", number)
    if (override.points or 0) > most:
        problem = f"This is worth {most:g} at most. Give fewer points, or raise its worth under [points]."
        assignment.refuse(problem, "overrides", number, "points")


def _short(entry: Entry) -> str:
    return entry.slug.removeprefix("lesson_")


def _undotted(table: Mapping[str, object], start: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads `01.survey = 2` and `tracker.py = 2` as tables within tables."""
    for key, value in table.items():
        yield from _undotted(value, f"{start}{key}.") if isinstance(value, dict) else [(start + key, value)]


def _line(text: str, place: tuple[str | int, ...]) -> int:
    """TOML's parser keeps no line numbers. So each key is looked for below the one before it."""
    lines, line, found = text.split("\n"), 1, []
    for step in place:
        if isinstance(step, str):
            starts = re.compile(rf"""[\s\["']*{re.escape(step)}["'\s]*[=\]]""")
            found = [number for number, own in enumerate(lines, start=1) if number >= line and starts.match(own)]
        line = next(iter(found[step if isinstance(step, int) else 0 :]), line)
    return line
