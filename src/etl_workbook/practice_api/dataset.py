"""Records kept as encoded JSON: quick to serve, and safe to share because nothing changes them."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from etl_workbook.errors import WorkbookError
from etl_workbook.paths import DATA
from etl_workbook.practice_api.messages import encode, find_records

DUMPS = ("universities", "countries", "schools")


class Dataset:
    def __init__(self, rows: Iterable[bytes]) -> None:
        self.rows = tuple(rows)

    @classmethod
    def of(cls, records: Iterable[dict]) -> "Dataset":
        records = list(records)
        if not all(isinstance(record, dict) for record in records):
            raise WorkbookError("Records must be a list of dicts. For a DataFrame, use .to_dict('records').")
        try:
            return cls(map(encode, records))
        except (TypeError, ValueError) as error:
            raise WorkbookError(f"Records must hold JSON values only: {error}. Turn that value into text.") from None

    def records(self) -> list[dict]:
        """A fresh copy, which the caller may change."""
        return json.loads(array(self.rows))

    @cached_property
    def shared(self) -> list[dict]:
        """One decoded copy, for reading only."""
        return self.records()


def array(rows: Sequence[bytes]) -> bytes:
    return b"[%b]" % b",".join(rows)


@cache
def bundled(name: str) -> Dataset:
    # Past its brackets, a bundled file holds one record a line.
    return Dataset(line.removesuffix(b",") for line in (DATA / f"{name}.json").read_bytes().splitlines()[1:-1])


def read_dumps(folder: Path) -> dict[str, Dataset]:
    """The dumps in a user's folder, by service."""
    expected = ", ".join(f"{name}.json" for name in DUMPS)
    if not folder.is_dir():
        raise WorkbookError(f"{folder} is not a folder. Name a folder that holds any of {expected}.")
    files = {file.name.lower(): file for file in folder.iterdir()}
    dumps = {name: read_dump(files[f"{name}.json"]) for name in DUMPS if f"{name}.json" in files}
    if not dumps:
        raise WorkbookError(f"{folder} holds none of {expected}. Give your files those names.")
    return dumps


def read_dump(file: Path) -> Dataset:
    try:
        records = find_records(json.loads(file.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise WorkbookError(f"{file} is not valid JSON ({error}). Save the service's whole answer again.") from None
    if records is None:
        raise WorkbookError(f"{file} holds no list of records. It should be a JSON array of objects.")
    return Dataset.of(records)
