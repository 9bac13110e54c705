# %% area_table: right
def area_table(records):
    return pd.DataFrame({"area_km2": one["area"], "official_name": one["name"]["official"]} for one in records)


# %% area_table: not_renamed
def area_table(records):
    return pd.json_normalize(records)[["name.official", "area"]].rename(
        {"name.official": "official_name", "area": "area_km2"}
    )


# %% area_table: every_column
def area_table(records):
    return pd.json_normalize(records).rename(columns={"name.official": "official_name", "area": "area_km2"})


# %% area_table: common_name
def area_table(records):
    return pd.json_normalize(records)[["name.common", "area"]].rename(
        columns={"name.common": "official_name", "area": "area_km2"}
    )


# %% area_table: wrong
def area_table(records):
    return pd.json_normalize(country_records)[["name.official", "area"]].rename(
        columns={"name.official": "official_name", "area": "area_km2"}
    )


# %% neighbours: right
def neighbours(table):
    pairs = [(row.country, code) for row in table.itertuples() for code in row.borders]
    return pd.DataFrame(pairs, columns=["country", "neighbour"])


# %% neighbours: not_renamed
def neighbours(table):
    return table[["country", "borders"]].explode("borders").dropna()


# %% neighbours: first_only
def neighbours(table):
    return table.assign(neighbour=table["borders"].str[0])[["country", "neighbour"]]


# %% neighbours: island_kept
def neighbours(table):
    return table[["country", "borders"]].explode("borders").rename(columns={"borders": "neighbour"})


# %% neighbours: dropped_too_much
def neighbours(table):
    return table.explode("borders").dropna().rename(columns={"borders": "neighbour"})[["country", "neighbour"]]


# %% neighbours: wrong
def neighbours(table):
    return countries[["country", "borders"]].explode("borders").dropna().rename(columns={"borders": "neighbour"})


# %% read_contacts: right
def read_contacts(path):
    return pd.read_csv(path, dtype="string", keep_default_na=False, na_values=[""]).astype({"interviews": "Int64"})


# %% read_contacts: text_lost
def read_contacts(path):
    return pd.read_csv(path, dtype={"phone": "str", "interviews": "Int64"})


# %% read_contacts: empty_is_text
def read_contacts(path):
    return pd.read_csv(path, dtype={"phone": "str", "interviews": "Int64"}, keep_default_na=False)


# %% read_contacts: phone_as_number
def read_contacts(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""]).astype({"phone": "str", "interviews": "Int64"})


# %% read_contacts: not_nullable
def read_contacts(path):
    return pd.read_csv(path, dtype={"phone": "str"}, keep_default_na=False, na_values=[""])


# %% read_contacts: wrong
def read_contacts(path):
    return pd.read_csv(
        "contacts.csv", dtype={"phone": "str", "interviews": "Int64"}, keep_default_na=False, na_values=[""]
    )


# %% unmatched: right
def unmatched(left, right, key):
    kept = left.merge(right, on=key, how="left", indicator=True)
    return sorted(kept[kept["_merge"] == "left_only"][key].unique())


# %% unmatched: repeats
def unmatched(left, right, key):
    kept = left.merge(right, on=key, how="left", indicator=True)
    return sorted(kept[kept["_merge"] == "left_only"][key])


# %% unmatched: wrong_side
def unmatched(left, right, key):
    return sorted(set(right[key]) - set(left[key]))


# %% unmatched: fixed_key
def unmatched(left, right, key):
    return sorted(set(left["country"]) - set(right["country"]))


# %% region_report: right
def region_report(country_records, university_records):
    codes = [record["alpha_two_code"] for record in university_records]
    table = pd.DataFrame(country_records)
    table["universities"] = table["cca2"].map(codes.count)
    return table.groupby("region")[["population", "universities"]].sum().reset_index()


# %% region_report: joined_on_names
def region_report(country_records, university_records):
    places = pd.json_normalize(country_records).rename(columns={"cca2": "code", "name.common": "country"})
    listed = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("country", as_index=False).agg(n=("name", "count"))
    joined = places.merge(counts, on="country", how="left").fillna({"n": 0})
    return joined.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "sum"))


# %% region_report: people_repeated
def region_report(country_records, university_records):
    joined = pd.DataFrame(country_records).merge(
        pd.DataFrame(university_records), left_on="cca2", right_on="alpha_two_code", how="left"
    )
    return joined.groupby("region", as_index=False).agg(
        population=("population", "sum"), universities=("country", "count")
    )


# %% region_report: inner_join
def region_report(country_records, university_records):
    places = pd.json_normalize(country_records).rename(columns={"cca2": "code", "name.common": "country"})
    listed = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("code", as_index=False).agg(n=("name", "count"))
    joined = places.merge(counts, on="code").fillna({"n": 0})
    return joined.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "sum"))


# %% region_report: region_in_index
def region_report(country_records, university_records):
    places = pd.json_normalize(country_records).rename(columns={"cca2": "code", "name.common": "country"})
    listed = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("code", as_index=False).agg(n=("name", "count"))
    joined = places.merge(counts, on="code", how="left").fillna({"n": 0})
    return joined.groupby("region").agg(population=("population", "sum"), universities=("n", "sum"))


# %% region_report: counts_countries
def region_report(country_records, university_records):
    places = pd.json_normalize(country_records).rename(columns={"cca2": "code", "name.common": "country"})
    listed = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("code", as_index=False).agg(n=("name", "count"))
    joined = places.merge(counts, on="code", how="left").fillna({"n": 0})
    return joined.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "count"))


# %% region_report: wrong
def region_report(country_records, university_records):
    places = pd.json_normalize(country_records).rename(columns={"cca2": "code", "name.common": "country"})
    listed = pd.DataFrame(university_records[1:]).rename(columns={"alpha_two_code": "code"})
    counts = listed.groupby("code", as_index=False).agg(n=("name", "count"))
    joined = places.merge(counts, on="code", how="left").fillna({"n": 0})
    return joined.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "sum"))


# %% area_table: head_only
def area_table(records):
    return (
        pd.json_normalize(records)[["name.official", "area"]]
        .rename(columns={"name.official": "official_name", "area": "area_km2"})
        .head()
    )


# %% area_table: no_such_column
def area_table(records):
    return pd.DataFrame(records)[["name.official", "area"]].rename(
        columns={"name.official": "official_name", "area": "area_km2"}
    )


# %% area_table: one_bracket
def area_table(records):
    return pd.json_normalize(records)["name.official", "area"].rename(
        columns={"name.official": "official_name", "area": "area_km2"}
    )


# %% neighbours: codes_for_names
def neighbours(table):
    return (
        table[["code", "borders"]]
        .explode("borders")
        .dropna()
        .rename(columns={"borders": "neighbour", "code": "country"})
    )


# %% read_contacts: small_i
def read_contacts(path):
    return pd.read_csv(
        path, keep_default_na=False, na_values=[""], dtype={"code": "str", "phone": "str", "interviews": "int64"}
    )


# %% unmatched: not_sorted
def unmatched(left, right, key):
    return list(left[~left[key].isin(right[key])][key].unique())


# %% unmatched: all_of_left
def unmatched(left, right, key):
    return sorted(set(v for v in left[key] if v not in right[key]))


# %% region_report: counts_countries
def region_report(country_records, university_records):
    c = pd.json_normalize(country_records).rename(columns={"cca2": "code"})
    u = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    n = u.groupby("code", as_index=False).agg(universities=("name", "count"))
    r = c.merge(n, on="code", how="left")
    return r.groupby("region", as_index=False).agg(
        population=("population", "sum"), universities=("universities", "count")
    )


# %% region_report: counts_names
def region_report(country_records, university_records):
    c = pd.json_normalize(country_records).rename(columns={"cca2": "code"})
    u = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    n = u.groupby("code", as_index=False).agg(universities=("name", "nunique"))
    r = c.merge(n, on="code", how="left")
    return r.groupby("region", as_index=False).agg(
        population=("population", "sum"), universities=("universities", "sum")
    )


# %% region_report: wrong
def region_report(country_records, university_records):
    return report.groupby("region", as_index=False)[["population", "universities"]].sum()


# %% neighbours: head_only
def neighbours(table):
    return table[["country", "borders"]].explode("borders").dropna().rename(columns={"borders": "neighbour"}).head()


# %% read_contacts: head_only
def read_contacts(path):
    return pd.read_csv(
        path, keep_default_na=False, na_values=[""], dtype={"code": "str", "phone": "str", "interviews": "Int64"}
    ).head()


# %% region_report: head_only
def region_report(country_records, university_records):
    c = pd.json_normalize(country_records).rename(columns={"cca2": "code"})
    u = pd.DataFrame(university_records).rename(columns={"alpha_two_code": "code"})
    n = u.groupby("code", as_index=False).agg(universities=("name", "count"))
    r = c.merge(n, on="code", how="left")
    return (
        r.groupby("region", as_index=False)
        .agg(population=("population", "sum"), universities=("universities", "sum"))
        .head()
    )


# %% area_table: whole_name
def area_table(records):
    return pd.DataFrame(records)[["name", "area"]].rename(columns={"name": "official_name", "area": "area_km2"})


# %% area_table: row_dropped
def area_table(records):
    table = pd.json_normalize(records)[["name.official", "area"]].dropna()
    return table.rename(columns={"name.official": "official_name", "area": "area_km2"})


# %% neighbours: other_columns
def neighbours(table):
    return table.explode("borders").dropna(subset="borders").rename(columns={"borders": "neighbour"})


# %% neighbours: still_lists
def neighbours(table):
    table.explode("borders")
    return table[["country", "borders"]].dropna().rename(columns={"borders": "neighbour"})


# %% read_contacts: gap_filled
def read_contacts(path):
    types = {"phone": "str", "interviews": "Int64"}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""]).fillna({"interviews": 0})


# %% read_contacts: rows_dropped
def read_contacts(path):
    types = {"phone": "str", "interviews": "Int64"}
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""]).dropna()


# %% unmatched: matched
def unmatched(left, right, key):
    return sorted(set(left[key]) & set(right[key]))


# %% region_report: empty_counted
def region_report(country_records, university_records):
    places = pd.DataFrame(country_records)
    counts = pd.DataFrame(university_records)["alpha_two_code"].value_counts()
    places["n"] = places["cca2"].map(counts).fillna(1)
    table = places.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "sum"))
    return table


# %% region_report: people_averaged
def region_report(country_records, university_records):
    places = pd.DataFrame(country_records)
    counts = pd.DataFrame(university_records)["alpha_two_code"].value_counts()
    places["n"] = places["cca2"].map(counts)
    table = places.groupby("region", as_index=False).agg(population=("population", "mean"), universities=("n", "sum"))
    return table


# %% region_report: region_lost
def region_report(country_records, university_records):
    places = pd.DataFrame(country_records)
    counts = pd.DataFrame(university_records)["alpha_two_code"].value_counts()
    places["n"] = places["cca2"].map(counts)
    table = places.groupby("region", as_index=False).agg(population=("population", "sum"), universities=("n", "sum"))
    return table[table["universities"] > 0]


# %% region_report: gap_left
def region_report(country_records, university_records):
    places = pd.DataFrame(country_records)
    counts = pd.DataFrame(university_records)["alpha_two_code"].value_counts()
    places["n"] = places["cca2"].map(counts)
    table = places.groupby("region", as_index=False).agg(population=("population", "sum"))
    return table.assign(universities=table["region"].map(places.dropna().groupby("region")["n"].sum()))


# %% area_table: wrong
def area_table(records):
    return flat[["name.official", "area"]].rename(columns={"name.official": "official_name", "area": "area_km2"})


# %% neighbours: wrong
def neighbours(table):
    return table[["country", "borders"]].explode("borders").dropna().rename(columns={"borders": "neighbor"})


# %% read_contacts: wrong
def read_contacts(path):
    return pd.read_csv(
        "contacts.csv", keep_default_na=False, na_values=[""], dtype={"phone": "str", "interviews": "Int64"}
    )


# %% unmatched: returns_none
def unmatched(left, right, key):
    return list(set(left[key]) - set(right[key])).sort()
