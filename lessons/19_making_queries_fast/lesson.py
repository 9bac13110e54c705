# %% [markdown]
# # 19 · Making queries fast
#
# The bike-hire company has a report that counts each rider's trips. In its first month, the report appeared at once. A year later, people start it and go for a coffee. **Why does the report take a minute?** Somebody suggests a bigger server.
#
# We will not guess, because PostgreSQL can tell us exactly what it does. By the end you can:
#
# - read a query's plan, and find the step that does too much,
# - choose an index, and say why one is not being used,
# - say what indexes cost a load, and drop those that are not needed,
# - split a large table into partitions.
#
# **Builds on** joins and `WITH` from [lesson 11](11_raw_to_report_in_sql.ipynb), and the trips of [lesson 18](18_window_functions.ipynb). **Takes** two sittings, of about 55 and 50 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("19")

# %% [markdown]
# ## Count pages, not seconds
#
# **The trips are invented**: 300 on each day of 2025, made by 10,000 riders. The next cell loads the tables `trips` and `riders`, with no keys and no indexes.

# %%
lesson.helpers.load_year(lesson.engine)

# %% [markdown]
# PostgreSQL stores a table in **pages**, which are blocks of 8,192 bytes. It always reads a whole page, even when it wants only one row. `pg_relation_size` gives a table's size in bytes.

# %%
# %%sql
# SELECT count(*) AS trips, pg_relation_size('trips') / 8192 AS pages FROM trips

# %% [markdown]
# So a page holds about 120 trips. Remember the number of pages, because it is today's measure of work. Seconds depend on your computer and on what else it is doing. The pages that a query reads are the same each time.
#
# ## Reading a plan
#
# SQL says what you want, and not how to find it. A part of PostgreSQL called the **planner** chooses the steps, which make up the **plan**. Put `EXPLAIN` before a query to see them. `EXPLAIN ANALYZE` also runs the query, and reports what each step did. `BUFFERS` adds the pages:
#
# ```sql
# EXPLAIN (ANALYZE, BUFFERS) SELECT * FROM trips WHERE rider_id = 7
# ```
#
# On one computer, that gave these lines, and a few more about the planning itself:
#
# ```text
# Seq Scan on trips  (cost=0.00..2281.75 rows=11 width=35) (actual time=1.189..8.356 rows=6 loops=1)
#   Filter: (rider_id = 7)
#   Rows Removed by Filter: 109494
#   Buffers: shared hit=913
# Execution Time: 8.371 ms
# ```
#
# | Part | Means |
# |---|---|
# | `Seq Scan` | A **sequential scan**: read the whole table, page by page |
# | `cost=... rows=...` | What the planner expected. A cost is in its own units, and is not a time |
# | `actual time=... rows=...` | What happened: milliseconds until the first row and the last, and the rows given |
# | `loops` | How many times the step ran. Its time and rows are averages for one loop |
# | `Rows Removed by Filter` | Rows that it read and did not want, also for one loop |
# | `Buffers` | Pages, for all loops. `hit` were in PostgreSQL's memory, and `read` had to be fetched |
#
# Try it in the spare cell, under a first line `%%sql`. Take care at work: `EXPLAIN ANALYZE` really runs its statement, even a `DELETE`.

# %%
# A spare cell, for your own queries.

# %% [markdown]
# Your times will differ from ours. So from here on we use a small function, `explain`. It runs that same command and prints the plan without its times and costs, with the total of pages at the end.


# %%
def plan_of(sql):
    return lesson.helpers.plan_of(lesson.engine, sql)


def explain(sql):
    print(lesson.helpers.describe(plan_of(sql)))


# %% [markdown]
# **Predict:** rider 7 made only six trips. How many pages does it take to count them?

# %%
explain("SELECT count(*) FROM trips WHERE rider_id = 7")

# %% [markdown]
# All of them. A table is in no particular order, so any page might hold one of this rider's trips.
#
# Read a plan **from the most indented line upwards**, because each step hands its rows to the step above it. Here the scan finds the rider's rows, and `Aggregate` counts them, giving one row.
#
# ### The report
#
# One scan takes only milliseconds, so it does not explain a minute. Here is the report. The query in brackets is a **subquery**. It uses `r.rider_id`, so its result is different for each rider.

# %%
# %%sql report --no-run
# SELECT r.rider_id, (SELECT count(*) FROM trips AS t WHERE t.rider_id = r.rider_id) AS trips
# FROM riders AS r

# %% [markdown]
# We do not want to wait, so we ask for ten riders only.
#
# **Predict:** how many pages will that take?

# %%
ten_riders = report + " WHERE r.rider_id <= 10"
explain(ten_riders)

# %% [markdown]
# Look at `loops=10`. The subquery ran once for each rider, and read the whole table each time. For 10,000 riders, that is over nine million pages. As the company grows, both numbers grow: twice the riders and twice the trips make four times the work.
#
# ![The scan of riders gives ten rows. For each one, the subquery scans all of trips, so the work is ten times the table's pages.](figures/loops.svg)
#
# ### Exercise 19.1: how many rows did it read?
#
# A plan does not say how many rows a scan read in all, but we can work that out. `plan_of` gives a step as a dictionary. Here are three of its keys, for a scan that ran once:

# %%
scan = plan_of("SELECT * FROM trips WHERE rider_id = 7")
{key: int(scan[key]) for key in ["Actual Rows", "Rows Removed by Filter", "Actual Loops"]}

# %% [markdown]
# Write `rows_read(step)`. It returns how many rows a scan read in all its loops together, whether it kept them or not. A scan with no filter does not have the key `"Rows Removed by Filter"`. The check gives you steps from real plans.


# %% exercise="rows_read"
def rows_read(step):
    ### BEGIN SOLUTION
    return (step["Actual Rows"] + step.get("Rows Removed by Filter", 0)) * step["Actual Loops"]
    ### END SOLUTION


# %%
lesson.check("rows_read")

# %% [markdown]
# ### Exercise 19.2: read the table once
#
# The best fix is often a better query. This report has the same fault, twice. Do not run it:
#
# ```sql
# SELECT r.rider_id,
#        (SELECT count(*) FROM trips AS t WHERE t.rider_id = r.rider_id AND distance_m >= 5000) AS long_trips,
#        (SELECT sum(distance_m) FROM trips AS t WHERE t.rider_id = r.rider_id AND distance_m >= 5000) AS metres
# FROM riders AS r
# ```
#
# Write one query that gives the same columns and rows, in any order, with no index. A rider with no long trips has 0 and null. It may read at most three times as many pages as `trips` has.
#
# Today's checks make smaller tables of their own. They count pages, and never seconds. The cell only keeps your SQL. When it passes, run `explain(long_trips)` in a new cell to see its plan.

# %% exercise="long_trips"
# %%sql long_trips --no-run
# -- BEGIN SOLUTION
# WITH totals AS (
#     SELECT rider_id, count(*) AS long_trips, sum(distance_m) AS metres
#     FROM trips WHERE distance_m >= 5000 GROUP BY rider_id
# )
# SELECT r.rider_id, coalesce(t.long_trips, 0) AS long_trips, t.metres
# FROM riders AS r LEFT JOIN totals AS t ON t.rider_id = r.rider_id
# -- END SOLUTION

# %%
lesson.check("long_trips")

# %% [markdown]
# ## An index finds a few rows
#
# A report on all riders should read the table once. But the company's app shows one rider at a time, and should read only a few pages. An **index** is a sorted list of a column's values, each with the place of its row. PostgreSQL keeps it as a tree of pages, called a **B-tree**, and reaches any value in a few steps.
#
# ![The top page of an index points to a page of sorted rider ids. The entries for rider 7 point to a few pages of the table, and the other pages are not read.](figures/index.svg)

# %%
# %%sql
# CREATE INDEX IF NOT EXISTS by_rider ON trips (rider_id)

# %% [markdown]
# The query stays as it was. The planner finds the index by itself.

# %%
explain("SELECT * FROM trips WHERE rider_id = 7")

# %% [markdown]
# That is two pages of the index, and one page of the table for each trip. `Index Cond` is the condition that the index answered. There are two usual ways to use an index:
#
# | Step | Does |
# |---|---|
# | `Index Scan` | Follows the index in order, and fetches each row as it goes |
# | `Bitmap Index Scan`, then `Bitmap Heap Scan` | First lists the pages that it needs, and then reads each once. The **heap** is the table itself |
#
# A primary key gets an index automatically, but a foreign key does not. What has ours done for the report?

# %%
print("Pages for ten riders:", lesson.helpers.pages(plan_of(ten_riders)))

# %% [markdown]
# That is a great saving. But for all 10,000 riders it is still over 100,000 pages, where one pass over the table needs under 1,000. Fix the query first, and add an index second.
#
# ## When an index is not used
#
# **Predict:** this query also tests `rider_id`. Will it use the index?

# %%
explain("SELECT * FROM trips WHERE rider_id > 100")

# %% [markdown]
# No, and the planner is right. The query wants nearly every row, so it needs every page, and the index would only add work. A `Seq Scan` is not always a fault.
#
# Now we index the time, and ask for one day of the 365.
#
# **Predict:** will this one use its index?

# %%
# %%sql
# CREATE INDEX IF NOT EXISTS by_start ON trips (started_at)

# %%
explain("SELECT * FROM trips WHERE started_at::date = '2025-03-10'")

# %% [markdown]
# No, and this time the fault is ours. The index holds values of `started_at`, and we asked about `started_at::date`. The planner does not know how the two are related, so it converts every row. Any function or arithmetic around a column hides it in this way.
#
# Put the column by itself on one side of the comparison, and give a range. A date with no time means midnight, so the range runs from one midnight up to, but not including, the next.

# %%
explain("SELECT * FROM trips WHERE started_at >= '2025-03-10' AND started_at < '2025-03-11'")

# %% [markdown]
# The same 300 rows, from a few pages. Rider 7's six trips needed about as many. To see why, we ask for the same shares of the table through each index. You can run this code without studying it.

# %%
import pandas as pd

read = pd.DataFrame()
for share in [0.001, 0.01, 0.1]:
    end = pd.Timestamp("2025-01-01") + pd.Timedelta(days=365 * share)
    for label, test in {"By rider": f"rider_id <= {10_000 * share:.0f}", "By time": f"started_at < '{end}'"}.items():
        read.loc[f"{share:.1%}", label] = lesson.helpers.pages(plan_of(f"SELECT * FROM trips WHERE {test}"))

# %%
finding = "An index saves most when the rows lie together"
axes = read.plot.bar(rot=0, title=finding, xlabel="Share of the rows asked for", ylabel="Pages read", figsize=(7, 3.4))
for bars in axes.containers:
    axes.bar_label(bars)
axes.margins(y=0.12)
lesson.show(axes.figure, alt=f"{finding}. For 1% of the rows, most pages are read by rider, and very few by time.")

# %% [markdown]
# The trips were loaded in order of time, so one day's rows share a few pages. One rider's rows are spread over the whole year. Asking for only 1% of the riders already takes most of the table's pages.
#
# ### Exercise 19.3: let it use the index
#
# This query is right, but it reads the whole table. `to_char` writes a time as text.
#
# ```sql
# SELECT station, count(*) AS trips FROM trips WHERE to_char(started_at, 'YYYY-MM') = '2025-03' GROUP BY station
# ```
#
# Write one query that gives the same rows, in any order, and reads at most a quarter as many pages as `trips` has. The check's table has an index on `started_at`, like ours.

# %% exercise="march"
# %%sql march
# -- BEGIN SOLUTION
# SELECT station, count(*) AS trips FROM trips
# WHERE started_at >= '2025-03-01' AND started_at < '2025-04-01'
# GROUP BY station ORDER BY station
# -- END SOLUTION

# %%
lesson.check("march")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("19")

# %% [markdown]
# ## An index on two columns
#
# The company wants to thank the riders of each station's first three trips of the year. An index is already in order, so PostgreSQL can read `by_start` from its beginning, and stop when it has three. The `DROP` matters only if you have run this part before: it removes an index that we make below.

# %%
# %%sql
# DROP INDEX IF EXISTS by_station_and_start

# %%
earliest = "SELECT * FROM trips WHERE station = '{}' ORDER BY started_at LIMIT 3"
explain(earliest.format("Mill Lane"))

# %% [markdown]
# Very quick, with no step to sort the rows. An index can be read backwards too, so it also serves `DESC`.
#
# **Predict:** the station at Fish Market opened only in late December. How many pages will it need?

# %%
explain(earliest.format("Fish Market"))

# %% [markdown]
# More than the whole table! The scan went through nearly a year of other stations' trips. So the word `Index` in a plan does not prove that a query is fast. Look for a large `Rows Removed by Filter`.
#
# An index can have several columns. It is sorted by the first, and then by the second, like a list of people by family name and given name. With the station first, each station's trips lie together in the index, in order of time.
#
# ![Sorted by time, the entries for Fish Market are behind those of all other stations. Sorted by station and then time, they lie together, with the earliest first.](figures/two-columns.svg)

# %%
# %%sql
# CREATE INDEX IF NOT EXISTS by_station_and_start ON trips (station, started_at)

# %%
explain(earliest.format("Fish Market"))

# %% [markdown]
# Nothing is removed now. As a rule, **put the column that you test with `=` first**, and then the one that you sort by or give a range for. Such an index also serves a query on its first column alone. It is usually of little use for the second alone.
#
# ### Exercise 19.4: the longest trips
#
# The app has a new screen, which runs this query for whichever station the rider chooses:
#
# ```sql
# SELECT * FROM trips WHERE station = 'Mill Lane' ORDER BY distance_m DESC LIMIT 5
# ```
#
# Create **one** index with which it reads at most 15 pages, for any station. The check's `trips` starts with no indexes. It has busy stations, and a quiet one where all trips are short.

# %% exercise="longest_index"
# %%sql longest_index --no-run
# -- BEGIN SOLUTION
# CREATE INDEX by_station_and_distance ON trips (station, distance_m)
# -- END SOLUTION

# %%
lesson.check("longest_index")

# %% [markdown]
# ## What an index costs
#
# Why not index every column? First, look at the space. `pg_indexes` is PostgreSQL's own list of indexes, and `::regclass` finds one by its name.

# %%
# %%sql
# SELECT indexname, pg_relation_size(indexname::regclass) / 8192 AS pages
# FROM pg_indexes WHERE tablename = 'trips' ORDER BY indexname

# %% [markdown]
# Together, our three are about as large as the table. Second, a load must keep every index up to date. We can count that work. PostgreSQL notes each change to a page in its **write-ahead log**, or WAL, and a plan says how many notes a statement wrote. `LIKE` makes an empty table with the same columns.

# %%
# %%sql
# DROP TABLE IF EXISTS loaded;
# CREATE TABLE loaded (LIKE trips)

# %% [markdown]
# We load 1,000 trips, add an index, and repeat. `plan_of` rolls each load back.
#
# **Predict:** with three indexes, how many writes does one row need?

# %%
from sqlalchemy import text

for indexes, column in enumerate(["rider_id", "started_at", "station", "distance_m"]):
    writes = plan_of("INSERT INTO loaded SELECT * FROM trips LIMIT 1000")["WAL Records"]
    print(f"Indexes: {indexes}. Writes for each row: {writes / 1000:.0f}")
    with lesson.engine.begin() as connection:
        connection.execute(text(f"CREATE INDEX ON loaded ({column})"))

# %% [markdown]
# One for the table, and one more for each index. You pay that at every load, even for an index that no query uses. So make indexes for the queries that you really have. To fill a large empty table, load it first and make its indexes afterwards.
#
# ### Exercise 19.5: too many indexes
#
# Over the years, the check's `trips` has gained five indexes, besides its primary key on `trip_id`:
#
# | Index | Columns |
# |---|---|
# | `by_duration` | `duration_s` |
# | `by_id` | `trip_id` |
# | `by_rider` | `rider_id` |
# | `by_rider_and_start` | `rider_id, started_at` |
# | `by_start` | `started_at` |
#
# Only these four kinds of query are ever run, with various values:
#
# ```sql
# SELECT * FROM trips WHERE trip_id = 500;
# SELECT * FROM trips WHERE rider_id = 7;
# SELECT * FROM trips WHERE rider_id = 1 ORDER BY started_at DESC LIMIT 1;
# SELECT avg(duration_s) FROM trips WHERE started_at >= '2025-03-10' AND started_at < '2025-03-11';
# ```
#
# Drop as many of the five as you can, with `DROP INDEX a, b`. Each of these queries must still read at most 20 pages. Rider 7 has a few trips. Rider 1 has hundreds, but stopped riding in the spring. Keep the primary key, and make no new index.

# %% exercise="fewer_indexes"
# %%sql fewer_indexes --no-run
# -- BEGIN SOLUTION
# DROP INDEX by_duration, by_id, by_rider
# -- END SOLUTION

# %%
lesson.check("fewer_indexes")

# %% [markdown]
# ## The planner can be wrong
#
# The planner chooses by guessing how many rows each step will give. It guesses from **statistics**: a summary of each column, which the command `ANALYZE` makes. Here we fill a small table, analyse it, and then change its data.

# %%
# %%sql
# DROP TABLE IF EXISTS recent;
# CREATE TABLE recent (LIKE trips) WITH (autovacuum_enabled = false);
# INSERT INTO recent SELECT * FROM trips LIMIT 1000;
# ANALYZE recent;
# UPDATE recent SET station = 'Harbour'

# %%
scan = plan_of("SELECT * FROM recent WHERE station = 'Harbour'")
print(f"Expected rows: {scan['Plan Rows']}. Actual rows: {scan['Actual Rows']:.0f}")

# %% [markdown]
# The statistics know of no such station. A plan that is good for one row, such as a loop, can be very bad for a thousand. When the two numbers in a plan are far apart, run `ANALYZE`.

# %%
# %%sql
# ANALYZE recent

# %%
plan_of("SELECT * FROM recent WHERE station = 'Harbour'")["Plan Rows"]

# %% [markdown]
# Now the guess is right. A background process, **autovacuum**, normally does this for you, and we turned it off for this table. But it comes a minute or more later, and your pipeline's next step starts at once. So end a large load with `ANALYZE`.
#
# ## Partitions
#
# A table of events grows for ever, while most queries want only a recent part. A **partitioned table** looks like one table, but keeps its rows in several smaller ones, its **partitions**. (The word is the same as in a window function, but this is about storage.) Each range includes its `FROM` and not its `TO`.

# %%
# %%sql
# DROP TABLE IF EXISTS archive;
# CREATE TABLE archive (LIKE trips) PARTITION BY RANGE (started_at);
# CREATE TABLE archive_q1 PARTITION OF archive FOR VALUES FROM ('2025-01-01') TO ('2025-04-01');
# CREATE TABLE archive_q2 PARTITION OF archive FOR VALUES FROM ('2025-04-01') TO ('2025-07-01');
# CREATE TABLE archive_q3 PARTITION OF archive FOR VALUES FROM ('2025-07-01') TO ('2025-10-01');
# CREATE TABLE archive_q4 PARTITION OF archive FOR VALUES FROM ('2025-10-01') TO ('2026-01-01');
# INSERT INTO archive SELECT * FROM trips

# %% [markdown]
# Each row went to the partition for its quarter of the year. There are no indexes here.
#
# **Predict:** how much will a query for December read?

# %%
explain("SELECT * FROM archive WHERE started_at >= '2025-12-01'")

# %% [markdown]
# One partition, which is a quarter of the pages. The planner left out the other three, because their ranges cannot match. This is called **partition pruning**.
#
# ![A query for December goes to the table archive. Three of its four partitions are skipped, and only the last quarter is read.](figures/partitions.svg)
#
# Pruning needs a condition on the partitioning column. As with an index, a function around the column hides it. Without such a condition, every partition is read, and `Append` puts their rows together.

# %%
explain("SELECT * FROM archive WHERE rider_id = 7")

# %% [markdown]
# So partitions do not replace indexes, and a table as small as ours does not need them. Their greatest use is in removing old data. `DELETE` must visit and mark every row, but dropping a partition only removes its files.

# %%
# %%sql
# DROP TABLE IF EXISTS archive_q1;
# SELECT min(started_at) AS oldest FROM archive

# %% [markdown]
# The first quarter has gone. Partitions also bring a new duty.
#
# **Predict:** what happens to the first trip of 2026?

# %%
# %%sql --expect-error
# INSERT INTO archive VALUES (109501, 7, '2026-01-01 00:05', 'Mill Lane', 600, 2100)

# %% [markdown]
# The load fails on New Year's Day. Some job must make each partition before it is needed. You can also add one that takes all the rows that fit nowhere else: write `DEFAULT` in place of `FOR VALUES ...`.
#
# ### Exercise 19.6: payments by month
#
# Create a partitioned table `payments`, with the columns `payment_id integer`, `paid_at timestamptz` and `cents integer`, and no key. Give it three partitions, with any names: one for January 2026, one for February 2026, and one for all other times.
#
# The check inserts payments from the first and last moments of each month. Then it reads the plan of a query for February, which must scan only one partition.

# %% exercise="payments"
# %%sql payments --no-run
# -- BEGIN SOLUTION
# CREATE TABLE payments (payment_id integer, paid_at timestamptz, cents integer) PARTITION BY RANGE (paid_at);
# CREATE TABLE payments_2026_01 PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
# CREATE TABLE payments_2026_02 PARTITION OF payments FOR VALUES FROM ('2026-02-01') TO ('2026-03-01');
# CREATE TABLE payments_other PARTITION OF payments DEFAULT
# -- END SOLUTION

# %%
lesson.check("payments")

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | A scan with a large `loops` | It runs again for each row of another step | Group once and join, or index the column that it tests |
# | A `Seq Scan` that removes nearly every row | There is no index, or a function hides the column | Add one, or compare the column itself with a range |
# | An `Index Scan` that removes many rows | The index answers only part of the query | An index on both columns, with the `=` column first |
# | Expected and actual `rows` far apart | The statistics may be old | `ANALYZE` the table |
# | A load waits while an index is made | `CREATE INDEX` blocks writes to its table | `CREATE INDEX CONCURRENTLY`, outside a transaction |
# | `no partition of relation ... found for row` | No range holds that value | Make the partition, or a `DEFAULT` one |
# | `unique constraint on partitioned table must include all partitioning columns` | Each partition can check only its own rows | Add the partitioning column to the key |
#
# ## Recap
#
# 1. Measure before you change anything. In a **plan**, look at the pages, the `loops` and the rows removed.
# 2. Fix the query first. Reading a table once is better than searching it once for each row of another.
# 3. An **index** finds a few rows. It does not help with most of a table, or with a column inside a function.
# 4. Every index takes space and slows every load. Keep those that your queries need.
# 5. **Partitions** let a query skip whole ranges, and let you drop old data at once.
#
# **An interview question.** A query is slow, although the column in its `WHERE` has an index. What do you do?
#
# <details><summary>One good answer</summary>
#
# I would run `EXPLAIN (ANALYZE, BUFFERS)` on data of the real size, and find the step that reads the most. If it does not use the index, I would check whether a function or a conversion hides the column, and whether the column is first in the index. The query may also want so many rows that a scan is the right choice. If the expected rows are far from the actual rows, I would run `ANALYZE`. If the index is used, I would look at `loops` and at the rows removed by the filter. After a change, I would check that the result is the same, compare the pages, and consider what any new index costs the load.
#
# </details>
#
# **Try an incident.** You now know enough for [The dashboard got slower every day](incidents/8_the_dashboard_got_slower_every_day.ipynb).
#
# **Next:** [lesson 20](20_keeping_history.ipynb), on tables that remember what they used to say.
