# %% period_minutes: right
def period_minutes(line):
    return 1440 / float(line.split()[7])


# %% period_minutes: off_by_one
def period_minutes(line):
    return 1440 / float(line[53:63])


# %% period_minutes: orbits_a_day
def period_minutes(line):
    return float(line[52:63])


# %% period_minutes: in_hours
def period_minutes(line):
    return 24 / float(line[52:63])


# %% compass: right
def compass(azimuth):
    return POINTS[int((azimuth + 22.5) % 360 // 45)]


# %% compass: rounds_down
def compass(azimuth):
    return POINTS[int((azimuth) % 360 // 45)]


# %% compass: no_wrap
def compass(azimuth):
    return POINTS[int((azimuth + 22.5) // 45)]


# %% peak_elevations: right
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end)
    views = [(satellite - place).at(time).altaz() for time in times[events == 1]]
    return [view[0].degrees for view in views if view[0].degrees > lowest]


# %% peak_elevations: azimuths
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end)
    views = [(satellite - place).at(time).altaz() for time in times[events == 1]]
    return [view[1].degrees for view in views if view[0].degrees > lowest]


# %% peak_elevations: not_degrees
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end)
    views = [(satellite - place).at(time).altaz() for time in times[events == 1]]
    return [view[0] for view in views if view[0].degrees > lowest]


# %% peak_elevations: lowest_ignored
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end)
    views = [(satellite - place).at(time).altaz() for time in times[events == 1]]
    return [view[0].degrees for view in views if view[0].degrees > 10]


# %% peak_elevations: lessons_own
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end)
    return [(iss - here).at(time).altaz()[0].degrees for time in times[events == 1]]


# %% peak_elevations: every_event
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    return list((satellite - place).at(times).altaz()[0].degrees)


# %% verdict: right
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun >= -6, "in shadow": not sunlit}
    return next((reason for reason in reasons if reasons[reason]), "visible")


# %% verdict: dark_at_sunset
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun >= 0, "in shadow": not sunlit}
    return next((reason for reason in reasons if reasons[reason]), "visible")


# %% verdict: sign_flipped
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun <= -6, "in shadow": not sunlit}
    return next((reason for reason in reasons if reasons[reason]), "visible")


# %% verdict: wrong_order
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun >= -6, "in shadow": not sunlit}
    return next((reason for reason in reversed(reasons) if reasons[reason]), "visible")


# %% notice: right
def notice(sky, zone, fewest):
    groups = sky[sky["visible"]].groupby("number")
    table = groups.first()
    table["when"] = table["time"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %H:%M")
    table["highest"] = groups["elevation"].max()
    return table[groups.size() >= fewest][["when", "azimuth", "highest"]]


# %% notice: whole_pass
def notice(sky, zone, fewest):
    groups = sky[sky["visible"]].groupby("number")
    table = groups.first()
    table["when"] = table["time"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %H:%M")
    table["highest"] = sky.groupby("number")["elevation"].max()
    return table[groups.size() >= fewest][["when", "azimuth", "highest"]]


# %% notice: utc_clock
def notice(sky, zone, fewest):
    groups = sky[sky["visible"]].groupby("number")
    table = groups.first()
    table["when"] = table["time"].dt.strftime("%Y-%m-%d %H:%M")
    table["highest"] = groups["elevation"].max()
    return table[groups.size() >= fewest][["when", "azimuth", "highest"]]


# %% notice: twelve_hours
def notice(sky, zone, fewest):
    groups = sky[sky["visible"]].groupby("number")
    table = groups.first()
    table["when"] = table["time"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %I:%M")
    table["highest"] = groups["elevation"].max()
    return table[groups.size() >= fewest][["when", "azimuth", "highest"]]


# %% notice: short_kept
def notice(sky, zone, fewest):
    groups = sky[sky["visible"]].groupby("number")
    table = groups.first()
    table["when"] = table["time"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %H:%M")
    table["highest"] = groups["elevation"].max()
    return table[["when", "azimuth", "highest"]]


# %% period_minutes: last_word
def period_minutes(line):
    return 1440 / float(line.split()[-1])


# %% peak_elevations: not_from_place
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    return [satellite.at(time).altaz()[0].degrees for time in times[events == 1]]


# %% verdict: on_the_line
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun > -6, "in shadow": not sunlit}
    return next((reason for reason in reasons if reasons[reason]), "visible")


# %% verdict: is_false
def verdict(elevation, sun, sunlit):
    reasons = {"too low": elevation < 10, "too bright": sun >= -6, "in shadow": sunlit is False}
    return next((reason for reason in reasons if reasons[reason]), "visible")


# %% notice: exact_dropped
def notice(sky, zone, fewest):
    records = [
        (f"{rows['time'].min().tz_convert(zone):%Y-%m-%d %H:%M}", rows["azimuth"].iloc[0], rows["elevation"].max())
        for _, rows in sky[sky["visible"]].groupby("number")
        if len(rows) > fewest
    ]
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: unseen_rows
def notice(sky, zone, fewest):
    records = [
        (f"{rows['time'].min().tz_convert(zone):%Y-%m-%d %H:%M}", rows["azimuth"].iloc[0], rows["elevation"].max())
        for _, rows in sky.groupby("number")
        if len(rows) >= fewest
    ]
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: smallest_azimuth
def notice(sky, zone, fewest):
    records = [
        (f"{rows['time'].min().tz_convert(zone):%Y-%m-%d %H:%M}", rows["azimuth"].min(), rows["elevation"].max())
        for _, rows in sky[sky["visible"]].groupby("number")
        if len(rows) >= fewest
    ]
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: by_label
def notice(sky, zone, fewest):
    records = [
        (f"{rows['time'].min().tz_convert(zone):%Y-%m-%d %H:%M}", rows["azimuth"][0], rows["elevation"].max())
        for _, rows in sky[sky["visible"]].groupby("number")
        if len(rows) >= fewest
    ]
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% period_minutes: ends_early
def period_minutes(line):
    return 1440 / float(line[52:62])


# %% period_minutes: in_seconds
def period_minutes(line):
    return 86400 / float(line[52:63])


# %% period_minutes: rounded
def period_minutes(line):
    return round(1440 / float(line[52:63]), 2)


# %% period_minutes: upside_down
def period_minutes(line):
    return float(line[52:63]) / 1440


# %% period_minutes: still_text
def period_minutes(line):
    return 1440 / line[52:63]


# %% compass: stops_at_nw
def compass(azimuth):
    return POINTS[min(round(azimuth / 45), 7)]


# %% compass: rounds_up
def compass(azimuth):
    return POINTS[int(np.ceil(azimuth / 45)) % 8]


# %% compass: float_position
def compass(azimuth):
    return POINTS[(azimuth + 22.5) // 45 % 8]


# %% compass: rounds_down
def compass(azimuth):
    return POINTS[int(azimuth / 45)]


# %% peak_elevations: rise_or_set
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    return [(satellite - place).at(time).altaz()[0].degrees for time, event in zip(times, events) if event == 0]


# %% peak_elevations: in_radians
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    return [(satellite - place).at(time).altaz()[0].radians for time, event in zip(times, events) if event == 1]


# %% peak_elevations: every_third
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    return [(satellite - place).at(time).altaz()[0].degrees for time in times[1::3]]


# %% peak_elevations: right
def peak_elevations(satellite, place, start, end, lowest):
    times, events = satellite.find_events(place, start, end, altitude_degrees=lowest)
    rises = [n for n in range(len(events)) if list(events[n : n + 3]) == [0, 1, 2]]
    return [(satellite - place).at(times[n + 1]).altaz()[0].degrees for n in rises]


# %% verdict: minus_lost
def verdict(elevation, sun, sunlit):
    if elevation < 10:
        return "too low"
    if sun >= 6:
        return "too bright"
    return "in shadow" if not sunlit else "visible"


# %% verdict: shadow_flipped
def verdict(elevation, sun, sunlit):
    if elevation < 10:
        return "too low"
    if sun >= -6:
        return "too bright"
    return "in shadow" if sunlit else "visible"


# %% verdict: shadow_ignored
def verdict(elevation, sun, sunlit):
    if elevation < 10:
        return "too low"
    if sun >= -6:
        return "too bright"
    return "visible"


# %% verdict: on_the_line
def verdict(elevation, sun, sunlit):
    if elevation <= 10:
        return "too low"
    if sun >= -6:
        return "too bright"
    return "in shadow" if not sunlit else "visible"


# %% notice: no_columns
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone).strftime("%Y-%m-%d %H:%M")
        if len(rows) >= fewest:
            records.append({"when": when, "azimuth": rows["azimuth"].iloc[0], "highest": rows["elevation"].max()})
    return pd.DataFrame(records)


# %% notice: peak_azimuth
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone).strftime("%Y-%m-%d %H:%M")
        if len(rows) >= fewest:
            records.append(
                {
                    "when": when,
                    "azimuth": rows["azimuth"][rows["elevation"].idxmax()],
                    "highest": rows["elevation"].max(),
                }
            )
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: first_elevation
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone).strftime("%Y-%m-%d %H:%M")
        if len(rows) >= fewest:
            records.append({"when": when, "azimuth": rows["azimuth"].iloc[0], "highest": rows["elevation"].iloc[0]})
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: sunlit_only
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["sunlit"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone).strftime("%Y-%m-%d %H:%M")
        if len(rows) >= fewest:
            records.append({"when": when, "azimuth": rows["azimuth"].iloc[0], "highest": rows["elevation"].max()})
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: with_seconds
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone).strftime("%Y-%m-%d %H:%M:%S")
        if len(rows) >= fewest:
            records.append({"when": when, "azimuth": rows["azimuth"].iloc[0], "highest": rows["elevation"].max()})
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% notice: not_text
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        when = rows["time"].min().tz_convert(zone)
        if len(rows) >= fewest:
            records.append({"when": when, "azimuth": rows["azimuth"].iloc[0], "highest": rows["elevation"].max()})
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])


# %% compass: wraps_too_soon
def compass(azimuth):
    return POINTS[round(azimuth / 45) % 7]


# %% compass: right
def compass(azimuth):
    for n, point in enumerate(POINTS):
        if azimuth < n * 45 + 22.5:
            return point
    return "N"


# %% notice: right
def notice(sky, zone, fewest):
    table = (
        sky.query("visible")
        .groupby("number")
        .agg(when=("time", "min"), azimuth=("azimuth", "first"), highest=("elevation", "max"), n=("time", "size"))
    )
    table["when"] = table["when"].dt.tz_convert(zone).dt.strftime("%Y-%m-%d %H:%M")
    return table[table["n"] >= fewest].drop(columns="n")


# %% notice: month_for_minute
def notice(sky, zone, fewest):
    records = []
    for _, rows in sky[sky["visible"]].groupby("number"):
        if len(rows) >= fewest:
            when = rows["time"].iloc[0].tz_convert(zone).strftime("%Y-%m-%d %H:%m")
            records.append((when, rows["azimuth"].iloc[0], rows["elevation"].max()))
    return pd.DataFrame(records, columns=["when", "azimuth", "highest"])
