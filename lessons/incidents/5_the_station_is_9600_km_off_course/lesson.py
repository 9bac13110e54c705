# %% [markdown]
# # Incident 5 · The station is 9,600 km off course
#
# > **From:** Thandi, planetarium. **Sent:** Sunday, 14:20
# >
# > The screen in our entrance hall compares your log of the space station with its published orbit. Until this morning the two agreed. Now it tells our visitors that the station is 9,600 km off course, and a child has asked me whether the astronauts know. The log still looks like a perfectly good orbit to me. You say that you have not changed the code. Has the station moved?
#
# Find the cause, fix the code so that it cannot happen again, and repair the data that it has damaged.
#
# **Builds on** the lessons up to [08](../08_safe_to_run_twice.ipynb). **Takes** about 40 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
hours = 12  # how many hours the log covers, from 10 to 24

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_5")

# %% [markdown]
# ## The pipeline
#
# A small receiver asks for the station's position every five minutes. Once an hour it hands the raw answers to our job, which loads them into the table `positions`. The key is `taken_at`, a `timestamptz`, so the job is safe to run twice.

# %%
import logging
from datetime import UTC, datetime

import pandas as pd
from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine


# %%
def to_row(answer):
    return {
        "taken_at": datetime.fromtimestamp(answer["timestamp"], UTC).strftime("%Y-%m-%d %H:%M:%S"),
        "latitude": float(answer["iss_position"]["latitude"]),
        "longitude": float(answer["iss_position"]["longitude"]),
    }


# %% [markdown]
# Each `:name` in the statement is filled from a row's dictionary, and a list of rows runs it once for each. `rowcount` is how many went in.

# %%
insert = "INSERT INTO positions VALUES (:taken_at, :latitude, :longitude) ON CONFLICT (taken_at) DO NOTHING"


def load(engine, answers):
    with engine.begin() as connection:
        added = connection.execute(text(insert), [to_row(answer) for answer in answers]).rowcount
    logger.info("%s answers, %s new rows", len(answers), added)


# %% [markdown]
# ## The evidence
#
# `stage` acts as the receiver, and really runs `load` once an hour. It returns the log, whose times are in UTC, and the raw `answers` that the receiver still has: it keeps those of the last eight hours. Do not read its code yet: it knows what happened.

# %%
log, answers = lesson.helpers.stage(lesson.api, engine, load, hours)
print(log)

# %% [markdown]
# The screen works out where the station should have been at each logged time, and measures how far that is from the logged place. Its code is correct, and you need not study it.

# %%
from etl_workbook.iss.elements import read_elements
from etl_workbook.iss.orbit import misses_km, predicted_track
from etl_workbook.paths import DATA

orbit = read_elements(DATA / "iss.tle")
logged = pd.read_sql("SELECT taken_at AS timestamp, latitude, longitude FROM positions ORDER BY taken_at", engine)
logged["miss_km"] = misses_km(orbit, logged, geocentric=True).round()
logged.tail(3)

# %% [markdown]
# Here is the screen: the last three quarters of an hour on a map, with a dot where each track ends, and the distance for the whole log. A track that leaves by the right edge comes back on the left.

# %%
from matplotlib import pyplot

from etl_workbook.iss.plots import draw_world, track_line

latest = logged.tail(10)
figure, (world, timeline) = pyplot.subplots(2, figsize=(8, 6.4), height_ratios=[5, 2])
draw_world(world)
published = predicted_track(orbit, latest["timestamp"], geocentric=True)
world.plot(*track_line(published), "o--", markevery=[-1], label="Published orbit")
world.plot(*track_line(latest), "C3o-", markevery=[-1], linewidth=2.5, label="Our log, at the same times")
world.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2)
far = logged.loc[logged["miss_km"] > 100, "miss_km"].round(-2)
miss = f"between {far.min():,.0f} and {far.max():,.0f} km off course" if len(far) else "on course"
world.set_title(f"The log is now {miss}")
timeline.plot((logged["timestamp"] - logged["timestamp"][0]).dt.total_seconds() / 3600, logged["miss_km"], "C3.")
timeline.set(xlabel="Hours since the log began", ylabel="Off course (km)", ylim=(-500, 11_000))
lesson.show(figure, alt=f"Two tracks on a world map. Below, their distance starts at zero. The log ends {miss}.")

# %% [markdown]
# ## Investigate
#
# The exercises below contain clues, so find the cause before you read them.
#
# 1. A space station cannot jump. Which of a row's three values could be wrong while the track still looks like an orbit?
# 2. Take the last raw answer, `answers[-1]`, and find its row in the table by its latitude. What differs, and by exactly how much?
# 3. Follow that answer through `to_row` and into the table. At which step does it go wrong, and why only since this morning?
# 4. Two runs added no rows. Where did their positions go?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```python
# to_row(answers[-1])
# ```
#
# pandas shows every `timestamptz` in UTC. An SQL cell shows it as PostgreSQL writes it:
#
# ```sql
# %%sql
# SELECT taken_at, latitude FROM positions ORDER BY 1 DESC LIMIT 1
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
# Copy what you need of `to_row` and `load`, and fix it as `load_safely(engine, answers)`. Afterwards, each answer has one row in `positions`, at the instant when it was really taken. Other rows stay as they are, and it must still be safe to run twice.
#
# The database is shared with other people, so its settings are not yours to change, and they may change again. The check tries several, on a computer whose own settings may differ from yours.


# %% exercise="load_safely"
def load_safely(engine, answers):
    ### BEGIN SOLUTION
    # A datetime that knows its zone leaves PostgreSQL nothing to guess.
    rows = [to_row(answer) | {"taken_at": datetime.fromtimestamp(answer["timestamp"], UTC)} for answer in answers]
    with engine.begin() as connection:
        connection.execute(text(insert), rows)
    ### END SOLUTION


# %%
lesson.check("load_safely")

# %% [markdown]
# ### Exercise 2: repair the data
#
# Write `repair_positions(engine, answers)`. `answers` holds every raw answer, in order, from a little before the trouble began until now. Afterwards:
#
# - each answer has one row in `positions`, at its true time and place, and no misplaced row is left;
# - the rows from before the first answer are as they were. They are right, and there is no other copy of them.
#
# The check replays the incident in other planetariums, where the error has another size. It runs your repair twice.


# %% exercise="repair_positions"
def repair_positions(engine, answers):
    ### BEGIN SOLUTION
    rows = [to_row(answer) | {"taken_at": datetime.fromtimestamp(answer["timestamp"], UTC)} for answer in answers]
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM positions WHERE taken_at >= :first"), {"first": rows[0]["taken_at"]})
        connection.execute(text(insert), rows)
    ### END SOLUTION


# %%
lesson.check("repair_positions")

# %% [markdown]
# When both are right, finish the repair: run `repair_positions(engine, answers)` in a spare cell, and then the two cells of the screen. The station should be back on course, and `len(logged)` should have grown by 24.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** `to_row` worked out the right time in UTC, and then wrote it as text that did not say so. PostgreSQL reads such text in the zone that it is set to. That was UTC until this morning's maintenance, when somebody set the database to South African time, UTC+2. From then on, each position was stored two hours early. In two hours the station goes round the Earth about 1.3 times, and the extra 0.3 is the distance on the screen.
#
# **Why nobody noticed.** The fault had been in the code from the first day, waiting for a setting to change. The first two hours of shifted rows landed on times that the table already had, so `DO NOTHING` threw them away as repeats. That left no gap and no duplicate, and the log called it "0 new rows". It is also why adding two hours to the bad rows is not a full repair.
#
# **What would have caught it.** A test of the load against a database that is not in UTC. In the job, a warning when fresh answers add no rows, or when the newest row is hours old just after a load. And the rule itself: never send a time without its zone.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 09](../09_when_the_source_changes.ipynb) is about other things that change while your code stays the same.
