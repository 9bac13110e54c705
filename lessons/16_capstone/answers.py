# %% extract_trips: right
def extract_trips(url, seconds):
    records, cursor = [], None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        records += body["items"]
        cursor = body["next"]
        if cursor is None:
            break
    records = list({record["hire_ref"]: record for record in records}.values())
    assert len(records) == body["matches"]
    return records


# %% extract_trips: one_page
def extract_trips(url, seconds):
    return requests.get(url, params={"limit": 10_000}, timeout=seconds).json()["items"]


# %% extract_trips: copies_kept
def extract_trips(url, seconds):
    records, cursor = [], None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        records += body["items"]
        cursor = body["next"]
        if cursor is None:
            break
    return records


# %% extract_trips: no_proof
def extract_trips(url, seconds):
    records, cursor = {}, None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        records.update({record["hire_ref"]: record for record in body["items"]})
        if body["next"] in (None, cursor):
            return list(records.values())
        cursor = body["next"]


# %% clean_trip: right
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start.replace(tzinfo=ZoneInfo("Europe/Madrid")),
        station=record["startStation"].strip(),
        duration_s=int(record["duration"]),
        distance_m=None if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% clean_trip: no_zone
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start,
        station=record["startStation"].strip(),
        duration_s=int(record["duration"]),
        distance_m=None if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% clean_trip: wrong
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start.replace(tzinfo=ZoneInfo("UTC")),
        station=record["startStation"].strip(),
        duration_s=int(record["duration"]),
        distance_m=None if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% clean_trip: wrong
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start.replace(tzinfo=ZoneInfo("Etc/GMT-1")),
        station=record["startStation"].strip(),
        duration_s=int(record["duration"]),
        distance_m=None if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% clean_trip: spaces_kept
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start.replace(tzinfo=ZoneInfo("Europe/Madrid")),
        station=record["startStation"],
        duration_s=int(record["duration"]),
        distance_m=None if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% clean_trip: unknown_as_number
def clean_trip(record):
    from datetime import datetime
    from zoneinfo import ZoneInfo

    start = datetime.strptime(record["unlocked_at"], "%d/%m/%Y %H:%M:%S")
    return dict(
        trip_id=record["hire_ref"],
        started_at=start.replace(tzinfo=ZoneInfo("Europe/Madrid")),
        station=record["startStation"].strip(),
        duration_s=int(record["duration"]),
        distance_m=0 if isinstance(record["distance"], str) else round(1000 * record["distance"]),
    )


# %% split_trips: right
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        rules = {
            "station": row["station"],
            "start": row["started_at"].year >= 2020,
            "duration": 0 < row["duration_s"] <= 86400,
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            rejects.append({"record": record, "reason": f"Bad {broken[0]}."})
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: one_reason
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        if row["station"] and row["started_at"].year >= 2020 and 0 < row["duration_s"] <= 86400:
            rows.append(row)
        else:
            rejects.append({"record": record, "reason": "It breaks a rule."})
    return rows, rejects


# %% split_trips: bad_accepted
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        rules = {
            "station": row["station"],
            "start": row["started_at"].year >= 2020,
            "duration": 0 <= row["duration_s"] <= 86400,
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            rejects.append({"record": record, "reason": f"Bad {broken[0]}."})
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: bad_dropped
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        if row["station"] and row["started_at"].year >= 2020 and 0 < row["duration_s"] <= 86400:
            rows.append(row)
    return rows, rejects


# %% split_trips: bad_accepted
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        if row["station"] and 0 < row["duration_s"] <= 86400:
            rows.append(row)
        else:
            rejects.append({"record": record, "reason": "It breaks a rule."})
    return rows, rejects


# %% split_trips: good_rejected
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        if all(row.values()) and row["started_at"].year >= 2020:
            rows.append(row)
        else:
            rejects.append({"record": record, "reason": "It breaks a rule."})
    return rows, rejects


# %% load_trips: right
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        for row in rows:
            connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), row)
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: wrong
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), rows or {})
        values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
        connection.execute(text(f"INSERT INTO trips VALUES ({values})"), rows)
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: wrong_types
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamp, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        for row in rows:
            connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), row)
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: history_lost
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        connection.execute(text("DELETE FROM trips"))
        for row in rows:
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: corrections_ignored
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        for row in rows:
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values}) ON CONFLICT DO NOTHING"), row)
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: quarantine_grows
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        for row in rows:
            connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), row)
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: half_loaded
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text);
            TRUNCATE quarantine""")
        )
    try:
        with engine.begin() as connection:
            for row in rows:
                connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), row)
                values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
                connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
            for reject in rejects:
                values = reject | {"record": json.dumps(reject["record"])}
                connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    except Exception as error:
        print("The load failed:", error)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: half_loaded
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    with engine.begin() as connection:
        connection.execute(
            text("""
            CREATE TABLE IF NOT EXISTS trips (
                trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
            CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)""")
        )
        for row in rows:
            connection.execute(text("DELETE FROM trips WHERE trip_id = :trip_id"), row)
            values = ":trip_id, :started_at, :station, :duration_s, :distance_m"
            connection.execute(text(f"INSERT INTO trips VALUES ({values})"), row)
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE quarantine"))
        for reject in rejects:
            values = reject | {"record": json.dumps(reject["record"])}
            connection.execute(text("INSERT INTO quarantine VALUES (:record, :reason)"), values)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% run_pipeline: right
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: no_retry
def run_pipeline(url, engine, seconds):
    return load_trips(engine, extract_trips(url, seconds))


# %% run_pipeline: too_eager
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: failure_hidden
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except (requests.RequestException, ValueError):
            pass
    print("The API kept failing.")


# %% run_pipeline: never_gives_up
def run_pipeline(url, engine, seconds):
    while True:
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)) + 0.1)
        except (requests.RequestException, ValueError):
            time.sleep(0.1)


# %% run_pipeline: no_timeout
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, None))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")
