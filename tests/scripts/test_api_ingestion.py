from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import NullPool, create_engine, make_url, text
from sqlalchemy.exc import DBAPIError

from etl_workbook import postgres


def university(name, country="Namibia", **changes):
    pages = {"domains": ["a.example", "b,c.example"], "web_pages": ['http://a.example/{"x"}', "NULL"]}
    return {"name": name, "country": country, "alpha_two_code": "NA", "state-province": None} | pages | changes


TWINS = [university("Twin"), university("Twin", domains=[], **{"state-province": "Khomas"})]


@pytest.fixture(scope="module")
def ingestion(script):
    return script("api_ingestion.py")


@pytest.fixture
def sql(database_url, monkeypatch):
    """Points the script at an empty database, and runs SQL there."""
    url = make_url(postgres.sqlalchemy_url(database_url))
    parts = {"USER": url.username, "PASSWORD": url.password, "HOST": url.host, "PORT": url.port, "DB": url.database}
    for name, value in parts.items():
        monkeypatch.setenv(f"POSTGRES_{name}", str(value))

    def run(statement="SELECT * FROM raw.universities_bronze ORDER BY country, state", **values):
        with create_engine(url, poolclass=NullPool).begin() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    return run


@pytest.fixture
def url(api):
    api.serve("universities", [*TWINS, university("Universität", "Türkiye"), university("Yale", "United States")])
    return api.url("universities")


def test_rows_read_back_equal_and_doubled_ones_count_once(ingestion, sql, api, url):
    api.fail("duplicates")
    assert ingestion.run("Namibia", url) == 2
    domains, pages = TWINS[0]["domains"], TWINS[0]["web_pages"]
    assert [(row.university_name, row.state, row.alpha_two_code, row.domains, row.web_pages) for row in sql()] == [
        ("Twin", "Khomas", "NA", [], pages),
        ("Twin", None, "NA", domains, pages),
    ]


def test_only_that_countrys_rows_are_replaced_however_it_is_typed(ingestion, sql, api, url):
    for country in ["Türkiye", "Namibia", "TÜRKIYE"]:
        ingestion.run(country, url)
    api.serve("universities", [university("New")])
    ingestion.run(" namibia ", url)
    assert [(row.country, row.university_name) for row in sql()] == [("Namibia", "New"), ("Türkiye", "Universität")]


def test_a_bad_answer_leaves_the_table_alone(ingestion, sql, api, url):
    ingestion.run("Namibia", url)
    before = sql()
    for fault, options, cause in [
        ("empty", {}, "no universities in 'Namibia'"),
        ("error_object", {"message": "Out to lunch"}, "Out to lunch"),
        ("html", {}, "Maintenance"),
        ("cut_off", {}, "request failed"),
        (503, {}, "503"),
        ("rename_field", {"old": "web_pages", "new": "urls"}, "API changed"),
    ]:
        api.fail(fault, **options)
        with pytest.raises(ingestion.IngestionError, match=cause):
            ingestion.run("Namibia", url)
        assert sql() == before


def test_a_failed_insert_undoes_the_delete(ingestion, sql, url):
    ingestion.run("Namibia", url)
    sql("ALTER TABLE raw.universities_bronze ADD CHECK (state IS NOT NULL) NOT VALID")
    before = sql()
    with pytest.raises(DBAPIError):
        ingestion.run("Namibia", url)
    assert sql() == before


def test_a_held_lock_and_a_lost_connection_are_named(ingestion, sql, url, monkeypatch):
    ingestion.run("Namibia", url)
    monkeypatch.setattr(ingestion, "LOCK_SECONDS", 1)
    with ingestion.engine_from_environment().begin() as other, pytest.raises(DBAPIError) as caught:
        other.execute(text("LOCK raw.universities_bronze"))
        ingestion.run("Namibia", url)
    assert "Another connection held the table's lock" in ingestion.explain(caught.value)

    body = "BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END"
    sql(f"CREATE FUNCTION hang_up() RETURNS trigger AS '{body}' LANGUAGE plpgsql")
    at_commit = "AFTER INSERT ON raw.universities_bronze INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up()"
    sql(f"CREATE CONSTRAINT TRIGGER hang_up {at_commit}")
    with pytest.raises(DBAPIError) as caught:
        ingestion.run("Namibia", url)
    assert "may or may not be loaded" in ingestion.explain(caught.value)


@pytest.mark.parametrize("changes", [{"domains": [["a"]]}, {"state-province": {"a": 1}}, {"alpha_two_code": 7}])
def test_a_field_of_another_shape_is_refused(ingestion, api, url, changes):
    api.serve("universities", [university("Odd", **changes)])
    with pytest.raises(ingestion.IngestionError, match="API changed"):
        ingestion.extract("Namibia", url)


def test_runs_at_once_do_not_double_rows(ingestion, sql, url):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ingestion.run, ["Namibia"] * 8, [url] * 8)) == [2] * 8
    assert len(sql()) == 2


def test_practice_and_live_rows_are_never_mixed(ingestion, sql, url, plain_server):
    plain_server.answer = TWINS
    ingestion.run("Namibia", plain_server.url)
    with pytest.raises(ingestion.IngestionError, match="from 127.0.0.1, and these are from practice"):
        ingestion.run("United States", url)
    assert [row.source for row in sql()] == ["127.0.0.1"] * 2


def test_an_awkward_password_works_and_a_wrong_one_is_not_printed(start, sql, url, monkeypatch):
    ((database,),) = sql("SELECT current_database()")
    role, password = f"role_{abs(hash(database))}", "p@ss/w:o%rd#? é'"
    sql(f"CREATE ROLE {role} LOGIN PASSWORD :password", password=password)
    try:
        sql(f'GRANT CONNECT, CREATE ON DATABASE "{database}" TO {role}')
        monkeypatch.setenv("POSTGRES_USER", role)
        runs = []
        for attempt in (password, password + "wrong"):
            monkeypatch.setenv("POSTGRES_PASSWORD", attempt)
            runs.append(start("api_ingestion.py", url))
        right, wrong = (run.communicate()[0] for run in runs)
        assert [run.returncode for run in runs] == [0, 1]
        assert [row.university_name for row in sql()] == ["Yale"]
        assert "password authentication failed" in wrong and len(wrong.splitlines()) == 1
        assert "p@ss" not in right + wrong and "p%40ss" not in right + wrong
    finally:
        sql(f"DROP OWNED BY {role}; DROP ROLE {role}")


def test_bad_settings_are_named(ingestion, sql, url, monkeypatch):
    monkeypatch.setenv("POSTGRES_PORT", "five")
    with pytest.raises(ingestion.IngestionError, match="POSTGRES_PORT must be a number"):
        ingestion.run("Namibia", url)
    monkeypatch.delenv("POSTGRES_DB")
    with pytest.raises(ingestion.IngestionError, match="first: POSTGRES_DB"):
        ingestion.run("Namibia", url)
