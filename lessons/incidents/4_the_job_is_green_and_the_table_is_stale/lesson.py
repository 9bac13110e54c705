# %% [markdown]
# # Incident 4 · The job is green and the table is stale
#
# > **From:** Marta, city bicycles. **Sent:** Sunday, 09:15
# >
# > The chart of this month's hires has become flat. Either nobody has hired a bicycle for days, or the chart is wrong, and I can see people riding them from my window. I was told that this could not happen, because there is a test for it. The status page shows a green check mark for every night.
#
# A job is **green** when it ends without an error, and a table is **stale** when its source has newer data that it lacks. Find the cause, fix the code so that it cannot happen again, and repair the data.
#
# **Builds on** the lessons up to [11](../11_raw_to_report_in_sql.ipynb). **Takes** about 45 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
flat_days = 5  # how long the chart has been flat, from 2 to 6

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_4")

# %% [markdown]
# ## The pipeline
#
# A **hire** is one rental of a bicycle. Each docking station reports its hires, and another team's loader puts them in `bronze.hires` as text, adding the time at which each was received. Our job runs every night. Its first step promotes the new hires to `silver.hires`, which has real types and `hire_id` as its key.
#
# ![Docks send hires to bronze.hires. Each night our job promotes them to silver.hires, runs its tests and tidies bronze. The chart reads silver.hires.](figures/pipeline.svg)

# %%
import logging

import pandas as pd
from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine


# %%
def promote(engine):
    statement = """
        INSERT INTO silver.hires
        SELECT hire_id::integer, dock, started_at::timestamptz, received_at FROM bronze.hires
        WHERE started_at::timestamptz > (SELECT coalesce(max(started_at), '2000-01-01') FROM silver.hires)
        ON CONFLICT (hire_id) DO NOTHING
    """
    with engine.begin() as connection:
        connection.execute(text(statement))


# %% [markdown]
# Then come the quality tests. Each is a query that finds trouble, so it passes when it returns no rows. The last is the one that Marta was told about. In SQL, `interval '1 day'` is a length of time, and `HAVING` with no `GROUP BY` treats the whole table as one group.

# %%
tests = {
    "every hire has a dock": "SELECT 1 FROM silver.hires WHERE dock IS NULL",
    "no hire is there twice": "SELECT 1 FROM silver.hires GROUP BY hire_id HAVING count(*) > 1",
    "the table is fresh": "SELECT 1 FROM silver.hires HAVING max(started_at) < :now - interval '1 day'",
}


# %% [markdown]
# If they all pass, the job tidies up. Raw rows are kept for a week, and silver keeps its rows for ever.


# %%
def nightly_job(engine, now):
    promote(engine)
    with engine.begin() as connection:
        for name, query in tests.items():
            if connection.execute(text(query), {"now": now}).first():
                raise ValueError(f"Failed: {name}")
        connection.execute(text("DELETE FROM bronze.hires WHERE received_at < :now - interval '7 days'"), {"now": now})
    logger.info("Success: %s tests passed", len(tests))


# %% [markdown]
# ## The evidence
#
# `stage` acts as the docks and the loader, and really runs `nightly_job` for each night of February so far. It returns the log, of which we print the last week. Do not read its code yet: it knows what happened.

# %%
log = lesson.helpers.stage(lesson.api, engine, nightly_job, flat_days)
print("\n".join(log.splitlines()[-7:]))

# %% [markdown]
# Every night is green, as Marta said. Her chart adds up the hires in silver, day by day, from the first of the month to yesterday.

# %%
so_far = """
    SELECT day, (SELECT count(*) FROM silver.hires WHERE started_at < make_date(2026, 2, day) + 1) AS hires
    FROM generate_series(1, 14) AS day ORDER BY day
"""
chart = pd.read_sql(so_far, engine)
axes = chart.plot("day", "hires", marker="o", legend=False, xticks=chart["day"], figsize=(8, 3.2))
axes.set(xlabel="Day of February", ylabel="Hires so far this month", ylim=(0, None))
flat = (chart["hires"].diff() == 0).sum()
axes.set_title(f"Not one hire in the last {flat} days" if flat else "There were hires on every day")
lesson.show(axes.figure, alt=f"A line climbs to {chart['hires'].max()} hires. It is flat for {flat} days.")

# %% [markdown]
# ## Investigate
#
# The exercises below contain clues, so find the cause before you read them.
#
# 1. Where does the flow stop? Count the hires received on each day, in bronze and in silver.
# 2. `promote` raises nothing, so its `WHERE` must be leaving rows out. Run the parts of it by themselves.
# 3. A test that should fail is passing. What would have to be true of the table for it to pass?
# 4. Is there any hurry? Look at the last statement of `nightly_job`.
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# SELECT received_at::date AS day, count(*) FROM bronze.hires GROUP BY day ORDER BY day
# ```
#
# Run the same on `silver.hires`. Then look at the newest rows there:
#
# ```sql
# %%sql
# SELECT * FROM silver.hires ORDER BY started_at DESC LIMIT 3
# ```
#
# </details>

# %%
# A spare cell, for your own queries.

# %%
# Another. Add as many as you need.

# %% [markdown]
# ### Exercise 1: fix the code
#
# Copy `promote`, and fix it as `promote_all(engine)`. There is an empty table `silver.quarantine`, with the same columns and key as `silver.hires`. After a run, every hire in bronze is in one of the two, once:
#
# - in `silver.quarantine` if it cannot be true, because it was received before it started,
# - in `silver.hires` otherwise, however long ago it started.
#
# Rows that are already in silver stay there, and a second run changes nothing.


# %% exercise="promote_all"
def promote_all(engine):
    ### BEGIN SOLUTION
    typed = "SELECT hire_id::integer, dock, started_at::timestamptz, received_at FROM bronze.hires"
    rules = {"hires": "started_at::timestamptz <= received_at", "quarantine": "started_at::timestamptz > received_at"}
    # Bronze holds only a week, so offer all of it, and let the key skip what is there.
    with engine.begin() as connection:
        for table, rule in rules.items():
            connection.execute(text(f"INSERT INTO silver.{table} {typed} WHERE {rule} ON CONFLICT DO NOTHING"))
    ### END SOLUTION


# %%
lesson.check("promote_all")

# %% [markdown]
# ### Exercise 2: repair the data
#
# Write `repair_hires(engine)`. Afterwards, every hire that was in `bronze.hires` **or** in `silver.hires` is in its right place and nowhere else in silver: `silver.quarantine` if it cannot be true, and `silver.hires` otherwise.
#
# You may call your `promote_all`. The check uses another month, with more than one such hire, and runs your repair twice.


# %% exercise="repair_hires"
def repair_hires(engine):
    ### BEGIN SOLUTION
    typed = "SELECT hire_id::integer, dock, started_at::timestamptz, received_at FROM bronze.hires"
    impossible = "FROM silver.hires WHERE started_at > received_at"
    with engine.begin() as connection:
        connection.execute(text(f"INSERT INTO silver.hires {typed} ON CONFLICT DO NOTHING"))
        connection.execute(text(f"INSERT INTO silver.quarantine SELECT * {impossible} ON CONFLICT DO NOTHING"))
        connection.execute(text(f"DELETE {impossible}"))
    ### END SOLUTION


# %%
lesson.check("repair_hires")

# %% [markdown]
# When both are right, finish the repair: run `repair_hires(engine)` in a spare cell, and draw the chart again. The line should climb to the end.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** One dock's clock was wrong for one hire, which it dated in 2062. `promote` used the latest `started_at` in silver as its watermark, so from then on it waited for hires after 2062. It inserted no rows, and inserting no rows is not an error.
#
# **Why nobody noticed.** The test of freshness read the same `max(started_at)`, so the row that stopped the job also stopped the alarm, for the next 36 years. The chart shows only this month, which hid the row itself. Meanwhile the job was deleting raw rows after a week, whether or not they had been promoted: a few days more, and hires would have been lost for ever.
#
# **What would have caught it.** A test that compares layers: every `hire_id` in bronze is in silver or in quarantine. That test does not care why rows are missing, and would also have stopped the tidying. Measure freshness by a clock that you control, here `received_at`, and log how many rows each run adds.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [12](../12_spot_the_iss.ipynb) and [13](../13_notebooks_as_jobs.ipynb) are electives, and [lesson 14](../14_schedule_with_airflow.ipynb) hands a job to a scheduler.
