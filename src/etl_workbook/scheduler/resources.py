"""What a task needs from outside: an API to read, and a folder that the next task can reach."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from airflow.configuration import AIRFLOW_HOME
from airflow.sdk import ObjectStoragePath, Variable, get_current_context

from etl_workbook.errors import WorkbookError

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


def run_folder() -> ObjectStoragePath:
    """This run's own folder, under the variable `storage`: an address such as s3://aws_default@bucket/etl."""
    storage = Variable.get("storage", default=None) or os.path.join(AIRFLOW_HOME, "storage")
    context = get_current_context()
    return ObjectStoragePath(storage) / context["dag"].dag_id / re.sub(r"[^\w.-]", "_", context["run_id"])


def _is_local(url: str) -> bool:
    from etl_workbook.etl.fetch import LOOPBACK

    return urlsplit(url).hostname in LOOPBACK
