# %% gone: right
gone = """
    SELECT w.bike_id FROM warehouse.bookings AS w LEFT JOIN app.bookings AS a ON a.bike_id = w.bike_id
    WHERE a.bike_id IS NULL
"""


# %% gone: reversed
gone = """
    SELECT bike_id FROM app.bookings EXCEPT SELECT bike_id FROM warehouse.bookings
"""


# %% gone: both_ways
gone = """
    SELECT bike_id FROM app.bookings AS a FULL JOIN warehouse.bookings AS w USING (bike_id)
    WHERE a.bike_id IS NULL OR w.bike_id IS NULL
"""


# %% gone: whole_rows
gone = """
    SELECT bike_id FROM (SELECT * FROM warehouse.bookings EXCEPT SELECT * FROM app.bookings) AS differing
"""


# %% gone: wrong
gone = """
    SELECT bike_id FROM warehouse.bookings
"""


# %% gone: null_column
gone = """
    SELECT w.bike_id FROM warehouse.bookings AS w LEFT JOIN app.bookings AS a ON a.bike_id = w.bike_id
    WHERE a.station IS NULL
"""


# %% net_changes: right
def net_changes(changes):
    final = {}
    for change in reversed(changes):
        if change["op"] != "delete":
            final.setdefault(change["after"]["bike_id"], change["after"])
        if change["before"] is not None:
            final.setdefault(change["before"]["bike_id"], None)
    return final


# %% net_changes: first_wins
def net_changes(changes):
    final = {}
    for change in reversed(changes):
        if change["before"]:
            final[change["before"]["bike_id"]] = None
        if change["after"]:
            final[change["after"]["bike_id"]] = change["after"]
    return final


# %% net_changes: deletes_dropped
def net_changes(changes):
    final = {}
    for change in changes:
        if change["before"]:
            final.pop(change["before"]["bike_id"], None)
        if change["after"]:
            final[change["after"]["bike_id"]] = change["after"]
    return final


# %% net_changes: old_key_kept
def net_changes(changes):
    final = {}
    for change in changes:
        if change["op"] == "delete":
            final[change["before"]["bike_id"]] = None
        if change["after"]:
            final[change["after"]["bike_id"]] = change["after"]
    return final


# %% net_changes: new_key_lost
def net_changes(changes):
    final = {}
    for change in changes:
        if change["before"]:
            final[change["before"]["bike_id"]] = None
        elif change["after"]:
            final[change["after"]["bike_id"]] = change["after"]
    return final


# %% apply_softly: right
def apply_softly(engine, changes):
    for change in changes:
        with engine.begin() as connection:
            if old := change["before"]:
                connection.execute(
                    text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id"), old
                )
            if new := change["after"]:
                connection.execute(text("DELETE FROM warehouse.all_bookings WHERE bike_id = :bike_id"), new)
                insert = "INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false)"
                connection.execute(text(insert), new)


# %% apply_softly: really_deleted
def apply_softly(engine, changes):
    mark = text("DELETE FROM warehouse.all_bookings WHERE bike_id = :bike_id")
    upsert = text("""
        INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false) ON CONFLICT (bike_id)
        DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station, is_deleted = false
    """)
    with engine.begin() as connection:
        for change in changes:
            if change["before"]:
                connection.execute(mark, change["before"])
            if change["after"]:
                connection.execute(upsert, change["after"])


# %% apply_softly: stays_deleted
def apply_softly(engine, changes):
    mark = text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id")
    upsert = text("""
        INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false) ON CONFLICT (bike_id)
        DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station
    """)
    with engine.begin() as connection:
        for change in changes:
            if change["before"]:
                connection.execute(mark, change["before"])
            if change["after"]:
                connection.execute(upsert, change["after"])


# %% apply_softly: old_key_kept
def apply_softly(engine, changes):
    mark = text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id")
    upsert = text("""
        INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false) ON CONFLICT (bike_id)
        DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station, is_deleted = false
    """)
    with engine.begin() as connection:
        for change in changes:
            if change["op"] == "delete":
                connection.execute(mark, change["before"])
            if change["after"]:
                connection.execute(upsert, change["after"])


# %% apply_softly: nothing_saved
def apply_softly(engine, changes):
    mark = text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id")
    upsert = text("""
        INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false) ON CONFLICT (bike_id)
        DO UPDATE SET rider_id = excluded.rider_id, station = excluded.station, is_deleted = false
    """)
    with engine.connect() as connection:
        for change in changes:
            if change["before"]:
                connection.execute(mark, change["before"])
            if change["after"]:
                connection.execute(upsert, change["after"])


# %% apply_softly: brief_lost
def apply_softly(engine, changes):
    mark = text("UPDATE warehouse.all_bookings SET is_deleted = true WHERE bike_id = :bike_id")
    upsert = text("""INSERT INTO warehouse.all_bookings VALUES (:bike_id, :rider_id, :station, false)
        ON CONFLICT (bike_id) DO UPDATE
        SET rider_id = excluded.rider_id, station = excluded.station, is_deleted = false""")
    with engine.begin() as connection:
        for bike_id, row in net_changes(changes).items():
            connection.execute(upsert if row else mark, row or {"bike_id": bike_id})


# %% sync: right
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    if not changes:
        return 0
    with engine.connect() as connection:
        for change in changes:
            apply(connection, change)
        connection.commit()
    advance(engine, slot, max(change["position"] for change in changes))
    return len(changes)


# %% sync: never_advances
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
    return len(changes)


# %% sync: empty_slot
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
    advance(engine, slot, changes[-1]["position"])
    return len(changes)


# %% sync: advances_first
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    if changes:
        advance(engine, slot, changes[-1]["position"])
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
    return len(changes)


# %% sync: before_commit
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
        if changes:
            advance(engine, slot, changes[-1]["position"])
    return len(changes)


# %% sync: skips_new
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
    if changes:
        advance(engine, slot, peek(engine, slot)[-1]["position"])
    return len(changes)


# %% sync: half_applied
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    for change in changes:
        with engine.begin() as connection:
            apply(connection, change)
    if changes:
        advance(engine, slot, changes[-1]["position"])
    return len(changes)


# %% sync: error_hidden
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    try:
        with engine.begin() as connection:
            for change in changes:
                apply(connection, change)
    except Exception:
        return 0
    if changes:
        advance(engine, slot, changes[-1]["position"])
    return len(changes)


# %% sync: wrong
def sync(engine, slot, apply):
    changes = peek(engine, slot)
    with engine.begin() as connection:
        for change in changes:
            apply(connection, change)
    if changes:
        advance(engine, slot, changes[0]["position"])
    return len(changes)


# %% count_once: right
def count_once(engine, changes):
    with engine.begin() as connection:
        count, last = connection.execute(text("SELECT cancellations, last_position FROM warehouse.tally")).one()
        count += len([change for change in changes if change["after"] is None and change["position"] > last])
        last = max([last] + [change["position"] for change in changes])
        connection.execute(text("DELETE FROM warehouse.tally"))
        connection.execute(text("INSERT INTO warehouse.tally VALUES (:count, :last)"), {"count": count, "last": last})


# %% count_once: counts_repeats
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["op"] == "delete"]
        last = max([seen] + [change["position"] for change in changes])
        connection.execute(text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(deletes)})
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: last_again
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["op"] == "delete" and change["position"] >= seen]
        last = max([seen] + [change["position"] for change in changes])
        connection.execute(text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(deletes)})
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: one_per_position
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["op"] == "delete" and change["position"] > seen]
        last = max([seen] + [change["position"] for change in changes])
        connection.execute(
            text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(set(deletes))}
        )
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: goes_back
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["op"] == "delete" and change["position"] > seen]
        last = changes[-1]["position"] if changes else seen
        connection.execute(text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(deletes)})
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: key_change_counted
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["before"] and change["position"] > seen]
        last = max([seen] + [change["position"] for change in changes])
        connection.execute(text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(deletes)})
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: apart
def count_once(engine, changes):
    with engine.begin() as connection:
        seen = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        deletes = [change["position"] for change in changes if change["op"] == "delete" and change["position"] > seen]
        last = max([seen] + [change["position"] for change in changes])
        connection.execute(text("UPDATE warehouse.tally SET cancellations = cancellations + :n"), {"n": len(deletes)})
    with engine.begin() as connection:
        connection.execute(text("UPDATE warehouse.tally SET last_position = :last"), {"last": last})


# %% count_once: replaces
def count_once(engine, changes):
    update = text("UPDATE warehouse.tally SET cancellations = :deletes, last_position = :position")
    with engine.begin() as connection:
        last = connection.execute(text("SELECT last_position FROM warehouse.tally")).scalar()
        new = [change for change in changes if change["position"] > last]
        if new:
            deletes = sum(change["op"] == "delete" for change in new)
            connection.execute(update, {"deletes": deletes, "position": new[-1]["position"]})
