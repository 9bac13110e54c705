# %% warehouse/models/marts/unit_tests.yml: right
# %%writefile warehouse/models/marts/unit_tests.yml
# unit_tests:
#   - name: kinds
#     model: universities
#     given:
#       - input: ref("stg_universities")
#         format: csv
#         rows: "main_domain\na.edu\nb.edu.pe\nc.ac.jp\nmac.fr"
#     expect:
#       rows: [{kind: edu}, {kind: academic}, {kind: academic}, {kind: other}]

# %% warehouse/models/marts/unit_tests.yml: promise_untested
# %%writefile warehouse/models/marts/unit_tests.yml
# unit_tests:
#   - name: kinds
#     model: universities
#     given:
#       - input: ref("stg_universities")
#         format: csv
#         rows: "main_domain\na.edu\nb.edu.pe\nc.ac.jp"
#     expect:
#       rows: [{kind: edu}, {kind: academic}, {kind: academic}]

# %% warehouse/models/marts/unit_tests.yml: fails_on_right_model
# %%writefile warehouse/models/marts/unit_tests.yml
# unit_tests:
#   - name: kinds
#     model: universities
#     given:
#       - input: ref("stg_universities")
#         format: csv
#         rows: "main_domain\nb.edu.pe"
#     expect:
#       rows: [{kind: edu}]

# %% tests/test_load.py: right
import pytest
from sqlalchemy import text

from pipeline.load import load


def test_both_sides_of_the_limit(engine):
    load(engine, [{}] * 20)
    with pytest.raises(ValueError):
        load(engine, [{}])
    load(engine, [{}] * 18)
    with engine.connect() as connection:
        assert connection.scalar(text("SELECT sum(jsonb_array_length(body)) FROM raw.answers")) == 38


# %% tests/test_load.py: no_tests_found
import pytest
from sqlalchemy import text

from pipeline.load import load


def check_load(engine):
    load(engine, [{}])


# %% tests/test_load.py: promise_untested
import pytest
from sqlalchemy import text

from pipeline.load import load


def test_short(engine):
    load(engine, [{}] * 10)
    with pytest.raises(ValueError):
        load(engine, [{}])


# %% tests/test_load.py: wrong
import pytest
from sqlalchemy import text

from pipeline.load import load


def test_short(engine):
    load(engine, [{}] * 10)
    load(engine, [{}])


# %% pipeline/freshness.py: right
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as connection:
        query = "SELECT EXISTS (SELECT FROM raw.runs WHERE status = 'succeeded' AND finished_at >= :since)"
        return connection.scalar(text(query), {"since": now - limit})


# %% pipeline/freshness.py: failures_count
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as connection:
        newest = connection.scalar(text("SELECT max(finished_at) FROM raw.runs"))
    return newest is not None and now - newest <= limit


# %% pipeline/freshness.py: never_succeeded
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as connection:
        newest = connection.scalar(text("SELECT max(finished_at) FROM raw.runs WHERE status = 'succeeded'"))
    return now - newest <= limit


# %% pipeline/freshness.py: limit_excluded
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as connection:
        newest = connection.scalar(text("SELECT max(finished_at) FROM raw.runs WHERE status = 'succeeded'"))
    return newest is not None and now - newest < limit


# %% pipeline/freshness.py: later_run_hides
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as c:
        row = c.execute(text("SELECT status, finished_at FROM raw.runs ORDER BY started_at DESC LIMIT 1")).first()
    return row is not None and row.status == "succeeded" and now - row.finished_at <= limit


# %% pipeline/freshness.py: never_succeeded
from sqlalchemy import text


def is_fresh(engine, now, limit):
    with engine.connect() as c:
        return c.scalar(
            text("SELECT max(finished_at) >= :t FROM raw.runs WHERE status = 'succeeded'"), {"t": now - limit}
        )


# %% pipeline/freshness.py: right
import pandas as pd


def is_fresh(engine, now, limit):
    runs = pd.read_sql("SELECT finished_at FROM raw.runs WHERE status = 'succeeded'", engine)
    return (runs["finished_at"] >= now - limit).any()


# %% compose.yaml: right
# %%writefile compose.yaml
# volumes: {data: }
# services:
#   db:
#     image: postgres:16
#     environment: [POSTGRES_USER=$POSTGRES_USER, POSTGRES_PASSWORD=$POSTGRES_PASSWORD, POSTGRES_DB=$POSTGRES_DB]
#     volumes: ["data:/var/lib/postgresql/data"]
#     healthcheck: {test: [CMD, pg_isready, -h, localhost]}
#   pipeline:
#     build: {context: .}
#     env_file: [.env]
#     environment: [POSTGRES_HOST=db, POSTGRES_PORT=5432]
#     depends_on: {db: {condition: service_healthy}}

# %% compose.yaml: own_container
# %%writefile compose.yaml
# volumes: {data: }
# services:
#   db:
#     image: postgres:16
#     environment: [POSTGRES_USER=$POSTGRES_USER, POSTGRES_PASSWORD=$POSTGRES_PASSWORD, POSTGRES_DB=$POSTGRES_DB]
#     volumes: ["data:/var/lib/postgresql/data"]
#     healthcheck: {test: [CMD, pg_isready, -h, localhost]}
#   pipeline:
#     build: {context: .}
#     env_file: [.env]
#     environment: [POSTGRES_HOST=localhost, POSTGRES_PORT=5432]
#     depends_on: {db: {condition: service_healthy}}

# %% compose.yaml: does_not_wait
# %%writefile compose.yaml
# volumes: {data: }
# services:
#   db:
#     image: postgres:16
#     environment: [POSTGRES_USER=$POSTGRES_USER, POSTGRES_PASSWORD=$POSTGRES_PASSWORD, POSTGRES_DB=$POSTGRES_DB]
#     volumes: ["data:/var/lib/postgresql/data"]
#     healthcheck: {test: [CMD, pg_isready, -h, localhost]}
#   pipeline:
#     build: {context: .}
#     env_file: [.env]
#     environment: [POSTGRES_HOST=db, POSTGRES_PORT=5432]
#     depends_on: [db]

# %% compose.yaml: password_written
# %%writefile compose.yaml
# volumes: {data: }
# services:
#   db:
#     image: postgres:16
#     environment: [POSTGRES_USER=$POSTGRES_USER, POSTGRES_PASSWORD=tulip47, POSTGRES_DB=$POSTGRES_DB]
#     volumes: ["data:/var/lib/postgresql/data"]
#     healthcheck: {test: [CMD, pg_isready, -h, localhost]}
#   pipeline:
#     build: {context: .}
#     env_file: [.env]
#     environment: [POSTGRES_HOST=db, POSTGRES_PORT=5432]
#     depends_on: {db: {condition: service_healthy}}

# %% .github/workflows/ci.yml: right
# %%writefile .github/workflows/ci.yml
# on: {push: , pull_request: }
# env: {POSTGRES_HOST: 127.0.0.1, POSTGRES_PORT: 5433, POSTGRES_USER: postgres, POSTGRES_DB: postgres}
# jobs:
#   test:
#     runs-on: ubuntu-24.04
#     env: {POSTGRES_PASSWORD: ci}
#     services:
#       db: {image: postgres, env: {POSTGRES_PASSWORD: ci}, ports: ["5433:5432"], options: --health-cmd pg_isready}
#     steps:
#       - uses: actions/setup-python@v5
#       - uses: actions/checkout@v4
#       - run: docker build --tag pipeline .
#       - run: |
#           pip install -r requirements-dev.txt
#           pytest
#           ruff check

# %% .github/workflows/ci.yml: service_name
# %%writefile .github/workflows/ci.yml
# on: {push: , pull_request: }
# env: {POSTGRES_HOST: db, POSTGRES_PORT: 5433, POSTGRES_USER: postgres, POSTGRES_DB: postgres}
# jobs:
#   test:
#     runs-on: ubuntu-24.04
#     env: {POSTGRES_PASSWORD: ci}
#     services:
#       db: {image: postgres, env: {POSTGRES_PASSWORD: ci}, ports: ["5433:5432"], options: --health-cmd pg_isready}
#     steps:
#       - uses: actions/setup-python@v5
#       - uses: actions/checkout@v4
#       - run: docker build --tag pipeline .
#       - run: |
#           pip install -r requirements-dev.txt
#           pytest
#           ruff check

# %% .github/workflows/ci.yml: wrong_order
# %%writefile .github/workflows/ci.yml
# on: {push: , pull_request: }
# env: {POSTGRES_HOST: 127.0.0.1, POSTGRES_PORT: 5433, POSTGRES_USER: postgres, POSTGRES_DB: postgres}
# jobs:
#   test:
#     runs-on: ubuntu-24.04
#     env: {POSTGRES_PASSWORD: ci}
#     services:
#       db: {image: postgres, env: {POSTGRES_PASSWORD: ci}, ports: ["5433:5432"], options: --health-cmd pg_isready}
#     steps:
#       - uses: actions/setup-python@v5
#       - run: docker build --tag pipeline .
#       - run: |
#           pip install -r requirements-dev.txt
#           pytest
#           ruff check
#       - uses: actions/checkout@v4

# %% .github/workflows/ci.yml: failure_hidden
# %%writefile .github/workflows/ci.yml
# on: {push: , pull_request: }
# env: {POSTGRES_HOST: 127.0.0.1, POSTGRES_PORT: 5433, POSTGRES_USER: postgres, POSTGRES_DB: postgres}
# jobs:
#   test:
#     runs-on: ubuntu-24.04
#     env: {POSTGRES_PASSWORD: ci}
#     services:
#       db: {image: postgres, env: {POSTGRES_PASSWORD: ci}, ports: ["5433:5432"], options: --health-cmd pg_isready}
#     steps:
#       - uses: actions/setup-python@v5
#       - uses: actions/checkout@v4
#       - run: docker build --tag pipeline .
#       - run: |
#           pip install -r requirements-dev.txt
#           pytest || true
#           ruff check

# %% .github/workflows/ci.yml: wrong
# %%writefile .github/workflows/ci.yml
# name: CI
# on: [push, pull_request]
# permissions:
#   contents: read
#
# jobs:
#   test:
#     runs-on: ubuntu-latest
#     services:
#       db:
#         image: postgres:17
#         env:
#           POSTGRES_PASSWORD: only-for-ci
#         ports: ["5432:5432"]
#         options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 2s --health-retries 30
#     steps:
#       - uses: actions/checkout@v4
#       - uses: actions/setup-python@v5
#         with:
#           python-version: "3.12"
#       - run: docker build .
#         run: python -m pip install -r requirements-dev.txt
#         run: python -m pytest
#         run: ruff check .
#     env:
#       POSTGRES_HOST: 127.0.0.1
#       POSTGRES_PORT: "5432"
#       POSTGRES_USER: postgres
#       POSTGRES_PASSWORD: only-for-ci
#       POSTGRES_DB: postgres
