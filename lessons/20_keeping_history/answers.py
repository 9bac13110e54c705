# %% apply_changes: right
apply_changes = """
    MERGE INTO schools USING changes ON schools.school_id = changes.school_id
    WHEN NOT MATCHED AND is_closed THEN DO NOTHING
    WHEN NOT MATCHED THEN INSERT VALUES (changes.school_id, changes.name, changes.address)
    WHEN MATCHED AND is_closed = false THEN UPDATE SET address = changes.address, name = changes.name
    WHEN MATCHED THEN DELETE;
"""

# %% apply_changes: closed_inserted
apply_changes = """
    MERGE INTO schools AS t USING changes AS c ON t.school_id = c.school_id
    WHEN MATCHED AND c.is_closed THEN DELETE
    WHEN MATCHED THEN UPDATE SET name = c.name, address = c.address
    WHEN NOT MATCHED THEN INSERT VALUES (c.school_id, c.name, c.address)
"""

# %% apply_changes: closed_kept
apply_changes = """
    MERGE INTO schools AS t USING changes AS c ON t.school_id = c.school_id
    WHEN MATCHED THEN UPDATE SET name = c.name, address = c.address
    WHEN NOT MATCHED AND NOT c.is_closed THEN INSERT VALUES (c.school_id, c.name, c.address)
"""

# %% apply_changes: name_kept
apply_changes = """
    MERGE INTO schools AS t USING changes AS c ON t.school_id = c.school_id
    WHEN MATCHED AND c.is_closed THEN DELETE
    WHEN MATCHED THEN UPDATE SET address = c.address
    WHEN NOT MATCHED AND NOT c.is_closed THEN INSERT VALUES (c.school_id, c.name, c.address)
"""

# %% apply_changes: null_missed
apply_changes = """
    MERGE INTO schools AS t USING changes AS c ON t.school_id = c.school_id
    WHEN MATCHED AND c.is_closed THEN DELETE
    WHEN MATCHED AND t.address <> c.address THEN UPDATE SET name = c.name, address = c.address
    WHEN NOT MATCHED AND NOT c.is_closed THEN INSERT VALUES (c.school_id, c.name, c.address)
"""

# %% apply_changes: unreachable
apply_changes = """
    MERGE INTO schools AS t USING changes AS c ON t.school_id = c.school_id
    WHEN MATCHED THEN UPDATE SET name = c.name, address = c.address
    WHEN MATCHED AND c.is_closed THEN DELETE
    WHEN NOT MATCHED AND NOT c.is_closed THEN INSERT VALUES (c.school_id, c.name, c.address)
"""


# %% apply_changes: closed_kept
apply_changes = """
    MERGE INTO schools AS t USING changes AS s ON t.school_id = s.school_id
    WHEN MATCHED AND (t.name, t.address) IS DISTINCT FROM (s.name, s.address) THEN
        UPDATE SET name = s.name, address = s.address
    WHEN MATCHED AND s.is_closed THEN DELETE
    WHEN NOT MATCHED AND NOT s.is_closed THEN INSERT VALUES (s.school_id, s.name, s.address)
"""

# %% moves: right
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE previous IS NOT NULL AND old_address IS DISTINCT FROM address
"""

# %% moves: first_versions
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE old_address IS DISTINCT FROM address
"""

# %% moves: names_counted
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE previous IS NOT NULL
"""

# %% moves: nulls_missed
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE previous IS NOT NULL AND old_address <> address
"""

# %% moves: from_null_missed
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (PARTITION BY school_id ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE old_address IS NOT NULL AND old_address IS DISTINCT FROM address
"""

# %% moves: wrong
moves = """
    WITH compared AS (
        SELECT *, lag(address) OVER w AS old_address, lag(valid_from) OVER w AS previous
        FROM history WINDOW w AS (ORDER BY valid_from)
    )
    SELECT school_id, valid_from AS moved_on, old_address, address AS new_address FROM compared
    WHERE previous IS NOT NULL AND old_address IS DISTINCT FROM address
"""

# %% close_missing: right
close_missing = """
    UPDATE history SET valid_to = (SELECT taken_on FROM staging LIMIT 1)
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging)
"""

# %% close_missing: closed_again
close_missing = """
    UPDATE history SET valid_to = (SELECT taken_on FROM staging LIMIT 1)
    WHERE school_id NOT IN (SELECT school_id FROM staging)
"""

# %% close_missing: all_closed
close_missing = """
    UPDATE history SET valid_to = (SELECT taken_on FROM staging LIMIT 1)
    WHERE valid_to IS NULL
"""

# %% close_missing: rows_deleted
close_missing = """
    DELETE FROM history
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging)
"""

# %% close_missing: nothing_changed
close_missing = """
    UPDATE history SET valid_to = (SELECT taken_on FROM staging LIMIT 1)
    WHERE valid_to IS NULL AND NOT EXISTS (SELECT 1 FROM staging WHERE school_id = school_id)
"""

# %% close_missing: several_dates
close_missing = """
    UPDATE history SET valid_to = (SELECT taken_on FROM staging)
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging)
"""

# %% close_missing: wrong
close_missing = """
    UPDATE history SET valid_to = date '2040-01-01'
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging)
"""

# %% close_missing: wrong
close_missing = """
    UPDATE history SET valid_to = coalesce((SELECT max(taken_on) FROM staging), '2040-01-01')
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging)
"""


# %% close_missing: clock_used
close_missing = """
    UPDATE history SET valid_to = current_date
    WHERE valid_to IS NULL AND school_id NOT IN (SELECT school_id FROM staging) AND EXISTS (SELECT 1 FROM staging)
"""

# %% then_and_now: right
then_and_now = """
    SELECT delivery_id,
           (SELECT address FROM history WHERE school_id = d.school_id AND valid_to IS NULL) AS address_now,
           (SELECT address FROM history
            WHERE school_id = d.school_id AND daterange(valid_from, valid_to) @> sent_on) AS address_then
    FROM deliveries AS d
"""

# %% then_and_now: both_ends
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on <= coalesce(a.valid_to, 'infinity')
    LEFT JOIN history AS b ON b.school_id = d.school_id AND b.valid_to IS NULL
"""

# %% then_and_now: first_day_missed
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on > a.valid_from AND d.sent_on < coalesce(a.valid_to, 'infinity')
    LEFT JOIN history AS b ON b.school_id = d.school_id AND b.valid_to IS NULL
"""

# %% then_and_now: open_missed
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on < a.valid_to
    LEFT JOIN history AS b ON b.school_id = d.school_id AND b.valid_to IS NULL
"""

# %% then_and_now: deliveries_lost
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on < coalesce(a.valid_to, 'infinity')
    JOIN history AS b ON b.school_id = d.school_id AND b.valid_to IS NULL
"""

# %% then_and_now: deliveries_lost
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on < coalesce(a.valid_to, 'infinity')
    LEFT JOIN history AS b ON b.school_id = d.school_id AND b.valid_to IS NULL
"""

# %% then_and_now: deliveries_lost
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on < coalesce(a.valid_to, 'infinity')
    LEFT JOIN history AS b ON b.school_id = d.school_id WHERE b.valid_to IS NULL
"""

# %% then_and_now: wrong
then_and_now = """
    SELECT d.delivery_id, a.address AS address_then, b.address AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS a ON a.school_id = d.school_id
      AND d.sent_on >= a.valid_from AND d.sent_on < coalesce(a.valid_to, 'infinity')
    LEFT JOIN history AS b ON b.school_id = d.school_id
"""


# %% then_and_now: now_needs_then
then_and_now = """
    SELECT delivery_id, h.address AS address_then, n.address AS address_now FROM deliveries AS d
    LEFT JOIN history AS h ON h.school_id = d.school_id AND daterange(h.valid_from, h.valid_to) @> sent_on
    LEFT JOIN history AS n ON n.school_id = h.school_id AND n.valid_to IS NULL
"""


# %% then_and_now: latest_taken
then_and_now = """
    SELECT delivery_id, h.address AS address_then,
           (SELECT address FROM history WHERE school_id = d.school_id ORDER BY valid_from DESC LIMIT 1) AS address_now
    FROM deliveries AS d
    LEFT JOIN history AS h ON h.school_id = d.school_id AND daterange(h.valid_from, h.valid_to) @> sent_on
"""

# %% clashes: right
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.school_id = b.school_id AND a.valid_from < b.valid_from
      AND (b.valid_from < a.valid_to OR a.valid_to IS NULL)
"""

# %% clashes: itself
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.school_id = b.school_id AND a.valid_from <= b.valid_from
      AND (b.valid_from < a.valid_to OR a.valid_to IS NULL)
"""

# %% clashes: both_orders
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.school_id = b.school_id AND a.valid_from <> b.valid_from
      AND daterange(a.valid_from, a.valid_to) && daterange(b.valid_from, b.valid_to)
"""

# %% clashes: touching
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.school_id = b.school_id AND a.valid_from < b.valid_from
      AND (b.valid_from <= a.valid_to OR a.valid_to IS NULL)
"""

# %% clashes: open_missed
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.school_id = b.school_id AND a.valid_from < b.valid_from
      AND (b.valid_from < a.valid_to)
"""

# %% clashes: schools_mixed
clashes = """
    SELECT a.school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a, history AS b
    WHERE a.valid_from < b.valid_from
      AND (b.valid_from < a.valid_to OR a.valid_to IS NULL)
"""

# %% clashes: wrong
clashes = """
    SELECT school_id, valid_from AS earlier, later FROM (
        SELECT *, lead(valid_from) OVER (PARTITION BY school_id ORDER BY valid_from) AS later FROM history
    ) AS neighbours WHERE later < coalesce(valid_to, 'infinity')
"""


# %% clashes: itself
clashes = """
    SELECT school_id, a.valid_from AS earlier, b.valid_from AS later
    FROM history AS a JOIN history AS b USING (school_id)
    WHERE daterange(a.valid_from, a.valid_to) && daterange(b.valid_from, b.valid_to)
"""


# %% record_move: right
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: overlap
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": None})


# %% record_move: overlap
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: overlap
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: empty_period
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: no_error
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            return
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: half_done
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
    with engine.begin() as connection:
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: text_in_sql
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = f"INSERT INTO history VALUES (:id, :name, '{address}', :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: wrong
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise KeyError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: nothing_changed
def record_move(engine, school_id, address, day):
    covers = "school_id = :id AND daterange(valid_from, valid_to) @> :day"
    insert = "INSERT INTO history VALUES (:id, :name, :address, :day, :end)"
    values = {"id": school_id, "address": address, "day": day}
    with engine.connect() as connection:
        old = connection.execute(text(f"SELECT * FROM history WHERE {covers}"), values).first()
        if not old:
            raise ValueError("No such version")
        connection.execute(text("DELETE FROM history WHERE school_id = :id AND valid_from = :day"), values)
        connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {covers}"), values)
        connection.execute(text(insert), {**values, "name": old.name, "end": old.valid_to})


# %% record_move: ended_version
def record_move(engine, school_id, address, day):
    find = "SELECT * FROM history WHERE school_id = :id AND valid_from <= :day ORDER BY valid_from DESC"
    this = "school_id = :id AND valid_from = :start"
    values = {"id": school_id, "address": address, "day": day}
    with engine.begin() as connection:
        old = connection.execute(text(find), values).first()
        if old is None:
            raise ValueError("No version covers that day.")
        values |= {"start": old.valid_from, "name": old.name, "end": old.valid_to}
        if old.valid_from == day:
            connection.execute(text(f"UPDATE history SET address = :address WHERE {this}"), values)
        else:
            connection.execute(text(f"UPDATE history SET valid_to = :day WHERE {this}"), values)
            connection.execute(text("INSERT INTO history VALUES (:id, :name, :address, :day, :end)"), values)
