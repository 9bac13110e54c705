# %% [markdown]
# # 11 · From raw to report in SQL
#
# A software company gives a discount to anyone with a university e-mail address. Its director is choosing where to advertise, and asks: **which countries have the most universities for their population?** She will ask again next month, with a new twist.
#
# So far we have mostly transformed data in Python and then loaded it. Here we load it first and transform it inside the database: the ELT of [lesson 00](00_start_here.ipynb). By the end you can:
#
# - arrange tables in three layers, from raw to ready,
# - say what one row of a table stands for, and build a fact table with two dimensions,
# - keep bad rows out with constraints and quality tests,
# - rebuild everything from the raw data, in one step.
#
# **Builds on** schemas and transactions from [lesson 05](05_load_into_postgres.ipynb), keys from [lesson 08](08_safe_to_run_twice.ipynb), and the countries API from [lesson 09](09_when_the_source_changes.ipynb). If you know `SELECT`, `WHERE` and `ORDER BY`, the rest of the SQL is explained on the way. **Takes** about an hour.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real services, and needs a key as in lesson 09
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
min_population = 1_000_000  # smaller countries are left out of the ranking

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("11")

# %% [markdown]
# To save typing, we make two small functions. `query` returns the result of a `SELECT` as a DataFrame. `run` is for statements that change something. Give it several, with semicolons between them, and it runs them in one transaction.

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
# Data teams commonly keep three layers of tables, each made from the one before. We give each a schema, PostgreSQL's word for a folder of tables. `CASCADE` drops whatever an earlier run of this notebook left in them.
#
# | Layer | Holds | Rule |
# |---|---|---|
# | **Bronze** | What the source sent, mistakes included | Add to it, and never correct it |
# | **Silver** | The same things, with types, and each only once | Made from bronze alone |
# | **Gold** | Tables shaped for people's questions | Made from silver alone |

# %%
run("""
    DROP SCHEMA IF EXISTS bronze, silver, gold CASCADE;
    CREATE SCHEMA bronze; CREATE SCHEMA silver; CREATE SCHEMA gold
""")

# %% [markdown]
# Bronze does the job of lesson 05's `raw` schema, and is the only layer that Python fills. We append the fields that we need, uncorrected, and note which load each row came in. As in that lesson, `domains` is an **array**: a list inside one cell. Load 1 is the whole world. Load 2 is Kenya again, because somebody wanted to be sure.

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
# The countries come in three pages, with the key from the environment, as in lesson 09.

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
# We store every field as text, so that no odd value can make the load fail. Look at Antarctica's subregion: it is an empty text, where a null would be more honest. Bronze leaves it so.

# %%
names = {"codes.alpha_2": "code", "names.common": "name"}
frame = pd.json_normalize(records).rename(columns=names)[["code", "name", "region", "subregion", "population"]]
frame.astype("str").assign(load_number=1).to_sql("countries", lesson.engine, schema="bronze", index=False)

query("SELECT * FROM bronze.countries WHERE code IN ('AQ', 'KE') ORDER BY code")

# %% [markdown]
# ### Why not report from bronze?
#
# `GROUP BY` gathers the rows that share a value, and gives one row for each group. `count(*)` counts a group's rows, and `AS` names the result.
#
# **Predict:** in lesson 01, Kenya had 37 universities. How many will it have here?

# %%
query("""
    SELECT alpha_two_code, count(*) AS universities
    FROM bronze.universities
    WHERE alpha_two_code = 'KE'
    GROUP BY alpha_two_code
""")

# %% [markdown]
# Twice as many. The query is sound, but we misread the table. What one row stands for is called a table's **grain**. We took it to be "a university", and it is "a university in one load".
#
# You can test a grain. Our universities have no id, so we know each by its first domain, `domains[1]`: SQL counts from 1. `HAVING` is a `WHERE` for groups, and here keeps those with more than one row.

# %%
query("""
    SELECT domains[1] AS main_domain, count(*) AS copies
    FROM bronze.universities
    GROUP BY domains[1]
    HAVING count(*) > 1
    ORDER BY main_domain LIMIT 3
""")

# %% [markdown]
# ## Silver: each thing once
#
# Silver deals with the second load once, for everybody. `CREATE TABLE ... AS` saves the result of a query as a table. `DISTINCT ON (x)` keeps one row for each `x`: the first in the `ORDER BY`, which must begin with `x`. With `load_number DESC`, the newest load wins.

# %%
silver_universities = """
    CREATE TABLE silver.universities AS
    SELECT DISTINCT ON (domains[1]) domains[1] AS main_domain, name, alpha_two_code AS country_code, domains
    FROM bronze.universities
    ORDER BY domains[1], load_number DESC
"""
run(silver_universities)
query("SELECT count(*) AS universities FROM silver.universities WHERE country_code = 'KE'")

# %% [markdown]
# Kenya has its 37 again. We keep each step's SQL in a variable, as we shall want to run it again.
#
# Silver is also where values get their types: `::bigint` turns text into a whole number. And it is where they are tidied. `NULLIF(a, b)` gives null if `a` equals `b`, and otherwise `a`. We use it to blank the populations of 0, which nothing can be divided by.

# %%
silver_countries = """
    CREATE TABLE silver.countries AS
    SELECT DISTINCT ON (code) code, name, region, NULLIF(population::bigint, 0) AS population
    FROM bronze.countries
    ORDER BY code, load_number DESC
"""
run(silver_countries)
query("SELECT * FROM silver.countries WHERE code IN ('AQ', 'KE') ORDER BY code")

# %% [markdown]
# pandas shows the null as `NaN`, and so shows that column's numbers with a decimal point.
#
# ### Exercise 11.1: subregions
#
# Today's answers are SQL, in a string: `subregions = """SELECT ..."""`. Try one with `query(subregions)`. The check runs it on small tables of its own, which have the same names and columns as ours.
#
# Write a query on `bronze.countries` that gives one row for each country, with the columns `code` and `subregion`. If a country is in several loads, use the newest. An empty subregion, `''`, must become null. The rows' order matters in none of today's exercises.

# %% exercise="subregions"
### BEGIN SOLUTION
subregions = """
    SELECT DISTINCT ON (code) code, NULLIF(subregion, '') AS subregion
    FROM bronze.countries
    ORDER BY code, load_number DESC
"""
### END SOLUTION

# %%
lesson.check("subregions")

# %% [markdown]
# ### Exercise 11.2: would the name have done?
#
# A colleague thinks that a name and a country are enough to identify a university. Test that grain. Write a query on `silver.universities` that gives each pair of `name` and `country_code` that occurs more than once, and a third column, `copies`, saying how often. `GROUP BY` can take several columns, with commas between them.

# %% exercise="namesakes"
### BEGIN SOLUTION
namesakes = """
    SELECT name, country_code, count(*) AS copies
    FROM silver.universities
    GROUP BY name, country_code
    HAVING count(*) > 1
"""
### END SOLUTION

# %%
lesson.check("namesakes")

# %% [markdown]
# ## A join changes the grain
#
# Both tables are clean. Before we bring them together, here is a number to hold on to: the people in all our countries. `1e9` is a billion.

# %%
query("SELECT round(sum(population) / 1e9, 1) AS billions_of_people FROM silver.countries")

# %% [markdown]
# A `JOIN` is SQL's `merge`: it pairs each row of one table with every row of the other for which the `ON` condition holds. `u` and `c` are short names for the tables.
#
# **Predict:** how many billions will there be after the join?

# %%
query("""
    SELECT count(*) AS universities, round(sum(c.population) / 1e9, 1) AS billions_of_people
    FROM silver.universities AS u
    JOIN silver.countries AS c ON c.code = u.country_code
""")

# %% [markdown]
# It finds some 300 Earths' worth of people. After the join, one row is a university, and each carries a copy of its country's population. So the people of the United States were added up 1,860 times. This is called **fan-out**, and it is seldom so easy to spot.
#
# The rule is to **add up a number only at its own grain**. Population belongs to a country, so it may be summed only where each country has one row.
#
# ## Gold: one fact table and two dimensions
#
# Gold tables are arranged to make the grain plain. A **fact table** has one row for each thing that you count or measure, such as a sale. Ours has one row for each e-mail domain of each university. A **dimension** describes something that you group the facts by, with one row for each. The facts point at their dimensions, in a shape called a **star schema**.
#
# ```text
#  dim_university           fact_domain            dim_country
#  --------------           ------------           -----------
#  main_domain  <---------  main_domain
#  name                     country_code  ------>  code
#                           domain                 name, region, population
# ```
#
# We declare **constraints**: rules that PostgreSQL enforces on every row. `PRIMARY KEY` allows each value once, and never null. `NOT NULL` demands a value. `CHECK` refuses a row for which its condition is false, but lets a null through. Then `INSERT INTO ... SELECT` fills each table with a query's rows.

# %%
dimensions = """
    CREATE TABLE gold.dim_country (
        code text PRIMARY KEY,
        name text NOT NULL,
        region text NOT NULL,
        population bigint CHECK (population > 0)
    );
    CREATE TABLE gold.dim_university (main_domain text PRIMARY KEY, name text NOT NULL);

    INSERT INTO gold.dim_country SELECT code, name, region, population FROM silver.countries;
    INSERT INTO gold.dim_university SELECT main_domain, name FROM silver.universities
"""
run(dimensions)

# %% [markdown]
# The fact table has one more kind of constraint. `REFERENCES` makes a **foreign key**: the value must be the primary key of a row in that other table. Nothing stops two universities from sharing a domain, so the fact table's own primary key is the pair: its grain, written down. `unnest` is SQL's `explode`, giving a row for each item of an array, and `DISTINCT` drops repeated rows.

# %%
facts = """
    CREATE TABLE gold.fact_domain (
        domain text,
        main_domain text REFERENCES gold.dim_university,
        country_code text NOT NULL REFERENCES gold.dim_country,
        PRIMARY KEY (domain, main_domain)
    );
    INSERT INTO gold.fact_domain
    SELECT DISTINCT unnest(domains), main_domain, country_code FROM silver.universities
"""
run(facts)

# %% [markdown]
# Here are the facts about one university, joined to a dimension for its name. `USING` is short for an `ON` between two columns of the same name.

# %%
query("""
    SELECT domain, name, country_code
    FROM gold.fact_domain JOIN gold.dim_university USING (main_domain)
    WHERE main_domain = 'ucd.ie' ORDER BY domain
""")

# %% [markdown]
# A university with two domains has two rows, so `count(*)` counts domains. To count universities, `count(DISTINCT ...)` counts the different values in a column. Like every `count` of a column, it skips nulls.

# %%
query("SELECT count(*) AS domains, count(DISTINCT main_domain) AS universities FROM gold.fact_domain")

# %% [markdown]
# ### The report
#
# The report must not lose the countries that have no university. A plain `JOIN` would. A `LEFT JOIN` keeps every row of the first table, and where there is no match it fills the second table's columns with nulls.

# %%
query("""
    SELECT c.name, f.domain
    FROM gold.dim_country AS c LEFT JOIN gold.fact_domain AS f ON f.country_code = c.code
    WHERE c.code IN ('AQ', 'NA') ORDER BY c.name, f.domain
""")

# %% [markdown]
# Antarctica has kept a row. To avoid fan-out we count first and join afterwards, so that both sides have one row for each country. `WITH` gives a name to that first step, and `coalesce` turns a null into 0. We make it a **view**, as in lesson 05: a saved query, which runs afresh whenever it is read.

# %%
report = """
    CREATE VIEW gold.report AS
    WITH counted AS (
        SELECT country_code, count(DISTINCT main_domain) AS universities
        FROM gold.fact_domain GROUP BY country_code
    )
    SELECT c.name AS country, c.population, coalesce(n.universities, 0) AS universities,
           round(coalesce(n.universities, 0) * 1000000.0 / c.population, 1) AS per_million
    FROM gold.dim_country AS c
    LEFT JOIN counted AS n ON n.country_code = c.code
"""
run(report)

# %% [markdown]
# The `.0` matters, because PostgreSQL drops the remainder when it divides one whole number by another. For the director's ranking we leave out the smallest countries, where a single college would top the list.

# %%
top = query(f"""
    SELECT * FROM gold.report WHERE population >= {min_population}
    ORDER BY per_million DESC, country LIMIT 10
""")
top.head(3)

# %%
finding = f"{top['country'][0]} lists the most universities for its size: {top['per_million'][0]} per million"
axes = top[::-1].plot.barh(x="country", y="per_million", legend=False, title=finding, width=0.7)
axes.set(xlabel=f"Universities listed per million people (countries of {min_population:,} or more)", ylabel="")
axes.bar_label(axes.containers[0], fmt="{:.1f}", padding=3)
axes.margins(x=0.08)
lesson.show(axes.figure, alt=f"Bars for the top ten countries, in order: {', '.join(top['country'])}. {finding}.")

# %% [markdown]
# Croatia leads by a surprisingly long way. Before you report a surprise, read the rows behind it. `LIKE` matches a pattern, in which `%` stands for any text.

# %%
query("""
    SELECT name FROM silver.universities
    WHERE country_code = 'HR' AND name LIKE 'University of Zagreb%'
    ORDER BY name LIMIT 3
""")["name"].tolist()

# %% [markdown]
# The source lists Croatian faculties one by one, because each has a domain of its own. Our SQL is right, but the director must be told that it counts entries in this list, and that Croatia's figure flatters it.
#
# ### Exercise 11.3: every country
#
# Write a query on `gold.dim_country` and `gold.fact_domain` with one row for **every** country, and three columns: the country's `code`, its number of `domains` (its rows in the fact table, even if two have the same domain), and its number of `universities`. A country with none shows 0 in both.

# %% exercise="coverage"
### BEGIN SOLUTION
coverage = """
    SELECT c.code, count(f.domain) AS domains, count(DISTINCT f.main_domain) AS universities
    FROM gold.dim_country AS c
    LEFT JOIN gold.fact_domain AS f ON f.country_code = c.code
    GROUP BY c.code
"""
### END SOLUTION

# %%
lesson.check("coverage")

# %% [markdown]
# ## Tests for data
#
# A constraint judges one row at a time. It cannot say that rows went missing between two layers, or that a result is absurd. For that there are **quality tests**: queries that look for offending rows, and pass when they find none. `EXCEPT` gives the rows of one query that are not in another.

# %%
tests = {
    "every university reaches gold": """
        SELECT domains[1] FROM bronze.universities EXCEPT SELECT main_domain FROM gold.fact_domain""",
    "the report counts each university once": """
        SELECT sum(universities) FROM gold.report EXCEPT SELECT count(*) FROM gold.dim_university""",
    "no country has over two billion people": """
        SELECT name FROM gold.dim_country WHERE population > 2e9""",
}
{name: len(query(sql)) for name, sql in tests.items()}

# %% [markdown]
# All three pass. Now to make them run before the director sees any numbers.
#
# ### Rebuild it all, or change nothing
#
# Silver and gold hold nothing that we cannot make again. So each run can throw them away, repeat the steps in order, and run the tests, all in **one transaction**. If anything fails, PostgreSQL rolls back even the `DROP`.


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
# Next month a third load brings a new college, which we have made up. Its country is given as `UK`, though the official code is `GB`.
#
# **Predict:** bronze takes anything. How far does this row get?

# %%
load_universities([{"name": "Wessex College", "alpha_two_code": "UK", "domains": ["wessex.example"]}], 3)

with lesson.expect_error():
    rebuild([silver_universities, silver_countries, dimensions, facts, report])

# %% [markdown]
# The foreign key stopped it at the fact table, and `DETAIL` names the value. Without that constraint, the college would have matched no country and dropped out of the report. We had already dropped the gold schema when this happened, so what does the director see?

# %%
britain = "SELECT * FROM gold.report WHERE country = 'United Kingdom'"
query(britain)

# %% [markdown]
# She sees last month's report, whole. Now for the repair. It is tempting to `UPDATE` the row, but in silver the change would vanish at the next rebuild, and in bronze it would destroy the evidence. **Change the rule, and rebuild.** `CASE` is SQL's `if`.

# %%
silver_universities = """
    CREATE TABLE silver.universities AS
    SELECT DISTINCT ON (domains[1]) domains[1] AS main_domain, name,
           CASE WHEN alpha_two_code = 'UK' THEN 'GB' ELSE alpha_two_code END AS country_code, domains
    FROM bronze.universities
    ORDER BY domains[1], load_number DESC
"""
rebuild([silver_universities, silver_countries, dimensions, facts, report])
query(britain)

# %% [markdown]
# The count has gone up by one, and we did not ask the API for anything. That is what bronze is for: a rule that you mend today applies to everything that you have ever loaded.
#
# One more fault, this time of our own. Suppose that somebody edits the report to use `count(*)`. No constraint is broken, so it is up to the tests.

# %%
careless_report = report.replace("count(DISTINCT main_domain)", "count(*)")
with lesson.expect_error():
    rebuild([silver_universities, silver_countries, dimensions, facts, careless_report])

# %% [markdown]
# The report's total had become 10,093, the number of domains, and the second test kept it from the director.
#
# ### Exercise 11.4: a second fact table
#
# The company wants to record its sign-ups, at the grain of **one university on one day**. Write a `CREATE TABLE` statement for `gold.fact_signup` that refuses any row which breaks these rules, or repeats that grain:
#
# | Column | Type | Rule |
# |---|---|---|
# | `main_domain` | `text` | is a university in `gold.dim_university` |
# | `day` | `date` | |
# | `students` | `integer` | is 0 or more |
#
# None of the three may be null. Try your statement with `run`, not `query`. To try it more than once, put `DROP TABLE IF EXISTS gold.fact_signup;` in front. The check runs it, and then inserts good rows and bad.

# %% exercise="signups"
### BEGIN SOLUTION
signups = """
    CREATE TABLE gold.fact_signup (
        main_domain text REFERENCES gold.dim_university,
        day date,
        students integer NOT NULL CHECK (students >= 0),
        PRIMARY KEY (main_domain, day)
    )
"""
### END SOLUTION

# %%
lesson.check("signups")

# %% [markdown]
# ### Exercise 11.5: the director's new twist
#
# Now she wants it by region. Write a query on `gold.dim_country` and `gold.fact_domain` with one row for every region, and these columns:
#
# | Column | Holds |
# |---|---|
# | `region` | its name |
# | `population` | the total of **all** its countries; null if none of them has one, which is what `sum` gives |
# | `universities` | how many it has; 0 if none |
# | `per_million` | the region's universities per million of its people, rounded to one decimal place; null if `population` is |
#
# `gold.report` has no region, and the check does not make it. Allow a quarter of an hour. When you try your query, the populations should add up to about 7.6 billion.

# %% exercise="by_region"
### BEGIN SOLUTION
by_region = """
    WITH counted AS (
        SELECT country_code, count(DISTINCT main_domain) AS universities
        FROM gold.fact_domain GROUP BY country_code
    )
    SELECT c.region, sum(c.population) AS population, coalesce(sum(n.universities), 0) AS universities,
           round(coalesce(sum(n.universities), 0) * 1000000.0 / sum(c.population), 1) AS per_million
    FROM gold.dim_country AS c
    LEFT JOIN counted AS n ON n.country_code = c.code
    GROUP BY c.region
"""
### END SOLUTION

# %%
lesson.check("by_region")

# %% [markdown]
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
whole.to_sql("country_records", lesson.engine, schema="bronze", index=False, dtype={"record": JSONB})

# %% [markdown]
# The choice of fields then moves to silver, where it can be changed. `->` steps into an object by name, or into a list by position, and `->>` takes the last step and gives text. We never loaded the capitals as a column, yet we can ask for them. JSON lists count from 0.

# %%
query("""
    SELECT record -> 'names' ->> 'common' AS country, record -> 'capitals' -> 0 ->> 'name' AS first_capital
    FROM bronze.country_records
    WHERE jsonb_array_length(record -> 'capitals') > 1
    ORDER BY country
""")

# %% [markdown]
# These are the countries with more than one capital. Beware that a misspelt name gives null and no error, like `.get` in lesson 09. A `NOT NULL` further on will catch that.
#
# ## Extra: window functions
#
# `GROUP BY` folds a group into one row. A **window function** looks at the group and keeps every row. `OVER (PARTITION BY region)` means "among the rows of the same region". Here we find each region's most populous country, and its share of the region's people.

# %%
query("""
    WITH ranked AS (
        SELECT region, name,
               rank() OVER (PARTITION BY region ORDER BY population DESC) AS place,
               round(100 * population / sum(population) OVER (PARTITION BY region)) AS per_cent
        FROM gold.dim_country WHERE population IS NOT NULL
    )
    SELECT region, name, per_cent FROM ranked WHERE place = 1 ORDER BY region
""")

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
# | Silver and gold | **Staging** models and **marts** |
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
# | `violates foreign key constraint` | A fact points at a row that its dimension lacks | Read `DETAIL`, and mend the rule in silver |
# | A total that is too large, with no error | Fan-out | Count first, and join afterwards |
#
# ## Recap
#
# 1. **Bronze** keeps what arrived, **silver** has each thing once, and **gold** is shaped for questions.
# 2. Know each table's **grain**, and add up a number only at its own. Facts are counted, and dimensions describe them.
# 3. **Constraints** refuse bad rows. **Quality tests** look for what no single row shows.
# 4. To mend a result, change the rule and **rebuild from bronze**, in one transaction with the tests.
#
# **An interview question.** An analyst joins `orders` to `order_items` to add a product filter to a report, and total delivery charges treble. What happened, and how would you prevent it?
#
# <details><summary>One good answer</summary>
#
# The join changed the grain from one row per order to one row per item. The delivery charge belongs to the order, so it is now repeated for each item, and summed that many times. I would reduce the items to one row per order before joining, or filter with `EXISTS`. `sum(DISTINCT ...)` is no cure, because two orders can have the same charge. To stop it recurring, I would add a test that the report's total equals the total in `orders`.
#
# </details>
#
# **Try an incident:** [The job is green and the table is stale](incidents/4_the_job_is_green_and_the_table_is_stale.ipynb).
#
# **Next:** two electives, [lesson 12](12_spot_the_iss.ipynb) on seeing the space station and [lesson 13](13_notebooks_as_jobs.ipynb) on notebooks as jobs. Or go straight to [lesson 14](14_schedule_with_airflow.ipynb), where a pipeline starts to run without you.
