# %% env_example: right
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=5432
POSTGRES_DB=universities
POSTGRES_USER=me
POSTGRES_PASSWORD=  # ask for it

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: bad_example
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=port
POSTGRES_DB=universities
POSTGRES_USER=me
POSTGRES_PASSWORD=  # ask for it

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: password_given
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=5432
POSTGRES_DB=universities
POSTGRES_USER=me
POSTGRES_PASSWORD=tulip-47

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: setting_missing
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=5432
POSTGRES_DB=universities
POSTGRES_USER=me
POSTGRES_PASSWORD=  # ask for it

API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: spaces_round_equals
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT = 5432
POSTGRES_DB=universities
POSTGRES_USER=me
POSTGRES_PASSWORD=  # ask for it

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: not_a_setting
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=5432
POSTGRES_DB: universities
POSTGRES_USER=me
POSTGRES_PASSWORD=  # ask for it

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: no_example
env_example = """
POSTGRES_HOST=127.0.0.1
POSTGRES_PORT=5432
POSTGRES_DB=universities
POSTGRES_USER=
POSTGRES_PASSWORD=  # ask for it

COUNTRY="New Zealand"
API_URL=http://127.0.0.1:8000/search
"""


# %% env_example: right
env_example = """
    POSTGRES_USER=me
    POSTGRES_PASSWORD=""
    POSTGRES_HOST=127.0.0.1
    POSTGRES_PORT=5432
    POSTGRES_DB=etl
    COUNTRY="United States"
    API_URL="http://universities.hipolabs.com/search"
"""


# %% test_transform.py: right
from transform import transform


def row(domains, state):
    return transform({"name": "A", "country": "B", "domains": domains, "state-province": state})


def test_everything():
    assert row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: no_tests_found
from transform import transform


def row(domains, state):
    return transform({"name": "A", "country": "B", "domains": domains, "state-province": state})


def check_everything():
    assert row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: fails_on_right_code
from transform import transform


def row(domains, state):
    return transform({"name": "A", "country": "B", "domains": domains, "state-province": state})


def test_everything():
    assert row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "X.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: no_assert
from transform import transform


def row(domains, state):
    return transform({"name": "A", "country": "B", "domains": domains, "state-province": state})


def test_everything():
    row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    row(["x.edu"], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: promise_untested
from transform import transform


def row(domains, state):
    return transform({"name": "A", "country": "B", "domains": domains, "state-province": state})


def test_everything():
    assert row(["X.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: key_missing
from transform import transform


def row(domains, state):
    return transform({"name": "A", "domains": domains, "state-province": state})


def test_everything():
    assert row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: not_alone
from transform import transform


def row(domains, state):
    return transform(RECORD | {"name": "A", "country": "B", "domains": domains, "state-province": state})


def test_everything():
    assert row(["X.edu", "y.edu"], "Lima") == {"name": "A", "country": "B", "domain": "x.edu", "state": "Lima"}
    assert row([], "") == {"name": "A", "country": "B", "domain": None, "state": None}


# %% test_transform.py: own_copy
def transform(record):
    return {"domain": None}


def test_no_domains():
    assert transform({})["domain"] is None


# %% test_transform.py: right
import pytest
from transform import transform


@pytest.mark.parametrize(
    "domains, state, want", [(["X.org", "y.org"], "", ("x.org", None)), ([], "Goa", (None, "Goa"))]
)
def test_row(domains, state, want):
    row = transform({"name": "N", "country": "C", "domains": domains, "state-province": state})
    assert (row["domain"], row["state"]) == want


# %% test_transform.py: same_name
from transform import transform

RECORD = {"name": "A", "country": "Peru", "domains": ["A.PE", "b.pe"], "state-province": "Lima"}


def test_domain():
    assert transform(RECORD)["domain"] == "a.pe"


def test_domain():
    assert transform(RECORD | {"domains": []})["domain"] is None


def test_state():
    assert transform(RECORD)["state"] == "Lima"


def test_no_state():
    assert transform(RECORD | {"state-province": ""})["state"] is None


# %% test_transform.py: promise_untested
from transform import transform

RECORD = {"name": "A", "country": "Peru", "domains": ["A.PE", "b.pe"], "state-province": "Lima"}


def test_domain():
    assert transform(RECORD)["domain"] == "a.pe"


def test_no_domain():
    assert transform(RECORD | {"domains": []})["domain"] is None


def test_state():
    assert transform(RECORD)["state"] == "Lima"


def test_no_state():
    assert transform(RECORD | {"state-province": None})["state"] is None


# %% test_load.py: right
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: promise_untested
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 1


# %% test_load.py: real_table
from load import load
from settings import database_url
from sqlalchemy import create_engine


def test_everything():
    engine = create_engine(database_url())
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: no_tests_found
from load import load
from scratch import scratch_engine


def check_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: no_assert
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: fails_on_right_code
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 3


# %% test_load.py: no_table_yet
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with scratch_engine().connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: not_rows
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() == 2


# %% test_load.py: promise_untested
from load import load
from scratch import scratch_engine


def test_everything():
    engine = scratch_engine()
    for country in ["Peru", "Chile", "Chile"]:
        load(engine, [{"name": "A", "country": country, "domain": None, "state": None}])
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM universities").scalar() <= 2


# %% test_load.py: own_copy
def load(engine, rows):
    return len(rows)


def test_load():
    assert load(None, []) == 0


# %% test_load.py: same_name
from sqlalchemy import text

from load import load
from scratch import scratch_engine


def row(name, country):
    return {"name": name, "country": country, "domain": None, "state": None}


def count(engine):
    with engine.connect() as c:
        return c.execute(text("SELECT count(*) FROM universities")).scalar()


def test_twice():
    e = scratch_engine()
    load(e, [row("A", "Peru")])
    load(e, [row("A", "Peru")])
    assert count(e) == 1


def test_twice():
    e = scratch_engine()
    load(e, [row("A", "Peru")])
    load(e, [row("B", "Chile")])
    assert count(e) == 2


# %% test_load.py: not_rows
from sqlalchemy import text

from load import load
from scratch import scratch_engine


def row(name, country):
    return {"name": name, "country": country, "domain": None, "state": None}


def count(engine):
    with engine.connect() as c:
        return c.execute(text("SELECT count(*) FROM universities")).scalar()


def test_twice():
    e = scratch_engine()
    load(e, row("A", "Peru"))
    load(e, row("A", "Peru"))
    assert count(e) == 1


def test_other():
    e = scratch_engine()
    load(e, row("A", "Peru"))
    load(e, row("B", "Chile"))
    assert count(e) == 2


# %% gitignore: right
gitignore = ".env*\n!.env.example\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: secret_tracked
gitignore = ".env\n!.env.example\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: example_ignored
gitignore = "!.env.example\n.env*\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: indented
gitignore = ".env*\n    !.env.example\n    *.log\n    .venv\n    __pycache__\n    /raw"


# %% gitignore: comment_after_pattern
gitignore = ".env*  # secrets\n!.env.example\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: too_much_ignored
gitignore = ".env*\n!.env.example\n*.log\n.venv\n__pycache__\n*.json"


# %% gitignore: clutter_tracked
gitignore = ".env*\n!.env.example\n.log\n.venv\n__pycache__\n/raw"


# %% status.py: right
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: needs_workbook
from etl_workbook.course.lesson import start_lesson

engine = start_lesson("17").engine


# %% status.py: country_ignored
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = "Kenya"
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: glued_sql
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute(f"SELECT name FROM universities WHERE country = '{country}'")
print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: always_succeeds
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
print(cursor.rowcount)


# %% status.py: fails_with_rows
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
print(cursor.rowcount)
raise SystemExit(cursor.rowcount > 0)


# %% status.py: more_than_the_number
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
print(country, cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: silent_on_zero
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country = %s", [country])
if cursor.rowcount:
    print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: rows_missed
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT DISTINCT name FROM universities WHERE country = %s", [country])
print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: part_of_a_name
import os

import psycopg2

parts = {part: os.environ[f"POSTGRES_{part.upper()}"] for part in ["user", "password", "host", "port"]}
cursor = psycopg2.connect(dbname=os.environ["POSTGRES_DB"], **parts).cursor()
country = os.environ["COUNTRY"]
cursor.execute("SELECT name FROM universities WHERE country ~ %s", [country])
print(cursor.rowcount)
raise SystemExit(cursor.rowcount == 0)


# %% status.py: prints_nothing
import sys
from sqlalchemy import create_engine, text
from settings import database_url, setting

with create_engine(database_url()).connect() as c:
    n = c.execute(text("SELECT count(*) FROM universities WHERE country = :c"), {"c": setting("COUNTRY")}).scalar()


def main():
    print(n)
    sys.exit(0 if n else 1)


# %% status.py: fails_with_rows
import sys
from sqlalchemy import create_engine, text
from settings import database_url, setting

with create_engine(database_url()).connect() as c:
    n = c.execute(text("SELECT count(*) FROM universities WHERE country = :c"), {"c": setting("COUNTRY")}).scalar()
print(n)
sys.exit(n)
