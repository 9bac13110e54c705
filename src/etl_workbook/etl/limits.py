"""How long a server asks us to wait, by `Retry-After` or by the time at which its rate limit is reset."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

LIMIT_HEADER = re.compile(r"(?i)(?:x-)?rate-?limit-(remaining|reset)")
A_DATE = 10**9  # a larger number of seconds is a Unix time, and not a length of time


def is_rate_limit(status: int, headers: Mapping[str, str]) -> bool:
    """Some servers give the reset time with every answer, and so also with a 403 for a wrong key."""
    return status in (403, 429) and ("Retry-After" in headers or _reset(headers) is not None)


def asked_wait(status: int, headers: Mapping[str, str]) -> float:
    """Seconds. A header that cannot be read leaves it to the back-off."""
    asked = headers.get("Retry-After") or (_reset(headers) if is_rate_limit(status, headers) else None) or ""
    if re.fullmatch(r"\d+(\.\d+)?", asked, re.ASCII):
        if (number := float(asked)) < A_DATE:
            return number
        until: float | None = number / 1000 if number > 1000 * A_DATE else number  # some count milliseconds
    else:
        until = _unix_time(asked)
    # The server's clock is the one that counts, and ours may differ.
    return max(0, until - (_unix_time(headers.get("Date", "")) or time.time())) if until else 0


def _reset(headers: Mapping[str, str]) -> str | None:
    """The reset time, unless requests remain."""
    found = {match[1].lower(): value for name, value in headers.items() if (match := LIMIT_HEADER.fullmatch(name))}
    return found.get("reset") if found.get("remaining", "0") in ("0", "0.0") else None


def _unix_time(text: str) -> float | None:
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            moment = read(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
