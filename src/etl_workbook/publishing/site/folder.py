"""The folder that a site is written into: which of its files are ours, and what earlier runs left there."""

from collections.abc import Iterable
from pathlib import Path

import nbformat

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import read_if_ours, stamp, write
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.execution import Run, first_failure

# Near the top of each page, and of each style sheet and script.
MARKS = (b'<meta name="generator" content="etl-workbook">', b"/* Written by etl-workbook. */")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def require_ours(self, entries: Iterable[Entry], files: Iterable[str]) -> None:
        notebooks = [entry.notebook for entry in entries if (self.path / entry.notebook).exists()]
        others = [name for name in notebooks if not read_if_ours(self.path / name, "run")]
        others += [name for name in files if (self.path / name).exists() and not self.holds(name, *MARKS)]
        if others:
            raise WorkbookError(
                f"{self.path / others[0]} is not as an earlier run left it, so it may be your work. "
                "Move it, or choose another --out."
            )

    def holds(self, name: str, *marks: bytes) -> bool:
        """Whether this file is there, with one of these marks."""
        content = (self.path / name).read_bytes() if (self.path / name).is_file() else b""
        return any(mark in content for mark in marks)

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8", errors="backslashreplace")

    def save(self, run: Run) -> None:
        stamp(run.notebook, run.entry, "run").metadata.workbook["skipped"] = run.reason * (run.status == "skipped")
        write(run.notebook, self.path / run.entry.notebook)

    def earlier_run(self, entry: Entry) -> Run | None:
        """Its result is read from its cells, so a notebook that was run again by hand is reported as it now is."""
        try:
            notebook = nbformat.reader.reads((self.path / entry.notebook).read_text(encoding="utf-8"))
            notebook = nbformat.v4.to_notebook_json(notebook)
            stamped, failure = notebook.metadata.workbook, first_failure(notebook)
            if stamped.edition != "run":
                return None
        except (OSError, ValueError, AttributeError, TypeError, nbformat.ValidationError):
            return None
        if not any(cell.get("execution_count") or cell.get("outputs") for cell in notebook.cells):
            return Run(entry, notebook, "skipped", stamped.get("skipped") or "This lesson was not run.")
        return Run(entry, notebook, "failed", failure.reason) if failure else Run(entry, notebook)
