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


# %% extract_trips: no_proof
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    return list(found.values())


# %% extract_trips: no_timeout
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: no_timeout
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=10)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: same_page
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["next"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: pages_missed
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(5):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: pages_dropped
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        found = {}
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    return list(found.values())


# %% extract_trips: not_records
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return found


# %% extract_trips: wrong_name
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["trips"]:
            found[record["hire_ref"]] = record
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: one_page
def extract_trips(url, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        for record in body["items"]:
            found[record["hire_ref"]] = record
        if body["next"] is not None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return list(found.values())


# %% extract_trips: whole_refused
def extract_trips(url, seconds):
    records, cursor = [], None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        records += body["items"]
        cursor = body["next"]
        if cursor is None:
            break
    assert len(records) == body["matches"]
    return records


# %% extract_trips: no_proof
def extract_trips(url, seconds):
    records, cursor = [], None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        records += body["items"]
        cursor = body["next"]
        if cursor is None:
            break
    assert len(records) >= body["matches"]
    records = list({record["hire_ref"]: record for record in records}.values())
    return records


# %% extract_trips: never_ends
def extract_trips(url, seconds):
    records, cursor = [], None
    while True:
        body = requests.get(url, params={"cursor": cursor}, timeout=seconds).json()
        time.sleep(0.1)
        records += body["items"]
        cursor = body["next"]
        if cursor == "":
            break
    records = list({record["hire_ref"]: record for record in records}.values())
    assert len(records) == body["matches"]
    return records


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


# %% clean_trip: taken_for_utc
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


# %% clean_trip: fixed_offset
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


# %% clean_trip: cut_off
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else int(distance * 1000),
    }


# %% clean_trip: not_rounded
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else distance * 1000,
    }


# %% clean_trip: rounded_too_soon
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance) * 1000,
    }


# %% clean_trip: wrong_unit
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance),
    }


# %% clean_trip: wrong_name
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startstation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: wrong_keys
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: id_as_number
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": int(record["hire_ref"]),
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: still_text
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": record["duration"],
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: wrong_format
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%m/%d/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: day_and_month
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"]).tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: wrong_zone
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("America/Toronto"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: inner_spaces_lost
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].replace(" ", ""),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: days_lost
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": pd.Timedelta(seconds=int(record["duration"])).seconds,
        "distance_m": None if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: unknown_not_none
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": distance if distance == "n/a" else round(distance * 1000),
    }


# %% clean_trip: unknown_raises
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance is None else round(distance * 1000),
    }


# %% clean_trip: zero_as_unknown
def clean_trip(record):
    distance = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S").tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if distance == "n/a" or not distance else round(distance * 1000),
    }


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


# %% split_trips: good_rejected
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        rules = {
            "station": row["station"],
            "start": row["started_at"].year >= 2020,
            "duration": 0 < row["duration_s"] < 86400,
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            rejects.append({"record": record, "reason": f"Bad {broken[0]}."})
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: bad_accepted
def split_trips(records):
    rows, rejects = [], []
    for record in records:
        row = clean_trip(record)
        rules = {
            "station": row["station"],
            "start": row["started_at"].year >= 2020,
            "duration": 0 < row["duration_s"],
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            rejects.append({"record": record, "reason": f"Bad {broken[0]}."})
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: not_a_pair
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
    return rejects, rows


# %% split_trips: reject_keys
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
            rejects.append((record, f"Bad {broken[0]}."))
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: bad_raises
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
            raise ValueError(f"Bad {broken[0]}.")
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: counted_twice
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
        rows.append(row)
    return rows, rejects


# %% split_trips: not_cleaned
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
            rows.append(record)
    return rows, rejects


# %% split_trips: record_changed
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
            rejects.append({"record": row, "reason": f"Bad {broken[0]}."})
        else:
            rows.append(row)
    return rows, rejects


# %% split_trips: reason_not_text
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
            rejects.append({"record": record, "reason": broken})
        else:
            rows.append(row)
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


# %% load_trips: empty_list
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


# %% load_trips: correction_missed
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: no_tables
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.connect() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: no_key
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: plain_string
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(create)
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: index_loaded
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append")
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: several_transactions
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
    with engine.begin() as connection:
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("TRUNCATE quarantine"))
        bad.to_sql("quarantine", engine, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: not_json
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record text, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": str(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: not_json
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": reject["record"]} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: table_exists
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: no_upsert
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: quarantine_stale
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        if rejects:
            connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(rows), "quarantined": len(rejects)}


# %% load_trips: wrong_counts
def load_trips(engine, records):
    rows, rejects = split_trips(records)
    create = """
        CREATE TABLE IF NOT EXISTS trips (
            trip_id text PRIMARY KEY, started_at timestamptz, station text, duration_s int, distance_m int);
        CREATE TABLE IF NOT EXISTS quarantine (record jsonb, reason text)"""
    upsert = """
        INSERT INTO trips VALUES (:trip_id, :started_at, :station, :duration_s, :distance_m)
        ON CONFLICT (trip_id) DO UPDATE
        SET started_at = :started_at, station = :station, duration_s = :duration_s, distance_m = :distance_m"""
    bad = pd.DataFrame([reject | {"record": json.dumps(reject["record"])} for reject in rejects])
    with engine.begin() as connection:
        connection.execute(text(create))
        for row in rows:
            connection.execute(text(upsert), row)
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append", index=False)
    return {"loaded": len(records), "quarantined": len(rejects)}


# %% run_pipeline: right
def get_page(url, params, seconds):
    for _ in range(4):
        try:
            response = requests.get(url, params=params, timeout=seconds)
            if response.status_code == 429:
                time.sleep(float(response.headers["Retry-After"]))
            response.raise_for_status()
            body = response.json()
            body["items"]
            return body
        except (requests.RequestException, KeyError):
            time.sleep(0.1)
    raise RuntimeError("Gave up")


def run_pipeline(url, engine, seconds):
    found, params = {}, {"limit": 40}
    for _ in range(100):
        body = get_page(url, params, seconds)
        found.update({record["hire_ref"]: record for record in body["items"]})
        if body["next"] is None:
            break
        params["cursor"] = body["next"]
    if len(found) != body["matches"]:
        raise ValueError("Some trips are missing")
    return load_trips(engine, list(found.values()))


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


# %% run_pipeline: too_few_tries
def run_pipeline(url, engine, seconds):
    for _ in range(2):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: wait_is_text
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(error.response.headers.get("Retry-After", 0))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: no_header
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers["Retry-After"]))
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: too_eager
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError:
            time.sleep(1)
        except (requests.RequestException, ValueError):
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: no_retry
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except requests.RequestException:
            pass
    raise RuntimeError("The API kept failing.")


# %% run_pipeline: loaded_part
def run_pipeline(url, engine, seconds):
    for _ in range(3):
        try:
            return load_trips(engine, extract_trips(url, seconds))
        except requests.HTTPError as error:
            time.sleep(int(error.response.headers.get("Retry-After", 0)))
        except (requests.RequestException, ValueError):
            pass
    load_trips(engine, [])
    raise RuntimeError("The API kept failing.")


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
