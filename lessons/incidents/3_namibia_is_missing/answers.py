# %% read_faithfully: right
def read_faithfully(path):
    import csv

    with open(path, encoding="utf-8", newline="") as file:
        return pd.DataFrame([{key: value or None for key, value in row.items()} for row in csv.DictReader(file)])


# %% read_faithfully: still_missing
def read_faithfully(path):
    return pd.read_csv(path, dtype="str", na_values=[""])


# %% read_faithfully: blank_filled
def read_faithfully(path):
    return read_week(path).fillna({"code": "NA"})


# %% read_faithfully: only_namibia
def read_faithfully(path):
    rows = read_week(path)
    rows["code"] = pd.read_csv(path, keep_default_na=False, na_values=[""])["code"]
    return rows


# %% read_faithfully: blank_is_text
def read_faithfully(path):
    return pd.read_csv(path, dtype="str", keep_default_na=False)


# %% read_faithfully: zeros_lost
def read_faithfully(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


# %% repair_applications: right
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    for path in paths:
        table = table.fillna(read_faithfully(path).set_index("application"))
    table.to_sql("applications", engine, if_exists="replace")


# %% repair_applications: decisions_lost
def repair_applications(engine, paths):
    pd.concat(map(read_faithfully, paths)).to_sql("applications", engine, if_exists="replace", index=False)


# %% repair_applications: post_lost
def repair_applications(engine, paths):
    decisions = pd.read_sql("SELECT application, decision FROM applications", engine)
    table = decisions.merge(pd.concat(map(read_faithfully, paths)), on="application")
    table.to_sql("applications", engine, if_exists="replace", index=False)


# %% repair_applications: correction_lost
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    table.update(pd.concat(map(read_faithfully, paths)).set_index("application"))
    table.to_sql("applications", engine, if_exists="replace")


# %% repair_applications: blank_filled
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).fillna({"code": "NA", "funding": "None"})
    table.to_sql("applications", engine, if_exists="replace", index=False)


# %% repair_applications: gaps_left
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    table["code"] = table["code"].fillna(pd.concat(map(read_faithfully, paths)).set_index("application")["code"])
    table.to_sql("applications", engine, if_exists="replace")


# %% repair_applications: wrong_partner
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications ORDER BY application", engine)
    table = table.fillna(pd.concat(map(read_faithfully, paths), ignore_index=True))
    table.to_sql("applications", engine, if_exists="replace", index=False)


# %% repair_applications: row_numbers_repeat
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine)
    table["code"] = table["code"].fillna(pd.concat(map(read_faithfully, paths))["code"])


# %% repair_applications: extra_columns
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine)
    table = table.merge(pd.concat(map(read_faithfully, paths)), on="application", how="left", suffixes=("", "_sent"))
    table.to_sql("applications", engine, if_exists="replace", index=False)


# %% repair_applications: unchanged
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    sent = pd.concat(map(read_week, paths)).set_index("application")
    table.fillna(sent).to_sql("applications", engine, if_exists="replace")


# %% repair_applications: rows_twice
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    sent = pd.concat(map(read_faithfully, paths)).set_index("application")
    table.fillna(sent).to_sql("applications", engine, if_exists="append")


# %% repair_applications: right
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    sent = pd.concat(map(read_faithfully, paths)).set_index("application")
    table.combine_first(sent).to_sql("applications", engine, if_exists="replace")


# %% repair_applications: right
def repair_applications(engine, paths):
    pd.concat(map(read_faithfully, paths)).to_sql("sent", engine)
    with engine.begin() as connection:
        connection.exec_driver_sql("""
            UPDATE applications a SET code = coalesce(a.code, s.code), funding = coalesce(a.funding, s.funding)
            FROM sent s WHERE s.application = a.application
        """)


# %% repair_applications: blank_is_text
def repair_applications(engine, paths):
    table = pd.read_sql("SELECT * FROM applications", engine).set_index("application")
    sent = pd.concat(pd.read_csv(path, dtype="str", keep_default_na=False) for path in paths)
    table.fillna(sent.set_index("application")).to_sql("applications", engine, if_exists="replace")
