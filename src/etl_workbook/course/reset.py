"""Start a lesson afresh. Everything that it replaces is kept as a backup."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import paths, postgres
from etl_workbook.course.catalog import Entry
from etl_workbook.course.editions import learner_edition, write
from etl_workbook.course.progress import progress_file
from etl_workbook.course.workspace import database_name, files_folder
from etl_workbook.postgres.databases import rename_database


def reset(entry: Entry, notebooks: Path) -> Iterator[str]:
    """Say what was done, step by step."""
    with postgres.short_lived_url() as url:
        backup = _new_backup_folder(entry)
        names = (entry.slug, f"{entry.slug}_live")
        for name in names:
            database = database_name(url, name)
            set_aside = database + backup.name.removeprefix(entry.slug)
            if rename_database(url, database, set_aside):
                yield f"The tables of {database} are now in the database {set_aside}."
    notebook = notebooks / entry.notebook
    for path in (notebook, progress_file(entry), *(files_folder() / name for name in names)):
        if path.exists():
            shutil.move(path, backup)
    yield f"Your notebook, files and progress are now in {backup}."
    write(learner_edition(entry), notebook)
    yield f"{notebook} is blank again. If it is open in JupyterLab, close it without saving and restart its kernel."


def _new_backup_folder(entry: Entry) -> Path:
    while (folder := paths.home() / "backups" / f"{entry.slug}_{time.strftime('%Y%m%d_%H%M%S')}").exists():
        time.sleep(0.2)
    folder.mkdir(parents=True)
    return folder
