# %% url_for: right
def url_for(prefix):
    from urllib.parse import quote

    user, password, host, name = (os.environ[f"{prefix}_{part}"] for part in ["USER", "PASSWORD", "HOST", "DB"])
    return f"postgresql://{user}:{quote(password, safe='')}@{host}:{os.getenv(prefix + '_PORT', '5432')}/{name}"


# %% url_for: prefix_ignored
def url_for(prefix):
    parts = [os.environ[f"POSTGRES_{part}"] for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return URL.create("postgresql+psycopg2", *parts)


# %% url_for: glued_url
def url_for(prefix):
    user, password, host, name = (os.environ[f"{prefix}_{part}"] for part in ["USER", "PASSWORD", "HOST", "DB"])
    return f"postgresql://{user}:{password}@{host}:{os.getenv(prefix + '_PORT', '5432')}/{name}"


# %% url_for: port_required
def url_for(prefix):
    parts = [os.environ[f"{prefix}_{part}"] for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return URL.create("postgresql+psycopg2", *parts)


# %% url_for: no_underscore
def url_for(prefix):
    parts = [os.environ[prefix + part] for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return URL.create("postgresql+psycopg2", *parts)


# %% url_for: password_masked
def url_for(prefix):
    parts = [os.getenv(f"{prefix}_{part}", 5432) for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return str(URL.create("postgresql+psycopg2", *parts))


# %% run_all: right
def run_all(engine, statements):
    with engine.connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
        connection.commit()


# %% run_all: right
def run_all(engine, statements):
    # An engine made from the environment reaches the check's database, never the lesson's.
    with create_engine(url_for("POSTGRES")).begin() as connection:
        assert connection.engine.url.database != database_url.database
        for statement in statements:
            connection.execute(text(statement))


# %% run_all: not_committed
def run_all(engine, statements):
    with engine.connect() as connection:
        for statement in statements:
            connection.execute(text(statement))


# %% run_all: plain_string
def run_all(engine, statements):
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(statement)


# %% run_all: commit_each
def run_all(engine, statements):
    for statement in statements:
        with engine.begin() as connection:
            connection.execute(text(statement))


# %% run_all: error_hidden
def run_all(engine, statements):
    try:
        with engine.begin() as connection:
            for statement in statements:
                connection.execute(text(statement))
    except Exception as error:
        print(error)


# %% create_fees: right
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode varchar(10), students bigint,
    fee decimal(10, 2), deadline date, languages text array
);"""


# %% create_fees: left_as_text
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode varchar(10), students bigint,
    fee decimal(10, 2), deadline text, languages text array
);"""


# %% create_fees: postcode_as_number
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode integer, students bigint,
    fee decimal(10, 2), deadline date, languages text array
);"""


# %% create_fees: inexact_money
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode varchar(10), students bigint,
    fee double precision, deadline date, languages text array
);"""


# %% create_fees: name_optional
create_fees = """create table if not exists raw.fees (
    university_name varchar(200), postcode varchar(10), students bigint,
    fee decimal(10, 2), deadline date, languages text array
);"""


# %% create_fees: wrong
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode varchar(10), students bigint
    fee decimal(10, 2), deadline date, languages text array
);"""


# %% create_fees: no_decimals
create_fees = """create table if not exists raw.fees (
    university_name varchar(200) not null, postcode varchar(10), students bigint,
    fee numeric(10), deadline date, languages text array
);"""


# %% publish: right
def publish(engine, frame):
    if len(frame) == 0:
        raise ValueError("empty")
    with engine.begin() as connection:
        before = pd.read_sql("SELECT * FROM raw.partners", connection)
        connection.execute(text("TRUNCATE raw.partners, raw.partners_before"))
        for name, rows in [("partners", frame), ("partners_before", before)]:
            rows.to_sql(name, connection, schema="raw", index=False, if_exists="append")


# %% publish: not_committed
def publish(engine, frame):
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: several_transactions
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", engine, schema="raw", index=False, if_exists="append")


# %% publish: several_transactions
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("TRUNCATE raw.partners"))
        frame.to_sql("partners", engine, schema="raw", index=False, if_exists="append")


# %% publish: table_dropped
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="replace")


# %% publish: old_rows_stay
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: copied_too_late
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("DELETE FROM raw.partners"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: empty_accepted
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: wrong_table
def publish(engine, frame):
    load(engine, frame)


# %% publish: no_schema
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, index=False, if_exists="append")


# %% publish: frame_ignored
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        partners.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% load_country: right
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM raw.universities_bronze WHERE country = %s", (country,))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: others_deleted
def load_country(engine, country, frame):
    load(engine, frame)


# %% load_country: old_rows_stay
def load_country(engine, country, frame):
    with engine.begin() as connection:
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: glued_value
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM raw.universities_bronze WHERE country = '{country}'"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: not_committed
def load_country(engine, country, frame):
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :c"), {"c": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: several_transactions
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :c"), {"c": country})
        frame.to_sql("universities_bronze", engine, schema="raw", index=False, if_exists="append")


# %% load_country: table_dropped
def load_country(engine, country, frame):
    with engine.begin() as connection:
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="replace")


# %% load_country: quoted_parameter
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = ':c'"), {"c": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")
