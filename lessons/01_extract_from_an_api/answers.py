# %% first_pages: right
def first_pages(records):
    pages = []
    for record in records:
        pages.append(record["web_pages"][0])
    return pages


# %% first_pages: whole_lists
def first_pages(records):
    return [record["web_pages"] for record in records]


# %% first_pages: returns_in_loop
def first_pages(records):
    for record in records:
        return record["web_pages"][0]


# %% first_pages: every_page
def first_pages(records):
    return [page for record in records for page in record["web_pages"]]


# %% first_pages: wrong
def first_pages(records):
    return [record["web_pages"][0] for record in universities]


# %% search: right
def search(url, country, name):
    records = requests.get(url, dict(name=name, country=country), timeout=5).json()
    return sorted(record["name"] for record in records)


# %% search: glued_url
def search(url, country, name):
    return [record["name"] for record in requests.get(f"{url}?country={country}&name={name}").json()]


# %% search: one_condition
def search(url, country, name):
    return [record["name"] for record in requests.get(url, params={"name": name}).json()]


# %% search: whole_records
def search(url, country, name):
    return requests.get(url, params={"country": country, "name": name}).json()


# %% owner_of: right
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain}, timeout=10)
    if response.status_code >= 400:
        raise requests.HTTPError(response.text)
    for record in response.json():
        return record["name"]


# %% owner_of: status_ignored
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status
    return response.json()[0]["name"] if response.json() else None


# %% owner_of: no_match_crashes
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status()
    return response.json()[0]["name"]


# %% owner_of: error_becomes_none
def owner_of(url, domain):
    try:
        response = requests.get(url, params={"domain": domain})
        response.raise_for_status()
        return response.json()[0]["name"]
    except Exception:
        return None


# %% diagnose: right
def diagnose(url, seconds):
    try:
        return "ok" if requests.get(url, timeout=seconds).ok else "error"
    except requests.Timeout:
        return "slow"
    except requests.RequestException:
        return "unreachable"


# %% diagnose: wrong
def diagnose(url, seconds):
    try:
        return "ok" if requests.get(url, timeout=0.5).ok else "error"
    except requests.Timeout:
        return "slow"
    except requests.RequestException:
        return "unreachable"


# %% diagnose: no_timeout
def diagnose(url, seconds):
    try:
        return "ok" if requests.get(url).ok else "error"
    except requests.Timeout:
        return "slow"


# %% diagnose: status_ignored
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=seconds)
    except requests.HTTPError:
        return "error"
    return "ok"


# %% diagnose: parent_first
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=seconds).raise_for_status()
    except requests.RequestException:
        return "error"
    except requests.Timeout:
        return "slow"
    return "ok"


# %% diagnose: builtin_exception
def diagnose(url, seconds):
    try:
        return "ok" if requests.get(url, timeout=seconds).ok else "error"
    except requests.Timeout:
        return "slow"
    except ConnectionError:
        return "unreachable"


# %% survey: right
def survey(url, countries, seconds):
    counts = {}
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            assert response.ok and type(response.json()) is list
            counts[country] = len(response.json())
        except Exception:
            pass
    return counts, [country for country in countries if country not in counts]


# %% survey: error_counted
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            counts[country] = len(get_json(url, country))
        except requests.RequestException:
            failed.append(country)
    return counts, failed


# %% survey: failure_as_zero
def survey(url, countries, seconds):
    counts, failed = dict.fromkeys(countries, 0), []
    for country in countries:
        try:
            counts[country] = len(extract(url, country))
        except Exception:
            failed.append(country)
    return counts, failed


# %% survey: none_as_failure
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        if records := extract(url, country):
            counts[country] = len(records)
        else:
            failed.append(country)
    return counts, failed


# %% survey: stops_early
def survey(url, countries, seconds):
    counts, failed = {}, []
    try:
        for country in countries:
            counts[country] = len(extract(url, country))
    except Exception:
        failed.append(country)
    return counts, failed


# %% survey: fault_escapes
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            counts[country] = len(extract(url, country))
        except requests.HTTPError:
            failed.append(country)
    return counts, failed


# %% survey: value_error_escapes
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            counts[country] = len(extract(url, country))
        except requests.RequestException:
            failed.append(country)
    return counts, failed


# %% survey: bug_hidden
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            counts[country] = len(extrct(url, country))
        except Exception:
            failed.append(country)
    return counts, failed


# %% survey: no_timeout
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            counts[country] = len(extract(url, country))
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed
