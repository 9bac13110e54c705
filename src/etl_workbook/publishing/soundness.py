"""Find an author's mistakes before anything runs, and say where in the source a run failed."""

import re
from xml.etree import ElementTree

from nbformat import NotebookNode

from etl_workbook.course import lesson_code
from etl_workbook.course.authoring import MistakeInFile
from etl_workbook.course.catalog import Entry
from etl_workbook.course.delivery import files_under
from etl_workbook.course.editions import solved_edition
from etl_workbook.course.figures import figures_in
from etl_workbook.course.judging import CHECK_MODULES
from etl_workbook.course.source import SourceCell, line_of
from etl_workbook.errors import WorkbookError

SVG = "http://www.w3.org/2000/svg"


def require_sound(entry: Entry) -> None:
    model, defaults = lesson_code.parameters_of(entry), lesson_code.defaults_of(entry)
    try:
        model.read({name: value for name, value in defaults.items() if name in model.model_fields})
    except WorkbookError as error:
        problem = str(error).replace("run the parameters cell first, and check its spelling there", "set it here")
        raise MistakeInFile(entry.source, entry.parameters_cell.line, problem) from None
    _require_set_up(entry)
    _require_figures(entry)
    checked: set[str] = set()
    for module in CHECK_MODULES:
        for name in lesson_code.exercises_of(entry, module):
            checked.add(name)
            if name not in entry.exercises:
                path = entry.folder / f"{module}.py"
                cure = f'Correct its name, or start the answer\'s cell in lesson.py with `# %% exercise="{name}"`.'
                raise MistakeInFile(path, line_of(path, name), f"The lesson has no exercise {name}. {cure}")
    cells = [cell for cell in entry.cells if cell.exercise]
    for place, cell in enumerate(cells):
        if problem := _problem(entry, cell, checked, entry.exercises[:place]):
            raise MistakeInFile(entry.source, cell.line - 1, problem)


def _require_set_up(entry: Entry) -> None:
    call = f'lesson = start_lesson("{entry.folder.name}")'
    for cell in entry.cells:
        if cell.kind == "code" and (named := re.search(r"""start_lesson\(["'](.*?)["']\)""", cell.text)):
            try:
                if entry.course.find(named[1]) == entry:
                    return
            except WorkbookError:
                pass
            raise MistakeInFile(
                entry.source, line_of(entry.source, named[0]), f"That is another lesson. Write `{call}`."
            )
    raise MistakeInFile(entry.source, entry.parameters_cell.line, f"Add a cell below this one, with `{call}`.")


def _require_figures(entry: Entry) -> None:
    for cell in entry.cells:
        for figure in figures_in(cell.text) if cell.kind == "markdown" else ():
            if problem := _figure_problem(entry, figure["path"], figure["alt"]):
                raise MistakeInFile(entry.source, cell.line + cell.text.count("\n", 0, figure.start()), problem)


def _figure_problem(entry: Entry, name: str, alt: str) -> str:
    if not re.fullmatch(r"figures(/\w[\w.-]*)+", name):
        return f"A link cannot lead to {name}. Name the file with letters, digits, hyphens and underscores."
    # By the folder's listing, since a name in the wrong case is found on some computers only.
    if name not in {path.relative_to(entry.folder).as_posix() for path in files_under(entry.folder / "figures")}:
        return f"There is no {name} in the lesson's folder. Add the file, or correct its name here."
    if not alt.strip():
        return f"{name} has no alt text. Say between the square brackets what it shows, for those who cannot see it."
    try:
        if name.lower().endswith(".svg") and ElementTree.parse(entry.folder / name).getroot().tag != f"{{{SVG}}}svg":
            return f'A browser would not draw {name}. Start it with <svg xmlns="{SVG}">.'
    except ElementTree.ParseError as error:
        return f"A browser would not draw {name}: {error}. Close every tag, and write & as &amp; and < as &lt;."
    return ""


def _problem(entry: Entry, cell: SourceCell, checked: set[str], earlier: list[str]) -> str:
    name = cell.exercise
    if name in earlier:
        return f"Two exercises are called {name}. Rename one."
    if name not in cell.text:
        return f"This cell does not define {name}. An exercise has the name of what the learner defines."
    if name not in checked and entry.has_solutions:  # a hand-out lacks the checks that are kept for grading
        return f"{name} has no check. Add one of that name to checks.py, or to hidden_checks.py."
    if not any(re.search(rf"""lesson\.check\(["']?{re.escape(name)}["']?\)""", other.text) for other in entry.cells):
        return f'Learners cannot check {name}. Add a cell below it, with `lesson.check("{name}")`.'
    return ""


def describe_failure(entry: Entry, notebook: NotebookNode, reason: str) -> str:
    """Name the line of lesson.py at which the cell that failed begins."""
    lines = {made.id: cell.line for made, cell in zip(solved_edition(entry).cells, entry.cells, strict=True)}
    for cell in notebook.cells:
        if any(output.output_type == "error" for output in cell.get("outputs", [])) and cell.id in lines:
            error = reason.partition("\n")[2]
            return str(
                MistakeInFile(entry.source, lines[cell.id], f"The cell that starts here failed. Fix it.\n{error}")
            )
    return str(MistakeInFile(entry.source, 0, reason))
