"""Open the notebooks and folders that learners stored with version 0.1.0."""

from pathlib import Path

from nbformat import NotebookNode

from etl_workbook.course import delivery
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import text_id

EARLIER_CELLS = "earlier_cells.txt"


def earlier_ids(entry: Entry) -> dict[str, list[str]]:
    """For each position, the ids of the texts that were given there."""
    table = entry.folder / EARLIER_CELLS
    lines = table.read_text(encoding="utf-8").splitlines() if table.exists() else []
    return {position: ids for position, *ids in (line.split() for line in lines if line.startswith("cell-"))}


def give_present_ids(notebook: NotebookNode, entry: Entry) -> None:
    """Their cells' ids were positions. Each becomes the id of the text that was given at that position."""
    given = earlier_ids(entry)
    for cell in notebook.cells:
        if ids := given.get(cell.get("id")):
            own = text_id(cell.cell_type, cell.source)
            cell.id = own if own in ids else ids[0]


def record_of(root: Path) -> dict[str, str]:
    """Its folders have no record of what they were given, so make one from the files that are still as it made them."""
    given = set(Path(__file__).with_name("version_1_files.txt").read_text(encoding="utf-8").split())
    return {name: digest for name, digest in delivery.digests(delivery.course_files(root)).items() if digest in given}
