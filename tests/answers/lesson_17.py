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


# %% test_transform.py: cannot_fail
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


# %% gitignore: right
gitignore = ".env*\n!.env.example\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: secret_tracked
gitignore = ".env\n!.env.example\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: example_ignored
gitignore = "!.env.example\n.env*\n*.log\n.venv\n__pycache__\n/raw"


# %% gitignore: indented
gitignore = ".env*\n    !.env.example\n    *.log\n    .venv\n    __pycache__\n    /raw"


# %% gitignore: wrong
gitignore = ".env*\n!.env.example\n*.log\n.venv\n__pycache__\n*.json"


# %% leaks: right
def leaks(folder, secret):
    listed = subprocess.check_output(["git", "-C", folder, "ls-files", "-zco", "--exclude-standard"])
    names = listed.decode().split("\0")[:-1]
    return sorted(name for name in names if secret in (folder / name).read_text("utf-8", errors="ignore"))


# %% leaks: ignored_reported
def leaks(folder, secret):
    listed = subprocess.check_output(["git", "-C", folder, "ls-files", "-zco"])
    names = listed.decode().split("\0")[:-1]
    return sorted(name for name in names if secret in (folder / name).read_text("utf-8", errors="ignore"))


# %% leaks: new_files_missed
def leaks(folder, secret):
    listed = subprocess.check_output(["git", "-C", folder, "ls-files", "-z", "--exclude-standard"])
    names = listed.decode().split("\0")[:-1]
    return sorted(name for name in names if secret in (folder / name).read_text("utf-8", errors="ignore"))


# %% leaks: read_as_text
def leaks(folder, secret):
    listed = subprocess.check_output(["git", "-C", folder, "ls-files", "-zco", "--exclude-standard"])
    names = listed.decode().split("\0")[:-1]
    return sorted(name for name in names if secret in (folder / name).read_text("utf-8"))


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
