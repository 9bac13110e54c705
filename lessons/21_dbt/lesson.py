# %% [markdown]
# # 21 · dbt
#
# In lesson 11 you built a director's report from six SQL steps, and kept their order in a Python list. A year later there are forty steps, and five people who change them. One of them wants to rename a column. **Which steps will break, and how does the team keep them all right?**
#
# Many teams use **dbt**, a tool that runs SQL transformations in the right order and tests their results. We build lesson 11 again as a real dbt project. By the end you can:
#
# - write models, and let dbt work out their order,
# - stop bad data with tests,
# - update a large table without building all of it again,
# - keep the history of a table that its owner overwrites.
#
# **Builds on** [lesson 11](11_raw_to_report_in_sql.ipynb), watermarks from [lesson 09](09_when_the_source_changes.ipynb), and history from [lesson 20](20_keeping_history.ipynb). **Takes** two sittings, of about 50 minutes each, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live data
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("21")

# %% [markdown]
# dbt neither extracts nor loads. It starts from tables that are already in the database, so a helper fills bronze as we did in lesson 11. Kenya's universities are in two loads again, and **the company and its sign-ups are invented**.

# %%
lesson.helpers.load_bronze(lesson)
lesson.tables("bronze.universities", "bronze.countries", "bronze.signups")

# %% [markdown]
# ## A project is a folder of files
#
# A dbt **project** is a folder of text files, so a team can keep it in git. Ours is this lesson's folder, which `workbook lab` shows under `my-files`.
#
# Its settings are in **YAML**, a format for nested data. `name: value` is an entry of a dictionary, and indented lines belong to the line above them. Indent with spaces, never with tabs. The first file names the project, and turns off dbt's usage statistics.

# %%
# %%writefile dbt_project.yml
# name: signups
# profile: signups
# flags:
#   send_anonymous_usage_stats: false

# %% [markdown]
# The **profile** says where to build. Each of its outputs is a **target**: a database and a schema. We have one, `dev`. In a team, each person builds in a schema of their own, and only the nightly job builds in the one that the director reads.
#
# dbt works out whatever stands between `{{` and `}}`, in a template language called **Jinja**. Here it reads lesson 05's environment variables, so the file holds no password.

# %%
# %%writefile profiles.yml
# signups:
#   target: dev
#   outputs:
#     dev:
#       type: postgres
#       host: "{{ env_var('POSTGRES_HOST') }}"
#       port: "{{ env_var('POSTGRES_PORT') | int }}"
#       user: "{{ env_var('POSTGRES_USER') }}"
#       password: "{{ env_var('POSTGRES_PASSWORD') }}"
#       dbname: "{{ env_var('POSTGRES_DB') }}"
#       schema: dev

# %% [markdown]
# A table that dbt reads but does not make is a **source**. We declare ours once, as a group called `bronze`. In YAML, `-` starts an item of a list. The last two tables are for the end of the lesson.

# %%
# %%writefile models/sources.yml
# sources:
#   - name: bronze
#     schema: bronze
#     tables:
#       - name: universities
#       - name: countries
#       - name: signups
#       - name: budgets
#       - name: accounts

# %% [markdown]
# ## A model is one SELECT
#
# A **model** is a file in `models/` that holds one `SELECT`, with no `CREATE` and no `;`. Here is lesson 11's `silver.universities`. dbt's users call a silver table a **staging model**, and begin its name with `stg_`. `source` takes the group and the table.

# %%
# %%writefile models/stg_universities.sql
# SELECT DISTINCT ON (domains[1]) domains[1] AS main_domain, name, alpha_two_code AS country_code
# FROM {{ source('bronze', 'universities') }}
# ORDER BY domains[1], load_number DESC

# %% [markdown]
# In a terminal you would now type `dbt run`. Our function `dbt` gives the same words to the same program, and prints the main lines of its output. `--select` chooses which models to run. The first command takes a few seconds.

# %%
dbt = lesson.helpers.dbt
dbt("run --select stg_universities")

# %% [markdown]
# dbt made the schema `dev`, and in it a view with the file's name. PostgreSQL knows nothing of Jinja, so dbt first **compiles** the model into plain SQL. Read that SQL whenever a model surprises you. We show the database's name as `your_database`.

# %%
dbt("compile --select stg_universities")

# %% [markdown]
# The call of `source` has become a table's full name. If bronze ever moves to another schema, we change one line in `sources.yml`, and no model.
#
# ### Exercise 21.1: a staging model
#
# Write the model `stg_countries`, on the source `countries`. It has one row for each country, from the newest load that holds it, with these columns:
#
# - `code`, `name` and `region`, as they are,
# - `population`, as a `bigint`, with null in place of 0.
#
# To try it, use `dbt("run --select stg_countries")`. Each of today's checks copies your file into a small project of its own, with the same names but other rows and **other schemas**.

# %% exercise="models/stg_countries.sql"
# %%writefile models/stg_countries.sql
# -- BEGIN SOLUTION
# SELECT DISTINCT ON (code) code, name, region, NULLIF(population::bigint, 0) AS population
# FROM {{ source('bronze', 'countries') }}
# ORDER BY code, load_number DESC
# -- END SOLUTION

# %%
lesson.check("models/stg_countries.sql")

# %% [markdown]
# ## Who comes first?
#
# We add two more models. The first gives the sign-ups their types, and keeps the newest row for each university and day.

# %%
# %%writefile models/stg_signups.sql
# SELECT DISTINCT ON (main_domain, day) main_domain, day::date AS day, students::integer AS students, load_number
# FROM {{ source('bronze', 'signups') }}
# ORDER BY main_domain, day, load_number DESC

# %% [markdown]
# The second is the fact table. A gold table like this is called a **mart**. `config` sets its **materialisation**: what the model becomes in the database. A view, the default, runs its query at each read. A table is worked out once in each run, so it is faster to read. `USING (x)` joins on a column that has the same name on both sides.

# %%
# %%writefile models/fact_signup.sql
# {{ config(materialized='table') }}
# SELECT s.main_domain, u.country_code, s.day, s.students, s.load_number
# FROM dev.stg_signups AS s
# JOIN dev.stg_universities AS u USING (main_domain)

# %% [markdown]
# **Predict:** we name the two new models in the right order. Will both be built?

# %%
dbt("run --select stg_signups fact_signup")

# %% [markdown]
# No. dbt ignores the order of our words, and it does not look for tables in our SQL. So it saw no link between the two, and began with the fact table. A second try would work, because the view now exists. That hides the fault until a colleague builds in an empty schema.
#
# The fix is **`ref`**. It gives the full name of another model, in whichever schema you are building. It also tells dbt that the other model comes first.

# %%
# %%writefile models/fact_signup.sql
# {{ config(materialized='table') }}
# SELECT s.main_domain, u.country_code, s.day, s.students, s.load_number
# FROM {{ ref('stg_signups') }} AS s
# JOIN {{ ref('stg_universities') }} AS u USING (main_domain)

# %% [markdown]
# From every `ref` and `source`, dbt makes a graph of which table is made from which: the project's **lineage**. It is a DAG, like those of lesson 14, but nobody writes its arrows by hand.
#
# ![Three sources each feed one staging model. stg_signups and stg_universities feed fact_signup. fact_signup and stg_countries feed by_region, which is your next exercise.](figures/lineage.svg)
#
# A `+` before a name selects that model and all that it needs.

# %%
dbt("run --select +fact_signup")

# %% [markdown]
# Now the fact table comes last. A `+` after a name selects all that depends on it, and `dbt ls` lists a selection without running it. That answers our colleague's question: what could break if a column of `bronze.signups` is renamed?

# %%
dbt("ls --select source:bronze.signups+ --resource-type model")

# %% [markdown]
# Only these models need a look. With forty models, the command is the same.
#
# ### Exercise 21.2: a mart
#
# Write the model `by_region`, on the models `stg_countries` and `fact_signup`. It must become a **table**, with one row for every region in `stg_countries`:
#
# | Column | Holds |
# |---|---|
# | `region` | the region |
# | `students` | all the sign-ups in its countries; 0 if none |
# | `population` | the people of all its countries, with or without sign-ups |
#
# Remember lesson 11's rule: add up a number only at its own grain. To try it, use `dbt("run --select +by_region")`, and read `dev.by_region` in a `%%sql` cell.

# %% exercise="models/by_region.sql"
# %%writefile models/by_region.sql
# -- BEGIN SOLUTION
# {{ config(materialized='table') }}
# WITH totals AS (
#     SELECT country_code, sum(students) AS students FROM {{ ref('fact_signup') }} GROUP BY country_code
# )
# SELECT c.region, coalesce(sum(t.students), 0) AS students, sum(c.population) AS population
# FROM {{ ref('stg_countries') }} AS c
# LEFT JOIN totals AS t ON t.country_code = c.code
# GROUP BY c.region
# -- END SOLUTION

# %%
lesson.check("models/by_region.sql")

# %% [markdown]
# ## Tests beside the models
#
# Our models have no keys or constraints. In dbt you usually write such rules as **data tests**: lesson 11's queries that pass when they find no rows. Four are so common that you only name them.
#
# | Test | Finds |
# |---|---|
# | `not_null` | a null |
# | `unique` | a value that occurs more than once |
# | `accepted_values` | a value that is not in your list |
# | `relationships` | a value that is not in another model, as a foreign key would |
#
# The last three all ignore nulls. In YAML, `[a, b]` is a list on one line.

# %%
# %%writefile models/staging.yml
# models:
#   - name: stg_universities
#     description: One row for each university, from its newest load.
#     columns:
#       - name: main_domain
#         data_tests: [unique, not_null]
#   - name: stg_signups
#     columns:
#       - name: main_domain
#         data_tests:
#           - relationships:
#               arguments:
#                 to: ref('stg_universities')
#                 field: main_domain

# %% [markdown]
# As in lesson 11, a late load brings 40 students from a made-up college that is not in our list. The `JOIN` in `fact_signup` would drop them with no warning.

# %%
# %%sql
# INSERT INTO bronze.signups VALUES ('wessex.example', '2026-03-01', '40', 2)

# %% [markdown]
# `dbt run` runs no tests. **`dbt build`** runs the models and their tests together, in the order of the graph.
#
# **Predict:** one test will fail. What happens to `fact_signup`?

# %%
dbt("build --select +fact_signup")

# %% [markdown]
# It is skipped, so the director still sees the last good table. A failed test stops every model that comes after it.
#
# There is one difference from lesson 11, whose rebuild was a single transaction. dbt commits each model **before** it tests it. The bad row is in `stg_signups` now, and a bad mart would be visible too. So test early in the graph, where the data comes in.
#
# ![The two staging models are built and committed. Their relationships test fails. fact_signup is skipped, and keeps its old rows.](figures/build.svg)
#
# The college arrives in the next load of universities, and we build again.

# %%
# %%sql
# INSERT INTO bronze.universities VALUES ('Wessex College', 'GB', ARRAY['wessex.example'], 3)

# %%
dbt("build --select +fact_signup")

# %% [markdown]
# All three tests pass, and the fact table has one more row: the 40 students are in.
#
# ### Exercise 21.3: write the rules down
#
# Write a YAML file like `staging.yml`, with tests that fail if any of these rules is broken:
#
# - In `stg_countries`, every row has a `code`, and no code occurs twice.
# - In `fact_signup`, every row has a `country_code`, which is a `code` in `stg_countries`.
#
# The check tries your tests on good data, where they must pass, and then on data that breaks each rule. dbt reads the whole project before every command, so a faulty file stops all of them. If later cells name your file in an error, fix it or empty it.

# %% exercise="models/countries.yml"
# %%writefile models/countries.yml
# ### BEGIN SOLUTION
# models:
#   - name: stg_countries
#     columns:
#       - name: code
#         data_tests: [unique, not_null]
#   - name: fact_signup
#     columns:
#       - name: country_code
#         data_tests:
#           - not_null
#           - relationships:
#               arguments:
#                 to: ref('stg_countries')
#                 field: code
# ### END SOLUTION

# %%
lesson.check("models/countries.yml")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("21")

# %% [markdown]
# ## Only the new rows
#
# Each run makes `fact_signup` again from nothing. That is simple and always right, so keep it for as long as you can. But with years of rows, it may take hours.
#
# An **incremental model** is built in full once. After that, dbt adds your query's rows to the table that is already there. The lines between `{% if is_incremental() %}` and `{% endif %}` are used only in those later runs, and `{{ this }}` is the model's own table. Here is the obvious filter: the days after the last one that we have.

# %%
# %%writefile models/fact_signup.sql
# {{ config(materialized='incremental') }}
# SELECT s.main_domain, u.country_code, s.day, s.students, s.load_number
# FROM {{ ref('stg_signups') }} AS s
# JOIN {{ ref('stg_universities') }} AS u USING (main_domain)
# {% if is_incremental() %}
# WHERE s.day > (SELECT max(day) FROM {{ this }})
# {% endif %}

# %% [markdown]
# `--full-refresh` builds an incremental model in full, which gives us a clean start. The `DELETE` is only for readers who have been here before: it removes the loads that the next cells add.

# %%
# %%sql
# DELETE FROM bronze.signups WHERE load_number > 2

# %%
dbt("run --select fact_signup --full-refresh")

# %% [markdown]
# Load 3 brings a new day, 8 March, which we copy from the day before. It also corrects 5 March, when each university's count was 3 too low.

# %%
# %%sql
# INSERT INTO bronze.signups
# SELECT main_domain, '2026-03-08', students, 3 FROM dev.stg_signups WHERE day = '2026-03-07'
# UNION ALL
# SELECT main_domain, '2026-03-05', students + 3, 3 FROM dev.stg_signups WHERE day = '2026-03-05'

# %% [markdown]
# **Predict:** how many of those rows will the next run add?

# %%
dbt("run --select fact_signup")

# %% [markdown]
# Only half of them: the last number in `INSERT 0 374` counts the rows. And dbt reports success. `stg_signups` is a view, so it is always up to date. We compare the two, day by day. You can run the drawing code without studying it.

# %%
import pandas as pd

query = """SELECT extract(day FROM day)::integer AS march, sum(s.students) AS staging, sum(f.students) AS fact
FROM dev.stg_signups AS s LEFT JOIN dev.fact_signup AS f USING (main_domain, day) GROUP BY day ORDER BY day"""
totals = pd.read_sql(query, lesson.engine, index_col="march")

# %%
finding = f"The fact table lacks {totals['staging'].sum() - totals['fact'].sum():,} students, all on 5 March"
axes = totals.set_axis(["stg_signups", "fact_signup"], axis=1).plot.bar(rot=0, figsize=(8, 3.4))
axes.set(title=finding, xlabel="Day of March 2026", ylabel="Students signed up (invented)")
lesson.show(axes.figure, alt=f"Bars of sign-ups by day, in staging and in the fact table. {finding}.")

# %% [markdown]
# The correction is for an old day, so our filter will never let it through. A full rebuild cannot make this mistake, but an incremental model can, so it needs a test of its own. Any `SELECT` in the folder `tests/` is a data test. This one finds rows of staging that the fact table lacks.

# %%
# %%writefile tests/no_signup_is_lost.sql
# SELECT main_domain, day, students FROM {{ ref('stg_signups') }}
# EXCEPT
# SELECT main_domain, day, students FROM {{ ref('fact_signup') }}

# %% [markdown]
# The model needs two changes. Its watermark must say when a row **arrived**, and not which day it is about: that is `load_number`. And a corrected row must replace the old one. With a `unique_key`, dbt deletes the rows that have the same key as a new row, and then inserts, which has the effect of an upsert.
#
# ![Load 3 holds a correction for 5 March and a new row for 8 March. A filter on the day takes only 8 March. A filter on the load number takes both, and the unique key replaces the old row for 5 March.](figures/incremental.svg)
#
# The `max` of an empty table is null, and nothing is greater than null. `coalesce` guards against that.

# %%
# %%writefile models/fact_signup.sql
# {{ config(materialized='incremental', unique_key=['main_domain', 'day']) }}
# SELECT s.main_domain, u.country_code, s.day, s.students, s.load_number
# FROM {{ ref('stg_signups') }} AS s
# JOIN {{ ref('stg_universities') }} AS u USING (main_domain)
# {% if is_incremental() %}
# WHERE s.load_number > (SELECT coalesce(max(load_number), 0) FROM {{ this }})
# {% endif %}

# %% [markdown]
# **Predict:** the model is right now. Will the test pass?

# %%
dbt("run --select fact_signup")
dbt("test --select no_signup_is_lost")

# %% [markdown]
# No. The table already holds a row of load 3, so the watermark has moved past the correction. **A change to an incremental model does not repair its old rows.** After such a change, do one full refresh.

# %%
dbt("run --select fact_signup --full-refresh")

# %% [markdown]
# Now for the real proof. Load 4 corrects one university on 2 March, and we do an ordinary run.

# %%
# %%sql
# INSERT INTO bronze.signups VALUES ('ucd.ie', '2026-03-02', '25', 4)

# %%
dbt("run --select fact_signup")
dbt("test --select no_signup_is_lost")

# %% [markdown]
# `INSERT 0 1` says that dbt wrote one row, and the two tables agree.
#
# ### Exercise 21.4: totals that stay right
#
# Write the incremental model `daily_totals`, on `stg_signups`. It has one row for each day, with the columns `day`, `students` (that day's total) and `load_number` (the highest among that day's rows).
#
# - After each run, every total is right, even if a load corrected just one university on an old day.
# - A later run writes only the days that have a row from a newer load than any in the table.
# - If the table is empty, a run fills it.
#
# Think about which rows you must add up when only one of a day's rows is new. `WHERE x IN (SELECT ...)` keeps the rows whose `x` is among a query's results. Allow a quarter of an hour.

# %% exercise="models/daily_totals.sql"
# %%writefile models/daily_totals.sql
# -- BEGIN SOLUTION
# {{ config(materialized='incremental', unique_key='day') }}
# SELECT day, sum(students) AS students, max(load_number) AS load_number
# FROM {{ ref('stg_signups') }}
# {% if is_incremental() %}
# WHERE day IN (
#     SELECT day FROM {{ ref('stg_signups') }}
#     WHERE load_number > (SELECT coalesce(max(load_number), 0) FROM {{ this }})
# )
# {% endif %}
# GROUP BY day
# -- END SOLUTION

# %%
lesson.check("models/daily_totals.sql")

# %% [markdown]
# ## History, without writing the MERGE
#
# The company's own systems overwrite `bronze.budgets`, which holds each country's daily advertising budget. When a budget changes, the old figure is gone, and no model can bring it back. Here is today's table. The first two statements let you run this part again.

# %%
# %%sql
# DROP TABLE IF EXISTS dev.budget_history;
# DELETE FROM bronze.budgets;
# INSERT INTO bronze.budgets VALUES ('IE', 100), ('KE', 100), ('NZ', 100)

# %% [markdown]
# In lesson 20 you kept the history of such a table by hand: a slowly changing dimension of type 2. dbt calls it a **snapshot**, and writes the SQL for you. `unique_key` identifies a thing. With the `check` strategy, a thing gets a new version when one of its `check_cols` changes.

# %%
# %%writefile snapshots/budget_history.yml
# snapshots:
#   - name: budget_history
#     relation: source('bronze', 'budgets')
#     config:
#       unique_key: country_code
#       strategy: check
#       check_cols: [pounds]

# %%
dbt("snapshot --select budget_history")

# %% [markdown]
# Overnight, Kenya's budget rises, and New Zealand's is deleted. We take a second snapshot.

# %%
# %%sql
# UPDATE bronze.budgets SET pounds = 250 WHERE country_code = 'KE';
# DELETE FROM bronze.budgets WHERE country_code = 'NZ'

# %%
dbt("snapshot --select budget_history")

# %% [markdown]
# Each version has a period, from `dbt_valid_from` to `dbt_valid_to`. The current version's end is null.
#
# **Predict:** which rows are current?

# %%
# %%sql
# SELECT country_code, pounds, dbt_valid_to IS NULL AS is_current
# FROM dev.budget_history ORDER BY country_code, dbt_valid_from

# %% [markdown]
# Kenya has an old version and a current one, as it should. But New Zealand is still current, because by default dbt ignores a row that disappears. The setting `hard_deletes: invalidate` ends its period.
#
# With this strategy, the times say when dbt saw a change, and not when it happened. A value that comes and goes between two runs is never seen. And unlike a model, **a snapshot cannot be built again**, so keep a backup of it.
#
# ### Exercise 21.5: the history of the accounts
#
# The source `accounts` has one row for each university that is a customer: `main_domain`, `plan`, `seats` and `checked_at`. The last column changes every night, even when nothing else does. Write the snapshot `account_history`:
#
# - A university gets a new version when its `plan` or its `seats` change, and at no other time.
# - When its row is deleted, its last version ends, and no version is added.

# %% exercise="snapshots/account_history.yml"
# %%writefile snapshots/account_history.yml
# ### BEGIN SOLUTION
# snapshots:
#   - name: account_history
#     relation: source('bronze', 'accounts')
#     config:
#       unique_key: main_domain
#       strategy: check
#       check_cols: [plan, seats]
#       hard_deletes: invalidate
# ### END SOLUTION

# %%
lesson.check("snapshots/account_history.yml")

# %% [markdown]
# When all five answers are right, try `dbt("build")`. With no selection it runs every model, test and snapshot, in order. That one command is the team's nightly job.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `relation "dev.stg_signups" does not exist` | A model that this one needs is not built yet | Use `ref`, and select with a `+` before the name |
# | `depends on a node named ... which was not found` | A `ref` names no model | Give the file's name, in quotes, without `.sql` |
# | `syntax error at or near ";"` | dbt puts your query inside a statement of its own | Remove the `;` |
# | `syntax error at or near ")"`, in an exercise's model | The file still holds only a comment | Do the exercise, or leave it out with `--select` |
# | `Syntax error near line`, in a YAML file | A line is wrongly indented, or lacks its `:` | Line it up with the example |
# | `Env var required but not provided` | The profile reads a variable that is not set | In a terminal, set the five `POSTGRES_` variables |
# | Old rows stay wrong after you fix a model | It is incremental | Run it once with `--full-refresh` |
#
# ## Recap
#
# 1. A **model** is one `SELECT`. Name its inputs only with **`ref`** and **`source`**, and dbt knows the order and the lineage.
# 2. **`dbt build`** tests as it goes. A failed test stops the later models, but undoes nothing.
# 3. An **incremental model** needs a watermark on arrival, a key, and a test against its input.
# 4. A **snapshot** keeps the history of a table that is overwritten.
#
# **An interview question.** When would you make a dbt model incremental, and what can go wrong?
#
# <details><summary>One good answer</summary>
#
# Only when a full rebuild has become too slow or too costly, because a rebuild is always right. A filter on the event's date misses late rows and corrections, so I filter on when a row was loaded. Without a unique key, a corrected row appears twice. Deleted rows, changes in a joined table and changes to the model's own SQL do not reach the old rows. So I test the model against its input, and do a full refresh after a change.
#
# </details>
#
# **Next:** [lesson 22](22_files_as_tables.ipynb), where the history no longer fits in the database.
