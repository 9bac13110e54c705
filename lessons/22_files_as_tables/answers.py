# %% long_trips: right
long_trips = """
    WITH slow AS (SELECT * FROM read_parquet('trips.parquet') WHERE duration_s >= 1801)
    SELECT max(distance_m) AS longest_m, count(*) AS trips, station FROM slow GROUP BY ALL; -- done
"""

# %% long_trips: limit_included
long_trips = """
    SELECT station, count(*) AS trips, max(distance_m) AS longest_m
    FROM 'trips.parquet' WHERE duration_s >= 1800 GROUP BY station
"""

# %% long_trips: every_trip
long_trips = """
    SELECT station, count(*) AS trips, max(distance_m) AS longest_m
    FROM 'trips.parquet' GROUP BY station
"""

# %% long_trips: longest_time
long_trips = """
    SELECT station, count(*) AS trips, max(duration_s) AS longest_m
    FROM 'trips.parquet' WHERE duration_s > 1800 GROUP BY station
"""

# %% long_trips: wrong
long_trips = """
    SELECT * FROM trips
"""

# %% long_trips: wrong
long_trips = """
    CREATE TABLE slow AS SELECT * FROM 'trips.parquet'
"""

# %% long_trips: filtered_late
long_trips = """
    SELECT station, count(*) AS trips, max(distance_m) AS longest_m
    FROM 'trips.parquet' GROUP BY station HAVING max(duration_s) > 1800
"""

# %% festival: right
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE month BETWEEN '2025-06' AND '2025-07' AND started_at::date BETWEEN '2025-06-28' AND '2025-07-06'
"""

# %% festival: not_pruned
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE started_at::date BETWEEN '2025-06-28' AND '2025-07-06'
"""

# %% festival: last_day_missed
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE month IN ('2025-06', '2025-07') AND started_at BETWEEN '2025-06-28' AND '2025-07-06'
"""

# %% festival: last_day_missed
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE month IN ('2025-06', '2025-07') AND started_at >= '2025-06-28' AND started_at < '2025-07-06'
"""

# %% festival: whole_months
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE month IN ('2025-06', '2025-07')
"""

# %% festival: wrong
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres FROM 'lake/*/*.parquet'
    WHERE month >= '2025-06' AND started_at::date BETWEEN '2025-06-28' AND '2025-07-06'
"""

# %% festival: start_ignored
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres
    FROM 'lake/*/*.parquet'
    WHERE month = '2025-06' OR month = '2025-07'
    AND started_at >= '2025-06-28' AND started_at < '2025-07-07'
"""

# %% festival: next_day_included
festival = """
    SELECT count(*) AS trips, sum(distance_m) AS metres
    FROM 'lake/*/*.parquet'
    WHERE month IN ('2025-06','2025-07') AND started_at BETWEEN '2025-06-28' AND '2025-07-07'
"""


# %% save_month: right
def save_month(rows, lake, month):
    import os

    os.makedirs(f"{lake}/month={month}", exist_ok=True)
    rows.reset_index(drop=True).to_parquet(f"{lake}/writing")
    os.replace(f"{lake}/writing", f"{lake}/month={month}/trips.parquet")


# %% save_month: written_in_place
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "trips.parquet", index=False)


# %% save_month: temporary_visible
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "new.parquet", index=False)
    (folder / "new.parquet").replace(folder / "trips.parquet")


# %% save_month: removed_first
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trips.parquet").unlink(missing_ok=True)
    rows.to_parquet(folder / "trips.tmp", index=False)
    (folder / "trips.tmp").replace(folder / "trips.parquet")


# %% save_month: index_saved
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "trips.tmp")
    (folder / "trips.tmp").replace(folder / "trips.parquet")


# %% save_month: folder_exists
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True)
    rows.to_parquet(folder / "trips.tmp", index=False)
    (folder / "trips.tmp").replace(folder / "trips.parquet")


# %% save_month: wrong
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "trips.parquet").write_bytes(rows.to_parquet(index=False))


# %% save_month: copied
def save_month(rows, lake, month):
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "t.tmp", index=False)
    (folder / "trips.parquet").write_bytes((folder / "t.tmp").read_bytes())
    (folder / "t.tmp").unlink()


# %% replace_month: right
def replace_month(table, rows, month):
    with table.transaction() as transaction:
        transaction.delete(EqualTo("month", month))
        transaction.append(rows)


# %% replace_month: appended
def replace_month(table, rows, month):
    table.append(rows)


# %% replace_month: no_filter
def replace_month(table, rows, month):
    table.overwrite(rows)


# %% replace_month: two_commits
def replace_month(table, rows, month):
    table.delete(EqualTo("month", month))
    table.append(rows)


# %% replace_month: appended
def replace_month(table, rows, month):
    table.overwrite(rows, overwrite_filter=EqualTo("month", "month"))


# %% lost_trips: right
def lost_trips(table, snapshot_id):
    then = table.scan(snapshot_id=snapshot_id).to_pandas()["trip_id"]
    now = table.scan().to_pandas()["trip_id"]
    return then[~then.isin(now)].drop_duplicates().sort_values().tolist()


# %% lost_trips: gained
def lost_trips(table, snapshot_id):
    then = table.scan(snapshot_id=snapshot_id).to_pandas()["trip_id"]
    now = table.scan().to_pandas()["trip_id"]
    return sorted(set(now) - set(then))


# %% lost_trips: both_ways
def lost_trips(table, snapshot_id):
    then = table.scan(snapshot_id=snapshot_id).to_pandas()["trip_id"]
    now = table.scan().to_pandas()["trip_id"]
    return sorted(set(now) ^ set(then))


# %% lost_trips: not_sorted
def lost_trips(table, snapshot_id):
    then = table.scan(snapshot_id=snapshot_id).to_pandas()["trip_id"]
    now = table.scan().to_pandas()["trip_id"]
    return then[~then.isin(now)].drop_duplicates().tolist()


# %% lost_trips: wrong
def lost_trips(table, snapshot_id):
    then = table.scan(snapshot_id=snapshot_id).to_pandas()["trip_id"]
    now = table.scan().to_pandas()["trip_id"]
    table.manage_snapshots().rollback_to_snapshot(snapshot_id).commit()
    return sorted(set(then) - set(now))


# %% lost_trips: all_old_ids
def lost_trips(table, snapshot_id):
    old = table.scan(snapshot_id=snapshot_id).to_pandas()
    new = table.scan().to_pandas()
    return sorted({i for i in old["trip_id"] if i not in new["trip_id"]})


# %% upgrade: right
def upgrade(table):
    if "ride_s" not in table.schema().column_names:
        table.update_schema().rename_column("duration_s", "ride_s").commit()
    if "bike_type" not in table.schema().column_names:
        table.update_schema().add_column("bike_type", StringType()).commit()


# %% upgrade: values_lost
def upgrade(table):
    if "ride_s" not in table.schema().column_names:
        table.update_schema().delete_column("duration_s").add_column("ride_s", LongType()).commit()
    if "bike_type" not in table.schema().column_names:
        table.update_schema().add_column("bike_type", StringType()).commit()


# %% upgrade: not_committed
def upgrade(table):
    if "ride_s" not in table.schema().column_names:
        table.update_schema().rename_column("duration_s", "ride_s")
    if "bike_type" not in table.schema().column_names:
        table.update_schema().add_column("bike_type", StringType())


# %% upgrade: not_repeatable
def upgrade(table):
    with table.update_schema() as change:
        change.rename_column("duration_s", "ride_s")
        change.add_column("bike_type", StringType())


# %% upgrade: wrong
def upgrade(table):
    if "ride_s" not in table.schema().column_names:
        table.update_schema().rename_column("duration_s", "ride_s").add_column("bike_type", LongType()).commit()


# %% upgrade: column_not_added
def upgrade(table):
    names = table.schema().column_names
    with table.update_schema() as c:
        if "duration_s" in names:
            c.rename_column("duration_s", "ride_s")
        elif "bike_type" not in names:
            c.add_column("bike_type", StringType())


# %% upgrade: column_not_added
def upgrade(table):
    names = table.schema().column_names
    with table.update_schema() as c:
        if "duration_s" in names:
            c.rename_column("duration_s", "ride_s")
            c.add_column("bike_type", StringType())
