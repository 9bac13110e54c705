import subprocess
import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook import postgres
from etl_workbook.errors import WorkbookError
from etl_workbook.postgres.databases import drop_abandoned, rename_database


def exists(server_url, name):
    with postgres.connect(server_url) as cursor:
        cursor.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name])
        return bool(cursor.rowcount)


def test_a_database_that_is_not_ours_is_never_used_moved_or_dropped(server_url):
    with postgres.connect(server_url) as cursor:
        cursor.execute("CREATE DATABASE payroll")
    with pytest.raises(WorkbookError, match="not the workbook's"):
        postgres.create_database(server_url, "payroll")
    postgres.drop_database(server_url, "payroll")
    assert not rename_database(server_url, "payroll", "other")
    assert exists(server_url, "payroll")


def test_throwaway_databases_of_dead_processes_are_dropped_and_no_others(server_url, database_url):
    code = (
        "import os, sys; from etl_workbook import postgres; keep = postgres.scratch_database(sys.argv[1]); "
        "print(keep.__enter__().rpartition('/')[2], flush=True); os._exit(1)"
    )
    name = subprocess.run([sys.executable, "-c", code, server_url], capture_output=True, text=True).stdout.strip()
    assert name.startswith("scratch_")
    drop_abandoned(server_url)
    assert not exists(server_url, name)
    assert exists(server_url, database_url.rpartition("/")[2])


def test_a_database_that_is_tidied_later_is_never_used_again_and_goes_with_its_process(server_url):
    code = """
import sys
from etl_workbook import postgres
for _ in range(3):
    with postgres.tidying_later(), postgres.scratch_database(sys.argv[1]) as url, postgres.connect(url) as cursor:
        cursor.execute("CREATE TABLE only_once ()")
print(postgres.databases.scratch_mark())
"""
    mark = subprocess.run([sys.executable, "-c", code, server_url], capture_output=True, text=True, check=True).stdout
    with postgres.connect(server_url) as cursor:
        cursor.execute("SELECT 1 FROM pg_database WHERE shobj_description(oid, 'pg_database') = %s", [mark.strip()])
        assert "throwaway" in mark and not cursor.fetchall()


@given(
    password=st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1),
    scheme=st.sampled_from(["postgres", "postgresql", "postgresql+psycopg2", "postgresql+psycopg"]),
)
def test_any_password_and_spelling_survives_a_change_of_database(password, scheme):
    url = postgres.with_database(f"{scheme}://ana:{quote(password, safe='')}@localhost:5433/x?sslmode=disable", "y")
    assert url.endswith("?sslmode=disable")
    assert postgres.settings(url) == {
        "POSTGRES_USER": "ana",
        "POSTGRES_PASSWORD": password,
        "POSTGRES_HOST": "localhost",
        "POSTGRES_PORT": "5433",
        "POSTGRES_DB": "y",
    }


@pytest.mark.parametrize(
    "url", ["secret", "postgresql://a:se@cret@localhost/x", "postgresql://a:secret%zz@localhost/x"]
)
def test_a_url_that_cannot_be_read_is_not_repeated(url):
    with pytest.raises(WorkbookError, match="database URL") as refusal, postgres.connect(url):
        pass
    assert "cret" not in str(refusal.value)
