# %% [markdown]
# # 18 · Window functions
#
# A city's bike-hire company gave every new rider a free first trip in March. Its manager asks: **which riders came back, and how soon?** No single row holds the answer. We must compare each trip with the same rider's other trips.
#
# That is the work of window functions, which are also a favourite subject in SQL interviews. By the end you can:
#
# - number and rank rows, to keep the latest or the best of each group,
# - compare a row with the one before it,
# - work out running totals and moving totals,
# - group rows that are close in time into sessions and streaks.
#
# **Builds on** `GROUP BY` and `WITH` from [lesson 11](11_raw_to_report_in_sql.ipynb), and times from [lesson 06](06_iss_time_series.ipynb). **Takes** two sittings, of about 50 and 60 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("18")

# %% [markdown]
# **The company, its 200 riders and their trips are invented.** The next cell loads them into `raw_trips`, which is a bronze table: it holds all that the company's system sent. Times are in UTC. We will follow rider 1, whose trips are few enough to check by eye.

# %%
lesson.helpers.load_raw_trips(lesson.engine)

# %%
# %%sql
# SELECT * FROM raw_trips WHERE rider_id = 1 ORDER BY started_at, load_number

# %% [markdown]
# Notice three things. A `trip_id` says nothing about the order of the trips. One distance is null, because the bike did not measure it. And trip 12 is there twice: load 1 says that it lasted 90,000 seconds, or 25 hours, and load 2 corrects that.
#
# ## A window keeps every row
#
# We want each trip once. `GROUP BY` gives one row for each trip, so let us try it.
#
# **Predict:** which duration will trip 12 get?

# %%
# %%sql
# SELECT trip_id, max(load_number) AS load_number, max(duration_s) AS duration_s
# FROM raw_trips WHERE trip_id = 12 GROUP BY trip_id

# %% [markdown]
# It has the new load's number and the old load's duration. Nobody ever sent this row. `GROUP BY` turns a group into one row, and works out each column separately.
#
# A **window function** looks at a group too, but keeps every row, and adds its result as a column. You know it by the word `OVER`. `PARTITION BY` says which rows belong together, and each such group is a **partition**.
#
# ![Three rows belong to two trips. GROUP BY gives two rows, with the counts. A window function gives all three rows, each with the count of its partition.](figures/window.svg)

# %%
# %%sql
# SELECT trip_id, load_number, duration_s, count(*) OVER (PARTITION BY trip_id) AS copies
# FROM raw_trips WHERE trip_id IN (11, 12) ORDER BY trip_id, load_number

# %% [markdown]
# ## Keep the latest row
#
# An `ORDER BY` inside the brackets puts each partition in order, and `row_number()` then counts 1, 2, 3 along it. With the newest load first, the row that we want is always number 1. The `ORDER BY` at the end has a different job: it only sorts what we see.

# %%
# %%sql
# SELECT trip_id, load_number, duration_s,
#        row_number() OVER (PARTITION BY trip_id ORDER BY load_number DESC) AS place
# FROM raw_trips WHERE trip_id IN (11, 12) ORDER BY trip_id, load_number

# %% [markdown]
# **Predict:** can we keep the rows with number 1 by adding a `WHERE`?

# %%
# %%sql --expect-error
# SELECT * FROM raw_trips
# WHERE row_number() OVER (PARTITION BY trip_id ORDER BY load_number DESC) = 1

# %% [markdown]
# No. The parts of a query take effect in a fixed order, which is not the order in which we write them. `WHERE` comes before the windows, so the numbers do not exist yet.
#
# ![A query takes effect in this order: FROM, WHERE, GROUP BY and HAVING, window functions, SELECT and DISTINCT, and last ORDER BY and LIMIT.](figures/order.svg)
#
# So we take two steps, with a **CTE**: a query that `WITH` has given a name. The first step numbers the rows, and the second filters them. We save the result as `trips`, the table that we use from here on.

# %%
# %%sql
# DROP TABLE IF EXISTS trips CASCADE;
# CREATE TABLE trips AS
# WITH numbered AS (
#     SELECT *, row_number() OVER (PARTITION BY trip_id ORDER BY load_number DESC) AS place FROM raw_trips
# )
# SELECT trip_id, rider_id, started_at, station, duration_s, distance_m FROM numbered WHERE place = 1;
#
# SELECT count(*) AS trips, count(DISTINCT trip_id) AS ids, max(duration_s) AS longest FROM trips

# %% [markdown]
# There are as many rows as different ids, and no trip lasts 25 hours. Lesson 11 did this with `DISTINCT ON`, which many databases lack. `row_number` works in nearly all of them, and can also keep the first two or three rows.
#
# ### Ties and nulls
#
# Rows that are equal in the window's order are a **tie**. Three functions treat a tie differently. To write their window only once, we name it in a `WINDOW` clause, after the `WHERE`.
#
# **Predict:** with the longest distance first, which of rider 1's trips is at the top?

# %%
# %%sql
# SELECT distance_m, row_number() OVER w, rank() OVER w, dense_rank() OVER w
# FROM trips WHERE rider_id = 1
# WINDOW w AS (ORDER BY distance_m DESC)
# ORDER BY row_number

# %% [markdown]
# The trip with no distance! PostgreSQL sorts a null as larger than any value. Write `DESC NULLS LAST` to send it to the end. Now look at the two trips of 3,000 metres:
#
# | Function | Gives a tie | And the next row |
# |---|---|---|
# | `row_number` | different numbers: 2, 3 | 4 |
# | `rank` | the same number: 2, 2 | 4, as in a race |
# | `dense_rank` | the same number: 2, 2 | 3, with no number left out |
#
# Which of the two gets the lower `row_number` is not defined, and can change between runs. So add another column to the order, as in `ORDER BY a DESC, b`, until no tie is left.
#
# ### Exercise 18.1: each rider's longest trip
#
# Today's answers are queries on `trips`. The checks run them on small tables of their own, with the same columns. The order of your result's rows never matters.
#
# Give one row for each rider, with the `rider_id`, `trip_id` and `distance_m` of their longest trip by distance. In a tie, take the trip that started first. A trip with a null distance counts as shorter than any other.

# %% exercise="longest_trips"
# %%sql longest_trips
# -- BEGIN SOLUTION
# WITH numbered AS (
#     SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC NULLS LAST, started_at) AS place
#     FROM trips
# )
# SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
# ORDER BY rider_id
# -- END SOLUTION

# %%
lesson.check("longest_trips")

# %% [markdown]
# ### Exercise 18.2: each station's best customers
#
# Each station gives a prize to the riders who started the most trips there. Give the winners, with the columns `station`, `rider_id`, `trips` (how many they started there) and `place`.
#
# Places 1 and 2 win. Riders with equally many trips share a place, as in a race: after two riders in place 1, the next is in place 3. Count first, in a step of its own. One `WITH` can name several steps, and each can read those before it: `WITH a AS (...), b AS (... FROM a)`.

# %% exercise="winners"
# %%sql winners
# -- BEGIN SOLUTION
# WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
# ranked AS (SELECT *, rank() OVER (PARTITION BY station ORDER BY trips DESC) AS place FROM counted)
# SELECT * FROM ranked WHERE place <= 2
# ORDER BY station, place, rider_id
# -- END SOLUTION

# %%
lesson.check("winners")

# %% [markdown]
# ## The row before
#
# Now for the manager's question. A second trip on the same day is only the ride home, so we count days. This view has one row for each rider on each day that they rode. `::date` cuts a time down to its date, in the database's time zone, which here is UTC.

# %%
# %%sql
# CREATE OR REPLACE VIEW rider_days AS
# SELECT rider_id, started_at::date AS day, count(*) AS trips FROM trips GROUP BY rider_id, day

# %% [markdown]
# `lag(day)` gives the `day` of the row before, in the window's order. One date minus another is a number of days.
#
# **Predict:** what should `days_away` be on rider 2's first day? What will it be?

# %%
# %%sql
# SELECT rider_id, day, day - lag(day) OVER (ORDER BY rider_id, day) AS days_away
# FROM rider_days ORDER BY rider_id, day LIMIT 7

# %% [markdown]
# It should be null, because rider 2 had never ridden before. But we gave no `PARTITION BY`, so the whole table is one partition, and the row before is rider 1's last day. There is no error, only a wrong number for every rider but the first.
#
# ![Within a partition, lag takes each value from the row above. The first row of each rider gets null, because lag does not cross into another partition.](figures/lag.svg)

# %%
# %%sql
# SELECT rider_id, day, day - lag(day) OVER (PARTITION BY rider_id ORDER BY day) AS days_away
# FROM rider_days ORDER BY rider_id, day LIMIT 7

# %% [markdown]
# Each rider now starts with a null. `lead` is the opposite of `lag`: it reads the row after. So the manager's answer is on each rider's first row, as the days until their next one. We save it as a view.

# %%
# %%sql
# CREATE OR REPLACE VIEW returns AS
# WITH steps AS (
#     SELECT rider_id, row_number() OVER w AS place, lead(day) OVER w - day AS days_to_return
#     FROM rider_days WINDOW w AS (PARTITION BY rider_id ORDER BY day)
# )
# SELECT rider_id, days_to_return FROM steps WHERE place = 1;
#
# SELECT count(*) AS riders, count(days_to_return) AS came_back FROM returns

# %% [markdown]
# `count` of a column leaves out its nulls, which here are the riders who have no second day. About six riders in ten came back.
#
# ### Exercise 18.3: how long were they away?
#
# A report covers the trips that started on or after 9 March 2026. Give one row for each of those trips, with its `trip_id` and `days_away`: its date minus the date of the same rider's previous trip.
#
# That is 0 if both are on the same day. It is null only for a rider's first trip ever: the previous trip may be from before 9 March. For rider 1, trip 13 should get 5. Use `trips`, because the check has no views.

# %% exercise="time_away"
# %%sql time_away
# -- BEGIN SOLUTION
# WITH compared AS (
#     SELECT *, started_at::date - lag(started_at::date) OVER (PARTITION BY rider_id ORDER BY started_at) AS days_away
#     FROM trips
# )
# SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
# ORDER BY trip_id
# -- END SOLUTION

# %%
lesson.check("time_away")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("18")

# %% [markdown]
# ## Running totals
#
# We know who came back, but not yet how soon. How many had returned after one day, after two, and so on? That is a **running total**: each row's value plus all those before it. `sum` gives one when its window has an `ORDER BY`. With an empty `OVER ()`, it adds up all the rows.

# %%
# %%sql --into curve
# WITH counted AS (SELECT days_to_return, count(*) AS riders FROM returns GROUP BY days_to_return)
# SELECT *, sum(riders) OVER (ORDER BY days_to_return) AS so_far, sum(riders) OVER () AS everyone
# FROM counted ORDER BY days_to_return LIMIT 14

# %% [markdown]
# `so_far` grows down the table, and `everyone` is the same in each row. One divided by the other is the share who are back. We draw 14 days, because even the newest riders have had that long to return. You can run the drawing code without studying it.

# %%
curve["per_cent"] = 100 * curve["so_far"] / curve["everyone"]
shown = curve.set_index("days_to_return")["per_cent"].reindex(range(15)).ffill().fillna(0)
finding = f"{shown[3]:.0f}% of new riders were back in 3 days, and {shown[14]:.0f}% in 14"
axes = shown.plot(marker="o", title=finding, ylim=(0, 100), xticks=range(15), grid=True, figsize=(7, 3.2))
axes.set(xlabel="Days since the first trip", ylabel="Riders who are back (%)")
lesson.show(axes.figure, alt=f"A line that rises quickly and then more slowly. {finding}.")

# %% [markdown]
# There is the manager's answer. More than half of those who come back do so within three days, and after that the line rises more slowly. So the fourth day may be a good time to send a reminder.
#
# ## Frames
#
# The rows that `sum` adds up for one row are that row's **frame**. Here is a running total of rider 1's seconds, in order of day.
#
# **Predict:** the first trip lasted 600 seconds. What is the total in its row?

# %%
# %%sql
# SELECT started_at, duration_s, sum(duration_s) OVER (ORDER BY started_at::date) AS so_far
# FROM trips WHERE rider_id = 1 ORDER BY started_at LIMIT 4

# %% [markdown]
# It is 2,700. Unless you say otherwise, the frame runs from the partition's first row to this row **and all that tie with it**. Three trips share a date, so they share a total. Ordering by `started_at` would remove the tie.
#
# You can also choose the frame. `ROWS BETWEEN 2 PRECEDING AND CURRENT ROW` is this row and the two before it. That gives a **moving total**. Let us use it for "trips in the last three days".
#
# **Predict:** rider 1 made no trips from 5 to 8 March. What will 9 March get?

# %%
# %%sql
# SELECT day, trips, sum(trips) OVER (ORDER BY day ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS in_3_days
# FROM rider_days WHERE rider_id = 1 ORDER BY day

# %% [markdown]
# It gets 3, and the truth is 1. A day with no trips has no row, so three rows can cover far more than three days. `RANGE` measures the frame by the values in the `ORDER BY` column. For dates it takes an **interval**, which is a length of time, such as `interval '2 days'`.
#
# ![For 9 March, a ROWS frame takes the rows of 3, 4 and 9 March. A RANGE frame takes the dates from 7 to 9 March, which have only one row.](figures/frames.svg)

# %%
# %%sql
# SELECT day, trips,
#        sum(trips) OVER (ORDER BY day RANGE BETWEEN interval '2 days' PRECEDING AND CURRENT ROW) AS in_3_days
# FROM rider_days WHERE rider_id = 1 ORDER BY day

# %% [markdown]
# Now 9 March has 1. Note that three days are this day and **two** before it.
#
# ### Exercise 18.4: a week at each station
#
# Give one row for each station on each day when a trip started there, with these columns:
#
# | Column | Holds |
# |---|---|
# | `station`, `day` | the station, and the date |
# | `in_7_days` | the number of its trips in the seven days that end with that day |
# | `so_far` | the number of all its trips up to the end of that day |

# %% exercise="station_weeks"
# %%sql station_weeks
# -- BEGIN SOLUTION
# WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
# SELECT station, day,
#        sum(trips) OVER (
#            PARTITION BY station ORDER BY day RANGE BETWEEN interval '6 days' PRECEDING AND CURRENT ROW
#        ) AS in_7_days,
#        sum(trips) OVER (PARTITION BY station ORDER BY day) AS so_far
# FROM daily
# ORDER BY station, day
# -- END SOLUTION

# %%
lesson.check("station_weeks")

# %% [markdown]
# ## Sessions
#
# On 2 March, rider 1 took a bike at 08:00, and another at 08:25. That was really one journey, with a stop. Events with only short pauses between them are called a **session**. Websites count visits in the same way.
#
# No column says which session a trip is in, so we make one. First we mark each trip that starts more than an hour after the previous one started. One time minus another is an interval.

# %%
# %%sql
# SELECT started_at, started_at - lag(started_at) OVER w AS pause,
#        CASE WHEN started_at - lag(started_at) OVER w <= interval '1 hour' THEN 0 ELSE 1 END AS is_new
# FROM trips WHERE rider_id = 1 WINDOW w AS (ORDER BY started_at) ORDER BY started_at LIMIT 4

# %% [markdown]
# The first trip's pause is null. A comparison with null is never true, so `CASE` goes to `ELSE`, and the trip starts a session, as it should.
#
# Then we take a running total of the marks. It rises by 1 where a session starts, and stays the same inside one. So it is the session's number. One window function cannot be inside another, so this takes a second step.
#
# ![Four trips have the marks 1, 0, 1 and 1. The running total of the marks is 1, 1, 2 and 3, so the first two trips are one session.](figures/sessions.svg)

# %%
# %%sql
# WITH marked AS (
#     SELECT started_at,
#            CASE WHEN started_at - lag(started_at) OVER w <= interval '1 hour' THEN 0 ELSE 1 END AS is_new
#     FROM trips WHERE rider_id = 1 WINDOW w AS (ORDER BY started_at)
# )
# SELECT *, sum(is_new) OVER (ORDER BY started_at) AS session FROM marked ORDER BY started_at LIMIT 4

# %% [markdown]
# The two morning trips share session 1. From here, an ordinary `GROUP BY` can describe each session.
#
# ### Exercise 18.5: journeys
#
# Our rule is unfair to a long trip, because it measures from start to start. The company's own rule is better. A trip continues a journey if it starts **30 minutes or less after the same rider's previous trip ended**. A trip ends at `started_at + duration_s * interval '1 second'`, and one rider's trips never overlap.
#
# Give one row for each journey of every rider, with `rider_id`, `began_at` (the start of its first trip) and `trips` (how many it has). Write one step at a time, and look at its rows before you add the next.

# %% exercise="journeys"
# %%sql journeys
# -- BEGIN SOLUTION
# WITH paused AS (
#     SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
#     FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
# ),
# numbered AS (
#     SELECT *, sum(CASE WHEN pause <= interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
#     FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
# )
# SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
# ORDER BY rider_id, began_at
# -- END SOLUTION

# %%
lesson.check("journeys")

# %% [markdown]
# ## Gaps and islands
#
# Rider 1 rode on three days in a row, stopped, and rode on two more. Each unbroken run of days is an **island**, with **gaps** between them. Interviewers call this kind of problem **gaps and islands**. The method for sessions solves it, but for days in a row there is a shorter way.
#
# Subtract each row's number from its date. `row_number` gives a `bigint`, and only an `integer` can be subtracted from a date, so we convert it.
#
# **Predict:** what do 2 March minus 1, 3 March minus 2 and 4 March minus 3 have in common?

# %%
# %%sql
# SELECT day, row_number() OVER w AS number, day - (row_number() OVER w)::integer AS island
# FROM rider_days WHERE rider_id = 1 WINDOW w AS (ORDER BY day) ORDER BY day

# %% [markdown]
# They are all 1 March. Inside an island, the date and the number both rise by 1, so their difference stays the same. After a gap, it jumps. The date in `island` means nothing by itself: it is only a label to group by.
#
# ![The days 2, 3 and 4 minus their row numbers all give 1. After a gap, the days 9 and 10 minus their row numbers both give 5.](figures/islands.svg)
#
# ### Exercise 18.6: the longest streak
#
# The company's app will show each rider their longest **streak**: the most days in a row on which they started a trip. Give one row for each rider, with `rider_id`, `first_day` (the date on which that streak began) and `days` (its length). Of equally long streaks, take the earliest.
#
# Use `trips`, in which a rider can have several rows on one day. Rider 1 should get 2 March and 3. Allow a quarter of an hour.

# %% exercise="streaks"
# %%sql streaks
# -- BEGIN SOLUTION
# WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
# labelled AS (
#     SELECT *, day - (row_number() OVER (PARTITION BY rider_id ORDER BY day))::integer AS island FROM ridden
# ),
# islands AS (SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island),
# numbered AS (SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
# SELECT rider_id, first_day, days FROM numbered WHERE place = 1
# ORDER BY rider_id
# -- END SOLUTION

# %%
lesson.check("streaks")

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `window functions are not allowed in WHERE`, or `column "place" does not exist` | `WHERE` comes before the windows | Make the column in a CTE, and filter in the next step |
# | `window function row_number requires an OVER clause` | The function has no window | Add `OVER (...)` |
# | `window function calls cannot be nested` | One window function is inside another | Give each a step of its own |
# | `operator does not exist: date - bigint` | `row_number` gives a `bigint` | Put it in brackets, and add `::integer` |
# | Too many nulls from `lag` | `WHERE` removed the earlier rows first | Filter in a later step |
# | A result that changes between runs | The window's order has a tie | Add a column to its `ORDER BY` |
#
# ## Recap
#
# 1. A **window function** adds a column and keeps every row. `PARTITION BY` makes the groups, and `ORDER BY` puts each in order.
# 2. Windows come after `WHERE`. To filter on one, use a **CTE**.
# 3. `row_number` keeps one row of each group, `rank` keeps ties, and `lag` and `lead` read a neighbour.
# 4. A **frame** is the rows that are added up. `ROWS` counts rows, and `RANGE` measures values.
# 5. For **sessions** and **islands**, make a label that stays the same inside each, and group by it.
#
# **An interview question.** A table has one row for each login, with a user and a time. How would you find the users who logged in on at least three days in a row?
#
# <details><summary>One good answer</summary>
#
# I would first ask in which time zone a day is counted. Then I would reduce the table to one row for each user and date, because two logins on one day would break the numbering. I would number each user's dates in order with `row_number`, and subtract that number from the date. The result is the same for days in a row, so I can group by the user and that result, and keep the groups with three rows or more. A user can have several such groups, so I would finish with `DISTINCT`.
#
# </details>
#
# **Next:** [lesson 19](19_making_queries_fast.ipynb), where the company has a year of trips, and its report has become slow.
