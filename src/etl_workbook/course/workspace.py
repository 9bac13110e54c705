"""A lesson's database and folder: the learner's own, or throwaway ones."""

import contextlib
import hashlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import paths, postgres
from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import drop_abandoned


def files_folder() -> Path:
    return paths.home() / "files"


def database_name(server_url: str, name: str) -> str:
    """On a server that a class shares, each user's lesson_01 needs a name of its own."""
    user = postgres.settings(server_url)["POSTGRES_USER"] or "workbook"
    if user == "workbook" or not re.match(r"(lesson|incident)_\d", name):
        return name
    prefix = re.sub(r"[^a-z0-9]", "_", user.lower())[:20]
    if prefix != user:  # ana.lee must not get the databases of ana_lee
        prefix = f"{prefix[:13]}_{hashlib.sha256(user.encode()).hexdigest()[:6]}"
    return f"{prefix}_{name}"


def kept_name(entry: Entry, database: str, source: str) -> str:
    """Practice data and live data never share the lesson's own database."""
    return f"{database}_live" if database == entry.slug and source != "practice" else database


@contextlib.contextmanager
def workspace(server_url: str, name: str, source: str) -> Iterator[tuple[str, Path]]:
    """The URL of the database and the folder of this name. With no name, both are removed afterwards."""
    drop_abandoned(server_url)
    if not name:
        with (
            postgres.scratch_database(server_url) as url,
            tempfile.TemporaryDirectory(prefix="workbook-lesson-", ignore_cleanup_errors=True) as scratch,
        ):
            yield url, Path(scratch).resolve()
        return
    url = postgres.create_database(server_url, database_name(server_url, name))
    folder = files_folder() / name
    _keep_one_origin(folder, "practice" if source == "practice" else "live")
    yield url, folder


def _keep_one_origin(folder: Path, origin: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    note = folder / ".origin"
    if not note.exists():
        note.write_text(origin, encoding="utf-8")
    held = note.read_text(encoding="utf-8") or origin
    if held != origin:
        raise WorkbookError(
            f"The database {folder.name} holds {held} data, and this run would add {origin} data. "
            f'Set database = "{folder.name}_{origin}" to keep them apart.'
        )
