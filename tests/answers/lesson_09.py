# %% auth_header: right
def auth_header(variable):
    if variable not in os.environ or os.environ[variable].strip() == "":
        raise RuntimeError(variable + " is not set")
    return dict(Authorization="Bearer " + os.environ[variable].strip())


# %% auth_header: fixed_variable
def auth_header(variable):
    return {"Authorization": f"Bearer {os.environ['RESTCOUNTRIES_API_KEY']}"}


# %% auth_header: no_bearer
def auth_header(variable):
    return {"Authorization": os.environ[variable].strip()}


# %% auth_header: not_stripped
def auth_header(variable):
    return {"Authorization": f"Bearer {os.environ[variable]}"}


# %% auth_header: bare_key_error
def auth_header(variable):
    return {"Authorization": f"Bearer {os.environ[variable].strip()}"}


# %% auth_header: sends_nothing
def auth_header(variable):
    key = os.environ.get(variable)
    if not key:
        raise RuntimeError(f"Set {variable}")
    return {"Authorization": f"Bearer {key.strip()}"}


# %% auth_header: wrong
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    print(key)
    if not key:
        raise RuntimeError(f"Set {variable}")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: name_in_quotes
def auth_header(variable):
    key = os.environ.get("variable")
    if not key:
        raise RuntimeError(f"Set {variable}")
    return {"Authorization": f"Bearer {key.strip()}"}


# %% auth_header: error_returned
def auth_header(variable):
    if variable not in os.environ or os.environ[variable].strip() == "":
        return RuntimeError(variable + " is not set")
    return dict(Authorization="Bearer " + os.environ[variable].strip())


# %% as_v3: right
def as_v3(record):
    old = {"capital": [], "name": {"common": record["names"]["common"]}, "cca2": record["codes"]["alpha_2"]}
    for city in record["capitals"]:
        old["capital"].append(city["name"])
    return old


# %% as_v3: capital_records
def as_v3(r):
    return {"cca2": r["codes"]["alpha_2"], "name": {"common": r["names"]["common"]}, "capital": r["capitals"]}


# %% as_v3: first_capital
def as_v3(r):
    capital = [r["capitals"][0]["name"]]
    return {"cca2": r["codes"]["alpha_2"], "name": {"common": r["names"]["common"]}, "capital": capital}


# %% as_v3: three_letters
def as_v3(r):
    capital = [city["name"] for city in r["capitals"]]
    return {"cca2": r["codes"]["alpha_3"], "name": {"common": r["names"]["common"]}, "capital": capital}


# %% as_v3: official_name
def as_v3(record):
    old = {"capital": [], "name": record["names"], "cca2": record["codes"]["alpha_2"]}
    for city in record["capitals"]:
        old["capital"].append(city["name"])
    return old


# %% drift: right
def drift(records, expected):
    missing = [name for name in sorted(expected) if any(name not in record for record in records)]
    return missing, sorted({name for record in records for name in record if name not in expected})


# %% drift: first_record_only
def drift(records, expected):
    return sorted(set(expected) - set(records[0])), sorted(set(records[0]) - set(expected))


# %% drift: swapped
def drift(records, expected):
    missing = {name for record in records for name in set(record) - set(expected)}
    return sorted(missing), sorted({name for record in records for name in set(expected) - set(record)})


# %% drift: null_as_missing
def drift(records, expected):
    missing = [name for name in sorted(expected) if any(record.get(name) is None for record in records)]
    return missing, sorted({name for record in records for name in record if name not in expected})


# %% drift: pooled_fields
def drift(records, expected):
    columns = set(pd.DataFrame(records).columns)
    return sorted(set(expected) - columns), sorted(columns - set(expected))


# %% drift: not_two_lists
def drift(records, expected):
    columns = set(pd.DataFrame(records).columns)
    return set(expected) - columns, columns - set(expected)


# %% lookback_for: right
def lookback_for(positions):
    if not positions:
        return 0
    table = pd.DataFrame(positions)
    return ((table["received_at"] - table["taken_at"]).max() + 59) // 60


# %% lookback_for: in_seconds
def lookback_for(positions):
    return max(p["received_at"] - p["taken_at"] for p in positions)


# %% lookback_for: rounds_down
def lookback_for(positions):
    return round(max(p["received_at"] - p["taken_at"] for p in positions) / 60)


# %% lookback_for: average
def lookback_for(positions):
    return math.ceil(sum(p["received_at"] - p["taken_at"] for p in positions) / len(positions) / 60)


# %% lookback_for: empty_list
def lookback_for(positions):
    return math.ceil(max(p["received_at"] - p["taken_at"] for p in positions) / 60)


# %% load_arrivals: right
def load_arrivals(engine, url):
    table = pd.read_sql("SELECT * FROM positions", engine)
    params = {"received_after": table["received_at"].max() - 60} if len(table) else {}
    found = requests.get(url, params=params, timeout=10).json()["positions"]
    new = [one for one in found if one["taken_at"] not in set(table["taken_at"])]
    if new:
        pd.DataFrame(new).to_sql("positions", engine, if_exists="append", index=False)


# %% load_arrivals: late_row_lost
def load_arrivals(engine, url):
    insert_new(engine, ask_archive(url, taken_after=watermark(engine) - 7 * 86400)["positions"])


# %% load_arrivals: same_second_lost
def load_arrivals(engine, url):
    newest = pd.read_sql("SELECT coalesce(max(received_at), 0) FROM positions", engine).iloc[0, 0]
    insert_new(engine, ask_archive(url, received_after=newest)["positions"])


# %% load_arrivals: inserted_twice
def load_arrivals(engine, url):
    newest = pd.read_sql("SELECT coalesce(max(received_at), 0) FROM positions", engine).iloc[0, 0]
    positions = ask_archive(url, received_after=newest - 1)["positions"]
    pd.DataFrame(positions).to_sql("positions", engine, if_exists="append", index=False)


# %% load_arrivals: asks_too_much
def load_arrivals(engine, url):
    insert_new(engine, ask_archive(url, received_after=watermark(engine) - 1)["positions"])


# %% load_arrivals: null_watermark
def load_arrivals(engine, url):
    with engine.connect() as connection:
        newest = connection.execute(text("SELECT max(received_at) FROM positions")).scalar()
    insert_new(engine, ask_archive(url, received_after=newest - 1)["positions"])
