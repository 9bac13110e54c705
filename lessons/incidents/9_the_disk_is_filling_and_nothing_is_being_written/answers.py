# %% safe_job: right
def safe_job(engine, slot, peek):
    end = log_end(engine)
    changes = peek(engine, slot)
    if changes:
        apply_all(engine, changes)
        end = max(end, changes[-1]["position"])
    advance(engine, slot, end)


# %% safe_job: stands_still
def safe_job(engine, slot, peek):
    nightly_job(engine, slot, peek)


# %% safe_job: quiet_nights_only
def safe_job(engine, slot, peek):
    end = log_end(engine)
    changes = peek(engine, slot)
    apply_all(engine, changes)
    advance(engine, slot, changes[-1]["position"] if changes else end)


# %% safe_job: change_lost
def safe_job(engine, slot, peek):
    apply_all(engine, peek(engine, slot))
    advance(engine, slot, log_end(engine))


# %% safe_job: advances_first
def safe_job(engine, slot, peek):
    end = log_end(engine)
    changes = peek(engine, slot)
    advance(engine, slot, end)
    apply_all(engine, changes)


# %% safe_job: error_hidden
def safe_job(engine, slot, peek):
    end = log_end(engine)
    try:
        apply_all(engine, peek(engine, slot))
    except Exception:
        return
    advance(engine, slot, end)


# %% safe_job: wrong
def safe_job(engine, slot, peek):
    apply_all(engine, peek(engine, slot))
    with engine.begin() as connection:
        connection.execute(text("SELECT pg_drop_replication_slot(:slot)"), {"slot": slot})


# %% stuck_readers: right
stuck_readers = """
    WITH newest AS (SELECT max(day) AS day FROM warehouse.slot_log)
    SELECT reader FROM (
        SELECT reader, position FROM warehouse.slot_log JOIN newest USING (day) WHERE log_end - position > 0
        INTERSECT
        SELECT reader, position FROM warehouse.slot_log AS s, newest WHERE newest.day - s.day = 3
    ) AS unmoved
"""


# %% stuck_readers: too_soon
stuck_readers = """
    SELECT a.reader FROM warehouse.slot_log AS a
    JOIN warehouse.slot_log AS b ON b.reader = a.reader AND b.day = a.day - 1 AND b.position = a.position
    WHERE a.day = (SELECT max(day) FROM warehouse.slot_log) AND a.position < a.log_end
"""


# %% stuck_readers: old_trouble
stuck_readers = """
    SELECT DISTINCT a.reader FROM warehouse.slot_log AS a
    JOIN warehouse.slot_log AS b ON b.reader = a.reader AND b.day = a.day - 3 AND b.position = a.position
    WHERE a.position < a.log_end
"""


# %% stuck_readers: nothing_to_read
stuck_readers = """
    SELECT a.reader FROM warehouse.slot_log AS a
    JOIN warehouse.slot_log AS b ON b.reader = a.reader AND b.day = a.day - 3 AND b.position = a.position
    WHERE a.day = (SELECT max(day) FROM warehouse.slot_log)
"""


# %% stuck_readers: counts_rows
stuck_readers = """
    SELECT reader
    FROM (SELECT *, lag(position, 3) OVER (PARTITION BY reader ORDER BY day) AS earlier FROM warehouse.slot_log) AS log
    WHERE day = (SELECT max(day) FROM warehouse.slot_log) AND position = earlier AND position < log_end
"""


# %% stuck_readers: any_reader
stuck_readers = """
    SELECT latest.reader FROM warehouse.slot_log AS latest
    JOIN warehouse.slot_log AS earlier ON earlier.day = latest.day - 3 AND earlier.position = latest.position
    WHERE latest.day = (SELECT max(day) FROM warehouse.slot_log) AND latest.position < latest.log_end
"""
