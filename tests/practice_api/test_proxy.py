import requests

from etl_workbook.practice_api import PracticeApi


def test_requests_reach_the_practice_api_on_a_network_with_a_proxy(api, monkeypatch):
    monkeypatch.setenv("http_proxy", api.base_url)
    monkeypatch.setenv("no_proxy", "intranet.example")
    with PracticeApi() as other:
        assert requests.get(other.url("iss"), timeout=10).json()["message"] == "success"
    assert not api.log
