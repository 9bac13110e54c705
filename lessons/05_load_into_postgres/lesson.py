# %% [markdown]
# # 05 · Load into PostgreSQL
#
# The study-abroad office likes its list of universities, and now three people want it at once, each with their own questions. It belongs in a database, filled again every night. **How do you load a table so that, every morning, the rows are there, are there once, and give right answers?**
#
# Putting data where it will be used is called **loading** it. pandas can do that in one line, and we will watch that line go wrong in several ways. By the end you can:
#
# - connect to PostgreSQL with no password in your code,
# - give each column a type that fits its values,
# - load a table again, completely or not at all, without doubling it or breaking what was built on it,
# - put a value into a query safely.
#
# **Builds on** [lesson 01](01_extract_from_an_api.ipynb), [lesson 02](02_transform_with_pandas.ipynb) and SQL's `SELECT`. **Takes** two sittings, of about 60 and 35 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
country = "United States"  # whose universities to load

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("05")

# %% [markdown]
# ## Something to load
#
# You know the first two steps. The extract has a time-out and looks at the status. To stay short, it leaves out lesson 01's check of the shape: keep that in a real job. Every record that it fetches will become one row of our table.

# %%
import pandas as pd
import requests

url = lesson.url("universities")
response = requests.get(url, params={"country": country}, timeout=30)
response.raise_for_status()
records = response.json()
len(records)

# %% [markdown]
# The transform only renames two fields. In SQL, `state-province` would be read as "state minus province", and `name` says too little in a database that may one day hold students and courses too. Small letters and underscores make the least troublesome column names.

# %%
universities = pd.DataFrame(records).rename(columns={"name": "university_name", "state-province": "state"})
universities[["university_name", "state", "domains"]].head(3)

# %% [markdown]
# ## Connecting
#
# PostgreSQL is a server: a separate program that keeps the tables and answers SQL. To get in, you need five settings: a user, a password, a host (the computer), a port (a numbered door on it) and the name of a database.
#
# Never type them into your code, because code gets shared. They belong in **environment variables**, named pieces of text that a program is handed when it starts. Python keeps them in `os.environ`, which works like a dictionary. The workbook has set five for you.

# %%
import os

sorted(name for name in os.environ if name.startswith("POSTGRES_"))

# %% [markdown]
# We printed only their names, since a notebook's outputs get shared too. The library that we will use, SQLAlchemy, wants the five joined into one database URL. Many tutorials do that with an f-string. Let us try it with a made-up password, and ask SQLAlchemy how it reads the result.
#
# **Predict:** which host would it connect to?

# %%
from sqlalchemy import make_url

made_up_password = "d@isy"
make_url(f"postgresql://anna:{made_up_password}@db.example/office").host

# %% [markdown]
# The `@` in the password was taken for the one that ends it, so the rest became part of the host. This is the same problem as lesson 01's `&`, and it has the same fix: pass the parts separately. `URL.create` takes them, after the kind of database and the **driver**, the library that does the talking. Ours is psycopg2.

# %%
from sqlalchemy import URL

database_url = URL.create(
    "postgresql+psycopg2",
    username=os.environ["POSTGRES_USER"],
    password=os.environ["POSTGRES_PASSWORD"],
    host=os.environ["POSTGRES_HOST"],
    port=int(os.environ["POSTGRES_PORT"]),
    database=os.environ["POSTGRES_DB"],
)

# %% [markdown]
# From the URL we make an **engine**, which opens **connections** to the server when they are needed and keeps them for reuse. A program needs just one. Making it contacts nobody, so we prove the settings with a query. `pd.read_sql` runs one and returns a DataFrame.

# %%
from sqlalchemy import create_engine

engine = create_engine(database_url)
pd.read_sql("SELECT 6 * 7 AS answer", engine)

# %% [markdown]
# ### Exercise 5.1: a second database
#
# The office also has a database for reports, with its settings in `REPORTS_USER`, `REPORTS_PASSWORD`, `REPORTS_HOST`, `REPORTS_PORT` and `REPORTS_DB`. Write `url_for(prefix)`, which returns the database URL made from the five variables that begin with `prefix`, such as `"REPORTS"`. A password may hold any character.
#
# The port alone may be unset, and is then 5432, PostgreSQL's usual one. As with any dictionary, `os.environ.get(name, default)` gives the default for a missing name. Try your function with `url_for("POSTGRES")`.


# %% exercise="url_for"
def url_for(prefix):
    ### BEGIN SOLUTION
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ[f"{prefix}_USER"],
        password=os.environ[f"{prefix}_PASSWORD"],
        host=os.environ[f"{prefix}_HOST"],
        port=int(os.environ.get(f"{prefix}_PORT", 5432)),
        database=os.environ[f"{prefix}_DB"],
    )
    ### END SOLUTION


# %%
lesson.check("url_for")

# %% [markdown]
# ## Making a change last
#
# A **schema** is a folder for tables. Unless you name another, tables go into one called `public`. We want one called `raw`, for data as it arrived, so that nobody takes it for a finished report.
#
# An earlier run of this lesson may have left one, so first we **drop** it, which is SQL's word for removing it. `CASCADE` also drops everything that depends on it.

# %%
# %%sql
# DROP SCHEMA IF EXISTS raw CASCADE

# %% [markdown]
# A nightly job has no `%%sql` cells, so we must learn to make changes from Python. `with engine.connect() as connection:` borrows a connection, names it `connection`, and gives it back when the indented block ends. One `with` can hold several things, separated by commas. Here is how older tutorials make a schema.

# %%
with lesson.expect_error(), engine.connect() as connection:
    connection.execute("CREATE SCHEMA raw")

# %% [markdown]
# SQLAlchemy 2 no longer accepts a plain string. SQL has to be wrapped in `text()`. We fix that, and then look for the schema in `information_schema`, where PostgreSQL describes itself.
#
# **Predict:** if the statement raises no error, does the schema exist?

# %%
from sqlalchemy import text

with engine.connect() as connection:
    connection.execute(text("CREATE SCHEMA raw"))

find_raw = "SELECT schema_name FROM information_schema.schemata WHERE schema_name = 'raw'"
pd.read_sql(find_raw, engine)

# %% [markdown]
# No error, and no schema. Every statement runs inside a **transaction**: a group of changes that is not final, and is seen by nobody else, until you **commit** it. The alternative is to **roll back**, which undoes them all. At the end of an `engine.connect()` block, whatever has not been committed is rolled back, with no warning.
#
# `engine.begin()` commits at the end of its block. Use it whenever you change something.

# %%
with engine.begin() as connection:
    connection.execute(text("CREATE SCHEMA raw"))

pd.read_sql(find_raw, engine)

# %% [markdown]
# There it is. Why should a database make us commit at all? The reward comes when something fails. The next block drops our new schema, and then fails on a misspelt statement.
#
# **Predict:** is the schema gone?

# %%
with lesson.expect_error(), engine.begin() as connection:
    connection.execute(text("DROP SCHEMA raw"))
    connection.execute(text("CRATE SCHEMA raw"))

pd.read_sql(find_raw, engine)

# %% [markdown]
# It is still there. When an exception leaves an `engine.begin()` block, the whole block is rolled back, including the statements that had worked. So one block is all or nothing, and the rest of this lesson depends on that. In a database error, read the line that names its kind, and look at the `^`, which points at the trouble.
#
# ![A transaction begins and runs its statements. If the block ends normally, it commits and every change is kept. If an exception leaves the block, it rolls back and none is kept.](figures/transaction.svg)
#
# ### Exercise 5.2: all or nothing
#
# Write `run_all(engine, statements)`, which runs a list of SQL strings in order and makes their changes last. If one of them fails, none may leave any change behind, and the error must be raised to the caller.


# %% exercise="run_all"
def run_all(engine, statements):
    ### BEGIN SOLUTION
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement))
    ### END SOLUTION


# %%
lesson.check("run_all")

# %% [markdown]
# ## Columns have types
#
# Now for the one-line load. `to_sql` creates a table that fits a DataFrame, inserts the rows and commits. `index=False` leaves out pandas' row numbers, which mean nothing to anyone else. In SQL, the new table's full name is `raw.first_try`.

# %%
universities.to_sql("first_try", engine, schema="raw", index=False)
pd.read_sql("SELECT university_name, domains FROM raw.first_try ORDER BY domains LIMIT 3", engine)

# %% [markdown]
# The rows arrived, but look at `domains`: it has curly brackets where Python would show square ones. Each column of a table has a **type**, which decides what it can hold and how its values compare. We named none, so `to_sql` guessed. Let us see its guesses. (`ORDER BY 1` sorts by the first column selected, and `GROUP BY` takes such numbers too.)

# %%
# %%sql
# SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'first_try' ORDER BY 1

# %% [markdown]
# Everything is `text`, so each list has silently become one string, brackets and all. Some people make every column text on purpose, because such a load never fails. To see what that costs, we count the universities of every country in the practice API, and store the counts that way. `reset_index` turns the counts into a table of two columns, and `dtype=Text` tells `to_sql` to make both of them text.

# %%
from sqlalchemy import Text

world = requests.get(lesson.api.url("universities"), timeout=30)
world.raise_for_status()
sizes = pd.DataFrame(world.json())["country"].value_counts().reset_index(name="universities")
sizes.to_sql("sizes", engine, schema="raw", index=False, dtype=Text)
len(sizes)

# %% [markdown]
# That is one row for each country. The office asks which five have the most universities. The query below is correct.
#
# **Predict:** will the United States, with 1,860 in the practice API, come first?

# %%
top_five = "SELECT country, universities FROM raw.sizes ORDER BY universities DESC, country LIMIT 5"
as_text = pd.read_sql(top_five, engine)
as_text

# %% [markdown]
# It is not even in the list. Text is compared as in a dictionary, one character at a time, so anything that starts with 9 is greater than `1860`. The same happens to `max`, to `>`, and to dates written as `3/11/2026`. `ALTER TABLE` changes the column's type to `integer`, and then we run the very same query.

# %%
with engine.begin() as connection:
    connection.execute(text("ALTER TABLE raw.sizes ALTER universities TYPE integer USING universities::integer"))

as_integer = pd.read_sql(top_five, engine)

# %% [markdown]
# The `::integer` converts each value. Here are the two answers side by side, on one scale. As before, you can run the drawing code without studying it.

# %%
from matplotlib import pyplot

figure, panels = pyplot.subplots(1, 2, sharex=True, figsize=(9, 3))
for axes, top, kind, colour in zip(panels, [as_text, as_integer], ["text", "integer"], ["C1", "C0"], strict=True):
    axes.bar_label(axes.barh(top["country"], top["universities"].astype(int), color=colour), fmt="{:,.0f}", padding=3)
    axes.set(xlabel="Universities listed", xlim=(0, 2300), ylim=(4.6, -0.6))
    axes.set_title(f"Stored as {kind}", fontweight="normal")
figure.suptitle("With the counts stored as text, the top five are all wrong", fontweight="bold")
lesson.show(figure, alt="Two bar charts. As text, the top five have under 100 each. As integers, all have hundreds.")

# %% [markdown]
# One query gave two answers, and the wrong one came with no warning. So choose the types yourself. A handful covers nearly everything:
#
# | Type | For |
# |---|---|
# | `text` | names, and codes that only look like numbers, such as the postcode `02139` |
# | `integer`, `bigint` | whole numbers; `integer` stops at about 2.1 billion |
# | `numeric` | exact decimals, such as money |
# | `double precision` | measurements, where a tiny rounding error does no harm |
# | `boolean` | true or false |
# | `date`, `timestamptz` | a day; an instant |
# | `text[]` | an **array**, which is a list, of text |
#
# `CREATE TABLE` lists each column with its type. `NOT NULL` refuses a row that has no value there, and `DEFAULT` fills in a column that a load leaves out.

# %%
# %%sql
# CREATE TABLE raw.universities_bronze (
#     university_name text NOT NULL,
#     country         text NOT NULL,
#     alpha_two_code  text,
#     state           text,
#     domains         text[] NOT NULL,
#     web_pages       text[] NOT NULL,
#     source          text NOT NULL,
#     loaded_at       timestamptz NOT NULL DEFAULT now()
# )

# %% [markdown]
# Why *bronze*? Many teams name their layers after medals. **Bronze** is data as it was delivered, silver has been cleaned, and gold is ready for a report. [Lesson 11](11_raw_to_report_in_sql.ipynb) builds all three.
#
# A bronze table also notes when and where each row came from. PostgreSQL fills in `loaded_at`, and we supply `source`. Beside its body, a response carries labelled notes called **HTTP headers**. The practice API adds one of its own, so that nobody takes practice rows for real ones. For any other server we note the host, which `urlsplit` picks out of the URL.

# %%
from urllib.parse import urlsplit

universities["source"] = "practice" if "X-Practice-Api" in response.headers else urlsplit(url).hostname
universities[["university_name", "source"]].head(2)

# %% [markdown]
# ### Exercise 5.3: a table for fees
#
# Write one `CREATE TABLE` statement in the next cell. The cell's first line keeps your SQL as `create_fees`, and `--no-run` leaves it to the check to run. The statement makes the table `raw.fees`, with these six columns, each of a type that fits. The first must never be missing; any of the others may be.
#
# | Column | Holds | Example |
# |---|---|---|
# | `university_name` | its name | Avon College |
# | `postcode` | a code, kept just as it is written | 02139 |
# | `students` | a whole number, which can pass 100,000 | 11920 |
# | `fee` | an exact amount of money | 9250.10 |
# | `deadline` | the last day for applications | 2027-01-15 |
# | `languages` | a list of the languages of teaching | English, French |

# %% exercise="create_fees"
# %%sql create_fees --no-run
# -- BEGIN SOLUTION
# CREATE TABLE raw.fees (
#     university_name text NOT NULL,
#     postcode        text,
#     students        integer,
#     fee             numeric,
#     deadline        date,
#     languages       text[]
# )
# -- END SOLUTION

# %%
lesson.check("create_fees")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("05")

# %% [markdown]
# ## The second night
#
# `DELETE FROM` removes a table's rows, and keeps the table. We begin with that, in case you have been here before.

# %%
# %%sql
# DELETE FROM raw.universities_bronze

# %% [markdown]
# Our table exists already, so `to_sql` must be told what to do about that. `if_exists="append"` adds the rows and leaves our types alone. We will be counting rows a lot, so the query gets a name.

# %%
count_rows = "SELECT count(*) AS row_count, count(DISTINCT university_name) AS names FROM raw.universities_bronze"

universities.to_sql("universities_bronze", engine, schema="raw", index=False, if_exists="append")
pd.read_sql(count_rows, engine)

# %% [markdown]
# There is one row for each record that we fetched. There are slightly fewer names, because some names occur twice in the source, and bronze keeps what it is given. The next night, the job runs again.
#
# **Predict:** what are the two numbers in the morning?

# %%
universities.to_sql("universities_bronze", engine, schema="raw", index=False, if_exists="append")
pd.read_sql(count_rows, engine)

# %% [markdown]
# Every university is there twice. `append` never looks at what the table holds.
#
# Meanwhile, a colleague has started to use the table. She has made a **view**: a saved query that can be read like a table, and always shows the current rows. Hers picks each university's first web page, which works because the column is a real array. SQL counts from 1.

# %%
# %%sql
# CREATE OR REPLACE VIEW raw.links AS
# SELECT university_name, web_pages[1] AS link FROM raw.universities_bronze;
#
# SELECT * FROM raw.links ORDER BY link, university_name LIMIT 4

# %% [markdown]
# She sees every row twice, and asks us to fix it. The usual advice is `if_exists="replace"`.
#
# **Predict:** does that replace the rows, or something more?

# %%
with lesson.expect_error():
    universities.to_sql("universities_bronze", engine, schema="raw", index=False, if_exists="replace")

# %% [markdown]
# `replace` drops the **table** and makes a new one. PostgreSQL refused, because the view depends on it. Do not follow the hint about `CASCADE`: it would drop her view too. We were lucky, in fact: with no view, `replace` would have worked, and swapped our types for its own guesses.
#
# What we want is to keep the table and replace its rows: `DELETE`, then append, in one transaction. Note that `to_sql` is given the `connection`. It then joins the transaction that is open there, and does not commit. Given the engine, or a connection with no open transaction, it starts a transaction of its own and commits it.


# %%
def load(engine, frame):
    if frame.empty:
        raise ValueError("There are no rows to load, so the old ones stay.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% [markdown]
# The first two lines are for the night when the API wrongly answers with an empty list. Without them we would delete everything, add nothing and report success. Now we can load as often as we like.

# %%
load(engine, universities)
load(engine, universities)
pd.read_sql(count_rows, engine)

# %% [markdown]
# Each row is there once. But that `DELETE` looks dangerous. Suppose that a column arrives under a new name one night, so that the insert fails after the delete has run.
#
# **Predict:** how many rows does the office find in the morning?

# %%
renamed = universities[["university_name"]].head(1).rename(columns={"university_name": "title"})
with lesson.expect_error():
    load(engine, renamed)

pd.read_sql(count_rows, engine)

# %% [markdown]
# All of yesterday's. The delete was never committed, so it was rolled back with the failed insert. For the same reason, somebody who reads the table during a load sees the old rows until the commit and the new ones after it, and never an empty table. `raw.universities_bronze` is finished.
#
# ![While the load deletes and appends inside its transaction, a reader still sees yesterday's rows. After the commit the reader sees today's, and at no time an empty table.](figures/reader.svg)
#
# ### Exercise 5.4: keep yesterday's list too
#
# The office edits its list of partners by hand, and wants to be able to see the previous version. The next cells make two tables with the same columns, and a DataFrame, for you to try your answer on.

# %%
# %%sql
# DROP TABLE IF EXISTS raw.partners, raw.partners_before;
# CREATE TABLE raw.partners (university_name text NOT NULL, places integer);
# CREATE TABLE raw.partners_before (university_name text NOT NULL, places integer)

# %%
partners = pd.DataFrame({"university_name": ["Avon College", "Birch University"], "places": [4, 12]})

# %% [markdown]
# Write `publish(engine, frame)`, for a DataFrame like `partners`. Afterwards:
#
# - `raw.partners` holds just the rows of `frame`,
# - `raw.partners_before` holds just the rows that `raw.partners` held until now.
#
# Other people have views on both tables. Make all the changes in one transaction, so that if the database refuses a row, the error is raised and neither table changes. If `frame` is empty, raise `ValueError` and change nothing.
#
# In SQL, `INSERT INTO b SELECT * FROM a` copies the rows of `a` into `b`. Allow a quarter of an hour, and think about the order of the steps.


# %% exercise="publish"
def publish(engine, frame):
    ### BEGIN SOLUTION
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")
    ### END SOLUTION


# %%
lesson.check("publish")

# %% [markdown]
# ## Values in a query
#
# So far our SQL has been the same every time. But the office wants to look up one university, whose name is held in a variable, and an f-string is the obvious way to put it there.
#
# **Predict:** what does SQL make of the name King's College?

# %%
name = "King's College"
with lesson.expect_error():
    pd.read_sql(f"SELECT count(*) FROM raw.links WHERE university_name = '{name}'", engine)

# %% [markdown]
# The apostrophe ended the string, and the rest of the name was read as SQL. Here that is only an error. But a value can be written so that its rest is valid SQL, which reads or deletes whatever its author likes. That is called **SQL injection**.
#
# The fix is a **bound parameter**. Write `:name` in the `text()`, with no quotes, and pass the value separately. It can then only ever be a value.

# %%
by_name = text("SELECT count(*) FROM raw.links WHERE university_name = :name")
with engine.connect() as connection:
    matches = connection.execute(by_name, {"name": name}).scalar()
matches

# %% [markdown]
# `.scalar()` gives the single value of a result, and `engine.connect()` was enough because we changed nothing. With pandas, the same is `pd.read_sql(by_name, engine, params={"name": name})`.
#
# ### Exercise 5.5: one country at a time
#
# Our `load` empties the whole table, so loading Canada would remove the United States. Write `load_country(engine, country, frame)`, which replaces only that country's rows in `raw.universities_bronze` with those of `frame`, in one transaction. The frame is like `universities`, and is never empty. It must work for any country, such as Côte d'Ivoire.
#
# `DELETE` takes a `WHERE`, as `SELECT` does: `DELETE FROM pets WHERE kind = 'cat'` removes only the rows that match.


# %% exercise="load_country"
def load_country(engine, country, frame):
    ### BEGIN SOLUTION
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")
    ### END SOLUTION


# %%
lesson.check("load_country")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The extra below takes five minutes, and the recap follows it.
#
# ## Extra: the same job as a script
#
# A nightly job is a script, like the one in [lesson 04](04_track_the_iss.ipynb). [solutions/scripts/api_ingestion.py](../solutions/scripts/api_ingestion.py) does this lesson's job, and needs nothing from the workbook itself. `subprocess.run` starts it as a terminal would, and it inherits our five environment variables. Always give it `--url` while you practise: without that, it asks the live service.

# %%
import subprocess
import sys

from etl_workbook.paths import SOLUTIONS

script = SOLUTIONS / "scripts" / "api_ingestion.py"
command = [sys.executable, script, "--country", "Canada", "--url", url]
finished = subprocess.run(command, capture_output=True, encoding="utf-8")
print(finished.stdout + finished.stderr, end="")

# %% [markdown]
# It replaces one country's rows, as in exercise 5.5, so the rows that we loaded should still be there beside Canada's. Open the file when you have ten minutes: you will recognise `extract`, `transform`, `load` and the way it makes its engine. [The scripts' page](../docs/scripts.md) says how to run it from a terminal.

# %%
# %%sql
# SELECT country, source, count(*) FROM raw.universities_bronze GROUP BY 1, 2 ORDER BY 1

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `KeyError: 'POSTGRES_USER'` | That environment variable is not set | Run the first two cells. Outside the workbook, set all five |
# | `OperationalError: connection ... failed` | The server is off, or a setting is wrong | Read the end of the line, then run `workbook doctor` |
# | `Not an executable object` | You gave `execute` a plain string | Wrap it in `text()` |
# | `schema "raw" does not exist`, though you made it | It was never committed | Use `engine.begin()` |
# | `Table ... already exists`, or `schema "raw" already exists` | You ran a cell for the second time | Run again from the `DROP SCHEMA` cell |
# | `column "index" ... does not exist` | `to_sql` tried to load pandas' row numbers | Add `index=False` |
# | `cannot drop table ... other objects depend on it` | `replace` met a view | Delete the rows, then append |
# | `syntax error at or near "s"` | A value with an apostrophe was pasted into the SQL | Use a bound parameter |
# | A load that never ends | It is waiting for another transaction, often your own | Inside `engine.begin()`, give `to_sql` the connection |
#
# ## Recap
#
# 1. **Settings come from the environment**, and `URL.create` joins them.
# 2. **`engine.begin()`** commits everything in its block, or nothing. `engine.connect()` is for reading.
# 3. **Create the table yourself**, with real types. Numbers stored as text give wrong answers without an error.
# 4. **Replace the rows, not the table**: delete and append in one transaction, and refuse to load nothing.
# 5. **Values go in as bound parameters**, never through an f-string.
#
# **An interview question.** A nightly job ends with `to_sql(..., if_exists="replace")`, and has worked for months. What could go wrong?
#
# <details><summary>One good answer</summary>
#
# It drops the table every night. So the job will fail on the day that somebody builds a view on it, and any permissions or rules that were added to the table are lost. The types are guessed again from each night's data, so they can change without warning, and so can the columns. An empty extract leaves an empty table. I would create the table once, refuse an empty extract, and delete and append in one transaction.
#
# </details>
#
# **Next:** this table is replaced every night. [Lesson 06](06_iss_time_series.ipynb) builds one that grows, a position at a time.
