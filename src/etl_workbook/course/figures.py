"""The diagrams that a lesson's prose shows, from the folder figures/ beside it."""

import re
from collections.abc import Iterator

from etl_workbook.course.catalog import Entry

# Code comes first, so that a picture's Markdown is left alone where it is only quoted.
CODE_OR_FIGURE = re.compile(
    r"(?P<ticks>`+)(?s:.+?)(?P=ticks)"
    r"|!\[(?P<alt>(?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:\./)?(?P<path>figures/[^)\"\n]*?)(?: \"[^\"]*\")?\)"
)


def figures_in(prose: str) -> Iterator[re.Match[str]]:
    """Each has an `alt` and a `path`."""
    return (found for found in CODE_OR_FIGURE.finditer(prose) if found["path"])


def linked_from_notebook(prose: str, entry: Entry) -> str:
    """Both editions stand as deep in their folders as the lesson does in lessons/, so one path serves both."""
    folder = "../" * (entry.name.count("/") + 1) + f"lessons/{entry.name}/"
    for found in reversed(list(figures_in(prose))):
        prose = prose[: found.end("alt")] + "](" + folder + prose[found.start("path") :]
    return prose
