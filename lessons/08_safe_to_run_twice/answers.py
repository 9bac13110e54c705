# %% is_key: right
def is_key(frame, columns):
    return len(frame[columns].dropna().drop_duplicates()) == len(frame)


# %% is_key: missing_allowed
def is_key(frame, columns):
    return not frame[columns].duplicated().any()


# %% is_key: one_by_one
def is_key(frame, columns):
    return all(frame[column].nunique() == len(frame) for column in columns)


# %% is_key: whole_frame
def is_key(frame, columns):
    return not frame.duplicated().any()


# %% is_key: wrong
def is_key(frame, columns):
    return frame[columns].duplicated()


# %% is_key: one_per_column
def is_key(frame, columns):
    return not frame[columns].isna().any() and not frame[columns].duplicated().any()


# %% upsert_enrolments: right
upsert_enrolments = """
UPDATE enrolments e SET pupils = n.pupils FROM new_enrolments n WHERE (e.school_id, e.year) = (n.school_id, n.year);
INSERT INTO enrolments SELECT * FROM new_enrolments ON CONFLICT DO NOTHING;"""


# %% upsert_enrolments: wrong_table
upsert_enrolments = upsert


# %% upsert_enrolments: plain_insert
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM new_enrolments"""


# %% upsert_enrolments: half_a_key
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM new_enrolments
ON CONFLICT (school_id) DO UPDATE SET pupils = EXCLUDED.pupils"""


# %% upsert_enrolments: not_updated
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM new_enrolments ON CONFLICT DO NOTHING"""


# %% upsert_enrolments: note_lost
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM new_enrolments
ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils, note = EXCLUDED.note"""


# %% upsert_enrolments: lessons_staging
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM staging ON CONFLICT DO NOTHING"""


# %% upsert_enrolments: not_excluded
upsert_enrolments = """
INSERT INTO enrolments SELECT * FROM new_enrolments
ON CONFLICT (school_id, year) DO UPDATE SET pupils = new_enrolments.pupils"""


# %% load_once: right
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.to_sql("deliveries", connection, index=False, if_exists="append")
        return added.rowcount == 1


# %% load_once: loaded_twice
def load_once(engine, name, frame):
    if name in pd.read_sql("SELECT name FROM loaded_files", engine)["name"]:
        return False
    with engine.begin() as connection:
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
        pd.DataFrame({"name": [name]}).to_sql("loaded_files", connection, index=False, if_exists="append")
    return True


# %% load_once: name_not_kept
def load_once(engine, name, frame):
    frame.to_sql("deliveries", engine, index=False, if_exists="append")
    return True


# %% load_once: repeats_dropped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.drop_duplicates().to_sql("deliveries", connection, index=False, if_exists="append")
        return added.rowcount == 1


# %% load_once: not_committed
def load_once(engine, name, frame):
    with engine.connect() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.to_sql("deliveries", connection, index=False, if_exists="append")
        return added.rowcount == 1


# %% load_once: several_transactions
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.to_sql("deliveries", engine, index=False, if_exists="append")
        return added.rowcount == 1


# %% load_once: table_dropped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.to_sql("deliveries", connection, index=False, if_exists="replace")
        return added.rowcount == 1


# %% load_once: name_in_sql
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text(f"INSERT INTO loaded_files VALUES ('{name}') ON CONFLICT DO NOTHING"))
        if added.rowcount:
            frame.to_sql("deliveries", connection, index=False, if_exists="append")
        return added.rowcount == 1


# %% corrections: right
corrections = """
SELECT n.school_id, n.year, n.pupils new_pupils, o.pupils old_pupils
FROM new_enrolments n JOIN enrolments o USING (school_id, year)
WHERE coalesce(n.pupils, -1) <> coalesce(o.pupils, -1)"""


# %% corrections: null_missed
corrections = """
SELECT n.school_id, n.year, n.pupils new_pupils, o.pupils old_pupils
FROM new_enrolments n JOIN enrolments o USING (school_id, year)
WHERE n.pupils <> o.pupils"""


# %% corrections: half_a_key
corrections = """
SELECT n.school_id, n.year, n.pupils new_pupils, o.pupils old_pupils
FROM new_enrolments n JOIN enrolments o USING (school_id)
WHERE coalesce(n.pupils, -1) <> coalesce(o.pupils, -1)"""


# %% corrections: new_rows_included
corrections = """
SELECT n.school_id, n.year, n.pupils new_pupils, o.pupils old_pupils
FROM new_enrolments n LEFT JOIN enrolments o USING (school_id, year)
WHERE coalesce(n.pupils, -1) <> coalesce(o.pupils, -1)"""


# %% corrections: null_as_zero
corrections = """
SELECT n.school_id, n.year, n.pupils new_pupils, o.pupils old_pupils
FROM new_enrolments n JOIN enrolments o USING (school_id, year)
WHERE coalesce(n.pupils, 0) <> coalesce(o.pupils, 0)"""


# %% load_enrolments: right
def winners(frame):
    return frame[~(frame["pupils"] < 0)].drop_duplicates(["school_id", "year"], keep="last")


def set_aside(connection, bad):
    connection.execute(text("TRUNCATE quarantine"))
    bad.to_sql("quarantine", connection, index=False, if_exists="append")


def write_figures(connection, frame, rows, differs="IS DISTINCT FROM", set_aside=set_aside):
    bad = frame[frame["pupils"] < 0]
    set_aside(connection, bad)
    rows.to_sql("waiting", connection, index=False, if_exists="replace")
    before = connection.scalar(text("SELECT count(*) FROM enrolments"))
    statement = f"""
        INSERT INTO enrolments SELECT * FROM waiting ON CONFLICT (school_id, year)
        DO UPDATE SET pupils = EXCLUDED.pupils WHERE enrolments.pupils {differs} EXCLUDED.pupils"""
    written = connection.execute(text(statement)).rowcount
    connection.execute(text(statement.partition("WHERE")[0]))
    inserted = connection.scalar(text("SELECT count(*) FROM enrolments")) - before
    counts = {"inserted": inserted, "updated": written - inserted, "unchanged": len(rows) - written}
    return counts | {"duplicates": len(frame) - len(bad) - len(rows), "quarantined": len(bad)}


def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: wrong_table
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        stage(connection, frame)


# %% load_enrolments: key_twice
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, frame[~(frame["pupils"] < 0)])


# %% load_enrolments: first_wins
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame[::-1]))


# %% load_enrolments: missing_lost
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame[frame["pupils"] >= 0]))


# %% load_enrolments: null_missed
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame), "<>")


# %% load_enrolments: counted_too_late
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        write_figures(connection, frame, winners(frame))
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: quarantine_grows
def only_append(connection, bad):
    bad.to_sql("quarantine", connection, index=False, if_exists="append")


def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame), set_aside=only_append)


# %% load_enrolments: not_committed
def load_enrolments(engine, frame):
    with engine.connect() as connection:
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: several_transactions
def load_enrolments(engine, frame):
    frame.head(1).to_sql("quarantine", engine, index=False, if_exists="append")
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: table_dropped
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        frame.to_sql("quarantine", connection, index=False, if_exists="replace")


# %% load_enrolments: null_as_new
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        held = pd.read_sql("SELECT school_id, year, pupils AS old FROM enrolments", connection)
        new = winners(frame).merge(held, how="left")["old"].isna().sum()
        counts = write_figures(connection, frame, winners(frame))
    return counts | {"inserted": new, "updated": counts["inserted"] + counts["updated"] - new}


# %% load_enrolments: staging_left
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE staging (LIKE enrolments)"))
        return write_figures(connection, frame, winners(frame))
