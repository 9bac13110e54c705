"""Go on with a lesson in a new kernel: run the earlier cells again, where they can harm no table or file."""

import ast
import contextlib
import os
import re
from pathlib import Path

import nbformat
from IPython.core.interactiveshell import InteractiveShell

from etl_workbook.course import catalog, editions, showing
from etl_workbook.course.lesson import Lesson, notebook_shell
from etl_workbook.course.rehearsal import rehearsal
from etl_workbook.errors import WorkbookError

MARK = re.compile(r"^(lesson = )?resume_lesson\(", re.MULTILINE)
SET_UP = re.compile(r"^lesson = start_lesson\(", re.MULTILINE)


def resume_lesson(which: str, sitting: int = 2) -> None:
    """Bring back what the cells above this one defined. It does nothing if they have been run already."""
    shell, entry = notebook_shell(), catalog.current().find(which)
    lesson = shell.user_ns.get("lesson")
    is_started = isinstance(lesson, Lesson) and lesson.entry == entry
    problems = []
    # A run that keeps nothing, such as grading, has no earlier sitting.
    if not is_started or (shell.user_ns["lesson"].parameters.database and _missing_names(shell, entry, sitting)):
        problems = _catch_up(shell, _code_above(_saved_notebook(shell, entry), sitting), is_started)
    advice = "Go on with the next cell." if not problems else "Go on with the next cell, but note:"
    showing.show_note("hint", f"Sitting {sitting} is ready.", advice, "\n".join(problems))


def _catch_up(shell: InteractiveShell, cells: list[str], is_started: bool) -> list[str]:
    set_up = next((place for place, cell in enumerate(cells) if SET_UP.search(cell)), None)
    if set_up is None:
        raise WorkbookError("The set-up cell, with `start_lesson`, is missing from this notebook. Put it back first.")
    with showing.hidden(shell):
        for cell in [] if is_started else cells[: set_up + 1]:
            _run(shell, cell)
    problems: list[str] = []
    with rehearsal(shell.user_ns["lesson"], problems), showing.hidden(shell):
        for cell in cells[set_up + 1 :]:
            try:
                if not MARK.search(cell):
                    _run(shell, cell)
            except Exception as error:
                first_line, reason = cell.strip().partition("\n")[0], str(error).partition("\n")[0]
                problems.append(f"The cell that begins `{first_line}` failed. {type(error).__name__}: {reason}")
    return problems


def _run(shell: InteractiveShell, cell: str) -> None:
    python = shell.transform_cell(cell)
    name = shell.compile.cache(python, raw_code=cell)  # so that a traceback can show these lines later
    exec(compile(python, name, "exec"), shell.user_ns)


def _saved_notebook(shell: InteractiveShell, entry: catalog.Entry) -> nbformat.NotebookNode:
    """The one that this kernel belongs to, where JupyterLab or VS Code says which that is."""
    named = Path(shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    for find in (lambda: named, lambda: catalog.learners_folder() / "notebooks" / entry.notebook):
        with contextlib.suppress(OSError, ValueError, WorkbookError):
            return nbformat.read(find(), as_version=4)
    raise WorkbookError("This notebook's file cannot be found. Run the cells above this one, from the top.")


def _code_above(notebook: nbformat.NotebookNode, sitting: int) -> list[str]:
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    marks = [place for place, cell in enumerate(cells) if MARK.search(cell)]
    if not 2 <= sitting <= len(marks) + 1:
        raise WorkbookError(f"The saved notebook has no sitting {sitting}. Save it, then run this cell again.")
    return cells[: marks[sitting - 2]]


def _missing_names(shell: InteractiveShell, entry: catalog.Entry, sitting: int) -> set[str]:
    """What the lesson's earlier cells always define, and this kernel lacks."""
    names: set[str] = set()
    for cell in _code_above(editions.learner_edition(entry), sitting):
        with contextlib.suppress(SyntaxError):
            for statement in ast.parse(shell.transform_cell(cell)).body:
                match statement:
                    case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                        names.add(name)
                    case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                        names.update(alias.asname or alias.name.partition(".")[0] for alias in aliases)
                    case ast.Delete(targets=targets):
                        names.difference_update(map(ast.unparse, targets))
    return names - set(shell.user_ns)
