# %% [markdown]
# # 24 · Spark
#
# The bike-hire service is joining a group that works in forty cities. At the first meeting, somebody says: "That is big data, so we need Spark." Your manager asks you: **when is one machine too few?**
#
# **Apache Spark** divides a job among many machines. Many job advertisements ask for it, and many jobs that use it would be faster without it. By the end you can:
#
# - write a job in PySpark, and measure it against DuckDB,
# - tell the steps that only build a plan from those that run it,
# - find the shuffles in a plan, and avoid one,
# - recognise skew, and spread the work evenly.
#
# This lesson is optional. It needs the extra `spark` and Java 17 or later, and the set-up cell says how to get them. On Windows, use WSL: Spark needs more programs to read folders there.
#
# **Builds on** joins from [lesson 11](11_raw_to_report_in_sql.ipynb), plans from [lesson 19](19_making_queries_fast.ipynb), and Parquet and DuckDB from [lesson 22](22_files_as_tables.ipynb). **Takes** two sittings, of about 55 and 40 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # this lesson has no live version
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
master = "local[2]"  # "standalone" starts a cluster of two workers on this computer
trip_count = 200_000  # how many trips to invent, up to 20 million

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("24")

# %% [markdown]
# ## First, on one machine
#
# **The trips are invented.** A helper writes them as four Parquet files in the folder `trips`. We open DuckDB as in lesson 22.

# %%
import duckdb

lesson.helpers.write_files(trip_count)
duck = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
duckdb.set_default_connection(duck)
duck.sql("SELECT * FROM 'trips/*.parquet' ORDER BY trip_id LIMIT 3").df()

# %% [markdown]
# The job is a small report: for each station, how many trips took ten minutes or more, and how far they went in all.

# %%
# %%sql report_sql --no-run
# SELECT station, count(*) AS trips, sum(distance_m) AS metres
# FROM 'trips/*.parquet'
# WHERE duration_s >= 600
# GROUP BY station ORDER BY station

# %% [markdown]
# We will time several things, so here is a function for that. It calls `work`, notes the time in `seconds`, and returns the result. `lambda:` makes a small function out of what follows it.

# %%
import time

seconds = {}


def timed(name, work):
    started = time.perf_counter()
    result = work()
    seconds[name] = time.perf_counter() - started
    print(f"{name} took {seconds[name]:.2f} s")
    return result


# %%
from_duckdb = timed("DuckDB", lambda: duck.sql(report_sql).fetchall())
from_duckdb[:2]

# %% [markdown]
# ## The same job in Spark
#
# Spark cuts a table into **partitions**. Here the word means a piece of the rows that one core works on, and need not be a folder. Your program is the **driver**. It plans the work as **tasks**, one for each partition, and hands them to **executors**, the processes that do it. Machines that work together in this way are a **cluster**.
#
# ![The driver sends tasks to two executors. Each reads its own partition of the trips.](figures/tasks.svg)
#
# The **master** setting says where the executors are. `"local[2]"` means inside the driver, on two cores, which is how people develop Spark jobs. Spark runs on Java, and **PySpark** is the library that controls it from Python. Everything begins with a **session**, which is usually made like this:
#
# ```python
# spark = SparkSession.builder.master(master).getOrCreate()
# ```
#
# Our helper makes a session that no other computer can connect to, with Spark's web pages turned off. Starting takes a while.

# %%
spark = timed("Starting Spark", lambda: lesson.helpers.start_spark(master))

# %% [markdown]
# Spark's table is called a DataFrame too, but it is not a pandas one: its rows are not in your notebook's memory. `show` fetches a few of them and prints them.

# %%
trips = spark.read.parquet("trips")
trips.orderBy("trip_id").show(3)

# %% [markdown]
# Each clause of SQL has a method, and each method returns a new DataFrame. The functions are in a module that everybody calls `F`. `F.col("x")` stands for a column, `agg` takes what to work out for each group, and `alias` is SQL's `AS`.

# %%
from pyspark.sql import functions as F


# %%
def station_report(trips):
    slow = trips.filter(F.col("duration_s") >= 600)
    totals = slow.groupBy("station").agg(F.count("*").alias("trips"), F.sum("distance_m").alias("metres"))
    return totals.orderBy("station")


# %% [markdown]
# `collect` brings all the rows of a result to the driver, as a list. We run the job twice, because Java is slow the first time that it runs any code.
#
# **Predict:** which is faster, DuckDB or Spark?

# %%
for name in ["Spark, first run", "Spark, second run"]:
    from_spark = timed(name, lambda: station_report(trips).collect())
print("The same rows:", [tuple(row) for row in from_spark] == from_duckdb)

# %%
import pandas as pd

axes = pd.Series(seconds)[::-1].plot.barh(figsize=(7, 2.6), xlabel="Seconds, on this computer")
axes.bar_label(axes.containers[0], fmt="{:.2f}", padding=3)
axes.set_title(f"For {trip_count:,} trips, {min(seconds, key=seconds.get)} is fastest")
lesson.show(axes.figure, alt="Bars of the seconds taken by DuckDB, by starting Spark, and by Spark's two runs.")

# %% [markdown]
# Your times will differ, but expect DuckDB to win by far. Spark pays a fixed cost to plan tasks, send them out and gather their results. That matters little in a job of an hour, and it is nearly all of a job like this one. This one measurement does not say where Spark would start to win. You can raise `trip_count` and measure again.
#
# ## A plan first, and the work later
#
# `withColumn` adds a column, and `select` keeps the columns that you name. This new column has a fault: for any trip of exactly 600 seconds, it divides by zero. In Spark that is an error.
#
# **Predict:** does this cell fail?

# %%
faulty = trips.withColumn("ratio", F.col("distance_m") / (F.col("duration_s") - 600)).select("trip_id", "ratio")
faulty

# %% [markdown]
# No. It shows the columns and their types, and no rows, because it has not read any. Spark is **lazy**. A **transformation**, such as `filter`, `select` or `withColumn`, only adds a step to a plan. An **action**, such as `show`, `count` or `collect`, runs the plan.

# %%
from pyspark.errors import ArithmeticException

try:
    faulty.agg(F.max("ratio")).collect()
except ArithmeticException as error:
    print("The action failed:", error.getCondition())

# %% [markdown]
# So an error in the data appears at the action, which can be far below the line that caused it. And each action runs the plan again, from the files. A `count()` that you add "just to look" can double a job's time.
#
# In return, Spark sees the whole plan before it starts, and can improve it. `explain()` prints the plan, and our helper leaves out some details. Read it from the bottom up.

# %%
plan_of = lesson.helpers.plan_of
print(plan_of(faulty.select("trip_id")))

# %% [markdown]
# We asked only for `trip_id` in the end. So `FileScan` reads one column of the six, and the division has gone. (`ColumnarToRow` only turns Parquet's columns into rows. In later plans, `Project` is a `select`.)
#
# ### Exercise 24.1: fast trips
#
# A bike that goes too fast may be in a van. Write `too_fast(trips, limit)`. `trips` is a Spark DataFrame like ours. Return a Spark DataFrame with the columns `trip_id` and `speed`, in metres per second, for the trips whose speed is **above** `limit`.
#
# Some trips have a duration of 0, and must be left out. `F.try_divide(a, b)` gives null where `b` is 0, and a filter drops a row when its condition is null. Use only transformations: your function must not run an action.


# %% exercise="too_fast"
def too_fast(trips, limit):
    ### BEGIN SOLUTION
    speeds = trips.withColumn("speed", F.try_divide("distance_m", "duration_s"))
    return speeds.filter(F.col("speed") > limit).select("trip_id", "speed")
    ### END SOLUTION


# %%
lesson.check("too_fast")

# %% [markdown]
# ## The shuffle
#
# A task can filter its partition without knowing about the others. But a station's trips are in every partition, so no task can total them alone. Here is the plan of our report.
#
# **Predict:** we wrote one `groupBy`. How many times does the plan aggregate, which means add up by group?

# %%
print(plan_of(station_report(trips)))

# %% [markdown]
# Twice: there are two `HashAggregate` steps, with an `Exchange` between them. That is a **shuffle**: rows are sent between executors, so that all those with the same key arrive in the same partition. The steps from one shuffle to the next are a **stage**.
#
# ![Two tasks each count their own trips by station. The shuffle sends both counts for Mill Lane to one task, and both for Old Bridge to another, and they are added.](figures/shuffle.svg)
#
# A shuffle writes its rows to disk and sends them over the network, so it is often the slowest part of a job. That is why each task first makes **partial** totals. It then sends seven rows, one for each station, however many trips it had. The upper `Exchange` is a second shuffle, for `orderBy`.
#
# ### Exercise 24.2: shuffle by hand
#
# This one is plain Python. Write `shuffle(partitions, count)`. `partitions` is a list of lists, and each row in them is a pair `(key, value)` whose key is a whole number. Return a new list of `count` lists.
#
# A row goes to the list at position `key % count`, where `%` gives the remainder of a division. Go through the partitions and their rows in order. (Spark first turns each key into a number, called its **hash**, so that text can be a key too.)
#
# For example, `shuffle([[(4, "a"), (7, "b")], [(4, "c")]], 2)` gives `[[(4, "a"), (4, "c")], [(7, "b")]]`.


# %% exercise="shuffle"
def shuffle(partitions, count):
    ### BEGIN SOLUTION
    shuffled = [[] for _ in range(count)]
    for partition in partitions:
        for key, value in partition:
            shuffled[key % count].append((key, value))
    return shuffled
    ### END SOLUTION


# %%
lesson.check("shuffle")

# %% [markdown]
# No task had to ask another where a key belongs. They all use the same rule.
#
# Partial counts and sums are easy to combine: you add them. Let us try the same with averages. Here are the minutes of one station's trips, in two partitions.
#
# **Predict:** is the average of the two averages the true average?

# %%
from statistics import mean

first, second = [10, 10, 10], [50]
print("Average of averages:", mean([mean(first), mean(second)]))
print("True average:", mean(first + second))

# %% [markdown]
# No: one trip counted as much as three. So for an average, each of Spark's tasks sends a sum and a count. A median cannot be combined from two such numbers, so an exact median sends far more data through the shuffle.
#
# ### Exercise 24.3: combine partial results
#
# Write `combine(partials)`, again in plain Python. `partials` is a list of dictionaries, one from each task. Each maps a station to a pair: the sum of its trips' minutes, and how many trips there were. A task leaves out any station of which it had no trips.
#
# Return a dictionary of each station's true average. For the example above, `combine([{"Mill Lane": (30, 3)}, {"Mill Lane": (50, 1)}])` gives `{"Mill Lane": 20.0}`.


# %% exercise="combine"
def combine(partials):
    ### BEGIN SOLUTION
    sums, counts = {}, {}
    for partial in partials:
        for station, (minutes, count) in partial.items():
            sums[station] = sums.get(station, 0) + minutes
            counts[station] = counts.get(station, 0) + count
    return {station: sums[station] / counts[station] for station in sums}
    ### END SOLUTION


# %%
lesson.check("combine")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there. It starts Spark again, so give it a minute.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("24")

# %% [markdown]
# ## A join without a shuffle
#
# A second table gives each station's district. `join` takes the other table, the column to match, and the kind of join, such as `"inner"` or `"left"`.
#
# Spark has a shortcut for a table that it estimates at under 10 MB. We turn that off, to see what happens with larger tables.

# %%
spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
stations = spark.read.parquet("stations.parquet")
print(plan_of(trips.join(stations, "station", "inner").select("trip_id", "district")))

# %% [markdown]
# There is an `Exchange` on each side. Matching rows must meet in one partition, so both tables are shuffled by `station`. There is no partial total to help this time: **every trip** is sent, only to meet a table of seven rows.
#
# It is better to send the small table to the trips. `F.broadcast` asks Spark to give each executor a whole copy of it, which is the shortcut that we turned off.
#
# ![In a broadcast join, each executor gets a copy of the small table of stations. The trips stay where they are.](figures/broadcast.svg)

# %%
print(plan_of(trips.join(F.broadcast(stations), "station", "inner").select("trip_id", "district")))

# %% [markdown]
# This is a **broadcast join**. The only exchange is now above the stations, and the trips do not move. The copy must fit in the memory of the driver and of each executor, so broadcast only a small table.
#
# ### Exercise 24.4: metres by district
#
# Write `by_district(trips, stations)`, for two Spark DataFrames like ours. Return a Spark DataFrame with one row for each district that has trips, and the columns `district` and `metres`: the total distance of those trips.
#
# A new station may be missing from `stations`. Its trips must still be counted, in a row whose district is null. Use a broadcast join: the check turns the shortcut off, and reads your plan.


# %% exercise="by_district"
def by_district(trips, stations):
    ### BEGIN SOLUTION
    joined = trips.join(F.broadcast(stations), "station", "left")
    return joined.groupBy("district").agg(F.sum("distance_m").alias("metres"))
    ### END SOLUTION


# %%
lesson.check("by_district")

# %% [markdown]
# ## Skew
#
# Some shuffles cannot be avoided. To find the time between a rider's trips, as in lesson 18, all of that rider's trips must be in one partition. `repartition(4, "rider_id")` asks for such a shuffle, into four partitions. `spark_partition_id` says which partition a row is in, so we can count each one's rows.


# %%
def partition_sizes(frame):
    counts = frame.groupBy(F.spark_partition_id().alias("partition")).count()
    return pd.Series(dict(counts.collect())).sort_index()


# %% [markdown]
# **Predict:** there are about 5,000 riders. Will the four partitions be about the same size?

# %%
by_rider = partition_sizes(trips.repartition(4, "rider_id"))
by_rider.to_dict()

# %% [markdown]
# One partition has most of the rows. That is **skew**. To find its cause, count the rows of each key.

# %%
trips.groupBy("rider_id").count().orderBy(F.desc("count"), "rider_id").show(3)

# %% [markdown]
# Rider 0 is not a person. The service writes 0 for every guest who pays without an account. Such a **hot key** is often a null or a default value. A shuffle keeps each key together, so more partitions would not split it.
#
# A stage ends only when its slowest task does. While one core works through the guests, the others have nothing to do.
#
# ![Four tasks start together on four cores. Three end after 10 seconds, and the one with rider 0 after 70. The stage takes 70 seconds.](figures/skew.svg)
#
# ### Exercise 24.5: would more cores help?
#
# In plain Python, write `stage_seconds(tasks, cores)`. `tasks` lists how many seconds each task takes. They are started in that order, each on the core that is free first. A core runs one task at a time, and a task cannot be split. Return the time at which all have finished, which is 0 if there are none.
#
# For example, `stage_seconds([10, 70, 10, 10], 2)` is 70: one core runs the long task, and the other runs the rest. When it is right, try that list with 100 cores.


# %% exercise="stage_seconds"
def stage_seconds(tasks, cores):
    ### BEGIN SOLUTION
    free_at = [0] * cores
    for task in tasks:
        free_at[free_at.index(min(free_at))] += task
    return max(free_at)
    ### END SOLUTION


# %%
lesson.check("stage_seconds")

# %% [markdown]
# A larger cluster would cost more and finish no sooner. We must change the key. **Salting** adds a second value to it, the **salt**, which differs between rows that have the same key. Here the salt is a number from 0 to 199, so one hot key becomes 200 smaller ones.

# %%
salt = F.col("trip_id") % 200
salted = partition_sizes(trips.repartition(4, "rider_id", salt))

# %%
sizes = pd.DataFrame({"By rider_id": by_rider, "By rider_id and salt": salted})
axes = sizes.plot.bar(rot=0, figsize=(7, 3), xlabel="Partition", ylabel="Trips")
finding = f"With salt, the largest partition falls from {by_rider.max():,} trips to {salted.max():,}"
axes.set_title(finding)
lesson.show(axes.figure, alt=f"Bars of the trips in four partitions, with and without salt. {finding}.")

# %% [markdown]
# The work is now nearly even. But we have salted every key, so a real rider's trips are no longer together, and that was the purpose of the shuffle. Only the guests should be spread out: they are different people anyway.
#
# Spark's `CASE` is `F.when(condition, value).otherwise(other_value)`. Here it is on another column.

# %%
length = F.when(F.col("duration_s") >= 600, "long").otherwise("short")
trips.withColumn("length", length).select("trip_id", "duration_s", "length").orderBy("trip_id").show(3)

# %% [markdown]
# ### Exercise 24.6: spread the guests
#
# Write `spread(trips, count)`. Return the same rows and columns, as a Spark DataFrame of `count` partitions, so that:
#
# - all the trips of any one rider, apart from rider 0, are in the same partition,
# - no partition has more than half of rider 0's trips.
#
# `count` is at least 4, and there are hundreds of guests' trips. You can try your answer with `partition_sizes(spread(trips, 4))`.


# %% exercise="spread"
def spread(trips, count):
    ### BEGIN SOLUTION
    guest_salt = F.when(F.col("rider_id") == 0, F.col("trip_id")).otherwise(0)
    return trips.repartition(count, "rider_id", guest_salt)
    ### END SOLUTION


# %%
lesson.check("spread")

# %% [markdown]
# ## The same job on a cluster
#
# Nothing in our jobs says where they run. Only `master` does. Spark comes with a simple way to run a cluster, called **standalone**. One program, the master, keeps a list of the machines. On each machine a **worker** starts executors when the master asks for them.
#
# ![The driver asks the master for cores. The master asks two workers, and each starts an executor. The driver then sends its tasks straight to the executors.](figures/cluster.svg)
#
# This cell asks Spark which executors it has, and runs our report once more. Spark's list includes the driver, so we subtract one.

# %%
executors = len(spark.sparkContext.statusTracker().getExecutorInfos()) - 1
print(f"Master: {master}. Executors outside the driver: {executors}")
print("The same rows as DuckDB:", [tuple(row) for row in station_report(trips).collect()] == from_duckdb)

# %% [markdown]
# In local mode there are none. **Now try a real cluster.** In the first code cell, set `master = "standalone"`, and run the notebook from the top. It needs about 3 GB of free memory. Or use a terminal:
#
# ```sh
# workbook run 24 -p master standalone
# ```
#
# The helper then starts a master and two workers, with Spark's own commands, and gives the session the master's address:
#
# ```sh
# spark-class org.apache.spark.deploy.master.Master --host 127.0.0.1
# spark-class org.apache.spark.deploy.worker.Worker --cores 1 spark://127.0.0.1:PORT
# ```
#
# The cell above will report two executors, and the same rows. It will not be faster, because they all share your computer. On many machines the job's code is still the same, but the files must be where every executor can read them, such as in an object store.
#
# A session keeps its memory and its executors until it is stopped. A job ends with `spark.stop()`. Here, Java and the cluster end when you shut down or restart the notebook's kernel.

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** What follows is for reference.
#
# ## So when is one machine too few?
#
# | What you find | What to try |
# |---|---|
# | The whole history is large, but each run needs one day | Partitions and incremental loads, on one machine |
# | The data does not fit in pandas's memory | DuckDB, which reads files in pieces |
# | The job is too slow on a laptop | A larger machine. You can rent one with over a hundred cores |
# | The largest machine that you can get is still too slow, or its disk is too small | A cluster |
# | A job runs for many hours, and must survive the loss of a machine | A cluster: Spark runs lost tasks again elsewhere |
# | Your team already has Spark, and its tables are there | Spark. One tool is easier to run than two |
#
# Forty cities with 10,000 trips a day each make 146 million trips a year. Our files take about 21 bytes a trip, so that is about 3 GB, which fits on a laptop. So tell your manager: not yet, and we will measure again as we grow.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `Spark did not start` | Java is missing or too old | Run `java -version`. It must be 17 or later |
# | `DataFrame[trip_id: bigint, ...]` and no rows | You have only a plan | Add `.show()` |
# | `UNRESOLVED_COLUMN` | A name is misspelt, or an earlier `select` dropped it | Look at `frame.columns` |
# | `Cannot convert column into bool` | You used `and`, `or` or `if` on a column | Write `(a > 1) & (b > 2)`, or `F.when` |
# | `'NoneType' object has no attribute ...` | `show()` returns `None`, or the session has been stopped | Keep the DataFrame from before `show`, or run from the top |
# | `bigger than spark.driver.maxResultSize` | `collect` brought too much to the driver | Aggregate first, or use `show` |
# | One task runs long after the others have ended | Skew | Count the rows of each key |
#
# ## Recap
#
# 1. A cluster has a fixed cost. **Measure on one machine first.**
# 2. **Transformations** build a plan, and an **action** runs it, as one task for each partition.
# 3. Grouping, sorting and joining usually need a **shuffle**. A **broadcast** avoids it when one table is small.
# 4. A stage is as slow as its slowest task. For **skew**, find the hot key and treat it separately.
#
# **An interview question.** A Spark job joins orders to customers. Of its 200 tasks, 199 finish in a minute, and one takes an hour. Doubling the cluster made no difference. What is happening, and what would you do?
#
# <details><summary>One good answer</summary>
#
# That is skew. The join shuffles both tables by customer id, and one id has a large part of the orders, so one task gets all of them. More machines cannot split one task. I would count the orders for each id to find the hot key, which is often a null or a default value. If those rows need no customer, I would keep them out of the join. If the customers table is small, I would broadcast it, so that the orders are not shuffled. I would check that adaptive query execution is on, since it can split a skewed partition of a join. Otherwise I would salt the hot key, and repeat that customer's row once for each value of the salt.
#
# </details>
#
# **Next:** [lesson 25](25_personal_data.ipynb), in which somebody asks to be forgotten.
