"""Lesson 09's archive of ISS positions, in which some arrive long after they were taken."""

from typing import Any

from etl_workbook.practice_api import PracticeApi, Request, Response, json_response, orbit

MINUTE, HOUR = 60, 3600
# The minutes after midnight in which the logger was cut off, and the minute at which their positions arrived.
OUTAGES = {range(95, 115): 125, range(205, 235): 250}


def one_night(midnight: int) -> list[dict[str, Any]]:
    arrivals = {minute: arrival for outage, arrival in OUTAGES.items() for minute in outage}
    return [position(midnight + n * MINUTE, midnight + arrivals.get(n, n) * MINUTE) for n in range(360)]


def position(taken_at: int, received_at: int) -> dict[str, Any]:
    at = orbit.position(taken_at)
    place = {"latitude": round(at.latitude, 4), "longitude": round(at.longitude, 4)}
    return {"taken_at": taken_at, "received_at": received_at, **place}


def mount_archive(api: PracticeApi, positions: list[dict[str, Any]]) -> None:
    """Serve, at /archive, those of the positions that were received before the API's clock."""

    def archive(request: Request) -> Response:
        taken, received = (request.number(name, 0, least=-(10**18)) for name in ("taken_after", "received_after"))
        held = [one for one in positions if one["received_at"] < api.clock.now]
        wanted = [one for one in held if one["taken_at"] > taken and one["received_at"] > received]
        return json_response({"total": len(held), "positions": wanted})

    api.mount("/archive", archive)
