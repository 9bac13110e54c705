from contextlib import closing

import psycopg2
import pytest


@pytest.fixture
def sql(database_url):
    """Run SQL through another driver than the loader's, and give its rows."""

    def run(statement):
        with closing(psycopg2.connect(database_url)) as connection, connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    return run
