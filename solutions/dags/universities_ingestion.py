"""Schedule a script that already works: api_ingestion.py's functions, called from one PythonOperator."""

import logging
import sys
from datetime import UTC, datetime

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, Param

from etl_workbook.paths import SOLUTIONS
from etl_workbook.scheduler.resources import api_url

log = logging.getLogger(__name__)


def ingest(params: dict) -> int:
    # Imported here, because Airflow imports this file twice a minute and pandas is slow to load.
    sys.path.append(str(SOLUTIONS / "scripts"))
    import api_ingestion

    with api_url("universities") as url:
        records = api_ingestion.extract(params["country"], url)
    engine = PostgresHook(postgres_conn_id="my_postgres").get_sqlalchemy_engine()
    count = api_ingestion.load(api_ingestion.transform(records), engine)
    engine.dispose()
    log.info(f"Loaded {count:,} universities in {params['country']} into raw.universities_bronze.")
    return count


with DAG(
    dag_id="universities_ingestion",
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,  # or an older extract could be loaded over a newer one
    params={"country": Param("United States", type="string", minLength=1)},
    doc_md=__doc__,
):
    PythonOperator(task_id="ingest_universities", python_callable=ingest)
