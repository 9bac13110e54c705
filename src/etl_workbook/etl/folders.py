"""Keep a stage's output in a folder, and read it back. The folder can be any pathlib-like object, such as S3's.

The manifest is written last and holds each file's hash, so an unfinished or altered folder is never read as whole.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, Self

import pyarrow as pa
import pyarrow.parquet as pq

from etl_workbook.disks import writing_to
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import quarantine
from etl_workbook.etl.batch import Batch, Rejected
from etl_workbook.etl.fetch import Reply
from etl_workbook.etl.pages import Page
from etl_workbook.etl.values import read_json

MANIFEST = "manifest.json"


class Folder(Protocol):
    """What is needed of a path. A `pathlib.Path` has it, and so has Airflow's `ObjectStoragePath`."""

    def __truediv__(self, name: str, /) -> Self: ...
    def exists(self) -> bool: ...
    def mkdir(self, *, parents: bool, exist_ok: bool) -> object: ...
    def read_bytes(self) -> bytes: ...
    def write_bytes(self, content: bytes, /) -> object: ...


def keep_pages(pages: Iterable[Page], folder: Folder, source: str) -> Iterator[Page]:
    """Pass the pages on, writing each answer as it came."""
    entries = _begin(folder)
    for number, page in enumerate(pages, 1):
        file = _write(folder, f"page-{number:05}.json", page.body)
        entries.append({"answer": file, "origin": page.origin, "path": page.path})
        yield page
    _finish(folder, f"raw {source}", entries)


def read_pages(folder: Folder, source: str) -> Iterator[Page]:
    for entry in _entries(folder, f"raw {source}"):
        body = _read(folder, entry["answer"])
        yield Page.of(Reply(body, read_json(body), entry["origin"]), entry["path"])


def keep_batches(batches: Iterable[Batch], folder: Folder, source: str) -> Iterator[Batch]:
    """Pass the batches on, writing their rows and rejected records as Parquet."""
    entries = _begin(folder)
    for number, batch in enumerate(batches, 1):
        entry: dict[str, Any] = {"origin": batch.origin, "repaired": batch.repaired}
        entry["rows"] = _write(folder, f"rows-{number:05}.parquet", _parquet(batch.rows))
        if batch.rejected:
            rejected = _parquet(quarantine.as_table(batch.rejected))
            entry["rejected"] = _write(folder, f"rejected-{number:05}.parquet", rejected)
        if batch.absent:
            entry["absent"] = _write(folder, f"absent-{number:05}.parquet", _parquet(pa.table(batch.absent)))
        entries.append(entry)
        yield batch
    _finish(folder, f"validated {source}", entries)


def read_batches(folder: Folder, source: str) -> Iterator[Batch]:
    def table(file: dict) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(_read(folder, file))).read()

    for entry in _entries(folder, f"validated {source}"):
        rejected = table(entry["rejected"]).to_pylist() if "rejected" in entry else []
        batch = Batch(table(entry["rows"]), [Rejected(**row) for row in rejected], entry["repaired"], entry["origin"])
        if "absent" in entry:
            absent = table(entry["absent"])
            batch.absent = {name: absent[name].to_numpy() for name in absent.column_names}
        yield batch


def _parquet(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink)
    return sink.getvalue().to_pybytes()


def _begin(folder: Folder) -> list[dict]:
    with writing_to(f"the folder {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    if (folder / MANIFEST).exists():  # a retry must not leave the last attempt's manifest standing
        _write(folder, MANIFEST, b"{}")
    return []


def _write(folder: Folder, name: str, content: bytes) -> dict[str, str]:
    with writing_to(f"the folder {folder}"):
        (folder / name).write_bytes(content)
    return {"name": name, "sha256": hashlib.sha256(content).hexdigest()}


def _finish(folder: Folder, holds: str, entries: list[dict]) -> None:
    _write(folder, MANIFEST, json.dumps({"holds": holds, "parts": entries}, indent=1).encode("utf-8"))


def _entries(folder: Folder, holds: str) -> list[dict]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found, entries = manifest["holds"], manifest["parts"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise WorkbookError(
            f"{folder} has no finished {MANIFEST}, so it holds no whole extract. "
            "Name the folder of a run that finished, or extract again."
        ) from None
    if found != holds:
        raise WorkbookError(f"{folder} holds {found}, not {holds}. Name another folder.")
    return entries


def _read(folder: Folder, file: dict[str, str]) -> bytes:
    path = folder / file["name"]
    content = path.read_bytes() if path.exists() else b""
    if hashlib.sha256(content).hexdigest() != file["sha256"]:
        raise WorkbookError(f"{path} is missing, or has changed since it was written. Extract again.")
    return content
