# %% [markdown]
# # 02 · Transform with pandas
#
# A journalist is writing about where to study. Big countries have many universities, of course, so she wants a fairer measure. **Which large countries have the most universities for their population?** One API lists universities and another lists countries, and neither was made with the other in mind.
#
# Reshaping data until it can answer a question is called **transforming** it. The code is short. The difficulty is that it can lose rows, or invent them, with no warning. By the end you can:
#
# - turn nested records into a table with the columns that you choose,
# - deal with a list inside a cell,
# - tell a missing value from one that only looks missing,
# - join two tables, and prove that no row was lost.
#
# **Builds on** [lesson 01](01_extract_from_an_api.ipynb). You need not have used pandas. **Takes** two sittings, of about 50 and 40 minutes with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" downloads the real list of countries
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
large_millions = 50  # a country is "large" from this many million people, 1 to 200

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("02")

# %% [markdown]
# ## From records to a table
#
# First we need the data. This extract has the four safeguards of lesson 01: query parameters, a time-out, a look at the status code and a check of the shape. Both APIs answer with a list, so one function serves for both.

# %%
import requests


def extract(url, params):
    response = requests.get(url, params=params, timeout=10)
    response.raise_for_status()
    body = response.json()
    if not isinstance(body, list):
        raise ValueError(f"Expected a list of records, but got: {body}")
    return body


# %% [markdown]
# The countries API insists on being told which fields we want. The universities API, asked with no conditions, sends everything. Note the two counts. They are what we will measure each later step against.

# %%
country_records = extract(lesson.url("countries"), {"fields": "name,cca2,region,population,area,capital,borders"})
university_records = extract(lesson.url("universities"), {})
len(country_records), len(university_records)

# %% [markdown]
# pandas calls a table a **DataFrame**. Given a list of records, `pd.DataFrame` makes a row of each record and a column of each field. The bold numbers at the left are the **index**, pandas' labels for the rows. They are not part of the data.

# %%
import pandas as pd

pd.DataFrame(country_records).head(3)

# %% [markdown]
# Most columns look fine, but each cell under `name` holds a whole dictionary. A record with dictionaries inside it is **nested**. `pd.json_normalize` flattens it: every inner field gets a column of its own, named by its path, such as `name.common`.
#
# **Predict:** we asked for seven fields. About how many columns will there be? `shape` gives the rows and then the columns.

# %%
flat = pd.json_normalize(country_records)
flat.shape

# %%
list(flat.columns[:12])

# %% [markdown]
# Over three hundred. The API gives each country's name in its own languages, and every language has become two columns, empty for nearly every row. So never keep whatever comes. Choose: a list of names inside the square brackets picks those columns.

# %%
chosen = flat[["cca2", "name.common", "region", "population", "capital", "borders"]]
chosen.head(3)

# %% [markdown]
# `rename` takes a dictionary from old names to new ones. Like nearly everything in pandas, it leaves the table alone and returns a **new** one, so the result must be given a name or it is lost.

# %%
countries = chosen.rename(columns={"cca2": "code", "name.common": "country"})
countries.head(3)

# %% [markdown]
# One name in the brackets gives a single column, which pandas calls a **Series**. It can add itself up. This total, 7.6 billion in the practice API's rather old figures, is another number to remember: a table of all the countries must always add up to it. (In an f-string, `:,` puts commas between the thousands.)

# %%
print(f"{countries['population'].sum():,}")

# %% [markdown]
# Ask a question of a column, with `==`, `>` or `isin`, and you get `True` or `False` for each row. Put those answers in the square brackets, and only the `True` rows stay. This is called **filtering**, and it is pandas' way of writing SQL's `WHERE`.

# %%
is_wanted = countries["country"].isin(["France", "Japan", "Brazil"])
countries[is_wanted]

# %% [markdown]
# ### Exercise 2.1: a table of areas
#
# Write `area_table(records)`. It takes a list of records like `country_records` and returns a DataFrame with one row for each, and exactly these columns:
#
# | Column | Holds |
# |---|---|
# | `official_name` | The `official` entry inside the record's `name` |
# | `area_km2` | The record's `area` |
#
# In this lesson's exercises, a table's rows and columns may come in any order, and the numbers in its index do not matter.


# %% exercise="area_table"
def area_table(records):
    ### BEGIN SOLUTION
    table = pd.json_normalize(records)[["name.official", "area"]]
    return table.rename(columns={"name.official": "official_name", "area": "area_km2"})
    ### END SOLUTION


# %%
lesson.check("area_table")

# %% [markdown]
# ## A list in a cell
#
# `json_normalize` flattens dictionaries, but leaves lists as they are. Every `capital` is a list, such as `[Kabul]`, and we would like plain text. The obvious way is to take item `[0]` of each.
#
# **Predict:** is there any country for which that cannot work?

# %%
with lesson.expect_error():
    for names in countries["capital"]:
        first = names[0]

# %% [markdown]
# Some list has no first item. The first few rows of a table are rarely the odd ones, so go looking for those. `.str` applies an operation to every cell of a column. It was made for text, but works on lists too, and `.str.len()` gives the length of each.

# %%
odd = countries[countries["capital"].str.len() != 1]
odd[["country", "capital"]]

# %% [markdown]
# In the practice API, five places have no capital, and two have three. There are two ways to get plain values, and you must choose between them. The first is to **keep the first value**. `.str[0]` does so, and gives `NaN`, pandas' mark for a **missing value**, where the list is empty. `assign` returns the table with that column set.

# %%
odd.assign(capital=odd["capital"].str[0])[["country", "capital"]]

# %% [markdown]
# We still have one row for each country, but Cape Town has gone. The second way loses nothing. `explode` makes **one row for each item** of the list, and repeats the other columns beside it.

# %%
capitals = countries.explode("capital")
capitals[capitals["code"].isin(["ZA", "AQ"])][["country", "capital", "population"]]

# %% [markdown]
# South Africa has three rows. Antarctica's empty list still has one, with a missing value.
#
# **Predict:** what has happened to the population of the world?

# %%
extra_people = capitals["population"].sum() - countries["population"].sum()
print(f"{len(capitals)} rows, and {extra_people:,} people too many")

# %% [markdown]
# South Africans are now counted three times. `explode` changed what a row stands for: it is a capital now, no longer a country. What one row stands for is called the table's **grain**.
#
# ![South Africa's one row, with a list of three capitals, becomes three rows. Each repeats the population, so the column adds up to three times the truth.](figures/explode.svg)
#
# So give an exploded list a table of its own, and leave behind the numbers that belong to the country.
#
# The next line is a **chain**, read from left to right, in which each step works on the table that the last one returned. Its final step, `dropna`, removes each row that has a missing value.

# %%
capitals = countries[["code", "capital"]].explode("capital").dropna()
capitals[capitals["code"].isin(["ZA", "AQ"])]

# %% [markdown]
# ### Exercise 2.2: who borders whom
#
# `borders` is a list too, of the neighbours' three-letter codes. Write `neighbours(table)`, which takes a DataFrame with the columns of `countries`. It returns a DataFrame with one row for each item in each `borders` list, and exactly two columns: `country`, the country's name, and `neighbour`, the item.
#
# An island, whose list is empty, gets no row. Any other column may have missing values, which must not cost a country its rows. In `neighbours(countries)`, Afghanistan should have six.


# %% exercise="neighbours"
def neighbours(table):
    ### BEGIN SOLUTION
    pairs = table[["country", "borders"]].explode("borders").dropna()
    return pairs.rename(columns={"borders": "neighbour"})
    ### END SOLUTION


# %%
lesson.check("neighbours")

# %% [markdown]
# ## Missing, or only looking it
#
# The journalist also has some notes in **CSV** files: plain text, with one line for each row and commas between the values. This one lists the languages in which she needs an interpreter, with their standard codes. We write the file, with `\n` to end each line, and read it with `pd.read_csv`.
#
# **Predict:** every language has a code. How many will have one in the table?

# %%
from pathlib import Path

Path("languages.csv").write_text("code,language\nswa,Swahili\nnan,Min Nan\ntam,Tamil\n", encoding="utf-8")
languages = pd.read_csv("languages.csv")
languages.assign(is_missing=languages["code"].isna())

# %% [markdown]
# Two. `isna()` is `True` where a value is missing, and the code `nan` has become a missing value. A CSV file holds nothing but text, so `read_csv` has to guess what each value means. It has a list of nearly twenty spellings, such as `nan`, `null` and `n/a`, that it takes for "missing". Switch that list off with `keep_default_na=False`, and give your own with `na_values`. Ours holds only the empty text.

# %%
languages = pd.read_csv("languages.csv", keep_default_na=False, na_values=[""])
languages.assign(is_missing=languages["code"].isna())

# %% [markdown]
# The code is back. But pandas also guesses each column's type, which it calls the **dtype**. Here is a small file of campuses, with a postcode and a number of students. One of the numbers is really missing.
#
# **Predict:** two things will come back changed. Which?

# %%
Path("campuses.csv").write_text("town,postcode,students\nBoston,02115,1200\nDresden,01069,\n", encoding="utf-8")
pd.read_csv("campuses.csv")

# %% [markdown]
# The postcodes looked like numbers, and lost their first zero. And 1200 became `1200.0`: pandas' usual type for whole numbers, `int64`, has no way to say "missing", so one gap turns the whole column into **floats**, numbers with a decimal point. A long enough float even loses its last digits. To see that, we make a column of one long number and one gap, and take the number out again.

# %%
print(int(pd.Series([9007199254740993, None])[0]))

# %% [markdown]
# That went in ending in 3. Had it been an account number, it would now be somebody else's.
#
# The fix is to state the types. `"str"` is text, which is right for anything that you would never add up. `"Int64"`, with a capital I, is a **nullable** type: whole numbers that may be missing. It shows a gap as `<NA>`.

# %%
campuses = pd.read_csv("campuses.csv", dtype={"postcode": "str", "students": "Int64"})
campuses

# %% [markdown]
# `dtypes` lists the type of each column. Look at it whenever a table has come from outside, because two columns can look alike on the page and behave quite differently. To change a column that you already have, use `astype`, as in `column.astype("Int64")`.

# %%
campuses.dtypes

# %% [markdown]
# ### Exercise 2.3: read it as it was written
#
# The journalist keeps her contacts in a CSV file. Write `read_contacts(path)`, which returns the file at `path` as a DataFrame with its three columns:
#
# - `code`, a country's two-letter code, as text,
# - `phone`, as text, exactly as written,
# - `interviews`, whole numbers with the dtype `Int64`.
#
# An empty cell, in any column, is a missing value. Nothing else is. The next cell makes a file on which to try `read_contacts("contacts.csv")`.

# %%
sample = "code,phone,interviews\nZA,0215550111,2\nKE,+254205550,\nPE,n/a,1\n,,0\n"
Path("contacts.csv").write_text(sample, encoding="utf-8")
print(sample)


# %% exercise="read_contacts"
def read_contacts(path):
    ### BEGIN SOLUTION
    types = {"code": "str", "phone": "str", "interviews": "Int64"}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    ### END SOLUTION


# %%
lesson.check("read_contacts")

# %% [markdown]
# ---
#
# **This is a good place for a break.** Save the notebook. When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("02")

# %% [markdown]
# ## Joining two tables
#
# Now for the universities. Their records are not nested, so `pd.DataFrame` will do. As before, we choose the columns and rename them. Where a column means the same as one in `countries`, it gets the same name.

# %%
universities = pd.DataFrame(university_records)[["name", "country", "alpha_two_code"]]
universities = universities.rename(columns={"name": "university", "alpha_two_code": "code"})
universities.head(3)

# %% [markdown]
# To **join** two tables is to put each row of one beside its matching row in the other. The column that they are matched on is the **key**. pandas calls this `merge`. Both of our tables have a `country` column, so let us use that.
#
# **Predict:** every university is in some country. How many rows will the join have?

# %%
by_name = universities.merge(countries, on="country")
print(f"{len(universities):,} rows in, {len(by_name):,} out, {len(universities) - len(by_name):,} lost")

# %% [markdown]
# More than a tenth of the universities have gone, with no error. By default `merge` makes an **inner join**, which keeps only the rows that find a match. A **left join** keeps every row of the first, left-hand table. With `indicator=True`, a column called `_merge` says which rows found no match, and `value_counts` counts them by country.

# %%
kept = universities.merge(countries, on="country", how="left", indicator=True)
lost = kept[kept["_merge"] == "left_only"]
lost["country"].value_counts().head()

# %% [markdown]
# These are not small or unknown places. Let us see what the other API calls them, by looking up their codes.

# %%
countries[countries["code"].isin(["RU", "TR", "KR", "VN", "TW"])][["code", "country"]]

# %% [markdown]
# `Viet Nam` is not `Vietnam`, to a computer. Names are written for people, and each source spells them its own way.
#
# Names have a second fault as keys: two things can share one. The universities' own names show it. `nunique` counts the different values in a column.

# %%
american = universities[universities["code"] == "US"]
print(f"{len(american):,} universities under {american['university'].nunique():,} names")

# %% [markdown]
# A join on those names would confuse one university with another. So join on a **code** whenever there is one. The two-letter codes are an international standard, which both APIs follow. We leave out the universities' own `country` column, or the result would have two, called `country_x` and `country_y`.

# %%
by_code = universities[["university", "code"]].merge(countries, on="code")
print(f"{len(universities):,} rows in, {len(by_code):,} out, {len(universities) - len(by_code):,} lost")

# %% [markdown]
# None lost, and it was an inner join, so every row really found its country.
#
# A join can also **gain** rows: if a key occurs twice on the right, each row that matches it comes out twice. That is called **fan-out**.
#
# ![In an inner join, a row whose key matches nothing is lost, and a row whose key matches three rows comes out three times.](figures/join.svg)
#
# `validate="many_to_one"` says that you expect each key just once on the right. Watch it refuse our table of capitals.

# %%
with lesson.expect_error():
    universities.merge(capitals, on="code", validate="many_to_one")

# %% [markdown]
# Without it, every South African university would have come out three times.
#
# ### Exercise 2.4: look before you join
#
# Write a tool that you can use before any join. `unmatched(left, right, key)` takes two DataFrames and the name of a column that both have, with no missing values. It returns a **sorted list** of the values in `left`'s column that are nowhere in `right`'s, each value once.
#
# `unmatched(universities, countries, "code")` should be `[]`, and with `"country"` it should list eleven names. Two of Python's own tools accept a Series. `set(column)` makes a **set**, which holds each value once, and `sorted` gives a list in order.


# %% exercise="unmatched"
def unmatched(left, right, key):
    ### BEGIN SOLUTION
    return sorted(set(left[key]) - set(right[key]))
    ### END SOLUTION


# %%
lesson.check("unmatched")

# %% [markdown]
# ## The answer
#
# We want a number for each country. `groupby` gathers the rows that share a value, as SQL's `GROUP BY` does, and `agg` says what to work out for each group. Read it as: a new column `universities`, made from `university` by counting. `"sum"` would add up instead, and more entries, with commas between them, would make more columns. `as_index=False` keeps `code` as an ordinary column.

# %%
counts = universities.groupby("code", as_index=False).agg(universities=("university", "count"))
counts.head(3)

# %% [markdown]
# Some countries have no university in the list, and so no row in `counts`. A left join from `countries` keeps them, with a missing count. Here, missing really does mean "none listed", so `fillna(0)` is honest. The gaps made the column floats, and `astype` turns it back. Unlike `assign`, `report[...] = ` changes the table itself.

# %%
report = countries.merge(counts, on="code", how="left", validate="many_to_one")
report["universities"] = report["universities"].fillna(0).astype("Int64")
print(f"{len(report)} countries, {report['population'].sum():,} people, {report['universities'].sum():,} universities")

# %% [markdown]
# All three numbers are the ones that we started with, so nothing was lost or counted twice. Now we can do the division. Arithmetic on columns works row by row, with no loop, and `nlargest` picks the top rows.

# %%
large = report[report["population"] >= large_millions * 1_000_000]
large = large.assign(per_million=large["universities"] / large["population"] * 1_000_000)
leaders = large.nlargest(10, "per_million")
leaders[["country", "universities", "per_million"]].head(3).round(1)

# %% [markdown]
# The United States leads. The chart shows the top ten, and marks those that the join on names would have left out. You need not study the drawing code.

# %%
from matplotlib.patches import Patch

vanished = leaders["code"].isin(lost["code_x"])
axes = leaders.plot.barh(x="country", y="per_million", width=0.8, legend=False, ylabel="")
for bar, gone in zip(axes.patches, vanished, strict=True):
    bar.set(facecolor="C1" if gone else "C0", hatch="//" if gone else "", edgecolor="white")
axes.bar_label(axes.containers[0], fmt="{:.1f}", padding=3)
striped = Patch(facecolor="C1", hatch="//", edgecolor="white", label="Lost by a join on names")
axes.legend(handles=[striped], loc="lower right")
axes.invert_yaxis()
axes.margins(x=0.12)
axes.set_xlabel(f"Universities listed per million people, in countries of {large_millions} million or more")
axes.set_title(f"A join on names would have lost {vanished.sum()} of the top {len(leaders)}")
lesson.show(
    axes.figure,
    alt=f"Bars of universities per million people, led by {leaders['country'].iloc[0]}. "
    f"Marked as lost by a join on names: {', '.join(leaders[vanished]['country']) or 'none'}.",
)

# %% [markdown]
# Without the striped bars the chart would have looked just as convincing, and the journalist would have printed it. She needs one more warning from us. These are universities **listed**, and the list is kept by volunteers, who know some countries better than others. A correct transform cannot repair an uneven source.
#
# ### Exercise 2.5: the same, by region
#
# Her editor wants regions instead. Write `region_report(country_records, university_records)`, which takes the two lists **as the APIs send them**. It returns a DataFrame with one row for each region, and exactly these columns:
#
# | Column | Holds |
# |---|---|
# | `region` | Every region that has a country, even if it has no university |
# | `population` | The people of all its countries, with or without universities |
# | `universities` | How many university records belong to its countries, or 0 |
#
# Every university's code belongs to some country. Allow a quarter of an hour, and prove your result as we did: on the lesson's records, its two totals should be the ones above.


# %% exercise="region_report"
def region_report(country_records, university_records):
    ### BEGIN SOLUTION
    places = pd.DataFrame(country_records).rename(columns={"cca2": "code"})
    listed = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("code", as_index=False).agg(universities=("name", "count"))
    joined = places.merge(counts, on="code", how="left", validate="many_to_one")
    joined["universities"] = joined["universities"].fillna(0).astype("Int64")
    return joined.groupby("region", as_index=False).agg(
        population=("population", "sum"), universities=("universities", "sum")
    )
    ### END SOLUTION


# %%
lesson.check("region_report")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `KeyError: "['x'] not in index"` | The table has no such column | Print `list(table.columns)` |
# | `KeyError: ('a', 'b')` | Several columns need a list, so two pairs of brackets | `table[["a", "b"]]` |
# | A `rename` that does nothing | The result was not kept, `columns=` is missing, or the old name is misspelt | `table = table.rename(columns=...)` |
# | `TypeError: unhashable type: 'list'` | You grouped or joined on a column of lists | `.str[0]` or `explode` first |
# | `The truth value of a Series is ambiguous` | You used `and`, `or` or `if` on a whole column | `&` for "and", with brackets around each side: `(a > 1) & (b > 1)` |
# | `IntCastingNaNError` | `int64` cannot hold a missing value | `"Int64"`, with a capital |
# | Columns that end in `_x` and `_y` | Both sides of a join had that column | Leave one out before you join |
#
# ## Recap
#
# 1. **Flatten, choose, rename.** Keep only the columns that you asked for by name.
# 2. **A list is a decision.** `.str[0]` loses values, and `explode` changes the grain.
# 3. **State your types**, and what counts as missing. Codes are text, and `Int64` can hold a gap.
# 4. **Join on codes**, and choose between inner and left on purpose.
#
# One habit catches most mistakes: count the rows and add up a column, before and after.
#
# **An interview question.** After you join orders to customers, the total of the orders has changed. What might have happened, and how would you find out?
#
# <details><summary>One good answer</summary>
#
# If it fell, an inner join dropped orders whose key matched no customer. A left join with an indicator lists them, and often shows a key that is spelt or typed differently. If it rose, some key occurs twice among the customers, so its orders were repeated, which is fan-out; `validate="many_to_one"` refuses that. Both can happen at once and partly cancel, so I would test for each, and not rely on the total alone.
#
# </details>
#
# **Next:** these records were awkward, but they were true. [Lesson 03](03_validate_with_pydantic.ipynb) deals with records that are not.
