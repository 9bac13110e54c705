"""Pickle what goes towards an answer."""

import functools
import io
import marshal
import operator
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from sgp4.api import Satrec
from sgp4.exporter import export_tle

from etl_workbook.checks.boundary.describing import full_name


class Packer(cloudpickle.Pickler):
    """`token_for` gives what is sent in place of an object that cannot travel, and None for any other."""

    def __init__(self, token_for: Callable[[Any], Any], classes: dict[str, type]) -> None:
        self.buffer = io.BytesIO()
        super().__init__(self.buffer)
        self._token_for, self._classes = token_for, classes

    def persistent_id(self, thing: Any) -> Any:
        return self._token_for(thing)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):  # cloudpickle would drop the file's name, which tells a cell's lines from ours
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, Satrec):  # the heart of Skyfield's satellites
            return Satrec.twoline2rv, export_tle(thing)
        if type(thing).__name__ == "PydanticDescriptorProxy":  # left by decorators in the wrong order
            return operator.getitem, ([thing.wrapped], 0)
        if isinstance(thing, type | FunctionType | ModuleType):
            module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or ""
            package = module.partition(".")[0]
            if package in sys.modules and _cannot_be_imported(package):
                cloudpickle.register_pickle_by_value(sys.modules[package])
                if isinstance(thing, type):
                    self._classes[full_name(thing)] = thing
        return super().reducer_override(thing)


def pack(thing: Any, token_for: Callable[[Any], Any], classes: dict[str, type]) -> bytes:
    """The check's own classes that are met on the way are added to `classes`."""
    packer = Packer(token_for, classes)
    packer.dump(thing)
    return packer.buffer.getvalue()


@functools.cache
def _cannot_be_imported(package: str) -> bool:
    """True of a course's code, which is loaded from its folder. The answer gets only the pieces that it is handed."""
    spec = sys.modules[package].__spec__
    return spec is not None and spec.origin is None and PathFinder.find_spec(package) is None
