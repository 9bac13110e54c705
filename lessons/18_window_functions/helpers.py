"""A month of invented bike-hire trips, as the company's system sent them."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

import pandas as pd
from sqlalchemy import Engine, text

STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
TRIP = "trip_id integer, rider_id integer, started_at timestamptz, station text, duration_s integer, distance_m integer"
RIDERS = 200


def march(day: int, hour: int = 0, minute: int = 0) -> datetime:
    return datetime(2026, 3, day, hour, minute, tzinfo=UTC)


# Few enough to follow by eye.
RIDER_1 = [
    (17, 1, march(2, 8, 0), "Mill Lane", 600, 2100),
    (12, 1, march(2, 8, 25), "Old Bridge", 900, 3000),
    (15, 1, march(2, 17, 30), "University", 1200, 3000),
    (11, 1, march(3, 8, 5), "Mill Lane", 660, 2200),
    (16, 1, march(4, 8, 10), "Mill Lane", 540, None),
    (13, 1, march(9, 9, 0), "Castle Gate", 480, 1500),
    (14, 1, march(10, 9, 0), "Mill Lane", 720, 2400),
]


def invent_trips(dice: Random) -> list[tuple[Any, ...]]:
    """Each rider starts in the first half of March, and has a chance of their own of riding on each later day."""
    trips = []
    for rider in range(2, RIDERS + 1):
        first_day, chance = dice.randint(2, 15), dice.choice([0, 0, 0.05, 0.15, 0.3, 0.6])
        for day in [first_day, *(day for day in range(first_day + 1, 32) if dice.random() < chance)]:
            start = march(day, dice.randint(6, 15), dice.randrange(60))
            for _ in range(dice.choice([1, 1, 2, 3])):
                minutes = dice.randint(4, 35)
                distance = None if dice.random() < 0.02 else minutes * dice.randint(15, 26) * 10
                trips.append((rider, start, dice.choice(STATIONS), minutes * 60, distance))
                start += timedelta(minutes=minutes + dice.choice([5, 20, 45, 180]))
    ids = dice.sample(range(1000, 10_000), len(trips))
    return RIDER_1 + [(trip_id, *trip) for trip_id, trip in zip(ids, trips, strict=True)]


def load_raw_trips(engine: Engine) -> None:
    """Some bikes were not docked properly. Load 1 has those trips lasting 25 hours, and load 2 corrects them."""
    dice = Random(18)
    columns = [column.split()[0] for column in TRIP.split(", ")]
    trips = pd.DataFrame(invent_trips(dice), columns=columns).astype({"distance_m": "Int64"})
    corrected = trips["trip_id"].isin([12, *dice.sample(list(trips["trip_id"][len(RIDER_1) :]), 29)])
    first = trips.assign(duration_s=trips["duration_s"].mask(corrected, 90_000), load_number=1)
    loads = pd.concat([first, trips[corrected].assign(load_number=2)])
    with engine.begin() as connection:
        connection.execute(text("DROP TABLE IF EXISTS raw_trips"))
        connection.execute(text(f"CREATE TABLE raw_trips ({TRIP}, load_number integer)"))
        loads.to_sql("raw_trips", connection, if_exists="append", index=False)
