# %% [markdown]
# # 14 · Schedule with Airflow
#
# The study-abroad office also keeps a table of countries, and wants it fresh every morning. So far that means somebody opening a notebook. **How do we make the pipeline run by itself every midnight, and see in the morning whether it worked, and where it stopped if not?**
#
# A program that starts other programs on time is a **scheduler**. Apache Airflow is the one that you are most likely to meet at work. By the end you can:
#
# - describe a pipeline to Airflow, as tasks in an order,
# - give it a timetable, without starting dozens of old runs,
# - hand data from one task to the next, and load it without a password in your code,
# - find a failed task and read its log.
#
# **Builds on** [lesson 02](02_transform_with_pandas.ipynb), [lesson 04](04_track_the_iss.ipynb) and [lesson 05](05_load_into_postgres.ipynb). **Takes** two sittings, of about 65 and 45 minutes, with the exercises. The break is marked.
#
# This lesson runs real Airflow 3, which cannot be installed on Windows itself or on Intel Macs. On Windows, run the workbook inside WSL, the Windows Subsystem for Linux. On either, you can use Docker Compose. [The workbook's Airflow page](../docs/airflow.md) has the steps.

# %% tags=["parameters"]
source = "practice"  # "live" downloads the real list of countries
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
today = "2026-02-15"  # the day that we pretend it is, from 2026-01-08 to 2027-12-31

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("14")

# %% [markdown]
# We do not want to wait for midnight to try each idea. The workbook's `runner` keeps an Airflow going in the background, and asks it to read or run a file at once. Airflow is slow to start, so start it now and read on. The first cell that needs it may wait for some seconds.

# %%
from etl_workbook.scheduler.runner import runner

runner.start()

# %% [markdown]
# ## A pipeline as a graph
#
# To Airflow, a pipeline is a set of steps called **tasks**, with arrows that say which must finish before which. The whole is a **DAG**, a directed acyclic graph: the arrows have a direction, and never lead in a circle.
#
# ![In a DAG, extract leads to transform and to archive, and transform leads to load. With an arrow from load back to extract it is not a DAG, because each task waits for another.](figures/dag.svg)
#
# You describe a DAG in a Python file. Here is one in the style of most tutorials. As in lesson 04, `%%writefile` saves the cell instead of running it.

# %%
# %%writefile tutorial.py
from datetime import datetime

from airflow import DAG
from airflow.operators.python import PythonOperator


def greet():
    print("Good morning")


with DAG("tutorial", schedule_interval="@daily", start_date=datetime(2026, 1, 1)):
    PythonOperator(task_id="greet", python_callable=greet, provide_context=True)

# %% [markdown]
# Airflow's first step is to **parse** the file: it imports it, and notes the DAGs that were made. No task runs yet.
#
# **Predict:** thousands of people have copied code like this. Will Airflow accept it?

# %%
parsed = runner.parse("tutorial.py")
print(parsed.error.splitlines()[-1])

# %% [markdown]
# It does not even import. The tutorial was written for Airflow 2, and Airflow 3, which came out in 2025, has replaced `schedule_interval` with `schedule`. Let us change that word in a copy of the file, and try again. The `*` hands each item of a list to `print` separately.

# %%
from pathlib import Path

tutorial, changed = Path("tutorial.py"), Path("changed.py")
code = tutorial.read_text(encoding="utf-8").replace("schedule_interval", "schedule")
changed.write_text(code, encoding="utf-8")
parsed = runner.parse(changed)
print(*parsed.error.splitlines()[-2:], *parsed.warnings, sep="\n")

# %% [markdown]
# `provide_context` has gone too, and needs nothing in its place. The warning adds that the import is **deprecated**: it works today, and will be removed. When you search for help, treat these two arguments and this import as signs that a page is out of date.
#
# `unlink` deletes the two broken files, so that no scheduler tries to read them. Then we write one for Airflow 3.

# %%
tutorial.unlink()
changed.unlink()

# %%
# %%writefile breakfast_dag.py
from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def boil():
    print("The kettle is on.")


def pour(ds):
    print(f"Tea for {ds}.")


with DAG("breakfast", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    boil_task = PythonOperator(task_id="boil", python_callable=boil)
    pour_task = PythonOperator(task_id="pour", python_callable=pour)
    boil_task >> pour_task

# %% [markdown]
# `"breakfast"` is the DAG's **id**, which no other DAG may share. Each task made under the `with` belongs to it. An **operator** is a kind of task, and a `PythonOperator` is the kind that calls a function. Hand it the function itself, `boil`, with no brackets: Airflow will call it when the time comes. Last, `>>` draws an arrow.

# %%
from etl_workbook.scheduler.graph import draw_graph

dag = runner.parse("breakfast_dag.py").dag
lesson.show(draw_graph(dag), alt="Two boxes, with an arrow from the task boil to the task pour.")

# %% [markdown]
# We say that `boil` is **upstream** of `pour`, and `pour` is **downstream** of `boil`. Only arrows set the order. Tasks that no chain of arrows puts in order may run at the same moment, whichever comes first in the file.
#
# One pass through a DAG is a **run**. Let us ask for today's.

# %%
run = runner.run("breakfast_dag.py", today)
run

# %% [markdown]
# Each task ends in a **state**, here `success`, and so does the run. Whatever a task prints goes to its own **log**.

# %%
print(run.tasks["pour"].log)

# %% [markdown]
# Who gave `pour` its date? Airflow looks at the names of a function's arguments, and fills in those that it knows. Every scheduled run is *for* a moment, its **logical date**, and `ds` is that date as text. The log's last line is Airflow's own.
#
# ### Exercise 14.1: two extracts, side by side
#
# A report needs two APIs. Write a DAG with the id `report` and four tasks. `get_countries` and `get_universities` wait for nothing, `join` waits for both, and `publish` waits for `join`. Draw no other arrows. It needs no schedule.
#
# Make each task with `EmptyOperator(task_id=...)`, which does nothing and is useful for a first sketch. Run the cell to save the file, then run the check.

# %% exercise="report_dag.py"
# %%writefile report_dag.py
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

### BEGIN SOLUTION
with DAG("report"):
    join = EmptyOperator(task_id="join")
    EmptyOperator(task_id="get_countries") >> join
    EmptyOperator(task_id="get_universities") >> join
    join >> EmptyOperator(task_id="publish")
### END SOLUTION

# %%
lesson.check("report_dag.py")

# %% [markdown]
# ## When does it run?
#
# `"@daily"` means every midnight, in UTC. It is short for a **cron expression**, five fields with spaces between them. A `*` means "every", and `9-17` is a range.
#
# | minute | hour | day of the month | month | day of the week (0 is Sunday, 1 is Monday) | Means |
# |---|---|---|---|---|---|
# | `0` | `0` | `*` | `*` | `*` | every midnight |
# | `0` | `9-17` | `*` | `*` | `*` | on the hour, from 09:00 to 17:00 |
# | `15` | `3` | `1` | `*` | `*` | at 03:15 on the first of each month |
#
# Here is our DAG's schedule as we wrote it, and as Airflow reads it.

# %%
dag.schedule, dag.timetable

# %% [markdown]
# ### Exercise 14.2: before the office opens
#
# Set `office_days` to a cron expression, as a string, for **06:45 UTC, Monday to Friday**. The check gives it to Airflow as a DAG's `schedule`, and asks when that DAG would run.

# %% exercise="office_days"
### BEGIN SOLUTION
office_days = "45 6 * * 1-5"
### END SOLUTION

# %%
lesson.check("office_days")

# %% [markdown]
# A schedule counts from the DAG's `start_date`, which is 1 January for ours. A new DAG is **paused** until you switch it on, and we are doing that weeks later. Here is a copy of it with one word changed, to `catchup=True`.
#
# **Predict:** we switch the copy on at nine this morning. How many runs are due?

# %%
code = Path("breakfast_dag.py").read_text(encoding="utf-8")
eager = Path("eager_dag.py")
eager.write_text(code.replace("catchup=False", "catchup=True"), encoding="utf-8")
with_catchup = runner.runs_when_unpaused(eager, f"{today} 09:00")
eager.unlink()
without_catchup = runner.runs_when_unpaused("breakfast_dag.py", f"{today} 09:00")
len(with_catchup), len(without_catchup)

# %% [markdown]
# Forty-six, where the original has one. On a timeline it is easy to see where they come from.

# %%
from matplotlib import dates, pyplot

figure, axes = pyplot.subplots(figsize=(8, 2.2))
axes.eventplot([without_catchup, with_catchup], colors=["C0", "C1"], linelengths=0.6, linewidths=3)
axes.set_yticks([0, 1], ["catchup=False", "catchup=True"])
axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b\n%Y"))
axes.set_xlabel("Logical date of each run that is due (UTC)")
finding = f"With catch-up, switching on starts {len(with_catchup)} runs instead of one"
axes.set_title(finding)
lesson.show(figure, alt=f"A timeline. {finding}: one for every day since 1 January 2026.")

# %% [markdown]
# **Catch-up** makes a run for every midnight that has been missed. That is useful if each run fetches its own day's data. But the countries API knows only today, so we would download the same answer dozens of times, and the API might block us for it. Catch-up was on by default in Airflow 2, and is off in 3. Write `catchup=False` anyway, so that nobody has to remember.
#
# ## From one task to the next
#
# Now for the real pipeline. A scheduler runs each task in a process of its own, so tasks cannot share Python variables. Instead, Airflow saves whatever a task returns, as an **XCom** ("cross-communication"). A later task takes an argument called `ti`, the **task instance**, and asks for the value with `ti.xcom_pull`.
#
# Tutorials pass the whole dataset that way. The API's address here is an Airflow **Variable**, a named setting that is kept outside the code.

# %%
# %%writefile naive_dag.py
import pandas as pd
import requests
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable


def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,capital"}, timeout=30)
    response.raise_for_status()
    return response.json()


def transform(ti):
    frame = pd.DataFrame(ti.xcom_pull(task_ids="extract"))
    return frame.assign(capital=frame["capital"].str[0]).to_dict("records")


with DAG("naive"):
    extract_task = PythonOperator(task_id="extract", python_callable=extract)
    extract_task >> PythonOperator(task_id="transform", python_callable=transform)

# %% [markdown]
# **Predict:** lesson 02 found that some places have no capital. Will that matter?

# %%
variables = {"countries_url": lesson.url("countries")}
run = runner.run("naive_dag.py", today, variables=variables)
Path("naive_dag.py").unlink()
print(run)
print(run.error.removesuffix(": nan"))  # only newer versions of Python name the value

# %% [markdown]
# The error names no line of ours, because our function had already returned. It was saving the result that failed. An XCom is stored as JSON, pandas marks a missing capital with the float `NaN`, and JSON has no such number.
#
# We could replace each `NaN`, but there is a deeper fault. XComs are kept in Airflow's own small database, for every run, and datasets would soon fill it. So **put the data in a file, and pass a reference to it**: its path.
#
# ![extract writes a raw file, which transform reads. transform writes a clean file, which load reads. Only the two paths travel through XCom.](figures/xcom.svg)
#
# We will write the three steps that way, each in a Python file of its own.

# %%
# %%writefile country_extract.py
from pathlib import Path

import requests
from airflow.sdk import Variable


def extract(ds):
    fields = {"fields": "cca3,name,capital,region,population"}
    response = requests.get(Variable.get("countries_url"), params=fields, timeout=30)
    response.raise_for_status()
    if not isinstance(response.json(), list):
        raise ValueError(f"Expected a list of countries, but got: {response.text[:200]}")
    raw = Path(__file__).parent / "data" / ds / "countries_raw.json"
    raw.parent.mkdir(parents=True, exist_ok=True)
    raw.write_bytes(response.content)
    return str(raw)


# %% [markdown]
# You cannot know which folder a task will run in, so the path must be **absolute**: complete, from the top folder of the disk. `__file__` is the path of the Python file itself, `.parent` is its folder, and `/` adds a name. `mkdir` makes the folders, if they are missing. With `ds` in it, each day keeps its own raw answer. We return it as a `str`, since JSON has no `Path` either.
#
# The transform pulls that path, and writes its result in the same folder: `with_name` replaces the last part of a path.

# %%
# %%writefile country_transform.py
import json
from pathlib import Path

import pandas as pd


def transform(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    frame = pd.json_normalize(json.loads(raw.read_bytes()))
    frame = frame.rename(columns={"cca3": "code", "name.common": "name"})
    frame["capital"] = frame["capital"].str[0]
    clean = raw.with_name("countries_clean.json")
    frame[["code", "name", "capital", "population"]].to_json(clean, orient="records")  # NaN becomes null
    return str(clean)


# %% [markdown]
# ### Exercise 14.3: one more task
#
# The office has an Asia desk. Write the task function `pick_asia`. It runs after the task `extract`, whose XCom is the path of a JSON list of records, each with a `region`. It saves the records whose `region` is `"Asia"`, unchanged, as a JSON list in a **new** file, and returns that file's absolute path as a string.
#
# `json.dumps(records)` gives the text to save. The check puts your function in a DAG of its own.

# %% exercise="asia.py"
# %%writefile asia.py
import json
from pathlib import Path


def pick_asia(ti):
    ### BEGIN SOLUTION
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    asia = raw.with_name("asia.json")
    asia.write_text(json.dumps(records), encoding="utf-8")
    return str(asia)
    ### END SOLUTION


# %%
lesson.check("asia.py")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("14")

# %% [markdown]
# ## Loading without a password
#
# DAG files are shared, and Airflow shows their code to everyone who logs in, so they must hold no password. Airflow keeps a database's address and login under a name, as a **connection**. Ours is `my_postgres`. A **hook** turns a connection into something that you can use, and `PostgresHook` gives the SQLAlchemy engine that you know. The rest is lesson 05's load.

# %%
# %%writefile country_load.py
import pandas as pd
from airflow.providers.postgres.hooks.postgres import PostgresHook
from sqlalchemy import text

CREATE = "CREATE TABLE IF NOT EXISTS country_facts (code text PRIMARY KEY, name text, capital text, population bigint)"


def load(ti):
    frame = pd.read_json(ti.xcom_pull(task_ids="transform"), dtype=False)  # do not guess at types
    if frame.empty:
        raise ValueError("There are no rows to load, so the old ones stay.")
    engine = PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine()
    with engine.begin() as connection:
        connection.execute(text(CREATE))
        connection.execute(text("DELETE FROM country_facts"))
        frame.to_sql("country_facts", connection, index=False, if_exists="append")
    print(f"Loaded {len(frame)} countries.")


# %% [markdown]
# The DAG file imports the three functions from the files beside it, by each file's name without `.py`. It says only what runs when, and it should do no other work. A scheduler parses it about twice a minute, all day, so a request that was outside a function would be sent thousands of times.

# %%
# %%writefile country_dag.py
from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from country_extract import extract
from country_load import load
from country_transform import transform

with DAG("country_facts", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    extract_task = PythonOperator(task_id="extract", python_callable=extract)
    transform_task = PythonOperator(task_id="transform", python_callable=transform)
    load_task = PythonOperator(task_id="load", python_callable=load)
    extract_task >> transform_task >> load_task

# %% [markdown]
# The runner creates the connection `my_postgres` from the `database_url` that we give it. After the run we look at the XCom that `extract` left, without the part that differs from one computer to the next.

# %%
run = runner.run("country_dag.py", today, database_url=lesson.database_url, variables=variables)
print(run)
print(Path(run.tasks["extract"].returned).parts[-3:])

# %% [markdown]
# All that passed through Airflow was a path or two. But `success` means only that no task raised an exception, so look at the table as well. Antarctica's missing capital, which broke the naive DAG, has arrived as a plain `NULL`.

# %%
# %%sql
# SELECT * FROM country_facts WHERE code IN ('ATA', 'KEN', 'PRT') ORDER BY code

# %% [markdown]
# ### The morning after a bad night
#
# **Predict:** the API is down at midnight. In which state does each task end, and what is left in the table?

# %%
lesson.api.fail(503)
practice = {"countries_url": lesson.api.url("countries")}
run = runner.run("country_dag.py", today, database_url=lesson.database_url, variables=practice)
lesson.show(draw_graph(run), alt="Three tasks in a row. extract has failed. transform and load are upstream_failed.")

# %% [markdown]
# `upstream_failed` means "never started, because something before it failed". Those tasks have nothing to tell you. Go to the first one that is `failed`, and read the last line of its error. (We cut off the URL, whose port keeps changing.)

# %%
print(run.tasks["extract"].error.splitlines()[-1].split(" for url")[0])

# %%
# %%sql
# SELECT count(*) AS countries FROM country_facts

# %% [markdown]
# We know which step failed and why, and the last good rows are still there. This is what "fail loudly" was for: an exception is how a task tells Airflow to stop.
#
# ### The same, in Airflow's own pages
#
# At work you will see all this in a browser, in Airflow's **UI** (user interface). These screenshots show `daily_etl_pipeline`, a DAG that comes with the workbook and has the same three steps. The **Graph view** draws one run, with each task's state.

# %%
from IPython.display import Image

from etl_workbook.paths import DATA

alt = "Airflow's Graph view of daily_etl_pipeline: extract_task, transform_task and load_task in a row, each a success."
Image(DATA / "screenshots" / "airflow-graph.png", alt=alt)

# %% [markdown]
# The switch at the top right pauses the DAG, and **Trigger** starts a run by hand. Click a task to reach its log. On the left of the next picture is the **Grid view**, with a row for each task and a column for each run, so that a bad night is easy to see.

# %%
alt = "The log of load_task in Airflow's UI. It says that 250 countries were extracted and 250 inserted."
Image(DATA / "screenshots" / "airflow-task-log.png", alt=alt)

# %% [markdown]
# To open the UI yourself:
#
# 1. Run `workbook airflow` in a terminal. It can take a minute to start.
# 2. Open the address that it prints, and log in as `admin` with the password that it shows.
# 3. Choose **Dags**. The files that you wrote here are listed too, as long as `database` is `"lesson_14"`.
# 4. Switch `country_facts` on, and today's run starts by itself. Its table goes to the database that `workbook db url` prints, not to this lesson's.
#
# Ctrl-C stops it all. Nothing runs at midnight unless the scheduler is running, which is why teams keep it on a server.
#
# ### Exercise 14.4: a DAG of your own
#
# Students ask which countries they can reach by land. With `fields=cca3,borders`, the API gives records such as `{"cca3": "PRT", "borders": ["ESP"]}`. An island's list is empty. In one file, write a DAG with the id `borders`, which:
#
# - runs every midnight (UTC) from 1 January 2026, without catch-up,
# - has the tasks `extract >> transform >> load`, which pass only absolute paths through XCom,
# - takes the API's address from the variable `countries_url`, and uses the connection `my_postgres`,
# - fills the table `borders (country text, neighbour text)`, creating it if it is missing, with one row for each entry of each list, and so none for an island,
# - replaces the rows of the run before, even on the same day, but fails and leaves them alone if the API answers with an error status.
#
# Allow a quarter of an hour. Lesson 02's `explode` will help. To try it, give your file's name to `runner.run`, as above, and print the run's `error`.

# %% exercise="borders_dag.py"
# %%writefile borders_dag.py
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from sqlalchemy import text


### BEGIN SOLUTION
def extract(ds):
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"}, timeout=30)
    response.raise_for_status()
    raw = Path(__file__).parent / "data" / ds / "borders_raw.json"
    raw.parent.mkdir(parents=True, exist_ok=True)
    raw.write_bytes(response.content)
    return str(raw)


def transform(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    frame = pd.read_json(raw, dtype=False).explode("borders").dropna()
    clean = raw.with_name("borders_clean.json")
    frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_json(clean, orient="records")
    return str(clean)


def load(ti):
    frame = pd.read_json(ti.xcom_pull(task_ids="transform"), dtype=False)
    if frame.empty:
        raise ValueError("There are no rows to load, so the old ones stay.")
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as connection:
        connection.execute(text("CREATE TABLE IF NOT EXISTS borders (country text, neighbour text)"))
        connection.execute(text("DELETE FROM borders"))
        frame.to_sql("borders", connection, index=False, if_exists="append")


with DAG("borders", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    extract_task = PythonOperator(task_id="extract", python_callable=extract)
    transform_task = PythonOperator(task_id="transform", python_callable=transform)
    load_task = PythonOperator(task_id="load", python_callable=load)
    extract_task >> transform_task >> load_task
### END SOLUTION

# %%
lesson.check("borders_dag.py")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The two extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: TaskFlow
#
# Airflow has a shorter way to write Python tasks, called **TaskFlow**. Written above a function, the decorator `@task` turns it into a task of the same name. Calling it inside a DAG does not run it. It gives a placeholder for the future result, and passing that to another task both draws the arrow and pulls the XCom.

# %%
# %%writefile taskflow_dag.py
from pathlib import Path

import country_extract
from airflow.sdk import DAG, task


@task
def download(ds):
    return country_extract.extract(ds)


@task
def measure(path):
    return Path(path).stat().st_size


with DAG("country_taskflow"):
    measure(download())

# %%
run = runner.run("taskflow_dag.py", today, variables=variables)
run.dag.edges, run.tasks["measure"].returned

# %% [markdown]
# There is the arrow, with no `>>`, and the raw file's size in bytes. Take care: it reads like ordinary Python, but every value still travels as an XCom. Paths and counts belong there, and tables do not.
#
# ## Extra: porting an Airflow 2 DAG
#
# One day you will be given an old DAG. To **port** it is to make it work on the new version. These are the changes that it is most likely to need.
#
# | Airflow 2 | Airflow 3 |
# |---|---|
# | `from airflow import DAG`, `airflow.models.Variable`, `airflow.decorators.task` | all from `airflow.sdk` |
# | `airflow.operators.python`, or `python_operator` | `airflow.providers.standard.operators.python` |
# | `DummyOperator` | `EmptyOperator`, as in exercise 14.1 |
# | `schedule_interval=` | `schedule=` |
# | `provide_context=True` | leave it out |
# | the argument `execution_date` | `logical_date` |
# | catch-up, unless you say otherwise | no catch-up, unless you say otherwise |
#
# The last two do not stop the import. `execution_date` fails only when the task runs, and the change to catch-up never raises an error. Logical dates have changed too. In Airflow 2, the daily run that started on Tuesday had Monday's logical date. In Airflow 3 it has Tuesday's, so look at any task that picks its data by date.
#
# ### Exercise 14.5: bring it up to date
#
# Port this DAG. Keep its id, tasks, arrow, schedule and start date. It must import with no warning, `label` must still return the run's month, and it must still catch up on missed runs, as it did on Airflow 2.
#
# ```python
# from datetime import datetime
#
# from airflow import DAG
# from airflow.operators.dummy import DummyOperator
# from airflow.operators.python import PythonOperator
#
#
# def label(**context):  # collects all that Airflow offers, in a dictionary
#     return context["execution_date"].strftime("%Y-%m")
#
#
# with DAG("monthly_label", schedule_interval="@monthly", start_date=datetime(2026, 1, 1)):
#     start = DummyOperator(task_id="start")
#     start >> PythonOperator(task_id="label", python_callable=label, provide_context=True)
# ```

# %% exercise="ported_dag.py"
# %%writefile ported_dag.py
### BEGIN SOLUTION
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(logical_date):
    return logical_date.strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    start = EmptyOperator(task_id="start")
    start >> PythonOperator(task_id="label", python_callable=label)
### END SOLUTION

# %%
lesson.check("ported_dag.py")

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `unexpected keyword argument 'schedule_interval'` | The code is for Airflow 2 | See the table above |
# | `python_callable param must be callable` | You called the function instead of handing it over | Leave out the brackets |
# | `Out of range float values are not JSON compliant` | A task returned data with a `NaN` in it | Save the data, and return its path |
# | `Cannot serialize object of type ... Path` | A task returned a `Path` | Return `str(path)` |
# | `xcom_pull` gives `None` | The task id is misspelt, the task returned nothing, or it has not run yet | Check `task_ids=`, the `return` and the arrow |
# | `missing 1 required positional argument: 'ds'` | The run was started by hand, with no logical date | Give it one when you trigger it |
# | `NameError` for something in your notebook | A DAG file sees nothing of the notebook | Import or define it in the file |
# | Your DAG is not in the UI, or never runs | The file does not import, or the DAG is paused | Look for import errors in the UI, then at the switch |
#
# ## Recap
#
# 1. **A DAG file says what runs when.** The work happens inside tasks, and only arrows set their order.
# 2. **A schedule counts from `start_date`.** Leave catch-up off unless each run can fetch its own day.
# 3. **XCom carries references, never datasets.** Addresses and passwords live in variables and connections.
# 4. **A task fails by raising.** Find the first failed task, and read its log.
#
# **An interview question.** Your pipeline is one script, and a simple timer could start it every night. What would Airflow add, and what would it cost?
#
# <details><summary>One good answer</summary>
#
# It adds a history of every run, with a state and a log for each step, so that I can see where a night went wrong and rerun just that step. It also keeps many steps in order, and passwords out of the code. The cost is a scheduler, a database and a web server that somebody must keep running, and tasks that can share data only through storage. For one small script I would use the timer, and make sure that a failure reaches somebody. Airflow is worth that cost when there are many jobs that depend on each other.
#
# </details>
#
# **Next:** one 503 still means a day without fresh data. [Lesson 15](15_airflow_in_production.ipynb), an elective, makes a DAG recover by itself. The main path goes on to the [capstone](16_capstone.ipynb).
