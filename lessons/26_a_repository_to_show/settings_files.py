"""Read a learner's YAML as data, without running anything that it describes."""

from pathlib import Path
from typing import Any

import yaml

from etl_workbook.checks import Trial


def read_yaml(trial: Trial, file: Path) -> Any:
    try:
        return yaml.safe_load(file.read_bytes())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)  # and not the line's text, which may hold a password
        where = f"Look near line {mark.line + 2} of the cell." if mark else ""
        trial.fail("The file is not valid YAML. Indent with spaces, and put a space after each `:`.", where)


def entry(data: Any, *path: Any) -> Any:
    """What lies at the end of these keys, or None."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def listed(value: Any) -> list[Any]:
    """Many settings take one value, a list of them, or a dictionary with them as its keys."""
    return list(value) if isinstance(value, list | dict) else [] if value is None else [value]


def variables(value: Any) -> dict[str, str]:
    """Environment variables, given as a dictionary or as a list of NAME=value."""
    if isinstance(value, dict):
        return {name: "" if one is None else str(one) for name, one in value.items()}
    return {name: one for name, _, one in (str(line).partition("=") for line in listed(value))}
