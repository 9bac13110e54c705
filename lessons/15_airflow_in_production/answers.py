# %% patient: right
patient = dict(retries=4, retry_delay=timedelta(seconds=600), execution_timeout=timedelta(minutes=1.5))


# %% patient: one_too_many
patient = dict(retries=5, retry_delay=timedelta(minutes=10), execution_timeout=timedelta(minutes=1.5))


# %% patient: days
patient = dict(retries=4, retry_delay=timedelta(10), execution_timeout=timedelta(minutes=1.5))


# %% patient: bare_number
patient = dict(retries=4, retry_delay=10, execution_timeout=timedelta(minutes=1.5))


# %% patient: key_missing
patient = {"retry": 4}


# %% patient: other_count
patient = dict(retries=3, retry_delay=timedelta(seconds=600), execution_timeout=timedelta(minutes=1.5))


# %% patient: other_unit
patient = dict(retries=4, retry_delay=timedelta(seconds=10), execution_timeout=timedelta(minutes=1.5))


# %% patient: swapped
patient = dict(retries=4, retry_delay=timedelta(seconds=90), execution_timeout=timedelta(minutes=10))


# %% patient: wrong
patient = dict(retries=4, retry_delay=timedelta(seconds=600), execution_timeout=timedelta(minutes=1.3))


# %% patient: bare_number
patient = dict(retries=4, retry_delay=timedelta(seconds=600), execution_timeout=90)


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


# %% careful.py: some_4xx_retried
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise RuntimeError("Later")
    if response.status_code in (401, 403, 404):
        raise AirflowFailException("Never")
    return response.json()["total_data"]


# %% careful.py: gives_up_on_5xx
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code > 500:
        raise RuntimeError("Later")
    if not response.ok:
        raise AirflowFailException("Never")
    return response.json()["total_data"]


# %% careful.py: backwards
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise AirflowFailException("Later")
    if not response.ok:
        raise RuntimeError("Never")
    return response.json()["total_data"]


# %% careful.py: several_requests
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if not response.ok:
        response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise RuntimeError("Later")
    if not response.ok:
        raise AirflowFailException("Never")
    return response.json()["total_data"]


# %% careful.py: no_total
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise RuntimeError("Later")
    if not response.ok:
        raise AirflowFailException("Never")
    return len(response.json()["dataSekolah"])


# %% careful.py: fails_when_healthy
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    response = requests.get(Variable.get("schools_url"), timeout=10)
    if response.status_code == 429 or response.status_code >= 500:
        raise RuntimeError("Later")
    if response.status_code < 500:
        raise AirflowFailException("Never")
    return response.json()["total_data"]


# %% careful.py: always_true
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    r = requests.get(Variable.get("schools_url"), timeout=30)
    s = r.status_code
    if s == 429 or 500:
        raise RuntimeError(f"Busy: {s}")
    if s >= 400:
        raise AirflowFailException(f"Refused: {s}")
    return r.json()["total_data"]


# %% careful.py: failure_hidden
import requests
from airflow.sdk import Variable
from airflow.sdk.exceptions import AirflowFailException


def fetch_total():
    r = requests.get(Variable.get("schools_url"), timeout=30)
    s = r.status_code
    if s == 429 or s >= 500:
        raise RuntimeError(f"Busy: {s}")
    if s >= 400:
        return AirflowFailException(f"Refused: {s}")
    return r.json()["total_data"]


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


# %% routes.py: one_is_too_few
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    if count is None:
        return "alarm"
    return "load" if count > 1 else "rest"


# %% routes.py: always_alarm
def route(ti):
    count = ti.xcom_pull(task_ids="fetch")
    return {None: "alarm", 0: "rest"}.get(count, "load")


# %% routes.py: failure_loads
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return "rest" if count == 0 else "load"


# %% routes.py: zero_loads
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return "alarm" if count is None else "load"


# %% routes.py: swapped
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return {None: "alarm", 0: "load"}.get(count, "rest")


# %% routes.py: no_choice
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return {None: "alarm", 0: "rest"}.get(count)


# %% routes.py: unknown_task
def route(ti):
    count = ti.xcom_pull(task_ids="count_new")
    return {None: "give_notice", 0: "rest"}.get(count, "load")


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


# %% tidy_dag.py: other_rule
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up", trigger_rule="one_failed")
    b >> PythonOperator(task_id="alarm", python_callable=lambda: 1 / 0, trigger_rule="one_failed")


# %% tidy_dag.py: always_red
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    b >> PythonOperator(task_id="alarm", python_callable=lambda: 1 / 0, trigger_rule="all_done")


# %% tidy_dag.py: other_arrows
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b
    a >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    b >> PythonOperator(task_id="alarm", python_callable=lambda: 1 / 0, trigger_rule="one_failed")


# %% tidy_dag.py: load_not_watched
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load

with DAG("tidy"):
    a = PythonOperator(task_id="fetch", python_callable=fetch)
    b = PythonOperator(task_id="load", python_callable=load)
    a >> b >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    a >> PythonOperator(task_id="alarm", python_callable=lambda: 1 / 0, trigger_rule="one_failed")


# %% tidy_dag.py: green_run
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load


def alarm():
    print("A task failed")


with DAG("tidy"):
    f = PythonOperator(task_id="fetch", python_callable=fetch)
    l = PythonOperator(task_id="load", python_callable=load)
    t = EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    f >> l >> t
    a = PythonOperator(task_id="alarm", python_callable=alarm, trigger_rule="one_failed")
    [f, l] >> a


# %% tidy_dag.py: green_run
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from school_fetch import fetch
from school_load import load


def alarm():
    raise ValueError("A task failed")


with DAG("tidy"):
    f = PythonOperator(task_id="fetch", python_callable=fetch)
    l = PythonOperator(task_id="load", python_callable=load)
    t = EmptyOperator(task_id="tidy_up", trigger_rule="all_done")
    f >> l >> t
    a = PythonOperator(task_id="alarm", python_callable=alarm, trigger_rule="one_failed")
    t >> a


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


# %% province_dag.py: relative_path
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path("data") / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: not_created
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: other_columns
import json
from collections import Counter
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day text, province text, schools integer)")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: lost_province_stays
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
    for name in {r["propinsi"] for r in records}:
        hook.run("DELETE FROM province_totals WHERE day = %s AND province = %s", parameters=[ds, name])
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: correction_ignored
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
    if hook.get_first("SELECT 1 FROM province_totals WHERE day = %s", parameters=[ds]):
        return
    hook.insert_rows("province_totals", [(ds, *pair) for pair in Counter(r["propinsi"] for r in records).items()])


with DAG("province_totals"):
    count()


# %% province_dag.py: date_as_text
import json
from collections import Counter
from pathlib import Path

import pandas as pd
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, task


@task
def count(ds):
    records = json.loads((Path(__file__).parent / "data" / ds / "schools_raw.json").read_bytes())
    hook = PostgresHook("my_postgres")
    hook.run("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)")
    hook.run("DELETE FROM province_totals WHERE day = %s", parameters=[ds])
    counts = pd.DataFrame(Counter(r["propinsi"] for r in records).items(), columns=["province", "schools"])
    counts.assign(day=ds).to_sql("province_totals", hook.get_sqlalchemy_engine(), index=False, if_exists="append")


with DAG("province_totals"):
    count()


# %% province_dag.py: wrong
import json
from collections import Counter
from datetime import date
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from sqlalchemy import text


def count(ds):
    raw = Path(__file__).parent / "data" / ds / "schools_raw.json"
    totals = Counter(r["propinsi"] for r in json.loads(raw.read_bytes()))
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().connect() as c:
        c.execute(text("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)"))
        c.execute(text("DELETE FROM province_totals WHERE day = :d"), {"d": ds})
        for p, n in totals.items():
            c.execute(text("INSERT INTO province_totals VALUES (:d, :p, :n)"), {"d": ds, "p": p, "n": n})


with DAG("province_totals"):
    PythonOperator(task_id="count", python_callable=count)


# %% province_dag.py: other_days_wiped
import json
from collections import Counter
from datetime import date
from pathlib import Path

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from sqlalchemy import text


def count(ds):
    raw = Path(__file__).parent / "data" / ds / "schools_raw.json"
    totals = Counter(r["propinsi"] for r in json.loads(raw.read_bytes()))
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as c:
        c.execute(text("CREATE TABLE IF NOT EXISTS province_totals (day date, province text, schools integer)"))
        c.execute(text("DELETE FROM province_totals WHERE day >= :d"), {"d": ds})
        for p, n in totals.items():
            c.execute(text("INSERT INTO province_totals VALUES (:d, :p, :n)"), {"d": ds, "p": p, "n": n})


with DAG("province_totals"):
    PythonOperator(task_id="count", python_callable=count)
