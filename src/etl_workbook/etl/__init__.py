"""A small toolkit that takes an API to a PostgreSQL table: fetch and page, validate, load. See docs/toolkit.md."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from etl_workbook.etl.batch import Batch as Batch
    from etl_workbook.etl.chains import CursorPaging as CursorPaging
    from etl_workbook.etl.chains import LinkPaging as LinkPaging
    from etl_workbook.etl.chains import NextUrlPaging as NextUrlPaging
    from etl_workbook.etl.fetch import Client as Client
    from etl_workbook.etl.incremental import Incremental as Incremental
    from etl_workbook.etl.ledger import Run as Run
    from etl_workbook.etl.loader import load as load
    from etl_workbook.etl.pages import Page as Page
    from etl_workbook.etl.paging import Paging as Paging
    from etl_workbook.etl.paging import one_page as one_page
    from etl_workbook.etl.pipeline import Pipeline as Pipeline
    from etl_workbook.etl.validation import validate as validate

# Each name is imported when first used, so that importing one module here does not import them all.
_HOMES = {
    "Batch": "batch",
    "Client": "fetch",
    "CursorPaging": "chains",
    "Incremental": "incremental",
    "LinkPaging": "chains",
    "NextUrlPaging": "chains",
    "Page": "pages",
    "Paging": "paging",
    "Pipeline": "pipeline",
    "Run": "ledger",
    "load": "loader",
    "one_page": "paging",
    "validate": "validation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
