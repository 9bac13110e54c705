"""Read every page of an API, and prove that none was missed. A stream of pages ends normally only if it is whole."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from etl_workbook.etl.fetch import Answer, Client, FetchError, excerpt, shown


@dataclass
class Page:
    records: list[Any]
    body: bytes  # the answer as it came
    origin: str
    path: str  # where the records are in the answer, such as "data.objects"
    total: int | None = None  # records in all pages, if the API says

    @classmethod
    def of(cls, answer: Answer, path: str) -> "Page":
        records = find(answer.json, path)
        if not isinstance(records, list):
            raise _unexpected(answer, f"list of records at {path!r}" if path else "list of records")
        return cls(records, answer.body, answer.origin, path)


def find(value: Any, path: str) -> Any:
    """What a dotted path leads to, or None."""
    for name in filter(None, path.split(".")):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def one_page(client: Client, url: str, params: Mapping[str, Any] | None = None, records: str = "") -> Iterator[Page]:
    """For an API that gives everything in one answer."""
    yield Page.of(client.get(url, params), records)


@dataclass(frozen=True)
class Paging:
    """How an API pages. Call it with a client and a URL to get the pages."""

    records: str  # dotted path to the list of records; "" if the answer is the list
    size_param: str
    size: int
    page_param: str | None = None  # give this or offset_param
    offset_param: str | None = None
    first_page: int = 1
    total: str | None = None  # dotted path to the number of records in all pages
    id: str = ""  # dotted path to a record's id; without it, whole records are compared
    most_pages: int = 100_000

    def __post_init__(self) -> None:
        if bool(self.page_param) == bool(self.offset_param) or self.size < 2:
            raise FetchError("Paging needs either page_param or offset_param, and a size of 2 or more.")

    def __call__(self, client: Client, url: str) -> Iterator[Page]:
        ids = array("q")  # a hash of each record's id: eight bytes a record
        total = yield from self._read(client, url, self.size, ids)
        distinct = len(np.unique(ids))
        if distinct == (len(ids) if total is None else total):
            return
        if total in (None, len(ids)):
            # An id came twice. Either the source holds it twice, or rows moved between pages and another was
            # lost. Only in the first case does a reading with other page breaks give the very same ids.
            again = array("q")
            for _ in self._read(client, url, self.size - 1, again):
                pass
            if np.array_equal(np.sort(ids), np.sort(again)):
                return
        raise FetchError(
            f"{shown(url)} gave {distinct:,} different records in {len(ids):,}"
            + ("" if total is None else f", but says that it has {total:,}")
            + ". Pages were missing or moved while they were read, so the extract is not whole. Run again."
        )

    def _read(self, client: Client, url: str, size: int, ids: array) -> Any:
        """Yield the pages, add their ids to `ids`, and return the total that the API states."""
        total, offset, different, seen = None, 0, 0, set()
        for number in range(self.most_pages):
            position = self.first_page + number if self.page_param else offset
            answer = client.get(url, {self.size_param: size, str(self.page_param or self.offset_param): position})
            page = Page.of(answer, self.records)
            if not page.records:
                return total if number else self._stated_total(answer)
            stated = self._stated_total(answer)
            if number and stated != total:
                raise FetchError(
                    f"The total at {shown(url)} went from {total:,} to {stated:,} while its pages were read, "
                    "so rows may have moved past us. Run again."
                )
            total = page.total = stated
            hashes = [hash(repr(find(record, self.id) or record)) for record in page.records]
            if (fingerprint := hash(tuple(hashes))) in seen:
                raise FetchError(
                    f"Page {number + 1} of {shown(url)} repeats an earlier page. "
                    f"Run again; if it recurs, check that the API reads {self.page_param or self.offset_param!r}."
                )
            seen.add(fingerprint)
            ids.extend(hashes)
            offset += min(len(hashes), size)
            different += len(set(hashes))
            yield page
            if total is not None and (different >= total or len(ids) == total):
                return total
        raise FetchError(f"{shown(url)} has over {self.most_pages:,} pages. If that is right, raise most_pages.")

    def _stated_total(self, answer: Answer) -> Any:
        if self.total is None:
            return None
        total = str(find(answer.json, self.total))
        if not total.isdecimal():
            raise _unexpected(answer, f"total at {self.total!r}")
        return int(total)


def _unexpected(answer: Answer, wanted: str) -> FetchError:
    return FetchError(
        f"The answer holds no {wanted}. The server said: {excerpt(answer.body)}. "
        "Try again later, or see whether the API has moved or changed."
    )
