"""Invented trips for lesson 22, and a count of the files that DuckDB reads."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from sqlalchemy import Engine

STATIONS = ["Castle Gate", "Fish Market", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University"]
TABLE = """
    DROP TABLE IF EXISTS trip_history;
    CREATE TABLE trip_history (
        trip_id bigint PRIMARY KEY, started_at timestamp, station text, duration_s bigint, distance_m bigint
    )
"""


def load_history(engine: Engine, trips_per_day: int) -> None:
    """Fill the table `trip_history` with the year 2025."""
    dice, count = np.random.RandomState(22), 365 * trips_per_day
    seconds = np.sort(dice.randint(0, 365 * 86_400, count, dtype=np.int64))
    durations = 120 + dice.gamma(2, 400, count).astype(np.int64)
    trips = {
        "trip_id": np.arange(1, count + 1),
        "started_at": pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, unit="s"),
        "station": dice.choice(STATIONS, count, p=[0.14, 0.1, 0.12, 0.08, 0.2, 0.06, 0.3]),
        "duration_s": durations,
        "distance_m": (durations * dice.uniform(0.25, 0.45, count)).astype(np.int64) * 10,
    }
    rows = io.StringIO(pd.DataFrame(trips).to_csv(index=False, header=False, lineterminator="\n"))
    with engine.begin() as connection:
        connection.exec_driver_sql(TABLE)
        connection.connection.cursor().copy_expert("COPY trip_history FROM STDIN (FORMAT csv)", rows)


def files_read(duck: Any, query: str) -> int:
    """Run the query, and add up the lines "Total Files Read" of its plan."""
    [(_, plan)] = duck.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}").fetchall()
    return sum(map(int, re.findall(r'"Total Files Read": ?"?(\d+)', plan)))
