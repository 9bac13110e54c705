# %% [markdown]
# # 17 · Your own pipeline
#
# You tell an interviewer that you have built a data pipeline, and she asks for the link. She will spend five minutes on it, on a computer that has neither this workbook nor your passwords. **Will it run for her, and can she tell that it is right?**
#
# This lesson packs a small pipeline into a **repository**: a folder of files, with their history. The example is the universities once more, so that only the packing is new. At the end you replace it with your capstone, or with an API of your own choice. By then you can:
#
# - turn a notebook into scripts that need nothing from the workbook,
# - write tests that fail when the code is wrong,
# - keep a history with git, and keep secrets out of it,
# - write a README that a stranger can follow.
#
# **Builds on** lessons [04](04_track_the_iss.ipynb), [05](05_load_into_postgres.ipynb) and [07](07_pages_and_retries.ipynb). **Needs** the program git, from git-scm.com. **Takes** two sittings, of about 70 and 55 minutes, with the exercises. The break is marked. Then allow a weekend for your own project.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
country = "Kenya"  # or Nigeria, Portugal, Chile, Ghana or Ireland

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("17")

# %% [markdown]
# ## Leaving the notebook
#
# This lesson's commands are ones that you would type in a terminal. So that you can follow here, `run` takes such a line, shows it after a `$`, and prints what comes back. It adds the exit code unless that is 0, for success. You need not study it: `plain_environment` only turns off colours and personal settings.

# %%
import shlex
import subprocess
import sys


def run(line, folder=".", **settings):
    command = [sys.executable if word == "python" else word for word in shlex.split(line)]
    environment = lesson.helpers.plain_environment() | settings
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    errors = finished.stderr
    if errors.startswith("Traceback"):
        errors = errors.splitlines(keepends=True)[-1]  # the line that names the error
    failure = f"[exit code {finished.returncode}]\n" if finished.returncode else ""
    print(f"$ {line}\n{finished.stdout}{errors}{failure}", end="")


# %% [markdown]
# The quickest way to make a script is to paste cells into a file. Here is a line that has worked in lesson after lesson. `python -c` runs it in a fresh Python, just as a script would be run.
#
# **Predict:** does it print the address?

# %%
run("python -c \"print(lesson.url('universities'))\"")

# %% [markdown]
# A script starts with nothing: no `lesson`, and no variable from some cell that you ran an hour ago. Whatever differs from one computer to another has to be handed to it, and lesson 05 showed how, in environment variables. We give that job a file of its own. Given text, `sys.exit` prints it and ends with exit code 1. Python runs what follows `or` only if what comes before it is empty or `None`.

# %%
# %%writefile settings.py
"""Everything that differs from one computer to another comes from the environment."""

import os
import sys

from sqlalchemy import URL


def setting(name):
    return os.environ.get(name) or sys.exit(f"{name} is not set. See .env.example.")


def database_url():
    return URL.create(
        "postgresql+psycopg2",
        username=setting("POSTGRES_USER"),
        password=os.environ.get("POSTGRES_PASSWORD"),  # some servers ask for none
        host=setting("POSTGRES_HOST"),
        port=int(setting("POSTGRES_PORT")),
        database=setting("POSTGRES_DB"),
    )


# %% [markdown]
# The transform gets its own file too. It takes a record and returns a row, and touches neither the network nor the database. That will make it easy to test. `x or None` gives `None` when `x` is empty.

# %%
# %%writefile transform.py
"""Turn one of the API's records into one row of our table."""


def transform(record):
    domains = record["domains"]
    return {
        "name": record["name"].strip(),
        "country": record["country"],
        "domain": domains[0].lower() if domains else None,
        "state": record["state-province"] or None,
    }


# %% [markdown]
# The load has a file too. This API always lists everything, so there is no need for an upsert: we replace one country's rows, in one transaction. `:country` is a bound parameter, as in lesson 05. All the rows of one call belong to one country, so `rows[0]` can say which. Given the whole list, the `INSERT` runs for each row.

# %%
# %%writefile load.py
"""Replace one country's rows, all or nothing."""

from sqlalchemy import text

CREATE = "CREATE TABLE IF NOT EXISTS universities (name text NOT NULL, country text NOT NULL, domain text, state text)"


def load(engine, rows):
    with engine.begin() as connection:
        connection.execute(text(CREATE))
        connection.execute(text("DELETE FROM universities WHERE country = :country"), rows[0])
        connection.execute(text("INSERT INTO universities VALUES (:name, :country, :domain, :state)"), rows)


# %% [markdown]
# The extract has lesson 01's four safeguards, and lesson 07's session that tries again.

# %%
# %%writefile extract.py
"""Fetch one country's records, or raise."""

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

RULES = Retry(total=3, status_forcelist=[429, 500, 502, 503, 504], backoff_factor=1, raise_on_status=False)


def extract(url, country):
    with requests.Session() as session:
        session.mount(url, HTTPAdapter(max_retries=RULES))
        response = session.get(url, params={"country": country}, timeout=30)
    response.raise_for_status()
    records = response.json()
    if not isinstance(records, list) or not records:
        raise ValueError(f"Expected the universities of {country}, but got: {records}")
    return records


# %% [markdown]
# A file of Python is a **module**, and another file in the same folder can import from it by its name. So the main script says only what happens in what order, with a `main()` and a log as in lesson 04. It catches nothing: an exception ends it with exit code 1.
#
# ![Settings come from the environment, through settings.py, to pipeline.py. That calls extract, which uses the API, then transform, which uses nothing outside, then load, which uses PostgreSQL.](figures/modules.svg)

# %%
# %%writefile pipeline.py
"""Replace one country's universities in PostgreSQL with those that the API lists now."""

import logging

from sqlalchemy import create_engine

from extract import extract
from load import load
from settings import database_url, setting
from transform import transform

logger = logging.getLogger("pipeline")


def main():
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    url, country, engine = setting("API_URL"), setting("COUNTRY"), create_engine(database_url())
    records = extract(url, country)
    logger.info("Extracted %d records for %s", len(records), country)
    load(engine, [transform(record) for record in records])
    logger.info("Loaded them into universities")


if __name__ == "__main__":
    main()

# %% [markdown]
# The workbook has already set the five `POSTGRES_` variables, and `run` adds the other two.

# %%
run("python pipeline.py", API_URL=lesson.url("universities"), COUNTRY=country)

# %% [markdown]
# The table is filled, by five files that know nothing of the workbook. But how would a stranger learn which variables to set?
#
# People keep their settings in a file called `.env`, with one `NAME=value` a line, and a tool reads it into the environment. That file holds the password, so it is never shared. In its place you share `.env.example`, which has the same names and no secrets.
#
# ### Exercise 17.1: what a newcomer must set
#
# Set `env_example` to the text of that file, as a string in triple quotes. It has a line for **every** environment variable that `settings.py` and `pipeline.py` read, with no spaces around the `=`. Leave the password's value empty, and give each of the others a sensible example. Lines that start with `#` are comments. The real API is at `http://universities.hipolabs.com/search`.

# %% exercise="env_example"
### BEGIN SOLUTION
env_example = """\
# Copy this file to .env, and fill in your own values.
API_URL=http://universities.hipolabs.com/search
COUNTRY=Kenya
POSTGRES_USER=postgres
POSTGRES_PASSWORD=
POSTGRES_HOST=localhost
POSTGRES_PORT=5432
POSTGRES_DB=postgres
"""
### END SOLUTION

# %%
lesson.check("env_example")

# %% [markdown]
# ## Checks of your own
#
# All through this workbook, somebody else's checks have told you when your code was wrong. From now on you write them yourself, and they are called **tests**. In lesson 11 you tested data. Here you test code.
#
# The tool **pytest** finds the files and functions whose names begin with `test_`, and runs them. A test passes unless it raises, and `assert` raises when what follows it is false.

# %%
# %%writefile test_names.py
from transform import transform

RECORD = {"name": "Avon College", "country": "Peru", "domains": ["avon.pe"], "state-province": None}


def test_the_name_has_no_spaces_around_it():
    assert transform(RECORD)["name"] == "Avon College"


# %% [markdown]
# `pytest.ini` holds pytest's settings, and marks the top of the project. Ours asks for brief reports, with a dot for each test that passes and an `F` for each that fails.
#
# Would our test notice a bug? There is one way to know: put a bug in. We copy the files to a temporary folder, a **sandbox** where we can do no harm, and take `.strip()` out of the copy. `python -m pytest` runs the tests.
#
# **Predict:** does the test fail?

# %%
import shutil
import tempfile
from pathlib import Path

Path("pytest.ini").write_text("[pytest]\naddopts = -qq --tb=short\n", encoding="utf-8")
temporary = tempfile.TemporaryDirectory()
sandbox = Path(temporary.name)
for name in ["test_names.py", "pytest.ini"]:
    shutil.copy(name, sandbox)
broken = Path("transform.py").read_text(encoding="utf-8").replace(".strip()", "")
(sandbox / "transform.py").write_text(broken, encoding="utf-8")
run("python -m pytest", sandbox)

# %% [markdown]
# One dot: it passes, even with the bug. The test's name talks about spaces, but its record has none, so it never gave the code a chance to go wrong. A good test uses an input on which the code could go wrong, called an **edge case**. Here is the fixed test. `RECORD | {...}` makes a copy of the dictionary with one field changed.

# %%
# %%writefile test_names.py
from transform import transform

RECORD = {"name": "Avon College", "country": "Peru", "domains": ["avon.pe"], "state-province": None}


def test_the_name_has_no_spaces_around_it():
    row = transform(RECORD | {"name": " Avon College "})
    assert row["name"] == "Avon College"


# %%
shutil.copy("test_names.py", sandbox)
run("python -m pytest", sandbox)

# %% [markdown]
# Now the broken copy is caught. The lines that begin with `E` show what came back beside what was expected. Trust a test only after you have seen it fail.
#
# ### Exercise 17.2: tests that can fail
#
# Write `test_transform.py`, with tests of the other promises that `transform` makes:
#
# - `domain` is the **first** of the record's domains, in **lower case**, or `None` if the list is empty.
# - `state` is the record's `state-province`, or `None` if that is empty text.
#
# The check runs your file against the right `transform`, where it must pass. Then it runs it against several that each break one promise, where it must fail. The file must stand alone, so give it its own `RECORD`. To try it, use `run("python -m pytest test_transform.py")`.

# %% exercise="test_transform.py"
# %%writefile test_transform.py
from transform import transform

### BEGIN SOLUTION
RECORD = {"name": "Avon College", "country": "Peru", "domains": ["avon.pe"], "state-province": None}


def test_the_first_domain_is_kept_in_lower_case():
    assert transform(RECORD | {"domains": ["Avon.PE", "avon.org"]})["domain"] == "avon.pe"


def test_no_domains_give_none():
    assert transform(RECORD | {"domains": []})["domain"] is None


def test_a_state_is_kept():
    assert transform(RECORD | {"state-province": "Lima"})["state"] == "Lima"


def test_an_empty_state_gives_none():
    assert transform(RECORD | {"state-province": ""})["state"] is None


### END SOLUTION

# %%
lesson.check("test_transform.py")

# %% [markdown]
# ## Testing the load
#
# A test of `load` needs a database, and must not touch your real table. This helper makes an engine whose tables are temporary: PostgreSQL hides them from everyone else, and drops them when the connection closes. `StaticPool` keeps the engine to that one connection.

# %%
# %%writefile scratch.py
"""For tests: an engine that starts with no tables, and leaves none behind."""

from sqlalchemy import StaticPool, create_engine

from settings import database_url


def scratch_engine():
    return create_engine(database_url(), poolclass=StaticPool, connect_args={"options": "-c search_path=pg_temp"})


# %% [markdown]
# ### Exercise 17.3: prove that it can run twice
#
# Write `test_load.py`, with tests of two promises that `load` makes:
#
# - Loading the same rows twice leaves each in the table once.
# - Loading one country leaves another country's rows alone.
#
# Each test makes its own engine with `scratch_engine()`, loads some made-up rows, and asserts what the table holds. A row has the four keys that `transform` returns, and each call of `load` takes a list of **one** country's rows. This reads a single value:
#
# ```python
# with engine.connect() as connection:
#     count = connection.execute(text("SELECT count(*) FROM universities")).scalar()
# ```
#
# As before, your file must pass on the right `load`, and fail on each broken one. Allow a quarter of an hour.

# %% exercise="test_load.py"
# %%writefile test_load.py
from sqlalchemy import text

from load import load
from scratch import scratch_engine

### BEGIN SOLUTION
ROW = {"name": "Avon College", "country": "Peru", "domain": "avon.pe", "state": None}


def countries(engine):
    with engine.connect() as connection:
        return [row.country for row in connection.execute(text("SELECT country FROM universities ORDER BY 1"))]


def test_a_second_run_adds_nothing():
    engine = scratch_engine()
    load(engine, [ROW])
    load(engine, [ROW])
    assert countries(engine) == ["Peru"]


def test_other_countries_are_left_alone():
    engine = scratch_engine()
    load(engine, [ROW])
    load(engine, [ROW | {"country": "Chile"}])
    assert countries(engine) == ["Chile", "Peru"]


### END SOLUTION

# %%
lesson.check("test_load.py")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("17")

# %% [markdown]
# ## A history, without the password
#
# **git** keeps the history of a folder, as a series of snapshots called **commits**. We practise in the temporary folder, to which we add a `.env` with a made-up password. `git init` starts a history, and `git config` says whose name goes on it. Options such as `--quiet`, `--short`, `--unified` and `--format` only shorten what git prints: you can leave them out.

# %%
(sandbox / ".env").write_text("POSTGRES_PASSWORD=tulip-47\n", encoding="utf-8")
run("git init --quiet", sandbox)
run("git config user.name Learner", sandbox)
run("git config user.email learner@example.com", sandbox)

# %% [markdown]
# A commit takes two steps. `git add .` chooses every new or changed file in the folder, and `git commit` takes the snapshot, with a message that says what it is for. A file that has been added is **tracked**.

# %%
run("git add .", sandbox)
run('git commit --quiet --message "Add the transform and its test"', sandbox)

# %% [markdown]
# The copy still has our bug, so we put the right `transform.py` back. `git status` lists what differs from the last commit, with `M` for modified. `git diff` says which file and where, and then shows the lines: `-` before the old one, and `+` before the new.

# %%
shutil.copy("transform.py", sandbox)
run("git status --short", sandbox)
run("git diff --unified=0", sandbox)

# %% [markdown]
# That is the change that we meant, and no other, so we commit it. Edit, look, add, commit: this is most of everyday git. `git log` lists the commits, newest first, and `git ls-files` the tracked files.

# %%
run("git add .", sandbox)
run('git commit --quiet --message "Strip spaces from names"', sandbox)
run("git log --format=%s", sandbox)
run("git ls-files", sandbox)

# %% [markdown]
# `.env` is among them: we did not look before our first commit. Most file browsers hide names that begin with a dot, so this mistake is easy to make.
#
# We hurry to repair it. A file called `.gitignore` lists what `git add` should skip, and `git rm --cached` stops tracking a file without deleting it.

# %%
(sandbox / ".gitignore").write_text(".env\n", encoding="utf-8")
run("git rm --cached --quiet .env", sandbox)
run("git add .", sandbox)
run('git commit --quiet --message "Remove the password"', sandbox)
run("git ls-files", sandbox)

# %% [markdown]
# `.env` has gone from the list. **Predict:** is the repository safe to publish now? `git show` prints a file as it was, and `HEAD~1` means "one commit ago".

# %%
run("git show HEAD~1:.env", sandbox)

# %% [markdown]
# There it is. Remembering every version is git's whole purpose, and whoever gets the repository gets its history.
#
# ![Three commits. The newest has no .env, but the two before it still hold the password, and all three are published together.](figures/history.svg)
#
# If a secret has ever been published, change the secret. It is better to write `.gitignore` **before** the first commit. It holds one pattern a line, and a `#` comment needs a line of its own:
#
# | Pattern | Means |
# |---|---|
# | `notes.txt` | a file of that name, in any folder |
# | `*.csv` | any name that ends in `.csv`: `*` stands for any text |
# | `build/` | a folder, and all that is in it |
# | `!keep.csv` | do not ignore this one after all. It must come after the pattern that it undoes |
#
# ### Exercise 17.4: what git should never see
#
# Set `gitignore` to the text of the project's `.gitignore`. The check hands it to git, which must go on tracking the project's own files, and ignore:
#
# - `.env`, and any other file whose name starts with `.env.`, such as `.env.production`, **except** `.env.example`,
# - files whose names end in `.log`,
# - the folders `.venv` (installed libraries), `__pycache__` (Python's own notes) and `raw` (downloaded data).

# %% exercise="gitignore"
### BEGIN SOLUTION
gitignore = """\
.env
.env.*
!.env.example
*.log
.venv/
__pycache__/
raw/
"""
### END SOLUTION

# %%
lesson.check("gitignore")

# %% [markdown]
# A `.gitignore` cannot help if the password has been pasted into some other file. That is one more reason to read `git status` and `git diff` before each commit.
#
# ## The front page
#
# Your visitor reads one file, the **README**, and perhaps no other. She cares more about what the data says than about how it was moved, so begin with a finding. Ours answers a small question: how short a name does a university choose for its domain? We measure the part before the first dot, and count the universities at each length. `reindex` puts the lengths in order, with 0 for those that nobody has.

# %%
import pandas as pd
from sqlalchemy import text

query = text("SELECT length(split_part(domain, '.', 1)) FROM universities WHERE country = :country AND domain <> ''")
lengths = pd.read_sql(query, lesson.engine, params={"country": country})["length"]
counts = lengths.value_counts().reindex(range(1, lengths.max() + 1), fill_value=0)
finding = f"{country}: {(lengths <= 4).sum()} of {len(lengths)} universities have a domain name of at most 4 characters"
print(finding)

# %% [markdown]
# Your own project will need a chart, and three lines make one. `plot.bar` draws a bar for each value, named by the index, and `rot=0` keeps those names horizontal. It returns the **axes**, the area that it drew on. Their `figure` is the whole picture, which `savefig` writes to a file. For values over time, use `plot.line` in the same way.

# %%
axes = counts.plot.bar(rot=0)
axes.set(title=finding, xlabel="Characters before the domain's first dot", ylabel="Universities")
axes.figure.savefig("finding.png")
lesson.show(axes.figure, alt=f"Bar chart of universities by the length of their domain's first part. {finding}.")

# %% [markdown]
# The title states the finding, and both directions are labelled, so the picture can stand alone.
#
# After the finding, a README gives the exact commands, says how the thing works, and admits what it does not do. Its first two commands make and enter a **virtual environment**: a folder, `.venv`, that keeps this project's libraries apart from any other's. `requirements.txt` lists the libraries to install there. One of them, `python-dotenv`, supplies the `dotenv run` command, which reads `.env` into the environment.

# %%
readme = f"""# Universities pipeline

Loads a country's universities from the Hipolabs API into PostgreSQL.

![{finding}](finding.png)

## Run it

You need Python 3.11 or later, and a PostgreSQL database.

    python -m venv .venv
    source .venv/bin/activate    # on Windows: .venv\\Scripts\\activate
    python -m pip install -r requirements.txt
    cp .env.example .env         # then fill in your own values
    dotenv run python pipeline.py
    dotenv run python -m pytest

## How it works

Each run replaces one country's rows in one transaction, so it is safe to repeat.
A busy server gets four attempts. A failed or empty answer stops the run, and leaves the table as it was.

## Limits

It keeps only the first domain of each university. It keeps no history, and tells nobody when it fails.
"""
libraries = ["requests", "sqlalchemy>=2", "psycopg2-binary", "python-dotenv[cli]", "pytest"]
for name, content in {"README.md": readme, "requirements.txt": "\n".join(libraries) + "\n"}.items():
    Path(name).write_text(content, encoding="utf-8")

# %% [markdown]
# ### Exercise 17.5: a script from a blank page
#
# Whoever runs the pipeline wants a quick way to see that the data is there. Write the script `status.py`:
#
# - It prints how many rows of `universities` belong to the country in the setting `COUNTRY`: the number, even if it is 0, and nothing else. It must work for any name, such as Côte d'Ivoire.
# - Its exit code is 0 if there are some, and 1 if there are none.
# - It takes its database from the environment, and uses nothing from the workbook. It may import from `settings.py`.
#
# Try your script with `run("python status.py", COUNTRY=country)`. Allow a quarter of an hour.

# %% exercise="status.py"
# %%writefile status.py
"""Print how many universities we hold for COUNTRY, and fail if there are none."""

### BEGIN SOLUTION
import sys

from sqlalchemy import create_engine, text

from settings import database_url, setting

query = text("SELECT count(*) FROM universities WHERE country = :country")
with create_engine(database_url()).connect() as connection:
    count = connection.execute(query, {"country": setting("COUNTRY")}).scalar()
print(count)
sys.exit(0 if count else 1)
### END SOLUTION

# %%
lesson.check("status.py")

# %% [markdown]
# ## Take it with you
#
# Your project needs a folder of its own, outside the workbook. The next cell packs its files into a zip file in this lesson's folder, which `workbook lab` shows under `my-files`. It adds your answers to exercises 17.1 and 17.4, if you have given them.

# %%
from zipfile import ZipFile

scripts = ["settings.py", "extract.py", "transform.py", "load.py", "pipeline.py", "status.py"]
tests = ["scratch.py", "test_names.py", "test_transform.py", "test_load.py"]
with ZipFile("universities-pipeline.zip", "w") as archive:
    for name in [*scripts, *tests, "pytest.ini", "requirements.txt", "README.md", "finding.png"]:
        archive.write(name)
    for name, content in {".env.example": env_example, ".gitignore": gitignore}.items():
        if isinstance(content, str):
            archive.writestr(name, content)
        else:
            print(f"{name} is left out, because its exercise is still blank.")
print(*archive.namelist(), sep="\n")

# %% [markdown]
# Unpack it somewhere outside the workbook, open a terminal there, and follow your own README exactly. For a database, `workbook db url` prints the workbook's, in the form `postgresql://USER:PASSWORD@HOST:PORT/DB`. Make sure that the folder has your `.gitignore` from exercise 17.4: without it, git will take your `.env`. Then start the real history, under your own name:
#
# ```sh
# git init
# git config user.name "Your Name"
# git config user.email "you@example.com"
# git add .
# git status    # read the list: .env must not be in it
# git commit --message "Load universities into PostgreSQL"
# ```
#
# To publish it, make an empty repository on a site such as GitHub or Codeberg, and run the commands that the site then shows you.
#
# ### Pack your capstone
#
# If you have done [lesson 16](16_capstone.ipynb), you already have a stronger pipeline than this one, and it fits the same files. Give each file the imports that its functions need.
#
# | File | Takes |
# |---|---|
# | `extract.py` | `extract_trips`, and any helper that retries |
# | `transform.py` | `clean_trip` and `split_trips` |
# | `load.py` | `load_trips`, with `from transform import split_trips` |
# | `pipeline.py` | `run_pipeline`. `main()` calls it with `setting("API_URL")`, an engine and a time-out, and logs the two counts |
# | The tests | A record for each of lesson 16's cleaning rules, a load run twice, and a corrected trip |
#
# The capstone's API, Wheelhouse, exists only while lesson 16's notebook is running, at the address in `trips_url`. So your visitor can run the tests but not the extract, and the README should say so. For something that she can run in full, use a real API.
#
# ### Now make it yours
#
# Choose a question that you would like answered, about your town's buses, its air or its football team, and find an API for it. The best first one is free, answers in JSON, changes every day or so, and has terms that allow what you plan. Then change one thing at a time, and commit after each.
#
# | Step | In | Look back at |
# |---|---|---|
# | Fetch one answer, and read one record. Find its key, units and time zone | a notebook | [01](01_extract_from_an_api.ipynb), [06](06_iss_time_series.ipynb) |
# | Turn a record into a row, with a test for each edge case that you meet | `transform.py` and the tests | [02](02_transform_with_pandas.ipynb), [03](03_validate_with_pydantic.ipynb) |
# | Add paging, and a setting for any API key | `extract.py`, `.env.example` | [07](07_pages_and_retries.ipynb), [09](09_when_the_source_changes.ipynb) |
# | Design the table. Upsert if the API forgets old records | `load.py`, its tests, `status.py` | [05](05_load_into_postgres.ipynb), [08](08_safe_to_run_twice.ipynb) |
# | Answer your question with one chart | `README.md` | [11](11_raw_to_report_in_sql.ipynb), and "The front page" above |

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** The extra below takes five minutes, and the recap follows it.
#
# ## Extra: every night, without Airflow
#
# One script on one computer does not need Airflow. Linux and macOS have **cron**: `crontab -e` opens your list of jobs, one a line. The first five fields are a cron expression, as in [lesson 14](14_schedule_with_airflow.ipynb): the minute, hour, day of the month, month and day of the week. `*` means "every". This runs at 02:30 each night:
#
# ```text
# 30 2 * * * cd /home/you/universities-pipeline && .venv/bin/dotenv run .venv/bin/python pipeline.py >> pipeline.log 2>&1
# ```
#
# cron starts in your home folder, with almost none of your terminal's environment, which is why the line gives every path. Its end appends both the output and the errors to a log.
#
# Windows has **Task Scheduler**. Save these two lines as `nightly.bat` in the project's folder:
#
# ```text
# cd /d "%~dp0"
# .venv\Scripts\dotenv run .venv\Scripts\python pipeline.py >> pipeline.log 2>&1
# ```
#
# Then register it with `schtasks /create /tn Universities /sc daily /st 02:30 /tr C:\path\to\nightly.bat`.
#
# As set up here, neither reruns a failed job, catches up after a night when the computer was off, or tells you of a failure. The database must be running too. When you begin to miss those things, you want [Airflow](14_schedule_with_airflow.ipynb).
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `NameError: name 'lesson' is not defined` | A script uses something from the notebook | Make it a setting |
# | `ModuleNotFoundError` | A library is not installed in this Python, or your module is in another folder | Activate `.venv`, and add the library to `requirements.txt` |
# | `API_URL is not set`, though it is in `.env` | Python does not read that file by itself | Start the script, or the tests, with `dotenv run` |
# | pytest ends with exit code 5 | It found no tests | Begin the names of the file and its functions with `test_` |
# | `Author identity unknown` | git does not know who you are | Run the two `git config` lines above |
# | An ignored file is still tracked | It was added before it was ignored | `git rm --cached` it, and change any secret that it held |
#
# ## Recap
#
# 1. **A script starts with nothing.** Its settings come from the environment, and `.env.example` names them.
# 2. **A test uses an edge case**, and you have seen it fail.
# 3. **git forgets nothing.** Write `.gitignore` before the first commit.
# 4. **A README** gives a finding, the exact commands and the limits.
#
# **An interview question.** Tell me about a pipeline that you have built.
#
# <details><summary>One good answer</summary>
#
# Begin with the question that it answers, and where the data comes from. Say what one row is, and what its key is. Then spend most of your time on one thing that went wrong: how you noticed, what you changed, and which test now guards against it. End with what it does not do yet. A list of tools says little, but "it can run twice, and here is how I know" says much more.
#
# </details>
#
# ## Where to go next
#
# This is the end of part one. You began with one request that could not tell an error from an answer. You can now take an API that you have never seen to a table that stays right, and fix one that has gone wrong.
#
# - **Leave your own pipeline running for a month.** Its source will do something that no lesson did, and that is the best teacher from here on.
# - **Finish what you skipped:** the electives [10](10_csv_files_and_bulk_loads.ipynb), [12](12_spot_the_iss.ipynb), [13](13_notebooks_as_jobs.ipynb) and [15](15_airflow_in_production.ipynb), incidents 1 to 6, or the [capstone](16_capstone.ipynb) with another seed.
# - **Go on to part two**, from [lesson 18](18_window_functions.ipynb). It has the SQL that interviews ask for, and the tools that teams use: dbt, Parquet, change data capture and Spark. It ends with a repository to show an employer.
# - **Read** *The Data Warehouse Toolkit*, by Ralph Kimball and Margy Ross, on designing tables, and Martin Kleppmann's *Designing Data-Intensive Applications*, on what goes wrong when there are many machines.
#
# The tools will change. The rule from lesson 01 will not: return real data or fail loudly, and never let a failure pass for an answer.
