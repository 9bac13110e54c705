# %% [markdown]
# # Incident 2 · Every school is in Jakarta
#
# > **From:** Budi, vaccination programme. **Sent:** Thursday, 10:05
# >
# > I opened the map to plan next month's school visits in Sulawesi, and there are no schools in Sulawesi. Or in Sumatra, or in Papua. According to your map, every school in Indonesia is in Jakarta. It was fine on Tuesday. Has something happened to the coordinates?
#
# Find the cause, fix the code so that it cannot happen again, and repair the data that it has damaged. The person who reports a fault often guesses at its cause as well: treat the guess as one more thing to test.
#
# **Builds on** the lessons up to [09](../09_when_the_source_changes.ipynb). **Takes** about 45 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
schools = 2500  # how many schools there are on Monday, from 2500 to 20000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_2")

# %% [markdown]
# ## The pipeline
#
# The job has run every night for a year, and nobody has changed it.

# %%
import logging

import pandas as pd
import requests
from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine
url = lesson.api.url("schools")


# %%
def extract(url):
    records, page = [], 1
    while True:
        response = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        response.raise_for_status()
        batch = response.json()["dataSekolah"]
        records += batch
        if len(batch) < 1000:  # the last page
            return records
        page += 1


def transform(records):
    names = {"id": "id", "propinsi": "province", "lintang": "latitude", "bujur": "longitude"}
    return pd.DataFrame(records)[list(names)].rename(columns=names).astype({"latitude": float, "longitude": float})


# %% [markdown]
# The load is an upsert through a staging table, as in lesson 08. It never deletes a row. When the ministry stops listing a school, the job notes the day in `closed_on`, and the map leaves that school out. In SQL, one query can use another: `id IN (SELECT id FROM staging)` picks the rows whose `id` is in `staging`, and `NOT IN` picks the rest.
#
# ![Each night, extract fetches the list and load puts it in staging. A school in staging is inserted or updated. A school that is not in staging gets a closed_on date. The map shows the schools that have none.](figures/pipeline.svg)

# %%
upsert = """
    INSERT INTO schools (id, province, latitude, longitude, first_seen)
    SELECT id, province, latitude, longitude, :day FROM staging
    ON CONFLICT (id) DO UPDATE
    SET province = EXCLUDED.province, latitude = EXCLUDED.latitude, longitude = EXCLUDED.longitude
"""
close = "UPDATE schools SET closed_on = :day WHERE closed_on IS NULL AND id NOT IN (SELECT id FROM staging)"


# %%
def load(engine, records, day):
    if not records:
        raise ValueError("There are no schools to load")
    with engine.begin() as connection:
        transform(records).to_sql("staging", connection, if_exists="replace", index=False)
        connection.execute(text(upsert), {"day": day})
        connection.execute(text(close), {"day": day})


def nightly_job(engine, url, day):
    load(engine, extract(url), day)
    logger.info("Finished. The table has %s rows", pd.read_sql("SELECT count(*) FROM schools", engine)["count"][0])


# %% [markdown]
# ## The evidence
#
# The helper `stage` replays the week. (It is not related to the staging table.) It makes the table and then really runs `nightly_job`, once for each night of this week. It returns the log, and leaves the API as it is this morning. Do not read its code yet: it knows what happened.

# %%
print(lesson.helpers.stage(lesson.api, engine, nightly_job))

# %% [markdown]
# Four runs, no errors, and the table has not lost a row. Here is the map that Budi saw. The fault is not in the drawing code.

# %%
from matplotlib import pyplot

from etl_workbook.iss.plots import draw_world

on_map = pd.read_sql("SELECT province, longitude, latitude FROM schools WHERE closed_on IS NULL", engine)
figure, axes = pyplot.subplots(figsize=(9, 4))
draw_world(axes)
axes.scatter(on_map["longitude"], on_map["latitude"], s=14, color="C3")
axes.set(xticks=range(95, 145, 10), yticks=range(-10, 10, 5), xlim=(94, 142), ylim=(-12, 7))
for place, point in {
    "Sumatra": (96, -3),
    "Jakarta": (106.8, -5.3),
    "Sulawesi": (119, 2.5),
    "Papua": (136, -0.5),
}.items():
    axes.annotate(place, point)
provinces = on_map["province"].nunique()
finding = "schools in only one province" if provinces == 1 else f"schools in {provinces} provinces"
axes.set_title(f"Thursday's map has {finding}")
lesson.show(figure, alt=f"A map of Indonesia, with dots for {finding}.")

# %% [markdown]
# ## Investigate
#
# 1. Test Budi's guess. Have the schools of Sulawesi moved, or are they off the map for another reason?
# 2. On which night did it happen? Did anything similar, but harmless, happen before that?
# 3. Call `extract(url)` yourself. Then send its request by hand. Does the server think that it has told you everything?
# 4. Suppose that the API were back to normal tonight. Would the map be?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# SELECT * FROM schools WHERE province = 'Prov. Sulawesi Utara' ORDER BY id LIMIT 3
# ```
#
# ```sql
# %%sql
# SELECT closed_on, count(*) FROM schools GROUP BY closed_on ORDER BY closed_on
# ```
#
# ```python
# body = requests.get(url, params={"page": 1, "perPage": 1000}, timeout=10).json()
# len(body.pop("dataSekolah")), body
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
# Copy `extract`, and fix it as `extract_all(url)`. It does one of two things:
#
# - it returns a list with the record of **every** school, once each,
# - or, if the server's pages do not add up to that, it raises a `ValueError`, so that `load` never sees part of a list.
#
# It must work with the API as it was on Monday, as it is today, and as it will be if the ministry does the same sort of thing again. It need not retry: after an error status, any exception is fine.


# %% exercise="extract_all"
def extract_all(url):
    ### BEGIN SOLUTION
    by_id, page = {}, 1
    while True:
        response = requests.get(url, params={"page": page, "perPage": 1000}, timeout=10)
        response.raise_for_status()
        body = response.json()
        before = len(by_id)
        by_id.update({record["id"]: record for record in body["dataSekolah"]})
        if len(by_id) == body["total_data"]:
            return list(by_id.values())
        if len(by_id) == before:
            raise ValueError(f"Page {page} had nothing new, with {before} schools of {body['total_data']}")
        page += 1
    ### END SOLUTION


# %%
lesson.check("extract_all")

# %% [markdown]
# ### Exercise 2: repair the data
#
# Write `repair_schools(engine, records, day)`. `records` is a complete list, fetched on `day`. Afterwards, in the table `schools`:
#
# - every school in `records` has a row, and is open. One that the table lacked has `day` as its `first_seen`;
# - every other school keeps its row, and is closed: on the day that it already shows, or else on `day`;
# - no existing `first_seen` has changed.
#
# You may call `transform` and `load`. The check uses other schools, and a fault that struck on more than one night.


# %% exercise="repair_schools"
def repair_schools(engine, records, day):
    ### BEGIN SOLUTION
    load(engine, records, day)
    with engine.begin() as connection:
        connection.execute(text("UPDATE schools SET closed_on = NULL WHERE id IN (SELECT id FROM staging)"))
    ### END SOLUTION


# %%
lesson.check("repair_schools")

# %% [markdown]
# When both are right, finish the repair. Run `repair_schools(engine, extract_all(url), pd.Timestamp("2026-02-19").date())` in a spare cell, and draw the map again. Sulawesi should have its schools back.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** On Wednesday the API began to send at most 50 schools a page, however many were asked for. The job took any page of fewer than 1,000 for the last one, so it stopped after the first. The list is in order of province, and begins with Jakarta. The load then closed every school that it had not been given. Nothing ever reopens one, so the damage would have stayed after its cause had gone.
#
# **Why nobody noticed.** Every request got a 200. The load refused an empty list, but not a short one. And the log counted the rows of a table from which no row is ever deleted.
#
# **What would have caught it.** Comparing the number of different schools with `total_data`, which was in every answer. A second guard belongs in the load: refuse to close more than a few per cent of the schools in one night. Any step that draws conclusions from what is absent needs proof that the list is whole. And if the upsert had also set `closed_on = NULL`, the first whole list would have repaired the map by itself.
#
# **What we could not repair.** A school that really closed on Thursday now shows Wednesday. The data does not show the true day, so tell the people who use it.
#
# </details>

# %% [markdown]
# **Next:** try [The job has been running since Tuesday](6_the_job_has_been_running_since_tuesday.ipynb), or go back to the lessons, at [10](../10_csv_files_and_bulk_loads.ipynb) (an elective) or [11](../11_raw_to_report_in_sql.ipynb).
