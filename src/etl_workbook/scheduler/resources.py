"""What a task needs from outside: an API to read, and a folder that the next task can reach."""

import contextlib
import logging
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import ObjectStoragePath, Variable, get_current_context

from etl_workbook import services

KEEP_DAYS = 30
log = logging.getLogger(__name__)


@contextlib.contextmanager
def api_url(service: str) -> Iterator[str]:
    """The address in the variable SERVICE_url. Where that is not set, a practice API runs for as long as it is used."""
    from etl_workbook.etl.fetch import without_secrets
    from etl_workbook.practice_api import PracticeApi

    with contextlib.ExitStack() as stack:
        url = Variable.get(f"{service}_url", default=None) or stack.enter_context(PracticeApi()).url(service)
        log.info(
            "Reading %s",
            "the practice API, on this computer"
            if services.is_loopback(url)
            else f"live data from {without_secrets(url)}",
        )
        yield url


def countries_key(url: str) -> str | None:
    """The key for REST Countries. The real one is sent to no practice API."""
    from etl_workbook.practice_api import PracticeApi

    return PracticeApi.key if services.is_loopback(url) else services.required_key("countries_v5", url)


def run_folder(keep: bool = False) -> ObjectStoragePath:
    """This run's own folder, under the variable `storage`: an address such as s3://aws_default@bucket/etl.

    Where that is not set it is in Airflow's home, and the DAG's old folders there are removed, unless `keep` is true.
    """
    context = get_current_context()
    dag_id, run_id = context["dag"].dag_id, re.sub(r"[^\w.-]", "_", context["run_id"])
    if storage := Variable.get("storage", default=None):
        return ObjectStoragePath(storage) / dag_id / run_id
    runs = Path(AIRFLOW_HOME, "storage", dag_id)
    for folder in runs.glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another task is removing it too
            if not keep and folder.name != run_id and time.time() - folder.stat().st_mtime > KEEP_DAYS * 86_400:
                shutil.rmtree(folder, ignore_errors=True)
    return ObjectStoragePath(str(runs / run_id))
