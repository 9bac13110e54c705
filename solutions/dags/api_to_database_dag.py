"""Load every page of Indonesia's schools each day, with retries, raw answers kept, and a Slack message."""

import logging
from datetime import UTC, datetime, timedelta

from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import BranchPythonOperator, PythonOperator
from airflow.sdk import DAG, ObjectStoragePath
from airflow.sdk.exceptions import AirflowFailException
from airflow.sdk.types import RuntimeTaskInstanceProtocol as TaskInstance

from etl_workbook.pipelines.schools import pipeline
from etl_workbook.scheduler import slack
from etl_workbook.scheduler.resources import api_url, run_folder

log = logging.getLogger(__name__)


def fetch() -> str:
    raw = run_folder() / "raw"
    with api_url("schools") as url:
        log.info(f"Extracted {pipeline.extract(url, raw):,} schools.")
    return str(raw)


def choose_branch(ti: TaskInstance) -> str:
    """A fetch that failed returned no folder."""
    return "transform_data" if ti.xcom_pull(task_ids="fetch_data_from_api") else "fail_the_run"


def fail() -> None:
    """A run ends as its last tasks do, and skipped ones count as a success. Without this, it would be green."""
    raise AirflowFailException("The extract failed, so nothing was loaded. The cause is in fetch_data_from_api's log.")


def transform(ti: TaskInstance) -> str:
    raw = ObjectStoragePath(ti.xcom_pull(task_ids="fetch_data_from_api"))
    validated = run_folder() / "validated"
    log.info(f"{pipeline.transform(raw, validated):,} schools are valid.")
    return str(validated)


def load(ti: TaskInstance) -> str:
    validated = ObjectStoragePath(ti.xcom_pull(task_ids="transform_data"))
    database_url = PostgresHook(postgres_conn_id="my_postgres").get_uri()
    return str(pipeline.load(validated, database_url))  # one line of counts


with DAG(
    dag_id="api_to_database_dag",
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,  # or an older extract could be loaded over a newer one
    default_args={
        "retries": 2,
        "retry_delay": timedelta(seconds=30),
        "execution_timeout": timedelta(hours=1),
        "on_failure_callback": slack.report_failure,
    },
    doc_md=__doc__,
):
    fetch_data_from_api = PythonOperator(task_id="fetch_data_from_api", python_callable=fetch)
    # "all_done" waits for the tasks before, however they end. The branch then decides.
    check_extract = BranchPythonOperator(
        task_id="check_extract", python_callable=choose_branch, trigger_rule="all_done"
    )
    transform_data = PythonOperator(task_id="transform_data", python_callable=transform, trigger_rule="all_done")
    load_data_to_database = PythonOperator(
        task_id="load_data_to_database", python_callable=load, on_success_callback=slack.report_success
    )
    # No second message: the fetch has sent the cause.
    fail_the_run = PythonOperator(task_id="fail_the_run", python_callable=fail, on_failure_callback=None)

    fetch_data_from_api >> transform_data >> load_data_to_database
    fetch_data_from_api >> check_extract >> [transform_data, fail_the_run]
