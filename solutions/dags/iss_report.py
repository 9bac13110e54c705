"""Run the ISS report notebook with papermill for each day, and keep the executed copy."""

import logging
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from airflow.sdk.types import DagRunProtocol as DagRun

from etl_workbook.scheduler.resources import run_folder

log = logging.getLogger(__name__)


def report(dag_run: DagRun) -> str:
    # Imported here, because Airflow imports this file twice a minute and these are slow to load.
    import papermill
    from traitlets.config import Config

    from etl_workbook.scheduler.iss_notebook import write_report_notebook

    # The run's date, never today's, so that a backfill reports on the right day. A manual run may have none.
    day = f"{dag_run.logical_date or dag_run.run_after:%Y-%m-%d}"
    log.info(f"Reporting on {day}, from the practice API.")
    kept = run_folder(keep=True) / f"iss-report-{day}.ipynb"
    kept.parent.mkdir(parents=True, exist_ok=True)
    encrypted = Config({"KernelManager": {"transport_encryption": "auto"}})  # or the kernel logs a warning
    with tempfile.TemporaryDirectory() as folder:
        notebook = write_report_notebook(Path(folder, "report.ipynb"))
        try:
            papermill.execute_notebook(
                notebook, notebook, parameters={"day": day}, progress_bar=False, config=encrypted
            )
        finally:
            kept.write_bytes(notebook.read_bytes())  # a failed copy shows the cell that failed
    return str(kept)


with DAG(
    dag_id="iss_report",
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    catchup=False,
    doc_md=__doc__,
):
    PythonOperator(task_id="run_notebook", python_callable=report, execution_timeout=timedelta(minutes=10))
