import secrets
import subprocess
import sys
from concurrent.futures import Future

import psycopg2
import pytest

from etl_workbook import postgres
from etl_workbook.course import catalog, locks
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres import databases, features, server
from etl_workbook.publishing import execution


def query(url, statement):
    with postgres.connect(url) as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def furnish(url):
    """A table, a slot, and a role that has a right and owns a table."""
    name = postgres.unique_name(url, "reader")
    query(url, f"SELECT pg_create_logical_replication_slot('{name}', 'pgoutput')")
    query(url, f"CREATE TABLE kept AS SELECT 7; CREATE ROLE {name}; GRANT SELECT ON kept TO {name}")
    query(url, f"GRANT {name} TO CURRENT_USER; GRANT CREATE ON SCHEMA public TO {name}")
    query(url, f"SET ROLE {name}; CREATE TABLE owned AS SELECT 8")
    return name


def count(server_url, name):
    names = "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT rolname FROM pg_roles"
    return query(server_url, names).count((name,))


@pytest.fixture
def kept(server_url):
    name = f"kept_{secrets.token_hex(4)}"
    yield name
    for made in (name, f"{name}_live"):
        postgres.drop_database(server_url, made)


@pytest.fixture
def user(server_url):
    """The name and URL of a user who may only create databases."""
    name = f"user_{secrets.token_hex(4)}"
    query(server_url, f"CREATE ROLE {name} LOGIN CREATEDB PASSWORD 'x'")
    yield name, f"postgresql://{name}:x@{server_url.split('@')[1]}"
    query(server_url, f"DROP ROLE {name}")


def test_a_database_is_dropped_with_its_own_slots_and_roles_even_while_they_are_in_use(server_url, kept):
    url = postgres.create_database(server_url, kept)
    name, neighbour = furnish(url), furnish(postgres.create_database(server_url, f"{kept}_live"))
    reader = psycopg2.connect(url)
    reader.cursor().execute(f"SELECT pg_copy_logical_replication_slot('{name}', '{name}_2', true); LOCK owned")
    postgres.drop_database(server_url, kept)
    assert [count(server_url, one) for one in (name, f"{name}_2", neighbour)] == [0, 0, 2]


def test_a_database_that_is_set_aside_keeps_its_tables_and_no_slot_or_role(server_url, kept):
    name = furnish(postgres.create_database(server_url, kept))
    databases.rename_database(server_url, kept, f"{kept}_live")
    assert count(server_url, name) == 0
    assert query(postgres.with_database(server_url, f"{kept}_live"), "SELECT * FROM kept, owned") == [(7, 8)]


def test_they_end_with_their_process_and_no_sooner(server_url, kept):
    url = postgres.create_database(server_url, kept)
    with databases.with_slots_and_roles(server_url, kept):
        name = furnish(url)
        databases.drop_abandoned(server_url)
        assert count(server_url, name) == 2
    assert count(server_url, name) == 0

    query(url, "DROP TABLE kept, owned")
    code = (
        "import sys; from etl_workbook.postgres.databases import with_slots_and_roles\n"
        "with with_slots_and_roles(*sys.argv[1:]): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, server_url, kept], **pipes) as kernel:
        kernel.stdout.readline()
        furnish(url)
        kernel.kill()
    databases.drop_abandoned(server_url)
    assert count(server_url, name) == 0
    assert query(url, "TABLE kept") == [(7,)]


def test_a_lesson_is_skipped_with_the_cure_and_the_cure_is_enough(server_url, user, tmp_path):
    name, url = user
    (tmp_path / "lessons/01_a").mkdir(parents=True)
    (tmp_path / "lessons/01_a/lesson.py").write_text('# %% tags=["parameters"]\ndatabase = ""\n', encoding="utf-8")
    listing = '{ folder = "01_a", needs = ["logical decoding", "roles"] }'
    manifest = f'id = "a"\ntitle = "A"\n[[parts]]\ntitle = "A"\nlessons = [{listing}]\n'
    (tmp_path / "course.toml").write_text(manifest, encoding="utf-8")
    known = Future()
    known.set_result(url)
    for right in ("REPLICATION", "CREATEROLE"):
        run = execution.run_one(catalog.Course(tmp_path).entries[0], {}, known)
        assert run.status == "skipped" and run.reason.endswith(f"owner to run ALTER ROLE your_user {right}.")
        query(server_url, f"ALTER ROLE {name} {right}")
    assert not any(features.refusal(url, feature) for feature in features.FEATURES)
    with postgres.scratch_database(url) as scratch:
        made = furnish(scratch)
    assert count(server_url, made) == 0


def test_a_running_server_without_decoding_gains_it_once_and_keeps_its_tables(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path))
    own = postgres.PostgresServer(tmp_path / "postgres", durable=False)
    try:
        with monkeypatch.context() as earlier:
            earlier.setattr(server, "DECODING_SETTINGS", "")
            own.start()
            assert "wal_level = logical" in features.refusal(own.url, features.DECODING)
        url, first_pid = own.url, own.pid
        query(url, "CREATE TABLE kept AS SELECT 7")
        assert not own.start() and own.pid == first_pid  # other lessons leave it alone
        assert features.refusal(url, features.DECODING) is None
        second_pid = own.pid
        assert features.refusal(url, features.DECODING) is None and own.pid == second_pid
        assert query(url, "TABLE kept") == [(7,)]
    finally:
        own.stop()


def test_a_slot_that_waits_for_another_database_is_stopped_and_names_it(server_url, database_url, kept, monkeypatch):
    monkeypatch.setattr(locks, "IDLE_SECONDS", 0)
    monkeypatch.setattr(locks, "ELSEWHERE_SECONDS", 0.1)
    forgotten = psycopg2.connect(postgres.create_database(server_url, kept))
    forgotten.cursor().execute("CREATE TABLE unfinished ()")
    watch = locks.LockWatch(database_url)
    watch.start()
    try:
        with pytest.raises(psycopg2.errors.QueryCanceled):
            furnish(database_url)
    finally:
        watch.ended.set()
        forgotten.close()
    assert "A connection to another database, " in watch.take_message({})


def test_a_name_that_would_need_quotes_is_refused(server_url):
    with pytest.raises(WorkbookError, match="small letters"):
        postgres.unique_name(server_url, "x; DROP TABLE y")
