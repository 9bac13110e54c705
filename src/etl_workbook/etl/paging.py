"""Read every page of an API, and prove that none was missed. A stream of pages ends normally only if it is whole."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from etl_workbook.etl.fetch import Client, FetchError, Reply, without_secrets
from etl_workbook.etl.pages import Page, find, sign_of_more, stated_total

NO_SUCH_PAGE = {204, 400, 404, 410, 416, 422}  # statuses that APIs give for a page that is not there


def one_page(
    client: Client, url: str, params: Mapping[str, object] | None = None, records: str = "", *, partial: bool = False
) -> Iterator[Page]:
    """For an API that gives everything in one answer. One that says it has more is refused, unless `partial`."""
    reply = client.get(url, params)
    page = Page.of(reply, records)
    if not partial and (sign := sign_of_more(reply, page, len(page.records))):
        raise FetchError(
            f"{without_secrets(url)} gave {len(page.records):,} records, and says that it has more ({sign}). "
            "Read it with Paging, CursorPaging, NextUrlPaging or LinkPaging. "
            "If this one answer is all that you want, give one_page partial=True."
        )
    yield page


@dataclass
class _Reading:
    """What one pass over the pages saw."""

    size: int
    ids: array = field(default_factory=lambda: array("q"))  # a hash of each record's id: eight bytes a record
    lengths: list[int] = field(default_factory=list)  # of the pages
    different: int = 0  # records, leaving out repeats within a page
    total: int | None = None
    stopped_by: FetchError | None = None  # None if an empty page or the total ended it
    repeated: bool = False

    @property
    def met_total(self) -> bool:
        return self.total in (self.different, len(self.ids))

    @property
    def ended_short(self) -> bool:
        return bool(self.lengths) and self.lengths[-1] < max(self.lengths)


@dataclass(frozen=True)
class Paging:
    """Paging by page number or by offset. Call it with a client and a URL to get the pages."""

    records: str  # dotted path to the list of records; "" if the answer is the list
    size_param: str
    size: int
    page_param: str | None = None  # give this or offset_param
    offset_param: str | None = None
    first_page: int | None = None  # if not given it is 1, and the run fails if there is a page 0
    total: str | None = None  # dotted path to the number of records in all pages
    id: str = ""  # dotted path to a record's id; without it, whole records are compared
    most_pages: int = 100_000

    def __post_init__(self) -> None:
        if bool(self.page_param) == bool(self.offset_param) or self.size < 2:
            raise FetchError("Paging needs either page_param or offset_param, and a size of 2 or more.")

    def __call__(self, client: Client, url: str) -> Iterator[Page]:
        reading = _Reading(self.size)
        yield from self._read(client, url, reading)
        if not (reading.met_total and reading.ended_short):
            self._look_for_missed_pages(client, url, reading)
        count, distinct, total = len(reading.ids), len(np.unique(reading.ids)), reading.total
        if reading.stopped_by and (not count or count < (total or 0)):
            raise reading.stopped_by
        not_whole = FetchError(
            f"{without_secrets(url)} gave {distinct:,} different records in {count:,}"
            + ("" if total is None else f", but says that it has {total:,}")
            + ". Pages were missing or moved while they were read, so the extract is not whole. Run again."
        )
        if distinct < (total or 0) != count:
            raise not_whole
        # An id that came twice may stand in for a lost row. An error after a full page may be the end, or a fault.
        unclear_end = None if reading.ended_short else reading.stopped_by
        if (distinct not in (count, total) or unclear_end) and not self._reads_the_same(client, url, reading):
            raise unclear_end or not_whole

    def _read(self, client: Client, url: str, reading: _Reading) -> Iterator[Page]:
        """Yield the pages. A total alone does not end them, since some APIs stop counting at a cap."""
        seen = set()
        while len(reading.lengths) < self.most_pages:
            try:
                reply = self._get(client, url, self._position(reading), reading.size)
            except FetchError as error:
                if error.status not in NO_SUCH_PAGE and not reading.met_total:
                    raise
                reading.stopped_by = error
                return
            try:
                page = Page.of(reply, self.records)
            except FetchError as error:  # such as "data": null
                reading.stopped_by = error
                return
            if page.records or not reading.lengths:
                page.total = self._stated_total(reply, url, reading)
            if not page.records:
                return
            hashes = page.hashes(self.id)
            if (fingerprint := hash(tuple(hashes))) in seen:  # some APIs give their last page again and again
                reading.repeated = True
                reading.stopped_by = FetchError(
                    f"Page {len(reading.lengths) + 1} of {without_secrets(url)} repeats an earlier page. "
                    f"Run again; if it recurs, check that the API reads {self.page_param or self.offset_param!r}."
                )
                return
            seen.add(fingerprint)
            reading.ids.extend(hashes)
            reading.lengths.append(min(len(hashes), reading.size))
            reading.different += len(set(hashes))
            yield page
            if reading.met_total and reading.ended_short:
                return
        raise FetchError(
            f"{without_secrets(url)} has over {self.most_pages:,} pages. If that is right, raise most_pages."
        )

    def _look_for_missed_pages(self, client: Client, url: str, reading: _Reading) -> None:
        """Ask for the pages that would hold lost records: before the first, between two, and after the last."""
        where, size, lengths = without_secrets(url), reading.size, reading.lengths

        def has_new_records(position: int, size: int) -> bool:
            try:
                reply = self._get(client, url, position, size)
            except FetchError as error:
                if error.status in (*NO_SUCH_PAGE, 500):  # many servers fail on a page that cannot exist
                    return False
                raise
            records = find(reply.json, self.records)
            hashes = Page.of(reply, self.records).hashes(self.id) if isinstance(records, list) else []
            return 2 * np.isin(hashes, reading.ids).sum() < len(hashes)

        if self.page_param and self.first_page is None and has_new_records(0, size):
            raise FetchError(
                f"{where} has a page 0, with records that the later pages lack. Give Paging first_page=0. "
                "If page 0 is not part of the data, give first_page=1."
            )
        if not lengths or len(reading.ids) < (reading.total or 0):  # the run fails in any case
            return
        if (
            self.page_param
            and lengths[0] < size
            and not reading.met_total
            and has_new_records(self._first + 1, lengths[0])
        ):
            raise FetchError(
                f"{where} gives {lengths[0]:,} records a page when asked for {size:,}, and skips the rest. "
                f"Give Paging size={lengths[0]}."
            )
        beyond = self._position(reading) + (1 if self.page_param else max(lengths))
        if (len(lengths) > 1 or lengths[0] == size) and has_new_records(beyond, size):
            raise FetchError(f"{where} has records after a page that had none, so the extract is not whole. Run again.")

    def _reads_the_same(self, client: Client, url: str, first: _Reading) -> bool:
        """Whether a reading with other page breaks, chosen to end on a short page, gives the very same ids."""
        longest, count = max(first.lengths), len(first.ids)
        again = _Reading(next((size for size in range(longest - 1, 1, -1) if count % size), longest + 1))
        for _ in self._read(client, url, again):
            pass
        fits_one_page = count < first.size and len(first.lengths) == 1 and not first.repeated
        has_clear_end = not first.stopped_by or again.ended_short or again.met_total or fits_one_page
        return has_clear_end and np.array_equal(np.sort(first.ids), np.sort(again.ids))

    @property
    def _first(self) -> int:
        return 1 if self.first_page is None else self.first_page

    def _position(self, reading: _Reading) -> int:
        """Of the page after those that were read."""
        return self._first + len(reading.lengths) if self.page_param else sum(reading.lengths)

    def _get(self, client: Client, url: str, position: int, size: int) -> Reply:
        return client.get(url, {self.size_param: size, str(self.page_param or self.offset_param): position})

    def _stated_total(self, reply: Reply, url: str, reading: _Reading) -> int | None:
        if self.total is None:
            return None
        stated = stated_total(reply, self.total)
        if reading.total not in (None, stated):
            raise FetchError(
                f"The total at {without_secrets(url)} went from {reading.total:,} to {stated:,} while its pages "
                "were read, so rows may have moved past us. Run again. If it recurs, check that "
                f"{self.total!r} counts the records in all pages."
            )
        reading.total = stated
        return reading.total
