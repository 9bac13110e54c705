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
QUIET_HOURS_AFTER_AN_ERROR = 2
TIMEOUT_SECONDS = 20
CURE = "or give a saved element set with --tle."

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
    """The text of good elements, and its origin. The file `refusal` remembers an error from one run to the next."""
    host = _host(url)
    if not _newer_than(refusal, QUIET_HOURS_AFTER_AN_ERROR):
        try:
            return _ask(url, host)
        except requests.ConnectionError as error:  # the server has not seen this request, so it is not held against us
            raise WorkbookError(
                f"No answer from {host} ({type(error).__name__}). Check the connection, {CURE}"
            ) from None
        except requests.RequestException as error:
            refusal.write_text(f"No whole answer came from {host} ({type(error).__name__}).", encoding="utf-8")
        except WorkbookError as error:
            refusal.write_text(str(error), encoding="utf-8")
    raise WorkbookError(
        f"{refusal.read_text(encoding='utf-8') or f'{host} refused the request.'} Repeated errors earn a block, so it "
        f"will not be asked again until {QUIET_HOURS_AFTER_AN_ERROR} hours after that. Wait, {CURE}"
    )


def _ask(url: str, host: str) -> tuple[str, str]:
    query = {} if urlsplit(url).query else {"CATNR": ISS_NUMBER, "FORMAT": "TLE"}
    response = requests.get(url, params=query, timeout=TIMEOUT_SECONDS)
    if response.status_code == 403:
        raise WorkbookError(f"{host} refused the request (403), as it does when asked too often.")
    if not response.ok:
        raise WorkbookError(f"{host} answered {response.status_code} {response.reason}.")
    answer = response.text, "the practice API (not live data)" if "X-Practice-Api" in response.headers else host
    parse_elements(*answer)  # a bad answer must not replace good elements
    return answer


def _host(url: str) -> str:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        host = None
    if not host:
        raise WorkbookError("The address for the elements is not a URL. It should start with http:// or https://.")
    return host
