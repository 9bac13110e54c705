"""A lesson's database and folder: the learner's own, or throwaway ones."""

import atexit
import contextlib
import filecmp
import functools
import hashlib
import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from etl_workbook import postgres
from etl_workbook.course import state
from etl_workbook.course.catalog import Entry
from etl_workbook.errors import WorkbookError
from etl_workbook.files import write_whole
from etl_workbook.postgres.databases import drop_abandoned, has_database, rename_database

_throwaways = contextlib.ExitStack()
atexit.register(_throwaways.close)


def database_name(server_url: str, entry: Entry, name: str) -> str:
    return state.database_name(entry, name, postgres.settings(server_url)["POSTGRES_USER"])


def kept_name(entry: Entry, database: str, origin: str) -> str:
    """Practice data and live data never share the lesson's own database."""
    return f"{database}_live" if database == entry.slug and origin != "practice" else database


def workspace(server_url: str, entry: Entry, name: str, origin: str) -> tuple[str, Path]:
    """The URL of the database and the folder of this name. With no name, both are removed when the kernel ends."""
    drop_abandoned(server_url)
    if not name:
        return _throwaway(server_url, entry, origin)
    url = postgres.create_database(server_url, database_name(server_url, entry, name))
    folder = state.files_folder(entry.course_id) / name
    _put_back(server_url, url, folder, keep_both=True)  # the learner may have edited a file since the kernel was killed
    _keep_one_origin(folder, origin)
    return url, folder


@functools.cache  # the same ones, if the set-up cell is run again
def _throwaway(server_url: str, entry: Entry, origin: str) -> tuple[str, Path]:
    url = _throwaways.enter_context(postgres.scratch_database(server_url))
    folder = tempfile.TemporaryDirectory(prefix="workbook-lesson-", ignore_cleanup_errors=True)
    return url, Path(_throwaways.enter_context(folder)).resolve()


def keep_beside(path: Path) -> Path:
    """Rename a file that is about to be replaced. As text, so that nothing imports or runs it."""
    names = (path.with_name(f"{path.name}.edited-{number}.txt") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


@contextlib.contextmanager
def set_aside(server_url: str, url: str, folder: Path, with_tables: bool) -> Iterator[None]:
    """Work in an empty database of the same name, and afterwards put the old one back, and every file.

    If the kernel is killed meanwhile, they are put back when the lesson next starts.
    """
    name, spare_name, spare_folder = _spares(url, folder)
    unfinished = spare_folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    shutil.copytree(folder, unfinished, ignore_dangling_symlinks=True)
    unfinished.rename(spare_folder)
    try:
        if with_tables and rename_database(server_url, name, spare_name):
            postgres.create_database(server_url, name)
        yield
    finally:
        _put_back(server_url, url, folder)


def _spares(url: str, folder: Path) -> tuple[str, str, Path]:
    name = postgres.settings(url)["POSTGRES_DB"]
    return name, f"aside_{hashlib.sha256(name.encode()).hexdigest()[:16]}", folder.with_name(f".{folder.name}.aside")


def _put_back(server_url: str, url: str, folder: Path, keep_both: bool = False) -> None:
    name, spare_name, spare_folder = _spares(url, folder)
    if has_database(server_url, spare_name):
        postgres.drop_database(server_url, name)
        rename_database(server_url, spare_name, name)
    if spare_folder.exists():
        for spare in [path for path in spare_folder.rglob("*") if path.is_file()]:
            place = folder / spare.relative_to(spare_folder)
            if not (place.is_file() and filecmp.cmp(spare, place)):
                if keep_both and place.is_file():
                    keep_beside(place)
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(spare, place)  # into the same file, which a log handler may hold open
        shutil.rmtree(spare_folder.rename(spare_folder.with_suffix(".unfinished")), ignore_errors=True)


def _keep_one_origin(folder: Path, origin: str) -> None:
    note = folder / ".origin"
    recorded = note.read_text(encoding="utf-8", errors="replace") if note.exists() else ""
    if recorded not in ("practice", "live"):  # new, or damaged
        write_whole(note, origin)
    elif recorded != origin:
        raise WorkbookError(
            f"The database {folder.name} holds {recorded} data, and this run would add {origin} data. "
            f'Set database = "{folder.name}_{origin}" to keep them apart.'
        )
