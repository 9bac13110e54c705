"""Where a lesson's data comes from, with a server on this computer in place of the live one."""

import functools
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from etl_workbook import services
from etl_workbook.course.sources import origin_of, outside_url
from etl_workbook.errors import WorkbookError


@pytest.fixture
def countries_file(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(services, "COUNTRIES_FILE", f"http://127.0.0.1:{server.server_port}/countries.json")
        monkeypatch.delitem(services.LIVE, "countries")  # so that a fault here cannot reach the real service
        yield tmp_path / "countries.json"
        server.shutdown()


def test_live_countries_come_from_the_published_file(countries_file):
    countries_file.write_text('[{"cca3": "PRT"}]', encoding="utf-8")
    assert outside_url("live", "countries") == services.COUNTRIES_FILE
    assert origin_of("live", ["countries"]) == "live"


def test_a_missing_file_is_named_at_the_start(countries_file):
    with pytest.raises(WorkbookError, match="answered with status 404"):
        origin_of("live", ["countries"])
