# %% too_fast: right
def too_fast(trips, limit):
    return trips.selectExpr("distance_m / nullif(duration_s, 0) AS speed", "trip_id").where(f"speed > {limit}")


# %% too_fast: divides_by_zero
def too_fast(trips, limit):
    speed = F.col("distance_m") / F.col("duration_s")
    return trips.select("trip_id", speed.alias("speed")).filter(F.col("speed") > limit)


# %% too_fast: limit_included
def too_fast(trips, limit):
    speed = F.try_divide("distance_m", "duration_s")
    return trips.select("trip_id", speed.alias("speed")).filter(F.col("speed") >= limit)


# %% too_fast: runs_action
def too_fast(trips, limit):
    trips.first()
    speed = F.try_divide("distance_m", "duration_s")
    return trips.select("trip_id", speed.alias("speed")).filter(F.col("speed") > limit)


# %% shuffle: right
def shuffle(partitions, count):
    rows = sum(partitions, [])
    return [[row for row in rows if row[0] % count == place] for place in range(count)]


# %% shuffle: one_list
def shuffle(partitions, count):
    shuffled = [[]] * count
    for row in sum(partitions, []):
        shuffled[row[0] % count].append(row)
    return shuffled


# %% shuffle: keys_lost
def shuffle(partitions, count):
    return [[value for key, value in sum(partitions, []) if key % count == place] for place in range(count)]


# %% shuffle: empty_left_out
def shuffle(partitions, count):
    out = {}
    for p in partitions:
        for k, v in p:
            out.setdefault(k % count, []).append((k, v))
    return [out[i] for i in sorted(out)]


# %% combine: right
def combine(partials):
    averages = {}
    for station in set().union(*partials):
        minutes, counts = zip(*(partial[station] for partial in partials if station in partial))
        averages[station] = sum(minutes) / sum(counts)
    return averages


# %% combine: average_of_averages
def combine(partials):
    stations = set().union(*partials)
    return {name: mean(one[name][0] / one[name][1] for one in partials if name in one) for name in stations}


# %% combine: last_wins
def combine(partials):
    return {station: minutes / count for partial in partials for station, (minutes, count) in partial.items()}


# %% by_district: right
def by_district(trips, stations):
    joined = stations.hint("broadcast").join(trips, on="station", how="right")
    return joined.groupBy("district").sum("distance_m").toDF("district", "metres")


# %% by_district: trips_dropped
def by_district(trips, stations):
    return trips.join(F.broadcast(stations), "station").groupBy("district").agg(F.sum("distance_m").alias("metres"))


# %% by_district: not_broadcast
def by_district(trips, stations):
    return trips.join(stations, "station", "left").groupBy("district").agg(F.sum("distance_m").alias("metres"))


# %% by_district: stations_kept
def by_district(trips, stations):
    return (
        F.broadcast(stations)
        .join(trips, "station", "left")
        .groupBy("district")
        .agg(F.sum("distance_m").alias("metres"))
    )


# %% by_district: stations_kept
def by_district(trips, stations):
    return (
        trips.join(F.broadcast(stations), "station", "outer")
        .groupBy("district")
        .agg(F.sum("distance_m").alias("metres"))
    )


# %% stage_seconds: right
def stage_seconds(tasks, cores):
    ends = [0] * cores
    for task in tasks:
        first, *others = ends
        ends = sorted([first + task, *others])
    return ends[-1]


# %% stage_seconds: shared_evenly
def stage_seconds(tasks, cores):
    return sum(tasks) / cores


# %% stage_seconds: in_turn
def stage_seconds(tasks, cores):
    return max(sum(tasks[core::cores]) for core in range(cores))


# %% stage_seconds: longest_task
def stage_seconds(tasks, cores):
    return max(tasks, default=0)


# %% stage_seconds: in_rounds
def stage_seconds(tasks, cores):
    return sum(max(tasks[i : i + cores]) for i in range(0, len(tasks), cores))


# %% spread: right
def spread(trips, count):
    key = F.expr("if(rider_id = 0, trip_id, rider_id)")
    return trips.withColumn("key", key).repartition(count, "key").drop("key")


# %% spread: guests_together
def spread(trips, count):
    return trips.repartition(count, "rider_id")


# %% spread: riders_split
def spread(trips, count):
    return trips.repartition(count, "rider_id", "trip_id")


# %% spread: salt_swapped
def spread(trips, count):
    return trips.repartition(count, "rider_id", F.when(F.col("rider_id") != 0, F.col("trip_id") % 200).otherwise(0))
