# %% [markdown]
# # 10 · CSV files and bulk loads
#
# The charity plans its work from a list of Indonesia's schools. Suppose that the list stops coming from an API: once a month, somebody saves it from a spreadsheet and sends it as a file. Next year the file will be far bigger. **Will every row reach the database as it was written, and how long will that take?**
#
# Much of the world's data still travels this way. By the end of this lesson you can:
#
# - read a CSV file as people really save it,
# - work through a file that is too big for memory,
# - load rows with PostgreSQL's `COPY`,
# - measure which way of loading is fastest.
#
# **Builds on** types from [lesson 02](02_transform_with_pandas.ipynb), transactions from [lesson 05](05_load_into_postgres.ipynb) and counting every row from [lesson 08](08_safe_to_run_twice.ipynb). **Takes** two sittings, of about 45 minutes each, with the exercises. The break is marked. This lesson is an elective: no later one needs it.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
rows = 5000  # how many schools the file holds, from 100 to 200,000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("10")

# %% [markdown]
# ## A file as people really save it
#
# First we act as the sender, so that we know exactly what the file should hold. We take the schools from the API of lesson 07, a page at a time. `math.ceil` rounds up.

# %%
import math

import pandas as pd
import requests

records = []
for page in range(1, math.ceil(rows / 2000) + 1):
    response = requests.get(lesson.url("schools"), params={"page": page, "perPage": 2000}, timeout=10)
    response.raise_for_status()
    records += response.json()["dataSekolah"]

# %% [markdown]
# We keep five fields, under English names. `district` is a code, and not a quantity: its first two digits say which province the district is in. This table, `truth`, is what the database must hold at the end.

# %%
names = {"id": "id", "kode_kec": "district", "sekolah": "name", "lintang": "latitude", "bujur": "longitude"}
truth = pd.DataFrame(records[:rows])[list(names)].rename(columns=names)
truth = truth.astype({"latitude": float, "longitude": float})
truth["district"] = truth["district"].str.strip()
truth.drop(columns="id").head(3)

# %% [markdown]
# The CSV file of [lesson 04](04_track_the_iss.ipynb) had commas between its values. But much of the world, Indonesia included, writes one and a half as `1,5`. A spreadsheet there puts semicolons between the values instead. The next cell saves the file as such a spreadsheet would, with the title that its author typed at the top. `with open(...) as file:` opens a file, and closes it when the block ends. `"w"` means that we will write to it.

# %%
with open("schools.csv", "w", encoding="utf-8-sig", newline="") as file:
    file.write(f"Schools in this file: {len(truth)}\r\n")
    truth.to_csv(file, sep=";", decimal=",", index=False, lineterminator="\r\n")

# %% [markdown]
# Now forget what you have seen. A file called `schools.csv` has arrived, and we do what every tutorial does.
#
# **Predict:** do we get an error, a wrong table or the right one?

# %%
with lesson.expect_error():
    pd.read_csv("schools.csv")

# %% [markdown]
# pandas took the title for a header with one column, then found two commas in line 3. Do not guess at options. Look at the first few lines as plain text, which takes no time whatever the file's size. `readline` gives the next line, and `repr` shows characters that are otherwise invisible.

# %%
with open("schools.csv", encoding="utf-8") as file:
    for _ in range(3):
        print(repr(file.readline()))

# %% [markdown]
# There are the title, the semicolons and the decimal commas. The `\ufeff` at the start is a **byte-order mark**, or BOM, which Excel writes to say "this is UTF-8". UTF-8 is an **encoding**: a rule for turning bytes into letters.
#
# pandas drops a BOM by itself, but Python's `open` leaves it stuck to the first word. `encoding="utf-8-sig"` removes it, and does no harm to a file without one.

# %%
for encoding in ["utf-8", "utf-8-sig"]:
    with open("schools.csv", encoding=encoding) as file:
        print(encoding, file.readline().startswith("Schools"))

# %% [markdown]
# ### Exercise 10.1: find the header
#
# Next month there may be three lines of titles, or none. Write `lines_above(path, column)`, which returns how many lines are above the header, empty ones included. The header is the first line that **starts with** `column` followed by a semicolon. There always is one. The file is UTF-8, with or without a BOM.
#
# `for line in file:` gives a file's lines in turn. `lines_above("schools.csv", "id")` should be 1.


# %% exercise="lines_above"
def lines_above(path, column):
    ### BEGIN SOLUTION
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file):
            if line.startswith(column + ";"):
                return number
    ### END SOLUTION


# %%
lesson.check("lines_above")

# %% [markdown]
# ### No error is not the same as right
#
# We tell pandas to skip the title and to split at semicolons. That makes the error go away.
#
# **Predict:** a CSV file holds only text, so pandas has to guess each column's type. Which columns will it get wrong?

# %%
guessed = pd.read_csv("schools.csv", sep=";", skiprows=1)
print(guessed.dtypes)
guessed.drop(columns="id").head(3)

# %% [markdown]
# It got three of the five wrong. The coordinates, which are numbers, stayed text because of their commas. The district, which is text, became a number and lost its **leading zero**: `010101` is now `10101`, and will match nothing in any other table. The first two digits even name a different province.

# %%
damaged = guessed["district"].astype(str) != truth["district"]
print(damaged.sum(), "of", len(truth), "district codes were changed")

# %% [markdown]
# So leave nothing for pandas to guess. `dtype` names the types, and `decimal` the decimal mark. (`thousands="."` would deal with `1.250,5`.) The last two options say that only an empty cell is missing. `keep_default_na=False` turns off pandas' own list of texts that mean missing, and `na_values` gives ours.
#
# We keep the options in a dictionary, and `**options` passes each entry as a named argument. `equals` compares two whole tables.

# %%
options = {
    "sep": ";",
    "skiprows": 1,
    "decimal": ",",
    "dtype": {"id": str, "district": str, "name": str},
    "keep_default_na": False,
    "na_values": [""],
}
schools = pd.read_csv("schools.csv", **options)
schools.equals(truth)

# %% [markdown]
# Every value is as it was written.
#
# ### Exercise 10.2: another sender
#
# Each sender saves files in a different way. Write `read_grants(path)`, which returns a DataFrame from a UTF-8 file laid out like this one:
#
# ```text
# Grants paid
# Amounts in euros
# account|country|amount
# 00417|NA|12.500,75
# 00902||830,5
# 31200|ID|-
# ```
#
# `account` and `country` must be text, exactly as written, and `amount` must be numbers. In any column, an empty cell is missing, and so is a cell that holds only `-`. Nothing else is.


# %% exercise="read_grants"
def read_grants(path):
    ### BEGIN SOLUTION
    return pd.read_csv(
        path,
        sep="|",
        skiprows=2,
        decimal=",",
        thousands=".",
        dtype={"account": str, "country": str},
        keep_default_na=False,
        na_values=["", "-"],
    )
    ### END SOLUTION


# %%
lesson.check("read_grants")

# %% [markdown]
# ## A file too big for memory
#
# `read_csv` holds the whole file in memory, and one day it will not fit. With `chunksize`, it hands over a few rows at a time instead, each time as a small DataFrame called a **chunk**. Real jobs use chunks of about 100,000 rows. We cut our file into five, and use `next` to look at the first.

# %%
chunk_rows = math.ceil(len(truth) / 5)
chunks = pd.read_csv("schools.csv", chunksize=chunk_rows, **options)
next(chunks).shape

# %% [markdown]
# That looks right, so we make a table for the schools. We declare its types ourselves: if `to_sql` made the table, it would guess them from the first chunk alone.

# %%
# %%sql
# DROP TABLE IF EXISTS schools;
# CREATE TABLE schools (id text, district text, name text, latitude double precision, longitude double precision)

# %% [markdown]
# Two small functions will save typing: `run` runs a statement and commits, and `count` counts a table's rows. Lesson 05 warned against f-strings in SQL, but a bound parameter can hold only a value, never a table's name. So the name is written in, which is safe as long as it is our own text.

# %%
from sqlalchemy import text

engine = lesson.engine


def run(statement):
    with engine.begin() as connection:
        connection.execute(text(statement))


def count(table):
    with engine.connect() as connection:
        return connection.execute(text(f"SELECT count(*) FROM {table}")).scalar()


# %% [markdown]
# Now we append each chunk in turn, and count what has arrived.
#
# **Predict:** the file has 5,000 schools. How many will the table have?

# %%
for chunk in chunks:
    chunk.to_sql("schools", engine, if_exists="append", index=False)
count("schools")

# %% [markdown]
# A fifth of the schools are missing, and they are the ones that we looked at. `chunks` is not a list. It is an **iterator**: a bookmark in the file, which gives each chunk once and then moves on. Our `next` used up the first chunk, and the loop began at the second.
#
# ![A file of five chunks. The call of next takes the first and moves the bookmark. The loop then gets only the other four, and a second loop would get none.](figures/chunks.svg)
#
# So make an iterator in the same cell as the loop that uses it. And compare the count with the sender's, which here is in the title. We start again with `TRUNCATE`, which empties a table and keeps its columns.

# %%
with open("schools.csv", encoding="utf-8-sig") as file:
    promised = int(file.readline().split(":")[1])

run("TRUNCATE schools")
for chunk in pd.read_csv("schools.csv", chunksize=chunk_rows, **options):
    chunk.to_sql("schools", engine, if_exists="append", index=False)
count("schools"), promised

# %% [markdown]
# The two agree. The same comparison would catch a file that lost its end on the way to us.
#
# ### Exercise 10.3: an average, a chunk at a time
#
# Write `mean_of(chunks, column)`. `chunks` is an iterator of DataFrames, which may differ in length. Return the mean of that column over all their rows, leaving out missing values. At least one value is not missing.
#
# There may be many chunks, and the file does not fit in memory: do not collect the chunks or their values. A column's `.sum()` and `.count()` both skip missing values.


# %% exercise="mean_of"
def mean_of(chunks, column):
    ### BEGIN SOLUTION
    total, values = 0, 0
    for chunk in chunks:
        total += chunk[column].sum()
        values += chunk[column].count()
    return total / values
    ### END SOLUTION


# %%
lesson.check("mean_of")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("10")

# %% [markdown]
# ## COPY
#
# `to_sql` writes `INSERT` statements, which Python must put together and PostgreSQL must take apart again. **`COPY`** is PostgreSQL's own way to load many rows at once, a **bulk load**: one statement, followed by a stream of plain CSV.
#
# First we need our rows as clean CSV. `io.StringIO` wraps a string so that it can be read like a file, and nothing is written to the disk.

# %%
import io

buffer = io.StringIO(schools.to_csv(index=False, header=False))
buffer.readline().strip()

# %% [markdown]
# SQLAlchemy has no command for `COPY`, so we go directly to psycopg2, the driver of lesson 05. `connection.connection` is psycopg2's connection, and a **cursor** is the object that runs its statements. Its `copy_expert` runs a `COPY`, in which `FROM STDIN` means "I will send you the data". It all happens inside our usual transaction.


# %%
def naive_copy(connection, frame, table):
    buffer = io.StringIO(frame.to_csv(index=False))
    cursor = connection.connection.cursor()
    cursor.copy_expert(f"COPY {table} FROM STDIN WITH (FORMAT csv, HEADER true)", buffer)


# %% [markdown]
# This time we send the header too, and `HEADER true` tells PostgreSQL so. Suppose that one month the sender puts longitude before latitude, with the right name over each.
#
# **Predict:** where do the longitudes end up?

# %%
reordered = schools[["id", "district", "name", "longitude", "latitude"]]

run("TRUNCATE schools")
with engine.begin() as connection:
    naive_copy(connection, reordered, "schools")
first_school = "SELECT name, latitude, longitude FROM schools ORDER BY district, name LIMIT 1"
pd.read_sql(first_school, engine)

# %% [markdown]
# Latitude 106 is beyond the North Pole. `HEADER true` only skips the header, and `COPY` fills the table's columns from left to right. To be safe, list the columns after the table's name, **in the order in which the data has them**.
#
# ![With no list of columns, the data's longitude goes into the table's latitude, because it is in the same position. With a list, each value goes to the column of its name.](figures/columns.svg)
#
# Columns' names, like a table's, have to be written into the statement. A file's header is somebody else's text, so we use our own list, and put the data in that order. `', '.join(columns)` makes one text of the names, with commas between them.

# %%
columns = ["id", "district", "name", "latitude", "longitude"]


def copy_frame(connection, frame, table):
    buffer = io.StringIO(frame[columns].to_csv(index=False, header=False))
    cursor = connection.connection.cursor()
    cursor.copy_expert(f"COPY {table} ({', '.join(columns)}) FROM STDIN WITH (FORMAT csv)", buffer)


# %%
run("TRUNCATE schools")
with engine.begin() as connection:
    copy_frame(connection, reordered, "schools")
pd.read_sql(first_school, engine)

# %% [markdown]
# The school is back in Indonesia. `COPY` is strict about values: it takes all the rows or none. Here we send it the table whose coordinates still have their decimal commas.

# %%
with lesson.expect_error(), engine.begin() as connection:
    copy_frame(connection, guessed, "schools")

# %% [markdown]
# The `CONTEXT` names the line and the column, which helps in a file of millions of rows. `COPY` has no option for decimal commas or for a title, which is why our file goes through pandas first. A simpler file can be handed to `copy_expert` as it is, with options such as these in the brackets:
#
# | Option | Means |
# |---|---|
# | `HEADER true` | skip the first line |
# | `DELIMITER ';'` | values are separated by semicolons |
# | `NULL 'n/a'` | `n/a` stands for a missing value, in place of an empty cell |
#
# ### Exercise 10.4: straight from the file
#
# Write `copy_visits(engine, path)`, which adds the rows of a UTF-8 file to the table `visits` with `COPY`, and commits. The file always has these columns in this order, and `?` stands for a missing value:
#
# ```text
# pupils|school|teachers
# 212|SD NEGERI 1, BOGOR|9
# ?|SMP KARTIKA|14
# ```
#
# The next cell makes the table, so that you can try your function. Note the order of its columns.

# %%
# %%sql
# DROP TABLE IF EXISTS visits;
# CREATE TABLE visits (school text, teachers integer, pupils integer)


# %% exercise="copy_visits"
def copy_visits(engine, path):
    ### BEGIN SOLUTION
    statement = """
        COPY visits (pupils, school, teachers) FROM STDIN
        WITH (FORMAT csv, HEADER true, DELIMITER '|', NULL '?')
    """
    with open(path, encoding="utf-8") as file, engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, file)
    ### END SOLUTION


# %%
lesson.check("copy_visits")

# %% [markdown]
# ## A race
#
# Is `COPY` worth the extra code? Measure it. We will race it against `to_sql`, and against the loop that most people write first, which sends one `INSERT` for each row and waits for each reply. In psycopg2, `%s` marks the place of a value.


# %%
def row_by_row(connection, frame, table):
    cursor = connection.connection.cursor()
    for row in frame.to_numpy(dtype=object, na_value=None).tolist():
        cursor.execute(f"INSERT INTO {table} VALUES (%s, %s, %s, %s, %s)", row)


def with_to_sql(connection, frame, table):
    frame.to_sql(table, connection, if_exists="append", index=False)


# %% [markdown]
# A fair race gives everyone the same rows and an empty table, and times the commit too. It also counts the rows afterwards, since the quickest way to load data is to lose it: `assert` raises an error if what follows it is false. `time.perf_counter()` reads a clock, in seconds. Other programs can slow any single run, so we take the **median** of three: the middle one.

# %%
import statistics
import time


def seconds_for(method, table):
    times = []
    for _ in range(3):
        run(f"TRUNCATE {table}")
        started = time.perf_counter()
        with engine.begin() as connection:
            method(connection, schools, table)
        times.append(time.perf_counter() - started)
        assert count(table) == promised
    return statistics.median(times)


# %% [markdown]
# **Predict:** put the three in order. Will the winner be ahead by a few per cent, or be several times as fast?

# %% tags=["nbval-ignore-output"]
methods = {"One INSERT a row": row_by_row, "to_sql": with_to_sql, "COPY": copy_frame}
seconds = pd.Series({name: seconds_for(method, "schools") for name, method in methods.items()})
assert count("schools") == promised
seconds.round(3)

# %% [markdown]
# Those are seconds, on your computer, just now. Rows per second are easier to apply to a file of another size, so we draw those. The title is worked out from your own results.

# %% tags=["nbval-ignore-output"]
assert count("schools") == promised
speeds = (promised / seconds).sort_values()
lead = speeds.max() / speeds.min()
finding = f'{speeds.idxmax()} was {lead:.1f} times as fast as "{speeds.idxmin()}", on {promised:,} rows'

axes = speeds.plot.barh(xlabel="Rows loaded per second (median of three runs)", title=finding, figsize=(8, 3))
axes.bar_label(axes.containers[0], [f"{speed:,.0f}: a million in {1e6 / speed:,.0f} s" for speed in speeds], padding=3)
axes.xaxis.set_major_formatter("{x:,.0f}")
axes.margins(x=0.5)
lesson.show(axes.figure, alt=f"Bars of rows per second for three ways of loading. {finding}.")

# %% [markdown]
# The labels give the charity its estimate: the wait for a million rows, if the speed stays the same. The methods differ in how often they stop for a reply: the loop after every row, `to_sql` after each thousand, and `COPY` only at the start and the end. Every stop costs more when the database is across a network.
#
# For a small table any of them is good enough, and `to_sql` needs the least code. Set `rows` to 100,000 and run the lesson again, to see whether your estimate was right.
#
# ### Exercise 10.5: the monthly load
#
# Put it all together. Write `replace_schools(engine, path, size)` for a file laid out like `schools.csv`, title included, and a table `schools` that exists already. It:
#
# - reads the file in chunks of `size` rows, and loads each with `COPY`,
# - leaves the table holding that file's rows and no others, and returns how many there are,
# - raises `ValueError` if the file's number of rows is not the one in its title,
# - raises the error if a row cannot be loaded,
# - leaves the table **exactly as it was** if anything goes wrong.
#
# You may use `options` and `copy_frame`, and a staging table if you like. In PostgreSQL even `TRUNCATE` can be rolled back, but not if it goes through `run`, which commits at once. Allow a quarter of an hour.


# %% exercise="replace_schools"
def replace_schools(engine, path, size):
    ### BEGIN SOLUTION
    with open(path, encoding="utf-8-sig") as file:
        expected = int(file.readline().split(":")[1])
    loaded = 0
    with engine.begin() as connection, pd.read_csv(path, chunksize=size, **options) as reader:
        connection.execute(text("TRUNCATE schools"))
        for chunk in reader:
            copy_frame(connection, chunk, "schools")
            loaded += len(chunk)
        if loaded != expected:
            raise ValueError(f"The title promises {expected} schools, but the file has {loaded}")
    return loaded
    ### END SOLUTION


# %%
lesson.check("replace_schools")

# %% [markdown]
# When you only want a file in a table, the workbook has a command for it. It finds the title, the separator and the types, and loads with `COPY`. Where a file could be read in two ways, it stops and says which option to give. Run it in a terminal, in the folder that holds the file, which here is `my-files/lesson_10`; [Loading a CSV file](../docs/csv-files.md) has the details.
#
# ```text
# workbook ingest csv schools.csv --table raw.schools_from_csv --key id
# ```

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The two extras take ten minutes, and the recap follows them.
#
# ## Extra: UNLOGGED tables
#
# PostgreSQL writes every change twice: first to its **write-ahead log**, from which it recovers after a crash, and later to the table. An `UNLOGGED` table skips the log. We make one with the same columns as `schools`, and time `COPY` into each.

# %% tags=["nbval-ignore-output"]
run("DROP TABLE IF EXISTS staging")
run("CREATE UNLOGGED TABLE staging (LIKE schools)")

timings = {"Ordinary": seconds_for(copy_frame, "schools"), "UNLOGGED": seconds_for(copy_frame, "staging")}
assert count("staging") == promised
pd.Series(timings).round(3)

# %% [markdown]
# The saving depends on your disk and on `rows`. With a small file it can be too small to measure, and the unlogged table may even seem slower. The risk is always there, though: **after a crash, PostgreSQL empties an unlogged table.** That suits a staging table, as in lesson 08, which you can fill again from the file. Never use it for your only copy.
#
# ## Extra: indexes after the load
#
# A database's **index**, which is not the same thing as a DataFrame's, is a sorted list that lets PostgreSQL find rows without reading the whole table. Every primary key has one. An index that is there during a load is updated for each row, but one that is made afterwards is sorted all at once. We will time both orders, including the time to make the indexes.


# %%
def add_indexes(connection, table):
    for column in ["id", "district", "name"]:
        connection.execute(text(f"CREATE INDEX {table}_{column} ON {table} ({column})"))


def drop_indexes(connection, table):
    connection.execute(text(f"DROP INDEX IF EXISTS {table}_id, {table}_district, {table}_name"))


# %%
def indexes_first(connection, frame, table):
    drop_indexes(connection, table)
    add_indexes(connection, table)
    copy_frame(connection, frame, table)


def indexes_last(connection, frame, table):
    drop_indexes(connection, table)
    copy_frame(connection, frame, table)
    add_indexes(connection, table)


# %% tags=["nbval-ignore-output"]
timings = {"Indexes first": seconds_for(indexes_first, "schools"), "Indexes last": seconds_for(indexes_last, "schools")}
assert count("schools") == promised
pd.Series(timings).round(3)

# %% [markdown]
# Try this one with a larger `rows` too. Making the indexes last is a trick for filling an empty table. To add a day's rows to a year's, keep the indexes: making them again would mean sorting the whole year, and nobody could write to the table meanwhile.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `ParserError: Expected 1 fields in line 3, saw 3`, or a table of one column | The separator is wrong, or there is a title | Look at the first lines; set `sep` and `skiprows` |
# | `UnicodeDecodeError` | The file is not UTF-8 | Ask the sender. From Excel in western Europe or America, it is often `encoding="cp1252"` |
# | `KeyError: 'id'`, though you can see the column | A BOM is stuck to its name | `encoding="utf-8-sig"` |
# | A loop over chunks does nothing | The iterator has been used up | Call `read_csv` again |
# | `invalid input syntax for type integer: "9.0"` | A missing value turned the column into floats | Read it with the type `"Int64"` |
# | `COPY` succeeds, and the table is empty | Nothing was committed, or the buffer had been read already | Use `engine.begin()`, and a fresh buffer |
# | A load waits for a lock | Another connection has an open transaction on the table, often one of your own | Do all the steps on one `connection`, in a `with` block |
# | `could not open file`, from `COPY ... FROM 'a path'` | The server looks on its own computer | Use `FROM STDIN` |
#
# ## Recap
#
# 1. **Look at a file's first lines** before you read it, then state its separator, decimal mark and types. A code is text.
# 2. **Chunks** keep memory small. An iterator gives each one only once.
# 3. **`COPY`** is the tool for many rows. List its columns, and run it in a transaction.
# 4. **Count the rows** against the sender's number, and measure before you choose a method for its speed.
#
# **An interview question.** You must load a 50 GB CSV file into PostgreSQL every night, from a machine with 8 GB of memory. How would you do it?
#
# <details><summary>One good answer</summary>
#
# I would never hold the file in memory. If PostgreSQL can read it as it is, I would stream it straight into `COPY`; if it needs cleaning, I would read it in chunks with declared types and copy each one. The rows would go into a staging table without indexes. After comparing the count with the sender's, I would move them into the real table in one transaction, so that a failed night leaves yesterday's data. Then I would measure, and ask whether the sender could send only what has changed.
#
# </details>
#
# **Next:** the rows are in the database. [Lesson 11](11_raw_to_report_in_sql.ipynb) turns raw tables into a report, without taking them out again.
