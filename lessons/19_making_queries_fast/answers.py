# %% rows_read: right
def rows_read(step):
    rows = step["Actual Rows"]
    if "Rows Removed by Filter" in step:
        rows += step["Rows Removed by Filter"]
    return step["Actual Loops"] * rows


# %% rows_read: one_loop
def rows_read(step):
    kept, removed = step["Actual Rows"], step.get("Rows Removed by Filter", 0)
    return kept + removed


# %% rows_read: kept_only
def rows_read(step):
    kept, removed = step["Actual Rows"], step.get("Rows Removed by Filter", 0)
    return kept * step["Actual Loops"]


# %% rows_read: removed_only
def rows_read(step):
    kept, removed = step["Actual Rows"], step.get("Rows Removed by Filter", 0)
    return removed * step["Actual Loops"]


# %% rows_read: brackets
def rows_read(step):
    kept, removed = step["Actual Rows"], step.get("Rows Removed by Filter", 0)
    return kept + removed * step["Actual Loops"]


# %% rows_read: no_filter
def rows_read(step):
    kept, removed = step["Actual Rows"], step["Rows Removed by Filter"]
    return (kept + removed) * step["Actual Loops"]


# %% rows_read: wrong
def rows_read(step):
    kept, removed = step["Actual Rows"], step.get("Rows Removed by Filter", 0)
    print((kept + removed) * step["Actual Loops"])


# %% rows_read: unfiltered_once
def rows_read(step):
    if "Rows Removed by Filter" not in step:
        return step["Actual Rows"]
    return (step["Actual Rows"] + step["Rows Removed by Filter"]) * step["Actual Loops"]


# %% long_trips: right
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id; -- 100% of the riders, as at :noon
"""

# %% long_trips: still_loops
long_trips = """
    SELECT r.rider_id,
           (SELECT count(*) FROM trips AS t WHERE t.rider_id = r.rider_id AND distance_m >= 5000) AS long_trips,
           (SELECT sum(distance_m) FROM trips AS t WHERE t.rider_id = r.rider_id AND distance_m >= 5000) AS metres
    FROM riders AS r
"""

# %% long_trips: riders_lost
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id WHERE t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: null_count
long_trips = """
    SELECT r.rider_id, sum(t.trip_id / t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: empty_row_counted
long_trips = """
    SELECT r.rider_id, count(*) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: zero_metres
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, coalesce(sum(t.distance_m), 0) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: limit_excluded
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m > 5000
    GROUP BY r.rider_id
"""

# %% long_trips: several_statements
long_trips = """
    CREATE INDEX ON trips (rider_id);
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: several_statements
long_trips = """
    SELECT 1;
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id AND t.distance_m >= 5000
    GROUP BY r.rider_id
"""

# %% long_trips: wrong
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(t.distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id
    GROUP BY r.rider_id
"""


# %% long_trips: riders_lost
long_trips = """
    SELECT r.rider_id, count(t.trip_id) AS long_trips, sum(distance_m) AS metres
    FROM riders AS r LEFT JOIN trips AS t ON t.rider_id = r.rider_id
    WHERE distance_m >= 5000 OR t.trip_id IS NULL GROUP BY r.rider_id
"""

# %% march: right
march = """
    SELECT count(*) AS trips, station FROM trips
    WHERE started_at BETWEEN date '2025-03-01' AND '2025-03-31 23:59:59.999999' GROUP BY station
"""

# %% march: column_hidden
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at::date >= '2025-03-01' AND started_at::date < '2025-04-01' GROUP BY station
"""

# %% march: last_day_lost
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= '2025-03-01' AND started_at <= '2025-03-31' GROUP BY station
"""

# %% march: last_day_lost
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= '2025-03-01' AND started_at < '2025-03-31' GROUP BY station
"""

# %% march: last_second_lost
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= '2025-03-01' AND started_at <= '2025-03-31 23:59:59' GROUP BY station
"""

# %% march: april_included
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= '2025-03-01' AND started_at <= '2025-04-01' GROUP BY station
"""

# %% march: midnight_lost
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at > '2025-03-01' AND started_at < '2025-04-01' GROUP BY station
"""

# %% march: several_statements
march = """
    ANALYZE trips;
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= '2025-03-01' AND started_at < '2025-04-01' GROUP BY station
"""

# %% march: wrong
march = """
    SELECT station, count(*) AS trips FROM trips
    WHERE extract(month FROM started_at) = 3 GROUP BY station
"""

# %% longest_index: right
longest_index = """
    CREATE INDEX ON trips (station, distance_m DESC)
"""

# %% longest_index: station_only
longest_index = """
    CREATE INDEX ON trips (station)
"""

# %% longest_index: distance_only
longest_index = """
    CREATE INDEX ON trips (distance_m)
"""

# %% longest_index: wrong_order
longest_index = """
    CREATE INDEX ON trips (distance_m DESC, station)
"""

# %% longest_index: several_indexes
longest_index = """
    CREATE INDEX ON trips (station); CREATE INDEX ON trips (distance_m)
"""

# %% longest_index: station_only
longest_index = """
    CREATE INDEX ON trips (station, started_at)
"""

# %% longest_index: wrong
longest_index = """
    CREATE INDEX ON trips (distance_m) WHERE station = 'Mill Lane'
"""

# %% longest_index: wrong
longest_index = """
    DROP TABLE trips
"""


# %% longest_index: right
longest_index = """
    CREATE INDEX CONCURRENTLY ON trips (station, distance_m)
"""


# %% longest_index: nulls_moved
longest_index = """
    CREATE INDEX ON trips (station, distance_m DESC NULLS LAST)
"""

# %% fewer_indexes: right
fewer_indexes = """
    DROP INDEX by_rider; DROP INDEX by_id; DROP INDEX by_duration;
"""

# %% fewer_indexes: time_index_dropped
fewer_indexes = """
    DROP INDEX by_duration, by_id, by_rider, by_start
"""

# %% fewer_indexes: pair_dropped
fewer_indexes = """
    DROP INDEX by_duration, by_id, by_rider_and_start
"""

# %% fewer_indexes: pair_dropped
fewer_indexes = """
    DROP INDEX by_duration, by_id, by_rider, by_rider_and_start
"""

# %% fewer_indexes: key_repeated
fewer_indexes = """
    DROP INDEX by_duration, by_rider
"""

# %% fewer_indexes: first_column_repeated
fewer_indexes = """
    DROP INDEX by_duration, by_id
"""

# %% fewer_indexes: unused_kept
fewer_indexes = """
    DROP INDEX by_id, by_rider
"""

# %% fewer_indexes: wrong
fewer_indexes = """
    DROP INDEX by_id
"""

# %% fewer_indexes: wrong
fewer_indexes = """
    DROP INDEX by_duration, by_rider; ALTER TABLE trips DROP CONSTRAINT trips_pkey
"""

# %% payments: right
payments = """
    CREATE TABLE payments (cents int, paid_at timestamptz, payment_id int) PARTITION BY RANGE (paid_at);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""

# %% payments: not_partitioned
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""

# %% payments: not_partitioned
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer)
"""

# %% payments: no_default
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer) PARTITION BY RANGE (paid_at);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
"""

# %% payments: last_day_lost
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer) PARTITION BY RANGE (paid_at);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-01-31');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-02-28');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""

# %% payments: wrong
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer) PARTITION BY RANGE (paid_at);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-02');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""

# %% payments: wrong
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer)
    PARTITION BY RANGE ((paid_at AT TIME ZONE 'UTC'));
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""

# %% payments: other_dates
payments = """
    CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer) PARTITION BY RANGE (paid_at);
    CREATE TABLE january PARTITION OF payments FOR VALUES FROM ('2025-01-01') TO ('2025-02-01');
    CREATE TABLE february PARTITION OF payments FOR VALUES FROM ('2025-02-01') TO ('2025-03-01');
    CREATE TABLE other PARTITION OF payments DEFAULT
"""
