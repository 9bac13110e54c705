"""One page of records, found in an API's reply."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import JsonValue

from etl_workbook.etl.fetch import FetchError, Reply, excerpt
from etl_workbook.etl.values import TOO_DEEP

# What APIs call the way to the next page, and the number of records or pages in all.
NEXT = re.compile(r"(?i)(@odata\.)?next(.?(page|cursor|link))?(.?(ur[li]|token))?|(has.?)?more|has.?next(.?page)?")
TOTAL = re.compile(r"(?i)total(.?(count|data|results|records|items|entries|elements|rows))?|count")
PAGES = re.compile(r"(?i)(total.?|num.?)?pages|last.?page|page.?count")


@dataclass
class Page:
    records: list
    body: bytes  # the answer as it came
    origin: str
    path: str  # where the records are in the answer, such as "data.objects"
    total: int | None = None  # records in all pages, if the API says

    @classmethod
    def of(cls, reply: Reply, path: str) -> Self:
        records = find(reply.json, path)
        if not isinstance(records, list):
            raise unexpected(reply, f"list of records at {path!r}" if path else "list of records")
        return cls(records, reply.body, reply.origin, path)

    def hashes(self, id_path: str) -> list[int]:
        """A number for each record, made from its id, or from all of it if it has none."""
        try:
            return [hash(repr(record if (id := find(record, id_path)) is None else id)) for record in self.records]
        except RecursionError:
            raise FetchError(f"A record cannot be read: {TOO_DEEP}. See whether the API has changed.") from None


def find(value: JsonValue, path: str) -> JsonValue:
    """What a dotted path leads to, or None. A number picks from a list: "1" is `rows` in `[meta, rows]`."""
    if isinstance(value, dict) and path and path in value:  # a name may hold a dot, as "@odata.nextLink" does
        return value[path]
    for name in filter(None, path.split(".")):
        if isinstance(value, dict):
            value = value.get(name)
        elif isinstance(value, list) and name.removeprefix("-").isdecimal() and -len(value) <= int(name) < len(value):
            value = value[int(name)]
        else:
            return None
    return value


def stated_total(reply: Reply, path: str) -> int:
    stated = str(find(reply.json, path)).removesuffix(".0")
    if not stated.isdecimal():
        raise unexpected(reply, f"total at {path!r}")
    return int(stated)


def sign_of_more(reply: Reply, page: Page, records: int, pages: int = 1) -> str | None:
    """The name of whatever, outside this page's records, says that there are more than so many records and pages."""
    if reply.next_link:
        return "a Link header"
    around = [reply.json]
    while around:
        part = around.pop()
        if isinstance(part, list) and part is reply.json and part is not page.records:
            around += part
        for name, value in part.items() if isinstance(part, dict) else ():
            number = int(value) if isinstance(value, int | str) and re.fullmatch(r"\d{1,18}", str(value)) else 0
            too_few = TOTAL.fullmatch(name) and number > records
            if too_few or (NEXT.fullmatch(name) and value) or (PAGES.fullmatch(name) and number > pages):
                return repr(name)
            around.append(value)
    return None


def unexpected(reply: Reply, wanted: str) -> FetchError:
    return FetchError(
        f"The answer holds no {wanted}. The server said: {excerpt(reply.body)}. "
        "Try again later, or see whether the API has moved or changed."
    )
