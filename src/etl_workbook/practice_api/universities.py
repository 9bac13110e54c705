"""Hipolabs' university search."""

from etl_workbook.practice_api.dataset import Dataset, array, bundled
from etl_workbook.practice_api.messages import Request, Response
from etl_workbook.practice_api.service import Listing


class Universities(Listing):
    def load(self) -> Dataset:
        return bundled("universities")

    def invent(self, like: dict, number: int) -> dict:
        domain = f"new{number}.example"
        return like | {"name": f"New University {number}", "domains": [domain], "web_pages": [f"https://{domain}/"]}

    def answer(self, request: Request) -> Response:
        rows = self.search(*(request.params.get(name, "").lower() for name in ("country", "name", "domain")))
        return Response(array(rows[request.number("offset", 0) :][: request.number("limit", len(rows))]))

    def search(self, country: str, name: str, domain: str) -> tuple[bytes, ...]:
        if not (country or name or domain):
            return self.dataset.rows

        def matches(record: dict) -> bool:
            if not (country or name):
                return domain in (record.get("domains") or [])
            if country and str(record.get("country")).lower() != country:
                return False
            whole = str(record.get("name")).lower()
            return whole.startswith(name) or any(word.startswith(name) for word in whole.split())

        return tuple(row for row, record in zip(self.dataset.rows, self.dataset.shared, strict=True) if matches(record))
