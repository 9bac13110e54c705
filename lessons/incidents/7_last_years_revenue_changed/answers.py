# %% safe_change: right
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: past_changed
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: other_plans
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE valid_to IS NULL"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: other_plans
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(
            text("UPDATE prices SET valid_to = :day WHERE valid_to IS NULL AND valid_from < :day"), values
        )
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: overwritten
def safe_change(engine, plan, cents, day):
    with engine.begin() as connection:
        update = text("UPDATE prices SET cents = :cents WHERE plan = :plan AND valid_to IS NULL")
        connection.execute(update, {"plan": plan, "cents": cents})


# %% safe_change: same_day
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: half_done
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL"), values)
    with engine.begin() as connection:
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: nothing_changed
def safe_change(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM prices WHERE plan = :plan AND valid_from = :day"), values)
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)


# %% safe_change: not_corrected
def safe_change(engine, plan, cents, day):
    close = "UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL AND valid_from < :day"
    insert = "INSERT INTO prices VALUES (:plan, :cents, :day, NULL) ON CONFLICT DO NOTHING"
    with engine.begin() as connection:
        for statement in [close, insert]:
            connection.execute(text(statement), {"plan": plan, "cents": cents, "day": day})


# %% repair_prices: right
repair_prices = """
    UPDATE prices AS p SET valid_to =
        (SELECT min(valid_from) FROM prices WHERE plan = p.plan AND valid_from > p.valid_from)
    WHERE valid_from < (SELECT max(valid_from) FROM prices WHERE plan = p.plan)
"""

# %% repair_prices: reopened
repair_prices = """
    UPDATE prices AS p SET valid_to =
        (SELECT min(valid_from) FROM prices WHERE plan = p.plan AND valid_from > p.valid_from)
"""

# %% repair_prices: day_short
repair_prices = """
    UPDATE prices AS p SET valid_to =
        (SELECT min(valid_from) FROM prices WHERE plan = p.plan AND valid_from > p.valid_from) - 1
    WHERE valid_from < (SELECT max(valid_from) FROM prices WHERE plan = p.plan)
"""

# %% repair_prices: rows_deleted
repair_prices = """
    DELETE FROM prices WHERE valid_to IS NOT NULL
"""

# %% repair_prices: nothing_changed
repair_prices = """
    UPDATE prices SET valid_to = '2025-07-01' WHERE plan = 'single' AND valid_from = '2025-01-01'
"""

# %% repair_prices: wrong
repair_prices = """
    UPDATE prices AS p SET valid_to =
        (SELECT min(valid_from) FROM prices WHERE valid_from > p.valid_from)
    WHERE valid_from < (SELECT max(valid_from) FROM prices WHERE plan = p.plan)
"""


# %% repair_prices: ends_too_early
repair_prices = """
    UPDATE prices AS p SET valid_to = q.next
    FROM (SELECT plan, lead(valid_from) OVER (PARTITION BY plan ORDER BY valid_from) AS next FROM prices) AS q
    WHERE q.plan = p.plan AND q.next IS NOT NULL AND p.valid_to IS NOT NULL
"""

# %% badly_priced: right
badly_priced = """
    SELECT trip_id FROM trips AS t WHERE 1 <> (
        SELECT count(*) FROM prices WHERE plan = t.plan AND daterange(valid_from, valid_to) @> started_at::date
    )
"""

# %% badly_priced: unpriced_missed
badly_priced = """
    SELECT trip_id FROM trips AS t WHERE 1 < (
        SELECT count(*) FROM prices WHERE plan = t.plan AND daterange(valid_from, valid_to) @> started_at::date
    )
"""

# %% badly_priced: repeats_missed
badly_priced = """
    SELECT trip_id FROM trips AS t WHERE 0 = (
        SELECT count(*) FROM prices WHERE plan = t.plan AND daterange(valid_from, valid_to) @> started_at::date
    )
"""

# %% badly_priced: both_ends
badly_priced = """
    SELECT trip_id FROM trips AS t WHERE 1 <> (
        SELECT count(*) FROM prices WHERE plan = t.plan AND daterange(valid_from, valid_to, '[]') @> started_at::date
    )
"""

# %% badly_priced: wrong
badly_priced = """
    SELECT trip_id FROM trips AS t WHERE 1 <> (
        SELECT count(*) FROM prices WHERE daterange(valid_from, valid_to) @> started_at::date
    )
"""
