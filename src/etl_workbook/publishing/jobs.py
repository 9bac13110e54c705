"""Match the parameters given to `workbook run` with the lessons that take them, before anything starts."""

from collections.abc import Mapping
from typing import Any

from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError


def plan(entries: list[Entry], given: Mapping[str, str]) -> dict[Entry, dict[str, Any]]:
    """Each entry's parameters, as values of the right types. Solved runs are strict unless told otherwise."""
    jobs: dict[Entry, dict[str, Any]] = {entry: {"strict": entry.has_solutions} for entry in entries}
    if not given:
        return jobs
    # Here, since they take half a second to import.
    from etl_workbook.checks.parameters import unknown_parameter
    from etl_workbook.course.lesson_code import defaults_of, parameters_of

    models = {entry: parameters_of(entry) for entry in entries}
    known = list(dict.fromkeys(name for model in models.values() for name in model.model_fields))
    for name in given:
        if name not in known:
            raise WorkbookError(unknown_parameter(name, known))
    for entry, model in models.items():
        own = {name: value for name, value in given.items() if name in model.model_fields}
        jobs[entry] |= model.read(defaults_of(entry) | own).model_dump(mode="json", include=set(own))
    return jobs
