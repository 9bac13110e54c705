"""Make a lesson's two editions from its one source."""

import hashlib
import json
import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from etl_workbook.course.catalog import Entry

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION(\n|\Z)", re.MULTILINE | re.DOTALL)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def solved_edition(entry: Entry) -> NotebookNode:
    notebook = _read(entry)
    for cell in notebook.cells:
        cell.source = SOLUTION.sub(r"\2", cell.source).rstrip("\n")
    return stamp(notebook, entry, "solved")


def learner_edition(entry: Entry) -> NotebookNode:
    notebook = _read(entry)
    for cell in notebook.cells:
        cell.source = blank(cell.source, cell.metadata.get("exercise", ""))
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = cell.source.replace('database = ""', f'database = "{entry.slug}"')
    return stamp(notebook, entry, "learner")


def blank(code: str, exercise: str) -> str:
    """The code with `...` for each solution. Where the answer is a variable, its name stays."""

    def placeholder(match: re.Match[str]) -> str:
        assigned = re.search(rf"^{re.escape(exercise)} = ", match[2], re.MULTILINE)
        return f"{match[1]}{assigned[0] if assigned else ''}...  # your code here{match[3]}"

    return SOLUTION.sub(placeholder, code)


def _read(entry: Entry) -> NotebookNode:
    notebook = jupytext.reads(entry.source.read_text(encoding="utf-8"), fmt="py:percent")
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # random ids would change every file at every build
        cell.metadata = {key: value for key, value in cell.metadata.items() if key in ("tags", "exercise")}
    return notebook


def stamp(notebook: NotebookNode, entry: Entry, edition: str) -> NotebookNode:
    """Record what the notebook is, and a fingerprint by which a later edit shows."""
    notebook.metadata = nbformat.from_dict(
        {
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "workbook": {"lesson": entry.slug, "edition": edition, "fingerprint": fingerprint(notebook)},
        }
    )
    return notebook


def fingerprint(notebook: NotebookNode) -> str:
    cells = [[cell.cell_type, cell.source, cell.metadata.get("tags", [])] for cell in notebook.cells]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def read_if_ours(path: Path, edition: str) -> NotebookNode | None:
    """The notebook at this path, if we wrote it as this edition and nobody has worked in it since."""
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
        stamped = notebook.metadata.workbook
        was_run = edition == "learner" and any(cell.get("execution_count") for cell in notebook.cells)
        untouched = stamped.edition == edition and stamped.fingerprint == fingerprint(notebook) and not was_run
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        return None
    return notebook if untouched else None


def write(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
