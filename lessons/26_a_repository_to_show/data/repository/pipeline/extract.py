"""Fetch the whole list, or raise."""

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

RULES = Retry(total=3, status_forcelist=[429, 500, 502, 503, 504], backoff_factor=1, raise_on_status=False)


def extract(url: str) -> list[dict]:
    with requests.Session() as session:
        session.mount(url, HTTPAdapter(max_retries=RULES))
        response = session.get(url, timeout=60)
    response.raise_for_status()
    records = response.json()
    if not isinstance(records, list) or not records:
        raise ValueError(f"Expected a list of universities, but got: {response.text[:200]}")
    return records
