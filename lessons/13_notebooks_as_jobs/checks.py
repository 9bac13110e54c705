"""Checks and hints for lesson 13, Notebooks as jobs. None of them starts a kernel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from random import Random
from typing import Annotated, Any

import click
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from pydantic import BaseModel, Field, ValidationError

from etl_workbook.checks import Case, LessonParameters, Trial, cases, exercise, inherits, unused_arguments

from .papermill_runs import FAILED, FINISHED, KILLED, Notebook, as_papermill_reads, write_report


class Parameters(LessonParameters):
    services = ["wheretheiss"]

    first_day: Annotated[date, Field(ge=date(2026, 1, 1), le=date(2026, 12, 31))]
    day_count: Annotated[int, Field(ge=2, le=5)]
    days_apart: Annotated[int, Field(ge=1, le=45)]


def first_of(symptoms: Mapping[str, Any]) -> str | None:
    return next((mistake for mistake, is_there in symptoms.items() if is_there), None)


def some_days(trial: Trial, count: int) -> list[str]:
    return [str(date(2026, 6, 1) + timedelta(days)) for days in sorted(trial.random.sample(range(90), count))]


def tag_cases(random: Random) -> list[Case]:
    tag, other = random.sample(["setup", "slow", "chart", "summary"], 2)

    def case(
        tags: Sequence[list[str] | None],
        found: list[int],
        *,
        markdown: bool = False,
        longer: Sequence[int] = (),
        **wrong: Any,
    ) -> Case:
        """The notebook has a cell for each item of `tags`, and `found` gives the places of those to return."""
        sources = [f"{tag} = {number}" for number in random.sample(range(100), len(tags))]
        new_cell = new_markdown_cell if markdown else new_code_cell
        labels = [{} if own is None else {"tags": own} for own in tags]
        cells = [new_cell(source, metadata=own) for source, own in zip(sources, labels, strict=True)]
        right = [sources[place] for place in found]
        wrong |= {"first_only": next(iter(right), None), "stops_at_first": right[:1]}
        wrong |= {"whole_cells": [cells[place] for place in found], "fixed_tag": [], "every_cell": sources}
        wrong["one_cell_only"] = right[:1] if 0 in found else []
        wrong["part_of_a_tag"] = right + [sources[place] for place in longer]
        return Case(Notebook.of(cells), tag, gives=right, mistakes=wrong)

    return [
        case([[other], [tag]], [1]),
        case([[tag], [tag]], [0, 1]),
        case([[other], [f"{tag}-old"]], [], longer=[1]),
        case([None, [tag]], [1], tags_assumed=Exception),
        case([[other, tag, "draft"]], [0], only_tag=[]),
        case([[tag]], [0], markdown=True, code_only=[]),
        case([[tag]] * 4 + [[other]] + [[tag]] * 3, [0, 1, 2, 3, 5, 6, 7]),
    ]


tagged = cases(
    tag_cases,
    hints=[
        "Loop over `notebook.cells`. The lesson's list of cell types shows how to get one cell's tags safely.",
        "Start with an empty list. Add a cell's `source` to it when the tag is `in` that cell's tags.",
    ],
    mistakes={
        "tags_assumed": 'A cell that was never tagged has no `"tags"` entry. Ask for it with `get`, and give an empty '
        "list as the default.",
        "only_tag": "A cell with several tags was missed. Ask whether the tag is `in` the list.",
        "first_only": "You returned the first match. Several cells can have the tag, so collect them in a list.",
        "stops_at_first": "Your list holds only the first match. Return it after the loop, not inside it.",
        "one_cell_only": "Your function looks only at the first cell. Is its `return` inside the loop?",
        "part_of_a_tag": "A longer tag that only contains `tag` was matched. `in` finds a part of a text, so use it on "
        "the list of tags itself.",
        "code_only": "A Markdown cell can have tags too. Look at every cell, whatever its type.",
        "whole_cells": "You found the right cells, but returned them whole. Return the `source` of each.",
        "fixed_tag": "Your function never finds a cell. Check that it looks in the `notebook` that it is given, for "
        "the `tag` that it is given, among each cell's tags.",
        "every_cell": "You returned every cell, whatever its tags. Keep only those that have `tag`.",
    },
)


@exercise(
    hints=[
        "Each parameter adds three items to the list: a flag, its name, and its value as a string.",
        "Text needs `-r`, so that nothing is guessed. Numbers and Booleans need `-p`, and `str(False)` has the capital "
        "that papermill wants. `isinstance(value, str)` tells the two cases apart.",
    ],
    mistakes={
        "text_guessed": "Some text arrived as another type, because `-p` guesses. Pass every `str` with `-r`.",
        "became_text": "A number or a Boolean arrived as text, because `-r` never guesses. Pass those with `-p`.",
        "small_letters": "A Boolean arrived as text. papermill knows `True` and `False`, but not `true` or `false`.",
        "became_number": "A Boolean arrived as a number. Pass it as the word `True` or `False`.",
        "quoted": "Your quotes arrived as part of the text. Each item of the list is passed whole, so it needs none.",
        "not_strings": "A command can hold only strings. Turn each value into one with `str(value)`.",
        "not_separate": "Return one flat list with three items for each parameter: the flag, the name and the whole "
        "value, even if that holds a space.",
        "whole_command": "Your list holds the command or the file names too. Return only what comes after them.",
        "one_parameter": "Only one of the parameters is in your list. Add to the same list for each of them, and "
        "return it after the loop.",
        "empty_values_lost": 'A parameter whose value is `False`, 0 or `""` was left out, so it keeps its default.',
    },
)
def arguments_for(trial: Trial, answer: Any) -> None:
    digits = trial.random.randint(10, 99)
    numbers = {"laps": digits, "height": digits + 0.5, "whole": 2.0, "west": -digits, "none": 0, "one": 1}
    texts = {"code": f"0{digits}", "version": f"{digits}.10", "minus": "-5", "size": "1e3", "reply": "None"}
    tried: list[dict[str, Any]] = [
        {"laps": digits, "live": False, "code": f"0{digits}"},
        {"place": trial.random.choice(["Cape Town", "La Paz", "New Delhi"]), "draw_map": True},
        numbers | texts | {"yes": "True", "no": "False", "note": ""},
        {},
    ]
    for parameters in tried:
        got = trial.call(answer, dict(parameters))
        if not isinstance(got, list | str):
            trial.expect(got, [], "Your function should return a list.")
        details = f"Came back: {got!r}"
        mistake = fault_in_form(got, parameters)
        if not mistake:
            try:
                arrived = trial.inside(as_papermill_reads)(trial.folder, got)
            except click.ClickException as error:
                trial.fail("papermill could not read these arguments.", f"{details}\nIt says: {error}")
            details += f"\nThe notebook would get: {arrived!r}"
            mistake = fault_on_arrival(got, arrived, parameters)
        if mistake:
            trial.mistake(mistake, details)
            return
        if arrived != parameters or any(type(arrived[name]) is not type(parameters[name]) for name in arrived):
            trial.fail("The notebook would not get the parameters that were given.", details)


def fault_in_form(got: Any, parameters: dict[str, Any]) -> str | None:
    if isinstance(got, str) or any(isinstance(item, list | tuple) for item in got):
        return "not_separate"
    if not all(isinstance(item, str) for item in got):
        return "not_strings"
    if any(item == "papermill" or item.endswith(".ipynb") for item in got):
        return "whole_command"
    is_joined = any(re.match(rf"(-[pr] )?{name}[ =]|-[pr] {name}$", item) for name in parameters for item in got)
    words = str(parameters.get("place", "")).split()
    return "not_separate" if is_joined or (words and set(words) <= set(got)) else None


def fault_on_arrival(got: list[str], arrived: dict[str, Any], parameters: dict[str, Any]) -> str | None:
    names = list(parameters)
    if len(names) > 2 and list(arrived) in (names[:1], names[-1:]):
        return "one_parameter"
    if (lost := parameters.keys() - arrived.keys()) and not any(parameters[name] for name in lost):
        return "empty_values_lost"
    for name in (name for name in names if name in arrived and name in got):
        sent, came, flag = parameters[name], arrived[name], got[got.index(name) - 1]
        symptoms = {
            "quoted": isinstance(sent, str) and came in (f"'{sent}'", f'"{sent}"'),
            "text_guessed": isinstance(sent, str) and not isinstance(came, str) and flag == "-p",
            "became_text": not isinstance(sent, str) and flag == "-r",
            "small_letters": isinstance(sent, bool) and came in ("true", "false"),
            "became_number": isinstance(sent, bool) and type(came) is int,
        }
        if mistake := first_of(symptoms):
            return mistake
    return None


@exercise(
    hints=[
        "Start from `SendSettings`. A field with no `=` after its type has no default, so it must be given.",
        "`Field` takes a default and limits together, as in `Field(default=5, ge=1, le=9)`. Keep the `model_config` "
        "line, which refuses unknown names.",
    ],
    mistakes={
        "other_fields": "The model should have just the fields `day`, `step_seconds` and `draw_map`. Pydantic sees a "
        "field only if it has a type, after a colon.",
        "extra_allowed": "The model accepted a misspelt name, so the default would be used. `SendSettings` has a line "
        "that refuses unknown names.",
        "day_as_text": "`day` stayed text, so any text would pass for a day. Give that field the type `date`.",
        "other_type": "A field has another type than the table gives it: a date, a whole number and a Boolean.",
        "default_day": "The model accepted settings with no `day`. Give that field a type and no default.",
        "no_default": "The model refused settings with only a `day`. The other two fields need defaults.",
        "other_default": "A field that was left out did not get the default that the table gives.",
        "length_limits": "`min_length` and `max_length` limit the length of a text. A number's limits are `ge` and "
        "`le`.",
        "wrong_limits": "`step_seconds` must accept 10 and 600, and nothing outside them. `ge` and `le` include the "
        "limit, and `gt` and `lt` do not.",
    },
)
def ReportSettings(trial: Trial, answer: Any) -> None:
    if not inherits(answer, BaseModel):
        trial.fail("`ReportSettings` should be a class that is built on `BaseModel`.")
    [day], step = some_days(trial, 1), trial.random.randint(20, 170)
    full = {"day": day, "step_seconds": step, "draw_map": "false"}
    expected = {"day": date.fromisoformat(day), "step_seconds": step, "draw_map": False}
    if set(fields := list(answer.model_fields)) != set(full):
        trial.mistake("other_fields", f"Its fields: {fields}")
        return

    def read(values: dict[str, Any]) -> Any:
        """The model's values, or the error with which it refused these."""
        outcome = trial.attempt(answer.model_validate, values)
        if isinstance(outcome.error, ValidationError):
            return outcome.error
        trial.require_no_error(outcome, {"_length' to supplied value": "length_limits"})
        return outcome.value.model_dump()

    def faults() -> Iterator[tuple[str, str]]:
        """Each mistake's name, if it is known, and its evidence. Feedback shows the latest call, so this is lazy."""
        if not isinstance(got := read(full), dict):
            if "greater than" in str(got) or "less than" in str(got):
                yield "wrong_limits", ""
            yield "", "The model refused good settings."
        if got["day"] == day:
            yield "day_as_text", f"Came back: {got}"
        if any(type(got[name]) is not type(value) for name, value in expected.items()):
            yield "other_type", f"Came back: {got}"
        if got != expected:
            yield "", f"The model changed the values to {got}."
        if not isinstance(got := read({"day": day}), dict):
            yield ("no_default", "") if "Field required" in str(got) else ("", "The model refused good settings.")
        if got != expected | {"step_seconds": 180, "draw_map": True}:
            yield "other_default", f"Came back: {got}"
        if isinstance(read({"step_seconds": step}), dict):
            yield "default_day", ""
        if isinstance(read({"day": day, "step_secnods": step}), dict):
            yield "extra_allowed", ""
        for seconds, is_allowed in {9: False, 10: True, 600: True, 601: False}.items():
            if isinstance(read({"day": day, "step_seconds": seconds}), dict) != is_allowed:
                yield "wrong_limits", f"It {'refused' if is_allowed else 'accepted'} {seconds}."
        for name, value in [("day", "2026-02-30"), ("step_seconds", step + 0.5), ("draw_map", "perhaps")]:
            if isinstance(read(full | {name: value}), dict):
                yield "other_type", f"It accepted {value!r} as {name}."
        for name in full:
            if isinstance(read(full | {name: None}), dict):
                yield "other_type", f"It accepted None as {name}."

    mistake, evidence = next(faults(), ("", ""))
    if mistake:
        trial.mistake(mistake, evidence)
    elif evidence:
        trial.fail(evidence)


@exercise(
    hints=[
        'First make a list of the `execution_count` of each cell whose `cell_type` is `"code"` and whose `source` is '
        "not empty.",
        "Compare that list with the one that it should be. `range` gives the numbers, and `list` makes them a list.",
    ],
    mistakes={
        "only_rising": "These counts rise, but they are not 1, 2, 3 and so on. A missing number is a run that the page "
        "no longer shows, and it may have left hidden state.",
        "any_start": "These counts have no gap, but they do not start at 1. Something ran before the first cell.",
        "any_order": "These are the right numbers, in the wrong order. Compare the counts as they stand on the page.",
        "markdown_counted": "Your function goes wrong when there is a Markdown cell, which has no `execution_count`. "
        "Leave those out before you count.",
        "empty_counted": "Your function goes wrong when there is an empty code cell, which does no harm. Leave it out "
        "by its `source`, before you count.",
        "unrun_ignored": "A cell with code in it never ran, so nobody knows that it works. Do not leave it out.",
        "unrun_raises": "A cell that never ran has the count `None`, which cannot be sorted or used as a number.",
        "stops_at_skipped": "Your function missed a gap that comes after a Markdown cell and an empty cell. Skip such "
        "cells, but go on to those after them.",
        "first_cell_only": "Your function decides after the first cell. Return `True` only after the loop has ended.",
        "never_true": "Your function gives `False` even for 1, 2, 3. Check what you compare the counts with: a `range` "
        "starts at 0, stops before its end, and is never equal to a list.",
    },
)
def ran_in_order(trial: Trial, answer: Any) -> None:
    def notebook(*counts: int | NotebookNode | None) -> NotebookNode:
        cells = [one if isinstance(one, dict) else new_code_cell("laps = 16", execution_count=one) for one in counts]
        return Notebook.of(cells)

    many = range(1, trial.random.randint(8, 12))
    good = {
        "plain": notebook(1, 2, 3),
        "single": notebook(1),
        "long": notebook(*many),
        "markdown": notebook(1, new_markdown_cell("Laps"), 2),
        "empty": notebook(1, new_code_cell(""), 2),
    }
    bad = {
        "swapped": notebook(1, 3, 2, 4),
        "gap": notebook(1, 2, 4),
        "late": notebook(2, 3, 4),
        "unrun": notebook(1, 2, None),
        "repeated": notebook(1, 1, 3),
        "long gap": notebook(*many, len(many) + 2),
        "hidden gap": notebook(1, new_markdown_cell("Laps"), new_code_cell(""), 3),
    }
    outcomes = {kind: trial.attempt(answer, one) for kind, one in (good | bad).items()}
    raised = {kind for kind, outcome in outcomes.items() if outcome.error}
    failed = [kind for kind, outcome in outcomes.items() if outcome.error or outcome.value != (kind in good)]
    if not failed:
        return
    # For each mistake, the notebooks on which it must go wrong, and those on which it may.
    patterns = {
        "only_rising": ({"gap", "long gap", "hidden gap", "late"}, {"unrun", "repeated"}),
        "any_start": ({"late"}, {"unrun"}),
        "any_order": ({"swapped"}, {"unrun"}),
        "markdown_counted": ({"markdown"}, {"empty", "hidden gap"}),
        "empty_counted": ({"empty"}, {"unrun", "hidden gap"}),
        "unrun_raises" if raised else "unrun_ignored": ({"unrun"}, set()),
        "stops_at_skipped": ({"hidden gap"}, set()),
        "first_cell_only": (bad.keys() - {"late"}, set()),
        "never_true": (set(good), set()),
    }
    fits = {name: must <= set(failed) <= must | may for name, (must, may) in patterns.items()}
    may_raise = {"markdown", "unrun", "empty", "hidden gap"}
    is_plain = all(outcomes[kind].value in (True, False) for kind in outcomes.keys() - may_raise)
    again = trial.attempt(answer, (good | bad)[failed[0]])  # feedback shows the latest call
    if mistake := is_plain and first_of(fits):
        trial.mistake(mistake, "" if again.error else f"Came back: {again.value!r}")
    else:
        trial.require_no_error(again)
        trial.expect(again.value, failed[0] in good)
        trial.fail("Your function gave two different results for the same notebook.")


@exercise(
    hints=[
        "Write a helper, `is_finished(path)`, first. Try it on `laps-run.ipynb`, which failed, and on a good report.",
        "It returns `False` unless `path.exists()`. Then it reads the file with `nbformat.read`, and looks at "
        "`cell.metadata.papermill.status` for each code cell, as the lesson did.",
        "In the loop, `continue` past a finished day. Put `run(day)` in a `try`, and append the day to your list in "
        "the `except`.",
    ],
    mistakes={
        "reruns_finished": "A finished report was run again. Look for each day's file in `folder`, and skip the day if "
        'its code cells all say "completed".',
        "run_ignored": "Your function never uses the `run` that it is given. Call that argument, not `run_report`.",
        "file_assumed": "A day that has never been run has no file. Ask whether the file exists before you read it.",
        "note_has_no_status": "papermill adds a Markdown note, with no status, to a report that failed. Read the "
        "statuses of code cells only.",
        "file_is_enough": "Every day that has a file was skipped. papermill saves a copy after a failure too, so read "
        "the statuses of its code cells.",
        "one_cell_is_enough": 'A report was skipped although only its first cells say "completed". They must all say '
        "so.",
        "killed_is_finished": 'A report that was killed halfway was skipped. None of its cells says "failed", so ask '
        'instead whether they all say "completed".',
        "failed_is_finished": 'A report whose last cell says "failed" was skipped. Ask whether they all say '
        '"completed".',
        "new_days_skipped": "A day with no file was skipped. It has no finished report, so it needs a run.",
        "stops_early": "One day's failure ended the sweep. Catch `papermill.PapermillExecutionError` inside the loop, "
        "and go on to the next day.",
        "other_days_returned": "The right days were run, but the result should list just those whose run raised the "
        "error, in order.",
        "catches_everything": "Another kind of error was caught too, and treated as one bad day. Catch only "
        "`papermill.PapermillExecutionError`.",
    },
)
def catch_up(trial: Trial, answer: Any) -> None:
    from papermill import PapermillExecutionError

    if "run" in unused_arguments(answer):
        trial.mistake("run_ignored")
        return
    folder = trial.folder / "reports"  # not the working folder, so that an answer has to use it
    folder.mkdir()
    days = some_days(trial, 9)  # by date, so that both meanings of "in order" agree
    bad, finished, failed, killed, new, failed_last, unstarted, also_finished, also_bad = days
    reports = {finished: FINISHED, failed: FAILED, killed: KILLED, also_finished: FINISHED}
    reports |= {failed_last: ["completed", "completed", "failed"], unstarted: ["running", "pending", "pending"]}
    for day, statuses in reports.items():
        write_report(folder, day, statuses)
    ran: list[str] = []

    def run(day: str) -> None:
        ran.append(day)
        write_report(folder, day, FAILED if day in (bad, also_bad) else FINISHED)
        if day in (bad, also_bad):
            raise PapermillExecutionError(1, 2, "laps = 16", "ValueError", "no position", ["ValueError: no position"])

    lines = [f"{day}: {', '.join(reports.get(day, ['no file']))}" for day in days]
    trial.situation = "\n".join([f"Running {bad} or {also_bad} raises an error. The code cells' statuses:", *lines])
    outcome = trial.attempt(answer, list(days), folder, run)
    is_at_note = ran == [bad] and isinstance(outcome.error, AttributeError | KeyError)
    causes = {
        "stops_early": isinstance(outcome.error, PapermillExecutionError),
        "file_assumed": isinstance(outcome.error, FileNotFoundError) and folder.name in str(outcome.error),
        "note_has_no_status": is_at_note and str(outcome.error).strip("'") == "papermill",
    }
    if mistake := first_of(causes):
        trial.mistake(mistake)
        return
    trial.require_no_error(outcome)
    due = [day for day in days if day not in (finished, also_finished)]
    skipped_by = {
        "file_is_enough": [failed, killed, failed_last, unstarted],
        "one_cell_is_enough": [failed, killed, failed_last],
        "killed_is_finished": [killed, unstarted],
        "failed_is_finished": [failed_last],
        "new_days_skipped": [bad, new, also_bad],
        "stops_early": due[1:],
    }
    wrong = {name: [day for day in due if day not in skipped] for name, skipped in skipped_by.items()}
    if ran != due:
        trial.expect(
            ran, due, "`run` was not called for the expected days.", mistakes=wrong | {"reruns_finished": days}
        )
        return
    others: list[list[str]] = [due, [day for day in due if day not in (bad, also_bad)], [], [bad], [also_bad]]
    as_returned = {"other_days_returned": outcome.value} if outcome.value in others else None
    trial.expect(outcome.value, [bad, also_bad], "Return the days whose run raised the error.", mistakes=as_returned)
    trial.situation = "This time the only day has a finished report."
    trial.expect(trial.call(answer, [finished], folder, run), [])

    for error in (OSError("No space left on device"), RuntimeError("The kernel died")):

        def run_badly(day: str, error: Exception = error) -> None:
            raise error

        trial.situation = f"This time `run` raises {error!r}."
        raised = trial.attempt(answer, [bad], folder, run_badly).error
        if raised is None:
            trial.mistake("catches_everything")
            return
        if not isinstance(raised, type(error)):
            trial.fail("Your function should let that error through.")
