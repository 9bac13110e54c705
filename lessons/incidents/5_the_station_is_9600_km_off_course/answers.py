# %% load_safely: right
def run_sql(engine, statement, values=None):
    with engine.begin() as connection:
        connection.execute(text(statement), values)


def marked(answers):
    return [row | {"taken_at": row["taken_at"] + "+00"} for row in map(to_row, answers)]


def two_hours_on(answers):
    return [answer | {"timestamp": answer["timestamp"] + 7200} for answer in answers]


def load_safely(engine, answers):
    with engine.begin() as connection:
        connection.execute(text("SET LOCAL timezone = 'UTC'"))
        connection.execute(text(insert), [to_row(answer) for answer in answers])


# %% load_safely: no_zone
def load_safely(engine, answers):
    load(engine, answers)


# %% load_safely: two_hours
def load_safely(engine, answers):
    load(engine, two_hours_on(answers))


# %% load_safely: setting_changed
def load_safely(engine, answers):
    run_sql(engine, f"ALTER DATABASE {engine.url.database} SET timezone = 'UTC'")
    engine.dispose()
    load(engine, answers)


# %% load_safely: second_run_fails
def load_safely(engine, answers):
    run_sql(engine, "INSERT INTO positions VALUES (:taken_at, :latitude, :longitude)", marked(answers))


# %% load_safely: computer_zone
def load_safely(engine, answers):
    run_sql(engine, insert, [to_row(one) | {"taken_at": datetime.fromtimestamp(one["timestamp"])} for one in answers])


# %% load_safely: rows_lost
def load_safely(engine, answers):
    run_sql(engine, "TRUNCATE positions")
    run_sql(engine, insert, marked(answers))


# %% load_safely: nothing_added
def load_safely(engine, answers):
    with engine.connect() as connection:
        connection.execute(text(insert), marked(answers))


# %% repair_positions: right
def repair_positions(engine, answers):
    run_sql(engine, "DELETE FROM positions WHERE latitude = :latitude AND longitude = :longitude", marked(answers))
    load_safely(engine, answers)


# %% repair_positions: history_lost
def repair_positions(engine, answers):
    run_sql(engine, "DELETE FROM positions WHERE taken_at >= :taken_at", to_row(answers[0]))
    load_safely(engine, answers)


# %% repair_positions: history_lost
def repair_positions(engine, answers):
    run_sql(engine, "TRUNCATE positions")
    load_safely(engine, answers)


# %% repair_positions: misplaced_left
def repair_positions(engine, answers):
    load_safely(engine, answers)


# %% repair_positions: holes_left
def repair_positions(engine, answers):
    held = set(pd.read_sql("SELECT latitude FROM positions", engine)["latitude"])
    run_sql(engine, "DELETE FROM positions WHERE taken_at >= :taken_at", marked(answers)[0])
    load_safely(engine, [answer for answer in answers if to_row(answer)["latitude"] in held])


# %% repair_positions: two_hours
def repair_positions(engine, answers):
    run_sql(engine, "DELETE FROM positions WHERE taken_at >= :taken_at", marked(answers)[0])
    load(engine, two_hours_on(answers))


# %% repair_positions: shifted_again
def repair_positions(engine, answers):
    run_sql(engine, "DELETE FROM positions WHERE taken_at >= :taken_at", marked(answers)[0])
    load(engine, answers)


# %% repair_positions: key_broken
def repair_positions(engine, answers):
    run_sql(engine, "DELETE FROM positions WHERE taken_at > :taken_at", marked(answers)[0])
    run_sql(engine, "INSERT INTO positions VALUES (:taken_at, :latitude, :longitude)", marked(answers))


# %% load_safely: right
def load_safely(engine, answers):
    with engine.begin() as connection:
        for answer in answers:
            connection.execute(
                text("INSERT INTO positions VALUES (to_timestamp(:t), :latitude, :longitude) ON CONFLICT DO NOTHING"),
                {"t": answer["timestamp"], **answer["iss_position"]},
            )


# %% load_safely: computer_zone
def load_safely(engine, answers):
    rows = [{**to_row(answer), "taken_at": datetime.fromtimestamp(answer["timestamp"])} for answer in answers]
    with engine.begin() as connection:
        connection.execute(text(insert), rows)


# %% repair_positions: history_lost
def repair_positions(engine, answers):
    first = to_row(answers[0])["taken_at"]
    with engine.begin() as connection:
        connection.execute(text("DELETE FROM positions WHERE taken_at >= :first"), {"first": first})
    load_safely(engine, answers)
