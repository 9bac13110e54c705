"""A source's pages, model and table, joined up: to run as one stream, or as three stages with folders between."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import folders
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.duplicates import refuse_within
from etl_workbook.etl.fetch import Client, without_secrets
from etl_workbook.etl.folders import Folder
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import Mode, load, recording_failure
from etl_workbook.etl.pages import Page
from etl_workbook.etl.table import Table
from etl_workbook.etl.validation import validate


@dataclass(frozen=True)
class Pipeline:
    table: str
    pages: Callable[[Client, str], Iterable[Page]]  # a Paging, or any function that yields whole extracts only
    model: type[BaseModel]
    key: str | Sequence[str] = ()
    mode: Mode | None = None  # if not given, nothing is deleted: with a key it upserts, without it fills an empty table
    keep_last: bool = False  # also for records of one page that share a key and differ

    def run(
        self,
        url: str,
        database_url: str,
        *,
        raw: Folder | str | None = None,
        client: Client | None = None,
        allow_shrink: bool = False,
    ) -> Run:
        """Extract, validate and load, a page at a time. The answers are kept in the folder `raw`, if one is given."""
        with recording_failure(database_url, self.table, self._mode):
            source = without_secrets(url)
        pages = self._fetch(url, client)
        if raw is not None:
            pages = folders.keep_pages(pages, _folder(raw), self.table)
        return self._load(self._validate(pages), database_url, source, allow_shrink)

    def rebuild(self, raw: Folder | str, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Load from kept answers, without the API."""
        pages = folders.read_pages(_folder(raw), self.table)
        return self._load(self._validate(pages), database_url, str(raw), allow_shrink)

    def extract(self, url: str, raw: Folder | str, *, client: Client | None = None) -> int:
        """Stage 1: keep every answer in the folder `raw`. Returns the number of records."""
        return sum(len(page.records) for page in folders.keep_pages(self._fetch(url, client), _folder(raw), self.table))

    def transform(self, raw: Folder | str, validated: Folder | str) -> int:
        """Stage 2: validate kept answers into Parquet files in the folder `validated`. Counts the good rows."""
        batches = self._validate(folders.read_pages(_folder(raw), self.table))
        return sum(batch.rows.num_rows for batch in folders.keep_batches(batches, _folder(validated), self.table))

    def load(self, validated: Folder | str, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Stage 3: load those files."""
        batches = folders.read_batches(_folder(validated), self.table)
        return self._load(batches, database_url, str(validated), allow_shrink)

    @property
    def _key(self) -> Sequence[str]:
        return [self.key] if isinstance(self.key, str) else self.key

    @property
    def _mode(self) -> Mode:
        return self.mode or ("upsert" if self.key else "append")

    def _fetch(self, url: str, client: Client | None) -> Iterator[Page]:
        records = 0
        with client or Client() as client:
            for page in self.pages(client, url):
                records += len(page.records)
                yield page
        if not records and self.mode in ("refresh", "snapshot"):  # a feed of changes may have none today
            raise WorkbookError(
                f"{without_secrets(url)} answered with no records, so nothing was loaded. Check it and run again."
            )

    def _validate(self, pages: Iterable[Page]) -> Iterator[Batch]:
        for batch in validate(pages, self.model, self._key):
            yield batch if self.keep_last else refuse_within(batch, self._key)

    def _load(self, batches: Iterator[Batch], database_url: str, source: str, allow_shrink: bool) -> Run:
        def unless_unclear(table: Table) -> Iterator[Batch]:
            if table.rows and not self.mode and not self.key:
                raise WorkbookError(
                    f"{table.full_name} already has rows, and with no key this run could add them a second time. Give "
                    "Pipeline a key to update them, mode='refresh' to replace them, or mode='append' to add to them."
                )
            return batches

        return load(
            unless_unclear,
            database_url,
            self.table,
            mode=self._mode,
            key=self.key,
            source=source,
            allow_shrink=allow_shrink,
            keep_last=True,  # a record may change between two pages
        )


def _folder(folder: Folder | str) -> Folder:
    return Path(folder) if isinstance(folder, str) else folder
