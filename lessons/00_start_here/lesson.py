# %% [markdown]
# # 00 · Start here
#
# A friend is writing a quiz. The world has about 250 countries and territories, she says. **How few of them does it take to hold half of all the people alive?** Make a guess now, and keep it.
#
# In about twenty minutes you will have the answer, from a **pipeline**: a program that fetches data from one place, reshapes it, and stores it in another. This lesson is a tour, so do not worry about every line. Later lessons take each step slowly. By the end you can:
#
# - run a notebook, and restart it when something goes wrong,
# - take data from an API to a table in PostgreSQL, and from there to a chart,
# - look at your own tables and ask them questions in SQL,
# - answer an exercise, read what its check says, and get a hint.
#
# **Builds on** basic Python and a little SQL. **Takes** one sitting of about an hour, with the exercises.
#
# ## Running a cell
#
# This page is a **notebook**, made of **cells**. Some hold text, like this one, and some hold code. Click on the code below and press **Shift+Enter**. That runs the cell and moves on to the next.
#
# It is the **parameters cell**, which holds the lesson's settings. Every lesson starts with one. Leave them as they are for now: the text describes the results that they give.

# %% tags=["parameters"]
source = "practice"  # "live" downloads the real list of countries
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
top = 12  # how many countries the chart shows, from 10 to 30

# %% [markdown]
# Nothing appeared, but something happened. Behind the page runs a Python program, the **kernel**, and it now remembers those four names. Any cell can use them, and Jupyter shows the value of a cell's last line.

# %%
top * 2

# %% [markdown]
# The next cell reads the settings and gets the lesson ready, which takes a few seconds. While a cell is working it shows `[*]` at its left, and when it has finished, a number.

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("00")

# %% [markdown]
# Two things are now running on your computer. One is **PostgreSQL**, the same database that companies use. The other is the **practice API**. An API is a website made for programs, and this one imitates several public ones. It needs no internet and no account, and in later lessons it will fail whenever we ask it to.
#
# Our pipeline takes data from one to the other, in three steps.
#
# ![Extract fetches records from the API. Transform turns each record into a flat row. Load writes the rows to a table in PostgreSQL.](figures/pipeline.svg)
#
# ## Extract: fetch the data
#
# The first step of a pipeline is to **extract** the data, which means to get it out of somebody else's system. We ask a copy of the REST Countries API for five facts about every country. The first cell only defines a function. The second calls it, and counts what came back.

# %%
import requests


def extract(url):
    response = requests.get(url, params={"fields": "name,cca3,region,population,area"}, timeout=10)
    response.raise_for_status()
    return response.json()


# %%
records = extract(lesson.url("countries"))
len(records)

# %% [markdown]
# That is a list of 250 **records**, one for each country or territory. A record is a dictionary, and each fact in it is a **field**. Here is the first. Its `cca3` field is the country's three-letter code, and its `area` is in square kilometres.

# %%
records[0]

# %% [markdown]
# ## Transform: give it the shape you want
#
# The record has the shape that suited the API's authors. Its name is a dictionary inside the dictionary, and `cca3` is not a word that anyone would guess. To **transform** data is to give it the shape that suits you. We want flat **rows**, with one plain value in each **column**.


# %%
def to_row(record):
    return {
        "code": record["cca3"],
        "name": record["name"]["common"],
        "region": record["region"],
        "population": record["population"],
    }


# %%
to_row(records[0])

# %% [markdown]
# That is Aruba as one row. `[to_row(record) for record in records]` does the same to every record: it is a loop that builds a list, called a **list comprehension**.
#
# We hand the rows to **pandas**, Python's library for tables. It calls a table a **DataFrame**. `head()` shows the first five rows, which is usually enough to see whether a step did what you meant.

# %%
import pandas as pd

countries = pd.DataFrame([to_row(record) for record in records])
countries.head()

# %% [markdown]
# ## Load: keep it somewhere safe
#
# So far the table lives in the kernel's memory, and will vanish with it. To **load** it is to write it into a database, where it lasts and other programs can read it. `lesson.engine` is our way in to PostgreSQL. `index=False` leaves out the row numbers that you see at the left above.

# %%
countries.to_sql("countries", lesson.engine, if_exists="replace", index=False)

# %% [markdown]
# PostgreSQL now has a table called `countries`, with 250 rows. Extract, transform, load: that is **ETL**, and you have just done it. Many teams swap the last two steps, loading the records untouched and transforming them inside the database with SQL. That is **ELT**, which [lesson 11](11_raw_to_report_in_sql.ipynb) teaches.
#
# Always look at what a load made. `lesson.tables()` shows each of your tables, with its columns and its number of rows. It works in every lesson.

# %%
lesson.tables()

# %% [markdown]
# There is one table, with three columns of `text` and one of `bigint`, a large whole number. pandas chose those types for us.
#
# To see inside it, send a **query**: a question written in SQL. A cell whose first line is `%%sql` holds SQL instead of Python. It goes to the lesson's database, and the answer appears below it.

# %%
# %%sql
# SELECT count(*) AS countries, sum(population) AS people FROM countries

# %% [markdown]
# All 250 arrived, with 7.6 billion people between them. That is a little short of today's world, because the practice API's populations are several years old. A believable total is a good sign. So is a row that you can judge for yourself.

# %%
# %%sql
# SELECT * FROM countries WHERE name IN ('France', 'Japan', 'Brazil') ORDER BY name

# %% [markdown]
# ## The answer
#
# Now for the quiz. When Python needs the answer to a query, `pd.read_sql` gives it as a DataFrame. We ask for the countries with the most people first. `cumsum` keeps a running total of their people, and dividing by everybody turns it into a share of the world, which we keep as a new column.

# %%
ranked = pd.read_sql("SELECT name, population FROM countries ORDER BY population DESC", lesson.engine)
ranked["share_so_far"] = ranked["population"].cumsum() / ranked["population"].sum()
ranked.head(3).round(2)

# %% [markdown]
# Three countries, and we are already past 0.4 of the world. The answer is the number of countries that leave the share below a half, and then one more. `< 0.5` gives `True` or `False` for each row, and `sum` counts each `True` as 1.

# %%
needed = int((ranked["share_so_far"] < 0.5).sum()) + 1
needed

# %% [markdown]
# Seven, out of 250. How close was your guess? A chart shows why it takes so few. The drawing code is not part of this lesson, so you can run it without studying it.

# %%
millions = ranked.head(top).set_index("name")["population"] / 1_000_000
colours = ["C0" if place < needed else "lightgrey" for place in range(top)]
axes = millions.plot.barh(color=colours, width=0.8, xlabel="Population (millions)", ylabel="", figsize=(8, top / 3))
axes.invert_yaxis()
axes.margins(x=0.1)
axes.bar_label(axes.containers[0], fmt="{:,.0f}", padding=3)
axes.set_title(f"Half of the world lives in the {needed} countries at the top")
lesson.show(
    axes.figure,
    alt=f"Bars for the {top} most populous countries, with the first {needed} in blue. "
    f"{millions.index[0]} and {millions.index[1]} are far ahead of the rest.",
)

# %% [markdown]
# China and India do most of the work: each has over four times the people of the country in third place. You have gone from an API to a database to a chart.
#
# ## Now break it
#
# A real pipeline runs again and again, perhaps every night, to keep its table fresh. Here is tomorrow night's load. It differs from ours by one word, `"append"`, which adds rows to a table, and which many tutorials use.
#
# **Predict:** will it raise an error? How many people will the world have afterwards?

# %%
countries.to_sql("countries", lesson.engine, if_exists="append", index=False)

# %%
# %%sql
# SELECT count(*) AS countries, sum(population) AS people FROM countries

# %% [markdown]
# Fifteen billion people in 500 countries, and no error. Every row is now there twice, so the quiz would have a wrong answer too. Pipelines often fail like this, quietly, with a result that looks like any other. That is why each lesson here breaks something in front of you first.
#
# Today's fix is `"replace"`, which throws the old table away and makes a new one. Lessons [05](05_load_into_postgres.ipynb) and [08](08_safe_to_run_twice.ipynb) have better ones.

# %%
countries.to_sql("countries", lesson.engine, if_exists="replace", index=False)

# %%
# %%sql
# SELECT count(*) AS countries, sum(population) AS people FROM countries

# %% [markdown]
# ## Your turn
#
# The world is back to its proper size. From here on you write some of the code. Each exercise has two cells: one for your answer, and a **check**, which tries your answer on data that you have not seen. A check gives one of three verdicts:
#
# | Verdict | Means |
# |---|---|
# | **Not tried** | The answer still holds only its `...` |
# | **Not yet** | Something is wrong. The check shows what it gave your code, what it expected and what came back |
# | **Right** | It passed. Every correct answer passes, however it is written |
#
# ### Exercise 0.1: people in millions
#
# Nobody reads out 66,987,244 at a quiz. Write `in_millions(population)`, which **returns** the population in millions, rounded to one decimal place: `67.0` for that number. One line is enough. Python's `round(3.14159, 2)` gives `3.14`.
#
# Run the check once before you start, to see *not tried*. Then replace the `...` with your code, run that cell, and run the check again.


# %% exercise="in_millions"
def in_millions(population):
    ### BEGIN SOLUTION
    return round(population / 1_000_000, 1)
    ### END SOLUTION


# %%
lesson.check("in_millions")

# %% [markdown]
# Now get it wrong on purpose: leave out the rounding, run both cells, and read what *not yet* tells you. You can check as often as you like.
#
# After a *not yet*, `lesson.given` holds the arguments that the check used. Run the next cell to see them. If no check has failed yet, it shows an empty `()`.

# %%
lesson.given

# %% [markdown]
# Now add a cell with the **+** button in the toolbar and run `in_millions(*lesson.given)` to repeat the very call that failed. The `*` hands over each item as one argument. Then fix your answer.
#
# When you are stuck, ask for a **hint**. Each run of this cell tells you a little more.

# %%
lesson.hint("in_millions")

# %% [markdown]
# If the hints are not enough, `lesson.solution("in_millions")` shows one answer. Read it, hide it, and write your own from memory.
#
# ### Exercise 0.2: a transform of your own
#
# The next round of the quiz is about crowded places. Write `to_density_row(record)`. It takes one record, like `records[0]`, and returns a dictionary with exactly two keys:
#
# - `"name"`: the country's **official** name,
# - `"density"`: its people per square kilometre, not rounded.
#
# You may assume that the area is more than zero. Try it with `to_density_row(records[0])`: Aruba has about 588.


# %% exercise="to_density_row"
def to_density_row(record):
    ### BEGIN SOLUTION
    return {"name": record["name"]["official"], "density": record["population"] / record["area"]}
    ### END SOLUTION


# %%
lesson.check("to_density_row")

# %% [markdown]
# ### A reminder of SQL
#
# The next query has the parts that you will use most, in the order that they must come. `WHERE` picks rows, `ORDER BY` sorts them (`DESC` puts the largest first), and `LIMIT` keeps the first few.

# %%
# %%sql
# SELECT name, population
# FROM countries
# WHERE region = 'Africa'
# ORDER BY population DESC
# LIMIT 3

# %% [markdown]
# ### Exercise 0.3: the other end of the list
#
# Nigeria is far ahead in Africa. But where do the fewest people live? Write a query that gives the `name` and `population` of the **five** rows of `countries` with the **fewest people**, smallest first. Leave out places where nobody lives.
#
# Keep the cell's first line, and write your SQL below it. The name after `%%sql` saves the query for the check, which runs it on a `countries` table of its own.

# %% exercise="smallest_query"
# %%sql smallest_query
# -- BEGIN SOLUTION
# SELECT name, population FROM countries WHERE population > 0 ORDER BY population LIMIT 5
# -- END SOLUTION

# %%
lesson.check("smallest_query")

# %% [markdown]
# ### Exercise 0.4: a whole pipeline
#
# Your friend wants a table for one region at a time. Write `load_region(url, engine, region)`, which does all three steps and need not return anything:
#
# 1. **Extract** the records from `url`. Use `extract`.
# 2. **Transform** those whose region is `region` into rows. Use `to_row`.
# 3. **Load** them through `engine` into a table called `quiz_countries`, with just the four columns of `to_row`.
#
# However often it has run before, the table should end up holding that region's countries, once each, and no others. The region always has at least one.
#
# Try it with `load_region(lesson.url("countries"), lesson.engine, "Oceania")`, and then `lesson.tables()`. The new table should have 27 rows.


# %% exercise="load_region"
def load_region(url, engine, region):
    ### BEGIN SOLUTION
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace", index=False)
    ### END SOLUTION


# %%
lesson.check("load_region")

# %% [markdown]
# ## Finding your way
#
# **When a notebook behaves strangely**, restart it. The kernel remembers what you ran, in the order that you ran it, which may not be what the page now shows. Choose **Kernel > Restart Kernel and Run All Cells**. Python forgets everything and runs the page from the top. What you typed stays.
#
# **The parameters** are yours to change. Try `top = 25`, then restart and run all. The other three are in every lesson:
#
# | Parameter | Decides |
# |---|---|
# | `source` | Where the data comes from. Most lessons accept `"live"`, the real service on the internet. Here it downloads a file of the same countries, with many more fields |
# | `strict` | With `True`, a check that is not *right* stops the run. Use it to prove that a whole lesson is done |
# | `database` | Which database holds your tables. Each lesson has its own, so you cannot spoil one from another |
#
# **When you have forgotten a word,** the [glossary](../docs/glossary.md) explains it, and names the lesson that teaches it.
#
# **The Home tab**, which `workbook lab` opens beside this notebook, shows every lesson, with a circle for each exercise. Click on a lesson to open it.
#
# | Button | Does |
# |---|---|
# | **Continue** | Goes back to where you stopped |
# | **Reset** | Gives you a lesson blank again. Your notebook, tables and files are kept as a backup, which **Restore** brings back |
#
# **When you come back another day,** your answers and tables are still there, but Python has forgotten its names. Select the cell that you want to go on from, and click **Catch up** in the toolbar. [Studying in JupyterLab](../docs/studying.md) says more.

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The extra below takes five minutes, and the recap follows it.
#
# ## Extra: open your tables in another program
#
# Your table is in an ordinary PostgreSQL database, so any database program can open it. The course needs none, but at work you will meet them. **DBeaver** is a free one that lets you click through tables. Such a program needs the database's address, which is written as a URL:
#
# ```text
# postgresql://USER:PASSWORD@HOST:PORT/DATABASE
# ```
#
# To see this lesson's, run `lesson.database_url` in a new cell. In DBeaver, make a new PostgreSQL connection and copy the five parts into its form. Then delete the cell: the URL holds your password, which should not stay in a notebook that you might share.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `NameError: name 'lesson' is not defined`, or another name | The kernel has not run the cell that makes it | Run the notebook from the top |
# | The check complains about code that you have changed | You edited the answer's cell, but did not run it | Run it, then the check |
# | `IndentationError` | A function's lines do not line up | Start them where the `...` stood, four spaces in |
# | `KeyError: 'code'` | The dictionary has no such key. Records say `cca3`, and rows say `code` | Look at one record |
# | `relation "countries" does not exist` | "Relation" is PostgreSQL's word for a table | Check the spelling, and run the load |
# | `column "Africa" does not exist` | In SQL, double quotes are for names of columns | Write text in single quotes: `'Africa'` |
# | `SyntaxError` in a cell of SQL | Python tried to read the SQL | Make `%%sql` the cell's first line |
# | `[*]` that never goes away | The cell is still running | Choose **Kernel > Interrupt Kernel** |
#
# ## Recap
#
# 1. **Extract** gets records out of another system.
# 2. **Transform** turns them into the rows that you want.
# 3. **Load** writes the rows to a database, where they last.
# 4. **Look** at what arrived. A run with no error can still be wrong.
#
# **An interview question.** What is the difference between ETL and ELT, and why might you choose each?
#
# <details><summary>One good answer</summary>
#
# ETL reshapes the data before it is stored, and ELT stores it as it came and reshapes it inside the database. With ELT the original is kept, so a mistake in the transform can be fixed without asking the source again. Our table has no `area`, for example, and to add it we must extract again. ETL suits data that should not be stored as it came, such as personal details, or work that is awkward in SQL.
#
# </details>
#
# **Next:** our extract worked because the server was having a good day. [Lesson 01](01_extract_from_an_api.ipynb) is about the other days.
