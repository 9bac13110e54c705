# %% page_count: right
def page_count(total, size):
    return len(range(0, total, size))


# %% page_count: rounded_down
def page_count(total, size):
    return total // size


# %% page_count: always_one_more
def page_count(total, size):
    return total // size + 1


# %% page_count: fraction
def page_count(total, size):
    return total / size


# %% page_count: rounded_to_nearest
def page_count(total, size):
    return round(total / size)


# %% page_count: page_for_nothing
def page_count(total, size):
    return max(1, (total + size - 1) // size)


# %% page_count: adds_remainder
def page_count(total, size):
    return total // size + total % size


# %% all_universities: right
def all_universities(url, size):
    records, offset = [], 0
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        records += response.json()
        if len(response.json()) < size:
            return records
        offset += size


# %% all_universities: page_numbers
def all_universities(url, size):
    return get_pages(url, size)


# %% all_universities: offset_counts_pages
def all_universities(url, size):
    records, offset = [], 0
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        records += response.json()
        if len(response.json()) < size:
            return records
        offset += 1


# %% all_universities: first_skipped
def all_universities(url, size):
    records, offset = [], 1
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        records += response.json()
        if len(response.json()) < size:
            return records
        offset += size


# %% all_universities: list_of_pages
def all_universities(url, size):
    records, offset = [], 0
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        records.append(response.json())
        if len(response.json()) < size:
            return records
        offset += size


# %% all_universities: list_of_pages
def all_universities(url, size):
    pages = []
    while True:
        response = requests.get(url, params={"offset": len(pages), "limit": size}, timeout=5)
        response.raise_for_status()
        if not response.json():
            return pages
        pages.append(response.json())


# %% all_universities: last_page_lost
def all_universities(url, size):
    records, offset = [], 0
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        if len(response.json()) < size:
            return records
        offset += size
        records += response.json()


# %% all_universities: status_ignored
def all_universities(url, size):
    records, offset = [], 0
    while True:
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        records += response.json()
        if len(response.json()) < size:
            return records
        offset += size


# %% all_universities: status_ignored
def all_universities(url, size):
    records = []
    for page in range(1000):
        found = requests.get(url, params={"offset": page * size, "limit": size}, timeout=5).json()
        if not found:
            return records
        records += found


# %% all_universities: offset_stuck
def all_universities(url, size):
    records = []
    for _ in range(1000):
        response = requests.get(url, params={"offset": 0, "limit": size}, timeout=30)
        response.raise_for_status()
        page = response.json()
        if not page:
            return records
        records.extend(page)
    raise ValueError("There was no end in sight after 1,000 pages.")


# %% all_universities: one_page
def all_universities(url, size):
    records = []
    for _ in range(1000):
        response = requests.get(url, params={"offset": len(records), "limit": size}, timeout=30)
        response.raise_for_status()
        page = response.json()
        if not page:
            return records
        return page
    raise ValueError("There was no end in sight after 1,000 pages.")


# %% all_universities: limit_too_low
def all_universities(url, size):
    records = []
    for _ in range(50):
        response = requests.get(url, params={"offset": len(records), "limit": size}, timeout=30)
        response.raise_for_status()
        page = response.json()
        if not page:
            return records
        records.extend(page)
    raise ValueError("There was no end in sight after 50 pages.")


# %% all_universities: stops_silently
def all_universities(url, size):
    records = []
    for _ in range(1000):
        response = requests.get(url, params={"offset": len(records), "limit": size}, timeout=30)
        response.raise_for_status()
        page = response.json()
        if not page:
            return records
        records.extend(page)
    return records


# %% all_universities: stops_silently
def all_universities(url, size):
    records = []
    for offset in range(0, 10_000, size):
        response = requests.get(url, params={"offset": offset, "limit": size}, timeout=5)
        response.raise_for_status()
        if not response.json():
            break
        records += response.json()
    return records


# %% first_bad_page: right
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids) or body["total_data"] != bodies[0]["total_data"]:
            return index + 1
        seen += ids


# %% first_bad_page: counts_from_zero
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids) or body["total_data"] != bodies[0]["total_data"]:
            return index
        seen += ids


# %% first_bad_page: trusts_page_field
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids) or body["total_data"] != bodies[0]["total_data"]:
            return body["page"]
        seen += ids


# %% first_bad_page: neighbour_only
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids) or body["total_data"] != bodies[0]["total_data"]:
            return index + 1
        seen = ids


# %% first_bad_page: whole_pages_only
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if all(one in seen for one in ids) or body["total_data"] != bodies[0]["total_data"]:
            return index + 1
        seen += ids


# %% first_bad_page: total_ignored
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids):
            return index + 1
        seen += ids


# %% first_bad_page: shrinking_only
def first_bad_page(bodies):
    seen = []
    for index, body in enumerate(bodies):
        ids = [record["id"] for record in body["dataSekolah"]]
        if any(one in seen for one in ids) or body["total_data"] < bodies[0]["total_data"]:
            return index + 1
        seen += ids


# %% first_bad_page: always_first
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        seen.update(ids)
        if ids & seen or body["total_data"] != bodies[0]["total_data"]:
            return position
    return None


# %% first_bad_page: never_finds
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if ids & seen or body["total_data"] != bodies[0]["total_data"]:
            return position
        seen.update(ids)
        return None


# %% first_bad_page: ids_ignored
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if body["total_data"] != bodies[0]["total_data"]:
            return position
        seen.update(ids)
    return None


# %% first_bad_page: whole_records
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {str(record) for record in body["dataSekolah"]}
        if ids & seen or body["total_data"] != bodies[0]["total_data"]:
            return position
        seen.update(ids)
    return None


# %% first_bad_page: repeat_within_page
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if len(ids | seen) < len(seen) + len(body["dataSekolah"]) or body["total_data"] != bodies[0]["total_data"]:
            return position
        seen.update(ids)
    return None


# %% first_bad_page: ids_first
def first_bad_page(bodies):
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if ids & seen:
            return position
        seen.update(ids)
    changed = [n for n, body in enumerate(bodies, start=1) if body["total_data"] != bodies[0]["total_data"]]
    return changed[0] if changed else None


# %% first_bad_page: totals_first
def first_bad_page(bodies):
    for position, body in enumerate(bodies, start=1):
        if body["total_data"] != bodies[0]["total_data"]:
            return position
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if ids & seen:
            return position
        seen.update(ids)
    return None


# %% next_wait: right
def next_wait(status, headers, attempt):
    if status in WORTH_RETRYING:
        try:
            asked = int(headers["Retry-After"])
        except (KeyError, ValueError):
            return min(60, 2**attempt / 2)
        return None if asked > 60 else asked


# %% next_wait: retries_everything
def next_wait(status, headers, attempt):
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: retries_any_5xx
def next_wait(status, headers, attempt):
    if status < 500 and status != 429:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: header_before_status
def next_wait(status, headers, attempt):
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    if status not in WORTH_RETRYING:
        return None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: starts_at_two
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2**attempt, 60)


# %% next_wait: not_doubled
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(attempt, 60)


# %% next_wait: no_ceiling
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return 2 ** (attempt - 1)


# %% next_wait: gives_up_backing_off
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return 2 ** (attempt - 1) if attempt < 7 else None


# %% next_wait: header_ignored
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry_After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: only_for_429
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if status == 429 and asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(60, 2 ** (attempt - 1))


# %% next_wait: longer_of_two
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return max(int(asked), 2 ** (attempt - 1)) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: zero_as_absent
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit() and int(asked):
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: header_as_text
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return asked if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: text_compared
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if asked <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: date_crashes
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked:
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: gives_up_at_date
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked:
        return int(asked) if asked.isdigit() and int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: comes_back_early
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return min(int(asked), 60)
    return min(2 ** (attempt - 1), 60)


# %% next_wait: waits_too_long
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked)
    return min(2 ** (attempt - 1), 60)


# %% next_wait: no_header
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: no_header
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers["Retry-After"]
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: gives_up_at_sixty
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) < 60 else None
    return min(2 ** (attempt - 1), 60)


# %% next_wait: caret
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    h = headers.get("Retry-After", "")
    if h.isdigit():
        return int(h) if int(h) <= 60 else None
    return min(60, 2 ^ (attempt - 1))


# %% next_wait: absent_as_zero
def next_wait(status, headers, attempt):
    if status not in WORTH_RETRYING:
        return None
    h = headers.get("Retry-After", "0")
    if h.isdigit():
        return int(h) if int(h) <= 60 else None
    return min(60, 2 ** (attempt - 1))


# %% extract_schools: right
def fetch_body(url, params, first_wait, attempt=1):
    try:
        response = requests.get(url, params=params, timeout=5)
        response.raise_for_status()
        return response.json()
    except requests.RequestException as error:
        refusal = error.response if isinstance(error, requests.HTTPError) else None
        if attempt == 4 or (refusal is not None and refusal.status_code not in WORTH_RETRYING):
            raise
        asked = 0 if refusal is None else int(refusal.headers.get("Retry-After", 0))
    time.sleep(max(asked, first_wait * 2 ** (attempt - 1)))
    return fetch_body(url, params, first_wait, attempt + 1)


def read_bodies(url, size, first_wait, get=fetch_body):
    bodies = [get(url, {"page": 1, "perPage": size}, first_wait)]
    while len(bodies) * size < bodies[0]["total_data"]:
        bodies.append(get(url, {"page": len(bodies) + 1, "perPage": size}, first_wait))
    return bodies


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: returns_bodies
def extract_schools(url, size, first_wait):
    return get_pages(url, size)


# %% extract_schools: no_retry
def extract_schools(url, size, first_wait):
    return to_frame(get_pages(url, size)).to_dict("records")


# %% extract_schools: cut_off_escapes
def extract_schools(url, size, first_wait):
    return to_frame(read_bodies(url, size, first_wait, get_patiently)).to_dict("records")


# %% extract_schools: too_many_attempts
def extract_schools(url, size, first_wait):
    try:
        return to_frame(read_bodies(url, size, first_wait)).to_dict("records")
    except requests.exceptions.ChunkedEncodingError:
        return to_frame(read_bodies(url, size, first_wait)).to_dict("records")


# %% extract_schools: retries_everything
def extract_schools(url, size, first_wait):
    try:
        return to_frame(read_bodies(url, size, first_wait)).to_dict("records")
    except Exception:
        return to_frame(read_bodies(url, size, first_wait)).to_dict("records")


# %% extract_schools: not_proved
def extract_schools(url, size, first_wait):
    return to_frame(read_bodies(url, size, first_wait)).to_dict("records")


# %% extract_schools: no_second_pass
def extract_schools(url, size, first_wait):
    bodies = read_bodies(url, size, first_wait)
    prove_complete(bodies)
    return to_frame(bodies).to_dict("records")


# %% extract_schools: returns_frame
def extract_schools(url, size, first_wait):
    return to_frame(get_pages(url, size))


# %% extract_schools: nested_retries
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            return get_patiently(url, params, first_wait)
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait * 2**attempt)


def extract_schools(url, size, first_wait):
    return to_frame(read_bodies(url, size, first_wait, fetch_again)).to_dict("records")


# %% extract_schools: first_pass_kept
def extract_schools(url, size, first_wait):
    bodies = read_bodies(url, size, first_wait)
    if first_bad_page(bodies):
        bodies += read_bodies(url, size, first_wait)
    return to_frame(bodies).to_dict("records")


# %% extract_schools: no_back_off
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 3 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait, int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait)


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: no_back_off
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 3 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait * 2 ** (attempt + 1), int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait * 2 ** (attempt + 1))


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: no_back_off
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 3 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait * 2**attempt, int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: retry_after_ignored
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 3 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(first_wait * 2**attempt)
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait * 2**attempt)


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: too_few_attempts
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 2 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait * 2**attempt, int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 2:
                raise
            time.sleep(first_wait * 2**attempt)


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: error_lost
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait * 2**attempt, int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait * 2**attempt)


def extract_schools(url, size, first_wait):
    for _ in range(2):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")


# %% extract_schools: too_many_passes
def fetch_again(url, params, first_wait):
    for attempt in range(4):
        try:
            response = requests.get(url, params=params, timeout=5)
            response.raise_for_status()
            return response.json()
        except requests.HTTPError:
            if attempt == 3 or response.status_code not in WORTH_RETRYING:
                raise
            time.sleep(max(first_wait * 2**attempt, int(response.headers.get("Retry-After", 0))))
        except requests.exceptions.ChunkedEncodingError:
            if attempt == 3:
                raise
            time.sleep(first_wait * 2**attempt)


def extract_schools(url, size, first_wait):
    for _ in range(3):
        bodies = read_bodies(url, size, first_wait, fetch_again)
        if first_bad_page(bodies) is None:
            return to_frame(bodies).to_dict("records")
    raise ValueError("incomplete")
