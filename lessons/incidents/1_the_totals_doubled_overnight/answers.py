# %% safe_job: right
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            with engine.begin() as connection:
                connection.execute(text(f"DELETE FROM register WHERE day = '{day}'"))
                return copy_schools(connection, url, day)
        except requests.RequestException:
            pass
    raise RuntimeError("Gave up")


# %% safe_job: retry_repeats
def safe_job(engine, url, day):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
    nightly_job(engine, url, day)


# %% safe_job: rerun_repeats
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            with engine.begin() as connection:
                return copy_schools(connection, url, day)
        except requests.RequestException:
            pass
    raise RuntimeError("Gave up")


# %% safe_job: history_lost
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            with engine.begin() as connection:
                connection.execute(text("DELETE FROM register"))
                return copy_schools(connection, url, day)
        except requests.RequestException:
            pass
    raise RuntimeError("Gave up")


# %% safe_job: day_skipped
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            with engine.begin() as connection:
                if not connection.execute(text("SELECT 1 FROM register WHERE day = :day"), {"day": day}).first():
                    copy_schools(connection, url, day)
            return
        except requests.RequestException:
            pass


# %% safe_job: half_done
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            with engine.begin() as connection:
                connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
            return copy_schools(engine, url, day)
        except requests.RequestException:
            pass
    raise RuntimeError("Gave up")


# %% safe_job: no_retry
def safe_job(engine, url, day):
    records, page, failures = [], 1, 0
    while True:
        try:
            batch = get_page(url, page)
        except requests.RequestException:
            failures += 1
            if failures == 2:
                raise
            time.sleep(0.02 * 2**failures)
            continue
        if not batch:
            break
        records += batch
        page += 1
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", connection, if_exists="append", index=False)


# %% safe_job: page_skipped
def safe_job(engine, url, day):
    records, page, failures = [], 1, 0
    while True:
        try:
            batch = get_page(url, page)
        except requests.RequestException:
            failures += 1
            if failures == 3:
                raise
            time.sleep(0.02 * 2**failures)
            page += 1
            continue
        if not batch:
            break
        records += batch
        page += 1
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", connection, if_exists="append", index=False)


# %% safe_job: error_hidden
def safe_job(engine, url, day):
    records, page, failures = [], 1, 0
    while True:
        try:
            batch = get_page(url, page)
        except requests.RequestException:
            failures += 1
            if failures == 3:
                return
            time.sleep(0.02 * 2**failures)
            continue
        if not batch:
            break
        records += batch
        page += 1
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", connection, if_exists="append", index=False)


# %% safe_job: never_gives_up
def safe_job(engine, url, day):
    records, page, failures = [], 1, 0
    while True:
        try:
            batch = get_page(url, page)
        except requests.RequestException:
            failures += 1
            time.sleep(0.02 * 2**failures)
            continue
        if not batch:
            break
        records += batch
        page += 1
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", connection, if_exists="append", index=False)


# %% safe_job: error_hidden
def safe_job(engine, url, day):
    for attempt in range(3):
        try:
            records, page = [], 1
            while batch := get_page(url, page):
                records += batch
                page += 1
            break
        except requests.RequestException:
            if attempt == 2:
                return
            time.sleep(0.02)
    with engine.begin() as c:
        c.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", c, if_exists="append", index=False)


# %% repair_register: right
def repair_register(engine):
    rows = pd.read_sql("SELECT day, id, name FROM register", engine).drop_duplicates()
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register"))
        rows.to_sql("register", connection, if_exists="append", index=False)


# %% repair_register: history_lost
def repair_register(engine):
    with engine.begin() as connection:
        connection.execute(
            text("DELETE FROM register WHERE row_id NOT IN (SELECT min(row_id) FROM register GROUP BY id)")
        )


# %% repair_register: namesakes_lost
def repair_register(engine):
    keep = "SELECT min(row_id) FROM register GROUP BY day, name"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM register WHERE row_id NOT IN ({keep})"))


# %% repair_register: every_copy_deleted
def repair_register(engine):
    repeated = "SELECT day, id FROM register GROUP BY day, id HAVING count(*) > 1"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM register WHERE (day, id) IN ({repeated})"))


# %% repair_register: copies_left
def repair_register(engine):
    keep = "SELECT min(row_id) FROM register GROUP BY day, id"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM register WHERE day = '2026-02-20' AND row_id NOT IN ({keep})"))


# %% repair_register: table_dropped
def repair_register(engine):
    rows = pd.read_sql("SELECT * FROM register", engine).drop_duplicates(["day", "id"])
    rows.to_sql("register", engine, if_exists="replace", index=False)


# %% repair_register: nothing_changed
def repair_register(engine):
    first_rows = "SELECT min(row_id) FROM register GROUP BY day, id"
    with engine.connect() as connection:
        connection.execute(text(f"DELETE FROM register WHERE row_id NOT IN ({first_rows})"))


# %% repair_register: history_lost
def repair_register(engine):
    with engine.begin() as c:
        c.execute(text("DELETE FROM register WHERE row_id NOT IN (SELECT min(row_id) FROM register GROUP BY id)"))
