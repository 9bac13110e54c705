"""The public services that the workbook reads, by name."""

import os
from urllib.parse import urlsplit

from etl_workbook.errors import WorkbookError

LIVE = {
    "universities": "http://universities.hipolabs.com/search",
    "countries": "https://restcountries.com/v3.1/all",
    "countries_v5": "https://api.restcountries.com/countries/v5",
    "schools": "https://api-sekolah-indonesia.vercel.app/sekolah",
    "persons": "https://fakerapi.it/api/v1/persons",
    "iss": "http://api.open-notify.org/iss-now.json",
    "wheretheiss": "https://api.wheretheiss.at/v1/satellites/25544",
    "celestrak": "https://celestrak.org/NORAD/elements/gp.php",
}
# REST Countries has retired v3.1, but its repository has the records that it served. A commit's file cannot change.
COUNTRIES_FILE = (
    "https://raw.githubusercontent.com/restcountries/restcountries/"
    "aac0ff5f91e1457710aeec2c18ea8b1b29c95843/src/main/resources/countriesV3.1.json"
)
# The practice API answers under the same paths.
PATHS = {service: urlsplit(url).path for service, url in LIVE.items()}
KEY_VARIABLES = {"countries_v5": "RESTCOUNTRIES_API_KEY"}
LOOPBACK = {"127.0.0.1", "::1", "localhost"}


def is_loopback(url: str) -> bool:
    return _server(url)[1] in LOOPBACK


def may_receive_key(url: str, own_service: str) -> bool:
    """The one rule for API keys: a key goes to its own service over HTTPS, or to this computer."""
    return is_loopback(url) or (_server(url)[0] == "https" and _server(url) == _server(own_service))


def key_for(service: str, url: str) -> str | None:
    """The user's key for a service, if they have set one. An address that may not be sent it is refused."""
    key = os.environ.get(KEY_VARIABLES[service], "").strip() if service in KEY_VARIABLES else ""
    if key and not may_receive_key(url, LIVE[service]):
        raise WorkbookError(
            f"The key in {KEY_VARIABLES[service]} is sent only to {LIVE[service]} or to this computer, "
            "so nothing was asked. To read another server, remove that environment variable first."
        )
    return key or None


def required_key(service: str, url: str) -> str | None:
    """Like `key_for`, but the live service is not asked without one."""
    key = key_for(service, url)
    if not key and _server(url) == _server(LIVE[service]):
        variable = KEY_VARIABLES[service]
        raise WorkbookError(f"The live service needs a key. Get a free one at restcountries.com and set {variable}.")
    return key


def _server(url: str) -> tuple[str, str | None, int | None]:
    """Scheme, host and port. An address that libraries read in different ways, as with a backslash, has no host."""
    try:
        parts = urlsplit(url)
        return parts.scheme, None if "\\" in parts.netloc else parts.hostname, parts.port or 443
    except ValueError:
        return "", None, None
