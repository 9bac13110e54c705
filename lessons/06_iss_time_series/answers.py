# %% to_utc: right
def to_utc(texts, zone):
    return pd.Series([pd.Timestamp(one, tz=zone).tz_convert("UTC") for one in texts])


# %% to_utc: taken_for_utc
def to_utc(texts, zone):
    return pd.to_datetime(texts, utc=True)


# %% to_utc: not_converted
def to_utc(texts, zone):
    return pd.to_datetime(texts).dt.tz_localize(zone)


# %% to_utc: no_dt
def to_utc(texts, zone):
    return pd.to_datetime(texts).tz_localize(zone).tz_convert("UTC")


# %% daily_counts: right
daily_counts = """
SELECT count(*) positions, date(timezone('America/New_York', timestamp)) AS day
FROM positions GROUP BY 2 ORDER BY 2;
"""


# %% daily_counts: utc_days
daily_counts = """
SELECT count(*) positions, date(timestamp) AS day
FROM positions GROUP BY 2 ORDER BY 2;
"""


# %% daily_counts: berlin_days
daily_counts = """
SELECT count(*) positions, date(timezone('Europe/Berlin', timestamp)) AS day
FROM positions GROUP BY 2 ORDER BY 2;
"""


# %% daily_counts: fixed_offset
daily_counts = """
SELECT count(*) positions, date(timestamp - interval '5 hours') AS day
FROM positions GROUP BY 2 ORDER BY 2;
"""


# %% daily_counts: no_brackets
daily_counts = """
SELECT timestamp AT TIME ZONE 'America/New_York'::date AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day
"""


# %% daily_counts: not_a_date
daily_counts = """
SELECT timestamp AT TIME ZONE 'America/New_York' AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day
"""


# %% daily_counts: not_ordered
daily_counts = """
SELECT (timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
FROM positions GROUP BY day
"""

# %% daily_counts: not_ordered
daily_counts = """
SELECT (timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day DESC
"""


# %% outages: right
def outages(positions, minutes):
    times = sorted(positions["timestamp"])
    rows = [
        (a, b, (b - a).total_seconds() / 60) for a, b in zip(times, times[1:]) if b - a > pd.Timedelta(minutes=minutes)
    ]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% outages: not_sorted
def outages(positions, minutes):
    times = list(positions["timestamp"])
    rows = [
        (a, b, (b - a).total_seconds() / 60) for a, b in zip(times, times[1:]) if b - a > pd.Timedelta(minutes=minutes)
    ]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% outages: limit_included
def outages(positions, minutes):
    times = sorted(positions["timestamp"])
    rows = [
        (a, b, (b - a).total_seconds() / 60) for a, b in zip(times, times[1:]) if b - a >= pd.Timedelta(minutes=minutes)
    ]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% outages: not_a_number
def outages(positions, minutes):
    times = sorted(positions["timestamp"])
    rows = [(a, b, b - a) for a, b in zip(times, times[1:]) if b - a > pd.Timedelta(minutes=minutes)]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% outages: days_lost
def outages(positions, minutes):
    times = sorted(positions["timestamp"])
    rows = [(a, b, (b - a).seconds / 60) for a, b in zip(times, times[1:]) if b - a > pd.Timedelta(minutes=minutes)]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% outages: whole_minutes
def outages(positions, minutes):
    times = sorted(positions["timestamp"])
    rows = [
        (a, b, (b - a).total_seconds() // 60) for a, b in zip(times, times[1:]) if b - a > pd.Timedelta(minutes=minutes)
    ]
    return pd.DataFrame(rows, columns=["start", "end", "minutes"])


# %% quiet_periods: right
def quiet_periods(positions, length, fewest):
    counts = positions.set_index("timestamp").resample(length)["latitude"].count()
    return [start for start, count in counts.items() if count < fewest]


# %% quiet_periods: empty_missed
def quiet_periods(positions, length, fewest):
    counts = positions.groupby(positions["timestamp"].dt.floor(length))["latitude"].count()
    return [start for start, count in counts.items() if count < fewest]


# %% quiet_periods: limit_included
def quiet_periods(positions, length, fewest):
    counts = positions.set_index("timestamp").resample(length)["latitude"].count()
    return [start for start, count in counts.items() if count <= fewest]


# %% quiet_periods: counts_returned
def quiet_periods(positions, length, fewest):
    counts = positions.set_index("timestamp").resample(length)["latitude"].count()
    return [count for start, count in counts.items() if count < fewest]


# %% quiet_periods: wrong
def quiet_periods(positions, length, fewest):
    counts = positions.set_index("timestamp").resample("h")["latitude"].count()
    return [start for start, count in counts.items() if count < fewest]


# %% quiet_periods: nothing_filtered
def quiet_periods(positions, length, fewest):
    counts = positions.resample(length, on="timestamp").count()
    return list(counts[counts < fewest].index)


# %% crossings: right
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() <= 60 * minutes
        if close and abs(b["longitude"] - a["longitude"]) > 180:
            share = (180 - a["longitude"]) / ((b["longitude"] - a["longitude"]) % 360)
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found


# %% crossings: halfway
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() <= 60 * minutes
        if close and abs(b["longitude"] - a["longitude"]) > 180:
            share = 0.5
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found


# %% crossings: long_way_round
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() <= 60 * minutes
        if close and abs(b["longitude"] - a["longitude"]) > 180:
            share = (180 - a["longitude"]) / (b["longitude"] - a["longitude"])
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found


# %% crossings: across_gap
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() <= 60 * minutes
        if abs(b["longitude"] - a["longitude"]) > 180:
            share = (180 - a["longitude"]) / ((b["longitude"] - a["longitude"]) % 360)
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found


# %% crossings: greenwich_too
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() <= 60 * minutes
        if close and a["longitude"] * b["longitude"] < 0:
            share = (180 - a["longitude"]) / ((b["longitude"] - a["longitude"]) % 360)
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found


# %% crossings: limit_excluded
def crossings(positions, minutes):
    rows, found = positions.to_dict("records"), []
    for a, b in zip(rows, rows[1:]):
        close = (b["timestamp"] - a["timestamp"]).total_seconds() < 60 * minutes
        if close and abs(b["longitude"] - a["longitude"]) > 180:
            share = (180 - a["longitude"]) / ((b["longitude"] - a["longitude"]) % 360)
            found.append(a["latitude"] * (1 - share) + b["latitude"] * share)
    return found
