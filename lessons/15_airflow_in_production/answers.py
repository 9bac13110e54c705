# %% patient: right
patient = dict(retries=4, retry_delay=timedelta(seconds=600), execution_timeout=timedelta(minutes=1.5))


# %% patient: one_too_many
patient = dict(retries=5, retry_delay=timedelta(minutes=10), execution_timeout=timedelta(minutes=1.5))


# %% patient: days
patient = dict(retries=4, retry_delay=timedelta(10), execution_timeout=timedelta(minutes=1.5))


# %% patient: bare_number
patient = dict(retries=4, retry_delay=10, execution_timeout=timedelta(minutes=1.5))


# %% patient: wrong
patient = {"retry": 4}


# %% careful.py: right
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise RuntimeError("Later")
    if not response.ok:
        raise AirflowFailException("Never")
    return response.json()["total_data"]


# %% careful.py: retries_everything
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    response.raise_for_status()
    return response.json()["total_data"]


# %% careful.py: gives_up_early
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if 400 <= response.status_code < 500:
        raise AirflowFailException("Never")
    response.raise_for_status()
    return response.json()["total_data"]


# %% careful.py: failure_hidden
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.ok:
        return response.json()["total_data"]


# %% routes.py: right
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return {None: "alarm", 0: "rest"}.get(count, "load")


# %% routes.py: zero_is_failure
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return "alarm" if not count else "load"


# %% routes.py: failure_is_quiet
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return "load" if count else "rest"


# %% routes.py: none_compared
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return "load" if count > 0 else "rest" if count == 0 else "alarm"


# %% tidy_dag.py: right
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    b >> PythonOperator(task_id="alarm", python_callable=lambda: 1 / 0, trigger_rule="one_failed")


# %% tidy_dag.py: never_tidied
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up")


# %% tidy_dag.py: green_run
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")


# %% province_dag.py: right
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: uses_the_clock
import json
from collections import Counter
from datetime import date
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count():
    ds = str(date.today())
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: other_days_wiped
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.run("DELETE FROM province_totals")
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: old_rows_stay
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% routes.py: wrong
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    if count is None:
        return "alarm"
    return "load" if count > 1 else "rest"
