# %% is_key: right
def is_key(frame, columns):
    return len(frame[columns].dropna().drop_duplicates()) == len(frame)


# %% is_key: missing_allowed
def is_key(frame, columns):
    return not frame[columns].duplicated().any()


# %% is_key: one_by_one
def is_key(frame, columns):
    return all(frame[column].nunique() == len(frame) for column in columns)


# %% is_key: wrong
def is_key(frame, columns):
    return frame[columns].duplicated()


# %% is_key: one_per_column
def is_key(frame, columns):
    return not frame[columns].isna().any() and not frame[columns].duplicated().any()


# %% is_key: only_empty_rows
def is_key(frame, columns):
    chosen = frame[columns]
    return not chosen.isna().all(axis=1).any() and not chosen.duplicated().any()


# %% is_key: repeats_allowed
def is_key(frame, columns):
    chosen = frame[columns]
    return not chosen.isna().any(axis=None)


# %% is_key: both_needed
def is_key(frame, columns):
    chosen = frame[columns]
    return not chosen.isna().any(axis=None) or not chosen.duplicated().any()


# %% is_key: first_column_only
def is_key(frame, columns):
    chosen = frame[columns[:1]]
    return not chosen.isna().any(axis=None) and not chosen.duplicated().any()


# %% is_key: whole_frame
def is_key(frame, columns):
    chosen = frame
    return not chosen.isna().any(axis=None) and not chosen.duplicated().any()


# %% is_key: repeats_in_whole_frame
def is_key(frame, columns):
    chosen = frame[columns]
    return not chosen.isna().any(axis=None) and not frame.duplicated().any()


# %% is_key: missing_in_whole_frame
def is_key(frame, columns):
    chosen = frame[columns]
    return not frame.isna().any(axis=None) and not chosen.duplicated().any()


# %% is_key: opposite
def is_key(frame, columns):
    chosen = frame[columns]
    return chosen.isna().any(axis=None) or chosen.duplicated().any()


# %% is_key: only_empty_rows
def is_key(frame, columns):
    part = frame[columns]
    return not part.isna().all(axis=1).any() and not part.duplicated().any()


# %% is_key: not_covers_half
def is_key(frame, columns):
    return not frame[columns].isna().any(axis=None) or frame[columns].duplicated().any()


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


# %% upsert_enrolments: null_missed
upsert_enrolments = """
INSERT INTO enrolments (school_id, year, pupils)
SELECT school_id, year, pupils FROM new_enrolments
ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils
WHERE enrolments.pupils <> EXCLUDED.pupils"""


# %% upsert_enrolments: null_ignored
upsert_enrolments = """
INSERT INTO enrolments (school_id, year, pupils)
SELECT school_id, year, pupils FROM new_enrolments
ON CONFLICT (school_id, year) DO UPDATE SET pupils = coalesce(EXCLUDED.pupils, enrolments.pupils)"""


# %% upsert_enrolments: ambiguous
upsert_enrolments = """
INSERT INTO enrolments (school_id, year, pupils)
SELECT school_id, year, pupils FROM new_enrolments
ON CONFLICT (school_id, year) DO UPDATE SET pupils = pupils"""


# %% upsert_enrolments: not_inserted
upsert_enrolments = """
UPDATE enrolments e SET pupils = n.pupils FROM new_enrolments n WHERE (e.school_id, e.year) = (n.school_id, n.year)"""


# %% upsert_enrolments: example_rows
upsert_enrolments = """
INSERT INTO enrolments VALUES ('A', 2025, 201), ('A', 2026, 215), ('B', 2025, 96)
ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""


# %% load_once: right
def load_once(engine, name, frame):
    with engine.begin() as connection:
        added = connection.execute(text("INSERT INTO loaded_files VALUES (:n) ON CONFLICT DO NOTHING"), {"n": name})
        if added.rowcount:
            frame.to_sql("deliveries", connection, index=False, if_exists="append")
        return added.rowcount == 1


# %% load_once: not_committed
def load_once(engine, name, frame):
    with engine.connect() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: table_dropped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="replace")
    return True


# %% load_once: table_exists
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False)
    return True


# %% load_once: index_loaded
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, if_exists="append")
    return True


# %% load_once: several_transactions
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", engine, index=False, if_exists="append")
    return True


# %% load_once: plain_string
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute("INSERT INTO loaded_files VALUES (:name)", {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: loaded_twice
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if name in pd.read_sql("SELECT name FROM loaded_files", connection)["name"]:
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: new_file_skipped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: new_file_skipped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}):
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: name_not_kept
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: repeats_dropped
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.drop_duplicates().to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: earlier_rows_lost
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        connection.execute(text("DELETE FROM deliveries"))
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: name_in_sql
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        connection.execute(text(f"INSERT INTO loaded_files VALUES ('{name}')"))
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: quoted_parameter
def load_once(engine, name, frame):
    with engine.begin() as connection:
        if connection.execute(text("SELECT count(*) FROM loaded_files WHERE name = ':name'"), {"name": name}).scalar():
            return False
        connection.execute(text("INSERT INTO loaded_files VALUES (':name')"), {"name": name})
        frame.to_sql("deliveries", connection, index=False, if_exists="append")
    return True


# %% load_once: error_hidden
def load_once(engine, name, frame):
    try:
        with engine.begin() as connection:
            if connection.execute(
                text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}
            ).scalar():
                return False
            connection.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
            frame.to_sql("deliveries", connection, index=False, if_exists="append")
        return True
    except Exception as error:
        print(error)


# %% load_once: several_transactions
def load_once(engine, name, frame):
    with engine.begin() as c:
        if c.execute(text("SELECT count(*) FROM loaded_files WHERE name = :name"), {"name": name}).scalar():
            return False
        c.execute(text("INSERT INTO loaded_files VALUES (:name)"), {"name": name})
        frame.to_sql("deliveries", engine, index=False, if_exists="append")
    return True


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


# %% corrections: unchanged_included
corrections = """
SELECT new.school_id, new.year, old.pupils AS old_pupils, new.pupils AS new_pupils
FROM new_enrolments AS new
JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year"""


# %% corrections: swapped
corrections = """
SELECT new.school_id, new.year, new.pupils AS old_pupils, old.pupils AS new_pupils
FROM new_enrolments AS new
JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
WHERE new.pupils IS DISTINCT FROM old.pupils"""


# %% corrections: column_names
corrections = """
SELECT new.school_id, new.year, old.pupils, new.pupils
FROM new_enrolments AS new
JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
WHERE new.pupils IS DISTINCT FROM old.pupils"""


# %% corrections: half_a_key
corrections = """
SELECT new.school_id, new.year, old.pupils AS old_pupils, new.pupils AS new_pupils
FROM new_enrolments AS new
JOIN enrolments AS old ON old.year = new.year
WHERE new.pupils IS DISTINCT FROM old.pupils"""


# %% corrections: null_missed
corrections = """
SELECT new.school_id, new.year, old.pupils AS old_pupils, new.pupils AS new_pupils
FROM new_enrolments AS new
JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
WHERE new.pupils <> old.pupils OR (old.pupils IS NULL AND new.pupils IS NOT NULL)"""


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


# %% load_enrolments: several_transactions
def load_enrolments(engine, frame):
    frame.head(1).to_sql("quarantine", engine, index=False, if_exists="append")
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: staging_left
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE staging (LIKE enrolments)"))
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: null_as_new
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.pupils IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: bad_row_wins
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        return write_figures(connection, frame, winners(frame.drop_duplicates(["school_id", "year"], keep="last")))


# %% load_enrolments: zero_is_bad
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] <= 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: zeros_left_out
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        counts = write_figures(connection, frame, winners(frame))
    return {fate: count for fate, count in counts.items() if count}


# %% load_enrolments: bad_counted_twice
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        counts = write_figures(connection, frame, winners(frame))
    return counts | {"duplicates": len(frame) - len(winners(frame))}


# %% load_enrolments: not_committed
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.connect() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: table_dropped
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="replace")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="replace")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: table_exists
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False)
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False)
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: index_loaded
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: staging_left
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments)"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: null_missed
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils
        WHERE enrolments.pupils <> EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: plain_string
def load_enrolments(engine, frame):
    with engine.begin() as connection:
        connection.execute("DELETE FROM quarantine")
        return write_figures(connection, frame, winners(frame))


# %% load_enrolments: half_a_key
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: not_updated
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO NOTHING"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: note_lost
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils, note = EXCLUDED.note"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: nulls_differ
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN coalesce(new.pupils <> old.pupils, true) THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TEMP TABLE staging (LIKE enrolments) ON COMMIT DROP"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts


# %% load_enrolments: staging_left
def load_enrolments(engine, frame):
    is_bad = frame["pupils"] < 0
    bad, good = frame[is_bad], frame[~is_bad]
    rows = good.drop_duplicates(["school_id", "year"], keep="last")
    counts = {"inserted": 0, "updated": 0, "unchanged": 0, "duplicates": len(good) - len(rows), "quarantined": len(bad)}
    fates = """
        SELECT CASE WHEN old.school_id IS NULL THEN 'inserted'
                    WHEN new.pupils IS DISTINCT FROM old.pupils THEN 'updated'
                    ELSE 'unchanged' END AS fate, count(*)
        FROM staging AS new LEFT JOIN enrolments AS old ON old.school_id = new.school_id AND old.year = new.year
        GROUP BY fate"""
    merge = """
        INSERT INTO enrolments (school_id, year, pupils) SELECT school_id, year, pupils FROM staging
        ON CONFLICT (school_id, year) DO UPDATE SET pupils = EXCLUDED.pupils"""
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM quarantine"))
        bad.to_sql("quarantine", connection, index=False, if_exists="append")
        connection.execute(text("CREATE TABLE IF NOT EXISTS staging (LIKE enrolments)"))
        rows.to_sql("staging", connection, index=False, if_exists="append")
        for fate, count in connection.execute(text(fates)):
            counts[fate] = count
        connection.execute(text(merge))
    return counts
