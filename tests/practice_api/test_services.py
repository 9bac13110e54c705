import json
from collections import Counter

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from etl_workbook.errors import WorkbookError
from etl_workbook.paths import DATA
from etl_workbook.practice_api import PracticeApi
from etl_workbook.services import PATHS

PARAMETERS = ["limit", "offset", "page", "perPage", "name", "fields", "response_fields", "_bad", "_seed", "_locale"]


def get(api, service, **params):
    return requests.get(api.url(service), params=params, headers={"Authorization": f"Bearer {api.key}"}, timeout=10)


def test_universities_have_the_real_services_traits(api):
    rows = get(api, "universities").json()
    assert rows == json.loads((DATA / "universities.json").read_bytes())
    assert len({(row["name"], row["domains"][0]) for row in rows}) == len(rows) > len({row["name"] for row in rows})
    assert 0.8 < sum(row["state-province"] is None for row in rows) / len(rows) < 0.97
    for field in ("domains", "web_pages"):
        assert 0.01 < sum(len(row[field]) > 1 for row in rows) / len(rows) < 0.06
    by_domain = {row["domains"][0]: row for row in rows}
    assert by_domain["virginia.edu"]["state-province"] == "Virginia"
    assert by_domain["wvu.edu"]["state-province"] == "West Virginia"
    assert by_domain["gwu.edu"]["state-province"] is None  # George Washington University
    assert "monash.edu" not in by_domain
    assert not [row for row in rows if "&amp;" in row["name"] or not row["name"].isprintable()]


def test_a_join_on_the_name_loses_universities_and_one_on_the_code_loses_none(api):
    countries, rows = api.records("countries"), api.records("universities")
    names = {country["name"]["common"] for country in countries}
    assert sum(row["country"] not in names for row in rows) == 1111
    assert {row["alpha_two_code"] for row in rows} <= {country["cca2"] for country in countries}


def test_university_filters(api):
    def domains(**params):
        return [row["domains"][0] for row in get(api, "universities", **params).json()]

    assert domains(country="nAMIBIA") == ["nust.na", "unam.na"]
    assert len(domains(country="United States")) == 1860
    assert domains(country="Namib") == domains(country="Namibia", offset=2) == domains(name="amibia") == []
    assert domains(country="Namibia", name="scien") == domains(country="Namibia", limit=1) == ["nust.na"]
    assert domains(name="university of namib") == domains(country="Namibia", offset=1, limit=5) == ["unam.na"]
    assert domains(domain="mit.edu") == ["mit.edu"]
    assert domains(domain="mit.edu", country="Namibia") == ["nust.na", "unam.na"]


def test_countries_need_one_to_ten_fields_and_drop_unknown_ones(api):
    assert get(api, "countries").json() == {"message": "'fields' query not specified", "status": 400}
    assert get(api, "countries", fields=",".join("abcdefghijk")).status_code == 400
    rows = get(api, "countries", fields="cca3,ccn3,capital,population,name.common").json()
    by_code = {row.pop("cca3"): row for row in rows}
    assert len(by_code) == 250
    assert set(by_code["AFG"]) == {"ccn3", "capital", "population"}
    assert (by_code["AFG"]["ccn3"], by_code["UNK"]["ccn3"], by_code["ATA"]["capital"]) == ("004", "", [])
    assert sum(row["population"] for row in rows) > 2**32


def test_v5_needs_its_key_and_pages_through_the_same_countries(api):
    refused = requests.get(api.url("countries_v5"), timeout=10)
    assert refused.status_code == 401 and "key" in refused.json()["errors"][0]["message"]
    assert get(api, "countries_v5", limit=101).status_code == 400
    pages = [get(api, "countries_v5", offset=offset).json()["data"] for offset in range(0, 250, 25)]
    assert [page["meta"]["more"] for page in pages] == [True] * 9 + [False]
    codes = [row["codes"]["alpha_3"] for page in pages for row in page["objects"]]
    assert codes == [row["cca3"] for row in api.records("countries")]
    picked = get(api, "countries_v5", limit=1, response_fields="names.common,currencies.code,nope").json()
    assert picked["data"]["objects"] == [{"names": {"common": "Aruba"}, "currencies": [{"code": "AWG"}]}]


def test_schools_start_in_jakarta_and_cover_every_province_in_order(api):
    first = get(api, "schools", page=1, perPage=100).json()
    assert (first["status"], first["total_data"], first["page"], first["per_page"]) == ("success", 5000, 1, 100)
    assert {row["propinsi"] for row in first["dataSekolah"]} == {"Prov. D.K.I. Jakarta"}
    codes = [row["kode_prop"] for row in api.records("schools")]
    assert codes == sorted(codes) and len(set(codes)) == 34 and codes[0] == "010000  "


@pytest.mark.parametrize(
    ("count", "seed", "expected"),
    [
        (5000, 0, [27, 18, 4, 2, 1, 1, 2, 3, 10, 1]),
        (5000, 7, [27, 18, 4, 2, 1, 1, 2, 3, 10, 1]),
        pytest.param(215_372, 0, [1150, 715, 184, 10, 39, 1, 19, 141, 447, 9], marks=pytest.mark.opt_in),
    ],
)
def test_schools_are_as_dirty_as_documented(count, seed, expected):
    rows = PracticeApi(schools=count, seed=seed).records("schools")
    points = [(float(row["lintang"]), float(row["bujur"])) for row in rows if row["lintang"] is not None]
    addresses = [row["alamat_jalan"] for row in rows]
    assert [
        count - len(points),
        sum(not (-11 < lat < 6 and 95 < lon < 141) for lat, lon in points),
        points.count((0, 0)),
        sum(abs(lat) > 90 or abs(lon) > 180 for lat, lon in points),
        sum(not row["npsn"].isdigit() for row in rows),
        count - len({row["npsn"] for row in rows}),
        sum(row["sekolah"] != row["sekolah"].strip() for row in rows),
        addresses.count("-"),
        sum(address != address.strip() for address in addresses),
        sum(not address.isprintable() for address in addresses),
    ] == expected
    assert len({row["id"] for row in rows}) == count
    assert len({row["bentuk"] for row in rows}) == 8
    assert Counter(row["status"] for row in rows)["S"] == round(48_955 * count / 215_372)
    assert any(str(row["lintang"]).startswith("-.") for row in rows)


@given(count=st.integers(0, 300), size=st.integers(50, 400))
def test_pages_of_any_size_add_up_to_every_school(count, size):
    with PracticeApi(schools=count) as api:
        pages = [get(api, "schools", page=n, perPage=size).json()["dataSekolah"] for n in range(1, count // size + 3)]
        assert sum(pages, []) == api.records("schools")
        assert sum(map(len, pages)) == count and pages[-1] == []


def test_next_day_changes_the_data_repeatably_and_for_one_api_only(api):
    before = {row["id"]: row for row in api.records("schools")}
    countries, start = api.records("countries_v5"), api.clock.now
    api.next_day()
    after = {row["id"]: row for row in get(api, "schools", perPage=9999).json()["dataSekolah"]}
    assert (len(after.keys() - before), len(before.keys() - after)) == (20, 10)
    assert sum(before[key] != after[key] for key in before.keys() & after) == 50
    assert sum(old != new for old, new in zip(countries, api.records("countries_v5"), strict=True)) == 12
    assert api.clock.now == start + 86_400
    other = PracticeApi()
    assert (other.records("schools"), other.records("countries_v5")) == (list(before.values()), countries)
    other.next_day()
    assert other.records("schools") == list(after.values())
    assert PracticeApi(seed=1).records("schools")[0]["id"] not in before


def test_served_records_are_copied_both_ways(api):
    api.records("universities")[0]["domains"].clear()
    assert get(api, "universities", limit=1).json()[0]["domains"]
    mine = [{"name": "A\x00", "country": None}, {"name": "B", "country": "Peru"}]
    api.serve("universities", mine)
    mine[1]["name"] = "changed"
    assert get(api, "universities", country="peru").json() == [{"name": "B", "country": "Peru"}]
    assert get(api, "universities").json()[0] == mine[0]
    with pytest.raises(WorkbookError, match="JSON values only"):
        api.serve("schools", [{"id": {1}}])


def test_v5_follows_served_countries_or_serves_its_own(api):
    api.serve("countries", [{"cca3": "AAA"}])
    assert get(api, "countries_v5").json()["data"]["objects"][0]["codes"]["alpha_3"] == "AAA"
    api.serve("countries_v5", [{"own": 1}])
    assert get(api, "countries_v5").json()["data"]["objects"] == [{"own": 1}]


def test_persons_are_new_each_time_unless_seeded(api):
    first, second = (get(api, "persons").json() for _ in range(2))
    assert (first["status"], first["code"], first["total"]) == ("OK", 200, 10)
    assert [row["id"] for row in second["data"]] == list(range(1, 11))
    assert not {row["email"] for row in first["data"]} & {row["email"] for row in second["data"]}
    with PracticeApi() as other:
        assert get(other, "persons", _seed=3).json() == get(api, "persons", _seed=3).json()
        assert get(other, "persons").json() == first
    women = get(api, "persons", _quantity=5000, _gender="female", _locale="fr_FR").json()["data"]
    assert len(women) == 1000 and {row["gender"] for row in women} == {"female"}
    assert all("1940" < row["birthday"] < "2008" for row in women)


def test_bad_spoils_just_that_share_of_the_same_people(api):
    good, mixed = (get(api, "persons", _quantity=80, _seed=1, _bad=bad).json()["data"] for bad in (0, 10))
    spoilt = [row for row in mixed if row not in good]
    assert len(spoilt) == 8
    assert {"2000", "0", "2999-01-01"} <= {row["birthday"] for row in spoilt}
    assert "nope" in [row.get("email") for row in spoilt] and any("lastname" not in row for row in spoilt)


def test_persons_limit_lifts_with_the_clock_or_after_retry_after(api):
    def statuses():
        return [get(api, "persons", _quantity=0).status_code for _ in range(31)]

    assert statuses() == [200] * 30 + [429]
    api.clock.advance(60)
    assert statuses() == [200] * 30 + [429]
    with requests.Session() as session:
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=requests.adapters.Retry(1)))
        assert session.get(api.url("persons"), timeout=10).status_code == 200


@given(
    service=st.sampled_from(sorted(PATHS)),
    params=st.dictionaries(
        st.sampled_from(PARAMETERS),
        st.text(max_size=8) | st.integers().map(str) | st.sampled_from(["²", "9" * 5000, "1.5", "a..b", "../x"]),
        max_size=2,
    ),
)
def test_no_query_crashes_a_service(service, params):
    with PracticeApi(schools=10) as api:
        assert get(api, service, **params).status_code in (200, 400)
