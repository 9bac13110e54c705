"""Exact numbers keep their own digits."""

from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import load
from etl_workbook.etl.columns import NUMERIC


def numbers(*texts):
    return pa.table({"n": pa.array(texts, pa.string()).cast(NUMERIC), "place": range(len(texts))})


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.none() | st.from_regex(r"[+-]?([0-9]{1,45}(\.[0-9]{0,45})?|\.[0-9]{1,9})", fullmatch=True), min_size=9)
)
def test_a_number_reads_back_as_postgres_would_read_its_text(database_url, sql, texts):
    load(numbers(*texts).slice(1), database_url, "t", mode="refresh")
    wanted = [None if text is None else sql(f"SELECT '{text}'::numeric::text")[0][0] for text in texts[1:]]
    assert [text for (text,) in sql("SELECT n::text FROM t ORDER BY place")] == wanted


@pytest.mark.parametrize("before", [0, 2, 4, 5, 8, 13, 15])
def test_short_numbers_of_every_shape_read_back(database_url, sql, before):
    """These take a quicker way, through floats."""
    after = 15 - max(before, 1)
    texts = [f"{'9' * before}.{'9' * after}".rstrip("."), "0", None, f"0.{'1':0>{after}}" if after else "1"]
    texts += ["-0.0", "-1.50", "+7"] if 1 < before < 14 else []
    load(pa.table({"n": range(len(texts)), "v": pa.array(texts).cast(NUMERIC)}), database_url, "t")
    expected = [sql(f"SELECT '{text}'::numeric::text")[0] if text else (None,) for text in texts]
    assert sql("SELECT v::text FROM t ORDER BY n") == expected


def test_digits_are_kept_in_a_key_and_in_an_update(database_url, sql):
    rows = [{"v": Decimal("1.10"), "price": Decimal("2.5")}, {"v": Decimal("1.4"), "price": Decimal("1E+3")}]
    load(rows, database_url, "t", mode="upsert", key="v")
    rows[0]["price"] = Decimal("2.50")
    run = load(rows, database_url, "t", mode="upsert", key="v")
    assert (run.updated, run.unchanged) == (1, 1)
    assert sql("SELECT v::text, price::text FROM t ORDER BY 1") == [("1.10", "2.50"), ("1.4", "1000")]


@pytest.mark.parametrize(
    ("kind", "text", "stored"),
    [
        ("double precision", "1.10", "1.1"),
        ("real", "-0.30", "-0.3"),
        ("numeric(6,2)", "1.5", "1.50"),
        ("integer", "12.00", "12"),
        ("bigint", "9007199254740993", "9007199254740993"),
        ("text", "1.10", "1.10"),
        ("varchar(4)", "1.10", "1.10"),
    ],
)
def test_a_table_that_exists_keeps_its_type(database_url, sql, kind, text, stored):
    sql(f"CREATE TABLE t (n {kind})")
    load(numbers(text, None), database_url, "t")
    assert sql("SELECT n::text FROM t ORDER BY place") == [(stored,), (None,)]


@pytest.mark.parametrize(("kind", "text"), [("integer", "1.5"), ("numeric(6,2)", "1.234"), ("numeric", "1e5x")])
def test_a_number_that_does_not_fit_is_refused(database_url, sql, kind, text):
    sql(f"CREATE TABLE t (n {kind})")
    with pytest.raises(WorkbookError, match="Column 'n'"):
        load(numbers(text), database_url, "t")
