# %% [markdown]
# # Incident 8 · The dashboard got slower every day
#
# > **From:** Marta, bike-hire operations. **Sent:** Tuesday 24 March, 07:40
# >
# > Each morning I open the dashboard of yesterday's trips, to decide where the vans should take bikes. A month ago it appeared at once. Now I make coffee while it loads, and it is a little worse every day. The numbers are right, and we have no more trips a day than before. The IT team says that nobody has changed anything, and offers to sell us a larger server. Do we need one?
#
# Find the cause, fix the code so that it cannot happen again, and repair the table.
#
# **Builds on** the lessons up to [19](../19_making_queries_fast.ipynb). **Takes** about 50 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
trips_per_day = 1000  # about how many trips to invent, from 500 to 10000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_8")

# %% [markdown]
# ## The pipeline
#
# **The trips are invented**, and there are too few of them to make you wait. So we measure work in pages, as in lesson 19, and not in seconds.
#
# The engineer who built the pipeline has left. Her notes say:
#
# > The docks deliver one day's trips to the table `incoming`. The nightly job copies them to `trips`. That table is partitioned by day, so a query for one day scans that day's trips and no others, however long the history grows. It needs no index. Please do not add one: it would slow the load.
#
# ![The docks fill the table incoming. The nightly job copies it to trips, and the dashboard reads one day from trips.](figures/pipeline.svg)
#
# This is the job. It first deletes the day's rows, so it is safe to run twice. `started_at` is the time on the city's clocks, with no time zone.

# %%
from datetime import date, timedelta

import pandas as pd
from sqlalchemy import text

engine = lesson.engine


# %%
def nightly_job(engine, day):
    limits = {"start": day, "end": day + timedelta(days=1)}
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM trips WHERE started_at >= :start AND started_at < :end"), limits)
        return connection.execute(text("INSERT INTO trips SELECT * FROM incoming")).rowcount


# %% [markdown]
# This is the dashboard's query. The dashboard passes yesterday's date as the parameter `:day`.

# %%
# %%sql dashboard --no-run
# SELECT station, count(*) AS trips
# FROM trips
# WHERE started_at::date = :day
# GROUP BY station ORDER BY station

# %% [markdown]
# ## The evidence
#
# `stage` makes the tables, and then really runs the job and the query for each of the last 30 days. It notes how many trips the job loaded, and how many pages of tables the query read. Do not read its code yet: it knows what happened.

# %%
history = lesson.helpers.stage(engine, nightly_job, dashboard, trips_per_day)
history.iloc[[0, 1, 2, -3, -2, -1]]

# %%
first, last = history["pages_read"].iloc[[0, -1]]
finding = f"The same report read {first:,} pages a month ago, and {last:,} today"
labels = [f"{day:%d %b}" for day in history["day"]]
axes = history.plot.bar(y="pages_read", legend=False, figsize=(7, 3), xlabel="Day shown", ylabel="Pages read")
axes.set_xticks(range(0, 30, 7), labels[::7], rotation=0)
axes.set_title(finding)
lesson.show(axes.figure, alt=f"Bars for 30 days, which rise steadily. {finding}.")

# %% [markdown]
# Marta is right: each day has about the same number of trips, and yet each day's report is more work than the last. Here is the one that she waited for this morning.

# %%
yesterday = date(2026, 3, 23)
pd.read_sql(text(dashboard), engine, params={"day": yesterday})

# %% [markdown]
# ## Investigate
#
# Answer these in the spare cells before you change anything.
#
# 1. Which tables does the plan for 23 March scan? How many rows does it read, only to throw them away?
# 2. Is the report for an old day, such as 22 February, still as cheap as it was then?
# 3. When you have a better query, try it on both days. Is it cheap for both?
# 4. What do the engineer's notes promise, and is that true of every day?
#
# `lesson.helpers.pages_read(engine, query, day)` gives the number of pages for any query with a `:day` in it.
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# EXPLAIN (ANALYZE, BUFFERS) SELECT count(*) FROM trips WHERE started_at::date = '2026-03-23'
# ```
#
# Every table has a hidden column, `tableoid`, which says where each row is really stored:
#
# ```sql
# %%sql
# SELECT tableoid::regclass AS stored_in, count(*), min(started_at), max(started_at) FROM trips GROUP BY stored_in ORDER BY min
# ```
#
# </details>

# %%
# A spare cell, for your own queries.

# %%
# Another. Add as many as you need.

# %% [markdown]
# ### Exercise 1: fix the query
#
# Write the dashboard's query again. It gives the same rows and columns as before, in any order, for any `:day`. For a day such as 22 February, it must scan that day's trips and no others.
#
# `:day` is a date, and `:day + 1` is the next date. Times can have fractions of a second.

# %% exercise="fast_dashboard"
# %%sql fast_dashboard --no-run
# -- BEGIN SOLUTION
# SELECT station, count(*) AS trips
# FROM trips
# WHERE started_at >= :day AND started_at < :day + 1
# GROUP BY station
# -- END SOLUTION

# %%
lesson.check("fast_dashboard")

# %% [markdown]
# Before you tell Marta that it is fixed, count the pages that your query reads for `yesterday`.
#
# ### Exercise 2: fix the job
#
# Copy the job, and fix it as `safe_job(engine, day)`. `day` is a `datetime.date`, and `incoming` holds that day's trips. It need not return anything.
#
# - Afterwards, `trips` holds exactly the rows of `incoming` for that day. The rows of other days do not change.
# - The notes' promise is true of that day: a good query for it scans that day's trips and no others, and there is no index. That stays true when later days are loaded.
# - It works for any day: a new one, or one that either job has loaded before.
#
# A table's name cannot be a bound parameter. It is safe to build SQL from a `date` with an f-string, because a date holds only numbers: `f"{day:%Y_%m_%d}"` gives `2026_03_23`.


# %% exercise="safe_job"
def safe_job(engine, day):
    ### BEGIN SOLUTION
    end = day + timedelta(days=1)
    partition = f"trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES FROM ('{day}') TO ('{end}')"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM trips WHERE started_at >= '{day}' AND started_at < '{end}'"))
        connection.execute(text(f"CREATE TABLE IF NOT EXISTS {partition}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM incoming"))
    ### END SOLUTION


# %%
lesson.check("safe_job")

# %% [markdown]
# ### Exercise 3: repair the table
#
# The fix protects tomorrow, but Marta also looks at earlier days, and the docks cannot send those again. Write `repair_trips(engine)`. Afterwards, `trips` holds the same rows as before, and the notes' promise is true of every day that has trips.
#
# `CREATE TEMPORARY TABLE name ON COMMIT DROP AS SELECT ...` keeps a copy of some rows until the transaction ends. Work in one transaction, so that a failure loses nothing.
#
# The check has tables of the same names, with other days. It runs your repair twice.


# %% exercise="repair_trips"
def repair_trips(engine):
    ### BEGIN SOLUTION
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE strays ON COMMIT DROP AS SELECT * FROM trips_other"))
        connection.execute(text("TRUNCATE trips_other"))
        for (day,) in connection.execute(text("SELECT DISTINCT started_at::date FROM strays")):
            limits = f"FROM ('{day}') TO ('{day + timedelta(days=1)}')"
            connection.execute(text(f"CREATE TABLE trips_{day:%Y_%m_%d} PARTITION OF trips FOR VALUES {limits}"))
        connection.execute(text("INSERT INTO trips SELECT * FROM strays"))
    ### END SOLUTION


# %%
lesson.check("repair_trips")

# %% [markdown]
# When all three are right, finish the repair: run `repair_trips(engine)` in a spare cell, and count your query's pages for `yesterday` again. The number should be about that of the chart's first bar. Then answer Marta's question about the server.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** There were two, and each one alone makes the work grow every day. The query converted `started_at` to a date before comparing it, so the planner could not prune, and it scanned every partition. And the partitions had been made by hand, up to 28 February. No job made more, so from 1 March every trip went to the default partition, `trips_other`. Even a good query for one of those days had to scan them all.
#
# ![Seven days of February each have a partition. All 23 days of March are in trips_other. The old query scans everything, and the new query for a day in March still scans all of trips_other.](figures/cause.svg)
#
# **Why nobody noticed.** Nothing failed, and every number was right. The query was tested when the table held one day, and then a scan of everything is a scan of one day. Without a default partition, the load of 1 March would have failed, and somebody would have fixed it that morning. With one, the failure became a slow decline. A larger server would have hidden it for a few weeks.
#
# **What would have caught it.** A quality test that the default partition is empty. Reading the dashboard's plan once, on a table with many days. And a chart of each query's work over time, where a steady rise is easy to see. When something gets slower although nobody has changed it, look for what is growing.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 20](../20_keeping_history.ipynb) is about keeping the history of a record that changes.
