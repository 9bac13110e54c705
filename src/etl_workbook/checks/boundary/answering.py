"""The answer's side: run what the check sends, and describe what came of it."""

import builtins
import contextlib
import ctypes
import dataclasses
import io
import json
import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from unittest import mock

import sqlalchemy
from pydantic import BaseModel

from etl_workbook.checks.boundary.describing import describe, full_name
from etl_workbook.checks.boundary.pipes import Connection
from etl_workbook.checks.boundary.values import encode

PRINTED_AT_ONCE = 100_000  # characters


@dataclasses.dataclass
class Request:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    named: dict[str, Any]
    environment: dict[str, str | None]  # the variables that the check has changed; None for one that it removed
    classes: Any  # the names of those whose instances go back as data
    skip_sleeps: bool
    changeable: list[int]  # the places of the arguments that are sent back if they change


class Answering:
    def __init__(self, connection: Connection, namespace: Mapping[str, Any]) -> None:
        self._connection = connection
        self._objects: dict[int, Any] = {0: namespace}
        self._engines: dict[int, sqlalchemy.Engine] = {}
        self._classes: frozenset[str] = frozenset()
        self._sending, self._asking = threading.RLock(), threading.RLock()

    def serve(self, watched: bool = True) -> None:
        """Until the check says that it has finished."""
        with self._watching() if watched else contextlib.nullcontext():
            self._next_reply()
        for engine in self._engines.values():
            engine.dispose()

    def _next_reply(self) -> Any:
        """The check may call into the answer again before it replies."""
        while True:
            unpacker = _Unpacker(io.BytesIO(self._connection.recv_bytes()))
            unpacker.restore = self._restore
            try:
                message = unpacker.load()
            except Exception as error:
                self._send("raised", error)
                continue
            if not isinstance(message, Request):
                return message
            self._run(message)

    def _run(self, request: Request) -> None:
        self._classes = request.classes
        _set_environment(request.environment)
        changeable = {place: request.arguments[place] for place in request.changeable}
        before = {place: self._write(one) for place, one in changeable.items()}
        try:
            with self._noting_sleeps() if request.skip_sleeps else contextlib.nullcontext():
                ending = "returned", request.function(*request.arguments, **request.named)
        except BaseException as error:  # sys.exit() too is only something that the answer raised
            ending = "raised", error
        try:
            for place, one in changeable.items():
                if self._write(one) != before[place]:
                    self._send("changed", place, one)
            self._send(*ending)
        except RecursionError:
            self._send("raised", ValueError("The result holds itself, or is nested too deeply to be checked."))

    def _write(self, value: Any) -> str:
        return json.dumps(encode(value, self._live))

    def _send(self, *message: Any) -> None:
        text = self._write(message)
        with self._sending:
            self._connection.send_bytes(text.encode())

    def _live(self, thing: Any) -> list[Any]:
        if full_name(type(thing)) in self._classes and (isinstance(thing, BaseModel) or _is_record(thing)):
            return ["record", full_name(type(thing)), vars(thing)]
        self._objects[id(thing)] = thing
        return ["error" if isinstance(thing, BaseException) else "proxy", id(thing), describe(thing)]

    def _restore(self, kind: str, number: int, *more: Any) -> Any:
        """What a token in a pickle stands for."""
        if kind == "proxy":
            return self._objects[number]
        if kind == "engine":
            if number not in self._engines:
                self._engines[number] = sqlalchemy.create_engine(*more)
            return self._engines[number]

        def ask(*arguments: Any, **named: Any) -> Any:
            with self._asking:
                self._send("callback", number, arguments, named)
                value, error = self._next_reply()
            if error:
                raise error
            return value

        return {"function": ask, "iterator": _Items(ask), "object": _Borrowed(ask)}[kind]

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        """What is printed or logged is passed on at once, so that it is known even if the answer never ends."""
        printer, make_record = _Printer(self._send), logging.getLogRecordFactory()

        def note(*arguments: Any, **named: Any) -> logging.LogRecord:
            record = make_record(*arguments, **named)
            with contextlib.suppress(TypeError, ValueError):  # logging reports a faulty format by itself
                self._send("logged", record.name, record.levelno, record.getMessage())
            return record

        for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
            for handler in getattr(logger, "handlers", []):
                if type(handler) is logging.StreamHandler and handler.stream in (sys.stdout, sys.stderr):
                    handler.stream = printer
        logging.setLogRecordFactory(note)
        with mock.patch.multiple(sys, stdout=printer, stderr=printer), mock.patch.object(builtins, "input", no_input):
            yield
        logging.setLogRecordFactory(make_record)

    def _noting_sleeps(self) -> contextlib.AbstractContextManager[Any]:
        # Adding 0.0 refuses text, as the real one does.
        return mock.patch("time.sleep", lambda seconds: self._send("slept", float(seconds + 0.0)))


class _Unpacker(pickle.Unpickler):
    restore: Callable[..., Any]

    def persistent_load(self, token: Any) -> Any:
        return self.restore(*token)


class _Printer(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, send: Callable[..., None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        for start in range(0, len(text), PRINTED_AT_ONCE):
            self._send("printed", "" + text[start : start + PRINTED_AT_ONCE])
        return len(text)


class _Items:
    """A generator of the check's."""

    def __init__(self, ask: Callable[[], Any]) -> None:
        self._ask = ask

    def __iter__(self) -> "_Items":
        return self

    def __next__(self) -> Any:
        return self._ask()


class _Borrowed:
    """An object of the notebook's that cannot be copied, such as `lesson`."""

    def __init__(self, ask: Callable[[str], Any]) -> None:
        self._ask = ask

    def __getattr__(self, name: str) -> Any:
        return self._ask(name)

    def __enter__(self) -> Any:
        return self._ask("__enter__")()

    def __exit__(self, *error: object) -> None:
        self._ask("__exit__")(None, None, None)


def _is_record(thing: Any) -> bool:
    return dataclasses.is_dataclass(thing) and hasattr(thing, "__dict__")


def no_input(prompt: str = "") -> str:
    raise EOFError("nobody types during a check, so use the function's arguments in place of input()")


def _set_environment(changes: Mapping[str, str | None]) -> None:
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    if "TZ" in changes:
        reread_zone()


def reread_zone() -> None:
    if sys.platform == "win32":  # `time` has no tzset there, but the C library behind it does
        ctypes.cdll.ucrtbase._tzset()
    else:
        time.tzset()
