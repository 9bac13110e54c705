"""Estimate from a lesson's source how long a beginner needs for each sitting. docs/lesson-style.md has the method."""

import re

from etl_workbook.course import markers
from etl_workbook.course.catalog import Entry
from etl_workbook.course.figures import figures_in
from etl_workbook.course.sittings import MARK
from etl_workbook.course.source import SourceCell

CLASS_MINUTES = 75
# In seconds.
PROSE_WORD, CODE_WORD, SOLUTION_WORD = 0.6, 3, 5
CODE_CELL, FIGURE, EXERCISE = 15, 60, 60
LINK_TARGET = re.compile(r"\]\(.*?\)")


def minutes_of_sittings(entry: Entry) -> list[int]:
    sittings, is_extra = [0.0], False
    for cell in entry.cells:
        if cell.kind == "code" and MARK.search(cell.text):
            sittings, is_extra = [*sittings, 0.0], False
        is_extra = is_extra or "extras" in cell.tags
        sittings[-1] += 0 if is_extra else _seconds(cell)
    return [round(seconds / 60) for seconds in sittings if seconds]


def describe(entry: Entry) -> str:
    sittings = minutes_of_sittings(entry)
    warning = f", which is over {CLASS_MINUTES} in one sitting" * any(one > CLASS_MINUTES for one in sittings)
    return f"{entry.name}: {' + '.join(map(str, sittings or [0]))} minutes{warning}"


def _seconds(cell: SourceCell) -> float:
    given = markers.blanked(cell)
    if cell.kind == "markdown":
        figures = list(figures_in(given))
        words = len(LINK_TARGET.sub("", given).split()) - sum(len(figure["alt"].split()) for figure in figures)
        return words * PROSE_WORD + len(figures) * FIGURE
    seconds = CODE_CELL + _words(given) * CODE_WORD + given.count("lesson.show(") * FIGURE
    if cell.exercise:
        seconds += EXERCISE + max(_words(markers.solved(cell)) - _words(given), 0) * SOLUTION_WORD
    return seconds


def _words(code: str) -> int:
    """Names, keywords and numbers. Unlike lines, they do not change with the way that the code is laid out."""
    return len(re.findall(r"\w+", code))
