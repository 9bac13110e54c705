# %% [markdown]
# # 12 · Spot the ISS
#
# The International Space Station can be brighter than every star, and you need no telescope to see it. The astronomy club wants to hold a "Spot the ISS" gathering in London. The club's log says where the station has been, but people need to know something else. **When should they go outside, and which way should they look?**
#
# This pipeline extracts only two lines of text. All its value is added in the transform. By the end you can:
#
# - read the numbers that describe an orbit, and tell when they are too old,
# - list the station's passes over any place,
# - work out which of them can be seen,
# - draw a chart of where to look.
#
# **Builds on** [lesson 04](04_track_the_iss.ipynb), and time zones from [lesson 06](06_iss_time_series.ipynb). **Takes** two sittings, of about 50 minutes each, with the exercises. The break is marked. This lesson is an elective: no later one needs it.
#
# The text describes London. Afterwards put in your own place, with `source = "live"` for the coming days, and run it all again.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
latitude = 51.5  # degrees north; south is negative
longitude = -0.12  # degrees east; west is negative
tz = "Europe/London"  # the zone that your clock keeps
days = 10  # how far to look ahead, up to 14

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("12")

# %% [markdown]
# ## An orbit in two lines
#
# Radar stations measure every satellite's orbit, and the CelesTrak service publishes the results. We ask for catalogue number 25544, the ISS. The answer is plain text, and even a message that there is no data comes with status 200, so we check its shape. The live service blocks those who ask often: once in a few hours is plenty.

# %%
import requests


def get_elements(url):
    response = requests.get(url, params={"CATNR": 25544, "FORMAT": "TLE"}, timeout=10)
    response.raise_for_status()
    lines = response.text.strip().splitlines()
    if len(lines) != 3 or not lines[1].startswith("1 25544"):
        raise ValueError(f"Expected an element set, but got: {response.text[:200]}")
    return lines[1], lines[2]


# %%
line1, line2 = get_elements(lesson.url("celestrak"))
print(line1, line2, sep="\n")

# %% [markdown]
# This is an **element set**, or TLE, for "two-line elements". The format is very old, and is **fixed-width**: a field is known by its position, and some fields touch with no space between. Its documentation counts characters from 1 and includes the last, while Python counts from 0 and leaves the last out. So the orbit's tilt, in characters 9 to 16 of the second line, is the slice `[8:16]`.
#
# ![The start of the second line, one character in each box. The tilt is in characters 9 to 16 when counted from 1, which are positions 8 to 15 when counted from 0.](figures/slice.svg)

# %%
float(line2[8:16])

# %% [markdown]
# The orbit is tilted 51.6 degrees to the equator, which is why lesson 06's ground track went no further north or south than that.
#
# ### Exercise 12.1: once round the world
#
# Characters 53 to 63 of the second line give the number of orbits a day. Write `period_minutes(line)`, which takes the second line of any satellite's element set, and returns how many minutes one orbit takes. Do not round it.


# %% exercise="period_minutes"
def period_minutes(line):
    ### BEGIN SOLUTION
    return 24 * 60 / float(line[52:63])
    ### END SOLUTION


# %%
lesson.check("period_minutes")

# %% [markdown]
# The Skyfield library reads the rest, and does the physics. An element set describes the orbit at one moment, called its **epoch**. Our predictions start from there, so on the practice API they are for February 2026, whatever today's date is.

# %%
import pandas as pd
from skyfield.api import EarthSatellite, load, wgs84

timescale = load.timescale()
iss = EarthSatellite(line1, line2)
epoch = pd.Timestamp(iss.epoch.utc_datetime()).floor("s")
epoch

# %% [markdown]
# Skyfield has its own type for times, which `timescale` makes from aware ones. `iss.at(time)` is then the station's position, and `wgs84`, the model of the Earth that GPS uses, turns that into latitude and longitude. Tutorials often paste an element set into their code, like this one from 2014.
#
# **Predict:** we ask both sets where the station is at our epoch. Will the old one raise an error, be slightly off, or be far off?

# %%
old = EarthSatellite(
    "1 25544U 98067A   14020.93268519  .00009878  00000-0  18200-3 0  5082",
    "2 25544  51.6498 109.4756 0003572  55.9686 274.8005 15.49815350868473",
)
for label, satellite in [("Fresh", iss), ("Old", old)]:
    north, east = wgs84.latlon_of(satellite.at(timescale.from_datetime(epoch)))
    print(f"{label}: latitude {north.degrees:z.1f}, longitude {east.degrees:.1f}")  # z shows -0.0 as 0.0

# %% [markdown]
# It gives a believable position, thousands of kilometres from the truth. Thin air drags the station down, and its engines push it up again, in ways that no formula predicts. Data can be **stale**, or out of date, and still look right. So fetch fresh elements, and never predict more than two weeks from their epoch: that is why `days` stops at 14.
#
# ## Passes over a place
#
# Two angles say where to look. **Elevation** is the height above the horizon, from 0 degrees to 90 straight overhead. **Azimuth** is the direction, clockwise from north: 90 is east and 180 is south. Subtracting our place from the satellite gives the view from here, and `altaz` gives those angles and the distance.

# %%
here = wgs84.latlon(latitude, longitude)
elevation, azimuth, distance = (iss - here).at(timescale.from_datetime(epoch)).altaz()
print(f"Elevation {elevation.degrees:.0f}°, azimuth {azimuth.degrees:.0f}°, {distance.km:,.0f} km away")

# %% [markdown]
# A negative elevation means that the station is below the horizon, as it nearly always is.
#
# ### Exercise 12.2: which way is that?
#
# Few people know which way 247 degrees is. Write `compass(azimuth)`, which takes an azimuth from 0 to 360 and returns the **nearest** of the eight points in `POINTS`. For example, 100 gives `"E"`, and 350 gives `"N"`. Exactly halfway between two points, either is right.
#
# `round(x)` gives the nearest whole number. `a % b` is the remainder when `a` is divided by `b`, so `7 % 5` is 2.

# %%
POINTS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


# %% exercise="compass"
def compass(azimuth):
    ### BEGIN SOLUTION
    return POINTS[round(azimuth / 45) % 8]
    ### END SOLUTION


# %%
lesson.check("compass")

# %% [markdown]
# Trees and houses hide the lowest part of the sky, so we count the station as up only above 10 degrees. One such crossing of the sky is a **pass**. Here is a pass straight overhead, seen from the side. The workbook draws it for us.

# %%
from etl_workbook.iss import illustrations

alt = "The curved Earth with the orbit close above it. A short arc is marked, from 10 degrees up to 10 degrees up."
lesson.show(illustrations.pass_from_the_side(), alt=alt)

# %% [markdown]
# The station flies close to the planet, so it is 10 degrees up only while it is within about 1,500 km of you. Skyfield's `find_events` searches a stretch of time for passes. It returns the times of three kinds of event, with a number for each: 0 for rising, 1 for the peak and 2 for setting. (Skyfield calls elevation "altitude".)

# %%
start = timescale.from_datetime(epoch)
end = timescale.from_datetime(epoch + pd.Timedelta(days=days))
times, events = iss.find_events(here, start, end, altitude_degrees=10)
events[:9]

# %% [markdown]
# Rise, peak and set, again and again. The search may begin or end in the middle of a pass, so we keep only the whole runs of 0, 1, 2. A pipeline also needs an answer for "none": far enough north or south, there are no passes at all. Then we say so, and use a place that has some.


# %%
def whole_passes(place):
    times, events = iss.find_events(place, start, end, altitude_degrees=10)
    rises = [n for n in range(len(events)) if list(events[n : n + 3]) == [0, 1, 2]]
    return [(times[n].utc_datetime(), times[n + 2].utc_datetime()) for n in rises]


passes = whole_passes(here)
if not passes:
    how_often = "never rises" if abs(latitude) > 66 else "does not rise, in these days,"
    print(f"The station {how_often} above 10° at latitude {latitude}.")
    here = wgs84.latlon(50 if latitude > 0 else -50, longitude)
    passes = whole_passes(here)
    print("So the rest of this lesson is NOT for your place. It stands nearer the equator.")
place_name = f"{here.latitude.degrees:.1f}°, {here.longitude.degrees:.1f}°"
print(f"{len(passes)} passes over {place_name}")

# %% [markdown]
# That is four or five a day.
#
# ### Exercise 12.3: how high do they get?
#
# Write `peak_elevations(satellite, place, start, end, lowest)`. It returns a list with the elevation, in degrees, at the **peak** of each pass that peaks between `start` and `end` and gets above `lowest` degrees, in order. If one of them rises before `start` or sets after `end`, you may keep it or leave it out. The list may be empty, and an array is accepted too. The first four arguments are like `iss`, `here`, `start` and `end`. To go through times and events together, use `for time, event in zip(times, events)`.


# %% exercise="peak_elevations"
def peak_elevations(satellite, place, start, end, lowest):
    ### BEGIN SOLUTION
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    peaks = [time for time, event in zip(times, events, strict=True) if event == 1]
    return [(satellite - place).at(time).altaz()[0].degrees for time in peaks]
    ### END SOLUTION


# %%
lesson.check("peak_elevations")

# %% [markdown]
# Now we turn the passes into a table, with a row for every five seconds of each. `pd.date_range` lists the times, and `pd.concat` joins the passes' tables into one. Skyfield accepts them all at once, and gives back a whole column of each angle.

# %%
parts = [
    pd.DataFrame({"number": number, "time": pd.date_range(rises, sets, freq="5s").round("s")})
    for number, (rises, sets) in enumerate(passes, start=1)
]
sky = pd.concat(parts, ignore_index=True)
moments = timescale.from_datetimes(sky["time"].tolist())
elevation, azimuth, distance = (iss - here).at(moments).altaz()
sky = sky.assign(elevation=elevation.degrees.round(1), azimuth=azimuth.degrees.round(1))
sky.head(3)

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("12")

# %% [markdown]
# ## Which pass should we announce?
#
# The obvious plan is to announce the highest pass. `idxmax` gives the label of the row with the largest value. In an f-string, a time can be followed by a colon and a pattern like those of `strftime`.
#
# **Predict:** will the club see anything?

# %%
highest = sky.loc[sky["elevation"].idxmax()]
print(f"{highest['time'].tz_convert(tz):%A %d %B at %H:%M %Z}, {highest['elevation']:.0f}° high")

# %% [markdown]
# Straight overhead, and in full daylight. The arithmetic is right and the answer is useless. Midnight would be no better, because the station has no bright lamps: it shines by reflecting the Sun. So two things must hold at once. Your sky must be **dark**, with the Sun over 6 degrees below the horizon, and the station must be **sunlit**, outside the Earth's shadow. The white dots in the figure are three watchers, each with the station straight overhead.

# %%
alt = "By day the sky is too bright, and at night the station is in shadow. Only the watcher at dusk can see it."
lesson.show(illustrations.three_watchers(), alt=alt)

# %% [markdown]
# After sunset the station, like a mountain top, keeps the light for a while. That narrow band is why it is seen only in the hours after dusk and before dawn. The workbook has a formula for the Sun's direction, and we use it to add both facts to each row. (`itrs` asks for the station's position in the same terms as the Sun's.)

# %%
from skyfield.framelib import itrs

from etl_workbook.iss.sun import is_sunlit, sun_direction, sun_elevation

sun = sun_direction(moments)
sky["sun"] = sun_elevation(sun, here.latitude.degrees, here.longitude.degrees).round(1)
sky["sunlit"] = is_sunlit(sun, iss.at(moments).frame_xyz(itrs).km)
sky["visible"] = sky["sunlit"] & (sky["sun"] < -6)
seen = sky[sky["visible"]]
print(f"Passes that can be seen, at least in part: {seen['number'].nunique()} of {len(passes)}")

# %% [markdown]
# Most passes are lost. To see where they go, we describe each pass in one row: when it starts, the lowest that the Sun stands during it, and whether any of it is visible. The workbook lays those rows out like a calendar, with each day shaded by the height of the Sun.

# %%
each_pass = sky.groupby("number").agg(time=("time", "first"), sun=("sun", "min"), visible=("visible", "any"))
finding = f"{each_pass['visible'].sum()} of {len(each_pass)} passes can be seen from {place_name}"
figure = illustrations.pass_calendar(each_pass, here.latitude.degrees, here.longitude.degrees, tz, finding)
lesson.show(figure, alt=f"A calendar shaded from night to day, with a mark for each pass. {finding}.")

# %% [markdown]
# Daylight takes far more passes than the shadow does. The visible passes, marked with stars, lie between the two, in the hours before dawn. So the club must meet early in the morning. (In the earliest of them, the station meets the sunlight only as it heads away to the east.) Passes come in a run, an orbit apart, and the whole run moves earlier from day to day. Each place therefore has weeks of morning passes, weeks of evening ones, and weeks with none.
#
# ### Exercise 12.4: why can't I see it?
#
# Write `verdict(elevation, sun, sunlit)` for one moment, such as a row of `sky`: the station's elevation, the Sun's elevation, and whether the station is sunlit. Return the **first** of these that applies:
#
# | Return | When |
# |---|---|
# | `"too low"` | the station is below 10 degrees |
# | `"too bright"` | the sky is not dark: the Sun is at -6 degrees or higher |
# | `"in shadow"` | the station is not sunlit |
# | `"visible"` | none of those |


# %% exercise="verdict"
def verdict(elevation, sun, sunlit):
    ### BEGIN SOLUTION
    if elevation < 10:
        return "too low"
    if sun >= -6:
        return "too bright"
    return "visible" if sunlit else "in shadow"
    ### END SOLUTION


# %%
lesson.check("verdict")

# %% [markdown]
# ## A chart to take outside
#
# A good pass is both high and long. Adding up the elevation of each pass's visible rows rewards both, and we choose the largest total. If nothing can be seen in these days, we say so and chart the highest pass anyway.

# %%
if seen.empty:
    print("No pass can be seen from here in these days. Try again in a week or two.")
    best = highest["number"]
else:
    best = seen.groupby("number")["elevation"].sum().idxmax()
path = sky[sky["number"] == best]
path = path.assign(time=path["time"].dt.tz_convert(tz))
path[["time", "elevation", "azimuth", "visible"]].iloc[[0, len(path) // 2, -1]]

# %% [markdown]
# Those are its first, middle and last rows: up in the west, still in shadow for a moment, then over the top and down in the east. A **sky chart** shows that as a disc, with the horizon at its edge and straight up at the centre.
#
# It is a **polar plot**, which places each point by an angle and a radius, its distance from the centre. Our angle is the azimuth, which matplotlib wants in radians: 360 degrees are 2π of them. Our radius is 90 minus the elevation, so that overhead is 0.

# %%
import numpy as np

path = path.assign(angle=np.radians(path["azimuth"]), radius=90 - path["elevation"])
path[["azimuth", "angle", "elevation", "radius"]].iloc[[0, len(path) // 2, -1]].round(1)

# %% [markdown]
# The pass begins and ends at radius 80, near the edge, and goes close by the centre. Next we need the empty sky, with north at the top, the points of the compass round the edge, and rings for three heights. The rings' labels go on the side that the station does not cross.

# %%
from matplotlib import pyplot


def empty_sky(peak_azimuth):
    figure, axes = pyplot.subplots(figsize=(6.8, 7.2), subplot_kw={"projection": "polar", "facecolor": "#16224A"})
    axes.set_theta_zero_location("N")
    axes.set_thetagrids(range(0, 360, 45), POINTS, size=13, weight="bold")
    axes.set_rgrids([30, 60, 80], ["60° up", "30° up", "10° up"], angle=peak_azimuth + 180, color="silver", ha="center")
    axes.set_rlim(0, 90)
    axes.grid(alpha=0.25)
    return figure, axes


# %% [markdown]
# Now we draw the whole pass as a dotted line, and go over its visible part in gold. `where` makes the other rows missing, and a line breaks at a missing value. Each whole minute gets a dot and its time. The dots crowd together near the edge, so their labels stand to the left and right of the path in turn. You can run the drawing code without studying it.


# %%
def draw_path(axes, path):
    axes.plot(path["angle"], path["radius"], ":", color="silver", linewidth=2)
    axes.plot(path["angle"], path["radius"].where(path["visible"]), color="gold", linewidth=3)
    middle = (path["angle"].iloc[0] + path["angle"].iloc[-1]) / 2
    aside = np.array([-26 * np.sin(middle), 16 * np.cos(middle)])  # a short step at right angles to the path
    for row in path[path["time"].dt.second < 5].itertuples():
        aside = -aside
        axes.plot(row.angle, row.radius, "o", color="white", markersize=5)
        style = {"textcoords": "offset points", "color": "white", "ha": "center", "va": "center"}
        axes.annotate(f"{row.time:%H:%M}", (row.angle, row.radius), aside, **style)


# %% [markdown]
# All that is left is to put the two together, and to say on the chart itself what its reader needs to know.

# %%
rises, peak = path["time"].iloc[0], path.loc[path["elevation"].idxmax()]
figure, axes = empty_sky(peak["azimuth"])
draw_path(axes, path)
title = f"{rises:%A %d %B}: it rises at {rises:%H:%M %Z} and climbs to {peak['elevation']:.0f}°"
axes.set_title(title if path["visible"].any() else f"{title}, unseen", loc="center", pad=18)
how = "Hold it overhead, with N to the north. The edge is your horizon."
figure.supxlabel(f"From {place_name}. The path is gold where the station can be seen.\n{how}", size=10)
lesson.show(figure, alt=f"The sky as a dark disc, crossed by the station's path with a dot each minute. {title}.")

# %% [markdown]
# East is on the left, because you hold this chart above your head and look up at it. The dots are a minute apart: the station seems slow while it is low and far away, and fast overhead. Look for a steady white light that does not blink.
#
# ### Exercise 12.5: the club's notice
#
# Write `notice(sky, zone, fewest)`, for a table like `sky`, in order of time. Use **only its visible rows**. Return a DataFrame with a row for each pass that has at least `fewest` of them, earliest first, and three columns:
#
# | Column | Holds |
# |---|---|
# | `when` | the time of the first visible row, on the clock of `zone`, as text such as `"2026-02-19 06:15"` |
# | `azimuth` | the azimuth of that row: where to look first |
# | `highest` | the greatest elevation at which the station can be seen |
#
# If no pass qualifies, return those columns with no rows. Allow a quarter of an hour. `for number, rows in table.groupby("number")` goes through the passes one at a time, and `pd.DataFrame(records, columns=[...])` keeps its columns even when the list is empty.


# %% exercise="notice"
def notice(sky, zone, fewest):
    ### BEGIN SOLUTION
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        if len(rows) >= fewest:
            first = rows.iloc[0]
            when = first["time"].tz_convert(zone).strftime("%Y-%m-%d %H:%M")
            records.append({"when": when, "azimuth": first["azimuth"], "highest": rows["elevation"].max()})
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])
    ### END SOLUTION


# %%
lesson.check("notice")

# %% [markdown]
# When it is right, `notice(sky, tz, 12)` lists the passes that can be seen for a minute or more, and `.map(compass)` on its `azimuth` column puts the directions into words.
#
# The command `workbook iss passes` does all of this from a terminal, and keeps its download for six hours. [Its page](../docs/iss-passes.md) shows how.

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** The two extras take five minutes each, and the recap follows them.
#
# ## Extra: a calendar file
#
# A load need not end in a database. The best place for these rows is people's phones, and every calendar program reads `.ics` files. We leave the times in UTC, for each phone to show on its own clock. The `uid` is an event's key: a calendar uses it to recognise an event that it already has.

# %%
from pathlib import Path

import icalendar

calendar = icalendar.Calendar(prodid="-//Astronomy club//ISS//EN", version="2.0")
for _, rows in seen.groupby("number"):
    appears, fades = rows["time"].min(), rows["time"].max() + pd.Timedelta(seconds=5)
    event = icalendar.Event(uid=f"iss-{appears:%Y%m%d%H}-{here.latitude.degrees:.2f}-{here.longitude.degrees:.2f}")
    event.add("summary", f"ISS from {place_name}, up to {rows['elevation'].max():.0f}° high")
    for field, moment in [("dtstamp", epoch), ("dtstart", appears), ("dtend", fades)]:
        event.add(field, moment.to_pydatetime())
    calendar.add_component(event)
Path("iss.ics").write_bytes(calendar.to_ical())
len(icalendar.Calendar.from_ical(Path("iss.ics").read_bytes()).walk("VEVENT"))

# %% [markdown]
# We read the file back, and it has an event for each visible pass.
#
# ## Extra: prediction against the log
#
# Before the club prints anything, does our arithmetic agree with a tracker? We poll the practice API for an orbit and a half, as in lesson 06, and predict the same moments from that API's own elements.

# %%
lesson.api.clock.step = 180
records = []
for _ in range(47):
    response = requests.get(lesson.api.url("iss"), timeout=10)
    response.raise_for_status()
    records.append({"timestamp": response.json()["timestamp"], **response.json()["iss_position"]})
log = pd.DataFrame(records).astype({"latitude": float, "longitude": float})
logged_at = timescale.from_datetimes(pd.to_datetime(log["timestamp"], unit="s", utc=True).tolist())
predicted = EarthSatellite(*get_elements(lesson.api.url("celestrak"))).at(logged_at)

# %% [markdown]
# The practice API computes its positions from those very elements, so there should be no difference. `distance_km` measures them along the ground.

# %%
from etl_workbook.iss.track import distance_km

north, east = wgs84.latlon_of(predicted)
miss = distance_km(log["latitude"], log["longitude"], north.degrees, east.degrees)
figure, axes = pyplot.subplots(figsize=(8, 3.4))
axes.plot(log["latitude"], miss, "o")
title = f"The miss follows the latitude: nothing at the equator, and up to {miss.max():.0f} km"
axes.set(title=title, xlabel="Logged latitude (degrees north)", ylabel="Miss (km)")
lesson.show(figure, alt=f"Dots form a V with rounded shoulders. {title}.")

# %% [markdown]
# Random errors would show no pattern. A pattern means that two sources define something differently, and here it is latitude. Maps measure it from the local vertical, on an Earth that is slightly flattened. Open Notify, and so its practice copy, measures it from the Earth's centre, which is called **geocentric**. Let us predict that kind instead.

# %%
north, east, _ = predicted.frame_latlon(itrs)
print(f"Largest miss: {distance_km(log['latitude'], log['longitude'], north.degrees, east.degrees).max():.1f} km")

# %% [markdown]
# The miss is gone. Two columns with the same name need not hold the same thing.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `HTTPError: 403` from CelesTrak | You asked too often | Wait two hours, and do not retry meanwhile |
# | `cannot interpret a datetime that lacks a timezone` | Skyfield was given a naive time | `tz_localize` it |
# | `'Timestamp' object has no attribute ...` inside Skyfield | It needs its own type of time | `timescale.from_datetime` |
# | Positions that are `nan` | The elements are far too old, or damaged | Fetch them again |
# | Passes at the wrong hours | The times are in UTC, or the longitude has the wrong sign | `tz_convert`; west is negative |
#
# ## Recap
#
# 1. An **element set** is good for days around its epoch, and gives no warning when it is stale.
# 2. A **pass** is the few minutes that the station spends above 10 degrees of elevation.
# 3. It can be seen only when it is **sunlit** and your sky is **dark**.
# 4. Compute in UTC, and deliver the answer in the reader's terms: their clock, their sky, their calendar.
#
# **An interview question.** A forecasting job has run without an error for a year, and its forecasts have slowly got worse. Nobody has changed the code. Where do you look first?
#
# <details><summary>One good answer</summary>
#
# At the age of its inputs. A calculation will go on running on reference data that stopped being refreshed long ago. I would compare the date inside the data, such as an epoch, with the date being forecast, and make the job fail when they are too far apart. I would also compare past forecasts with what then happened, so that the problem shows on a chart before a user reports it.
#
# </details>
#
# **Next:** one notebook, run for many places without opening it. [Lesson 13](13_notebooks_as_jobs.ipynb) turns notebooks into jobs. It is an elective too, and the main path goes on at [lesson 14](14_schedule_with_airflow.ipynb).
