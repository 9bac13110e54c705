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
