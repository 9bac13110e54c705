# %% [markdown]
# # 09 · When the source changes
#
# An astronomy club has two jobs behind its website. One keeps a table of the countries that the space station flies over, and the other collects the station's positions. Both ran well for a year. Now one has stopped, and the other is leaving holes. **Nobody has touched the code, so what went wrong?**
#
# A pipeline depends on a system that somebody else runs, and they do not ask before they change it. By the end of this lesson you can:
#
# - send an API key without letting it into your code or your logs,
# - move off a retired API, and prove that the new one gives the same table,
# - notice a renamed field before it empties a column,
# - load only what is new, without losing rows that arrive late.
#
# **Builds on** models from [lesson 03](03_validate_with_pydantic.ipynb), paging from [lesson 07](07_pages_and_retries.ipynb) and upserts from [lesson 08](08_safe_to_run_twice.ipynb). **Takes** about an hour.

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
# Here is the club's extract. It reads version 3.1 of REST Countries, the one that lessons 00 and 02 used, and it has a time-out and looks at the status. We run it once on the last day that it worked, and keep the result as `last_good`.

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


last_good = pd.DataFrame(old_extract())
last_good.head(3)

# %% [markdown]
# The real service has since **retired** that version: it has switched it off for good. The next cell makes the practice API do the same, in the same way.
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
# Status 301 is a **redirect**: "ask at this other address". `requests` followed it without a word, and found a notice under status 200. Our loop then went through the notice's keys as if they were records. No retry will cure this, so we must move to version 5.
#
# ## An API key, and where to keep it
#
# We end the fault, and knock at the new address.

# %%
lesson.api.heal()
url = lesson.url("countries_v5")
response = requests.get(url, timeout=10)
response.status_code, response.json()

# %% [markdown]
# Status 401 means "say who you are". Version 5 wants an **API key**, a password for programs that you get by signing up. (It has nothing to do with a table's key.) Whoever holds it can use up your allowance, or run up your bill.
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
# The key then goes in a **header**. In lesson 07 we read one from a response. A request has headers too, and they are no part of its URL. This API wants a header called `Authorization`, holding the word `Bearer`, a space and the key. Never print `headers`, or leave it as the last line of a cell: outputs are saved with the notebook.

# %%
headers = {"Authorization": f"Bearer {os.environ['RESTCOUNTRIES_API_KEY']}"}
response = requests.get(url, headers=headers, timeout=10)
response.raise_for_status()
response

# %% [markdown]
# ### Exercise 9.1: a key from anywhere
#
# Keys get pasted with a stray space or line break, and forgotten on new machines. Write `auth_header(variable)`, which takes the **name** of an environment variable and returns a dictionary like `headers`, with any white space round the key removed by `.strip()`.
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
# The same facts have new names: `cca3` has become `codes.alpha_3`, and `name` is now `names`. The club's table and website should not have to care. So we write one small function that turns the source's names into ours, and let no other code know them.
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
# A tenth of the world, with no error. The old version sent everything at once, and this one sends pages. `limit` is the size of a page, at most 100, and `offset` is how many records to skip. We ask until there are no `more`. As in lesson 07, the loop has a limit, and we compare the number of different countries with the `total`.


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
    names = {to_row(record)["name"] for record in records}
    if len(names) != data["meta"]["total"]:
        raise ValueError(f"Got {len(names)} different countries of {data['meta']['total']}")
    return records


# %% [markdown]
# A move is finished when you have shown that the new route gives the old table. A merge on every column does that. `how="outer"` keeps the rows of both tables, matched or not, and lesson 02's `indicator=True` marks each as found in `both`, or in only one.

# %%
countries = pd.DataFrame([to_row(record) for record in extract(url, headers)])
last_good.merge(countries, how="outer", indicator=True)["_merge"].value_counts()

# %% [markdown]
# All 250 rows are in both, value for value. If some differed, you would explain each before switching over.
#
# ### Exercise 9.2: keep the old code working
#
# The club's quiz page also reads version 3.1 records, and its author has left. Write `as_v3(record)`, which takes one version 5 record and returns a dictionary in the old shape, with just these three fields:
#
# ```python
# {"cca2": "AW", "name": {"common": "Aruba"}, "capital": ["Oranjestad"]}
# ```
#
# `cca2` is the two-letter code. `capital` lists the names of all the country's capitals, in order: some countries have three, and some have none.


# %% exercise="as_v3"
def as_v3(record):
    ### BEGIN SOLUTION
    return {
        "cca2": record["codes"]["alpha_2"],
        "name": {"common": record["names"]["common"]},
        "capital": [capital["name"] for capital in record["capitals"]],
    }
    ### END SOLUTION


# %%
lesson.check("as_v3")

# %% [markdown]
# ## A field changes its name
#
# A retirement is at least loud. Smaller changes come with no new version and no notice, and are known as **schema drift**: a schema, in this sense, is the fields that records have, and their types. We will have the practice API rename `population` to `inhabitants`.
#
# **Predict:** does the job fail? If not, how many people does it find in the world?

# %%
practice_url = lesson.api.url("countries_v5")
practice_headers = {"Authorization": f"Bearer {lesson.api.key}"}

lesson.api.fail("rename_field", old="population", new="inhabitants", times=None)
drifted = extract(practice_url, practice_headers)
lesson.api.heal()

damaged = pd.DataFrame([to_row(record) for record in drifted])
print(len(damaged), "countries, with", damaged["population"].sum(), "people")

# %% [markdown]
# The count is right and the world is empty. `to_row` uses `record.get("population")`, which gives `None` when there is no such field. An upsert would now write 250 nulls over 250 good numbers.
#
# "The value is unknown" and "the field is gone" are different things, and `.get` makes them one. A Pydantic model, as in lesson 03, tells them apart: `int | None`, **with no default**, accepts a null but insists on the field.

# %%
from pydantic import BaseModel, ValidationError


class Country(BaseModel):
    population: int | None


for record in [{"population": None}, drifted[0]]:
    try:
        print("Accepted:", Country.model_validate(record))
    except ValidationError as error:
        print("Refused: ", error.errors()[0]["msg"])

# %% [markdown]
# The null passed and the renamed record did not. Adding `= None` to the model's field would bring the silence back. Plain `record["population"]` is just as strict as the model, and would do in `to_row`.
#
# One bad record belongs in quarantine. When every record fails in the same way, the source has changed: stop the run, and keep yesterday's table. Then find out what changed. `set(record)` is the set of a record's field names. Subtracting one set from another leaves the items that only the first has.

# %%
before, after = set(lesson.api.records("countries_v5")[0]), set(drifted[0])
print("Gone:", sorted(before - after))
print("New: ", sorted(after - before))

# %% [markdown]
# One field gone and one new suggests a rename, and the repair is one word in `to_row`. But leave that decision to a person: the new field might count in thousands.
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
# ## Loading only what is new
#
# Now the second job. A logger on a member's roof takes the station's position every minute, and sends it to an archive. The archive was invented for this lesson, so it is always served by the practice API. We set the clock to one in the morning, and ask what it holds.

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
from sqlalchemy import text

engine = lesson.engine
with engine.begin() as connection:
    connection.execute(text("DROP TABLE IF EXISTS positions"))
    connection.execute(
        text("""
        CREATE TABLE positions (
            taken_at bigint PRIMARY KEY, received_at bigint, latitude double precision, longitude double precision
        )""")
    )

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
# `replay` empties the table, runs a job every hour until six in the morning, and returns what the table then holds. During this night the logger twice loses its connection. Each time it carries on with fresh positions as soon as it can, and sends the ones that it had saved up a little later.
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
# These are **late rows**. Our watermark assumed that rows arrive in the order in which they happen. Real sources often break that rule.
#
# ### Look back, and let the key sort it out
#
# The usual cure is a **lookback**: start each run some way before the watermark. That fetches some rows again, so the insert must cope with keys that the table already has. Lesson 08 said `DO UPDATE`. A position never changes, so here `DO NOTHING` is enough.
#
# Each `:name` in the statement is a **bound parameter**, a gap that SQLAlchemy fills from a dictionary. Given a list of dictionaries, it runs the statement for each. The list must not be empty.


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
# With an hour's lookback, nothing is lost. But a lookback is a bet on how late a row can be: set `lookback_minutes` to 30, and the loss comes back. So keep comparing your count with the source's total, which is the only thing that told us of the holes. To fill holes that are already there, run one full load.
#
# ### Exercise 9.4: how far back?
#
# Measure the delay instead of guessing it. Write `lookback_for(positions)`, which takes a list of the archive's records and returns the **longest** delay between taking and receiving one, in whole minutes, **rounded up**. For an empty list it returns 0. `math.ceil` rounds up.

# %% exercise="lookback_for"
import math


def lookback_for(positions):
    ### BEGIN SOLUTION
    delays = [position["received_at"] - position["taken_at"] for position in positions]
    return math.ceil(max(delays, default=0) / 60)
    ### END SOLUTION


# %%
lesson.check("lookback_for")

# %% [markdown]
# ### Exercise 9.5: no bet at all
#
# One day the logger will be cut off for a week. But however late a row is, its `received_at` is new, and the archive has a parameter `received_after` that gives the rows received **strictly after** a time.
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

# %% [markdown]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The two extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: rows that disappear
#
# No watermark shows you a row that has been deleted, and an upsert never removes one. To find them you need a complete list of what the source holds now, called a **snapshot**. The practice API has 1,000 schools in this lesson, so one page is enough. We take a snapshot, let a day pass, and take another.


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
# The test of completeness matters more here than anywhere: after half an extract, half the schools would seem to have closed. Now we can ask for Sunday's schools that have no row on Monday: `NOT EXISTS` is true when the query in its brackets finds nothing.

# %%
gone = "SELECT name, address FROM sunday WHERE NOT EXISTS (SELECT 1 FROM monday WHERE monday.id = sunday.id)"
pd.read_sql(gone + " ORDER BY name", engine)

# %% [markdown]
# Two schools have gone. You could delete their rows, but then last year's reports would change. It is often better to keep them and note the day on which they went, which is called a **soft delete**.
#
# ## Extra: keeping history
#
# An upsert forgets, too: it writes a school's new address over the old one. A **history table** keeps one row for each version, with the days on which it began and ceased to be true. A null in `valid_to` means "still true". We start it from Sunday's snapshot, and `NULL::date` gives that empty column its type.

# %%
with engine.begin() as connection:
    connection.execute(text("DROP TABLE IF EXISTS history"))
    connection.execute(
        text("""
        CREATE TABLE history AS
        SELECT id, address, date '2026-02-15' AS valid_from, NULL::date AS valid_to FROM sunday
        """)
    )

# %% [markdown]
# Each day takes two steps, in one transaction. First close every open version that the snapshot no longer bears out, because the school has moved or gone. Then open a version for every school that now has none. `IS NOT DISTINCT FROM`, the opposite of lesson 08's comparison, is an `=` that also counts two nulls as equal.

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
# Ten schools moved, and each counts on both lines. The rest are the two that went, now soft-deleted, and four new ones. Run the cell again and both counts are 0. Here is one school that moved. Books call such a table a **slowly changing dimension of type 2**.

# %%
one_that_moved = "SELECT id FROM history GROUP BY id HAVING count(*) > 1 ORDER BY id LIMIT 1"
pd.read_sql(
    f"SELECT address, valid_from, valid_to FROM history WHERE id = ({one_that_moved}) ORDER BY valid_from", engine
)

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `KeyError: 'RESTCOUNTRIES_API_KEY'` | This process does not have the variable | Set it, then start Jupyter again from the same terminal |
# | `HTTPError: 401` | The key is missing, wrong or cancelled | Check the word `Bearer` and the space after it |
# | `HTTPError: 403` | The key is known, but its allowance is spent | Wait, or ask less often |
# | `InvalidHeader` | The key ends in a line break. This message shows the key | Use `.strip()`, and clear the output |
# | `string indices must be integers`, from code that used to work | A notice came in place of the records | Print `response.history` and `response.text[:200]` |
# | `Field required`, for every record | A field was renamed or removed | Compare the fields with those you expect |
# | `UniqueViolation` after adding a lookback | Rows were fetched again, as they should be | Add `ON CONFLICT` |
#
# ## Recap
#
# 1. **A key** comes from the environment and goes in a header. If one leaks, cancel it and get another: deleting the message is not enough.
# 2. **After a move**, compare the new table with the last good one. Keep the source's names in one function.
# 3. **A missing field is not a null.** Insist on the fields that you use.
# 4. **A watermark** on when things happened loses late rows. Look back, or mark when they arrived, and compare counts with the source.
#
# **An interview question.** A job loads orders with `WHERE created_at > last_run`. It never fails, yet its monthly totals differ slightly from the shop's. What might be happening?
#
# <details><summary>One good answer</summary>
#
# Three things can slip past it. An order may become visible after a run, with a `created_at` from before it. An order may be changed later, by a refund for instance, which does not alter `created_at`. And an order may be deleted. I would put the watermark on a time that the source sets at every change, read it from the loaded data instead of our own clock, overlap the runs and upsert. From time to time I would compare keys and totals with a full snapshot, which also finds the deletions.
#
# </details>
#
# **Try an incident.** You now know enough for [Every school is in Jakarta](incidents/2_every_school_is_in_jakarta.ipynb) and [The job has been running since Tuesday](incidents/6_the_job_has_been_running_since_tuesday.ipynb).
#
# **Next:** [lesson 10](10_csv_files_and_bulk_loads.ipynb), an elective, is about sources that are files, and about loading them fast. Or go straight to [lesson 11](11_raw_to_report_in_sql.ipynb), which turns raw tables into a report.
