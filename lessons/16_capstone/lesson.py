# %% [markdown]
# # 16 · Capstone
#
# Until now, each lesson has shown you a failure and then its fix. This one is like a first job: a letter from a client, the documentation of an API that you have never seen, and some empty cells. **Can you build a pipeline that is still right on a night when nobody is watching?**
#
# There are five exercises, marked separately. By the end you have a pipeline that:
#
# - gets every record, and can prove it,
# - gives each value its proper type and unit, and accounts for every bad record,
# - is safe to run twice,
# - recovers from a fault that passes, and raises an error at one that does not.
#
# **Builds on** lessons [01](01_extract_from_an_api.ipynb) to [08](08_safe_to_run_twice.ipynb). **Takes** four sittings, of about an hour each. The breaks are marked.
#
# **If a teacher gave you a seed, enter it below before you start.** Each seed makes a different **edition** of the API, with its own names, units, paging and faults. The published solution fits seed 0 only. If you study alone, choose another number, and keep seed 0 as a worked example.

# %% tags=["parameters"]
source = "practice"  # the capstone has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
seed = 0  # which edition of the API you work with: a whole number, 0 or more

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("16")

# %% [markdown]
# ## The brief
#
# > We run the city's rental bikes. Our supplier, Wheelhouse, has an API that lists recent trips, but it forgets them after a week. Next spring the city council will ask us which stations deserve more bikes, and we will need the whole year.
# >
# > Please copy the trips into our PostgreSQL database every night. Your table will soon be the only copy, so never lose a trip. When Wheelhouse corrects one, we want the correction.
# >
# > The locks on the bikes are not perfect. A trip is **bad** if it has no station, if its start cannot be read or is before 2020, or if it lasted zero seconds or more than 24 hours. Keep those out of our figures, but let us see them, with the reason, so that we can send a mechanic. A trip whose distance was not measured is still a good trip.
# >
# > Our last contractor's job said "success" every morning, and had a third of the trips. If something is wrong, we want to be told.
#
# They want two tables. The first is `trips`:
#
# | Column | Type | Holds |
# |---|---|---|
# | `trip_id` | `text`, the primary key | The trip's reference, unchanged |
# | `started_at` | `timestamptz` | The moment at which it began |
# | `station` | `text` | Where it began, with no spaces round the name |
# | `duration_s` | `integer` | How long it took, to the nearest second |
# | `distance_m` | `integer` | How far it went, to the nearest metre; null if not measured |
#
# The second is `quarantine`, for the bad records of the **latest** run:
#
# | Column | Type | Holds |
# |---|---|---|
# | `record` | `text` or `jsonb` | The record as it arrived, in JSON |
# | `reason` | `text` | What is wrong with it, in your own words |
#
# ## The API's documentation
#
# The next cell shows the documentation for your seed. Read it twice: nearly every sentence is something that your code must deal with. Some editions page with a **cursor**, which no lesson has practised: a bookmark in each answer, which you send back to get the next page.

# %%
from IPython.display import Markdown

Markdown(lesson.parameters.documentation())

# %% [markdown]
# ## Before you start
#
# Here are the imports that you are likely to need, and the API's address. Add any others, and as many cells and helper functions as you like. Your database is `lesson.engine`.
#
# The checks try your functions from outside, with a server and a database of their own. The server is of your edition, but holds other trips. So use the `url` and `engine` that a function is given. Write your edition's names and units into your code: when your work is graded, it can read neither `seed` nor the documentation.

# %%
import json
import time

import pandas as pd
import requests
from sqlalchemy import text

trips_url = lesson.api.url("/trips")

# %% [markdown]
# Begin as you would with any new API: ask once, and compare a real answer with what the documentation promised. **Predict**, from the documentation: how many records will it hold, and under which name?

# %%
response = requests.get(trips_url, timeout=10)
response.raise_for_status()
print(response.text[:300])
{name: f"{len(value)} records" if isinstance(value, list) else value for name, value in response.json().items()}

# %% [markdown]
# Twenty records, of 300 trips. No check's server holds more trips than that. From here on, the work is yours.
#
# ### Exercise 16.1: complete
#
# Write `extract_trips(url, seconds)`, where `seconds` is the time-out for each request. It returns a list with the record of every trip, **once each**, unchanged and in any order. That includes the bad ones.
#
# If a page is lost or repeated, it must not return the rest as if they were all: it either fetches the missing trips or raises an exception. Other faults can wait until exercise 16.5.


# %% exercise="extract_trips"
def extract_trips(url, seconds):
    ### BEGIN SOLUTION
    trips, params = {}, {"limit": 40}
    for _ in range(100):
        response = requests.get(url, params=params, timeout=seconds)
        response.raise_for_status()
        body = response.json()
        if "message" in body:
            raise ValueError(f"The API sent an error: {body}")
        trips.update({record["hire_ref"]: record for record in body["items"]})
        total = body["matches"]
        if body["next"] in (None, params.get("cursor")):  # the end, or a page that leads back to itself
            break
        params["cursor"] = body["next"]
    if len(trips) != total:
        raise ValueError(f"We hold {len(trips)} trips, and the API has {total}.")
    return list(trips.values())
    ### END SOLUTION


# %%
lesson.check("extract_trips")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("16")

# %% [markdown]
# ### Exercise 16.2: typed
#
# Write `clean_trip(record)`. It takes the record of one **good** trip, and returns a dictionary with the five columns of `trips` as its keys. `started_at` is a `datetime` or a pandas `Timestamp` that has a time zone. The two measurements are whole numbers, and an unmeasured distance is `None`.
#
# This table reads every format that an edition can use. Find your three rows. In a `format`, `%d` is the day, `%m` the month and `%Y` the year. Always give a `format` when a date has slashes, or pandas has to guess whether 03/02 is in March.
#
# | Column | The API sends | Read it with |
# |---|---|---|
# | `started_at` | Unix time in seconds | `pd.to_datetime(value, unit="s", utc=True)` |
# | | Unix time in milliseconds | `pd.to_datetime(value, unit="ms", utc=True)` |
# | | ISO 8601 text with its offset | `pd.to_datetime(value, utc=True)` |
# | | `DD/MM/YYYY HH:MM:SS` | `pd.to_datetime(value, format="%d/%m/%Y %H:%M:%S").tz_localize(zone)` |
# | | `MM/DD/YYYY HH:MM:SS` | `pd.to_datetime(value, format="%m/%d/%Y %H:%M:%S").tz_localize(zone)` |
# | `duration_s` | Seconds, as text | `int(value)` |
# | | Minutes | `round(value * 60)` |
# | | Milliseconds | `round(value / 1000)` |
# | | `HH:MM:SS` | `round(pd.Timedelta(value).total_seconds())` |
# | `distance_m` | Metres | `value` |
# | | Kilometres | `round(value * 1000)` |
# | | Kilometres, as text with a decimal comma | `round(float(value.replace(",", ".")) * 1000)` |
# | | Miles | `round(value * 1609.344)` |


# %% exercise="clean_trip"
def clean_trip(record):
    ### BEGIN SOLUTION
    local_time = pd.to_datetime(record["unlocked_at"], format="%d/%m/%Y %H:%M:%S")
    kilometres = record["distance"]
    return {
        "trip_id": record["hire_ref"],
        "started_at": local_time.tz_localize("Europe/Madrid"),
        "station": record["startStation"].strip(),
        "duration_s": int(record["duration"]),
        "distance_m": None if kilometres == "n/a" else round(kilometres * 1000),
    }
    ### END SOLUTION


# %%
lesson.check("clean_trip")

# %% [markdown]
# ### Exercise 16.3: every bad record accounted for
#
# Write `split_trips(records)`, which takes a list such as `extract_trips` returns, and ends with `return rows, rejects`:
#
# - `rows` is a list of the good trips, each as `clean_trip` gives it.
# - `rejects` has a dictionary for each bad one: `{"record": ..., "reason": ...}`, with the record as it arrived and a few words on what is wrong.
#
# Your documentation lists every way in which a value can be null or unreadable. But a readable value can break **any** rule in the brief, even one that Wheelhouse does not mention. Different problems get different reasons, and every record ends up in exactly one of the lists.


# %% exercise="split_trips"
def split_trips(records):
    ### BEGIN SOLUTION
    rows, rejects = [], []
    for record in records:
        try:
            if not (record["startStation"] or "").strip():
                raise ValueError("It has no station.")
            row = clean_trip(record)
            if row["started_at"].year < 2020:
                raise ValueError("It began before 2020.")
            if not 0 < row["duration_s"] <= 24 * 60 * 60:
                raise ValueError(f"It lasted {row['duration_s']} seconds.")
            rows.append(row)
        except ValueError as error:
            rejects.append({"record": record, "reason": str(error)})
    return rows, rejects
    ### END SOLUTION


# %%
lesson.check("split_trips")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("16", sitting=3)

# %% [markdown]
# ### Exercise 16.4: safe to run twice
#
# Write `load_trips(engine, records)`. It takes the API's records, splits them, and stores them in the brief's two tables, which it creates if they are not there. It returns the number of good and of bad records that it was given, such as `{"loaded": 96, "quarantined": 4}`.
#
# - Loading the same records again leaves both tables as they were.
# - A corrected trip replaces the old version. A trip that is no longer listed stays.
# - `quarantine` holds the bad records of this run only. `json.dumps(record)` turns a record into JSON text.
# - A run may have no bad records, or no good ones.
# - If the database refuses any part of the load, neither table changes.


# %% exercise="load_trips"
def load_trips(engine, records):
    ### BEGIN SOLUTION
    create = """
        CREATE TABLE IF NOT EXISTS trips (trip_id text PRIMARY KEY, started_at timestamptz NOT NULL,
            station text NOT NULL, duration_s integer NOT NULL, distance_m integer);
        CREATE TABLE IF NOT EXISTS quarantine (record text NOT NULL, reason text NOT NULL);
        CREATE TEMP TABLE staging (LIKE trips) ON COMMIT DROP"""
    upsert = """
        INSERT INTO trips SELECT * FROM staging
        ON CONFLICT (trip_id) DO UPDATE SET started_at = EXCLUDED.started_at, station = EXCLUDED.station,
            duration_s = EXCLUDED.duration_s, distance_m = EXCLUDED.distance_m"""
    rows, rejects = split_trips(records)
    bad = [{"record": json.dumps(reject["record"]), "reason": reject["reason"]} for reject in rejects]
    with engine.begin() as connection:
        connection.execute(text(create))
        pd.DataFrame(rows).to_sql("staging", connection, index=False, if_exists="append")
        connection.execute(text(upsert))
        connection.execute(text("DELETE FROM quarantine"))
        pd.DataFrame(bad).to_sql("quarantine", connection, index=False, if_exists="append")
    return {"loaded": len(rows), "quarantined": len(rejects)}
    ### END SOLUTION


# %%
lesson.check("load_trips")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("16", sitting=4)

# %% [markdown]
# ### Exercise 16.5: survives the night
#
# Write `run_pipeline(url, engine, seconds)`, which extracts, loads, and returns what `load_trips` returns. `seconds` is again the time-out for each request. You may put the retries here, or go back and add them to `extract_trips`.
#
# - After any fault that your documentation says will pass, the run still ends with every trip loaded.
# - After a 429, it waits as long as `Retry-After` asks.
# - If the server goes on failing, sending wrong pages or staying silent, the run raises an exception within 30 seconds, and both tables are as they were. So every loop needs a limit, the one over the pages too: 100 pages are enough.
#
# Keep your own waits short, a tenth of a second or so, because the check has to wait too. To practise, set up a fault and then call your function:
#
# | To get | Run |
# |---|---|
# | A status, twice, after one good page | `lesson.api.fail(503, times=2, after=1)` |
# | A body with no records | `lesson.api.fail("cut_off")`, `"html"` or `"error_object"` |
# | A lost or repeated page | `lesson.api.fail("empty", after=1)` or `"repeat_page"` |
# | Silence for ever | `lesson.api.fail("hang", times=None)` |
# | A healthy server again | `lesson.api.heal()` |


# %% exercise="run_pipeline"
def run_pipeline(url, engine, seconds):
    ### BEGIN SOLUTION
    # The extract is a few pages long, so we simply start it again. A long one should retry each page.
    for attempt in range(1, 5):
        try:
            records = extract_trips(url, seconds)
            break
        except (requests.RequestException, ValueError) as error:
            if attempt == 4:
                raise
            headers = error.response.headers if isinstance(error, requests.HTTPError) else {}
            time.sleep(float(headers.get("Retry-After", 0.1)))
    return load_trips(engine, records)
    ### END SOLUTION


# %%
lesson.check("run_pipeline")

# %% [markdown]
# ## Before you deliver it
#
# Restart the kernel and run every cell from the top. A function that needs a cell which you have since deleted works only until then.
#
# Once the last check is right, the next cell runs your pipeline twice, as two nights would. Its two counts should add up to 300, both times. Then read the reasons in `quarantine`. Could a mechanic use them?

# %%
finished = lesson.is_right("run_pipeline")
if finished:
    for night in ["First", "Second"]:
        print(f"{night} night:", run_pipeline(trips_url, lesson.engine, 10))
    print(
        *pd.read_sql("SELECT DISTINCT reason FROM quarantine ORDER BY reason LIMIT 10", lesson.engine)["reason"],
        sep="\n",
    )
else:
    print("Come back when exercise 16.5 is right.")

# %% [markdown]
# Last, here is what it was all for: a first answer to the council's question, from your own table.

# %%
if finished:
    query = "SELECT station, count(*) AS trips FROM trips GROUP BY station ORDER BY trips, station"
    stations = pd.read_sql(query, lesson.engine).set_index("station")["trips"]
    finding = f"Between {stations.min()} and {stations.max()} trips began at each station"
    axes = stations.plot.barh(title=finding, xlabel="Trips begun there (invented)", ylabel="", width=0.8)
    axes.bar_label(axes.containers[0], padding=3)
    lesson.show(axes.figure, alt=f"A bar for each of {len(stations)} stations, the longest first. {finding}.")

# %% [markdown]
# There should be seven stations. If one is there twice, look at the spaces round its name. Do not move any bikes yet, though: with so few trips, differences of this size can be luck. That is why the client wants a whole year, and your pipeline will collect it.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `KeyError` on a healthy server | The name is spelled wrongly, or belongs to another seed | Compare it with your documentation, capitals included |
# | The same page again and again | The server ignores a parameter that it does not know | Look at `lesson.api.log[-1].params` |
# | A run that never ends | It waits for an empty page, and the server keeps repeating a full one | Limit the number of pages, as in lesson 07 |
# | A few trips are missing, on a healthy server | Some trips are listed twice, so the list is longer than the total | Count different references, not records |
# | `'NoneType' object has no attribute 'strip'` | A station is null | Test for that before you strip it |
# | Times that are wrong by hours | A local time was taken for UTC | `tz_localize` it with the documented zone |
# | `can't adapt type 'dict'` | A record was sent to PostgreSQL as a dictionary | Use `json.dumps` |
# | `A value is required for bind parameter` | `execute` was given an empty list | Skip the insert when there is nothing to insert |
# | A check fails on a function that you have fixed | An earlier cell still holds the old version, or is blank | Run the cells of the earlier exercises again |
#
# ## Recap
#
# Ask five questions of any pipeline, yours or somebody else's. Is it **complete**? Is each value of the right **type** and unit? Is every **bad record** accounted for? Is it **safe to run twice**? What does a **fault** leave behind?
#
# **An interview question.** You are given an API that you have never seen, and a day in which to load it. What do you find out before you write any code?
#
# <details><summary>One good answer</summary>
#
# From the people who want the data: what they will ask of it, how fresh it must be, and what should happen to a bad record. From the documentation and a few real requests: what identifies a record, how the paging ends, what I can check my count against, each field's unit and time zone, and how errors and limits are reported. Last, whether old records change or vanish, because that decides between replacing the table and upserting into it.
#
# </details>
#
# **Next:** this pipeline lives in a notebook, on one computer. [Lesson 17](17_your_own_pipeline.ipynb) shows how to pack a pipeline, this one included, into a repository that other people can run.
