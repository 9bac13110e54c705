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


# %% quiet_periods: always_hours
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


# %% to_utc: still_text
def to_utc(texts, zone):
    return texts.dt.tz_localize(zone).dt.tz_convert("UTC")


# %% to_utc: not_localised
def to_utc(texts, zone):
    return pd.to_datetime(texts).dt.tz_convert("UTC")


# %% to_utc: already_aware
def to_utc(texts, zone):
    return pd.to_datetime(texts, utc=True).dt.tz_localize(zone).dt.tz_convert("UTC")


# %% to_utc: only_berlin
def to_utc(texts, zone):
    return pd.to_datetime(texts).dt.tz_localize("Europe/Berlin").dt.tz_convert("UTC")


# %% to_utc: zone_dropped
def to_utc(texts, zone):
    return pd.to_datetime(texts).dt.tz_localize(zone).dt.tz_convert(None)


# %% to_utc: not_a_series
def to_utc(texts, zone):
    return pd.to_datetime(texts).dt.tz_localize(zone).dt.tz_convert("UTC").tolist()


# %% daily_counts: summer_offset
daily_counts = """
SELECT (timestamp AT TIME ZONE 'EDT')::date AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day
"""


# %% daily_counts: wrong_way
daily_counts = """
SELECT (timestamp::timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day
"""


# %% daily_counts: not_grouped
daily_counts = """
SELECT (timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
FROM positions ORDER BY day
"""


# %% daily_counts: grouped_by_time
daily_counts = """
SELECT (timestamp AT TIME ZONE 'America/New_York')::date AS day, count(*) AS positions
FROM positions GROUP BY timestamp ORDER BY day
"""


# %% daily_counts: not_a_date
daily_counts = """
SELECT date_trunc('day', timestamp AT TIME ZONE 'America/New_York') AS day, count(*) AS positions
FROM positions GROUP BY day ORDER BY day
"""


# %% outages: in_seconds
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times.shift(), "end": times, "minutes": times.diff().dt.total_seconds()})
    return steps[times.diff() > pd.Timedelta(minutes=minutes)]


# %% outages: always_five
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times.shift(), "end": times, "minutes": times.diff().dt.total_seconds() / 60})
    return steps[times.diff() > pd.Timedelta(minutes=5)]


# %% outages: not_filtered
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times.shift(), "end": times, "minutes": times.diff().dt.total_seconds() / 60})
    return steps.dropna()


# %% outages: ends_swapped
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times, "end": times.shift(), "minutes": times.diff().dt.total_seconds() / 60})
    return steps[times.diff() > pd.Timedelta(minutes=minutes)]


# %% outages: a_row_late
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times, "end": times.shift(-1), "minutes": times.diff().dt.total_seconds() / 60})
    return steps[times.diff() > pd.Timedelta(minutes=minutes)]


# %% outages: whole_minutes
def outages(positions, minutes):
    times = positions["timestamp"].sort_values()
    steps = pd.DataFrame({"start": times.shift(), "end": times, "minutes": times.diff().dt.total_seconds() // 60})
    return steps[steps["minutes"] > minutes]


# %% quiet_periods: right
def quiet_periods(positions, length, fewest):
    counts = positions.resample(length, on="timestamp").size()
    return counts.index[counts < fewest]


# %% quiet_periods: busy_listed
def quiet_periods(positions, length, fewest):
    counts = positions.resample(length, on="timestamp").size()
    return counts.index[counts >= fewest]


# %% quiet_periods: only_empty
def quiet_periods(positions, length, fewest):
    counts = positions.resample(length, on="timestamp").size()
    return counts.index[counts == 0]


# %% quiet_periods: no_time_column
def quiet_periods(positions, length, fewest):
    counts = positions.resample(length).size()
    return counts.index[counts < fewest]


# %% crossings: right
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south + (north - south) * (180 - west) / (east + 360 - west))
    return found


# %% crossings: long_way_back
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south + (north - south) * (180 - west) / (west - east))
    return found


# %% crossings: days_lost
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and (end - start).seconds <= 60 * minutes:
            found.append(south + (north - south) * (180 - west) / (east + 360 - west))
    return found


# %% crossings: from_the_wrong_end
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south + (north - south) * (180 + east) / (east + 360 - west))
    return found


# %% crossings: row_before
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south)
    return found


# %% crossings: row_after
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south + (north - south))
    return found


# %% crossings: rounded
def crossings(positions, minutes):
    found = []
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            found.append(south + (north - south) * (180 - west) / (east + 360 - west))
    return [round(one, 2) for one in found]


# %% quiet_periods: right
def quiet_periods(positions, length, fewest):
    floors = positions["timestamp"].dt.floor(length)
    return [
        start for start in pd.date_range(floors.min(), floors.max(), freq=length) if (floors == start).sum() < fewest
    ]


# %% crossings: change_only
def crossings(positions, minutes):
    found = []
    for n in range(1, len(positions)):
        a, b = positions.iloc[n - 1], positions.iloc[n]
        if a["longitude"] - b["longitude"] > 180 and b["timestamp"] - a["timestamp"] <= pd.Timedelta(minutes=minutes):
            share = (180 - a["longitude"]) / (b["longitude"] + 360 - a["longitude"])
            found.append(share * (b["latitude"] - a["latitude"]))
    return found


# %% daily_counts: fixed_offset
daily_counts = """
    SELECT (timestamp AT TIME ZONE 'EST')::date AS day, count(*) AS positions
    FROM positions GROUP BY day ORDER BY day
"""


# %% crossings: first_only
def crossings(positions, minutes):
    for (start, south, west), (end, north, east) in zip(positions.values, positions.values[1:]):
        if east < west and end - start <= pd.Timedelta(minutes=minutes):
            return [south + (north - south) * (180 - west) / (east + 360 - west)]
    return []
