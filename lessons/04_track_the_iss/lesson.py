# %% [markdown]
# # 04 · Track the ISS
#
# An astronomy club wants a record of where the International Space Station has been. There is an API that says where it is *now*, and nothing about a minute ago. The only way to get a history is to keep asking, and to write each answer down. **Can the club leave that running all night, and trust the file in the morning?**
#
# This is your first whole pipeline: extract, transform and load, in a program that runs without a notebook. By the end you can:
#
# - turn a Unix time into a date and time that people can read,
# - add rows to a CSV file without harming those already there,
# - use logging to say what a program did while nobody watched,
# - put it all in a script, and run that as a program of its own.
#
# **Builds on** requests and exceptions from [lesson 01](01_extract_from_an_api.ipynb), and DataFrames from [lesson 02](02_transform_with_pandas.ipynb). **Takes** two sittings, of about 40 and 60 minutes with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
polls = 10  # how many times to ask for the position

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("04")

# %% [markdown]
# ## Extract: where is it now?
#
# The API is called Open Notify, and it needs no query parameters. Our `extract` has the safeguards of lesson 01: a time-out, a look at the status, and a check that the body holds what we came for. Asking the same question again and again is called **polling**, and each request is one **poll**.

# %%
import requests


def extract(url):
    response = requests.get(url, timeout=10)
    response.raise_for_status()
    record = response.json()
    if "iss_position" not in record:
        raise ValueError(f"Expected a position, but got: {record}")
    return record


# %%
url = lesson.url("iss")
record = extract(url)
record

# %% [markdown]
# This is the point on the ground directly below the station. **Latitude** is degrees north of the equator, and **longitude** is degrees east of Greenwich; south and west are negative. Look at the quotes: both arrived as text, inside a dictionary of their own. And the time is a ten-digit number.
#
# ## Transform: a time that people can read
#
# That number is a Unix time, which is how Pydantic read the birthday `"2000"` in lesson 03. It counts the seconds since the start of 1 January 1970 in **UTC**, the world's reference clock, which has no summer time. `pd.to_datetime` turns a number into a date and time.
#
# **Predict:** the practice API's clock starts in February 2026. Which year will pandas give?

# %%
import pandas as pd

pd.to_datetime(record["timestamp"])

# %% [markdown]
# 1970, and no error. A bare number does not say what it counts, and pandas took it for nanoseconds: less than two seconds' worth. Whenever you meet dates in January 1970, suspect the unit. We name ours with `unit="s"`, and `utc=True` marks the result as UTC, which shows as `+0000`.

# %%
moment = pd.to_datetime(record["timestamp"], unit="s", utc=True)
moment

# %% [markdown]
# A file holds text, so we must choose how to spell the time. `strftime` fills in a pattern: `%Y` is the year, `%m` the month, `%d` the day, `%H` the hour, `%M` the minute and `%S` the second. Capitals matter. With the largest unit first, nobody can mistake the day for the month, and sorting the text sorts the times.

# %%
moment.strftime("%Y-%m-%d %H:%M:%S")

# %% [markdown]
# Many tutorials use Python's `datetime.fromtimestamp(seconds)` instead. Be careful with it: unless it is given a time zone, it answers on the clock of whichever computer runs it. Two members of the club would log different times for the same position. Keep a pipeline's times in UTC.
#
# ### Exercise 4.1: thirteen digits
#
# Many APIs count **milliseconds**, thousandths of a second, so their Unix times have thirteen digits. Write `readable(milliseconds)`, which returns the time in UTC as text, in the form `YYYY-MM-DD HH:MM:SS`. It must give the same answer on any computer. Cut off any fraction of a second, without rounding. For example, `readable(1771113725250)` is `"2026-02-15 00:02:05"`.


# %% exercise="readable"
def readable(milliseconds):
    ### BEGIN SOLUTION
    return pd.to_datetime(milliseconds, unit="ms", utc=True).strftime("%Y-%m-%d %H:%M:%S")
    ### END SOLUTION


# %%
lesson.check("readable")

# %% [markdown]
# Now for the whole record. `transform` picks out the three fields that we want, makes the coordinates numbers, and returns a table with one row. Note the square brackets in `[row]`: `pd.DataFrame` takes a list of records, even when there is only one.


# %%
def transform(record):
    moment = pd.to_datetime(record["timestamp"], unit="s", utc=True)
    row = {
        "timestamp": moment.strftime("%Y-%m-%d %H:%M:%S"),
        "latitude": float(record["iss_position"]["latitude"]),
        "longitude": float(record["iss_position"]["longitude"]),
    }
    return pd.DataFrame([row])


transform(record)

# %% [markdown]
# `transform` touches neither the network nor a file, so you can try it on any record that you type. That is one reason to keep the steps apart. Another is that a new source needs only a new first step or two. Here is a second service, wheretheiss.at, as the practice API imitates it.

# %%
response = requests.get(lesson.api.url("wheretheiss"), timeout=10)
response.raise_for_status()
other_record = response.json()
other_record

# %% [markdown]
# ### Exercise 4.2: a second source
#
# Write `transform_other(record)` for records like `other_record`. It returns a DataFrame with one row and four columns: `timestamp`, `latitude` and `longitude`, just as `transform` gives them, and `km_per_second`. The record's `velocity` is the station's speed in kilometres an **hour**. Do not round anything.


# %% exercise="transform_other"
def transform_other(record):
    ### BEGIN SOLUTION
    moment = pd.to_datetime(record["timestamp"], unit="s", utc=True)
    row = {
        "timestamp": moment.strftime("%Y-%m-%d %H:%M:%S"),
        "latitude": record["latitude"],
        "longitude": record["longitude"],
        "km_per_second": record["velocity"] / 3600,
    }
    return pd.DataFrame([row])
    ### END SOLUTION


# %%
lesson.check("transform_other")

# %% [markdown]
# ## Load: a file that grows
#
# A CSV file, as in lesson 02, has a line for each row and a first line of column names, the **header**. `to_csv` writes one, and `index=False` leaves out pandas' row numbers. Our experiments use the practice API, even if you chose the live one. `for _ in range(3)` repeats three times: `_` is the usual name for a value that is not needed.
#
# **Predict:** after three polls, how many rows are in the file?

# %%
from pathlib import Path

practice_url = lesson.api.url("iss")
scratch = Path("scratch.csv")
for _ in range(3):
    transform(extract(practice_url)).to_csv(scratch, index=False)
print(scratch.read_text(encoding="utf-8"))

# %% [markdown]
# One. `to_csv` empties the file before it writes, so each poll destroyed the one before, and the API cannot give those back. We want to **append**: to add to the end. `mode="a"` does that, and creates the file if there is none. We start again with `unlink`, which deletes a file.

# %%
scratch.unlink(missing_ok=True)
for _ in range(3):
    transform(extract(practice_url)).to_csv(scratch, index=False, mode="a")
print(scratch.read_text(encoding="utf-8"))

# %% [markdown]
# All three positions are there, but so are three headers. It only looks untidy, and real logs on the web are often like this. The harm shows when somebody reads the file back with `pd.read_csv` and tries some arithmetic.

# %%
with lesson.expect_error():
    pd.read_csv(scratch)["latitude"].mean()

# %% [markdown]
# The extra headers were read as rows. With the word `latitude` among the numbers, the whole column became text. The header belongs only in a new file, so `load` first asks whether the file exists. It never reads or rewrites the old rows, so it is as quick on the millionth poll as on the first.


# %%
def load(frame, path):
    is_new = not Path(path).exists()
    frame.to_csv(path, index=False, mode="a", header=is_new)


# %% [markdown]
# Let us try it, and meet one more danger on the way. The real service has been known to freeze, giving the same answer for hours. We make the practice API do that after its second answer.

# %%
scratch.unlink(missing_ok=True)
lesson.api.fail("frozen", after=2)
for _ in range(3):
    load(transform(extract(practice_url)), scratch)
print(scratch.read_text(encoding="utf-8"))

# %% [markdown]
# One header and three rows: `load` works. But the last two rows are the same, and they would count twice in any average.
#
# ### Exercise 4.3: only what is new
#
# Write `load_new(frame, path)` for a one-row table from `transform`. If the file already has a row with that `timestamp`, anywhere in it, leave the file alone and return `False`. Otherwise create the file or append to it, and return `True`. Compare only the timestamps, because the service sometimes gives one moment two slightly different positions.
#
# `path` is a `Path`, and you may call `load`. The new time is `frame["timestamp"][0]`: that column's value in row 0. To look for a value in a column, turn the column into a list first: `value in list(table["name"])`.


# %% exercise="load_new"
def load_new(frame, path):
    ### BEGIN SOLUTION
    if path.exists() and frame["timestamp"][0] in list(pd.read_csv(path)["timestamp"]):
        return False
    load(frame, path)
    return True
    ### END SOLUTION


# %%
lesson.check("load_new")

# %% [markdown]
# ---
#
# **This is a good place for a break.** Save the notebook. When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("04")

# %% [markdown]
# ## Logging: what happened in the night?
#
# A night has thousands of polls, and some will fail. Here the server gives a bad answer to the third poll of six.
#
# **Predict:** how many positions reach the file?

# %%
scratch.unlink(missing_ok=True)
lesson.api.fail("error_object", after=2)
with lesson.expect_error():
    for _ in range(6):
        load(transform(extract(practice_url)), scratch)
len(pd.read_csv(scratch))

# %% [markdown]
# Two. One bad answer ended the night's work, although the next poll would have succeeded. Here we do have something useful to do about an exception: skip that poll and go on. But a failure must never pass in silence, so we need to leave a note.
#
# Python's `logging` is made for such notes. You send a message to a **logger**, with a **level** that says how much it matters:
#
# | Level | Use it for |
# |---|---|
# | `logger.debug` | detail that helps only when you look for a fault |
# | `logger.info` | normal progress |
# | `logger.warning` | something went wrong, and the program carries on |
# | `logger.error` | the program could not do its job |
#
# `basicConfig` says, once for the whole program, how messages look and which levels are shown. `WARNING` is what you get if you do not choose.

# %%
import logging
import sys

LINE = "%(asctime)s %(levelname)s %(message)s"
logging.basicConfig(level=logging.WARNING, format=LINE, stream=sys.stdout, force=True)
logger = logging.getLogger("tracker")

logger.info("All is well")
logger.warning("Poll %s failed", 3)

# %% [markdown]
# Only the warning appeared, stamped with your computer's time and its level, which `print` would not have done. The logger put the 3 in place of `%s`. (`stream=sys.stdout` sends messages where `print` sends its text. Without it, Jupyter gives them a red background, as if all were errors.)
#
# **Predict:** we want to see progress too. Will this show it?

# %%
logging.basicConfig(level=logging.INFO, format=LINE, stream=sys.stdout)
logger.info("All is well")

# %% [markdown]
# Nothing. Once logging has been set up, `basicConfig` ignores later calls, with no warning. A script starts with nothing each time, but a notebook remembers. `force=True` throws the old set-up away first, so this cell does the same however often you run it.

# %%
logging.basicConfig(level=logging.INFO, format=LINE, stream=sys.stdout, force=True)
logger.info("All is well")

# %% [markdown]
# Now we can write the loop. The `try` is inside it, so a failure costs one poll. An `else` after `except` runs only if nothing was raised. `load` stands there, outside the `try`, because a full disk should stop the program. And between polls we `sleep`, because a free service should not be asked as fast as a loop can run.
#
# ![Each poll extracts and transforms inside a try. A failure there is logged as a warning, and the loop goes on. Otherwise the row is loaded. A failure in load stops the program.](figures/poll.svg)

# %%
import time


def track(url, path, polls, pause):
    for number in range(1, polls + 1):
        time.sleep(pause)
        try:
            frame = transform(extract(url))
        except (requests.RequestException, ValueError) as error:
            logger.warning("Poll %s failed: %s", number, error)
        else:
            load(frame, path)
            logger.info("Poll %s saved the position at %s", number, frame["timestamp"][0])


# %%
scratch.unlink(missing_ok=True)
lesson.api.fail("error_object", after=2)
track(practice_url, scratch, polls=6, pause=0)

# %% [markdown]
# The same bad night now gives five positions, and a line that says which poll was lost and why.
#
# ### The real run
#
# Never poll a public service more than once a second; Open Notify asks for five seconds between polls. With `source = "live"`, the next cell really waits that long. On the practice API it does not wait at all. That API has a **virtual clock** of its own, which jumps five seconds after each answer and so replaces the waiting.

# %%
positions_file = Path("positions.csv")
positions_file.unlink(missing_ok=True)  # remove this line to keep adding to the file
pause = 0 if source == "practice" else 5
track(url, positions_file, polls, pause)

# %% [markdown]
# Each line has two times: when your computer wrote it, and when the station was at that position. The second goes up by five seconds a poll. A program's own report is not proof that it worked, so we read the file back.

# %%
positions = pd.read_csv(positions_file)
print(f"Rows: {len(positions)}. Different times: {positions['timestamp'].nunique()}.")
positions.tail(3)

# %% [markdown]
# There is a row for each poll, none is repeated, and the coordinates have come back as numbers. So the club can leave this running: a bad poll costs one row and leaves a note. A frozen service would still add repeats, and make the two counts differ. Your `load_new` in place of `load` would keep those out.
#
# ### Exercise 4.4: know when to give up
#
# If the service stays down, `track` goes on asking all night. Write `track_or_quit(url, path, polls, patience)`, which polls up to `polls` times, appends each position to the file, and returns how many it saved.
#
# - For each failed poll, log one **warning** with `logger`.
# - After `patience` failures **in a row**, also log one **error**, and stop polling. A good poll starts the count again.
# - As in `track`, do not catch an error from `load`.
#
# Use `extract`, `transform` and `load`. `break` leaves a loop early. Leave out the pause: the check uses the practice API.


# %% exercise="track_or_quit"
def track_or_quit(url, path, polls, patience):
    ### BEGIN SOLUTION
    saved = in_a_row = 0
    for number in range(1, polls + 1):
        try:
            frame = transform(extract(url))
        except (requests.RequestException, ValueError) as error:
            logger.warning("Poll %s failed: %s", number, error)
            in_a_row += 1
        else:
            load(frame, path)
            saved += 1
            in_a_row = 0
        if in_a_row == patience:
            logger.error("Giving up after %s failures in a row", patience)
            break
    return saved
    ### END SOLUTION


# %%
lesson.check("track_or_quit")

# %% [markdown]
# ## From notebook to script
#
# Nobody wants to keep a notebook open all night. A **script** is a file of Python that you run from a terminal, or that a **scheduler**, a program that starts others at set times, runs for you. A cell that begins with `%%writefile` is not run: its text is saved under that name. Here is a small script with every part that the tracker will need. The text in triple quotes at its top is a **docstring**, a note for whoever reads the file.

# %%
# %%writefile minutes.py
"""Turn seconds into minutes: python minutes.py SECONDS"""

import logging
import sys

logger = logging.getLogger("minutes")


def main():
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    try:
        seconds = int(sys.argv[1])
    except ValueError as error:
        logger.error("No result: %s", error)
        return 1
    logger.info("That is %s minutes", seconds / 60)
    return 0


if __name__ == "__main__":
    sys.exit(main())

# %% [markdown]
# Four things are new:
#
# - A script **knows nothing of the notebook**. It needs its own imports and its own functions.
# - `sys.argv` is a list of the words on the command line, as text. Item 0 is the script's name, and the **arguments** follow.
# - `__name__` is `"__main__"` only when the file is run. That `if` is the **main guard**: it lets other code import the file's functions without running `main`.
# - `sys.exit` ends the program with an **exit code**: 0 for success, and anything else for failure.
#
# A line that starts with `!` goes to the terminal instead of to Python.

# %%
# !python minutes.py 5580

# %% [markdown]
# That is about how long the station takes to circle the Earth. Now we give the script something that it cannot use. `!` does not show the exit code, so this time we start it as a scheduler would, with `subprocess.run`. `sys.executable` is this Python, and `stderr` holds what the script logged.

# %%
import subprocess

finished = subprocess.run([sys.executable, "minutes.py", "soon"], capture_output=True, encoding="utf-8")
print(finished.stderr, end="")
print("Exit code:", finished.returncode)

# %% [markdown]
# The message is for people, and the exit code is for programs. A scheduler reads no messages: if a script logs an error and then exits with 0, the run counts as a success.
#
# ![A scheduler starts a script with arguments. The script sends log messages to people, and an exit code back to the scheduler: 0 for success, and anything else for failure.](figures/script.svg)
#
# ### Exercise 4.5: the tracker as a script
#
# Write `tracker.py`, to be run as `python tracker.py OUTPUT.csv URL`. Each run makes **one** poll of that URL, so ten runs give one header and ten rows.
#
# - It has four functions, `extract`, `transform`, `load` and `main`, and a main guard. Its request has a time-out.
# - After a good poll, it creates the file or appends to it, with the lesson's three columns and the time in UTC. It logs a message at level `INFO`, and exits with 0.
# - After a failed poll (an error status, or an answer with no position), it leaves the file alone, logs a message at level `ERROR` in place of a **traceback** (Python's long report of an exception), and exits with 1.
# - Each message shows its level, as in `minutes.py`.
#
# You may copy from the cells above. Allow a quarter of an hour. To try it, run `!python tracker.py mine.csv {practice_url}` in a new cell: Jupyter fills in what stands in curly brackets.

# %% exercise="tracker.py"
# %%writefile tracker.py
"""Add the space station's position to a CSV file: python tracker.py OUTPUT.csv URL"""

### BEGIN SOLUTION
import logging
import sys
from pathlib import Path

import pandas as pd
import requests

logger = logging.getLogger("tracker")


def extract(url):
    """Return the API's record, or raise."""
    response = requests.get(url, timeout=10)
    response.raise_for_status()
    record = response.json()
    if "iss_position" not in record:
        raise ValueError(f"Expected a position, but got: {record}")
    return record


def transform(record):
    """Return the record as a table of one row, with its time in UTC."""
    moment = pd.to_datetime(record["timestamp"], unit="s", utc=True)
    row = {
        "timestamp": moment.strftime("%Y-%m-%d %H:%M:%S"),
        "latitude": float(record["iss_position"]["latitude"]),
        "longitude": float(record["iss_position"]["longitude"]),
    }
    return pd.DataFrame([row])


def load(frame, path):
    """Create the file, or append to it."""
    frame.to_csv(path, index=False, mode="a", header=not Path(path).exists())


def main():
    """Poll once, and return the exit code."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    path, url = sys.argv[1], sys.argv[2]
    try:
        frame = transform(extract(url))
    except (requests.RequestException, ValueError) as error:
        logger.error("The poll failed: %s", error)
        return 1
    load(frame, path)
    logger.info("Saved the position at %s", frame["timestamp"][0])
    return 0


if __name__ == "__main__":
    sys.exit(main())
### END SOLUTION

# %%
lesson.check("tracker.py")

# %% [markdown]
# When yours passes, read the model answer, [solutions/scripts/iss.py](../solutions/scripts/iss.py). It has the same four functions, and adds what a club needs to leave it running for months:
#
# - `--count` and `--interval` for repeated polls, `--url` for either service, and `--help`, all through Python's `argparse`;
# - a log file beside the console, and a `source` column, so that practice positions never mix with real ones;
# - no repeated timestamps, without reading the whole file at every poll;
# - safety against a half-written last line, Ctrl-C, two trackers on one file, and a file with other columns.
#
# It asks the **live** service unless you give it `--url`. [The scripts' page](../docs/scripts.md) shows how to run it.

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** The two extras take five minutes each, and the recap follows them.
#
# ## Extra: a log file beside the console
#
# Messages on the screen, the **console**, are gone when the window closes. A **handler** delivers messages to one place, and you can have several. A `FileHandler` appends to its file. Each handler may have a level of its own, so we keep everything in the file and show only trouble on the screen.

# %%
console = logging.StreamHandler(sys.stdout)
console.setLevel(logging.WARNING)
log_file = logging.FileHandler("tracker.log", encoding="utf-8")
logging.basicConfig(level=logging.INFO, format=LINE, handlers=[console, log_file], force=True)

lesson.api.fail("html", after=1)
track(practice_url, scratch, polls=3, pause=0)

# %% [markdown]
# The screen shows only the warning, and the file's last three lines tell the whole story. You will also see handlers attached with `logger.addHandler`. In a notebook, each run of such a cell adds one more, and every message then appears twice, then three times. `force=True` prevents that.

# %%
for line in Path("tracker.log").read_text(encoding="utf-8").splitlines()[-3:]:
    print(line)

# %% [markdown]
# ## Extra: the first map
#
# Ten polls cover less than a minute. Where does the station go next? We make the virtual clock jump two minutes after each answer, and 47 polls give us an hour and a half. The screen stays quiet, because it now shows only warnings.

# %%
scratch.unlink(missing_ok=True)
lesson.api.clock.step = 120
track(practice_url, scratch, polls=47, pause=0)
lesson.api.clock.step = 5
orbit = pd.read_csv(scratch)

# %% [markdown]
# A map is only a chart with longitude across and latitude up. The workbook's `draw_world` paints the continents, and we put a dot on them for each row.

# %%
from matplotlib import pyplot

from etl_workbook.iss.plots import draw_world

figure, axes = pyplot.subplots(figsize=(9, 5))
draw_world(axes)
axes.plot(orbit["longitude"], orbit["latitude"], "o", markersize=4, label="Practice polls, two minutes apart")
axes.plot(positions["longitude"], positions["latitude"], "D", color="C3", label="Your positions.csv")
axes.legend(loc="upper left", ncols=2, frameon=True)
axes.set_title("In an hour and a half, the station goes almost once around the world")
lesson.show(figure, alt="A world map. Dots form one wave, from about 52 degrees north to 52 south and back.")

# %% [markdown]
# The positions in your file are so close together that they make one mark. The dots run east, leave the map on the right and come back on the left. They form a wave, because the orbit is a circle tilted against the equator. [Lesson 06](06_iss_time_series.ipynb) follows it for a whole day.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | Dates in January 1970 | The number was read in too small a unit | `unit="s"` for ten digits, `"ms"` for thirteen |
# | Times wrong by whole hours | They are on your computer's clock | Convert with `utc=True` |
# | `If using all scalar values, you must pass an index` | You gave `pd.DataFrame` one bare record | Put it in a list |
# | A column called `Unnamed: 0` | The row numbers were saved | `index=False` |
# | `PermissionError` on the CSV file | Another program, often Excel, has it open | Close it there |
# | `logger.info` shows nothing | The level is `WARNING`, or `basicConfig` was ignored | `level=logging.INFO, force=True` |
# | `NameError` in a script | It uses a name that only the notebook has | Import or define it in the file |
# | `IndexError` at `sys.argv[1]` | The script was run without its argument | Add it after the script's name |
#
# ## Recap
#
# 1. **Name the unit** of a Unix time, keep it in UTC, and write it largest unit first.
# 2. **Append** with `mode="a"`, and write the header only when the file is new.
# 3. **Log** each failure with its reason, and carry on only where that is safe.
# 4. A **script** has `extract`, `transform`, `load` and `main`, a main guard, and an exit code that tells the truth.
#
# **An interview question.** A colleague's tracker reads the whole CSV file, adds one row with `pd.concat`, and writes it all back, every five seconds. It works. What would you change?
#
# <details><summary>One good answer</summary>
#
# I would append instead. Rewriting gets slower with every row, until one poll takes longer than the five seconds. Worse, each rewrite begins by emptying the only copy of the history, so a crash or a full disk at that moment loses all of it, and this API cannot give it back. An append takes the same time at any size, and puts at most the last line at risk.
#
# </details>
#
# **Try an incident.** In these short notebooks you are handed a broken pipeline and a complaint. Each stands alone, and the lessons will tell you when you are ready for one. You now know enough for [Namibia is missing](incidents/3_namibia_is_missing.ipynb).
#
# **Next:** a CSV file has no types, and cannot refuse a bad row. [Lesson 05](05_load_into_postgres.ipynb) loads into a real database.
