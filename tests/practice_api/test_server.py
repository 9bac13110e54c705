import json
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from etl_workbook.errors import WorkbookError
from etl_workbook.paths import CONTENT
from etl_workbook.practice_api import PracticeApi, json_response


def test_close_ends_a_hang_and_kept_connections_and_frees_the_port():
    arrived = threading.Event()
    with requests.Session() as session, ThreadPoolExecutor() as pool:
        with PracticeApi() as api:
            session.get(api.url("iss"), timeout=10)
            api.mount("/slow", lambda request: arrived.set() or json_response({}))
            api.fail("hang", seconds=3600)
            hung = pool.submit(requests.get, api.url("/slow"), timeout=30)
            assert arrived.wait(10)
        assert isinstance(hung.exception(), requests.ConnectionError)
        with pytest.raises(requests.ConnectionError):
            session.get(api.url("iss"), timeout=10)
    with api:
        assert requests.get(api.url("iss"), timeout=10).ok


def test_clients_that_hang_up_or_talk_nonsense_cause_no_output(capfd):
    before = set(threading.enumerate())
    with PracticeApi() as api:
        for message in (b"GET /search HTTP/1.1\r\n\r\n", b"\x16\x03 nonsense\r\n\r\n", b"GET //[ HTTP/1.1\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", api.port)) as client:
                client.sendall(message)
                assert client.recv(1)
        assert requests.get(api.url("iss"), params={"x": "y" * 20_000}, timeout=10).status_code == 431
        assert requests.get(api.base_url + "/serach", timeout=10).status_code == 404
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
    assert capfd.readouterr() == ("", "")


def test_simultaneous_requests_each_get_their_own_time(api):
    with ThreadPoolExecutor(8) as pool:
        stamps = set(pool.map(lambda _: requests.get(api.url("iss"), timeout=10).json()["timestamp"], range(40)))
    assert len(stamps) == len(api.log) == 40


def test_the_log_is_bounded_and_shows_no_key(api):
    api.log += ["old"] * 10_000
    requests.get(api.url("countries_v5"), headers={"authorization": "Bearer hush"}, timeout=10)
    assert len(api.log) == 10_000
    assert api.log[-1].headers["Authorization"] == "Bearer hush" and "hush" not in repr(api.log[-1])


def test_starting_imports_no_heavy_library():
    code = "import sys, etl_workbook.practice_api as p; p.PracticeApi().start().close(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"faker", "numpy", "sgp4", "skyfield"} & set(modules)


def test_dumps_are_served_without_the_practice_header(tmp_path):
    (tmp_path / "Countries.JSON").write_text('[{"name": {"common": "Perú"}, "cca3": "PER"}]', encoding="utf-8-sig")
    (tmp_path / "schools.json").write_text(json.dumps({"dataSekolah": [{"id": "A"}]}), encoding="utf-16")
    with PracticeApi(data=tmp_path) as api, requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {api.key}"
        names = ("countries", "countries_v5", "schools", "universities")
        old, v5, schools, bundled = (session.get(api.url(name) + "?fields=cca3", timeout=10) for name in names)
    assert old.json() == [{"cca3": "PER"}]
    assert v5.json()["data"]["objects"][0]["names"]["common"] == "Perú"
    assert schools.json()["dataSekolah"] == [{"id": "A"}]
    assert [answer.headers.get("X-Practice-Api") for answer in (old, v5, schools, bundled)] == [None, None, None, "1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("other.json", b"[]", "holds none of universities.json"),
        ("schools.json", b'[{"id": ', "schools.json is not valid JSON"),
        ("schools.json", b'[{"id": "\xe9"}]', "not valid JSON"),
        ("schools.json", b"[1, 2]", "no list of records"),
        ("countries.json", b'{"message": "Bad Request"}', "no list of records"),
        ("countries.json", b'{"success": false, "data": null, "errors": [{"message": "x"}]}', "no list of records"),
    ],
)
def test_a_bad_dump_is_refused_by_name(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WorkbookError, match=message):
        PracticeApi(data=tmp_path)


def test_the_command_explains_a_taken_port_and_a_missing_folder(workbook, api, tmp_path):
    for option, value, message in [("--port", api.port, "Cannot listen"), ("--data", tmp_path / "x", "not a folder")]:
        result = workbook("api", option, value)
        assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_serves_until_ctrl_c():
    # A test run in the background would otherwise pass on its deafness to Ctrl-C.
    code = "import signal, etl_workbook.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    command = [sys.executable, "-c", code, "api", "--schools", "7"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            total = requests.get(process.stdout.readline().strip() + "/sekolah", timeout=10).json()["total_data"]
        finally:
            process.send_signal(signal.SIGINT)
        assert (total, process.communicate(timeout=30)[1], process.returncode) == (7, "", 0)


def test_the_manuals_examples_run():
    manual = (CONTENT / "docs" / "practice-api.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == 2
    exec("\n".join(examples), {})
