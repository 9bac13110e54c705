"""A lesson's database and folder: the learner's own, or throwaway ones."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import postgres
from etl_workbook.course import state
from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.files import write_whole
from etl_workbook.postgres.databases import drop_abandoned


def database_name(server_url: str, entry: Entry, name: str) -> str:
    return state.database_name(entry, name, postgres.settings(server_url)["POSTGRES_USER"])


def kept_name(entry: Entry, database: str, origin: str) -> str:
    """Practice data and live data never share the lesson's own database."""
    return f"{database}_live" if database == entry.slug and origin != "practice" else database


@contextlib.contextmanager
def workspace(server_url: str, entry: Entry, name: str, origin: str) -> Iterator[tuple[str, Path]]:
    """The URL of the database and the folder of this name. With no name, both are removed afterwards."""
    drop_abandoned(server_url)
    if not name:
        with (
            postgres.scratch_database(server_url) as url,
            tempfile.TemporaryDirectory(prefix="workbook-lesson-", ignore_cleanup_errors=True) as scratch,
        ):
            yield url, Path(scratch).resolve()
        return
    url = postgres.create_database(server_url, database_name(server_url, entry, name))
    folder = state.files_folder(entry.course_id) / name
    _keep_one_origin(folder, origin)
    yield url, folder


def _keep_one_origin(folder: Path, origin: str) -> None:
    note = folder / ".origin"
    if not note.exists():
        write_whole(note, origin)
    recorded = note.read_text(encoding="utf-8") or origin
    if recorded != origin:
        raise WorkbookError(
            f"The database {folder.name} holds {recorded} data, and this run would add {origin} data. "
            f'Set database = "{folder.name}_{origin}" to keep them apart.'
        )
