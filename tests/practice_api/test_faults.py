import pytest
import requests

from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api import Refusal, json_response


def get(api, service="schools", timeout=10, **params):
    return requests.get(api.url(service), params=params, timeout=timeout)


def ids(api, page):
    return [row["id"] for row in get(api, page=page, perPage=3).json()["dataSekolah"]]


def test_faults_take_their_turn_and_are_logged(api):
    api.fail(500, times=2, after=1)
    api.fail(404, times=0)
    api.fail(429, after=1, retry_after=7)
    answers = [get(api, page=page) for page in range(1, 7)]
    assert [answer.status_code for answer in answers] == [200, 500, 500, 200, 429, 200]
    assert answers[4].headers["Retry-After"] == "7" and "Retry-After" not in answers[1].headers
    assert [entry.fault for entry in api.log] == [None, 500, 500, None, 429, None]
    assert (api.log[4].path, api.log[4].params, api.log[4].status) == ("/sekolah", {"page": "5"}, 429)
    assert api.faults == []


def test_a_fault_for_one_service_lasts_until_healed(api):
    api.fail(503, times=None, service="iss")
    assert [get(api, name).status_code for name in ("iss", "schools", "iss")] == [503, 200, 503]
    assert get(api, "iss").json() == {"message": "error", "reason": "Service temporarily unavailable"}
    api.heal()
    assert get(api, "iss").status_code == 200


def test_a_hang_holds_up_only_its_own_request(api):
    api.fail("hang", seconds=3600)
    with pytest.raises(requests.ReadTimeout):
        get(api, timeout=0.1)
    api.fail("hang", seconds=0.01)
    assert len(ids(api, 1)) == 3


def test_cut_off(api):
    api.fail("cut_off")
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        get(api)


def test_errors_under_200(api):
    api.fail("html")
    api.fail("error_object", message="Quota used")
    page, error = get(api), get(api)
    assert (page.status_code, error.status_code) == (200, 200)
    assert page.text.startswith("<!DOCTYPE html>") and page.headers["Content-Type"].startswith("text/html")
    assert error.json() == {"creator": "ETL Workbook", "status": "failed", "message": "Quota used"}


def test_empty_keeps_the_envelope(api):
    api.fail("empty", times=None)
    page = get(api).json()
    assert (page["dataSekolah"], page["total_data"]) == ([], 5000)
    assert (get(api, "universities").json(), get(api, "iss").json()) == ([], {})


def test_duplicates(api):
    once = get(api, "universities", country="Namibia").json()
    api.fail("duplicates")
    assert get(api, "universities", country="Namibia").json() == once + once != []


def test_rename_field_reaches_nested_keys_and_leaves_values_and_data(api):
    api.serve("universities", [{"name": "name", "campus": [{"name": "x"}]}])
    api.fail("rename_field", old="name", new="title")
    assert get(api, "universities").json() == [{"title": "name", "campus": [{"title": "x"}]}]
    assert "name" in get(api, "universities").json()[0]


def test_repeat_page_waits_for_a_page_to_repeat(api):
    api.fail("repeat_page", times=2)
    first, second, third, fourth = (ids(api, page) for page in (1, 2, 3, 4))
    assert first == second == third != fourth


def test_frozen_repeats_a_timestamp_while_time_goes_on(api):
    start = api.clock.now
    api.fail("frozen", times=2, after=2)
    assert [get(api, "iss").json()["timestamp"] - start for _ in range(5)] == [0, 5, 5, 5, 20]


@pytest.mark.parametrize(("by", "second_page"), [(1, slice(2, 5)), (-1, slice(4, 7))])
def test_shift_pages_repeats_or_skips_a_row(api, by, second_page):
    before = [row["id"] for row in api.records("schools")]
    api.fail("shift_pages", after=1, by=by)
    assert (ids(api, 1), ids(api, 2)) == (before[:3], before[second_page])
    assert len({row["id"] for row in api.records("schools")}) == get(api).json()["total_data"] == 5000 + by


def test_shift_pages_in_v5(api):
    api.fail("shift_pages", by=2)
    page = requests.get(api.url("countries_v5"), headers={"Authorization": f"Bearer {api.key}"}, timeout=10).json()
    assert [row["codes"]["alpha_3"] for row in page["data"]["objects"][:3]] == ["XAB", "XAC", "ABW"]


def test_retired_strikes_only_the_old_countries_service(api):
    api.fail("retired", times=None)
    answer = get(api, "countries", fields="name")
    assert [step.status_code for step in (*answer.history, answer)] == [301, 200]
    assert answer.json()["success"] is False and "deprecated" in answer.json()["errors"][0]["message"]
    assert len(ids(api, 1)) == 3


def test_a_mounted_service_has_faults_and_a_log(api):
    def books(request):
        if "forbid" in request.params:
            raise Refusal(403, "No")
        return json_response({"errors": [], "books": [{"id": 6 // request.number("n", 1)}]})

    api.mount("/books", books)
    api.fail("duplicates")
    assert get(api, "/books", n=2).json() == {"errors": [], "books": [{"id": 3}, {"id": 3}]}
    for params in ({"n": "x"}, {"forbid": 1}, {"n": 0}):
        get(api, "/books", **params)
    assert [entry.status for entry in api.log] == [200, 400, 403, 500]


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("hnag", {}, "No fault is called 'hnag'.*hang"),
        (200, {}, "400 to 599"),
        ("hang", {"second": 1}, "no option 'second'.*seconds"),
        ("hang", {"seconds": "1"}, "seconds= to be a number"),
        ("rename_field", {"old": "a"}, "needs new="),
        (429, {"retry_after": "1\r\nX: y"}, "retry_after="),
        (500, {"times": -1}, "0 or more"),
        (500, {"service": "school"}, "no service 'school'.*schools"),
    ],
)
def test_a_mistaken_fault_is_refused_at_once(api, kind, options, message):
    with pytest.raises(WorkbookError, match=message):
        api.fail(kind, **options)
    assert api.faults == []
