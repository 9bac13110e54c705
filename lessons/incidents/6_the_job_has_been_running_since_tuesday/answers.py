# %% sync_all: right
def sync_all(engine, url):
    since, records = watermark(engine) - 1, []
    while True:
        body = ask(url, since=since, offset=len(records))
        fresh = [record for record in body["donations"] if record not in records]
        records += fresh
        if not body["more"]:
            return insert_new(engine, records)
        if not fresh:
            raise ValueError("Stuck")


# %% sync_all: still_loops
def sync_all(engine, url):
    sync(engine, url)


# %% sync_all: skips_some
def sync_all(engine, url):
    while records := ask(url, since=watermark(engine) + 1)["donations"]:
        insert_new(engine, records)


# %% sync_all: trusts_more
def sync_all(engine, url):
    since, records = watermark(engine), []
    while True:
        body = ask(url, since=since, offset=len(records))
        records += body["donations"]
        if not body["more"]:
            return insert_new(engine, records)


# %% sync_all: both_move
def sync_all(engine, url):
    offset = 0
    while records := ask(url, since=watermark(engine), offset=offset)["donations"]:
        insert_new(engine, records)
        offset += len(records)


# %% sync_all: gives_up_quietly
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            return
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: counts_on_50
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += 50


# %% sync_all: full_load
def sync_all(engine, url):
    since, offset, seen = 0, 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: last_page_lost
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        if not body["more"]:
            return
        insert_new(engine, body["donations"])
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: trusts_more
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen = ids
        offset += len(body["donations"])


# %% sync_all: trusts_more
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: still_loops
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: false_alarm
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: false_alarm
def sync_all(engine, url):
    since, offset, seen = watermark(engine), 0, set(pd.read_sql("SELECT id FROM donations", engine)["id"])
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])


# %% sync_all: full_load
def sync_all(engine, url):
    since, offset, seen = 0, 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {d["id"] for d in body["donations"]}
        if ids <= seen:
            raise ValueError("stuck")
        seen |= ids
        offset += len(body["donations"])


# %% repair_donations: right
def run_sql(engine, statement):
    with engine.begin() as connection:
        connection.execute(text(statement))


def repair_donations(engine, records):
    export = pd.DataFrame(records)
    known = pd.read_sql("SELECT id FROM donations", engine)["id"]
    export[~export["id"].isin(known)].to_sql("donations", engine, if_exists="append", index=False)
    run_sql(engine, "UPDATE runs SET status = 'failed' WHERE status <> 'done'")


# %% repair_donations: history_lost
def repair_donations(engine, records):
    run_sql(engine, "TRUNCATE donations")
    insert_new(engine, records)


# %% repair_donations: hole_left
def repair_donations(engine, records):
    since = watermark(engine)
    insert_new(engine, [record for record in records if record["received_at"] >= since])


# %% repair_donations: still_blocked
def repair_donations(engine, records):
    insert_new(engine, records)
    run_sql(engine, "UPDATE runs SET status = 'failed' WHERE day = '2026-02-17'")


# %% repair_donations: runs_rewritten
def repair_donations(engine, records):
    insert_new(engine, records)
    run_sql(engine, "DELETE FROM runs WHERE status = 'running'")


# %% repair_donations: inserted_twice
def repair_donations(engine, records):
    pd.DataFrame(records).to_sql("donations", engine, if_exists="append", index=False)
    with engine.begin() as connection:
        connection.execute(text("UPDATE runs SET status = 'failed' WHERE status = 'running'"))


# %% repair_donations: hole_left
def repair_donations(engine, records):
    insert_new(engine, [r for r in records if r["received_at"] >= watermark(engine)])
    with engine.begin() as c:
        c.execute(text("UPDATE runs SET status = 'failed' WHERE status = 'running'"))
