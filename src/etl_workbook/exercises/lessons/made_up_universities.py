"""Made-up universities for the checks, and a way to serve them."""

from typing import Any

from etl_workbook.exercises.trial import Trial

PLACES = ["Avon", "Birch", "Cedar", "Dale", "Elm", "Fern", "Glen", "Holly", "Iris", "Juniper", "Kestrel", "Larch"]
COUNTRIES = ["Peru", "Norway", "Nepal", "Uganda", "Viet Nam", "Greece", "Jordan", "New Zealand", "Fiji"]
WRONG_SERVER = "Your function did not ask the server that it was given. Use its `url` argument, not `practice_url`."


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


def serve(trial: Trial, records: list[dict[str, Any]]) -> str:
    trial.api.serve("universities", records)
    return trial.api.url("universities")


def require_request(trial: Trial) -> None:
    if not trial.requests:
        trial.fail(WRONG_SERVER)
