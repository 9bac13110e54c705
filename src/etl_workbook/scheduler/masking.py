"""Keep a run's passwords out of what a notebook shows. Airflow masks its logs, but not print() or XCom values."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit

SECRET_NAMES = ("SECRET", "PASSW", "PASSPHRASE", "TOKEN", "API_KEY", "APIKEY", "PRIVATE_KEY", "WEBHOOK")
SHORTEST_SECRET = 5  # as in Airflow: masking a shorter one would garble ordinary words


def secrets_in(given: Mapping[str, str]) -> list[str]:
    """The passwords of the connections, and the variables with a secret's name, longest first."""
    found = set()
    for name, value in given.items():
        if name.startswith("AIRFLOW_CONN_"):
            password = json.loads(value).get("password") if value.startswith("{") else urlsplit(value).password
            found |= {password, unquote(password), quote(password, safe=" +")} if password else set()
        elif any(word in name for word in SECRET_NAMES):
            # requests names only the path of an address that it cannot reach.
            found |= {value, urlsplit(value).path} if value.startswith("http") else {value}
    return sorted((secret for secret in found if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)


def hide(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: hide(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [hide(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, "***")
    return value
