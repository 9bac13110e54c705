"""From Pydantic models to Arrow: a field is a column, of the type that the model declares."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any, get_args

import numpy as np
import pyarrow as pa
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from etl_workbook.etl.batch import REPAIR
from etl_workbook.etl.columns import INSTANT, JSON, as_array, as_json
from etl_workbook.etl.numeric import NUMERIC, as_numeric

TYPES = {"string": pa.string(), "integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}
FORMATS = {"date": pa.date32(), "date-time": INSTANT, "time": pa.time64("us"), "duration": pa.duration("us")}


def to_arrow(model: type[BaseModel], instances: Sequence[BaseModel]) -> pa.Table:
    fields = list(map(vars, instances))  # quicker to read than attributes

    def values(name: str) -> list:
        return list(map(itemgetter(name), fields) if name in model.model_fields else map(attrgetter(name), instances))

    return pa.table({name: _column(values(name), kind) for name, kind in column_types(model).items()})


def absent_fields(model: type[BaseModel], instances: Sequence[BaseModel]) -> dict[str, np.ndarray]:
    """For each field that has a default, which records left it out."""
    optional = [name for name, field in model.model_fields.items() if not field.is_required() and name != REPAIR]
    columns = column_types(model)
    absent = {name: [name not in each.model_fields_set for each in instances] for name in optional if name in columns}
    return {name: np.array(flags) for name, flags in absent.items() if any(flags)}


def _column(values: list, kind: pa.DataType) -> pa.Array:
    if kind == JSON:
        return as_json(values)
    if kind == NUMERIC:
        return as_numeric(values)
    try:
        return as_array(values, kind)
    except (pa.ArrowTypeError, pa.ArrowInvalid):  # URLs, UUIDs and enums go in as JSON spells them
        return pa.array(to_jsonable_python(values), kind)


@cache
def column_types(model: type[BaseModel]) -> dict[str, pa.DataType]:
    """JSON Schema has already reduced Pydantic's many types to a few."""
    schema = model.model_json_schema(by_alias=False, mode="serialization")
    definitions = schema.get("$defs", {})
    kinds = {name: _type(field, definitions) for name, field in _resolve(schema, definitions)["properties"].items()}
    return kinds | {
        name: NUMERIC for name, field in model.model_fields.items() if name in kinds and _is_decimal(field.annotation)
    }


def _type(field: dict, definitions: dict) -> pa.DataType:
    choices = [_resolve(choice, definitions) for choice in field.get("anyOf", [field]) if choice.get("type") != "null"]
    if len(choices) != 1:
        return JSON
    [choice] = choices
    if choice.get("type") == "array":
        item = _type(choice.get("items", {}), definitions)
        return JSON if item == JSON or pa.types.is_list(item) else pa.list_(item)
    return FORMATS.get(choice.get("format", "")) or TYPES.get(choice.get("type", ""), JSON)


def _resolve(schema: dict, definitions: dict) -> dict:
    return definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _is_decimal(annotation: Any) -> bool:
    parts = [part for part in get_args(annotation) if part is not type(None)]
    is_container = getattr(annotation, "__origin__", None) in (list, dict, tuple, set)
    return annotation is Decimal or (not is_container and any(map(_is_decimal, parts)))
