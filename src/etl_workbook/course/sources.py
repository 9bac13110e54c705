"""Where a lesson's data comes from."""

from etl_workbook import services
from etl_workbook.errors import WorkbookError
from etl_workbook.practice_api import PracticeApi

BACK_TO_PRACTICE = 'Set source = "practice" to carry on offline.'
# The smallest question that each service will answer.
PROBES = {
    "universities": {"country": "Iceland"},
    "countries": {"fields": "cca3"},
    "countries_v5": {"limit": "1"},
    "schools": {"page": "1", "perPage": "1"},
    "persons": {"_quantity": "1"},
    "celestrak": {"CATNR": "25544", "FORMAT": "TLE"},
}

_ports_used = [0]  # by this kernel's practice APIs. 0 means any


def at_the_same_port(api: PracticeApi) -> PracticeApi:
    """Start it where the last one was, so that an address in a variable outlives a second run of the set-up cell."""
    try:
        api.port = api.port or _ports_used[-1]
        api.start()
    except WorkbookError:  # another program has taken the port
        api.port = 0
        api.start()
    _ports_used.append(api.port)
    return api


def outside_url(source: str, service: str) -> str:
    if source != "live":
        return source + services.PATHS[service]
    return services.COUNTRIES_FILE if service == "countries" else services.LIVE[service]


def origin_of(source: str, lessons_services: list[str]) -> str:
    """Whether the lesson's data will be "practice" or "live". An address may well lead to a practice API."""
    if source == "practice":
        return source
    made_up = [_is_made_up(source, service) for service in lessons_services]
    return "practice" if made_up and all(made_up) else "live"


def _is_made_up(source: str, service: str) -> bool:
    """Ask it now, so that a service that is down is named at the start, and not by a traceback halfway through."""
    import requests  # here, so that a lesson on the practice API starts without waiting for it

    url = outside_url(source, service)
    key = services.key_for(service, url)  # a refusal here stops the lesson before its own cells can send the key
    try:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        response = requests.get(url, params=PROBES.get(service), headers=headers, timeout=15)
        response.raise_for_status()
        answer = response.json() if service != "celestrak" else None
    except requests.Timeout:
        problem = "did not answer within 15 seconds"
    except requests.HTTPError:
        problem = f"answered with status {response.status_code}"
        if service == "countries_v5" and response.status_code == 401:
            problem += ": put your key in the environment variable RESTCOUNTRIES_API_KEY"
    except requests.JSONDecodeError:
        problem = "answered with something that is not JSON"
    except requests.RequestException:
        problem = "cannot be reached: it is down, or this computer is offline"
    else:
        if not (isinstance(answer, dict) and answer.get("success") is False):
            return "X-Practice-Api" in response.headers
        problem = f"answered with an error, {answer.get('errors')}"
    raise WorkbookError(f"The {service} API at {url} {problem}. {BACK_TO_PRACTICE}")
