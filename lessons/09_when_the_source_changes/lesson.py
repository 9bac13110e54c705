# %% [markdown]
# # 09 · When the source changes
#
# The astronomy club's website tells visitors which country the space station is over, and how many people live there. A nightly job has kept its table of countries fresh for a year. Last night the job failed, and nobody has touched the code. **How do you keep a table right, when somebody else can change its source?**
#
# That is the first part of this lesson. The second, after a break, is about the club's other job. By the end you can:
#
# - send an API key without letting it into your code or your logs,
# - move off a retired API, and prove that the new one gives the same table,
# - stop a run before a renamed field empties a column,
# - load only what is new, without losing rows that arrive late.
#
# **Builds on** models from [lesson 03](03_validate_with_pydantic.ipynb), bound parameters from [lesson 05](05_load_into_postgres.ipynb), paging from [lesson 07](07_pages_and_retries.ipynb) and upserts from [lesson 08](08_safe_to_run_twice.ipynb). **Takes** two sittings, of about 70 and 35 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real REST Countries, and needs a key of your own
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
lookback_minutes = 60  # how far back the repaired positions job looks for late rows

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("09")

# %% [markdown]
# ## The API that went away
#
# Here is the club's extract. It reads version 3.1 of REST Countries. We run it on the last night that it worked, and keep its rows as `last_good`.

# %%
import pandas as pd
import requests


def old_extract():
    response = requests.get(lesson.api.url("countries"), params={"fields": "cca3,name,population"}, timeout=10)
    response.raise_for_status()
    rows = []
    for record in response.json():
        rows.append({"code": record["cca3"], "name": record["name"]["common"], "population": record["population"]})
    return rows


last_good = old_extract()
last_good[0]

# %% [markdown]
# The website reads those rows from PostgreSQL. The three-letter code is the table's key. `population` may be null, because a source does not always know it.

# %%
# %%sql
# DROP TABLE IF EXISTS countries;
# CREATE TABLE countries (code text PRIMARY KEY, name text NOT NULL, population bigint)

# %% [markdown]
# The load is an upsert. With so few rows we can do without a staging table: `:code`, `:name` and `:population` are bound parameters, as in lesson 05. Given a list of dictionaries in place of one, `execute` runs the statement for each. The list must not be empty.

# %%
from sqlalchemy import text

engine = lesson.engine


def upsert_countries(engine, rows):
    statement = """
        INSERT INTO countries VALUES (:code, :name, :population)
        ON CONFLICT (code) DO UPDATE SET name = EXCLUDED.name, population = EXCLUDED.population
    """
    if rows:
        with engine.begin() as connection:
            connection.execute(text(statement), rows)


# %% [markdown]
# We load the rows, and take three measures of the table. `count(*)` counts rows, while `count(population)` counts only those in which that column is not null. This is how a healthy table looks.

# %%
health = "SELECT count(*) AS countries, count(population) AS with_population, max(population) AS largest FROM countries"
upsert_countries(engine, last_good)
pd.read_sql(health, engine)

# %% [markdown]
# The real service has since **retired** version 3.1: it has switched it off permanently. The next cell makes the practice API do the same, in the same way. (`lesson.api.url` always points at the practice API, while `lesson.url` follows `source`.)
#
# **Predict:** which line of `old_extract` will fail, and will the error mention a retirement?

# %%
lesson.api.fail("retired", times=None)
with lesson.expect_error():
    old_extract()

# %% [markdown]
# `raise_for_status()` saw nothing wrong, and the error seems to blame our own code. When code that nobody has changed starts to fail, do not begin by changing it. Look at what the server is sending now. `response.history` lists any responses that came before the final one.

# %%
response = requests.get(lesson.api.url("countries"), params={"fields": "cca3"}, timeout=10)
print(response.history, response)
response.json()

# %% [markdown]
# Status 301 is a **redirect**: "ask at this other address". `requests` followed it silently, and found a notice under status 200. Our loop then went through the notice's keys as if they were records. No retry will fix this, so we must move to version 5.
#
# ## An API key, and where to keep it
#
# We end the fault, and try the new address.

# %%
lesson.api.heal()
url = lesson.url("countries_v5")
response = requests.get(url, timeout=10)
response.status_code, response.json()

# %% [markdown]
# Status 401 means "say who you are". Version 5 wants an **API key**, a password for programs that you get by signing up. (It has nothing to do with a table's key.) Whoever holds it can use up your **quota** of requests, or spend your money.
#
# Some APIs take the key as a query parameter, so let us try that with a made-up one. **Predict:** if the request fails, who gets to see the key?

# %%
with lesson.expect_error():
    requests.get(lesson.api.url("countries_v5"), params={"key": "pretend-secret"}, timeout=10).raise_for_status()

# %% [markdown]
# Everyone who reads the error. It quotes the URL, and errors end up in logs and in messages asking for help. A key typed into a cell travels just as far, because notebooks are shared.
#
# So a key lives in an **environment variable**, like the database password in [lesson 05](05_load_into_postgres.ipynb). You would set it before starting Jupyter. The practice key is no secret, so here a cell sets it for you. For the live service, set `RESTCOUNTRIES_API_KEY` to your own.

# %%
import os

if source == "practice":
    os.environ["RESTCOUNTRIES_API_KEY"] = lesson.api.key

# %% [markdown]
# The key then goes in an HTTP header. In lessons 05 and 07 we read those of a response. A request has headers too, and they are no part of its URL. This API wants a header called `Authorization`, holding the word `Bearer`, a space and the key. Never print `headers`, or leave it as the last line of a cell: outputs are saved with the notebook.

# %%
headers = {"Authorization": f"Bearer {os.environ['RESTCOUNTRIES_API_KEY']}"}
response = requests.get(url, headers=headers, timeout=10)
response.raise_for_status()
response

# %% [markdown]
# ### Exercise 9.1: a key from anywhere
#
# Keys get pasted with an extra space or line break, and forgotten on new machines. Write `auth_header(variable)`, which takes the **name** of an environment variable and returns a dictionary like `headers`, with any white space around the key removed by `.strip()`.
#
# If the variable is not set, or holds only white space, raise a `RuntimeError` whose message includes the variable's name. `os.environ.get(name, "")` gives `""` for a variable that is not set. Do not print the key.


# %% exercise="auth_header"
def auth_header(variable):
    ### BEGIN SOLUTION
    key = os.environ.get(variable, "").strip()
    if not key:
        raise RuntimeError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}
    ### END SOLUTION


# %%
lesson.check("auth_header")

# %% [markdown]
# ## Moving to the new version
#
# A new version is a new API, so we do what we did in lesson 01, and read one record before writing any code. The records now sit two levels down, in `data` and then `objects`.

# %%
data = response.json()["data"]
data["objects"][0]

# %% [markdown]
# The same facts have new names: `cca3` has become `codes.alpha_3`, and `name` is now `names`. The club's table and website should not have to care. So one small function turns the source's names into ours, and the load stays as it is.
#
# **Predict:** `last_good` has 250 rows. How many will the new table have?


# %%
def to_row(record):
    return {
        "code": record["codes"]["alpha_3"],
        "name": record["names"]["common"],
        "population": record.get("population"),
    }


len([to_row(record) for record in data["objects"]]), data["meta"]

# %% [markdown]
# A tenth of the world, with no error. The old version sent everything at once, and this one sends pages. `limit` is the size of a page (25 unless you ask, and at most 100), and `offset` is how many records to skip. We ask until there are no `more`. As in lesson 07, the loop has a limit, and we compare the number of different countries with the `total`.


# %%
def extract(url, headers):
    records = []
    for _ in range(100):
        response = requests.get(url, params={"limit": 100, "offset": len(records)}, headers=headers, timeout=10)
        response.raise_for_status()
        data = response.json()["data"]
        records += data["objects"]
        if not data["meta"]["more"] or not data["objects"]:
            break
    names = {record["names"]["common"] for record in records}
    if len(names) != data["meta"]["total"]:
        raise ValueError(f"Got {len(names)} different countries of {data['meta']['total']}")
    return records


# %% [markdown]
# Before the new extract may write to the table, we show that it gives what the table already holds. A `merge` with no `on` matches on every column, and counts two nulls as equal. `how="outer"` keeps the rows of both tables, matched or not, and lesson 02's `indicator=True` marks each as found in `both`, or in only one.

# %%
in_table = pd.read_sql("SELECT * FROM countries ORDER BY code", engine)
from_v5 = pd.DataFrame([to_row(record) for record in extract(url, headers)])
in_table.merge(from_v5, how="outer", indicator=True)["_merge"].value_counts()

# %% [markdown]
# With the practice API, all 250 rows are in `both`, value for value, so the club can switch.
#
# With `source = "live"`, expect rows in `left_only` and `right_only` too. The table holds the practice API's 250 countries, while the real version 5 had 254 records when this was written, and its values can differ. A row that differs is counted once on each side.
#
# ### Exercise 9.2: prove the move
#
# Few moves are so clean, and you must explain each difference before you switch. Write `differing_codes(old, new)`. It takes two DataFrames with the same columns, of which `code` is the key. Their rows may be in any order.
#
# Return a sorted list, without repeats, of the codes that are in only one table, or whose rows differ in **any** column. Two nulls count as equal. To try it, `differing_codes(in_table, in_table.replace("France", "Gaul"))` should give `["FRA"]`.


# %% exercise="differing_codes"
def differing_codes(old, new):
    ### BEGIN SOLUTION
    merged = old.merge(new, how="outer", indicator=True)
    # A changed row is there twice, once from each side.
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))
    ### END SOLUTION


# %%
lesson.check("differing_codes")

# %% [markdown]
# ## A field changes its name
#
# A retirement at least causes an error. Smaller changes come with no new version and no notice, and are known as **schema drift**: a schema, in this sense, is the fields that records have, and their types. We will have the practice API rename `population` to `inhabitants`.
#
# **Predict:** the job has a time-out, a status check, a proof of completeness and an upsert. Will any of them protect the table?

# %%
lesson.api.fail("rename_field", old="population", new="inhabitants", times=None)
drifted = extract(lesson.api.url("countries_v5"), {"Authorization": f"Bearer {lesson.api.key}"})
lesson.api.heal()

upsert_countries(engine, [to_row(record) for record in drifted])
pd.read_sql(health, engine)

# %% [markdown]
# None did. The run succeeded, every country is there, and nobody lives in any. `to_row` uses `record.get("population")`, which gives `None` when there is no such field, and the upsert wrote 250 nulls over 250 good numbers.
#
# We happen to have `last_good`, so we can put them back. In real life, that takes a backup or a saved raw answer.

# %%
upsert_countries(engine, last_good)
pd.read_sql(health, engine)

# %% [markdown]
# ### Insist on the fields that you use
#
# "The value is unknown" and "the field is gone" are different things, and `.get` makes them one. Plain `record["population"]` would tell them apart. So does a Pydantic model, as in lesson 03, which checks the type as well: `int | None`, **with no default**, accepts a null but insists on the field.
#
# The model can do the renaming too, and so replace `to_row`. `validation_alias` says where a field is in the record, and `AliasPath("codes", "alpha_3")` means `record["codes"]["alpha_3"]`.

# %%
from pydantic import AliasPath, BaseModel, Field, ValidationError


class Country(BaseModel):
    code: str = Field(validation_alias=AliasPath("codes", "alpha_3"))
    name: str = Field(validation_alias=AliasPath("names", "common"))
    population: int | None


# %% [markdown]
# First a record whose population is really unknown. It passes, and `model_dump` gives just the row that `upsert_countries` wants.

# %%
atlantis = {"codes": {"alpha_3": "ATL"}, "names": {"common": "Atlantis"}, "population": None}
Country.model_validate(atlantis).model_dump()

# %% [markdown]
# Now we put the model between the extract and the load. The order matters: `refresh` validates every record before it writes any.
#
# **Predict:** we give it the same drifted records. What will the table hold afterwards?


# %%
def refresh(engine, records):
    rows = []
    for record in records:
        rows.append(Country.model_validate(record).model_dump())
    upsert_countries(engine, rows)


with lesson.expect_error():
    refresh(engine, drifted)
pd.read_sql(health, engine)

# %% [markdown]
# The run failed, the error names the field, and the table is whole. Until somebody fixes the job, the website shows yesterday's numbers. Adding `= None` to the model's field would hide the change again.
#
# To fix the job, find out what changed. You would compare with a saved raw answer, and here we use `lesson.api.records` as one. `set(record)` is the set of a record's field names. Subtracting one set from another leaves the items that only the first has.

# %%
before, after = set(lesson.api.records("countries_v5")[0]), set(drifted[0])
print("Gone:", sorted(before - after))
print("New: ", sorted(after - before))

# %% [markdown]
# One field gone and one new suggests a rename, and the repair is one more `validation_alias` in the model. But leave that decision to a person: the new field might count in thousands.
#
# ### Exercise 9.3: report the drift
#
# We compared only the first record, but a change can reach some records before others. Write `drift(records, expected)`, where `expected` is a list of field names. Look at top-level fields only, and return two sorted lists, without repeats, as `missing, new`:
#
# - `missing`: the expected fields that **at least one** record lacks. A field that holds `None` or `0` is not missing.
# - `new`: the fields that at least one record has, but that are not expected.


# %% exercise="drift"
def drift(records, expected):
    ### BEGIN SOLUTION
    missing, new = set(), set()
    for record in records:
        missing.update(set(expected) - set(record))
        new.update(set(record) - set(expected))
    return sorted(missing), sorted(new)
    ### END SOLUTION


# %%
lesson.check("drift")

# %% [markdown]
# ### Exercise 9.4: one bad record, or a changed source?
#
# `refresh` is too strict: one bad record stops 249 good ones. Lesson 03's quarantine is not strict enough: it would set aside every country and report success. Write `refresh_within(engine, records, most_bad)`, which validates each of the version 5 `records` with `Country`.
#
# - If **more than** `most_bad` are refused, raise a `RuntimeError` and leave the table exactly as it was.
# - Otherwise upsert the good ones, and return a list of the refused records, as they arrived, for the quarantine.
#
# The table `countries` exists already, and you may use `upsert_countries`. To try it, `refresh_within(engine, drifted[:2], 5)` should return both records, and `refresh_within(engine, drifted, 5)` should raise.


# %% exercise="refresh_within"
def refresh_within(engine, records, most_bad):
    ### BEGIN SOLUTION
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused
    ### END SOLUTION


# %%
lesson.check("refresh_within")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("09")

# %% [markdown]
# ## Loading only what is new
#
# The club's other job collects the station's positions, for a map. Here the API stays the same, and the data grows by the minute. **Every run of this job succeeds, so why does the track on the map have holes?**
#
# A tracker on a member's computer takes the position every minute, and sends it to an archive. The archive was invented for this lesson, so it is always served by the practice API. We set the clock to one in the morning, and ask what it holds.

# %%
archive_url = lesson.api.url("/archive")
midnight = int(pd.Timestamp("2026-02-15", tz="UTC").timestamp())


def ask_archive(url, **params):
    response = requests.get(url, params=params, timeout=10)
    response.raise_for_status()
    return response.json()


lesson.api.clock.set(midnight + 3600)
pd.DataFrame(ask_archive(archive_url)["positions"]).tail(3)

# %% [markdown]
# Each record has two times, in Unix seconds: when the position was taken, and when the archive received it. (`**params` gathers any named arguments into a dictionary, so `ask_archive(url, taken_after=5)` sends that query parameter.)
#
# Fetching everything each time is a **full load**. It suits 250 countries, but this archive grows by half a million rows a year. An **incremental load** fetches only what is new. First it needs a table, in which we keep the times as the archive gives them.

# %%
# %%sql
# DROP TABLE IF EXISTS positions;
# CREATE TABLE positions (
#     taken_at bigint PRIMARY KEY, received_at bigint, latitude double precision, longitude double precision
# )

# %% [markdown]
# The job must remember how far it got. That mark is called a **watermark**, and the safest place to read it is the table itself, which cannot claim rows that a crashed run never saved. `max` of an empty table is null, so `coalesce` puts 0 in its place. `.scalar()` takes the one value out of the result.


# %%
def watermark(engine):
    with engine.connect() as connection:
        return connection.execute(text("SELECT coalesce(max(taken_at), 0) FROM positions")).scalar()


def naive_load(engine, url):
    positions = ask_archive(url, taken_after=watermark(engine))["positions"]
    pd.DataFrame(positions).to_sql("positions", engine, if_exists="append", index=False)


# %% [markdown]
# `replay` empties the table, runs a job every hour until six in the morning, and returns what the table then holds. During this night the tracker twice loses its connection. Each time it continues with fresh positions as soon as it can, and sends the ones that it had saved up a little later.
#
# **Predict:** every position does reach the archive. Will every one reach the table?


# %%
def replay(load):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM positions"))
    for hour in range(1, 7):
        lesson.api.clock.set(midnight + hour * 3600)
        load(engine, archive_url)
    return pd.read_sql("SELECT * FROM positions ORDER BY taken_at", engine)


naive = replay(naive_load)
print(len(naive), "rows in the table,", ask_archive(archive_url)["total"], "in the archive")

# %% [markdown]
# Six runs succeeded, and fifty rows are missing. No later run will ever fetch them. To see why, we draw every position in the archive by when it was taken and how long it took to arrive, and mark the ones that the table lacks.

# %%
archive = pd.DataFrame(ask_archive(archive_url)["positions"])
archive["hour"] = (archive["taken_at"] - midnight) / 3600
archive["delay"] = (archive["received_at"] - archive["taken_at"]) / 60
lost = ~archive["taken_at"].isin(naive["taken_at"])

axes = archive[~lost].plot.scatter("hour", "delay", s=8, color="C0", label="Loaded")
archive[lost].plot.scatter("hour", "delay", s=22, color="C3", marker="x", label="Never loaded", ax=axes)
axes.vlines(range(1, 7), 0, 48, color="grey", linestyle=":", label="A run of the job")
axes.set(xlabel="Position taken (hours after midnight)", ylabel="Delay in reaching the archive (minutes)")
axes.set_title(f"{lost.sum()} positions arrived after the watermark had passed them")
axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
lesson.show(
    axes.figure,
    alt=f"Most positions arrive at once and are loaded. Two groups, {lost.sum()} in all, taken shortly before the runs "
    f"at two and four o'clock, arrive up to {archive['delay'].max():.0f} minutes late and are never loaded.",
)

# %% [markdown]
# At two o'clock the job found positions up to 01:59, and the watermark moved there. The positions from 01:35 to 01:54 reached the archive at 02:05. The next run asked only for those taken after 01:59.
#
# ![The run at 02:00 moves the watermark to 01:59. The positions taken from 01:35 to 01:54 arrive after that, behind the watermark. A run that starts at the watermark misses them, and one that starts an hour earlier fetches them.](figures/watermark.svg)
#
# These are **late rows**, and they are the holes in the map. Our watermark assumed that rows arrive in the order in which they happen. Real sources often break that rule.
#
# ### Look back, and skip what you have
#
# The usual fix is a **lookback**: start each run some time before the watermark. That fetches some rows again, so the insert must handle keys that the table already has. `upsert_countries` said `DO UPDATE`. A position never changes, so here `DO NOTHING` is enough: it skips such a row.


# %%
def insert_new(engine, positions):
    statement = """
        INSERT INTO positions VALUES (:taken_at, :received_at, :latitude, :longitude)
        ON CONFLICT (taken_at) DO NOTHING
    """
    if positions:
        with engine.begin() as connection:
            connection.execute(text(statement), positions)


# %% [markdown]
# The repaired job starts `lookback_minutes` before the watermark. We replay the same night.


# %%
def load_with_lookback(engine, url):
    start = watermark(engine) - lookback_minutes * 60
    insert_new(engine, ask_archive(url, taken_after=start)["positions"])


repaired = replay(load_with_lookback)
print(len(repaired), "rows in the table,", ask_archive(archive_url)["total"], "in the archive")

# %% [markdown]
# With an hour's lookback, nothing is lost. But a lookback is a guess at how late a row can be: set `lookback_minutes` to 30, and the loss comes back. So keep comparing your count with the source's total, which is the only thing that told us of the holes. To fill holes that are already there, run one full load.
#
# ### Exercise 9.5: no guessing
#
# One day the tracker will have no connection for a week. But however late a row is, its `received_at` is new, and the archive has a parameter `received_after` that gives the rows received **strictly after** a time.
#
# Write `load_arrivals(engine, url)`, one run of a job that keeps its watermark on that column. The table `positions` exists already. Your function need not return anything.
#
# - After each run, the table holds every position that the archive has, once. The table may be empty at first, and a run may find nothing new.
# - The archive can receive another row just after your request, **in the same second** as the newest one that you saw. Do not lose it.
# - Do not ask again for rows received more than a minute before your watermark.
#
# You may use `ask_archive` and `insert_new`. Allow a quarter of an hour. To try it, `len(replay(load_arrivals))` should be 360.


# %% exercise="load_arrivals"
def load_arrivals(engine, url):
    ### BEGIN SOLUTION
    with engine.connect() as connection:
        newest = connection.execute(text("SELECT coalesce(max(received_at), 0) FROM positions")).scalar()
    # One second back, for a row that shares the newest one's second.
    insert_new(engine, ask_archive(url, received_after=newest - 1)["positions"])
    ### END SOLUTION


# %%
lesson.check("load_arrivals")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The two extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: rows that disappear
#
# No watermark shows you a row that has been deleted, and an upsert never removes one. To find them you need a complete list of what the source holds now, called a **snapshot**. The practice API has 1,000 schools in this lesson, so one page is enough, and we test that it is complete. We take a snapshot, let a day pass, and take another.


# %%
def snapshot(table):
    response = requests.get(lesson.api.url("schools"), params={"page": 1, "perPage": 2000}, timeout=10)
    response.raise_for_status()
    body = response.json()
    if not body["dataSekolah"] or len(body["dataSekolah"]) != body["total_data"]:
        raise ValueError("The snapshot is not complete")
    schools = pd.DataFrame(body["dataSekolah"]).rename(columns={"sekolah": "name", "alamat_jalan": "address"})
    schools[["id", "name", "address"]].to_sql(table, engine, if_exists="replace", index=False)


snapshot("sunday")
lesson.api.next_day()
snapshot("monday")

# %% [markdown]
# Now we can ask for Sunday's schools that have no row on Monday: `NOT EXISTS` is true when the query in its brackets finds nothing.

# %%
# %%sql
# SELECT name, address FROM sunday
# WHERE NOT EXISTS (SELECT 1 FROM monday WHERE monday.id = sunday.id)
# ORDER BY name

# %% [markdown]
# Two schools have gone. You could delete their rows, but then last year's reports would change. It is often better to keep them and note the day on which they went, which is called a **soft delete**.
#
# ## Extra: keeping history
#
# An upsert forgets, too: it writes a school's new address over the old one. A **history table** keeps one row for each version, with the days on which it started and stopped being true. A null in `valid_to` means "still true". `CREATE TABLE ... AS` fills it from a query of Sunday's snapshot, and `NULL::date` gives that empty column its type.

# %%
# %%sql
# DROP TABLE IF EXISTS history;
# CREATE TABLE history AS
# SELECT id, address, date '2026-02-15' AS valid_from, NULL::date AS valid_to FROM sunday

# %% [markdown]
# Each day takes two steps, in one transaction. First close every open version that is not in the new snapshot, because the school has moved or gone. Then open a version for every school that now has none. `IS NOT DISTINCT FROM`, the opposite of lesson 08's comparison, is an `=` that also counts two nulls as equal.

# %%
close_old = """
    UPDATE history SET valid_to = :day WHERE valid_to IS NULL AND NOT EXISTS
        (SELECT 1 FROM monday WHERE monday.id = history.id AND monday.address IS NOT DISTINCT FROM history.address)
"""
open_new = """
    INSERT INTO history SELECT id, address, :day, NULL FROM monday WHERE NOT EXISTS
        (SELECT 1 FROM history WHERE history.id = monday.id AND valid_to IS NULL)
"""
with engine.begin() as connection:
    print("Closed:", connection.execute(text(close_old), {"day": "2026-02-16"}).rowcount)
    print("Opened:", connection.execute(text(open_new), {"day": "2026-02-16"}).rowcount)

# %% [markdown]
# Ten schools moved, and each counts on both lines. The rest are the two that went, now soft-deleted, and four new ones. Run the cell again and both counts are 0. Here is one school that moved: `HAVING` keeps only the groups that meet its condition. Books call such a table a **slowly changing dimension of type 2**.

# %%
# %%sql
# SELECT address, valid_from, valid_to FROM history
# WHERE id = (SELECT id FROM history GROUP BY id HAVING count(*) > 1 ORDER BY id LIMIT 1)
# ORDER BY valid_from

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `KeyError: 'RESTCOUNTRIES_API_KEY'` | This process does not have the variable | Set it, then start Jupyter again from the same terminal |
# | `HTTPError: 401` | The key is missing, wrong or cancelled | Check the word `Bearer` and the space after it |
# | `HTTPError: 403` | The key is known, but its quota is used up | Wait, or ask less often |
# | `InvalidHeader` | The key ends in a line break. This message shows the key | Use `.strip()`, and clear the output |
# | `string indices must be integers`, from code that used to work | A notice came in place of the records | Print `response.history` and `response.text[:200]` |
# | `Field required`, for every record | A field was renamed or removed | Compare the fields with those you expect |
# | `UniqueViolation` after adding a lookback | Rows were fetched again, as they should be | Add `ON CONFLICT` |
#
# ## Recap
#
# 1. **An API key** comes from the environment and goes in a header. If one leaks, cancel it and get another: deleting the message is not enough.
# 2. **After a move**, compare the new table with the last good one. Keep the source's names in one place.
# 3. **A missing field is not a null.** Insist on the fields that you use, and validate before you write. Quarantine a few bad records, but stop for many.
# 4. **A watermark** on when things happened loses late rows. Look back, or mark when they arrived, and compare counts with the source.
#
# **An interview question.** A job loads orders with `WHERE created_at > last_run`. It never fails, yet its monthly totals differ slightly from the shop's. What might be happening?
#
# <details><summary>One good answer</summary>
#
# It can miss three things. An order may become visible after a run, with a `created_at` from before it. An order may be changed later, by a refund for instance, which does not alter `created_at`. And an order may be deleted. I would put the watermark on a time that the source sets at every change, read it from the loaded data instead of our own clock, overlap the runs and upsert. From time to time I would compare keys and totals with a full snapshot, which also finds the deletions.
#
# </details>
#
# **Try an incident.** You now know enough for [Every school is in Jakarta](incidents/2_every_school_is_in_jakarta.ipynb) and [The job has been running since Tuesday](incidents/6_the_job_has_been_running_since_tuesday.ipynb).
#
# **Next:** [lesson 10](10_csv_files_and_bulk_loads.ipynb), an elective, is about sources that are files, and about loading them fast. Or go straight to [lesson 11](11_raw_to_report_in_sql.ipynb), which turns raw tables into a report.
