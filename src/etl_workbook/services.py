"""The public services that the workbook reads, by name."""

from urllib.parse import urlsplit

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
# The practice API answers under the same paths.
PATHS = {service: urlsplit(url).path for service, url in LIVE.items()}
