# %% [markdown]
# # 26 · A repository to show
#
# A team has eighty applications for one junior job, and yours has a link. An engineer opens it, with ten minutes to spare. She has seen many scripts that copy an API into a table. **What will she open, and what will make her want to talk to you?**
#
# She looks for signs that you could be trusted with a pipeline that others depend on. This lesson grows lesson 17's project into one that shows them, and that runs without the workbook. By the end you can:
#
# - test SQL rules, and test a load against a real PostgreSQL,
# - raise an alert when the data is no longer fresh,
# - start the whole project with one command, and have a server test every change,
# - explain your decisions in a README.
#
# **Builds on** [lesson 17](17_your_own_pipeline.ipynb) and [lesson 21](21_dbt.ipynb). You need neither Docker nor a GitHub account today. **Takes** two sittings, of about 50 and 40 minutes, with the exercises. The break is marked. Then allow a weekend to make the project your own.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("26")

# %% [markdown]
# ## A question, and a project that answers it
#
# A good project starts from a question. Many sites give a student discount to e-mail addresses that end in `.edu`. How many of the world's universities does that rule recognise?
#
# You already know how to write most of the answer, so the next cell copies those files into this lesson's folder. `workbook lab` shows it under `my-files`. Five files are missing, and they are today's exercises.

# %%
lesson.helpers.start_project(lesson)

# %% [markdown]
# `pipeline/` is a **package**: a folder of modules, which are imported as `pipeline.load` and so on. It stores each answer of the API whole, as `jsonb`, and notes each run in a ledger. `warehouse/` is a dbt project, which makes all the other tables.
#
# ![Python loads the API's answer into raw.answers. dbt makes a staging view, and from that the marts and a history. Each run is recorded in raw.runs, which a separate alert reads.](figures/architecture.svg)
#
# `python -m pipeline` runs the package's file `__main__.py`. As in lesson 17, `run` does what a terminal would do. It takes several seconds.

# %%
run = lesson.helpers.run
run("python -m pipeline", API_URL=lesson.url("universities"))

# %% [markdown]
# One command extracted, loaded, built and tested. A mart now holds the answer.
#
# **Predict:** what share of the universities have a domain that ends in `.edu`?

# %%
from pipeline.chart import draw

figure, finding = draw(lesson.engine)
figure.savefig("docs/finding.png", dpi=120)
lesson.show(figure, alt=f"Bars of universities by the ending of their main domain. {finding}.")

# %% [markdown]
# The rule leaves out most of the world. (The practice list lacks the `.edu` domains outside the United States, so the live figure will differ.) That is a finding which a visitor can understand in five seconds. Her next question is whether she can believe it.
#
# ## Test the rule, and not only the data
#
# The whole chart rests on one `CASE`. In a `LIKE` pattern, `%` stands for any text, and `_` for any one character.

# %%
from pathlib import Path

print(Path("warehouse/models/marts/universities.sql").read_text(encoding="utf-8"))

# %% [markdown]
# A data test already demands that `kind` is `edu`, `academic` or `other`. Suppose that a colleague adds one `%` by mistake, after `.edu`.
#
# **Predict:** will that test notice?

# %%
# %%sql
# SELECT CASE WHEN main_domain LIKE '%.edu%' THEN 'edu' ELSE kind END AS with_the_mistake, kind, count(*)
# FROM analytics.universities GROUP BY 1, 2 ORDER BY 1, 2

# %% [markdown]
# No. Look at the rows where the first two columns differ: domains like `.edu.ng` have moved to `edu`, but every value is still an accepted one. A data test checks the rows that happen to be there, and does not know the right answer for any of them.
#
# A **unit test** does know. It gives a model a few made-up rows, and states the rows that must come out. dbt runs it before it builds the model. In YAML, `{a: 1, b: 2}` is a dictionary on one line, and you may leave out the columns that do not matter.

# %%
# %%writefile warehouse/models/marts/unit_tests_of_kinds.yml
# unit_tests:
#   - name: each_kind_gets_its_share
#     model: domain_kinds
#     given:
#       - input: ref('universities')
#         rows: [{kind: edu}, {kind: other}, {kind: other}]
#     expect:
#       rows:
#         - {kind: edu, universities: 1, percent: 33}
#         - {kind: other, universities: 2, percent: 67}

# %%
dbt = lesson.helpers.dbt
dbt("test --select each_kind_gets_its_share", "warehouse")

# %% [markdown]
# It passes: one row in three gives 33 per cent. The second argument of `dbt` is the project's folder.
#
# ### Exercise 26.1: a unit test for the rule
#
# Write a unit test of the model `universities`. Its input is `ref('stg_universities')`, where only `main_domain` matters. Expect the columns `main_domain` and `kind`. Your rows must prove each of these promises:
#
# - A domain that ends in `.edu` is `edu`.
# - One that ends in `.edu.` or `.ac.` and two letters is `academic`. Try both.
# - Any other is `other`, even if its name ends in the letters `ac`, as in `isaac.de`.
#
# The check runs your test on the right model, where it must pass, and on several broken ones, where it must fail. To try it, use `dbt("test --select test_type:unit", "warehouse")`.

# %% exercise="warehouse/models/marts/unit_tests.yml"
# %%writefile warehouse/models/marts/unit_tests.yml
# ### BEGIN SOLUTION
# unit_tests:
#   - name: a_domain_is_judged_by_its_ending
#     model: universities
#     given:
#       - input: ref('stg_universities')
#         rows:
#           - {main_domain: avon.edu}
#           - {main_domain: birch.edu.ng}
#           - {main_domain: cedar.ac.uk}
#           - {main_domain: isaac.de}
#     expect:
#       rows:
#         - {main_domain: avon.edu, kind: edu}
#         - {main_domain: birch.edu.ng, kind: academic}
#         - {main_domain: cedar.ac.uk, kind: academic}
#         - {main_domain: isaac.de, kind: other}
# ### END SOLUTION

# %%
lesson.check("warehouse/models/marts/unit_tests.yml")

# %% [markdown]
# ## Test against the real database
#
# One night the API may answer with only part of its list. Our snapshot would then record thousands of universities as removed, and a snapshot cannot be built again. So `load` compares each answer with the one before. We imitate such a night by asking for Kenya alone.

# %%
run("python -m pipeline", API_URL=lesson.url("universities") + "?country=Kenya")

# %% [markdown]
# The run failed loudly, and changed no university. An engineer will want to see a test of that, on a real PostgreSQL, since an imitation would not run our SQL.
#
# Such a test needs a clean database. A **fixture** is a function that prepares something for a test, and removes it afterwards. A test asks for one by naming it as an argument. Ours are in `tests/conftest.py`, where pytest looks for them. `engine` gives each test a new database, with the two empty `raw` tables.

# %%
print(Path("tests/test_ledger.py").read_text(encoding="utf-8"))

# %% [markdown]
# `with pytest.raises(ValueError):` passes only if the code inside it raises that error. The test then goes on, and looks at what the database holds.

# %%
run("python -m pytest -qq tests/test_ledger.py")

# %% [markdown]
# One dot: it passed, and its database has been dropped.
#
# ### Exercise 26.2: prove the guard
#
# `load(engine, records)` stores a list of dictionaries as **one row** of `raw.answers`. It does not look inside them, so you can use `[{}] * 10` for ten records. Each test starts with an empty table, and the first answer is always stored. Write tests of its promises, with the fixture `engine`:
#
# - An answer with exactly 90% as many records as the one before is stored, and the earlier answer stays too.
# - A shorter answer raises `ValueError`, and is not stored.
#
# Your tests must pass on the right `load`, and fail on several that each break one promise. `connection.scalar(text(...))` reads a single value.

# %% exercise="tests/test_load.py"
# %%writefile tests/test_load.py
import pytest
from sqlalchemy import text

from pipeline.load import load

### BEGIN SOLUTION


def answers(engine):
    with engine.connect() as connection:
        return connection.scalar(text("SELECT count(*) FROM raw.answers"))


def test_an_answer_on_the_limit_is_added(engine):
    load(engine, [{}] * 10)
    load(engine, [{}] * 9)
    assert answers(engine) == 2


def test_a_shorter_answer_is_refused(engine):
    load(engine, [{}] * 10)
    with pytest.raises(ValueError):
        load(engine, [{}] * 8)
    assert answers(engine) == 1


### END SOLUTION

# %%
lesson.check("tests/test_load.py")

# %% [markdown]
# ## Who notices when it stops?
#
# A failed run ends with exit code 1, but at night nobody sees that. And a run that never starts cannot report anything. So a second, separate job asks about **freshness**: how long ago did the data last arrive? It reads the ledger.
#
# Let us pretend that our good run was three days ago, and that tonight's failed.

# %%
# %%sql
# UPDATE raw.runs SET started_at = now() - interval '3 days', finished_at = now() - interval '3 days'
# WHERE status = 'succeeded'

# %% [markdown]
# **Predict:** here is the obvious query. Does it call our data fresh?

# %%
# %%sql
# SELECT now() - max(finished_at) <= interval '26 hours' AS is_fresh FROM raw.runs

# %% [markdown]
# It does, though the data is three days old. A failed run finishes too, so a pipeline that fails every night would never raise this alert.
#
# ### Exercise 26.3: is it fresh?
#
# Write `is_fresh(engine, now, limit)`. `now` is an aware `datetime`, and `limit` is a `timedelta`. Return `True` if some run in `raw.runs` has the `status` `'succeeded'`, and its `finished_at` is at most `limit` before `now`. Otherwise return `False`, even if there are no runs at all. The function is handed the time so that a test can choose it.

# %% exercise="pipeline/freshness.py"
# %%writefile pipeline/freshness.py
"""Say whether the pipeline has succeeded lately."""

from datetime import datetime, timedelta

from sqlalchemy import Engine, text


def is_fresh(engine: Engine, now: datetime, limit: timedelta) -> bool:
    ### BEGIN SOLUTION
    with engine.connect() as connection:
        newest = connection.scalar(text("SELECT max(finished_at) FROM raw.runs WHERE status = 'succeeded'"))
    return newest is not None and now - newest <= limit
    ### END SOLUTION


# %%
lesson.check("pipeline/freshness.py")

# %% [markdown]
# `pipeline/alert.py` calls your function. If the data is not fresh, or the database cannot be read, it exits with 1. It also posts its message to the setting `ALERT_URL`, if you have one: a **webhook**, which is a secret address that turns a request into a chat message. Try it with `run("python -m pipeline.alert")`.
#
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("26")

# %% [markdown]
# ## One command on her computer
#
# Our visitor will not install PostgreSQL for you. But she probably has **Docker**, which runs programs in **containers**. A container is like a small separate computer, with its own files and its own network address. It starts from an **image**: a saved set of files, such as Python with your libraries and your code.
#
# A **Dockerfile** is the recipe for an image. Here is ours.

# %%
print(Path("Dockerfile").read_text(encoding="utf-8"))

# %% [markdown]
# `FROM` names a public image to start from, `COPY` adds our files, and `RUN` runs a command while the image is built. `USER` gives up the administrator's rights, and `CMD` is what a container does when it starts. An image is often shared, so like git it must never hold `.env`.
#
# We need two containers. **Docker Compose** starts several from one YAML file, where each is called a **service**. This is the database's half:
#
# ```yaml
# volumes:
#   tables:
#
# services:
#   db:
#     image: postgres:17
#     environment:
#       POSTGRES_USER: ${POSTGRES_USER}
#       POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
#       POSTGRES_DB: ${POSTGRES_DB}
#     volumes:
#       - tables:/var/lib/postgresql/data
#     healthcheck:
#       test: pg_isready --host 127.0.0.1
#       interval: 2s
#       retries: 30
# ```
#
# Compose fills in each `${...}` from `.env`, and `:?` stops it with a message if the value is empty. A **volume** keeps the tables when the container is removed. The **health check** is a command that succeeds once PostgreSQL is ready, which is some seconds after its container starts.
#
# **Predict:** `.env` says `POSTGRES_HOST=localhost`. Will the pipeline's container find the database there?
#
# ![With Compose, the pipeline and the database are in two containers, and the pipeline reaches the database by the name db. In CI, the tests run on the computer itself, and reach the database's published port at localhost.](figures/hosts.svg)
#
# No. In a container, `localhost` means that same container. One service reaches another by the service's name, at the port that it uses inside: 5432 for PostgreSQL.
#
# ### Exercise 26.4: the pipeline's service
#
# Write `compose.yaml`. Copy the half above, and add a second service, `pipeline`, with these four entries:
#
# | Entry | Its value |
# |---|---|
# | `build` | `.`, the folder that holds the Dockerfile |
# | `env_file` | `.env`, which hands all of its settings to the container |
# | `environment` | Settings that replace those of `.env`. Give the right `POSTGRES_HOST` and `POSTGRES_PORT` |
# | `depends_on` | `db`, and under that `condition: service_healthy`, to wait for the health check |
#
# The file must hold no password. The check reads it, but does not start Docker.

# %% exercise="compose.yaml"
# %%writefile compose.yaml
# ### BEGIN SOLUTION
# volumes:
#   tables:
#
# services:
#   db:
#     image: postgres:17
#     environment:
#       POSTGRES_USER: ${POSTGRES_USER}
#       POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
#       POSTGRES_DB: ${POSTGRES_DB}
#     volumes:
#       - tables:/var/lib/postgresql/data
#     healthcheck:
#       test: pg_isready --host 127.0.0.1
#       interval: 2s
#       retries: 30
#
#   pipeline:
#     build: .
#     env_file: .env
#     environment:
#       POSTGRES_HOST: db
#       POSTGRES_PORT: 5432
#     depends_on:
#       db:
#         condition: service_healthy
# ### END SOLUTION

# %%
lesson.check("compose.yaml")

# %% [markdown]
# With Docker, `docker compose run --rm pipeline` now builds the image, starts the database, waits for it, and runs the pipeline.
#
# ## A green mark beside every commit
#
# Most visitors will run nothing. For them there is **continuous integration**, or CI: after each change, a server takes a fresh copy of your repository and runs its tests. That also catches the file that you forgot to commit, and the library that only your computer has.
#
# On GitHub, a YAML file in `.github/workflows/` describes that work, and is called a **workflow**. Ours begins like this:
#
# ```yaml
# name: CI
# on: [push, pull_request]
# permissions:
#   contents: read
#
# jobs:
#   test:
#     runs-on: ubuntu-latest
#     services:
#       db:
#         image: postgres:17
#         env:
#           POSTGRES_PASSWORD: only-for-ci
#         ports: ["5432:5432"]
#         options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 2s --health-retries 30
# ```
#
# It runs when you **push**, which sends your commits to GitHub, and for a **pull request**, which proposes a change. The job gets a new Linux computer, with PostgreSQL in a container. That password is no secret, because its database lasts for minutes and holds only test rows.
#
# The job's own commands run on the computer itself, and not in a container. So `ports` **publishes** the database's port on that computer, as in the lower half of the diagram. The commands are a list of `steps`. A step either `uses` a ready-made action, or has a command to `run`. The job fails at the first step whose exit code is not 0.
#
# ```yaml
#     steps:
#       - uses: actions/checkout@v4       # fetches your repository
#       - uses: actions/setup-python@v5
#         with:
#           python-version: "3.12"
# ```
#
# ### Exercise 26.5: the workflow
#
# Copy both parts above, and complete the job `test`:
#
# - Give it an `env`, indented like `steps`, with the five `POSTGRES_` settings that reach its database. The image's user and database are both called `postgres`.
# - Add a step for each command: `python -m pip install -r requirements-dev.txt`, `ruff check .`, `python -m pytest` and `docker build .`. Install before you use what is installed. If any of them fails, the job must fail.
#
# `ruff` is a **linter**: it finds faults, such as a misspelt name, without running the code. The check reads your file, but does not send it to GitHub.

# %% exercise=".github/workflows/ci.yml"
# %%writefile .github/workflows/ci.yml
# ### BEGIN SOLUTION
# name: CI
# on: [push, pull_request]
# permissions:
#   contents: read
#
# jobs:
#   test:
#     runs-on: ubuntu-latest
#     services:
#       db:
#         image: postgres:17
#         env:
#           POSTGRES_PASSWORD: only-for-ci
#         ports: ["5432:5432"]
#         options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 2s --health-retries 30
#     env:
#       POSTGRES_HOST: localhost
#       POSTGRES_PORT: 5432
#       POSTGRES_USER: postgres
#       POSTGRES_PASSWORD: only-for-ci
#       POSTGRES_DB: postgres
#     steps:
#       - uses: actions/checkout@v4
#       - uses: actions/setup-python@v5
#         with:
#           python-version: "3.12"
#       - run: python -m pip install -r requirements-dev.txt
#       - run: ruff check .
#       - run: python -m pytest
#       - run: docker build .
# ### END SOLUTION

# %%
lesson.check(".github/workflows/ci.yml")

# %% [markdown]
# ## Say why
#
# Code shows what you did. Only the README can show that you had a choice. Ours opens with the question and the chart, and then has the diagram, the commands, and a table of what happens when something goes wrong. We put the finding in its place, and say which data it came from.

# %%
origin = "the live API" if source == "live" else "the course's practice list, which differs from the live one"
readme = Path("README.md").read_text(encoding="utf-8")
readme = readme.replace("<!-- finding -->", f"**{finding}.** The data for this chart came from {origin}.")
Path("README.md").write_text(readme, encoding="utf-8")
print(readme.partition("## Decisions")[2].partition("## Limits")[0].strip())

# %% [markdown]
# That is the section from which an interviewer takes her questions. Each **decision** names a choice and its reason, and most name a cost. Two of them are about tools that we did **not** use. Knowing when a tool is too much says more than a long list of tools.
#
# ## Take it with you
#
# The next cell packs the project, with your five files, into a zip file in this lesson's folder. It leaves out any file that you added yourself.

# %%
lesson.helpers.pack(lesson, "universities-warehouse.zip")

# %% [markdown]
# Unpack it outside the workbook, and follow its README exactly. For a database, `workbook db url` prints the workbook's. Then commit and publish it as in lesson 17, and look at the result of CI under GitHub's **Actions** tab.
#
# ### Now make it yours
#
# Every reader of this lesson has the same project, and its README says where it came from. An employer wants to see **your** question. Keep the shape, replace one part at a time, and commit whenever the tests pass.
#
# | Step | In |
# |---|---|
# | Fetch from the API that you chose in lesson 17 | `extract.py`, `.env.example` |
# | Decide what a suspicious answer looks like for that API | `load.py` and its tests |
# | Write your staging model. If each answer holds only new records, read all the answers, and not just the newest | `warehouse/models/staging/` |
# | Answer your question in a mart, with a unit test for its hardest rule | `warehouse/models/marts/`, `chart.py` |
# | Choose how old is too old | `alert.py` |
# | Write your own decisions and limits. Keep none that you could not defend | `README.md` |
#
# Then let it run for a month, and add to the README what broke and what you changed. Few other applicants will have that section.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `No module named 'pipeline'` | You are in another folder, or ran a file by its path | Use `python -m pipeline`, in the project's top folder |
# | `fixture 'connection' not found` | A test's argument names no fixture | Call the argument `engine` |
# | `permission denied to create database` | The fixture needs a new database for each test | Use a user who has `CREATEDB` |
# | `Refused 37 records` | The answer is much shorter than the last | Look at the API. If the change is real, add `--min-percent 0` once |
# | `Connection refused`, in a container | The host is `localhost`, or PostgreSQL is not ready | Use the service's name, and wait for its health check |
# | `password authentication failed`, after you changed `.env` | The image sets its password only when the volume is new | Put the old one back. `docker compose down --volumes` starts again, and **deletes the tables** |
# | The tests pass for you, and fail in CI | A file is not committed, or a library is not listed | Read `git status` and `requirements.txt` |
#
# ## Recap
#
# 1. **A data test** checks today's rows. **A unit test** checks a rule, on rows whose answer you know.
# 2. **Freshness** is the age of the last success, and a separate job must watch it.
# 3. **Compose** starts the project with one command, and **CI** proves that a fresh copy works.
# 4. A README gives a finding, and **decisions** with their costs.
#
# **An interview question.** Your pipeline has run for a year. How would you know if it were wrong today?
#
# <details><summary>One good answer</summary>
#
# It can be wrong in three ways. The code can be wrong, so CI runs unit tests on every change, against a real database. The source can be wrong, so each run checks the size of the answer and tests the data before it builds the marts. Or nothing runs at all, so a separate job raises an alert when the last success is too old. I would still miss a source that sends believable but false values, or the same old list every day. For that I would watch how much changes from day to day, and compare with a second source.
#
# </details>
#
# **This is the end of part two.** If you have not done them all, the incidents are good practice for an interview. Start with [Last year's revenue changed](incidents/7_last_years_revenue_changed.ipynb).
