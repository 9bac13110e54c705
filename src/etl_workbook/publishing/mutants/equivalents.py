"""Read a lesson's equivalents.toml: the findings that its author has explained."""

import json
import tomllib
from pathlib import Path

from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.course.source import line_of, read_text

FILE = "equivalents.toml"


def path_of(entry: Entry) -> Path:
    return entry.folder / FILE


def read(entry: Entry) -> dict[str, dict[str, str]]:
    """For each exercise, the reason under each name."""
    path = path_of(entry)
    try:
        tables = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise MistakeInFile(path, 0, f"This is not TOML: {error}. Correct that line.") from None
    for exercise, reasons in tables.items():
        if exercise not in entry.exercises or not isinstance(reasons, dict):
            cure = f"Put each entry under one of: {', '.join(map(heading, entry.exercises))}."
            raise MistakeInFile(path, line_of(path, exercise), f"There is no exercise {exercise}. {cure}")
        for name, reason in reasons.items():
            if not isinstance(reason, str) or not reason.strip():
                raise mistake_at(entry, name, "This entry has no reason. Write one between its last two quotes.")
    return tables


def mistake_at(entry: Entry, name: str, problem: str) -> MistakeInFile:
    return MistakeInFile(path_of(entry), line_of(path_of(entry), _quoted(name)[1:-1]), problem)


def heading(exercise: str) -> str:
    return f"[{exercise if exercise.isidentifier() else _quoted(exercise)}]"


def line_to_paste(name: str) -> str:
    return f'{_quoted(name)} = ""'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
