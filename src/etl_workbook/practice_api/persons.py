"""Faker API's persons, with bad rows on request."""

import time
import warnings
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from random import Random
from typing import TYPE_CHECKING

from etl_workbook.practice_api.clock import Clock
from etl_workbook.practice_api.dataset import Dataset, bundled
from etl_workbook.practice_api.messages import Refusal, Request, Response, json_response
from etl_workbook.practice_api.service import Service

if TYPE_CHECKING:
    from faker import Faker

MOST_PERSONS = 1_000
REQUESTS_A_MINUTE = 30
PAUSE = 1  # seconds; the real service would keep a learner waiting for the rest of the minute

SPOILERS: list[Callable[[dict], object]] = [
    lambda person: person.update(birthday="2000"),
    lambda person: person.update(email="nope"),
    lambda person: person.pop("lastname"),
    lambda person: person.update(birthday="2999-01-01"),
    lambda person: person.update(birthday="0"),
    lambda person: person.update(email=None),
    lambda person: person.update(birthday="1990-02-30"),
    lambda person: person.pop("email"),
]


class Persons(Service):
    def __init__(self, seed: int, clock: Clock) -> None:
        self.seed = seed
        self.limit = RateLimit(clock)
        self.answers = 0
        self.fixed: Dataset | None = None
        self.latest = Dataset([])
        self.faker = cache(new_faker)

    def records(self) -> list[dict]:
        return (self.fixed or self.latest).records()

    def serve(self, records: list[dict]) -> None:
        self.fixed = Dataset.of(records)

    def error(self, status: int, message: str) -> dict:
        return {"status": "ERROR", "code": status, "message": message}

    def answer(self, request: Request) -> Response:
        self.limit.count()
        quantity = min(request.number("_quantity", 10), MOST_PERSONS)
        locale, seed = request.params.get("_locale", "en_US"), request.params.get("_seed")
        people = self.fixed.shared[:quantity] if self.fixed else self.invent(request, quantity, locale, seed)
        self.latest = Dataset.of(people)
        envelope = {"status": "OK", "code": 200, "locale": locale, "seed": seed, "total": len(people)}
        return json_response(envelope | {"data": people})

    def invent(self, request: Request, quantity: int, locale: str, seed: str | None) -> list[dict]:
        bad = request.number("_bad", 0, most=100)
        gender = request.params.get("_gender")
        if gender not in (None, "male", "female"):
            raise Refusal(400, "'_gender' must be male or female")
        fake = self.faker(locale)
        if seed is None:
            self.answers += 1
        fake.seed_instance(f"answer {self.seed} {self.answers}" if seed is None else f"seed {seed}")
        people = [new_person(fake, number, gender) for number in range(1, quantity + 1)]
        spoilt = fake.random.sample(people, -(-quantity * bad // 100))
        for turn, person in enumerate(spoilt):
            SPOILERS[turn % len(SPOILERS)](person)
        return people


class RateLimit:
    """A minute is over when either clock says so, or PAUSE seconds after its first refusal."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.begin_minute()

    def begin_minute(self) -> None:
        self.began, self.ends, self.requests = self.clock.now, time.monotonic() + 60, 0

    def count(self) -> None:
        if not self.requests or time.monotonic() >= self.ends or abs(self.clock.now - self.began) >= 60:
            self.begin_minute()
        self.requests += 1
        if self.requests > REQUESTS_A_MINUTE:
            # A little early, for systems whose sleep is shorter than asked.
            self.ends = min(self.ends, time.monotonic() + PAUSE * 0.9)
            raise Refusal(429, "Too Many Requests", {"Retry-After": str(PAUSE)})


def new_faker(locale: str) -> "Faker":
    from faker import Faker
    from faker.config import AVAILABLE_LOCALES

    if locale not in AVAILABLE_LOCALES:
        raise Refusal(400, "'_locale' must be one of Faker's, such as en_US or fr_FR")
    with warnings.catch_warnings(action="ignore"):  # some locales announce that they are deprecated
        return Faker(locale, use_weighting=False)


def new_person(fake: "Faker", number: int, gender: str | None) -> dict:
    random: Random = fake.random
    gender = gender or random.choice(["male", "female"])
    street, building = fake.street_name(), fake.building_number()
    country = random.choice(bundled("countries").shared)
    return {
        "id": number,
        "firstname": fake.first_name_male() if gender == "male" else fake.first_name_female(),
        "lastname": fake.last_name(),
        "email": fake.ascii_safe_email(),
        "phone": f"+{random.randrange(10**10, 10**12)}",
        # Faker counts its birthdays back from today, so they would not repeat tomorrow.
        "birthday": (date(1940, 1, 1) + timedelta(days=random.randrange(24_800))).isoformat(),
        "gender": gender,
        "website": f"http://{fake.safe_domain_name()}",
        "image": "http://example.com/640/480/people",
        "address": {
            "id": number,
            "street": f"{building} {street}",
            "streetName": street,
            "buildingNumber": building,
            "city": fake.city(),
            "zipcode": fake.postcode(),
            "country": country["name"]["common"],
            "country_code": country["cca2"],
            "latitude": round(random.uniform(-90, 90), 6),
            "longitude": round(random.uniform(-180, 180), 6),
        },
    }
