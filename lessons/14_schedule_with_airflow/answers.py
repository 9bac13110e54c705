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


# %% report_dag.py: missing_arrow
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    a, b >> c >> d


# %% report_dag.py: extra_arrow
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    [a, b] >> c >> d
    a >> d


# %% report_dag.py: other_id
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report_dag"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    [a, b] >> c >> d


# %% report_dag.py: other_tasks
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["countries", "get_universities", "join", "publish"]]
    [a, b] >> c >> d


# %% report_dag.py: publish_too_early
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("report"):
    a, b, c, d = [EmptyOperator(task_id=name) for name in ["get_countries", "get_universities", "join", "publish"]]
    [a, b] >> c
    [a, b] >> d


# %% office_days: right
office_days = "45 06 * * MON-FRI"


# %% office_days: hour_first
office_days = "6 45 * * 1-5"


# %% office_days: days_of_month
office_days = "45 6 1-5 * *"


# %% office_days: every_day
office_days = "45 6 * * *"


# %% office_days: field_count
office_days = "weekdays"


# %% office_days: from_sunday
office_days = "45 6 * * 0-4"


# %% office_days: right
office_days = "45 6 * * 1,2,3,4,5"


# %% office_days: other_weekdays
office_days = "45 6 * * 1,5"


# %% office_days: other_time
office_days = "45 18 * * 1-5"


# %% office_days: some_months
office_days = "45 6 * 1-5 *"


# %% office_days: wrong
office_days = "45 6 * * weekdays"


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


# %% asia.py: relative_path
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    Path("asia.json").write_text(json.dumps(records))
    return "asia.json"


# %% asia.py: nothing_returned
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.with_name("asia.json").write_text(json.dumps(records))


# %% asia.py: raw_returned
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return str(raw)


# %% asia.py: not_written
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    return str(raw.with_name("asia.json"))


# %% asia.py: not_a_json_list
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.with_name("asia.json").write_text(str(records))
    return str(raw.with_name("asia.json"))


# %% asia.py: not_filtered
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes())]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return str(raw.with_name("asia.json"))


# %% asia.py: none_kept
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if record["region"] == "asia"]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return str(raw.with_name("asia.json"))


# %% asia.py: records_changed
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [{"cca3": record["cca3"]} for record in json.loads(raw.read_bytes()) if record["region"] == "Asia"]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return str(raw.with_name("asia.json"))


# %% asia.py: too_many
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract"))
    records = [record for record in json.loads(raw.read_bytes()) if "Asia" in str(record)]
    raw.with_name("asia.json").write_text(json.dumps(records))
    return str(raw.with_name("asia.json"))


# %% asia.py: nothing_pulled
import json
from pathlib import Path


def pick_asia(ti):
    raw = Path(ti.xcom_pull(task_ids="extract_task"))
    with open(raw, encoding="utf-8") as f:
        records = json.load(f)
    asia = [r for r in records if r["region"] == "Asia"]
    new = raw.parent / "asia.json"
    new.write_text(json.dumps(asia))
    return str(new)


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


# %% borders_dag.py: path_object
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
    return Path(__file__).with_name("raw.json")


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


# %% borders_dag.py: relative_path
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
    return "raw.json"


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


# %% borders_dag.py: other_schedule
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


with DAG("borders", schedule="0 12 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: other_start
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


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2025, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: catches_up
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


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1), catchup=True):
    load(transform(extract()))


# %% borders_dag.py: other_arrows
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
    extract() >> load("clean.csv") >> transform("raw.json")


# %% borders_dag.py: not_created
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
    PostgresHook("my_postgres").run("DELETE FROM borders")
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: created_again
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
    pd.read_csv(clean).to_sql("borders", engine, index=False)


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: other_columns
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
    pd.read_csv(clean).to_sql("borders", engine, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: columns_swapped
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
    frame.rename(columns={"cca3": "neighbour", "borders": "country"}).to_csv(raw + ".csv", index=False)
    return raw + ".csv"


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: first_neighbour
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
    frame = pd.read_json(raw).explode("borders").dropna().drop_duplicates("cca3")
    frame.rename(columns={"cca3": "country", "borders": "neighbour"}).to_csv(raw + ".csv", index=False)
    return raw + ".csv"


@task
def load(clean):
    engine = PostgresHook("my_postgres").get_sqlalchemy_engine()
    pd.read_csv(clean).to_sql("borders", engine, index=False, if_exists="replace")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    load(transform(extract()))


# %% borders_dag.py: failure_hidden
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    response = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"})
    if response.ok:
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


# %% borders_dag.py: emptied_by_failure
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, Variable, task


@task
def extract():
    PostgresHook("my_postgres").run("DROP TABLE IF EXISTS borders")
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


# %% borders_dag.py: key_repeats
import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from sqlalchemy import text


def extract(ds):
    r = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"}, timeout=30)
    r.raise_for_status()
    p = Path(__file__).parent / f"borders_{ds}.json"
    p.write_bytes(r.content)
    return str(p)


def transform(ti):
    p = Path(ti.xcom_pull(task_ids="extract"))
    frame = pd.read_json(p).explode("borders").dropna()
    frame = frame.rename(columns={"cca3": "country", "borders": "neighbour"})
    q = p.with_name("pairs.csv")
    frame.to_csv(q, index=False)
    return str(q)


def load(ti):
    frame = pd.read_csv(ti.xcom_pull(task_ids="transform"))
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as c:
        c.execute(text("CREATE TABLE IF NOT EXISTS borders (country text PRIMARY KEY, neighbour text)"))
        c.execute(text("TRUNCATE borders"))
        frame.to_sql("borders", c, index=False, if_exists="append")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    e = PythonOperator(task_id="extract", python_callable=extract)
    t = PythonOperator(task_id="transform", python_callable=transform)
    l = PythonOperator(task_id="load", python_callable=load)
    e >> t >> l


# %% borders_dag.py: not_refreshed
import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from sqlalchemy import text


def extract(ds):
    r = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"}, timeout=30)
    r.raise_for_status()
    p = Path(__file__).parent / f"borders_{ds}.json"
    if not p.exists():
        p.write_bytes(r.content)
    return str(p)


def transform(ti):
    p = Path(ti.xcom_pull(task_ids="extract"))
    frame = pd.read_json(p).explode("borders").dropna()
    frame = frame.rename(columns={"cca3": "country", "borders": "neighbour"})
    q = p.with_name("pairs.csv")
    frame.to_csv(q, index=False)
    return str(q)


def load(ti):
    frame = pd.read_csv(ti.xcom_pull(task_ids="transform"))
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as c:
        c.execute(text("CREATE TABLE IF NOT EXISTS borders (country text, neighbour text)"))
        c.execute(text("TRUNCATE borders"))
        frame.to_sql("borders", c, index=False, if_exists="append")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    e = PythonOperator(task_id="extract", python_callable=extract)
    t = PythonOperator(task_id="transform", python_callable=transform)
    l = PythonOperator(task_id="load", python_callable=load)
    e >> t >> l


# %% borders_dag.py: nothing_pulled
import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import requests
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Variable
from sqlalchemy import text


def extract(ds):
    r = requests.get(Variable.get("countries_url"), params={"fields": "cca3,borders"}, timeout=30)
    r.raise_for_status()
    p = Path(__file__).parent / f"borders_{ds}.json"
    p.write_bytes(r.content)
    return str(p)


def transform(ti):
    p = Path(ti.xcom_pull(task_ids="extract"))
    frame = pd.read_json(p).explode("borders").dropna()
    frame = frame.rename(columns={"cca3": "country", "borders": "neighbour"})
    q = p.with_name("pairs.csv")
    frame.to_csv(q, index=False)


def load(ti):
    frame = pd.read_csv(ti.xcom_pull(task_ids="transform"))
    with PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine().begin() as c:
        c.execute(text("CREATE TABLE IF NOT EXISTS borders (country text, neighbour text)"))
        c.execute(text("TRUNCATE borders"))
        frame.to_sql("borders", c, index=False, if_exists="append")


with DAG("borders", schedule="0 0 * * *", start_date=datetime(2026, 1, 1)):
    e = PythonOperator(task_id="extract", python_callable=extract)
    t = PythonOperator(task_id="transform", python_callable=transform)
    l = PythonOperator(task_id="load", python_callable=load)
    e >> t >> l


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


# %% ported_dag.py: removed_name
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule_interval="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: removed_name
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label, provide_context=True)


# %% ported_dag.py: removed_name
from datetime import datetime

from airflow.operators.dummy import DummyOperator as EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: other_schedule
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: other_start
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2025, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: uses_the_clock
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return datetime.now().strftime("%Y-%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: whole_date
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["ds"]


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: wrong
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def label(**context):
    return context["logical_date"].strftime("%m")


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    EmptyOperator(task_id="start") >> PythonOperator(task_id="label", python_callable=label)


# %% ported_dag.py: right
from datetime import datetime

from airflow.sdk import DAG
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator


def label(ds):
    return ds[:7]


with DAG("monthly_label", schedule="@monthly", start_date=datetime(2026, 1, 1), catchup=True):
    start = EmptyOperator(task_id="start")
    start >> PythonOperator(task_id="label", python_callable=label)
