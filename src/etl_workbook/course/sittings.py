"""Go on with a lesson in a new kernel: run the earlier cells again, where they can harm no table or file."""

import ast
import contextlib
import re
from collections.abc import Iterator

from IPython.core.interactiveshell import InteractiveShell

from etl_workbook.checks.checker import Result
from etl_workbook.course import catalog, markers, progress, saved_notebook, showing, untried, workspace
from etl_workbook.course.lesson import Lesson, notebook_shell
from etl_workbook.course.saved_notebook import SavedCell
from etl_workbook.course.table_overview import table_names
from etl_workbook.errors import WorkbookError

MARK = re.compile(r"^resume_lesson\(", re.MULTILINE)
SET_UP = re.compile(r"^lesson = start_lesson\(", re.MULTILINE)


def resume_lesson(which: str, sitting: int = 2) -> None:
    """Bring back what the cells above this one defined. It does nothing if they have been run already."""
    shell, entry = notebook_shell(), catalog.current().find(which)
    lesson, problems = _running(shell, entry), []
    # A run that keeps nothing, such as grading, has no earlier sitting.
    if not lesson or (lesson.parameters.database and _missing_names(shell, entry, sitting)):
        problems = _run_again(shell, entry, _above_mark([cell.code for cell in _saved_cells(shell, entry)], sitting))
    advice = "Go on with the next cell." if not problems else "Go on with the next cell, but note:"
    showing.show_note("hint", f"Sitting {sitting} is ready.", advice, "\n".join(problems))


def catch_up(which: str, cell_id: str) -> str:
    """The same from any cell, for JupyterLab's Catch up button. It returns what went wrong on the way."""
    shell, entry = notebook_shell(), catalog.current().find(which)
    cells = _saved_cells(shell, entry)
    above = [cell.code for cell in cells[: [cell.id for cell in cells].index(cell_id)]]
    return "\n".join(_run_again(shell, entry, above)) if any(map(SET_UP.search, above)) else ""


def _running(shell: InteractiveShell, entry: catalog.Entry) -> Lesson | None:
    lesson = shell.user_ns.get("lesson")
    return lesson if isinstance(lesson, Lesson) and lesson.entry == entry else None


def _run_again(shell: InteractiveShell, entry: catalog.Entry, cells: list[str]) -> list[str]:
    set_up = next((place for place, cell in enumerate(cells) if SET_UP.search(cell)), None)
    if set_up is None:
        raise WorkbookError("The set-up cell, with `start_lesson`, is missing from this notebook. Put it back first.")
    with showing.hidden(shell):
        # Parameters that are set already may be papermill's, which the saved notebook lacks.
        for cell in cells[set_up if _running(shell, entry) else 0 : set_up + 1]:
            _run(shell, cell)
    problems: list[str] = []
    with _rehearsal(shell.user_ns["lesson"], problems), showing.hidden(shell):
        for cell in cells[set_up + 1 :]:
            try:
                if not (MARK.search(cell) or SET_UP.search(cell)):
                    _run(shell, cell)
            except Exception as error:
                first_line, reason = cell.strip().partition("\n")[0], str(error).partition("\n")[0]
                problems.append(f"The cell that begins `{first_line}` failed. {type(error).__name__}: {reason}")
    return problems


@contextlib.contextmanager
def _rehearsal(lesson: Lesson, problems: list[str]) -> Iterator[None]:
    """Leave the learner's tables and files as they were. If they have no tables yet, the new ones are kept."""
    theirs = table_names(lesson.database_url)
    verdicts = progress.verdicts(lesson.entry)
    lesson.results |= {name: Result("right") for name, verdict in verdicts.items() if verdict == "right"}
    vars(lesson)["check"] = lambda name: None
    try:
        with workspace.set_aside(lesson.server_url, lesson.database_url, lesson.folder, with_tables=bool(theirs)):
            yield
            lacking = table_names(lesson.database_url) - theirs
    finally:
        del vars(lesson)["check"]
    if theirs and lacking:
        problems.append(f"The cells above make tables that you lack: {', '.join(sorted(lacking))}.")
        problems.append("If a later cell needs them, run the notebook from the top.")


def _run(shell: InteractiveShell, cell: str) -> None:
    untried.cells_run[cell.strip()] = False
    python = shell.transform_cell(cell)
    name = shell.compile.cache(python, raw_code=cell)  # so that a traceback can show these lines later
    exec(compile(python, name, "exec"), shell.user_ns)
    untried.cells_run[cell.strip()] = True


def _saved_cells(shell: InteractiveShell, entry: catalog.Entry) -> list[SavedCell]:
    path = saved_notebook.own_file(shell) or catalog.learners_folder() / "notebooks" / entry.notebook
    return saved_notebook.cells_in(path)


def _above_mark(cells: list[str], sitting: int) -> list[str]:
    marks = [place for place, cell in enumerate(cells) if MARK.search(cell)]
    if not 2 <= sitting <= len(marks) + 1:
        raise WorkbookError(f"The saved notebook has no sitting {sitting}. Save it, or run it from the top.")
    return cells[: marks[sitting - 2]]


def _missing_names(shell: InteractiveShell, entry: catalog.Entry, sitting: int) -> set[str]:
    """What the lesson's earlier cells always define, and this kernel lacks."""
    names: set[str] = set()
    given = [markers.solved(cell) for cell in entry.cells if cell.kind == "code" and not cell.exercise]
    for cell in _above_mark(given, sitting):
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
