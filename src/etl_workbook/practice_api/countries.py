"""REST Countries: v3.1 as it last worked, and v5, which serves the same countries in another shape."""

from random import Random
from string import ascii_uppercase
from typing import Any

from etl_workbook.practice_api.dataset import Dataset, bundled
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.service import Listing

KEY = "practice-key"


class Countries(Listing):
    def load(self) -> Dataset:
        return bundled("countries")

    def invent(self, like: dict, number: int) -> dict:
        # ISO 3166 leaves the codes that start with X free for private use.
        code = "X" + ascii_uppercase[number // 26 % 26] + ascii_uppercase[number % 26]
        name = f"New Country {number}"
        return like | {"name": {"common": name, "official": name}, "cca2": code[::2], "cca3": code, "ccn3": ""}

    def answer(self, request: Request) -> Response:
        fields = names_in(request, "fields")
        if not fields:
            raise Refusal(400, "'fields' query not specified")
        if len(fields) > 10:
            raise Refusal(400, "'fields' may name at most 10 fields")
        return json_response([{name: row[name] for name in fields if name in row} for row in self.dataset.shared])

    def next_day(self, random: Random) -> None:
        records = self.records()
        peopled = [record for record in records if isinstance(record.get("population"), int) and record["population"]]
        for record in random.sample(peopled, min(len(peopled), 12)):
            record["population"] += random.randint(1, 1 + record["population"] // 20_000)
        self.serve(records)


class CountriesV5(Listing):
    def __init__(self, countries: Countries) -> None:
        super().__init__()
        self.countries = countries
        self.made_up = countries.made_up
        self.source: Dataset | None = None  # the v3.1 records that ours were made from

    def load(self) -> Dataset:
        self.source = self.countries.dataset
        return Dataset.of(map(to_v5, self.source.shared))

    def current(self) -> Dataset:
        """Follow v3.1's data whenever that changes."""
        if self.source is not self.countries.dataset:
            self.dataset = self.load()
        return self.dataset

    def invent(self, like: dict, number: int) -> dict:
        new = to_v5(self.countries.invent({}, number))
        return like | {"names": new["names"], "codes": new["codes"]}

    def records(self) -> list[dict]:
        return self.current().records()

    def serve(self, records: list[dict]) -> None:
        super().serve(records)
        self.source = self.countries.dataset

    def shift(self, by: int) -> None:
        self.current()
        super().shift(by)

    def error(self, status: int, message: str) -> dict:
        return {"success": False, "data": None, "errors": [{"message": message}]}

    def answer(self, request: Request) -> Response:
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            raise Refusal(401, "Missing or wrong API key. Send the header 'Authorization: Bearer KEY'")
        limit, offset = request.number("limit", 25, least=1, most=100), request.number("offset", 0)
        records = self.current().shared
        page = records[offset : offset + limit]
        if fields := names_in(request, "response_fields"):
            page = [pick(record, [name.split(".") for name in fields]) for record in page]
        total = len(records)
        meta = {"total": total, "count": len(page), "limit": limit, "offset": offset, "more": offset + limit < total}
        return json_response({"data": {"objects": page, "meta": meta}})


def names_in(request: Request, parameter: str) -> list[str]:
    return request.params.get(parameter, "").replace(",", " ").split()


def to_v5(country: dict) -> dict:
    name = country.get("name")
    names = name if isinstance(name, dict) else {"common": name}
    currencies = country.get("currencies") or {}
    return {
        "names": {"common": names.get("common"), "official": names.get("official")},
        "codes": {"alpha_2": country.get("cca2"), "alpha_3": country.get("cca3"), "ccn3": country.get("ccn3")},
        "capitals": [{"name": capital} for capital in country.get("capital") or []],
        "currencies": [{"code": code, **currencies[code]} for code in currencies],
        **{field: country.get(field) for field in ("region", "subregion", "population")},
    }


def pick(value: Any, paths: list[list[str]]) -> Any:
    """The parts of a value that the paths, such as ["names", "common"], lead to."""
    if isinstance(value, list):
        return [pick(item, paths) for item in value]
    if [] in paths or not isinstance(value, dict):
        return value
    below = {key: [path[1:] for path in paths if path[0] == key] for key in value}
    return {key: pick(value[key], rest) for key, rest in below.items() if rest}
