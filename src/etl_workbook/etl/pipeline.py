"""A source's pages, model and table, joined up: to run as one stream, or as three stages with folders between."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import folders
from etl_workbook.etl.batch import Batch
from etl_workbook.etl.fetch import Client, shown
from etl_workbook.etl.ledger import Run
from etl_workbook.etl.loader import Mode, load
from etl_workbook.etl.paging import Page
from etl_workbook.etl.validation import validate


@dataclass(frozen=True)
class Pipeline:
    table: str
    pages: Callable[[Client, str], Iterable[Page]]  # a Paging, or any function that yields whole extracts only
    model: type[BaseModel]
    key: str | Sequence[str] = ()
    mode: Mode = "snapshot"

    def run(
        self, url: str, database_url: str, *, raw: Any = None, client: Client | None = None, allow_shrink: bool = False
    ) -> Run:
        """Extract, validate and load, a page at a time. The answers are kept in the folder `raw`, if one is given."""
        pages = self._fetch(url, client)
        if raw is not None:
            pages = folders.keep_pages(pages, _folder(raw), self.table)
        return self._load(validate(pages, self.model, self.key), database_url, shown(url), allow_shrink)

    def rebuild(self, raw: Any, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Load from kept answers, without the API."""
        return self._load(self._validate_kept(raw), database_url, str(raw), allow_shrink)

    def extract(self, url: str, raw: Any, *, client: Client | None = None) -> int:
        """Stage 1: keep every answer in the folder `raw`. Returns the number of records."""
        return sum(len(page.records) for page in folders.keep_pages(self._fetch(url, client), _folder(raw), self.table))

    def transform(self, raw: Any, validated: Any) -> int:
        """Stage 2: validate kept answers into Parquet files in the folder `validated`. Counts the good rows."""
        batches = folders.keep_batches(self._validate_kept(raw), _folder(validated), self.table)
        return sum(batch.rows.num_rows for batch in batches)

    def load(self, validated: Any, database_url: str, *, allow_shrink: bool = False) -> Run:
        """Stage 3: load those files."""
        batches = folders.read_batches(_folder(validated), self.table)
        return self._load(batches, database_url, str(validated), allow_shrink)

    def _fetch(self, url: str, client: Client | None) -> Iterator[Page]:
        records = 0
        with client or Client() as client:
            for page in self.pages(client, url):
                records += len(page.records)
                yield page
        if not records:
            raise WorkbookError(
                f"{shown(url)} answered with no records, so nothing was loaded. Check it and run again."
            )

    def _validate_kept(self, raw: Any) -> Iterator[Batch]:
        return validate(folders.read_pages(_folder(raw), self.table), self.model, self.key)

    def _load(self, batches: Iterator[Batch], database_url: str, source: str, allow_shrink: bool) -> Run:
        return load(
            batches,
            database_url,
            self.table,
            mode=self.mode,
            key=self.key,
            source=source,
            allow_shrink=allow_shrink,
            keep_last=True,
        )


def _folder(folder: Any) -> Any:
    return Path(folder) if isinstance(folder, str) else folder
