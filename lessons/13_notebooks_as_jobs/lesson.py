# %% [markdown]
# # 13 · Notebooks as jobs
#
# The astronomy club has a notebook that reports on one day of the space station's flight. Whenever a member asks about another day, somebody opens it, changes the date, runs the cells and saves a copy. **Can the notebook run with nobody there, and how would we know that it did what we asked?**
#
# A program that runs with nobody watching is called a **job**. A notebook makes an unusually readable one, because each run keeps its code, results and charts together. By the end you can:
#
# - run a notebook from a program, once for each of several days,
# - recognise four ways in which a setting fails to arrive as you meant it,
# - find out that a notebook works only for its author,
# - test a notebook automatically, and say what a pass does not prove.
#
# **Builds on** Pydantic from [lesson 03](03_validate_with_pydantic.ipynb), and scripts and exit codes from [lesson 04](04_track_the_iss.ipynb). **Takes** two sittings, of about 65 and 35 minutes, with the exercises. The break is marked. This lesson is an elective: no later one needs it.
#
# Several cells run a whole notebook, so give them a few seconds each.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service whether the station is in sunlight now
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
first_day = "2026-02-15"  # the first day to report on, in 2026
day_count = 3  # how many days to report on, from 2 to 5
days_apart = 42  # from one of them to the next, up to 45

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("13")

# %% [markdown]
# ## One notebook, many days
#
# This month's question is about the station's solar panels: how much of the day do they spend in sunlight? One request tells us about one moment. The field `visibility` is `daylight` when the Sun shines on the station, and `eclipsed` when it is in the Earth's shadow.

# %%
import requests

response = requests.get(lesson.url("wheretheiss"), timeout=10)
response.raise_for_status()
response.json()["visibility"]

# %% [markdown]
# The club's report asks the same question every few minutes through a whole day, and always uses the practice API. The next cell puts a copy in this lesson's folder, where you can open it.
#
# A notebook file is JSON, and the `nbformat` library reads it. It holds a list of `cells`. Each has a `cell_type`, its text as `source`, and a `metadata` dictionary, which may hold labels called **tags**.

# %%
import nbformat

from etl_workbook.scheduler.iss_notebook import write_report_notebook

write_report_notebook("report.ipynb")
report = nbformat.read("report.ipynb", as_version=4)
[(cell.cell_type, cell.metadata.get("tags", [])) for cell in report.cells]

# %% [markdown]
# The second cell is tagged `parameters`. A **parameter** is a value that may differ from run to run, and this cell gives each one its default. To tag a cell of your own in JupyterLab, select it, click the gear icon in the right sidebar, and choose *Add Tag* under *Common Tools*.

# %%
print(report.cells[1].source)

# %% [markdown]
# ### Exercise 13.1: find a cell by its tag
#
# A cell's position changes whenever somebody adds one above it, but its tag stays. Write `tagged(notebook, tag)`, which returns a list of the **source** of every cell that has that tag, in order. A cell may have several tags, or no `"tags"` entry at all.


# %% exercise="tagged"
def tagged(notebook, tag):
    ### BEGIN SOLUTION
    return [cell.source for cell in notebook.cells if tag in cell.metadata.get("tags", [])]
    ### END SOLUTION


# %%
lesson.check("tagged")

# %% [markdown]
# ### Running it with papermill
#
# The Python process behind a notebook is its **kernel**. The **papermill** library starts a new kernel, runs every cell from top to bottom, and saves the result as another notebook.
#
# First, some set-up that you need not study. It makes new kernels use this Python, encrypts the connection to them, and keeps their own messages and the progress bar off this page.

# %%
import os

from traitlets.config import Config

os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
OPTIONS = {
    "config": Config({"KernelManager": {"transport_encryption": "auto"}}),
    "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"],
    "progress_bar": False,
}

# %% [markdown]
# `execute_notebook` takes the notebook to read, the name of the copy to write, and the parameters. `**OPTIONS` passes each entry of that dictionary as a named argument. The day goes into the copy's name, so that one run does not overwrite another. To save time, we ask for a position only every 400 seconds.

# %%
import papermill


def run_report(day):
    parameters = {"day": day, "step_seconds": 400}
    return papermill.execute_notebook("report.ipynb", f"report-{day}.ipynb", parameters, **OPTIONS)


first_report = run_report(str(first_day))

# %% [markdown]
# The copy is now in the folder, map and all, and papermill has returned it too.
#
# **Predict:** does the copy's `parameters` cell now say 400, or still 180?

# %%
for cell in first_report.cells[1:3]:
    print(cell.metadata.tags, cell.source, sep="\n", end="\n\n")

# %% [markdown]
# Still 180. papermill leaves your cell alone, and **injects** a new one after it. Both run, and the later assignment wins. So keep only plain defaults in the `parameters` cell: anything that you calculate there is calculated from the defaults.
#
# ![papermill copies the notebook and adds a cell after the one tagged parameters. That cell sets step_seconds to 400, so the later cells use 400 and not 180.](figures/injected.svg)
#
# Each code cell of the copy also holds its `outputs`. The report's cell tagged `figures` shows its numbers as JSON as well as text, so that a program can collect them.


# %%
def figures_of(notebook):
    for cell in notebook.cells:
        if "figures" in cell.metadata.get("tags", []):
            return dict(cell.outputs[0].data["application/json"])


figures_of(first_report)

# %% [markdown]
# On this day the station was in sunlight for nearly two thirds of the time. Is that always so? Running one job for each value of a parameter is called a **sweep**, and it is just a loop. We choose days six weeks apart, and reuse the report that we already have.

# %%
import pandas as pd

days = pd.date_range(first_day, periods=day_count, freq=f"{days_apart}D").strftime("%Y-%m-%d")
reports = [first_report] + [run_report(day) for day in days[1:]]
sweep = pd.DataFrame([figures_of(notebook) for notebook in reports])
sweep[["day", "positions", "orbit_minutes", "sunlit_percent"]]

# %% [markdown]
# Each row has a whole notebook behind it, which anyone who doubts the number can open. The length of an orbit hardly changes, but the share of sunlight does.

# %%
least, most = sweep["sunlit_percent"].min(), sweep["sunlit_percent"].max()
finding = f"The station was sunlit for between {least}% and {most}% of the day"
axes = sweep.plot.bar(x="day", y="sunlit_percent", rot=0, legend=False, ylim=(0, 110))
axes.set(title=finding, xlabel="Day, in UTC (practice data)", ylabel="Time in sunlight (%)")
axes.bar_label(axes.containers[0], fmt="%d%%")
lesson.show(axes.figure, alt=f"One bar for each of {len(sweep)} days. {finding}.")

# %% [markdown]
# One day would have misled the club: in May the panels get about a third more sunlight. The orbit slowly turns around the Earth. For a few days at a time it faces the Sun, and the station passes through only the edge of the shadow. That happens to the real station too, though practice data cannot be trusted for the exact dates.
#
# ## Did it get what we sent?
#
# To experiment, we want notebooks that run in a moment. `make_notebook` writes one from a list of code cells, and tags the first as `parameters` unless told not to.

# %%
from nbformat.v4 import new_code_cell, new_notebook


def make_notebook(path, sources, tag=True):
    cells = [new_code_cell(text) for text in sources]
    cells[0].metadata.tags = ["parameters"] if tag else []
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


# %% [markdown]
# Our first notebook pretends to send the report to a member of the club. It has a day, the member's three-digit code, and a switch, `live`, that chooses between really sending and a **rehearsal**, a run that sends nothing. It only prints what it would do.

# %%
sending = [
    'day = "2026-02-15"\ncode = "001"\nlive = False',
    'print("SENDING" if live else "Rehearsing", "the report of", day, "to member", code)',
]
make_notebook("send.ipynb", sending)

# %% [markdown]
# A **scheduler**, a program that starts jobs on time, usually runs papermill as a command: `papermill IN OUT -p NAME VALUE`, with one `-p` for each parameter. We do the same with `subprocess.run`, as in lesson 04, and then print the exit code and the output of the copy's last cell. `python -m papermill` is that command, for the Python that runs this notebook. In a list, `*arguments` puts in each item of another list.

# %%
import subprocess
import sys


def run_command(notebook, arguments):
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", *arguments]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8")
    print("Exit code:", finished.returncode)
    print(nbformat.read("out.ipynb", as_version=4).cells[-1].outputs[0].text, end="")
    return finished


# %% [markdown]
# We want a rehearsal, for member 007, of the report of 1 March. In a hurry, we type `-p live false -p code 007 -p dya 2026-03-01`.
#
# **Predict:** what will the notebook print?

# %%
finished = run_command("send.ipynb", ["-p", "live", "false", "-p", "code", "007", "-p", "dya", "2026-03-01"])

# %% [markdown]
# It sent the wrong day's report to the wrong code, for real, and exit code 0 tells the scheduler that all is well. When a run surprises you, read the injected cell first. It shows exactly what the notebook was given.

# %%
print(nbformat.read("out.ipynb", as_version=4).cells[1].source)

# %% [markdown]
# Everything on a command line is text, so `-p` has to guess each type. That explains two of the three faults.
#
# - **`false` stayed text.** Only `True` and `False`, with capitals, become Booleans. To an `if`, any text that is not empty is true.
# - **`007` became the number 7**, because it looks like one. `-r code 007` passes a value **raw**, as text, with no guessing.
# - **`dya` became a new variable**, which nothing reads, so `day` kept its default.
#
# papermill did notice the last one, but only in its log:

# %%
[line for line in finished.stderr.splitlines() if "parameter" in line]

# %% [markdown]
# The fourth trap is in the notebook itself. Here are the same two cells, but nobody has tagged the first. This time we spell everything correctly.
#
# **Predict:** with no tag to follow, does papermill refuse, or does it use our values anyway?

# %%
make_notebook("untagged.ipynb", sending, tag=False)
finished = run_command("untagged.ipynb", ["-r", "code", "007", "-r", "day", "2026-03-01"])

# %% [markdown]
# Neither: it reports success, and uses the defaults. The order of the cells shows why. With no tag, the injected cell goes at the very top, and the defaults then overwrite it. A sweep of this notebook would give a folder of identical reports, each named after a different day.

# %%
[cell.source for cell in nbformat.read("out.ipynb", as_version=4).cells[:2]]

# %% [markdown]
# ### Exercise 13.2: a command that means what it says
#
# Write `arguments_for(parameters)`. It takes a dictionary whose values are text, numbers or Booleans, and returns the list of arguments that would follow the two file names in a papermill command. Use `-p` and `-r` so that every value arrives **with its type unchanged**. Every item of the list must be a string.
#
# For example, `{"step_seconds": 60}` gives `["-p", "step_seconds", "60"]`. Text may be empty, hold spaces, or look like a number or a Boolean. `isinstance(value, str)` says whether a value is text. You can try your function with `run_command("send.ipynb", arguments_for({"code": "007"}))`.


# %% exercise="arguments_for"
def arguments_for(parameters):
    ### BEGIN SOLUTION
    arguments = []
    for name, value in parameters.items():
        arguments += ["-r" if isinstance(value, str) else "-p", name, str(value)]
    return arguments
    ### END SOLUTION


# %%
lesson.check("arguments_for")

# %% [markdown]
# ### Check before you run
#
# Parameters are data from outside, like an API's records, so they deserve a Pydantic model. One line here is new. A model normally ignores names that it does not know, and `extra="forbid"` makes it refuse them. Let us give it the three values that papermill injected after our hurried command.

# %%
from datetime import date

from pydantic import BaseModel, ConfigDict, Field


class SendSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    day: date = date(2026, 2, 15)
    code: str = Field(default="001", min_length=3, max_length=3)
    live: bool = False


# %%
with lesson.expect_error():
    SendSettings.model_validate({"live": "false", "code": 7, "dya": "2026-03-01"})

# %% [markdown]
# Two of the faults are now loud errors. The third needed none, because Pydantic reads the text `"false"` as `False`. That helps only if you go on to use the model's values, and not the original ones. `model_dump(mode="json")` gives them as a plain dictionary, ready for `execute_notebook`.

# %%
settings = SendSettings.model_validate({"live": "false", "code": "007", "day": "2026-03-01"})
settings.model_dump(mode="json")

# %% [markdown]
# Use the model in the program that starts the notebook, because only that program sees a misspelt name. No model can see a missing tag: for that, your `tagged` from exercise 13.1 should find exactly one `parameters` cell.
#
# ### Exercise 13.3: settings for the report
#
# Write the model `ReportSettings`, which refuses any name but these three:
#
# | Field | Holds | If it is left out |
# |---|---|---|
# | `day` | a date | an error, so that no run reports on a default day by accident |
# | `step_seconds` | a whole number from 10 to 600, both included | 180 |
# | `draw_map` | a Boolean, which may arrive as text such as `"false"` | `True` |


# %% exercise="ReportSettings"
class ReportSettings(BaseModel):
    ### BEGIN SOLUTION
    model_config = ConfigDict(extra="forbid")

    day: date
    step_seconds: int = Field(default=180, ge=10, le=600)
    draw_map: bool = True
    ### END SOLUTION


# %%
lesson.check("ReportSettings")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("13")

# %% [markdown]
# ## It worked for me
#
# A member has written a notebook that counts the station's laps in a day. She ran the first cell, added the third when she found that she needed it, and then went back to the second. `exec` runs text as Python, so we can replay her clicks, with a dictionary as her kernel's memory.

# %%
her_cells = ["orbit_minutes = 92.9", "laps = round(day_minutes / orbit_minutes, 1)", "day_minutes = 12 * 60"]
memory = {}
for position in [0, 2, 1]:
    exec(her_cells[position], memory)
memory["laps"]

# %% [markdown]
# She gets a number, with no error, so she saves the notebook and shares it. (If the number looks wrong to you, good. We will come back to it.)
#
# **Predict:** what happens when papermill runs the same three cells?

# %%
make_notebook("laps.ipynb", her_cells)
try:
    papermill.execute_notebook("laps.ipynb", "laps-run.ipynb", **OPTIONS)
except papermill.PapermillExecutionError as error:
    print(f"Cell {error.exec_count} failed. {error.ename}: {error.evalue}")

# %% [markdown]
# A kernel remembers everything that was run, in the order in which it was run, even from cells that have since been changed or deleted. The file remembers only what is on the page. What the kernel knows, but the page does not show, is called **hidden state**. A new kernel has none.
#
# ![She ran the first cell, then the third, then the second, and it worked. A new kernel runs them from the top, and the second fails because day_minutes does not exist yet.](figures/hidden-state.svg)
#
# papermill saved the copy even though the run failed, with a status on each code cell.

# %%
failed_run = nbformat.read("laps-run.ipynb", as_version=4)
[(cell.execution_count, cell.metadata.papermill.status) for cell in failed_run.cells if cell.cell_type == "code"]

# %% [markdown]
# The third cell was never reached. The `execution_count` is the number that Jupyter shows in brackets beside a cell, or `None` if it has not run. In her own copy the counts would read 1, 3, 2, which shows the problem. The fix is a habit: before you share a notebook, choose *Kernel*, then *Restart Kernel and Run All Cells*.
#
# ### Exercise 13.4: was it run from the top?
#
# Write `ran_in_order(notebook)`, which returns `True` if the execution counts of the code cells are exactly 1, 2, 3 and so on, and `False` otherwise. A missing number gives `False`, because something ran that the page no longer shows. So does a cell that never ran. Leave out Markdown cells, and code cells whose source is `""`.


# %% exercise="ran_in_order"
def ran_in_order(notebook):
    ### BEGIN SOLUTION
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source]
    return counts == list(range(1, len(counts) + 1))
    ### END SOLUTION


# %%
lesson.check("ran_in_order")

# %% [markdown]
# ## Testing a notebook
#
# She puts her cells in order. She also knows that the station makes 15 or 16 laps a day, so she adds a cell that checks the answer. We run the notebook and keep its outputs, as she would by saving it.

# %%
her_check = 'print(laps, "is fine" if 15 <= laps <= 16 else "is WRONG")'
make_notebook("laps.ipynb", [her_cells[0], her_cells[2], her_cells[1], her_check])
saved = papermill.execute_notebook("laps.ipynb", "laps.ipynb", **OPTIONS)
print(saved.cells[-1].outputs[0].text)

# %% [markdown]
# Nobody reads that line, because the club has automatic tests. **Continuous integration**, or **CI**, is a server that runs a project's tests after every change, and shows green or red according to their exit code.
#
# **pytest** is Python's usual test runner, and **nbval** is its plug-in for notebooks. It reruns each cell in a new kernel, and compares the output with the saved one. This file of settings switches it on, with this Python and no other plug-ins.

# %%
from pathlib import Path

switches = "--disable-plugin-autoload -p nbval.plugin --nbval --nbval-current-env"
Path("pytest.ini").write_text(f"[pytest]\naddopts = {switches}\n", encoding="utf-8")
print(Path("pytest.ini").read_text(encoding="utf-8"), end="")

# %% [markdown]
# Now we can run the command that CI would run, `pytest laps.ipynb`. The other options only keep its report short and plain. It prints a dot for each cell that passes, and an `F` for each that fails.
#
# **Predict:** the notebook says that its own answer is wrong. Green or red?


# %%
def run_nbval(notebook):
    command = [sys.executable, "-m", "pytest", notebook, "-qq", "-rN", "--color=no", "--disable-warnings"]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"COLUMNS": "70"})
    print(finished.stdout + f"Exit code: {finished.returncode}")
    if finished.returncode > 1:  # 0 is green and 1 is red; any other means that the test never ran
        raise RuntimeError(finished.stderr)


run_nbval("laps.ipynb")

# %% [markdown]
# Green. The cell printed `7.8 is WRONG` when it was saved, and it printed the same today, which is all that nbval asks. A check that only prints can never fail a test by itself.
#
# The mistake is that a day has 24 hours, not 12. We change that one number in the file, and leave the saved outputs as they are. **Predict** again.

# %%
saved.cells[1].source = "day_minutes = 24 * 60"
nbformat.write(saved, "laps.ipynb")
run_nbval("laps.ipynb")

# %% [markdown]
# Red, now that the notebook is right. nbval, which counts cells from 0, marks the new output with `-` and the saved one with `+`. It tests that results are **the same as before**, which is valuable: it notices when an edit or a new library version moves a number. When you meant the change, rerun the notebook and save it.
#
# To test that a result is *right*, raise an error when it is not. `assert` does so in one line: a condition, then a message.

# %%
laps = memory["laps"]
with lesson.expect_error():
    assert 15 <= laps <= 16, f"{laps} laps a day is impossible"

# %% [markdown]
# With that line in her notebook, papermill would have stopped, and so would CI. This workbook has the same weakness and the same fix: `lesson.check` only shows a verdict, so the `strict` parameter at the top makes it raise.
#
# ### Exercise 13.5: finish an interrupted sweep
#
# A long sweep was interrupted, and the club wants to finish it without repeating work. Write `catch_up(days, folder, run)`. The report of a day is the file `folder / f"report-{day}.ipynb"`, where `folder` is a `Path`. Calling `run(day)` writes that file, as `run_report` does. For each day, in order:
#
# - Skip it if its report is **finished**: the file exists, and every code cell has the papermill status `"completed"`. A run that failed leaves a file too, and so does one that was killed, whose cells say `"running"` or `"pending"`.
# - Otherwise call `run(day)`, once. If that raises `papermill.PapermillExecutionError`, go on to the next day. Let any other error stop the sweep.
#
# Return the list of days whose run raised that error. Allow a quarter of an hour. To try it, run `catch_up(["2026-02-15", "2026-02-30"], lesson.folder, run_report)`: the first is finished, and the second is not a real date.


# %% exercise="catch_up"
def catch_up(days, folder, run):
    ### BEGIN SOLUTION
    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.exists():
            cells = nbformat.read(path, as_version=4).cells
            if all(cell.metadata.papermill.status == "completed" for cell in cells if cell.cell_type == "code"):
                continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed
    ### END SOLUTION


# %%
lesson.check("catch_up")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson, and only the recap follows.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `PapermillExecutionError` | A cell of the notebook raised an error | Open the copy: a red line at its top links to the cell |
# | `Passed unknown parameter` | The `parameters` cell has no such name | Check the spelling, and the tag |
# | Every run gives the same result | The defaults ran after the injected cell | Tag the cell, and set those names nowhere else |
# | A `NameError` under papermill alone | The notebook relies on hidden state | Restart the kernel and run all cells |
# | `No such kernel` | The notebook names a kernel that this machine lacks | Add `-k python3` to the command |
# | `Kernel is running over TCP without encryption` | A warning about the connection to the new kernel | Pass `**OPTIONS` to `execute_notebook` |
# | nbval fails on a different value each time | A cell shows the time, or something random | Leave it out, or tag the cell `nbval-ignore-output` |
#
# ## Recap
#
# 1. **papermill** injects a cell after the one tagged `parameters`, runs the notebook in a new kernel, and saves a copy. A sweep is a loop around that.
# 2. It guesses types, and does not stop at a wrong name or a missing tag. **Check parameters with a model**, and use `-r` for text.
# 3. Only a run from the top in a new kernel proves that there is no **hidden state**.
# 4. **nbval** proves that outputs have not changed. It takes an **`assert`** to say that they are right.
#
# **An interview question.** A team runs a notebook every night with papermill, and tests it with nbval. Both have been green for months. What could still be wrong?
#
# <details><summary>One good answer</summary>
#
# Green means only that no cell raised an error, and that the test's outputs match the saved ones. The date may never reach the notebook, through a misspelt name or a lost tag, so that every night reports on the default day. The saved outputs may have been wrong from the start. I would open last night's copy and read the injected cell, then validate the parameters before each run and assert what must be true of the results.
#
# </details>
#
# **Next:** something still has to start the job each night. In [lesson 14](14_schedule_with_airflow.ipynb), Airflow does.
