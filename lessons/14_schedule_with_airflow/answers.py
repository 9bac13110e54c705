# %% report_dag.py: right
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    [a, b] >> c >> d


# %% report_dag.py: no_arrows
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]


# %% report_dag.py: one_line
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    a >> b >> c >> d


# %% report_dag.py: backwards
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    d >> c >> [a, b]


# %% report_dag.py: wrong
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    [a, b] >> c >> e


# %% office_days: right
office_days = "45 06 * * MON-FRI"


# %% office_days: hour_first
office_days = "6 45 * * 1-5"


# %% office_days: days_of_month
office_days = "45 6 1-5 * *"


# %% office_days: every_day
office_days = "45 6 * * *"


# %% office_days: wrong
office_days = "weekdays"


# %% asia.py: right
from pathlib import Path

import pandas as pd


def pick_asia(ds, **context):
    frame = pd.read_json(context["ti"].xcom_pull("extract"))
    path = str(Path(__file__).with_name(f"asia_{ds}.json"))
    frame[frame["region"] == "Asia"].to_json(path, orient="records")
    return path


# %% asia.py: data_in_xcom
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    return records


# %% asia.py: path_object
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return raw.with_name("asia.json")


# %% asia.py: raw_overwritten
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.write_text(json.dumps(records))
    return str(raw)


# %% borders_dag.py: right
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"})
    response.raise_for_status()
    Path(__file__).with_name("raw.json").write_bytes(response.content)
    return str(Path(__file__).with_name("raw.json"))


@task
def transform(raw):
    frame = pd.read_json(raw).explode("borders").dropna()
    frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_csv(raw + ".csv", index=False)
    return raw + ".csv"


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: data_in_xcom
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"})
    response.raise_for_status()
    return response.json()


@task
def transform(raw):
    frame = pd.DataFrame(raw).explode("borders").dropna()
    return frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_dict("records")


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.DataFrame(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: islands_kept
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"})
    response.raise_for_status()
    Path(__file__).with_name("raw.json").write_bytes(response.content)
    return str(Path(__file__).with_name("raw.json"))


@task
def transform(raw):
    frame = pd.read_json(raw).explode("borders")
    frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_csv(raw + ".csv", index=False)
    return raw + ".csv"


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: rows_pile_up
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"})
    response.raise_for_status()
    Path(__file__).with_name("raw.json").write_bytes(response.content)
    return str(Path(__file__).with_name("raw.json"))


@task
def transform(raw):
    frame = pd.read_json(raw).explode("borders").dropna()
    frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_csv(raw + ".csv", index=False)
    return raw + ".csv"


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="append")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% ported_dag.py: right
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: old_import
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: catchup_lost
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1)):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: execution_date
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["execution_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% report_dag.py: missing_arrow
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    a, b >> c >> d


# %% office_days: from_sunday
office_days = "45 6 * * 0-4"
