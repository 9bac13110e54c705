"""Faults on cue: which ones exist, and what each does to an answer."""

import json
import math
import time
from dataclasses import dataclass, field, replace
from http.client import responses
from typing import Any

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api.messages import Refusal, Request, Response, encode, find_records, json_response
from etl_workbook.practice_api.service import Listing, Service

# Each kind's options: the types it takes, and its default. `...` marks one that must be given.
NUMBER = (int, float)
KINDS: dict[str, dict[str, tuple[Any, Any]]] = {
    "hang": {"seconds": (NUMBER, 30)},
    "rate_limit": {"seconds": (NUMBER, 1)},
    "cut_off": {},
    "html": {},
    "error_object": {"message": (str, "Service temporarily unavailable")},
    "empty": {},
    "repeat_page": {},
    "shift_pages": {"by": (int, 1)},
    "rename_field": {"old": (str, ...), "new": (str, ...)},
    "frozen": {},
    "duplicates": {},
    "retired": {},
}
RETIRED_PATH = "/v3.1/deprecated"
RETIRED = {"success": False, "data": None, "errors": [{"message": "v3.1 is deprecated. Please move to /countries/v5."}]}
HTML = b"<!DOCTYPE html>\n<html><head><title>Maintenance</title></head><body><h1>We'll be back soon</h1></body></html>"


@dataclass
class Fault:
    kind: str | int
    times: int | None = 1
    after: int = 0
    service: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.kind, int) and 400 <= self.kind <= 599:
            known = {"retry_after": ((*NUMBER, str, type(None)), 1 if self.kind == 429 else None)}
        elif self.kind in KINDS:
            known = KINDS[str(self.kind)]
        else:
            raise WorkbookError(f"No fault is called {self.kind!r}. Use a status from 400 to 599, or {list(KINDS)}.")
        if not all(isinstance(count, int) and count >= 0 for count in (self.times or 0, self.after)):
            raise WorkbookError("times and after must be whole numbers, 0 or more. times=None means for ever.")
        for name in self.options.keys() - known.keys():
            raise WorkbookError(f"The fault {self.kind!r} has no option {name!r}. Its options are {list(known)}.")
        for name, (types, default) in known.items():
            value = self.options.setdefault(name, default)
            if not isinstance(value, types) or (isinstance(value, str) and not value.isprintable()):
                wanted = "one line of text" if types is str else "a number"
                raise WorkbookError(f"The fault {self.kind!r} needs {name}= to be {wanted}.")

    def is_ready(self, service: Service, previous: Response | None) -> bool:
        """Some faults have to wait for an answer to repeat, or for a service with pages."""
        if self.kind in ("repeat_page", "frozen"):
            return previous is not None
        return self.kind != "shift_pages" or isinstance(service, Listing)

    def answer(self, request: Request, service: Service, previous: Response | None) -> Response:
        match self.kind:
            case int(status):
                wait = self.options["retry_after"]
                reason = "Service temporarily unavailable" if status == 503 else responses.get(status, "Error")
                raise Refusal(status, reason, {} if wait is None else {"Retry-After": str(wait)})
            case "rate_limit":
                reset = math.ceil(time.time() + self.options["seconds"])
                raise Refusal(
                    403, "Rate limit exceeded", {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(reset)}
                )
            case "html":
                return Response(HTML, content_type="text/html; charset=utf-8")
            case "error_object":
                return json_response(service.error(503, self.options["message"]))
            case "retired":
                return Response(b"", 301, headers={"Location": RETIRED_PATH})
            case "shift_pages" if isinstance(service, Listing):
                service.shift(self.options["by"])
        response = service.answer(request)
        match self.kind:
            case "repeat_page" | "frozen" if previous:
                return previous
            case "empty" | "duplicates" | "rename_field" if "json" in response.content_type:
                return replace(response, body=encode(self.edit(json.loads(response.body))))
            case "empty":
                return replace(response, body=b"")
        return response

    def edit(self, payload: Any) -> Any:
        if self.kind == "rename_field":
            return rename(payload, self.options["old"], self.options["new"])
        records = find_records(payload)
        if records is None:
            return {} if self.kind == "empty" else payload
        records *= 0 if self.kind == "empty" else 2
        return payload

    def deliver(self, response: Response) -> Response:
        """Faults of the connection strike whatever the answer is, a refusal included."""
        delay = self.options["seconds"] if self.kind == "hang" else 0
        return replace(response, delay=delay, cut_off=self.kind == "cut_off")


def take_fault(queue: list[Fault], name: str, service: Service, previous: Response | None) -> Fault | None:
    """Count one request to the named service against the queue. Gives the fault that strikes it, if any."""
    fault = next((fault for fault in queue if fault.service in (None, name)), None)
    if fault is None:
        return None
    if fault.after:
        fault.after -= 1
        return None
    if not fault.is_ready(service, previous):
        return None
    if fault.times is not None:
        fault.times -= 1
        if not fault.times:
            queue.remove(fault)
    return fault


def rename(value: Any, old: str, new: str) -> Any:
    if isinstance(value, list):
        return [rename(item, old, new) for item in value]
    if isinstance(value, dict):
        return {new if key == old else key: rename(item, old, new) for key, item in value.items()}
    return value
