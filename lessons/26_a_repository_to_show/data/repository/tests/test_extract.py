import pytest
import requests

from pipeline.extract import extract


def test_a_busy_server_is_asked_again(web):
    web.answers = [(503, {}), (200, [{"name": "Avon College"}])]
    assert extract(web.url) == [{"name": "Avon College"}]


def test_an_error_status_raises(web):
    web.answers = [(404, [{"name": "Not found"}])]
    with pytest.raises(requests.HTTPError):
        extract(web.url)


@pytest.mark.parametrize("body", [[], {"error": "Try later"}])
def test_a_200_without_records_raises(web, body):
    web.answers = [(200, body)]
    with pytest.raises(ValueError, match="Expected a list"):
        extract(web.url)
