"""Checks and hints for lesson 13, Notebooks as jobs. None of them starts a kernel."""

from datetime import date, timedelta
from typing import Annotated, Any

import click
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pydantic import BaseModel, Field, ValidationError

from etl_workbook.checks import LessonParameters, Trial, exercise, inherits

from .papermill_runs import FAILED, FINISHED, KILLED, as_papermill_reads, write_report


class Parameters(LessonParameters):
    services = ["wheretheiss"]

    first_day: Annotated[date, Field(ge=date(2026, 1, 1), le=date(2026, 12, 31))]
    day_count: Annotated[int, Field(ge=2, le=5)]
    days_apart: Annotated[int, Field(ge=1, le=45)]


def some_days(trial: Trial, count: int) -> list[str]:
    return [str(date(2026, 6, 1) + timedelta(days)) for days in sorted(trial.random.sample(range(90), count))]


@exercise(
    hints=[
        "Loop over `notebook.cells`. The lesson's list of cell types shows how to get one cell's tags safely.",
        'Keep `cell.source` when `tag in cell.metadata.get("tags", [])`.',
    ],
    mistakes={
        "tags_assumed": 'A cell that was never tagged has no `"tags"` entry. Use `cell.metadata.get("tags", [])`, '
        "which gives an empty list for it.",
        "only_tag": "A cell with several tags was missed. Ask whether the tag is `in` the list.",
        "first_only": "You returned at the first match. Several cells can have the tag, so collect them in a list.",
        "code_only": "A Markdown cell can have tags too. Look at every cell, whatever its type.",
        "whole_cells": "You found the right cells, but returned them whole. Return the `source` of each.",
    },
)
def tagged(trial: Trial, answer: Any) -> None:
    tag, other = trial.random.sample(["setup", "slow", "chart", "summary"], 2)
    sources = [f"laps = {number}" for number in trial.random.sample(range(100), 4)]
    labels = [{}, {"tags": [tag]}, {"tags": [other]}, {"tags": [other, tag]}]
    cells = [new_code_cell(source, metadata=own) for source, own in zip(sources, labels, strict=True)]
    notebook = new_notebook(cells=cells)
    trial.situation = f"The four cells have the tags: none, [{tag}], [{other}], [{other}, {tag}]."
    missing: dict[type, str] = {KeyError: "tags_assumed", AttributeError: "tags_assumed"}
    got = trial.call(answer, notebook, tag, if_raises=missing)
    if got == sources[1]:
        trial.mistake("first_only")
    if got == cells[1::2]:
        trial.mistake("whole_cells")
    trial.expect(got, sources[1::2], mistakes={"only_tag": sources[1:2]})
    trial.expect(trial.call(answer, notebook, other), sources[2:])
    trial.expect(trial.call(answer, notebook, "parameters"), [])
    notebook.cells.append(new_markdown_cell("Laps", metadata={"tags": ["title"]}))
    trial.situation = "The last cell is a Markdown cell, with the tag title."
    trial.expect(trial.call(answer, notebook, "title"), ["Laps"], mistakes={"code_only": []})


@exercise(
    hints=[
        "Each parameter adds three items to the list: a flag, its name, and its value as a string.",
        "Text needs `-r`, so that nothing is guessed. Numbers and Booleans need `-p`, and `str(False)` has the capital "
        "that papermill wants. `isinstance(value, str)` tells the two cases apart.",
    ],
    mistakes={
        "text_guessed": "Some text arrived as another type, because `-p` guesses. Pass every `str` with `-r`.",
        "became_text": "A number or a Boolean arrived as text. Pass those with `-p`, spelt as `str(value)` spells "
        "them: papermill knows `False`, but not `false`.",
        "quoted": "Your quotes arrived as part of the text. Each item of the list is passed whole, so it needs none.",
        "not_strings": "A command can hold only strings. Turn each value into one with `str(value)`.",
        "not_separate": "papermill could not read these arguments. Return one flat list with three items for each "
        "parameter: the flag, the name and the whole value, even if that holds a space.",
    },
)
def arguments_for(trial: Trial, answer: Any) -> None:
    digits = trial.random.randint(10, 99)
    cases: list[dict[str, Any]] = [
        {"laps": digits, "height": digits + 0.5, "live": False, "draw_map": True},
        {"postcode": f"021{digits}", "version": f"{digits}.10", "reply": "None", "word": "True"},
        {"place": trial.random.choice(["Cape Town", "La Paz", "New Delhi"]), "laps": 0},
    ]
    for parameters in cases:
        got = trial.call(answer, dict(parameters))
        if got is None:
            trial.expect(got, [])
        if not isinstance(got, list) or any(isinstance(item, list | tuple) for item in got):
            trial.mistake("not_separate", f"Came back: {got!r}")
        if not all(isinstance(item, str) for item in got):
            trial.mistake("not_strings", f"Came back: {got!r}")
        try:
            arrived = trial.inside(as_papermill_reads)(trial.folder, got)
        except click.ClickException:
            trial.mistake("not_separate", f"Came back: {got!r}")
        details = f"Came back: {got!r}\nThe notebook would get: {arrived!r}"
        if any(" " in name for name in arrived):
            trial.mistake("not_separate", details)
        for name, value in parameters.items():
            if isinstance(value, str) and arrived.get(name) in (f"'{value}'", f'"{value}"'):
                trial.mistake("quoted", details)
            if type(arrived.get(name, value)) is not type(value):
                trial.mistake("text_guessed" if isinstance(value, str) else "became_text", details)
        if arrived != parameters:
            trial.fail("The notebook would not get the parameters that were given.", details)


@exercise(
    hints=[
        "Start from `SendSettings`. A field with no `=` after its type has no default, so it must be given.",
        "`Field` takes a default and limits together, as in `Field(default=5, ge=1, le=9)`. Keep the `model_config` "
        "line, which refuses unknown names.",
    ],
    mistakes={
        "extra_allowed": "A misspelt name was ignored, so its default would be used. Add "
        '`model_config = ConfigDict(extra="forbid")`.',
        "day_as_text": "`day` stayed text, so any text would pass for a day. Give that field the type `date`.",
        "default_day": "The model accepted settings with no `day`. Give that field a type and no default.",
        "no_default": "The model refused settings with only a `day`. The other two fields need defaults.",
        "wrong_limits": "`step_seconds` must accept 10 and 600, and nothing outside them. Use `ge=10` and `le=600`.",
    },
)
def ReportSettings(trial: Trial, answer: Any) -> None:
    if not inherits(answer, BaseModel):
        trial.fail("`ReportSettings` should be a class that is built on `BaseModel`.")

    def accepts(values: dict[str, Any]) -> bool:
        outcome = trial.attempt(answer.model_validate, values)
        if isinstance(outcome.error, ValidationError):
            return False
        trial.require_no_error(outcome)
        return True

    [day], step = some_days(trial, 1), trial.random.randint(20, 170)
    full = {"day": day, "step_seconds": step, "draw_map": "false"}
    expected = {"day": date.fromisoformat(day), "step_seconds": step, "draw_map": False}
    trial.expect(
        trial.call(answer.model_validate, full).model_dump(),
        expected,
        mistakes={"day_as_text": expected | {"day": day}},
    )
    if not accepts({"day": day}):
        trial.mistake("no_default")
    defaults = trial.call(answer.model_validate, {"day": day}).model_dump()
    trial.expect(defaults, expected | {"step_seconds": 180, "draw_map": True}, "The defaults are not the stated ones.")
    if accepts({"step_seconds": step}):
        trial.mistake("default_day")
    if accepts({"day": day, "step_secnods": step}):
        trial.mistake("extra_allowed")
    for seconds, allowed in {9: False, 10: True, 600: True, 601: False}.items():
        if accepts({"day": day, "step_seconds": seconds}) != allowed:
            trial.mistake("wrong_limits")
    for name, value in {"day": "2026-02-30", "step_seconds": step + 0.5, "draw_map": "perhaps"}.items():
        if accepts(full | {name: value}):
            trial.fail(f"The model accepted {value!r} as `{name}`. Check that field's type.")


@exercise(
    hints=[
        'First make a list of the `execution_count` of each cell whose `cell_type` is `"code"` and whose `source` is '
        "not empty.",
        "Compare that list with the one that it should be. For `n` cells, that is `list(range(1, n + 1))`.",
    ],
    mistakes={
        "only_rising": "These counts rise, but they are not 1, 2, 3 and so on. A missing number is a run that the page "
        "no longer shows, and it may have left hidden state.",
        "markdown_counted": 'A Markdown cell has no `execution_count`. Keep only cells whose `cell_type` is `"code"`.',
        "empty_counted": "An empty code cell never gets a count, and does no harm. Leave it out by its `source`.",
        "unrun_ignored": "A cell with code in it never ran, so nobody knows that it works. Do not leave it out.",
    },
)
def ran_in_order(trial: Trial, answer: Any) -> None:
    def judge(counts: list[Any], expected: bool, mistake: str = "", extra: NotebookNode | None = None) -> None:
        cells = [new_code_cell("laps = 16", execution_count=count) for count in counts]
        trial.situation = f"The cells with code in them have the counts {counts}."
        raises: dict[type, str] = {}
        if extra:
            cells.insert(1, extra)
            trial.situation += f" After the first comes a {extra.cell_type} cell whose source is {extra.source!r}."
            raises = dict.fromkeys([AttributeError, KeyError, TypeError], mistake)
        got = trial.call(answer, new_notebook(cells=cells), if_raises=raises)
        trial.expect(got, expected, mistakes={mistake: not expected} if mistake else None)

    counts = list(range(1, trial.random.randint(5, 8)))
    judge(counts, True)
    judge([1, 3, 2, *counts[3:]], False)
    judge([*counts, len(counts) + 2], False, "only_rising")
    judge([count + 3 for count in counts], False, "only_rising")
    judge(counts, True, "markdown_counted", new_markdown_cell("Laps"))
    judge(counts, True, "empty_counted", new_code_cell(""))
    judge([*counts, None], False, "unrun_ignored")


@exercise(
    hints=[
        "Write a helper, `is_finished(path)`, first. Try it on `laps-run.ipynb`, which failed, and on a good report.",
        "It returns `False` unless `path.exists()`. Then it reads the file with `nbformat.read`, and looks at "
        "`cell.metadata.papermill.status` for each code cell, as the lesson did.",
        "In the loop, `continue` past a finished day. Put `run(day)` in a `try`, with `except "
        "papermill.PapermillExecutionError:` to append the day to your list.",
    ],
    mistakes={
        "reruns_finished": "A finished report was run again. Look for each day's file in `folder` before you run it.",
        "file_is_enough": "A day whose report had failed was skipped. papermill saves a copy after a failure too, so "
        "read the statuses of its code cells.",
        "killed_is_finished": 'A report that was killed halfway was skipped. None of its cells says "failed", so ask '
        'instead whether they all say "completed".',
        "stops_early": "One day's failure ended the sweep. Catch `papermill.PapermillExecutionError` inside the loop.",
        "catches_everything": "A full disk was treated as one bad day. Catch only `papermill.PapermillExecutionError`.",
    },
)
def catch_up(trial: Trial, answer: Any) -> None:
    from papermill import PapermillExecutionError

    folder = trial.folder / "reports"  # not the working folder, so that an answer has to use it
    folder.mkdir()
    days = some_days(trial, 6)
    bad = days[0]
    finished, failed, killed, *_ = trial.random.sample(days[1:], 5)
    for day, statuses in {finished: FINISHED, failed: FAILED, killed: KILLED}.items():
        write_report(folder, day, statuses)
    ran: list[str] = []

    def run(day: str) -> None:
        ran.append(day)
        write_report(folder, day, FAILED if day == bad else FINISHED)
        if day == bad:
            raise PapermillExecutionError(1, 2, "laps = 16", "ValueError", "no position", ["ValueError: no position"])

    def run_on_full_disk(day: str) -> None:
        raise OSError("No space left on device")

    trial.situation = (
        f"The report of {finished} was finished, that of {failed} had failed, and that of {killed} was killed halfway. "
        f"The others had no file. Running {bad} raises an error."
    )
    got = trial.call(answer, list(days), folder, run, if_raises={PapermillExecutionError: "stops_early"})
    due = [day for day in days if day != finished]
    wrong = {
        "reruns_finished": days,
        "file_is_enough": [day for day in due if day not in (failed, killed)],
        "killed_is_finished": [day for day in due if day != killed],
        "stops_early": [bad],
    }
    if not ran:
        trial.fail("Your function never called the `run` that it was given. Use that argument, not `run_report`.")
    trial.expect(ran, due, "`run` was not called for the expected days.", mistakes=wrong)
    trial.expect(got, [bad], "The right days were run, but the result should list those whose run raised the error.")

    trial.situation = "This time `run` raises `OSError`, because the disk is full."
    error = trial.attempt(answer, [bad], folder, run_on_full_disk).error
    if error is None:
        trial.mistake("catches_everything")
    if not isinstance(error, OSError):
        trial.fail("Your function should let the `OSError` through.")
