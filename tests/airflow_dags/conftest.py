import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from etl_workbook import postgres
from etl_workbook.scheduler.environment import NOT_INSTALLED, is_installed
from etl_workbook.scheduler.runner import Runner


@pytest.fixture(scope="session")
def installed():
    if not is_installed():
        pytest.skip(NOT_INSTALLED)


@pytest.fixture(scope="session")
def aws_environment():
    """No AWS library may look for real credentials."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy-id")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-key")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(scope="session")
def airflow(installed, aws_environment):
    with pytest.MonkeyPatch.context() as patch, Runner() as runner:
        patch.setenv("FORCE_COLOR", "1")  # as in a notebook's kernel
        runner.start()
        patch.undo()
        yield runner


@pytest.fixture
def s3(aws_environment):
    """An S3 server with one empty bucket, and what a DAG needs to use it."""
    pytest.importorskip("s3fs")
    boto3, moto = pytest.importorskip("boto3"), pytest.importorskip("moto.server")
    server = moto.ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    bucket = boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="lake")
    connection = {"conn_type": "aws", "login": "dummy-id", "password": "dummy-key", "extra": {"endpoint_url": endpoint}}
    yield SimpleNamespace(bucket=bucket, connections={"lake": connection}, variables={"storage": "s3://lake@lake/etl"})
    bucket.objects.delete()  # moto's objects outlive its server
    server.stop()


@pytest.fixture
def webhook():
    hook = SimpleNamespace(messages=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            hook.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(hook.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        hook.url = f"http://127.0.0.1:{server.server_port}/services/T000/B000/not-for-logs"
        yield hook
        server.shutdown()


@pytest.fixture
def query(database_url):
    def rows(sql):
        with postgres.connect(database_url) as cursor:
            cursor.execute(sql)
            return cursor.fetchall()

    return rows
