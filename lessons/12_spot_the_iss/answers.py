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
    return table[groups.size() >= 1][["when", "azimuth", "highest"]]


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
