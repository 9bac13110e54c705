# %% [markdown]
# # Incident 9 · The disk is filling and nothing is being written
#
# > **From:** Goran, who runs the app's database. **Sent:** Tuesday 8 December, 09:40
# >
# > Our disk gets fuller every day, and at this rate the database will stop before New Year. It makes no sense. The bikes went into storage for the winter on 1 December, nobody has booked since, and none of the app's tables has gained a row. I know about forgotten slots, so I checked: we have two, and both have a reader that runs on time and succeeds. One is yours. May I just drop it?
#
# Find the cause, fix the code so that it cannot happen again, and write the alert that would have warned you.
#
# **Builds on** [lesson 23](../23_change_data_capture.ipynb), and like it **needs** a PostgreSQL that allows logical decoding. If yours does not, the set-up cell tells you what to do. **Takes** about 40 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm. Its slots are dropped when the kernel ends.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_9")

# %% [markdown]
# ## The pipeline
#
# Every night, our job brings `warehouse.bookings` up to date from a replication slot. The billing team has the other slot, and reads it every second night. The data is invented.

# %%
import logging

import pandas as pd
from sqlalchemy import text

logger = logging.getLogger("job")
engine, peek = lesson.engine, lesson.helpers.peek
slots = {reader: lesson.unique_name(reader) for reader in ["warehouse", "billing"]}

# %% [markdown]
# `apply_all` and `advance` work as in lesson 23. `log_end` gives the position up to which PostgreSQL has saved its log, at this moment.


# %%
def apply_all(engine, changes):
    upsert = """INSERT INTO warehouse.bookings VALUES (:bike_id, :station)
        ON CONFLICT (bike_id) DO UPDATE SET station = excluded.station"""
    with engine.begin() as connection:
        for change in changes:
            if change["before"]:
                connection.execute(text("DELETE FROM warehouse.bookings WHERE bike_id = :bike_id"), change["before"])
            if change["after"]:
                connection.execute(text(upsert), change["after"])


# %%
def advance(engine, slot, position):
    statement = text("SELECT pg_replication_slot_advance(:slot, '0/0'::pg_lsn + :position)")
    with engine.begin() as connection:
        connection.execute(statement, {"slot": slot, "position": position})


def log_end(engine):
    with engine.connect() as connection:
        return int(connection.scalar(text("SELECT pg_current_wal_flush_lsn() - '0/0'")))


# %% [markdown]
# The job's author took care. It commits before it advances, and an empty slot does not crash it. It gets `peek` as an argument, so that a test can give it another one.


# %%
def nightly_job(engine, slot, peek):
    changes = peek(engine, slot)
    if changes:
        apply_all(engine, changes)
        advance(engine, slot, changes[-1]["position"])
    logger.info("Applied %s changes. The copy is up to date", len(changes))


# %% [markdown]
# ## The evidence
#
# `stage` makes the tables and the slots, and then really runs `nightly_job` for eleven nights. It returns the job's log. Do not read its code yet: it knows what happened.

# %%
print(lesson.helpers.stage(lesson.api, engine, nightly_job, slots))

# %% [markdown]
# Every night ends in success. These are the tables today.

# %%
lesson.tables()

# %% [markdown]
# After each night's run, a monitor adds a row to `warehouse.slot_log` for each slot. It holds the slot's `position`, and the `log_end` at that moment. Goran's chart shows the most log that any slot was holding. Our model is small: think of its megabytes as his gigabytes.

# %%
query = "SELECT day, max(log_end - position) / 1e6 AS held FROM warehouse.slot_log GROUP BY day ORDER BY day"
held = pd.read_sql(query, engine)
held["day"] = [f"{day.day}\n{day:%b}" for day in held["day"]]
axes = held.plot.bar("day", "held", rot=0, legend=False, xlabel="", ylabel="Log held by slots (MB)", figsize=(7, 3))
axes.set_title("Since 2 December, the slots have held more log every night")
lesson.show(axes.figure, alt="Bars for eleven nights. They are low until 2 December, and then rise every night.")

# %% [markdown]
# ## Investigate
#
# Answer these in the spare cells before you change anything.
#
# 1. Which slot is holding the log, and since when?
# 2. How many changes are waiting in that slot? How many bytes is it behind? How can both be true?
# 3. None of the app's tables has gained a row. Does that prove that nothing is being written?
# 4. What would it cost us if Goran dropped our slot?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# SELECT reader, day, position, log_end - position AS behind FROM warehouse.slot_log ORDER BY reader DESC, day
# ```
#
# PostgreSQL counts the rows that were inserted, updated and deleted in each table. The counts can be some seconds late.
#
# ```sql
# %%sql
# SELECT schemaname, relname, n_tup_ins, n_tup_upd, n_tup_del FROM pg_stat_user_tables
# ```
#
# `SELECT * FROM pg_publication_tables` lists what is published.
#
# </details>

# %%
# A spare cell, for your own queries.

# %%
# Another. Add as many as you need.

# %% [markdown]
# ### Exercise 1: fix the code
#
# Copy the job, and fix it as `safe_job(engine, slot, peek)`. Read the slot with the `peek` that you are given. You may call `apply_all`, `advance` and `log_end`.
#
# - When it returns, the copy has every change that was committed before the run began, and the slot has moved past all of the log from before the run.
# - The app may reopen at any moment, even in the middle of a run. Such a change must be applied, or stay in the slot for the next run.
# - If applying fails, the error reaches the caller, and the changes stay in the slot.


# %% exercise="safe_job"
def safe_job(engine, slot, peek):
    ### BEGIN SOLUTION
    # Noted before the read, so that the read includes every commit up to here.
    done_up_to = log_end(engine)
    apply_all(engine, peek(engine, slot))
    advance(engine, slot, done_up_to)
    ### END SOLUTION


# %%
lesson.check("safe_job")

# %% [markdown]
# ### Exercise 2: write the alert
#
# The monitor had the evidence for a week, and nobody looked. Write a query on `warehouse.slot_log` with one column, `reader`. Give each reader for which all of this is true, on the newest `day` in the table:
#
# - it has a row for that day, and its slot is behind the log's end,
# - its `position` is the same as it was three days earlier. A reader with no row for that earlier day is too new to judge.
#
# Billing is healthy, so it must not be in the result. The check uses other readers and other days, and the order does not matter.

# %% exercise="stuck_readers"
# %%sql stuck_readers
# -- BEGIN SOLUTION
# SELECT latest.reader
# FROM warehouse.slot_log AS latest
# JOIN warehouse.slot_log AS earlier ON earlier.reader = latest.reader AND earlier.day = latest.day - 3
# WHERE latest.day = (SELECT max(day) FROM warehouse.slot_log)
#   AND latest.position = earlier.position AND latest.position < latest.log_end
# -- END SOLUTION

# %%
lesson.check("stuck_readers")

# %% [markdown]
# When both are right, finish the repair: run `safe_job(engine, slots["warehouse"], peek)` in a spare cell. In `pg_replication_slots`, our slot's `confirmed_flush_lsn` should then be close to `pg_current_wal_lsn()`. Tell Goran that the space does not come back at once. PostgreSQL frees it later, after the slot's `restart_lsn` has followed, which can take another run.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** The job moved its slot only as far as the last change that it had received. When the bookings stopped, it received none, so the slot stood still. But a server has one log for all of its tables and databases, and a slot holds all of it. The docks went on reporting their batteries. Those are updates, so no table gained a row, and they are not published, so our job never saw them.
#
# **Why nobody noticed.** "Applied 0 changes" was true, and so was "up to date". We measured the job by the changes that were waiting, and the disk is filled by bytes. While people were booking, each night's last booking happened to carry the slot past everything else.
#
# **What would have caught it.** An alert on each slot's position and lag, and a limit in `max_slot_wal_keep_size`. Dropping the slot would have freed the disk, but we would have needed a new slot and a full copy, and the new slot would have stuck in the same way. Another common cure is a **heartbeat**: a tiny published table that is updated every few minutes, so that there is always a change to advance to. Debezium has a setting for that.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 25](../25_personal_data.ipynb) is about personal data.
