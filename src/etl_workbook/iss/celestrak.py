"""Current elements from CelesTrak, which blocks callers that ask too often."""

import hashlib
import json
import logging
import time
from pathlib import Path
from urllib.parse import urlsplit

import requests
from filelock import FileLock

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.elements import ISS_NUMBER, Elements, parse_elements
from etl_workbook.paths import home

CACHE_HOURS = 6
QUIET_HOURS_AFTER_403 = 2
TIMEOUT_SECONDS = 20

logger = logging.getLogger(__name__)


def fetch_elements(url: str) -> Elements:
    """The ISS's elements from CelesTrak's `gp.php` at `url`, asked for at most once in six hours.

    When it cannot be asked, the last elements from the same address are used, with a warning.
    """
    cache = home() / "elements" / f"{hashlib.sha256(url.encode('utf-8')).hexdigest()[:16]}.json"
    cache.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache.with_suffix(".lock")):
        if not _newer_than(cache, CACHE_HOURS):
            try:
                answer = _download(url, refusal=cache.with_suffix(".refused"))
                parse_elements(*answer)  # a bad answer must not replace good elements
            except WorkbookError as error:
                if not cache.exists():
                    raise
                logger.warning("%s Using the elements downloaded earlier.", error)
            else:
                partial = cache.with_suffix(".partial")
                partial.write_text(json.dumps(answer), encoding="utf-8")
                partial.replace(cache)
        return parse_elements(*json.loads(cache.read_text(encoding="utf-8")))


def _newer_than(path: Path, hours: float) -> bool:
    return path.exists() and abs(time.time() - path.stat().st_mtime) < hours * 3600


def _download(url: str, refusal: Path) -> tuple[str, str]:
    """The answer's text and its origin. The file `refusal` remembers a 403 from one run to the next."""
    host = _host(url)
    cure = "or give a saved element set with --tle."
    refused = WorkbookError(
        f"{host} refused the request (403), as it does when asked too often. "
        f"It will not be asked again until {QUIET_HOURS_AFTER_403} hours after that. Wait, {cure}"
    )
    if _newer_than(refusal, QUIET_HOURS_AFTER_403):
        raise refused
    query = {} if urlsplit(url).query else {"CATNR": ISS_NUMBER, "FORMAT": "TLE"}
    try:
        response = requests.get(url, params=query, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise WorkbookError(f"No answer from {host} ({type(error).__name__}). Check the connection, {cure}") from None
    if response.status_code == 403:
        refusal.touch()
        raise refused
    if not response.ok:
        raise WorkbookError(f"{host} answered {response.status_code} {response.reason}. Try again later, {cure}")
    return response.text, "the practice API (not live data)" if "X-Practice-Api" in response.headers else host


def _host(url: str) -> str:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        host = None
    if not host:
        raise WorkbookError("The address for the elements is not a URL. It should start with http:// or https://.")
    return host
