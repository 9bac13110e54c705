"""What every load of a saved file needs, whatever its format."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.csv.typed import TypedFile
from etl_workbook.etl.database import connect
from etl_workbook.etl.duplicates import SharedKeyError
from etl_workbook.etl.table import Table


class SavedFile:
    """A file as it was when its `fingerprint` was taken."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._version = self._version_now()
            with path.open("rb") as content:
                self.fingerprint = hashlib.file_digest(content, "sha256").hexdigest()
        except OSError as error:
            raise WorkbookError(f"Cannot open {path}: {error.strerror}.") from None

    def check_unchanged(self) -> None:
        if self._version_now() != self._version:
            raise WorkbookError(f"{self.path} changed while it was being read. Load it when it is complete.")

    def _version_now(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns


@contextmanager
def naming_lines(readers: list[TypedFile]) -> Iterator[None]:
    """Say where the rows that share a key are."""
    try:
        yield
    except SharedKeyError as error:
        found = [(reader.layout.path, reader.lines_with(error.key)[:10]) for reader in readers]
        places = "; ".join(f"{path}, lines {', '.join(map(str, lines))}" for path, lines in found if lines)
        raise WorkbookError(f"{places or found[0][0]}: {error}") from None


def columns_of(database_url: str, table: str) -> list[str]:
    """The loader needs the key as the table spells it, which may not be as the file does."""
    with connect(database_url) as database:
        query = "SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0"
        return [name for (name,) in database.query(query, Table(database, table).sql)]
