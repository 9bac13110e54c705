"""Say why a check found no answer: it was not written, was not run, failed, or has another name."""

import difflib
import os
import re

from IPython.core.interactiveshell import InteractiveShell

from etl_workbook.course import markers, saved_notebook
from etl_workbook.course.catalog import Entry

DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *(?::[^=\n]+)?=(?!=)|%%(?:sql|writefile) +(\w\S*))", re.M)
RUN_IT = "Click in its cell and press Shift+Enter, then run this check again."

# The text of each cell that this kernel has run, and whether it ended without an error.
cells_run: dict[str, bool] = {}


def reason(shell: InteractiveShell, entry: Entry, name: str) -> str:
    """Nothing, if the usual advice to replace the `...` fits."""
    written = _written(shell, entry, name)
    for code in (code for code in reversed(written) if name in _names(code)):
        if code not in cells_run:
            return f"You have written `{name}`, but have not run it. {RUN_IT}"
        if not cells_run[code]:
            return f"The cell with `{name}` stopped with an error. Fix that, run the cell, then run this check again."
    given = {name for cell in entry.cells for name in _names(markers.blanked(cell))}
    in_its_cell = [other for code in written if name not in _names(code) for other in _names(code)]
    anywhere = [other for other in [*shell.user_ns, *os.listdir()] if other not in given]
    others = difflib.get_close_matches(name, [other for other in in_its_cell if other not in given], 1, cutoff=0)
    if others := others or [other for other in anywhere if _is_nearly(name, other)]:
        return f"The check looks for `{name}`, and you wrote `{others[0]}`. Correct the name, and run both cells again."
    if name.endswith((".sql", ".yml", ".yaml")):
        return f"Write the file under the line `%%writefile {name}`, run that cell, then run this one again."
    is_sql = any(cell.exercise == name and cell.text.startswith("%%sql") for cell in entry.cells)
    return f"Write your SQL under the line `%%sql {name}`, run that cell, then run this one again." * is_sql


def reminder(shell: InteractiveShell, entry: Entry, name: str) -> str:
    """For a verdict on an answer that has been edited since it was run."""
    written = [code for code in _written(shell, entry, name) if name in _names(code)]
    is_stale = len(written) == 1 and written[0] not in cells_run and not written[0].startswith("%%writefile")
    return f"This verdict is for the answer that you last ran, which is not the one now saved. {RUN_IT} " * is_stale


def _written(shell: InteractiveShell, entry: Entry, name: str) -> list[str]:
    """The saved cells that were meant for this exercise, apart from its blank."""
    blank = next(markers.blanked(cell) for cell in entry.cells if cell.exercise == name)
    path = saved_notebook.own_file(shell)
    cells = saved_notebook.cells_in(path) if path else []
    if not any(cell.exercise in entry.exercises for cell in cells):  # a notebook that started this one, as a job
        return []
    theirs = [cell.code.strip() for cell in cells if cell.exercise == name or name in _names(cell.code)]
    return [code for code in theirs if code != blank.strip()]


def _names(code: str) -> list[str]:
    return ["".join(groups) for groups in DEFINITION.findall(code)]


def _is_nearly(name: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, name.lower(), other.lower()).ratio() >= 0.85
