# %% [markdown]
# # Incident 7 · Last year's revenue changed
#
# > **From:** Amara, finance. **Sent:** Monday 2 February, 09:40
# >
# > In January I sent the board our revenue for 2025. Today I opened the same report to copy one number, and the total is much higher. Last year is over, so how can it earn more money? We raised our prices yesterday, but I was promised that old trips keep their old prices. The accounts are signed on Friday. Which total is true?
#
# Find the cause, fix the code so that it cannot happen again, and repair the data that it has damaged. The bike-hire company and its trips are invented.
#
# **Builds on** the lessons up to [20](../20_keeping_history.ipynb). **Takes** about 45 minutes. Running the notebook from the top sets up the incident again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_7")

# %% [markdown]
# ## The pipeline
#
# Each trip is on a plan, such as `student`, and each plan has a price for one trip. The table `prices` is a history table, with one row for each version of a plan's price. The report joins each trip to the price of its own day.
#
# ![The job change_price writes to the table prices. The view revenue joins prices to trips. The table reported is a copy of that view, saved in January.](figures/pipeline.svg)

# %%
# %%sql report --no-run
# SELECT to_char(t.started_at, 'YYYY-MM') AS month, round(sum(p.cents) / 100.0, 2) AS euros
# FROM trips AS t JOIN prices AS p ON p.plan = t.plan
#   AND t.started_at::date >= p.valid_from AND t.started_at::date < coalesce(p.valid_to, 'infinity')
# GROUP BY month

# %% [markdown]
# This job makes every change of price. It closes the old version and opens the new one, in one transaction. It has been in use for over a year, and nobody has edited it.

# %%
import logging

from sqlalchemy import text

logger = logging.getLogger("job")
engine = lesson.engine


# %%
def change_price(engine, plan, cents, day):
    values = {"plan": plan, "cents": cents, "day": day}
    with engine.begin() as connection:
        connection.execute(text("UPDATE prices SET valid_to = :day WHERE plan = :plan"), values)
        connection.execute(text("INSERT INTO prices VALUES (:plan, :cents, :day, NULL)"), values)
    logger.info("%s costs %s cents from %s", plan, cents, day)


# %% [markdown]
# Only one thing is done by hand. When a plan is withdrawn, somebody closes its last version, and the plan never returns. That happened to `summer` on 1 September.
#
# ## The evidence
#
# `stage` makes the tables, saves the report as the view `revenue`, and really runs `change_price` for each change since January 2025. It returns the log. Do not read its code yet: it knows what happened.

# %%
print(lesson.helpers.stage(lesson.api, engine, change_price, report))

# %% [markdown]
# Every change succeeded. Here are the first trips. The table holds those of 2025 only.

# %%
# %%sql
# SELECT * FROM trips ORDER BY trip_id LIMIT 3

# %% [markdown]
# Amara kept a copy of January's report, in the table `reported`. This is what she saw today.

# %%
import pandas as pd

both = """
    SELECT r.month, r.euros AS "In January", v.euros AS "Today"
    FROM reported AS r JOIN revenue AS v ON v.month = r.month
"""
months = pd.read_sql(both, engine, index_col="month").sort_index()
before, after = months.sum()
finding = f"The revenue of 2025 went from €{before:,.0f} to €{after:,.0f}"
axes = months.plot.bar(rot=45, title=finding, xlabel="", ylabel="Revenue (euros)", figsize=(7, 3.4))
axes.margins(y=0.3)  # room for the legend
lesson.show(axes.figure, alt=f"Two bars for each month. They are equal until June, and differ from July. {finding}.")

# %% [markdown]
# ## Investigate
#
# Answer these in the spare cells before you change anything.
#
# 1. Amara suspects that old trips now have the new prices. Does the chart agree with her?
# 2. The report adds up money. Does it add up the right number of trips?
# 3. Which plans are affected, and from which month? Three plans changed price yesterday. Are all three affected?
# 4. The job had changed prices before yesterday. Why did it do no harm then?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# ```sql
# %%sql
# SELECT t.plan, count(*) AS joined_rows, count(DISTINCT t.trip_id) AS trips
# FROM trips AS t JOIN prices AS p ON p.plan = t.plan
#   AND t.started_at::date >= p.valid_from AND t.started_at::date < coalesce(p.valid_to, 'infinity')
# GROUP BY t.plan ORDER BY t.plan
# ```
#
# Then compare this with the log:
#
# ```sql
# %%sql
# SELECT * FROM prices ORDER BY plan, valid_from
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
# Copy the job, and fix it as `safe_change(engine, plan, cents, day)`. `day` is a `datetime.date`, and is never before the start of the plan's latest version.
#
# - From `day` on, the plan costs `cents`. It may be a new plan.
# - Earlier days keep exactly the price that they had, and other plans do not change.
# - A second call for the same plan and day corrects that day's price, and adds no version.
# - If the table refuses the new price, the function raises an exception and leaves the table as it found it.


# %% exercise="safe_change"
def safe_change(engine, plan, cents, day):
    ### BEGIN SOLUTION
    close = "UPDATE prices SET valid_to = :day WHERE plan = :plan AND valid_to IS NULL AND valid_from < :day"
    upsert = """
        INSERT INTO prices VALUES (:plan, :cents, :day, NULL)
        ON CONFLICT (plan, valid_from) DO UPDATE SET cents = EXCLUDED.cents
    """
    with engine.begin() as connection:
        for statement in [close, upsert]:
            connection.execute(text(statement), {"plan": plan, "cents": cents, "day": day})
    ### END SOLUTION


# %%
lesson.check("safe_change")

# %% [markdown]
# ### Exercise 2: repair the data
#
# The fix protects the next change, but the report is still wrong. Write SQL that makes `prices` what it would be if the job had always been right. Use only what that table still holds, and keep all its rows.
#
# One table can be updated from a query: `UPDATE t SET x = q.x FROM (SELECT ...) AS q WHERE q.id = t.id`. The check uses other plans and dates, with a withdrawn plan among them. It runs your repair twice.

# %% exercise="repair_prices"
# %%sql repair_prices --no-run
# -- BEGIN SOLUTION
# UPDATE prices AS p SET valid_to = q.next_start
# FROM (
#     SELECT plan, valid_from, lead(valid_from) OVER (PARTITION BY plan ORDER BY valid_from) AS next_start FROM prices
# ) AS q
# WHERE q.plan = p.plan AND q.valid_from = p.valid_from AND q.next_start IS NOT NULL
# -- END SOLUTION

# %%
lesson.check("repair_prices")

# %% [markdown]
# ### Exercise 3: notice it next time
#
# Amara found this by luck. Write a quality test on `trips` and `prices`, to run before each report. It gives one column, `trip_id`, with one row for each trip that the report would not charge **exactly once**. The order does not matter.

# %% exercise="badly_priced"
# %%sql badly_priced
# -- BEGIN SOLUTION
# SELECT t.trip_id
# FROM trips AS t LEFT JOIN prices AS p ON p.plan = t.plan
#   AND t.started_at::date >= p.valid_from AND t.started_at::date < coalesce(p.valid_to, 'infinity')
# GROUP BY t.trip_id HAVING count(p.plan) <> 1
# ORDER BY t.trip_id
# -- END SOLUTION

# %%
lesson.check("badly_priced")

# %% [markdown]
# When all three are right, finish the repair: run your repair in a spare `%%sql` cell, and draw the chart again. Each month's two bars should now be equal, and your test should find no rows.
#
# ## Post-mortem
#
# Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** The job's `UPDATE` closed every version of the plan, and not only the open one. Yesterday it moved the end of the first `single` price from 1 July 2025 to 1 February 2026. So each such trip from July on matched two versions, and was charged both prices. The same happened to `student` from October. The new prices were never applied to old trips, and January's total is the true one.
#
# **Why nobody noticed.** At a plan's first change, its only version is the open one, so the statement does the right thing. The fault needs a second change, and yesterday's were the first of those. `electric` had its first change yesterday, and is still right. The primary key allowed the damage, because no two versions begin on the same day.
#
# **What would have caught it.** An exclusion constraint on the plan and the period would have refused yesterday's update. A test that each trip has exactly one price would have stopped the report, and so would comparing finished months with the saved copy. Test a history load with at least three versions of one thing.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 21](../21_dbt.ipynb) is about dbt, which runs such tests at every build.
