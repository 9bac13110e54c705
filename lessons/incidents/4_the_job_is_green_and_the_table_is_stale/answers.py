# %% promote_all: right
def run_sql(engine, *statements):
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement))


def copy_to(table, rule):
    return f"""
        INSERT INTO silver.{table}
        SELECT * FROM (SELECT hire_id::int, dock, started_at::timestamptz, received_at FROM bronze.hires) AS typed
        WHERE {rule} AND hire_id NOT IN (SELECT hire_id FROM silver.{table})
    """


def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "received_at < started_at"), copy_to("hires", "received_at >= started_at"))


# %% promote_all: history_lost
def promote_all(engine):
    run_sql(engine, "TRUNCATE silver.hires", copy_to("hires", "received_at >= started_at"))


# %% promote_all: lets_it_in
def promote_all(engine):
    run_sql(engine, copy_to("hires", "true"))


# %% promote_all: one_date
def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "started_at > '2030-01-01'"), copy_to("hires", "started_at <= '2030-01-01'"))


# %% promote_all: thrown_away
def promote_all(engine):
    run_sql(engine, copy_to("hires", "received_at >= started_at"))


# %% promote_all: still_a_watermark
def promote_all(engine):
    rule = "received_at >= started_at AND started_at > (SELECT max(started_at) FROM silver.hires)"
    run_sql(engine, copy_to("quarantine", "received_at < started_at"), copy_to("hires", rule))


# %% promote_all: still_a_watermark
def promote_all(engine):
    rule = "received_at >= started_at AND received_at > (SELECT max(received_at) FROM silver.hires)"
    run_sql(engine, copy_to("quarantine", "received_at < started_at"), copy_to("hires", rule))


# %% promote_all: same_instant
def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "received_at < started_at"), copy_to("hires", "received_at > started_at"))


# %% promote_all: rules_swapped
def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "received_at > started_at"), copy_to("hires", "received_at < started_at"))


# %% promote_all: key_broken
def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "received_at < started_at"), copy_to("hires", "true OR true"))


# %% promote_all: nothing_added
def promote_all(engine):
    with engine.connect() as connection:
        connection.execute(text(copy_to("hires", "true")))


# %% repair_hires: right
def move(rule):
    return f"""
        WITH moved AS (DELETE FROM silver.hires WHERE {rule} RETURNING *)
        INSERT INTO silver.quarantine SELECT * FROM moved ON CONFLICT DO NOTHING
    """


def repair_hires(engine):
    run_sql(engine, move("started_at > received_at"))
    promote_all(engine)


# %% repair_hires: history_lost
def repair_hires(engine):
    run_sql(engine, "TRUNCATE silver.hires")
    promote_all(engine)


# %% repair_hires: still_there
def repair_hires(engine):
    run_sql(engine, move("started_at > received_at"))
    promote(engine)


# %% repair_hires: one_date
def repair_hires(engine):
    run_sql(engine, move("started_at > '2062-01-01'"))
    promote_all(engine)


# %% repair_hires: not_caught_up
def repair_hires(engine):
    run_sql(engine, move("started_at > received_at"))


# %% repair_hires: thrown_away
def repair_hires(engine):
    run_sql(engine, "DELETE FROM silver.hires WHERE started_at > received_at")
    promote_all(engine)


# %% repair_hires: same_instant
def repair_hires(engine):
    promote_all(engine)
    run_sql(engine, move("started_at >= received_at"))


# %% repair_hires: key_broken
def repair_hires(engine):
    promote_all(engine)
    run_sql(engine, move("started_at > received_at").replace("ON CONFLICT DO NOTHING", ""))


# %% repair_hires: only_bronze
def repair_hires(engine):
    promote_all(engine)
    run_sql(engine, move("started_at > received_at AND hire_id::text IN (SELECT hire_id FROM bronze.hires)"))


# %% promote_all: right
def promote_all(engine):
    values = "(:hire_id, :dock, :started_at, :received_at)"
    with engine.begin() as connection:
        for row in connection.execute(text("SELECT * FROM bronze.hires")).mappings():
            table = "quarantine" if pd.Timestamp(row["started_at"]) > row["received_at"] else "hires"
            connection.execute(text(f"INSERT INTO silver.{table} VALUES {values} ON CONFLICT DO NOTHING"), row)


# %% promote_all: one_date
def promote_all(engine):
    run_sql(engine, copy_to("quarantine", "started_at > now()"), copy_to("hires", "started_at <= now()"))


# %% repair_hires: still_there
def repair_hires(engine):
    promote_all(engine)
