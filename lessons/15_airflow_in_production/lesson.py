# %% [markdown]
# # 15 · Airflow in production
#
# The charity that sends books to Indonesian schools loads the list of schools every night. Since other people began to rely on it, the job is **in production**, and its owner has three complaints. One failed request means a whole day without fresh data. A run was once green, Airflow's colour for success, although nothing was loaded. And a report has missing days. **How does a DAG recover by itself, and tell the truth when it cannot?**
#
# By the end you can:
#
# - have Airflow try a task again, but only when that might help,
# - skip the load after a failed extract, and still end the run as failed,
# - fill in past days with the data of those days.
#
# **Builds on** [lesson 07](07_pages_and_retries.ipynb), [lesson 08](08_safe_to_run_twice.ipynb) and [lesson 14](14_schedule_with_airflow.ipynb). **Takes** two sittings, of about 75 and 45 minutes, with the exercises. The break is marked. This lesson is an elective: no later one needs it.
#
# It runs real Airflow 3, which cannot be installed on Windows itself or on Intel Macs. On Windows, run the workbook inside WSL. On either, you can use Docker Compose. [The workbook's Airflow page](../docs/airflow.md) has the steps.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service, for one school only
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
schools = 3000  # how many schools the practice API holds, from 1,500 to 10,000

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("15")

# %% [markdown]
# Start Airflow now, so that it gets ready while you read. Meanwhile, one small request reminds us how long the list is.

# %%
import requests

from etl_workbook.scheduler.runner import runner

runner.start()
response = requests.get(lesson.url("schools"), params={"perPage": 1}, timeout=30)
response.raise_for_status()
response.json()["total_data"]

# %% [markdown]
# ## The nightly job
#
# The job has two tasks, and you have met all that is in them. `fetch` reads the pages and proves that the list is complete, as in lesson 07. Then it saves the raw records in a folder named after the run's date, and returns the path, as in lesson 14.

# %%
# %%writefile school_fetch.py
import json
from pathlib import Path

import requests
from airflow.sdk import Variable


def fetch(ds):
    url, records = Variable.get("schools_url"), []
    for page in range(1, 1001):
        response = requests.get(url, params={"page": page, "perPage": 500}, timeout=30)
        response.raise_for_status()
        body = response.json()
        if "dataSekolah" not in body:
            raise ValueError(f"Expected schools, but got: {body}")
        if not body["dataSekolah"]:
            break
        records.extend(body["dataSekolah"])
    if len({record["id"] for record in records}) != body["total_data"]:
        raise ValueError("The extract is not complete.")
    raw = Path(__file__).parent / "data" / ds / "schools_raw.json"
    raw.parent.mkdir(parents=True, exist_ok=True)
    raw.write_text(json.dumps(records), encoding="utf-8")
    return str(raw)


# %% [markdown]
# `load` is lesson 08's upsert, in one transaction. So both tasks are safe to run twice. Everything in this lesson depends on that, because Airflow's answer to most problems is to run a task again.

# %%
# %%writefile school_load.py
import pandas as pd
from airflow.providers.postgres.hooks.postgres import PostgresHook
from sqlalchemy import text

UPSERT = "INSERT INTO school_names SELECT * FROM staging ON CONFLICT (id) DO UPDATE SET name = EXCLUDED.name"


def load(ti):
    frame = pd.read_json(ti.xcom_pull(task_ids="fetch"), dtype=False).rename(columns={"sekolah": "name"})
    frame = frame[["id", "name"]].drop_duplicates("id", keep="last")
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as connection:
        connection.execute(text("CREATE TABLE IF NOT EXISTS school_names (id text PRIMARY KEY, name text)"))
        connection.execute(text("CREATE TEMP TABLE staging (LIKE school_names) ON COMMIT DROP"))
        frame.to_sql("staging", connection, index=False, if_exists="append")
        connection.execute(text(UPSERT))


# %% [markdown]
# Here is the first version of the DAG. We will write over this file as it improves.

# %%
# %%writefile school_dag.py
from datetime import datetime

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("school_names", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False):
    PythonOperator(task_id="fetch", python_callable=fetch) >> PythonOperator(task_id="load", python_callable=load)

# %% [markdown]
# First we drop any tables left from an earlier visit.

# %%
# %%sql
# DROP TABLE IF EXISTS school_names, school_totals, province_totals

# %% [markdown]
# We will ask for many runs, so a small function saves typing. It always uses the practice API, which we tell to fail once, on the third page.

# %%
variables = {"schools_url": lesson.api.url("schools")}


def run_dag(file, day="2026-02-15"):
    return runner.run(file, day, database_url=lesson.database_url, variables=variables)


lesson.api.fail(503, after=2)
run_dag("school_dag.py")

# %% [markdown]
# ## Retries
#
# The API failed for one second, and there is no fresh data until tomorrow. Airflow gives a task a single **try**, unless you allow it some **retries**. Settings in `default_args` apply to every task of the DAG. `retry_delay` is the wait between tries, and `execution_timeout` ends a try that takes too long. Both are a `timedelta`, Python's type for a length of time.

# %%
# %%writefile school_dag.py
from datetime import datetime, timedelta

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

rules = {"retries": 2, "retry_delay": timedelta(minutes=5), "execution_timeout": timedelta(hours=1)}

with DAG("school_names", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False, default_args=rules):
    PythonOperator(task_id="fetch", python_callable=fetch) >> PythonOperator(task_id="load", python_callable=load)

# %% [markdown]
# A scheduler would wait the five minutes. The runner retries at once.
#
# **Predict:** the third page fails again. Which page does the second try ask for first?

# %%
lesson.api.log.clear()
lesson.api.fail(503, after=2)
print(run_dag("school_dag.py"))
[f"{request.params['page']}{'' if request.status == 200 else ' failed'}" for request in lesson.api.log]

# %% [markdown]
# The run has recovered, but from page 1. Airflow knows nothing of pages: it calls the whole function again. So a real job uses both kinds of retry. Those of lesson 07, inside the task, deal with a failure of a few seconds, and go on from the same page. Airflow's deal with a failure of ten minutes, or a crash.
#
# ### Exercise 15.1: more patience
#
# The API is sometimes down for half an hour. Set `patient` to a dictionary for `default_args` that gives a task **five tries in all**, ten minutes apart, and ends any try after 90 seconds. Give each length of time as a `timedelta`.

# %%
from datetime import timedelta

# %% exercise="patient"
### BEGIN SOLUTION
patient = {"retries": 4, "retry_delay": timedelta(minutes=10), "execution_timeout": timedelta(seconds=90)}
### END SOLUTION

# %%
lesson.check("patient")

# %% [markdown]
# **Predict:** now the server answers 401, "key needed", to everything. How many tries does `fetch` make?

# %%
lesson.api.fail(401, times=None)
run = run_dag("school_dag.py")
lesson.api.heal()
run

# %% [markdown]
# All three, although waiting will never produce a key. Under a scheduler, the bad news would be ten minutes late. Airflow retries after any ordinary exception, but there is a special one for when waiting cannot help. `raise AirflowFailException("the reason")` fails the task at once, whatever retries it has left.
#
# ### Exercise 15.2: know when to give up
#
# Write the task function `fetch_total`. It sends **one** request to the address in the variable `schools_url`, and returns the answer's `total_data`. After a 429 or any 5xx status, it raises an ordinary exception, so that Airflow tries again. After any other 4xx, it fails with no more tries.
#
# The check runs your function in a DAG of its own, with many different statuses.

# %% exercise="careful.py"
# %%writefile careful.py
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    ### BEGIN SOLUTION
    response = requests.get(Variable.get("schools_url"), params={"perPage": 1}, timeout=30)
    if 400 <= response.status_code < 500 and response.status_code != 429:
        raise AirflowFailException(f"Status {response.status_code} will not change if we wait.")
    response.raise_for_status()
    return response.json()["total_data"]
    ### END SOLUTION


# %%
lesson.check("careful.py")

# %% [markdown]
# ## Choosing a path
#
# When the fetch has failed its last try, the load is never started, which is right. But the charity wants something else to happen instead: a notice that today's list is yesterday's. That takes a **branch**, a task that chooses which of the tasks after it will run. Its function returns that task's id, and the others are **skipped**.


# %%
# %%writefile school_branch.py
def choose(ti):
    if ti.xcom_pull(task_ids="fetch") is None:  # a task that failed has returned nothing
        return "give_notice"
    return "load"


def give_notice():
    print("The fetch failed, so the table is as it was yesterday.")


# %% [markdown]
# The branch must run even after a failure. When a task may start is decided by its **trigger rule**:
#
# | `trigger_rule` | The task starts when the tasks directly upstream... |
# |---|---|
# | `"all_success"`, the default | have all succeeded |
# | `"all_done"` | have all ended, in whatever state |
# | `"one_failed"` | include one that is `failed` or `upstream_failed`. Otherwise it is skipped |
#
# A list after `>>` draws an arrow to each task in it.

# %%
# %%writefile school_dag.py
from datetime import datetime, timedelta

from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG
from school_branch import choose, give_notice
from school_fetch import fetch
from school_load import load

rules = {"retries": 2, "retry_delay": timedelta(minutes=5), "execution_timeout": timedelta(hours=1)}

with DAG("school_names", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=False, default_args=rules):
    fetch_task = PythonOperator(task_id="fetch", python_callable=fetch)
    choose_task = BranchPythonOperator(task_id="choose", python_callable=choose, trigger_rule="all_done")
    load_task = PythonOperator(task_id="load", python_callable=load)
    notice_task = PythonOperator(task_id="give_notice", python_callable=give_notice)
    fetch_task >> choose_task >> [load_task, notice_task]

# %% [markdown]
# **Predict:** the API is down all night. `fetch` fails three times, and nothing is loaded. In which state does the run end?

# %%
from etl_workbook.scheduler.graph import draw_graph

lesson.api.fail(503, times=None)
run = run_dag("school_dag.py")
lesson.api.heal()
alt = "fetch has failed, choose and give_notice have succeeded, and load is skipped. The run's state is success."
lesson.show(draw_graph(run), alt=alt)

# %% [markdown]
# Read the title: the run is a **success**. Airflow judges a run only by its **leaves**, the tasks with nothing downstream. Here one leaf succeeded and the other was skipped, and neither counts as a failure. The list of runs would stay green for weeks while the table grew out of date.
#
# ![After a failed fetch, the leaves are load, which is skipped, and give_notice. If give_notice succeeds, the run is a success. If it raises, the run fails.](figures/leaves.svg)
#
# So the path for bad news must end in a failure, with no retries.

# %%
# %%writefile school_branch.py
from airflow.sdk.exceptions import AirflowFailException


def choose(ti):
    if ti.xcom_pull(task_ids="fetch") is None:  # a task that failed has returned nothing
        return "give_notice"
    return "load"


def give_notice():
    raise AirflowFailException("The fetch failed, so the table is as it was yesterday.")


# %%
lesson.api.fail(503, times=None)
print(run_dag("school_dag.py"))
lesson.api.heal()

# %%
# %%sql
# SELECT count(*) AS schools FROM school_names

# %% [markdown]
# The load is skipped, the last good rows are still there, and the run says that it failed. A branch has two ways through it, so try the other as well.

# %%
run_dag("school_dag.py")

# %% [markdown]
# ### Exercise 15.3: three ways to go
#
# In another DAG, the task `count_new` returns how many schools are new tonight. Write `route`, the function of the branch that follows it, with the trigger rule `"all_done"`. It chooses:
#
# | The task | When |
# |---|---|
# | `load` | at least one school is new |
# | `rest` | none is new, which is not an error |
# | `alarm` | `count_new` has failed |


# %% exercise="routes.py"
# %%writefile routes.py
def route(ti):
    ### BEGIN SOLUTION
    count = ti.xcom_pull(task_ids="count_new")
    if count is None:
        return "alarm"
    return "load" if count > 0 else "rest"
    ### END SOLUTION


# %%
lesson.check("routes.py")

# %% [markdown]
# ### Exercise 15.4: tidy up, and still tell the truth
#
# Many jobs must clean up at the end, whatever has happened. Write a DAG with the id `tidy` and the tasks `fetch >> load >> tidy_up`. The first two call this lesson's functions, and an `EmptyOperator` is enough for the third.
#
# - `tidy_up` runs even if `fetch` or `load` has failed.
# - The run ends as `failed` if either of them has failed, and as `success` otherwise.
#
# You may add tasks and arrows. It needs no schedule and no retries.

# %% exercise="tidy_dag.py"
# %%writefile tidy_dag.py
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

### BEGIN SOLUTION
with DAG("tidy"):
    load_task = PythonOperator(task_id="load", python_callable=load)
    PythonOperator(task_id="fetch", python_callable=fetch) >> load_task
    load_task >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    load_task >> EmptyOperator(task_id="loaded")  # a second leaf, upstream_failed unless all went well
### END SOLUTION

# %%
lesson.check("tidy_dag.py")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("15")

# %% [markdown]
# ## Backfills
#
# A second DAG records how many schools there are each day, for a chart. It has been paused since Monday 16 February, and nobody noticed until Thursday. Running a DAG for logical dates in the past is called a **backfill**.
#
# First we simulate those four days. The list grows a little each night, and the nightly `fetch` goes on saving its raw file.

# %%
import json
from pathlib import Path

true_totals = {}
for day in ["2026-02-16", "2026-02-17", "2026-02-18", "2026-02-19"]:
    lesson.api.next_day()
    records = lesson.api.records("schools")
    Path("data", day).mkdir(parents=True, exist_ok=True)
    Path("data", day, "schools_raw.json").write_text(json.dumps(records), encoding="utf-8")
    true_totals[day] = len(records)
true_totals

# %% [markdown]
# Here is how that DAG saves a total. The day is the key, so a second run for one day replaces that day's row and touches no other. `:day` and `:total` are bound parameters, as in lesson 05.

# %%
# %%writefile school_totals.py
from airflow.providers.postgres.hooks.postgres import PostgresHook
from sqlalchemy import text

UPSERT = "INSERT INTO school_totals VALUES (:day, :total) ON CONFLICT (day) DO UPDATE SET schools = EXCLUDED.schools"


def save_total(day, total):
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as connection:
        connection.execute(text("CREATE TABLE IF NOT EXISTS school_totals (day date PRIMARY KEY, schools integer)"))
        connection.execute(text(UPSERT), {"day": day, "total": total})


# %%
# %%writefile totals_dag.py
from datetime import datetime

import requests
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from school_totals import save_total


def count(ds):
    response = requests.get(Variable.get("schools_url"), params={"perPage": 1}, timeout=30)
    response.raise_for_status()
    save_total(ds, response.json()["total_data"])


with DAG("school_totals", schedule="0 6 * * *", start_date=datetime(2026, 1, 1), catchup=False):
    PythonOperator(task_id="count", python_callable=count)

# %% [markdown]
# The task takes its day from `ds`, never from the clock, so each row will get the right date. A backfill makes one run for each scheduled time between a start and an end. Ours runs at six, well after the nightly fetch.

# %%
missed = runner.runs_between("totals_dag.py", "2026-02-16", "2026-02-19 12:00")
[f"{moment:%a %d %b %H:%M}" for moment in missed]

# %% [markdown]
# **Predict:** it is Thursday, and we run all four. Will the table match the true totals?

# %%
[run_dag("totals_dag.py", moment).state for moment in missed]

# %%
import pandas as pd

totals = "SELECT day, schools FROM school_totals ORDER BY day"
from_api = pd.read_sql(totals, lesson.engine)
from_api

# %% [markdown]
# Four green runs, and three false rows. A logical date is only a label: it does not change what the source says. The API knows only today, so Thursday's total has been saved under every date. That is worse than missing days, because it looks right.
#
# ![When four runs ask the API, they all get Thursday's list. When each reads the raw file of its own date, each gets its own day's list.](figures/backfill.svg)
#
# A task can be backfilled only if its **input** depends on `ds` too. Some APIs take a date. This one does not, but we have kept the raw files.

# %%
# %%writefile totals_dag.py
import json
from datetime import datetime
from pathlib import Path

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_totals import save_total


def count(ds):
    raw = Path(__file__).parent / "data" / ds / "schools_raw.json"
    save_total(ds, len(json.loads(raw.read_bytes())))


with DAG("school_totals", schedule="0 6 * * *", start_date=datetime(2026, 1, 1), catchup=False):
    PythonOperator(task_id="count", python_callable=count)

# %%
for moment in missed:
    run_dag("totals_dag.py", moment)
from_raw = pd.read_sql(totals, lesson.engine)
from_raw["schools"].tolist() == list(true_totals.values())

# %% [markdown]
# Now every day has its true total. The chart shows what the first backfill would have told the charity.

# %%
from matplotlib import pyplot

days = [f"{moment:%a %d %b}" for moment in missed]
figure, axes = pyplot.subplots(figsize=(8, 3.4))
axes.plot(days, from_raw["schools"], "o-", label="From each day's raw file (true)")
axes.plot(days, from_api["schools"], "x--", label="From the API, asked on Thursday")
axes.set(xlabel="Logical date", ylabel="Schools listed")
axes.locator_params(axis="y", integer=True)
axes.ticklabel_format(axis="y", useOffset=False)
axes.legend(loc="lower right")
finding = f"Backfilling from the API hid a rise of {from_raw['schools'].iloc[-1] - from_raw['schools'].iloc[0]} schools"
axes.set_title(finding)
lesson.show(figure, alt=f"Two lines over four days. {finding}: its line is flat, while the true one climbs to meet it.")

# %% [markdown]
# The second backfill has written over the false rows, because each run owns just its own day. For a day with no raw file the task fails, which is the truth: that day is lost. For the same reason, never backfill `school_names`. Its `fetch` would write today's list over the old raw files.
#
# On a team's Airflow, one command asks the scheduler for the runs that our loop made:
#
# ```sh
# airflow backfill create --dag-id school_totals --from-date 2026-02-16 --to-date 2026-02-19T12:00
# ```
#
# It leaves out days that have already been run, unless you add `--reprocess-behavior completed`.
#
# ### Exercise 15.5: a history by province
#
# The charity wants the same history for each province. Write a DAG with the id `province_totals`. Its task, `count`, reads the raw file of the run's day, by the same absolute path as above. A record's province is its `propinsi`.
#
# - It adds a row for each province in that file to the table `province_totals (day date, province text, schools integer)`, which it creates if it is missing.
# - If a day is run again, that day's rows are replaced, even if the file has since been corrected and has lost a province.
# - Other days' rows stay as they are.
#
# With the hook's engine, `to_sql` will not put text into a `date` column: `date.fromisoformat(ds)` makes a real date. The DAG needs no schedule. Allow a quarter of an hour, and try it with `run_dag("province_dag.py", "2026-02-17")`.

# %% exercise="province_dag.py"
# %%writefile province_dag.py
from datetime import date
from pathlib import Path

import pandas as pd
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from sqlalchemy import text


### BEGIN SOLUTION
def count(ds):
    day = date.fromisoformat(ds)
    frame = pd.read_json(Path(__file__).parent / "data" / ds / "schools_raw.json", dtype=False)
    counts = frame["propinsi"].value_counts().reset_index(name="schools").rename(columns={"propinsi": "province"})
    create = "CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)"
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as connection:
        connection.execute(text(create))
        connection.execute(text("DELETE FROM province_totals WHERE day = :day"), {"day": day})
        counts.assign(day=day).to_sql("province_totals", connection, index=False, if_exists="append")


with DAG("province_totals"):
    PythonOperator(task_id="count", python_callable=count)
### END SOLUTION

# %%
lesson.check("province_dag.py")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The three extras take a quarter of an hour, and the recap follows them.
#
# ## Extra: raw data in S3
#
# Those raw files are now the only record of the past, and they are on one computer's disk. Teams keep them in an **object store** such as Amazon's S3, a service that holds files for any machine with the key. Airflow's `ObjectStoragePath` works like `Path`, but the start of the address decides where the file lives.

# %%
# %%writefile archive_dag.py
from pathlib import Path

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, ObjectStoragePath, Variable


def archive(ds):
    raw = Path(__file__).parent / "data" / ds / "schools_raw.json"
    kept = ObjectStoragePath(Variable.get("storage")) / ds / raw.name
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_bytes(raw.read_bytes())
    return str(kept)


with DAG("school_archive"):
    PythonOperator(task_id="archive", python_callable=archive)

# %% [markdown]
# We have no S3 account here, so we use a local folder instead. Its address starts with `file://`. After the run, we list what it holds for that day.

# %%
variables["storage"] = f"file://{Path('bucket').resolve()}"
print(run_dag("archive_dag.py", "2026-02-17"))
[path.as_posix() for path in Path("bucket").glob("2026-02-17/*")]

# %% [markdown]
# To use S3, the code stays as it is. Install the workbook's `s3` extra, put your keys in a connection called `aws_default`, and set `storage` to `s3://aws_default@your-bucket/etl`. A **bucket** is S3's name for a top-level folder.
#
# ## Extra: a message in Slack
#
# A failed run, shown in red, helps only if somebody looks. Chat programs such as Slack offer a **webhook**: a secret URL that turns whatever you send to it into a message. Sending data is a **POST** request, where fetching was a GET. This little server takes the place of Slack, and keeps what it receives. You need not study it.

# %%
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

messages = []


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response_only(200)
        self.end_headers()


webhook = HTTPServer(("127.0.0.1", 0), Webhook)
threading.Thread(target=webhook.serve_forever, daemon=True).start()
variables["slack_webhook_secret"] = f"http://127.0.0.1:{webhook.server_port}/practice-webhook"

# %% [markdown]
# A **callback** is a function that Airflow calls when something happens. `on_failure_callback` is called once a task has no tries left, with a dictionary that describes the run. Airflow hides a variable in its logs if the name has `secret` in it.
#
# An error may quote the API, and Slack reads `<!channel>` as "alert everyone". `html.escape` keeps such text as text.

# %%
# %%writefile alert_dag.py
import html

import requests
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from school_fetch import fetch


def tell_slack(context):
    words = f"{context['ti'].task_id} failed for {context['ds']}. {context['exception']}"
    message = {"text": html.escape(words, quote=False)}
    try:
        requests.post(Variable.get("slack_webhook_secret"), json=message, timeout=10).raise_for_status()
    except requests.RequestException as error:  # its message would quote the secret URL
        print("Slack was not told:", type(error).__name__)


with DAG("school_alert", default_args={"retries": 1, "on_failure_callback": tell_slack}):
    PythonOperator(task_id="fetch", python_callable=fetch)

# %%
lesson.api.fail("error_object", times=2, message="<!channel> Closed for repairs")
print(run_dag("alert_dag.py"))
webhook.shutdown()
webhook.server_close()
messages

# %% [markdown]
# Two tries, and one message, which names the task, the day and the cause. If the retry had worked, no message would have been sent. That matters, because people soon learn to ignore a channel that is full of false alarms.
#
# ## Extra: several workers
#
# Airflow's **executor** decides where tasks run. `workbook airflow` uses `LocalExecutor`, which starts them on the scheduler's own computer. With `CeleryExecutor`, the scheduler puts tasks in a queue, and **workers** on other computers take them from it. Any task may then run on any worker, and a DAG must be ready for that:
#
# | With several workers | So |
# |---|---|
# | `load` may not see the disk that `fetch` wrote to | Pass addresses in an object store, not local paths |
# | Each worker imports the DAG file for itself | Give them all the same files, packages and connections |
# | Two runs may overlap, and the older may finish last | Give the DAG `max_active_runs=1` |
#
# Our `school_names` would have the problem in the first row. The workbook's `solutions/dags/api_to_database_dag.py` is the same job made ready, with retries, a branch, an object store and Slack. You can now read all of it.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | A task stays `up_for_retry` | It has failed, and is waiting for its `retry_delay` | Read the log of the try that failed |
# | A setting in `default_args` does nothing | Airflow ignores a key that it does not know | Check the spelling |
# | The branch itself is `upstream_failed` | It has the default trigger rule | `trigger_rule="all_done"` |
# | A branch fails, and mentions invalid tasks | It returned something that is not a task's id | Return the `task_id`, as a string |
# | The task where two branches meet is skipped | A skip is passed on downstream | `trigger_rule="none_failed_min_one_success"` |
# | `column "day" is of type date but expression is of type character varying` | `to_sql` was given a date as text | Convert it to a real date first |
# | A green run with a red task in it | No leaf failed | End the path for bad news in a failure |
# | Every backfilled day has the same numbers | The task reads the present | Choose its input by `ds` |
#
# ## Recap
#
# 1. **A retry runs the whole task again**, so the task must be safe to run twice. Fail at once when waiting cannot help.
# 2. **A branch chooses a path, and a trigger rule lets a task run after a failure.**
# 3. **A run is judged by its leaves.** Whenever you change a trigger rule, test that a failed task still makes the run fail.
# 4. **A backfill changes the date, not the world.** Read by `ds`, and replace only that day's rows.
#
# **An interview question.** A bug has damaged the last 30 days of a daily table. You have fixed the code. What do you check before you backfill?
#
# <details><summary>One good answer</summary>
#
# First, that each run reads its own day's input, by the logical date, and that this input still exists. Otherwise I would save today's data under old dates. Second, that a run replaces its own day and no other, so that nothing is doubled or wiped. Third, what else a run does: 30 runs at once could overload the source, or send 30 messages. Then I would run one day, compare it with a number that I trust, and only then run the rest.
#
# </details>
#
# **Next:** the [capstone](16_capstone.ipynb) gives you a brief, an API that you have never seen, and an empty notebook.
