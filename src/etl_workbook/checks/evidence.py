"""What feedback says of a call beside its result: what it printed, and what the server saw."""

from etl_workbook.practice_api import Request

REQUESTS_SHOWN = 6


def describe_printed(printed: str) -> str:
    lines = printed.strip()[-4000:].splitlines()[-12:]
    return _indented("It printed:", [line[:200] for line in lines])


def describe_requests(seen: list[Request]) -> str:
    more = [f"and {len(seen) - REQUESTS_SHOWN} more"] if len(seen) > REQUESTS_SHOWN else []
    return _indented("The server saw:", [*map(_describe, seen[:REQUESTS_SHOWN]), *more])


def _indented(title: str, lines: list[str]) -> str:
    return "\n    ".join([title, *lines]) if lines else ""


def _describe(request: Request) -> str:
    answer = "silence" if request.fault == "hang" else request.status
    fault = f" ({request.fault})" if isinstance(request.fault, str) and request.fault != "hang" else ""
    return f"GET {request.path}{f' {request.params}' if request.params else ''} -> {answer}{fault}"
