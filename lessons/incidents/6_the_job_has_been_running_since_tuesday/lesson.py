# %% [markdown]
# # Incident 6 · The job has been running since Tuesday
#
# > **From:** Owen, supporter care. **Sent:** Friday, 09:30
# >
# > Hardly any donations have come through since Tuesday, so nobody is being thanked. I did not want to trouble you, because the status page says "running" and I thought that it must be nearly done. It usually takes a second. A large gift came yesterday, and I typed that one in myself from the payment company's website. I hope that was all right.
#
# Find the cause, fix the code so that it cannot happen again, and repair the data.
#
# **Builds on** the lessons up to [09](../09_when_the_source_changes.ipynb). **Takes** about 40 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
daily = 20  # how many donations come on an ordinary day, from 5 to 40

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_6")

# %% [markdown]
# ## The pipeline
#
# A charity copies its donations from a payment company every night. The company's API was invented for this incident, and this is all of its documentation:
#
# | Name | Is |
# |---|---|
# | `since` | A parameter: send the donations received **at or after** this Unix second, oldest first |
# | `offset` | A parameter: skip this many of them. It is 0 unless you say otherwise |
# | `donations` | In the answer: a page of at most 50 records, each with `id`, `received_at` and `pounds` |
# | `more` | In the answer: whether there are others after this page |

# %%
import logging

import pandas as pd
import requests
from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine


# %% [markdown]
# The job is an incremental load, with the safeguards of lesson 09: a time-out, a watermark read from the table, and an insert that skips what is already there.


# %%
def ask(url, **params):
    response = requests.get(url, params=params, timeout=10)
    response.raise_for_status()
    return response.json()


def watermark(engine):
    with engine.connect() as connection:
        return connection.execute(text("SELECT coalesce(max(received_at), 0) FROM donations")).scalar()


# %%
def insert_new(engine, records):
    statement = "INSERT INTO donations VALUES (:id, :received_at, :pounds) ON CONFLICT (id) DO NOTHING"
    if records:
        with engine.begin() as connection:
            connection.execute(text(statement), records)


# %%
def sync(engine, url):
    since = watermark(engine)
    while True:
        body = ask(url, since=since)
        insert_new(engine, body["donations"])
        logger.info("Saved a page of %s", len(body["donations"]))
        if not body["more"]:
            return
        since = body["donations"][-1]["received_at"]


# %% [markdown]
# Each run notes its state in the table `runs`, which is what the status page shows. So that two runs never overlap, a new one does not start while another is marked as running. (`.first()` gives a result's first row, or `None`.)


# %%
def nightly_job(engine, url, day):
    with engine.begin() as connection:
        if connection.execute(text("SELECT 1 FROM runs WHERE status = 'running'")).first():
            logger.info("Another run is in progress, so there is nothing to do")
            return
        connection.execute(text("INSERT INTO runs VALUES (:day, 'running')"), {"day": day})
    try:
        sync(engine, url)
        status = "done"
    except Exception as error:
        logger.error("%s", error)
        status = "failed"
    with engine.begin() as connection:
        connection.execute(text("UPDATE runs SET status = :status WHERE day = :day"), {"status": status, "day": day})


# %% [markdown]
# ## The evidence
#
# `stage` plays the payment company and the office, and really runs `nightly_job` on each night of this week. It kills Tuesday's run for you, as you would have had to, and returns the log and the API's address. Do not read its code yet: it knows what happened.

# %%
log, url = lesson.helpers.stage(lesson.api, engine, nightly_job, daily)
print(log)

# %% [markdown]
# So the job was not waiting for a silent server. It was busy, and saving a page of 50 every second. Days of that should add up to millions of donations. Here are the two tables. The staff set `thanked` when they have written to the giver. The second query counts by day: `to_timestamp` and `to_char` turn a Unix second into a day's name.

# %%
pd.read_sql("SELECT * FROM runs ORDER BY day", engine)

# %%
# %%sql
# SELECT to_char(to_timestamp(received_at), 'Dy DD') AS day, count(*) AS donations, sum(thanked::integer) AS thanked
# FROM donations GROUP BY 1 ORDER BY min(received_at)

# %% [markdown]
# There are no millions. (Monday's page held one more than Monday's donations, and that is as it should be: "at or after" brings the watermark's own donation again.)
#
# ## Investigate
#
# Take care when you run a loop that may never end. If a cell shows `[*]` for long, choose **Kernel > Interrupt Kernel**.
#
# 1. What did the job ask for, request by request? `lesson.api.log` has the server's side.
# 2. Send its last request yourself. What is odd about that page? What would `sync` ask for next?
# 3. The stuck run is dead now. If `nightly_job` starts tonight, what will it do?
# 4. Suppose that it did reach `sync`. What is the watermark now, and what would it fetch?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```python
# [request.params for request in lesson.api.log]
# ```
#
# ```python
# page = pd.DataFrame(ask(url, **lesson.api.log[-1].params)["donations"])
# pd.to_datetime(page["received_at"], unit="s", utc=True).value_counts()
# ```
#
# ```python
# pd.to_datetime(watermark(engine), unit="s", utc=True)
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
# Copy `sync`, and fix it as `sync_all(engine, url)`. You may call `ask`, `watermark` and `insert_new`.
#
# - When it returns, the table has every donation from the watermark on, however they are spread in time. It still does not ask for older ones. There may be any number of pages.
# - It always ends. If the server says that there is `more`, but its pages stop bringing donations that this run has not seen, raise a `ValueError`.


# %% exercise="sync_all"
def sync_all(engine, url):
    ### BEGIN SOLUTION
    since, offset, seen = watermark(engine), 0, set()
    while True:
        body = ask(url, since=since, offset=offset)
        insert_new(engine, body["donations"])
        if not body["more"]:
            return
        ids = {record["id"] for record in body["donations"]}
        if not ids - seen:
            raise ValueError(f"The page at offset {offset} brought nothing new")
        seen.update(ids)
        offset += len(body["donations"])
    ### END SOLUTION


# %%
lesson.check("sync_all")

# %% [markdown]
# ### Exercise 2: repair the data
#
# The payment company has sent an export of its recent donations, as a list of records like the API's. Write `repair_donations(engine, records)`. No run is alive when it is called. Afterwards:
#
# - every donation in `records` has a row. The rows that were there already, some older than the export, are unchanged;
# - tonight's run will start, and `runs` tells the truth: a run that never finished is `'failed'`, and the others are as they were.


# %% exercise="repair_donations"
def repair_donations(engine, records):
    ### BEGIN SOLUTION
    insert_new(engine, records)
    with engine.begin() as connection:
        connection.execute(text("UPDATE runs SET status = 'failed' WHERE status = 'running'"))
    ### END SOLUTION


# %%
lesson.check("repair_donations")

# %% [markdown]
# When both are right, finish the repair. `lesson.api.records("/donations")` is the export: hand it to your repair in a spare cell, and look at the two tables again. How many people are waiting to be thanked?
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** `sync` turned the page by moving `since` to the time of the last donation. On Tuesday the bank paid in 120 regular monthly gifts, all stamped with one second. That is more than a page, so the last donation on the page had the same time as the first, `since` stayed where it was, and the job asked the same question for three days. Adding a second to `since` would have ended the loop, and silently lost 70 donations.
#
# **Why nobody noticed.** A time-out limits one request, and every request was quick. The insert skipped the repeats, so nothing grew. Each later run found the mark in `runs` and ended with no error. An alarm for failed runs would have stayed quiet, because nothing failed.
#
# **What would have caught it.** A loop that talks to a server must prove on each turn that it has moved on. A whole run needs a time limit too, and a skipped run deserves a warning. Best of all, raise the alarm when there has been **no success** for a day, which covers failing, hanging and never starting.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [10](../10_csv_files_and_bulk_loads.ipynb) is an elective, and [lesson 11](../11_raw_to_report_in_sql.ipynb) turns raw tables into a report.
