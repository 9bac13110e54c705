# %% fast_dashboard: right
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at BETWEEN :day AND :day + time '23:59:59.999999' GROUP BY station
"""

# %% fast_dashboard: not_pruned
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE date_trunc('day', started_at) = :day GROUP BY station
"""

# %% fast_dashboard: next_midnight
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at BETWEEN :day AND :day + 1 GROUP BY station
"""

# %% fast_dashboard: last_moment_missed
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at BETWEEN :day AND :day + time '23:59:59' GROUP BY station
"""

# %% fast_dashboard: midnight_only
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at = :day GROUP BY station
"""

# %% fast_dashboard: half_pruned
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= :day AND started_at::date = :day GROUP BY station
"""

# %% fast_dashboard: wrong
fast_dashboard = """
    SELECT station, count(*) AS trips FROM trips
    WHERE started_at >= :start GROUP BY station
"""


# %% safe_job: right
def safe_job(engine, day):
    limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"DROP TABLE IF EXISTS trips_{day:%Y_%m_%d}"))
        connection.execute(text(f"DELETE FROM trips_other WHERE started_at::date = '{day}'"))
        connection.execute(text(f"CREATE TABLE trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: no_partition
def safe_job(engine, day):
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: made_twice
def safe_job(engine, day):
    limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text(f"CREATE TABLE trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: rows_in_the_way
def safe_job(engine, day):
    limits = f"PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"CREATE TABLE IF NOT EXISTS trips_{day:%Y_%m_%d} {limits}"))
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: rerun_repeats
def safe_job(engine, day):
    limits = f"PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips_other WHERE started_at::date = '{day}'"))
        connection.execute(text(f"CREATE TABLE IF NOT EXISTS trips_{day:%Y_%m_%d} {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: index_added
def safe_job(engine, day):
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text("CREATE INDEX IF NOT EXISTS by_time ON trips (started_at)"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: wrong
def safe_job(engine, day):
    limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text(f"CREATE TABLE IF NOT EXISTS trips_{day:%Y} PARTITION OF trips FOR VALUES {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% safe_job: other_name
def safe_job(engine, day):
    limits = f"PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{day + timedelta(days=1)}')"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at::date = '{day}'"))
        connection.execute(text(f"CREATE TABLE IF NOT EXISTS day_{day:%Y%m%d} {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))


# %% repair_trips: right
def repair_trips(engine):
    with engine.begin() as connection:
        days = connection.scalars(text("SELECT DISTINCT started_at::date FROM trips_other")).all()
        connection.execute(text("ALTER TABLE trips DETACH PARTITION trips_other"))
        for day in days:
            limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE trips_{day:%Y%m%d} PARTITION OF trips FOR VALUES {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM trips_other"))
        connection.execute(text("DELETE FROM trips_other"))
        connection.execute(text("ALTER TABLE trips ATTACH PARTITION trips_other DEFAULT"))


# %% repair_trips: rows_in_the_way
def repair_trips(engine):
    with engine.begin() as connection:
        days = connection.scalars(text("SELECT DISTINCT started_at::date FROM trips_other")).all()
        for day in days:
            limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE trips_{day:%Y%m%d} PARTITION OF trips FOR VALUES {limits}"))


# %% repair_trips: rows_lost
def repair_trips(engine):
    with engine.begin() as connection:
        days = connection.scalars(text("SELECT DISTINCT started_at::date FROM trips_other")).all()
        connection.execute(text("TRUNCATE trips_other"))
        for day in days:
            limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE trips_{day:%Y%m%d} PARTITION OF trips FOR VALUES {limits}"))


# %% repair_trips: not_moved
def repair_trips(engine):
    with engine.begin() as connection:
        connection.execute(text("ANALYZE trips"))


# %% repair_trips: index_added
def repair_trips(engine):
    with engine.begin() as connection:
        connection.execute(text("CREATE INDEX IF NOT EXISTS by_time ON trips (started_at)"))


# %% repair_trips: rows_repeated
def repair_trips(engine):
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE kept ON COMMIT DROP AS SELECT * FROM trips"))
        connection.execute(text("DELETE FROM trips_other"))
        for day in connection.scalars(text("SELECT DISTINCT started_at::date FROM kept")).all():
            limits = f"PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE IF NOT EXISTS trips_{day:%Y_%m_%d} {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM kept"))


# %% repair_trips: half_done
def repair_trips(engine):
    kept = pd.read_sql("SELECT * FROM trips_other", engine)
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM trips_other"))
        for day in {moment.date() for moment in kept["started_at"]}:
            limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES {limits}"))
    kept.to_sql("trips", engine, if_exists="append", index=False)
