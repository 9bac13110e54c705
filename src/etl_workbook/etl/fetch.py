"""Ask an API for JSON: always with a time-out, retrying only what may succeed next time."""

import json
import logging
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode, urlsplit

import requests
import tenacity
import urllib3

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.limits import asked_wait, is_rate_limit
from etl_workbook.etl.values import TOO_DEEP, read_json
from etl_workbook.services import is_loopback, may_receive_key

log = logging.getLogger(__name__)
WORTH_RETRYING = {408, 425, 429, 500, 502, 503, 504}
# Headers and parameters that hold a secret. A plain `key` or `token` may be an id or a cursor, and so part of the data.
SECRET = re.compile(r"(?i)((api|access|auth|secret|subscription).?(key|token)|authorization|secret|password)$")
PERHAPS_SECRET = re.compile(rf"{SECRET.pattern}|key$|token$")
MASK = "***"


class FetchError(WorkbookError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _TemporaryFault(FetchError):
    """A fault that may be gone on the next attempt."""

    retry_after = 0.0


class _Session(requests.Session):
    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        """On a redirect to another host, requests drops `Authorization`, but would pass on a key in another header."""
        if self.should_strip_auth(response.request.url, prepared_request.url):
            for name in list(filter(PERHAPS_SECRET.search, prepared_request.headers)):
                del prepared_request.headers[name]
        super().rebuild_auth(prepared_request, response)


@dataclass(frozen=True)
class Reply:
    body: bytes
    json: Any
    origin: str  # "practice", or the host's name
    # These may hold a key, so printing a reply does not show them.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # by name, in any letter case
    url: str = field(default="", repr=False)  # that gave the answer, after any redirects
    next_link: str | None = field(default=None, repr=False)  # from the `Link` header


@dataclass
class Client:
    token: str | None = field(default=None, repr=False)  # sent as `Authorization: Bearer`
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 15  # seconds of silence; a whole answer may take twenty times that
    attempts: int = 5
    backoff: float = 0.5  # the first pause in seconds, doubled each time
    longest_wait: float = 120  # a server that asks for a longer wait fails the run at once
    largest_answer: int = 256 * 2**20
    _session: requests.Session = field(default_factory=_Session, init=False, repr=False)
    _service: str | None = field(default=None, init=False, repr=False)  # the first address asked: the key's own

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    def get(self, url: str, params: Mapping[str, object] | None = None) -> Reply:
        """`params` replace any of the same name in the URL."""
        backoff = tenacity.wait_exponential(self.backoff, self.longest_wait) + tenacity.wait_random(0, self.backoff / 2)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_TemporaryFault),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=lambda state: max(backoff(state), _fault(state).retry_after),
            before_sleep=lambda state: log.warning("%s. Trying again in %.1f s.", _fault(state), state.upcoming_sleep),
            reraise=True,
        )
        try:
            return retrying(self._get_once, with_params(url, params or {}))
        except _TemporaryFault as fault:
            message = f"{fault}. Gave up after {self.attempts} attempts: check the address, or try again later."
            raise FetchError(message, fault.status) from None

    def _get_once(self, url: str) -> Reply:
        where, headers, params = without_secrets(url), self._headers(url), parse_qsl(url.partition("?")[2])
        self._session.trust_env = not is_loopback(url)  # a proxy cannot reach this machine
        # The libraries' own messages are left out: they quote the query and headers, which may hold a key.
        try:
            with self._session.get(url, headers=headers, timeout=self.timeout, stream=True) as response:
                body = _masked(self._read(response, where), [*headers.items(), *params], response.ok)
        except requests.exceptions.SSLError:
            raise FetchError(f"No trusted connection could be made to {where}. Check the address.") from None
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise _TemporaryFault(f"{where} was silent for {self.timeout:g} s") from None
        except requests.ConnectionError:
            raise _TemporaryFault(f"Could not reach {where}") from None
        except urllib3.exceptions.HTTPError:
            raise _TemporaryFault(f"The answer from {where} was cut off") from None
        except requests.RequestException as error:
            raise FetchError(f"Cannot ask {where} ({type(error).__name__}). Check the address and headers.") from None
        self._check_status(response, body, where)
        try:
            parsed = read_json(body)
        except RecursionError:
            raise FetchError(f"The answer from {where} cannot be read: {TOO_DEEP}. Check the address.") from None
        except ValueError:
            if body.lstrip()[:1] in b"[{":
                raise _TemporaryFault(f"The answer from {where} was cut off, or is broken JSON") from None
            raise FetchError(
                f"{where} did not answer with JSON. It said: {excerpt(body)}. Check the address, or try again later."
            ) from None
        origin = "practice" if "X-Practice-Api" in response.headers else str(urlsplit(url).hostname)
        links = [link["url"] for rel, link in response.links.items() if "next" in rel.lower().split()]
        return Reply(body, parsed, origin, response.headers, response.url, next(iter(links), None))

    def _headers(self, url: str) -> dict[str, str]:
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise FetchError("The API key holds a space, a line break or a character beyond ASCII. Copy it again.")
        headers = {**self.headers, "Authorization": f"Bearer {self.token}"} if self.token else dict(self.headers)
        if any(map(PERHAPS_SECRET.search, headers)):
            if not may_receive_key(url, url):
                raise FetchError(f"An API key is never sent unencrypted. Use https:// for {without_secrets(url)}.")
            self._service = self._service or url
            if not may_receive_key(url, self._service):  # as when an answer's link to its next page leads elsewhere
                raise FetchError(
                    f"This client's key is for {without_secrets(self._service)}, so it is not sent to "
                    f"{without_secrets(url)}. If that server should have it too, make another Client for it."
                )
        return headers

    def _read(self, response: requests.Response, where: str) -> bytes:
        # requests' time-out is for each read, so a server that sends a byte now and then would never trip it.
        deadline, parts, size = time.monotonic() + 20 * self.timeout, [], 0
        while part := response.raw.read1(2**20, decode_content=True):
            parts.append(part)
            size += len(part)
            if size > self.largest_answer:
                raise FetchError(f"The answer from {where} is over {self.largest_answer:,} bytes. Ask for less.")
            if time.monotonic() > deadline:
                raise FetchError(f"The answer from {where} took over {20 * self.timeout:g} s. Ask for less.")
        return b"".join(parts)

    def _check_status(self, response: requests.Response, body: bytes, where: str) -> None:
        status = response.status_code
        if status == 200:
            return
        message = f"{where} answered with status {status}: {excerpt(body)}"
        if status not in WORTH_RETRYING and not is_rate_limit(status, response.headers):
            cure = "Check the API key and its quota" if status in (401, 403) else "Check the address and parameters"
            raise FetchError(f"{message}. {cure}.", status)
        fault = _TemporaryFault(message, status)
        fault.retry_after = asked_wait(status, response.headers)
        if fault.retry_after > self.longest_wait:
            raise FetchError(
                f"{message}. It asks for a wait of over {self.longest_wait:g} s. "
                f"Try later, or give Client a longest_wait above {fault.retry_after:.0f}.",
                status,
            )
        raise fault


def _masked(body: bytes, sent: list[tuple[str, Any]], is_data: bool) -> bytes:
    """Some servers echo the key. A very short one could be part of the data, so only refusals lose that."""
    for name, value in sent:
        secret = str(value).removeprefix("Bearer ")
        if (SECRET if is_data else PERHAPS_SECRET).search(name) and len(secret) >= (8 if is_data else 1):
            for spelling in (secret, json.dumps(secret)[1:-1].replace("/", "\\/"), quote(secret, safe="")):
                body = body.replace(spelling.encode("utf-8"), MASK.encode("ascii"))
    return body


def _fault(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def with_params(url: str, params: Mapping[str, object]) -> str:
    """The URL with these parameters in place of any of the same name. The rest keep their spelling."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [part for part in query.split("&") if unquote_plus(part.partition("=")[0]) not in params]
    added = urlencode({name: value for name, value in params.items() if value is not None}, doseq=True)
    return f"{address}?{'&'.join(filter(None, [*kept, added]))}".removesuffix("?")


def without_secrets(url: str) -> str:
    """The URL for a message: without the password or query that it may hold."""
    found = re.fullmatch(
        r"(https?://)(?:[^/?#]*@)?((?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:/[^?#]*)?)([?#].*)?", url, re.I
    )
    if not found:
        raise FetchError("That is not a web address. It should look like https://host/path.")
    return found[1] + found[2]


def excerpt(body: bytes) -> str:
    """The start of an answer, as one line that is safe to print."""
    text = " ".join(body[:2000].decode("utf-8", "replace").split())
    return "".join(filter(str.isprintable, text[:300])) or "nothing"
