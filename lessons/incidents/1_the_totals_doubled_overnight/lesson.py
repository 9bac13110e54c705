# %% [markdown]
# # Incident 1 · The totals doubled overnight
#
# > **From:** Dewi, planning office. **Sent:** Friday, 08:12
# >
# > The dashboard says that we have twice as many schools as yesterday. I would love that to be true. The textbook order goes out at noon and is worked out from this number. The IT team tells me that last night's job succeeded and that its log shows the usual count. Which of them do I believe? And please do not lose the earlier days: the auditors ask for them.
#
# Find the cause, fix the code so that it cannot happen again, and repair the data that it has damaged.
#
# **Builds on** the lessons up to [07](../07_pages_and_retries.ipynb). **Takes** about 40 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
schools = 1000  # how many schools there are on Monday, from 300 to 5000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_1")

# %% [markdown]
# ## The pipeline
#
# Every night, the job copies the whole list of schools into the table `register`, marked with that day's date. So the table is a history: it can say which schools there were on any day. These two functions fetch a page and turn its records into rows.

# %%
import logging
import time

import pandas as pd
import requests
from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine
url = lesson.api.url("schools")


# %%
def get_page(url, page):
    response = requests.get(url, params={"page": page, "perPage": 100}, timeout=10)
    response.raise_for_status()
    return response.json()["dataSekolah"]


def to_rows(records, day):
    return pd.DataFrame([{"day": day, "id": record["id"], "name": record["sekolah"]} for record in records])


# %% [markdown]
# Its author took care. The job reads until the pages run out, counts what it loads, and does not give up at the first failure. (Its waits have been shortened for this notebook.)


# %%
def copy_schools(engine, url, day):
    page, count = 1, 0
    while True:
        records = get_page(url, page)
        if not records:
            return count
        to_rows(records, day).to_sql("register", engine, if_exists="append", index=False)
        page, count = page + 1, count + len(records)


# %%
def nightly_job(engine, url, day):
    for attempt in range(3):
        try:
            count = copy_schools(engine, url, day)
            logger.info("Loaded %s schools", count)
            return
        except requests.RequestException as error:
            logger.warning("%s, trying again", type(error).__name__)
            time.sleep(0.02 * 2**attempt)
    raise RuntimeError("Gave up after three attempts")


# %% [markdown]
# ## The evidence
#
# `stage` makes the table and then really runs `nightly_job`, once for each night of this week. It returns the log. Do not read its code yet: it knows what happened.

# %%
print(lesson.helpers.stage(lesson.api, engine, nightly_job))

# %% [markdown]
# The IT team is right: every night ends in success, with a believable count. Here is the table. PostgreSQL fills in `row_id` by itself, counting up as rows arrive, and `id` is the school's own identifier.

# %%
# %%sql
# SELECT * FROM register ORDER BY row_id LIMIT 3

# %% [markdown]
# The dashboard reads a view called `totals`, which counts the rows of each day. This is what Dewi saw.

# %%
totals = pd.read_sql("SELECT to_char(day, 'Dy') AS weekday, schools FROM totals ORDER BY day", engine)
thursday, friday = totals["schools"].tail(2)
axes = totals.plot.bar("weekday", "schools", rot=0, legend=False, xlabel="", ylabel="Schools", figsize=(7, 3))
axes.bar_label(axes.containers[0], fmt="{:,.0f}")
axes.margins(y=0.1)
axes.set_title(f"The dashboard went from {thursday:,} schools to {friday:,} in one night")
lesson.show(axes.figure, alt=f"Bars for Monday to Friday, of {', '.join(map(str, totals['schools']))} schools.")

# %% [markdown]
# ## Investigate
#
# Answer these in the spare cells before you change anything.
#
# 1. Are Friday's extra rows new schools, or the same schools again?
# 2. Dewi noticed Friday. Does the table agree with the log on each of the other days?
# 3. Three nights have the same warning. Why might it do no harm on one, a little on another and a lot on the third?
# 4. What makes two rows "the same school on the same day"? Would the name do?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# SELECT day, count(*), count(DISTINCT id) AS ids, count(DISTINCT name) AS names FROM register GROUP BY day ORDER BY day
# ```
#
# The server has a log of its own. These are the requests that failed:
#
# ```python
# [request.params for request in lesson.api.log if request.status != 200]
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
# Copy what you need of the job, and fix it as `safe_job(engine, url, day)`. `day` is a `datetime.date`, and you may call `get_page` and `to_rows`.
#
# - When it returns, `register` holds each of the API's schools exactly once for `day`. That goes for a second run on the same day too, when the list may have grown.
# - It still succeeds on a night when one or two requests fail, in any way. Keep the waits short.
# - If the server stays down, it raises an exception and leaves the table as it found it.
# - The rows of other days never change.


# %% exercise="safe_job"
def safe_job(engine, url, day):
    ### BEGIN SOLUTION
    records, page, failures = [], 1, 0
    while True:
        try:
            batch = get_page(url, page)
        except requests.RequestException:
            failures += 1
            if failures == 3:
                raise
            time.sleep(0.02 * 2**failures)
            continue
        if not batch:
            break
        records += batch
        page += 1
    # Nothing is written until everything has arrived.
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM register WHERE day = :day"), {"day": day})
        to_rows(records, day).to_sql("register", connection, if_exists="append", index=False)
    ### END SOLUTION


# %%
lesson.check("safe_job")

# %% [markdown]
# ### Exercise 2: repair the data
#
# The fix protects tomorrow, but the table is still wrong, and the API cannot tell you about past days. Write `repair_register(engine)`. Afterwards, every school that had a row on a day has exactly one row on that day, and the view `totals` still works.
#
# You may work in SQL or in pandas. In SQL, one query can use another: `WHERE x IN (SELECT ...)` picks the rows whose `x` the inner query lists, and `NOT IN` picks the rest.
#
# The check uses another week, in which other nights went wrong. It runs your repair twice, as a nervous colleague would.


# %% exercise="repair_register"
def repair_register(engine):
    ### BEGIN SOLUTION
    first_rows = "SELECT min(row_id) FROM register GROUP BY day, id"
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM register WHERE row_id NOT IN ({first_rows})"))
    ### END SOLUTION


# %%
lesson.check("repair_register")

# %% [markdown]
# When both are right, finish the repair: run `repair_register(engine)` in a spare cell, and draw the dashboard again. Each bar should now match the log.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** The job committed each page as it arrived, but a retry began again at page 1. Whatever the failed attempt had loaded was loaded again. On Tuesday the first request failed, so there was nothing to repeat. On Wednesday it was the second, which left 100 extra rows. On Friday it was the very last, the one that finds the empty page, so every school went in twice.
#
# **Why nobody noticed.** The log counted the rows of the last attempt, not the rows in the table. The warning looked like a retry doing its work. And Wednesday's number was wrong by too little to make anyone write an e-mail.
#
# **What would have caught it.** Counting the day's rows in the table after the load, and comparing that with the API's total. Better still, a rule in the database that a day and an `id` may appear together only once, which would have refused Wednesday's first extra row. Before you retry anything, ask what the failed attempt has left behind.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 08](../08_safe_to_run_twice.ipynb) is about jobs that are safe to run twice.
