import os
import time

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgp4.io import fix_checksum

from etl_workbook.errors import WorkbookError
from etl_workbook.iss.celestrak import fetch_elements
from etl_workbook.iss.elements import parse_elements, read_elements

ONE = "1 25544U 98067A   26045.79523799  .00007779  00000+0  15107-3 0  9994"
TWO = "2 25544  51.6315 185.5279 0011056  98.8248 261.3993 15.48601910552787"
OLDER = """1 25544U 98067A   22283.86844078  .00016335  00000+0  29444-3 0  9995
2 25544  51.6418 123.4651 0003105 285.2032 202.0123 15.49917691363127"""
OTHER = "\n".join(fix_checksum(line.replace("25544", "48274")) for line in OLDER.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff{ONE}\r\n{TWO}\r\n",
        f"ISS (ZARYA)     \r\r\n  {ONE}  \r\r\n{TWO}\n\n",
        f"0 CSS\n{OTHER}\n0 ISS\n{ONE}\n{TWO}\n{OTHER}",
        f"{OLDER}\n{ONE}\n{TWO}\n{OLDER}",
        f"{ONE}\n{TWO}".replace(" ", "\xa0"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "iss.tle").write_bytes(text.encode())
    assert f"{read_elements(tmp_path / 'iss.tle').epoch:%F %T}" == "2026-02-14 19:05:08"


def test_the_set_nearest_the_date_is_taken():
    assert parse_elements(f"{ONE}\n{TWO}\n{OLDER}", near=pd.Timestamp("2022-10-12T00:00Z")).epoch.year == 2022


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no element set"),
        (OTHER, "no element set for the ISS"),
        ("No GP data found\r\n", "No GP data found"),
        (ONE, "line 2 is missing"),
        (f"{TWO}\n{ONE}", "line 2 is missing"),
        (f"{ONE}\n{TWO[:60]}", "60 characters"),
        (f"{' '.join(ONE.split())}\n{TWO}", "every space counts"),
        (f"{ONE}\n{TWO.replace('0011056', 'OO11056')}", "mistyped"),
        (f"{ONE}\n{TWO.replace(' 51.6315 ', '51.6315  ')}", "out of its column"),
        (f"{OLDER}\n{ONE.replace('26045', '26O45')}\n{TWO}", "mistyped"),
    ],
)
def test_bad_elements_name_the_cause(text, cause):
    with pytest.raises(WorkbookError, match=cause):
        parse_elements(text)


@given(st.sampled_from([at for at, character in enumerate(ONE + "\n" + TWO) if character.isdigit()]), st.integers(1, 9))
def test_any_changed_digit_is_noticed(at, by):
    text = f"{ONE}\n{TWO}"
    with pytest.raises(WorkbookError):
        parse_elements(f"{text[:at]}{(int(text[at]) + by) % 10}{text[at + 1 :]}")


@pytest.fixture
def hours_pass(tmp_path, monkeypatch):
    """Gives the test an empty cache, and a way to age it."""
    monkeypatch.setenv("WORKBOOK_HOME", str(tmp_path))

    def age(hours):
        for file in (tmp_path / "elements").iterdir():
            os.utime(file, (time.time(), file.stat().st_mtime - hours * 3600))

    return age


def test_downloads_are_kept_for_six_hours_and_marked_as_practice(api, hours_pass):
    fetch_elements(api.url("celestrak"))
    hours_pass(5)
    assert "practice" in fetch_elements(api.url("celestrak")).origin
    assert [request.params for request in api.log] == [{"CATNR": "25544", "FORMAT": "TLE"}]
    hours_pass(2)
    fetch_elements(api.url("celestrak"))
    assert len(api.log) == 2


def test_a_failure_to_connect_is_tried_again_at_once(api, hours_pass):
    api.close()
    with pytest.raises(WorkbookError, match="Check the connection"):
        fetch_elements(api.url("celestrak"))
    assert fetch_elements(api.start().url("celestrak")).epoch.year == 2026


@pytest.mark.parametrize(
    ("fault", "said"), [(403, "403"), (404, "404"), (503, "503"), ("html", "no element set"), ("cut_off", "No whole")]
)
def test_an_error_is_not_retried_even_by_the_next_run(api, hours_pass, fault, said):
    api.fail(fault)
    for _ in range(2):
        with pytest.raises(WorkbookError, match=f"{said}.*2 hours.*--tle"):
            fetch_elements(api.url("celestrak"))
    assert len(api.log) == 1
    hours_pass(3)
    assert fetch_elements(api.url("celestrak")).epoch.year == 2026


@pytest.mark.parametrize("fault", [403, 503, "html", "empty", "cut_off"])
def test_a_failed_download_leaves_the_earlier_elements_in_use(api, hours_pass, caplog, fault):
    earlier = fetch_elements(api.url("celestrak"))
    hours_pass(7)
    api.fail(fault)
    assert fetch_elements(api.url("celestrak")).epoch == earlier.epoch
    assert "downloaded earlier" in caplog.text


def test_one_address_never_answers_for_another(api, hours_pass):
    fetch_elements(api.url("celestrak"))
    with pytest.raises(WorkbookError, match="No GP data found"):
        fetch_elements(api.url("celestrak") + "?CATNR=1&FORMAT=TLE")
