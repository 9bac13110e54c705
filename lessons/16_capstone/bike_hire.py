"""A made-up city's bike-hire trips, spelled and paged differently for each seed."""

import base64
import copy
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from etl_workbook.practice_api import Refusal, Request, Response, Service, json_response

PATH = "/trips"
DEFAULT_SIZE = 20
STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
NAMES = {
    "trip_id": ["id", "hire_ref", "rentalId", "journey_no", "uid", "ticket"],
    "started_at": ["start", "unlocked_at", "startTime", "departed", "t0", "hired_on"],
    "station": ["dock", "from_station", "startStation", "origin", "stand", "pickup"],
    "duration_s": ["duration", "ride_time", "elapsed", "hireLength", "time_out_of_dock"],
    "distance_m": ["distance", "dist", "odometer", "routeLength", "ridden"],
}
# Each way to write a value: what the documentation says of it, and how it is done.
TIMES: dict[str, Callable[[datetime], Any]] = {
    "Unix time in seconds": lambda time: int(time.timestamp()),
    "Unix time in milliseconds": lambda time: int(time.timestamp()) * 1000,
    "ISO 8601 text with its offset from UTC": lambda time: time.isoformat(),
    "`DD/MM/YYYY HH:MM:SS` on the clocks of {zone}": lambda time: f"{time:%d/%m/%Y %H:%M:%S}",
    "`MM/DD/YYYY HH:MM:SS` on the clocks of {zone}": lambda time: f"{time:%m/%d/%Y %H:%M:%S}",
}
DURATIONS: dict[str, Callable[[int], Any]] = {
    "seconds, as text": str,
    "minutes": lambda seconds: seconds / 60,
    "milliseconds": lambda seconds: seconds * 1000,
    "`HH:MM:SS`": lambda seconds: f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}",
}
DISTANCES: dict[str, Callable[[int], Any]] = {
    "metres": int,
    "kilometres": lambda metres: metres / 1000,
    "kilometres, as text with a decimal comma": lambda metres: f"{metres / 1000:.3f}".replace(".", ","),
    "miles, of 1,609.344 metres each": lambda metres: round(metres / 1609.344, 5),
}
# Each way to damage a trip: the column, and what it then holds.
DIRT: dict[str, tuple[str, Any]] = {
    "A bike that is taken from the street has `null` for its station.": ("station", None),
    "A dock that has lost its name reports only spaces.": ("station", "  "),
    'A lock that has no signal reports the start as `"unknown"`.': ("started_at", "unknown"),
    "A lock with an empty battery sets its clock back to the year 2000.": (
        "started_at",
        datetime(2000, 6, 1, tzinfo=UTC),
    ),
    "A trip that is cancelled at the dock has a duration of zero.": ("duration_s", 0),
    "A bike that is not docked properly gives a trip of more than a day.": ("duration_s", 90_000),
}
BAD_BODIES = {
    "cut_off": "an answer that stops halfway",
    "html": "a maintenance page under status 200",
    "error_object": "an error message in JSON under status 200",
}
BAD_PAGES = {"empty": "a page that has lost its trips", "repeat_page": "the previous page in place of the next"}


class Variant:
    """Everything that a student's seed decides."""

    def __init__(self, seed: int) -> None:
        random = Random(f"bike hire {seed}")
        self.seed = seed
        self.paging = ["cursors", "pages", "offsets"][seed % 3]
        positions = {"cursors": ["cursor", "after"], "pages": ["page", "pageNo"], "offsets": ["offset", "skip"]}
        self.position = random.choice(positions[self.paging])
        self.first_page = random.choice([0, 1])
        self.size = random.choice(["limit", "per_page", "pageSize", "rows"])
        self.largest_page = random.choice([40, 50, 60])
        self.listed = random.choice(["trips", "data", "items", "results", "hires", "journeys"])
        self.total = random.choice(["total", "count", "totalTrips", "trip_count", "matches"])
        self.fields = {column: random.choice(names) for column, names in NAMES.items()}
        self.zone = random.choice(["Europe/Madrid", "America/Toronto", "Asia/Kolkata", "Africa/Nairobi"])
        self.time, self.duration, self.distance = (random.choice(list(ways)) for ways in (TIMES, DURATIONS, DISTANCES))
        self.no_distance = random.choice([None, -1, "", "n/a"])
        self.dirt = random.sample(list(DIRT), 3)
        self.status = random.choice([500, 502, 503, 504])
        self.bad_body, self.bad_page = random.choice(list(BAD_BODIES)), random.choice(list(BAD_PAGES))

    @property
    def extra_steps(self) -> int:
        """How many of the six things that only some editions ask for this one does."""
        return sum(
            [
                self.paging == "cursors",  # which no lesson has practised
                "{zone}" in self.time,  # a format, and then a zone
                self.distance != "metres",
                "comma" in self.distance,
                any(DIRT[problem] == ("station", None) for problem in self.dirt),  # which cannot be stripped
                any(DIRT[problem] == ("started_at", "unknown") for problem in self.dirt),  # which cannot be parsed
            ]
        )

    def record(self, trip: dict[str, Any]) -> dict[str, Any]:
        """The trip as this variant writes it."""
        start, metres = trip["started_at"], trip["distance_m"]
        values = trip | {
            "started_at": start if isinstance(start, str) else TIMES[self.time](start.astimezone(ZoneInfo(self.zone))),
            "duration_s": DURATIONS[self.duration](trip["duration_s"]),
            "distance_m": self.no_distance if metres is None else DISTANCES[self.distance](metres),
        }
        if trip["station"] and trip["duration_s"] % 5 == 0:
            values["station"] = f" {trip['station']}  "
        return {self.fields[column]: value for column, value in values.items()}

    def bad_records(self, trips: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The trips, damaged in each of this variant's ways in turn."""
        changes = [DIRT[self.dirt[turn % len(self.dirt)]] for turn in range(len(trips))]
        return [self.record(trip | {column: value}) for trip, (column, value) in zip(trips, changes, strict=True)]

    def documentation(self) -> str:
        position = {
            "cursors": "Leave it out for the first page. Each answer has a `next` field, a **cursor**: a bookmark "
            "that means nothing to you. Send it back unchanged to get the next page. On the last page it is `null`",
            "pages": f"The page's number. The first is {self.first_page}. A page past the end is empty",
            "offsets": "How many records to skip, 0 by default. A page past the end is empty",
        }[self.paging]
        no_distance = "null" if self.no_distance is None else repr(self.no_distance).replace("'", '"')
        return f"""### Wheelhouse trips API, edition {self.seed}

`GET {PATH}` lists recent trips, a page at a time. It needs no key. Older trips drop off the list, and a recent one may be corrected.

| Parameter | Meaning |
|---|---|
| `{self.position}` | {position} |
| `{self.size}` | Records on a page: {DEFAULT_SIZE} by default. More than {self.largest_page} is taken as {self.largest_page} |

The records are in the answer's `{self.listed}`. Its `{self.total}` is the number of **different** trips on all pages together. A few trips are listed twice, as exact copies.

| Field | Meaning |
|---|---|
| `{self.fields["trip_id"]}` | The trip's reference: text, never missing, never reused |
| `{self.fields["started_at"]}` | When it began: {self.time.format(zone=f"`{self.zone}`")} |
| `{self.fields["station"]}` | Where it began. There may be spaces round the name |
| `{self.fields["duration_s"]}` | How long it took, in {self.duration} |
| `{self.fields["distance_m"]}` | How far it went, in {self.distance}. `{no_distance}` if the bike did not measure it |

**Known problems with the data.** {" ".join(self.dirt)}

**Known problems with the service.** When busy, it sends status {self.status}, status 429 with `Retry-After`, or {BAD_BODIES[self.bad_body]}. These pass: none comes more than twice in a row. More rarely it sends {BAD_PAGES[self.bad_page]}, with no sign of an error. It can also be down, or silent, for hours.
"""  # noqa: E501


def make_trips(random: Random, count: int) -> list[dict[str, Any]]:
    """Good trips, as the client's table should hold them. Every seventh has no distance."""
    trips = []
    for turn, number in enumerate(random.sample(range(10**6), count)):
        seconds = 6 * random.randint(20, 800)
        trips.append(
            {
                "trip_id": f"{number:07}",
                "started_at": datetime(2026, 2, 8, tzinfo=UTC) + timedelta(seconds=random.randrange(7 * 86_400)),
                "station": random.choice(STATIONS),
                "duration_s": seconds,
                "distance_m": None if turn % 7 == 3 else round(seconds * random.uniform(2, 5)),
            }
        )
    return trips


class BikeHire(Service):
    def __init__(self, variant: Variant, records: list[dict]) -> None:
        self.variant = variant
        self.serve(records)

    def records(self) -> list[dict]:
        return copy.deepcopy(self._records)

    def serve(self, records: list[dict]) -> None:
        self._records = copy.deepcopy(records)

    def answer(self, request: Request) -> Response:
        variant = self.variant
        listed = self._records + self._records[10::45]  # the trips that are listed twice
        listed.sort(key=lambda record: record[variant.fields["trip_id"]])
        size = min(request.number(variant.size, DEFAULT_SIZE, least=1), variant.largest_page)
        start = self._start(request, size, len(listed))
        body: dict[str, Any] = {variant.total: len(self._records), variant.listed: listed[start : start + size]}
        if variant.paging == "cursors":
            body["next"] = _cursor(start + size) if start + size < len(listed) else None
        return json_response(body)

    def _start(self, request: Request, size: int, length: int) -> int:
        name, first = self.variant.position, self.variant.first_page
        if self.variant.paging == "pages":
            return (request.number(name, first, least=first) - first) * size
        if self.variant.paging == "offsets":
            return request.number(name, 0)
        starts = {None: 0} | {_cursor(start): start for start in range(length)}
        if request.params.get(name) not in starts:
            raise Refusal(400, f"'{name}' must be the 'next' of an earlier answer")
        return starts[request.params.get(name)]


def _cursor(start: int) -> str:
    return base64.urlsafe_b64encode(f"at{start:07}".encode("ascii")).decode("ascii")
