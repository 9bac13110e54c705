# %% [markdown]
# # 20 · Keeping history
#
# The charity sends boxes of books to schools. In July, an auditor finds that four boxes for school 7 never arrived. They were sent on 12 March, so she asks: **what did this school's record say in March?** Our table knows only what it says today.
#
# By the end you can:
#
# - insert, update and delete in one statement, with `MERGE`,
# - keep every version of a row, with the dates on which it was true,
# - join each fact to the version of its own day,
# - add a correction that arrives late, and keep versions from overlapping.
#
# **Builds on** upserts from [lesson 08](08_safe_to_run_twice.ipynb), facts and dimensions from [lesson 11](11_raw_to_report_in_sql.ipynb), and `lag` from [lesson 18](18_window_functions.ipynb). **Needs** PostgreSQL 15 or later, for `MERGE`. **Takes** two sittings, of about 55 and 65 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("20")

# %% [markdown]
# The charity receives a **snapshot**, a complete list of its schools, on the first day of each month. We take 200 schools from the practice API and give them short ids. **Their changes and the deliveries are invented.** The table `snapshots` holds the lists from January to July, so that we can replay those months.

# %%
lesson.helpers.load_tables(lesson.api, lesson.engine)

# %% [markdown]
# As in lesson 08, a load starts from a staging table. `load` puts one month's list into `staging`, runs the statements that we give it, and prints how many rows each one changed. It does all this in one transaction.

# %%
from sqlalchemy import text


def load(month, *statements):
    with lesson.engine.begin() as connection:
        connection.execute(text("DELETE FROM staging"))
        copy = text("INSERT INTO staging SELECT * FROM snapshots WHERE taken_on = :day")
        connection.execute(copy, {"day": f"2026-{month:02}-01"})
        print(f"Month {month}:", [connection.execute(text(statement)).rowcount for statement in statements])


# %% [markdown]
# ## A table that forgets
#
# Here is the table that the charity has now, with one row for each school.

# %%
# %%sql
# DROP TABLE IF EXISTS schools;
# CREATE TABLE schools (school_id integer PRIMARY KEY, name text NOT NULL, address text)

# %% [markdown]
# Its load is an upsert, written with **`MERGE`**. Lesson 08's `ON CONFLICT` is missing from many other databases, but `MERGE` is standard SQL.
#
# `MERGE` joins a source, after `USING`, to a target, after `INTO`. Each source row is either `MATCHED` with a target row or `NOT MATCHED`. It then gets the action of the **first** `WHEN` that fits it, or no action if none does. `IS DISTINCT FROM` is the `<>` that also works for nulls.

# %%
# %%sql overwrite --no-run
# MERGE INTO schools AS t
# USING staging AS s ON t.school_id = s.school_id
# WHEN MATCHED AND (t.name, t.address) IS DISTINCT FROM (s.name, s.address) THEN
#     UPDATE SET name = s.name, address = s.address
# WHEN NOT MATCHED THEN
#     INSERT (school_id, name, address) VALUES (s.school_id, s.name, s.address)

# %%
for month in range(1, 7):
    load(month, overwrite)

# %% [markdown]
# January inserted all 200 schools, and each later month updated about a dozen. Now for the auditor's question. We join the deliveries to the schools.
#
# **Predict:** school 7 has moved twice this year. How many different addresses will its three deliveries show?

# %%
# %%sql
# SELECT d.sent_on, d.boxes, s.address
# FROM deliveries AS d JOIN schools AS s ON s.school_id = d.school_id
# WHERE d.school_id = 7 ORDER BY d.sent_on

# %% [markdown]
# One. (*Jl.* means street.) The result says that the March boxes went to an address that the school did not have until June. Nothing failed, but each update has rewritten the past.
#
# A dimension whose rows change now and then is a **slowly changing dimension**, or SCD. The ways of handling a change have numbers, and interviewers ask for the first two:
#
# | Type | When a value changes | Good for |
# |---|---|---|
# | **Type 1** | Overwrite it | A spelling mistake: the old value was never true |
# | **Type 2** | Keep the old row, and add a new one | An address or a price: the old value was true for a time |
#
# ### Exercise 20.1: a list of changes
#
# First, some practice with `MERGE`. It has a third action, `DELETE`, which takes nothing after it. There can be several `WHEN MATCHED` lines, and any `WHEN` can have an `AND`.
#
# Some sources send only their changes. The check has a table `changes`, with at most one row for a school. It has the columns of `schools`, and `is_closed`, which is true or false. Write one `MERGE` that applies it to `schools`:
#
# - A closed school is deleted. If we do not have it, nothing happens.
# - Any other school in `changes` gets that name and address, and is inserted if it is new.

# %% exercise="apply_changes"
# %%sql apply_changes --no-run
# -- BEGIN SOLUTION
# MERGE INTO schools AS t
# USING changes AS c ON t.school_id = c.school_id
# WHEN MATCHED AND c.is_closed THEN DELETE
# WHEN MATCHED THEN UPDATE SET name = c.name, address = c.address
# WHEN NOT MATCHED AND NOT c.is_closed THEN
#     INSERT (school_id, name, address) VALUES (c.school_id, c.name, c.address)
# -- END SOLUTION

# %%
lesson.check("apply_changes")

# %% [markdown]
# ## One row for each version
#
# We could answer the auditor from the snapshots, if we kept them all. But nearly every row in them repeats the month before. A type 2 table, or **history table**, stores a row only when something changes. Its grain is one **version** of one school.
#
# Each version has a **period**: from `valid_from` up to, but not including, `valid_to`. So one version ends on the same date as the next begins. A null `valid_to` means "still true", and we call that version **open**.
#
# ![School 7 has three versions along a line of time. Each includes its first day and not its end. The last has no end. A line at 12 March crosses exactly one of them.](figures/versions.svg)

# %%
# %%sql
# DROP TABLE IF EXISTS history;
# CREATE TABLE history (
#     school_id integer, name text NOT NULL, address text,
#     valid_from date, valid_to date CHECK (valid_to > valid_from),
#     PRIMARY KEY (school_id, valid_from)
# )

# %% [markdown]
# The new `MERGE` compares each school with its open version. If they differ, it **closes** that version, by giving it an end. If the school has no open version, it inserts one. The dates come from the snapshot and not from the clock, so a load that runs a day late gives the same table.

# %%
# %%sql versions --no-run
# MERGE INTO history AS h
# USING staging AS s ON h.school_id = s.school_id AND h.valid_to IS NULL
# WHEN MATCHED AND (h.name, h.address) IS DISTINCT FROM (s.name, s.address) THEN
#     UPDATE SET valid_to = s.taken_on
# WHEN NOT MATCHED THEN
#     INSERT (school_id, name, address, valid_from) VALUES (s.school_id, s.name, s.address, s.taken_on)

# %% [markdown]
# **Predict:** after January and February, will all 200 schools have an open version?

# %%
load(1, versions)
load(2, versions)

# %%
# %%sql
# SELECT count(*) AS open_versions FROM history WHERE valid_to IS NULL

# %% [markdown]
# No: the schools that changed in February have none. A change needs two actions, an update and an insert, but `MERGE` gives each source row only one.
#
# So a type 2 load has two steps. Ours can use the same statement for both: once a school's version is closed, that school is `NOT MATCHED`. Both steps are in one transaction, so no reader sees the table between them.
#
# ![Before the load, school 7 has one open version. Step 1 closes it on 1 April. Step 2 inserts a new open version from 1 April.](figures/close-and-open.svg)

# %%
for month in [2, 3, 4, 5, 6, 6]:
    load(month, versions, versions)

# %% [markdown]
# The first of these loads finishes February. Each later month closes some versions and opens as many. We loaded June twice, and the second time changed nothing, so the load is idempotent. But the months must come in order.

# %%
# %%sql
# SELECT address, valid_from, valid_to FROM history WHERE school_id = 7 ORDER BY valid_from

# %% [markdown]
# Three rows hold the whole story. To read the table **as of** a date, ask for the version that had begun by then, and had not yet ended. An open version has not ended either.

# %%
# %%sql
# SELECT address FROM history
# WHERE school_id = 7 AND valid_from <= '2026-03-12' AND (valid_to > '2026-03-12' OR valid_to IS NULL)

# %% [markdown]
# That is the auditor's answer: in March, the record said Jl. Mawar 5. Note a limit of snapshots. We know only that the school moved at some time before the list of 1 April. And a change that is undone between two lists is never seen.
#
# ### Exercise 20.2: who moved?
#
# The delivery team wants a list of all moves. Write a query on `history` with the columns `school_id`, `moved_on`, `old_address` and `new_address`, in any order of rows.
#
# A move is a version whose address differs from that of the same school's previous version. `moved_on` is its `valid_from`. A school's first version is not a move, and nor is a change of name alone. An address can be null: a change from or to null counts as a move.

# %% exercise="moves"
# %%sql moves
# -- BEGIN SOLUTION
# WITH compared AS (
#     SELECT school_id, valid_from AS moved_on, lag(address) OVER w AS old_address, address AS new_address,
#            row_number() OVER w AS version
#     FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
# )
# SELECT school_id, moved_on, old_address, new_address FROM compared
# WHERE version > 1 AND old_address IS DISTINCT FROM new_address
# ORDER BY school_id, moved_on
# -- END SOLUTION

# %%
lesson.check("moves")

# %% [markdown]
# ### A school that has gone
#
# School 9 closed in June, so July's list does not have it.
#
# **Predict:** what will its history say after we load July?

# %%
load(7, versions, versions)

# %%
# %%sql
# SELECT school_id, valid_from, valid_to FROM history WHERE school_id = 9 ORDER BY valid_from

# %% [markdown]
# It is still open, so we would go on sending books there. Our `MERGE` acts on the rows of its source, and this school has none.
#
# ### Exercise 20.3: close what has gone
#
# Write the load's missing step, as one `UPDATE` of `history`. It ends the open version of each school that is not in `staging`, on the date of that snapshot. Nothing else may change. If `staging` is empty, the extract has failed, and nothing may change at all.
#
# Every row of `staging` has the same `taken_on`. A query in brackets that gives one value, such as `(SELECT max(x) FROM t)`, can stand wherever a value can. `NOT EXISTS (SELECT ...)` is true when its query finds no rows.

# %% exercise="close_missing"
# %%sql close_missing --no-run
# -- BEGIN SOLUTION
# UPDATE history AS h SET valid_to = (SELECT max(taken_on) FROM staging)
# WHERE h.valid_to IS NULL AND NOT EXISTS (SELECT * FROM staging AS s WHERE s.school_id = h.school_id)
# -- END SOLUTION

# %%
lesson.check("close_missing")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("20")

# %% [markdown]
# ## Join as of a date
#
# The auditor now wants the address of every delivery. School 7 had three deliveries, of nine boxes in all.
#
# **Predict:** how many boxes will the old join find in the new table?

# %%
# %%sql
# SELECT count(*) AS deliveries, sum(d.boxes) AS boxes
# FROM deliveries AS d JOIN history AS h ON h.school_id = d.school_id
# WHERE d.school_id = 7

# %% [markdown]
# Three times as many as were sent. This is lesson 11's fan-out: `school_id` no longer identifies a row, so each delivery met all three versions. The join must also choose by date.
#
# `BETWEEN` looks right for that. To deal with the open version, `coalesce` turns its null into `'infinity'`, a special date that is later than any other.

# %%
# %%sql
# SELECT d.sent_on, d.boxes, h.address
# FROM deliveries AS d JOIN history AS h
#   ON h.school_id = d.school_id AND d.sent_on BETWEEN h.valid_from AND coalesce(h.valid_to, 'infinity')
# WHERE d.school_id = 7 ORDER BY d.sent_on, h.valid_from

# %% [markdown]
# Nearly right, which is more dangerous. The delivery of 1 April is there twice, because `BETWEEN` includes both ends, and on that date one version ends and the next begins. Use `>=` for the start and `<` for the end. This is an **as-of join**.

# %%
# %%sql
# SELECT d.sent_on, d.boxes, h.address
# FROM deliveries AS d JOIN history AS h
#   ON h.school_id = d.school_id AND d.sent_on >= h.valid_from AND d.sent_on < coalesce(h.valid_to, 'infinity')
# WHERE d.school_id = 7 ORDER BY d.sent_on

# %% [markdown]
# Each delivery is there once, with the address of its own day. Many teams make this join only once, as they load the facts. They give each version a number of its own, a **surrogate key**, and store that number in the fact table.
#
# How wrong was the table that forgets? We compare its address with the version of each delivery's day. `(...)::integer` turns true into 1 and false into 0, so the average is a share.

# %%
# %%sql --into wrong
# SELECT to_char(d.sent_on, 'Mon') AS month,
#        round(100 * avg((s.address IS DISTINCT FROM h.address)::integer)) AS per_cent
# FROM deliveries AS d JOIN schools AS s ON s.school_id = d.school_id JOIN history AS h
#   ON h.school_id = d.school_id AND d.sent_on >= h.valid_from AND d.sent_on < coalesce(h.valid_to, 'infinity')
# GROUP BY month ORDER BY min(d.sent_on)

# %%
finding = f"With type 1, {wrong['per_cent'][0]:.0f}% of January's addresses are wrong"
axes = wrong.plot.bar("month", "per_cent", rot=0, legend=False, title=finding, figsize=(7, 3.2))
axes.set(xlabel="Month of the delivery", ylabel="Shown at a wrong address (%)")
axes.bar_label(axes.containers[0])
axes.margins(y=0.12)
lesson.show(axes.figure, alt=f"Bars that fall from January to nothing in June. {finding}.")

# %% [markdown]
# The latest month is right, so a quick test would find nothing. The older a delivery is, the more likely it is to be wrong.
#
# ### Exercise 20.4: then and now
#
# Give one row for **every** row of `deliveries`, in any order, with these columns from `history`:
#
# | Column | Holds |
# |---|---|
# | `delivery_id` | the delivery |
# | `address_then` | the school's address on the day `sent_on`; null if it had no version on that day |
# | `address_now` | the address in its open version; null if it has none |
#
# One table can be joined twice, under two short names.

# %% exercise="then_and_now"
# %%sql then_and_now
# -- BEGIN SOLUTION
# SELECT d.delivery_id, past.address AS address_then, latest.address AS address_now
# FROM deliveries AS d
# LEFT JOIN history AS past ON past.school_id = d.school_id
#   AND d.sent_on >= past.valid_from AND d.sent_on < coalesce(past.valid_to, 'infinity')
# LEFT JOIN history AS latest ON latest.school_id = d.school_id AND latest.valid_to IS NULL
# ORDER BY d.delivery_id
# -- END SOLUTION

# %%
lesson.check("then_and_now")

# %% [markdown]
# ## A correction that arrives late
#
# School 7 writes to explain the lost boxes. Its building was flooded, and **from 10 February** until its move in April it was at Jl. Kenanga 1. No list ever said so. A colleague adds that address in the usual way, as a new open version. (The first line and `ON CONFLICT` are there only so that you can run the cell twice.)

# %%
# %%sql
# ALTER TABLE history DROP CONSTRAINT IF EXISTS no_overlap;
# INSERT INTO history SELECT school_id, name, 'Jl. Kenanga 1', '2026-02-10', NULL
# FROM history WHERE school_id = 7 AND valid_from = '2026-01-01' ON CONFLICT DO NOTHING

# %% [markdown]
# **Predict:** the primary key accepted that row. Where was the school on 12 March?

# %%
# %%sql
# SELECT address, valid_from, valid_to FROM history
# WHERE school_id = 7 AND valid_from <= '2026-03-12' AND coalesce(valid_to, 'infinity') > '2026-03-12'
# ORDER BY valid_from

# %% [markdown]
# In two places. The periods **overlap**: they have a day in common. The primary key only stops two versions from beginning on the same day.
#
# PostgreSQL has a type for periods. `daterange(a, b)` includes `a` and not `b`, as our periods do, and a null `b` means no end. `&&` asks whether two ranges overlap.

# %%
# %%sql
# SELECT daterange('2026-01-01', '2026-04-01') && daterange('2026-02-10', NULL) AS shares_days,
#        daterange('2026-01-01', '2026-04-01') && daterange('2026-04-01', NULL) AS only_touches

# %% [markdown]
# ### Exercise 20.5: find the overlaps
#
# Write a quality test for `history`. It gives one row for each pair of versions of one school that overlap, in any order. Its columns are `school_id`, `earlier` and `later`: the last two are the `valid_from` dates of the two versions.
#
# Join the table to itself, under two short names. Your query should now find three pairs, all for school 7.

# %% exercise="clashes"
# %%sql clashes
# -- BEGIN SOLUTION
# SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
# FROM history AS a JOIN history AS b ON b.school_id = a.school_id AND a.valid_from < b.valid_from
# WHERE daterange(a.valid_from, a.valid_to) && daterange(b.valid_from, b.valid_to)
# ORDER BY a.school_id, earlier, later
# -- END SOLUTION

# %%
lesson.check("clashes")

# %% [markdown]
# ### Let the database refuse them
#
# A test finds the damage afterwards. An **exclusion constraint** prevents it: no two rows may match in all the ways that it lists. Ours says that two rows may not have both the same school and overlapping periods.
#
# `gist` is the kind of index that enforces it. By itself it can compare ranges but not plain numbers, so we write the id as a range that holds one number. We remove the bad row first.

# %%
# %%sql
# DELETE FROM history WHERE school_id = 7 AND valid_from = '2026-02-10';
# ALTER TABLE history DROP CONSTRAINT IF EXISTS no_overlap;
# ALTER TABLE history ADD CONSTRAINT no_overlap EXCLUDE USING gist (
#     int4range(school_id, school_id + 1) WITH &&,
#     daterange(valid_from, valid_to) WITH &&
# )

# %% [markdown]
# On a server with the extension `btree_gist`, the first of those lines is simply `school_id WITH =`. Now the colleague tries again, and this time gives the version an end.

# %%
# %%sql --expect-error
# INSERT INTO history SELECT school_id, name, 'Jl. Kenanga 1', '2026-02-10', '2026-04-01'
# FROM history WHERE school_id = 7 AND valid_from = '2026-01-01'

# %% [markdown]
# Refused, and `DETAIL` names the period that is in the way. January's version still covers February and March. A late correction must **split** the version that covers its date. First shorten that version, and then insert the new one into the space. The new one ends where the old one used to end, so later versions do not change.
#
# ![The version from 1 January to 1 April is split at 10 February. The second part has the new address. The two later versions stay as they were.](figures/split.svg)

# %%
# %%sql
# UPDATE history SET valid_to = '2026-02-10' WHERE school_id = 7 AND valid_from = '2026-01-01';
# INSERT INTO history SELECT school_id, name, 'Jl. Kenanga 1', '2026-02-10', '2026-04-01'
# FROM history WHERE school_id = 7 AND valid_from = '2026-01-01' ON CONFLICT DO NOTHING;
# SELECT address, valid_from, valid_to FROM history WHERE school_id = 7 ORDER BY valid_from

# %% [markdown]
# Every day has exactly one version again. But notice what we have changed. The table now says where the school **was** in March. The auditor asked what our record **said** in March, and only the snapshot still knows that.

# %%
# %%sql
# SELECT address FROM snapshots WHERE school_id = 7 AND taken_on = '2026-03-01'

# %% [markdown]
# Together they explain the loss: the boxes went to Jl. Mawar, and the school was at Jl. Kenanga. There are two kinds of time here. **Valid time** is when something was true, and **system time** is when our database said so. A table with a period for each is called **bitemporal**. Without one, keep your raw data and a record of each correction.
#
# ### Exercise 20.6: any late move
#
# Write `record_move(engine, school_id, address, day)`, where `day` is a `datetime.date`. It finds the school's version that covers `day`, and gives the school that address from `day` until that version's end.
#
# - If that version begins on `day`, only change its address. So a second call with the same arguments changes nothing.
# - Otherwise split it. Both parts keep its name.
# - If no version covers `day`, raise a `ValueError`.
# - No other row changes, and if a statement fails, nothing does. The check's table has our constraints.
#
# `connection.execute(...).first()` gives the first row of a query, or `None`. Read its columns as `row.valid_to`. Use bound parameters, as in `load`, because an address can hold a `'`. Allow a quarter of an hour.


# %% exercise="record_move"
def record_move(engine, school_id, address, day):
    ### BEGIN SOLUTION
    covers = "school_id = :id AND valid_from <= :day AND coalesce(valid_to, 'infinity') > :day"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if old is None:
            raise ValueError(f"School {school_id} has no version on {day}.")
        if old.valid_from == day:
            connection.execute(text(f"UPDATE history SET address = :address WHERE {covers}"), values)
        else:
            connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
            insert = text("INSERT INTO history VALUES (:id, :name, :address, :day, :end)")
            connection.execute(insert, values | {"name": old.name, "end": old.valid_to})
    ### END SOLUTION


# %%
lesson.check("record_move")

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `syntax error at or near "MERGE"` | Your PostgreSQL is older than 15 | Check with `SELECT version()`, and use a newer one |
# | `MERGE command cannot affect row a second time` | Two source rows match one target row | Keep one for each key first, as in lesson 18 |
# | `unreachable WHEN clause` | A `WHEN` with no `AND` comes before another of its kind | Put the one with the condition first |
# | `violates check constraint "history_check"` | A version would end before it begins, or on the same day | Load snapshots in order, and split for a late change |
# | `violates exclusion constraint` | Two periods would overlap | Shorten the old version before you insert |
# | A few facts are counted twice | The join includes both ends of a period | `>=` and `<`, not `BETWEEN` |
# | The newest facts are missing | A comparison with a null `valid_to` is never true | `coalesce(valid_to, 'infinity')` |
#
# ## Recap
#
# 1. **Type 1** overwrites, and so changes the past. **Type 2** keeps a row for each version.
# 2. `MERGE` gives each source row one action. A type 2 load closes and then opens, in one transaction, and also closes what has gone.
# 3. A **period** includes its start and not its end. An **as-of join** matches the key and the date.
# 4. A late correction **splits** a version. An **exclusion constraint** keeps periods from overlapping.
#
# **An interview question.** Customers sometimes move to another region. Finance wants each sale counted in the region where the customer lived at the time. Marketing wants it in the region where they live now. How do you model that?
#
# <details><summary>One good answer</summary>
#
# I would make the customers a type 2 dimension, with one row for each version and a period that includes its start and not its end. For finance, I join each sale to the version that covers its date, or store that version's surrogate key with the sale. For marketing, I join on the customer's id to the open version only, probably through a view. Both reports then have the same total, as long as every customer has an open version, and I would test that. I would also test that periods do not overlap. And I would ask finance whether a late correction may change a month that they have already reported.
#
# </details>
#
# **Try an incident.** You now know enough for [Last year's revenue changed](incidents/7_last_years_revenue_changed.ipynb).
#
# **Next:** [lesson 21](21_dbt.ipynb), where dbt runs SQL like this for a whole team.
