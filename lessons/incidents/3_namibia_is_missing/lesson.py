# %% [markdown]
# # Incident 3 · Namibia is missing
#
# > **From:** Ruth, admissions. **Sent:** Monday, 09:40
# >
# > Our agent in Windhoek has called to ask why we never answer her students. I told her that we have had no applications from Namibia, because it is not in the report at all. She says that they apply every week. The portal's people say that they send us everything, and your log says that everything was loaded. Could you look? Do be careful with the table: we have been typing our decisions into it.
#
# An **incident** is a fault in a pipeline that people already depend on. You have three things to do: find the cause, fix the code so that it cannot happen again, and repair the data that it has damaged.
#
# **Builds on** the lessons up to [04](../04_track_the_iss.ipynb). **Takes** about half an hour. Running the notebook from the top sets the incident up again, so you cannot do any lasting harm.

# %% tags=["parameters"]
source = "practice"  # an incident has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
weeks = 4  # how long the job has been running, from 2 to 20

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("incident_3")

# %% [markdown]
# ## The pipeline
#
# Students apply on a web portal, which sends the office one CSV file a week. Each line has the application's number, the two-letter code of the student's country, and how they will pay. Students may leave the last two blank. The job adds each file to the table `applications`.
#
# ![The portal's weekly files go through weekly_job into the table applications, which the staff also edit. The report joins that table to countries.](figures/pipeline.svg)

# %%
import logging

import pandas as pd

logger = logging.getLogger("job")
engine = lesson.engine


# %%
def read_week(path):
    # All as text, so that the application numbers keep their zeros.
    return pd.read_csv(path, dtype="str")


def weekly_job(engine, path):
    rows = read_week(path)
    rows.to_sql("applications", engine, if_exists="append", index=False)
    logger.info("Loaded all %s rows of %s", len(rows), path.name)


# %% [markdown]
# ## The evidence
#
# `stage` plays the portal and the office. It really runs `weekly_job` on each week's file, and returns the log and a list of the files. Do not read its code yet: it knows what happened.

# %%
log, paths = lesson.helpers.stage(lesson.api, engine, weekly_job, weeks)
print(log)

# %% [markdown]
# No warnings, and no rows refused. The table has one more column than the files, `decision`, which the staff fill in by hand. They also correct a value when a student asks, and type in the few applications that come by post. SQL calls a missing value `NULL`, and `WHERE decision IS NULL` finds the rows that have one in that column.

# %%
# %%sql
# SELECT * FROM applications ORDER BY application LIMIT 5

# %% [markdown]
# Ruth's report joins that table to a second one, `countries`, to get the names. SQL's `JOIN ... ON` is lesson 02's inner `merge`. The office recruits in six countries of southern Africa.

# %%
# %%sql
# SELECT countries.name, count(*) AS applications
# FROM applications JOIN countries ON countries.code = applications.code
# GROUP BY countries.name ORDER BY countries.name

# %% [markdown]
# Five countries. Ruth is right, and so far the log seems to be right too.
#
# ## Investigate
#
# Follow the data from the report back to its source, and find the last place where Namibia can be seen.
#
# 1. Is Namibia in `countries`? Under which code?
# 2. Does the report add up to the number of rows in `applications`? What do the others have in common?
# 3. Pick a few of those rows. What does the portal's file say about them? Look at the file itself, with `print(paths[0].read_text(encoding="utf-8"))`. Are they all from Namibia?
# 4. Is `code` the only column in which the table and the file disagree?
#
# <details><summary>Queries to try, if you are stuck</summary>
#
# Put each in a cell whose first line is `%%sql`.
#
# ```sql
# SELECT * FROM countries WHERE name = 'Namibia'
# ```
#
# ```sql
# SELECT code, count(*) FROM applications GROUP BY code ORDER BY code
# ```
#
# Compare these rows with the first lines of the first file:
#
# ```sql
# SELECT * FROM applications WHERE code IS NULL OR funding IS NULL ORDER BY application LIMIT 10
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
# Copy `read_week`, and fix it as `read_faithfully(path)`. It returns a table that says just what the file says: every value is there unchanged, as text, and a value is missing where, and only where, the student left a blank.
#
# The check uses another week's file, with the same three columns and some answers that you have not seen.


# %% exercise="read_faithfully"
def read_faithfully(path):
    ### BEGIN SOLUTION
    return pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""])
    ### END SOLUTION


# %%
lesson.check("read_faithfully")

# %% [markdown]
# ### Exercise 2: repair the data
#
# The fix protects next week, but the students who have already applied are still waiting. Write `repair_applications(engine, paths)`, where `paths` lists the portal's files. Afterwards, in the table `applications`:
#
# - each missing `code` or `funding` has the value that the files give it, and stays missing if they give none,
# - everything else is as it was: the same four columns, the same rows, and all of the staff's work.
#
# You may read the whole table, change it in pandas, and write it back with `if_exists="replace"`. Two tools are new. `pd.concat(tables)` stacks a list of tables into one. `table["a"].fillna(table["b"])` gives column `a` with its missing values taken from column `b`.


# %% exercise="repair_applications"
def repair_applications(engine, paths):
    ### BEGIN SOLUTION
    sent = pd.concat([pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""]) for path in paths])
    sent = sent.rename(columns={"code": "sent_code", "funding": "sent_funding"})
    table = pd.read_sql("SELECT * FROM applications", engine)
    table = table.merge(sent, on="application", how="left", validate="one_to_one")
    table["code"] = table["code"].fillna(table["sent_code"])
    table["funding"] = table["funding"].fillna(table["sent_funding"])
    table = table[["application", "code", "funding", "decision"]]
    table.to_sql("applications", engine, if_exists="replace", index=False)
    ### END SOLUTION


# %%
lesson.check("repair_applications")

# %% [markdown]
# When both are right, finish the job: run `repair_applications(engine, paths)` in a spare cell, and then the report again. How many students from Namibia are waiting for an answer?
#
# ## Post-mortem
#
# A **post-mortem** is the note that a team writes after an incident, to learn from it and not to blame anyone. Write three sentences of your own first: the cause, why nobody noticed, and what would have caught it.

# %% [markdown] tags=["not-in-handout"]
# <details><summary>Compare it with ours</summary>
#
# **Cause.** `read_csv` takes certain words for "missing", and `dtype="str"` does not stop it. Namibia's code, `NA`, is one of them. So is `None`, which is what students with no funding choose. Both were stored as missing values, and the report's join then dropped every row with no code.
#
# **Why nobody noticed.** No row was lost in the load, so the counts in the log were true. Some students really do leave blanks, so missing values looked normal. And a report cannot show you a line that is not there. Nobody had complained about `funding` yet, though it hid just the students who most need a scholarship.
#
# **What would have caught it.** Checking that the report adds up to the rows of the table, or a left join with a line for "unknown country". The repair was possible only because the raw files had been kept: in the table, Namibia and a blank had become the same thing.
#
# </details>

# %% [markdown]
# **Back to the lessons:** [lesson 05](../05_load_into_postgres.ipynb) takes more care over tables than `replace` does.
