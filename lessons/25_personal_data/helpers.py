"""The invented riders and trips of lesson 25. Their addresses and telephone numbers are in ranges kept for fiction."""

import json
from datetime import UTC, date, datetime, timedelta
from random import Random
from typing import Any

from psycopg2.extras import execute_values
from sqlalchemy import Engine

TODAY = date(2026, 6, 1)
STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
DISTRICTS = ["Centre", "Docks", "East", "Hills", "North", "South", "West"]
FIRST_NAMES = ["Ana", "Ben", "Chen", "Dewi", "Emre", "Fatima", "Goran", "Hana", "Ivan", "Jin", "Kofi", "Lena"]
LAST_NAMES = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Willow"]
TABLES = """
    DROP SCHEMA IF EXISTS raw, core CASCADE;
    CREATE SCHEMA raw;
    CREATE SCHEMA core;
    CREATE TABLE raw.signups (record jsonb, loaded_on date);
    CREATE TABLE raw.quarantine (record jsonb, reason text, loaded_on date);
    CREATE TABLE core.riders (
        rider_id integer PRIMARY KEY, name text, email text, phone text, born integer, district text);
    CREATE TABLE core.rider_history (rider_id integer, email text, valid_from date, valid_to date);
    CREATE TABLE core.trips (
        trip_id integer PRIMARY KEY, rider_id integer, started_at timestamptz, station text, duration_s integer)
"""
Rows = dict[str, list[tuple[Any, ...]]]


def open_service(engine: Engine) -> None:
    """Make the five tables afresh, with 300 riders and 900 trips."""
    dice = Random(25)
    rows: Rows = {table: [] for table in ("raw.signups", "raw.quarantine", "core.riders", "core.rider_history")}
    for rider_id, number in enumerate(dice.sample(range(1000), 300), start=1):
        name = "Amara Juniper" if rider_id == 17 else f"{dice.choice(FIRST_NAMES)} {dice.choice(LAST_NAMES)}"
        address = f"{name.lower().replace(' ', '.')}{rider_id}@example"
        rider = {"rider_id": rider_id, "name": name, "email": f"{address}.com", "phone": f"07700900{number:03}"}
        rider |= {"born": round(dice.triangular(1950, 2007, 1998)), "district": dice.choice(DISTRICTS)}
        rows["core.riders"].append(tuple(rider.values()))
        since = TODAY - timedelta(days=dice.randint(731, 900))
        if rider_id % 10 == 7:  # these riders have changed their address
            changed = TODAY - timedelta(days=dice.randint(1, 700))
            rows["raw.signups"].append((json.dumps(rider | {"email": f"{address}.org"}), since))
            rows["core.rider_history"].append((rider_id, f"{address}.org", since, changed))
            refused = {"email": f" {address.title()}.org", "born": "unknown"}
            rows["raw.quarantine"].append((json.dumps(refused), "no rider_id", changed - timedelta(days=1)))
            since = changed
        rows["raw.signups"].append((json.dumps(rider), since))
        rows["core.rider_history"].append((rider_id, rider["email"], since, None))
    midnight = datetime(TODAY.year, TODAY.month, TODAY.day, tzinfo=UTC)
    starts = sorted(midnight - timedelta(minutes=dice.randint(1, 730 * 24 * 60)) for _ in range(900))
    rows["core.trips"] = [
        (trip_id, dice.randint(1, 300), start, dice.choice(STATIONS), dice.randint(180, 2400))
        for trip_id, start in enumerate(starts, start=1)
    ]
    make_tables(engine, rows)


def make_tables(engine: Engine, rows: Rows) -> None:
    with engine.begin() as connection:
        connection.exec_driver_sql(TABLES)
        for table, values in rows.items():
            execute_values(connection.connection.cursor(), f"INSERT INTO {table} VALUES %s", values)
