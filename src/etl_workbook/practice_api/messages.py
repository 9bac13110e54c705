"""A request, an answer, and a refusal."""

import json
import re
import time
from dataclasses import dataclass, field
from typing import Any


class Refusal(Exception):
    """Raised by a handler to answer with an error, in the style of its service."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}


@dataclass
class Request:
    """What a client sent. In the log, it also says how it was answered."""

    path: str
    params: dict[str, str]
    # Left out of the repr, so that showing the log shows no key.
    headers: dict[str, str] = field(repr=False)
    status: int = 0
    fault: str | int | None = None
    at: float = field(default_factory=time.monotonic, repr=False)

    def number(self, name: str, default: int, least: int = 0, most: int = 10**18) -> int:
        """A parameter that must be a whole number. Anything else is answered with a 400."""
        text = self.params.get(name)
        if text is None:
            return default
        if not re.fullmatch(r"-?[0-9]{1,19}", text) or not least <= int(text) <= most:
            raise Refusal(400, f"'{name}' must be a whole number from {least} to {most}")
        return int(text)


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)
    # Set by faults: seconds of silence before the answer, and hanging up halfway through it.
    delay: float = 0
    cut_off: bool = False


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode("ascii")


def json_response(value: Any, status: int = 200) -> Response:
    return Response(encode(value), status)


def find_records(payload: Any) -> list | None:
    """The list of records in an answer: the answer itself, or the first list of objects in its envelope."""
    if isinstance(payload, list):
        return payload if all(isinstance(item, dict) for item in payload) else None
    if not isinstance(payload, dict):
        return None
    inner = (find_records(value) for key, value in payload.items() if key != "errors")
    return max((found for found in inner if found is not None), key=bool, default=None)
