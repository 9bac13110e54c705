# %% [markdown]
# # 23 · Change data capture
#
# The bike-hire service lets riders book a bike in its app. A copy of the bookings tells the van drivers how many bikes each station needs. The drivers complain that they deliver bikes which nobody collects: the copy still holds bookings that were cancelled. **How do we see deletes, without reading everything?**
#
# By the end you can:
#
# - read every insert, update and delete from PostgreSQL's own log,
# - apply those changes to a copy, in the right order,
# - crash at any moment, and neither lose a change nor count it twice,
# - explain what this costs the source, and what Debezium and Kafka add.
#
# **Builds on** transactions from [lesson 05](05_load_into_postgres.ipynb), upserts from [lesson 08](08_safe_to_run_twice.ipynb) and watermarks from [lesson 09](09_when_the_source_changes.ipynb). **Takes** two sittings, of about 60 and 45 minutes, with the exercises. The break is marked.
#
# **Needs** a PostgreSQL that allows *logical decoding*, as the workbook's own does. A shared server may forbid it. Then the set-up cell stops, and tells you what to do.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("23")

# %% [markdown]
# `run` runs SQL from Python and commits it, with a value for each `:name`. `open_app` makes two tables with the same columns. `app.bookings` is the app's own, and holds 40 **invented** bookings. `warehouse.bookings` is our copy. A **warehouse** is the database that reports read. At work it is on another server, and today it is just another schema.

# %%
import pandas as pd
from sqlalchemy import text

engine = lesson.engine
lesson.helpers.open_app(engine)


def run(sql, **values):
    with engine.begin() as connection:
        connection.execute(text(sql), values)


# %%
# %%sql
# SELECT * FROM app.bookings ORDER BY bike_id LIMIT 3

# %% [markdown]
# A bike has at most one booking, so `bike_id` is the key. When a rider cancels, the app deletes the row.
#
# ## A deleted row leaves nothing to read
#
# Today's job is an upsert, as in lesson 08. It adds new bookings to the copy, and updates the others.

# %%
# %%sql upsert_all
# INSERT INTO warehouse.bookings SELECT * FROM app.bookings
# ON CONFLICT (bike_id) DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station

# %% [markdown]
# In each `busy_hour`, riders make ten bookings, move three to another station, and cancel ten. We let three hours pass, and run the job after each.
#
# **Predict:** the app still has 40 bookings. Will the copy have more, fewer or the same?

# %%
for _hour in range(3):
    lesson.helpers.busy_hour(engine)
    run(upsert_all)

# %%
# %%sql --into counts
# SELECT w.station, count(a.bike_id) AS "in the app", count(*) AS "in the copy"
# FROM warehouse.bookings AS w LEFT JOIN app.bookings AS a ON a.bike_id = w.bike_id
# GROUP BY w.station ORDER BY w.station

# %%
in_app, in_copy = counts["in the app"].sum(), counts["in the copy"].sum()
axes = counts.plot.barh("station", xlabel="Bookings (invented)", ylabel="", figsize=(7, 3.6))
axes.invert_yaxis()
axes.set_title(f"The app has {in_app} bookings, and the copy has {in_copy}")
lesson.show(axes.figure, alt=f"Two bars for each station. The app has {in_app} bookings, and the copy {in_copy}.")

# %% [markdown]
# The copy only ever grows. A query can return only the rows that exist, so the job never hears of a cancellation. A watermark would not help: a deleted row has no `updated_at` to compare.
#
# ### Exercise 23.1: bookings that have gone
#
# Write a query that gives the `bike_id` of each row in `warehouse.bookings` whose bike has no row in `app.bookings`. Give that one column, in any order. A booking whose rider or station differs between the tables has not gone. A rider or a station may be null.

# %% exercise="gone"
# %%sql gone
# -- BEGIN SOLUTION
# SELECT bike_id FROM warehouse.bookings
# EXCEPT
# SELECT bike_id FROM app.bookings
# ORDER BY bike_id
# -- END SOLUTION

# %%
lesson.check("gone")

# %% [markdown]
# For a small table, that query is a good cure. But it reads every key on both sides, at every run. With 200 million rows, you cannot do that each minute. And it never sees a booking that was made and cancelled between two runs.
#
# ## The database already keeps a list
#
# PostgreSQL records every change in its **write-ahead log** (WAL), so that it can recover after a crash. Deletes are there too. **Logical decoding** turns that log back into changes to rows. To follow a table by its changes is called **change data capture** (CDC).
#
# ![The app's changes go into the log, in order. A slot marks how far our reader has got. Log before the slot can be removed, and log after it is kept.](figures/log.svg)
#
# It takes two things. The first is a **publication**, which names the tables that we want to follow.

# %%
# %%sql
# CREATE PUBLICATION for_warehouse FOR TABLE app.bookings

# %% [markdown]
# The second is a **replication slot**: a bookmark in the log, which the server keeps for one reader. `pgoutput` is the plug-in that puts the changes into messages. A slot's name must be unique on the whole server, so we ask the lesson for one. `new_slot` first drops the slot if it is there already.

# %%
slot = lesson.unique_name("warehouse")


def drop_slot():
    run("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = :slot", slot=slot)


def new_slot():
    drop_slot()
    run("SELECT pg_create_logical_replication_slot(:slot, 'pgoutput')", slot=slot)


# %% [markdown]
# A new slot starts at the end of the log, and knows nothing of earlier rows. So we also make one full copy.
#
# If this cell waits, some notebook has a transaction open. Making a slot waits for unfinished writes in *every* database on the server.


# %%
def full_copy():
    run("DELETE FROM warehouse.bookings; INSERT INTO warehouse.bookings SELECT * FROM app.bookings")


new_slot()
full_copy()

# %% [markdown]
# Now a rider books bike 101, changes the station, and cancels. Somebody else starts to book bike 102, but that transaction is rolled back. The table ends exactly as it began.
#
# **Predict:** how many changes will the slot give us: none, three or four?

# %%
# %%sql
# BEGIN; INSERT INTO app.bookings VALUES (101, 7, 'Mill Lane'); COMMIT;
# BEGIN; UPDATE app.bookings SET station = 'Old Bridge' WHERE bike_id = 101; COMMIT;
# BEGIN; INSERT INTO app.bookings VALUES (102, 8, 'University'); ROLLBACK;
# BEGIN; DELETE FROM app.bookings WHERE bike_id = 101; COMMIT

# %% [markdown]
# An SQL function reads the slot. To **peek** is to read without moving the bookmark, and the two `NULL`s mean "no limit". The messages are bytes, made for programs. Here is the end of the third message. Can you find the booking in it?

# %%
reading = text("""SELECT data FROM pg_logical_slot_peek_binary_changes(
    :slot, NULL, NULL, 'proto_version', '1', 'publication_names', 'for_warehouse')""")
messages = pd.read_sql(reading, engine, params={"slot": slot})["data"]
bytes(messages[2])[-28:]

# %% [markdown]
# Each value is a `t` for text, four bytes for its length, and then the value. Nobody reads this by hand. The lesson's `peek` runs that same query, and decodes the messages into a list with one dictionary for each change.

# %%
peek = lesson.helpers.peek


def show(changes):
    for change in changes:
        print(change["op"], "| before:", change["before"], "| after:", change["after"])


show(peek(engine, slot))

# %% [markdown]
# Three, and the delete is among them. Only committed transactions are decoded, in the order of their commits, so bike 102 never appears.
#
# `op` is the operation, and `after` is the whole new row. `before` holds only a key: the key that this change **removes** from the table. A delete always has one. So does an update that changes the key. Here bike 103 has a flat tyre, and its rider gets bike 104. Then somebody books bike 103, which has been repaired.

# %%
run("INSERT INTO app.bookings VALUES (103, 9, 'Fish Market')")
run("UPDATE app.bookings SET bike_id = 104 WHERE bike_id = 103")
run("INSERT INTO app.bookings VALUES (103, 10, 'Castle Gate')")
show(peek(engine, slot)[3:])

# %% [markdown]
# | Change | `before` | `after` |
# |---|---|---|
# | Insert | `None` | the new row |
# | Update | `None` | the new row |
# | Update of the key | the old key | the new row |
# | Delete | the old key | `None` |
#
# ## Apply the changes, in order
#
# That table gives one rule for all four: remove the key in `before`, if there is one, and then upsert the row in `after`, if there is one. A dictionary fills in the `:names` that match its keys.

# %%
REMOVE = text("DELETE FROM warehouse.bookings WHERE bike_id = :bike_id")
UPSERT = text("""INSERT INTO warehouse.bookings VALUES (:bike_id, :rider_id, :station)
    ON CONFLICT (bike_id) DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station""")


def apply_change(connection, change):
    if change["before"]:
        connection.execute(REMOVE, change["before"])
    if change["after"]:
        connection.execute(UPSERT, change["after"])


# %% [markdown]
# To judge the copy, we compare whole rows. For two sets, `a ^ b` gives the items that are in only one of them. So `wrong_rows` gives an empty set when the tables agree.


# %%
def rows_in(table):
    return set(pd.read_sql(f"SELECT * FROM {table}", engine).itertuples(index=False, name=None))


def wrong_rows():
    return rows_in("app.bookings") ^ rows_in("warehouse.bookings")


# %% [markdown]
# A colleague wants to load in bulk: all the inserts, then all the updates, then all the deletes. Each of our six changes is still applied once.
#
# **Predict:** will the copy be right?

# %%
changes = peek(engine, slot)
with engine.begin() as connection:
    for op in ["insert", "update", "delete"]:
        for change in [change for change in changes if change["op"] == op]:
            apply_change(connection, change)
wrong_rows()

# %% [markdown]
# Rider 10's booking is missing from the copy, and there was no error. The update that removes bike 103 came *before* that booking in the app, and *after* it in our copy.
#
# ![In the log's order, bike 103 is booked, freed and booked again. Grouped by operation, it is booked twice and then freed, so the last booking is lost.](figures/order.svg)
#
# Changes to one key must be applied in the log's order. We do that now, in one transaction, so that no report sees a copy that is half changed.

# %%
with engine.begin() as connection:
    for change in changes:
        apply_change(connection, change)
wrong_rows()

# %% [markdown]
# `set()` is the empty set: the copy is right. Note that we applied the same six changes a second time, and that did no harm. Each one says what a row *is*, so the last change to each key decides. We will depend on that after the break.
#
# ### Exercise 23.2: only the last change counts
#
# Your colleague can have a bulk load after all, if each bike appears in it only once. Write `net_changes(changes)`, for a list such as `peek` gives. Return a dictionary with a key for each `bike_id` that any change touches. Its value is the bike's final row, or `None` if the bike ends with no booking.
#
# For our six changes, that is `None` for bike 101, and a row each for 103 and 104. The list may remove a bike that was booked before the list began.


# %% exercise="net_changes"
def net_changes(changes):
    ### BEGIN SOLUTION
    final = {}
    for change in changes:
        if change["before"]:
            final[change["before"]["bike_id"]] = None
        if change["after"]:
            final[change["after"]["bike_id"]] = change["after"]
    return final
    ### END SOLUTION


# %%
lesson.check("net_changes")

# %% [markdown]
# ### Exercise 23.3: keep what was cancelled
#
# The planners want to study cancellations, so they ask for a **soft delete**: the row stays, and is marked. Their table has one more column.

# %%
# %%sql
# CREATE TABLE warehouse.all_bookings (
#     bike_id integer PRIMARY KEY, rider_id integer, station text, is_deleted boolean NOT NULL
# )

# %% [markdown]
# Write `apply_softly(engine, changes)`, which applies a list of changes to `warehouse.all_bookings`, and commits.
#
# - When a change removes a key, that row keeps its rider and station, and `is_deleted` becomes true. If there is no such row, nothing is added for that key.
# - A new row is upserted, with `is_deleted` false. A bike can be booked again after a cancellation.
# - Applying the same list twice gives the same table as applying it once. A rider or a station may be null.


# %% exercise="apply_softly"
def apply_softly(engine, changes):
    ### BEGIN SOLUTION
    mark = text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id")
    upsert = text("""
        INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false)
        ON CONFLICT (bike_id) DO UPDATE
        SET rider_id = excluded.rider_id, station = excluded.station, is_deleted = false
    """)
    with engine.begin() as connection:
        for change in changes:
            if change["before"]:
                connection.execute(mark, change["before"])
            if change["after"]:
                connection.execute(upsert, change["after"])
    ### END SOLUTION


# %%
lesson.check("apply_softly")

# %% [markdown]
# We drop our slot before the break. The second sitting shows why that is a good habit.

# %%
drop_slot()

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("23")

# %% [markdown]
# ## Start without a gap
#
# We need a slot and a full copy again. Last time the app was quiet while we made them. A real app never is, and a large copy can take an hour.
#
# **Predict:** we copy first, and then make the slot. Where do that hour's changes go?

# %%
full_copy()
lesson.helpers.busy_hour(engine)
new_slot()
print(len(peek(engine, slot)), "changes in the slot,", len(wrong_rows()), "wrong rows")

# %% [markdown]
# Nowhere. They are too late for the copy and too early for the slot. **Make the slot first.** Then the two overlap: some changes are in the copy already, and the slot gives them too. We have seen that applying a change again does no harm.
#
# ![If the copy comes before the slot, the changes between them are in neither. If the slot comes first, they are in both.](figures/start.svg)


# %%
def apply_all(changes):
    with engine.begin() as connection:
        for change in changes:
            apply_change(connection, change)


# %%
new_slot()
lesson.helpers.busy_hour(engine)
full_copy()
changes = peek(engine, slot)
apply_all(changes)
print(len(changes), "changes in the slot,", len(wrong_rows()), "wrong rows")

# %% [markdown]
# ## Move the bookmark
#
# So far we have only peeked, so each read gives all the old changes again. We must tell the slot how far we have got.
#
# Each change has a `position`: the place in the log where its transaction's commit ends. PostgreSQL calls such a place a **log sequence number** (LSN), and other systems say **offset**. It counts bytes, so it only grows. All the changes of one transaction share one position. To see that, we update every booking in one statement.

# %%
run("UPDATE app.bookings SET rider_id = rider_id + 1")
latest = peek(engine, slot)[len(changes) :]
print(len(latest), "changes, at", len({change["position"] for change in latest}), "position")

# %% [markdown]
# `advance` moves the slot to a position. Everything up to there then counts as done, and the slot cannot move back. PostgreSQL has its own type for a position, `pg_lsn`. We get one by adding our number to the log's start, `'0/0'`.


# %%
def advance(engine, slot, position):
    statement = text("SELECT pg_replication_slot_advance(:slot, '0/0'::pg_lsn + :position)")
    with engine.begin() as connection:
        connection.execute(statement, {"slot": slot, "position": position})


# %% [markdown]
# A run now has three steps: read, apply and advance. The slot is in the app's database and the copy is in the warehouse, so no transaction can cover both. A crash can always come between them.
#
# **Predict:** this run advances first, and then crashes. What does the next run find?

# %%
with lesson.expect_error():
    changes = peek(engine, slot)
    advance(engine, slot, changes[-1]["position"])
    raise ConnectionError("The warehouse went away before we could apply the changes")

# %%
print(len(peek(engine, slot)), "changes in the slot,", len(wrong_rows()), "wrong rows")

# %% [markdown]
# The slot is empty, and the copy is wrong until somebody makes a full copy. (Each booking counts twice: its right row and its wrong one.) This is **at-most-once** delivery: a change arrives once, or never.
#
# We repair the copy, and try the other order. This run applies an hour's changes, and crashes before it can advance.

# %%
full_copy()
lesson.helpers.busy_hour(engine)
with lesson.expect_error():
    apply_all(peek(engine, slot))
    raise ConnectionError("The app's database went away before we could advance")

# %%
print(len(peek(engine, slot)), "changes in the slot,", len(wrong_rows()), "wrong rows")

# %% [markdown]
# Nothing is lost. The next run will get those 23 changes again, and apply them again. This is **at-least-once** delivery, and nearly every real system chooses it. Its price is that applying must be idempotent.
#
# ![If a run advances first, a crash loses the changes. If it applies and commits first, a crash only repeats them.](figures/crash.svg)
#
# ### Exercise 23.4: one safe run
#
# Write `sync(engine, slot, apply)`. It calls `apply(connection, change)` for each change that waits in the slot, in order and in one transaction. It moves the slot past them, and returns how many there were. Use `peek` and `advance`.
#
# - There may be no changes.
# - If `apply` or the commit fails, the error reaches the caller, the copy is unchanged, and the changes stay in the slot.
# - The app goes on writing while you work. Leave those changes in the slot, for the next run.
#
# To try it, run `sync(engine, slot, apply_change)`.


# %% exercise="sync"
def sync(engine, slot, apply):
    ### BEGIN SOLUTION
    waiting = peek(engine, slot)
    with engine.begin() as connection:
        for change in waiting:
            apply(connection, change)
    if waiting:
        advance(engine, slot, waiting[-1]["position"])
    return len(waiting)
    ### END SOLUTION


# %%
lesson.check("sync")

# %% [markdown]
# ## When twice is not harmless
#
# The director wants one number: how many bookings have been cancelled? We keep it in a table with one row, and add to it at each run. The second column is for the next exercise.

# %%
# %%sql
# DROP TABLE IF EXISTS warehouse.tally;
# CREATE TABLE warehouse.tally (cancellations integer NOT NULL, last_position bigint NOT NULL);
# INSERT INTO warehouse.tally VALUES (0, 0)

# %% [markdown]
# We make a new slot, and an hour passes with its ten cancellations. The first run crashes before it advances, so the second run gets the same changes.
#
# **Predict:** what will the director see?

# %%
new_slot()
lesson.helpers.busy_hour(engine)
for _attempt in range(2):
    deletes = [change for change in peek(engine, slot) if change["op"] == "delete"]
    run("UPDATE warehouse.tally SET cancellations = cancellations + :more", more=len(deletes))
pd.read_sql("SELECT cancellations FROM warehouse.tally", engine)

# %% [markdown]
# Twenty. "This row is now X" can be repeated, but "add ten" cannot.
#
# The cure is to **store the position beside the result, in the same transaction**. Then the warehouse itself knows how far it has got, and can skip what it has seen. A change may still arrive twice, but it has its effect once. This is what people usually mean by **exactly once**.
#
# ### Exercise 23.5: count each cancellation once
#
# Write `count_once(engine, changes)`, which updates `warehouse.tally`. The list is in the log's order and holds whole transactions. Some or all of it may have been counted already, and it may be empty.
#
# - Add to `cancellations` the number of deletes whose position is after `last_position`. An update is never a cancellation.
# - Set `last_position` to the highest position seen so far, of any kind of change. It never goes down.
# - Commit both together, or neither.
#
# `connection.execute(...).scalar()` gives the single value that a query finds.


# %% exercise="count_once"
def count_once(engine, changes):
    ### BEGIN SOLUTION
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        new = [change for change in changes if change["position"] > seen]
        if new:
            more = sum(change["op"] == "delete" for change in new)
            update = text("UPDATE warehouse.tally SET cancellations = cancellations + :more, last_position = :last")
            connection.execute(update, {"more": more, "last": new[-1]["position"]})
    ### END SOLUTION


# %%
lesson.check("count_once")

# %% [markdown]
# ## A forgotten slot
#
# PostgreSQL normally removes old log that it no longer needs. A slot is a promise to keep the log until its reader has finished with it, and the server cannot know that a reader will never return.
#
# The view `pg_replication_slots` shows each slot's bookmark, as `confirmed_flush_lsn`. Subtract that from the end of the log, and you have the slot's **lag** in bytes. We measure it for eight hours in which nobody reads.

# %%
LAG = text("SELECT pg_current_wal_lsn() - confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = :slot")
new_slot()
lag = {}
for hour in range(1, 9):
    lesson.helpers.busy_hour(engine)
    lag[hour] = pd.read_sql(LAG, engine, params={"slot": slot}).iat[0, 0] / 1000

# %%
axes = pd.Series(lag).plot.bar(rot=0, xlabel="Hours with no reader", ylabel="The slot's lag (kB)", figsize=(7, 3))
axes.set_title("With no reader, a slot holds more log every hour")
lesson.show(axes.figure, alt="Eight bars of the slot's lag, each taller than the one before.")

# %% [markdown]
# Ours is a tiny app. A busy one writes many gigabytes a day, and when the disk is full, **the app's database stops**. A forgotten experiment of the data team can stop the whole company.
#
# So watch the lag of every slot, and drop a slot when its reader is retired. The server's owner can also set a limit, which by default is off. Past that limit PostgreSQL removes the log anyway, and the reader must start again with a new slot and a full copy. The workbook's server sets `max_slot_wal_keep_size` to 1 GB, and drops your slot when the kernel ends. We do it ourselves.

# %%
drop_slot()

# %%
# %%sql
# SELECT count(*) AS slots FROM pg_replication_slots WHERE database = current_database()

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The two extras take ten minutes, and the recap follows them.
#
# ## Extra: the whole old row
#
# A delete gave us only a key, so we could not count cancellations by station. A table's **replica identity** says how much of the old row goes into the log. The default is the primary key. `FULL` records every column, which makes the log larger.

# %%
run("ALTER TABLE app.bookings REPLICA IDENTITY FULL")
new_slot()
run("INSERT INTO app.bookings VALUES (105, 11, 'University'); DELETE FROM app.bookings WHERE bike_id = 105")
show(peek(engine, slot))
drop_slot()
run("ALTER TABLE app.bookings REPLICA IDENTITY DEFAULT")

# %% [markdown]
# Note what the slot did not give us: the `ALTER TABLE`. Logical decoding sends changes to rows, and no changes to tables. If the app adds a column, later rows simply have one more field. That is lesson 09's schema drift again.
#
# ## Extra: how this maps to Debezium and Kafka
#
# At work you will seldom write the reader yourself. **Debezium** is a program that reads a slot all day. It usually sends the changes to **Kafka**, a server that stores streams of messages for many readers. Then the source needs only one slot, however many teams want its changes. We run neither here, but you know their main ideas:
#
# | Here | In Debezium and Kafka |
# |---|---|
# | A publication, a slot and `pgoutput` | The same three, used by Debezium's **connector** |
# | `full_copy` | The initial **snapshot** |
# | `op`, `before` and `after` | An **event** with the same three fields. Its `op` is `c`, `u` or `d`, or `r` for a row of the snapshot |
# | One table's list of changes | A **topic** |
# | The log's order | Kept only within one **partition** of a topic. Events with the same key go to the same partition |
# | `sync` | A **consumer** |
# | `advance` | **Committing an offset** |
# | `net_changes` | **Log compaction**, which keeps the last event for each key |
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `logical decoding requires wal_level >= logical` | The server's log holds too little | Its owner sets `wal_level = logical`, and restarts it |
# | `replication slot ... does not exist` | It was dropped, here perhaps by a restart of the kernel | `new_slot()`, and then `full_copy()` |
# | `replication slot ... is active for PID` | A slot has one reader at a time | Stop the other reader |
# | `publication ... does not exist` | The publication is missing, or is newer than the slot | Make the publication, and then a new slot |
# | `does not have a replica identity` | A published table has no primary key, so **the app's** updates and deletes fail | Give it a key before you publish it |
# | `duplicate key value` or `already exists` | You ran a cell of the first sitting twice | Run the notebook from the top |
# | `list index out of range` | There were no changes, so there is no last one | Test for an empty list |
#
# ## Recap
#
# 1. A query cannot see a deleted row. **Change data capture** reads every committed change from the log.
# 2. Make the **slot** first and the full copy second. Apply the changes **in order**.
# 3. Commit, and only then advance. That is **at least once**, so make applying idempotent, or store the position with the result.
# 4. A slot holds log on the source's disk. **Watch its lag**, and drop it when its reader has gone.
#
# **An interview question.** You copy an `orders` table every hour, by its `updated_at` column. When would you change to CDC, and what new problems would you have?
#
# <details><summary>One good answer</summary>
#
# I would change if rows are really deleted, if some updates do not set `updated_at`, or if people need every version of a row or a delay of seconds. Otherwise the hourly query is simpler, and I would keep it. With CDC I need a first snapshot that leaves no gap, and I must keep each key's changes in order. Delivery is at least once, so my writes must be idempotent. Schema changes need a plan. And a slot that stops moving fills the source's disk, so I would put an alert on its lag and a limit on its size.
#
# </details>
#
# **Try an incident.** You now know enough for [The disk is filling and nothing is being written](incidents/9_the_disk_is_filling_and_nothing_is_being_written.ipynb).
#
# **Next:** an elective, [lesson 24](24_spark.ipynb), on work that is too large for one machine. Or go straight to [lesson 25](25_personal_data.ipynb), where a rider asks to be forgotten.
