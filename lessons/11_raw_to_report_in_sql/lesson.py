# %% [markdown]
# # 11 · From raw to report in SQL
#
# A software company gives its product free to students who sign up with a university e-mail address, and has been advertising in six countries. Its director asks: **where is it popular?** The sign-ups name no country, so the answer needs three sources. She will ask every month, each time in a slightly different way.
#
# So far we have mostly transformed data in Python and then loaded it. Here we load it first and transform it inside the database: the ELT of [lesson 00](00_start_here.ipynb). By the end you can:
#
# - arrange tables in three layers, from raw to ready,
# - say what one row of a table stands for, and build a fact table with two dimensions,
# - keep bad rows out with constraints and quality tests,
# - rebuild everything from the raw data, in one step.
#
# **Builds on** schemas and transactions from [lesson 05](05_load_into_postgres.ipynb), keys from [lesson 08](08_safe_to_run_twice.ipynb), and the countries API from [lesson 09](09_when_the_source_changes.ipynb). `GROUP BY` and `JOIN` get a reminder, and new SQL is explained on the way. **Takes** two sittings, of about 70 and 55 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real services, and needs a key as in lesson 09
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
days = 7  # how many days of sign-ups to invent

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("11")

# %% [markdown]
# Most of today's cells are SQL. Where Python has to run SQL, two small functions save typing. `query` returns the result of a `SELECT` as a DataFrame. `run` is for statements that change something, and commits them.

# %%
import pandas as pd
from sqlalchemy import ARRAY, Text, text


def query(sql):
    return pd.read_sql(text(sql), lesson.engine)


def run(sql):
    with lesson.engine.begin() as connection:
        connection.execute(text(sql))


# %% [markdown]
# ## Three layers
#
# Data teams commonly keep three layers of tables, each made from the one before. We give each a schema. `CASCADE` drops whatever an earlier run of this notebook left in them.
#
# | Layer | Holds | Rule |
# |---|---|---|
# | **Bronze** | What the source sent, mistakes included | Add to it, and never correct it. (In lesson 05 we kept only the latest load.) |
# | **Silver** | The same things, with types, and each only once | Made from bronze alone |
# | **Gold** | Tables shaped for people's questions | Made from silver alone |
#
# ![Python loads three sources into bronze. SQL makes silver from bronze, and gold from silver. Silver and gold can be rebuilt at any time.](figures/layers.svg)

# %%
# %%sql
# DROP SCHEMA IF EXISTS bronze, silver, gold CASCADE;
# CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold

# %% [markdown]
# Bronze is the layer that lesson 05 kept in a schema called `raw`, and is the only layer that Python fills. We append the fields that we need, uncorrected, and note which load each row came in. As in that lesson, `domains` is an array. Load 1 is the whole world. Load 2 is Kenya again, because somebody wanted to be sure.

# %%
import requests


def load_universities(records, load_number):
    frame = pd.DataFrame(records, columns=["name", "alpha_two_code", "domains"]).assign(load_number=load_number)
    types = {"domains": ARRAY(Text)}
    frame.to_sql("universities", lesson.engine, schema="bronze", if_exists="append", index=False, dtype=types)


for load_number, params in [(1, {}), (2, {"country": "Kenya"})]:
    response = requests.get(lesson.url("universities"), params=params, timeout=30)
    response.raise_for_status()
    load_universities(response.json(), load_number)

# %% [markdown]
# The countries come in three pages, with the API key from the environment, as in lesson 09. `assert` raises an error if what follows it is false.

# %%
import os

if source == "practice":
    os.environ["RESTCOUNTRIES_API_KEY"] = lesson.api.key
headers = {"Authorization": f"Bearer {os.environ['RESTCOUNTRIES_API_KEY']}"}
records = []
for offset in [0, 100, 200]:
    params = {"limit": 100, "offset": offset}
    response = requests.get(lesson.url("countries_v5"), params=params, headers=headers, timeout=10)
    response.raise_for_status()
    records += response.json()["data"]["objects"]
assert len(records) == response.json()["data"]["meta"]["total"]

# %% [markdown]
# We store every field as text, so that no odd value can make the load fail. `to_sql` returns the number of rows that it loaded.

# %%
names = {"codes.alpha_2": "code", "names.common": "name"}
frame = pd.json_normalize(records).rename(columns=names)[["code", "name", "region", "subregion", "population"]]
frame.astype("str").assign(load_number=1).to_sql("countries", lesson.engine, schema="bronze", index=False)

# %% [markdown]
# Look at Antarctica's subregion: it is an empty text, where a null would be more honest. Bronze does not correct it.

# %%
# %%sql
# SELECT * FROM bronze.countries WHERE code IN ('AQ', 'KE') ORDER BY code

# %% [markdown]
# The third source is the company's own: how many students signed up from each university on each day. **The company and its sign-ups are invented**, so we use random numbers. Our universities have no id, so we identify each by its first domain, `domains[1]`: SQL counts from 1.

# %%
import random

dice = random.Random(11)  # the same numbers on every run
advertised = query("""
    SELECT domains[1] AS main_domain FROM bronze.universities
    WHERE alpha_two_code IN ('GB', 'IE', 'KE', 'NG', 'NZ', 'ZA')
""")
dates = pd.date_range("2026-03-01", periods=days).strftime("%Y-%m-%d")
invented = [(domain, day, dice.randint(0, 9)) for day in dates for domain in sorted(set(advertised["main_domain"]))]

# %% [markdown]
# They go into bronze like the rest: as text, with the number of their load. A row has a domain, but no name and no country.


# %%
def load_signups(rows, load_number):
    frame = pd.DataFrame(rows, columns=["main_domain", "day", "students"]).astype("str").assign(load_number=load_number)
    frame.to_sql("signups", lesson.engine, schema="bronze", if_exists="append", index=False)


load_signups(invented, 1)

# %%
# %%sql
# SELECT * FROM bronze.signups WHERE main_domain = 'ucd.ie' ORDER BY day LIMIT 3

# %% [markdown]
# ### Why not report from bronze?
#
# Everything has arrived, so let us try an easy question. Remember that `GROUP BY` gives one row for each group, and `count(*)` counts a group's rows.
#
# **Predict:** in lesson 01, Kenya had 37 universities. How many will it have here?

# %%
# %%sql
# SELECT alpha_two_code, count(*) AS universities
# FROM bronze.universities
# WHERE alpha_two_code = 'KE'
# GROUP BY alpha_two_code

# %% [markdown]
# Twice as many. The query is correct, but we misread the table. What one row stands for is called a table's **grain**. We took it to be "a university", and it is "a university in one load".
#
# You can test a grain: group by what should identify a row, and look for repeats. `HAVING` is a `WHERE` for groups, and here keeps those with more than one row.

# %%
# %%sql
# SELECT domains[1] AS main_domain, count(*) AS copies
# FROM bronze.universities
# GROUP BY domains[1]
# HAVING count(*) > 1
# ORDER BY main_domain LIMIT 3

# %% [markdown]
# Those are the first three of Kenya's universities, twice each. If we joined the sign-ups to this table, every Kenyan student would be counted twice.
#
# ## Silver: each thing once
#
# Silver deals with the second load once, for everybody. `CREATE TABLE ... AS` saves the result of a query as a table. `DISTINCT ON (x)` keeps one row for each `x`: the first in the `ORDER BY`, which must begin with `x`. With `load_number DESC`, the newest load wins.
#
# The name after `%%sql` keeps the cell's SQL in a Python variable, because we will want to run each step again.

# %%
# %%sql silver_universities
# CREATE TABLE silver.universities AS
# SELECT DISTINCT ON (domains[1]) domains[1] AS main_domain, name, alpha_two_code AS country_code
# FROM bronze.universities
# ORDER BY domains[1], load_number DESC

# %% [markdown]
# PostgreSQL says how many rows it saved. How many are in Kenya?

# %%
# %%sql
# SELECT count(*) AS universities FROM silver.universities WHERE country_code = 'KE'

# %% [markdown]
# Kenya has its 37 again.
#
# Silver is also where values get their types: `::bigint` turns text into a whole number. And it is where they are tidied. `NULLIF(a, b)` gives null if `a` equals `b`, and otherwise `a`. We use it to turn a population of 0 into null, because we cannot divide by 0.

# %%
# %%sql silver_countries
# CREATE TABLE silver.countries AS
# SELECT DISTINCT ON (code) code, name, region, NULLIF(population::bigint, 0) AS population
# FROM bronze.countries
# ORDER BY code, load_number DESC

# %%
# %%sql
# SELECT * FROM silver.countries WHERE code IN ('AQ', 'KE') ORDER BY code

# %% [markdown]
# Antarctica's population is now null.
#
# The sign-ups get their types in the same way, with `::date` and `::integer`. Their grain is one university on one day, so `DISTINCT ON` takes both columns. If a day is ever sent again, its new figures will replace the old.

# %%
# %%sql silver_signups
# CREATE TABLE silver.signups AS
# SELECT DISTINCT ON (main_domain, day) main_domain, day::date AS day, students::integer AS students
# FROM bronze.signups
# ORDER BY main_domain, day, load_number DESC

# %% [markdown]
# ### Exercise 11.1: subregions
#
# Today's answers are SQL. Write each under its cell's first line, and run the cell to see its rows. The check runs it on small tables of its own, which have the same names and columns as ours.
#
# Write a query on `bronze.countries` that gives one row for each country, with the columns `code` and `subregion`. If a country is in several loads, use the newest. An empty subregion, `''`, must become null. The rows' order matters in none of today's exercises.

# %% exercise="subregions"
# %%sql subregions
# -- BEGIN SOLUTION
# SELECT DISTINCT ON (code) code, NULLIF(subregion, '') AS subregion
# FROM bronze.countries
# ORDER BY code, load_number DESC
# -- END SOLUTION

# %%
lesson.check("subregions")

# %% [markdown]
# ### Exercise 11.2: is the name enough?
#
# A colleague thinks that a name and a country are enough to identify a university. Test that grain. Write a query on `silver.universities` that gives each pair of `name` and `country_code` that occurs more than once, and a third column, `copies`, saying how often. `GROUP BY` can take several columns, with commas between them.

# %% exercise="namesakes"
# %%sql namesakes
# -- BEGIN SOLUTION
# SELECT name, country_code, count(*) AS copies
# FROM silver.universities
# GROUP BY name, country_code
# HAVING count(*) > 1
# ORDER BY country_code, name
# -- END SOLUTION

# %%
lesson.check("namesakes")

# %% [markdown]
# ## Gold: one fact table and two dimensions
#
# Silver is clean, but whoever uses it must know how a sign-up finds its country. Gold works that out once. A **fact table** has one row for each thing that happened, with a number to add up, its **measure**. Ours is `students`. A **dimension** describes something that you group the facts by, with one row for each. The facts point at their dimensions, in a shape called a **star schema**.
#
# ![The fact table fact_signup is in the middle. Its main_domain points at dim_university, and its country_code at dim_country. Its measure is students.](figures/star.svg)
#
# We declare **constraints**: rules that PostgreSQL enforces on every row. `PRIMARY KEY` allows each value once, and never null. `NOT NULL` demands a value. `CHECK` refuses a row for which its condition is false, but lets a null through. Then `INSERT INTO ... SELECT` fills each table with a query's rows.

# %%
# %%sql dimensions
# CREATE TABLE gold.dim_country (
#     code text PRIMARY KEY,
#     name text NOT NULL,
#     region text NOT NULL,
#     population bigint CHECK (population > 0)
# );
# CREATE TABLE gold.dim_university (main_domain text PRIMARY KEY, name text NOT NULL);
#
# INSERT INTO gold.dim_country SELECT code, name, region, population FROM silver.countries;
# INSERT INTO gold.dim_university SELECT main_domain, name FROM silver.universities

# %% [markdown]
# The fact table has one more kind of constraint. `REFERENCES` makes a **foreign key**: the value must be the primary key of a row in that other table. A university has many days, and a day many universities, so the table's own primary key is the pair: its grain, written down. A `JOIN`, SQL's `merge`, finds each row's country. `s` and `u` are short names for the tables.

# %%
# %%sql facts
# CREATE TABLE gold.fact_signup (
#     main_domain text REFERENCES gold.dim_university,
#     country_code text NOT NULL REFERENCES gold.dim_country,
#     day date,
#     students integer NOT NULL,
#     PRIMARY KEY (main_domain, day)
# );
# INSERT INTO gold.fact_signup
# SELECT s.main_domain, u.country_code, s.day, s.students
# FROM silver.signups AS s JOIN silver.universities AS u ON u.main_domain = s.main_domain

# %% [markdown]
# Here is the reward. Nearly every question now has one shape: join the facts to a dimension, group by something in it, and add up the measure. Which universities signed up the most students?

# %%
# %%sql
# SELECT u.name, sum(f.students) AS students
# FROM gold.fact_signup AS f JOIN gold.dim_university AS u ON u.main_domain = f.main_domain
# GROUP BY u.main_domain, u.name ORDER BY students DESC, u.name LIMIT 3

# %% [markdown]
# Those three were lucky with the random numbers. Change the dimension, and the same facts answer another question: which regions?

# %%
# %%sql
# SELECT c.region, sum(f.students) AS students
# FROM gold.fact_signup AS f JOIN gold.dim_country AS c ON c.code = f.country_code
# GROUP BY c.region ORDER BY students DESC, c.region

# %% [markdown]
# Our six countries lie in three regions. Neither query had to think about loads, types or repeats.
#
# ### Exercise 11.3: a second fact table
#
# Fact tables can share a dimension. The company also counts downloads, at the grain of **one country on one day**. Write a `CREATE TABLE` statement for `gold.fact_download` that refuses any row which breaks these rules, or repeats that grain:
#
# | Column | Type | Rule |
# |---|---|---|
# | `country_code` | `text` | is a country in `gold.dim_country` |
# | `day` | `date` | |
# | `downloads` | `integer` | is 0 or more |
#
# None of the three may be null. With `--no-run`, the cell only keeps your SQL. The check runs it, and then inserts good rows and bad.

# %% exercise="downloads"
# %%sql downloads --no-run
# -- BEGIN SOLUTION
# CREATE TABLE gold.fact_download (
#     country_code text REFERENCES gold.dim_country,
#     day date,
#     downloads integer NOT NULL CHECK (downloads >= 0),
#     PRIMARY KEY (country_code, day)
# )
# -- END SOLUTION

# %%
lesson.check("downloads")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("11")

# %% [markdown]
# ## A join changes the grain
#
# A large country will sign up more students than a small one, so the director wants them per million people. It seems that we need only add a second `sum`.
#
# **Predict:** Kenya has about 51 million people. How many million will this query find?

# %%
# %%sql
# SELECT c.name, count(*) AS facts, sum(f.students) AS students, round(sum(c.population) / 1000000) AS millions
# FROM gold.fact_signup AS f JOIN gold.dim_country AS c ON c.code = f.country_code
# WHERE c.code = 'KE' GROUP BY c.name

# %% [markdown]
# Far too many, and no error. After the join, one row is a university on a day, and each carries a copy of its country's population. So Kenya's people were added up once for each of its facts. This is called **fan-out**, and it is not often so easy to see.
#
# ![One row of dim_country, with 51 million people, is joined to three facts. Each joined row has a copy of the 51, so their sum is 153. The sum of the students is still right.](figures/fan-out.svg)
#
# The rule is to **add up a number only at its own grain**. The students are right, because they belong to the facts. Population belongs to a country.
#
# ### The report
#
# So we add up first and join afterwards, when both sides have one row for each country. `WITH` gives a name to that first step, which is called a **common table expression**, or CTE. A `LEFT JOIN` keeps every row of the first table, even a country with no sign-ups, and `coalesce` turns its null into 0. We save it as a view, which unlike a table runs its query again whenever it is read.

# %%
# %%sql report
# CREATE OR REPLACE VIEW gold.report AS
# WITH totals AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY country_code)
# SELECT c.name AS country, c.population, coalesce(t.students, 0) AS students,
#        round(coalesce(t.students, 0) * 1000000.0 / c.population, 1) AS per_million
# FROM gold.dim_country AS c
# LEFT JOIN totals AS t ON t.country_code = c.code

# %% [markdown]
# The `.0` matters, because PostgreSQL drops the remainder when it divides one whole number by another. `round(x, 1)` then keeps one decimal place. The director's own query is now one line. `--into` keeps its result as a DataFrame.

# %%
# %%sql --into ranking
# SELECT * FROM gold.report WHERE students > 0 ORDER BY per_million DESC, country

# %% [markdown]
# Kenya's population is right again. Here are the two rankings side by side. You can run the drawing code without studying it.

# %%
from matplotlib import pyplot

most = ranking.sort_values("students")["country"].iloc[-1]
finding = f"Most sign-ups: {most}. Most for its size: {ranking['country'][0]}"
labels = {"students": "Students signed up (invented)", "per_million": "Per million people"}
figure, panels = pyplot.subplots(1, 2, sharey=True, figsize=(8, 3.2), layout="constrained")
for axes, (column, label) in zip(panels, labels.items(), strict=True):
    axes.bar_label(axes.barh(ranking["country"][::-1], ranking[column][::-1]), fmt="{:,.0f}", padding=3)
    axes.set(xlabel=label)
    axes.margins(x=0.18)
figure.suptitle(finding, fontweight="bold")
lesson.show(figure, alt=f"Bars of invented sign-ups by country, in all and per million people. {finding}.")

# %% [markdown]
# The two panels have different winners, so the director needs both. They say nothing about real students: our random numbers treat every university alike, and so favour a country that lists many for its size.
#
# ## Tests for data
#
# A constraint judges one row at a time. It cannot say that rows went missing between two layers, or that a result is impossible. For that there are **quality tests**: queries that look for bad rows, and pass when they find none. `EXCEPT` gives the rows of one query that are not in another.

# %%
tests = {
    "every sign-up reaches gold": """
        SELECT main_domain, day::date FROM bronze.signups EXCEPT SELECT main_domain, day FROM gold.fact_signup""",
    "the report adds up to the facts": """
        SELECT sum(students) FROM gold.report EXCEPT SELECT sum(students) FROM gold.fact_signup""",
    "no country has over two billion people": """
        SELECT name FROM gold.dim_country WHERE population > 2000000000""",
}
{name: len(query(sql)) for name, sql in tests.items()}

# %% [markdown]
# Each finds 0 rows, so all three pass. Next we make them run before the director sees any numbers.
#
# ### Rebuild it all, or change nothing
#
# Silver and gold hold nothing that we cannot make again. So each run can throw them away, repeat the steps in order, and run the tests, all in **one transaction**. If anything fails, PostgreSQL rolls back even the `DROP`. `fetchmany(3)` takes at most three bad rows, for the message. A table that no step makes does not survive a rebuild.


# %%
def rebuild(steps):
    with lesson.engine.begin() as connection:
        connection.execute(text("DROP SCHEMA silver, gold CASCADE; CREATE SCHEMA silver; CREATE SCHEMA gold"))
        for step in steps:
            connection.execute(text(step))
        for name, sql in tests.items():
            offenders = connection.execute(text(sql)).fetchmany(3)
            if offenders:
                raise ValueError(f"The test '{name}' found {offenders}")


# %% [markdown]
# We try it on the data that we have. The two `DELETE`s are only for readers who have been here before: they remove the loads that the next cells add.

# %%
run("DELETE FROM bronze.signups WHERE load_number > 1; DELETE FROM bronze.universities WHERE load_number > 2")
rebuild([silver_universities, silver_countries, silver_signups, dimensions, facts, report])

# %% [markdown]
# No error, so every step ran and every test passed. Then a late load brings 40 students from a new college, which we have also made up. It is not in our list of universities.
#
# **Predict:** bronze takes anything. Will the foreign key stop this row?

# %%
load_signups([("wessex.example", "2026-03-01", 40)], 2)

with lesson.expect_error():
    rebuild([silver_universities, silver_countries, silver_signups, dimensions, facts, report])

# %% [markdown]
# No: a test did. The `JOIN` in `facts` found no matching university for the row and dropped it, so the foreign key never saw it. Without the test, 40 students would have been lost with no warning.
#
# We need a newer list. Suppose that a third load brings the college, with its country given as `UK`, though the official code is `GB`.

# %%
load_universities([{"name": "Wessex College", "alpha_two_code": "UK", "domains": ["wessex.example"]}], 3)

with lesson.expect_error():
    rebuild([silver_universities, silver_countries, silver_signups, dimensions, facts, report])

# %% [markdown]
# This time the row reached the fact table, and the foreign key refused it. `DETAIL` names the value. Both failures came after we had dropped the gold schema, so what does the director see?

# %%
# %%sql britain
# SELECT * FROM gold.report WHERE country = 'United Kingdom'

# %% [markdown]
# She sees the last good report, whole. Now for the repair. We could `UPDATE` the row, but in silver the change would disappear at the next rebuild, and in bronze it would destroy the evidence. **Change the rule, and rebuild.** `CASE` is SQL's `if`. The first cell keeps the new rule, and the second rebuilds with it.

# %%
# %%sql silver_universities --no-run
# CREATE TABLE silver.universities AS
# SELECT DISTINCT ON (domains[1]) domains[1] AS main_domain, name,
#        CASE WHEN alpha_two_code = 'UK' THEN 'GB' ELSE alpha_two_code END AS country_code
# FROM bronze.universities
# ORDER BY domains[1], load_number DESC

# %%
rebuild([silver_universities, silver_countries, silver_signups, dimensions, facts, report])
query(britain)

# %% [markdown]
# The 40 students have arrived, and nobody had to send them again. That is what bronze is for: a rule that you fix today applies to everything that you have ever loaded.
#
# Tests catch only what somebody thought of. Here a colleague has left an experiment in `facts`: `least` gives the smaller of two values, so no row has more than five students.

# %%
broken_facts = facts.replace("s.students", "least(s.students, 5)")
rebuild([silver_universities, silver_countries, silver_signups, dimensions, broken_facts, report])
query(britain)

# %% [markdown]
# Many of Britain's students have gone, and all three tests passed. Every row reached gold, and the report agrees with the facts, which are wrong.
#
# ### Exercise 11.4: catch the broken build
#
# Write the missing quality test. It must give **no rows** if `silver.signups` and `gold.fact_signup` agree on `main_domain`, `day` and `students`. It must give at least one if a number differs, or if either table has a row that the other lacks. Its columns are up to you.
#
# `(SELECT ...) UNION ALL (SELECT ...)` gives the rows of both queries. Gold is broken at this moment, so your query should find many rows. The check tries a correct build, and several broken ones.

# %% exercise="same_signups"
# %%sql same_signups
# -- BEGIN SOLUTION
# (SELECT main_domain, day, students FROM silver.signups
#  EXCEPT SELECT main_domain, day, students FROM gold.fact_signup)
# UNION ALL
# (SELECT main_domain, day, students FROM gold.fact_signup
#  EXCEPT SELECT main_domain, day, students FROM silver.signups)
# ORDER BY main_domain, day, students
# -- END SOLUTION

# %%
lesson.check("same_signups")

# %% [markdown]
# Now we rebuild gold correctly, after which your test should find nothing. We also add a step for the last exercise: what the advertising cost. That is invented too, at 100 pounds a day in each country. `SELECT DISTINCT` drops repeated rows.

# %%
# %%sql adverts --no-run
# CREATE TABLE gold.fact_advert AS
# SELECT DISTINCT country_code, day, 100 AS pounds FROM gold.fact_signup

# %%
rebuild([silver_universities, silver_countries, silver_signups, dimensions, facts, report, adverts])

# %%
# %%sql
# SELECT * FROM gold.fact_advert ORDER BY day, country_code LIMIT 3

# %% [markdown]
# ### Exercise 11.5: the director's next question
#
# "What did each student cost us?" The grain of `gold.fact_advert` is one country on one day, and that of `gold.fact_signup` is one university on one day. Write a query on those two, with one row for every country in `gold.fact_advert`, and these columns:
#
# | Column | Holds |
# |---|---|
# | `country_code` | the country |
# | `pounds` | all that was spent there |
# | `students` | all its sign-ups, even on days with no advert; 0 if none |
# | `per_student` | its pounds divided by its students, rounded to two decimal places; null if `students` is 0 |
#
# One `WITH` can name several steps: `WITH a AS (...), b AS (...)`. Allow a quarter of an hour. When you try your query, each country's `pounds` should be 100 times the number of days, and its `students` should agree with `gold.report`.

# %% exercise="cost"
# %%sql cost
# -- BEGIN SOLUTION
# WITH spent AS (SELECT country_code, sum(pounds) AS pounds FROM gold.fact_advert GROUP BY country_code),
# gained AS (SELECT country_code, sum(students) AS students FROM gold.fact_signup GROUP BY country_code)
# SELECT s.country_code, s.pounds, coalesce(g.students, 0) AS students,
#        round(s.pounds * 1.0 / NULLIF(g.students, 0), 2) AS per_student
# FROM spent AS s
# LEFT JOIN gained AS g ON g.country_code = s.country_code
# ORDER BY s.country_code
# -- END SOLUTION

# %%
lesson.check("cost")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The three extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: bronze as jsonb
#
# Our bronze has a weakness: we chose its columns, and what we left out is gone. A column of the type **`jsonb`** holds a whole record, however it is nested, and goes on working when the source adds or renames a field.

# %%
from sqlalchemy.dialects.postgresql import JSONB

whole = pd.DataFrame({"record": records})
run("DROP TABLE IF EXISTS bronze.country_records")
saved = whole.to_sql("country_records", lesson.engine, schema="bronze", index=False, dtype={"record": JSONB})
print(saved, "records saved whole")

# %% [markdown]
# The choice of fields then moves to silver, where it can be changed. `->` steps into an object by name, or into a list by position, and `->>` takes the last step and gives text. We never loaded the capitals as a column, yet we can ask for them. JSON lists count from 0.

# %%
# %%sql
# SELECT record -> 'names' ->> 'common' AS country, record -> 'capitals' -> 0 ->> 'name' AS first_capital
# FROM bronze.country_records
# WHERE jsonb_array_length(record -> 'capitals') > 1
# ORDER BY country

# %% [markdown]
# These are the countries with more than one capital. Note that a misspelt name gives null and no error, like `.get` in lesson 09. A `NOT NULL` further on will catch that.
#
# ## Extra: window functions
#
# `GROUP BY` turns a group into one row. A **window function** looks at the group and keeps every row. `OVER (PARTITION BY region)` means "among the rows of the same region". Here we find each region's most populous country, and its share of the region's people.

# %%
# %%sql
# WITH ranked AS (
#     SELECT region, name,
#            rank() OVER (PARTITION BY region ORDER BY population DESC) AS place,
#            round(100 * population / sum(population) OVER (PARTITION BY region)) AS per_cent
#     FROM gold.dim_country WHERE population IS NOT NULL
# )
# SELECT region, name, per_cent FROM ranked WHERE place = 1 ORDER BY region

# %% [markdown]
# It takes two steps because `WHERE` is applied before the ranks are worked out. `DISTINCT ON` is missing from many other databases, and there people keep the newest row in just this way, with `row_number()` in place of `rank()`.
#
# ## Extra: how this maps to dbt
#
# **dbt** is a widely used tool that runs SQL transformations. It neither extracts nor loads. It does what our `rebuild` does, for hundreds of tables, and you now know its main ideas:
#
# | Here | In dbt |
# |---|---|
# | A bronze table | A **source** |
# | A step, such as `silver_countries` | A **model**: a file with one `SELECT`. dbt writes the `CREATE` round it |
# | Silver and gold | **Staging** models (not the same as lesson 08's staging table) and **marts** |
# | Our list of steps, in order | Worked out for you, from each `{{ ref('another_model') }}` |
# | A table or a view | A model's **materialisation** |
# | Keys, `NOT NULL` and `REFERENCES` | Usually tests: `unique`, `not_null` and `relationships` |
# | `tests` | **Data tests**: queries that should find no rows |
# | `rebuild` | `dbt build` |
#
# One difference matters. dbt commits each model before testing it, so a failed test stops the later models, but does not undo that one.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `must appear in the GROUP BY clause` | A group has many values of that column, and you asked for one | Group by it, or put it in `sum` or `max` |
# | `aggregate functions are not allowed in WHERE` | `WHERE` comes before the groups exist | Use `HAVING` |
# | `column "KE" does not exist` | Double quotes are for names | Put text in single quotes: `'KE'` |
# | `column reference "name" is ambiguous` | Both joined tables have that column | Say which: `c.name` |
# | `relation "countries" does not exist` | The schema is missing from the name | Write `silver.countries` |
# | `relation ... already exists` | You ran a step's cell twice | Run the notebook from the top |
# | `violates foreign key constraint` | A fact points at a row that its dimension lacks | Read `DETAIL`, and fix the rule in silver |
# | `division by zero` | A row has 0 where you divide | Divide by `NULLIF(x, 0)` |
# | A total that is too large, with no error | Fan-out | Add up first, and join afterwards |
#
# ## Recap
#
# 1. **Bronze** keeps what arrived, **silver** has each thing once, and **gold** is shaped for questions.
# 2. Know each table's **grain**, and add up a number only at its own. Facts hold the measures, and dimensions describe them.
# 3. **Constraints** refuse bad rows. **Quality tests** look for what no single row shows.
# 4. To fix a result, change the rule and **rebuild from bronze**, in one transaction with the tests.
#
# **An interview question.** An analyst joins `orders` to `order_items` to add a product filter to a report, and total delivery charges become three times as large. What happened, and how would you prevent it?
#
# <details><summary>One good answer</summary>
#
# The join changed the grain from one row per order to one row per item. The delivery charge belongs to the order, so it is now repeated for each item, and summed that many times. I would reduce the items to one row per order before joining, or filter with `EXISTS`. `sum(DISTINCT ...)` does not fix it, because two orders can have the same charge. To stop it from happening again, I would add a test that the report's total equals the total in `orders`.
#
# </details>
#
# **Try an incident.** You now know enough for [The job is green and the table is stale](incidents/4_the_job_is_green_and_the_table_is_stale.ipynb).
#
# **Next:** two electives, [lesson 12](12_spot_the_iss.ipynb) on seeing the space station and [lesson 13](13_notebooks_as_jobs.ipynb) on notebooks as jobs. Or go straight to [lesson 14](14_schedule_with_airflow.ipynb), where a pipeline starts to run without you.
