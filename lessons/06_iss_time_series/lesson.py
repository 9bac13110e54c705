# %% [markdown]
# # 06 · ISS time series
#
# The astronomy club left its tracker running on a laptop for a day, asking for the space station's position once a minute. Now it wants a map to show to visitors. Somebody remembers closing the laptop's lid at some point. **What does the log really cover, and how do we draw it without inventing anything?**
#
# Measurements with a time on each are called a **time series**. Sales, sensor readings and server logs are all of this kind, and they share the same problems. By the end you can:
#
# - move between time zones without changing the moment that you mean,
# - store times in PostgreSQL, and ask about them on any clock,
# - find the gaps in a log, and count its rows hour by hour,
# - draw a track that crosses the date line.
#
# **Builds on** polling and Unix time from [lesson 04](04_track_the_iss.ipynb), and PostgreSQL from [lesson 05](05_load_into_postgres.ipynb). **Takes** two sittings, of about 40 and 55 minutes, with the exercises. The break is marked.
#
# The text describes the club's log. Afterwards, set `log_file` to the full path of a log of your own and run it all again.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service where the station is now
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
log_file = ""  # a CSV log of your own; "" uses the club's
log_tz = "UTC"  # the zone of that file's times, if they name none, such as "Europe/Berlin"

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("06")

# %% [markdown]
# ## A day in a few seconds
#
# We make the club's log by polling the practice API, whose virtual clock saves us the day's wait. `poll` is lesson 04's extract and transform in one, but shorter: the time stays a time, and an answer with no position simply raises `KeyError`. A `Session` has the same `get` as `requests`, and keeps its connection open, which is quicker for many requests.

# %%
import pandas as pd
import requests

session = requests.Session()


def poll(url):
    response = session.get(url, timeout=10)
    response.raise_for_status()
    record = response.json()
    return {
        "timestamp": pd.Timestamp(record["timestamp"], unit="s", tz="UTC"),
        "latitude": float(record["iss_position"]["latitude"]),
        "longitude": float(record["iss_position"]["longitude"]),
    }


# %% [markdown]
# We set the clock to midnight, and make it jump a minute after each answer. Twice we move it on without polling, as if the lid were closed. The club has only the table, so forget those numbers. (`_` is the usual name for a variable that is never used.)

# %%
lesson.api.clock.set(1771113600)
lesson.api.clock.step = 60
rows = []
for minutes_awake, minutes_asleep in [(330, 200), (520, 25), (365, 0)]:
    rows += [poll(lesson.api.url("iss")) for _ in range(minutes_awake)]
    lesson.api.clock.advance(60 * minutes_asleep)
club_log = pd.DataFrame(rows)
club_log.head(3)

# %% [markdown]
# ## Whose eight o'clock?
#
# A member in Berlin asks where the station was at 20:00, when she went out to look. We make the times the table's index, its row labels, so that `.loc` can find a row by its time.
#
# **Predict:** we look up 20:00, just as she said it. Is that her row?

# %%
by_time = club_log.set_index("timestamp")
by_time.loc["2026-02-15 20:00:00"]

# %% [markdown]
# It finds a row, but the `+00:00` under it says that this is 20:00 in UTC. In February, Berlin is an hour ahead. A time with no zone, like hers, is called **naive**: it is a reading on some clock, and does not say which. A time with a zone is **aware**, and means one moment everywhere.
#
# `tz_localize` makes a naive time aware, by saying whose clock it was. `tz_convert` shows an aware time on another clock.

# %%
her_time = pd.Timestamp("2026-02-15 20:00").tz_localize("Europe/Berlin")
print("On her clock:", her_time)
print("In UTC:      ", her_time.tz_convert("UTC"))
by_time.loc[her_time]

# %% [markdown]
# The first answer was an hour late, and on the other side of the planet.
#
# ![The naive time 20:00 is localised to Berlin, which makes it one moment. Converting shows that moment as 19:00 in UTC. Localising to UTC instead gives another moment, an hour later.](figures/zones.svg)
#
# So why not just subtract an hour from every Berlin time? Here are two of them, before and after the night when summer time begins. `pd.to_datetime` turns text into times. On a whole column, the tools for times come after `.dt`.

# %%
noons = pd.to_datetime(pd.Series(["2026-03-28 12:00", "2026-03-29 12:00"]))
noons.dt.tz_localize("Europe/Berlin")

# %% [markdown]
# The **offset** from UTC went from `+01:00` to `+02:00`, so these two noons are 23 hours apart. A zone's name, such as `Europe/Berlin`, carries all such rules. Never add or subtract hours by hand.
#
# ### Exercise 6.1: somebody else's log
#
# Another club wrote its times on its own clock. Write `to_utc(texts, zone)`, which takes a Series of text such as `"2026-07-01 21:30:00"` and the name of the zone that it was written in. It returns a Series of the same moments as aware times **in UTC**.


# %% exercise="to_utc"
def to_utc(texts, zone):
    ### BEGIN SOLUTION
    return pd.to_datetime(texts).dt.tz_localize(zone).dt.tz_convert("UTC")
    ### END SOLUTION


# %%
lesson.check("to_utc")

# %% [markdown]
# ## Times in PostgreSQL
#
# From here on we study your own log, if you named one. The workbook's `read_log` accepts the many ways in which people name columns and spell times, and gives the same three columns, in UTC. If the times look shifted by whole hours, check `log_tz`.

# %%
from etl_workbook.iss.log import read_log

log, origin = club_log, "the practice log"
if log_file:
    reading = read_log(log_file, tz=log_tz)
    log, origin = reading.positions, "your log"
    print(f"Rows skipped: {reading.skipped}. Repeats: {reading.repeats}. Zone assumed: {reading.assumed_zone}.")
print(f"Positions in {origin}: {len(log):,}")

# %% [markdown]
# PostgreSQL has two types for a date with a time. `timestamp` is naive, and `timestamptz` is aware. Their names are so alike that many tables have the wrong one. A type's name in front of some quoted text makes a value of that type.
#
# **Predict:** we hand both of them the Berlin member's time, with its offset. What does each keep?

# %%
# %%sql
# SELECT timestamp '2026-02-15 20:00+01:00' AS naive,
#        timestamptz '2026-02-15 20:00+01:00' AS aware

# %% [markdown]
# `timestamp` threw the offset away with no warning, and nobody can now tell whose 20:00 it was. `timestamptz` kept the moment, which is shown here in UTC. So use `timestamptz` for anything that happened. Our column keeps its *name*, `timestamp`, but its *type* is `timestamptz`. We also make it the **primary key**, the column that identifies a row: PostgreSQL will refuse a second position for the same moment.

# %%
# %%sql
# DROP TABLE IF EXISTS positions;
# CREATE TABLE positions (
#     timestamp timestamptz PRIMARY KEY,
#     latitude  double precision,
#     longitude double precision
# )

# %% [markdown]
# We load the log through `lesson.engine`, a ready-made engine like the one that you built in lesson 05.

# %%
engine = lesson.engine
with engine.begin() as connection:
    log.to_sql("positions", connection, if_exists="append", index=False)

# %% [markdown]
# The first questions to ask of any time series are when it starts, when it ends and how many rows it has.

# %%
# %%sql
# SELECT min(timestamp) AS first, max(timestamp) AS last, count(*) AS positions FROM positions

# %% [markdown]
# It runs from midnight to a minute before the next, so it looks like a whole day. But a day has 1,440 minutes, so 225 are missing. We will find them after the break.
#
# In SQL, `AT TIME ZONE` gives the reading on another clock, and `::date` cuts a time down to its date.

# %%
# %%sql
# SELECT timestamp,
#        timestamp AT TIME ZONE 'Europe/Berlin' AS berlin_clock,
#        (timestamp AT TIME ZONE 'Europe/Berlin')::date AS berlin_day
# FROM positions ORDER BY timestamp DESC LIMIT 1

# %% [markdown]
# In Berlin, the last position belongs to the 16th. Which day a row falls on depends on the zone, so you must choose a zone for every daily total.
#
# ### Exercise 6.2: a day in New York
#
# Write a query that counts the rows of `positions` for each calendar day in the zone `America/New_York`. It gives two columns, `day` (a date) and `positions`, with the earliest day first. Once you have named a column with `AS day`, you can group and sort by that name. The cell's first line keeps your SQL as `daily_counts`, for the check.

# %% exercise="daily_counts"
# %%sql daily_counts
# -- BEGIN SOLUTION
# SELECT (timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
# FROM positions GROUP BY day ORDER BY day
# -- END SOLUTION

# %%
lesson.check("daily_counts")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("06")

# %% [markdown]
# ## What is not there
#
# A missed poll leaves no empty row behind. It leaves nothing, so looking for missing values will not find it. We read the table back, with `ORDER BY` because a table promises no order. Then `diff` subtracts from each time the one before it. The result is a **step**: a length of time, which pandas calls a `Timedelta`.

# %%
positions = pd.read_sql("SELECT * FROM positions ORDER BY timestamp", engine)
step = positions["timestamp"].diff()
step.value_counts().head(3)

# %% [markdown]
# Nearly every step is one minute, and two are far longer. We will call a step of over five minutes a **gap**. `shift` moves a column down by one row, which puts the previous time beside each row. The first row has none, so it gets a missing value, and a comparison with that is false.

# %%
after_gap = step > pd.Timedelta(minutes=5)
positions.assign(previous=positions["timestamp"].shift())[after_gap].head()

# %% [markdown]
# There is the closed lid: from 05:29 to 08:50, and again for a short while in the evening.
#
# ### Exercise 6.3: a list of outages
#
# Write `outages(positions, minutes)`. It returns a DataFrame with a row for each step of **more than** `minutes`, earliest first, and three columns: `start` (the last time before the gap), `end` (the first time after it) and `minutes` (its length, as an unrounded number). If there is no such step, it has no rows. The rows of `positions` may come **in any order**.
#
# `positions.sort_values("timestamp")` gives a new table, in order of time. Dividing a step by `pd.Timedelta(minutes=1)` gives its length in minutes. `pd.DataFrame({"a": one_series, "b": another})` makes a table from columns.


# %% exercise="outages"
def outages(positions, minutes):
    ### BEGIN SOLUTION
    times = positions.sort_values("timestamp")["timestamp"]
    steps = pd.DataFrame({"start": times.shift(), "end": times, "minutes": times.diff() / pd.Timedelta(minutes=1)})
    return steps[steps["minutes"] > minutes]
    ### END SOLUTION


# %%
lesson.check("outages")

# %% [markdown]
# ### Hour by hour
#
# The club would like a health report: how many positions came in each hour? `dt.floor("h")` rounds each time down to its hour, and we group by that.
#
# **Predict:** how many positions will the worst hour have?

# %%
grouped = positions.groupby(positions["timestamp"].dt.floor("h")).size()
print(f"Hours: {len(grouped)}. Positions in the worst: {grouped.min()}.")

# %% [markdown]
# Ten, it says, although we know of whole hours with none. A group exists only if it has a row, so the two worst hours are not in the report at all. SQL's `GROUP BY` does the same.
#
# **Resampling** starts from the clock instead. It makes equal intervals from the first time to the last, such as `"h"`, `"10min"` or `"D"` for days, and then sorts the rows into them.

# %%
hourly = positions.resample("h", on="timestamp").size()
print(f"Hours: {len(hourly)}. Positions in the worst: {hourly.min()}.")

# %% [markdown]
# Now the empty hours are there, as zeros. Charts hide gaps too, because a line joins each point to the next however far apart they are. Here is the latitude as one unbroken line, with the logged positions as dots and the hourly counts below. You can run this lesson's drawing code without studying it.

# %%
from matplotlib import pyplot
from matplotlib.dates import ConciseDateFormatter

figure, (above, below) = pyplot.subplots(2, sharex=True, figsize=(9, 5), height_ratios=[2, 1])
times = positions["timestamp"].to_numpy("datetime64[us]")  # in UTC; a long log draws much faster this way
above.plot(times, positions["latitude"], color="C1", label="Joined by a line")
above.plot(times, positions["latitude"], ".", color="C0", markersize=4, label="Logged")
above.set(ylabel="Latitude (degrees north)", ylim=(-60, 80), yticks=[-50, 0, 50])
above.legend(loc="upper right", ncols=2)
below.bar(hourly.index, hourly, width=pd.Timedelta(minutes=57), align="edge")
below.set(ylabel="Positions an hour", xlabel="Time (UTC)")
below.xaxis.set_major_formatter(ConciseDateFormatter(below.xaxis.get_major_locator(), show_offset=False))
finding = f"Gaps in {origin}: {after_gap.sum()}. Hours with no position: {(hourly == 0).sum()} of {len(hourly)}"
above.set_title(finding)
lesson.show(figure, alt=f"Latitude over time, above bars of positions an hour. {finding}.")
if len(hourly) < 3:
    print("This log is too short for the figure to show a whole wave: that takes over an hour and a half.")

# %% [markdown]
# Each wave is one orbit. The orange stretches with no dots are invented: in the long one the station really went twice round the world. Filling a gap with a straight line, or with the last known value, is honest only when the gap is so short that little can change in it.
#
# ### Exercise 6.4: when was it quiet?
#
# Write `quiet_periods(positions, length, fewest)`. It cuts the log into intervals of `length`, such as `"h"` or `"15min"`, and returns a list of the starting times of those with **fewer than** `fewest` positions, earliest first. Intervals with no positions count too. The labels of a Series are in its `.index`, which you may return in place of a list.


# %% exercise="quiet_periods"
def quiet_periods(positions, length, fewest):
    ### BEGIN SOLUTION
    counts = positions.resample(length, on="timestamp").size()
    return list(counts[counts < fewest].index)
    ### END SOLUTION


# %%
lesson.check("quiet_periods")

# %% [markdown]
# ## The ground track
#
# The path of the point below the station is its **ground track**. To draw it, we put longitude across and latitude up, and join the dots.
#
# **Predict:** apart from the two gaps, will anything be wrong?

# %%
from etl_workbook.iss.plots import draw_world

jump = positions["longitude"].diff().abs() > 180
figure, axes = pyplot.subplots(figsize=(9, 5))
draw_world(axes)
axes.plot(positions["longitude"], positions["latitude"], ".-", color="C0", linewidth=1, markersize=2)
for row in positions.index[jump]:
    pair = positions.loc[[row - 1, row]]
    axes.plot(pair["longitude"], pair["latitude"], color="C3", linewidth=1.5)
finding = f"Joining every dot draws {jump.sum()} false lines right across the map"
axes.set_title(finding if jump.any() else "This log is too short to cross the date line")
lesson.show(figure, alt=f"A world map of {origin}, with every dot joined. {axes.get_title('left')}.")

# %% [markdown]
# The map's left and right edges are the same place: longitude 180, which we will call the **date line**, as that runs roughly along it. Going east from 179 to -179 is a trip of two degrees, but the chart draws it as 358 degrees west. `jump` marks those rows, and their lines are the orange ones. Arithmetic goes wrong in the same way.

# %%
print(pd.Series([179, -179]).mean())

# %% [markdown]
# The average of two places in the Pacific is the longitude of London. So to reduce a log to one row an hour, never end `resample` with `.mean()`. Use `.first()`, which keeps a position that was really logged.
#
# To fix the map, we break the line at each jump and each gap. `|` means "or". `cumsum` keeps a running total in which `True` counts as 1, so it goes up at every break, and gives each unbroken stretch a number of its own.

# %%
stretch = (jump | after_gap).cumsum()
stretches = positions.groupby(stretch)
len(stretches)

# %% [markdown]
# Now we draw each stretch as its own line. We also add one fresh position, from whichever `source` you chose. On the practice API it comes a minute after the club's last row; with `"live"`, it is where the station is as you read this.

# %%
latest = poll(lesson.url("iss"))
figure, axes = pyplot.subplots(figsize=(9, 5))
draw_world(axes)
for _, part in stretches:
    axes.plot(part["longitude"], part["latitude"], ".-", color="C0", linewidth=1, markersize=2)
asked = source if source in ("practice", "live") else "your server"
now = f"Fresh position ({asked}): {latest['timestamp']:%d %b %Y, %H:%M} UTC"
axes.plot(latest["longitude"], latest["latitude"], "*", color="C3", markersize=15, label=now)
axes.legend(loc="upper left", frameon=True)
finding = f"In {origin}, the station stays within {positions['latitude'].abs().max():.0f}° of the equator"
axes.set_title(finding)
lesson.show(figure, alt=f"A world map of the ground track, broken at gaps and at the date line. {finding}.")

# %% [markdown]
# This is the club's map. It covers a day, apart from two gaps of 225 minutes in all, and every line joins two polls a minute apart. Each wave lies about 23 degrees west of the one before, because the Earth turns beneath the orbit. Where a line stops in the middle of the map, the log has a gap or an end. One problem is left: the lines end a little before the map's edges, since no poll fell exactly on the date line.
#
# ### Exercise 6.5: where did it cross?
#
# Write `crossings(positions, minutes)`, which returns a list (or a Series) of the **latitudes** at which the track crosses the date line, in order and unrounded. The rows are in order of time, and the station always travels east.
#
# Between the rows on either side, assume a straight line. From longitude 179 to -177 is 4 degrees, and the date line comes after 1 of them, a quarter of the way. If the latitude goes from 10 to 14 meanwhile, the crossing is at 11. Estimating between two known points is called **interpolation**.
#
# ![A line runs from longitude 179, latitude 10 to longitude -177, latitude 14. The date line cuts it after 1 of its 4 degrees, at latitude 11.](figures/crossing.svg)
#
# Leave out a crossing if its two rows are more than `minutes` apart, because we do not know what happened in a gap. `minutes` is never over 15.
#
# Allow a quarter of an hour. You may loop over the rows, where `positions.iloc[n]` is row `n`. Or work on whole columns: `positions.shift()` moves the table down by a row, and `(a > 1) & (b > 1)` is true where both conditions are.


# %% exercise="crossings"
def crossings(positions, minutes):
    ### BEGIN SOLUTION
    before = positions.shift()
    crossed = before["longitude"] - positions["longitude"] > 180
    close = positions["timestamp"].diff() <= pd.Timedelta(minutes=minutes)
    share = (180 - before["longitude"]) / (positions["longitude"] + 360 - before["longitude"])
    latitude = before["latitude"] + share * (positions["latitude"] - before["latitude"])
    return list(latitude[crossed & close])
    ### END SOLUTION


# %%
lesson.check("crossings")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** The two extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: the orbit, from the log alone
#
# Three columns are enough to measure a spacecraft. Its speed is distance over time, and the workbook's `distance_km` gives the distance along the ground between two places. We leave out the gaps with `~`, which means "not", and take the **median**, the middle value, which a few bad rows hardly change.

# %%
from etl_workbook.iss.track import distance_km

before = positions.shift()
km = distance_km(before["latitude"], before["longitude"], positions["latitude"], positions["longitude"])
speed = (km / step.dt.total_seconds())[~after_gap].dropna()
print(f"Speed: {speed.median():.1f} km/s" if len(speed) else "No speed: that needs two positions within five minutes.")

# %% [markdown]
# That is less than the 7.7 km/s that you may have read, mainly because we measured on the ground, and the station flies a larger circle 420 km above it.
#
# The **period** is the time that one orbit takes: from one northward crossing of the equator to the next. We interpolate to find when each crossing happened. Two that are over two hours apart have a missed one between them, so we leave those out.

# %%
northward = (before["latitude"] < 0) & (positions["latitude"] >= 0) & ~after_gap
share = before["latitude"][northward] / (before["latitude"] - positions["latitude"])[northward]
crossed_at = before["timestamp"][northward] + share * step[northward]
laps = crossed_at.diff() / pd.Timedelta(minutes=1)
laps = laps[laps < 120]

# %% [markdown]
# The **inclination** is the orbit's tilt against the equator, and it equals the furthest latitude reached. Both figures need a whole orbit, so we check that the log has one before we claim anything.

# %%
if laps.empty:
    print("This log is too short for a period or an inclination. It needs about three hours of steady polling.")
else:
    print(f"Period: {laps.median():.2f} minutes, from {len(laps)} whole orbits")
    print(f"Inclination: {positions['latitude'].abs().max():.1f} degrees")

# %% [markdown]
# The published figures are about 93 minutes and 51.6 degrees. Comparing a result with a fact known from elsewhere is one of the best tests that a pipeline can have.
#
# ## Extra: a slider along the orbit
#
# `snapshot` draws the station at one row of the log, with the three quarters of an hour before it as a trail. We call it once, so that there is a picture even where a slider cannot work.


# %%
def snapshot(row):
    at = positions.iloc[row]
    trail = positions[positions["timestamp"].between(at["timestamp"] - pd.Timedelta(minutes=45), at["timestamp"])]
    figure, axes = pyplot.subplots(figsize=(7, 4))
    draw_world(axes)
    axes.plot(trail["longitude"], trail["latitude"], ".", markersize=4)
    axes.plot(at["longitude"], at["latitude"], "*", color="C3", markersize=15)
    axes.set_title(f"At {at['timestamp']:%H:%M} UTC: latitude {at['latitude']:.0f}°, longitude {at['longitude']:.0f}°")
    pyplot.close(figure)
    return figure


middle = len(positions) // 2
lesson.show(
    snapshot(middle), alt="A world map with the station at the log's middle row, and a trail of dots behind it."
)

# %% [markdown]
# A **widget** is a control in the page that is tied to Python. `observe` names a function to call whenever the slider moves, and ours puts a new picture into an `HTML` widget, written as text with `base64`. Drag it to see. Widgets need a running kernel, so we give `display` a sentence to show in their place on GitHub or a saved page.

# %% tags=["nbval-ignore-output"]
import base64
import io

import ipywidgets
from IPython.display import display

slider = ipywidgets.IntSlider(middle, max=len(positions) - 1, description="Row", continuous_update=False)
area = ipywidgets.HTML()


def redraw(change):
    picture = io.BytesIO()
    snapshot(slider.value).savefig(picture, format="png")
    address = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
    area.value = f'<img src="{address}" alt="A world map with the station at row {slider.value}.">'


slider.observe(redraw, names="value")
redraw(None)  # the first picture, before the slider has moved
view = ipywidgets.VBox([slider, area]).get_view_spec()
fallback = "Run this notebook in JupyterLab for a slider that moves the station along the map above."
display({"application/vnd.jupyter.widget-view+json": view, "text/plain": fallback}, raw=True)

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `Cannot compare tz-naive and tz-aware` | One of two times has no zone | `tz_localize` it with the zone it was written in |
# | `Already tz-aware, use tz_convert` | You localised a time that has a zone | `tz_convert` |
# | `Can only use .dt accessor with datetimelike values` | The column is still text | `pd.to_datetime` first |
# | `Cannot infer dst time`, or `nonexistent time` | The clocks changed, so that reading came twice or never | See `tz_localize`'s `ambiguous` and `nonexistent`, and log in UTC |
# | `Only valid with DatetimeIndex` | `resample` does not know which column is the time | `on="timestamp"` |
# | Negative steps | The rows are out of order | `ORDER BY`, or `sort_values` |
#
# ## Recap
#
# 1. **Localise** a naive time with the zone that it was written in, and **convert** only to show it.
# 2. Store moments as **`timestamptz`**, and choose a zone for every daily total.
# 3. Missing rows are invisible: find them with **`diff`**, and count with **`resample`**.
# 4. **Break a line** at gaps, and wherever the values jump, as at the date line.
#
# **An interview question.** A dashboard shows orders an hour, from a `GROUP BY`, and raises an alarm when an hour has fewer than ten. The shop was down for three hours last night, and no alarm rang. Why?
#
# <details><summary>One good answer</summary>
#
# An hour with no orders has no rows, so it forms no group, and there was no low number to test. I would start from a list of all the hours, with `resample` or PostgreSQL's `generate_series`, and count the orders into it. That list should run up to the present, not just to the last order, or an outage that is still going on stays hidden.
#
# </details>
#
# **Next:** so far, each answer has fitted in one response. [Lesson 07](07_pages_and_retries.ipynb) fetches one that comes in pages.
