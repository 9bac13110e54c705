"""Keep one table in step with a folder of files. Each file is a load of its own, which is whole or absent."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import Batch, storable
from etl_workbook.etl.csv import CsvOptions
from etl_workbook.etl.csv.spelling import places_of, tidy
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.files.formats import ENDINGS, can_read, tables_in
from etl_workbook.etl.files.holdings import FILE, Holdings, delete_old_rows, give_way, name_order
from etl_workbook.etl.files.saved import SavedFile, columns_of, naming_lines
from etl_workbook.etl.inbox import Inbox
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import load, recording_failure
from etl_workbook.etl.table import Table


def ingest_files(
    path: str | os.PathLike[str],
    database_url: str,
    table: str,
    *,
    key: Sequence[str] = (),
    text: Sequence[str] = (),
    null: Sequence[str] = (),
    reload: bool = False,
    allow_shrink: bool = False,
    keep_last: bool = False,
    options: CsvOptions | None = None,
    say: Callable[[str], object] = print,
) -> list[Run]:
    """Load the new and changed files of a folder, or one file. Returns the runs of the files that were loaded.

    A bad file changes nothing and does not stop the others. At the end, an error names each bad file.
    """
    path, options = Path(path), options or CsvOptions()
    with recording_failure(database_url, table, "upsert" if key else "append", os.path.abspath(path)):
        files = _files(path, say)
    keys = _as_the_table_spells([key] if isinstance(key, str) else key, database_url, table)
    options = replace(options, rename=(*options.rename, *keys.items()))
    job = _Job(database_url, table, list(keys.values()), text, null, reload, allow_shrink, keep_last, options, say)
    holdings, runs, problems = Holdings(has_key=bool(key)), dict[Path, Run](), dict[Path, str]()
    for file in _with_second_looks(files, holdings):
        try:
            if file not in problems and (run := _FileLoad(job, holdings, file).perform()):
                runs[file] = run
        except (WorkbookError, OSError) as error:
            if not holdings.has_looked and os.access(file, os.R_OK):  # the fault is the table's or the server's
                raise
            problems[file] = str(error)
    if path.is_dir() and (gone := sorted(holdings.with_rows - {storable(file.name) for file in files})):
        say(f"No longer in the folder, and their rows were kept: {_some(gone)}.")
    say(f"Files: {len(runs):,} loaded, {len({*files} - {*runs, *problems}):,} skipped, {len(problems):,} refused.")
    if problems:
        advice = "\nTo give an option to one file only, name that file in place of the folder." * path.is_dir()
        raise WorkbookError("\n".join(f"{file.name} was not loaded. {why}" for file, why in problems.items()) + advice)
    return list(runs.values())


def _files(path: Path, say: Callable[[str], object]) -> list[Path]:
    # Hidden files are the system's, and ~$NAME is Excel's mark that NAME is open.
    entries = [entry for entry in path.iterdir() if not entry.name.startswith((".", "~$"))] if path.is_dir() else [path]
    files = [entry for entry in entries if can_read(entry) and entry.is_file()]
    others = sorted(entry.name + "/" * entry.is_dir() for entry in {*entries} - {*files})
    if others and not files:
        raise WorkbookError(
            f"Cannot read {_some(others)}. Name files that end in {', '.join(ENDINGS)}, or their folder."
        )
    if others:
        say(f"Not read, because they are folders or have another format: {_some(others)}.")
    return sorted(files, key=lambda file: name_order(file.name))


def _with_second_looks(files: list[Path], holdings: Holdings) -> Iterator[Path]:
    yield from files
    yield from [file for file in files if (held := holdings.files.get(file.name)) and not held.fingerprint]


def _as_the_table_spells(key: Sequence[str], database_url: str, table: str) -> dict[str, str]:
    columns = columns_of(database_url, table) if key else []
    return {name: next((columns[place] for place in places_of(name, columns)), tidy(name)) for name in key}


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)


@dataclass(frozen=True)
class _Job:
    database_url: str
    table: str
    key: list[str]
    text: Sequence[str]
    null: Sequence[str]
    reload: bool
    allow_shrink: bool
    keep_last: bool
    options: CsvOptions
    say: Callable[[str], object]


class _FileLoad:
    def __init__(self, job: _Job, holdings: Holdings, path: Path) -> None:
        self.job, self.holdings, self.path, self.name = job, holdings, path, storable(path.name)
        self.source = storable(os.path.abspath(path))
        with recording_failure(job.database_url, job.table, "upsert" if job.key else "append", self.source):
            self.file = SavedFile(path)
        self.old_name: str | None = None  # if the table holds this file under a name that it no longer has
        self.readers: list[TypedFile] = []
        self.notes: list[str] = []

    def perform(self) -> Run | None:
        job = self.job
        if self._is_held():
            return None
        with naming_lines(self.readers):
            run = load(
                self._rows_unless_held,
                job.database_url,
                job.table,
                mode="upsert" if job.key else "append",
                key=job.key,
                source=self.source,
                fingerprint=self.file.fingerprint,
                allow_shrink=job.allow_shrink,
                keep_last=job.keep_last,
                before_merge=self._make_room,
            )
        if run.status == "skipped":
            return None
        self.holdings.record(self.name, run, self.old_name)
        notes = [note for reader in self.readers for note in reader.notes()] + self.notes
        job.say("\n  ".join([f"{self.name} -> {run}", *notes]))
        return run

    def _is_held(self) -> bool:
        held = self.holdings.files.get(self.name)
        return bool(held and held.fingerprint == self.file.fingerprint and not self.job.reload)

    def _rows_unless_held(self, table: Table) -> Iterator[Batch] | None:
        self.holdings.look(table)
        if self._is_held():
            return None
        held = self.holdings.files.get(self.name)
        is_namesake = held and Path(held.path).exists() and not self.path.samefile(held.path)
        if held and is_namesake and held.fingerprint and not self.job.reload:
            raise WorkbookError(
                f"{table.full_name} holds another file of that name, {held.path}. To keep the rows of both, rename "
                "the new file. To replace the old one's rows, pass --reload."
            )
        for name, other in self.holdings.files.items():
            if other.fingerprint != self.file.fingerprint or name == self.name:
                continue
            if not self._is_still_at(self.path.with_name(name), Path(other.path)):
                self.old_name = None if held else name
            elif held and not self.job.key:
                raise WorkbookError(f"It has changed, and is now a copy of {name}. Was it overwritten by mistake?")
            elif not self.job.key:
                self.job.say(f"{self.name} is a copy of {name}, so it was skipped.")
                return None
        if self.old_name:
            self.notes.append(f"It is {self.old_name} under a new name, and took the place of that file.")
        return self._rows(table)

    def _is_still_at(self, *places: Path) -> bool:
        others = [place for place in places if place.is_file() and not place.samefile(self.path)]
        return any(SavedFile(place).fingerprint == self.file.fingerprint for place in others)

    def _rows(self, table: Table) -> Iterator[Batch]:
        job, count = self.job, 0
        existing = {name: kind for name, kind in table.columns.items() if name != FILE}
        for reader in tables_in(self.path, job.options, key=job.key, text=job.text, null=job.null, existing=existing):
            self.readers.append(reader)
            for batch in reader.batches():
                if FILE in batch.rows.column_names:
                    raise WorkbookError(f"The column {FILE} is for the file's name. Pass --rename {FILE}=OTHER_NAME.")
                count += len(batch.rows)
                names = pa.repeat(self.name, len(batch.rows))
                yield replace(batch, rows=batch.rows.append_column(FILE, names)) if batch.rows.num_columns else batch
        self.file.check_unchanged()
        if not count and self.name in self.holdings.with_rows:
            raise WorkbookError(
                f"It has no rows now, so its old rows were kept. If they must go, delete them by their {FILE}."
            )

    def _make_room(self, inbox: Inbox, run: Run) -> None:
        known = self.holdings.names()
        own = known & {self.name, self.old_name}
        later = [name for name in known - own if name_order(name) > name_order(self.name)]
        if inbox.key and (passed_over := give_way(inbox, later)):
            run.duplicates += passed_over
            self.notes.append(f"Rows left out, because a file that is later by name has their key: {passed_over:,}.")
        new_rows = run.extracted - run.quarantined - run.duplicates
        run.deleted = delete_old_rows(inbox, own, new_rows, self.job.allow_shrink)
