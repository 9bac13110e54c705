"""Modes, counts, the quarantine, the ledger and the guards."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from random import Random
from urllib.parse import urlsplit

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, field_validator

from etl_workbook.errors import WorkbookError
from etl_workbook.etl import load, validate


def numbered(count, **fields):
    return [{"id": number, "name": f"n{number}", **fields} for number in range(count)]


PAIRS = st.lists(st.tuples(st.integers(0, 6), st.none() | st.integers(0, 2)), min_size=1, max_size=10)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["upsert", "snapshot", "refresh"]), PAIRS), min_size=2, max_size=3))
def test_keyed_loads_behave_like_a_dict(database_url, sql, loads):
    sql("DROP TABLE IF EXISTS t")
    held = {}
    for mode, pairs in loads:
        rows = pa.table(list(zip(*pairs, strict=True)), pa.schema({"k": pa.int64(), "v": pa.int64()}))
        run = load(rows.to_batches(3), database_url, "t", mode=mode, key="k", allow_shrink=True, keep_last=True)
        new, old = dict(pairs), {} if mode == "refresh" else held
        assert run.duplicates == len(pairs) - len(new)
        assert run.inserted == len(new.keys() - old.keys())
        assert run.unchanged == len(new.items() & old.items())
        held = held | new if mode == "upsert" else new
        assert sorted(sql("SELECT k, v FROM t")) == sorted(held.items())
        assert run.rows_after == len(held)


def test_the_last_duplicate_wins_among_rows_of_very_different_sizes(database_url, sql):
    rows = [{"id": n % 50, "n": n, "padding": "x" * (n * 7919 % 1900)} for n in range(3000)]
    for _ in range(2):
        run = load(
            [rows[:1000], rows[1000:2990], rows[2990:]], database_url, "t", mode="upsert", key="id", keep_last=True
        )
        assert run.duplicates == 2950
        assert sql("SELECT min(n), count(*) FROM t") == [(2950, 50)]


@pytest.mark.parametrize("mode", ["upsert", "snapshot", "refresh"])
def test_rows_that_share_a_key_and_differ_are_refused_showing_both(database_url, sql, mode):
    same = [{"id": 1, "t": "first"}] * 2
    for _ in range(2):  # into a new table, then into one that exists
        with pytest.raises(WorkbookError, match="(?s)t: .first.*t: .second.*keep_last"):
            load([*same, {"id": 1, "t": "second"}], database_url, "t", mode=mode, key="id")
        assert load(same, database_url, "t", mode=mode, key="id").duplicates == 1
    assert sql("SELECT * FROM t") == [(1, "first")]


def test_append_keeps_identical_rows_and_matches_columns_by_name(database_url, sql):
    load([{"lat": 1, "lon": 2}] * 2, database_url, "t")
    run = load([{"lon": 2, "lat": 1}], database_url.replace("postgresql:", "postgresql+psycopg2:"), "t")
    assert (run.rows_before, run.inserted, run.rows_after) == (2, 1, 3)
    assert sql("SELECT lat, lon FROM t") == [(1, 2)] * 3


def test_a_view_a_key_and_a_grant_survive_a_refresh(database_url, sql):
    load(numbered(3), database_url, "t", mode="refresh", key="id")
    sql("CREATE VIEW v AS SELECT name FROM t; GRANT SELECT ON t TO PUBLIC")
    run = load([{"id": 9, "name": "new"}], database_url, "t", mode="refresh")
    assert (run.deleted, run.inserted) == (3, 1)
    assert sql("SELECT name, has_table_privilege('public', 't', 'SELECT') FROM v") == [("new", True)]
    assert sql("SELECT contype FROM pg_constraint WHERE conrelid = 't'::regclass AND contype = 'p'") == [("p",)]


@pytest.mark.parametrize("mode", ["refresh", "snapshot"])
def test_no_rows_never_empty_a_table(database_url, sql, mode):
    load(numbered(3), database_url, "t", mode=mode, key="id")
    with pytest.raises(WorkbookError, match="no rows"):
        load([], database_url, "t", mode=mode, key="id", allow_shrink=True)
    assert sql("SELECT count(*) FROM t") == [(3,)]


def test_nul_and_empty_keys_are_quarantined_once_with_their_originals(database_url, sql):
    bad = [{"id": "a", "n": "SD\0 1"}, {"id": "b", "tags": ["x", "\0"]}, {"id": "c", "more": {"x": "\0"}}]
    bad += [{"id": None}, {"id": " "}]
    rows = [{"id": str(number), "tags": ["y"]} for number in range(95)] + bad
    for _ in range(2):
        run = load(rows, database_url, "t", mode="snapshot", key="id")
        assert (run.extracted, run.quarantined, run.rows_after) == (100, 5, 95)
        kept = sql("SELECT reason, original, run_id FROM etl.quarantine ORDER BY reason")
        assert [(reason.split(":")[0], run_id) for reason, _, run_id in kept] == [
            (name, 1) for name in ("id", "id", "more", "n", "tags")
        ]
    assert json.loads(kept[3][1])["n"] == "SD\0 1"


class Item(BaseModel):
    shop: str
    code: str
    stock: int

    @field_validator("code")
    @classmethod
    def capitals(cls, code):
        return code.upper()


def stock(database_url, records, key=("shop", "code"), **options):
    return load(validate([records], Item, key), database_url, "t", mode="snapshot", key=key, **options)


ITEMS = [{"shop": f"s{number}", "code": f"c{number}", "stock": 1} for number in range(100)]


@pytest.mark.parametrize(
    "spoilt",
    [{"stock": "many"}, {"stock": 10**30}, {"code": None}, {"code": "\ud800"}, {"code": "\0"}],
)
def test_a_quarantined_record_keeps_its_old_row_while_an_absent_one_goes(database_url, sql, spoilt):
    stock(database_url, ITEMS)
    run = stock(database_url, [ITEMS[0] | spoilt, *ITEMS[2:]])
    assert (run.quarantined, run.deleted, run.unchanged) == (1, 1, 98)
    assert sql("SELECT * FROM t WHERE shop IN ('s0', 's1')") == [("s0", "C0", 1)]
    assert [json.loads(original) for (original,) in sql("SELECT original FROM etl.quarantine")] == [ITEMS[0] | spoilt]


def test_a_key_too_long_for_an_index_is_quarantined(database_url, sql):
    assert stock(database_url, [*ITEMS, ITEMS[0] | {"code": Random(0).randbytes(4000).hex()}]).inserted == 100
    assert sql("SELECT reason FROM etl.quarantine") == [("code: the key is too long to index",)]


def test_a_record_with_no_readable_key_may_be_the_absent_row(database_url):
    stock(database_url, ITEMS)
    assert stock(database_url, ["garbage", *ITEMS[1:]]).deleted == 0
    assert stock(database_url, ["garbage", *ITEMS[5:]]).deleted == 5


def test_over_five_percent_bad_fails_with_reasons_and_keeps_nothing(database_url, sql):
    with pytest.raises(WorkbookError, match=r"(?s)6 of 100.*6 x stock: Input should be a valid integer.*'many'"):
        stock(database_url, [item | {"stock": "many"} for item in ITEMS[:6]] + ITEMS[6:])
    assert sql("SELECT to_regclass('t'), (SELECT count(*) FROM etl.quarantine)") == [(None, 0)]
    assert sql("SELECT status, error LIKE '6 of 100%', extracted FROM etl.runs") == [("failed", True, None)]


def test_deleting_over_a_tenth_needs_allow_shrink(database_url):
    stock(database_url, ITEMS)
    with pytest.raises(WorkbookError, match="11 of the 100.*--allow-shrink"):
        stock(database_url, ITEMS[11:])
    assert stock(database_url, ITEMS[10:]).deleted == 10
    assert stock(database_url, ITEMS[99:], allow_shrink=True).rows_after == 1


def test_a_renamed_optional_field_does_not_blank_its_column(database_url, sql, caplog):
    class Place(BaseModel):
        id: int
        state: str | None = None

    load(validate([numbered(20, state="X")], Place), database_url, "t", mode="upsert", key="id")
    load(validate([numbered(20, province="X")], Place), database_url, "t", mode="snapshot", key="id")
    assert "No record has 'state'" in caplog.text
    with pytest.raises(WorkbookError, match="'state' is empty.*renamed"):
        load(validate([numbered(20, state=None)], Place), database_url, "t", mode="upsert", key="id")
    assert sql("SELECT count(state) FROM t") == [(20,)]


def test_a_stream_that_breaks_loads_nothing(database_url, sql):
    def breaks():
        yield numbered(5, extra=1)
        assert sql("SELECT status FROM etl.runs ORDER BY id") == [("succeeded",), ("unfinished",)]
        raise ZeroDivisionError

    load(numbered(1), database_url, "t")
    with pytest.raises(ZeroDivisionError):
        load(breaks(), database_url, "t")
    assert sql("SELECT * FROM t") == [(0, "n0")]
    assert sql("SELECT status FROM etl.runs ORDER BY id") == [("succeeded",), ("failed",)]


def test_a_trigger_that_swallows_rows_undoes_the_load(database_url, sql):
    load(numbered(1), database_url, "t")
    sql("CREATE FUNCTION swallow() RETURNS trigger AS 'BEGIN RETURN NULL; END' LANGUAGE plpgsql")
    sql("CREATE TRIGGER swallow BEFORE INSERT ON t FOR EACH ROW WHEN (new.id = 2) EXECUTE FUNCTION swallow()")
    for options in ({}, {"mode": "upsert", "key": "id"}, {"mode": "refresh"}):
        with pytest.raises(WorkbookError, match="do not add up"):
            load(numbered(3), database_url, "t", **options)
    assert sql("SELECT count(*) FROM t") == [(1,)]


def test_origins_are_never_mixed(database_url, sql):
    load(numbered(1), database_url, "t", origin="practice")
    for other in ("api.example", None):
        with pytest.raises(WorkbookError, match="holds data from practice.*TRUNCATE"):
            load(numbered(2), database_url, "t", mode="refresh", origin=other)
    sql("TRUNCATE t")
    assert "(from api.example)" in str(load(numbered(2), database_url, "t", origin="api.example"))
    assert sql("SELECT obj_description('t'::regclass)") == [("Data origin: api.example",)]


@pytest.mark.parametrize(
    ("setup", "origin", "cause"),
    [
        ("CREATE TABLE t AS SELECT 7 AS id", "practice", "unknown origin"),
        ("CREATE TABLE t AS SELECT 7 AS other", None, "no column 'id'"),
        ("CREATE VIEW t AS SELECT 7 AS id", None, "not a table"),
        ("CREATE TABLE t AS SELECT 7 AS id, 1 AS other; ALTER TABLE t ADD PRIMARY KEY (other)", None, r"is \(other\)"),
        ("CREATE TABLE t AS SELECT 7 AS id FROM generate_series(1, 2)", None, "share a value"),
        (
            "CREATE TABLE t AS SELECT 7 AS id; ALTER TABLE t ADD CONSTRAINT big CHECK (id > 5)",
            None,
            'load: new row.*"big"',
        ),
    ],
)
def test_someone_elses_table_is_left_alone(database_url, sql, setup, origin, cause):
    sql(setup)
    before = sql("SELECT * FROM t")
    with pytest.raises(WorkbookError, match=cause):
        load(numbered(2), database_url, "t", mode="snapshot", key="id", origin=origin, allow_shrink=True)
    assert sql("SELECT * FROM t") == before


def test_simultaneous_first_runs_load_a_source_once(database_url, sql):
    def unless_held(table):
        return None if "abc" in [held.fingerprint for held in table.held] else numbered(3)

    def run(table):
        return load(unless_held, database_url, table, source="a.csv", fingerprint="abc").status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(run, ["new.a", "new.a", "new.b", "new.b"])) == ["skipped"] * 2 + ["succeeded"] * 2
    assert sql("SELECT (SELECT count(*) FROM new.a), (SELECT count(*) FROM new.b)") == [(3, 3)]
    load(numbered(1), database_url, "new.a", mode="refresh")
    sql("DROP TABLE new.b")
    assert [run("new.a"), run("new.b")] == ["succeeded"] * 2


def test_a_failed_connection_names_the_cause_and_hides_the_password(database_url):
    wrong = database_url.replace(urlsplit(database_url).password, "s3cret")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}/db"
        unused.close()  # macOS leaves a connection to a bound port waiting
        causes = {
            wrong: "password authentication failed",
            f"postgresql://me:s3cret@{closed}": "refused",
            f"postgresql://me:x@s3cret@{closed}": "percent-encoded",
            f"postgresql://me:s3cret/x@{closed}": "percent-encoded",
            f"postgresql://me:s3cret%zz@{closed}": "percent-encoded",
        }
        for url, cause in causes.items():
            with pytest.raises(WorkbookError, match=cause) as caught:
                load(numbered(1), url, "t")
            assert "s3cret" not in str(caught.value)
