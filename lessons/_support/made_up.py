"""Made-up records for the checks, shaped like those of each API."""

from typing import Any

from etl_workbook.checks import Trial

LANDS = ["Avonia", "Birchland", "Cedaria", "Dalemark", "Elmany", "Fernland", "Glenia", "Hollia", "Irisia", "Junia"]
PLACES = ["Avon", "Birch", "Cedar", "Dale", "Elm", "Fern", "Glen", "Holly", "Iris", "Juniper", "Kestrel", "Larch"]
COUNTRIES = ["Peru", "Norway", "Nepal", "Uganda", "Viet Nam", "Greece", "Jordan", "New Zealand", "Fiji"]


def country(name: str, region: str = "Europe", population: int = 1000, area: float = 100) -> dict[str, Any]:
    return {
        "name": {"common": name, "official": f"Republic of {name}"},
        "cca2": name[:2].upper(),
        "cca3": name[:3].upper(),
        "region": region,
        "population": population,
        "area": area,
        "capital": [f"{name} City"],
        "borders": [],
    }


def university(name: str, country: str, pages: int = 1) -> dict[str, Any]:
    stem = "".join(filter(str.isalnum, name.lower()))
    domains = [f"{stem}.{ending}" for ending in ("edu", "org", "net")[:pages]]
    return {
        "name": name,
        "domains": domains,
        "web_pages": [f"https://www.{domain}/" for domain in domains],
        "country": country,
        "alpha_two_code": country[:2].upper(),
        "state-province": None,
    }


def serve_universities(trial: Trial, records: list[dict[str, Any]]) -> str:
    trial.api.serve("universities", records)
    return trial.api.url("universities")


def require_request(trial: Trial) -> None:
    """For lessons whose own cells ask `practice_url`, which an answer can use by accident."""
    if not trial.requests:
        trial.fail(
            "Your function did not ask the server that it was given. Use its `url` argument, not `practice_url`."
        )


def invent_schools(trial: Trial, count: int, **fields: str) -> list[dict[str, str]]:
    keys = trial.random.sample(range(10_000, 100_000), count)
    return [{"id": f"S{key}", "sekolah": f"SD NEGERI {key}", **fields} for key in keys]


def iss_answer(unix: int, latitude: float, longitude: float) -> dict[str, Any]:
    position = {"latitude": f"{latitude:.4f}", "longitude": f"{longitude:.4f}"}
    return {"message": "success", "timestamp": unix, "iss_position": position}
