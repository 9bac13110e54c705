"""Make a lesson's two editions from its one source."""

import hashlib
import json
import re
from collections import Counter
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from etl_workbook.course import markers
from etl_workbook.course.catalog import Entry
from etl_workbook.course.figures import linked_from_notebook
from etl_workbook.course.source import SourceCell
from etl_workbook.files import write_whole

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
NO_DATABASE = re.compile(r"""^database\s*=\s*(""|'')""", re.MULTILINE)


def solved_edition(entry: Entry) -> NotebookNode:
    return stamp(_notebook(entry, [_solved(cell, entry) for cell in entry.cells]), entry, "solved")


def learner_edition(entry: Entry) -> NotebookNode:
    return stamp(_notebook(entry, [_for_learners(cell, entry) for cell in entry.cells]), entry, "learner")


def text_id(kind: str, text: str) -> str:
    """A cell's id comes from the text that learners are given. So it stays as other cells change, and shows an edit."""
    return hashlib.sha256(f"{kind}\n{text.strip()}".encode(errors="replace")).hexdigest()[:12]


def _solved(cell: SourceCell, entry: Entry) -> str:
    text = markers.solved(cell)
    return linked_from_notebook(text, entry) if cell.kind == "markdown" else text


def _for_learners(cell: SourceCell, entry: Entry) -> str:
    text = markers.blanked(cell)
    if cell.kind == "markdown":
        return linked_from_notebook(text, entry)
    return NO_DATABASE.sub(f'database = "{entry.slug}"', text) if "parameters" in cell.tags else text


def _notebook(entry: Entry, texts: list[str]) -> NotebookNode:
    cells = []
    seen: Counter[str] = Counter()
    for cell, text in zip(entry.cells, texts, strict=True):
        name = text_id(cell.kind, _for_learners(cell, entry))
        seen[name] += 1
        metadata = {key: value for key, value in {"exercise": cell.exercise, "tags": list(cell.tags)}.items() if value}
        unrun: dict[str, object] = {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        cells.append({"cell_type": cell.kind, "id": name, "metadata": metadata, "source": text, **unrun})
    return nbformat.from_dict({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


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


def as_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode("utf-8", "backslashreplace")


def write(notebook: NotebookNode, path: Path) -> None:
    write_whole(path, as_bytes(notebook))
