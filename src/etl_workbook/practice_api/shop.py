"""A made-up shop, whose three lists are paged in three ways: by cursor, by next URL and by `Link` header."""

import json
import re
from abc import abstractmethod
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace
from datetime import UTC, datetime
from random import Random
from urllib.parse import urlencode

from etl_workbook.practice_api.clock import DAY, START, Clock
from etl_workbook.practice_api.dataset import Dataset
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.service import Listing

PATHS = {name: f"/shop/{name}" for name in ("orders", "customers", "products")}
ORDERS, CUSTOMERS, PRODUCTS = 600, 250, 120
LARGEST_PAGE = 100
LATE = 20 * 60  # seconds
CITIES = ("Accra", "Bandung", "Cusco", "Hanoi", "Kraków", "Windhoek")
NEXT_STATUS = {"placed": "paid", "paid": "shipped", "shipped": "returned"}


def _time(unix: float) -> str:
    return f"{datetime.fromtimestamp(unix, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _price(random: Random) -> str:
    return f"{random.randrange(1, 200)}.{random.randrange(100):02}"


class ShopList(Listing):
    count = 0

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = seed

    @abstractmethod
    def make(self, id: int, random: Random) -> dict: ...

    def load(self) -> Dataset:
        random = Random(f"{type(self).__name__} {self.seed}")
        return Dataset.of(self.make(id, random) for id in range(1, self.count + 1))

    def invent(self, like: dict, number: int) -> dict:
        return like | {"id": self.count + number}

    def made_anew(self, random: Random) -> dict:
        return self.new_record(self.make(0, random))


class NumberedList(ShopList):
    """Its links hold page numbers, so a row that is added or removed moves the others."""

    def page(self, request: Request, size_param: str) -> tuple[list[dict], str | None]:
        """The records, and the address of the next page."""
        page, size = request.number("page", 1, least=1), min(request.number(size_param, 50, least=1), LARGEST_PAGE)
        records = self.dataset.shared
        link = f"http://{request.headers.get('Host')}{request.path}?{urlencode(request.params | {'page': page + 1})}"
        return records[(page - 1) * size : page * size], link if page * size < len(records) else None

    def next_day(self, random: Random) -> None:
        """One goes, five change and three come."""
        records = self.records()
        chosen = random.sample(range(len(records)), min(6, len(records)))
        for place in chosen[1:]:
            records[place] = self.make(records[place].get("id", 0), random)
        kept = [record for place, record in enumerate(records) if place not in chosen[:1]]
        self.serve(kept + [self.made_anew(random) for _ in range(3)])


class Customers(NumberedList):
    count = CUSTOMERS

    def make(self, id: int, random: Random) -> dict:
        return {"id": id, "name": f"Customer {random.randrange(10**6):06}", "city": random.choice(CITIES)}

    def answer(self, request: Request) -> Response:
        records, link = self.page(request, "page_size")
        return json_response({"count": len(self.dataset.rows), "next": link, "results": records})


class Products(NumberedList):
    count = PRODUCTS

    def make(self, id: int, random: Random) -> dict:
        return {"id": id, "name": f"Product {random.randrange(10**6):06}", "price": _price(random)}

    def answer(self, request: Request) -> Response:
        records, link = self.page(request, "per_page")
        return replace(json_response(records), headers={"Link": f'<{link}>; rel="next"'} if link else {})


class Orders(ShopList):
    count = ORDERS

    def __init__(self, seed: int, clock: Clock) -> None:
        super().__init__(seed)
        self.clock = clock

    def make(self, id: int, random: Random) -> dict:
        return {
            "id": id,
            "customer_id": random.randint(1, CUSTOMERS),
            "product_id": random.randint(1, PRODUCTS),
            "total": _price(random),
            "status": "placed",
            "updated_at": _time(START - random.randrange(1, 30 * DAY)),
        }

    def answer(self, request: Request) -> Response:
        size = min(request.number("limit", 50, least=1), LARGEST_PAGE)
        after = max([_since(request), 0], _cursor(request))
        waiting = sorted((order for order in self.dataset.shared if _place(order) > after), key=_place)
        more = len(waiting) > size
        cursor = urlsafe_b64encode(json.dumps(_place(waiting[size - 1])).encode("ascii")).decode() if more else None
        return json_response({"data": waiting[:size], "has_more": more, "next_cursor": cursor})

    def next_day(self, random: Random) -> None:
        """Twenty orders move on, and forty come. Two of those are late: older than the newest that was shown before."""
        orders, now = self.records(), self.clock.now
        newest = max((_place(order)[0] for order in orders), default="")
        changed = random.sample(orders, min(20, len(orders)))
        for order in changed:
            order["status"] = NEXT_STATUS.get(order.get("status", ""), "placed")
        new = [self.made_anew(random) for _ in range(40)]
        for order in changed + new:
            order["updated_at"] = _time(now - random.randrange(1, DAY))
        for order in new[:2] if re.fullmatch(r"[-\d]{10}T[:\d]{8}Z", newest) else []:
            order["updated_at"] = _time(datetime.fromisoformat(newest).timestamp() - random.randrange(1, LATE))
        self.serve(orders + new)


def _place(order: dict) -> list:
    return [str(order.get("updated_at")), order["id"] if isinstance(order.get("id"), int) else 1]


def _since(request: Request) -> str:
    if "updated_since" not in request.params:
        return ""
    try:
        since = datetime.fromisoformat(request.params["updated_since"])
        return _time(since.replace(tzinfo=since.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise Refusal(400, "'updated_since' must be a time such as 2026-02-15T00:00:00Z") from None


def _cursor(request: Request) -> list:
    if "cursor" not in request.params:
        return []
    try:
        time, id = json.loads(urlsafe_b64decode(request.params["cursor"]))
        return [str(time), int(id)]
    except (ValueError, TypeError, OverflowError):
        raise Refusal(400, "'cursor' must be the next_cursor of an earlier answer") from None
