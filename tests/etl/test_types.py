"""What is loaded reads back equal, or is refused by name."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import AwareDatetime, BaseModel, Field, HttpUrl

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import load, validate

TEXT = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=8)
WHOLE = st.integers(-(2**63), 2**63 - 1)
VALUES = {
    "flag": st.booleans(),
    "whole": WHOLE,
    "huge": st.integers(2**64, 10**30),
    "real": st.floats(allow_nan=False),
    "exact": st.decimals(-(10**15), 10**15, places=7),
    "text": TEXT,
    "day": st.dates(),
    "clock": st.times(),
    "instant": st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=st.just(timezone(timedelta(hours=7)))),
    "texts": st.lists(st.none() | TEXT, max_size=3),
    "wholes": st.lists(WHOLE, max_size=3),
    "object": st.dictionaries(TEXT, st.none() | TEXT | WHOLE | st.lists(WHOLE, max_size=2), max_size=3),
}
ROW = st.fixed_dictionaries({name: st.none() | values for name, values in VALUES.items()})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.lists(ROW, min_size=1, max_size=6))
def test_what_is_loaded_reads_back_equal_and_a_rerun_changes_nothing(database_url, sql, rows):
    rows = [{"id": number, **row} for number, row in enumerate(rows)]
    sql("DROP TABLE IF EXISTS t")
    load(rows, database_url, "t", mode="snapshot", key="id")
    again = load(rows, database_url, "t", mode="snapshot", key="id")
    assert again.unchanged == len(rows)
    assert sql(f"SELECT {', '.join(VALUES)} FROM t ORDER BY id") == [tuple(map(row.get, VALUES)) for row in rows]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([{"city": "X"}, None], "jsonb"),
        ([["a.edu", "b.edu"], []], "text[]"),
        ([[1, "a"], [{"b": None}]], "jsonb"),
        ([{"path": "C:\\u0000"}], "jsonb"),
        (["NA", None, "", "010000  ", "06823", "+15550100"], "text"),
        ([5, None, 9007199254740993], "bigint"),
        ([1, 2.5], "double precision"),
        ([Decimal("0.00001"), Decimal("-10000"), Decimal("100000000.5"), Decimal(0)], "numeric"),
        ([timedelta(days=2, microseconds=1), timedelta(seconds=-1)], "interval"),
        ([None, None], "text"),
    ],
)
def test_values_keep_their_type(database_url, sql, values, kind):
    load([{"a": value} for value in values], database_url, "t")
    assert sql("SELECT a, pg_typeof(a)::text FROM t") == [(value, kind) for value in values]


def test_values_stay_in_their_rows_across_the_slices_of_a_large_load(database_url, sql):
    rows = [
        (n, None if n % 7 == 0 else [str(n)] * (n % 3), None if n % 5 == 0 else Decimal(n) / 8, n % 3 == 0, {"n": n})
        for n in range(12_000)
    ]
    load([dict(zip("abcde", row, strict=True)) for row in rows], database_url, "t")
    assert sql("SELECT * FROM t ORDER BY a") == rows


def test_a_data_frame_keeps_its_values_and_named_index(database_url, sql):
    frame = pd.DataFrame(
        {
            "n": pd.array([9007199254740993, None], "Int64"),
            "x": [0.5, float("nan")],
            "kind": pd.Categorical(["NA", None]),
            "tags": [["a"], None],
            "at": pd.to_datetime(["2026-01-01 07:00", None]),
        },
        index=pd.Index(["a", "b"], name="code"),
    )
    load(frame, database_url, "t", mode="upsert", key="code")
    assert sql("SELECT * FROM t ORDER BY code") == [
        ("a", 9007199254740993, 0.5, "NA", ["a"], datetime(2026, 1, 1, 7, tzinfo=UTC)),
        ("b", None, None, None, None, None),
    ]


def test_a_time_is_the_same_instant_under_any_zone(database_url, sql, monkeypatch):
    class Reading(BaseModel):
        at: datetime

    [(name,)] = sql("SELECT current_database()")
    sql(f"ALTER DATABASE \"{name}\" SET timezone = 'Asia/Jakarta'")
    monkeypatch.setenv("PGTZ", "America/Lima")
    spellings = [1767225600, "2026-01-01 00:00:00", "2026-01-01T07:00:00+07:00"]
    load(validate([[{"at": at} for at in spellings]], Reading), database_url, "t")
    load([{"at": datetime(2026, 1, 1)}], database_url, "t")
    assert sql("SELECT extract(epoch FROM at) FROM t") == [(1767225600,)] * 4


def test_a_model_declares_the_column_types(database_url, sql):
    class Colour(Enum):
        RED = "red"

    class Place(BaseModel):
        city: str

    class Thing(BaseModel):
        id: UUID
        colour: Colour
        size: Literal[1, 2]
        site: HttpUrl
        price: Annotated[Decimal, Field(gt=0)] | None
        at: AwareDatetime
        opens: time
        place: Place
        days: list[date]
        never: int | None = None

    given = {"id": str(UUID(int=1)), "colour": "red", "size": 1, "site": "https://a.example/", "price": "0.10"}
    given |= {"at": "2026-01-01T00:00Z", "opens": "08:00", "place": {"city": "X"}, "days": ["2026-01-02"]}
    load(validate([[given]], Thing), database_url, "t")
    first = (given["id"], "red", 1, "https://a.example/", Decimal("0.1"), datetime(2026, 1, 1, tzinfo=UTC))
    assert sql("SELECT *, pg_typeof(never)::text FROM t") == [
        (*first, time(8), {"city": "X"}, [date(2026, 1, 2)], None, "bigint")
    ]


def test_awkward_names_load(database_url, sql):
    row = {"share (%)": 1, "order": 2, 'a"b': 3, "$1; DROP": 4, "é" * 31: 5}
    for expected in ((1, 0), (0, 1)):
        run = load([row], database_url, 'My "S".o\'rder', mode="snapshot", key='a"b', origin="it's")
        assert (run.inserted, run.unchanged) == expected
    assert sql('SELECT to_jsonb(t) FROM "My ""S"""."o\'rder" t') == [(row,)]


def test_later_batches_may_add_columns_or_give_one_its_type(database_url, sql):
    load(iter([[{"id": 1, "n": None}], [{"n": 5, "id": 2, "new": "x"}]]), database_url, "t", mode="upsert", key="id")
    run = load([{"id": 1, "newer": True}], database_url, "t", mode="upsert", key="id")
    assert run.updated == 1
    assert sql("SELECT id, n, new, newer FROM t ORDER BY id") == [(1, None, None, True), (2, 5, "x", None)]


def test_an_existing_table_takes_what_fits_its_own_types(database_url, sql):
    sql("CREATE TABLE t (id serial, a int, b numeric(6,2), c varchar(3), d float8, e numeric, f jsonb, g date, h uuid)")
    load(
        [{"a": 7.0, "b": 0.1, "c": "abc", "d": 2, "e": 0.3, "f": ["x"], "g": None, "h": str(UUID(int=1))}],
        database_url,
        "t",
    )
    assert sql("SELECT * FROM t") == [
        (1, 7, Decimal("0.10"), "abc", 2.0, Decimal("0.3"), ["x"], None, str(UUID(int=1)))
    ]


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("bigint", "7"),
        ("bigint", 1.5),
        ("text", 7),
        ("integer", 2**31),
        ("float8", 2**53 + 1),
        ("numeric(6,2)", 0.125),
        ("date", datetime(2026, 1, 1, 12)),
        ("timestamptz(0)", datetime(2026, 1, 1, 12, 0, 0, 5)),
        ("varchar(2)", "abc"),
        ("varchar(2)", "ab "),
        ("text", ["a"]),
    ],
)
def test_a_value_that_would_change_is_refused_by_name(database_url, sql, kind, value):
    sql(f"CREATE TABLE t (amount {kind})")
    with pytest.raises(WorkbookError, match="amount"):
        load([{"new": 1, "amount": value}], database_url, "t")
    assert sql("SELECT count(*) FROM information_schema.columns WHERE table_name = 't'") == [(1,)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([{"a": 1.5}, {"a": True}], "'a'.*mixes bool and float"),
        ([{"a": date(2026, 1, 1)}, {"a": datetime(2026, 1, 1, 12)}], "'a'.*mixes"),
        ([{"é" * 32: 1}], "63 bytes"),
        (pa.table([[1], [2]], names=["a", "a"]), "Two columns"),
        ({"a": 1}, "list of dicts"),
    ],
)
def test_unloadable_data_is_refused(database_url, sql, data, cause):
    with pytest.raises(WorkbookError, match=cause):
        load(data, database_url, "t")
    assert sql("SELECT to_regclass('t')") == [(None,)]


def test_a_decimal_field_that_starts_empty_is_numeric(database_url, sql):
    class Price(BaseModel):
        price: Decimal | None

    for price in (None, "1.50"):
        load(validate([[{"price": price}]], Price), database_url, "t")
    assert sql("SELECT price FROM t ORDER BY 1") == [(Decimal("1.50"),), (None,)]


def test_a_time_of_day_never_loses_its_zone(database_url):
    class Opening(BaseModel):
        at: time

    for value in (time(10, tzinfo=UTC), [time(10, tzinfo=UTC)]):
        with pytest.raises(WorkbookError, match="cannot keep its zone"):
            load([{"at": value}], database_url, "t")
    [batch] = validate([[{"at": "10:00+07:00"}, {"at": "11:00"}]], Opening)
    assert batch.rows["at"].to_pylist() == [time(11)] and "zone" in batch.rejected[0].reason


def test_an_index_of_labels_is_loaded_though_it_has_no_name(database_url, sql):
    load(pd.DataFrame({"n": [1, 2]}, index=["x", "y"]), database_url, "labelled")
    load(pd.DataFrame({"n": [1, 2]})[1:], database_url, "numbered")
    assert (sql("SELECT * FROM labelled"), sql("SELECT * FROM numbered")) == ([("x", 1), ("y", 2)], [(2,)])
