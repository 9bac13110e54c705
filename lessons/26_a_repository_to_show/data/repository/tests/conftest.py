"""Each test gets a new database on the real PostgreSQL, and a small HTTP server in place of the internet."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import NullPool, create_engine, text

from pipeline.settings import database_url
from pipeline.tables import create_tables


@pytest.fixture
def engine(monkeypatch):
    name = f"test_{uuid.uuid4().hex}"
    server = create_engine(database_url(), isolation_level="AUTOCOMMIT", poolclass=NullPool)
    with server.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
        try:
            monkeypatch.setenv("POSTGRES_DB", name)  # so that the pipeline and dbt use it too
            engine = create_engine(database_url(), poolclass=NullPool)
            create_tables(engine)
            yield engine
        finally:
            connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.answers.pop(0)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_POST(self):
        self.server.posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.do_GET()


@pytest.fixture
def web(monkeypatch):
    """It gives each (status, body) of `answers` in turn, and keeps what it is sent in `posted`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.posted, server.url = [], [], f"http://127.0.0.1:{server.server_port}/secret"
        monkeypatch.setenv("API_URL", server.url)
        monkeypatch.setenv("ALERT_URL", server.url)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
