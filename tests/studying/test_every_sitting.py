"""Each solved lesson, with every sitting in a kernel of its own."""

import nbformat
import pytest
from nbclient import NotebookClient

from etl_workbook.course import catalog, editions, lesson_code
from etl_workbook.course.sittings import MARK

LESSONS = [entry for entry in catalog.current().entries if any(MARK.search(cell.text) for cell in entry.cells)]


@pytest.mark.opt_in
@pytest.mark.parametrize("entry", LESSONS, ids=lambda entry: entry.slug)
def test_a_later_sitting_runs_in_a_new_kernel(entry, tmp_path, monkeypatch):
    if obstacle := lesson_code.obstacle(entry):
        pytest.skip(obstacle)
    notebook, path = editions.solved_edition(entry), tmp_path / "lesson.ipynb"
    parameters = next(cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    parameters.source += f'\nstrict, database = True, "sittings_{entry.slug}"'
    editions.write(notebook, path)
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))
    marks = [place for place, cell in enumerate(notebook.cells) if MARK.search(cell.source)]
    for start, end in zip([0, *marks], [*marks, None], strict=True):
        sitting = NotebookClient(nbformat.v4.new_notebook(cells=notebook.cells[start:end])).execute()
        if start:
            [note] = sitting.cells[0].outputs
            assert note.data["text/plain"].endswith("is ready. Go on with the next cell.")
