import http.server
import json
import runpy
import shutil
import subprocess
import sys
import threading
import types

import pytest

from etl_workbook.paths import SOLUTIONS


@pytest.fixture(scope="session")
def script():
    """A script's functions and constants, by the script's name."""
    return lambda name: types.SimpleNamespace(**runpy.run_path(str(SOLUTIONS / "scripts" / name)))


@pytest.fixture
def start(tmp_path):
    """Start a copy of a script in an empty folder. The address is required, because the default is a live service."""

    def start(name, url, *arguments):
        if not (tmp_path / name).exists():
            shutil.copy(SOLUTIONS / "scripts" / name, tmp_path)
        command = [sys.executable, name, "--url", url, *map(str, arguments)]
        return subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    return start


@pytest.fixture
def plain_server():
    """Stands in for a live service: it gives `answer` as JSON, without the practice API's header."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(server.answer).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
