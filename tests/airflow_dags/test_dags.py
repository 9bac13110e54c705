import json
import os
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from etl_workbook import postgres
from etl_workbook.paths import SOLUTIONS
from etl_workbook.practice_api.messages import Response
from etl_workbook.scheduler.environment import url_variables
from etl_workbook.services import PATHS

pytestmark = pytest.mark.xdist_group("airflow")  # one warm Airflow serves every file

DAGS = SOLUTIONS / "dags"
DAY = "2026-02-16"
NAMES = ["api_to_database_dag", "daily_etl_pipeline", "iss_report", "universities_ingestion"]


@pytest.fixture
def run(airflow, api, database_url):
    def run(name, variables=None, **options):
        variables = url_variables(api.url) | (variables or {})
        return airflow.run(DAGS / f"{name}.py", DAY, database_url=database_url, variables=variables, **options)

    return run


@pytest.fixture(params=["warm", pytest.param("command", marks=pytest.mark.opt_in)])
def twice(request, airflow, api, database_url, run):
    """Run a DAG under `airflow dags test`, then again. By default the second run is the warm process's."""

    def twice(name, storage):
        for way in ("command", request.param):
            variables = url_variables(api.url) | {"storage": str(storage)}
            if way == "warm":
                assert run(name, variables).state == "success"
            else:
                done = airflow.command(
                    "dags", "test", name, DAY, folder=DAGS, database_url=database_url, variables=variables
                )
                assert done.returncode == 0, done.stdout + done.stderr
                assert "the practice API" in done.stdout
                assert "without encryption" not in done.stdout + done.stderr
                assert "Traceback" not in done.stdout + done.stderr
                assert "***" not in done.stdout, "a password was logged"
            yield

    return twice


def test_the_folder_holds_only_these_dags():
    ignored = (DAGS / ".airflowignore").read_text(encoding="utf-8").split()
    assert sorted(file.stem for file in DAGS.glob("*.py") if file.name not in ignored) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_dag_imports_cleanly_and_asks_nothing_of_the_api(airflow, api, name):
    file = airflow.parse(DAGS / f"{name}.py", variables=url_variables(api.url))
    assert (file.error, file.warnings, api.log) == ("", [], [])
    assert (file.dag.dag_id, file.dag.timetable, file.dag.catchup) == (name, "0 0 * * *", False)
    assert file.dag.max_active_runs == 1 or name == "iss_report", "an older extract could overwrite a newer one"


def test_the_tasks_are_in_order(airflow):
    daily, schools = (airflow.parse(DAGS / f"{name}.py").dag for name in ("daily_etl_pipeline", "api_to_database_dag"))
    assert daily.edges == [("extract_task", "transform_task"), ("transform_task", "load_task")]
    assert {("fetch_data_from_api", "transform_data"), ("transform_data", "load_data_to_database")} < set(schools.edges)


def test_countries_twice(twice, api, query, tmp_path):
    for _ in twice("daily_etl_pipeline", tmp_path / "with a space"):
        served = {(country["cca3"], country["population"]) for country in api.records("countries")}
        assert sorted(query("SELECT cca3, population FROM countries")) == sorted(served)
    assert query("SELECT inserted, unchanged FROM etl.runs ORDER BY id") == [(250, 0), (0, 250)]


def test_a_second_run_says_what_became_of_the_rows(run, query):
    first, second = (run("universities_ingestion", {}).tasks["ingest_universities"].log for _ in range(2))
    [(count,)] = query("SELECT count(*) FROM raw.universities_bronze")
    assert f"0 earlier rows, and inserted {count:,}" in first
    assert f"{count:,} earlier rows, and inserted {count:,}" in second


def test_schools_twice(twice, api, query, tmp_path):
    for _ in twice("api_to_database_dag", tmp_path):
        served = {(school["id"], school["sekolah"].strip()) for school in api.records("schools")}
        assert sorted(query("SELECT id, name FROM schools")) == sorted(served)
        api.next_day()
    assert query("SELECT DISTINCT pg_typeof(latitude)::text FROM schools") == [("double precision",)]
    assert query("SELECT updated > 0 FROM etl.runs ORDER BY id") == [(False,), (True,)]


def test_universities_twice(twice, api, query, tmp_path):
    served = [(one["name"], one["domains"]) for one in api.records("universities") if one["country"] == "United States"]
    for _ in twice("universities_ingestion", tmp_path):
        assert sorted(query("SELECT university_name, domains FROM raw.universities_bronze")) == sorted(served)


def test_the_report_twice(twice, tmp_path):
    for count, _ in enumerate(twice("iss_report", tmp_path), start=1):
        assert len(list(tmp_path.glob(f"iss_report/*/iss-report-{DAY}.ipynb"))) == count
    for report in tmp_path.rglob("*.ipynb"):
        cells = json.loads(report.read_bytes())["cells"]
        figures, picture = (output["data"] for cell in cells for output in cell.get("outputs", []))
        figures = figures["application/json"]
        assert (figures["day"], figures["positions"]) == (DAY, 480)
        assert figures["orbit_minutes"] == pytest.approx(92.9, abs=0.2)
        assert figures["furthest_north_degrees"] == pytest.approx(51.8, abs=0.1)
        assert "image/png" in picture


def test_with_no_variables_a_dag_reads_practice_data(airflow, database_url, query):
    result = airflow.run(DAGS / "daily_etl_pipeline.py", DAY, database_url=database_url)
    assert "the practice API" in result.tasks["extract_task"].log
    assert query("SELECT origin, rows_after FROM etl.runs") == [("practice", 250)]


def test_old_folders_are_removed_but_not_reports_nor_those_in_a_chosen_storage(run, airflow, tmp_path):
    def aged(folder, days):
        (folder / "raw").mkdir(parents=True)
        os.utime(folder, (time.time() - days * 86_400,) * 2)
        return folder

    ours, daily = airflow.home / "storage", "daily_etl_pipeline"
    old = aged(ours / daily / "old", 31)
    kept = [aged(ours / daily / "new", 29), aged(ours / "iss_report" / "old", 31), aged(tmp_path / daily / "old", 31)]
    assert run(daily).state == run("iss_report").state == run(daily, {"storage": str(tmp_path)}).state == "success"
    assert not old.exists() and all(folder.exists() for folder in kept)


def test_a_password_with_a_space_works(airflow, api, server_url):
    with postgres.connect(server_url) as cursor:
        cursor.execute("CREATE ROLE airflow_spaced LOGIN CREATEDB PASSWORD 'two words'")
    with postgres.scratch_database(f"postgresql://airflow_spaced:two%20words@{server_url.split('@')[1]}") as url:
        result = airflow.run(DAGS / "daily_etl_pipeline.py", DAY, database_url=url, variables=url_variables(api.url))
    assert result.state == "success", result.error


def test_a_task_recovers_on_retry_and_one_message_has_the_counts(run, api, query, webhook):
    api.fail("html", after=1)
    result = run("api_to_database_dag", {"slack_webhook_secret": webhook.url})
    assert (result.state, result.tasks["fetch_data_from_api"].tries) == ("success", 2)
    assert query("SELECT count(*) FROM schools") == [(5000,)]
    [message] = webhook.messages
    assert re.search("succeeded.*practice data.*5,000 extracted = 5,000 inserted", message["text"])
    assert "A Slack message was sent" in result.tasks["load_data_to_database"].log


def test_a_failed_extract_skips_the_load_and_sends_the_cause_escaped(run, api, query, webhook):
    assert "No Slack message was sent" in run("api_to_database_dag").tasks["load_data_to_database"].log
    yesterday = query("SELECT * FROM schools ORDER BY id")
    api.mount(PATHS["schools"], lambda request: Response(b"<!channel> R&D is <b>down</b>", content_type="text/html"))
    result = run("api_to_database_dag", {"slack_webhook_secret": webhook.url})
    assert (result.state, result.tasks["fetch_data_from_api"].tries) == ("failed", 3)
    assert (result.states["transform_data"], result.states["load_data_to_database"]) == ("skipped", "skipped")
    assert query("SELECT * FROM schools ORDER BY id") == yesterday
    [message] = webhook.messages
    assert "failed in fetch_data_from_api" in message["text"]
    assert "&lt;!channel&gt; R&amp;D is &lt;b&gt;down" in message["text"]
    assert "<" not in message["text"]


def test_a_failed_load_fails_the_run_and_sends_the_cause(run, query, webhook):
    query("CREATE TABLE schools (id integer); SELECT 1")
    result = run("api_to_database_dag", {"slack_webhook_secret": webhook.url})
    assert result.state == "failed"
    [message] = webhook.messages
    assert "failed in load_data_to_database" in message["text"]


def test_a_refused_message_neither_fails_the_run_nor_logs_a_secret(run, airflow, webhook, database_url):
    webhook.status = 404
    result = run("api_to_database_dag", {"slack_webhook_secret": webhook.url})
    assert result.state == "success"
    assert "(status 404)" in result.tasks["load_data_to_database"].log
    unmasked = (airflow.home / "worker.log").read_text(encoding="utf-8")
    assert "not-for-logs" not in unmasked
    assert urlsplit(database_url).password not in unmasked


def test_the_countries_dag_can_use_s3_too(run, s3, query):
    assert run("daily_etl_pipeline", s3.variables, connections=s3.connections).state == "success"
    assert any(file.key.endswith(".parquet") for file in s3.bucket.objects.all())
    assert query("SELECT count(*) FROM countries") == [(250,)]


def test_raw_answers_go_to_s3_and_only_their_address_through_xcom(run, airflow, api, s3, query):
    local = set(Path(airflow.home, "storage").rglob("*"))
    result = run("api_to_database_dag", s3.variables, connections=s3.connections)
    assert result.state == "success", result.error
    raw = result.tasks["fetch_data_from_api"].returned
    assert re.fullmatch(r"s3://lake@lake/etl/api_to_database_dag/[\w.-]+/raw", raw)
    pages = s3.bucket.objects.filter(Prefix=raw.removeprefix("s3://lake@lake/") + "/page-")
    assert [one for page in pages for one in json.load(page.get()["Body"])["dataSekolah"]] == api.records("schools")
    assert query("SELECT count(*) FROM schools") == [(5000,)]
    assert set(Path(airflow.home, "storage").rglob("*")) == local
