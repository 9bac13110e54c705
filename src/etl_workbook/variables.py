"""Change environment variables for a while."""

import contextlib
import os
from collections.abc import Iterator, Mapping


@contextlib.contextmanager
def with_variables(values: Mapping[str, str]) -> Iterator[None]:
    """Set these variables, and afterwards undo whatever changed.

    `mock.patch.dict` empties the environment and fills it again, which can crash a thread that is reading it.
    """
    before = dict(os.environ)
    try:
        os.environ.update(values)
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())
