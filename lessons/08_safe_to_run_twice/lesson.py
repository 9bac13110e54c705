# %% [markdown]
# # 08 · Safe to run twice
#
# The charity now keeps its list of schools in PostgreSQL, and its staff add notes to it. One morning you find that the nightly job stopped with an error, and nobody knows how far it got. **Can you just run it again?**
#
# For a well-made job the answer is always yes: running it twice leaves the same table as running it once. The word for that is **idempotent**. By the end you can:
#
# - choose a key, and have the database enforce it,
# - add new rows and update changed ones with one statement,
# - say what a crash halfway leaves behind,
# - account for every row of a run.
#
# **Builds on** [lesson 05](05_load_into_postgres.ipynb), [lesson 07](07_pages_and_retries.ipynb) and the joins of [lesson 02](02_transform_with_pandas.ipynb). **Takes** two sittings, of about 45 and 65 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service, for one page only
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
schools = 2000  # how many schools to work with, from 500 to 5,000
seed = 0  # decides the practice API's schools, and how they change

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("08")

# %% [markdown]
# ## Which row is which?
#
# In lesson 02 a key was whatever column a join matched on. To tell whether a table already has a school, we need a **key** in a stricter sense: a column whose value is different in every row, is never missing, and never changes. Let us look for one in a page of records.

# %%
import pandas as pd
import requests

response = requests.get(lesson.url("schools"), params={"perPage": schools}, timeout=30)
response.raise_for_status()
sample = pd.DataFrame(response.json()["dataSekolah"])
len(sample)

# %% [markdown]
# There are three candidates: the name, `sekolah`; the official national school number, `npsn`; and the API's own `id`. `duplicated` marks each value that has appeared before, so its sum is the number of repeats.
#
# **Predict:** which of the three have none?

# %%
{column: int(sample[column].duplicated().sum()) for column in ["sekolah", "npsn", "id"]}

# %% [markdown]
# Names repeat, as you might expect. But one official number repeats too, just as one does among the real list's 215,000. `keep=False` marks every row that shares a value, so we can see whether this is one school listed twice.

# %%
sample.loc[sample["npsn"].duplicated(keep=False), ["npsn", "sekolah", "propinsi"]]

# %% [markdown]
# They are two different schools. With `npsn` as our key, one would overwrite the other, so we take `id`. Test a key on the data, whatever its name promises.
#
# ### Exercise 8.1: is it a key?
#
# Sometimes a key takes several columns. In a table of pupil numbers, a school repeats and so does a year, but each pair occurs once. Write `is_key(frame, columns)`, for a list of column names. It returns `True` if no value in those columns is missing, and no two rows agree in **all** of them. Otherwise it returns `False`.
#
# `duplicated()` and `isna()` work on a DataFrame as well as on a column. `.any()` asks whether any value is true, and on a DataFrame it is written `.any(axis=None)`.


# %% exercise="is_key"
def is_key(frame, columns):
    ### BEGIN SOLUTION
    chosen = frame[columns]
    return not chosen.isna().any(axis=None) and not chosen.duplicated().any()
    ### END SOLUTION


# %%
lesson.check("is_key")

# %% [markdown]
# From here on we use the practice API, whatever the source, because we need it to move from one day to the next. Its list fits on one page, with one total, so all that remains of lesson 07's proof is to count the different ids. We keep three fields.


# %%
def extract():
    response = requests.get(lesson.api.url("schools"), params={"perPage": 10_000}, timeout=30)
    response.raise_for_status()
    body = response.json()
    frame = pd.DataFrame(body["dataSekolah"]).rename(columns={"sekolah": "name", "alamat_jalan": "address"})
    if frame["id"].nunique() != body["total_data"]:
        raise ValueError("The extract is not complete.")
    return frame[["id", "name", "address"]]


# %% [markdown]
# `PRIMARY KEY` tells PostgreSQL which column is the key. The fourth column, `note`, belongs to the staff, and the API knows nothing of it.

# %%
# %%sql
# DROP TABLE IF EXISTS schools;
# CREATE TABLE schools (id text PRIMARY KEY, name text NOT NULL, address text, note text)

# %% [markdown]
# On Monday we load the list. In lesson 05, appending for a second time doubled the table. Let us try to append even one of these rows again.
#
# **Predict:** what difference does the key make?

# %%
from sqlalchemy import text

engine = lesson.engine
monday = extract()
monday.to_sql("schools", engine, index=False, if_exists="append")
with lesson.expect_error():
    monday.head(1).to_sql("schools", engine, index=False, if_exists="append")

# %% [markdown]
# A `UniqueViolation`: the database will not hold one key twice, whatever our code does. That protects the table, but the job still cannot run again.
#
# ## Insert or update
#
# Lesson 05's fix was to delete every row and append them all again. But here the staff work in the table too. Today they leave a note on a hundred schools. `UPDATE ... SET` changes the rows that its `WHERE` picks: here, those whose `id` is `IN` the result of the inner query. `count(note)` counts the rows that have a note.

# %%
add_notes = "UPDATE schools SET note = 'Books sent' WHERE id IN (SELECT id FROM schools ORDER BY id LIMIT 100)"
with engine.begin() as connection:
    connection.execute(text(add_notes))

summary = "SELECT count(*) AS schools, count(note) AS notes FROM schools"
pd.read_sql(summary, engine)

# %% [markdown]
# By Tuesday a few schools have opened, closed or moved. We try lesson 05's fix as a **dry run**, which keeps no change. The `DELETE` opens a transaction, `to_sql` joins it, and `engine.connect()` rolls it back at the end. (Take care: with no statement before it, `to_sql` would start its own transaction, and commit.)
#
# **Predict:** what happens to the notes?

# %%
lesson.api.next_day()
tuesday = extract()
with engine.connect() as connection:
    connection.execute(text("DELETE FROM schools"))
    tuesday.to_sql("schools", connection, index=False, if_exists="append")
    dry_run = pd.read_sql(summary, connection)
dry_run

# %% [markdown]
# They would all be gone. Replacing every row is fine only while the source can give everything back. What we need is to **insert** the schools that are new and **update** those that we have. Doing both at once is called an **upsert**.
#
# `to_sql` cannot upsert, so we take two steps. The first puts the new rows, untouched, into a **staging table**: a table that holds them only until the second step.


# %%
def stage(connection, frame):
    connection.execute(text("CREATE TEMP TABLE staging (LIKE schools) ON COMMIT DROP"))
    frame.to_sql("staging", connection, index=False, if_exists="append")


# %% [markdown]
# `LIKE schools` copies the columns and their types, but not the key. `TEMP` makes the table private to this connection, and `ON COMMIT DROP` removes it when the transaction ends.
#
# The second step is an `INSERT` that says what to do when a key is there already. `EXCLUDED` is PostgreSQL's name for the row that could not be inserted, so it holds the **new** values.

# %%
upsert = """
INSERT INTO schools (id, name, address)
SELECT id, name, address FROM staging
ON CONFLICT (id) DO UPDATE SET name = EXCLUDED.name, address = EXCLUDED.address"""

# %% [markdown]
# ![Three rows go from a DataFrame into staging, and from there into schools, inside one transaction. A is unchanged, B gets a new address and keeps its note, and C is inserted. D is not in staging, and stays.](figures/upsert.svg)
#
# `SET` names only the columns that come from the API, so it leaves `note` alone. Both steps go in one transaction. We run it twice, since that is the test of this whole lesson.

# %%
for _ in range(2):
    with engine.begin() as connection:
        stage(connection, tuesday)
        connection.execute(text(upsert))

pd.read_sql(summary, engine)

# %% [markdown]
# The notes survived, and nothing doubled. There are four more schools than in the dry run, because an upsert never deletes: those that closed are still here. [Lesson 09](09_when_the_source_changes.ipynb) has an extra on that.
#
# You saw in lesson 07 that a source can send one record twice. Here a school comes first with its old address and then with a new one: `pd.concat` puts one frame below another.
#
# **Predict:** which address wins?

# %%
twice = pd.concat([tuesday.head(1), tuesday.head(1).assign(address="Jl. Merdeka No. 1")])
with lesson.expect_error(), engine.begin() as connection:
    stage(connection, twice)
    connection.execute(text(upsert))

# %% [markdown]
# Neither: the statement is refused. The rows of a table have no order, so PostgreSQL cannot know which is the later, and will not guess. A DataFrame does have an order, so we decide there, before staging. The usual rule is that the last one wins.

# %%
twice.drop_duplicates("id", keep="last")[["name", "address"]]

# %% [markdown]
# ### Exercise 8.2: an upsert of your own
#
# The charity also records each school's number of pupils, year by year. The next cell makes that table, with a key of two columns, and a second table of figures that are waiting to go in. `INSERT INTO ... VALUES` adds rows that you write out: each row is in brackets, with its values in the order of the table's columns.

# %%
# %%sql
# DROP TABLE IF EXISTS enrolments, new_enrolments;
# CREATE TABLE enrolments (school_id text, year integer, pupils integer, note text, PRIMARY KEY (school_id, year));
# CREATE TABLE new_enrolments (school_id text, year integer, pupils integer);
# INSERT INTO enrolments VALUES ('A', 2025, 210, 'Visited'), ('B', 2025, NULL, NULL);
# INSERT INTO new_enrolments VALUES ('A', 2025, 201), ('A', 2026, 215), ('B', 2025, 96)

# %% [markdown]
# Write SQL that upserts the rows of `new_enrolments` into `enrolments`. A school and year that are there already get the new `pupils`, and keep their `note`. Either the old or the new `pupils` may be `NULL`. All other rows stay as they are. No key occurs twice in `new_enrolments`. The check runs your SQL twice, on tables of its own.

# %% exercise="upsert_enrolments"
# %%sql upsert_enrolments --no-run
# -- BEGIN SOLUTION
# INSERT INTO enrolments (school_id, year, pupils)
# SELECT school_id, year, pupils FROM new_enrolments
# ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils
# -- END SOLUTION

# %%
lesson.check("upsert_enrolments")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("08")

# %% [markdown]
# ## A crash halfway
#
# Laptops sleep, networks fail and servers restart, so sooner or later a load will stop in the middle. To see what that leaves, we need a measure. Given no `on=`, `merge` matches on every shared column, so it keeps the rows that are the same in both tables. `behind` counts the rest: the schools that our table lacks, or holds with other values. Here it is on Wednesday, before the load.


# %%
def behind(frame):
    held = pd.read_sql("SELECT id, name, address FROM schools", engine)
    return len(frame) - len(frame.merge(held))


lesson.api.next_day()
wednesday = extract()
behind(wednesday)

# %% [markdown]
# It is tempting to load each page as it arrives, in a transaction of its own. We cut Wednesday's rows into two such **batches**, and let the program crash just before the second one is committed.
#
# **Predict:** does the table then hold Tuesday's list, or Wednesday's?

# %%
half = len(wednesday) // 2
with lesson.expect_error():
    for number, batch in enumerate([wednesday[:half], wednesday[half:]], start=1):
        with engine.begin() as connection:
            stage(connection, batch)
            connection.execute(text(upsert))
            if number == 2:
                raise RuntimeError("The power went off.")

behind(wednesday)

# %% [markdown]
# Neither. Some of the changes are in and the rest are not, so the table shows a list that never existed, and nothing in it warns a reader. At least the repair is easy. Because an upsert is safe to repeat, we need not find out how far the job got. We run all of it again.

# %%
with engine.begin() as connection:
    stage(connection, wednesday)
    connection.execute(text(upsert))

behind(wednesday)

# %% [markdown]
# Better still is never to show the mixture. On Thursday we finish the extract first, and load all of it in **one** transaction. The crash comes at the worst moment, when every row has been written.

# %%
lesson.api.next_day()
thursday = extract()
behind_before = behind(thursday)
with lesson.expect_error(), engine.begin() as connection:
    stage(connection, thursday)
    connection.execute(text(upsert))
    raise RuntimeError("The power went off.")

behind_before, behind(thursday)

# %% [markdown]
# The table is exactly as far behind as before: it holds Wednesday's list, a day old but whole. The same is true of a real power cut, when Python has no chance to tidy up, because PostgreSQL rolls back any transaction whose connection is lost. One transaction makes a crash harmless, and a key makes the rerun harmless.
#
# ![With a transaction for each batch, a crash leaves the first half of the table new and the second half old. With one transaction for all, the same crash leaves both halves old, so the table is whole.](figures/crash.svg)
#
# ### Exercise 8.3: rows that have no key
#
# Each week the warehouse sends a file of deliveries. Two identical rows can be two real deliveries, so the rows have no key. But each **file** has a name of its own, and we can keep a table of the names that have been loaded.

# %%
# %%sql
# DROP TABLE IF EXISTS deliveries, loaded_files;
# CREATE TABLE deliveries (school_id text NOT NULL, books integer);
# CREATE TABLE loaded_files (name text PRIMARY KEY)

# %%
week_1 = pd.DataFrame({"school_id": ["A", "A", "B"], "books": [50, 50, 20]})

# %% [markdown]
# Write `load_once(engine, name, frame)`, for a frame like `week_1`:
#
# - If `name` is in `loaded_files`, change nothing, and return `False`.
# - Otherwise, append all the rows to `deliveries`, add `name` to `loaded_files`, and return `True`.
#
# Make both changes in one transaction. If the load fails, the error is raised and neither table changes, so that the file can be tried again. A name may hold an apostrophe, so use a bound parameter, as in lesson 05.


# %% exercise="load_once"
def load_once(engine, name, frame):
    ### BEGIN SOLUTION
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True
    ### END SOLUTION


# %%
lesson.check("load_once")

# %% [markdown]
# ## Counting every row
#
# A job that says only "done" could have done anything. The charity wants to know what changed each night. The result of `execute` has a `rowcount`, the number of rows that the statement wrote, so let us read it in a dry run of Thursday's load.
#
# **Predict:** will it be the number of changes that we saw above?

# %%
with engine.connect() as connection:
    stage(connection, thursday)
    written = connection.execute(text(upsert)).rowcount
written

# %% [markdown]
# It is every row. Our upsert rewrites a school even when the new values are the same as the old. To find the real changes we must compare the two tables, and there is a trap in that. In SQL, `<>` means "is not equal to".
#
# **Predict:** a school had no address, and now it has one. Is that "not equal"?

# %%
# %%sql
# SELECT NULL <> 'Jl. Baru' AS not_equal, NULL IS DISTINCT FROM 'Jl. Baru' AS is_distinct

# %% [markdown]
# `NULL` means "unknown", so comparing it with anything gives `NULL` again, which `WHERE` treats as no. With `<>`, a value that appears or disappears is never noticed. `IS DISTINCT FROM` is the comparison that we mean.
#
# Now we can say what will happen to each staged row: its **fate**. SQL's `JOIN ... ON` is lesson 02's `merge`, and `AS` gives each table a short name. A plain `JOIN` keeps only the rows that have a partner. A `LEFT JOIN` also keeps the first table's other rows, with `NULL` in the partner's columns. `CASE` takes the first `WHEN` that is true, and brackets let us compare two columns at once.

# %%
count_fates = """
SELECT CASE WHEN old.id IS NULL THEN 'inserted'
            WHEN (new.name, new.address) IS DISTINCT FROM (old.name, old.address) THEN 'updated'
            ELSE 'unchanged' END AS fate,
       count(*)
FROM staging AS new LEFT JOIN schools AS old ON old.id = new.id
GROUP BY fate"""

# %% [markdown]
# That query must run **before** the upsert, since afterwards every row would be unchanged. Here is the finished load. Each count starts at zero, because `GROUP BY` says nothing of a fate that no row has. The rows that we drop as duplicates are counted too: no row may leave a pipeline unrecorded.


# %%
def load(engine, frame):
    rows = frame.drop_duplicates("id", keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(frame) - len(rows)}
    with engine.begin() as connection:
        stage(connection, rows)
        for fate, count in connection.execute(text(count_fates)):
            counts[fate] = count
        if sum(counts.values()) != len(frame):
            raise ValueError(f"{len(frame)} rows were extracted, but we can account only for {counts}.")
        connection.execute(text(upsert))
    return counts


# %% [markdown]
# The `if` is a **reconciliation**: a test that what came in equals what we can account for. It is inside the transaction, so a load that does not add up is never committed. We try Thursday twice, and then Friday twice, with three of Friday's records repeated.

# %%
lesson.api.next_day()
friday = extract()
friday = pd.concat([friday, friday.head(3)])
frames = {"Thursday": thursday, "Thursday again": thursday, "Friday": friday, "Friday again": friday}
runs = pd.DataFrame([load(engine, frame) for frame in frames.values()], index=list(frames))
runs

# %% [markdown]
# Thursday's inserted and updated rows add up to the number that `behind` gave, which it found in quite another way. There are far more unchanged rows, so the chart leaves them out.

# %%
axes = runs[["inserted", "updated"]].plot.bar(rot=0, ylabel="Rows changed")
axes.set_title("A new day changes a few rows, and a second run changes none")
axes.margins(y=0.12)
axes.locator_params(axis="y", integer=True)
for bars in axes.containers:
    axes.bar_label(bars)
changes = runs.loc["Thursday"]
alt = f"Bars for four runs. Thursday inserts {changes.inserted} rows and updates {changes.updated}."
lesson.show(axes.figure, alt=f"{alt} Friday is much the same. Both second runs are at zero.")

# %% [markdown]
# Those zeros are what idempotent looks like: a second run writes the same values again, and changes nothing. The other bars are worth watching too. Once you know a normal night, one on which every row is updated, or none is for a month, tells you that something has changed at the source.
#
# ### Exercise 8.4: which figures were corrected?
#
# Before new pupil numbers go in, the charity wants to see the corrections. Write a query that gives one row for each school and year that is in **both** `enrolments` and `new_enrolments`, with a different `pupils`. A number that becomes `NULL`, or stops being `NULL`, is different.
#
# Its columns are `school_id`, `year`, `old_pupils` and `new_pupils`, and its rows may come in any order. To join on two columns, put `AND` between two conditions: `ON a.x = b.x AND a.y = b.y`.

# %% exercise="corrections"
# %%sql corrections
# -- BEGIN SOLUTION
# SELECT new.school_id, new.year, old.pupils AS old_pupils, new.pupils AS new_pupils
# FROM new_enrolments AS new
# JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
# WHERE new.pupils IS DISTINCT FROM old.pupils
# -- END SOLUTION

# %%
lesson.check("corrections")

# %% [markdown]
# ### Exercise 8.5: a load that accounts for everything
#
# Pupil numbers are typed in by hand, so some are impossible. As in [lesson 03](03_validate_with_pydantic.ipynb), such rows are not thrown away but set aside, in **quarantine**. The next cells make a table for them, and some figures to try.

# %%
# %%sql
# DROP TABLE IF EXISTS quarantine;
# CREATE TABLE quarantine (school_id text, year integer, pupils integer)

# %%
figures = pd.DataFrame({"school_id": list("AABCD"), "year": 2025, "pupils": [210, 201, None, -5, 88]})
figures

# %% [markdown]
# Write `load_enrolments(engine, frame)`, for a frame like `figures`. In one transaction:
#
# 1. Rows whose `pupils` is below zero go to `quarantine`, which afterwards holds just this run's bad rows. Empty it, but do not drop it. A missing `pupils` is not bad.
# 2. Of the other rows that share a school and year, the last wins. The rest are duplicates.
# 3. The winners are upserted into `enrolments`, keeping its notes.
#
# Return a dictionary of five counts, zeros included, which add up to `len(frame)`: `"inserted"`, `"updated"`, `"unchanged"`, `"duplicates"` and `"quarantined"`. On the tables as we made them, `figures` gives 1 for each. Make a staging table of your own, since the check's database has no `new_enrolments`. The function must be safe to run twice. Allow a quarter of an hour or more.


# %% exercise="load_enrolments"
def load_enrolments(engine, frame):
    ### BEGIN SOLUTION
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts
    ### END SOLUTION


# %%
lesson.check("load_enrolments")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The extra below takes ten minutes, and the recap follows it.
#
# ## Extra: the same job with our toolkit
#
# Every pipeline needs paging, retries, validation, an upsert and counts, so teams write them once and share them. The workbook has such a toolkit, `etl_workbook.etl`, and you now know what is inside it. First we say what a good record is, with a Pydantic model. A `validation_alias` is the API's name for a field.

# %%
from pydantic import BaseModel, Field


class School(BaseModel):
    id: str
    name: str = Field(validation_alias="sekolah")
    address: str | None = Field(validation_alias="alamat_jalan")


# %% [markdown]
# Then we say how the API pages, which table to fill, and what its key is. The toolkit makes the table from the model, and keeps its own records in a schema called `etl`. We drop both first, in case you have been here before.

# %%
from etl_workbook.etl import Paging, Pipeline

with engine.begin() as connection:
    connection.execute(text("DROP TABLE IF EXISTS toolkit_schools; DROP SCHEMA IF EXISTS etl CASCADE"))

pages = Paging(records="dataSekolah", size_param="perPage", size=400, page_param="page", total="total_data", id="id")
pipeline = Pipeline("toolkit_schools", pages, School, key="id", mode="upsert")

# %% [markdown]
# `run` does the rest, and prints as one line with the same sum that you have just built by hand. Into an empty table, every row is an insert. ("Repaired" and "deleted" count work that we have not asked it to do.)

# %%
practice_url = lesson.api.url("schools")
print(pipeline.run(practice_url, lesson.database_url))

# %% [markdown]
# Now for a bad night. The list has changed, and the server sends one page in place of another.
#
# **Predict:** what happens to the table?

# %%
lesson.api.next_day()
lesson.api.fail("repeat_page", after=1)
with lesson.expect_error():
    pipeline.run(practice_url, lesson.database_url)

# %% [markdown]
# The run failed, and loaded nothing. So can we just run it again? We do, twice, and then read the toolkit's **ledger**: a table with one row for every run, good or bad.

# %%
pipeline.run(practice_url, lesson.database_url)
pipeline.run(practice_url, lesson.database_url)
ledger = pd.read_sql("SELECT status, extracted, inserted, updated, unchanged FROM etl.runs ORDER BY id", engine)
ledger.convert_dtypes()

# %% [markdown]
# The third run brought in the day's changes, and the fourth had nothing to do. [The toolkit's page](../docs/toolkit.md) describes the rest, including the quarantine and a mode that deletes closed schools. Libraries such as dlt do the same kind of work, and you now know what to ask of one.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `duplicate key value violates unique constraint` | A plain insert met a key that is there already | Upsert |
# | `no unique or exclusion constraint matching the ON CONFLICT` | The columns in `ON CONFLICT (...)` are not the table's key | Name the whole key, and check that the table has one |
# | `ON CONFLICT DO UPDATE command cannot affect row a second time` | One key is in the staging table twice | `drop_duplicates` before staging |
# | `column reference "address" is ambiguous` | Both the old row and the new one have that column | Write `EXCLUDED.address`, or `new.address` in a join |
# | `relation "staging" does not exist` | The temporary table went with its transaction | Stage and upsert in the same block |
# | `relation "staging" already exists` | You staged twice in one transaction, or left out `ON COMMIT DROP` | Stage once. `engine.dispose()` clears leftover temporary tables |
# | An upsert that changes nothing | It says `DO NOTHING`, or was never committed | Use `DO UPDATE`, under `engine.begin()` |
#
# ## Recap
#
# 1. **Give the table a key**, tested on the data and declared with `PRIMARY KEY`.
# 2. **Upsert through a staging table**, after dropping duplicates. Update only the columns that the source owns.
# 3. **Load in one transaction**, so that a crash leaves the old table whole.
# 4. **Count every row**: extracted = inserted + updated + unchanged + duplicates + quarantined.
#
# **An interview question.** What does it mean for a pipeline to be idempotent, and how would you test that yours is?
#
# <details><summary>One good answer</summary>
#
# Running it again on the same input leaves the same result, so after any failure I can just rerun it. I get that by upserting on a key, or by replacing the rows, in one transaction. To test it, I run it twice, and expect the second run to insert and update nothing. Then I make it fail in the middle, check that the table has not changed, run it again, and compare the table with that of a clean run.
#
# </details>
#
# **Try an incident.** You now know enough for [The station is 9,600 km off course](incidents/5_the_station_is_9600_km_off_course.ipynb).
#
# **Next:** our job survives its own failures. [Lesson 09](09_when_the_source_changes.ipynb) is about the day when the API itself changes.
