"""The ledger and the quarantine: their commands, early failures, roles with few rights, and version 0.1.0's."""

import json
import secrets
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner
from pydantic import BaseModel

from etl_workbook.cli import quarantine, runs
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import CursorPaging, Incremental, Pipeline, load
from etl_workbook.etl.values import read_json
from etl_workbook.pipelines import schools
from etl_workbook.pipelines.csv_file import ingest_csv


@pytest.fixture
def show(database_url):
    def run(module, *arguments, url=database_url):
        result = CliRunner().invoke(module.command, arguments, env={"WORKBOOK_DATABASE_URL": url})
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout, parse_float=Decimal) if "--json" in arguments else result.output

    return run


@pytest.fixture
def role(database_url, sql):
    """The name and URL of a role that may use the schema `team` and nothing else, not even temporary tables."""
    name = f"role_{secrets.token_hex(4)}"
    sql(f"CREATE ROLE {name} LOGIN PASSWORD 'theirs'; CREATE SCHEMA team; GRANT USAGE, CREATE ON SCHEMA team TO {name}")
    [(database,)] = sql("SELECT current_database()")
    sql(f"REVOKE ALL ON SCHEMA public FROM PUBLIC; REVOKE ALL ON DATABASE {database} FROM PUBLIC")
    sql(f"GRANT CONNECT ON DATABASE {database} TO {name}")
    yield name, f"postgresql://{name}:theirs@{database_url.split('@')[1]}"
    sql(f"DROP OWNED BY {name}; DROP ROLE {name}")


@pytest.fixture
def monday(tmp_path):
    (tmp_path / "monday.csv").write_bytes(b"item,sold\ntea,3\nrice,5\n")
    return tmp_path / "monday.csv"


def test_with_no_ledger_the_commands_say_so_and_create_nothing(show, sql):
    assert "no runs" in show(runs) and "no records" in show(quarantine)
    assert show(runs, "--json") == show(quarantine, "--json") == []
    assert sql("SELECT to_regnamespace('etl')") == [(None,)]


def test_the_commands_show_runs_and_refused_records(database_url, show):
    records = read_json(b'[{"id": "a", "n": 1}, {"id": "", "n": 2, "note": "\\u009b2J"}, {"id": " ", "n": 3}]')
    load(records, database_url, "raw.t", mode="upsert", key="id", max_quarantined=1)
    with pytest.raises(WorkbookError):
        load([], database_url, "other", mode="refresh")
    header, failed, succeeded, _, reason = show(runs).splitlines()
    assert dict(zip(header.split()[3:], succeeded.split()[3:], strict=True)).items() >= {
        ("table", "raw.t"),
        ("extracted", "3"),
        ("inserted", "1"),
        ("quarantined", "2"),
    }
    assert failed.endswith("failed") and reason.startswith("Run 2 failed: The source gave no rows")
    assert [run["id"] for run in show(runs, "--json", "--last", "1")] == [2]
    for name, ids in {"t": [1], "raw.t": [1], "public.t": [], "' OR true --": []}.items():
        assert [run["id"] for run in show(runs, "--json", "--table", name)] == ids
    assert sorted(record["original"]["n"] for record in show(quarantine, "1", "--json")) == [2, 3]
    assert show(quarantine, "2", "--json") == show(quarantine, "--table", "other", "--json") == []
    assert "id: the key is empty" in show(quarantine) and "\x9b" not in show(quarantine)
    assert "larger --last" in show(quarantine, "--last", "1") and "--last" not in show(quarantine)


def test_a_run_that_fails_before_its_first_row_is_recorded(api, database_url, sql, tmp_path):
    (tmp_path / "empty.csv").touch()
    api.fail(404)
    for start in (
        lambda: schools.pipeline.run(api.url("schools"), database_url),
        lambda: schools.pipeline.run("no address?api_key=s3cret", database_url),
        lambda: schools.pipeline.rebuild(tmp_path, database_url),
        lambda: ingest_csv(tmp_path / "empty.csv", database_url, "schools"),
    ):
        with pytest.raises(WorkbookError) as caught:
            start()
        last = "SELECT table_name, status, error FROM etl.runs ORDER BY id DESC LIMIT 1"
        assert sql(last) == [("public.schools", "failed", str(caught.value))]
    assert sql("SELECT count(*), count(*) FILTER (WHERE runs::text LIKE '%s3cret%') FROM etl.runs") == [(4, 0)]


@pytest.mark.parametrize("has_shared_ledger", [False, True])
def test_a_role_with_one_schema_can_load(database_url, sql, show, role, monday, has_shared_ledger):
    _, url = role
    if has_shared_ledger:
        load([{"a": 1}], database_url, "private")
    for price in ("1.10", "2.20"):
        rows = [{"id": "a", "price": Decimal(price)}, {"id": "a"}, {"id": price}, {"id": "", "price": None}]
        load(rows, url, "team.t", mode="upsert", key="id", max_quarantined=1, keep_last=True)
    load(rows[:1], url, "team.t", mode="snapshot", key="id", allow_shrink=True)
    assert sql("SELECT id, price::text FROM team.t") == [("a", "2.20")]
    others = "SELECT typname FROM pg_type WHERE typnamespace = 'team'::regnamespace AND typcategory <> 'A' ORDER BY 1"
    assert sql(others) == [("etl_quarantine",), ("etl_runs",), ("t",)]
    assert [ingest_csv(monday, who, "team.sales")[0].status for who in (url, url, database_url)] == [
        "succeeded",
        "skipped",
        "skipped",
    ]
    assert [run["ledger"] for run in show(runs, "--json", url=url)] == ["team.etl_runs"] * 5
    assert len(show(runs, "--json")) == 6 + has_shared_ledger
    assert len(show(quarantine, "--json", url=url)) == 1


def test_a_role_with_one_schema_keeps_its_watermark(api, role):
    class Order(BaseModel):
        id: int
        updated_at: datetime

    pipeline = Pipeline(
        "team.t", CursorPaging("data"), Order, "id", incremental=Incremental("updated_at", "updated_since")
    )
    first, second = (pipeline.run(api.url("orders"), role[1]).extracted for _ in range(2))
    assert first == 600 and second < 10


def test_a_missing_right_is_named(database_url, sql, role):
    _, url = role
    with pytest.raises(WorkbookError, match='GRANT USAGE, CREATE ON SCHEMA "public"'):
        load([{"a": 1}], url, "public.t")
    with pytest.raises(WorkbookError, match="loader's own table"):
        load([{"a": 1}], url, "team.etl_runs")


def test_a_ledger_of_version_0_1_0_opens_whole(database_url, sql, show, monday):
    sql(Path(__file__).with_name("version_0.1.0.sql").read_text(encoding="utf-8"))
    stored = [row for (row,) in sql("SET TimeZone = 'UTC'; SELECT to_json(runs) FROM etl.runs ORDER BY id DESC")]
    assert [run["status"] for run in stored] == ["unfinished", "failed", "succeeded", "skipped", "succeeded"]
    assert show(runs, "--json") == [run | {"ledger": "etl.runs"} for run in stored]
    assert len(show(quarantine, "--json")) == show(quarantine).count("the key is empty") == 2
    assert ingest_csv(monday, database_url, "sales")[0].status == "skipped"
    rows = [{"code": "NA", "area": 1.5}, {"code": " ", "area": 2.5}]
    run = load(rows, database_url, "places", mode="upsert", key="code", max_quarantined=1, origin="practice")
    assert (run.id, run.unchanged, len(show(quarantine, "--json"))) == (7, 1, 2)
    assert show(runs, "--json")[2:] == [run | {"ledger": "etl.runs"} for run in stored]
    assert "unfinished" in show(runs)
