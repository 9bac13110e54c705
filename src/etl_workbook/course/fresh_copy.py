"""Lay out the workbook in a new folder, from the installed package."""

import shutil
from pathlib import Path

from etl_workbook import paths
from etl_workbook.course.catalog import entries
from etl_workbook.course.editions import learner_edition, write
from etl_workbook.errors import WorkbookError

CONFTEST = """\
# Lets pytest test the notebooks, on a temporary PostgreSQL and without touching your progress.
pytest_plugins = ["etl_workbook.course.pytest_plugin"]
"""


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise WorkbookError(f"{folder} already holds files, and none will be overwritten. Name a new or empty folder.")


def lay_out(folder: Path) -> None:
    require_empty(folder)
    for entry in entries():
        write(learner_edition(entry), folder / "notebooks" / entry.notebook)
    leave_out = shutil.ignore_patterns("source", "__pycache__", ".*")
    for part in (paths.SOLUTIONS, paths.DATA, paths.DOCS):
        shutil.copytree(part, folder / part.name, ignore=leave_out)
    (folder / "conftest.py").write_text(CONFTEST, encoding="utf-8")
