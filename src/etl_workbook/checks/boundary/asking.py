"""The check's side: ask the answer's process for one thing at a time, within limits, and trust nothing that it says."""

import contextlib
import functools
import json
import logging
import os
import pickle
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import GeneratorType
from typing import Any

import pandas as pd
import sqlalchemy
from pydantic import BaseModel

from etl_workbook.checks.boundary.answering import Request
from etl_workbook.checks.boundary.packing import pack
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.proxies import AnswersError, Proxy, rebuild_error
from etl_workbook.checks.boundary.values import decode
from etl_workbook.errors import WorkbookError

CHANGEABLE = (list, dict, set, pd.DataFrame, pd.Series)
POLL_SECONDS = 0.05
MOST_PRINTED = 1_000_000  # characters in one call, of printing and logging
LARGEST_RESULT_MB = 50
ENDED = "Your code ended Python itself. Look for `os._exit`, or a crash inside a library."


class Stopped(BaseException):
    """The answer is past a limit, and its process is of no more use. No `except Exception` in a check hides this."""

    def __init__(self, summary: str, details: str = "", timed_out: bool = False) -> None:
        self.summary, self.details, self.timed_out = summary, details, timed_out


@dataclass
class Call:
    """One call of the answer's code: when it began, and what it has done so far."""

    skip_sleeps: bool = False
    began: float = field(default_factory=time.monotonic)
    printed: list[str] = field(default_factory=list)
    logged: list[logging.LogRecord] = field(default_factory=list)
    slept: list[float] = field(default_factory=list)
    characters: int = 0


class AnswerProcess:
    """`uses_more_than` says whether the process and its children hold more than so many megabytes."""

    def __init__(self, connection: Connection, uses_more_than: Callable[[int], bool]) -> None:
        self.namespace = Proxy(self, 0, {"text": "<the notebook's names>"})
        self.classes: dict[str, type] = {}  # the check's own, whose instances come back as data
        self.borrowed: list[Any] = []  # objects that stay here, and whose attributes the other side may ask for
        self.seconds, self.megabytes = 300.0, 1000
        self.is_busy = False  # still true after a stop or an interrupt
        self._connection, self._uses_more_than = connection, uses_more_than
        self._environment = dict(os.environ)
        self._call: Call | None = None
        self._lent: dict[int, Any] = {}
        self._proxies: dict[int, Proxy] = {}
        self._measured = time.monotonic()

    @contextlib.contextmanager
    def one_call(self, skip_sleeps: bool = False) -> Iterator[Call]:
        """Whatever is asked inside shares one limit and one record."""
        outer = self._call
        self._call = outer or Call(skip_sleeps)
        try:
            yield self._call
        finally:
            self._call = outer

    def apply(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        """Run the function over there, and return or raise as it does."""
        with self.one_call() as call:
            request = self._request(function, arguments, named, call.skip_sleeps)
            was_busy, self.is_busy = self.is_busy, True
            self._send(request)
            ending, value = self._await_ending(call, arguments)
            self.is_busy = was_busy
        if ending == "raised":
            raise value
        return value

    def finish(self) -> None:
        self._send(self.pack(None))

    def pack(self, message: Any) -> bytes:
        return pack(message, self._token_for, self.classes)

    def _request(self, function: Any, arguments: tuple[Any, ...], named: dict[str, Any], skip_sleeps: bool) -> bytes:
        request = Request(
            function,
            tuple(map(_lend, arguments)),
            {name: _lend(value) for name, value in named.items()},
            self._new_environment(),
            _Names(self.classes),
            skip_sleeps,
            changeable=[place for place, one in enumerate(arguments) if isinstance(one, CHANGEABLE)],
        )
        try:
            return self.pack(request)
        except (TypeError, pickle.PicklingError) as error:
            raise WorkbookError(f"A value cannot be copied to the process that runs the answer: {error}.") from None

    def _await_ending(self, call: Call, arguments: tuple[Any, ...]) -> tuple[str, Any]:
        while True:
            match self._receive(call):
                case ("printed", str(text)):
                    call.printed.append(text)
                    call.characters += len(text)
                case ("logged", str(name), int(level), str(text)):
                    call.logged.append(logging.LogRecord(name, level, "", 0, text, None, None))
                    call.characters += len(text) + 1
                case ("slept", float(seconds)):
                    call.slept.append(seconds)
                case ("changed", int(place), value) if 0 <= place < len(arguments):
                    _overwrite(arguments[place], value)
                case ("callback", int(number), tuple(given), dict(named)) if callable(self._lent.get(number)):
                    self._call_back(self._lent[number], given, named)
                case ("returned", value):
                    return "returned", value
                case ("raised", AnswersError() as error):
                    return "raised", error
                case _:
                    raise Stopped("The check could not read what your code produced.")

    def _call_back(self, function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
        try:
            reply = self.pack((_lend(function(*arguments, **named)), None))
        except Exception as error:
            reply = self.pack((None, error))
        self._send(reply)

    def _send(self, message: bytes) -> None:
        try:
            self._connection.send_bytes(message)
        except OSError:
            raise Stopped(ENDED) from None

    def _receive(self, call: Call) -> Any:
        try:
            self._require_limits(call)
            while not self._connection.poll(POLL_SECONDS):
                self._require_limits(call)
            data = self._connection.recv_bytes(LARGEST_RESULT_MB * 10**6)
        except (EOFError, OSError) as error:
            too_large = f"Your code's result is larger than {LARGEST_RESULT_MB} MB, which is more than a check reads."
            raise Stopped(too_large if "bad message length" in str(error) else ENDED) from None
        try:
            return decode(json.loads(data), {"proxy": self._proxy, "error": self._error, "record": self._record})
        except Exception:
            return None

    def require_time(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            summary = "Your code did not finish. Look for a loop that never ends, or a wait with no limit."
            raise Stopped(summary, f"Stopped after {self.seconds:g} seconds.", timed_out=True)

    def _require_limits(self, call: Call) -> None:
        self.require_time(call.began + self.seconds)
        if call.characters > MOST_PRINTED:
            summary = "Your code printed too much. Look for a `print` or a log message in a loop that never ends."
            raise Stopped(summary, f"Stopped after {MOST_PRINTED:,} characters.")
        if time.monotonic() - self._measured > POLL_SECONDS:
            if self._uses_more_than(self.megabytes):
                summary = "Your code used too much memory. Look for a list or a table that keeps growing."
                raise Stopped(summary, f"Stopped at {self.megabytes:,} MB.")
            self._measured = time.monotonic()

    def _new_environment(self) -> dict[str, str | None]:
        before, self._environment = self._environment, dict(os.environ)
        names = before.keys() | self._environment.keys()
        return {name: self._environment.get(name) for name in names if before.get(name) != self._environment.get(name)}

    def _token_for(self, thing: Any) -> tuple[Any, ...] | None:
        kind = type(thing)
        if kind is Proxy:
            return "proxy", thing._number
        if issubclass(kind, AnswersError):
            return "proxy", thing._original._number
        if kind is sqlalchemy.Engine:  # known by its pool, so that after `dispose` the answer too connects anew
            return "engine", self._keep(thing.pool), thing.url
        if kind is GeneratorType:
            return "iterator", self._keep(thing.__next__)
        if kind is _Lent:
            return "function", self._keep(thing.function)
        if any(thing is one for one in self.borrowed):
            return "object", self._keep(functools.partial(getattr, thing))
        return None

    def _keep(self, thing: Any) -> int:
        self._lent[id(thing)] = thing
        return id(thing)

    def _proxy(self, number: int, facts: dict[str, Any]) -> Proxy:
        proxy = self._proxies.setdefault(number, Proxy(self, number, facts))
        proxy._facts = facts
        return proxy

    def _error(self, number: int, facts: dict[str, Any]) -> BaseException:
        return rebuild_error(self._proxy(number, facts))

    def _record(self, name: str, fields: dict[str, Any]) -> Any:
        kind = self.classes[name]
        if issubclass(kind, BaseModel):
            return kind.model_construct(**fields)
        record: Any = object.__new__(kind)
        vars(record).update({one: fields[one] for one in record.__dataclass_fields__})
        return record


@dataclass
class _Lent:
    function: Callable[..., Any]


class _Names:
    """Pickled last, as the names alone, so that it includes the classes met earlier in the same message."""

    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes

    def __reduce__(self) -> tuple[Any, ...]:
        return frozenset, (list(self._classes),)


def _lend(argument: Any) -> Any:
    """A function that the check hands over still runs on the check's side, where it can note how it was called."""
    return _Lent(argument) if callable(argument) and not isinstance(argument, type | Proxy) else argument


def _overwrite(argument: Any, changed: Any) -> None:
    """The check sees what the answer did to an argument, as if they had shared it."""
    if any(isinstance(argument, kind) and isinstance(changed, kind) for kind in CHANGEABLE):
        if not isinstance(argument, pd.DataFrame | pd.Series):
            argument.clear()
        argument.__init__(changed)
