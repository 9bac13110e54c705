# %% [markdown]
# # 25 · Personal data
#
# A rider writes to the bike-hire service: "I have closed my account. Please delete everything that you hold about me." In many countries she has a legal right to ask, and you have about a month to answer. **Could you do it?** Our pipelines keep raw copies, history and refused records, precisely so that nothing is ever lost.
#
# By the end you can:
#
# - let each colleague see only the columns that they need,
# - replace a name or a number with a code, and say what that does not hide,
# - delete one person from every table, so that they stay deleted,
# - remove old data by a rule.
#
# **Builds on** quarantine from [lesson 03](03_validate_with_pydantic.ipynb), layers from [lesson 11](11_raw_to_report_in_sql.ipynb) and history tables from [lesson 20](20_keeping_history.ipynb). **Takes** two sittings, of about 55 and 40 minutes, with the exercises. The break is marked. It teaches the engineering, and is not legal advice.
#
# **Needs** a PostgreSQL on which you may create *roles*, as you may on the workbook's own. A shared server may forbid it. Then the set-up cell stops, and tells you what to do.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("25")

# %% [markdown]
# `open_service` makes the service's five tables. The schema `raw` holds what arrived, and `core` holds the clean tables. **Every rider and trip is invented.** `run` runs SQL from Python, and commits it.

# %%
import pandas as pd
from sqlalchemy import text

engine = lesson.engine
lesson.helpers.open_service(engine)


def run(sql):
    with engine.begin() as connection:
        connection.execute(text(sql))


lesson.tables()

# %%
# %%sql
# SELECT * FROM core.riders WHERE rider_id BETWEEN 16 AND 18 ORDER BY rider_id

# %% [markdown]
# **Personal data** is anything about a person who can be identified. You will also hear **PII**, for personally identifiable information. It is more than the name and the telephone number: a trip is personal too, while its `rider_id` leads to a rider.
#
# ## Who may see what
#
# The less that people can see, the less they can copy, and the fewer copies you must find later. So far we have always connected as the tables' owner, who may do anything. A **role** is a user of the database, or a group of users, with rights of its own.
#
# A role's name must be unique on the whole server, so we ask the lesson for one. A name cannot be a bound parameter, so it goes in with an f-string: do that only with names that you made yourself. The second statement lets us act as that role.

# %%
analyst = lesson.unique_name("analyst")
run(f"CREATE ROLE {analyst}")
run(f"GRANT {analyst} TO CURRENT_USER")

# %% [markdown]
# A real analyst would log in with her own password. We use `SET LOCAL ROLE`, which gives us her rights, and only hers, until the transaction ends.
#
# **Predict:** what may a new role read?


# %%
def as_analyst(sql):
    with engine.begin() as connection:
        connection.execute(text(f"SET LOCAL ROLE {analyst}"))
        return connection.execute(text(sql)).fetchall()


with lesson.expect_error():
    as_analyst("SELECT count(*) FROM core.trips")

# %% [markdown]
# None of our tables. `GRANT` gives a right, and `REVOKE` takes it away. To read a table, a role needs two rights: `USAGE` on its schema, and `SELECT` on the table.
#
# The analyst must not see e-mail addresses. A colleague in a hurry grants her every table in `core`, and then takes back `riders`.
#
# **Predict:** are the addresses safe?

# %%
run(f"GRANT USAGE ON SCHEMA core TO {analyst}")
run(f"GRANT SELECT ON ALL TABLES IN SCHEMA core TO {analyst}")
run(f"REVOKE SELECT ON core.riders FROM {analyst}")
as_analyst("SELECT email FROM core.rider_history WHERE rider_id = 17 ORDER BY valid_from")

# %% [markdown]
# No. The history table has them too, and even the old ones. If you list what is forbidden, you will forget something. Start from nothing, and list what the work needs. This rule is called **least privilege**.
#
# A right can cover just some columns: put them in brackets after its name.

# %%
run(f"REVOKE ALL ON ALL TABLES IN SCHEMA core FROM {analyst}")
run(f"GRANT SELECT ON core.trips TO {analyst}")
run(f"GRANT SELECT (rider_id, district) ON core.riders TO {analyst}")
as_analyst("SELECT district, count(*) FROM core.riders GROUP BY district ORDER BY district LIMIT 3")

# %%
with lesson.expect_error():
    as_analyst("SELECT * FROM core.riders")

# %% [markdown]
# She can count riders by district. `SELECT *` fails, because it asks for every column. If somebody adds a table next year, or a column to `riders`, that will be closed to her too.
#
# ![The analyst needs USAGE on the schema core, and then a right on each table. She may read all of trips, two columns of riders, and nothing of rider_history or the schema raw.](figures/rights.svg)
#
# ### Exercise 25.1: rights for the help desk
#
# The help desk has a new role, with no rights yet. Write the `GRANT` statements, with `;` between them, that let it do this and no more:
#
# - read `rider_id`, `name` and `email` in `core.riders`,
# - correct the `email` there, for which the right is called `UPDATE`,
# - read all of `core.trips`.
#
# Write `{role}` in place of the role's name. The check makes a role, puts its name there, and runs your SQL.

# %% exercise="help_desk"
# %%sql help_desk --no-run
# -- BEGIN SOLUTION
# GRANT USAGE ON SCHEMA core TO {role};
# GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO {role};
# GRANT SELECT ON core.trips TO {role}
# -- END SOLUTION

# %%
lesson.check("help_desk")

# %% [markdown]
# ## A code in place of a person
#
# A university wants our data for a study. It must be able to tell one rider from another, but not who they are. A code that stands for a person is a **pseudonym**.
#
# A **hash** looks ideal. It turns any text into a code of fixed length. The same text always gives the same code, and no formula turns the code back. SHA-256 is a common one. It works on bytes, which `encode` makes from text.

# %%
import hashlib


def hashed(value):
    return hashlib.sha256(value.encode()).hexdigest()


riders = pd.read_sql("SELECT * FROM core.riders ORDER BY rider_id", engine)
export = riders[["born", "district"]].assign(code=riders["phone"].map(hashed))
export.head(3)

# %% [markdown]
# Now imagine that you are somebody who has found this export. You have no access to our database. You know only what a telephone number looks like: all of ours are `07700900` and three more digits.
#
# **Predict:** how many of the 300 numbers can you recover?

# %%
every_number = [f"07700900{ending:03}" for ending in range(1000)]
guesses = {hashed(number): number for number in every_number}
recovered = export["code"].map(guesses)
print(recovered.count(), "recovered. The first is", recovered[0])

# %% [markdown]
# All of them. You did not need to reverse the hash: you hashed every possible number, and looked the codes up. A real country has perhaps a billion numbers. At a million hashes a second, that takes 17 minutes. E-mail addresses are guessed in the same way, from lists.
#
# ![Anybody can hash a guess and compare it with a plain hash. A keyed hash also needs the secret key, so a guess cannot be tested.](figures/hashes.svg)
#
# The cure is a **keyed hash**, which mixes in a secret key. The standard one is **HMAC**. Our key is in view, so that your codes match ours. A real key comes from `secrets.token_bytes(32)`, and is kept like a password, away from the data.

# %%
import hmac

key = b"only for this lesson"


def keyed(value, key):
    return hmac.new(key, value.encode(), "sha256").hexdigest()


# %%
export["code"] = [keyed(phone, key) for phone in riders["phone"]]
guesses = {keyed(number, b"a guess at the key"): number for number in every_number}
print(export["code"].map(guesses).count(), "recovered, of", export["code"].nunique(), "different codes")

# %% [markdown]
# Each rider still has a code of their own, so counts and joins work. Without the key, nobody can test a guess. Give each partner codes from a different key, and they cannot join their exports either.
#
# ### Exercise 25.2: one person, one code
#
# A hash changes completely if one letter does, and people type their addresses carelessly. Write `pseudonym(email, key)`. Remove the white space at both ends of the address, put it in small letters, and return its keyed hash. You may call `keyed`.
#
# If the address is `None`, or nothing is left of it, return `None`. Otherwise all the riders with no address would look like one person.


# %% exercise="pseudonym"
def pseudonym(email, key):
    ### BEGIN SOLUTION
    address = (email or "").strip().lower()
    return keyed(address, key) if address else None
    ### END SOLUTION


# %%
lesson.check("pseudonym")

# %% [markdown]
# ## No name is not the same as anonymous
#
# The export still has each rider's district and year of birth. Neither is secret: your neighbours know both. `duplicated(keep=False)` marks every row that has a twin, so `~` leaves the riders who are alone in their group.
#
# **Predict:** how many riders in a hundred can a neighbour pick out from those two facts?

# %%
export["decade"] = export["born"] // 10 * 10
known = [["district"], ["born"], ["district", "born"], ["district", "decade"]]
alone = pd.Series({" and ".join(facts): 100 * (~export.duplicated(facts, keep=False)).mean() for facts in known})

# %%
axes = alone.plot.barh(xlabel="Riders who are alone in their group (%)", ylabel="What you know", figsize=(7, 2.8))
axes.bar_label(axes.containers[0], fmt="{:.0f}%", padding=3)
axes.invert_yaxis()
axes.margins(x=0.1)
finding = f"District and year of birth pick out {alone['district and born']:.0f}% of the riders"
axes.set_title(finding)
lesson.show(axes.figure, alt=f"Four bars. {finding}. Either fact alone, or district and decade, picks out few.")

# %% [markdown]
# Two harmless columns together pick out many riders, and with the row comes everything else in it. A larger city helps less than you might think, because a full date of birth and a postcode make far smaller groups. So **data with pseudonyms is still personal data**.
#
# Wider groups help: with the decade in place of the year, few riders are alone. Safer still is to publish only totals, and to leave out each group that is small.
#
# ### Exercise 25.3: totals that hide the few
#
# Write a query on `core.trips` and `core.riders`. Give one row for each `district` and `decade` of birth, such as 1990 for the years 1990 to 1999. A third column, `trips`, counts that group's trips. Leave out any trip that has no rider in `core.riders`. The order does not matter.
#
# Keep only the groups whose trips were made by **at least five different riders**. `count(DISTINCT x)` counts different values. In SQL, `/` between whole numbers drops the remainder.

# %% exercise="safe_totals"
# %%sql safe_totals
# -- BEGIN SOLUTION
# SELECT r.district, r.born / 10 * 10 AS decade, count(*) AS trips
# FROM core.trips AS t JOIN core.riders AS r ON r.rider_id = t.rider_id
# GROUP BY r.district, decade
# HAVING count(DISTINCT t.rider_id) >= 5
# ORDER BY r.district, decade
# -- END SOLUTION

# %%
lesson.check("safe_totals")

# %% [markdown]
# We have finished with the analyst. A role that still has rights cannot be dropped, so `DROP OWNED` comes first. It takes away the role's rights in this database, and drops any table that the role owns.

# %%
run(f"DROP OWNED BY {analyst}; DROP ROLE {analyst}")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("25")

# %% [markdown]
# ## Somebody asks to be forgotten
#
# The letter is from Amara Juniper, who is rider 17. What she asks for is called **erasure**. We make the tables again, and do the obvious thing.

# %%
lesson.helpers.open_service(engine)
run("DELETE FROM core.riders WHERE rider_id = 17")

# %% [markdown]
# Before we answer her, we should look. `t::text` turns a whole row into text, and `ILIKE` is a `LIKE` that ignores capitals. So this function counts the rows that mention a word, in any column.
#
# **Predict:** how many of the five tables still mention her?

# %%
TABLES = ["raw.signups", "raw.quarantine", "core.riders", "core.rider_history", "core.trips"]


def mentions(word):
    search = "SELECT count(*) FROM {} AS t WHERE t::text ILIKE :pattern"
    with engine.connect() as connection:
        return {name: connection.scalar(text(search.format(name)), {"pattern": f"%{word}%"}) for name in TABLES}


mentions("juniper")

# %% [markdown]
# Three. And the search has missed a fourth: her trips do not hold her name, but they hold her `rider_id`.
#
# ![Rider 17 is in five tables. Her rider_id finds her in signups, riders, rider_history and trips. In quarantine she is found by an old address, which only the history connects to her.](figures/copies.svg)
#
# The raw copy is the most dangerous, because lesson 11 taught us to rebuild from it. Each `record` there is of the type `jsonb`, which holds a whole JSON object. `record ->> 'name'` gives one field as text, or null if there is no such field. Here is tonight's rebuild, which keeps each rider's newest record.

# %%
# %%sql
# DELETE FROM core.riders;
# INSERT INTO core.riders
# SELECT DISTINCT ON (record ->> 'rider_id') (record ->> 'rider_id')::integer, record ->> 'name', record ->> 'email',
#        record ->> 'phone', (record ->> 'born')::integer, record ->> 'district'
# FROM raw.signups ORDER BY record ->> 'rider_id', loaded_on DESC;
# SELECT rider_id, name, email FROM core.riders WHERE rider_id = 17

# %% [markdown]
# She is back, and will get next week's newsletter. **Erasure is the exception to the rule that raw data never changes.** A soft delete is not enough either: it only marks the data, and keeps it.
#
# Now look at her record in quarantine. Records go there because something is wrong with them, so we cannot trust any field.

# %%
# %%sql
# SELECT record, reason FROM raw.quarantine WHERE record::text ILIKE '%juniper%'

# %% [markdown]
# It has no `rider_id`. Its address has capitals and a space, and is not even her current one. In SQL, `lower(trim(...))` tidies it. Only the history can tell us that it is hers.

# %%
# %%sql
# SELECT * FROM core.rider_history WHERE rider_id = 17 ORDER BY valid_from

# %% [markdown]
# So the order matters: once we have deleted her history, we cannot find that record.
#
# Her trips need a decision. If we delete them, last year's totals change. This service keeps each trip and sets its `rider_id` to null, so that nothing joins one of her trips to another. That is a judgement: a trip that recorded her exact route from her door would have to go.
#
# ### Exercise 25.4: forget a rider
#
# Write `forget(engine, rider_id)`, where `rider_id` is an `int`. Allow a quarter of an hour.
#
# | Table | What happens to the rider's rows |
# |---|---|
# | `core.riders`, `core.rider_history` | Deleted |
# | `raw.signups` | Deleted. The record's `rider_id` says whose it is |
# | `raw.quarantine` | Deleted, if the record has this `rider_id`, **or** if its `email`, once tidied, is any of the rider's addresses |
# | `core.trips` | Kept, with a null `rider_id` |
#
# The history holds all of a rider's addresses, already tidy, and no two riders share one. In quarantine a `rider_id` may be any text, so compare it as text, with `str(rider_id)`.
#
# Nobody else's rows may change. Use one transaction, so that a failure changes nothing. For a rider who is not there, do nothing. To try it, run `forget(engine, 17)` and then `mentions("juniper")`.


# %% exercise="forget"
def forget(engine, rider_id):
    ### BEGIN SOLUTION
    statements = [
        """DELETE FROM raw.quarantine
        WHERE record ->> 'rider_id' = :as_text
           OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})
    ### END SOLUTION


# %%
lesson.check("forget")

# %% [markdown]
# ## Stay forgotten
#
# Next month somebody loads an old export again, or restores a backup, and she is in it. To keep her out, we must remember whom to forget, without keeping her address. A keyed hash does that. This is called a **suppression list**, and every load looks at it *before* it writes to `raw`.

# %%
forgotten = {keyed("amara.juniper17@example.com", key), keyed("amara.juniper17@example.org", key)}
old_export = [{"rider_id": 17, "email": "amara.juniper17@example.org"}, {"rider_id": 301, "email": "new@example.com"}]
[record for record in old_export if keyed(record["email"], key) not in forgotten]

# %% [markdown]
# Only the new rider gets through. In a real load you would call your `pseudonym`, so that capitals make no difference. The list is still personal data, so use it for nothing else.
#
# Our five tables are not the only copies. Keep a written list of them all, before the first letter comes:
#
# | Copy | What to do |
# |---|---|
# | Backups | Let them expire. After a restore, repeat the erasures |
# | PostgreSQL's own files | A deleted row's bytes stay until their space is used again, and are in the log too. Protect the disk |
# | Parquet files and Iceberg snapshots ([lesson 22](22_files_as_tables.ipynb)) | Write the files again without the rows, expire the old snapshots, and remove their files |
# | Copies made by change data capture ([lesson 23](23_change_data_capture.ipynb)) | The delete reaches them. Make sure that none turns it into a soft delete |
# | Logs, error messages and notebooks' outputs | Print ids, and never whole records |
# | Partners who got an export | Tell them |
#
# ## Keep less
#
# Data that you no longer hold cannot leak, and need not be searched. A **retention period** says how long each kind of data is kept. In our story, today is 1 June 2026. Subtracting one date from another gives a number of days.
#
# **Predict:** somebody fixes a refused record within days, or never. How old are ours?

# %%
# %%sql
# SELECT count(*) AS records, max(DATE '2026-06-01' - loaded_on) AS oldest_in_days FROM raw.quarantine

# %% [markdown]
# The oldest has waited nearly two years, because nothing ever removes one. A retention period works only if a job enforces it, every night. As in lesson 14, that job should be told the date, so that you can test it for any day.
#
# There is a price: you cannot rebuild from raw data that has expired. So the periods are agreed with the people who use the data, and with a lawyer. Some records, such as invoices, must be kept by law.
#
# ### Exercise 25.5: the nightly clean-up
#
# Write three statements, with `;` between them. Write `:today` for the date, which the check fills in. `:today - 30` is the date 30 days earlier.
#
# | Table | Rule |
# |---|---|
# | `raw.quarantine` | Delete a record whose `loaded_on` is more than 30 days before today |
# | `core.rider_history` | Delete a version that *ended* more than 365 days before today. The current one has a null `valid_to`, and always stays |
# | `core.trips` | Set `rider_id` to null, if the day of `started_at` is more than 365 days before today |
#
# Something that is exactly 30 or 365 days old stays as it is. Days are in UTC, as this database is. When you compare a time with a date, the date means the midnight at its start.

# %% exercise="clean_up"
# %%sql clean_up --no-run
# -- BEGIN SOLUTION
# DELETE FROM raw.quarantine WHERE loaded_on < :today - 30;
# DELETE FROM core.rider_history WHERE valid_to < :today - 365;
# UPDATE core.trips SET rider_id = NULL WHERE started_at < :today - 365
# -- END SOLUTION

# %%
lesson.check("clean_up")

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `permission denied for schema` | The role may not enter the schema | `GRANT USAGE ON SCHEMA` |
# | `permission denied for table` | It lacks the table, or one of the columns asked for | Name the columns in place of `*` |
# | The same, after a rebuild | Rights are dropped with their table | Keep the `GRANT`s in the script that makes it |
# | `role ... already exists`, or `does not exist` | You ran a cell twice, or after the role was dropped | Run the notebook from the top |
# | `key: expected bytes or bytearray` | The key is text | `key.encode()` |
# | `operator does not exist: text = integer` | `->>` gives text | Compare it with text |
# | `invalid input syntax for type integer` | A record holds text where a number should be | Do not convert fields in quarantine |
#
# ## Recap
#
# 1. Give each **role** only what its work needs. List what is allowed, and not what is forbidden.
# 2. A plain hash of something that can be guessed hides nothing. Use a **keyed hash**, and treat the result as personal data still.
# 3. **Erasure** reaches raw data, history and quarantine. Find the person's records before you delete what identifies them.
# 4. A **suppression list** keeps them out, and a **retention** job leaves less to find.
#
# **An interview question.** A colleague says: "We have replaced each e-mail address with its SHA-256, so the table is anonymous, and we can share it." What do you say?
#
# <details><summary>One good answer</summary>
#
# It is not anonymous. Anybody with a list of addresses can hash them and find the matching rows. A keyed hash stops that, as long as the key stays secret, but the result is only a pseudonym: we can still link it to a person, and other columns, such as a postcode and a date of birth, may identify people by themselves. So it is still personal data, and access rules, erasure and retention apply. I would ask what the receiver needs. Often totals are enough, with the small groups left out.
#
# </details>
#
# **Next:** [lesson 26](26_a_repository_to_show.ipynb), where your pipeline becomes a repository to show an employer.
