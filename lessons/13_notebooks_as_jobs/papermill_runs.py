"""What papermill takes in and leaves behind, for lesson 13, without starting a kernel."""

import logging
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

# The statuses of a report's cells.
FINISHED = ["completed", "completed", "completed"]
FAILED = ["completed", "failed", "pending"]
KILLED = ["completed", "running", "pending"]


class Notebook(nbformat.NotebookNode):
    """A notebook that feedback shows briefly: each cell's tags, or else its execution count."""

    @classmethod
    def of(cls, cells: list[nbformat.NotebookNode]) -> "Notebook":
        return cls(new_notebook(cells=cells))

    def __repr__(self) -> str:
        if any("tags" in cell.metadata for cell in self.cells):
            return "cells tagged " + ", ".join(str(cell.metadata.get("tags", "nothing")) for cell in self.cells)
        counts = [cell.get("execution_count", "Markdown") if cell.source else "empty" for cell in self.cells]
        return "cells with the counts " + ", ".join(map(str, counts))


def as_papermill_reads(folder: Path, arguments: list[str]) -> dict[str, Any]:
    """What the real command injects. With --prepare-only it starts no kernel."""
    from papermill.cli import papermill  # slow to import

    source, copy = folder / "in.ipynb", folder / "out.ipynb"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=[new_code_cell()], metadata={"kernelspec": kernel}), source)
    # Finding no handler, the command would set up logging for the rest of the learner's session.
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        papermill.main([str(source), str(copy), "--prepare-only", *arguments], standalone_mode=False)
    finally:
        logging.root.removeHandler(silence)
    return dict(nbformat.read(copy, as_version=4).metadata.papermill.get("parameters", {}))


def write_report(folder: Path, day: str, statuses: list[str]) -> None:
    cells = [new_code_cell("laps = 16", metadata={"papermill": {"status": status}}) for status in statuses]
    # papermill heads a failed copy with a note that has no status.
    note = [new_markdown_cell("An Exception was encountered.")] if "failed" in statuses else []
    title = new_markdown_cell("Laps", metadata={"papermill": {"status": "completed"}})
    nbformat.write(new_notebook(cells=[*note, title, *cells]), folder / f"report-{day}.ipynb")
