"""Incremental loads: ask only for what changed since the watermark, which is the newest value that was loaded."""

import dataclasses
import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, Self
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from etl_workbook.disks import writing_to
from etl_workbook.errors import WorkbookError
from etl_workbook.etl.columns import INSTANT
from etl_workbook.etl.fetch import with_params
from etl_workbook.etl.folders import Folder
from etl_workbook.etl.models import column_types

Mark = datetime | date | int
USUAL_OVERLAP = {INSTANT: timedelta(hours=1), pa.date32(): timedelta(days=1), pa.int64(): 1}
WINDOW_FILE = "window.json"


def as_text(mark: Mark) -> str:
    return mark.astimezone(UTC).isoformat() if isinstance(mark, datetime) else str(mark)


def from_text(text: str) -> Any:
    if text.lstrip("-").isdecimal():
        return int(text)
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def in_iso_8601(mark: Mark) -> str:
    return mark.isoformat(timespec="seconds").replace("+00:00", "Z") if isinstance(mark, datetime) else str(mark)


@dataclass(frozen=True)
class Incremental:
    """How to ask an API for its changes."""

    field: str  # of the model: a time, date or whole number that grows when a record changes
    param: str  # the API's parameter for "only from this value on"
    overlap: timedelta | int | None = None  # how far before the watermark to start, for rows that appear late
    format: Callable[[Any], object] = in_iso_8601  # writes the parameter's value

    def check(self, model: type[BaseModel]) -> None:
        kind = column_types(model).get(self.field)
        if kind not in USUAL_OVERLAP:
            raise WorkbookError(
                f"Incremental needs {self.field!r} to be a datetime, date or int field of {model.__name__}."
            )
        usual, overlap = USUAL_OVERLAP[kind], self.overlap
        is_negative = (
            overlap < timedelta(0) if isinstance(overlap, timedelta) else isinstance(overlap, int) and overlap < 0
        )
        if overlap is not None and (not isinstance(overlap, type(usual)) or is_negative):
            raise WorkbookError(f"For {self.field!r}, the overlap must be zero or more, and written like {usual!r}.")

    def window(self, url: str, model: type[BaseModel]) -> "Window":
        # The query may hold a key, so only a hash is kept. The host is left to the table's origin.
        parts = urlsplit(url)
        digest = hashlib.sha256(ascii((parts.query, str(column_types(model)[self.field]))).encode("ascii"))
        return Window(self.field, f"{parts.path} {digest.hexdigest()[:12]}")

    def address(self, url: str, watermark: str | None, model: type[BaseModel]) -> str:
        """The URL that asks for the changes. With no watermark, it is the URL as it was given."""
        if watermark is None:
            return url
        mark = from_text(watermark)
        overlap = USUAL_OVERLAP[column_types(model)[self.field]] if self.overlap is None else self.overlap
        try:
            start = mark - overlap
        except OverflowError:  # before the year 1, which some APIs write for "never"
            return url
        if isinstance(mark, int) and start < 0 <= mark:  # an API may refuse a negative number
            return url
        return with_params(url, {self.param: self.format(start)})


@dataclass
class Window:
    """What one extract asked for, and the newest value that it has shown so far."""

    field: str
    feed: str  # each address has a watermark of its own
    after: str | None = None  # the watermark that it started from
    began: str = dataclasses.field(default_factory=lambda: as_text(datetime.now(UTC)))
    newest: str | None = None

    def see(self, rows: pa.Table) -> None:
        """A value after the extract began is left out: one mistyped year would hide every change until then."""
        values, began = rows[self.field], from_text(self.began)
        if not pa.types.is_integer(values.type):
            values = values.filter(pc.less_equal(values, began if values.type == INSTANT else began.date()))
        if (newest := pc.max(values).as_py()) is not None:
            self.newest = later(self.newest, as_text(newest))

    def save(self, folder: Folder) -> None:
        with writing_to(f"the folder {folder}"):
            (folder / WINDOW_FILE).write_bytes(json.dumps(asdict(self) | {"newest": None}).encode("utf-8"))

    @classmethod
    def read(cls, folder: Folder, field: str) -> Self:
        try:
            window = cls(**json.loads((folder / WINDOW_FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            window = None
        if window is None or window.field != field:
            raise WorkbookError(f"{folder} holds no incremental extract by {field!r}. Name another, or extract again.")
        return window


def later(first: str | None, second: str | None) -> str | None:
    return max(filter(None, (first, second)), key=from_text, default=None)
