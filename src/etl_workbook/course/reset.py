"""Start a lesson afresh, or go back to what was set aside. Either way, all that is replaced is kept as a backup."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import postgres
from etl_workbook.course import backups, changes
from etl_workbook.course.catalog import Course, Entry
from etl_workbook.course.editions import learner_edition, write
from etl_workbook.course.state import files_folder, progress_file
from etl_workbook.course.workspace import database_name
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import rename_database

IF_OPEN = "If it is open in JupyterLab, choose File > Reload Notebook from Disk, and restart its kernel."


def reset(entry: Entry, root: Path) -> Iterator[str]:
    """Say what was done, step by step."""
    blank, notebook = learner_edition(entry), root / "notebooks" / entry.notebook
    with backups.alone_in(root), postgres.short_lived_url() as url:
        backup = _set_aside(entry, root, url)
        write(blank, notebook)
    yield f"Your notebook, files and progress are now in {backup}, and your tables are kept too."
    yield f"To have them back, run `workbook restore {backup.name}`."
    yield f"{notebook} is blank again. {IF_OPEN}"


def restore(course: Course, root: Path, wanted: str) -> Iterator[str]:
    with backups.alone_in(root):
        backup = _find(course, root, wanted)
        if entry := backup.entry:
            replaced = _restore_lesson(backup.folder, entry, root)
            yield f"{entry.label} is back as it was on {backup.made:%d %B at %H:%M}. {IF_OPEN}"
        else:
            change = backups.undoing(backup, root)
            if not (change.files or change.commit):
                yield "The folder is already as it was then."
                return
            replaced = backups.back_up(change, course.manifest.id, "restore")
            changes.apply(change)
            yield from (f"changed {name}" for name in change.files if name.startswith("notebooks/"))
            yield from filter(None, [change.others])
            yield f"These are as they were on {backup.made:%d %B at %H:%M}, without what you have typed since."
    yield f"What it replaced is kept. To have that back, run `workbook restore {replaced.name}`."


def _find(course: Course, root: Path, wanted: str) -> backups.Backup:
    """By its name, or the latest of a lesson's, or the latest "update"."""
    known, name = backups.listed(course, root), Path(wanted).name
    if not (name == "update" or backups.NAME.fullmatch(name)):
        name = course.find(wanted).slug
    found = [backup for backup in known if backup.folder.name == name or backup.folder.name.startswith(f"{name}_")]
    if not found:
        raise WorkbookError(f"There is no backup of {wanted}. Plain `workbook restore` lists those that there are.")
    return found[-1]


def _restore_lesson(backup: Path, entry: Entry, root: Path) -> Path:
    with postgres.short_lived_url() as url:
        replaced = _set_aside(entry, root, url)
        for database, set_aside in _databases(entry, url, backup):
            rename_database(url, set_aside, database)
    notebook, *others = _belongings(entry, root)
    # The lesson may have been renamed since.
    moves = [(saved, notebook) for saved in backup.glob("*.ipynb")] + [(backup / path.name, path) for path in others]
    for saved, path in moves:
        if saved.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(saved, path)
    if not notebook.exists():
        write(learner_edition(entry), notebook)
    if not any(backup.iterdir()):
        backup.rmdir()
    return replaced


def _set_aside(entry: Entry, root: Path, server_url: str) -> Path:
    backup = backups.new_folder(entry.course_id, entry.slug)
    for database, set_aside in _databases(entry, server_url, backup):
        rename_database(server_url, database, set_aside)
    for path in _belongings(entry, root):
        if path.exists():
            shutil.move(path, backup)
    return backup


def _kept_names(entry: Entry) -> list[str]:
    return [entry.slug, f"{entry.slug}_live"]


def _belongings(entry: Entry, root: Path) -> list[Path]:
    folders = [files_folder(entry.course_id) / name for name in _kept_names(entry)]
    return [root / "notebooks" / entry.notebook, progress_file(entry), *folders]


def _databases(entry: Entry, server_url: str, backup: Path) -> list[tuple[str, str]]:
    """Each database's name, and its name while it is set aside with this backup."""
    names = [database_name(server_url, entry, name) for name in _kept_names(entry)]
    return [(name, name + backup.name.removeprefix(entry.slug)) for name in names]
