# %% longest_trips: right
longest_trips = """
    SELECT DISTINCT ON (rider_id) distance_m, trip_id, rider_id FROM trips
    ORDER BY rider_id, distance_m DESC NULLS LAST, started_at;
"""

# %% longest_trips: null_wins
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC, started_at) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: tie_kept
longest_trips = """
    WITH numbered AS (
        SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY distance_m DESC NULLS LAST) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: tie_lost
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC NULLS LAST) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: tie_lost
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC NULLS LAST, trip_id) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: shortest
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m NULLS LAST, started_at) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: no_partition
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (ORDER BY distance_m DESC NULLS LAST, started_at) AS place
        FROM trips
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: rider_lost
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC, started_at) AS place
        FROM trips WHERE distance_m IS NOT NULL
    )
    SELECT rider_id, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: filtered_too_early
longest_trips = """
    SELECT rider_id, trip_id, distance_m FROM trips
    WHERE row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC) = 1
"""

# %% longest_trips: wrong
longest_trips = """
    SELECT rider_id, max(trip_id) AS trip_id, max(distance_m) AS distance_m FROM trips GROUP BY rider_id
"""

# %% longest_trips: wrong
longest_trips = """
    WITH numbered AS (
        SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY distance_m DESC NULLS LAST, started_at) AS place
        FROM trips
    )
    SELECT place, trip_id, distance_m FROM numbered WHERE place = 1
"""

# %% longest_trips: wrong
longest_trips = """
    CREATE TABLE longest AS SELECT * FROM trips
"""


# %% longest_trips: null_as_zero
longest_trips = """
    SELECT DISTINCT ON (rider_id) rider_id, trip_id, distance_m FROM trips
    ORDER BY rider_id, coalesce(distance_m, 0) DESC, started_at
"""

# %% winners: right
winners = """
    SELECT * FROM (
        SELECT rider_id, station, count(*) AS trips, rank() OVER (PARTITION BY station ORDER BY count(*) DESC) AS place
        FROM trips GROUP BY rider_id, station
    ) AS ranked WHERE place < 3
"""

# %% winners: tie_split
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, row_number() OVER (PARTITION BY station ORDER BY trips DESC) AS place FROM counted)
    SELECT * FROM ranked WHERE place <= 2
"""

# %% winners: no_place_left_out
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, dense_rank() OVER (PARTITION BY station ORDER BY trips DESC) AS place FROM counted)
    SELECT * FROM ranked WHERE place <= 2
"""

# %% winners: fewest_first
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, rank() OVER (PARTITION BY station ORDER BY trips) AS place FROM counted)
    SELECT * FROM ranked WHERE place <= 2
"""

# %% winners: no_partition
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, rank() OVER (ORDER BY trips DESC) AS place FROM counted)
    SELECT * FROM ranked WHERE place <= 2
"""

# %% winners: first_only
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, rank() OVER (PARTITION BY station ORDER BY trips DESC) AS place FROM counted)
    SELECT * FROM ranked WHERE place < 2
"""

# %% winners: filtered_too_early
winners = """
    WITH counted AS (SELECT station, rider_id, count(*) AS trips FROM trips GROUP BY station, rider_id),
    ranked AS (SELECT *, rank() OVER (PARTITION BY station ORDER BY trips DESC) AS place FROM counted)
    SELECT * FROM ranked WHERE rank() OVER (PARTITION BY station ORDER BY trips DESC) <= 2
"""

# %% time_away: right
time_away = """
    SELECT trip_id, started_at::date - (
        SELECT max(started_at)::date FROM trips WHERE rider_id = t.rider_id AND started_at < t.started_at
    ) AS days_away
    FROM trips AS t WHERE started_at::date > '2026-03-08'
"""

# %% time_away: earlier_trips_hidden
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WHERE started_at >= '2026-03-09' WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: no_partition
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: not_filtered
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared
"""

# %% time_away: midnight_lost
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at > '2026-03-09'
"""

# %% time_away: zero_for_first
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, coalesce(days_away, 0) AS days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: interval
time_away = """
    WITH compared AS (
        SELECT *, started_at - lag(started_at) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: view_used
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM rider_days WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: next_trip
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY trip_id)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: same_day_unordered
time_away = """
    WITH compared AS (
        SELECT *, started_at::date - lag(started_at::date) OVER w AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at::date)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% time_away: hours_counted
time_away = """
    WITH compared AS (
        SELECT *, extract(day FROM started_at - lag(started_at) OVER w) AS days_away
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT trip_id, days_away FROM compared WHERE started_at >= '2026-03-09'
"""

# %% station_weeks: right
station_weeks = """
    SELECT DISTINCT station, date_trunc('day', started_at) AS day,
           count(*) OVER (w RANGE '6 days' PRECEDING) AS in_7_days, count(*) OVER w AS so_far
    FROM trips WINDOW w AS (PARTITION BY station ORDER BY started_at::date)
"""

# %% station_weeks: rows_counted
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           sum(trips) OVER (w ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER w AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% station_weeks: eight_days
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           sum(trips) OVER (w RANGE BETWEEN interval '7 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER w AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% station_weeks: no_partition
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           sum(trips) OVER (w RANGE BETWEEN interval '6 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER w AS so_far
    FROM daily WINDOW w AS (ORDER BY day)
"""

# %% station_weeks: grand_total
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           sum(trips) OVER (w RANGE BETWEEN interval '6 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER (PARTITION BY station) AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% station_weeks: days_counted
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           count(*) OVER (w RANGE BETWEEN interval '6 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           count(*) OVER w AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% station_weeks: row_for_each_trip
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, 1 AS trips FROM trips)
    SELECT station, day,
           sum(trips) OVER (w RANGE BETWEEN interval '6 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER w AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% station_weeks: wrong
station_weeks = """
    WITH daily AS (SELECT station, started_at::date AS day, count(*) AS trips FROM trips GROUP BY station, day)
    SELECT station, day,
           sum(trips) OVER (w RANGE BETWEEN interval '5 days' PRECEDING AND CURRENT ROW) AS in_7_days,
           sum(trips) OVER w AS so_far
    FROM daily WINDOW w AS (PARTITION BY station ORDER BY day)
"""

# %% journeys: right
journeys = """
    WITH marked AS (
        SELECT *, extract(epoch FROM started_at - lag(started_at) OVER w) - lag(duration_s) OVER w <= 1800 AS continues
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    labelled AS (
        SELECT rider_id, max(started_at) FILTER (WHERE continues IS NOT TRUE) OVER w AS began_at
        FROM marked WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, began_at, count(*) AS trips FROM labelled GROUP BY rider_id, began_at
"""

# %% journeys: start_to_start
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at) OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: own_duration
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at) OVER w - duration_s * interval '1 second' AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: limit_excluded
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause < interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: one_hour
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '1 hour' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: nested
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN started_at < lag(started_at) OVER w THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: no_partition
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% journeys: wrong
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '31 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""


# %% journeys: total_mixed
journeys = """
    WITH paused AS (
        SELECT *, started_at - lag(started_at + duration_s * interval '1 second') OVER w AS pause
        FROM trips WINDOW w AS (PARTITION BY rider_id ORDER BY started_at)
    ),
    numbered AS (
        SELECT *, sum(CASE WHEN pause <= interval '30 minutes' THEN 0 ELSE 1 END) OVER w AS journey
        FROM paused WINDOW w AS (ORDER BY started_at)
    )
    SELECT rider_id, min(started_at) AS began_at, count(*) AS trips FROM numbered GROUP BY rider_id, journey
"""

# %% streaks: right
streaks = """
    WITH labelled AS (
        SELECT rider_id, started_at::date AS day,
               started_at::date - (dense_rank() OVER (PARTITION BY rider_id ORDER BY started_at::date))::int AS island
        FROM trips
    )
    SELECT DISTINCT ON (rider_id) rider_id, min(day) AS first_day, count(DISTINCT day) AS days
    FROM labelled GROUP BY rider_id, island ORDER BY rider_id, days DESC, first_day
"""

# %% streaks: every_streak
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best
"""

# %% streaks: tie_kept
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: tie_lost
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day DESC) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: tie_lost
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY days DESC) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: one_short
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, max(day) - min(day) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: trips_counted
streaks = """
    WITH ridden AS (SELECT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: bigint
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day)) AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: view_used
streaks = """
    WITH ridden AS (SELECT rider_id, day FROM rider_days),
    labelled AS (SELECT *, day - (dense_rank() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: trips_numbered
streaks = """
    WITH ridden AS (SELECT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (row_number() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (
        SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island
    ),
    best AS (SELECT *, rank() OVER (PARTITION BY rider_id ORDER BY days DESC, first_day) AS place FROM islands)
    SELECT rider_id, first_day, days FROM best WHERE place = 1
"""

# %% streaks: first_day_ever
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (row_number() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden),
    islands AS (SELECT rider_id, min(day) AS first_day, count(*) AS days FROM labelled GROUP BY rider_id, island)
    SELECT rider_id, min(first_day) AS first_day, max(days) AS days FROM islands GROUP BY rider_id
"""


# %% streaks: label_given
streaks = """
    WITH ridden AS (SELECT DISTINCT rider_id, started_at::date AS day FROM trips),
    labelled AS (SELECT *, day - (row_number() OVER (PARTITION BY rider_id ORDER BY day))::int AS island FROM ridden)
    SELECT DISTINCT ON (rider_id) rider_id, island AS first_day, count(*) AS days
    FROM labelled GROUP BY rider_id, island ORDER BY rider_id, days DESC, first_day
"""
