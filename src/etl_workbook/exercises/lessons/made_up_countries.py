"""Made-up countries for the checks, shaped like the countries API's records."""

from typing import Any

PLACES = ["Avonia", "Birchland", "Cedaria", "Dalemark", "Elmany", "Fernland", "Glenia", "Hollia", "Irisia", "Junia"]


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
