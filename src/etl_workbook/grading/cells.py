"""Choose which cells to run for a submission."""

import functools
import re
import symtable
import warnings
from dataclasses import dataclass, replace

from IPython.core.inputtransformer2 import TransformerManager

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition


@dataclass(frozen=True)
class Cell:
    source: str
    number: int = 0  # among the submission's code cells; 0 for one of the lesson's that was put back
    sets_parameters: bool = False
    is_ours: bool = False  # exactly as the lesson has it

    def answers(self, exercise: str) -> bool:
        """Whether it sets out to define this answer. Read as text, because it may not be valid Python."""
        name = re.escape(exercise)
        return bool(re.search(rf"^((def|class) +{name}\b|{name} *[:=]|%%(writefile|sql) +{name}\s)", self.source, re.M))


def cells_to_run(entry: Entry, submitted: list[Cell], parameters: set[str]) -> list[Cell]:
    """All of them, after any deleted cell of the lesson's that they rely on."""
    given, blanks = _lesson_cells(entry)
    answered = {
        name for name in blanks.values() if any(cell.answers(name) and cell.source not in blanks for cell in submitted)
    }
    # An untouched `...` is no answer, so it does not replace one that was written in a copy above it.
    kept = [cell for cell in submitted if cell.source.strip() and blanks.get(cell.source) not in answered]
    return [
        replace(
            cell,
            is_ours=cell.source in given,
            # Some editors drop the tag.
            sets_parameters=cell.sets_parameters or len(defined_names(cell.source) & parameters) > 1,
        )
        for cell in [*_deleted_but_needed(given, kept, parameters | {"lesson"}), *kept]
    ]


@functools.cache
def _lesson_cells(entry: Entry) -> tuple[list[str], dict[str, str]]:
    """The code that the lesson gives, and each blank with its exercise."""
    code = [cell for cell in learner_edition(entry).cells if cell.cell_type == "code"]
    blanks = {cell.source: cell.metadata.exercise for cell in code if "exercise" in cell.metadata}
    return [cell.source for cell in code if cell.source not in blanks], blanks


def _deleted_but_needed(given: list[str], cells: list[Cell], provided: set[str]) -> list[Cell]:
    """A student's kernel remembers a cell that was run and then deleted, so their answers may well use it."""
    provided = provided.union(*(defined_names(cell.source) for cell in cells))
    wanted = {word for cell in cells for word in re.findall(r"\w+", cell.source)} - provided
    restored: list[Cell] = []
    for source in reversed(given):
        if defined_names(source) & wanted:
            restored.insert(0, Cell(source))
            wanted |= set(re.findall(r"\w+", source)) - provided
    return restored


@functools.cache
def defined_names(source: str) -> frozenset[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = symtable.symtable(TransformerManager().transform_cell(source), "cell", "exec").get_symbols()
    except Exception:  # whatever is wrong with the cell, the kernel will report it
        return frozenset()
    return frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported())
