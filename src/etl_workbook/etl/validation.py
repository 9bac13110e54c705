"""Check records against a Pydantic model, a page at a time. A bad record is set aside with its reason."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model, field_validator
from pydantic_core import to_jsonable_python

from etl_workbook.errors import WorkbookError
from etl_workbook.etl.batch import REPAIR, Batch, in_lists, reject, screen
from etl_workbook.etl.columns import CONVERSION_ERRORS
from etl_workbook.etl.models import absent_fields, to_arrow
from etl_workbook.etl.pages import Page
from etl_workbook.etl.values import plain_value


def validate(
    pages: Iterable[Page | list | Mapping], model: type[BaseModel], key: str | Sequence[str] = ()
) -> Iterator[Batch]:
    """A batch for each page (a `Page`, or a list of records), or for lone records. For a snapshot, give its key."""
    key = [key] if isinstance(key, str) else key
    for page in in_lists(pages):
        if isinstance(page, Page):
            yield replace(_validate(page.records, model, key), origin=page.origin, expected=page.total)
        elif isinstance(page, list):
            yield _validate(list(map(_plain_record, page)), model, key)
        else:
            raise WorkbookError(f"A page is a list of records, not a {type(page).__name__}.")


def _plain_record(record: object) -> object:
    try:
        return plain_value(record)
    except ValueError:  # too deep, which matters only if the model keeps that field
        return record


def _validate(records: list, model: type[BaseModel], key: Sequence[str]) -> Batch:
    checked = _page_adapter(model).validate_python(records)
    good = [place for place, result in enumerate(checked) if isinstance(result, model)]
    try:
        rows = to_arrow(model, [checked[place] for place in good])
    except CONVERSION_ERRORS:  # valid, and still more than a column can hold
        good = [place for place in good if not _fault(records[place], model)]
        rows = to_arrow(model, [checked[place] for place in good])
    bad = [records[place] for place in sorted(set(range(len(records))).difference(good))]
    rejected = [reject(record, _fault(record, model), _readable_key(record, model, key)) for record in bad]
    absent = absent_fields(model, [checked[place] for place in good])
    batch = screen(Batch(rows, rejected, absent=absent), key, [records[place] for place in good])
    if REPAIR in rows.column_names:
        batch.repaired = batch.rows.num_rows - batch.rows[REPAIR].null_count
    return batch


@cache
def _page_adapter(model: Any) -> TypeAdapter:
    # A record that is no valid model comes back as it was, so one bad record does not cost the page.
    records = list[Annotated[model | Any, Field(union_mode="left_to_right")]]
    return TypeAdapter(records, config=ConfigDict(cache_strings=False))  # no string lives long enough to share


def _fault(record: object, model: type[BaseModel]) -> str:
    """What is wrong with a record, in words. Empty if nothing is."""
    try:
        to_arrow(model, [model.model_validate(record)])
    except ValidationError as error:
        return "; ".join(
            f"{'.'.join(map(str, fault['loc'])) or 'record'}: {fault['msg'].removeprefix('Value error, ')}"
            + ("" if fault["type"] == "missing" else f" (got {reprlib.repr(fault['input'])})")
            for fault in error.errors(include_url=False)
        )
    except CONVERSION_ERRORS as error:
        return f"a value does not fit its column: {error}"
    return ""


def _readable_key(record: object, model: type[BaseModel], key: Sequence[str]) -> dict[str, Any]:
    readable = {}
    for name in set(key) & set(model.model_fields):
        cut_down = _one_field(model, name)
        with suppress(*CONVERSION_ERRORS, KeyError):  # KeyError: its validator looks at another field
            part = to_arrow(cut_down, [cut_down.model_validate(record)])
            readable[name] = to_jsonable_python(part[name][0].as_py())
    return readable


@cache
def _one_field(model: type[BaseModel], name: str) -> type[BaseModel]:
    """The model cut down to one field, which it reads and cleans as before."""
    validators: dict[str, Any] = {
        label: field_validator(name, mode=validator.info.mode)(staticmethod(validator.func))
        for label, validator in model.__pydantic_decorators__.field_validators.items()
        if {name, "*"} & set(validator.info.fields)
    }
    field: dict[str, Any] = {name: (model.model_fields[name].annotation, model.model_fields[name])}
    config: Any = {**model.model_config, "extra": "ignore"}
    return create_model(model.__name__, __config__=config, __validators__=validators, **field)
