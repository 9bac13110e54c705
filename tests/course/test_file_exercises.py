"""Exercises that are files in other languages than Python, in folders of their own."""

from types import SimpleNamespace

import pytest

from etl_workbook.checks.blanks import is_blank
from etl_workbook.course import file_cells, markers
from etl_workbook.course.source import SourceCell


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize(
    ("name", "blank", "answer"),
    [("models/a.sql", "-- your SQL here", "SELECT 1"), ("ci/jobs/b.yml", "# your code here", "jobs:\n  - a")],
)
def test_the_blank_is_a_comment_in_a_new_folder(name, blank, answer, is_kept, tmp_path, monkeypatch):
    cell = SourceCell("code", f"%%writefile {name}\n-- BEGIN SOLUTION\n{answer}\n-- END SOLUTION", exercise=name)
    assert markers.blanked(cell) == f"%%writefile {name}\n{blank}"
    monkeypatch.chdir(tmp_path)
    magics = {}
    shell = SimpleNamespace(register_magic_function=lambda magic, kind, name="": magics.update({kind: magic}))
    file_cells.register(shell)
    if is_kept:
        file_cells.protect_edits(shell, SimpleNamespace(cells=[cell]), tmp_path)
    magics["cell"](name, blank)
    assert (tmp_path / name).is_file() and is_blank(tmp_path / name)
    magics["cell"](name, f"{blank}\n{answer}")
    assert not is_blank(tmp_path / name)
