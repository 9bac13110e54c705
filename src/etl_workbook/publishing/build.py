"""Keep notebooks/ and solutions/ in step with the sources, without touching anyone's work."""

from collections.abc import Iterator

from nbformat import NotebookNode

from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition, read_if_ours, solved_edition, stamp, write
from etl_workbook.errors import WorkbookError
from etl_workbook.publishing.execution import running
from etl_workbook.publishing.soundness import describe_failure, require_sound

EDITIONS = {"learner": ("notebooks", learner_edition), "solved": ("solutions", solved_edition)}
KEPT = {
    "learner": "`workbook update` brings the changes into it.",
    "solved": "Move it away to have it rebuilt.",
}


def state(entry: Entry, edition: str) -> str:
    """One of "missing", "edited", "out of date" and "current"."""
    folder, make = EDITIONS[edition]
    path = entry.root / folder / entry.notebook
    if not path.exists():
        return "missing"
    found = read_if_ours(path, edition)
    if found is None:
        return "edited"
    unrun = edition == "solved" and not all(cell.execution_count for cell in found.cells if cell.cell_type == "code")
    made = make(entry)
    same_ids = [cell.get("id") for cell in found.cells] == [cell.id for cell in made.cells]
    return "current" if same_ids and found.metadata.workbook == made.metadata.workbook and not unrun else "out of date"


def problems(entries: list[Entry]) -> list[str]:
    for entry in entries:
        require_sound(entry)
    return [
        f"{folder}/{entry.notebook} is {found}"
        for entry in entries
        for edition, (folder, _) in EDITIONS.items()
        if (found := state(entry, edition)) != "current"
    ]


def build(entries: list[Entry], rerun: bool = False) -> Iterator[str]:
    """Write what is missing or out of date, and say what was done."""
    for entry in entries:
        require_sound(entry)
    to_run = []
    for entry in entries:
        for edition, (folder, _) in EDITIONS.items():
            found = state(entry, edition)
            if found == "edited":
                yield f"kept  {folder}/{entry.notebook}: it has been worked in. {KEPT[edition]}"
            elif edition == "solved":
                to_run += [entry] if entry.has_solutions and (rerun or found != "current") else []
            elif found != "current":
                write(learner_edition(entry), entry.root / folder / entry.notebook)
                yield f"wrote {folder}/{entry.notebook}"
    if to_run:
        yield from _solve(to_run)


def _solve(entries: list[Entry]) -> Iterator[str]:
    failures = []
    with running({entry: {"strict": True} for entry in entries}) as runs:
        for run in runs:
            if run.status == "passed":
                solved = stamp(_tidy(run.notebook), run.entry, "solved")
                write(solved, run.entry.root / "solutions" / run.entry.notebook)
                yield f"wrote solutions/{run.entry.notebook} ({run.seconds:.0f} s)"
            else:
                failures.append(describe_failure(run.entry, run.notebook, run.reason))
    if failures:
        raise WorkbookError("\n".join(failures))


def _tidy(notebook: NotebookNode) -> NotebookNode:
    """The notebook as if it had been run by hand: without the added parameters and the clock readings."""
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
