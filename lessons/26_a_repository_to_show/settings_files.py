"""Read a learner's YAML as data, without running anything that it describes."""

from pathlib import Path
from typing import Any

import yaml

from etl_workbook.checks import Trial


class RepeatedKeyError(Exception):
    pass


class StrictLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two entries with one name, but Compose and GitHub refuse such a file."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                raise RepeatedKeyError(f"`{key.value}` comes again on line {key.start_mark.line + 2} of the cell.")
        return node


def read_yaml(trial: Trial, file: Path) -> Any:
    try:
        return yaml.load(file.read_bytes(), StrictLoader)
    except RepeatedKeyError as error:
        advice = "Look at the indentation, and start each item of a list with its own `-`."
        trial.fail(f"One YAML dictionary has two entries with the same name. {advice}", str(error))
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
