# %% extract_all: right
def read_pages(url, size=100, shortest=1):
    records = []
    for page in range(1, 10_000):
        body = requests.get(url, params={"page": page, "perPage": size}, timeout=10).json()
        records += body["dataSekolah"]
        if len(body["dataSekolah"]) < shortest:
            return records, body["total_data"]


def extract_all(url):
    records, total = read_pages(url)
    if len({record["id"] for record in records}) != total:
        raise ValueError("Not complete")
    return records


# %% extract_all: stops_short
def extract_all(url):
    records, total = read_pages(url, 1000, shortest=1000)
    if len(records) != total:
        raise ValueError("Not complete")
    return records


# %% extract_all: todays_limit
def extract_all(url):
    return read_pages(url, 50, shortest=50)[0]


# %% extract_all: no_proof
def extract_all(url):
    return read_pages(url)[0]


# %% extract_all: repeats_counted
def extract_all(url):
    records, total = read_pages(url)
    if len(records) != total:
        raise ValueError("Not complete")
    return records


# %% extract_all: last_page_lost
def extract_all(url):
    total = requests.get(url, timeout=10).json()["total_data"]
    records = []
    for page in range(1, total // 1000 + 1):
        records += requests.get(url, params={"page": page, "perPage": 1000}, timeout=10).json()["dataSekolah"]
    return records


# %% extract_all: too_few_pages
def extract_all(url):
    records = []
    for page in range(1, 101):
        batch = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10).json()["dataSekolah"]
        if not batch:
            break
        records += batch
    return records


# %% extract_all: other_error
def extract_all(url):
    records, total = read_pages(url)
    assert len({record["id"] for record in records}) == total
    return records


# %% extract_all: error_hidden
def extract_all(url):
    try:
        records, total = read_pages(url)
    except KeyError:
        return []
    if len({record["id"] for record in records}) != total:
        raise ValueError("Not complete")
    return records


# %% extract_all: never_ends
def extract_all(url):
    records, page = [], 1
    while True:
        body = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10).json()
        records += body["dataSekolah"]
        if len(records) >= body["total_data"]:
            return records
        page += 1


# %% extract_all: first_page_only
def extract_all(url):
    body = requests.get(url, params={"perPage": 1000}, timeout=10).json()
    if len(body["dataSekolah"]) != body["total_data"]:
        raise ValueError("Not complete")
    return body["dataSekolah"]


# %% extract_all: right
def extract_all(url):
    import math

    def get(page):
        r = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        r.raise_for_status()
        return r.json()

    first = get(1)
    records = first["dataSekolah"]
    if records:
        for page in range(2, math.ceil(first["total_data"] / len(records)) + 1):
            records += get(page)["dataSekolah"]
    records = list({r["id"]: r for r in records}.values())
    if len(records) != first["total_data"]:
        raise ValueError("incomplete")
    return records


# %% extract_all: todays_limit
def extract_all(url):
    found, page = {}, 1
    while True:
        r = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        r.raise_for_status()
        body = r.json()
        for record in body["dataSekolah"]:
            found[record["id"]] = record
        if len(body["dataSekolah"]) < 50:
            break
        page += 1
    if len(found) != body["total_data"]:
        raise ValueError("incomplete")
    return list(found.values())


# %% extract_all: first_page_only
def extract_all(url):
    return requests.get(url, params={"page": 1, "perPage": 1000}, timeout=10).json()["dataSekolah"]


# %% extract_all: last_page_lost
def extract_all(url):
    import math

    def get(page):
        r = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        r.raise_for_status()
        return r.json()

    first = get(1)
    records = first["dataSekolah"]
    if records:
        for page in range(2, math.floor(first["total_data"] / len(records)) + 1):
            records += get(page)["dataSekolah"]
    records = list({r["id"]: r for r in records}.values())
    if len(records) != first["total_data"]:
        raise ValueError("incomplete")
    return records


# %% extract_all: other_error
def extract_all(url):
    import math

    def get(page):
        r = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        r.raise_for_status()
        return r.json()

    first = get(1)
    records = first["dataSekolah"]
    for page in range(2, math.ceil(first["total_data"] / len(records)) + 1):
        records += get(page)["dataSekolah"]
    records = list({r["id"]: r for r in records}.values())
    if len(records) != first["total_data"]:
        raise ValueError("incomplete")
    return records


# %% repair_schools: right
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE id = :id"), records)
    load(engine, records, day)


# %% repair_schools: history_lost
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM schools"))
    load(engine, records, day)


# %% repair_schools: still_closed
def repair_schools(engine, records, day):
    load(engine, records, day)


# %% repair_schools: closures_undone
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE closed_on >= '2026-02-18'"))
    load(engine, records, day)


# %% repair_schools: new_schools_missing
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE id = :id"), records)


# %% repair_schools: one_night_only
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(
            text("UPDATE schools SET closed_on = NULL WHERE id = :id AND closed_on = '2026-02-18'"), records
        )
    load(engine, records, day)


# %% repair_schools: other_day
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE id = :id"), records)
    load(engine, records, pd.Timestamp.now().date())


# %% repair_schools: left_open
def repair_schools(engine, records, day):
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE id = :id"), records)
        transform(records).to_sql("staging", connection, if_exists="replace", index=False)
        connection.execute(text(upsert), {"day": day})


# %% repair_schools: right
def repair_schools(engine, records, day):
    with engine.begin() as c:
        transform(records).to_sql("staging", c, if_exists="replace", index=False)
        c.execute(text(upsert + ", closed_on = NULL"), {"day": day})
        c.execute(text(close), {"day": day})


# %% repair_schools: not_committed
def repair_schools(engine, records, day):
    load(engine, records, day)
    with engine.connect() as c:
        c.execute(text("UPDATE schools SET closed_on = NULL WHERE id = ANY(:ids)"), {"ids": [r["id"] for r in records]})


# %% repair_schools: staging_too_early
def repair_schools(engine, records, day):
    with engine.begin() as c:
        c.execute(text("UPDATE schools SET closed_on = NULL WHERE id IN (SELECT id FROM staging)"))
    load(engine, records, day)


# %% repair_schools: closures_undone
def repair_schools(engine, records, day):
    with engine.begin() as c:
        c.execute(text("UPDATE schools SET closed_on = NULL"))
    load(engine, records, day)


# %% repair_schools: closures_undone
def repair_schools(engine, records, day):
    load(engine, records, day)
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL"))


# %% repair_schools: plain_string
def repair_schools(engine, records, day):
    load(engine, records, day)
    with engine.begin() as connection:
        connection.execute("UPDATE schools SET closed_on = NULL WHERE id IN (SELECT id FROM staging)")


# %% repair_schools: staging_kept
def repair_schools(engine, records, day):
    with engine.begin() as c:
        transform(records).to_sql("staging", c, index=False)
        c.execute(text(upsert + ", closed_on = NULL"), {"day": day})
        c.execute(text(close), {"day": day})


# %% repair_schools: not_committed
def repair_schools(engine, records, day):
    with engine.connect() as c:
        transform(records).to_sql("staging", c, if_exists="replace", index=False)
        c.execute(text(upsert + ", closed_on = NULL"), {"day": day})
        c.execute(text(close), {"day": day})
