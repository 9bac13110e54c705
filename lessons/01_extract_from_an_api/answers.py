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


# %% diagnose: gave_up_early
def diagnose(url, seconds):
    try:
        return "ok" if requests.get(url, timeout=0.5).ok else "error"
    except requests.Timeout:
        return "slow"
    except requests.RequestException:
        return "unreachable"


# %% diagnose: other_word
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=seconds).raise_for_status()
    except requests.RequestException:
        return "error"
    except requests.Timeout:
        return "slow"
    return "ok"


# %% diagnose: not_caught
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


# %% first_pages: last_page
def first_pages(records):
    return [record["web_pages"][-1] for record in records]


# %% first_pages: domains
def first_pages(records):
    return [record["domains"][0] for record in records]


# %% first_pages: last_record_only
def first_pages(records):
    pages = []
    for record in records:
        pages = [record["web_pages"][0]]
    return pages


# %% first_pages: wrong
def first_pages(records):
    return [record["web_pages"].pop(0) for record in records]


# %% search: first_only
def search(url, country, name):
    records = requests.get(url, params={"country": country, "name": name}).json()
    return records[0]["name"]


# %% search: namesakes_lost
def search(url, country, name):
    records = requests.get(url, params={"country": country, "name": name}).json()
    return list({record["name"] for record in records})


# %% owner_of: whole_record
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status()
    records = response.json()
    return records[0] if records else None


# %% owner_of: not_none
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status()
    records = response.json()
    return records[0]["name"] if records else "None"


# %% owner_of: other_error
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    if not response.ok:
        raise ValueError(response.text)
    records = response.json()
    return records[0]["name"] if records else None


# %% diagnose: no_timeout
def diagnose(url, seconds):
    try:
        requests.get(url).raise_for_status()
    except requests.Timeout:
        return "slow"
    except requests.ConnectionError:
        return "unreachable"
    except requests.HTTPError:
        return "error"
    return "ok"


# %% diagnose: no_timeout
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=2).raise_for_status()
    except requests.Timeout:
        return "slow"
    except requests.ConnectionError:
        return "unreachable"
    except requests.HTTPError:
        return "error"
    return "ok"


# %% diagnose: status_ignored
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=seconds)
    except requests.Timeout:
        return "slow"
    except requests.ConnectionError:
        return "unreachable"
    except requests.HTTPError:
        return "error"
    return "ok"


# %% diagnose: only_200
def diagnose(url, seconds):
    try:
        if requests.get(url, timeout=seconds).status_code != 200:
            return "error"
    except requests.Timeout:
        return "slow"
    except requests.ConnectionError:
        return "unreachable"
    except requests.HTTPError:
        return "error"
    return "ok"


# %% survey: error_counted
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: failure_as_zero
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
            counts[country] = 0
    return counts, failed


# %% survey: none_as_failure
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not body or not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: stops_early
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
            break
    return counts, failed


# %% survey: fault_escapes
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.HTTPError, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: value_error_escapes
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except requests.RequestException:
            failed.append(country)
    return counts, failed


# %% survey: all_failed
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = request.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except Exception:
            failed.append(country)
    return counts, failed


# %% survey: no_timeout
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country})
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: gave_up_early
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=0.4)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: returns_in_loop
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
        return counts, failed


# %% survey: swapped
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return failed, counts


# %% survey: failure_forgotten
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            continue
    return counts, failed


# %% survey: previous_answer
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
        counts[country] = len(body)
    return counts, failed


# %% survey: status_ignored
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% survey: asks_again
def survey(url, countries, seconds):
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            if not response.ok:
                response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
            if not isinstance(body, list):
                raise ValueError(body)
            counts[country] = len(body)
        except (requests.RequestException, ValueError):
            failed.append(country)
    return counts, failed


# %% first_pages: single_characters
def first_pages(records):
    out = []
    for r in records:
        out += r["web_pages"][0]
    return out


# %% search: no_json
def search(url, country, name):
    response = requests.get(url, params={"country": country, "name": name})
    return [r["name"] for r in response]


# %% search: no_conditions
def search(url, country, name):
    return [u["name"] for u in requests.get(url, data={"name": name, "country": country}).json()]


# %% search: encoded_twice
def search(url, country, name):
    return [u["name"] for u in requests.get(url, params={"name": name.replace("&", "%26"), "country": country}).json()]


# %% diagnose: other_word
def diagnose(url, seconds):
    try:
        requests.get(url, timeout=seconds).raise_for_status()
    except requests.Timeout:
        return "slow"
    except ConnectionError:
        return "unreachable"
    except requests.RequestException:
        return "error"
    return "ok"


# %% survey: same_question
def survey(url, countries, seconds):
    counts, failed = {}, []
    for c in countries:
        try:
            r = requests.get(url, params={"country": country}, timeout=seconds)
            r.raise_for_status()
            b = r.json()
            if not isinstance(b, list):
                raise ValueError(b)
            counts[c] = len(b)
        except (requests.RequestException, ValueError):
            failed.append(c)
    return counts, failed


# %% owner_of: no_json
def owner_of(url, domain):
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status()
    return response[0]["name"]
