"""Refresh the table `countries` every midnight: extract, transform, load."""

import logging
from datetime import UTC, datetime

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, ObjectStoragePath
from airflow.sdk.types import RuntimeTaskInstanceProtocol as TaskInstance

from etl_workbook.etl import Client
from etl_workbook.pipelines.countries import pipeline
from etl_workbook.scheduler.resources import api_url, countries_key, run_folder

log = logging.getLogger(__name__)


def extract() -> str:
    raw = run_folder() / "raw"
    with api_url("countries_v5") as url:
        count = pipeline.extract(url, raw, client=Client(token=countries_key(url)))
    log.info(f"Extracted {count} countries.")
    return str(raw)  # XCom carries where the data is, never the data


def transform(ti: TaskInstance) -> str:
    raw = ObjectStoragePath(ti.xcom_pull(task_ids="extract_task"))
    validated = run_folder() / "validated"
    count = pipeline.transform(raw, validated)
    log.info(f"{count} countries are valid.")
    return str(validated)


def load(ti: TaskInstance) -> None:
    validated = ObjectStoragePath(ti.xcom_pull(task_ids="transform_task"))
    database_url = PostgresHook(postgres_conn_id="my_postgres").get_uri()
    log.info(str(pipeline.load(validated, database_url)))


with DAG(
    dag_id="daily_etl_pipeline",
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,  # or an older extract could be loaded over a newer one
    doc_md=__doc__,
):
    extract_task = PythonOperator(task_id="extract_task", python_callable=extract)
    transform_task = PythonOperator(task_id="transform_task", python_callable=transform)
    load_task = PythonOperator(task_id="load_task", python_callable=load)

    extract_task >> transform_task >> load_task
