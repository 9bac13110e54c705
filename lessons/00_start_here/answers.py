# %% in_millions: right
def in_millions(population):
    return round(population, -5) / 10**6


# %% in_millions: not_rounded
def in_millions(population):
    return population / 1_000_000


# %% in_millions: whole_millions
def in_millions(population):
    return round(population / 1_000_000)


# %% in_millions: no_return
def in_millions(population):
    print(round(population / 1_000_000, 1))


# %% in_millions: text
def in_millions(population):
    return f"{population / 1_000_000:.1f}"


# %% in_millions: wrong
def in_millions(population):
    return 67.0


# %% to_density_row: right
def to_density_row(record):
    density = record["population"] / record["area"]
    return dict(density=density, name=record["name"].get("official"))


# %% to_density_row: common_name
def to_density_row(record):
    return {"name": record["name"]["common"], "density": record["population"] / record["area"]}


# %% to_density_row: whole_name
def to_density_row(record):
    return {"name": record["name"], "density": record["population"] / record["area"]}


# %% to_density_row: upside_down
def to_density_row(record):
    return {"name": record["name"]["official"], "density": record["area"] / record["population"]}


# %% smallest_query: right
smallest_query = "select population, name from countries where population <> 0 order by 1 asc limit 5;"


# %% smallest_query: nobody_lives_there
smallest_query = "SELECT name, population FROM countries ORDER BY population LIMIT 5"


# %% smallest_query: largest_first
smallest_query = "SELECT name, population FROM countries WHERE population > 0 ORDER BY population DESC LIMIT 5"


# %% smallest_query: not_text
smallest_query = pd.read_sql("SELECT name, population FROM countries", lesson.engine)


# %% smallest_query: wrong
smallest_query = "SELECT name, people FROM countries"


# %% smallest_query: not_sorted
smallest_query = "SELECT name, population FROM countries WHERE population > 0 LIMIT 5"


# %% load_region: right
def load_region(url, engine, region):
    table = pd.DataFrame(map(to_row, extract(url)))
    table[table["region"] == region].to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: old_records
def load_region(url, engine, region):
    rows = [to_row(record) for record in records if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: other_database
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", lesson.engine, if_exists="replace", index=False)


# %% load_region: other_table
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("countries", engine, if_exists="replace", index=False)


# %% load_region: every_region
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url)]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: row_numbers
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace")


# %% load_region: appends
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="append", index=False)


# %% load_region: second_run_fails
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, index=False)


# %% to_density_row: rounded
def to_density_row(record):
    return {"name": record["name"]["official"], "density": record["population"] // record["area"]}


# %% to_density_row: other_keys
def to_density_row(record):
    return {"name": record["name"]["official"], "Density": record["population"] / record["area"]}


# %% to_density_row: no_such_field
def to_density_row(record):
    return {"name": record["official"], "density": record["population"] / record["area"]}


# %% smallest_query: every_column
smallest_query = "SELECT * FROM countries WHERE population > 0 ORDER BY population LIMIT 5"


# %% smallest_query: bad_syntax
smallest_query = "SELECT name, population FROM countries ORDER BY population WHERE population>0 LIMIT 5"


# %% load_region: no_rows
def load_region(url, engine, region):
    pd.DataFrame([to_row(r) for r in extract(url) if r["region"] == "region"]).to_sql(
        "quiz_countries", engine, if_exists="replace", index=False
    )


# %% load_region: last_row_only
def load_region(url, engine, region):
    for r in extract(url):
        if r["region"] == region:
            pd.DataFrame([to_row(r)]).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% in_millions: floor_division
def in_millions(population):
    return round(population // 1_000_000, 1)


# %% in_millions: cut_off
def in_millions(population):
    return int(population / 100_000) / 10


# %% in_millions: two_places
def in_millions(population):
    return round(population / 1_000_000, 2)


# %% in_millions: zero_missing
def in_millions(population):
    return round(population / 100000, 1)


# %% in_millions: zero_too_many
def in_millions(population):
    return round(population / 10000000, 1)


# %% in_millions: thousands
def in_millions(population):
    return round(population / 1000, 1)


# %% in_millions: one_outside
def in_millions(population):
    return round(population / 1000000), 1


# %% to_density_row: multiplied
def to_density_row(record):
    return {"name": record["name"]["official"], "density": record["population"] * record["area"]}


# %% to_density_row: rounded
def to_density_row(record):
    return {"name": record["name"]["official"], "density": round(record["population"] / record["area"], 4)}


# %% smallest_query: no_limit
smallest_query = "SELECT name, population FROM countries WHERE population > 0 ORDER BY population"


# %% smallest_query: only_africa
smallest_query = "SELECT name, population FROM countries WHERE region = 'Africa' AND population > 0 ORDER BY 2 LIMIT 5"


# %% smallest_query: only_empty
smallest_query = "SELECT name, population FROM countries WHERE population = 0 ORDER BY population LIMIT 5"


# %% smallest_query: one_person_lost
smallest_query = "SELECT name, population FROM countries WHERE population > 1 ORDER BY population LIMIT 5"


# %% load_region: not_transformed
def load_region(url, engine, region):
    rows = [record for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: other_regions
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] != region]
    pd.DataFrame(rows).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: head_only
def load_region(url, engine, region):
    rows = [to_row(record) for record in extract(url) if record["region"] == region]
    pd.DataFrame(rows).head().to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: first_row_only
def load_region(url, engine, region):
    for record in extract(url):
        if record["region"] == region:
            return pd.DataFrame([to_row(record)]).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% smallest_query: by_name
smallest_query = "SELECT name, population FROM countries WHERE population > 0 ORDER BY name LIMIT 5"


# %% to_density_row: wrong
def to_density_row(record):
    return {"name": records[0]["name"]["official"], "density": records[0]["population"] / records[0]["area"]}


# %% load_region: last_row_only
def load_region(url, engine, region):
    for r in extract(url):
        if r["region"] == region:
            pd.DataFrame([to_row(r)]).to_sql("quiz_countries", engine, if_exists="replace", index=False)


# %% load_region: old_table
def load_region(url, engine, region):
    rows = pd.DataFrame([to_row(r) for r in extract(url) if r["region"] == region])
    countries.to_sql("quiz_countries", engine, if_exists="replace", index=False)
