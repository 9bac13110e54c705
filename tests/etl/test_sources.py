"""The four pipelines, their stages and `workbook ingest`, against the practice API."""

import json
from datetime import date

import pytest

from etl_workbook.cli.ingest import tidy
from etl_workbook.errors import WorkbookError
from etl_workbook.etl import Client
from etl_workbook.pipelines import countries, persons, schools, universities
from etl_workbook.practice_api import PracticeApi, json_response


@pytest.fixture
def api():
    with PracticeApi(schools=2100) as api:
        yield api


def test_universities_lose_no_domain_and_count_repeats(api, database_url, sql):
    twin = {"name": "Twin", "country": "Namibia", "alpha_two_code": "NA", "state-province": None}
    records = [twin | {"domains": [domain, "x.na"], "web_pages": ["p", "q"]} for domain in ("a.na", "b.na")]
    api.serve("universities", records * 2)
    run = universities.pipeline.run(api.url("universities"), database_url)
    assert (run.inserted, run.duplicates, run.origin) == (2, 2, "practice")
    assert sql("SELECT domains, web_pages, alpha_two_code FROM universities ORDER BY domain") == [
        (record["domains"], ["p", "q"], "NA") for record in records
    ]
    api.fail("rename_field", old="state-province", new="state_province")
    with pytest.raises(WorkbookError, match="state-province: Field required"):
        universities.pipeline.run(api.url("universities"), database_url)


def test_both_versions_of_countries_give_the_same_table(api, database_url, sql):
    api.mount("/mirror", api.services["countries_v5"])
    assert countries.pipeline.run(api.url("countries"), database_url, client=Client(api.key)).inserted == 250
    assert "Authorization" not in api.log[0].headers
    for service in ("countries_v5", "/mirror"):
        assert countries.pipeline.run(api.url(service), database_url, client=Client(api.key)).unchanged == 250
    assert set(sql("SELECT cca3, country, region, population FROM countries")) == {
        (row["cca3"], row["name"]["common"], row["region"], row["population"]) for row in api.records("countries")
    }
    api.fail("retired")
    with pytest.raises(WorkbookError, match="deprecated"):
        countries.pipeline.run(api.url("countries"), database_url)


def test_a_school_with_bad_coordinates_loads_without_them(api, database_url, sql):
    places = [("-.4962000", "100.5"), (None, None), (".0", ".0"), ("106.8", "-6.2"), ("n/a", "100"), ("-6", None)]
    school = api.records("schools")[0] | {"kode_prop": "010000  "}
    api.serve("schools", [school | {"id": str(n), "lintang": y, "bujur": x} for n, (y, x) in enumerate(places)])
    run = schools.pipeline.run(api.url("schools"), database_url)
    assert (run.inserted, run.repaired, run.quarantined) == (6, 4, 0)
    assert sql("SELECT province_code, latitude, longitude FROM schools ORDER BY id") == [
        ("010000", -0.4962, 100.5),
        *[("010000", None, None)] * 5,
    ]


def test_persons_are_known_by_content_and_bad_ones_get_a_reason(api, database_url, sql):
    url = api.url("persons") + "?_quantity=100"
    assert [persons.pipeline.run(url, database_url).rows_after for _ in range(2)] == [100, 200]
    people = [person | {"id": 0} for person in api.records("persons")]
    people[0]["address"]["county_code"] = people[0]["address"].pop("country_code")
    people[1:5] = [people[1] | {"birthday": day} for day in ("2000", "0", "2999-01-01")] + [
        people[1] | {"email": "nope"}
    ]
    api.serve("persons", people)
    run = persons.pipeline.run(url, database_url)
    assert (run.unchanged, run.quarantined, run.deleted, run.rows_after) == (96, 4, 0, 200)
    *birthdays, email = sorted(reason for (reason,) in sql("SELECT reason FROM etl.quarantine"))
    assert birthdays == [
        "birthday: should be a date written as YYYY-MM-DD (got '0')",
        "birthday: should be a date written as YYYY-MM-DD (got '2000')",
        "birthday: should not be in the future (got '2999-01-01')",
    ]
    api.fail("empty")
    with pytest.raises(WorkbookError, match="no persons"):
        persons.pipeline.run(url, database_url)
    assert email.startswith("email: ") and "@-sign" in email
    assert (date.fromisoformat(people[0]["birthday"]), people[0]["phone"]) in sql("SELECT birthday, phone FROM persons")


class Remote:
    """A folder with no more than an object store's path has."""

    def __init__(self, path):
        self.path, self.exists, self.mkdir = path, path.exists, path.mkdir
        self.read_bytes, self.write_bytes = path.read_bytes, path.write_bytes

    def __truediv__(self, name):
        return Remote(self.path / name)


def test_three_stages_give_what_one_stream_gives(api, database_url, sql, tmp_path):
    pipeline, folder, records = schools.pipeline, Remote(tmp_path), api.records("schools")
    streamed = pipeline.run(api.url("schools"), database_url)
    api.serve("schools", [records[0] | {"sekolah": "SD\0 1"}, *records[1:]])
    assert pipeline.extract(api.url("schools"), folder / "raw") == 2100
    assert pipeline.transform(folder / "raw", folder / "validated") == 2099
    run = pipeline.load(folder / "validated", database_url)
    assert (run.unchanged, run.quarantined, run.rows_after, run.repaired) == (2099, 1, 2100, streamed.repaired)
    assert json.loads(sql("SELECT original FROM etl.quarantine")[0][0])["sekolah"] == "SD\0 1"


def test_a_folder_that_is_not_whole_is_refused(api, database_url, sql, tmp_path):
    pipeline, url = schools.pipeline, api.url("schools")
    pipeline.extract(url, tmp_path)
    with pytest.raises(WorkbookError, match="holds raw schools, not raw persons"):
        persons.pipeline.rebuild(tmp_path, database_url)
    (tmp_path / "page-00002.json").unlink()
    with pytest.raises(WorkbookError, match="page-00002.json is missing"):
        pipeline.rebuild(tmp_path, database_url)
    pipeline.extract(url, tmp_path)
    api.fail("empty", after=1)
    with pytest.raises(WorkbookError, match="not whole"):
        pipeline.extract(url, tmp_path)
    with pytest.raises(WorkbookError, match="no whole extract"):
        pipeline.rebuild(tmp_path, database_url)
    assert sql("SELECT to_regclass('schools')") == [(None,)]


def test_the_command_says_its_origin_keeps_answers_and_hides_the_key(workbook, database_url, sql, tmp_path, api):
    env = {"WORKBOOK_DATABASE_URL": database_url, "WORKBOOK_HOME": tmp_path, "RESTCOUNTRIES_API_KEY": "s3cret-key"}
    assert "countries (practice data): 250 extracted" in workbook("ingest", "countries", env=env).stdout
    sql("DROP TABLE countries")
    [raw] = (tmp_path / "raw" / "countries").iterdir()
    assert "(practice data): 250 extracted = 250" in workbook("ingest", "countries", "--from-raw", raw, env=env).stdout

    api.mount("/v5", lambda request: json_response({"errors": [request.headers["Authorization"]]}))
    failed = workbook("ingest", "countries", "--url", api.url("/v5"), env=env)
    assert failed.returncode == 1 and "Bearer ***" in failed.stderr and "Traceback" not in failed.stderr
    assert "s3cret" not in failed.stderr + str(sql("SELECT * FROM etl.runs"))
    assert list(raw.parent.iterdir()) == [raw]


def test_data_from_a_host_does_not_enter_a_practice_table(api, database_url, tmp_path):
    (tmp_path / "schools.json").write_text(json.dumps(api.records("schools")[:5]), encoding="utf-8")
    schools.pipeline.run(api.url("schools"), database_url)
    with PracticeApi(data=tmp_path) as dumps, pytest.raises(WorkbookError, match="from practice.*from 127.0.0.1"):
        schools.pipeline.run(dumps.url("schools"), database_url, allow_shrink=True)


def test_only_the_last_few_extracts_are_kept(tmp_path):
    whole = [f"2020010{day}T000000.0Z-1" for day in range(1, 6)]
    for name in [*whole, "20200109T000000.0Z-killed", "29990101T000000.0Z-running", "mine"]:
        (tmp_path / name).mkdir()
    for name in whole:
        (tmp_path / name / "manifest.json").touch()
    tidy(tmp_path / whole[-1])
    assert sorted(path.name for path in tmp_path.iterdir()) == [*whole[2:], "29990101T000000.0Z-running", "mine"]
