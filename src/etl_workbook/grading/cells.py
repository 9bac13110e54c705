"""A submission's cells, made ready to run."""

import difflib
import functools
import re
from dataclasses import dataclass, replace

from etl_workbook.course import version_1
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition, text_id
from etl_workbook.grading.names import names_in


@dataclass(frozen=True)
class Cell:
    source: str
    number: int = 0  # among the submission's code cells; 0 for one of the lesson's that was put back
    sets_parameters: bool = False
    is_ours: bool = False  # exactly as the lesson has it, or had it
    is_blank: bool = False  # an exercise's cell, as it was given

    def answers(self, exercise: str) -> bool:
        """Whether it sets out to define this answer. Read as text, because it may not be valid Python."""
        name = re.escape(exercise)
        return bool(re.search(rf"^((def|class) +{name}\b|{name} *[:=]|%%(writefile|sql) +{name}\s)", self.source, re.M))


def cells_to_run(entry: Entry, submitted: list[Cell], parameters: set[str]) -> list[Cell]:
    """All of them, after any deleted cell of the lesson's that they rely on."""
    cells = [_recognised(cell, entry, parameters) for cell in submitted if cell.source.strip()]
    answered = {name for name in entry.exercises if any(cell.answers(name) and not cell.is_ours for cell in cells)}
    # An untouched `...` is no answer, so it does not replace one that was written in a copy above it.
    kept = [cell for cell in cells if not (cell.is_blank and any(map(cell.answers, answered)))]
    restored = _deleted_but_needed(_given_code(entry), kept, parameters | {"lesson", *entry.exercises})
    return [*(_recognised(cell, entry, parameters) for cell in restored), *kept]


def other_name_for(exercise: str, cells: list[Cell], entry: Entry) -> str | None:
    """What the student seems to have called their answer: a like name, or the one defined just above its check."""
    taken = set(entry.exercises).union(*(names_in(source).defined for source in _given_code(entry)))
    own = [sorted(_named_by(cell) - taken) if not cell.is_ours else [] for cell in cells]
    spellings = {name.lower(): name for names in own for name in names}
    if close := difflib.get_close_matches(exercise.lower(), spellings, n=1, cutoff=0.75):
        return spellings[close[0]]
    if not any(cell.answers(exercise) for cell in cells):
        for names, following in zip(own, cells[1:], strict=False):
            if len(names) == 1 and f'lesson.check("{exercise}")' in following.source:
                return names[0]
    return None


def _named_by(cell: Cell) -> set[str]:
    return {*names_in(cell.source).defined, *re.findall(r"\A%%writefile +(\S+)", cell.source)}


def _recognised(cell: Cell, entry: Entry, parameters: set[str]) -> Cell:
    is_ours = text_id("code", cell.source) in _given_ids(entry)
    return replace(
        cell,
        is_ours=is_ours,
        is_blank=is_ours and any(map(cell.answers, entry.exercises)),
        # Some editors drop the tag.
        sets_parameters=cell.sets_parameters or len(names_in(cell.source).defined & parameters) > 1,
    )


@functools.cache
def _given_code(entry: Entry) -> list[str]:
    cells = learner_edition(entry).cells
    return [cell.source for cell in cells if cell.cell_type == "code" and "exercise" not in cell.metadata]


@functools.cache
def _given_ids(entry: Entry) -> set[str]:
    earlier = [one for ids in version_1.earlier_ids(entry).values() for one in ids]
    return {*earlier, *(text_id(cell.cell_type, cell.source) for cell in learner_edition(entry).cells)}


def _deleted_but_needed(given: list[str], cells: list[Cell], provided: set[str]) -> list[Cell]:
    """A student's kernel remembers a cell that was run and then deleted, so their answers may well use it."""
    provided = provided.union(*(names_in(cell.source).defined for cell in cells))
    wanted = {name for cell in cells for name in names_in(cell.source).used} - provided
    restored: list[Cell] = []
    for source in reversed(given):
        if names_in(source).defined & wanted:
            restored.insert(0, Cell(source))
            wanted |= names_in(source).used - provided
    return restored
