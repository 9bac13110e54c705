"""Paging in which each answer leads to the next: by a cursor, by a URL in the answer, or by a `Link` header."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

import numpy as np

from etl_workbook.etl.fetch import MASK, SECRET, Client, FetchError, Reply, with_params, without_secrets
from etl_workbook.etl.pages import Page, find, sign_of_more, stated_total, unexpected


@dataclass(frozen=True)
class Chain(ABC):
    """Call it with a client and a URL to get the pages. They end normally only if nothing shows a gap."""

    records: str = ""  # dotted path to the list of records; "" if the answer is the list
    _: KW_ONLY
    total: str | None = None  # dotted path to the number of records in all pages
    more: str | None = None  # dotted path to a flag that is false on the last page
    id: str = ""  # dotted path to a record's id, to hold against the total; without it, whole records are compared
    empty_pages: bool = False  # whether the API may give an empty page before its last
    partial: bool = False  # whether to accept a last page that says that there is more
    most_pages: int = 100_000

    @abstractmethod
    def next_address(self, reply: Reply, first: str) -> str | None:
        """Where the page after this reply is. `first` is the address of the first page."""

    def __call__(self, client: Client, url: str) -> Iterator[Page]:
        where, address = without_secrets(url), url
        asked, ids, count, total = {hash(url)}, array("q"), 0, None
        for number in range(1, self.most_pages + 1):
            reply = client.get(address)
            if count and not Page.of(reply, self.records).records:  # it may be a passing fault, so ask once more
                reply = client.get(address)
            page = Page.of(reply, self.records)
            if self.total is not None:
                page.total = total = stated_total(reply, self.total) if total is None else total
                ids.extend(page.hashes(self.id))
            count += len(page.records)
            following = self._following(reply, url)
            if following is None or (following == address and not page.records and not self.more):
                if following is None and self.total is None and self.more is None:
                    self._refuse_sign_of_more(where, sign_of_more(reply, page, count, number), count)
                self._refuse_too_few(where, ids, total or 0)
                yield page
                return
            if hash(following) in asked:
                raise FetchError(
                    f"Page {number} of {where} leads to a page that was read already, so the extract is not whole. "
                    "Run again. If it recurs, check the names in your paging against the API's documentation."
                )
            if not page.records and not self.empty_pages:
                raise FetchError(
                    f"Page {number} of {where} has no records, yet it is not the last, so some may be missing. "
                    f"Run again. If this API does give empty pages, give {type(self).__name__} empty_pages=True."
                )
            yield page
            asked.add(hash(address := following))
        raise FetchError(f"{where} has over {self.most_pages:,} pages. If that is right, raise most_pages.")

    def _following(self, reply: Reply, first: str) -> str | None:
        if self.more is None:
            return self.next_address(reply, first)
        more = find(reply.json, self.more)
        if more not in (True, False):
            raise unexpected(reply, f"true or false at {self.more!r}")
        address = self.next_address(reply, first) if more else None
        if more and address is None:
            raise unexpected(reply, f"way to the next page, though {self.more!r} says that there is one")
        return address

    def _refuse_sign_of_more(self, where: str, sign: str | None, count: int) -> None:
        if sign and not self.partial:
            raise FetchError(
                f"{where} gave {count:,} records and no way to a next page, but says that it has more ({sign}). "
                f"Run again, and check the names that you gave {type(self).__name__}. "
                "If these records are all that you want, give it partial=True."
            )

    def _refuse_too_few(self, where: str, ids: array, total: int) -> None:
        distinct = len(np.unique(ids))
        if distinct < total and (self.id or len(ids) != total):  # with no id, two records may rightly be equal
            raise FetchError(
                f"{where} gave {distinct:,} different records, but said that it has {total:,}. "
                "Pages were missing or moved while they were read, so the extract is not whole. Run again."
            )


@dataclass(frozen=True)
class CursorPaging(Chain):
    """Each answer holds a cursor, which the next request sends as a parameter."""

    cursor: str = "next_cursor"  # dotted path; "data.-1.id" is the last record's id
    cursor_param: str = "cursor"

    def next_address(self, reply: Reply, first: str) -> str | None:
        cursor = find(reply.json, self.cursor)
        if cursor is None or cursor is False or cursor == "":
            return None
        if isinstance(cursor, dict | list | bool):
            raise unexpected(reply, f"cursor at {self.cursor!r}")
        return with_params(first, {self.cursor_param: cursor})


@dataclass(frozen=True)
class NextUrlPaging(Chain):
    """Each answer holds the address of the next."""

    next_url: str = "next"  # dotted path

    def next_address(self, reply: Reply, first: str) -> str | None:
        link = find(reply.json, self.next_url)
        if link and not isinstance(link, str):
            raise unexpected(reply, f"address at {self.next_url!r}")
        return _on_same_server(str(link), reply, first) if link else None


@dataclass(frozen=True)
class LinkPaging(Chain):
    """Each answer has a header such as `Link: <address>; rel="next"`."""

    def next_address(self, reply: Reply, first: str) -> str | None:
        return _on_same_server(reply.next_link, reply, first) if reply.next_link else None


def _on_same_server(link: str, reply: Reply, first: str) -> str:
    """A link's address. Whatever the link says, it has the first page's scheme, login and key."""
    start = urlsplit(first)
    try:
        target = urlsplit(urljoin(reply.url, link))
        is_same = (target.hostname, target.port) == (start.hostname, start.port) or (
            target.hostname == start.hostname and {target.port, start.port} <= {None, 80, 443}
        )
    except ValueError:
        is_same = False
    if not is_same:
        raise FetchError(
            f"The link to the next page of {without_secrets(first)} leads to another server, so it was not followed. "
            "If the API has moved, give its new address."
        )
    # A server behind a proxy often writes http for https, and a key that it echoes has been masked.
    masked = {name: None for name, value in parse_qsl(target.query) if value == MASK}
    keys = masked | {name: value for name, value in parse_qsl(start.query) if SECRET.search(name)}
    return with_params(target._replace(scheme=start.scheme, netloc=start.netloc).geturl(), keys)
