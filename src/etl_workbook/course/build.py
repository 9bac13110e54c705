"""Keep notebooks/ and solutions/ in step with the sources, without touching anyone's work."""

from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition, read_if_ours, solved_edition, stamp, write
from etl_workbook.course.execution import running, server_for_run
from etl_workbook.errors import WorkbookError

EDITIONS = {"learner": ("notebooks", learner_edition), "solved": ("solutions", solved_edition)}


def state(entry: Entry, edition: str, root: Path) -> str:
    """One of "missing", "edited", "out of date" and "current"."""
    folder, make = EDITIONS[edition]
    path = root / folder / entry.notebook
    if not path.exists():
        return "missing"
    found = read_if_ours(path, edition)
    if found is None:
        return "edited"
    unrun = edition == "solved" and not all(cell.execution_count for cell in found.cells if cell.cell_type == "code")
    return "out of date" if unrun or found.metadata.workbook != make(entry).metadata.workbook else "current"


def problems(entries: list[Entry], root: Path) -> list[str]:
    return [
        f"{folder}/{entry.notebook} is {found}"
        for entry in entries
        for edition, (folder, _) in EDITIONS.items()
        if (found := state(entry, edition, root)) != "current"
    ]


def build(entries: list[Entry], root: Path, rerun: bool = False) -> Iterator[str]:
    """Write what is missing or out of date, and say what was done."""
    to_run = []
    for entry in entries:
        for edition, (folder, _) in EDITIONS.items():
            found = state(entry, edition, root)
            if found == "edited":
                yield f"kept  {folder}/{entry.notebook}: it has been worked in. Move it away to have it rebuilt."
            elif edition == "solved" and (rerun or found != "current"):
                to_run.append(entry)
            elif found != "current":
                write(learner_edition(entry), root / folder / entry.notebook)
                yield f"wrote {folder}/{entry.notebook}"
    if to_run:
        yield from _solve(to_run, root)


def _solve(entries: list[Entry], root: Path) -> Iterator[str]:
    failures = []
    with server_for_run(), running({entry: {"strict": True} for entry in entries}) as runs:
        for run in runs:
            if run.status == "passed":
                write(stamp(_tidy(run.notebook), run.entry, "solved"), root / "solutions" / run.entry.notebook)
                yield f"wrote solutions/{run.entry.notebook} ({run.seconds:.0f} s)"
            else:
                failures.append(f"{run.entry.name} {run.status}: {run.reason}")
    if failures:
        raise WorkbookError("\n".join(failures))


def _tidy(notebook: NotebookNode) -> NotebookNode:
    """The notebook as if it had been run by hand: without papermill's cell and its clock readings."""
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.tags]
    for cell in notebook.cells:
        kept = {key: value for key, value in cell.metadata.items() if key in ("tags", "exercise") and value}
        cell.metadata = NotebookNode(kept)
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), start=1):
        cell.execution_count = count
        cell.outputs = _joined_streams(cell.outputs)
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    return notebook


def _joined_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Printed text arrives in pieces that differ from run to run."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined
