"""What stands in the check's process for a function, class, instance or error of the answer's."""

import contextlib
import operator
import sys
import time
from collections.abc import Iterator, Mapping
from typing import Any

from etl_workbook.checks.boundary import describing
from etl_workbook.checks.boundary.describing import Frame, full_name


class Proxy:
    """Calling it, or reading an attribute, an item or its length, asks the answer's process.

    It equals nothing but itself: an answer is never asked whether it is right.
    """

    def __init__(self, process: Any, number: int, facts: Mapping[str, Any]) -> None:
        self._process, self._apply, self._number, self._facts = process, process.apply, number, facts

    def __repr__(self) -> str:
        return str(self._facts["text"])

    def __str__(self) -> str:
        return self._apply(str, self)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._apply(self, *arguments, **named)

    def __getattr__(self, name: str) -> Any:
        # pandas, NumPy and copy probe for such names, and would then hand the check's own values over.
        if name.startswith("_") and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return self._apply(getattr, self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._apply(operator.getitem, self, key)

    def __len__(self) -> int:
        return self._apply(len, self)

    def __bool__(self) -> bool:
        return bool(self._apply(bool, self))

    def __iter__(self) -> Iterator[Any]:
        """A whole loop has the time of one call, since a generator may never end."""
        items, deadline = self._apply(iter, self), time.monotonic() + self._process.seconds
        with contextlib.suppress(StopIteration):
            while True:
                self._process.require_time(deadline)
                yield self._apply(next, items)

    def __next__(self) -> Any:
        return self._apply(next, self)

    def __enter__(self) -> Any:
        return self._apply(operator.methodcaller("__enter__"), self)

    def __exit__(self, *error: object) -> None:
        self._apply(operator.methodcaller("__exit__", None, None, None), self)

    def __deepcopy__(self, memo: object) -> "Proxy":
        return self


def inherits(thing: Any, parent: type) -> bool:
    """Whether the answer's class, or the class of its instance, is `parent` or is built on it."""
    if isinstance(thing, Proxy):
        return full_name(parent) in thing._facts["ancestors"]
    return issubclass(thing if isinstance(thing, type) else type(thing), parent)


def is_function(thing: Any) -> bool:
    return isinstance(thing, Proxy) and bool(thing._facts["is_function"])


def argument_names(function: Any) -> tuple[str, ...]:
    return tuple(function._facts["arguments"]) if isinstance(function, Proxy) else describing.argument_names(function)


def unused_arguments(function: Any) -> list[str]:
    """A function that ignores an argument is usually reading one of the notebook's variables instead."""
    return list(function._facts["unused"]) if isinstance(function, Proxy) else describing.unused_arguments(function)


class AnswersError(BaseException):
    """An error that the answer raised. Its class here has the same name, and the same parents where we know them."""

    _original: Proxy

    def __str__(self) -> str:
        return str(self._original._facts["message"])

    def __repr__(self) -> str:
        return repr(self._original)

    def __bool__(self) -> bool:
        return True

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_") or name in ("with_traceback", "add_note"):
            return super().__getattribute__(name)
        return getattr(self._original, name)


def rebuild_error(original: Proxy) -> BaseException:
    ancestors = original._facts["ancestors"]
    name = ancestors[0].rpartition(":")[2].rpartition(".")[2]
    parents = [parent for parent in map(_loaded_error_class, ancestors) if parent]
    for first in range(len(parents) + 1):
        with contextlib.suppress(TypeError, ValueError):  # a few classes cannot be made without their own data
            kind: Any = type(name, (AnswersError, *parents[first:]), {})
            error = kind.__base__.__new__(kind, name, [])  # no __init__ is run; the arguments are for Pydantic's
            error._original = original
            return error
    raise ValueError(f"{name} is not the name of an error")


def frames_of(error: BaseException) -> list[Frame]:
    return error._original._facts["frames"] if isinstance(error, AnswersError) else describing.cell_frames(error)


def _loaded_error_class(name: str) -> type | None:
    """Nothing is imported on an answer's word. A check that asks for a class has imported it already."""
    module, _, attribute = name.partition(":")
    found = vars(sys.modules[module]).get(attribute) if module in sys.modules and module != "__main__" else None
    return found if isinstance(found, type) and issubclass(found, BaseException) else None
