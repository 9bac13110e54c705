"""Time what a learner waits for: a set-up cell, the checks, and the whole workbook.

Usage: python benchmarks/course.py [setup] [run]    (default: both)
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat
from timing import print_table, process, seconds

from etl_workbook import paths, postgres
from etl_workbook.course import catalog
from etl_workbook.course.editions import learner_edition
from etl_workbook.publishing.execution import execute

WORKBOOK = [sys.executable, "-m", "etl_workbook"]
IMPORTS = "import pandas, sqlalchemy, matplotlib.pyplot"


def last_cell_seconds(entry: catalog.Entry, replacement: str | None) -> float:
    """In a fresh kernel, the time of the lesson's set-up cell, or of other code in its place."""
    notebook = learner_edition(entry)
    parameters = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    notebook.cells = [parameters, next(cell for cell in notebook.cells if "start_lesson(" in cell.source)]
    notebook.cells[1].source = replacement or notebook.cells[1].source
    notebook, failure = execute(notebook, {})
    assert not failure, failure
    return notebook.cells[-1].metadata.seconds


def setup() -> None:
    rows = []
    for entry in catalog.current().entries:
        pairs = [(last_cell_seconds(entry, None), last_cell_seconds(entry, IMPORTS)) for _ in range(3)]
        ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
        rows.append([entry.label, ours, theirs, ours / theirs])
    print_table(["set-up cell of", "seconds", f"`{IMPORTS}`", "ratio"], rows)


def run() -> None:
    rows, checks = [], []
    with tempfile.TemporaryDirectory() as folder:
        ours = seconds(lambda: process([*WORKBOOK, "run", "--out", Path(folder, "runs")]))
        for entry in catalog.current().entries:
            out = Path(folder, "out.ipynb")
            taken = process([sys.executable, "-m", "papermill", paths.SOLUTIONS / entry.notebook, out]).seconds
            cells = nbformat.read(out, as_version=4).cells
            own = [cell.metadata.papermill.duration for cell in cells if cell.source.startswith("lesson.check(")]
            rows.append([entry.label, taken, max(own)])
            checks += own
    print_table(["notebook", "papermill, seconds", "slowest check, seconds"], rows)
    in_turn = sum(row[1] for row in rows)
    print_table(
        ["`workbook run`, seconds", "papermill in turn, seconds", "ratio", f"median of {len(checks)} checks, seconds"],
        [[ours, in_turn, in_turn / ours, statistics.median(checks)]],
    )


def main() -> None:
    parts = {part.__name__: part for part in (setup, run)}
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("WORKBOOK_DATABASE_URL", None)
        os.environ["WORKBOOK_HOME"] = home
        with postgres.short_lived_url():
            for name in sys.argv[1:] or parts:
                parts[name]()


if __name__ == "__main__":
    main()
