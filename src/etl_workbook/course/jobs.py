"""Match the parameters given to `workbook run` with the lessons that take them, before anything starts."""

from collections.abc import Mapping
from typing import Any

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import solved_edition
from etl_workbook.errors import WorkbookError
from etl_workbook.exercises.exercise import checks_of
from etl_workbook.exercises.parameters import unknown_parameter


def plan(entries: list[Entry], given: Mapping[str, str]) -> dict[Entry, dict[str, Any]]:
    """Each entry's parameters, as values of the right types. Solved runs are strict unless told otherwise."""
    jobs: dict[Entry, dict[str, Any]] = {entry: {"strict": entry.has_solutions} for entry in entries}
    if not given:
        return jobs
    models = {entry: checks_of(entry.slug).Parameters for entry in entries}
    known = list(dict.fromkeys(name for model in models.values() for name in model.model_fields))
    for name in given:
        if name not in known:
            raise WorkbookError(unknown_parameter(name, known))
    for entry, model in models.items():
        own = {name: value for name, value in given.items() if name in model.model_fields}
        jobs[entry] |= model.read(defaults(entry) | own).model_dump(mode="json", include=set(own))
    return jobs


def defaults(entry: Entry) -> dict[str, Any]:
    cell = next(cell for cell in solved_edition(entry).cells if "parameters" in cell.metadata.get("tags", []))
    values: dict[str, Any] = {}
    exec(cell.source, {}, values)
    return values
