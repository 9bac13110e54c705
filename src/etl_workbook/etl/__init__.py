"""A small toolkit that takes an API to a PostgreSQL table: fetch and page, validate, load. See docs/toolkit.md."""

import importlib
from typing import Any

# Each name is imported when first used, so that importing one module here does not import them all.
_HOMES = {
    "Batch": "batch",
    "Client": "fetch",
    "Page": "paging",
    "Paging": "paging",
    "Pipeline": "pipeline",
    "Run": "ledger",
    "load": "loader",
    "one_page": "paging",
    "validate": "validation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
