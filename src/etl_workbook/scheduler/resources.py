"""What a task needs from outside: an API to read, and a folder that the next task can reach."""

import contextlib
import logging
import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import ObjectStoragePath, Variable, get_current_context

from etl_workbook.errors import WorkbookError

KEEP_DAYS = 30
log = logging.getLogger(__name__)


@contextlib.contextmanager
def api_url(service: str) -> Iterator[str]:
    """The address in the variable SERVICE_url. Where that is not set, a practice API runs for as long as it is used."""
    from etl_workbook.etl.fetch import shown
    from etl_workbook.practice_api import PracticeApi

    with contextlib.ExitStack() as stack:
        url = Variable.get(f"{service}_url", default=None) or stack.enter_context(PracticeApi()).url(service)
        log.info(
            "Reading %s", "the practice API, on this computer" if _is_local(url) else f"live data from {shown(url)}"
        )
        yield url


def countries_key(url: str) -> str:
    """The key for REST Countries. The real one is sent to no practice API."""
    from etl_workbook.pipelines.countries import KEY_VARIABLE
    from etl_workbook.practice_api import PracticeApi

    if _is_local(url):
        return PracticeApi.key
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        return key
    raise WorkbookError(f"The live service needs a key. Get a free one at restcountries.com and set {KEY_VARIABLE}.")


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


def _is_local(url: str) -> bool:
    from etl_workbook.etl.fetch import LOOPBACK

    return urlsplit(url).hostname in LOOPBACK
