# %% [markdown]
# # 22 · Files as tables
#
# A bike-hire service has kept every trip in PostgreSQL, and the server's disk is nearly full. Nobody changes an old trip, but analysts still ask about them. The manager asks: **can we move the history out of the database, and still query it?**
#
# We can keep it in files, which are cheap to store. But a database does many things for us, and we will notice each one when it is gone. By the end you can:
#
# - save a table as Parquet, and query the files with DuckDB,
# - arrange files so that a query reads only those that it needs,
# - write a file so that a crash or a second run does no harm,
# - use Iceberg to change many files in one step, read an earlier version, and change columns.
#
# **Builds on** transactions from [lesson 05](05_load_into_postgres.ipynb), idempotent loads from [lesson 08](08_safe_to_run_twice.ipynb), and partitions from [lesson 19](19_making_queries_fast.ipynb). **Takes** two sittings, of about 60 and 45 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
trips_per_day = 100  # how many trips to invent, from 50 to 2000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("22")

# %% [markdown]
# **The trips are invented.** One small year stands for a long history, so that every cell runs quickly. `started_at` is the time on the city's clocks, with no time zone.

# %%
import pandas as pd

lesson.helpers.load_history(lesson.engine, trips_per_day)
trips = pd.read_sql("SELECT * FROM trip_history ORDER BY trip_id", lesson.engine)
print(len(trips), "trips")
trips.head(3)

# %% [markdown]
# ## Which kind of file?
#
# You know CSV. The usual choice in data engineering is **Parquet**, and pandas writes it just as easily. We save the trips in both ways, and read them back.
#
# **Predict:** will `started_at` come back as a time from both files?

# %%
trips.to_csv("trips.csv", index=False)
trips.to_parquet("trips.parquet", index=False)
pd.DataFrame({"CSV": pd.read_csv("trips.csv").dtypes, "Parquet": pd.read_parquet("trips.parquet").dtypes})

# %% [markdown]
# From CSV it came back as text. A CSV file has no types, so each reader must guess them. A Parquet file holds its own **schema**: the names and types of its columns.
#
# The larger difference is inside. CSV and PostgreSQL keep each row's values together. Parquet is **columnar**: it keeps each column's values together.
#
# ![In CSV, the values of one column are spread through the whole file. In Parquet they lie together, and a footer says where.](figures/columns.svg)
#
# The **footer**, at the end of the file, says where each column is. A large file is first cut into **row groups**, of many thousands of rows each. PyArrow, the library that pandas uses for Parquet, can show what the footer says about column 3 of the first row group.

# %%
import pyarrow.parquet as pq

column = pq.read_metadata("trips.parquet").row_group(0).column(3)
print(column.path_in_schema, "goes from", column.statistics.min, "to", column.statistics.max)

# %% [markdown]
# So a query for trips of over a day can skip this whole row group, after reading only the footer.
#
# Values of one kind also **compress** well, which means that they can be stored in fewer bytes. Seven station names, repeated thousands of times, become seven names and a small number for each row. Let us compare sizes. A `Path` stands for a file or a folder, and `stat()` gives facts about it.

# %%
from pathlib import Path

sizes = {
    "PostgreSQL, with its key": pd.read_sql("SELECT pg_total_relation_size('trip_history')", lesson.engine).iat[0, 0],
    "CSV": Path("trips.csv").stat().st_size,
    "Parquet": Path("trips.parquet").stat().st_size,
    "Parquet, only duration_s": column.total_compressed_size,
}

# %%
axes = (pd.Series(sizes)[::-1] / 1e6).plot.barh(figsize=(7, 2.6), xlabel="Megabytes")
axes.bar_label(axes.containers[0], fmt="{:.2f}", padding=3)
axes.set_title("Parquet is smallest, and a query may need only a part")
lesson.show(axes.figure, alt="Bars of size, falling from PostgreSQL to CSV, to Parquet, to one column of Parquet.")

# %% [markdown]
# To find the average duration, a reader of CSV must go through the whole file. A reader of Parquet needs only the last bar. There is a price: you cannot update one row of a Parquet file. You write a new file.
#
# ## SQL without a server
#
# **DuckDB** is a database that runs inside your Python program, with no server. Its SQL is very close to PostgreSQL's. It can download extensions by itself, and we turn that off, because a job should not install software while it runs.

# %%
import duckdb

duck = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
duckdb.set_default_connection(duck)  # duckdb.sql(...) now has these settings too

# %% [markdown]
# In DuckDB, a file's name in single quotes can stand where a table's name would. There is no load step. A `%%sql` cell would send its SQL to PostgreSQL, so we add `--no-run`, which only keeps the text. `duck.sql` runs it, and `.df()` gives a DataFrame.

# %%
# %%sql busiest --no-run
# SELECT station, count(*) AS trips, round(avg(duration_s)) AS average_s
# FROM 'trips.parquet'
# GROUP BY station ORDER BY trips DESC LIMIT 3

# %%
duck.sql(busiest).df()

# %% [markdown]
# DuckDB read two of the five columns. It reads a file in pieces, so this also works on files that are larger than your computer's memory.
#
# ### Exercise 22.1: long trips
#
# Write a query on `'trips.parquet'` about the trips that took **more than** 1,800 seconds. Give one row for each station that has any, with the columns `station`, `trips` (how many) and `longest_m` (their greatest distance). The rows' order does not matter.
#
# To see your rows, run `duck.sql(long_trips).df()` in a new cell. The check has its own file of the same name.

# %% exercise="long_trips"
# %%sql long_trips --no-run
# -- BEGIN SOLUTION
# SELECT station, count(*) AS trips, max(distance_m) AS longest_m
# FROM 'trips.parquet'
# WHERE duration_s > 1800
# GROUP BY station
# -- END SOLUTION

# %%
lesson.check("long_trips")

# %% [markdown]
# ## A folder for each month
#
# With one file, we would have to write the whole history again to add a month. So we split the table into **partitions**, as in lesson 19. Here each partition is a folder. Storage full of such files is called a **data lake**.
#
# `partition_cols` names the column to split by. `rmtree` first removes what an earlier run of this notebook left. `glob` lists the paths that match a pattern, in which `*` stands for any name.

# %%
from shutil import rmtree

trips["month"] = trips["started_at"].dt.strftime("%Y-%m")
rmtree("lake", ignore_errors=True)
trips.to_parquet("lake", partition_cols=["month"], index=False)
sorted(folder.name for folder in Path("lake").glob("*"))[:4]

# %% [markdown]
# A name such as `month=2025-03` is a convention, called **Hive partitioning**. The files inside have no `month` column. A reader takes its value from the folder's name. Given a pattern, DuckDB treats all the matching files as one table.

# %%
everything = "SELECT count(*) AS trips, count(DISTINCT month) AS months FROM 'lake/*/*.parquet'"
duck.sql(everything).df()

# %% [markdown]
# All twelve months are there. Now we ask for March in two ways. `files_read` runs a query under DuckDB's `EXPLAIN ANALYZE`, and takes the number of files from the plan.
#
# **Predict:** both queries give the same answer. Do they open the same number of files?

# %%
for condition in ["month = '2025-03'", "started_at >= '2025-03-01' AND started_at < '2025-04-01'"]:
    query = f"SELECT sum(distance_m) FROM 'lake/*/*.parquet' WHERE {condition}"
    print(duck.sql(query).fetchall()[0][0], "metres. Files read:", lesson.helpers.files_read(duck, query))

# %% [markdown]
# With a condition on `month`, DuckDB skips eleven folders by their names alone. That is **partition pruning**. It does not know that `month` was made from `started_at`, so the second query opens every file, to read its footer. In cloud storage, each file that you open is a request over the network.
#
# ![A condition on month opens only the March folder. A condition on started_at opens every folder's file.](figures/pruning.svg)
#
# So partition by a column that most queries filter on, and that has few values. A folder for each `trip_id` would give thousands of tiny files, and opening them would take longer than reading them. This is known as the **small files problem**.
#
# ### Exercise 22.2: the festival
#
# A festival ran from 28 June to 6 July 2025, including the whole of both days. Write a query on `'lake/*/*.parquet'` that gives one row, with the columns `trips` and `metres`: how many trips started during the festival, and their total distance.
#
# It must read **no more than two files**. The check's lake has one file for each month, and more than one year.

# %% exercise="festival"
# %%sql festival --no-run
# -- BEGIN SOLUTION
# SELECT count(*) AS trips, sum(distance_m) AS metres
# FROM 'lake/*/*.parquet'
# WHERE month IN ('2025-06', '2025-07') AND started_at >= '2025-06-28' AND started_at < '2025-07-07'
# -- END SOLUTION

# %%
lesson.check("festival")

# %% [markdown]
# ## A folder is not a database
#
# The job that saves December is run a second time. Sooner or later, that happens to every job.
#
# **Predict:** how many trips does the lake hold afterwards?

# %%
december = trips[trips["month"] == "2025-12"]
december.to_parquet("lake", partition_cols=["month"], index=False)
print(len(list(Path("lake/month=2025-12").glob("*"))), "files in December's folder")
duck.sql(everything).df()

# %% [markdown]
# December is there twice. Each run gave its file a new random name, and a folder has no primary key to refuse the copies.
#
# The fix is a **fixed name**, so that a second run replaces the first one's file. We build the lake again in that way. `/` joins the parts of a path. `mkdir` makes a folder: `parents=True` also makes those above it, and with `exist_ok=True` it may be there already.

# %%
rmtree("lake")
for month, rows in trips.groupby("month"):
    folder = Path("lake") / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.drop(columns="month").to_parquet(folder / "trips.parquet", index=False)

# %% [markdown]
# Now a second run writes over the old file. But suppose that the power fails while it does so. We make what it would leave: the first half of December's bytes.
#
# **Predict:** does the lake lose half of December, or all of it?

# %%
file = Path("lake/month=2025-12/trips.parquet")
whole = file.read_bytes()
file.write_bytes(whole[: len(whole) // 2])
try:
    duck.sql(everything).df()
except duckdb.InvalidInputException as error:
    print(str(error).partition(" '")[0])

# %% [markdown]
# It is worse than either: the query fails. The **magic bytes** are a mark at the end of the footer, which is written last. Without its footer, no row of the file can be read. The good file has gone, and every query that opens this one now fails.
#
# So never write to the name that readers use. Write to a temporary name that their pattern does not match, and then rename the file. `replace` renames it, and takes the place of any file that has that name. Within one disk, a rename is **atomic**: a reader finds the old file or the new one, and never a part.

# %%
temporary = file.with_name("trips.tmp")
temporary.write_bytes(whole)
temporary.replace(file)
duck.sql(everything).df()

# %% [markdown]
# ### Exercise 22.3: save a month safely
#
# Write `save_month(rows, lake, month)`. `rows` is a DataFrame of one month's trips, with no `month` column. `lake` is a `Path`, which may not exist yet, and `month` is text such as `"2025-03"`. Write the file with `to_parquet` and a path.
#
# - Afterwards, that month's folder in `lake` holds one file, `trips.parquet`, with exactly the rows and columns of `rows`.
# - That is also true when the month has been saved before. Other months do not change.
# - If the job crashes at any moment while it writes, a reader of `*/*.parquet` still finds just what was there before.


# %% exercise="save_month"
def save_month(rows, lake, month):
    ### BEGIN SOLUTION
    folder = lake / f"month={month}"
    folder.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(folder / "trips.tmp", index=False)
    (folder / "trips.tmp").replace(folder / "trips.parquet")
    ### END SOLUTION


# %%
lesson.check("save_month")

# %% [markdown]
# Now the manager can have the disk space. Before you delete data, read its copy back and compare the two. `assert_frame_equal` raises an error if any value or type differs, and then the cell stops before its last step.

# %%
archived = duck.sql("SELECT * FROM 'lake/*/*.parquet' ORDER BY trip_id").df().drop(columns="month")
pd.testing.assert_frame_equal(archived, pd.read_sql("SELECT * FROM trip_history ORDER BY trip_id", lesson.engine))
with lesson.engine.begin() as connection:
    connection.exec_driver_sql("DROP TABLE trip_history")
print(len(archived), "trips are now in the lake, and not in PostgreSQL")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("22")

# %% [markdown]
# ## A half-written folder
#
# The service finds that its bikes have measured every trip as 100 metres too long. All twelve months must be corrected. Here are the total kilometres as they are, and as they should be.

# %%
corrected = trips.assign(distance_m=trips["distance_m"] - 100)
print("Now:", trips["distance_m"].sum() // 1000, "km. Corrected:", corrected["distance_m"].sum() // 1000, "km")

# %% [markdown]
# This job writes each file safely, with a rename. We make it crash when it reaches June.
#
# **Predict:** what will a query for the total give: the old number, the new one, or an error?

# %%
with lesson.expect_error():
    for month, rows in corrected.groupby("month"):
        if month == "2025-06":
            raise OSError("The job crashed")
        temporary = Path(f"lake/month={month}/trips.tmp")
        rows.drop(columns="month").to_parquet(temporary, index=False)
        temporary.replace(temporary.with_name("trips.parquet"))

# %%
duck.sql("SELECT sum(distance_m)::bigint // 1000 AS km FROM 'lake/*/*.parquet'").df()

# %% [markdown]
# None of the three. (In DuckDB, as in Python, `//` divides and drops the fraction.) Five months are new and seven are old. Every file is whole, so nothing warns the reader. Even without a crash, a query that runs during the job sees such a mixture.
#
# A rename is atomic for **one** file. We need a transaction for many.
#
# ## Iceberg: a list says what the table is
#
# The trouble is our rule that the table is "whatever is in the folder". A **table format** has another rule: the table is **the files on a list**. Each version of that list is a **snapshot**. A writer adds new files, and changes no old ones. Then it **commits**: it makes the new snapshot the current one, in one small, atomic step.
#
# ![The catalog points at snapshot 2, which lists the old January file and a new February file. Snapshot 1 still lists the old February file. A file from a crashed job is on no list.](figures/snapshots.svg)
#
# **Apache Iceberg** is a widely used table format, and Delta Lake is another. Its **catalog** is a small database that knows each table's current version. Ours is one file, kept by SQLite. The data goes in the folder `warehouse`. A **namespace** is a group of tables, like a schema in PostgreSQL.

# %%
from pyiceberg.catalog.sql import SqlCatalog

catalog = SqlCatalog("lesson", uri="sqlite:///catalog.db", warehouse="warehouse")
catalog.create_namespace_if_not_exists("bikes")
if catalog.table_exists("bikes.trips"):  # from an earlier run of this notebook
    catalog.drop_table("bikes.trips")
rmtree("warehouse", ignore_errors=True)

# %% [markdown]
# The library PyIceberg takes its rows as an **Arrow table**, which is PyArrow's kind of DataFrame. We make an Iceberg table with the same columns, partition it by `month`, and append the uncorrected trips. `add_identity` means one partition for each value.

# %%
import pyarrow as pa

original = pa.Table.from_pandas(trips)
table = catalog.create_table("bikes.trips", schema=original.schema)
with table.update_spec() as partitions:
    partitions.add_identity("month")
table.append(original)

# %% [markdown]
# `scan()` reads the files that the current snapshot lists, and `plan_files()` only names them. This function reports what a reader finds. It asks the catalog for the table each time, as another program would.


# %%
def report():
    scan = catalog.load_table("bikes.trips").scan()
    listed, on_disk = len(list(scan.plan_files())), len(list(Path("warehouse").glob("**/*.parquet")))
    print(scan.to_pandas()["distance_m"].sum() // 1000, "km. Files listed:", listed, "Files on disk:", on_disk)


report()

# %% [markdown]
# That is the uncorrected total, in twelve ordinary Parquet files. (`**` matches folders at any depth.) Each snapshot has a long number as its id. We keep this one's for later.

# %%
before_correction = table.current_snapshot().snapshot_id

# %% [markdown]
# Here is the correction again. `overwrite` removes the rows that match its filter, and adds the new rows. `EqualTo("month", month)` is that filter. Everything inside `table.transaction()` is committed together, at the end of the block.

# %%
from pyiceberg.expressions import EqualTo


def correct(crash_at=None):
    with table.transaction() as transaction:
        for month, rows in corrected.groupby("month"):
            if month == crash_at:
                raise OSError("The job crashed")
            new_rows = pa.Table.from_pandas(rows, preserve_index=False)
            transaction.overwrite(new_rows, overwrite_filter=EqualTo("month", month))


# %% [markdown]
# **Predict:** it crashes at June again, after it has written five files. What does a reader find?

# %%
with lesson.expect_error():
    correct(crash_at="2025-06")
report()

# %% [markdown]
# The old total, exactly. The five new files are on the disk, but on no list, so no reader opens them. They are called **orphan files**. Now we let the job finish.

# %%
correct()
report()

# %% [markdown]
# The total went from old to new in one step. Look at the number of files on disk: twelve old ones, five orphans, and twelve new ones. So **never read an Iceberg table's folder with a pattern**. This is what you would get:

# %%
duck.sql("SELECT count(*) AS trips FROM 'warehouse/**/*.parquet'").df()

# %% [markdown]
# That is more than twice the true number. Ask Iceberg for the rows instead. A scan can take a filter and a list of columns, and then it reads only the files and columns that it needs. DuckDB can query the result by its Python name.

# %%
march = table.scan(row_filter=EqualTo("month", "2025-03"), selected_fields=["station"]).to_arrow()
duck.sql("SELECT station, count(*) AS trips FROM march GROUP BY station ORDER BY trips DESC LIMIT 2").df()

# %% [markdown]
# ### Exercise 22.4: load a month again
#
# Write `replace_month(table, rows, month)`. `table` is an Iceberg table like ours, and `rows` is an Arrow table of one month's trips, with all the columns.
#
# Afterwards, the table holds exactly those rows for that month, whether or not it had the month before. Other months do not change. A reader must never find the month missing, so make **one commit**. Outside a transaction, each call of `table.append`, `table.delete` or `table.overwrite` is one commit.


# %% exercise="replace_month"
def replace_month(table, rows, month):
    ### BEGIN SOLUTION
    table.overwrite(rows, overwrite_filter=EqualTo("month", month))
    ### END SOLUTION


# %%
lesson.check("replace_month")

# %% [markdown]
# ## Reading the past
#
# The old files are still there, and the old snapshot still lists them. So we can read the table as it was, which is called **time travel**. If somebody asks why last week's report had another total, you can show them.

# %%
table.scan(snapshot_id=before_correction).to_pandas()["distance_m"].sum().item() // 1000

# %% [markdown]
# It also saves us from accidents. A colleague wants to load December again, and forgets the filter.
#
# **Predict:** what does `overwrite` replace when it has no filter?

# %%
last_good = table.current_snapshot().snapshot_id
table.overwrite(pa.Table.from_pandas(corrected[corrected["month"] == "2025-12"], preserve_index=False))
report()

# %% [markdown]
# The whole table: only December's file is listed now. In a plain folder, eleven months would be lost. Here we **roll back**, which makes the earlier snapshot the current one again. No data is copied.

# %%
table.manage_snapshots().rollback_to_snapshot(last_good).commit()
report()

# %% [markdown]
# All twelve months are back. This safety takes disk space, so teams run a regular job that **expires** old snapshots, and removes the files that no snapshot lists. After that, those versions cannot be read. Until then, a row that you deleted is still on the disk, which matters for personal data.
#
# ### Exercise 22.5: what went missing?
#
# Before you roll back, you want to know what the damage is. Write `lost_trips(table, snapshot_id)`. Return a sorted list of each `trip_id` that was in that snapshot and is not in the table now, once each. The table may have gained trips too, and other values may have been corrected. Do not change the table.


# %% exercise="lost_trips"
def lost_trips(table, snapshot_id):
    ### BEGIN SOLUTION
    then = table.scan(snapshot_id=snapshot_id).to_pandas()
    now = table.scan().to_pandas()
    return sorted(set(then["trip_id"]) - set(now["trip_id"]))
    ### END SOLUTION


# %%
lesson.check("lost_trips")

# %% [markdown]
# ## When the columns change
#
# From 2026, the service calls the column `station` by a new name, `start_station`. First we try that in a plain folder, with one old trip and one new. The option `union_by_name` tells DuckDB to accept files whose columns differ.
#
# **Predict:** how many columns will the result have?

# %%
Path("renamed").mkdir(exist_ok=True)
pd.DataFrame({"trip_id": [1], "station": ["Mill Lane"]}).to_parquet("renamed/2025.parquet")
pd.DataFrame({"trip_id": [2], "start_station": ["Old Bridge"]}).to_parquet("renamed/2026.parquet")
duck.sql("SELECT * FROM read_parquet('renamed/*.parquet', union_by_name = true) ORDER BY trip_id").df()

# %% [markdown]
# Three, and two of them are half empty. Nothing in the folder says that the two names mean the same column. A report on `start_station` would miss the whole of 2025.
#
# Iceberg gives each column a number that never changes, and stores that number in each file. The name is only a label in the table's schema. So changing the columns, which is called **schema evolution**, writes no data file. Here we rename one column and add another, of the type `LongType`: a whole number.

# %%
from pyiceberg.types import LongType, StringType

with table.update_schema() as change:
    change.rename_column("station", "start_station")
    change.add_column("rider_id", LongType())
print(table.schema())

# %% [markdown]
# Column 3 has its new name, and the new column got a new number. The files still say `station`, and have no `rider_id`. What does a reader get?

# %%
report()
table.scan(row_filter=EqualTo("trip_id", 1)).to_pandas()[["trip_id", "start_station", "rider_id"]]

# %% [markdown]
# The old values appear under the new name, and the new column is null for old trips. The number of files has not changed.
#
# ### Exercise 22.6: a change that is safe to run twice
#
# Write `upgrade(table)`, which makes two changes to an Iceberg table, and writes no data file:
#
# - `duration_s` is renamed to `ride_s`, and keeps its values.
# - There is a new column `bike_type`, of the type `StringType()`, which is text.
#
# A colleague may have made either change already, or both, and stored values since. Make only the changes that are still needed. `table.schema().column_names` is a list of the present names.


# %% exercise="upgrade"
def upgrade(table):
    ### BEGIN SOLUTION
    names = table.schema().column_names
    with table.update_schema() as change:
        if "duration_s" in names:
            change.rename_column("duration_s", "ride_s")
        if "bike_type" not in names:
            change.add_column("bike_type", StringType())
    ### END SOLUTION


# %%
lesson.check("upgrade")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** What follows is for reference.
#
# ## Which one, when?
#
# | Keep it in | When |
# |---|---|
# | PostgreSQL | Single rows are looked up and changed often, and keys must be enforced |
# | Parquet files in folders | One job writes whole partitions, and the columns rarely change |
# | A table format | A change covers many files, several jobs write, or you need earlier versions |
#
# At work the files are usually in an **object store**, such as Amazon S3, and paths begin with `s3://`. There, a single file appears only when its upload is complete, but there is usually no atomic rename. A lake with a table format on top is often called a **lakehouse**. Note that Iceberg enforces no primary key: append the same rows twice, and you have them twice.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `syntax error at or near "'trips.parquet'"` | The SQL went to PostgreSQL | Add `--no-run`, and use `duck.sql` |
# | `No files found that match the pattern` | The path is wrong, or has too few `*/` | List the files with `glob` |
# | `No magic bytes found at end of file` | The file is half written, or is not Parquet | Write it again, with a rename |
# | A column called `__index_level_0__` | pandas saved the DataFrame's index | `index=False`, or `preserve_index=False` |
# | `PyArrow table contains more columns` | The rows have a column that the Iceberg table lacks | Change the table's schema first |
# | `Delete operation did not match any records` | A warning: `overwrite` found no old rows | Nothing, if the month is new |
# | `CommitFailedException` | Another writer committed first | Load the table again, and repeat the change |
#
# ## Recap
#
# 1. **Parquet** is columnar, compressed and typed. **DuckDB** queries it where it lies.
# 2. A condition on the **partition** column lets a query skip whole folders.
# 3. Give each file a fixed name. Write it under another name, and **rename** it.
# 4. In a **table format**, the table is a list of files. That gives atomic commits, time travel and schema evolution.
#
# **An interview question.** A nightly job rewrites a folder of Parquet files. Dashboards that refresh during the job sometimes show wrong totals, and sometimes fail. Why, and what would you do?
#
# <details><summary>One good answer</summary>
#
# A reader takes whatever files are in the folder at that moment. It fails when it opens a file whose footer is not written yet, and gets a wrong total when some files are new and others are old or missing. Writing each file under a temporary name and renaming it stops the failures, but not the mixtures. For those, the whole change must become visible in one step. I would use a table format such as Iceberg, where readers follow a snapshot and the job commits once. I would also schedule the removal of old snapshots and orphan files.
#
# </details>
#
# **Next:** [lesson 23](23_change_data_capture.ipynb), on seeing every change to a table without reading all of it.
