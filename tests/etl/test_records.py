"""Records as programs really make them: uneven, one at a time, from pandas, deep or wide."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import load, validate


class Contact(BaseModel):
    id: int
    email: str | None = None
    visits: int | None = None
    price: Decimal | None = None


FIELDS = {"email": st.sampled_from(["a", "b"]), "visits": st.integers(0, 1), "price": st.just(Decimal("1.10"))}
RECORD = st.fixed_dictionaries({"id": st.integers(0, 4)}, optional={n: st.none() | v for n, v in FIELDS.items()})
BATCHES = st.lists(st.lists(RECORD, min_size=1, max_size=4), min_size=1, max_size=3)
WAYS = {"batches": iter, "one at a time": lambda batches: (r for b in batches for r in b)}
WAYS["model"] = lambda batches: validate(batches, Contact)


@settings(suppress_health_check=list(HealthCheck), max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["upsert", "snapshot"]), st.sampled_from(list(WAYS)), BATCHES), max_size=3))
def test_uneven_upserts_behave_like_updating_dicts(database_url, sql, loads):
    sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id bigint, email text, visits bigint, price numeric)")
    model = {}
    for mode, way, batches in loads:
        records, old = [record for batch in batches for record in batch], dict(model)
        for record in records:
            model[record["id"]] = model.get(record["id"], dict.fromkeys(Contact.model_fields)) | record
        keys = {record["id"] for record in records}
        model = {key: row for key, row in model.items() if mode == "upsert" or key in keys}
        run = load(WAYS[way](batches), database_url, "t", mode=mode, key="id", keep_last=True, allow_shrink=True)
        assert sql("SELECT * FROM t ORDER BY id") == [tuple(model[key].values()) for key in sorted(model)]
        assert run.inserted == len(keys - old.keys())
        assert run.unchanged == sum(old.get(key) == model[key] for key in keys)


@pytest.mark.parametrize("way", WAYS)
def test_an_absent_field_keeps_its_value_and_none_clears_it(database_url, sql, way):
    load([{"id": n, "email": f"{n}@a.example"} for n in range(1000)], database_url, "t", mode="upsert", key="id")
    records = [{"id": 0, "email": "new"}, {"id": 1, "email": None}, *({"id": n} for n in range(2, 1000))]
    run = load(WAYS[way]([records[500:], records[:500]]), database_url, "t", mode="upsert", key="id")
    assert (run.updated, run.unchanged) == (2, 998)
    assert sql("SELECT count(email), max(email) FROM t") == [(999, "new")]


def test_a_new_table_from_uneven_records_has_only_their_columns(database_url, sql):
    records = [{"id": 1, "a": "x"}, {"id": 2}, {"id": 1, "b": 2}]
    with pytest.raises(WorkbookError, match=r"(?s)id: 1, a: 'x', b: \(absent\).*id: 1, a: \(absent\), b: 2"):
        load(records, database_url, "t", mode="upsert", key="id")
    load(records, database_url, "t", mode="upsert", key="id", keep_last=True)
    assert sql("SELECT * FROM t ORDER BY id") == [(1, "x", 2), (2, None, None)]


@pytest.mark.parametrize("options", [{}, {"mode": "refresh"}, {"mode": "upsert", "key": "id"}])
def test_an_absent_field_of_a_new_row_gets_the_default(database_url, sql, options):
    sql("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, state text DEFAULT 'new')")
    load([{"id": 1}, {"id": 2, "state": None}, {"id": 3, "state": "old"}], database_url, "t", **options)
    assert sql("SELECT state FROM t ORDER BY id") == [("new",), (None,), ("old",)]


def test_a_default_of_the_model_fills_new_rows_and_overwrites_none(database_url, sql):
    class Ticket(BaseModel):
        id: int
        state: str = "new"

    for records in ([{"id": 1, "state": "closed"}], [{"id": 1}, {"id": 2}]):
        load(validate([records], Ticket), database_url, "t", mode="upsert", key="id")
    assert sql("SELECT state FROM t ORDER BY id") == [("closed",), ("new",)]


@pytest.mark.parametrize("missing", [float("nan"), np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s")])
def test_every_way_to_write_missing_is_null_at_any_depth(database_url, sql, missing):
    full = {"x": 0.5, "n": np.int64(5), "s": "a", "d": Decimal("1.5"), "at": pd.Timestamp("2026-01-01")}
    nested = {"xs": [1.5, missing], "doc": {"a": [{"b": missing, "c": np.arange(2), "d": np.True_}]}}
    load([full | nested, dict.fromkeys(full | nested, missing)], database_url, "t")
    at, doc = datetime(2026, 1, 1, tzinfo=UTC), {"a": [{"b": None, "c": [0, 1], "d": True}]}
    assert sql("SELECT * FROM t") == [(0.5, 5, "a", Decimal("1.5"), at, [1.5, None], doc), (None,) * 7]
    run = load(validate([[{"id": np.int64(1), **dict.fromkeys(FIELDS, missing)}]], Contact), database_url, "checked")
    assert run.inserted == 1 and sql("SELECT * FROM checked") == [(1, None, None, None)]


def test_a_frame_its_dicts_and_arrow_give_the_same_table(database_url, sql):
    frame = pd.DataFrame({"x": [1.0, None], "s": ["a", None], "v": [np.array([0.5, np.nan]), None]})
    arrow = pa.table({"x": [1.0, np.nan], "s": ["a", None], "v": [[0.5, np.nan], None]})
    load([frame, frame.to_dict("records"), arrow], database_url, "t")
    assert sql("SELECT * FROM t") == [(1.0, "a", [0.5, None]), (None, None, None)] * 3


def test_a_stream_gets_the_types_that_one_list_would(database_url, sql):
    early = {"a": 1, "b": 2**53 + 1, "c": None, "d": [], "e": [1], "f": 0.5}
    late = {"a": 1.5, "b": 0.5, "c": date(2026, 1, 1), "d": [1], "e": [{"x": 1}], "f": Decimal("1.10")}
    load([early, late], database_url, "whole")
    load(iter([[early], [late]]), database_url, "streamed")
    assert sql("SELECT t::text FROM streamed t") == sql("SELECT t::text FROM whole t")
    assert sql("SELECT * FROM streamed") == [tuple(early.values()), tuple(late.values())]


def test_a_generator_may_fill_one_dict_again_and_again(database_url, sql):
    def records(record):
        for number in range(25_000):
            record["n"] = number
            yield record

    load(records({}), database_url, "t")
    assert sql("SELECT count(DISTINCT n) FROM t") == [(25_000,)]


def nest(depth):
    value = 1
    for _ in range(depth):
        value = {"a": value}
    return value


def test_nesting_has_a_limit(database_url, sql):
    class Document(BaseModel):
        doc: dict

    load([{"doc": nest(200)}], database_url, "t")
    assert sql("SELECT doc FROM t") == [(nest(200),)]
    loop = []
    loop.append(loop)
    for value in (nest(201), nest(50_000), loop):
        with pytest.raises(WorkbookError, match="'doc'.*more than 200 levels"):
            load([{"doc": value}], database_url, "t")
    [batch] = validate([[{"doc": nest(50_000), "id": 7}, {"doc": {}}]], Document)
    assert batch.rows.num_rows == 1 and "200 levels" in batch.rejected[0].reason
    assert json.loads(batch.rejected[0].original)["id"] == 7


@pytest.mark.parametrize(("columns", "value"), [(1600, True), (1000, 2**40), (300, "x" * 23), (300, "long " * 50)])
def test_the_stated_widths_load_twice(database_url, columns, value):
    rows = [{"id": 1} | {f"c{n}": value for n in range(columns - 1)}]
    assert [load(rows, database_url, "t", mode="upsert", key="id").unchanged for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(("columns", "cause"), [(1601, "1,601 columns.*allows 1,600"), (1600, "too wide.*1,000")])
def test_a_wider_row_is_refused_with_the_limit(database_url, columns, cause):
    with pytest.raises(WorkbookError, match=cause):
        load([{f"c{n}": 1 for n in range(columns)}], database_url, "t")


EXISTING = [
    ("real", 0.1, "0.1"),
    ("real", 2**30, "1.0737418e+09"),
    ("real[]", [1, 2.5], "{1,2.5}"),
    ("mood", "glad", "glad"),
    ("mood[]", ["glad", None], "{glad,NULL}"),
    ("price", 1.5, "1.50"),
    ("inet", "10.0.0.1", "10.0.0.1/32"),
    ("json", {"b": 1, "a": [2]}, '{"b": 1, "a": [2]}'),
    ("jsonb", 7, "7"),
    ("jsonb", '{"a":1}', '{"a": 1}'),
    ("jsonb[]", ["x"], '{"\\"x\\""}'),
    ("xml", "<a/>", "<a/>"),
    ("point", "(1,2)", "(1,2)"),
    ("int4range", "[1,5)", "[1,5)"),
    ("time with time zone", "10:00+07", "10:00:00+07"),
    ("uuid[]", ["0" * 32], "{00000000-0000-0000-0000-000000000000}"),
    ("numeric[]", [Decimal("1.10"), None], "{1.10,NULL}"),
    ("numeric", 1e-7, "0.0000001"),
    ("smallint[]", [1], "{1}"),
    ("varchar(2)[]", ["ab"], "{ab}"),
    ("date", "2026-01-02", "2026-01-02"),
    ("date", pd.Timestamp("2026-01-02"), "2026-01-02"),
    ("timestamp", date(2026, 1, 2), "2026-01-02 00:00:00"),
    ("timestamp", "2026-01-02T07:00+07:00", "2026-01-02 00:00:00"),
    ("time", "08:30", "08:30:00"),
]


def test_a_table_may_have_columns_of_any_type(database_url, sql):
    sql("CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN price AS numeric(6,2) CHECK (VALUE > 0)")
    sql(f"CREATE TABLE t (id int, {', '.join(f'c{n} {kind}' for n, (kind, _, _) in enumerate(EXISTING))})")
    row = {f"c{n}": value for n, (_, value, _) in enumerate(EXISTING)}
    load([row | {"id": 1}], database_url, "t")
    load([dict.fromkeys(row) | {"id": 2}], database_url, "t")
    run = load([row | {"id": 1}] * 2 + [row | {"id": 2}], database_url, "t", mode="upsert", key="id")
    assert (run.unchanged, run.duplicates, run.updated) == (1, 1, 1)
    assert sql(f"SELECT {', '.join(f'{name}::text' for name in row)} FROM t") == [tuple(e[2] for e in EXISTING)] * 2


@pytest.mark.parametrize(
    ("kind", "value"), [("real", 1e300), ("real", 1e-300), ("real", 2**24 + 1), ("money", 0.125), ("date", "1/2/2026")]
)
def test_what_such_a_column_would_change_is_refused(database_url, sql, kind, value):
    sql(f"CREATE TABLE t (amount {kind})")
    with pytest.raises(WorkbookError, match="amount"):
        load([{"amount": value}], database_url, "t")


def test_version_1_10_does_not_overwrite_version_1_1(database_url, sql):
    load([{"v": Decimal("1.1"), "name": "old"}], database_url, "t", mode="upsert", key="v")
    with pytest.raises(WorkbookError, match=r"(?s)v: 1\.1,.*v: 1\.10,"):
        load([{"v": Decimal("1.10"), "name": "new"}], database_url, "t", mode="upsert", key="v")
