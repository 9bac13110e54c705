"""The one place that reads solutions. A hand-out's sources hold none, and then this says so."""

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition, solved_edition


def solution_of(entry: Entry, exercise: str) -> str | None:
    for blank, solved in zip(learner_edition(entry).cells, solved_edition(entry).cells, strict=True):
        if solved.metadata.get("exercise") == exercise and solved.source != blank.source:
            return solved.source
    return None
