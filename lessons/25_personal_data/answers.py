# %% help_desk: right
help_desk = """
    GRANT SELECT (trip_id, rider_id, started_at, station, duration_s) ON core.trips TO {role};
    GRANT UPDATE (email) ON core.riders TO {role};
    GRANT SELECT (email, name, rider_id) ON TABLE core.riders TO "{role}";
    GRANT USAGE ON SCHEMA core TO {role};
"""


# %% help_desk: no_usage
help_desk = """
    GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO {role};
    GRANT SELECT ON core.trips TO {role}
"""


# %% help_desk: reads_all
help_desk = """
    GRANT USAGE ON SCHEMA core TO {role};
    GRANT SELECT, UPDATE (email) ON core.riders TO {role};
    GRANT SELECT ON core.trips TO {role}
"""


# %% help_desk: updates_all
help_desk = """
    GRANT USAGE ON SCHEMA core TO {role};
    GRANT SELECT (rider_id, name, email), UPDATE ON core.riders TO {role};
    GRANT SELECT ON core.trips TO {role}
"""


# %% help_desk: to_everybody
help_desk = """
    GRANT USAGE ON SCHEMA core TO {role};
    GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO {role};
    GRANT SELECT ON core.trips TO PUBLIC
"""


# %% help_desk: makes_role
help_desk = """
    CREATE ROLE help_desk;
    GRANT USAGE ON SCHEMA core TO help_desk;
    GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO help_desk;
    GRANT SELECT ON core.trips TO help_desk
"""


# %% help_desk: all_on_trips
help_desk = """
    GRANT USAGE ON SCHEMA core TO {role};
    GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO {role};
    GRANT ALL ON core.trips TO {role}
"""


# %% help_desk: wrong
help_desk = """
    GRANT USAGE ON SCHEMA core TO {role};
    GRANT SELECT (rider_id, name, email), UPDATE (email) ON core.riders TO {role};
    GRANT SELECT ON core.trips TO {role} WITH GRANT OPTION
"""


# %% pseudonym: right
def pseudonym(email, key):
    if email is None or not email.strip():
        return None
    return hmac.digest(key, email.lower().strip().encode(), "sha256").hex()


# %% pseudonym: no_key
def pseudonym(email, key):
    if email is None or not email.strip():
        return None
    return hashed(email.strip().lower())


# %% pseudonym: capitals_kept
def pseudonym(email, key):
    if email is None or not email.strip():
        return None
    return keyed(email.strip(), key)


# %% pseudonym: spaces_kept
def pseudonym(email, key):
    if email is None or not email.strip():
        return None
    return keyed(email.lower(), key)


# %% pseudonym: blank_hashed
def pseudonym(email, key):
    if email is None:
        return None
    return keyed(email.strip().lower(), key)


# %% pseudonym: tested_too_soon
def pseudonym(email, key):
    if not email:
        return None
    return keyed(email.strip().lower(), key)


# %% pseudonym: none_tidied
def pseudonym(email, key):
    email = email.strip().lower()
    return keyed(email, key) if email else None


# %% pseudonym: every_space
def pseudonym(email, key):
    email = (email or "").replace(" ", "").lower()
    return keyed(email, key) if email else None


# %% safe_totals: right
safe_totals = """
    WITH each_rider AS (
        SELECT district, born - born % 10 AS decade, count(*) AS trips
        FROM core.riders JOIN core.trips USING (rider_id) GROUP BY rider_id
    )
    SELECT sum(trips) AS trips, decade, district FROM each_rider GROUP BY district, decade HAVING count(*) > 4
"""


# %% safe_totals: counts_trips
safe_totals = """
    SELECT district, born / 10 * 10 AS decade, count(trip_id) AS trips FROM core.riders JOIN core.trips USING (rider_id)
    GROUP BY district, decade HAVING count(rider_id) >= 5
"""


# %% safe_totals: five_left_out
safe_totals = """
    SELECT district, born / 10 * 10 AS decade, count(trip_id) AS trips FROM core.riders JOIN core.trips USING (rider_id)
    GROUP BY district, decade HAVING count(DISTINCT rider_id) > 5
"""


# %% safe_totals: idle_riders
safe_totals = """
    SELECT district, born / 10 * 10 AS decade, count(trip_id) AS trips FROM core.riders
    LEFT JOIN core.trips USING (rider_id)
    GROUP BY district, decade HAVING count(DISTINCT rider_id) >= 5
"""


# %% safe_totals: no_limit
safe_totals = """
    SELECT district, born / 10 * 10 AS decade, count(trip_id) AS trips FROM core.riders JOIN core.trips USING (rider_id)
    GROUP BY district, decade
"""


# %% safe_totals: by_year
safe_totals = """
    SELECT district, born / 10 * 10 AS decade, count(*) AS trips FROM core.trips JOIN core.riders USING (rider_id)
    GROUP BY district, born HAVING count(DISTINCT rider_id) >= 5
"""


# %% forget: right
def forget(engine, rider_id):
    with engine.begin() as connection:
        history = text("DELETE FROM core.rider_history WHERE rider_id = :id RETURNING email")
        for email in connection.scalars(history, {"id": rider_id}).all():
            by_email = text("DELETE FROM raw.quarantine WHERE trim(lower(record ->> 'email')) = :email")
            connection.execute(by_email, {"email": email})
        for table in ["raw.signups", "raw.quarantine"]:
            connection.execute(text(f"DELETE FROM {table} WHERE record ->> 'rider_id' = :id"), {"id": str(rider_id)})
        connection.execute(text("UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id"), {"id": rider_id})
        connection.execute(text("DELETE FROM core.riders WHERE rider_id = :id"), {"id": rider_id})


# %% forget: history_first
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in reversed(statements):
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: current_only
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.riders WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: untidy_missed
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR record ->> 'email' IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: raw_kept
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: trips_deleted
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "DELETE FROM core.trips WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: converts_id
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE (record ->> 'rider_id')::integer = :id
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE (record ->> 'rider_id')::integer = :id",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: half_done
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    for statement in statements:
        with engine.begin() as connection:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: wrong
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text
        OR lower(trim(record ->> 'email')) IN (SELECT email FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE strpos(record::text, :as_text) > 0",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% forget: part_matched
def forget(engine, rider_id):
    statements = [
        """DELETE FROM raw.quarantine WHERE record ->> 'rider_id' = :as_text OR record ->> 'email' ILIKE
        ANY (SELECT '%' || email || '%' FROM core.rider_history WHERE rider_id = :id)""",
        "DELETE FROM raw.signups WHERE record ->> 'rider_id' = :as_text",
        "DELETE FROM core.rider_history WHERE rider_id = :id",
        "DELETE FROM core.riders WHERE rider_id = :id",
        "UPDATE core.trips SET rider_id = NULL WHERE rider_id = :id",
    ]
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"id": rider_id, "as_text": str(rider_id)})


# %% clean_up: right
clean_up = """
    UPDATE core.trips SET rider_id = NULL WHERE :today - started_at::date > 365;
    DELETE FROM core.rider_history WHERE valid_to + 366 <= :today;
    DELETE FROM raw.quarantine WHERE loaded_on < :today - interval '30 days';
"""


# %% clean_up: a_day_early
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on <= :today - 30;
    DELETE FROM core.rider_history WHERE valid_to <= :today - 365;
    UPDATE core.trips SET rider_id = NULL WHERE started_at <= :today - 365
"""


# %% clean_up: by_start
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on < :today - 30;
    DELETE FROM core.rider_history WHERE valid_from < :today - 365;
    UPDATE core.trips SET rider_id = NULL WHERE started_at < :today - 365
"""


# %% clean_up: trips_deleted
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on < :today - 30;
    DELETE FROM core.rider_history WHERE valid_to < :today - 365;
    DELETE FROM core.trips WHERE started_at < :today - 365
"""


# %% clean_up: own_clock
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on < current_date - 30;
    DELETE FROM core.rider_history WHERE valid_to < current_date - 365;
    UPDATE core.trips SET rider_id = NULL WHERE started_at < current_date - 365
"""


# %% clean_up: a_year
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on < :today - 30;
    DELETE FROM core.rider_history WHERE valid_to < :today - interval '1 year';
    UPDATE core.trips SET rider_id = NULL WHERE started_at < :today - interval '1 year'
"""


# %% clean_up: by_start
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on < :today - 30;
    DELETE FROM core.rider_history WHERE valid_from < :today - 365 AND valid_to IS NOT NULL;
    UPDATE core.trips SET rider_id = NULL WHERE started_at < :today - 365
"""


# %% clean_up: wrong_way
clean_up = """
    DELETE FROM raw.quarantine WHERE loaded_on > :today - 30;
    DELETE FROM core.rider_history WHERE valid_to > :today - 365;
    UPDATE core.trips SET rider_id = NULL WHERE started_at > :today - 365
"""
