# %% lines_above: right
def lines_above(path, column):
    lines = open(path, encoding="utf-8").read().lstrip("\ufeff").splitlines()
    return [line.split(";")[0] for line in lines].index(column)


# %% lines_above: counts_header
def lines_above(path, column):
    for number, line in enumerate(open(path, encoding="utf-8-sig"), 1):
        if line.startswith(column + ";"):
            return number


# %% lines_above: stops_at_title
def lines_above(path, column):
    for number, line in enumerate(open(path, encoding="utf-8-sig")):
        if column in line:
            return number


# %% lines_above: bom_kept
def lines_above(path, column):
    for number, line in enumerate(open(path, encoding="utf-8")):
        if line.startswith(column + ";"):
            return number


# %% read_grants: right
def read_grants(path):
    table = pd.read_csv(path, sep="|", header=2, dtype=str, keep_default_na=False, na_values=["", "-"])
    table["amount"] = table["amount"].str.replace(".", "").str.replace(",", ".").astype("Float64")
    return table


# %% read_grants: wrong_layout
def read_grants(path):
    return pd.read_csv(path, **options)


# %% read_grants: zeros_lost
def read_grants(path):
    return pd.read_csv(path, sep="|", skiprows=2, decimal=",", thousands=".", na_values="-")


# %% read_grants: namibia_lost
def read_grants(path):
    return pd.read_csv(path, sep="|", skiprows=2, decimal=",", thousands=".", dtype={"account": str}, na_values="-")


# %% read_grants: amounts_are_text
def read_grants(path):
    return pd.read_csv(path, **options | {"sep": "|", "skiprows": 2, "dtype": {"account": str}, "na_values": ["", "-"]})


# %% mean_of: right
def mean_of(chunks, column):
    parts = [(chunk[column].sum(), len(chunk.dropna(subset=column))) for chunk in chunks]
    return sum(total for total, _ in parts) / sum(size for _, size in parts)


# %% mean_of: mean_of_means
def mean_of(chunks, column):
    return statistics.mean(chunk[column].mean() for chunk in chunks)


# %% mean_of: counts_missing
def mean_of(chunks, column):
    parts = [(chunk[column].sum(), len(chunk)) for chunk in chunks]
    return sum(total for total, _ in parts) / sum(size for _, size in parts)


# %% mean_of: used_twice
def mean_of(chunks, column):
    return sum(chunk[column].sum() for chunk in chunks) / sum(chunk[column].count() for chunk in chunks)


# %% mean_of: all_in_memory
def mean_of(chunks, column):
    return pd.concat(chunks)[column].mean()


# %% copy_visits: right
def copy_visits(engine, path):
    table = pd.read_csv(path, sep="|", na_values="?", dtype=str)[["school", "teachers", "pupils"]]
    with engine.begin() as connection:
        naive_copy(connection, table, "visits")


# %% copy_visits: by_position
def copy_visits(engine, path):
    statement = "COPY visits FROM STDIN WITH (FORMAT csv, DELIMITER '|', HEADER true, NULL '?')"
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, open(path))


# %% copy_visits: header_loaded
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN WITH (FORMAT csv, DELIMITER '|', NULL '?')"
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, open(path))


# %% copy_visits: null_unknown
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN WITH (FORMAT csv, DELIMITER '|', HEADER true)"
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, open(path))


# %% copy_visits: not_committed
def copy_visits(engine, path):
    statement = (
        "COPY visits (pupils, school, teachers) FROM STDIN WITH (FORMAT csv, DELIMITER '|', HEADER true, NULL '?')"
    )
    with engine.connect() as connection:
        connection.connection.cursor().copy_expert(statement, open(path))


# %% copy_visits: not_copy
def copy_visits(engine, path):
    pd.read_csv(path, sep="|", na_values="?").to_sql("visits", engine, if_exists="append", index=False)


# %% replace_schools: right
def replace_schools(engine, path, size):
    with open(path, encoding="utf-8") as file:
        title, _, *lines = file
    if int(title.split()[-1]) != len(lines):
        raise ValueError("The counts differ")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM schools"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            naive_copy(connection, chunk, "schools")
    return len(lines)


# %% replace_schools: old_rows_kept
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        run("TRUNCATE schools")
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "schools")
    return len(pd.read_csv(path, **options))


# %% replace_schools: last_chunk_only
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        for chunk in pd.read_csv(path, chunksize=size, **options):
            connection.execute(text("TRUNCATE schools"))
            copy_frame(connection, chunk, "schools")
    return len(pd.read_csv(path, **options))


# %% replace_schools: not_copy
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE schools"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            with_to_sql(connection, chunk, "schools")
    return len(pd.read_csv(path, **options))


# %% replace_schools: one_big_chunk
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE schools"))
        for chunk in pd.read_csv(path, chunksize=chunk_rows, **options):
            copy_frame(connection, chunk, "schools")
    return len(pd.read_csv(path, **options))


# %% replace_schools: count_unchecked
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE schools"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "schools")
    return len(pd.read_csv(path, **options))


# %% replace_schools: committed_too_soon
def replace_schools(engine, path, size):
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE schools"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "schools")
    loaded = len(pd.read_sql("SELECT * FROM schools", engine))
    if loaded != int(open(path, encoding="utf-8").readline().split(":")[1]):
        raise ValueError("The counts differ")
    return loaded


# %% read_grants: missing_kept
def read_grants(path):
    layout = {"sep": "|", "skiprows": 2, "thousands": ".", "dtype": {"account": str}}
    return pd.read_csv(path, **options | layout | {"na_values": ["-"]})


# %% read_grants: missing_kept
def read_grants(path):
    layout = {"sep": "|", "skiprows": 2, "thousands": ".", "dtype": {"account": str}}
    return pd.read_csv(path, **options | layout | {"na_values": {"amount": ["", "-"], "country": [""]}})


# %% mean_of: all_in_memory
def mean_of(chunks, column):
    return statistics.fmean([value for chunk in chunks for value in chunk[column].dropna()])


# %% mean_of: all_in_memory
def mean_of(chunks, column):
    return pd.concat([chunk[column] for chunk in chunks]).mean()


# %% copy_visits: became_floats
def copy_visits(engine, path):
    table = pd.read_csv(path, sep="|", na_values="?")[["school", "teachers", "pupils"]]
    with engine.begin() as connection:
        naive_copy(connection, table, "visits")


# %% lines_above: empty_skipped
def lines_above(path, column):
    lines = open(path, encoding="utf-8-sig").read().splitlines()
    return [number for number, line in enumerate(filter(None, lines)) if line.startswith(column + ";")][0]


# %% lines_above: last_match
def lines_above(path, column):
    lines = open(path, encoding="utf-8-sig").read().splitlines()
    return [number for number, line in enumerate(lines) if line.startswith(column + ";")][-1]


# %% lines_above: bom_kept
def lines_above(path, column):
    lines = open(path, encoding="utf-8").read().splitlines()
    return [number for number, line in enumerate(lines) if line.startswith(column + ";")][0]


# %% mean_of: first_only
def mean_of(chunks, column):
    total = count = 0
    for chunk in chunks:
        total, count = total + chunk[column].sum(), count + chunk[column].count()
        return total / count


# %% mean_of: last_only
def mean_of(chunks, column):
    total = count = 0
    for chunk in chunks:
        total, count = chunk[column].sum(), chunk[column].count()
    return total / count


# %% mean_of: other_columns
def mean_of(chunks, column):
    total = count = 0
    for chunk in chunks:
        total, count = total + chunk.dropna()[column].sum(), count + chunk.dropna()[column].count()
    return total / count


# %% mean_of: empty_chunk
def mean_of(chunks, column):
    total = count = 0
    for chunk in chunks:
        total, count = total + chunk[column].mean() * chunk[column].count(), count + chunk[column].count()
    return total / count


# %% copy_visits: wrong_delimiter
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, file)


# %% copy_visits: nothing_sent
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, DELIMITER '|', HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    file.read()
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, file)


# %% copy_visits: first_row_lost
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, DELIMITER '|', HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    file.readline()
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, file)


# %% copy_visits: old_rows_lost
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, DELIMITER '|', HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE visits"))
        connection.connection.cursor().copy_expert(statement, file)


# %% copy_visits: path_not_file
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, DELIMITER '|', HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, path)


# %% copy_visits: left_open
def copy_visits(engine, path):
    statement = "COPY visits (pupils, school, teachers) FROM STDIN (FORMAT csv, DELIMITER '|', HEADER, NULL '?')"
    file = open(path, encoding="utf-8")
    other = engine.connect()
    other.execute(text("TRUNCATE visits"))
    with engine.begin() as connection:
        connection.connection.cursor().copy_expert(statement, file)


# %% replace_schools: right
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: not_committed
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.connect() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: count_refused
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != promised:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: wrong_count
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))


# %% replace_schools: other_error
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise RuntimeError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: zeros_lost
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, sep=";", skiprows=1, decimal=","):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: left_open
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    other = engine.connect()
    other.execute(text("SELECT * FROM schools"))
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: one_big_chunk
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for _, chunk in pd.read_csv(path, **options).groupby(lambda row: row // size):
            copy_frame(connection, chunk, "arrived")
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% replace_schools: error_hidden
def replace_schools(engine, path, size):
    title = int(open(path, encoding="utf-8").readline().split()[-1])
    with engine.begin() as connection:
        connection.execute(text("CREATE TEMPORARY TABLE arrived (LIKE schools) ON COMMIT DROP"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            try:
                copy_frame(connection, chunk, "arrived")
            except Exception:
                return 0
        if connection.scalar(text("SELECT count(*) FROM arrived")) != title:
            raise ValueError("The counts differ")
        connection.execute(text("TRUNCATE schools; INSERT INTO schools SELECT * FROM arrived"))
    return title


# %% mean_of: right
def mean_of(chunks, column):
    mean = n = 0
    for chunk in chunks:
        for value in chunk[column].dropna():
            n += 1
            mean += (value - mean) / n
    return mean


# %% lines_above: stops_at_title
def lines_above(path, column):
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file):
            if column + ";" in line:
                return number


# %% read_grants: missing_kept
def read_grants(path):
    return pd.read_csv(
        path,
        sep="|",
        skiprows=2,
        decimal=",",
        thousands=".",
        dtype={"account": str, "country": str},
        keep_default_na=False,
        na_values=["-"],
    )


# %% replace_schools: count_unchecked
def replace_schools(engine, path, size):
    with open(path, encoding="utf-8-sig") as file:
        expected = int(file.readline().split(":")[1])
    total = 0
    with engine.begin() as connection:
        connection.execute(text("TRUNCATE schools"))
        for chunk in pd.read_csv(path, chunksize=size, **options):
            copy_frame(connection, chunk, "schools")
            total += len(chunk)
        if total < expected:
            raise ValueError("Wrong count")
    return total
