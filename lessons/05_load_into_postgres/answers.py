# %% url_for: right
def url_for(prefix):
    from urllib.parse import quote

    user, password, host, name = (os.environ[f"{prefix}_{part}"] for part in ["USER", "PASSWORD", "HOST", "DB"])
    return f"postgresql://{user}:{quote(password, safe='')}@{host}:{os.getenv(prefix + '_PORT', '5432')}/{name}"


# %% url_for: glued_url
def url_for(prefix):
    user, password, host, name = (os.environ[f"{prefix}_{part}"] for part in ["USER", "PASSWORD", "HOST", "DB"])
    return f"postgresql://{user}:{password}@{host}:{os.getenv(prefix + '_PORT', '5432')}/{name}"


# %% url_for: no_underscore
def url_for(prefix):
    parts = [os.environ[prefix + part] for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return URL.create("postgresql+psycopg2", *parts)


# %% url_for: password_masked
def url_for(prefix):
    parts = [os.getenv(f"{prefix}_{part}", 5432) for part in ["USER", "PASSWORD", "HOST", "PORT", "DB"]]
    return str(URL.create("postgresql+psycopg2", *parts))


# %% url_for: prefix_ignored
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ["POSTGRES_USER"],
        password=os.environ["POSTGRES_PASSWORD"],
        host=os.environ["POSTGRES_HOST"],
        port=int(os.environ.get("POSTGRES_PORT", 5432)),
        database=os.environ["POSTGRES_DB"],
    )


# %% url_for: prefix_ignored
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ["REPORTS_USER"],
        password=os.environ["REPORTS_PASSWORD"],
        host=os.environ["REPORTS_HOST"],
        port=int(os.environ.get("REPORTS_PORT", 5432)),
        database=os.environ["REPORTS_DB"],
    )


# %% url_for: port_required
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ[f"{prefix}_USER"],
        password=os.environ[f"{prefix}_PASSWORD"],
        host=os.environ[f"{prefix}_HOST"],
        port=int(os.environ[f"{prefix}_PORT"]),
        database=os.environ[f"{prefix}_DB"],
    )


# %% url_for: port_required
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ[f"{prefix}_USER"],
        password=os.environ[f"{prefix}_PASSWORD"],
        host=os.environ[f"{prefix}_HOST"],
        port=int(os.environ.get(f"{prefix}_PORT")),
        database=os.environ[f"{prefix}_DB"],
    )


# %% url_for: port_required
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ[f"{prefix}_USER"],
        password=os.environ[f"{prefix}_PASSWORD"],
        host=os.environ[f"{prefix}_HOST"],
        port=os.environ.get(f"{prefix}_PORT"),
        database=os.environ[f"{prefix}_DB"],
    )


# %% url_for: port_ignored
def url_for(prefix):
    return URL.create(
        "postgresql+psycopg2",
        username=os.environ[f"{prefix}_USER"],
        password=os.environ[f"{prefix}_PASSWORD"],
        host=os.environ[f"{prefix}_HOST"],
        port=5432,
        database=os.environ[f"{prefix}_DB"],
    )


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
        assert connection.engine.url.database not in [database_url.database]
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


# %% run_all: first_only
def run_all(engine, statements):
    with engine.begin() as connection:
        for statement in statements:
            return connection.execute(text(statement))


# %% run_all: plain_string
def run_all(engine, statements):
    with engine.begin() as c:
        for s in statements:
            c.execute(s)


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


# %% create_fees: no_decimals
create_fees = """
CREATE TABLE raw.fees (
    university_name text NOT NULL,
    postcode        text,
    students        integer,
    fee             numeric(10, 1),
    deadline        date,
    languages       text[]
)"""


# %% create_fees: too_strict
create_fees = """
CREATE TABLE raw.fees (
    university_name text NOT NULL,
    postcode        text,
    students        integer NOT NULL,
    fee             numeric,
    deadline        date,
    languages       text[]
)"""


# %% create_fees: day_as_instant
create_fees = """
CREATE TABLE raw.fees (
    university_name text NOT NULL,
    postcode        text,
    students        integer,
    fee             numeric,
    deadline        timestamptz,
    languages       text[]
)"""


# %% create_fees: no_schema
create_fees = """
CREATE TABLE fees (
    university_name text NOT NULL,
    postcode        text,
    students        integer,
    fee             numeric,
    deadline        date,
    languages       text[]
)"""


# %% create_fees: wrong
create_fees = """
CREATE TABLE raw.fees (
    university_name text NOT NULL,
    postcode        text,
    students        smallint,
    fee             numeric,
    deadline        date,
    languages       text[]
)"""


# %% publish: right
def publish(engine, frame):
    if len(frame) == 0:
        raise ValueError("empty")
    with engine.begin() as connection:
        before = pd.read_sql("SELECT * FROM raw.partners", connection)
        connection.execute(text("TRUNCATE raw.partners, raw.partners_before"))
        for name, rows in [("partners", frame), ("partners_before", before)]:
            rows.to_sql(name, connection, schema="raw", index=False, if_exists="append")


# %% publish: wrong_table
def publish(engine, frame):
    load(engine, frame)


# %% publish: not_committed
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: table_dropped
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="replace")


# %% publish: table_exists
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False)


# %% publish: index_loaded
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", if_exists="append")


# %% publish: several_transactions
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", engine, schema="raw", index=False, if_exists="append")


# %% publish: several_transactions
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("TRUNCATE raw.partners"))
        frame.to_sql("partners", engine, schema="raw", index=False, if_exists="append")


# %% publish: plain_string
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute("DELETE FROM raw.partners")
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: old_rows_stay
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: old_rows_stay
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: old_rows_stay
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: not_copied
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("DELETE FROM raw.partners"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: copied_too_late
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))


# %% publish: frame_ignored
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        partners.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: empty_accepted
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: tested_too_late
def publish(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")
    if frame.empty:
        raise ValueError("There are no partners to publish.")


# %% publish: no_schema
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, index=False, if_exists="append")


# %% publish: no_schema
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM partners_before"))
        connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        connection.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")


# %% publish: error_hidden
def publish(engine, frame):
    if frame.empty:
        raise ValueError("There are no partners to publish.")
    try:
        with engine.begin() as connection:
            connection.execute(text("DELETE FROM raw.partners_before"))
            connection.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
            connection.execute(text("DELETE FROM raw.partners"))
            frame.to_sql("partners", connection, schema="raw", index=False, if_exists="append")
    except Exception as error:
        print(error)


# %% publish: empty_accepted
def publish(engine, frame):
    if frame.empty:
        return ValueError("empty")
    with engine.begin() as c:
        c.execute(text("DELETE FROM raw.partners_before"))
        c.execute(text("INSERT INTO raw.partners_before SELECT * FROM raw.partners"))
        c.execute(text("DELETE FROM raw.partners"))
        frame.to_sql("partners", c, schema="raw", index=False, if_exists="append")


# %% load_country: right
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM raw.universities_bronze WHERE country = %s", (country,))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: not_committed
def load_country(engine, country, frame):
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: table_dropped
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="replace")


# %% load_country: table_exists
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False)


# %% load_country: index_loaded
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", if_exists="append")


# %% load_country: right
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :c"), {"c": country})
        names = ", ".join(frame.columns)
        values = ", ".join(f":{name}" for name in frame.columns)
        statement = f"INSERT INTO raw.universities_bronze ({names}) VALUES ({values})"
        connection.execute(text(statement), frame.to_dict("records"))


# %% load_country: several_transactions
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", engine, schema="raw", index=False, if_exists="append")


# %% load_country: plain_string
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: others_deleted
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: where_matches_all
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: where_matches_none
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(
            text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": "United States"}
        )
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: old_rows_stay
def load_country(engine, country, frame):
    with engine.begin() as connection:
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: deleted_too_late
def load_country(engine, country, frame):
    with engine.begin() as connection:
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})


# %% load_country: quoted_parameter
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = ':country'"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: value_missing
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: glued_value
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM raw.universities_bronze WHERE country = '{country}'"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: glued_value
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text(f"DELETE FROM raw.universities_bronze WHERE country = {country}"))
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: no_schema
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, index=False, if_exists="append")


# %% load_country: no_schema
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM universities_bronze WHERE country = :country"), {"country": country})
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: wrong
def load_country(engine, country, frame):
    with engine.begin() as connection:
        connection.execute(
            text("DELETE FROM raw.universities_bronze WHERE country LIKE :country || '%'"), {"country": country}
        )
        frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")


# %% load_country: error_hidden
def load_country(engine, country, frame):
    try:
        with engine.begin() as connection:
            connection.execute(
                text("DELETE FROM raw.universities_bronze WHERE country = :country"), {"country": country}
            )
            frame.to_sql("universities_bronze", connection, schema="raw", index=False, if_exists="append")
    except Exception as error:
        print(error)


# %% load_country: where_matches_all
def load_country(engine, country, frame):
    with engine.begin() as c:
        c.execute(text("DELETE FROM raw.universities_bronze WHERE country = country"), {"country": country})
        frame.to_sql("universities_bronze", c, schema="raw", index=False, if_exists="append")
