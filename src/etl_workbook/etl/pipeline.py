"""A source's pages, model and table, joined up: to run as one stream, or as three stages with folders between."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import folders, watermarks
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.duplicates import refuse_within
from etl_workbook.etl.fetch import Client, FetchError, without_secrets
from etl_workbook.etl.folders import Folder
from etl_workbook.etl.incremental import Incremental, Window
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import Mode, load, recording_failure
from etl_workbook.etl.pages import Page
from etl_workbook.etl.table import Table
from etl_workbook.etl.validation import validate
from etl_workbook.quick_start import collecting_seldom

T = TypeVar("T")
NO_CONTENT = 204  # how some APIs say that nothing has changed


@dataclass(frozen=True)
class Pipeline:
    table: str
    pages: Callable[[Client, str], Iterable[Page]]  # a Paging, or any function that yields whole extracts only
    model: type[BaseModel]
    key: str | Sequence[str] = ()
    mode: Mode | None = None  # if not given, nothing is deleted: with a key it upserts, without it fills an empty table
    keep_last: bool = False  # also for records of one page that share a key and differ
    incremental: Incremental | None = None
    max_quarantined: float = 0.05  # the share of bad records above which a run fails

    def __post_init__(self) -> None:
        if self.incremental:
            if not self.key or self.mode not in (None, "upsert"):
                raise WorkbookError(
                    "An incremental pipeline sees only some of the records, and some of them twice. So it upserts, "
                    "and never deletes: give it a key, and no mode."
                )
            self.incremental.check(self.model)

    def run(
        self,
        url: str,
        database_url: str,
        *,
        raw: Folder | str | None = None,
        client: Client | None = None,
        allow_shrink: bool = False,
        from_start: bool = False,
    ) -> Run:
        """Extract, validate and load, a page at a time. The answers are kept in the folder `raw`, if one is given.

        With `from_start`, an incremental pipeline reads every record, as it did the first time.
        """
        with recording_failure(database_url, self.table, self._mode):
            source, window = without_secrets(url), self._new_window(url)

        def batches(table: Table) -> Iterator[Batch]:
            if window and not from_start:
                window.after = table.watermark
            pages = self._fetch(url, client, window)
            return self._validate(pages if raw is None else self._keep(pages, _folder(raw), window))

        return self._load(batches, database_url, source, allow_shrink, window)

    def rebuild(self, raw: Folder | str, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Load from kept answers, without the API."""
        batches = self._validate(folders.read_pages(_folder(raw), self.table))
        return self._load_kept(batches, _folder(raw), database_url, allow_shrink)

    def extract(
        self, url: str, raw: Folder | str, *, client: Client | None = None, database_url: str | None = None
    ) -> int:
        """Stage 1: keep every answer in the folder `raw`. Returns the number of records.

        `database_url` is where an incremental pipeline finds its watermark, and where a failure is recorded.
        """
        with recording_failure(database_url, self.table, self._mode) if database_url else nullcontext():
            if window := self._new_window(url):
                if not database_url:
                    raise WorkbookError("An incremental extract starts at its table's watermark. Give it database_url.")
                window.after = watermarks.current(database_url, self.table, window)
            return sum(len(page.records) for page in self._keep(self._fetch(url, client, window), _folder(raw), window))

    def transform(self, raw: Folder | str, validated: Folder | str) -> int:
        """Stage 2: validate kept answers into Parquet files in the folder `validated`. Counts the good rows."""
        batches = self._validate(folders.read_pages(_folder(raw), self.table))
        batches = _then_window(batches, self._kept_window(_folder(raw)), _folder(validated))
        return sum(batch.rows.num_rows for batch in folders.keep_batches(batches, _folder(validated), self.table))

    def load(self, validated: Folder | str, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Stage 3: load those files."""
        batches = folders.read_batches(_folder(validated), self.table)
        return self._load_kept(batches, _folder(validated), database_url, allow_shrink)

    @property
    def _key(self) -> Sequence[str]:
        return [self.key] if isinstance(self.key, str) else self.key

    @property
    def _mode(self) -> Mode:
        return self.mode or ("upsert" if self.key else "append")

    def _new_window(self, url: str) -> Window | None:
        without_secrets(url)  # refuses what is not an address
        return self.incremental.window(url, self.model) if self.incremental else None

    def _kept_window(self, folder: Folder) -> Window | None:
        return Window.read(folder, self.incremental.field) if self.incremental else None

    def _keep(self, pages: Iterator[Page], folder: Folder, window: Window | None) -> Iterator[Page]:
        return folders.keep_pages(_then_window(pages, window, folder), folder, self.table)

    def _fetch(self, url: str, client: Client | None, window: Window | None) -> Iterator[Page]:
        if self.incremental and window:
            url = self.incremental.address(url, window.after, self.model)
        records = 0
        with client or Client() as client:
            try:
                for page in self.pages(client, url):
                    records += len(page.records)
                    yield page
            except FetchError as error:
                if records or not window or error.status != NO_CONTENT:
                    raise
        if not records and self.mode in ("refresh", "snapshot"):  # a feed of changes may have none today
            raise WorkbookError(
                f"{without_secrets(url)} answered with no records, so nothing was loaded. Check it and run again."
            )

    def _validate(self, pages: Iterable[Page]) -> Iterator[Batch]:
        version = [self.incremental.field] if self.incremental else []  # a page may hold two versions of a record
        for batch in validate(pages, self.model, self._key):
            yield batch if self.keep_last else refuse_within(batch, list(dict.fromkeys([*self._key, *version])))

    def _load_kept(self, batches: Iterator[Batch], folder: Folder, database_url: str, allow_shrink: bool) -> Run:
        with recording_failure(database_url, self.table, self._mode, str(folder)):
            window = self._kept_window(folder)
        return self._load(lambda _: batches, database_url, str(folder), allow_shrink, window)

    @collecting_seldom()
    def _load(
        self,
        batches: Callable[[Table], Iterator[Batch]],
        database_url: str,
        source: str,
        allow_shrink: bool,
        window: Window | None,
    ) -> Run:
        def unless_unclear(table: Table) -> Iterator[Batch]:
            if table.rows and not self.mode and not self.key:
                raise WorkbookError(
                    f"{table.full_name} already has rows, and with no key this run could add them a second time. Give "
                    "Pipeline a key to update them, mode='refresh' to replace them, or mode='append' to add to them."
                )
            return batches(table)

        return load(
            unless_unclear,
            database_url,
            self.table,
            mode=self._mode,
            key=self.key,
            source=source,
            allow_shrink=allow_shrink,
            keep_last=True,  # a record may change between two pages
            max_quarantined=self.max_quarantined,
            window=window,
        )


def _then_window(parts: Iterator[T], window: Window | None, folder: Folder) -> Iterator[T]:
    """Pass the parts on, and then keep the window beside them, before the folder's manifest calls it finished."""
    yield from parts
    if window:
        window.save(folder)


def _folder(folder: Folder | str) -> Folder:
    return Path(folder) if isinstance(folder, str) else folder
