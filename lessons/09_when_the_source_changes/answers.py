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


# %% auth_header: sends_nothing
def auth_header(variable):
    key = os.environ.get(variable)
    if not key:
        raise RuntimeError(f"Set {variable}")
    return {"Authorization": f"Bearer {key.strip()}"}


# %% auth_header: key_printed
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


# %% auth_header: not_stripped
def auth_header(variable):
    key = os.environ.get(variable, "")
    if not key:
        raise RuntimeError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: bare_key_error
def auth_header(variable):
    key = os.environ[variable].strip()
    if not key:
        raise RuntimeError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: sends_nothing
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        print(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: name_as_key
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        raise RuntimeError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {variable}"}


# %% auth_header: no_default
def auth_header(variable):
    key = os.environ.get(variable).strip()
    if not key:
        raise RuntimeError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: wrong_error
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        raise ValueError(f"Put your API key in the environment variable {variable}.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: name_not_given
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        raise RuntimeError("There is no key.")
    return {"Authorization": f"Bearer {key}"}


# %% auth_header: no_bearer
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        raise RuntimeError(f"Set {variable}")
    return {"Authorization": f"{key}"}


# %% auth_header: header_misspelt
def auth_header(variable):
    key = os.environ.get(variable, "").strip()
    if not key:
        raise RuntimeError(variable)
    return {"Authorisation": f"Bearer {key}"}


# %% differing_codes: right
def differing_codes(old, new):
    return sorted(pd.concat([old, new]).drop_duplicates(keep=False)["code"].unique())


# %% differing_codes: not_a_list
def differing_codes(old, new):
    merged = old.merge(new, how="outer", indicator=True)
    return merged[merged["_merge"] != "both"]["code"]


# %% differing_codes: by_position
def differing_codes(old, new):
    return sorted(old[(old != new).any(axis=1)]["code"])


# %% differing_codes: nulls_differ
def differing_codes(old, new):
    old, new = old.set_index("code").align(new.set_index("code"))
    return sorted(old.index[(old != new).any(axis=1)])


# %% differing_codes: repeated
def differing_codes(old, new):
    merged = old.merge(new, how="outer", indicator=True)
    return sorted(merged[merged["_merge"] != "both"]["code"])


# %% differing_codes: new_missed
def differing_codes(old, new):
    merged = old.merge(new, how="left", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))


# %% differing_codes: codes_only
def differing_codes(old, new):
    merged = old.merge(new, on="code", how="outer", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))


# %% differing_codes: some_columns
def differing_codes(old, new):
    merged = old.merge(new, on=["code", "name", "population"], how="outer", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))


# %% differing_codes: gone_missed
def differing_codes(old, new):
    merged = old.merge(new, how="right", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))


# %% differing_codes: not_sorted
def differing_codes(old, new):
    merged = old.merge(new, how="outer", indicator=True)
    return list(merged[merged["_merge"] != "both"]["code"].unique())


# %% differing_codes: null_as_zero
def differing_codes(old, new):
    merged = old.fillna(0).merge(new.fillna(0), how="outer", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]))


# %% differing_codes: one_side
def differing_codes(old, new):
    merged = old.merge(new, how="outer", indicator=True)
    return sorted(set(merged[merged["_merge"] != "both"]["code"]) & set(old["code"]) & set(new["code"]))


# %% differing_codes: gone_missed
def differing_codes(old, new):
    m = old.merge(new, how="outer", indicator=True)
    return sorted(set(m.loc[m["_merge"] == "right_only", "code"]))


# %% differing_codes: finds_nothing
def differing_codes(old, new):
    t = old.merge(new, indicator=True)
    return sorted(set(t[t["_merge"] != "both"]["code"]))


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


# %% drift: last_record_only
def drift(records, expected):
    missing, new = set(), set()
    for record in records:
        missing = set(expected) - set(record)
        new = set(record) - set(expected)
    return sorted(missing), sorted(new)


# %% drift: repeated
def drift(records, expected):
    missing, new = [], []
    for record in records:
        missing.extend(set(expected) - set(record))
        new.extend(set(record) - set(expected))
    return sorted(missing), sorted(new)


# %% drift: zero_as_missing
def drift(records, expected):
    missing, new = set(), set()
    for record in records:
        missing.update(name for name in expected if not record.get(name))
        new.update(set(record) - set(expected))
    return sorted(missing), sorted(new)


# %% drift: not_sorted
def drift(records, expected):
    missing, new = set(), set()
    for record in records:
        missing.update(set(expected) - set(record))
        new.update(set(record) - set(expected))
    return [name for name in expected if name in missing], sorted(new)


# %% drift: first_record_only
def drift(records, expected):
    missing, new = set(), set()
    for r in records:
        missing |= set(expected) - set(r)
        new |= set(r) - set(expected)
        return sorted(missing), sorted(new)


# %% drift: one_collection
def drift(records, expected):
    missing = new = set()
    for r in records:
        missing.update(set(expected) - set(r))
        new.update(set(r) - set(expected))
    return sorted(missing), sorted(new)


# %% refresh_within: right
def refresh_within(engine, records, most_bad):
    bad = []
    for record in records:
        try:
            Country(**record)
        except ValueError as error:
            bad.append(record)
            if len(bad) > most_bad:
                raise RuntimeError("Too many") from error
    refresh(engine, [record for record in records if record not in bad])
    return bad


# %% refresh_within: stops_at_first
def refresh_within(engine, records, most_bad):
    refresh(engine, records)
    return []


# %% refresh_within: good_refused
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(to_row(record)).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: stops_too_soon
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) >= most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: not_validated
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(to_row(record))
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: not_dumped
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record))
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: nothing_loaded
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    return refused


# %% refresh_within: returns_good
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return rows


# %% refresh_within: returns_count
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return len(refused)


# %% refresh_within: never_stops
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        print(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: wrong_error
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    if len(refused) > most_bad:
        raise ValueError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    upsert_countries(engine, rows)
    return refused


# %% refresh_within: loads_first
def refresh_within(engine, records, most_bad):
    rows, refused = [], []
    for record in records:
        try:
            rows.append(Country.model_validate(record).model_dump())
        except ValidationError:
            refused.append(record)
    upsert_countries(engine, rows)
    if len(refused) > most_bad:
        raise RuntimeError(f"{len(refused)} of {len(records)} records were refused. Has the source changed?")
    return refused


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


# %% load_arrivals: asks_too_much
def load_arrivals(engine, url):
    with engine.connect() as c:
        mark = c.execute(text("SELECT coalesce(max(received_at), 0) FROM positions")).scalar()
    insert_new(engine, ask_archive(url, received_after=mark - 3600)["positions"])


# %% load_arrivals: same_second_lost
def load_arrivals(engine, url):
    with engine.connect() as c:
        m = c.execute(text("SELECT coalesce(max(received_at), 0) FROM positions")).scalar()
    insert_new(engine, ask_archive(url, received_after=m + 1)["positions"])
