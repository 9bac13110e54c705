"""A year of invented bike-hire trips, and the functions with which the notebook reads plans."""

from sqlalchemy import Engine, text

from .plans import describe, pages, plan_of

__all__ = ["describe", "load_year", "pages", "plan_of"]

STATIONS = ["Castle Gate", "King's Wharf", "Mill Lane", "Old Bridge", "Parc Émile", "University", "Fish Market"]

# Autovacuum is off, because it would change the plans at a moment of its own choosing.
TABLES = """
    DROP TABLE IF EXISTS trips, riders CASCADE;
    CREATE TABLE riders (rider_id integer NOT NULL) WITH (autovacuum_enabled = false);
    CREATE TABLE trips (
        trip_id integer NOT NULL, rider_id integer NOT NULL, started_at timestamptz NOT NULL,
        station text NOT NULL, duration_s integer NOT NULL, distance_m integer NOT NULL
    ) WITH (autovacuum_enabled = false)
"""
# The trips are spread evenly over 2025, in order. A hash stands in for a random number, and is the same everywhere.
# The last station, Fish Market, opens in the last week.
ROWS = """
    INSERT INTO riders SELECT generate_series(1, :riders);
    INSERT INTO trips
    SELECT n + 1, 1 + a % :riders, started_at,
           (:stations)[1 + b % CASE WHEN started_at >= '2025-12-25' THEN 7 ELSE 6 END],
           200 + c % 8000 / 4 + b % 120, 500 + c % 8000
    FROM generate_series(0, 365 * :per_day - 1) AS n, LATERAL (
        SELECT timestamptz '2025-01-01' + n * (interval '24 hours' / :per_day) AS started_at,
               hashint4(3 * n + :seed) & 2147483647 AS a,
               hashint4(3 * n + :seed + 1) & 2147483647 AS b,
               hashint4(3 * n + :seed + 2) & 2147483647 AS c
    ) AS invented
"""


def make_trips(engine: Engine, per_day: int, riders: int, seed: int = 0) -> None:
    with engine.begin() as connection:
        connection.execute(text(TABLES))
        connection.execute(text(ROWS), {"per_day": per_day, "riders": riders, "seed": seed, "stations": STATIONS})


def load_year(engine: Engine) -> None:
    make_trips(engine, per_day=300, riders=10_000)
    with engine.begin() as connection:
        # With this setting ANALYZE reads every row, and not a random sample, so the plans are the same on every run.
        connection.execute(text("ALTER TABLE trips ALTER trip_id SET STATISTICS 400; ANALYZE trips, riders"))
