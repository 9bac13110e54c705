import itertools
import signal
import sys
import time

import pandas as pd
import pytest

SOURCE = "127.0.0.1 (practice)"
HEADER = "timestamp,latitude,longitude,source"
OLD = f"2026-02-14 23:00:00,-12.3456,123.4567,{SOURCE}"
NEW = f"2026-02-15 00:00:00,1.5,-2.25,{SOURCE}"
RECORD = {"timestamp": 1771113600, "iss_position": {"longitude": "-2.2500", "latitude": "1.5000"}, "source": SOURCE}


@pytest.fixture(scope="module")
def iss(script):
    return script("iss.py")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "positions.csv"


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the script asks for, in place of taking them."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.fixture
def track(iss, path, api, waits):
    return lambda *options, url=None: iss.main([str(path), "--url", url or api.url("iss"), "--interval", "0", *options])


def test_ten_runs_give_one_header_and_ten_rows(track, path):
    assert [track() for _ in range(10)] == [0] * 10
    header, *rows = path.read_text(encoding="utf-8").splitlines()
    assert header == HEADER
    assert [row[:19] for row in rows] == [f"2026-02-15 00:00:{second:02}" for second in range(0, 50, 5)]
    assert all(row.endswith(SOURCE) for row in rows)


def test_wheretheiss_is_read_too(track, path, api):
    (truth,) = api.records("wheretheiss")
    track(url=api.url("wheretheiss"))
    assert pd.read_csv(path).values.tolist() == [["2026-02-15 00:00:00", truth["latitude"], truth["longitude"], SOURCE]]


def test_failed_polls_are_logged_and_the_run_goes_on(track, path, api, caplog):
    faults = [503, 429, "html", "error_object", "empty", "cut_off"]
    for fault in faults:
        api.fail(fault)
    assert track("--count", "6") == 1
    assert not path.exists()
    assert [record.levelname for record in caplog.records] == ["ERROR"] * 6
    api.fail(500, after=1)
    api.fail("frozen", after=1)
    assert track("--count", "5") == 0
    assert len(pd.read_csv(path)) == 3


def test_a_file_that_cannot_be_written_is_a_failed_poll(iss, path, api, caplog):
    path.with_name("positions.csv.lock").mkdir()
    assert iss.poll(api.url("iss"), path) is None
    assert "Nothing was added" in caplog.text


@pytest.mark.parametrize(
    "change",
    [{"iss_position": {"latitude": value, "longitude": "0"}} for value in ["90.1", "nan", "inf", "north", "", None]]
    + [{"iss_position": {"latitude": "0", "longitude": "-181"}}, {"iss_position": None}, {"iss_position": []}]
    + [{"timestamp": value} for value in [None, "soon", 1771113600000, 1e99]],
)
def test_impossible_records_are_refused(iss, change):
    with pytest.raises(ValueError, match="no time and position|not on Earth"):
        iss.transform(RECORD | change)


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("", f"{HEADER}\n{NEW}\n"),
        (HEADER, f"\n{NEW}\n"),
        (f"{HEADER}\n{OLD}", f"\n{NEW}\n"),
        (f"\ufeff{HEADER}\r\n{OLD}", f"\r\n{NEW}\r\n"),
        (f'"Timestamp", Latitude,LONGITUDE,source\n{OLD}\n,,,\n\n', f"{NEW}\n"),
        (f"{HEADER}\n{NEW}\n{OLD}\n", ""),
        (
            f"source,timestamp,longitude,latitude\n{SOURCE},2026-02-14 23:00:00,123.4567,-12.3456",
            f"\n{SOURCE},2026-02-15 00:00:00,-2.25,1.5\n",
        ),
    ],
)
def test_appending_keeps_every_old_byte(iss, path, before, added):
    path.write_bytes(before.encode())
    iss.load(iss.transform(RECORD), path)
    assert path.read_bytes().decode() == before + added


def test_a_line_cut_anywhere_is_removed_and_logged(iss, path, caplog):
    for length in range(1, len(OLD)):
        path.write_bytes(f"{HEADER}\n{OLD}\n{OLD[:length]}".encode())
        iss.load(iss.transform(RECORD), path)
        assert path.read_bytes().decode() == f"{HEADER}\n{OLD}\n{NEW}\n"
        assert OLD[:length] in caplog.messages[-1]


def test_no_cut_line_passes_for_a_position_in_any_order_of_columns(iss, path):
    old = dict(zip(HEADER.split(","), OLD.split(","), strict=True))
    for columns in list(itertools.permutations(old))[::3]:
        line = ",".join(old[name] for name in columns)
        for length in range(1, len(line), 2):
            before = f"{','.join(columns)}\n{line}\n{line[:length]}".encode()
            path.write_bytes(before)
            try:
                iss.load(iss.transform(RECORD), path)
            except iss.WrongFile:
                assert path.read_bytes() == before
            else:
                assert pd.read_csv(path)["latitude"].tolist() == [-12.3456, 1.5]


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ("name,price\ntea,3", "its columns are"),
        ("timestamp;latitude;longitude;source\n", "commas"),
        ("\x89PNG\r\n\x00\x00", "its columns are"),
        (f"{HEADER},note\n", "its columns are"),
        (f"{HEADER}\n2026-02-14 23:00:00,1,2,api.open-notify.org\n2026-02", "from api.open-notify.org"),
        (f"{HEADER}\n2026-02-14 23:00:00,1,2,api.open-notify.org\n2026-02\n", "from api.open-notify.org"),
        (f"source,timestamp,latitude,longitude\n{SOURCE},2026-02-14 23:00:00,1.5,12", "may be cut short"),
    ],
)
def test_other_files_are_refused_untouched(track, path, api, caplog, before, cause):
    path.write_bytes(before.encode())
    assert track("--count", "3") == 1
    assert (path.read_bytes().decode(), len(api.log)) == (before, 1)
    assert cause in caplog.text


def test_a_restarted_practice_api_adds_no_repeats_to_a_long_log(track, path):
    times = pd.date_range("2026-02-15", periods=5000, freq="10s")
    path.write_bytes("".join([f"{HEADER}\n", *(f"{time},1,2,{SOURCE}\n" for time in times)]).encode())
    assert track("--count", "4") == 0
    added = pd.read_csv(path)["timestamp"][5000:]
    assert added.tolist() == ["2026-02-15 00:00:05", "2026-02-15 00:00:15"]


def test_a_half_written_row_does_not_make_its_time_a_repeat(iss, path):
    path.write_bytes(f"{HEADER}\n{OLD}\n{NEW[:22]}".encode())
    assert iss.load(iss.transform(RECORD), path) == 1
    assert path.read_bytes().decode() == f"{HEADER}\n{OLD}\n{NEW}\n"


def test_a_live_service_is_asked_once_a_second_and_not_mixed_with_practice(track, path, plain_server, waits):
    plain_server.answer = RECORD
    assert track("--count", "3", url=plain_server.url) == 0
    assert waits == [1, 1]
    assert track() == 1
    assert pd.read_csv(path)["source"].tolist() == ["127.0.0.1"]


def test_two_trackers_given_the_same_positions_add_each_once(start, path, api):
    api.serve("iss", [RECORD | {"timestamp": 1771113600 + number // 2} for number in range(120)])
    trackers = [start("iss.py", api.url("iss"), path, "--count", 60, "--interval", 0) for _ in range(2)]
    assert ["ERROR" in tracker.communicate()[0] for tracker in trackers] == [False, False]
    assert sorted(pd.read_csv(path)["timestamp"]) == [f"2026-02-15 00:00:{second:02}" for second in range(60)]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_cleanly_and_both_logs_agree(start, path, api):
    # A test run in the background ignores Ctrl-C, and so would its children.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    tracker = start("iss.py", api.url("iss"), path, "--count", 0, "--interval", 0.01)
    signal.signal(signal.SIGINT, usual)
    console = [tracker.stdout.readline() for _ in range(3)]
    tracker.send_signal(signal.SIGINT)
    assert "Stopped by Ctrl-C" in tracker.communicate()[0]
    assert tracker.returncode == 0
    assert path.with_name("positions.csv.log").read_text(encoding="utf-8").startswith(console[0])
    assert len(pd.read_csv(path)) >= 3 and set(pd.read_csv(path)["source"]) == {SOURCE}
